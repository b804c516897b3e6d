//! One collision world for each `World3D`, made for its first user and gone with its last.

use std::cell::{Ref, RefCell, RefMut};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use godot::classes::World3D;
use godot::prelude::*;
use loam_core::collision::{ColliderId, CollisionWorld, Role, Shape};
use loam_core::navigation::MovementSolver;

use super::convert::ToCore;

thread_local! {
    static WORLDS: RefCell<Vec<Weak<Shared>>> = const { RefCell::new(Vec::new()) };
}

struct Shared {
    engine: Gd<World3D>,
    physics: RefCell<CollisionWorld>,
    simulation: RefCell<MovementSolver>,
    characters: RefCell<Vec<Vec3>>,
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
        WORLDS.with_borrow_mut(|worlds| {
            worlds.retain(|world| world.strong_count() > 0);
            let known = worlds.iter().filter_map(Weak::upgrade).find(|world| world.engine == engine);
            Some(Self(known.unwrap_or_else(|| {
                let (physics, simulation, characters) = Default::default();
                let world = Rc::new(Shared { engine, physics, simulation, characters });
                worlds.push(Rc::downgrade(&world));
                world
            })))
        })
    }

    pub fn all() -> Vec<Self> {
        WORLDS.with_borrow(|worlds| worlds.iter().filter_map(Weak::upgrade).map(Self).collect())
    }

    pub fn scenario(&self) -> Rid {
        self.0.engine.get_scenario()
    }

    pub fn space(&self) -> Rid {
        self.0.engine.get_space()
    }

    pub fn physics(&self) -> Ref<'_, CollisionWorld> {
        self.0.physics.borrow()
    }

    pub fn physics_mut(&self) -> RefMut<'_, CollisionWorld> {
        self.0.physics.borrow_mut()
    }

    /// Where their feet were when the last tick began.
    pub fn characters(&self) -> Ref<'_, Vec<Vec3>> {
        self.0.characters.borrow()
    }

    pub fn set_characters(&self, feet: Vec<Vec3>) {
        self.0.characters.replace(feet);
    }

    pub fn simulation(&self) -> RefMut<'_, MovementSolver> {
        self.0.simulation.borrow_mut()
    }
}

/// A shape in a collision world, for as long as this lives.
pub struct Collider {
    world: World,
    id: Option<ColliderId>,
}

impl Collider {
    pub fn new(world: &World, shape: Arc<Shape>, role: Role, owner: InstanceId) -> Self {
        Self { world: world.clone(), id: Some(world.physics_mut().insert(shape, role, owner.to_core())) }
    }

    pub fn set_role(&self, role: Role) {
        if let Some(id) = &self.id {
            self.world.physics_mut().set_role(id, role);
        }
    }

    pub fn reshape(&self, shape: Arc<Shape>) {
        if let Some(id) = &self.id {
            self.world.physics_mut().reshape(id, shape);
        }
    }

    pub fn place(&self, transform: Affine3A, layer: u32) {
        if let Some(id) = &self.id {
            self.world.physics_mut().place(id, transform, layer);
        }
    }
}

impl Drop for Collider {
    fn drop(&mut self) {
        if let Some(id) = self.id.take() {
            self.world.physics_mut().remove(id);
        }
    }
}
