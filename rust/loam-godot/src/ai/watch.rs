//! What all minds share on a tick: the ray budget, and where their targets are, read once each.

use std::cell::RefCell;

use glam::Vec3;
use godot::classes::{CollisionObject3D, Engine};
use godot::prelude::*;
use loam_core::ai::RayBudget;
use rustc_hash::FxHashMap;

use super::rays::Rays;
use crate::convert::ToCore;

thread_local! {
    pub static WATCH: RefCell<Watch> = RefCell::default();
}

/// A node that a mind has in view, or might have.
#[derive(Clone, Copy)]
pub struct Quarry {
    pub id: InstanceId,
    pub origin: Vec3,
    /// What is looked at, since an origin is often on the floor.
    pub middle: Vec3,
    pub space: Rid,
    /// Invalid unless it is a body or an area.
    pub rid: Rid,
}

#[derive(Default)]
pub struct Watch {
    pub budget: RayBudget,
    pub rays: Rays,
    quarries: FxHashMap<InstanceId, Option<Quarry>>,
    groups: Vec<(StringName, Vec<Quarry>)>,
}

/// The middle of a node's first collision shape, in its own space. Without one it is the origin.
pub fn middle_of(node: &Gd<Node3D>) -> Vector3 {
    let shape = node.clone().try_cast::<CollisionObject3D>().ok().and_then(|body| {
        let owner = body.clone().get_shape_owners().get(0)?;
        Some(body.shape_owner_get_transform(owner as u32).origin)
    });
    shape.unwrap_or_default()
}

impl Quarry {
    fn of(node: Gd<Node3D>) -> Option<Self> {
        let transform = (node.is_inside_tree() && !node.is_queued_for_deletion())
            .then(|| node.get_global_transform())
            .filter(Transform3D::is_finite)?;
        Some(Self {
            id: node.instance_id(),
            origin: transform.origin.to_core(),
            middle: (transform * middle_of(&node)).to_core(),
            space: node.get_world_3d()?.get_space(),
            rid: node.try_cast::<CollisionObject3D>().map_or(Rid::Invalid, |body| body.get_rid()),
        })
    }
}

impl Watch {
    /// For when anything may have moved.
    pub fn forget(&mut self) {
        self.quarries.clear();
        self.groups.clear();
        self.rays.forget();
    }

    /// `None` for a node that has gone, or is going.
    pub fn find(&mut self, id: InstanceId) -> Option<Quarry> {
        *self.quarries.entry(id).or_insert_with(|| Quarry::of(Gd::try_from_instance_id(id).ok()?))
    }

    pub fn group(&mut self, name: &StringName) -> &[Quarry] {
        let index = self.groups.iter().position(|(known, _)| known == name).unwrap_or_else(|| {
            let tree = Engine::singleton().get_main_loop().and_then(|main| main.try_cast::<SceneTree>().ok());
            let nodes = tree.map(|tree| tree.get_nodes_in_group(name)).unwrap_or_default();
            let members = nodes.iter_shared().filter_map(|node| self.find(node.instance_id())).collect();
            self.groups.push((name.clone(), members));
            self.groups.len() - 1
        });
        &self.groups[index].1
    }
}
