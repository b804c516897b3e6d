//! A level as ordinary nodes, which need nothing of Loam's but the default materials' shader.

use glam::Vec3;
use godot::classes::mesh::PrimitiveType;
use godot::classes::{
    ArrayMesh, ArrayOccluder3D, BoxShape3D, CollisionShape3D, ConcavePolygonShape3D, ConvexPolygonShape3D,
    MeshInstance3D, OccluderInstance3D, Shape3D, StaticBody3D,
};
use godot::prelude::*;
use loam_core::geometry::Solid;
use loam_core::structures::{Level, Surfaces, lay_out_light_map, project_uvs};

use super::lighting::{meshes_of, tile_grid};
use super::materials::{Finish, occluder_of};
use crate::support::arrays_of;
use crate::support::convert::ToEngine;

/// Godot's own default for an imported mesh, and the most that its light mapper takes by default.
const TEXELS_A_METRE: f32 = 5.0;
const MAX_TEXELS: f32 = 16_384.0;

/// A `StaticBody3D` for each section, with its meshes, its occluder and its shapes. The root owns them all.
pub(super) fn bake(level: &Level, finishes: &[Finish], layer: u32) -> Gd<Node3D> {
    let root = Node3D::new_alloc();
    let add = |mut parent: Gd<Node>, mut child: Gd<Node>, name: &str| {
        child.set_name(name);
        parent.add_child(&child);
        child.set_owner(&root);
    };
    let grid = tile_grid(level);
    for (number, section) in (1..).zip(&level.sections) {
        let meshes = meshes_of(section, grid);
        let mut body = StaticBody3D::new_alloc();
        body.set_collision_layer(layer);
        add(root.clone().upcast(), body.clone().upcast(), &format!("Section{number}"));
        let attach = |child, name: &str| add(body.clone().upcast(), child, name);
        for (number, surfaces) in (1..).zip(meshes.iter().filter(|surfaces| !surfaces.is_empty())) {
            let mut drawn = MeshInstance3D::new_alloc();
            drawn.set_mesh(&mesh_of(level, surfaces, finishes));
            attach(drawn.upcast(), &if number == 1 { "Mesh".into() } else { format!("Mesh{number}") });
        }
        if let Some((corners, indices)) = occluder_of(section, finishes) {
            let (mut holder, mut occluder) = (OccluderInstance3D::new_alloc(), ArrayOccluder3D::new_gd());
            occluder.set_arrays(&corners, &indices);
            holder.set_occluder(&occluder);
            attach(holder.upcast(), "Occluder");
        }
        for (number, (centre, solid)) in (1..).zip(&section.solids) {
            let mut holder = CollisionShape3D::new_alloc();
            holder.set_shape(shape_of(solid).as_ref());
            holder.set_position(Vec3::to_engine(centre));
            attach(holder.upcast(), &format!("Shape{number}"));
        }
    }
    root
}

fn mesh_of(level: &Level, by_material: &Surfaces, finishes: &[Finish]) -> Gd<ArrayMesh> {
    let mut surfaces: Vec<_> = by_material.values().map(project_uvs).collect();
    let side = (lay_out_light_map(&mut surfaces) * TEXELS_A_METRE).min(MAX_TEXELS).ceil() as i32;
    let mut mesh = ArrayMesh::new_gd();
    mesh.set_lightmap_size_hint(Vector2i::splat(side));
    for (index, (surface, &id)) in (0..).zip(surfaces.iter().zip(by_material.keys())) {
        mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays_of(surface));
        mesh.surface_set_name(index, &level.materials[id as usize]);
        mesh.surface_set_material(index, &finishes[id as usize].material);
    }
    mesh
}

fn shape_of(solid: &Solid) -> Option<Gd<Shape3D>> {
    let (mut shape, property, value): (Gd<Shape3D>, _, _) = match solid {
        Solid::Box { half_extents } => {
            (BoxShape3D::new_gd().upcast(), "size", (*half_extents * 2.0).to_engine().to_variant())
        }
        Solid::Hull(points) => {
            (ConvexPolygonShape3D::new_gd().upcast(), "points", points.to_engine().to_variant())
        }
        Solid::Triangles(corners) => {
            (ConcavePolygonShape3D::new_gd().upcast(), "data", corners.to_engine().to_variant())
        }
        _ => return None,
    };
    shape.set(property, &value);
    Some(shape)
}
