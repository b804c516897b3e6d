//! A built level as it stands in a world: meshes, an occluder and a body for each section, and one collider.

use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::sync::mpsc::sync_channel;

use glam::Affine3A;
use godot::prelude::*;
use loam_core::collision::{Role, Shape};
use loam_core::geometry::Solid;
use loam_core::structures::{Level, Section};
use rustc_hash::FxHashMap;

use super::drawing::{DrawnSection, draw};
use super::materials::{Finish, occluder_of};
use crate::support::convert::{ToCore, translation};
use crate::support::{Cameras, Collider, Instance, Occluder, ServerShape, StaticBody, World, jobs};

/// Where and how the level's node stands.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    transform: Transform3D,
    layer: u32,
    visible: bool,
    occludes: bool,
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
    occluders: Option<Vec<(Instance, Occluder)>>,
    finishes: Vec<Finish>,
    bodies: Vec<StaticBody>,
    _shapes: Shapes,
    collider: Collider,
    stretch: Affine3A,
}

/// Godot's shapes, with one for all the boxes of a size.
#[derive(Default)]
struct Shapes {
    boxes: FxHashMap<[u32; 3], ServerShape>,
    others: Vec<ServerShape>,
}

impl Shapes {
    fn get(&mut self, solid: &Solid) -> Option<Rid> {
        let Solid::Box { half_extents } = solid else {
            self.others.push(ServerShape::new(solid)?);
            return self.others.last().map(ServerShape::rid);
        };
        Some(match self.boxes.entry(half_extents.to_array().map(f32::to_bits)) {
            Entry::Occupied(known) => known.get().rid(),
            Entry::Vacant(slot) => slot.insert(ServerShape::new(solid)?).rid(),
        })
    }
}

fn collision_shape(level: &Level, stretch: Affine3A) -> Arc<Shape> {
    Arc::new(Shape::new(level.solids().map(|(offset, solid)| (stretch * offset, solid))))
}

fn occluders(
    level: &Level,
    finishes: &[Finish],
    world: &World,
    placement: Placement,
) -> Vec<(Instance, Occluder)> {
    let occlude = |section| {
        let (corners, indices) = occluder_of(section, finishes)?;
        let occluder = Occluder::new(&corners, &indices)?;
        Some((Instance::new(world, occluder.rid(), placement.transform, placement.visible), occluder))
    };
    level.sections.iter().filter_map(occlude).collect()
}

impl Standing {
    pub fn new(
        level: &Arc<Level>,
        finishes: Vec<Finish>,
        world: &World,
        owner: InstanceId,
        placement: Placement,
    ) -> Self {
        let Placement { transform, layer, visible, occludes } = placement;
        let stretch = Shape::stretch_of(transform.to_core());
        // The pool indexes the collider while this thread talks to the servers.
        let (sender, indexed) = sync_channel(1);
        let shared = level.clone();
        jobs::pool().spawn(move || drop(sender.send(collision_shape(&shared, stretch))));

        let drawn = draw(level, &finishes, world, transform, visible);
        let occluders = occludes.then(|| occluders(level, &finishes, world, placement));

        let mut shapes = Shapes::default();
        let solidify = |section: &Section| {
            let parts = section
                .solids
                .iter()
                .filter_map(|(centre, solid)| Some((shapes.get(solid)?, translation(*centre))));
            StaticBody::new(world, owner, parts, transform, layer)
        };
        let bodies =
            level.sections.iter().filter(|section| !section.solids.is_empty()).map(solidify).collect();

        let collider =
            Collider::new(world, indexed.recv().expect("the job always sends"), Role::Obstacle, owner);
        collider.place(transform.to_core(), layer);
        Self { drawn, occluders, finishes, bodies, _shapes: shapes, collider, stretch }
    }

    pub fn is_occluding(&self) -> bool {
        self.occluders.is_some()
    }

    pub fn place(&mut self, level: &Level, world: &World, placement: Placement) {
        let Placement { transform, layer, visible, occludes } = placement;
        if occludes != self.is_occluding() {
            self.occluders = occludes.then(|| occluders(level, &self.finishes, world, placement));
        }
        self.drawn.iter().for_each(|section| section.place(transform, visible));
        for (instance, _) in self.occluders.iter().flatten() {
            instance.set_transform(transform);
            instance.set_visible(visible);
        }
        self.bodies.iter().for_each(|body| body.place(transform, layer));
        let stretch = Shape::stretch_of(transform.to_core());
        if !stretch.abs_diff_eq(self.stretch, 1e-5) {
            self.stretch = stretch;
            self.collider.reshape(collision_shape(level, stretch));
        }
        self.collider.place(transform.to_core(), layer);
    }
}
