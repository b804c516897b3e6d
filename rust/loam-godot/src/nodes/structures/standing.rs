//! A built level as it stands in a world, section by section. A section that a new level shares with the last is left alone.

use std::sync::Arc;

use glam::Affine3A;
use godot::prelude::*;
use loam_core::collision::Shape;
use loam_core::structures::{Level, Section, TileGrid};
use rustc_hash::FxHashSet;

use super::drawing::{DrawnSection, FEW_TILES, Mappings};
use super::lighting::tile_grid;
use super::materials::Finish;
use super::solids::{SectionBody, Shapes, SolidSection, collision_shape};
use crate::support::convert::ToCore;
use crate::support::{Cameras, World, jobs};

/// Where and how the level's node stands.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Placement {
    pub transform: Transform3D,
    pub layer: u32,
    pub visible: bool,
    pub occludes: bool,
}

impl Placement {
    pub fn of(node: &Node3D, layer: u32) -> Self {
        Self {
            transform: node.get_global_transform(),
            layer,
            visible: node.is_visible_in_tree(),
            // While occlusion culling is off, Godot would never free what it keeps of an occluder.
            occludes: Cameras::default().any_uses_occlusion(node),
        }
    }
}

/// Fields drop in order, users before what they use.
pub(super) struct Standing {
    drawn: Vec<DrawnSection>,
    finishes: Vec<Finish>,
    grid: Option<TileGrid>,
    solids: Vec<SolidSection>,
    shapes: Shapes,
    placement: Placement,
    stretch: Affine3A,
    owner: InstanceId,
    world: World,
}

/// Drops what stands for a section that is no longer `wanted`, and gives the sections that nothing stands for.
fn prune<'a, T>(
    standing: &mut Vec<T>,
    section_of: fn(&T) -> &Arc<Section>,
    wanted: &'a [Arc<Section>],
) -> Vec<&'a Arc<Section>> {
    let mut new: FxHashSet<_> = wanted.iter().map(Arc::as_ptr).collect();
    standing.retain(|it| new.remove(&Arc::as_ptr(section_of(it))));
    wanted.iter().filter(|it| new.contains(&Arc::as_ptr(it))).collect()
}

impl Standing {
    pub fn new(world: World, owner: InstanceId, placement: Placement) -> Self {
        let ((drawn, finishes, grid, solids, shapes), stretch) =
            (Default::default(), Shape::stretch_of(placement.transform.to_core()));
        Self { drawn, finishes, grid, solids, shapes, placement, stretch, owner, world }
    }

    /// `level` is what is solid, and `finishes` are those of what is `shown`.
    pub fn update(&mut self, level: &Level, shown: &Level, finishes: Vec<Finish>) {
        if !finishes.starts_with(&self.finishes) {
            self.drawn.clear();
        }
        self.finishes = finishes;
        let to_draw = prune(&mut self.drawn, |it| &it.section, &shown.sections);
        let mut to_solidify = prune(&mut self.solids, |it| &it.section, &level.sections);
        to_solidify.retain(|it| !it.solids.is_empty());
        if self.drawn.is_empty() {
            self.grid = tile_grid(shown);
        }
        let Self { ref world, owner, placement, stretch, grid, .. } = *self;
        // The pool indexes the colliders and packs the meshes while this thread talks to the physics server.
        let mappings = Mappings::of(&self.finishes);
        let prepare = |index: usize| {
            (
                to_solidify.get(index).map(|it| collision_shape(it, stretch)),
                to_draw.get(index).map(|it| mappings.prepare(it, grid)),
            )
        };
        let make_bodies = || {
            Vec::from_iter(
                to_solidify.iter().map(|it| SectionBody::new(it, &mut self.shapes, world, owner, placement)),
            )
        };
        let (prepared, bodies) = jobs::alongside(to_draw.len().max(to_solidify.len()), prepare, make_bodies);
        let (shapes, meshes): (Vec<_>, Vec<_>) = prepared.into_iter().unzip();
        for (section, parts) in
            to_solidify.into_iter().zip(bodies.into_iter().zip(shapes.into_iter().flatten()))
        {
            self.solids.push(SolidSection::new(section.clone(), parts, world, owner, placement));
        }
        let tiles =
            self.drawn.iter().map(DrawnSection::tile_count).chain(meshes.iter().flatten().map(Vec::len));
        let style = (&self.finishes[..], tiles.sum::<usize>() > FEW_TILES);
        for (section, meshes) in to_draw.into_iter().zip(meshes.into_iter().flatten()) {
            self.drawn.push(DrawnSection::new(section.clone(), meshes, style, world, placement));
        }
        self.shapes.free_unused();
    }

    pub fn is_occluding(&self) -> bool {
        self.placement.occludes
    }

    pub fn place(&mut self, placement: Placement) {
        let was_occluding = std::mem::replace(&mut self.placement, placement).occludes;
        for section in &mut self.drawn {
            if placement.occludes != was_occluding {
                section.set_occluder(&self.finishes, &self.world, placement);
            }
            section.place(placement);
        }
        let stretch = Some(Shape::stretch_of(placement.transform.to_core()))
            .filter(|it| !it.abs_diff_eq(self.stretch, 1e-5));
        self.stretch = stretch.unwrap_or(self.stretch);
        self.solids.iter().for_each(|it| it.place(placement, stretch));
    }

    /// Godot tells of a move only later, and new sections must stand with the old.
    pub fn catch_up(&mut self, placement: Placement) {
        if placement != self.placement {
            self.place(placement);
        }
    }
}
