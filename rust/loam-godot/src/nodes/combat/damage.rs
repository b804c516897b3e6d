//! Damage on its way through a `take_damage(amount)`, which does not carry its source.

use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::sim::{Damage, Override};

use crate::support::convert::node_of;
use crate::support::report::call_script;
use crate::support::runtime;
use crate::support::scene::method_of;

/// Who deals the damage that is being taken.
#[derive(Default)]
struct DamageSource(Option<EntityId>);

/// Calls the target's `take_damage`, which may be a script's.
pub fn deliver(Damage { target, amount, source }: Damage) {
    let outer = runtime::replace(DamageSource(source));
    node_of(target).map(|node| call_script(node, method_of(Override::TakeDamage), vslice![amount]));
    runtime::replace(outer);
}

/// What a call to one of Loam's own `take_damage` methods stands for. `None` after printing an error.
pub(super) fn received(method: &str, target: EntityId, amount: f64) -> Option<Damage> {
    check(method, amount).then(|| Damage {
        target,
        amount,
        source: runtime::read(|DamageSource(source)| *source),
    })
}

pub fn check(method: &str, amount: f64) -> bool {
    let is_valid = (0.0..f64::INFINITY).contains(&amount);
    if !is_valid {
        godot_error!("{method} needs a finite amount of 0 or more, not {amount}.");
    }
    is_valid
}
