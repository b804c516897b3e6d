//! Cuts a large piece down to what is near. The search for a gap loses precision with a piece's size, and by a wall of some
//! hundred metres it would be out by more than a character's skin.

use glam::Vec3;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::math::Pose;
use rapier3d::parry::shape::{ConvexPolyhedron, Triangle};

use super::piece::Piece;

/// A piece is large from this width, in metres.
const LARGE: f32 = 16.0;

/// How far beyond the bounds the cuts lie, in metres.
const MARGIN: f32 = 0.5;

impl Piece<'_> {
    /// Gives pieces that are the same within `bounds`. An upright line needs no search for some kinds, and `is_line` spares those.
    pub(super) fn trim(self, bounds: Aabb, is_line: bool, mut add: impl FnMut(Self)) {
        let is_large = |size: Vec3| size.max_element() > LARGE;
        match self {
            Self::UprightBox { pose, half } if !is_line && is_large(2.0 * half) => {
                trim_box(pose, half, bounds)
                    .into_iter()
                    .for_each(|(pose, half)| add(Self::UprightBox { pose, half }));
            }
            Self::Triangle(it) if !is_line && is_large(it.local_aabb().extents()) => {
                trim_face(it.vertices().to_vec(), bounds, &mut add)
            }
            Self::Pillar { .. } if is_line => add(self),
            Self::Convex { pose, shape } | Self::Pillar { pose, shape, .. }
                if is_large(shape.compute_local_aabb().extents()) =>
            {
                match (shape.as_cuboid(), shape.as_convex_polyhedron()) {
                    (Some(it), _) => trim_box(pose, it.half_extents, bounds)
                        .into_iter()
                        .for_each(|(pose, half)| add(Self::TiltedBox { pose, half })),
                    // Its faces alone would not push out what is deep inside it.
                    (_, Some(hull)) if !shape.contains_point(&pose, Vec3::ZERO) => {
                        faces_of(hull, pose).for_each(|face| trim_face(face, bounds, &mut add));
                    }
                    _ => add(self),
                }
            }
            _ => add(self),
        }
    }
}

/// What is left is as thick as the shape is deep in it, or more, so that the nearest way out stays the same.
fn trim_box(pose: Pose, half: Vec3, bounds: Aabb) -> Option<(Pose, Vec3)> {
    let depth = (half - pose.inverse_transform_point(Vec3::ZERO).abs()).min_element().max(0.0);
    let near = bounds.loosened(MARGIN + 2.0 * depth).transform_by(&pose.inverse());
    let kept = near.intersection(&Aabb::from_half_extents(Vec3::ZERO, half))?;
    Some((Pose::from_parts(pose * kept.center(), pose.rotation), kept.half_extents()))
}

fn faces_of(hull: &ConvexPolyhedron, pose: Pose) -> impl Iterator<Item = Vec<Vec3>> {
    hull.faces().iter().map(move |face| {
        let corners = &hull.vertices_adj_to_face()[face.first_vertex_or_edge as usize..]
            [..face.num_vertices_or_edges as usize];
        corners.iter().map(|&index| pose * hull.points()[index as usize]).collect()
    })
}

fn trim_face<'a>(mut corners: Vec<Vec3>, bounds: Aabb, add: &mut impl FnMut(Piece<'a>)) {
    bounds.loosened(MARGIN).clip_polygon(&mut corners);
    let fan = corners.windows(2).skip(1).map(|edge| Triangle::new(corners[0], edge[0], edge[1]));
    fan.filter(|it| it.normal().is_some()).for_each(|it| add(Piece::Triangle(it)));
}
