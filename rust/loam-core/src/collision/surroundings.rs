//! The pieces within reach of one short move, and a shape's sweeps and contacts among them.
//!
//! Positions are those of the bottom of the shape's core, measured from where it started.
//! The shape rests [`SKIN`] away from everything.

use std::cell::RefCell;

use glam::{Vec2, Vec3, Vec3Swizzles};
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::math::Pose;
use smallvec::SmallVec;

use super::character_shape::CharacterShape;
use super::field::{self, Rest};
use super::piece::{Gap, Piece, is_upright};
use super::world::{CollisionWorld, Found};
use super::{CharacterColliderId, QueryFilter};

pub(crate) const SKIN: f32 = 0.002;

/// A sweep may cut this far into the skin, which lets it pass the seams of a flat wall or floor.
const SLOP: f32 = 0.001;

/// Contacts within this distance can hold the shape up.
const TOUCHING: f32 = 2.0 * SKIN;

/// Where the surface behind an edge is looked at: this far in from the edge, and this far above it.
const EDGE_PROBE: Vec2 = Vec2::new(0.03, 0.04);

/// How many of the last searches are looked through before another is made.
const MAX_RECALLED: usize = 64;

/// A shape that is inside this many others only walks out of them, so it need not know of more.
const MAX_OVERLAPPED: usize = 12;

pub(crate) struct SweepHit {
    /// The share of the motion that is free.
    pub fraction: f32,
    pub normal: Vec3,
    pub collider: Option<u32>,
}

/// What a shape stands on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Support {
    /// Of the point of contact.
    pub height: f32,
    /// Too steep for a floor when the shape hangs on the edge of a step.
    pub normal: Vec3,
    pub collider: Option<u32>,
}

