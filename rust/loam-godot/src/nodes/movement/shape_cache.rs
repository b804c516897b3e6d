//! The character shape that stands for a character's collision shape, kept up to date as the node changes.

use glam::{Affine3A, Vec3};
use godot::prelude::*;
use loam_core::collision::{Capsule, CharacterShape, Shape, UnrotatedShape};

use crate::support::convert::ToCore;
use crate::support::shapes::{BodyShapes, to_solid};

#[derive(Default)]
pub(super) struct CharacterShapeCache {
    pub shapes: BodyShapes,
    /// With the shape's place in the body, and the stretch that is built into it.
    form: Option<(UnrotatedShape, Affine3A, Affine3A)>,
    basis: Option<Basis>,
    /// From the body's origin.
    pub to_feet: Vec3,
}

/// The form of the first of these shapes, if it is convex, and that shape's place.
pub(super) fn form_of(shapes: &BodyShapes, basis: Affine3A) -> Option<(UnrotatedShape, Affine3A)> {
    let (offset, shape) = shapes.enabled().first()?;
    Some((UnrotatedShape::new(basis * offset.to_core(), &to_solid(shape.clone())?.1)?, offset.to_core()))
}

impl CharacterShapeCache {
    /// The character shape, if it has changed. A body that has never had a convex shape gets the default capsule,
    /// standing on its origin.
    pub fn refresh(&mut self, is_reshaped: bool, basis: Basis) -> Option<CharacterShape> {
        if self.basis.replace(basis) == Some(basis) && !is_reshaped {
            return None;
        }
        let basis = Transform3D::new(basis, Vector3::ZERO).to_core();
        let stretch = Shape::stretch_of(basis);
        if is_reshaped || self.form.as_ref().is_some_and(|(.., built)| !built.abs_diff_eq(stretch, 1e-4)) {
            self.form = form_of(&self.shapes, basis)
                .map(|(form, offset)| (form, offset, stretch))
                .or(self.form.take());
        }
        let Some((form, offset, _)) = &self.form else { return Some(Capsule::default().into()) };
        let shape;
        (shape, self.to_feet) = form.placed(basis * *offset);
        Some(shape)
    }

    /// Whether it has shapes besides the convex one that it moves by.
    pub fn has_other_shapes(&self) -> bool {
        self.shapes.enabled().len() > usize::from(self.form.is_some())
    }

    /// Whether it has shapes, and has switched them all off.
    pub fn is_ghost(&self) -> bool {
        self.form.is_some() && self.shapes.enabled().is_empty()
    }
}
