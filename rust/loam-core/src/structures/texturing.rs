//! Texture coordinates for meshes of flat faces, each of which has a run of vertices and of triangles to itself.

use std::ops::Range;

use glam::{Vec2, Vec3};

use crate::geometry::mesh::Mesh;

/// The gap between two faces in a light map, in metres: three texels at Godot's default density.
const GUTTER: f32 = 0.6;

/// One unit a metre, upright on walls, so that a texture runs on from one face to the next. It adds tangents too.
pub fn project_uvs(mesh: &Mesh) -> Mesh {
    let tangents: Vec<Vec3> =
        mesh.normals.iter().map(|&normal| Vec3::Y.cross(normal).normalize_or(Vec3::X)).collect();
    let uv = |i: usize| {
        let point = mesh.positions[i];
        Vec2::new(point.dot(tangents[i]), point.dot(tangents[i].cross(mesh.normals[i])))
    };
    Mesh { uvs: (0..tangents.len()).map(uv).collect(), tangents, ..mesh.clone() }
}

/// The vertices of each face.
pub(super) fn faces(mesh: &Mesh) -> Vec<Range<usize>> {
    let mut faces: Vec<Range<usize>> = Vec::new();
    for [a, b, c] in mesh.indices.as_chunks().0 {
        let mut face = *a.min(b).min(c) as usize..*a.max(b).max(c) as usize + 1;
        while let Some(earlier) = faces.pop_if(|earlier| earlier.end > face.start) {
            face = earlier.start.min(face.start)..earlier.end.max(face.end);
        }
        faces.push(face);
    }
    faces
}

/// Gives every face of these projected meshes its own part of one square, as their second UVs. Returns the side of that
/// square in metres.
pub fn lay_out_light_map(meshes: &mut [Mesh]) -> f32 {
    let mut charts = Vec::new();
    for (index, mesh) in meshes.iter_mut().enumerate() {
        mesh.second_uvs = mesh.uvs.clone();
        for face in faces(mesh) {
            let uvs = &mut mesh.second_uvs[face.clone()];
            let low = uvs.iter().copied().fold(Vec2::MAX, Vec2::min);
            let size = uvs.iter().copied().fold(Vec2::MIN, Vec2::max) - low;
            // Laid on their long sides, they waste less of each shelf.
            let lay =
                |point: Vec2| if size.y > size.x { Vec2::new(point.y, size.x - point.x) } else { point };
            uvs.iter_mut().for_each(|uv| *uv = lay(*uv - low) + GUTTER / 2.0);
            charts.push((Vec2::new(size.max_element(), size.min_element()) + GUTTER, index, face));
        }
    }
    charts.sort_by(|a, b| b.0.y.total_cmp(&a.0.y));
    let area: f32 = charts.iter().map(|(size, ..)| size.element_product()).sum();
    let width = charts.iter().map(|(size, ..)| size.x).fold(1.1 * area.sqrt(), f32::max);
    let (mut place, mut bottom) = (Vec2::ZERO, 0.0_f32);
    for (size, index, face) in charts {
        if place.x + size.x > width {
            place = Vec2::new(0.0, bottom);
        }
        meshes[index].second_uvs[face].iter_mut().for_each(|uv| *uv += place);
        bottom = bottom.max(place.y + size.y);
        place.x += size.x;
    }
    let side = width.max(bottom);
    meshes.iter_mut().flat_map(|mesh| &mut mesh.second_uvs).for_each(|uv| *uv /= side);
    side
}
