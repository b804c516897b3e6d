//! A solid that many colliders use, and that is held in memory once.

use std::sync::{Mutex, PoisonError};

use glam::{Affine3A, Mat3A, Vec3};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::query;
use rapier3d::parry::shape::SharedShape;

use super::CharacterShape;
use super::shape::{Part, Shape};
use crate::geometry::{Solid, split};

/// How many of a solid's last sizes are remembered.
const MAX_SIZES: usize = 8;

/// Stretches that differ by less than this are the same, but for the rounding of a turn.
const ROUNDING: f32 = 1e-5;

pub struct SharedSolid {
    solid: Solid,
    is_one_sided: bool,
    /// Latest first.
    sizes: Mutex<Vec<(Mat3A, SharedShape)>>,
}

impl SharedSolid {
    pub fn new(solid: Solid) -> Self {
        Self { solid, is_one_sided: false, sizes: Mutex::default() }
    }

    /// For triangles: whether characters and rays pass through them from behind.
    pub fn one_sided(self, is_one_sided: bool) -> Self {
        Self { is_one_sided, ..self }
    }

    pub fn solid(&self) -> &Solid {
        &self.solid
    }

    fn stretched(&self, stretch: Mat3A) -> Option<SharedShape> {
        let mut sizes = self.sizes.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, shape)) = sizes.iter().find(|(known, _)| known.abs_diff_eq(stretch, ROUNDING)) {
            return Some(shape.clone());
        }
        sizes.truncate(MAX_SIZES - 1);
        sizes.insert(0, (stretch, self.solid.stretched(stretch)?));
        Some(sizes[0].1.clone())
    }

    /// A mesh, which may be large, is never copied: it is stretched as it is asked about.
    pub(crate) fn part(&self, transform: Affine3A) -> Option<Part> {
        let (pose, stretch) = split(transform)?;
        if matches!(self.solid, Solid::Triangles(_)) {
            let stretch = (!stretch.abs_diff_eq(Mat3A::IDENTITY, ROUNDING))
                .then(|| [stretch, stretch.inverse()].into());
            return Some(Part {
                stretch,
                is_one_sided: self.is_one_sided,
                ..Part::of(pose, self.stretched(Mat3A::IDENTITY)?)
            });
        }
        Some(Part::of(pose, self.stretched(stretch)?))
    }
}

/// A solid where it stands, for asking about many bodies.
pub(crate) struct PlacedSolid(Part);

impl PlacedSolid {
    pub fn new(solid: &SharedSolid, transform: Affine3A) -> Option<Self> {
        solid.part(transform).map(Self)
    }

    pub fn bounds(&self) -> Aabb {
        self.0.bounds()
    }

    /// Whether a body is within `margin` metres of it.
    pub fn touches(&self, shape: &CharacterShape, feet: Vec3, margin: f32) -> bool {
        let distance =
            || shape.with_core(feet, |pose, core| query::distance(&pose, core, &self.0.pose, &*self.0.shape));
        shape.bounds(feet).loosened(margin).intersects(&self.bounds())
            && distance().is_ok_and(|it| it.distance <= shape.radius + margin)
    }
}

impl Shape {
    /// As [`Shape::new`].
    pub fn sharing<'a>(solids: impl IntoIterator<Item = (Affine3A, &'a SharedSolid)>) -> Self {
        Self::of_parts(solids.into_iter().filter_map(|(transform, solid)| solid.part(transform)))
    }
}
