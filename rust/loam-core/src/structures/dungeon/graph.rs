//! What a game asks of a plan: which room a point is in, what joins what, and where the doorways are. Points are in the plan's space.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::{Affine3A, DVec2, Mat3, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashSet;

use super::claims::{self, Claims};
use super::layout::{self, Area, Block, Height, SLAB};
use super::rect::Rect;
use super::{Cutaway, Plan, PlanError, Side};

/// A room that is this much higher than the lowest of a floor begins the next.
pub(super) const STOREY: Height = 2500;

/// A point may be this far into a floor, and still be in its room.
const SUNK: Height = SLAB / 2;

/// Where a door stands. Its origin is on the floor, its width runs along x, and its +z faces the outside or the earlier room.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Opening {
    pub transform: Affine3A,
    /// Its width and height.
    pub size: Vec2,
}

/// What breaks up one area's floor.
#[derive(Clone, Default)]
pub(super) struct Features {
    pub pits: Vec<Rect>,
    pub stairwells: Vec<Rect>,
    pub pillars: Vec<Block>,
    pub ramps: Vec<Rect>,
    /// Its pits, and the stairwells over it.
    wells: Vec<Block>,
}

impl Features {
    pub fn holes(&self) -> impl Iterator<Item = &Rect> {
        self.pits.iter().chain(&self.stairwells)
    }
}

pub struct RoomGraph {
    pub(super) plan: Arc<Plan>,
    pub(super) areas: Vec<Area>,
    pub(super) claims: Claims,
    pub(super) features: Vec<Features>,
    /// The level at which each floor begins, from the lowest.
    floors: Vec<Height>,
}

/// At the origin, with its +z towards a side.
pub(super) fn facing(side: Side) -> Mat3 {
    let back = side.direction().extend(0).xzy().as_vec3();
    Mat3::from_cols(Vec3::Y.cross(back), Vec3::Y, back)
}

pub(super) fn metres(height: Height) -> f32 {
    (f64::from(height) / 1000.0) as f32
}

impl RoomGraph {
    pub fn new(plan: Arc<Plan>) -> Result<Self, Vec<PlanError>> {
        let layout = layout::lay_out(&plan, &[])?;
        let claims = claims::claim_cells(&layout, &Default::default())?;
        let (mut features, mut near) = (vec![Features::default(); layout.areas.len()], Vec::new());
        for well in &claims.wells {
            let Features { pits, stairwells, .. } = &mut features[well.above];
            if well.above == well.area { pits } else { stairwells }.push(well.block.rect);
            features[well.area].wells.push(well.block);
        }
        claims.pillars.iter().for_each(|&(area, block)| features[area].pillars.push(block));
        for ramp in &layout.ramps {
            claims.find(&layout.areas, ramp.rect, &mut near);
            let crossed = near
                .iter()
                .filter(|&&it| ramp.from < layout.areas[it].ceiling && ramp.to > layout.areas[it].floor);
            crossed.for_each(|&it| features[it].ramps.push(ramp.rect));
        }
        let mut floors: Vec<_> = layout.areas[..plan.rooms.len()].iter().map(|it| it.floor).collect();
        floors.sort_unstable();
        floors.dedup_by(|next, first| *next < *first + STOREY);
        let areas = layout.areas;
        Ok(Self { plan, areas, claims, features, floors })
    }

    pub fn plan(&self) -> &Arc<Plan> {
        &self.plan
    }

    pub fn room_count(&self) -> usize {
        self.plan.rooms.len()
    }

    pub(super) fn corners(&self, rect: Rect) -> [DVec2; 2] {
        [rect.low, rect.high].map(|it| it.as_dvec2() * self.plan.cell_size)
    }

    /// Rooms come first, and then doorways.
    fn area_at(&self, point: Vec3) -> Option<usize> {
        point.abs().cmplt(Vec3::splat(2.0 * layout::MAX_METRES as f32)).all().then_some(())?;
        let cell = (point.xz().as_dvec2() / self.plan.cell_size).floor().as_ivec2();
        let (y, mut near) = ((f64::from(point.y) * 1000.0).round() as Height, Vec::new());
        self.claims.find(&self.areas, Rect { low: cell, high: cell }, &mut near);
        let holds = |&index: &usize| {
            let (area, wells) = (&self.areas[index], &self.features[index].wells);
            let is_in_well = |it: &Block| it.rect.contains(cell) && (it.bottom - SUNK..it.top).contains(&y);
            self.claims.owned[index].rects.iter().any(|it| it.contains(cell))
                && ((area.floor - SUNK..area.ceiling).contains(&y) || wells.iter().any(is_in_well))
        };
        near.into_iter().filter(holds).max_by_key(|&it| self.areas[it].floor)
    }

    pub fn room_at(&self, point: Vec3) -> Option<usize> {
        self.area_at(point).filter(|&it| it < self.room_count())
    }

    pub fn doorway_at(&self, point: Vec3) -> Option<usize> {
        self.area_at(point)?.checked_sub(self.room_count())
    }

    pub(super) fn joined(&self, area: usize) -> impl Iterator<Item = usize> {
        self.claims.joined[area].iter().map(|&it| it as usize)
    }

    /// The rooms and the doorways that can be reached from an area without passing through another room, each in order.
    fn around(&self, area: usize) -> [Vec<usize>; 2] {
        let (mut seen, mut open) = (FxHashSet::from_iter([area]), vec![area]);
        while let Some(next) = open.pop() {
            open.extend(self.joined(next).filter(|&it| seen.insert(it) && it >= self.room_count()));
        }
        let mut all: Vec<_> = seen.into_iter().filter(|&it| it != area).collect();
        all.sort_unstable();
        let doorways = all.split_off(all.partition_point(|&it| it < self.room_count()));
        [all, doorways.into_iter().map(|it| it - self.room_count()).collect()]
    }

