//! Observers are Godot's own signals, one for each component or relation and each kind of change. A signal is made when it is asked for.

use godot::prelude::*;
use loam_core::gameplay::ecs::{BOUND, Change, EntitySet, Notice};

use super::LoamEntities;
use super::variants::to_dictionary;
use crate::support::Operation;
use crate::support::convert::alive;

#[godot_api(secondary)]
impl LoamEntities {
    /// Returns a signal that is emitted with `(id, values)` after an entity has got this component.
    #[func(gd_self)]
    fn on_added(this: Gd<Self>, component: StringName) -> Signal {
        Self::signal_for(this, &component, Change::Added)
    }

    /// Returns a signal that is emitted with `(id, values)` after any of this component's values has become different.
    #[func(gd_self)]
    fn on_changed(this: Gd<Self>, component: StringName) -> Signal {
        Self::signal_for(this, &component, Change::Changed)
    }

    /// Returns a signal that is emitted with `(id, values)` after an entity has lost this component, or has been despawned with it.
    /// `values` are the last that it had.
    #[func(gd_self)]
    fn on_removed(this: Gd<Self>, component: StringName) -> Signal {
        Self::signal_for(this, &component, Change::Removed)
    }

    /// Returns a signal that is emitted with `(source, target)` after a link of this relation has been made.
    #[func(gd_self)]
    fn on_linked(this: Gd<Self>, relation: StringName) -> Signal {
        Self::signal_for(this, &relation, Change::Linked)
    }

    /// Returns a signal that is emitted with `(source, target)` after a link of this relation has ended.
    #[func(gd_self)]
    fn on_unlinked(this: Gd<Self>, relation: StringName) -> Signal {
        Self::signal_for(this, &relation, Change::Unlinked)
    }
}

/// The dot keeps it apart from any signal of a script's.
fn signal_name(name: &str, change: Change) -> StringName {
    StringName::from(&format!("{name}.{}", change.word()))
}

impl LoamEntities {
    fn signal_for(mut this: Gd<Self>, name: &StringName, change: Change) -> Signal {
        let watched = this.bind_mut().read(&format!("on_{}", change.word()), |call| {
            let subject = if change.is_of_a_link() {
                call.set_mut().relation(&name.to_string())?
            } else {
                call.component(name)?
            };
            if (subject, change) == (BOUND, Change::Changed) {
                return Err("'bound' is read only when asked for. Connect to the node's own signals".into());
            }
            call.set_mut().watch(subject, change);
            Ok(signal_name(&name.to_string(), change))
        });
        // After an error it is one that is never emitted, so that connecting to it adds no second error.
        let name = watched.unwrap_or_else(|| ".".into());
        if !this.has_user_signal(&name) {
            this.add_user_signal(&GString::from(&name));
        }
        Signal::from_object_signal(&this, &name)
    }
}

fn describe(
    set: &EntitySet,
    Notice { change, subject, id, target, fields, values }: Notice,
) -> (StringName, [Variant; 2]) {
    let (name, second) = match change.is_of_a_link() {
        true => (set.relation_names().nth(subject).unwrap_or_default(), target.to_variant()),
        false => (set.name_of(subject), to_dictionary(&fields, &values).to_variant()),
    };
    (signal_name(name, change), [id.to_variant(), second])
}

/// Once a delivery has begun. It runs scripts, which may free the node.
pub fn deliver(node: &Gd<LoamEntities>) {
    let _operation = Operation::begin();
    while let Some(mut node) = alive(node) {
        let next = LoamEntities::call_with(&node, |call| {
            call.set_mut().next_notice().map(|it| it.map(|it| describe(call.set(), it)))
        });
        let Some(Some((name, arguments))) = crate::support::report::or_report(super::CLASS, next) else {
            return;
        };
        node.emit_signal(&name, &arguments);
    }
}
