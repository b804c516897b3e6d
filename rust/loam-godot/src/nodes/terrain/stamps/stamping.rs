//! Reads the stamps of a world into a landscape, and lays again only the roads and rivers that need it.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use glam::{Vec2, Vec3Swizzles};
use loam_core::base::OutOfRange;
use loam_core::net;
use loam_core::terrain::{Cover, Edits, Lake, Landscape, River, RiverSettings, Road, RoadSettings, Water};

use super::curve::Line;
use super::{
    EDITS, LoamTerrainHeightmap3D, LoamTerrainHole3D, LoamTerrainLake3D, LoamTerrainPad3D,
    LoamTerrainRiver3D, LoamTerrainRoad3D,
};
use crate::support::report::or_report;
use crate::support::{NodeList, World};

/// Godot tells a stamp of a move only at the end of a step, so a script's question reads all the stamps first. Once a frame's
/// questions have read this many and found no change, the rest do not.
const READS_A_FRAME: usize = 1024;

/// A line with what was made of it, which is `None` if it was refused.
type Attempt<S, T> = (Arc<Line<S>>, Option<Arc<T>>);

struct Laid<S, T>(Vec<Attempt<S, T>>);

/// The stamps on one generator's land.
#[derive(Default)]
pub(in crate::nodes::terrain) struct Stamping {
    pub lakes: Vec<Lake>,
    rivers: Laid<RiverSettings, River>,
    roads: Laid<RoadSettings, Road>,
    /// The count of edits when they were last read. `None` has them read again.
    edits: Option<u64>,
    /// In this frame, since the last change.
    reads: usize,
}

impl<S, T> Default for Laid<S, T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<S: Copy, T> Laid<S, T> {
    fn holds(&self, lines: &[Arc<Line<S>>]) -> bool {
        lines.iter().map(Arc::as_ptr).eq(self.0.iter().map(|(line, _)| Arc::as_ptr(line)))
    }

    /// `changes` has the corners of the areas in which the ground differs, or is `None` if any may.
    fn lay(
        &mut self,
        class: &str,
        lines: Vec<Arc<Line<S>>>,
        changes: Option<&[[Vec2; 2]]>,
        make: impl Fn(&Line<S>) -> Result<T, OutOfRange>,
    ) {
        let is_under = |line: &Line<S>, [low, high]: &[Vec2; 2]| {
            line.points.iter().any(|it| it.xz().cmpge(*low).all() && it.xz().cmple(*high).all())
        };
        let lay = |line: Arc<Line<S>>| {
            let is_undisturbed =
                changes.is_some_and(|changes| !changes.iter().any(|area| is_under(&line, area)));
            let known = self.0.iter().find(|(known, _)| is_undisturbed && Arc::ptr_eq(known, &line));
            known.cloned().unwrap_or_else(|| (line.clone(), or_report(class, make(&line)).map(Arc::new)))
        };
        self.0 = lines.into_iter().map(lay).collect();
    }

    fn made(&self) -> impl Iterator<Item = Arc<T>> {
        self.0.iter().filter_map(|(_, made)| made.clone())
    }

    /// Those that were laid, as they were drawn.
    fn lines(&self) -> Vec<net::Line<S>> {
        let laid = self.0.iter().filter(|(_, made)| made.is_some());
        laid.map(|(line, _)| net::Line { points: line.points.clone(), settings: line.settings }).collect()
    }
}

impl Stamping {
    pub fn begin_frame(&mut self) {
        self.reads = 0;
    }

    /// Has the stamps read again, within the frame's allowance.
    pub fn suspect(&mut self) {
        self.edits.take_if(|_| self.reads < READS_A_FRAME);
    }

    pub fn roads(&self) -> Vec<net::Line> {
        self.roads.lines()
    }

    pub fn rivers(&self) -> Vec<net::Line<RiverSettings>> {
        self.rivers.lines()
    }

    /// Replaces `landscape` if the stamps in `world` are not those that it has, or the terrain's own authored edits, played edits
    /// and cover are not.
    pub fn apply(
        &mut self,
        landscape: &mut Arc<Landscape>,
        world: Option<&World>,
        own: impl FnOnce() -> ([Edits; 2], Arc<Cover>),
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
                NodeList::<LoamTerrainRiver3D>::read(world, |river| river.bind().line()),
                NodeList::<LoamTerrainLake3D>::read(world, |lake| lake.bind().to_lake()),
                NodeList::<LoamTerrainHeightmap3D>::read(world, |it| it.bind().to_heightmap()),
            )
        };
        let ((pads, holes, roads, rivers, lakes, heightmaps), ([authored, played], cover)) =
            (world.map(read).unwrap_or_default(), own());
        let is_same_base = heightmaps == *landscape.heightmaps && lakes == self.lakes;
        let is_same_ground =
            is_same_base && authored.is_copy_of(&landscape.authored) && self.rivers.holds(&rivers);
        if is_same_ground && self.roads.holds(&roads) && pads == *landscape.pads && holes == *landscape.holes
        {
            self.reads +=
                1 + pads.len() + holes.len() + roads.len() + rivers.len() + lakes.len() + heightmaps.len();
            if !played.is_copy_of(&landscape.played) || !Arc::ptr_eq(&cover, &landscape.cover) {
                *landscape = Arc::new(Landscape { played, cover, ..Landscape::clone(landscape) });
            }
            return;
        }
        let brushed =
            Landscape { authored: authored.clone(), ..Landscape::clone(landscape) }.changes_from(landscape);
        let (generator, waters) =
            (landscape.generator.clone(), lakes.iter().copied().map(Water::Lake).collect());
        let mut ground = Landscape {
            generator,
            heightmaps: heightmaps.into(),
            authored,
            waters,
            cover,
            ..Landscape::default()
        };
        (self.lakes, self.reads) = (lakes, 0);

        let changes = brushed.as_deref().filter(|_| is_same_base);
        self.rivers.lay("LoamTerrainRiver3D", rivers, changes, |it| {
            River::new(it.points.clone(), it.settings, &ground)
        });
        ground.waters = ground.waters.iter().cloned().chain(self.rivers.made().map(Water::River)).collect();
        let changes = changes.filter(|_| ground.waters == landscape.waters);
        self.roads.lay("LoamTerrainRoad3D", roads, changes, |it| {
            Road::new(it.points.clone(), it.settings, &ground)
        });
        *landscape = Arc::new(Landscape {
            roads: self.roads.made().collect(),
            pads: pads.into(),
            holes: holes.into(),
            played,
            ..ground
        });
    }
}
