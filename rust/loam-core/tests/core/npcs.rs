//! Behaviour trees and routines in a simulation with no engine.

use glam::{Affine3A, Vec3};
use loam_core::base::EntityId;
use loam_core::gameplay::ai::tree::{ActorAction, Kind, Leaf, TARGET, TreeLayout, Way};
use loam_core::gameplay::ai::{Action, Cone};
use loam_core::gameplay::routine::Stop;
use loam_core::geometry::Solid;
use loam_core::sim::{BodyKind, Event, Scene, SceneNode, Simulation};

use crate::support::pool;

const TICK: f64 = 1.0 / 60.0;

fn character(sim: &mut Simulation, feet: Vec3, group: &str) -> EntityId {
    let node = SceneNode {
        kind: BodyKind::Character,
        middle: Vec3::Y * 0.9,
        groups: vec![group.into()],
        ..SceneNode::at(feet)
    };
    let body = sim.spawn(node);
    sim.entities.healths.get_or_default(body);
    sim.entities.health_links.attach(body, Some(body));
    body
}

/// A guard whose tree hunts a thief, and a farmer who walks to a field and works there. Returns the thief and the farmer.
pub fn populate(sim: &mut Simulation, centre: Vec3) -> [EntityId; 2] {
    let [guard, thief, farmer] = [(0.0, "guard"), (-8.0, "thief"), (10.0, "farmer")]
        .map(|(z, group)| character(sim, centre + Vec3::Z * z, group));
    let [tree, routine] =
        [guard, farmer].map(|body| sim.spawn(SceneNode { parent: Some(body), ..SceneNode::default() }));
    let mut layout = TreeLayout::default();
    let root = Some(layout.branch(101, Kind::Sequence { reactive: true }, None));
    layout.leaf(
        102,
        Leaf::actor(
            TARGET,
            ActorAction::See { group: "thief".into(), cone: Cone::new(20.0, 120.0), mask: 1 },
        ),
        root,
    );
    layout.leaf(
        103,
        Leaf::actor(TARGET, ActorAction::Move { way: Way::Toward, distance: 1.5, speed: None }),
        root,
    );
    let cooldown = Some(layout.branch(104, Kind::Cooldown { seconds: 1.0 }, root));
    layout.leaf(
        105,
        Leaf::actor(
            TARGET,
            ActorAction::Attack {
                action: Action::Melee,
                reach: 2.0,
                damage: 30.0,
                weapon: Default::default(),
            },
        ),
        cooldown,
    );
    sim.entities.trees.get_or_default(tree).set_layout(layout);
    sim.set_tree_enabled(tree, true);

    let field = Stop {
        hour: 0.01,
        offset: Vec3::X * 5.0,
        task: "hoe".into(),
        yield_item: "turnip".into(),
        yield_minutes: 1.0,
    };
    sim.entities
        .routines
        .get_or_default(routine)
        .set_stops(vec![field, Stop { hour: 12.0, ..Stop::default() }]);
    sim.set_routine_enabled(routine, true);
    [thief, farmer]
}

fn village() -> (Simulation, [EntityId; 2]) {
    let mut sim = Simulation::default();
    let floor =
        (Affine3A::from_translation(Vec3::NEG_Y), Solid::Box { half_extents: Vec3::new(30.0, 1.0, 30.0) });
    sim.spawn(SceneNode { kind: BodyKind::Static, solids: vec![floor], ..SceneNode::default() });
    let people = populate(&mut sim, Vec3::ZERO);
    (sim, people)
}

fn run(sim: &mut Simulation, ticks: usize) -> Vec<Event> {
    let pool = pool(1);
    (0..ticks).flat_map(|_| sim.step(TICK, Vec::new(), &pool)).collect()
}

#[test]
fn a_tree_sees_chases_and_strikes_until_its_target_is_dead() {
    let (mut sim, [thief, _]) = village();
    let events = run(&mut sim, 600);
    assert_eq!(
        events
            .iter()
            .filter(|it| matches!(it, Event::LeafActed { leaf: 105, target } if *target == thief))
            .count(),
        4
    );
    assert!(sim.entities.is_dead(thief));
}

#[test]
fn a_routine_walks_to_its_stop_and_yields_once_a_work_period() {
    let (mut sim, [_, farmer]) = village();
    // 10 game minutes: 0.6 at home, 1.8 on the way, and 7.6 at work.
    let events = run(&mut sim, 1200);
    assert!(
        Vec3::from(sim.graph.transform(farmer).unwrap().translation).distance(Vec3::new(5.0, 0.0, 10.0))
            < 0.3
    );
    assert_eq!(
        events.iter().filter(|it| matches!(it, Event::TaskChanged { task, .. } if task == "hoe")).count(),
        1
    );
    assert_eq!(
        events.iter().filter(|it| matches!(it, Event::Yielded { item, .. } if item == "turnip")).count(),
        7
    );
}

#[test]
fn a_snapshot_carries_trees_and_routines_on_exactly() {
    let story = |sim: &mut Simulation| (format!("{:?}", run(sim, 500)), sim.snapshot().hash());
    for ticks in [0, 1, 40, 150, 333] {
        let ((mut first, _), (mut second, _)) = (village(), village());
        run(&mut first, ticks);
        second.restore(&first.snapshot()).unwrap();
        assert_eq!(story(&mut first), story(&mut second), "from tick {ticks}");
    }
}
