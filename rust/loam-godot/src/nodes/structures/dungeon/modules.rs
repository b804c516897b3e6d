//! Draws a dungeon's modules: one MultiMesh for each surface of each module in each part of the level.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3};
use godot::classes::Material;
use godot::prelude::*;
use loam_core::structures::TILE_SIZE;
use loam_core::structures::dungeon::{Module, ModuleKind};

use super::kit::KitModels;
use crate::nodes::structures::lighting::needs_tiles;
use crate::support::convert::ToCore;
use crate::support::scene_model::ModelMesh;
use crate::support::{Instance, MultiMesh, ServerMesh, World};

/// The side of a batch on Forward+, in metres.
const BATCH_SIZE: f32 = 48.0;

/// Fields drop in order.
#[derive(Default)]
pub(super) struct DrawnModules {
    batches: Vec<(Instance, MultiMesh)>,
    meshes: Vec<ServerMesh>,
}

impl DrawnModules {
    /// They are hidden until they are placed.
    pub fn new(modules: &[Module], kits: &[KitModels], world: &World) -> Self {
        let size = if needs_tiles() { TILE_SIZE } else { BATCH_SIZE };
        let mut kinds = BTreeMap::<(usize, ModuleKind), BTreeMap<[i32; 3], Vec<Affine3A>>>::new();
        for Module { kit, kind, transform } in modules {
            let cell = (transform.translation / size).floor().as_ivec3().to_array();
            kinds.entry((*kit, *kind)).or_default().entry(cell).or_default().push(*transform);
        }
        let mut drawn = Self::default();
        for ((kit, kind), batches) in kinds {
            kits[kit].meshes(kind).iter().for_each(|it| drawn.add(it, &batches, world));
        }
        drawn
    }

    fn add(&mut self, model: &ModelMesh, batches: &BTreeMap<[i32; 3], Vec<Affine3A>>, world: &World) {
        let (first, bounds) = (self.meshes.len(), model.mesh.get_aabb());
        let copy = |(surface, material): (i32, &Option<Gd<_>>)| {
            ServerMesh::copied(
                model.mesh.get_rid(),
                surface,
                material.as_ref().map_or(Rid::Invalid, |it: &Gd<Material>| it.get_rid()),
            )
        };
        self.meshes.extend((0..).zip(&model.materials).map(copy));
        for places in batches.values() {
            let (mut floats, [mut low, mut high]) = (Vec::new(), [Vec3::MAX, Vec3::MIN]);
            for place in places.iter().map(|it| *it * model.place) {
                let (middle, half) = (
                    place.transform_point3(bounds.center().to_core()),
                    place.matrix3.abs() * bounds.size.to_core() / 2.0,
                );
                (low, high) = (low.min(middle - half), high.max(middle + half));
                floats.extend(
                    (0..3).flat_map(|row| place.to_cols_array_2d().map(|column| column[row])).chain([0.0; 4]),
                );
            }
            for mesh in &self.meshes[first..] {
                let multimesh = MultiMesh::filled(mesh.rid(), &floats, low, high);
                let instance = Instance::new(world, multimesh.rid(), Transform3D::IDENTITY, false);
                self.batches
                    .push((if model.has_shadow { instance } else { instance.without_shadow() }, multimesh));
            }
        }
    }

    pub fn place(&self, transform: Transform3D, visible: bool) {
        for (instance, _) in &self.batches {
            instance.set_transform(transform);
            instance.set_visible(visible);
        }
    }
}
