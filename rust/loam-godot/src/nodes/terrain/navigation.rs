//! The ground, and what is solid on it, for Godot's navigation baker.

use glam::IVec2;
use godot::prelude::*;
use loam_core::terrain::Grid;

use super::{LoamScatter3D, LoamTerrain3D};
use crate::support::convert::ToCore;
use crate::support::navigation::Bake;
use crate::support::report::or_report;

/// The side of the square that is baked when the navigation mesh names none, and of the largest, in metres.
const DEFAULT_SIDE: f32 = 128.0;
const MAX_SIDE: f32 = 1024.0;

/// The vertices under a bake.
fn area(bake: &Bake) -> Result<Grid, String> {
    let bounds = bake.bounds(DEFAULT_SIDE);
    let (low, high) = (bounds.position.floor(), bounds.end().ceil());
    let size = Vector2::new(high.x - low.x, high.z - low.z);
    if !(size.x <= MAX_SIDE && size.y <= MAX_SIDE) {
        return Err(format!(
            "the navigation mesh's filter_baking_aabb is {size} m, and the limit is {MAX_SIDE} m per side. Bake it in several regions"
        ));
    }
    Grid::try_new(IVec2::new(low.x as i32, low.z as i32), size.to_core().as_ivec2() + 1)
        .map_err(|error| error.to_string())
}

pub fn add_to_navigation(bake: &Bake) {
    let is_wanted = || bake.wants(bake.node.get("collision_layer").to());
    if let Ok(mut terrain) = bake.node.clone().try_cast::<LoamTerrain3D>()
        && is_wanted()
        && let Some(grid) = or_report("LoamTerrain3D", area(bake))
    {
        terrain.bind_mut().look_for_moved_stamps();
        bake.add_faces(&terrain.bind_mut().landscape().walkable_faces(grid));
    } else if let Ok(mut scatter) = bake.node.clone().try_cast::<LoamScatter3D>()
        && is_wanted()
        && let Ok(grid) = area(bake)
    {
        bake.add_obstructions(&scatter.bind_mut().obstructions(grid));
    }
}
