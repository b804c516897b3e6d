//! What all minds share on a tick: the ray budget, and where their targets are, read once each.

use std::cell::RefCell;
use std::collections::hash_map::Entry;

use glam::Vec3;
use godot::classes::{CollisionObject3D, Engine};
use godot::prelude::*;
use loam_core::gameplay::ai::RayBudget;
use rustc_hash::FxHashMap;

use super::rays::{Caster, Rays};
use crate::support::convert::ToCore;
use crate::support::{Live, World};

/// A target that reaches farther than this many metres is no body but a place, such as a house.
const MAX_GIRTH: f32 = 2.5;

/// How long a target's girth is kept, since measuring it goes through every collider.
const GIRTH_TICKS: u64 = 20;

thread_local! {
    pub static WATCH: RefCell<Watch> = RefCell::default();
}

/// A node that a mind has in view, or might have.
#[derive(Clone, Copy)]
pub struct TargetInfo {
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
    known: FxHashMap<InstanceId, Known>,
    /// Those of them that have a reading.
    read: Vec<InstanceId>,
    groups: Vec<(StringName, Vec<TargetInfo>)>,
}

/// A node that has lately been asked for. Its casts are kept, since they cost more than all the rest.
struct Known {
    node: Gd<Node3D>,
    body: Option<Gd<CollisionObject3D>>,
    rid: Rid,
    /// `None` until it is asked for again.
    reading: Option<Option<TargetInfo>>,
    is_wanted: bool,
    /// With the tick on which to measure it again.
    girth: (f32, u64),
}

/// The middle of a node's first collision shape, in its own space. Without one it is the origin.
pub fn middle_of(body: Option<&Gd<CollisionObject3D>>) -> Vector3 {
    let shape = body.and_then(|body| {
        let owner = body.clone().get_shape_owners().get(0)?;
        Some(body.shape_owner_get_transform(owner as u32).origin)
    });
    shape.unwrap_or_default()
}

impl Known {
    fn new(id: InstanceId) -> Option<Self> {
        let node = Gd::<Node3D>::try_from_instance_id(id).ok()?;
        let body = node.clone().try_cast::<CollisionObject3D>().ok();
        let rid = body.as_ref().map_or(Rid::Invalid, |body| body.get_rid());
        Some(Self { node, body, rid, reading: None, is_wanted: true, girth: (0.0, 0) })
    }

    fn read(&self) -> Option<TargetInfo> {
        let live =
            Live::new(&self.node).filter(|live| live.is_inside_tree() && !live.is_queued_for_deletion())?;
        let transform = Some(live.get_global_transform()).filter(Transform3D::is_finite)?;
        Some(TargetInfo {
            id: self.node.instance_id_unchecked(),
            origin: transform.origin.to_core(),
            middle: (transform * middle_of(self.body.as_ref())).to_core(),
            space: self.node.get_world_3d()?.get_space(),
            rid: self.rid,
        })
    }
}

impl Watch {
    pub(super) fn begin_tick(&mut self) {
        self.known.retain(|_, known| std::mem::take(&mut known.is_wanted));
        self.forget();
    }

    /// For when anything may have moved.
    pub fn forget(&mut self) {
        self.read.drain(..).for_each(|id| _ = self.known.get_mut(&id).map(|known| known.reading = None));
        self.groups.clear();
        self.rays.forget();
    }

    /// `None` for a node that has gone, or is going.
    pub fn find(&mut self, id: InstanceId) -> Option<TargetInfo> {
        let known = match self.known.entry(id) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Known::new(id)?),
        };
        if known.reading.is_none() {
            (known.reading, known.is_wanted) = (Some(known.read()), true);
            self.read.push(id);
        }
        known.reading?
    }

    /// For a target that has been found on this tick.
    pub fn is_clear(&mut self, caster: Caster, from: Vec3, target: &TargetInfo) -> bool {
        self.known.get(&target.id).is_some_and(|known| self.rays.is_clear(caster, from, target, &known.node))
    }

    /// How far such a target reaches from its origin, in metres. Only for a world that has a character.
    pub fn girth_of(&mut self, target: &TargetInfo) -> f32 {
        let tick = self.budget.tick();
        let Some(known) = self.known.get_mut(&target.id) else { return 0.0 };
        if tick >= known.girth.1 && known.node.is_instance_valid() {
            let measure = |world: World| world.physics().girth_of(target.id.to_core(), target.origin);
            known.girth = (World::of(&known.node).map_or(0.0, measure).min(MAX_GIRTH), tick + GIRTH_TICKS);
        }
        known.girth.0
    }

    pub fn group(&mut self, name: &StringName) -> &[TargetInfo] {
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
