//! The set of colliders, and the tree that finds them.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::math::Pose;
use rapier3d::parry::partitioning::Bvh;
use rapier3d::parry::query::Ray;
use slab::Slab;

use super::shape::{Part, Shape, split};

/// A collider moves this many metres before the tree has to hear of it.
const TREE_MARGIN: f32 = 0.5;

/// How far below the ground a character is still found and put back on top.
pub(super) const GROUND_DEPTH: f32 = 1.0e5;

/// The right to one collider. Removing the collider uses it up, so it can never be stale.
#[derive(Debug, PartialEq, Eq)]
pub struct ColliderId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Obstacle,
    /// Terrain: an upright height field, with nothing below it unless something is built there.
    Ground,
    /// An upright capsule that others go round and never stand on.
    Character,
}

struct Collider {
    shape: Arc<Shape>,
    role: Role,
    pose: Pose,
    layer: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    pub distance: f32,
    pub point: Vec3,
    pub normal: Vec3,
}

/// One part of a collider, as a query meets it.
pub(super) struct Found<'a> {
    pub part: &'a Part,
    /// The part's pose, measured from the query's origin so that it stays precise far out.
    pub pose: Pose,
    pub role: Role,
}

#[derive(Default)]
pub struct PhysicsWorld {
    colliders: Slab<Collider>,
    tree: Bvh,
}

impl PhysicsWorld {
    /// Adds a collider, which blocks nothing until it is [placed](Self::place).
    pub fn insert(&mut self, shape: Arc<Shape>, role: Role) -> ColliderId {
        ColliderId(self.colliders.insert(Collider { shape, role, pose: Pose::IDENTITY, layer: 0 }))
    }

    /// Moves and turns a collider, and sets the layers that it is on. The stretch of `transform` is
    /// ignored; see [`Shape::stretch_of`].
    pub fn place(&mut self, id: &ColliderId, transform: Affine3A, layer: u32) {
        let collider = &mut self.colliders[id.0];
        let (Some((pose, _)), Some(bounds)) = (split(transform), collider.shape.bounds()) else {
            collider.layer = 0;
            return;
        };
        (collider.pose, collider.layer) = (pose, layer);
        let mut bounds = bounds.transform_by(&pose);
        if collider.role == Role::Ground {
            bounds.mins.y -= GROUND_DEPTH;
        }
        self.tree.reinsert_or_update_with_change_detection(bounds, id.0 as u32, TREE_MARGIN);
    }

    pub fn remove(&mut self, id: ColliderId) {
        self.colliders.remove(id.0);
        self.tree.remove(id.0 as u32);
    }

    /// The first thing on a layer of `mask` along a unit `direction`.
    pub fn cast_ray(&self, from: Vec3, direction: Vec3, max_distance: f32, mask: u32) -> Option<RayHit> {
        self.cast_ray_where(from, direction, max_distance, |collider| collider.layer & mask != 0)
    }

    /// Whether something built, as opposed to terrain or a character, lies anywhere under `point`.
    pub(super) fn has_obstacle_below(&self, point: Vec3, mask: u32) -> bool {
        let built = |collider: &Collider| collider.layer & mask != 0 && collider.role == Role::Obstacle;
        self.cast_ray_where(point, Vec3::NEG_Y, GROUND_DEPTH, built).is_some()
    }

    fn cast_ray_where(
        &self,
        from: Vec3,
        direction: Vec3,
        max_distance: f32,
        wanted: impl Fn(&Collider) -> bool,
    ) -> Option<RayHit> {
        let ray = Ray::new(from, direction);
        // Trees are asked with a box around each node, because their own ray test misses a ray that
        // runs exactly along a node's side, as one down a chunk's border does.
        let crosses = |ray: &Ray, bounds: Aabb| {
            let padded = Aabb::new(bounds.mins - 0.01, bounds.maxs + 0.01);
            padded.clip_ray_parameters(ray).is_some_and(|(entry, _)| entry <= max_distance)
        };
        let mut nearest: Option<RayHit> = None;
        for index in self.tree.leaves(|node| crosses(&ray, node.aabb())) {
            let collider = &self.colliders[index as usize];
            if !wanted(collider) {
                continue;
            }
            let local = ray.inverse_transform_by(&collider.pose);
            for index in collider.shape.tree.leaves(|node| crosses(&local, node.aabb())) {
                let Part { pose, shape } = &collider.shape.parts[index as usize];
                let limit = nearest.map_or(max_distance, |hit| hit.distance);
                if let Some(hit) = shape.cast_ray_and_get_normal(pose, &local, limit, true) {
                    let (distance, normal) = (hit.time_of_impact, collider.pose.rotation * hit.normal);
                    nearest = Some(RayHit { distance, point: ray.point_at(distance), normal });
                }
            }
        }
        nearest
    }

    /// Every part that may reach into `bounds`, which is measured from `origin`.
    pub(super) fn parts_in<'a>(
        &'a self,
        origin: Vec3,
        bounds: Aabb,
        mask: u32,
        except: Option<&ColliderId>,
        mut found: impl FnMut(Found<'a>),
    ) {
        for index in self.tree.intersect_aabb(&bounds.translated(origin)) {
            let collider = &self.colliders[index as usize];
            if collider.layer & mask == 0 || except.is_some_and(|id| id.0 == index as usize) {
                continue;
            }
            let pose = Pose::from_parts(collider.pose.translation - origin, collider.pose.rotation);
            let mut report =
                |part: &'a Part| found(Found { part, pose: pose * part.pose, role: collider.role });
            if collider.role == Role::Obstacle {
                let local = bounds.transform_by(&pose.inverse());
                collider
                    .shape
                    .tree
                    .intersect_aabb(&local)
                    .for_each(|i| report(&collider.shape.parts[i as usize]));
            } else {
                collider.shape.parts.iter().for_each(report);
            }
        }
    }
}
