//! No bytes make a decoder panic, and nothing that one lets through upsets a host or a session.

use glam::{Vec2, Vec3};
use loam_core::movement::{Input, InputFlags};
use loam_core::net::game::StandardGame;
use loam_core::net::{
    DisconnectReason, Hello, Host, Identity, Inputs, Limits, MAX_INPUTS, Report, Request, STEP, Session,
    World,
};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::{hash, pool, seeded};

/// A host with two players, and the first one's welcome, roster and snapshot.
fn opening() -> (Host, [Vec<u8>; 3]) {
    let mut host = Host::new(&World::default(), Limits::default(), Box::new(StandardGame)).unwrap();
    (1..=2).for_each(|key| _ = host.join(Identity::Guest([key; 16]), "", None).unwrap());
    let mut post = host.tick(&pool(1));
    let packet = post.packets.swap_remove(0);
    (host, [packet.welcome.unwrap(), packet.roster.unwrap().to_vec(), packet.snapshot])
}

fn input() -> impl Strategy<Value = Input> {
    let input = |(bits, flags): ([u32; 3], u8)| {
        Input::new(bits.map(f32::from_bits).into(), InputFlags::from_bits_retain(flags))
    };
    any::<([u32; 3], u8)>().prop_map(input)
}

/// If this fails, the protocol has changed, and needs a new version.
#[test]
fn version_3_has_these_bytes() {
    let hello = Hello { guest_key: [7; 16], token: "ab".into() }.encode();
    assert_eq!(hello, [&b"LOAM\x03\0"[..], &[7; 16], b"\x02ab"].concat());
    let inputs = Request::Inputs(Inputs::new(5, [Input::new(Vec3::X, InputFlags::JUMP); 2].into_iter(), 9));
    assert_eq!(inputs.encode(), [0, 5, 1, 2, 128, 16, 0, 0, 0, 1, 9, 0]);
    assert_eq!(
        [Request::DeployPet { chassis: 0 }.encode(), Request::RecallPets.encode()],
        [vec![1, 0], vec![2]]
    );
    assert_eq!(hash(opening().1.concat().into_iter().map(f32::from)), 0x6C413604C42FC7DA);
}

#[test]
fn another_version_is_told_so_whatever_follows() {
    assert_eq!(Hello::decode(b"LOAM\x01\0anything"), Err(DisconnectReason::Version(1)));
    assert!(DisconnectReason::Version(u16::MAX).to_string().len() <= 123);
    assert_eq!(Hello::decode(b"GET / HTTP/1.1"), Err(DisconnectReason::Malformed));
}

#[test]
fn a_list_that_claims_to_be_huge_is_refused() {
    assert_eq!(
        Request::decode(&[0, 0, 255, 255, 255, 255, 255, 255, 255, 255, 127]),
        Err(DisconnectReason::Malformed)
    );
    assert_eq!(
        Request::decode(
            &Request::Inputs(Inputs::new(0, [Input::default(); MAX_INPUTS + 1].into_iter(), 0)).encode()
        ),
        Err(DisconnectReason::Flooding)
    );
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_bytes_are_read_or_refused(kind in 0u8..7, rest in vec(prop_oneof![0u8..4, any::<u8>()], 0..60)) {
        let bytes = [&[kind][..], &rest].concat();
        if let Ok(request) = Request::decode(&bytes) {
            prop_assert_eq!(Request::decode(&request.encode()), Ok(request));
        }
        if let Ok(hello) = Hello::decode(&[&b"LOAM\x02\0"[..], &bytes].concat()) {
            prop_assert_eq!(Hello::decode(&hello.encode()), Ok(hello));
        }
        if let Some(report) = Report::decode(&bytes) {
            prop_assert_eq!(Report::decode(&report.encode()), Some(report));
        }
    }

    #[test]
    fn inputs_of_any_bits_are_held_to_the_top_speed(inputs in vec(input(), 0..12), cut in 1usize..9) {
        let bytes = Request::Inputs(Inputs::new(0, inputs.into_iter(), 0)).encode();
        prop_assert_eq!(Request::decode(&bytes[..bytes.len().saturating_sub(cut)]), Err(DisconnectReason::Malformed));
        prop_assert_eq!(Request::decode(&[&bytes[..], &[0]].concat()), Err(DisconnectReason::Malformed));
        let (mut host, [.., before]) = opening();
        host.hear(1, &Request::decode(&bytes).unwrap()).unwrap();
        let after = host.tick(&pool(1)).packets.swap_remove(0).snapshot;
        let [Some(Report::Snapshot(before)), Some(Report::Snapshot(after))] = [before, after].map(|it| Report::decode(&it)) else {
            panic!("a snapshot cannot be read");
        };
        prop_assert!((after.own.feet - before.own.feet).with_y(0.0).length() <= 6.01 * 9.0 * STEP);
    }

    #[test]
    fn a_session_survives_reports_with_any_bytes_changed(changes in vec(any::<(prop::sample::Index, u8)>(), 1..4), which in 0usize..3) {
        let (_, mut messages) = opening();
        changes.iter().for_each(|(index, byte)| *index.get_mut(&mut messages[which]) = *byte);
        let [welcome, roster, snapshot] = messages.map(|it| Report::decode(&it));
        let Some(Report::Welcome(welcome)) = welcome else { return Ok(()) };
        let Ok(mut session) = Session::new(&welcome, &World::default(), 0.0) else { return Ok(()) };
        for report in [roster, snapshot.clone(), snapshot].into_iter().flatten() {
            match report {
                Report::Roster(it) => session.update_roster(it),
                Report::Snapshot(it) => _ = session.reconcile(&it, 0.1),
                _ => {}
            }
            (0..4).for_each(|_| _ = session.advance(Vec2::X, true, STEP, 0.1));
        }
        prop_assert!(session.shown_feet(STEP).is_finite() && session.remotes().values().all(|it| it.position.is_finite()));
    }
}
