//! The nodes that shape a terrain. Each applies to every terrain in its world.

mod heightmap;
mod hole;
mod pad;
mod road;

use super::LoamTerrain3D;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{Vec2, Vec3Swizzles};
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use loam_core::net;
use loam_core::terrain::{Edits, Landscape, Pad, Road};

use self::heightmap::LoamTerrainHeightmap3D;
use self::hole::LoamTerrainHole3D;
use self::pad::LoamTerrainPad3D;
use self::road::{Line, LoamTerrainRoad3D};
use crate::support::convert::ToCore;
use crate::support::report::or_report;
use crate::support::{NodeList, World};

const MAX_METRES: f32 = 100_000.0;

/// Godot tells a stamp of a move only at the end of a step, so a script's question reads all the stamps first. Once a frame's
/// questions have read this many and found no change, the rest do not.
const READS_A_FRAME: usize = 1024;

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

/// The stamps on one generator's land.
#[derive(Default)]
pub(super) struct Stamping {
    /// `None` is a road that was refused.
    roads: Vec<(Arc<Line>, Option<Arc<Road>>)>,
    /// The count of edits when they were last read. `None` has them read again.
    edits: Option<u64>,
    /// In this frame, since the last change.
    reads: usize,
}

impl Stamping {
    pub fn begin_frame(&mut self) {
        self.reads = 0;
    }

    /// Has the stamps read again, within the frame's allowance.
    pub fn suspect(&mut self) {
        self.edits.take_if(|_| self.reads < READS_A_FRAME);
    }

    /// Those that were laid, as they were drawn.
    pub fn lines(&self) -> Vec<net::Line> {
        let laid = self.roads.iter().filter(|(_, road)| road.is_some());
        laid.map(|(line, _)| net::Line { points: line.points.clone(), settings: line.settings }).collect()
    }

    /// Replaces `landscape` if the stamps in `world` are not those that it has, or the authored and played edits are not.
    pub fn apply(
        &mut self,
        landscape: &mut Arc<Landscape>,
        world: Option<&World>,
        brushed: impl FnOnce() -> [Edits; 2],
    ) {
        let edits = EDITS.load(Ordering::Relaxed);
        if self.edits.replace(edits) == Some(edits) {
            return;
        }
        let read = |world| {
            (
                NodeList::<LoamTerrainPad3D>::read(world, |pad| pad.bind().to_pad()),
                NodeList::<LoamTerrainHole3D>::read(world, |hole| hole.bind().to_hole()),
                NodeList::<LoamTerrainRoad3D>::read(world, |road| road.bind().line()),
                NodeList::<LoamTerrainHeightmap3D>::read(world, |it| it.bind().to_heightmap()),
            )
        };
        let ((pads, holes, lines, heightmaps), [authored, played]) =
            (world.map(read).unwrap_or_default(), brushed());
        let is_same_ground = heightmaps == *landscape.heightmaps && authored.is_copy_of(&landscape.authored);
        let is_laid = lines.iter().map(Arc::as_ptr).eq(self.roads.iter().map(|(line, _)| Arc::as_ptr(line)));
        if is_same_ground && is_laid && pads == *landscape.pads && holes == *landscape.holes {
            self.reads += 1 + pads.len() + holes.len() + lines.len() + heightmaps.len();
            if !played.is_copy_of(&landscape.played) {
                *landscape = Arc::new(Landscape { played, ..Landscape::clone(landscape) });
            }
            return;
        }
        self.reads = 0;
        let generator = landscape.generator.clone();
        let ground = Landscape { generator, heightmaps: heightmaps.into(), authored, ..Landscape::default() };
        let lay = |line: Arc<Line>| {
            self.roads
                .iter()
                .find(|(known, _)| is_same_ground && Arc::ptr_eq(known, &line))
                .cloned()
                .unwrap_or_else(|| {
                    let road = or_report(
                        "LoamTerrainRoad3D",
                        Road::new(line.points.clone(), line.settings, &ground),
                    );
                    (line, road.map(Arc::new))
                })
        };
        self.roads = lines.into_iter().map(lay).collect();
        let roads = self.roads.iter().filter_map(|(_, road)| road.clone()).collect();
        *landscape = Arc::new(Landscape { roads, pads: pads.into(), holes: holes.into(), played, ..ground });
    }
}

/// A stamp warns when it has no terrain.
pub(super) fn update_warnings() {
    NodeList::<LoamTerrainHeightmap3D>::all().for_each(|mut it| it.update_configuration_warnings());
    NodeList::<LoamTerrainPad3D>::all().for_each(|mut pad| pad.update_configuration_warnings());
    NodeList::<LoamTerrainHole3D>::all().for_each(|mut hole| hole.update_configuration_warnings());
    NodeList::<LoamTerrainRoad3D>::all().for_each(|mut road| road.update_configuration_warnings());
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