    pub fn neighbours(&self, room: usize) -> Vec<usize> {
        let [rooms, _] = self.around(room);
        rooms
    }

    /// Those that lead out of a room, with any further corridors that those lead to.
    pub fn doorways_of(&self, room: usize) -> Vec<usize> {
        let [_, doorways] = self.around(room);
        doorways
    }

    pub fn rooms_of(&self, doorway: usize) -> Vec<usize> {
        self.neighbours(self.room_count() + doorway)
    }

    /// For each area that can be reached: how many rooms are entered on the way, and the area before.
    fn spread(&self, from: usize) -> Vec<Option<(u32, usize)>> {
        let (mut found, mut open) = (vec![None; self.areas.len()], VecDeque::from([(from, 0, from)]));
        while let Some((area, distance, before)) = open.pop_front() {
            if found[area].is_none() {
                found[area] = Some((distance, before));
                for next in self.joined(area).filter(|&it| found[it].is_none()) {
                    if next < self.room_count() {
                        open.push_back((next, distance + 1, area))
                    } else {
                        open.push_front((next, distance, area))
                    }
                }
            }
        }
        found
    }

    /// To each room, in steps from one room to the next.
    pub fn distances(&self, from: usize) -> Vec<Option<u32>> {
        self.spread(from)[..self.room_count()].iter().map(|it| Some((*it)?.0)).collect()
    }

    /// The first, if several are as far.
    pub fn farthest(&self, from: usize) -> usize {
        self.distances(from).into_iter().enumerate().rev().max_by_key(|it| it.1).map_or(from, |it| it.0)
    }

    /// The fewest rooms from one to another, with both. It is empty if nothing leads there.
    pub fn path(&self, from: usize, to: usize) -> Vec<usize> {
        let found = self.spread(from);
        let areas =
            std::iter::successors(found[to].map(|_| to), |&it| Some(found[it]?.1).filter(|_| it != from));
        let mut rooms: Vec<_> = areas.filter(|&it| it < self.room_count()).collect();
        rooms.reverse();
        rooms
    }

    pub fn floor_count(&self) -> usize {
        self.floors.len()
    }

    /// From 0 for the lowest.
    pub fn floor_of(&self, room: usize) -> usize {
        self.floors.partition_point(|&it| it <= self.areas[room].floor) - 1
    }

    /// The corners of a room's air.
    pub fn bounds(&self, room: usize) -> [Vec3; 2] {
        let (Area { rect, floor, ceiling, .. }, corner) =
            (self.areas[room], |it: DVec2, y| it.as_vec2().extend(metres(y)).xzy());
        let [low, high] = self.corners(rect);
        [corner(low, floor), corner(high, ceiling)]
    }

    pub fn opening(&self, doorway: usize) -> Opening {
        let index = self.room_count() + doorway;
        let area = &self.areas[index];
        let largest =
            self.claims.owned[index].rects.iter().max_by_key(|it| it.size().as_i64vec2().element_product());
        let rect = largest.copied().unwrap_or(area.rect);
        // For each side: the share of it that is open, and the first area beyond. The outside counts as the first of all.
        let sides = Side::ALL.map(|side| {
            let (row, along) = (rect.beside(side.direction()), 1 - side.axis());
            let overlaps = self.joined(index).flat_map(|it| {
                self.claims.owned[it].rects.iter().filter_map(move |rect| Some((it, rect.overlap(row)?)))
            });
            let (open, first) = overlaps.fold((0, usize::MAX), |(open, first), (it, rect)| {
                (open + rect.size()[along], first.min(it + 1))
            });
            if area.opens == Some(side) {
                (1.0, 0)
            } else {
                ((open as f32 / row.size()[along] as f32).min(1.0), first)
            }
        });
        let score = |axis: usize| {
            let [a, b] = [sides[2 * axis].0, sides[2 * axis + 1].0];
            (a.min(b), a.max(b), rect.size()[1 - axis])
        };
        let axis = usize::from(score(1) >= score(0));
        let front = Side::ALL[2 * axis + usize::from(sides[2 * axis + 1].1 < sides[2 * axis].1)];
        let [low, high] = self.corners(rect);
        let origin = low.midpoint(high).as_vec2().extend(metres(area.floor)).xzy();
        Opening {
            transform: Affine3A::from_mat3_translation(facing(front), origin),
            size: Vec2::new((high - low)[1 - axis] as f32, metres(area.ceiling - area.floor)),
        }
    }

    /// What shows the floor that a point is on, with walls of this height in metres. `None` outside.
    pub fn cutaway(&self, point: Vec3, height: f32) -> Option<Cutaway> {
        let floor = self.areas[self.area_at(point)?].floor;
        let (own, above) = self.floors.split_at(self.floors.partition_point(|&it| it <= floor).max(1));
        let storey =
            [own[own.len() - 1].min(floor) - STOREY / 2, above.first().map_or(Height::MAX, |it| it - SUNK)];
        Some(Cutaway { floor, top: floor + (height.clamp(0.001, 1000.0) * 1000.0).round() as Height, storey })
    }

    /// Whether a point is on a floor that a cutaway leaves out. A tall room that reaches up to the one shown is shown too.
    pub fn is_cut_away(&self, cutaway: Cutaway, point: Vec3) -> bool {
        let is_shown = || self.area_at(point).is_some_and(|it| !cutaway.is_over(&self.areas[it]));
        point.y >= metres(cutaway.storey[1]) || (point.y < metres(cutaway.storey[0]) && !is_shown())
    }
}
