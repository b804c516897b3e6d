use std::collections::HashSet;
use std::sync::Arc;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use loam_core::terrain::{
    ChunkKey, ChunkStream, GRASS_RUN, GRASS_TILE, GrassSettings, Landscape, Pad, PatchSet, Request, Source,
    Swap, WindowStream, select_chunks,
};

use crate::support::{landscape, pool};

fn settle(stream: &mut ChunkStream<Landscape, ()>, land: &Arc<Landscape>, viewer: Vec2) -> Swap {
    stream.aim(&pool(2), land, &[viewer], 500.0);
    let built: HashSet<_> = std::iter::from_fn(|| stream.take_built(true)).map(|(chunk, _)| chunk).collect();
    let swap = stream.take_swap().unwrap_or_default();
    assert_eq!(built, swap.show.iter().copied().collect());
    swap
}

#[test]
fn the_ground_in_view_is_covered_exactly_once_all_along_a_journey() {
    let (mut stream, land, mut shown) =
        (ChunkStream::new(|_, _, _| ()), Arc::new(landscape(1)), HashSet::new());
    for step in 0..40 {
        let viewer = Vec2::new(-300.0 + 17.3 * step as f32, 11.1 * step as f32);
        let swap = settle(&mut stream, &land, viewer);
        assert!(swap.remove.iter().all(|chunk| shown.remove(chunk)));
        assert!(swap.show.iter().all(|&chunk| shown.insert(chunk)));
        assert!(shown.len() < 80);
        for turn in 0..200 {
            let point = viewer + Vec2::from_angle(turn as f32) * turn as f32 * 2.5;
            let over: Vec<_> = shown
                .iter()
                .flat_map(|chunk| chunk.block.chunks())
                .filter(|key| ChunkKey::containing(key.level, point) == *key)
                .collect();
            assert_eq!(over.len(), 1);
            assert!(viewer.distance(point) > 90.0 || over[0].level == 0);
        }
    }
}

#[test]
fn each_of_two_viewers_has_fine_ground_and_none_is_covered_twice() {
    for apart in [0.0, 40.0, 300.0, 900.0, 5000.0] {
        let viewers = [Vec2::new(-70.0, 20.0), Vec2::new(apart - 70.0, 20.0 + apart / 3.0)];
        let keys = select_chunks(&viewers, 500.0);
        for (viewer, turn) in viewers.into_iter().flat_map(|viewer| (0..200).map(move |turn| (viewer, turn)))
        {
            let point = viewer + Vec2::from_angle(turn as f32) * turn as f32 * 2.5;
            let over: Vec<_> =
                keys.iter().filter(|key| ChunkKey::containing(key.level, point) == **key).collect();
            assert_eq!(over.len(), 1);
            assert!(viewer.distance(point) > 90.0 || over[0].level == 0);
        }
        // A skirt hides a step of one level only.
        for (a, b) in keys.iter().flat_map(|a| keys.iter().map(move |b| (a, b))) {
            let gap = (a.centre() - b.centre()).abs().max_element() - (a.size() + b.size()) as f32 / 2.0;
            assert!(gap > 0.0 || a.level.abs_diff(b.level) <= 1);
        }
    }
}

#[test]
fn a_second_viewer_who_joins_or_jumps_is_urgent_and_takes_its_ground_when_it_leaves() {
    let (mut stream, land) = (ChunkStream::new(|_, _, _| ()), Arc::new(landscape(1)));
    settle(&mut stream, &land, Vec2::ZERO);
    let mut shown = 0;
    for far in [3000.0, 6000.0] {
        stream.aim(&pool(2), &land, &[Vec2::ZERO, Vec2::splat(far)], 500.0);
        assert!(stream.is_urgent());
        while stream.take_built(true).is_some() {}
        let swap = stream.take_swap().unwrap();
        assert_eq!(swap.remove.len(), std::mem::replace(&mut shown, swap.show.len()));
    }
    let swap = settle(&mut stream, &land, Vec2::ZERO);
    assert_eq!((swap.show.len(), swap.remove.len()), (0, shown));
}

#[test]
fn nothing_is_swapped_until_every_chunk_is_there() {
    let mut stream = ChunkStream::new(|_, _, _| ());
    stream.aim(&pool(2), &Arc::new(landscape(1)), &[Vec2::ZERO], 500.0);
    assert!(stream.is_urgent() && stream.take_built(true).is_some());
    assert_eq!(stream.take_swap(), None);
}

#[test]
fn a_new_pad_rebuilds_only_what_it_touches() {
    let (mut stream, mut patches) = (ChunkStream::new(|_, _, _| ()), PatchSet::default());
    settle(&mut stream, &Arc::new(landscape(1)), Vec2::ZERO);
    patches.update(&Arc::new(landscape(1)), &[Vec2::ZERO], &[], usize::MAX);
    let pad =
        Pad { centre: Vec3::new(16.0, 0.0, 16.0), size: Vec2::splat(4.0), falloff: 4.0, ..Pad::default() };
    let land = Arc::new(Landscape { pads: vec![pad].into(), ..landscape(1) });
    let swap = settle(&mut stream, &land, Vec2::ZERO);
    assert_eq!((swap.show.len(), swap.remove.len()), (1, 1));
    let changes = patches.update(&land, &[Vec2::ZERO], &[], 0);
    assert_eq!(changes.build, [ChunkKey { level: 0, x: 0, z: 0 }]);
    assert_eq!(changes.remove, changes.build);
}

