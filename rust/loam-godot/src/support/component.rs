//! A node's handle to its state in the simulation.

use godot::classes::notify::NodeNotification;
use godot::obj::Base;
use godot::prelude::*;
use loam_core::base::{EntityId, Store};
use loam_core::sim::Entities;

use super::convert::ToCore;
use super::runtime;

/// The entity is the node's instance id, and is despawned when the node is freed.
pub struct Component<T> {
    entity: EntityId,
    store: fn(&mut Entities) -> &mut Store<T>,
}

impl<T: Default> Component<T> {
    /// For a node that is being made.
    pub fn new(base: &Base<impl GodotClass>, store: fn(&mut Entities) -> &mut Store<T>) -> Self {
        let component = Self { entity: base.to_init_gd().instance_id_unchecked().to_core(), store };
        component.with(|_| ());
        component
    }

    pub fn starting_as(self, value: T) -> Self {
        self.with(|it| *it = value);
        self
    }

    pub fn entity(&self) -> EntityId {
        self.entity
    }

    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        runtime::simulation(|sim| work((self.store)(&mut sim.entities).get_or_default(self.entity)))
    }

    /// For a node that enters a world. Components take their turns in that order.
    pub fn move_to_end(&self) {
        runtime::simulation(|sim| _ = (self.store)(&mut sim.entities).move_to_end(self.entity));
    }
}

impl<T> Drop for Component<T> {
    fn drop(&mut self) {
        runtime::simulation(|sim| sim.despawn(self.entity));
    }
}

/// The body that a node is attached to after a notification, if that changes it.
pub fn parent_after(what: i32, parent: impl FnOnce() -> Option<Gd<Node>>) -> Option<Option<EntityId>> {
    match NodeNotification::from(what) {
        NodeNotification::PARENTED => Some(parent().map(|parent| parent.instance_id().to_core())),
        NodeNotification::UNPARENTED => Some(None),
        _ => None,
    }
}
