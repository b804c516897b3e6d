//! Does for AI what only the scene can: calls a body's own methods, and moves a node that has no physics.
//!
//! Each may run a script. Each does nothing for a body that has gone.

use glam::Vec3;
use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::gameplay::ai::turn_to_face;
use loam_core::sim::{Attempt, Override};

use crate::support::convert::{ToCore, ToEngine, node_of};
use crate::support::ptrcall;
use crate::support::report::call_script;
use crate::support::scene::method_of;

fn call(body: EntityId, what: Override, arguments: &[Variant]) -> Option<Variant> {
    Some(call_script(node_of(body)?, method_of(what), arguments))
}

pub fn can_see(body: EntityId, target: EntityId) -> bool {
    node_of::<Node3D>(target)
        .and_then(|target| call(body, Override::CanSee, vslice![target]))
        .is_some_and(|it| it.booleanize())
}

/// Returns whether it was done. A method that returns nothing has done it, and would otherwise escape its cooldown.
pub fn try_action(body: EntityId, Attempt { action, target, power }: Attempt) -> bool {
    let answer = node_of::<Node3D>(target)
        .and_then(|target| call(body, Override::Try(action), vslice![target, power]));
    answer.is_some_and(|it| it.try_to().unwrap_or(true))
}

/// With no point, the body is told to stay where it is.
pub fn move_toward(body: EntityId, point: Option<Vec3>, delta: f64) -> Option<()> {
    let origin = ptrcall::transform(body)?.origin;
    call(body, Override::MoveToward, vslice![point.map_or(origin, |it| it.to_engine()), delta]).map(drop)
}

pub fn face(body: EntityId, point: Vec3, delta: f64, is_overridden: bool) -> Option<()> {
    let Transform3D { basis, origin } = ptrcall::transform(body)?;
    if is_overridden {
        return call(body, Override::Face, vslice![point.to_engine(), delta]).map(drop);
    }
    let angle = turn_to_face(-basis.col_c().to_core(), point - origin.to_core(), 0.0, delta as f32);
    (angle.abs() > 1e-4).then(|| ptrcall::move_node(body, None, angle))
}
