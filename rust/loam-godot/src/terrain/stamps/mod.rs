//! The nodes that shape a terrain. Each applies to every terrain in its world.

mod hole;
mod pad;
mod road;

use std::sync::Arc;

use glam::{Vec2, Vec3Swizzles};
use godot::prelude::*;
use loam_core::net;
use loam_core::terrain::{Landscape, Pad, Road};

use self::hole::LoamTerrainHole3D;
use self::pad::LoamTerrainPad3D;
use self::road::{Line, LoamTerrainRoad3D};
use super::TERRAINS;
use crate::convert::ToCore;
use crate::report::or_report;
use crate::runtime::{Roster, World};

const MAX_METRES: f32 = 100_000.0;

thread_local! {
    static PADS: Roster<LoamTerrainPad3D> = const { Roster::new() };
    static HOLES: Roster<LoamTerrainHole3D> = const { Roster::new() };
    static ROADS: Roster<LoamTerrainRoad3D> = const { Roster::new() };
}

/// The roads that have been laid on one generator's land. `None` is one that was refused.
#[derive(Default)]
pub(super) struct Stamping(Vec<(Arc<Line>, Option<Arc<Road>>)>);

impl Stamping {
    /// Those that were laid, as they were drawn.
    pub fn lines(&self) -> Vec<net::Line> {
        let laid = self.0.iter().filter(|(_, road)| road.is_some());
        laid.map(|(line, _)| net::Line { points: line.points.clone(), settings: line.settings }).collect()
    }

    /// Replaces `landscape` if the stamps in `world` are not those that it has.
    pub fn apply(&mut self, landscape: &mut Arc<Landscape>, world: Option<&World>) {
        let read = |world| {
            (
                PADS.with(|pads| pads.read(world, |pad| pad.bind().to_pad())),
                HOLES.with(|holes| holes.read(world, |hole| hole.bind().to_hole())),
                ROADS.with(|roads| roads.read(world, |road| road.bind().line())),
            )
        };
        let (pads, holes, lines) = world.map(read).unwrap_or_default();
        let is_laid = lines.iter().map(Arc::as_ptr).eq(self.0.iter().map(|(line, _)| Arc::as_ptr(line)));
        if is_laid && pads == landscape.pads && holes == landscape.holes {
            return;
        }
        let generator = landscape.generator.clone();
        let lay = |line: Arc<Line>| {
            self.0.iter().find(|(known, _)| Arc::ptr_eq(known, &line)).cloned().unwrap_or_else(|| {
                let road =
                    or_report("LoamTerrainRoad3D", Road::new(line.points.clone(), line.settings, &generator));
                (line, road.map(Arc::new))
            })
        };
        self.0 = lines.into_iter().map(lay).collect();
        let roads = self.0.iter().filter_map(|(_, road)| road.clone()).collect();
        *landscape = Arc::new(Landscape { generator, roads, pads, holes });
    }
}

/// A stamp warns when it has no terrain.
pub(super) fn update_warnings() {
    PADS.with(Roster::all).for_each(|mut pad| pad.update_configuration_warnings());
    HOLES.with(Roster::all).for_each(|mut hole| hole.update_configuration_warnings());
    ROADS.with(Roster::all).for_each(|mut road| road.update_configuration_warnings());
}

fn lacks_terrain(stamp: &Node3D) -> (bool, &'static str) {
    let world = stamp.is_inside_tree().then(|| World::of(stamp)).flatten();
    let is_alone =
        world.is_some_and(|world| TERRAINS.with(|terrains| terrains.read(&world, |_| Some(())).is_empty()));
    (is_alone, "There is no LoamTerrain3D in this scene for it to shape.")
}

/// A rectangle that turns and scales with a node.
fn rectangle(node: &Node3D, size: Vector2, falloff: f32) -> Option<Pad> {
    let transform = Some(node.get_global_transform().to_core()).filter(|transform| transform.is_finite())?;
    let (x, z) = (transform.x_axis.xz(), transform.z_axis.xz());
    let size = size.to_core() * Vec2::new(x.length(), z.length());
    Some(Pad { centre: transform.translation.into(), axis: x.normalize_or(Vec2::X), size, falloff })
}
