//! Rays through Godot's physics and the land that only geometry stops. They pass through characters and ragdolls, or the back of a pack would be
//! blind.

use glam::Vec3;
use godot::classes::{CharacterBody3D, PhysicsRayQueryParameters3D, RigidBody3D};
use godot::prelude::*;
use loam_core::collision::Land;
use rustc_hash::FxHashMap;

use super::watch::TargetInfo;
use crate::nodes::dynamics::ragdoll_of;
use crate::nodes::terrain::land_in;
use crate::support::convert::{ToCore, ToEngine};
use crate::support::{Live, Space, World};

/// A ray gives up after passing through this many bodies.
const MAX_PASSES: usize = 12;

/// A ray goes on from this far inside a body that it passes, and ends this far short of what it looks at. In metres.
const MARGIN: f32 = 0.02;

/// The most that are remembered.
const MAX_COLLIDERS: usize = 4096;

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

/// What every ray reuses.
struct Query {
    parameters: Gd<PhysicsRayQueryParameters3D>,
    /// What those hold.
    mask: u32,
    excluded: Rid,
    /// Of a hit's position, normal and collider.
    keys: [Variant; 3],
}

impl Default for Query {
    fn default() -> Self {
        let keys = ["position", "normal", "collider_id"].map(|key| key.to_variant());
        Self {
            parameters: PhysicsRayQueryParameters3D::new_gd(),
            mask: u32::MAX,
            excluded: Rid::Invalid,
            keys,
        }
    }
}

#[derive(Default)]
pub struct Rays {
    query: Option<Query>,
    colliders: FxHashMap<InstanceId, Option<Collider>>,
    space: Option<(Rid, Option<Space>, Land)>,
}

/// A node that a ray has met. Its casts are kept, since they cost as much as the ray.
struct Collider {
    node: Gd<Node>,
    is_character: bool,
    is_rigid: bool,
}

impl Collider {
    fn of(id: InstanceId) -> Option<Self> {
        let node = Gd::<Node>::try_from_instance_id(id).ok()?;
        let is_character = node.clone().try_cast::<CharacterBody3D>().is_ok() || ragdoll_of(id).is_some();
        Some(Self { is_character, is_rigid: node.clone().try_cast::<RigidBody3D>().is_ok(), node })
    }

    /// Whether it is the target's own: below it in the tree, or a rigid body that carries it.
    fn belongs_to(&self, target: &Gd<Node3D>) -> bool {
        target.is_instance_valid()
            && self.node.is_instance_valid()
            && (target.is_ancestor_of(&self.node) || (self.is_rigid && self.node.is_ancestor_of(target)))
    }
}

impl Rays {
    pub(super) fn forget(&mut self) {
        self.space = None;
        if self.colliders.len() > MAX_COLLIDERS {
            self.colliders.clear();
        }
    }

    pub(super) fn is_clear(
        &mut self,
        caster: Caster,
        from: Vec3,
        target: &TargetInfo,
        node: &Gd<Node3D>,
    ) -> bool {
        self.cast(caster, from, target.middle.move_towards(from, MARGIN), Some((target, node))).is_none()
    }

    pub fn first_wall(&mut self, caster: Caster, from: Vec3, to: Vec3) -> Option<Wall> {
        self.cast(caster, from, to, None)
    }

    fn cast(
        &mut self,
        caster: Caster,
        from: Vec3,
        to: Vec3,
        target: Option<(&TargetInfo, &Gd<Node3D>)>,
    ) -> Option<Wall> {
        if self.space.as_ref().is_none_or(|(space, ..)| *space != caster.space) {
            let world = World::all().into_iter().find(|world| world.space() == caster.space);
            self.space = Some((
                caster.space,
                Space::of(caster.space),
                world.as_ref().map(land_in).unwrap_or_default(),
            ));
        }
        let wall = self.cast_at_bodies(caster, from, to, target);
        if wall.is_some() && target.is_some() {
            return wall;
        }
        let (.., land) = self.space.as_ref()?;
        let hit = land.intersect_ray(from, wall.as_ref().map_or(to, |wall| wall.point), caster.mask, false);
        hit.map(|hit| Wall { point: hit.point, normal: hit.normal }).or(wall)
    }

    fn cast_at_bodies(
        &mut self,
        caster: Caster,
        mut from: Vec3,
        to: Vec3,
        target: Option<(&TargetInfo, &Gd<Node3D>)>,
    ) -> Option<Wall> {
        let blocked = |point: Vec3| Some(Wall { point, normal: (point - to).normalize_or(Vec3::Y) });
        let Some((_, Some(space), _)) = &mut self.space else { return blocked(from) };
        let Query { parameters: query, mask, excluded, keys: [position, normal, collider] } =
            self.query.get_or_insert_default();
        if std::mem::replace(mask, caster.mask) != caster.mask {
            query.set_collision_mask(caster.mask);
        }
        // A miss is cheaper than a hit, for which Godot fills a dictionary.
        let own = target.map_or(Rid::Invalid, |(target, _)| target.rid);
        if std::mem::replace(excluded, own) != own {
            query.set_exclude(&Array::from(&[own]));
        }
        let live = Live::new(query)?;
        live.set_to(to.to_engine());
        for _ in 0..MAX_PASSES {
            if from.distance(to) < MARGIN {
                return None;
            }
            live.set_from(from.to_engine());
            let hit = space.state().intersect_ray(&*query);
            if hit.is_empty() {
                return None;
            }
            let vector = |key: &Variant| hit.at(key).to::<Vector3>().to_core();
            let id = InstanceId::try_from_i64(hit.at(&*collider).to());
            let met = id.and_then(|id| self.colliders.entry(id).or_insert_with(|| Collider::of(id)).as_ref());
            let is_target = |(target, node): (&TargetInfo, _)| {
                id == Some(target.id) || met.is_some_and(|met| met.belongs_to(node))
            };
            if target.is_some_and(is_target) {
                return None;
            }
            if id != Some(caster.body) && !met.is_some_and(|met| met.is_character) {
                return Some(Wall { point: vector(position), normal: vector(normal) });
            }
            from = vector(position).move_towards(to, MARGIN);
        }
        blocked(from)
    }
}
