//! Poses and records reach a client whole, whatever is lost, late or over budget, and no bytes upset their readers.

use std::collections::{BTreeMap, VecDeque};

use glam::{Quat, Vec3};
use loam_core::gameplay::character::CharacterBody;
use loam_core::movement::{Character, Input, InputFlags};
use loam_core::net::{
    Body, Feed, Inbox, Ledger, OwnState, Pose, PoseFlags, PoseTables, Poses, Prediction, Relevance, Replica,
    Report, Snapshot, Spot, TICK, Timeline,
};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::seeded;

fn snapshot(tick: u64, poses: Poses) -> Vec<u8> {
    let motion = OwnState { motion: CharacterBody::default().player_motion(), spot: Spot::default() };
    Report::Snapshot(Snapshot {
        tick,
        inputs_taken: 0,
        own: Character::default().snapshot(),
        motion: Some(motion.into()),
        poses,
    })
    .encode()
}

fn pose_of([x, y, z, turn]: [i16; 4]) -> Pose {
    let rotation = Quat::from_axis_angle(Vec3::new(0.6, 0.8, 0.0), f32::from(turn) / 99.0);
    Pose::new(Vec3::new(x.into(), y.into(), z.into()) / 7.0, rotation, PoseFlags::empty())
}

/// A tick's moves and removals, whether its snapshot and its acknowledgement are lost, and its delay in ticks.
type Turn = (Vec<(u64, Option<[i16; 4]>)>, [bool; 2], u64);

fn turns() -> impl Strategy<Value = Vec<Turn>> {
    vec(
        (vec((1u64..30, prop::option::weighted(0.9, any::<[i16; 4]>())), 0..8), any::<[bool; 2]>(), 0u64..50),
        1..90,
    )
}

