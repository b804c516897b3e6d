//! The example's fight: a whole game in the core, which plays the same from any snapshot and on any number of threads.

#[path = "../../examples/skirmish/fight.rs"]
mod fight;

use loam_core::sim::{Event, Scene, SceneNode, SnapshotError};

use self::fight::Fight;
use crate::support::pool;

const TICKS: usize = 1500;

fn hash_after(mut fight: Fight, ticks: usize, threads: usize) -> u64 {
    let pool = pool(threads);
    (0..ticks).for_each(|_| _ = fight.tick(&pool));
    fight.sim.snapshot().hash()
}

#[test]
fn brains_find_a_path_take_a_pickup_open_a_door_shoot_and_die_in_that_order() {
    let (mut fight, pool, mut story) = (Fight::new(1), pool(1), Vec::new());
    for _ in 0..7200 {
        for event in fight.tick(&pool) {
            let word = match event {
                Event::Collected { .. } => "pickup",
                Event::DoorMoved { .. } => "door",
                Event::ShotHit { hit, .. } if fight.sim.entities.healths.contains(hit.entity) => "shot",
                Event::Died { .. } => "death",
                _ => continue,
            };
            story.extend((!story.contains(&word)).then_some(word));
        }
    }
    assert_eq!(story, ["pickup", "door", "shot", "death"]);
    assert!(fight.winner().is_some());
    assert_eq!(fight.sim.entities.bags.values().map(|bag| bag.inventory.count("potion")).sum::<u64>(), 1);
}

#[test]
fn a_snapshot_from_any_tick_ends_on_the_same_hash_with_any_number_of_threads() {
    let (mut fight, single, expected) = (Fight::new(1), pool(1), hash_after(Fight::new(1), TICKS, 1));
    for tick in 0..TICKS {
        if tick < 4 || tick % 37 == 0 {
            let (mut copy, text) = (Fight::new(99), serde_json::to_string(&fight.sim.snapshot()).unwrap());
            copy.sim.restore(&serde_json::from_str(&text).unwrap()).unwrap();
            assert_eq!(hash_after(copy, TICKS - tick, [1, 2, 8][tick % 3]), expected, "from tick {tick}");
        }
        fight.tick(&single);
    }
    assert_eq!(fight.sim.snapshot().hash(), expected, "taking snapshots changed the fight");
}

#[test]
fn the_seed_decides_where_the_guards_roam() {
    let guard_after = |seed| {
        let (mut fight, pool) = (Fight::new(seed), pool(1));
        (0..120).for_each(|_| _ = fight.tick(&pool));
        fight.sim.graph.transform(fight.sim.graph.group("blue")[0])
    };
    assert_eq!(guard_after(1), guard_after(1));
    assert_ne!(guard_after(1), guard_after(2));
}

#[test]
fn two_simulations_that_are_stepped_by_turns_do_not_affect_each_other() {
    let ([mut first, mut second], pool) = ([Fight::new(1), Fight::new(2)], pool(2));
    (0..600).for_each(|_| _ = (first.tick(&pool), second.tick(&pool)));
    assert_eq!(first.sim.snapshot().hash(), hash_after(Fight::new(1), 600, 1));
}

#[test]
fn a_snapshot_with_an_entity_that_is_not_there_is_refused_and_changes_nothing() {
    let (mut fight, mut other) = (Fight::new(1), Fight::new(1));
    let (extra, before) = (other.sim.spawn(SceneNode::default()), fight.sim.snapshot().hash());
    assert!(
        matches!(fight.sim.restore(&other.sim.snapshot()), Err(SnapshotError::Missing(it)) if it == extra)
    );
    assert_eq!(fight.sim.snapshot().hash(), before);
}
