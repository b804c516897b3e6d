//! What a level tells pathfinding that its colliders do not: places that cost more or less, and ways that are not walks.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::traveller::Traveller;
use crate::base::EntityId;
use crate::base::hash::{derive, fold};
use crate::collision::Shape;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum LinkKind {
    Walk,
    Jump,
    Drop,
    Ladder,
    Door,
}

/// A way between two places that the level's author has given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PathLink {
    pub owner: EntityId,
    pub kind: LinkKind,
    pub ends: [Vec3; 2],
    /// For a ladder or a door, the unit vector through it from the first end. A body's ends are that much farther apart.
    pub through: Vec2,
    /// The widest and the tallest body that fits, in metres.
    pub opening: Vec2,
    /// Times its length.
    pub cost: f32,
    pub is_two_way: bool,
    /// The layers of the bodies that may take it.
    pub mask: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AreaEffect {
    /// Of a metre in it. Nothing enters one that is infinite.
    Cost(f32),
    /// With the height of its surface.
    Water(f32),
}

#[derive(Clone)]
pub struct PathArea {
    /// In global space.
    pub shape: Arc<Shape>,
    pub effect: AreaEffect,
    /// The layers of the bodies that it counts for.
    pub mask: u32,
}

#[derive(Clone, Default)]
pub struct PathMarkup {
    pub areas: Vec<PathArea>,
    pub links: Vec<PathLink>,
}

/// An area's or a link's fingerprint, and the corners of a box round it.
pub(super) type Mark = (u64, Vec3, Vec3);

/// How high a given jump between two places rises, in metres.
pub(super) fn apex_of(offset: Vec3) -> f32 {
    offset.y.max(0.0) + (offset.xz().length() / 4.0).max(0.3)
}

impl PathLink {
    /// For a door that stands on the origin of `transform`, across its z.
    pub fn through_door(owner: EntityId, transform: glam::Affine3A, size: Vec2) -> Option<Self> {
        /// From the door to each end, in metres.
        const STANDOFF: f32 = 0.15;
        let (foot, axes) = (Vec3::from(transform.translation), transform.matrix3);
        let through = axes.z_axis.xz().try_normalize()?;
        let standoff = (through * STANDOFF).extend(0.0).xzy();
        Some(Self {
            owner,
            kind: LinkKind::Door,
            ends: [foot - standoff, foot + standoff],
            through,
            opening: size * Vec2::new(axes.x_axis.length(), axes.y_axis.length()),
            cost: 1.0,
            is_two_way: true,
            mask: u32::MAX,
        })
    }

    /// Pairs of points: its way, with an arrowhead at each end that it leads to.
    pub fn outline(&self) -> Vec<Vec3> {
        const PIECES: usize = 16;
        let [from, to] = self.ends;
        let bulge = if self.kind == LinkKind::Jump {
            4.0 * apex_of(to - from) - 2.0 * (to.y - from.y).max(0.0)
        } else {
            0.0
        };
        let at = |piece: usize| {
            let share = piece as f32 / PIECES as f32;
            from.lerp(to, share) + Vec3::Y * bulge * share * (1.0 - share)
        };
        let head = |(tip, back): (Vec3, Vec3)| {
            let way = (back - tip).normalize_or_zero() * 0.4;
            [tip, tip + way + way.cross(Vec3::Y), tip, tip + way - way.cross(Vec3::Y)]
        };
        let heads = [(to, at(PIECES - 1)), (from, at(1))].into_iter().take(1 + usize::from(self.is_two_way));
        (0..PIECES).flat_map(|piece| [at(piece), at(piece + 1)]).chain(heads.flat_map(head)).collect()
    }

    /// `None` if it is not for this body.
    pub(super) fn ends_for(&self, traveller: &Traveller) -> Option<[Vec3; 2]> {
        let is_able = match self.kind {
            LinkKind::Door => traveller.can_open_doors,
            LinkKind::Ladder => traveller.can_climb,
            _ => !traveller.is_flying,
        };
        let fits = 2.0 * traveller.radius < self.opening.x && traveller.height < self.opening.y;
        let room = (self.through * 1.25 * traveller.radius).extend(0.0).xzy();
        (is_able && fits && self.mask & traveller.layer != 0)
            .then_some([self.ends[0] - room, self.ends[1] + room])
    }
}

impl PathMarkup {
    /// In order. Places are rounded, so that what creeps, such as rising water, is not a change on every tick.
    pub(super) fn marks(&self) -> Vec<Mark> {
        let mark = |seed: u64, corners: [Vec3; 2], numbers: [f32; 4]| {
            let rounded = corners.iter().flat_map(|it| (*it * 8.0).round().to_array());
            (fold(fold(seed, rounded), numbers), corners[0].min(corners[1]), corners[0].max(corners[1]))
        };
        let areas = self.areas.iter().filter_map(|area| {
            let cost = if let AreaEffect::Cost(cost) = area.effect { cost } else { -1.0 };
            area.shape.bounds().map(|it| mark(area.mask.into(), [it.mins, it.maxs], [cost, 0.0, 0.0, 0.0]))
        });
        let links = self.links.iter().map(|it| {
            let seed = derive(it.owner, u64::from(it.mask) << 8 | it.kind as u64);
            mark(seed, it.ends, [it.cost, it.is_two_way.into(), it.opening.x, it.opening.y])
        });
        let mut marks: Vec<Mark> = areas.chain(links).collect();
        marks.sort_unstable_by_key(|it| it.0);
        marks
    }

    /// The least that a metre can cost a body.
    pub(super) fn least_cost(&self, traveller: &Traveller) -> f32 {
        let costs =
            self.areas.iter().filter(|it| it.mask & traveller.layer != 0).filter_map(|it| match it.effect {
                AreaEffect::Cost(cost) => Some(cost),
                AreaEffect::Water(_) => None,
            });
        costs.chain(traveller.water_costs).chain([traveller.road_cost]).fold(1.0, f32::min)
    }

    /// The areas that count for a body within a rectangle.
    pub(super) fn areas_in(&self, [low, high]: [Vec2; 2], layer: u32) -> Vec<PathArea> {
        let touches = |area: &PathArea| {
            area.shape
                .bounds()
                .is_some_and(|it| it.mins.xz().cmple(high).all() && it.maxs.xz().cmpge(low).all())
        };
        self.areas.iter().filter(|it| it.mask & layer != 0 && touches(it)).cloned().collect()
    }
}
