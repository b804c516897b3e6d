use std::collections::HashSet;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use loam_core::terrain::{
    ChunkKey, ChunkStream, GRASS_TILE, GrassSettings, GrassWindow, Landscape, Pad, PatchSet, Swap,
};

use crate::support::{landscape, pool};

fn settle(stream: &mut ChunkStream, land: &Arc<Landscape>, viewer: Vec2) -> Swap {
    stream.aim(&pool(2), land, viewer, 500.0);
    let built: HashSet<_> = std::iter::from_fn(|| stream.take_built(true)).map(|(chunk, _)| chunk).collect();
    let swap = stream.take_swap().unwrap_or_default();
    assert_eq!(built, swap.show.iter().copied().collect());
    swap
}

#[test]
fn the_ground_in_view_is_covered_exactly_once_all_along_a_journey() {
    let (mut stream, land, mut shown) = (ChunkStream::default(), Arc::new(landscape(1)), HashSet::new());
    for step in 0..40 {
        let viewer = Vec2::new(-300.0 + 17.3 * step as f32, 11.1 * step as f32);
        let swap = settle(&mut stream, &land, viewer);
        assert!(swap.remove.iter().all(|chunk| shown.remove(chunk)));
        assert!(swap.show.iter().all(|&chunk| shown.insert(chunk)));
        assert!(shown.len() < 200);
        for turn in 0..200 {
            let point = viewer + Vec2::from_angle(turn as f32) * turn as f32 * 2.5;
            let over: Vec<_> = shown
                .iter()
                .filter(|chunk| ChunkKey::containing(chunk.key.level, point) == chunk.key)
                .collect();
            assert_eq!(over.len(), 1);
            assert!(viewer.distance(point) > 90.0 || over[0].key.level == 0);
        }
    }
}

#[test]
fn nothing_is_swapped_until_every_chunk_is_there() {
    let mut stream = ChunkStream::default();
    stream.aim(&pool(2), &Arc::new(landscape(1)), Vec2::ZERO, 500.0);
    assert!(stream.is_urgent() && stream.take_built(true).is_some());
    assert_eq!(stream.take_swap(), None);
}

#[test]
fn a_new_pad_rebuilds_only_what_it_touches() {
    let (mut stream, mut patches) = (ChunkStream::default(), PatchSet::default());
    settle(&mut stream, &Arc::new(landscape(1)), Vec2::ZERO);
    patches.update(&landscape(1), Vec2::ZERO, &[], usize::MAX);
    let pad =
        Pad { centre: Vec3::new(16.0, 0.0, 16.0), size: Vec2::splat(4.0), falloff: 4.0, ..Pad::default() };
    let land = Arc::new(Landscape { pads: vec![pad], ..landscape(1) });
    let swap = settle(&mut stream, &land, Vec2::ZERO);
    assert_eq!((swap.show.len(), swap.remove.len()), (1, 1));
    let changes = patches.update(&land, Vec2::ZERO, &[], 0);
    assert_eq!(changes.build, [ChunkKey { level: 0, x: 0, z: 0 }]);
    assert_eq!(changes.remove, changes.build);
}

#[test]
fn collision_underfoot_ignores_the_budget_and_goes_when_the_character_does() {
    let (mut patches, land, far) = (PatchSet::default(), landscape(1), Vec2::new(5000.0, -900.0));
    let underfoot = ChunkKey::containing(0, far);
    assert!(patches.update(&land, Vec2::ZERO, &[far], 0).build.contains(&underfoot));
    assert!(patches.update(&land, Vec2::ZERO, &[], 0).remove.contains(&underfoot));
}

#[test]
fn the_grass_window_holds_every_tile_in_range() {
    let (land, settings) = (landscape(1), GrassSettings::default());
    for x in [-32.01, -32.0, -0.01, 0.0, 17.0, 31.99] {
        let grid = GrassWindow::new(&land, &settings, Vec2::splat(x)).grid;
        let first = ((x / GRASS_TILE as f32).floor() as i32 - settings.tile_span() / 2) * GRASS_TILE;
        let last = first + settings.tile_span() * GRASS_TILE;
        assert!(grid.origin.x <= first && last < grid.origin.x + grid.width as i32);
    }
}
