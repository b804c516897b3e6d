//! The nodes that shape a terrain. Each applies to every terrain in its world.

pub(super) mod curve;
mod heightmap;
mod hole;
mod lake;
mod pad;
mod river;
mod road;
mod stamping;

use super::LoamTerrain3D;

use std::sync::atomic::{AtomicU64, Ordering};

use glam::{Vec2, Vec3Swizzles};
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

use loam_core::terrain::Pad;

use self::heightmap::LoamTerrainHeightmap3D;
use self::hole::LoamTerrainHole3D;
use self::lake::LoamTerrainLake3D;
use self::pad::LoamTerrainPad3D;
use self::river::LoamTerrainRiver3D;
use self::road::LoamTerrainRoad3D;
pub(super) use self::stamping::Stamping;
use crate::support::convert::ToCore;

use crate::support::{NodeList, World};

const MAX_METRES: f32 = 100_000.0;

/// Counts the changes that stamps have heard of.
static EDITS: AtomicU64 = AtomicU64::new(0);

pub(super) fn note_edit() {
    EDITS.fetch_add(1, Ordering::Relaxed);
}

/// Keeps a stamp on its node list, and listens for its moves. Gives its world as it enters that.
fn follow<T: Inherits<Node3D>>(what: Node3DNotification, node: impl Fn() -> Gd<T>) -> Option<World> {
    use Node3DNotification as N;
    if matches!(what, N::ENTER_WORLD | N::EXIT_WORLD | N::TRANSFORM_CHANGED | N::LOCAL_TRANSFORM_CHANGED) {
        note_edit();
    }
    NodeList::follow(what, &node).inspect(|_| {
        let mut node = node().upcast();
        node.set_notify_transform(true);
        node.set_notify_local_transform(true);
    })
}

/// A stamp warns when it has no terrain.
pub(super) fn update_warnings() {
    NodeList::<LoamTerrainHeightmap3D>::all().for_each(|mut it| it.update_configuration_warnings());
    NodeList::<LoamTerrainPad3D>::all().for_each(|mut pad| pad.update_configuration_warnings());
    NodeList::<LoamTerrainHole3D>::all().for_each(|mut hole| hole.update_configuration_warnings());
    NodeList::<LoamTerrainRoad3D>::all().for_each(|mut road| road.update_configuration_warnings());
    NodeList::<LoamTerrainLake3D>::all().for_each(|mut lake| lake.update_configuration_warnings());
    NodeList::<LoamTerrainRiver3D>::all().for_each(|mut river| river.update_configuration_warnings());
}

fn lacks_terrain(stamp: &Node3D) -> (bool, &'static str) {
    let world = stamp.is_inside_tree().then(|| World::of(stamp)).flatten();
    let is_alone =
        world.is_some_and(|world| NodeList::<LoamTerrain3D>::read(&world, |_| Some(())).is_empty());
    (is_alone, "There is no LoamTerrain3D in this scene for this node to shape. Add one.")
}

/// A rectangle that turns and scales with a node.
fn rectangle(node: &Node3D, size: Vector2, falloff: f32) -> Option<Pad> {
    let transform = Some(node.get_global_transform().to_core()).filter(|transform| transform.is_finite())?;
    let (x, z) = (transform.x_axis.xz(), transform.z_axis.xz());
    let size = size.to_core() * Vec2::new(x.length(), z.length());
    Some(Pad { centre: transform.translation.into(), axis: x.normalize_or(Vec2::X), size, falloff })
}
