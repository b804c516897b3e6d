//! The pieces within reach of one short move, and a shape's sweeps and contacts among them.
//!
//! Positions are those of the bottom of the shape's core, measured from where it started.
//! The shape rests [`SKIN`] away from everything.

use crate::base::EntityId;
use std::cell::{Cell, RefCell};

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

/// The direction of a gap is not exact when the core is nearer than this.
const LEAST_TRUSTED: f32 = 0.01;

/// Those that a move among triangles seldom exceeds.
const MANY_PIECES: usize = 32;

/// How many of the last searches are looked through before another is made.
const MAX_RECALLED: usize = 64;

/// A shape that is inside this many others only walks out of them, so it need not know of more.
const MAX_OVERLAPPED: usize = 12;

pub(crate) struct SweepHit {
    /// The share of the motion that is free.
    pub fraction: f32,
    pub normal: Vec3,
    pub collider: Option<u32>,
    /// Which of the pieces it is.
    pub index: usize,
}

/// What a shape stands on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Support {
    /// Where the shape is.
    at: Vec3,
    /// The point of contact.
    pub point: Vec3,
    /// Too steep for a floor when the shape hangs on the edge of a step.
    pub normal: Vec3,
    pub collider: Option<u32>,
    pub owner: EntityId,
}

/// One piece, as one of the body's shapes meets it.
struct Near<'a> {
    piece: Piece<'a>,
    /// `None` for terrain or a character.
    collider: Option<u32>,
    owner: EntityId,
    /// With the bottom of its core, measured from that of the first shape's.
    shape: (Vec3, &'a CharacterShape),
    is_one_sided: bool,
    /// Where the shape was when a triangle was last measured, and the gap there.
    last: Cell<Option<(Vec3, Gap)>>,
}

impl Near<'_> {
    fn gap(&self, at: Vec3) -> Gap {
        if let Some((_, gap)) = self.last.get().filter(|it| it.0 == at) {
            return gap;
        }
        let gap = self.piece.gap(at + self.shape.0, self.shape.1);
        let gap = Gap { distance: gap.distance - self.shape.1.radius, ..gap };
        if matches!(self.piece, Piece::Ground(_) | Piece::Triangle(_)) {
            self.last.set(Some((at, gap)));
        }
        gap
    }

    /// Whether the last measure shows that the gap is wider than `width` all along a line. The distance to a convex piece is convex, so
    /// it never falls below its tangent.
    #[inline]
    fn is_beyond(&self, width: f32, ends: [Vec3; 2]) -> bool {
        self.last.get().is_some_and(|(at, Gap { distance, normal })| {
            let [first, second] = ends.map(|it| distance + normal.dot(it - at));
            distance + self.shape.1.radius > LEAST_TRUSTED && first.min(second) > width + SLOP / 2.0
        })
    }

    /// For a one-sided triangle: the way that it faces, and how far in front of it the middle of the shape starts.
    fn facing(&self) -> Option<(Vec3, f32)> {
        let Piece::Triangle(triangle) = self.is_one_sided.then_some(&self.piece)? else { return None };
        let (front, (base, shape)) = (-triangle.normal()?, self.shape);
        Some((front, front.dot(base + Vec3::Y * shape.length / 2.0 - triangle.a)))
    }

    /// A shape that is beside a triangle, and reaches past its plane, still meets its edge.
    fn is_met_from_behind(&self) -> bool {
        let (.., shape) = self.shape;
        self.facing().filter(|it| it.1 < 0.0).is_some_and(|(front, ahead)| {
            let extent = front.xz().length() * shape.reach + front.y.abs() * shape.height() / 2.0;
            let reaches_past = ahead + extent > SKIN && self.gap(Vec3::ZERO).normal.dot(front) > -0.9;
            !reaches_past || self.gap(Vec3::ZERO).distance < 0.0
        })
    }
}