#[test]
fn collision_underfoot_ignores_the_budget_and_goes_when_the_character_does() {
    let (mut patches, land, far) =
        (PatchSet::default(), Arc::new(landscape(1)), Vec3::new(5000.0, 0.0, -900.0));
    let underfoot = ChunkKey::containing(0, far.xz());
    assert!(patches.update(&land, &[Vec2::ZERO], &[far], 0).build.contains(&underfoot));
    assert!(patches.update(&land, &[Vec2::ZERO], &[], 0).remove.contains(&underfoot));
}

#[test]
fn the_window_holds_every_tile_of_grass_in_range_however_late_the_next_one_is() {
    let (land, settings, pool) = (Arc::new(landscape(1)), GrassSettings::default(), pool(1));
    let (release, held) = std::sync::mpsc::channel::<()>();
    pool.spawn(move || _ = held.recv());
    let (mut windows, mut release) = (WindowStream::default(), Some(release));
    for step in 0..800 {
        release.take_if(|_| step == 400);
        let x = step as f32 * 0.37 - 150.0;
        let (window, _) = windows.update(&pool, &land, Vec2::splat(x), settings.reach());
        let first = ((x / GRASS_TILE as f32).floor() as i32 - settings.tile_span() / 2) * GRASS_TILE;
        let (grid, last) = (window.grid, first + settings.tile_span() * GRASS_TILE);
        assert!(grid.origin.x <= first && last < grid.origin.x + grid.width as i32);
        assert_eq!(window.heights[0], land.generator.height(grid.origin.x, grid.origin.y));
    }
}

#[test]
fn the_vertex_path_has_every_blade_that_can_show() {
    let settings = GrassSettings { view_distance: 30.0, ..GrassSettings::default() };
    let runs = settings.runs().concat();
    for tile in (-16..=16).flat_map(|x| (-16..=16).map(move |z| IVec2::new(x, z))) {
        let blades = runs.iter().filter(|run| run.xz() == tile.as_vec2()).count() as u32 * GRASS_RUN;
        for eye in [Vec2::ZERO, Vec2::new(2.0, 0.0), Vec2::splat(2.0)] {
            let corner = (tile * GRASS_TILE).as_vec2();
            let distance = eye.clamp(corner, corner + 2.0).distance(eye);
            let share = (GrassSettings::FULL_DENSITY_RADIUS / distance).min(1.0).powi(2);
            assert!(distance >= 30.0 || blades as f32 + 0.01 >= settings.density * 4.0 * share, "{tile}");
        }
    }
}

#[test]
fn a_patch_that_is_asked_for_comes_at_once_follows_an_edit_and_goes_when_nobody_asks() {
    let (mut patches, land) = (PatchSet::default(), Arc::new(landscape(1)));
    let line = Request { from: Vec2::new(1000.0, 16.0), to: Vec2::new(1100.0, 16.0), radius: 1.0 };
    let keys: Vec<_> = (31..=34).map(|x| ChunkKey { level: 0, x, z: 0 }).collect();
    assert_eq!(patches.request(&land, &[line]).build, keys);
    let edited = Arc::new(landscape(2));
    let changes = patches.update(&edited, &[], &[], 0);
    assert_eq!((changes.remove.len(), changes.build.len()), (4, 4));
    let removed: usize = (0..12).map(|_| patches.update(&edited, &[], &[], 0).remove.len()).sum();
    assert_eq!(removed, 4);
}

#[test]
fn a_job_that_panics_ends_neither_the_process_nor_the_stream() {
    struct Faulty;
    impl Source for Faulty {
        type Built = ();

        fn fingerprint_of(&self, _: ChunkKey) -> u64 {
            0
        }

        fn build(&self, key: ChunkKey) {
            assert_ne!(key, ChunkKey { level: 0, x: 0, z: 0 }, "this panic is the test");
        }
    }
    let (mut stream, pool) =
        (ChunkStream::new(|_, _, _| ()), loam_core::base::pool::builder().num_threads(1).build().unwrap());
    stream.aim(&pool, &Arc::new(Faulty), &[Vec2::ZERO], 100.0);
    let built = std::iter::from_fn(|| stream.take_built(true)).count();
    assert_eq!(stream.take_swap().unwrap().show.len(), built + 1);
}

#[test]
fn walking_on_is_never_urgent_but_an_edit_underfoot_is() {
    let (mut stream, land) = (ChunkStream::new(|_, _, _| ()), Arc::new(landscape(1)));
    settle(&mut stream, &land, Vec2::ZERO);
    for step in 1..12 {
        stream.aim(&pool(2), &land, &[Vec2::splat(step as f32 * 9.0)], 500.0);
        assert!(!stream.is_urgent());
        while stream.take_built(true).is_some() {}
        assert!(stream.take_swap().is_some());
    }
    stream.aim(&pool(2), &Arc::new(landscape(2)), &[Vec2::splat(99.0)], 500.0);
    assert!(stream.is_urgent());
}
