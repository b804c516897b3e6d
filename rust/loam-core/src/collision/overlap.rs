//! Queries with a shape: what it overlaps, and what it hits when it moves.

use glam::{Affine3A, Vec3};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::math::Pose;
use rapier3d::parry::shape::Shape;

use super::piece::Piece;
use super::shape::Part;
use super::{CollisionWorld, Hit, Kinds, QueryFilter, SharedSolid};
use crate::base::EntityId;

/// A moving shape has hit what it comes this near to, in metres.
const TOUCHING: f32 = 1.0e-3;

/// The most steps that it takes towards one piece.
const MAX_STEPS: usize = 32;

impl CollisionWorld {
    /// Every entity within `margin` metres of a solid, each once, in the order in which they were added.
    pub fn overlap(
        &self,
        solid: &SharedSolid,
        transform: Affine3A,
        margin: f32,
        filter: QueryFilter,
    ) -> Vec<EntityId> {
        let Some(part) = solid.part(transform) else { return Vec::new() };
        let mut found: Vec<(u64, EntityId)> = Vec::new();
        self.pieces_near(&part, Vec3::ZERO, margin, filter, |key, piece, pose, radius| {
            if found.last() != Some(&key)
                && piece.gap_to_shape(pose, &*part.shape).0.distance <= margin + radius
            {
                found.push(key);
            }
        });
        found.sort_unstable();
        let mut seen = rustc_hash::FxHashSet::default();
        found.into_iter().map(|(_, entity)| entity).filter(|&it| seen.insert(it)).collect()
    }

    /// The first thing that a convex solid hits as it moves. What it overlaps at the start is hit at once.
    pub fn cast_shape(
        &self,
        solid: &SharedSolid,
        transform: Affine3A,
        motion: Vec3,
        filter: QueryFilter,
    ) -> Option<Hit> {
        let (part, (direction, length)) = (solid.part(transform)?, motion.normalize_and_length());
        let mut nearest: Option<Hit> = None;
        self.pieces_near(&part, motion, TOUCHING, filter, |(_, entity), piece, pose, radius| {
            let limit = nearest.map_or(length, |hit| hit.distance);
            let hit = advance(piece, radius, (&*part.shape, pose), direction, limit);
            if let Some((distance, point, normal)) = hit {
                nearest =
                    Some(Hit { entity, agent: None, point: point + part.pose.translation, normal, distance });
            }
        });
        nearest
    }

    /// Visits each piece that a moving part may come near. With it come its collider's serial number and owner, the part's pose
    /// as the piece is measured, and the radius of the shell round the piece.
    fn pieces_near(
        &self,
        part: &Part,
        motion: Vec3,
        margin: f32,
        filter: QueryFilter,
        mut visit: impl FnMut((u64, EntityId), &Piece, Pose, f32),
    ) {
        let (origin, pose) = (part.pose.translation, Pose::from_parts(Vec3::ZERO, part.pose.rotation));
        let start = part.bounds().translated(-origin);
        let bounds: Aabb = start.merged(&start.translated(motion)).loosened(margin);
        self.parts_in(origin, bounds, filter, |found| {
            let serial = found.collider.map_or(0, |index| self.colliders[index as usize].serial);
            if filter.accepts(found.owner) {
                Piece::collect(found, bounds, |piece| visit((serial, found.owner), &piece, pose, 0.0));
            }
        });
        if filter.kinds.contains(Kinds::CHARACTERS) {
            for (_, character) in self
                .character_colliders_in(bounds.translated(origin), filter)
                .filter(|(_, it)| filter.accepts(it.owner))
            {
                character.shape.with_core(character.feet - origin, |place, core| {
                    let piece = Piece::Convex { pose: place, shape: core };
                    visit((character.serial, character.owner), &piece, pose, character.shape.radius)
                });
            }
        }
    }
}

/// Conservative advancement: the distance at which a shape touches a piece, with the point and the normal there.
fn advance(
    piece: &Piece,
    radius: f32,
    (shape, pose): (&dyn Shape, Pose),
    direction: Vec3,
    limit: f32,
) -> Option<(f32, Vec3, Vec3)> {
    let mut distance = 0.0;
    for _ in 0..MAX_STEPS {
        let (gap, point) = piece.gap_to_shape(Pose::from_parts(direction * distance, pose.rotation), shape);
        let closing = -gap.normal.dot(direction);
        if gap.distance - radius <= TOUCHING {
            return Some((distance, point + gap.normal * radius, gap.normal));
        }
        distance += (gap.distance - radius - TOUCHING / 2.0) / closing;
        if closing <= 0.0 || distance > limit {
            return None;
        }
    }
    None
}
