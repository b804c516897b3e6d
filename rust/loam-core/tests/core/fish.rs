//! Fish in the default world's river, which crosses x = 0 at about z = -68.

use std::collections::HashSet;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use loam_core::terrain::fish::{Fish, FishSchool, FishSettings, Viewer};
use loam_core::terrain::{Landscape, Pad, WindowStream};
use rayon::ThreadPool;

use crate::support::{landscape, pool};

const RIVER: Vec2 = Vec2::new(0.0, -68.0);

struct Pond {
    land: Arc<Landscape>,
    school: FishSchool,
    windows: WindowStream,
    pool: ThreadPool,
}

impl Pond {
    fn new() -> Self {
        Self {
            land: Arc::new(landscape(0)),
            school: FishSchool::default(),
            windows: WindowStream::default(),
            pool: pool(1),
        }
    }

    fn step(&mut self, viewer: Vec2, threats: &[Vec3], delta: f32) -> Vec<Vec3> {
        let (water, _) = self.windows.update(&self.pool, &self.land, viewer, 65);
        self.school.step(&FishSettings::default(), &[Viewer { position: viewer, water }], threats, delta);
        self.school.fish().map(|fish| fish.position).collect()
    }

    fn check_wet(&self, fish: &[Vec3]) {
        for at in fish {
            assert!(
                at.y < -0.1 && at.y > self.land.height_at(at.x.into(), at.z.into()).unwrap() + 0.1,
                "{at}"
            );
        }
    }
}

#[test]
fn there_are_560_in_52_pods_which_keep_together_and_get_about() {
    let mut pond = Pond::new();
    let start = pond.step(RIVER, &[], 0.0);
    assert_eq!(
        (start.len(), pond.school.fish().map(|fish| fish.pod).collect::<HashSet<_>>().len()),
        (560, 52)
    );
    let end = (0..600).map(|_| pond.step(RIVER, &[], 1.0 / 60.0)).last().unwrap();
    assert!(start.iter().zip(&end).filter(|(a, b)| a.distance(**b) > 1.0).count() > 450);
    let near_a_mate = |a: &&Fish| {
        pond.school.fish().any(|b| a.pod == b.pod && *a != b && a.position.distance(b.position) < 1.5)
    };
    assert!(pond.school.fish().filter(near_a_mate).count() > 540);
}

#[test]
fn none_leaves_the_water_when_chased_at_any_rate_or_when_the_river_is_filled_in() {
    let mut pond = Pond::new();
    for step in 0..1500 {
        let waders = [-7.0, 0.0, 7.0].map(|z| Vec3::new((step % 300) as f32 * 0.2 - 30.0, -1.0, RIVER.y + z));
        let fish = pond.step(
            RIVER + Vec2::X * step as f32 * 0.05,
            &waders,
            [1.0 / 120.0, 1.0 / 30.0, 5.0][step / 500],
        );
        pond.check_wet(&fish);
        assert!(fish.len() > 280);
        if step == 700 {
            pond.land = Arc::new(Landscape {
                pads: vec![Pad { centre: RIVER.extend(1.0).xzy(), ..Pad::default() }].into(),
                ..landscape(0)
            });
        }
    }
}

#[test]
fn they_flee_from_a_character() {
    let near_after_two_seconds = |is_there: bool| {
        let mut pond = Pond::new();
        let wader = pond.step(RIVER, &[], 0.0)[0].with_y(-1.5);
        let fish =
            (0..120).map(|_| pond.step(RIVER, &[wader][..usize::from(is_there)], 1.0 / 60.0)).last().unwrap();
        fish.iter().filter(|at| at.xz().distance(wader.xz()) < 2.5).count()
    };
    assert!(near_after_two_seconds(false) > 3);
    assert_eq!(near_after_two_seconds(true), 0);
}

#[test]
fn there_are_none_on_dry_land_and_they_come_back_with_the_water() {
    let mut pond = Pond::new();
    assert_eq!(pond.step(Vec2::new(0.0, 100.0), &[], 0.016), []);
    assert_eq!((0..300).map(|_| pond.step(RIVER, &[], 0.016).len()).last(), Some(560));
}
