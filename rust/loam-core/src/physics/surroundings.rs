//! The pieces within reach of one short move, and a capsule's sweeps and contacts among them.
//!
//! Positions are those of the centre of the capsule's lower ball, measured from where it started.
//! The capsule rests [`SKIN`] away from everything.

use glam::{Vec2, Vec3};
use rapier3d::parry::bounding_volume::Aabb;

use super::character::Capsule;
use super::piece::{Gap, Piece};
use super::world::{ColliderId, PhysicsWorld};

pub(super) const SKIN: f32 = 0.002;

/// A sweep may cut this far into the skin, which lets it pass the seams of a flat wall or floor.
const SLOP: f32 = 0.001;

/// Contacts within this distance can hold the capsule up.
const TOUCHING: f32 = 2.0 * SKIN;

/// Where the surface behind an edge is looked at: this far in from the edge, and this far above it.
const EDGE_PROBE: Vec2 = Vec2::new(0.03, 0.04);

pub(super) struct Hit {
    /// The share of the motion that is free.
    pub fraction: f32,
    pub normal: Vec3,
}

/// What a capsule stands on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Support {
    /// Of the point of contact.
    pub height: f32,
    /// False when the capsule hangs on the edge of a step.
    pub is_level: bool,
}

pub(super) struct Surroundings<'a> {
    pieces: Vec<Piece<'a>>,
    radius: f32,
    length: f32,
}

impl<'a> Surroundings<'a> {
    /// Everything that the capsule at `origin` can touch after moving by anything from `low` to `high`.
    pub(super) fn gather(
        world: &'a PhysicsWorld,
        origin: Vec3,
        capsule: Capsule,
        (low, high): (Vec3, Vec3),
        mask: u32,
        except: Option<&ColliderId>,
    ) -> Self {
        let (radius, length) = (capsule.radius, capsule.length());
        let reach = radius + EDGE_PROBE.max_element();
        let bounds = Aabb::new(low - reach, high + reach + Vec3::Y * length);
        let mut pieces = Vec::with_capacity(24);
        world.parts_in(origin, bounds, mask, except, |found| Piece::collect(found, bounds, &mut pieces));
        Self { pieces, radius, length }
    }

    /// How far the terrain is above the start, if it is.
    pub(super) fn ground_above(&self) -> Option<f32> {
        let heights = self.pieces.iter().filter_map(|piece| piece.ground_height(Vec2::ZERO));
        heights.reduce(f32::max).filter(|&height| height > 0.0)
    }

    pub(super) fn forget_ground(&mut self) {
        self.pieces.retain(|piece| !matches!(piece, Piece::Ground(_)));
    }

    fn gap(&self, piece: &Piece, at: Vec3) -> Gap {
        let gap = piece.gap(at, self.length);
        Gap { distance: gap.distance - self.radius, ..gap }
    }

    /// The push that takes the capsule at the start out of what it overlaps most, if anything. Out of
    /// a floor it goes straight up, so that standing on a slope never creeps.
    pub(super) fn push_out(&self, floor_cos: f32) -> Option<Vec3> {
        let gaps = self.pieces.iter().map(|piece| self.gap(piece, Vec3::ZERO));
        let deepest = gaps.min_by(|a, b| a.distance.total_cmp(&b.distance))?;
        let depth = SKIN - deepest.distance;
        let push =
            if deepest.normal.y >= floor_cos.max(0.5) { Vec3::Y / deepest.normal.y } else { deepest.normal };
        (depth > SLOP / 2.0).then_some(push * depth)
    }

    pub(super) fn sweep(&self, from: Vec3, motion: Vec3) -> Option<Hit> {
        let hits = self.pieces.iter().filter_map(|piece| self.sweep_piece(piece, from, motion));
        hits.min_by(|a, b| a.fraction.total_cmp(&b.fraction))
    }

    /// The distance to a convex piece is convex along a line, so Newton's method walks up to the first
    /// touch and can never pass it, at any speed.
    fn sweep_piece(&self, piece: &Piece, from: Vec3, motion: Vec3) -> Option<Hit> {
        let mut gap = self.gap(piece, from);
        // A capsule that is already squeezed may move along the piece, but no deeper.
        let limit = (SKIN - SLOP).min(gap.distance - SLOP / 4.0);
        let (mut time, mut closing) = (0.0, -gap.normal.dot(motion));
        for _ in 0..16 {
            if closing <= 0.0 || gap.distance - closing * (1.0 - time) >= limit {
                return None;
            }
            if gap.distance <= limit + SLOP / 8.0 {
                break;
            }
            time += (gap.distance - limit) / closing;
            gap = self.gap(piece, from + motion * time);
            closing = -gap.normal.dot(motion);
        }
        let fraction = (time - (SKIN - gap.distance) / closing).clamp(0.0, 1.0);
        (closing > 0.0).then_some(Hit { fraction, normal: gap.normal })
    }

    /// `from + motion`, or as far along it as is free.
    pub(super) fn travel(&self, from: Vec3, motion: Vec3) -> Vec3 {
        from + motion * self.sweep(from, motion).map_or(1.0, |hit| hit.fraction)
    }

    /// What holds the capsule up at `at`: a surface that is level enough, or failing that the edge of
    /// one, at most `step_height` above the capsule's bottom.
    pub(super) fn support(&self, at: Vec3, floor_cos: f32, step_height: f32) -> Option<Support> {
        let mut edge = None;
        for piece in &self.pieces {
            let Gap { distance, normal } = self.gap(piece, at);
            if distance > TOUCHING || normal.y < 0.02 {
                continue;
            }
            let point = at - normal * (self.radius + distance);
            if normal.y >= floor_cos {
                return Some(Support { height: point.y, is_level: true });
            }
            if point.y - (at.y - self.radius) <= step_height
                && self.is_edge_of_floor(point, normal, floor_cos)
            {
                edge = Some(Support { height: point.y, is_level: false });
            }
        }
        edge
    }

    fn is_edge_of_floor(&self, point: Vec3, normal: Vec3, floor_cos: f32) -> bool {
        let inward = -normal.with_y(0.0).normalize_or_zero();
        let probe = point + inward * EDGE_PROBE.x + Vec3::Y * EDGE_PROBE.y;
        let gaps = self.pieces.iter().map(|piece| piece.gap(probe, 0.0));
        let nearest = gaps.min_by(|a, b| a.distance.total_cmp(&b.distance));
        nearest.is_some_and(|gap| gap.distance > 0.0 && gap.normal.y >= floor_cos)
    }
}