#[test]
fn a_body_at_rest_costs_nothing_and_one_at_a_steady_pace_a_byte() {
    let (mut tables, mut bodies, mut sizes) =
        (PoseTables::default(), (1..=100).map(Body::new).collect::<Vec<_>>(), Vec::new());
    for tick in 1..=20_u64 {
        bodies.iter_mut().for_each(|it| {
            it.update(
                Pose::new(Vec3::X * (it.id + tick.min(10)) as f32, Quat::IDENTITY, PoseFlags::empty()),
                tick,
            )
        });
        sizes.push(
            snapshot(tick, tables.write(tick, &bodies, |_| {})).len()
                - snapshot(tick, Poses::default()).len(),
        );
        tables.acknowledge(tick.saturating_sub(2));
    }
    assert_eq!([sizes[9], sizes[19]], [100, 0]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_pose_arrives_through_any_loss_reordering_and_budget(turns in turns(), budget in 30usize..300) {
        let (mut tables, mut relevance, mut timeline) = (PoseTables::default(), Relevance::default(), Timeline::new(0, TICK, 0.0));
        let (mut poses, mut bodies, mut line) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
        let calm = std::iter::repeat_n((Vec::new(), [false; 2], 1), 150);
        for ((changes, [is_lost, is_unanswered], delay), tick) in turns.into_iter().chain(calm).zip(1..) {
            for (id, place) in changes {
                match place {
                    Some(place) => _ = poses.insert(id, pose_of(place)),
                    None => _ = (poses.remove(&id), bodies.remove(&id)),
                }
            }
            poses.iter().for_each(|(&id, &pose)| bodies.entry(id).or_insert(Body::new(id)).update(pose, tick));
            let all: Vec<_> = bodies.values().copied().collect();
            let written = tables.write(tick, &all, |stale| relevance.choose(stale, &all, (Vec3::ZERO, 4000.0), tick, budget));
            line.extend((!is_lost).then(|| (tick + delay, snapshot(tick, written))));
            for (_, bytes) in line.extract_if(.., |it| it.0 <= tick) {
                let Some(Report::Snapshot(snapshot)) = Report::decode(&bytes) else { panic!("it cannot be read") };
                timeline.add(&snapshot, tick as f64 * TICK);
            }
            timeline.advance(TICK, tick as f64 * TICK);
            tables.acknowledge(if is_unanswered { 0 } else { timeline.tick() });
        }
        let shown: Vec<_> = timeline.remotes.iter().map(|(id, it)| (*id, it.position, it.rotation)).collect();
        prop_assert_eq!(shown, poses.iter().map(|(id, it)| (*id, it.position(), it.rotation())).collect::<Vec<_>>());
    }

    #[test]
    fn a_replica_ends_with_the_ledgers_records_on_any_budget(
        turns in vec(vec((0u64..4, 0u64..3, prop::option::weighted(0.8, vec(prop_oneof![Just(b','), b'0'..b'3'], 0..200))), 0..5), 1..30),
        budget in 5usize..400,
        joins_at in 0usize..30,
    ) {
        let (mut ledger, mut feed, mut replica, mut model) = (Ledger::default(), Feed::default(), Replica::default(), BTreeMap::new());
        for (turn, changes) in turns.into_iter().chain(vec![Vec::new(); 600]).enumerate() {
            for (node, slot, bytes) in changes {
                ledger.set((node, slot), bytes.as_deref());
                model.insert((node, slot), bytes);
            }
            if let Some(news) = (turn >= joins_at).then(|| feed.write(&ledger, [].iter(), budget)).flatten() {
                prop_assert!(replica.read(&news).is_some());
            }
            ledger.end_snapshot();
        }
        prop_assert!(model.iter().all(|(key, bytes)| replica.get(*key) == bytes.as_deref()));
    }

    #[test]
    fn each_input_is_taken_once_and_in_order_though_messages_are_lost_or_repeated(fates in vec(0usize..3, 1..200)) {
        let (mut prediction, mut inbox, mut taken) = (Prediction::default(), Inbox::default(), Vec::new());
        let inputs: Vec<_> = (0..fates.len()).map(|it| Input::new(Vec3::X * (it / 2) as f32, InputFlags::empty())).collect();
        let mut unsent = VecDeque::from(inputs.clone());
        for copies in fates.into_iter().chain([1; 60]) {
            unsent.pop_front().into_iter().for_each(|input| prediction.push(input, Spot::default()));
            let message = prediction.write(true, 0);
            (0..copies).for_each(|_| inbox.add(&message));
            taken.extend(inbox.take(1, true));
            prediction.answer(inbox.taken);
        }
        prop_assert_eq!(taken, inputs);
    }
}

proptest! {
    #![proptest_config(seeded(20_000))]

    /// A mutation fuzzer: sound messages with bytes changed, cut or added, read in turn by one client.
    #[test]
    fn no_damage_to_a_hosts_messages_upsets_a_client(edits in vec((0usize..4, any::<prop::sample::Index>(), 0u8..3, prop_oneof![Just(255u8), any::<u8>()]), 1..5)) {
        let (mut tables, mut bodies, mut ledger, mut feed) = (PoseTables::default(), [1, 2, 1 << 40].map(Body::new), Ledger::default(), Feed::default());
        let mut messages = Vec::new();
        for tick in 1..=2 {
            bodies.iter_mut().for_each(|it| it.update(pose_of([tick as i16 * 90; 4]), tick));
            messages.push(snapshot(tick, tables.write(tick, &bodies, |_| {})));
            tables.acknowledge(tick);
            ledger.set((1, 2), Some(format!("[{tick},0,0,0,0,0,0,0,{tick}]").as_bytes()));
            messages.extend(feed.write(&ledger, [].iter(), 999).map(|it| Report::News(it).encode()));
        }
        for (which, index, how, byte) in edits {
            let (at, message) = (index.index(messages[which].len()), &mut messages[which]);
            match how {
                0 => message[at] = byte,
                1 => _ = message.remove(at),
                _ => drop(message.splice(at..at, [byte; 8])),
            }
        }
        let (mut timeline, mut replica) = (Timeline::new(1, TICK, 0.0), Replica::default());
        for report in messages.iter().filter_map(|it| Report::decode(it)) {
            match report {
                Report::Snapshot(it) => _ = timeline.add(&it, 0.1),
                Report::News(it) => _ = replica.read(&it),
                _ => {}
            }
            timeline.advance(0.1, 0.2);
        }
        prop_assert!(timeline.remotes.values().all(|it| it.position.is_finite() && it.rotation.is_finite() && it.velocity.is_finite()));
    }
}
