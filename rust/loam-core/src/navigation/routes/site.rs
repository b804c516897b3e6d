//! A rectangle of the level, indexed for one body: where that can stand, and between which places it can walk.
//!
//! The rules are the character controller's. The body's round foot rests on floors, and on edges no higher than a step. Walls
//! push it aside, so a gap that it fits is found however the gap lies.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::traveller::Traveller;
use super::work;
use crate::collision::CollisionWorld;
use crate::collision::excerpt::Excerpt;
use crate::collision::obstacle::{Obstacle, Rest};
use crate::collision::surroundings::SKIN;

/// A wall farther than this many radii from two neighbouring cells cannot reach the line between them.
const NEAR: f32 = 1.2;

/// A walk of this many radii is not looked into. A corner can reach into it by a 300th of a radius.
const FINEST: f32 = 0.16;
const MAX_HALVINGS: u32 = 6;

/// How far a walk may bend round a wall, in radii. The body is left to slide that much.
const MAX_BEND: f32 = 0.55;

const MAX_PUSHES: usize = 6;

/// The width of the index's bins, in cells.
const BIN_CELLS: f32 = 2.0;

/// A place where the body fits.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub(super) struct Footing {
    pub feet: Vec3,
    /// That of its contact with the ground.
    pub normal: Vec3,
    pub is_on_edge: bool,
    pub is_on_terrain: bool,
    /// Whether a wall keeps it off the point that was asked for.
    pub is_pushed: bool,
    /// Whether walls are near on more than one side.
    pub is_pinched: bool,
    /// The unit vector away from the nearest wall, or zero if none is near, and how far that is from its core.
    pub wall: Vec2,
    pub clearance: f32,
}

/// Where the body would rest on each obstacle that is under or over a point, lowest first.
type Rests = SmallVec<[(u32, Rest); 8]>;

pub(super) struct Site {
    pub traveller: Traveller,
    pub excerpt: Excerpt,
    corner: Vec2,
    bins: IVec2,
    /// Where each bin's obstacles begin in `members`, and one more.
    starts: Vec<u32>,
    members: Vec<u32>,
    /// What rounding needs here, in metres.
    slack: f32,
    /// Only one thread uses a site at a time.
    spent: AtomicU32,
}

impl Site {
    pub fn new(world: &CollisionWorld, traveller: Traveller, [low, high]: [Vec2; 2]) -> Self {
        let reach = NEAR * traveller.radius;
        let mut excerpt = world.excerpt([low - reach, high + reach], traveller.mask, traveller.floor_cos);
        traveller.hover.into_iter().for_each(|height| excerpt.add_floor(height));
        let [ground, scatter] = excerpt.generated;
        let spent = work::SITE
            + excerpt.obstacles.len() as u32 * work::OBSTACLE
            + ground * work::GROUND
            + scatter * work::SCATTER;
        let slack = 5e-4 + 2e-7 * low.abs().max_element();
        let bins = ((high - low) / (BIN_CELLS * traveller.cell)).as_ivec2() + 1;
        Self {
            traveller,
            excerpt,
            corner: low,
            bins,
            starts: Vec::new(),
            members: Vec::new(),
            slack,
            spent: spent.into(),
        }
    }

