//! The character shape that stands for a character's collision shapes, kept up to date as the node changes.

use glam::{Affine3A, Vec3};
use godot::classes::Shape3D;
use godot::prelude::*;
use loam_core::collision::{Capsule, CharacterShape, Shape, UnrotatedShape};

use crate::support::convert::ToCore;
use crate::support::shapes::{BodyShapes, to_solid};

#[derive(Default)]
pub(super) struct CharacterShapeCache {
    pub shapes: BodyShapes,
    /// Each convex shape, with its place in the body.
    forms: Vec<(UnrotatedShape, Affine3A)>,
    /// What is built into those.
    stretch: Affine3A,
    /// Whether it has a shape that the controller cannot move by, such as a separation ray.
    pub has_odd_shape: bool,
    basis: Option<Basis>,
    /// From the body's origin.
    pub to_feet: Vec3,
}

/// Those of the shapes that are convex, each with its place.
pub(super) fn forms_of(shapes: &BodyShapes, basis: Affine3A) -> Vec<(UnrotatedShape, Affine3A)> {
    let form = |(offset, shape): &(Transform3D, Gd<Shape3D>)| {
        Some((UnrotatedShape::new(basis * offset.to_core(), &to_solid(shape.clone())?.1)?, offset.to_core()))
    };
    shapes.enabled().iter().filter_map(form).collect()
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
        if is_reshaped || !self.stretch.abs_diff_eq(stretch, 1e-4) {
            let forms = forms_of(&self.shapes, basis);
            (self.stretch, self.has_odd_shape) = (stretch, forms.len() < self.shapes.enabled().len());
            if !forms.is_empty() {
                self.forms = forms;
            }
        }
        let shape;
        (shape, self.to_feet) = match &self.forms[..] {
            [] => return Some(Capsule::default().into()),
            [(form, offset)] => form.placed(basis * *offset),
            forms => CharacterShape::join(
                forms.iter().map(|(form, offset)| form.placed(basis * *offset)).collect(),
            )?,
        };
        Some(shape)
    }

    /// Whether it has shapes besides one convex one.
    pub fn has_other_shapes(&self) -> bool {
        self.shapes.enabled().len() > self.forms.len().min(1)
    }

    /// Whether it has shapes, and has switched them all off.
    pub fn is_ghost(&self) -> bool {
        !self.forms.is_empty() && self.shapes.enabled().is_empty()
    }
}