pub(crate) struct Surroundings<'a> {
    /// Each with its collider, unless it is terrain or a character.
    pieces: SmallVec<[(Piece<'a>, Option<u32>); 4]>,
    /// Upright height fields, which take no part in sweeps until they are unfolded into triangles.
    fields: SmallVec<[Found<'a>; 2]>,
    bounds: Aabb,
    shape: &'a CharacterShape,
    searched: RefCell<Vec<Searched>>,
}

/// A gap that took a search: where the shape was, and the piece's pose and shape. A move asks for most of them several times.
type Searched = ((Vec3, Pose, *const ()), Gap);

impl<'a> Surroundings<'a> {
    /// Everything that a shape can touch after its `feet` move by up to `reach` along each axis. Only a
    /// character with a character collider of its `own` meets those of others.
    pub(crate) fn gather(
        world: &'a CollisionWorld,
        feet: Vec3,
        shape: &'a CharacterShape,
        reach: Vec3,
        filter: QueryFilter,
        own: Option<&CharacterColliderId>,
    ) -> Self {
        let origin = feet + Vec3::Y * shape.radius;
        let reach = reach + Vec3::new(shape.reach, shape.radius, shape.reach) + EDGE_PROBE.max_element();
        let bounds = Aabb::new(-reach, reach + Vec3::Y * shape.length);
        let mut around = Self {
            pieces: SmallVec::new(),
            fields: SmallVec::new(),
            bounds,
            shape,
            searched: RefCell::default(),
        };
        world.parts_in(origin, bounds, filter, |found| {
            if found.part.steepest.is_some() && is_upright(found.pose) {
                around.fields.push(found);
            } else {
                around.add(found);
            }
        });
        if let Some(own) = own {
            let mut overlapped = 0;
            let own_serial = world.character_colliders[own.0 as usize].serial;
            for (_, other) in world
                .character_colliders_in(bounds.translated(origin), filter)
                .filter(|(index, _)| *index != own.0)
            {
                let base = other.feet - origin + Vec3::Y * other.shape.radius;
                if base.xz().abs().max_element() < reach.x + other.shape.reach {
                    let apart = Vec3::new(0.8, 0.0, 0.6) * if other.serial < own_serial { 1.0 } else { -1.0 };
                    around.pieces.push((Piece::Character { base, shape: &other.shape, apart }, None));
                    overlapped += usize::from(base.length() < 0.9 * (shape.radius + other.shape.radius));
                }
                if overlapped == MAX_OVERLAPPED {
                    break;
                }
            }
        }
        around
    }

    fn add(&mut self, found: Found<'a>) {
        Piece::collect(found, self.bounds, |piece| self.pieces.push((piece, found.collider)));
    }

    pub(crate) fn unfold_fields(&mut self) {
        self.unfold_fields_steeper_than(-1.0);
    }

    /// Drops the other fields.
    pub(crate) fn unfold_fields_steeper_than(&mut self, tangent: f32) {
        while let Some(found) = self.fields.pop() {
            if found.part.steepest > Some(tangent) {
                self.add(found);
            }
        }
    }

    /// Where an upright capsule over `point` rests on the folded fields, and on whose.
    pub(crate) fn rest(&self, point: Vec2) -> Option<(Rest, Option<u32>)> {
        let on = |found: &Found| {
            let local = found.pose.inverse_transform_point(point.extend(0.0).xzy());
            let rest = field::rest(found.part.shape.as_heightfield()?, local.xz(), self.shape.radius + SKIN)?;
            Some((Rest { height: rest.height + found.pose.translation.y, ..rest }, found.collider))
        };
        let fields = self.fields.iter().filter(|_| self.shape.core.is_none());
        fields.filter_map(on).max_by(|a, b| a.0.height.total_cmp(&b.0.height))
    }

    /// Whether there is nothing but folded fields.
    pub(crate) fn is_bare(&self) -> bool {
        self.pieces.is_empty()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.pieces.is_empty() && self.fields.is_empty()
    }

    /// Whether everything is either a slope within `floor_tan`, or no higher than the feet.
    pub(crate) fn is_all_ground(&self, floor_tan: f32) -> bool {
        let feet = -self.shape.radius;
        self.fields.iter().all(|found| found.part.steepest <= Some(floor_tan))
            && self.pieces.iter().all(|(piece, _)| match piece {
                Piece::UprightBox { pose, half } => pose.translation.y + half.y <= feet,
                Piece::Triangle(triangle) => triangle.a.y.max(triangle.b.y).max(triangle.c.y) <= feet,
                Piece::Plane { normal, .. } => normal.xz().length() <= floor_tan * normal.y,
                _ => false,
            })
    }

    /// Whether there is only one piece, which is flat and lies under all of this place.
    pub(crate) fn is_one_floor(&self) -> bool {
        self.fields.is_empty()
            && match &self.pieces[..] {
                [(Piece::Plane { normal, .. }, _)] => *normal == Vec3::Y,
                [(Piece::UprightBox { pose, half }, _)] => {
                    let from_edges = half.xz() - pose.inverse_transform_point(Vec3::ZERO).xz().abs();
                    from_edges.min_element() > self.bounds.maxs.xz().length()
                }
                _ => false,
            }
    }

    pub(crate) fn is_clear(&self, at: Vec3) -> bool {
        self.gaps(at).all(|gap| gap.distance > SKIN - 1.5 * SLOP)
    }

    /// How far the terrain is above the start, if it is.
    pub(crate) fn ground_above(&self) -> Option<f32> {
        let heights = self.pieces.iter().filter_map(|(piece, _)| piece.ground_height(Vec2::ZERO));
        heights.reduce(f32::max).filter(|&height| height > 0.0)
    }

    /// Drops the pieces of a collider, or with `None` those of the terrain.
    pub(crate) fn forget(&mut self, unwanted: Option<u32>) {
        self.pieces.retain(|(piece, collider)| *collider != unwanted || piece.is_character());
    }

    fn gap(&self, piece: &Piece, at: Vec3) -> Gap {
        let gap = match piece {
            Piece::Convex { pose, shape } => {
                self.search(piece, (at, *pose, std::ptr::from_ref(*shape).cast()))
            }
            _ => piece.gap(at, self.shape),
        };
        Gap { distance: gap.distance - self.shape.radius, ..gap }
    }

    #[inline(never)]
    fn search(&self, piece: &Piece, key: (Vec3, Pose, *const ())) -> Gap {
        let mut searched = self.searched.borrow_mut();
        searched.iter().rev().take(MAX_RECALLED).find(|it| it.0 == key).map(|it| it.1).unwrap_or_else(|| {
            let gap = piece.gap(key.0, self.shape);
            searched.reserve(MAX_RECALLED / 4);
            searched.push((key, gap));
            gap
        })
    }

    pub(crate) fn gaps(&self, at: Vec3) -> impl Iterator<Item = Gap> {
        self.pieces.iter().map(move |(piece, _)| self.gap(piece, at))
    }

    /// The walk that takes the shape out of the characters that it overlaps.
    pub(crate) fn parting(&self) -> Vec3 {
        let gaps = self
            .pieces
            .iter()
            .filter(|(piece, _)| piece.is_character())
            .map(|(piece, _)| self.gap(piece, Vec3::ZERO));
        gaps.filter(|gap| gap.distance < 0.0).map(|gap| gap.normal * (SKIN - gap.distance)).sum()
    }

    /// Keeps only what the shape is on the right side of.
    pub(crate) fn forget_overlapped(&mut self) {
        let shape = self.shape;
        self.pieces.retain(|(piece, _)| piece.gap(Vec3::ZERO, shape).distance > shape.radius - 10.0 * SKIN);
    }

    pub(crate) fn forget_characters(&mut self) {
        self.pieces.retain(|(piece, _)| !piece.is_character());
    }

    /// The push that takes the shape out of what it overlaps most, if anything. Out of a floor it goes
    /// straight up, so that standing on a slope never creeps.
    pub(crate) fn push_out(&self, floor_cos: f32, pushes: impl Fn(u32) -> bool) -> Option<Vec3> {
        let level = self
            .pieces
            .iter()
            .filter(|(piece, collider)| !piece.is_character() && collider.is_none_or(&pushes));
        let overlaps = level
            .map(|(piece, _)| self.gap(piece, Vec3::ZERO))
            .filter(|gap| gap.distance < SKIN - SLOP / 2.0);
        let Gap { distance, normal } = overlaps.min_by(|a, b| a.distance.total_cmp(&b.distance))?;
        Some(if normal.y >= floor_cos.max(0.5) { Vec3::Y / normal.y } else { normal } * (SKIN - distance))
    }

    pub(crate) fn sweep(&self, from: Vec3, motion: Vec3) -> Option<SweepHit> {
        let hit = |(piece, collider): &(Piece, _)| {
            let (fraction, normal) = self.sweep_piece(piece, from, motion)?;
            Some(SweepHit { fraction, normal, collider: *collider })
        };
        self.pieces.iter().filter_map(hit).min_by(|a, b| a.fraction.total_cmp(&b.fraction))
    }

    /// The distance to a convex piece is convex along a line, so Newton's method walks up to the first
    /// touch and can never pass it, at any speed.
    fn sweep_piece(&self, piece: &Piece, from: Vec3, motion: Vec3) -> Option<(f32, Vec3)> {
        let mut gap = self.gap(piece, from);
        // A shape that is already squeezed may move along the piece, but no deeper.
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
        (closing > 0.0).then_some((fraction, gap.normal))
    }

    /// `from + motion`, or as far along it as is free.
    pub(crate) fn travel(&self, from: Vec3, motion: Vec3) -> Vec3 {
        from + motion * self.sweep(from, motion).map_or(1.0, |hit| hit.fraction)
    }

    /// What holds the shape up at `at`: a surface that is level enough, or failing that the edge of
    /// one, at most `step_height` above the shape's bottom.
    pub(crate) fn support(&self, at: Vec3, floor_cos: f32, step_height: f32) -> Option<Support> {
        let mut edge = None;
        let radius = self.shape.radius;
        for &(ref piece, collider) in &self.pieces {
            let Gap { distance, normal } = self.gap(piece, at);
            if distance > TOUCHING || normal.y < 0.02 {
                continue;
            }
            let point = match &self.shape.core {
                Some((pose, core)) => piece.gap_to_shape(Pose::from_translation(at) * *pose, &**core).1,
                None => at - normal * (radius + distance),
            };
            let support = Some(Support { height: point.y, normal, collider });
            if normal.y >= floor_cos {
                return support;
            }
            if point.y - (at.y - radius) <= step_height && self.is_edge_of_floor(point, normal, floor_cos) {
                edge = support;
            }
        }
        edge
    }

    fn is_edge_of_floor(&self, point: Vec3, normal: Vec3, floor_cos: f32) -> bool {
        let inward = -normal.with_y(0.0).normalize_or_zero();
        let probe = point + inward * EDGE_PROBE.x + Vec3::Y * EDGE_PROBE.y;
        let gaps = self.pieces.iter().map(|(piece, _)| piece.gap_to_line(probe, 0.0));
        let nearest = gaps.min_by(|a, b| a.distance.total_cmp(&b.distance));
        nearest.is_some_and(|gap| gap.distance > 0.0 && gap.normal.y >= floor_cos)
    }
}
