//! What one end of a rope is tied to.

use std::cell::Cell;
use std::rc::Rc;

use glam::Vec3;
use godot::classes::{Engine, RigidBody3D};
use godot::prelude::*;
use loam_core::base::Vector;
use loam_core::dynamics::{End, SavedTie};

use crate::nodes::dynamics::{Bodies, LoamRagdoll3D, carrier_of, ragdoll_of};
use crate::nodes::movement::LoamCharacter3D;
use crate::support::convert::{ToCore, to_place};
use crate::support::labels::{follow, path_between};
use crate::support::{Subscription, Tick};

pub struct Tie {
    pub end: End,
    load: Load,
}

#[derive(Clone)]
enum Load {
    Fixed,
    Rigid(Gd<RigidBody3D>),
    Character(Gd<LoamCharacter3D>),
}

/// A node that an end is on, and the body that carries that. Neither can change until the node leaves the tree.
pub struct Anchor {
    pub node: Gd<Node3D>,
    load: Load,
    has_left: Rc<Cell<bool>>,
    _exit: Subscription,
}

impl Anchor {
    pub fn new(node: Gd<Node3D>) -> Self {
        let carrier = carrier_of(&node).filter(|_| !Engine::singleton().is_editor_hint());
        let load = carrier.map_or(Load::Fixed, |carrier| {
            match_class! { carrier,
                it @ RigidBody3D => Load::Rigid(it),
                it @ LoamCharacter3D => Load::Character(it),
                _ => Load::Fixed,
            }
        });
        let has_left = Rc::new(Cell::new(false));
        let flag = has_left.clone();
        Self {
            _exit: Subscription::new(&node, "tree_exiting", move |_| flag.set(true)),
            node,
            load,
            has_left,
        }
    }

    pub fn is_stale(&self) -> bool {
        self.has_left.get()
    }
}

impl Tie {
    /// `None` if the place is not finite.
    pub fn read(anchor: &Anchor, offset: Vector3, bodies: &mut Bodies, tick: &Tick) -> Option<Self> {
        let (point, load) = (to_place(anchor.node.to_global(offset)).ok()?, anchor.load.clone());
        let (body, owner) = match &load {
            Load::Rigid(it) => (bodies.get(it).copied(), it.instance_id_unchecked().to_core()),
            Load::Character(it) => {
                (it.bind().as_load(point, tick.delta), it.instance_id_unchecked().to_core())
            }
            // A rope that is tied to the level must still lie on it.
            Load::Fixed => (None, 0),
        };
        Some(Self { end: End { point, body, owner }, load: if body.is_some() { load } else { Load::Fixed } })
    }

    pub fn pull(&self, force: Vec3, bodies: &mut Bodies, delta: f32) {
        match &self.load {
            Load::Rigid(node) => _ = bodies.get(node).map(|body| body.push(force, self.end.point)),
            Load::Character(node) => node.bind().tug(force, delta),
            Load::Fixed => {}
        }
    }
}

/// A limb is made anew in each run, so it is named by its ragdoll and its bone. `None` for any other node.
pub fn save_limb(rope: &Gd<Node>, node: Gd<Node3D>, offset: Vec3) -> Option<SavedTie> {
    let ragdoll = ragdoll_of(node.instance_id())?;
    let bone = ragdoll.bind().bone_of(node.instance_id());
    Some(SavedTie { node: path_between(rope, &ragdoll.upcast())?, bone, offset: Vector::new(offset) })
}

pub fn find(rope: &Gd<Node>, saved: &SavedTie) -> Option<Gd<Node3D>> {
    let node = follow(rope, &saved.node)?;
    let Some(bone) = &saved.bone else { return node.try_cast().ok() };
    LoamRagdoll3D::limb_for(node.try_cast().ok()?, &bone.into()).map(Gd::upcast)
}
