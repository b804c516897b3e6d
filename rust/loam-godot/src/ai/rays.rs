//! Rays through Godot's physics that only geometry stops. They pass through characters, or the back of a pack would be
//! blind.

use glam::Vec3;
use godot::classes::{
    CharacterBody3D, PhysicsDirectSpaceState3D, PhysicsRayQueryParameters3D, PhysicsServer3D, RigidBody3D,
};
use godot::prelude::*;

use super::watch::Quarry;
use crate::convert::{ToCore, ToEngine};

/// A ray gives up after passing through this many bodies.
const MAX_PASSES: usize = 12;

/// A ray goes on from this far inside a body that it passes, and ends this far short of what it looks at. In metres.
const MARGIN: f32 = 0.02;

/// Whose ray it is.
#[derive(Clone, Copy)]
pub struct Caster {
    pub body: InstanceId,
    pub space: Rid,
    pub mask: u32,
}

pub struct Wall {
    pub point: Vec3,
    pub normal: Vec3,
}

#[derive(Default)]
pub struct Rays {
    /// With the mask and the exception that it has.
    query: Option<(Gd<PhysicsRayQueryParameters3D>, u32, Rid)>,
    space: Option<(Rid, Gd<PhysicsDirectSpaceState3D>)>,
}

/// Whether a collider is the target's own: below it in the tree, or a rigid body that carries it.
fn belongs_to(collider: &Gd<Node>, target: InstanceId) -> bool {
    let Ok(target) = Gd::<Node>::try_from_instance_id(target) else { return false };
    target == *collider
        || target.is_ancestor_of(collider)
        || (collider.clone().try_cast::<RigidBody3D>().is_ok() && collider.is_ancestor_of(&target))
}

impl Rays {
    pub(super) fn forget(&mut self) {
        self.space = None;
    }

    pub fn is_clear(&mut self, caster: Caster, from: Vec3, target: &Quarry) -> bool {
        self.cast(caster, from, target.middle.move_towards(from, MARGIN), Some(target)).is_none()
    }

    pub fn first_wall(&mut self, caster: Caster, from: Vec3, to: Vec3) -> Option<Wall> {
        self.cast(caster, from, to, None)
    }

    fn cast(&mut self, caster: Caster, mut from: Vec3, to: Vec3, target: Option<&Quarry>) -> Option<Wall> {
        if self.space.as_ref().is_none_or(|(space, _)| *space != caster.space) {
            self.space =
                Some((caster.space, PhysicsServer3D::singleton().space_get_direct_state(caster.space)?));
        }
        let (_, space) = self.space.as_mut()?;
        let (query, mask, excluded) =
            self.query.get_or_insert_with(|| (PhysicsRayQueryParameters3D::new_gd(), u32::MAX, Rid::Invalid));
        if std::mem::replace(mask, caster.mask) != caster.mask {
            query.set_collision_mask(caster.mask);
        }
        // A miss is cheaper than a hit, for which Godot fills a dictionary.
        let own = target.map_or(Rid::Invalid, |target| target.rid);
        if std::mem::replace(excluded, own) != own {
            query.set_exclude(&Array::from(&[own]));
        }
        query.set_to(to.to_engine());
        for _ in 0..MAX_PASSES {
            if from.distance(to) < MARGIN {
                return None;
            }
            query.set_from(from.to_engine());
            let hit = space.intersect_ray(&*query);
            if hit.is_empty() {
                return None;
            }
            let vector = |key: &str| hit.at(key).to::<Vector3>().to_core();
            let collider = hit.at("collider").try_to::<Gd<Node>>().ok();
            if collider.as_ref().zip(target).is_some_and(|(collider, target)| belongs_to(collider, target.id))
            {
                return None;
            }
            let is_passed = collider.is_some_and(|node| {
                node.instance_id() == caster.body || node.try_cast::<CharacterBody3D>().is_ok()
            });
            if !is_passed {
                return Some(Wall { point: vector("position"), normal: vector("normal") });
            }
            from = vector("position").move_towards(to, MARGIN);
        }
        Some(Wall { point: from, normal: (from - to).normalize_or(Vec3::Y) })
    }
}
