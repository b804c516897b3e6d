//! The rigid bodies that one tick touches. Each is read once, and gets the sum of its forces at the end.

use std::collections::hash_map::Entry;

use glam::{Affine3A, Mat3, Vec3};
use godot::classes::{PhysicsDirectBodyState3D, RigidBody3D, Shape3D};
use godot::prelude::*;
use loam_core::collision::Hull;
use loam_core::dynamics::Body;
use loam_core::geometry::unstretched;
use rustc_hash::FxHashMap;

use crate::support::body_state;
use crate::support::convert::{ToCore, ToEngine};
use crate::support::shapes::to_solid;

#[derive(Default)]
pub struct Bodies(FxHashMap<InstanceId, (Gd<PhysicsDirectBodyState3D>, Body)>);

impl Bodies {
    /// `None` if it is frozen or in no space.
    pub fn get(&mut self, node: &Gd<RigidBody3D>) -> Option<&mut Body> {
        Some(match self.0.entry(node.instance_id_unchecked()) {
            Entry::Occupied(entry) => &mut entry.into_mut().1,
            Entry::Vacant(entry) => &mut entry.insert(read(node)?).1,
        })
    }

    pub(super) fn is_pushed(&self, id: InstanceId) -> bool {
        self.0.get(&id).is_some_and(|(_, body)| body.force != Vec3::ZERO)
    }

    pub(super) fn apply(self) {
        for (mut state, Body { force, torque, .. }) in self.0.into_values() {
            // Even no force would wake a body of Godot Physics.
            if (force, torque) != Default::default() && (force + torque).is_finite() {
                state.apply_central_force_ex().force(force.to_engine()).done();
                state.apply_torque(torque.to_engine());
            }
        }
    }
}

fn read(node: &Gd<RigidBody3D>) -> Option<(Gd<PhysicsDirectBodyState3D>, Body)> {
    let is_dynamic = node.is_inside_tree() && !node.is_freeze_enabled();
    let state = is_dynamic.then(|| body_state(node.get_rid()))??;
    // The server hears of a script's move only after the tick.
    let pose = unstretched(node.get_global_transform().to_core())?;
    let body = Body {
        pose,
        centre: pose.transform_point3(state.get_center_of_mass_local().to_core()),
        velocity: state.get_linear_velocity().to_core(),
        spin: state.get_angular_velocity().to_core(),
        inverse_mass: state.get_inverse_mass(),
        inverse_inertia: Mat3::from_cols_array_2d(
            &state.get_inverse_inertia_tensor().rows.map(|row| row.to_array()),
        ),
        gravity: state.get_total_gravity().to_core(),
        ..Body::default()
    };
    Some((state, body))
}

pub(super) fn hull_of(shapes: &[(Transform3D, Gd<Shape3D>)], stretch: Affine3A) -> Hull {
    let solids: Vec<_> =
        shapes.iter().filter_map(|(place, shape)| Some((place, to_solid(shape.clone())?.1))).collect();
    Hull::new(solids.iter().map(|(place, solid)| (stretch * place.to_core(), solid)))
}
