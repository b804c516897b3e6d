//! A built level as it stands in a world: a mesh and a body for each section, and one collider.

use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::sync::mpsc::sync_channel;

use glam::Affine3A;
use godot::classes::ShaderMaterial;
use godot::prelude::*;
use loam_core::physics::{Role, Shape, Solid};
use loam_core::structures::dungeon::{Level, Section};
use rustc_hash::FxHashMap;

use super::materials::default_material;
use crate::convert::{ToCore, translation};
use crate::runtime::{Collider, Instance, ServerMesh, ServerShape, StaticBody, World, jobs};

/// Where and how the level's node stands.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub transform: Transform3D,
    pub layer: u32,
    pub visible: bool,
}

/// Fields drop in order, users before what they use.
pub(super) struct Standing {
    drawn: Vec<(Instance, ServerMesh)>,
    _materials: Vec<Gd<ShaderMaterial>>,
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

impl Standing {
    pub fn new(level: &Arc<Level>, world: &World, owner: InstanceId, placement: Placement) -> Self {
        let Placement { transform, layer, visible } = placement;
        let stretch = Shape::stretch_of(transform.to_core());
        // The pool indexes the collider while this thread talks to the servers.
        let (sender, indexed) = sync_channel(1);
        let shared = level.clone();
        jobs::pool().spawn(move || drop(sender.send(collision_shape(&shared, stretch))));

        let materials: Vec<_> = level.materials.iter().map(|name| default_material(name)).collect();
        let draw = |section: &Section| {
            let mesh = ServerMesh::new(
                section.surfaces.iter().map(|(&id, mesh)| (mesh, materials[id as usize].get_rid())),
            );
            (Instance::new(world, mesh.rid(), transform, visible), mesh)
        };
        let drawn = level.sections.iter().map(draw).collect();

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
        Self { drawn, _materials: materials, bodies, _shapes: shapes, collider, stretch }
    }

    pub fn place(&mut self, level: &Level, Placement { transform, layer, visible }: Placement) {
        for (instance, _) in &self.drawn {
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
