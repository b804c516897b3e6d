//! What one end of a rope is tied to.

use glam::Vec3;
use godot::classes::{Engine, RigidBody3D};
use godot::prelude::*;
use loam_core::dynamics::End;
use loam_core::save::{SavedTie, Vector};

use crate::convert::{ToCore, path_between, to_place};
use crate::dynamics::{Bodies, LoamRagdoll3D, carrier_of, ragdoll_of};
use crate::physics::{LoamCharacter3D, Tick};

pub struct Tie {
    pub end: End,
    load: Load,
}

enum Load {
    Fixed,
    Rigid(Gd<RigidBody3D>),
    Character(Gd<LoamCharacter3D>),
}

impl Tie {
    /// `None` if the place is not finite.
    pub fn read(node: &Gd<Node3D>, offset: Vector3, bodies: &mut Bodies, tick: &Tick) -> Option<Self> {
        let point = to_place(node.to_global(offset)).ok()?;
        let carrier = carrier_of(node).filter(|_| !Engine::singleton().is_editor_hint());
        let owner = carrier.as_ref().map_or(0, |body| body.instance_id().to_core());
        let (body, load) = carrier.map_or((None, Load::Fixed), |carrier| {
            match_class! { carrier,
                it @ RigidBody3D => (bodies.get(&it).copied(), Load::Rigid(it)),
                it @ LoamCharacter3D => (it.bind().as_load(point, tick.delta), Load::Character(it.clone())),
                _ => (None, Load::Fixed),
            }
        });
        // A rope that is tied to the level must still lie on it.
        let owner = if matches!(load, Load::Fixed) { 0 } else { owner };
        Some(Self { end: End { point, body, owner }, load: if body.is_some() { load } else { Load::Fixed } })
    }

    pub fn pull(&self, force: Vec3, bodies: &mut Bodies, delta: f32) {
        match &self.load {
            Load::Rigid(node) => _ = bodies.get(node).map(|body| body.push(force, self.end.point)),
            Load::Character(node) => node.clone().bind_mut().tug(force, delta),
            Load::Fixed => {}
        }
    }
}

/// A limb is made anew in each run, so it is named by its ragdoll and its bone.
pub fn save(rope: &Gd<Node>, node: Gd<Node3D>, offset: Vector) -> Option<SavedTie> {
    let ragdoll = ragdoll_of(node.instance_id());
    let bone = ragdoll.as_ref().and_then(|ragdoll| ragdoll.bind().bone_of(node.instance_id()));
    Some(SavedTie { node: path_between(rope, &ragdoll.map_or(node.upcast(), Gd::upcast))?, bone, offset })
}

pub fn find(rope: &Node3D, saved: &SavedTie) -> Option<Gd<Node3D>> {
    let node = rope.get_node_or_null(&saved.node)?;
    let Some(bone) = &saved.bone else { return node.try_cast().ok() };
    LoamRagdoll3D::limb_for(node.try_cast().ok()?, &bone.into()).map(Gd::upcast)
}
