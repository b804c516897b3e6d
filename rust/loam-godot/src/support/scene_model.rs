//! The meshes and collision shapes of a user's scene, each with its place in that.

use std::ops::Range;

use glam::{Affine3A, Vec3};
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::{Area3D, CollisionShape3D, Material, Mesh, MeshInstance3D};
use godot::prelude::*;
use loam_core::geometry::Solid;
use loam_core::terrain::flora::DETAILS;

use super::convert::ToCore;
use super::packed_scene::instantiate;
use super::shapes::to_solid;

/// About how far away each level of detail is seen, in metres.
const DISTANCES: [f32; DETAILS] = [0.0, 60.0, 140.0, 290.0, 580.0, 1150.0];

/// Each surface is a draw call in every block, and each shape is tested by every ray.
const MAX_SURFACES: usize = 64;
const MAX_SHAPES: usize = 64;

pub struct ModelMesh {
    pub mesh: Gd<Mesh>,
    /// One for each surface.
    pub materials: Vec<Option<Gd<Material>>>,
    pub place: Affine3A,
    pub details: Range<usize>,
    pub has_shadow: bool,
}

#[derive(Default)]
pub struct SceneModel {
    pub meshes: Vec<ModelMesh>,
    pub solids: Vec<(Affine3A, Solid)>,
    /// The index of each mesh that is named as a level of detail, with the rest of its name and that level.
    named: Vec<(usize, String, usize)>,
}

/// Modelling tools mark levels of detail with names such as `Oak_LOD1`.
fn named_level(name: &str) -> Option<(String, usize)> {
    let name = name.to_lowercase();
    let (stem, level) = name.rsplit_once("lod")?;
    Some((stem.into(), level.parse().ok()?))
}

impl SceneModel {
    pub fn read(scene: &Gd<PackedScene>) -> Result<Self, String> {
        let root = instantiate(scene)?;
        let mut model = Self::default();
        // As when a scene is placed by hand, its root's own position does not count.
        let origin =
            root.clone().try_cast::<Node3D>().map_or(Vec3::ZERO, |root| root.get_position().to_core());
        model.add(&root, Affine3A::from_translation(-origin), true);
        root.free();
        for (index, stem, level) in &model.named {
            let levels = model.named.iter().filter(|it| it.1 == *stem).map(|it| it.2);
            let end = levels.clone().filter(|it| it > level).min().unwrap_or(DETAILS);
            model.meshes[*index].details = if levels.min() == Some(*level) { 0 } else { *level }..end;
        }
        let surfaces: usize = model.meshes.iter().map(|it| it.materials.len()).sum();
        if surfaces == 0 {
            Err("the scene has no visible MeshInstance3D. Bake any CSG to a mesh first".into())
        } else if surfaces > MAX_SURFACES || model.solids.len() > MAX_SHAPES {
            let shapes = model.solids.len();
            Err(format!(
                "the scene has {surfaces} surfaces and {shapes} collision shapes, and the limits are {MAX_SURFACES} and {MAX_SHAPES}"
            ))
        } else {
            Ok(model)
        }
    }

    fn add(&mut self, node: &Gd<Node>, mut place: Affine3A, mut is_visible: bool) {
        if let Ok(node) = node.clone().try_cast::<Node3D>() {
            (place, is_visible) = (place * node.get_transform().to_core(), is_visible && node.is_visible());
        }
        let is_sensor = node.get_parent().is_some_and(|parent| parent.try_cast::<Area3D>().is_ok());
        match_class! { node.clone(),
            it @ MeshInstance3D => {
                (is_visible && place.is_finite()).then(|| self.add_mesh(&it, place));
            },
            it @ CollisionShape3D => {
                let solid = it.get_shape().filter(|_| !it.is_disabled() && !is_sensor && place.is_finite()).and_then(to_solid);
                self.solids.extend(solid.filter(|it| !matches!(it.1, Solid::HalfSpace { .. })).map(|(offset, solid)| (place * offset, solid)));
            },
            _ => {},
        }
        node.get_children().iter_shared().for_each(|child| self.add(&child, place, is_visible));
    }

    fn add_mesh(&mut self, node: &MeshInstance3D, place: Affine3A) -> Option<()> {
        let (mesh, begin, end) =
            (node.get_mesh()?, node.get_visibility_range_begin(), node.get_visibility_range_end());
        let from = |metres: f32| DISTANCES.partition_point(|&it| it < metres);
        let named = named_level(&node.get_name().to_string()).filter(|_| begin == 0.0 && end == 0.0);
        self.named.extend(named.map(|(stem, level)| (self.meshes.len(), stem, level)));
        self.meshes.push(ModelMesh {
            materials: (0..mesh.get_surface_count())
                .map(|surface| node.get_active_material(surface))
                .collect(),
            mesh,
            place,
            details: from(begin)..if end > 0.0 { from(end) } else { DETAILS },
            has_shadow: node.get_cast_shadows_setting() != ShadowCastingSetting::OFF,
        });
        Some(())
    }

    /// The corners of the triangles that are seen from nearest.
    pub fn points(&self) -> Vec<Vec3> {
        let corners = |it: &ModelMesh| {
            it.mesh
                .get_faces()
                .to_core()
                .iter()
                .map(|&point| it.place.transform_point3(point))
                .collect::<Vec<_>>()
        };
        self.meshes.iter().filter(|it| it.details.start == 0).flat_map(corners).collect()
    }
}
