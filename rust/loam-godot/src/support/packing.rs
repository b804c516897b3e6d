//! A mesh in the bytes that Godot's renderer keeps. Godot takes ten times as long to make them from arrays, and only on the main
//! thread. The layout is that of saved meshes, so it has a version, and later engines still read it.

use bytemuck::cast_slice;
use glam::Vec3;
use godot::classes::rendering_server::{ArrayCustomFormat, ArrayFormat, PrimitiveType};
use godot::prelude::*;
use loam_core::geometry::mesh::Mesh;

use super::convert::ToEngine;

/// Godot wants a tangent with each normal. No material of a mesh without tangents reads it.
const NO_TANGENT: [u16; 2] = [32_767, 49_151];

/// It needs no engine until it is uploaded.
pub struct PackedMesh {
    format: u64,
    vertices: Vec<u8>,
    attributes: Vec<u8>,
    indices: Vec<u16>,
    count: usize,
    bounds: [Vec3; 2],
}

impl PackedMesh {
    /// `None` if it has tangents or no triangles, or needs 32-bit indices.
    pub fn new(mesh: &Mesh) -> Option<Self> {
        Self::with_custom(mesh, &[], |_, _| {})
    }

    /// `write` adds the bytes of a vertex's custom attributes, which have these formats.
    pub fn with_custom(
        mesh: &Mesh,
        customs: &[ArrayCustomFormat],
        mut write: impl FnMut(usize, &mut Vec<u8>),
    ) -> Option<Self> {
        let count = mesh.positions.len();
        if !mesh.tangents.is_empty() || mesh.indices.is_empty() || count > usize::from(u16::MAX) {
            return None;
        }
        let mut vertices: Vec<u8> = Vec::with_capacity(20 * count);
        vertices.extend_from_slice(cast_slice(&mesh.positions));
        let mut known = [(Vec3::NAN, [NO_TANGENT; 2]); 8];
        for face in mesh.normals.chunk_by(|a, b| a == b) {
            // A building's faces look only a few ways.
            let (seen, normal) = &mut known[(face[0].dot(Vec3::new(1.0, 2.0, 3.0)) + 4.0) as usize % 8];
            if std::mem::replace(seen, face[0]) != face[0] {
                let folded = face[0].normalize_or(Vec3::Y).to_engine().octahedron_encode() * 65_535.0;
                *normal = [[folded.x as u16, folded.y as u16], NO_TANGENT];
            }
            face.iter().for_each(|_| vertices.extend_from_slice(cast_slice(normal)));
        }
        let optional = [
            (ArrayFormat::COLOR, mesh.colours.len()),
            (ArrayFormat::TEX_UV, mesh.uvs.len()),
            (ArrayFormat::TEX_UV2, mesh.second_uvs.len()),
        ];
        let always = ArrayFormat::VERTEX
            | ArrayFormat::NORMAL
            | ArrayFormat::TANGENT
            | ArrayFormat::INDEX
            | ArrayFormat::FLAG_FORMAT_VERSION_2;
        let mut format =
            optional.iter().filter(|it| it.1 > 0).fold(always.ord(), |format, it| format | it.0.ord());
        for (custom, index) in customs.iter().zip(0..) {
            let shift = ArrayFormat::CUSTOM_BASE.ord() + ArrayFormat::CUSTOM_BITS.ord() * index;
            format |= ArrayFormat::CUSTOM0.ord() << index | (custom.ord() as u64) << shift;
        }
        let mut attributes = Vec::new();
        for index in (0..count).filter(|_| format != always.ord()) {
            attributes.extend(
                mesh.colours
                    .get(index)
                    .into_iter()
                    .flat_map(|it| it.map(|channel| (channel * 255.0 + 0.5) as u8)),
            );
            for uv in [&mesh.uvs, &mesh.second_uvs].into_iter().filter_map(|uvs| uvs.get(index)) {
                attributes.extend_from_slice(cast_slice(&uv.to_array()));
            }
            write(index, &mut attributes);
        }
        let bounds = mesh
            .positions
            .iter()
            .fold([Vec3::MAX, Vec3::MIN], |[low, high], &point| [low.min(point), high.max(point)]);
        Some(Self {
            format,
            vertices,
            attributes,
            indices: mesh.indices.iter().map(|&index| index as u16).collect(),
            count,
            bounds,
        })
    }

    /// What `mesh_add_surface` takes.
    pub(super) fn to_surface(&self) -> VarDictionary {
        let [low, high] = self.bounds;
        vdict! {
            "primitive" => PrimitiveType::TRIANGLES.ord(),
            "format" => self.format as i64,
            "vertex_data" => &PackedByteArray::from(self.vertices.as_slice()),
            "attribute_data" => &PackedByteArray::from(self.attributes.as_slice()),
            "vertex_count" => self.count as i64,
            "index_data" => &PackedByteArray::from(cast_slice::<_, u8>(&self.indices)),
            "index_count" => self.indices.len() as i64,
            "aabb" => Aabb::new(low.to_engine(), (high - low).max(Vec3::splat(1e-5)).to_engine()),
        }
    }
}