pub(crate) struct Surroundings<'a> {
    /// The global position that all else is measured from.
    pub origin: Vec3,
    pieces: SmallVec<[Near<'a>; 4]>,
    /// Upright height fields, which take no part in sweeps until they are unfolded into triangles.
    fields: SmallVec<[Found<'a>; 2]>,
    bounds: Aabb,
    shape: &'a CharacterShape,
    /// The gaps that took a search. A move asks for most of them several times.
    searched: RefCell<Vec<(SearchKey, Gap)>>,
}

/// Where the shape was, the piece's pose and shape, and which of the body's shapes it was.
type SearchKey = (Vec3, Pose, *const (), *const CharacterShape);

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
        let bounds = Aabb::new(-reach, reach + Vec3::Y * (shape.length + shape.overhang));
        let mut around = Self {
            origin,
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
                    for (offset, shape) in
                        std::iter::once((Vec3::ZERO, &other.shape)).chain(other.shape.extras())
                    {
                        around.push(
                            Piece::Character { base: base + offset, shape, apart },
                            None,
                            other.owner,
                            false,
                        );
                    }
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
        let (bounds, is_line) = (self.bounds, self.shape.is_line());
        Piece::collect(found, bounds, |piece| {
            piece.trim(bounds, is_line, |piece| {
                self.push(piece, found.collider, found.owner, found.part.is_one_sided)
            });
        });
    }

    fn push(&mut self, piece: Piece<'a>, collider: Option<u32>, owner: EntityId, is_one_sided: bool) {
        for shape in std::iter::once((Vec3::ZERO, self.shape)).chain(self.shape.extras()) {
            let near = Near { piece, collider, owner, shape, is_one_sided, last: Cell::new(None) };
            if !near.is_met_from_behind() {
                if self.pieces.len() == self.pieces.inline_size() {
                    self.pieces.grow(MANY_PIECES);
                }
                self.pieces.push(near);
            }
        }
    }

    /// Drops the one-sided triangles that the shape is on its way through.
    pub(crate) fn forget_passed(&mut self, motion: Vec3) {
        let is_leaving = |near: &Near| {
            near.facing()
                .is_some_and(|(front, _)| front.dot(motion) > 0.0 && (front.y < 0.1 || motion.y > 0.0))
        };
        let is_passed =
            |near: &Near| near.is_one_sided && near.gap(Vec3::ZERO).distance < SKIN && is_leaving(near);
        if self.pieces.iter().any(is_passed) {
            self.pieces.retain(|near| !is_passed(near));
        }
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

    /// The height at which an upright capsule over `point` rests on the folded fields, and what it then stands on.
    pub(crate) fn rest(&self, point: Vec2) -> Option<(f32, Support)> {
        let on = |found: &Found| {
            let (local, radius) =
                (found.pose.inverse_transform_point(point.extend(0.0).xzy()), self.shape.radius + SKIN);
            let Rest { height, normal } =
                field::rest(found.part.shape.as_heightfield()?, found.part.lean, local.xz(), radius)?;
            let (height, normal) =
                (height + found.pose.translation.y, (found.pose.rotation * normal).with_y(normal.y));
            let at = Vec3::new(point.x, height, point.y);
            Some((
                height,
                Support {
                    at,
                    point: at - normal * radius,
                    normal,
                    collider: found.collider,
                    owner: found.owner,
                },
            ))
        };
        let fields = self.fields.iter().filter(|_| self.shape.is_line());
        fields.filter_map(on).max_by(|a, b| a.0.total_cmp(&b.0))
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
            && self.pieces.iter().all(|near| match near.piece {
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
                [Near { piece: Piece::Plane { normal, .. }, .. }] => *normal == Vec3::Y,
                [Near { piece: Piece::UprightBox { pose, half }, .. }] => {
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
        let heights = self.pieces.iter().filter_map(|near| near.piece.ground_height(Vec2::ZERO));
        heights.reduce(f32::max).filter(|&height| height > 0.0)
    }

    /// Drops the pieces of a collider, or with `None` those of the terrain.
    pub(crate) fn forget(&mut self, unwanted: Option<u32>) {
        self.pieces.retain(|near| near.collider != unwanted || near.piece.is_character());
    }

    fn gap(&self, near: &Near, at: Vec3) -> Gap {
        match near.piece {
            Piece::Convex { pose, shape } => {
                self.search(near, (at, pose, std::ptr::from_ref(shape).cast(), near.shape.1))
            }
            _ => near.gap(at),
        }
    }

    #[inline(never)]
    fn search(&self, near: &Near, key: SearchKey) -> Gap {
        let mut searched = self.searched.borrow_mut();
        searched.iter().rev().take(MAX_RECALLED).find(|it| it.0 == key).map(|it| it.1).unwrap_or_else(|| {
            let gap = near.gap(key.0);
            searched.reserve(MAX_RECALLED / 4);
            searched.push((key, gap));
            gap
        })
    }

    pub(crate) fn gaps(&self, at: Vec3) -> impl Iterator<Item = Gap> {
        self.pieces.iter().map(move |near| self.gap(near, at))
    }

    /// The gaps at the start, but that those to things overhead are taken from `drop` metres lower.
    pub(crate) fn gaps_lowered(&self, drop: f32) -> impl Iterator<Item = Gap> {
        let gaps = self.pieces.iter().zip(self.gaps(Vec3::ZERO));
        gaps.map(
            move |(near, gap)| if gap.normal.y < -0.05 { self.gap(near, Vec3::NEG_Y * drop) } else { gap },
        )
    }

    /// The index of each piece that the shape starts in, and the way out of it.
    pub(crate) fn overlaps(&self) -> impl Iterator<Item = (usize, Vec3)> {
        self.gaps(Vec3::ZERO)
            .enumerate()
            .filter(|(_, gap)| gap.distance < 0.0)
            .map(|(index, gap)| (index, gap.normal))
    }

    /// The owner of a piece that the shape touches from `at`, and the point at which it does.
    pub(crate) fn touch(&self, index: usize, at: Vec3, normal: Vec3) -> (EntityId, Vec3) {
        let Near { ref piece, owner, shape: (offset, shape), .. } = self.pieces[index];
        let height = shape.length * (0.5 - 100.0 * normal.y).clamp(0.0, 1.0);
        let reach = if shape.core.is_some() { shape.reach * normal.xz().length() } else { 0.0 };
        let guess = at + offset + Vec3::Y * height - normal * shape.radius.max(reach);
        let gap = piece.gap_to_point(guess);
        (owner, if piece.is_character() { guess } else { guess - gap.normal * gap.distance })
    }

    /// The walk that takes the shape out of the characters that it overlaps.
    pub(crate) fn parting(&self) -> Vec3 {
        let gaps =
            self.pieces.iter().filter(|near| near.piece.is_character()).map(|near| near.gap(Vec3::ZERO));
        gaps.filter(|gap| gap.distance < 0.0).map(|gap| gap.normal * (SKIN - gap.distance)).sum()
    }

    /// Keeps only what the shape is on the right side of.
    pub(crate) fn forget_overlapped(&mut self) {
        self.pieces.retain(|near| near.gap(Vec3::ZERO).distance > -10.0 * SKIN);
    }

    pub(crate) fn forget_characters(&mut self) {
        self.pieces.retain(|near| !near.piece.is_character());
    }

    /// The push that takes the shape out of what it overlaps most, if anything. Out of a floor it goes
    /// straight up, so that standing on a slope never creeps.
    pub(crate) fn push_out(&self, floor_cos: f32, pushes: impl Fn(u32) -> bool) -> Option<Vec3> {
        let level =
            self.pieces.iter().filter(|near| !near.piece.is_character() && near.collider.is_none_or(&pushes));
        let overlaps =
            level.map(|near| self.gap(near, Vec3::ZERO)).filter(|gap| gap.distance < SKIN - SLOP / 2.0);
        let Gap { distance, normal } = overlaps.min_by(|a, b| a.distance.total_cmp(&b.distance))?;
        Some(if normal.y >= floor_cos.max(0.5) { Vec3::Y / normal.y } else { normal } * (SKIN - distance))
    }

    pub(crate) fn sweep(&self, from: Vec3, motion: Vec3) -> Option<SweepHit> {
        let mut first: Option<SweepHit> = None;
        // What it stands on usually ends a drop at once, and then the rest need no measure.
        let width = |near: &Near| near.last.get().map_or(f32::INFINITY, |it| it.1.distance);
        let nearest = (0..self.pieces.len())
            .reduce(|a, b| if width(&self.pieces[b]) < width(&self.pieces[a]) { b } else { a })?;
        for index in std::iter::once(nearest).chain((0..self.pieces.len()).filter(|&it| it != nearest)) {
            let (near, best) =
                (&self.pieces[index], first.as_ref().map_or((1.0, usize::MAX), |it| (it.fraction, it.index)));
            if !near.is_beyond(SKIN, [from, from + motion * best.0])
                && let Some((fraction, normal)) = self.sweep_piece(near, from, motion)
                && (fraction, index) < best
            {
                first = Some(SweepHit { fraction, normal, collider: near.collider, index });
            }
        }
        first
    }

    /// The distance to a convex piece is convex along a line, so Newton's method walks up to the first
    /// touch and can never pass it, at any speed.
    fn sweep_piece(&self, near: &Near, from: Vec3, motion: Vec3) -> Option<(f32, Vec3)> {
        let mut gap = self.gap(near, from);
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
            gap = self.gap(near, from + motion * time);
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
        let within_touch = self.pieces.iter().filter(|near| !near.is_beyond(TOUCHING, [at; 2]));
        for near @ &Near { ref piece, collider, owner, shape: (offset, shape), .. } in within_touch {
            let Gap { distance, normal } = self.gap(near, at);
            if distance > TOUCHING || normal.y < 0.02 {
                continue;
            }
            let point = match shape.core.as_ref().filter(|_| !piece.is_character()) {
                Some((pose, core)) => {
                    piece.gap_to_shape(Pose::from_translation(at + offset) * *pose, &**core).1
                }
                None => at + offset - normal * (shape.radius + distance),
            };
            let support = Some(Support { at, point, normal, collider, owner });
            // A seam in a slope that is just too steep leans a little more upright than the face that is really touched.
            let hides = |face: Gap| {
                face.normal.y < floor_cos
                    && face.distance < distance - 1e-5
                    && face.normal.dot(normal) > 0.985
            };
            if normal.y >= floor_cos && !(normal.y < floor_cos + 0.12 && self.gaps(at).any(hides)) {
                return support;
            }
            if point.y - (at.y - radius) <= step_height
                && self.floor_behind(at, point, normal, floor_cos).is_some()
            {
                edge = support;
            }
        }
        edge
    }

    /// The normal of the floor that holds the shape up. The contact's own leans when a round foot is on an edge.
    pub(crate) fn floor_normal(&self, Support { at, point, normal, .. }: Support, floor_cos: f32) -> Vec3 {
        let may_be_edge = normal.y < 0.9999 && self.fields.is_empty();
        let behind = may_be_edge.then(|| self.floor_behind(at, point, normal, floor_cos)).flatten();
        behind.unwrap_or(if normal.y >= floor_cos { normal } else { Vec3::Y })
    }

    /// The normal of the surface just past an edge, if that is a floor.
    fn floor_behind(&self, at: Vec3, point: Vec3, normal: Vec3, floor_cos: f32) -> Option<Vec3> {
        let inward = -normal.with_y(0.0).normalize_or_zero();
        let probe = point + inward * EDGE_PROBE.x + Vec3::Y * EDGE_PROBE.y;
        // The point of contact is nearer to the probe than any piece that the shape is well clear of.
        let near =
            self.pieces.iter().filter(|near| !near.is_beyond(EDGE_PROBE.length() * 2.0 + TOUCHING, [at; 2]));
        let gaps = near.map(|near| near.piece.gap_to_line(probe, 0.0));
        let nearest = gaps.min_by(|a, b| a.distance.total_cmp(&b.distance));
        nearest.filter(|gap| gap.distance > 0.0 && gap.normal.y >= floor_cos).map(|gap| gap.normal)
    }
}
