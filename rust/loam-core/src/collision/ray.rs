//! Raycasts through the collision world.

use glam::{Vec3, Vec3A};
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::math::Pose;
use rapier3d::parry::query::Ray;

use super::shape::Part;
use super::{CollisionWorld, Hit, Kinds, QueryFilter};
use crate::base::EntityId;

/// How far down anything looks for a floor, in metres.
pub(crate) const DEPTH: f32 = 1.0e5;

/// How much larger a tree's boxes are taken to be, so that a ray along a side still enters. In metres.
const PADDING: f32 = 0.01;

/// A ray, ready to be tested against many boxes.
struct Slab {
    /// Its origin, moved so that a box's low and high corners seem padded.
    origins: [Vec3A; 2],
    inverse: Vec3A,
    length: f32,
}

impl Slab {
    fn new(ray: &Ray, length: f32) -> Self {
        let (origin, limit) = (Vec3A::from(ray.origin), Vec3A::splat(1e30));
        Self {
            origins: [origin + PADDING, origin - PADDING],
            inverse: Vec3A::from(ray.dir).recip().clamp(-limit, limit),
            length,
        }
    }

    #[inline(always)]
    fn enters(&self, bounds: Aabb) -> bool {
        let first = (Vec3A::from(bounds.mins) - self.origins[0]) * self.inverse;
        let second = (Vec3A::from(bounds.maxs) - self.origins[1]) * self.inverse;
        first.min(second).max(Vec3A::ZERO).max_element()
            <= first.max(second).min(Vec3A::splat(self.length)).min_element()
    }
}

/// The nearest hit so far.
struct Search<'a> {
    ray: Ray,
    length: f32,
    filter: QueryFilter<'a>,
    /// With a number that settles a tie, whatever the order in which the trees list their leaves.
    nearest: Option<(Hit, u64)>,
}

impl Search<'_> {
    fn limit(&self) -> f32 {
        self.nearest.map_or(self.length, |(hit, _)| hit.distance)
    }

    fn end(&self) -> Vec3 {
        self.ray.point_at(self.limit())
    }

    fn offer(&mut self, hit: Hit, rank: u64) {
        let is_nearer = self.nearest.is_none_or(|(known, its)| (hit.distance, rank) <= (known.distance, its));
        if is_nearer && self.filter.accepts(hit.entity) {
            self.nearest = Some((hit, rank));
        }
    }

    fn offer_at(&mut self, entity: EntityId, (distance, normal): (f32, Vec3), rank: u64) {
        if distance > 0.0 || (distance == 0.0 && self.filter.from_inside) {
            let normal = if normal.length_squared() > 0.5 { normal } else { -self.ray.dir };
            self.offer(
                Hit { entity, agent: None, point: self.ray.point_at(distance), normal, distance },
                rank,
            );
        }
    }

    fn test(&mut self, part: &Part, holder: Pose, entity: EntityId, rank: u64) {
        if let Some((distance, normal)) = part.cast_ray(&self.ray.inverse_transform_by(&holder), self.limit())
        {
            self.offer_at(entity, (distance, holder.rotation * normal), rank);
        }
    }
}

impl CollisionWorld {
    /// The first thing on the line between two points. Height fields are hit from either side.
    pub fn cast_ray(&self, from: Vec3, to: Vec3, filter: QueryFilter) -> Option<Hit> {
        let (direction, length) = (to - from).normalize_and_length();
        (length > 0.0).then(|| self.first_hit(Ray::new(from, direction), length, filter))?
    }

    pub(crate) fn first_hit(&self, ray: Ray, length: f32, filter: QueryFilter) -> Option<Hit> {
        let mut search = Search { ray, length, filter, nearest: None };
        self.search_colliders(&mut search);
        if filter.kinds.contains(Kinds::CHARACTERS) {
            self.search_characters(&mut search);
        }
        if filter.kinds.contains(Kinds::PREPARED_LAND) {
            self.search_ground(&mut search);
        }
        if filter.kinds.contains(Kinds::LAND) && !self.land.is_empty() {
            let hit = self.land.intersect_ray(ray.origin, search.end(), filter.mask, filter.from_inside);
            hit.into_iter().for_each(|hit| search.offer(hit, 0));
        }
        for group in self.agent_groups.iter().filter(|_| filter.kinds.contains(Kinds::AGENTS)) {
            let hit = group.cast_ray(ray.origin, search.end(), filter);
            hit.into_iter().for_each(|hit| search.offer(hit, 0));
        }
        search.nearest.map(|(hit, _)| hit)
    }

    /// Whether something other than terrain lies anywhere under `point`.
    pub(crate) fn has_collider_below(&self, point: Vec3, filter: QueryFilter) -> bool {
        self.has_collider_along(Ray::new(point, Vec3::NEG_Y), DEPTH, filter)
    }

    /// The same, within `height` metres over it.
    pub(crate) fn has_collider_above(&self, point: Vec3, height: f32, filter: QueryFilter) -> bool {
        height > 0.0 && self.has_collider_along(Ray::new(point, Vec3::Y), height, filter)
    }

    fn has_collider_along(&self, ray: Ray, length: f32, filter: QueryFilter) -> bool {
        let mut search = Search { ray, length, filter, nearest: None };
        self.search_colliders(&mut search);
        search.nearest.is_some()
    }

    fn search_colliders(&self, search: &mut Search) {
        // A scatter's patches are left to the land's own ray, which reaches farther.
        let filter = QueryFilter { kinds: search.filter.kinds - Kinds::LAND, ..search.filter };
        let slab = Slab::new(&search.ray, search.length);
        for index in self.trees(filter.kinds).flat_map(|tree| tree.leaves(|node| slab.enters(node.aabb()))) {
            let collider = &self.colliders[index as usize];
            if !collider.passes(&filter) {
                continue;
            }
            let rank = collider.serial;
            if let [part] = &collider.shape.parts[..] {
                search.test(part, collider.pose, collider.owner, rank);
                continue;
            }
            let local = Slab::new(&search.ray.inverse_transform_by(&collider.pose), search.limit());
            for index in collider.shape.tree.leaves(|node| local.enters(node.aabb())) {
                search.test(&collider.shape.parts[index as usize], collider.pose, collider.owner, rank);
            }
        }
    }

    fn search_characters(&self, search: &mut Search) {
        let (slab, mask) = (Slab::new(&search.ray, search.limit()), search.filter.mask);
        for index in self.character_tree.leaves(|node| slab.enters(node.aabb())) {
            let character = &self.character_colliders[index as usize];
            let hit = || character.shape.cast_ray(character.feet, &search.ray, search.limit());
            if let Some(hit) = (character.layer & mask != 0).then(hit).flatten() {
                search.offer_at(character.owner, hit, character.serial);
            }
        }
    }

    fn search_ground(&self, search: &mut Search) {
        let (start, end, mask) = (search.ray.origin, search.ray.point_at(search.length), search.filter.mask);
        for ground in self.grounds.iter().filter(|ground| ground.layer & mask != 0) {
            for part in ground.parts_in(start.min(end), start.max(end)) {
                search.test(part, Pose::IDENTITY, ground.owner, 0);
            }
        }
    }
}
