//! Baked clips, and which of them a body shows.

use glam::{Affine3A, Vec2, Vec3};
use loam_core::animation::{Atlas, AtlasFull, Bone, Clip, Gaits, Playback, Rig};

/// A hip 1 m up, and two feet on the ground under it.
fn biped() -> Atlas {
    let mut rig = Rig::default();
    let hip = rig.add_joint(None, Affine3A::from_translation(Vec3::Y));
    let feet = [0, 1].map(|_| rig.add_joint(Some(hip), Affine3A::from_translation(Vec3::NEG_Y)));
    for joint in [hip, feet[0], feet[1], hip] {
        rig.add_bone(Bone { joint, bind: Affine3A::IDENTITY });
    }
    Atlas::new(rig)
}

/// A second of walking along -z at this speed, on the spot or not.
fn gait(atlas: &mut Atlas, speed: f32, travels: bool) -> Clip {
    let clip = atlas.add(1.0, true, |time, poses| {
        poses[0].position.z = -speed * time * f32::from(travels);
        for (foot, phase) in [(1, time % 1.0), (2, (time + 0.5) % 1.0)] {
            poses[foot].position +=
                Vec3::new(0.0, 0.2 * f32::from(phase > 0.5), speed * (0.25 - (phase - 0.5).abs()));
        }
    });
    clip.unwrap()
}

#[test]
fn a_gaits_speed_and_way_are_read_from_its_feet_or_its_root_and_it_is_kept_on_the_spot() {
    for travels in [false, true] {
        let mut atlas = biped();
        let clip = gait(&mut atlas, 1.5, travels);
        assert!(clip.velocity.distance(Vec2::new(0.0, -1.5)) < 0.01, "{clip:?}");
        assert_eq!((atlas.width(), atlas.frame_count(), clip.first), (9, 32, 1));
        assert!(atlas.texels.chunks(9).all(|frame| frame[2][3].abs() < 1e-4 && frame[1][3] == 1.0));
    }
    assert_eq!(biped().add(1.0, true, |_, _| ()).unwrap().velocity, Vec2::ZERO);
    assert_eq!(biped().add(70.0, true, |_, _| ()), Err(AtlasFull));
}

#[test]
fn the_gait_goes_by_speed_at_the_rate_that_keeps_the_feet_still() {
    let mut atlas = biped();
    let [idle, walk, run] = [0.0, 1.5, 5.0].map(|speed| gait(&mut atlas, speed, false));
    let gaits = Gaits { idle, walk: Some(walk), run: Some(run) };
    for (speed, clip, rate) in [(0.1, idle, 1.0), (1.2, walk, 0.8), (3.0, walk, 2.0), (6.0, run, 1.2)] {
        let mut playback = Playback::new(idle, 7);
        (0..120).for_each(|_| playback.advance(&gaits, None, speed, 1.0 / 60.0));
        playback.phase = 0.0;
        playback.advance(&gaits, None, speed, 0.1);
        let [row, share, _, fade] = playback.rows();
        assert!(
            (row + share - f32::from(clip.first) - 3.0 * rate).abs() < 0.01 && fade == 0.0,
            "{row} at {speed} m/s"
        );
    }
}

#[test]
fn a_clip_that_is_played_once_fades_in_ends_and_gives_way_to_the_loop() {
    let mut atlas = biped();
    let [idle, blow, dance] = [(); 3].map(|()| gait(&mut atlas, 0.0, false));
    let (gaits, mut playback) = (Gaits { idle, ..Gaits::default() }, Playback::new(idle, 0));
    assert_ne!(playback.phase, Playback::new(idle, 1).phase);
    playback.play_once(blow);
    let mut after = |ticks: u32| {
        (0..ticks).for_each(|_| playback.advance(&gaits, Some(dance), 0.0, 0.05));
        playback.rows()
    };
    let is_in = |clip: Clip, row: f32| (clip.first..=clip.first + clip.steps).contains(&(row as u16));
    let [early, late, ended] = [2, 16, 4].map(&mut after);
    assert!(is_in(blow, early[0]) && is_in(idle, early[2]) && early[3] == 0.5, "{early:?}");
    assert!(
        is_in(blow, late[0]) && late[3] == 0.0 && is_in(dance, ended[0]) && is_in(blow, ended[2]),
        "{late:?}, {ended:?}"
    );
}
