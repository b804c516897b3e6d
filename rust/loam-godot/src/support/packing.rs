//! A mesh of flat faces in the bytes that Godot's renderer keeps. Godot takes ten times as long to make them from arrays.

use bytemuck::cast_slice;
use glam::Vec3;
use godot::classes::rendering_server::{ArrayFormat, PrimitiveType};
use godot::prelude::*;
use loam_core::geometry::mesh::Mesh;

use super::convert::ToEngine;

/// Godot wants a tangent with each normal. Nothing reads it from a mesh with no UVs.
const NO_TANGENT: [u16; 2] = [32_767, 49_151];

/// What `mesh_add_surface` takes, or `None` if the mesh has more than positions and normals, or needs 32-bit indices. The
/// layout is that of saved meshes, so it has a version, and later engines still read it.
pub(super) fn pack(mesh: &Mesh) -> Option<VarDictionary> {
    let is_plain = mesh.uvs.is_empty() && mesh.second_uvs.is_empty() && mesh.colours.is_empty();
    if !is_plain || mesh.positions.len() > usize::from(u16::MAX) {
        return None;
    }
    let mut bytes: Vec<u8> = Vec::with_capacity(20 * mesh.positions.len());
    mesh.positions.iter().for_each(|point| bytes.extend_from_slice(cast_slice(&point.to_array())));
    for face in mesh.normals.chunk_by(|a, b| a == b) {
        let folded = face[0].normalize_or(Vec3::Y).to_engine().octahedron_encode() * 65_535.0;
        let normal = [[folded.x as u16, folded.y as u16], NO_TANGENT];
        face.iter().for_each(|_| bytes.extend_from_slice(cast_slice(&normal)));
    }
    let indices: Vec<u16> = mesh.indices.iter().map(|&index| index as u16).collect();
    let (low, high) = mesh
        .positions
        .iter()
        .fold((Vec3::MAX, Vec3::MIN), |(low, high), &point| (low.min(point), high.max(point)));
    let format = ArrayFormat::VERTEX
        | ArrayFormat::NORMAL
        | ArrayFormat::TANGENT
        | ArrayFormat::INDEX
        | ArrayFormat::FLAG_FORMAT_VERSION_2;
    Some(vdict! {
        "primitive" => PrimitiveType::TRIANGLES.ord(),
        "format" => format.ord() as i64,
        "vertex_data" => &PackedByteArray::from(bytes.as_slice()),
        "vertex_count" => mesh.positions.len() as i64,
        "index_data" => &PackedByteArray::from(cast_slice::<_, u8>(&indices)),
        "index_count" => indices.len() as i64,
        "aabb" => Aabb::new(low.to_engine(), (high - low).max(Vec3::splat(1e-5)).to_engine()),
    })
}
