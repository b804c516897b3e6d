//! A handle to the simulation's space for one `World3D`. The space is made for its first user, and goes with its last.

use std::cell::{Ref, RefCell};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use godot::classes::World3D;
use godot::prelude::*;
use loam_core::base::{EntityId, SpaceId};
use loam_core::collision::{ColliderId, CollisionWorld, Role, Shape};

use super::convert::ToCore;
use super::{ptrcall, runtime};

#[derive(Default)]
struct Worlds(Vec<Weak<Shared>>);

struct Shared {
    engine: Gd<World3D>,
    space: Rid,
    characters: RefCell<Vec<Vec3>>,
}

impl Drop for Shared {
    fn drop(&mut self) {
        runtime::simulation(|sim| sim.spaces.remove(self.space.to_u64()));
    }
}

#[derive(Clone)]
pub struct World(Rc<Shared>);

impl PartialEq for World {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl World {
    /// For a node that is inside a world.
    pub fn of(node: &Node3D) -> Option<Self> {
        let engine = node.get_world_3d()?;
        runtime::with(|Worlds(worlds)| {
            worlds.retain(|world| world.strong_count() > 0);
            let known = worlds.iter().filter_map(Weak::upgrade).find(|world| world.engine == engine);
            Some(Self(known.unwrap_or_else(|| {
                let world =
                    Rc::new(Shared { space: engine.get_space(), engine, characters: RefCell::default() });
                worlds.push(Rc::downgrade(&world));
                world
            })))
        })
    }

    pub fn all() -> Vec<Self> {
        runtime::read(|Worlds(worlds)| worlds.iter().filter_map(Weak::upgrade).map(Self).collect())
    }

    pub fn id(&self) -> SpaceId {
        self.0.space.to_u64()
    }

    pub fn scenario(&self) -> Rid {
        self.0.engine.get_scenario()
    }

    pub fn space(&self) -> Rid {
        self.0.space
    }

    pub fn collision<R>(&self, work: impl FnOnce(&mut CollisionWorld) -> R) -> R {
        runtime::simulation(|sim| work(sim.collision_mut(self.id())))
    }

    /// Where its characters' feet were when the last tick began.
    pub fn characters(&self) -> Ref<'_, Vec<Vec3>> {
        self.0.characters.borrow()
    }

    /// Between ticks, brings that list up to date.
    pub fn locate_characters(&self) {
        let position =
            |entity| Some(ptrcall::transform(entity)?.origin.to_core()).filter(|at| at.is_finite());
        self.set_characters(runtime::simulation(|sim| {
            sim.entities
                .characters
                .iter()
                .filter(|(_, it)| it.space() == Some(self.id()))
                .filter_map(|(entity, _)| position(entity))
                .collect()
        }));
    }

    pub fn set_characters(&self, feet: Vec<Vec3>) {
        self.0.characters.replace(feet);
    }
}

/// A shape in a collision world, for as long as this lives.
pub struct Collider {
    world: World,
    id: Option<ColliderId>,
}

impl Collider {
    pub fn new(world: &World, shape: Arc<Shape>, role: Role, owner: InstanceId) -> Self {
        Self::of_entity(world, shape, role, owner.to_core())
    }

    pub fn of_entity(world: &World, shape: Arc<Shape>, role: Role, owner: EntityId) -> Self {
        Self { world: world.clone(), id: Some(world.collision(|it| it.insert(shape, role, owner))) }
    }

    pub fn set_surface_velocity(&self, velocity: [Vector3; 2]) {
        if let Some(id) = self.id.as_ref().filter(|_| velocity.iter().all(|it| it.length().is_finite())) {
            self.world.collision(|it| it.set_surface_velocity(id, velocity.map(|it| it.to_core())));
        }
    }

    pub fn set_role(&self, role: Role) {
        if let Some(id) = &self.id {
            self.world.collision(|it| it.set_role(id, role));
        }
    }

    pub fn reshape(&self, shape: Arc<Shape>) {
        if let Some(id) = &self.id {
            self.world.collision(|it| it.reshape(id, shape));
        }
    }

    pub fn place(&self, transform: Affine3A, layer: u32) {
        if let Some(id) = &self.id {
            self.world.collision(|it| it.place(id, transform, layer));
        }
    }
}

impl Drop for Collider {
    fn drop(&mut self) {
        if let Some(id) = self.id.take() {
            self.world.collision(|it| it.remove(id));
        }
    }
}