    /// It answers nothing until this is done.
    pub fn index(&mut self) {
        let reach = NEAR * self.traveller.radius;
        let bins_of = |it: &Obstacle| {
            let (first, last) = (self.bin_of(it.low.xz() - reach), self.bin_of(it.high.xz() + reach));
            let width = self.bins.x;
            (first.y..last.y + 1)
                .flat_map(move |z| (z * width + first.x) as usize..(z * width + last.x + 1) as usize)
        };
        let mut starts = vec![0; self.bins.element_product() as usize + 1];
        self.excerpt.obstacles.iter().flat_map(bins_of).for_each(|bin| starts[bin] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut members = vec![0; total as usize];
        for (index, obstacle) in self.excerpt.obstacles.iter().enumerate().rev() {
            bins_of(obstacle).for_each(|bin| {
                starts[bin] -= 1;
                members[starts[bin] as usize] = index as u32;
            });
        }
        self.spend(total / 2);
        (self.starts, self.members) = (starts, members);
    }

    pub fn spend(&self, work: u32) {
        self.spent.store(self.spent.load(Relaxed).saturating_add(work), Relaxed);
    }

    /// The work done since it was last asked.
    pub fn take_spent(&mut self) -> u32 {
        std::mem::take(self.spent.get_mut())
    }

    fn bin_of(&self, point: Vec2) -> IVec2 {
        ((point - self.corner) * (1.0 / (BIN_CELLS * self.traveller.cell)))
            .as_ivec2()
            .clamp(IVec2::ZERO, self.bins - 1)
    }

    /// Those that come within `reach` of a point along x and z, and between two heights.
    #[inline]
    fn near(
        &self,
        point: Vec2,
        reach: f32,
        [bottom, top]: [f32; 2],
    ) -> impl Iterator<Item = (u32, &Obstacle)> {
        let bin = self.bin_of(point);
        let bin = (bin.y * self.bins.x + bin.x) as usize;
        let members = &self.members[self.starts[bin] as usize..self.starts[bin + 1] as usize];
        self.spend(1 + members.len() as u32 / 2);
        let (low, high) = ((point - reach).extend(bottom).xzy(), (point + reach).extend(top).xzy());
        let obstacles = members.iter().map(|&index| (index, &self.excerpt.obstacles[index as usize]));
        obstacles.filter(move |(_, it)| it.low.cmplt(high).all() & it.high.cmpgt(low).all())
    }

    fn rests(&self, point: Vec2, heights: [f32; 2]) -> Rests {
        let (radius, mut rests) = (self.traveller.radius, Rests::new());
        for (index, obstacle) in self.near(point, radius, heights).filter(|(_, it)| it.has_floor) {
            self.spend(if obstacle.is_terrain() {
                work::TERRAIN_REST + radius as u32 * radius as u32 * work::REST
            } else {
                work::REST
            });
            rests.extend(obstacle.rest(point, radius).map(|rest| (index, rest)));
        }
        if rests.len() > 1 {
            rests.sort_by(|a, b| a.1.height.total_cmp(&b.1.height));
        }
        rests
    }

    fn footing(&self, point: Vec2, (index, rest): (u32, Rest)) -> Footing {
        Footing {
            feet: point.extend(rest.height - self.traveller.radius).xzy(),
            normal: rest.normal,
            is_on_edge: rest.is_on_edge && rest.normal.y < 0.9999,
            is_on_terrain: self.excerpt.obstacles[index as usize].is_terrain(),
            ..Footing::default()
        }
    }

    pub fn contact(&self, footing: &Footing) -> Vec3 {
        footing.feet + (Vec3::Y - footing.normal) * self.traveller.radius
    }

    fn is_level(&self, footing: &Footing) -> bool {
        footing.normal.y >= self.traveller.floor_cos
    }

    /// Every place between two heights where it can stand within `limit` metres of a point, highest first.
    pub fn column(&self, point: Vec2, heights: [f32; 2], limit: f32, mut found: impl FnMut(Footing)) {
        let Traveller { radius, height, step, .. } = self.traveller;
        let rests = self.rests(point, [heights[0] - radius, heights[1] + height + step]);
        let (mut tried, mut last) = (f32::INFINITY, f32::INFINITY);
        for floor in rests.iter().rev().map(|&rest| self.footing(point, rest)).filter(|it| self.is_level(it))
        {
            let is_new = |height: f32, than: f32| height < than - radius / 4.0;
            if (heights[0]..=heights[1]).contains(&floor.feet.y) && is_new(floor.feet.y, tried.min(last)) {
                tried = floor.feet.y;
                if let Some(footing) =
                    self.settle(point, &floor, limit, Some(&rests)).filter(|it| is_new(it.feet.y, last))
                {
                    last = footing.feet.y;
                    found(footing);
                }
            }
        }
    }

    /// The ranges of height in which a flyer's feet can be over a point, lowest first.
    pub fn open_air(&self, point: Vec2, mut found: impl FnMut([f32; 2])) {
        let (radius, mut spans) = (self.traveller.radius, SmallVec::<[[f32; 2]; 8]>::new());
        let mut floor = f32::NEG_INFINITY;
        let mut ground = None;
        for (_, obstacle) in self.near(point, radius, [f32::MIN, f32::MAX]) {
            self.spend(3 * work::REST);
            if let Some([bottom, top]) = obstacle.span(point, radius) {
                spans.push([bottom - radius - self.traveller.length(), top - radius]);
                ground = ground.or(obstacle.is_terrain().then_some(top));
            }
        }
        spans.sort_by(|a, b| a[0].total_cmp(&b[0]));
        for [bottom, top] in spans.into_iter().chain([[f32::INFINITY; 2]]) {
            // What is under the terrain and has no floor is lifted out.
            if bottom > floor + self.slack && (ground.is_none() || floor.is_finite()) {
                found([floor, bottom]);
            }
            floor = floor.max(top);
        }
    }

    /// Whether there is a floor under its middle, as on a stair, and not a drop.
    pub fn has_floor_under(&self, footing: &Footing) -> bool {
        let (point, radius) = (footing.feet.xz(), self.traveller.radius / 8.0);
        let heights =
            [self.contact(footing).y - self.traveller.step - radius, footing.feet.y + self.traveller.radius];
        self.near(point, radius, heights).any(|(_, it)| {
            self.spend(work::REST);
            it.has_floor
                && it
                    .rest(point, radius)
                    .is_some_and(|rest| (heights[0]..heights[1]).contains(&(rest.height - radius)))
        })
    }

    /// Whether anything but floors is near a point, at any height.
    pub fn has_walls_at(&self, point: Vec2) -> bool {
        self.near(point, NEAR * self.traveller.radius, [f32::MIN, f32::MAX])
            .any(|(_, it)| !it.has_floor || it.is_solid())
    }

    /// Whether the body fits with its feet just here, on the ground or not.
    pub fn is_clear(&self, feet: Vec3) -> bool {
        matches!(self.press(&mut Footing { feet, ..Footing::default() }, None), Some(None))
    }

    /// Where it stands at a point that it has come to from nearby, or within `limit` metres of that. A flyer keeps its height.
    pub fn stand(&self, point: Vec2, from: &Footing, limit: f32) -> Option<Footing> {
        if self.traveller.is_flying {
            let place = |point: Vec2| {
                Some((Footing { feet: point.extend(from.feet.y).xzy(), ..Footing::default() }, None))
            };
            return self.push_clear(point, limit, place);
        }
        self.settle(point, from, limit, None)
    }

    fn settle(&self, start: Vec2, from: &Footing, limit: f32, mut known: Option<&Rests>) -> Option<Footing> {
        self.push_clear(start, limit, |point| {
            let Traveller { radius, height, step, floor_tan, .. } = self.traveller;
            let slope = point.distance(from.feet.xz()) * floor_tan + self.slack;
            let heights =
                [from.feet.y - step - slope - self.slack, from.feet.y + step + slope + height + radius];
            let rests = known.take().cloned().unwrap_or_else(|| self.rests(point, heights));
            Some((self.support(point, from, slope, &rests)?, Some(rests)))
        })
    }

    /// `place` puts it at a point, with no regard to walls.
    #[inline]
    fn push_clear(
        &self,
        start: Vec2,
        limit: f32,
        mut place: impl FnMut(Vec2) -> Option<(Footing, Option<Rests>)>,
    ) -> Option<Footing> {
        let (mut point, mut last_wall) = (start, Vec2::ZERO);
        for _ in 0..MAX_PUSHES {
            let (mut footing, rests) = place(point)?;
            let Some((wall, depth)) = self.press(&mut footing, rests.as_ref())? else {
                return Some(Footing { is_pushed: point != start, ..footing });
            };
            // Out of one wall along the last, which finds a corner, or the mouth of a gap, in one move.
            let way = wall - last_wall * wall.dot(last_wall).min(0.0);
            (point, last_wall) = (point + way * (depth / way.length_squared().max(1e-6)), wall);
            (point.distance_squared(start) <= limit * limit).then_some(())?;
        }
        None
    }

    /// The rest that is level with `from`, or the highest that it would step up to. `slope` is what a slope could add on the way.
    fn support(&self, point: Vec2, from: &Footing, slope: f32, rests: &Rests) -> Option<Footing> {
        let Traveller { height, step, .. } = self.traveller;
        let (base, mut best) = (self.contact(from).y, None::<Footing>);
        for &rest in rests {
            let footing = self.footing(point, rest);
            let (contact, rise) = (self.contact(&footing).y, footing.feet.y - from.feet.y);
            let is_held = self.is_level(&footing) || (rest.1.is_on_edge && contact - footing.feet.y <= step);
            let is_in_reach = contact <= base + step + SKIN || (self.is_level(&footing) && rise <= slope);
            // A small body goes under what it could also step onto.
            let is_overhead = |below: Footing| {
                rise > self.slack && self.excerpt.obstacles[rest.0 as usize].low.y >= below.feet.y + height
            };
            if is_held && is_in_reach && rise >= -step - slope - SKIN && !best.is_some_and(is_overhead) {
                best = Some(footing);
            }
        }
        best
    }

    /// Notes the walls that are near. Gives the way out of the one that it is deepest in, and how far that is, if it is in any.
    /// It fails if no move along the ground can free it. `rests` are those of the floors, which then need no second look.
    fn press(&self, footing: &mut Footing, rests: Option<&Rests>) -> Option<Option<(Vec2, f32)>> {
        let Traveller { radius, height, step, floor_cos, .. } = self.traveller;
        let (feet, steppable) = (footing.feet, self.contact(footing).y + step);
        let mut walls = SmallVec::<[(Vec2, f32); 8]>::new();
        let mut deepest = None::<(Vec2, f32)>;
        for (index, obstacle) in self.near(feet.xz(), NEAR * radius, [feet.y + self.slack, feet.y + height]) {
            if let Some(rests) = rests.filter(|_| obstacle.has_floor) {
                let rest = rests.iter().find(|it| it.0 == index).map(|it| it.1.height);
                if rest.map_or(!obstacle.is_solid(), |it| it <= feet.y + radius + self.slack) {
                    continue;
                }
            }
            self.spend(work::GAP);
            let gap = obstacle.gap(feet + Vec3::Y * radius, self.traveller.length(), radius);
            let (is_inside, is_steep) =
                (gap.distance < radius - self.slack, gap.normal.y.abs() < floor_cos.max(0.5));
            if is_inside && !is_steep && gap.normal.y > -0.95 && gap.normal.y < 0.0
                || is_steep && gap.distance < NEAR * radius
            {
                let (way, across) = gap.normal.xz().normalize_and_length();
                let depth = (radius + self.slack - gap.distance) / across;
                deepest = if is_inside && deepest.is_none_or(|it| depth > it.1) {
                    Some((way, depth))
                } else {
                    deepest
                };
                walls.extend((obstacle.high.y > steppable || rests.is_none()).then_some((way, gap.distance)));
            } else if is_inside {
                return None;
            }
        }
        if let Some(&(wall, clearance)) = walls.iter().min_by(|a, b| a.1.total_cmp(&b.1)) {
            (footing.wall, footing.clearance) = (wall, clearance);
            footing.is_pinched = walls.iter().any(|it| it.0.dot(wall) < 0.5);
        }
        Some(deepest)
    }

    /// Whether it can walk between two places that are a cell or two apart, either way.
    #[inline]
    pub fn connects(&self, a: &Footing, b: &Footing) -> bool {
        let is_plain = |it: &Footing| it.wall == Vec2::ZERO && !it.is_on_edge;
        (is_plain(a)
            && is_plain(b)
            && (a.feet.y - b.feet.y).abs() <= self.traveller.step.min(self.traveller.radius) / 4.0)
            || self.walks(a, b, MAX_HALVINGS)
    }

    fn walks(&self, a: &Footing, b: &Footing, halvings: u32) -> bool {
        let Traveller { radius, step, floor_tan, is_flying, .. } = self.traveller;
        let (way, rise) = ((b.feet - a.feet).xz(), b.feet.y - a.feet.y);
        let (length, contacts) = (way.length(), self.contact(b) - self.contact(a));
        self.spend(work::WALK);
        let (steps, is_level) = (contacts.y.abs() <= step + SKIN, self.is_level(a) && self.is_level(b));
        if length <= FINEST * radius {
            return steps || (is_level && rise.abs() <= length * floor_tan + self.slack);
        }
        let gradient = |it: &Footing| -it.normal.xz().dot(way) / it.normal.y;
        let is_smooth =
            |it: &Footing| !it.is_on_edge && (gradient(it) - rise).abs() <= step / 2.0 + length / 8.0;
        let may_span_gap =
            (a.is_on_edge || b.is_on_edge) && contacts.xz().length() > length.max(1.4 * radius) + self.slack;
        let (lower, upper) = if contacts.y > 0.0 { (a, b) } else { (b, a) };
        // A mound that is as high as a step may have sides that are too steep.
        let is_stair = upper.is_on_edge || upper.normal.y > 0.999 || contacts.y.abs() <= radius / 4.0;
        let has_ground =
            is_flying || (steps && is_stair && !may_span_gap) || (is_level && is_smooth(a) && is_smooth(b));
        let clearance = |it: &Footing| if it.wall == Vec2::ZERO { NEAR * radius } else { it.clearance };
        let (room, is_pinched) = (clearance(a).min(clearance(b)), a.is_pinched || b.is_pinched);
        let has_room = room * room >= radius * radius + length * length / 4.0
            || (!is_pinched && a.wall.dot(b.wall) > 0.98 && length <= 1.32 * radius);
        if has_ground && has_room {
            return true;
        }

        let halves =
            |it: Footing| self.walks(lower, &it, halvings - 1) && self.walks(&it, upper, halvings - 1);
        halvings > 0
            && self.stand(a.feet.xz().midpoint(b.feet.xz()), lower, MAX_BEND * radius).is_some_and(halves)
    }
}
