//! How much of a body lies under a level surface.

use std::f32::consts::PI;

use glam::{Affine3A, Vec3};
use rapier3d::parry::shape::TypedShape;

use super::shape::Part;
use crate::geometry::Solid;

/// Round shapes other than balls are measured as prisms with this many sides, scaled to their true volume.
const SIDES: u32 = 16;

/// A body's shapes, in its own space. Where they overlap, they count twice.
#[derive(Default)]
pub struct Hull {
    balls: Vec<(Vec3, f32)>,
    /// Closed surfaces, each with what its volume is multiplied by.
    meshes: Vec<(Vec<[Vec3; 3]>, f32)>,
    low: Vec3,
    high: Vec3,
    is_blocky: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Displacement {
    pub volume: f32,
    pub centre: Vec3,
    /// The area that it cuts out of the surface.
    pub waterline: f32,
}

fn volume_of([a, b, c]: [Vec3; 3]) -> f32 {
    a.dot(b.cross(c)) / 6.0
}

impl Hull {
    /// Leaves out what encloses nothing.
    pub fn new<'a>(solids: impl IntoIterator<Item = (Affine3A, &'a Solid)>) -> Self {
        let mut hull = Self { low: Vec3::MAX, high: Vec3::MIN, ..Self::default() };
        for Part { pose, shape, .. } in
            solids.into_iter().filter_map(|(place, solid)| Part::new(place, solid))
        {
            let (corners, indices) = match shape.as_typed_shape() {
                TypedShape::Ball(ball) => {
                    hull.balls.push((pose.translation, ball.radius));
                    Default::default()
                }
                TypedShape::Capsule(it) => it.to_trimesh(SIDES, SIDES / 2),
                TypedShape::Cylinder(it) => it.to_trimesh(SIDES),
                TypedShape::Cuboid(it) => it.to_trimesh(),
                TypedShape::ConvexPolyhedron(it) => it.to_trimesh(),
                TypedShape::TriMesh(it) => (it.vertices().to_vec(), it.indices().to_vec()),
                _ => continue,
            };
            hull.is_blocky |= shape.as_cuboid().is_some() || shape.as_convex_polyhedron().is_some();
            let faces: Vec<_> =
                indices.iter().map(|face| face.map(|index| pose * corners[index as usize])).collect();
            let scale = shape.mass_properties(1.0).mass() / faces.iter().copied().map(volume_of).sum::<f32>();
            hull.meshes.extend(scale.is_normal().then_some((faces, scale)));
            let bounds = shape.compute_aabb(&pose);
            (hull.low, hull.high) = (hull.low.min(bounds.mins), hull.high.max(bounds.maxs));
        }
        if hull.low.cmple(hull.high).all() { hull } else { Self::default() }
    }

    /// The radius of a ball about its origin that holds it.
    pub fn reach(&self) -> f32 {
        self.low.abs().max(self.high.abs()).length()
    }

    /// Of the box round it.
    pub fn middle(&self) -> Vec3 {
        self.low.midpoint(self.high)
    }

    /// Along its own axes.
    pub fn half_size(&self) -> Vec3 {
        (self.high - self.low) / 2.0
    }

    pub fn is_blocky(&self) -> bool {
        self.is_blocky
    }

    /// `pose` must have no scale.
    pub fn under(&self, pose: Affine3A, surface: f32) -> Option<Displacement> {
        // Measured from a point on the surface, so that the cut face encloses nothing and need not be made.
        let origin = Vec3::from(pose.translation).with_y(surface);
        let place = |point: Vec3| pose.transform_vector3(point) + Vec3::Y * (pose.translation.y - surface);
        let mut sum = Displacement::default();
        let mut add = |volume: f32, centre: Vec3, waterline: f32| {
            (sum.volume, sum.centre, sum.waterline) =
                (sum.volume + volume, sum.centre + centre * volume, sum.waterline + waterline);
        };
        for &(centre, radius) in &self.balls {
            let centre = place(centre);
            let depth = (radius - centre.y).clamp(0.0, 2.0 * radius);
            let (dry, third) = (2.0 * radius - depth, radius - depth / 3.0);
            add(PI * depth * depth * third, centre - Vec3::Y * dry * dry / (4.0 * third), PI * depth * dry);
        }
        for (faces, scale) in &self.meshes {
            for [a, b, c] in faces.iter().flat_map(|face| clip(face.map(place))) {
                add(volume_of([a, b, c]) * scale, (a + b + c) / 4.0, -(b - a).cross(c - a).y / 2.0 * scale);
            }
        }
        let waterline = if sum.waterline > 1e-6 { sum.waterline } else { 0.0 };
        (sum.volume > 1e-9).then(|| Displacement {
            volume: sum.volume,
            centre: origin + sum.centre / sum.volume,
            waterline,
        })
    }
}

/// The part of a triangle that is below y = 0.
fn clip(face: [Vec3; 3]) -> impl Iterator<Item = [Vec3; 3]> {
    let (mut corners, mut count) = ([Vec3::ZERO; 4], 0);
    for (from, to) in [(face[0], face[1]), (face[1], face[2]), (face[2], face[0])] {
        let crossing = ((from.y < 0.0) != (to.y < 0.0)).then(|| from.lerp(to, from.y / (from.y - to.y)));
        for corner in (from.y < 0.0).then_some(from).into_iter().chain(crossing) {
            corners[count] = corner;
            count += 1;
        }
    }
    (2..count).map(move |last| [corners[0], corners[last - 1], corners[last]])
}
