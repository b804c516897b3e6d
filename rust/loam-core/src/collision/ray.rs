//! Rays through the collision world. They pass through characters.

use glam::Vec3;
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::math::Pose;
use rapier3d::parry::query::Ray;

use super::shape::Part;
use super::world::{CollisionWorld, Filter};

/// How far down anything looks for a floor, in metres.
pub(crate) const DEPTH: f32 = 1.0e5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    pub distance: f32,
    pub point: Vec3,
    pub normal: Vec3,
}

impl CollisionWorld {
    /// The first thing on a layer of `mask` along a unit `direction`. Terrain counts where it has been
    /// [prepared](Self::prepare_ground).
    pub fn cast_ray(&self, from: Vec3, direction: Vec3, max_distance: f32, mask: u32) -> Option<RayHit> {
        self.first_hit(
            Ray::new(from, direction),
            max_distance,
            Filter { mask, exceptions: &[], level_only: false },
        )
    }

    pub(crate) fn first_hit(&self, ray: Ray, max_distance: f32, filter: Filter) -> Option<RayHit> {
        let end = ray.point_at(max_distance);
        let grounds = self.grounds.iter().filter(|ground| ground.layer & filter.mask != 0);
        let patches = grounds.flat_map(|ground| ground.parts_in(ray.origin.min(end), ray.origin.max(end)));
        let hits = patches.filter_map(|part| hit(part, Pose::IDENTITY, ray, max_distance));
        hits.chain(self.first_built(ray, max_distance, filter))
            .min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// Whether something other than terrain lies anywhere under `point`.
    pub(crate) fn has_collider_below(&self, point: Vec3, filter: Filter) -> bool {
        !self.colliders.is_empty() && self.first_built(Ray::new(point, Vec3::NEG_Y), DEPTH, filter).is_some()
    }

    /// The same, within `height` metres over it.
    pub(crate) fn has_collider_above(&self, point: Vec3, height: f32, filter: Filter) -> bool {
        height > 0.0 && self.first_built(Ray::new(point, Vec3::Y), height, filter).is_some()
    }

    fn first_built(&self, ray: Ray, max_distance: f32, filter: Filter) -> Option<RayHit> {
        // Trees are asked with a box around each node, because their own ray test misses a ray that
        // runs exactly along a node's side.
        let crosses = |ray: &Ray, bounds: Aabb| {
            let padded = Aabb::new(bounds.mins - 0.01, bounds.maxs + 0.01);
            padded.clip_ray_parameters(ray).is_some_and(|(entry, _)| entry <= max_distance)
        };
        let mut nearest: Option<RayHit> = None;
        for index in self.tree.leaves(|node| crosses(&ray, node.aabb())) {
            let collider = &self.colliders[index as usize];
            if !collider.passes(filter) {
                continue;
            }
            let local = ray.inverse_transform_by(&collider.pose);
            for index in collider.shape.tree.leaves(|node| crosses(&local, node.aabb())) {
                let limit = nearest.map_or(max_distance, |hit| hit.distance);
                nearest = hit(&collider.shape.parts[index as usize], collider.pose, ray, limit).or(nearest);
            }
        }
        nearest
    }
}

fn hit(part: &Part, holder: Pose, ray: Ray, limit: f32) -> Option<RayHit> {
    let (distance, normal) = part.cast_ray(&ray.inverse_transform_by(&holder), limit)?;
    Some(RayHit { distance, point: ray.point_at(distance), normal: holder.rotation * normal })
}
