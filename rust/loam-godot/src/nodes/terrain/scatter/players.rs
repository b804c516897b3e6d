//! Finds the players for a scatter: those whom foliage must not hide, and those whom items become nodes for.

use glam::{Vec2, Vec3Swizzles};
use godot::classes::{Camera3D, CharacterBody3D};
use godot::prelude::*;
use loam_core::gameplay::ai::PLAYERS;
use loam_core::sim::Scene;

use crate::support::convert::{ToCore, ToEngine, lineage};
use crate::support::{GodotScene, World};

/// A third-person camera is between these many metres from its player.
const REACH: [f32; 2] = [1.2, 30.0];

/// The middle of each member of the players' group.
fn players_in(world: &World) -> impl Iterator<Item = Vector3> {
    let places = GodotScene.group(PLAYERS).into_iter().filter_map(|player| GodotScene.locate(player));
    places.filter(|it| it.space == world.id()).map(|it| it.global_middle().to_engine())
}

/// With none in the group, the cameras stand for them.
pub(super) fn places(world: &World, viewers: impl FnOnce() -> Vec<Vec2>) -> Vec<Vec2> {
    Some(players_in(world).map(|it| it.to_core().xz()).collect::<Vec<_>>())
        .filter(|it| !it.is_empty())
        .unwrap_or_else(viewers)
}

/// Each third-person camera's place, and then its player's. That is the character that it is under, or else the player
/// nearest to the middle of its view.
pub(super) fn sight_lines(world: &World, cameras: &[Gd<Camera3D>]) -> Vec<Vector3> {
    let players: Vec<_> = players_in(world).collect();
    let line = |camera: &Gd<Camera3D>| {
        let Transform3D { basis, origin } = camera.get_global_transform();
        let own = lineage(camera.get_parent()).find_map(|it| it.try_cast::<CharacterBody3D>().ok());
        let own = own
            .and_then(|body| GodotScene.locate(body.instance_id().to_core()))
            .map(|it| it.global_middle().to_engine());
        let ahead =
            |point: &Vector3| (*point - origin).normalized_or_zero().dot(-basis.col_c().normalized_or_zero());
        let is_in_view =
            |point: &Vector3| ahead(point) > 0.7 && (REACH[0]..REACH[1]).contains(&point.distance_to(origin));
        let candidates = if own.is_some() { own.as_slice() } else { &players };
        Some([
            origin,
            candidates.iter().copied().filter(is_in_view).max_by(|a, b| ahead(a).total_cmp(&ahead(b)))?,
        ])
    };
    cameras.iter().filter_map(line).flatten().collect()
}
