//! A route that turns: a body passes its corners one by one, and crosses the links between them.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::corridor::Corner;
use super::markup::LinkKind;
use super::mesh::{Mesh, Missing, Place};
use super::route::{Guidance, Progress};
use super::tile::Link;

/// The ticks between two looks at the way ahead, and the farthest corner that is looked at, in cells.
const LOOK_TICKS: u32 = 12;
const LOOK_CELLS: f32 = 128.0;

/// A corner is passed from this many cells away.
const PASSING_CELLS: f32 = 0.3;

/// The same for a body that others have brought to a stop: at a corner, and at the end of its route.
const CROWDED_CELLS: [f32; 2] = [2.0, 6.0];

/// The least room beside a corner that a crowd spreads into, and the most, in cells.
const MIN_LANE_CELLS: f32 = 2.5;
const MAX_LANE_CELLS: f32 = 16.0;

/// The share of that room that it aims for. Its own pressure fills the rest.
const SPREAD: f32 = 0.8;

/// Within this many cells of a corner, a body in a crowd keeps its distance to the side of it.
const KEEP_LANE_CELLS: f32 = 8.0;

/// The next stretch of a long route is asked for this many cells before the end of the last.
const REFILL_CELLS: f32 = 32.0;

/// A link is given up after this many seconds, and one more for each metre.
const LINK_SECONDS: f32 = 3.0;

/// Below this pace, a body that is at a wall is stuck there.
pub(super) const STUCK: f32 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub(super) enum Ending {
    Goal,
    /// As near to the goal as a route leads.
    DeadEnd,
    /// The route goes on, for about this many metres.
    More(f32),
}

/// A link that a body is on.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Crossing {
    pub link: Link,
    pub from: Vec3,
    pub to: Vec3,
    /// Since it began.
    pub(crate) seconds: f32,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Detour {
    /// The first is where it began.
    corners: Box<[Corner]>,
    next: usize,
    ending: Ending,
    /// Where it heads in place of the next corner.
    aim: Option<Vec3>,
    ticks_to_look: u32,
    /// How many looks in a row have not seen the next corner.
    misses: u8,
    is_running_out: bool,
    pub crossing: Option<Crossing>,
}

impl Crossing {
    /// How far a jump rises, in metres.
    pub(crate) fn apex(&self) -> f32 {
        self.link.apex
    }
}

impl Detour {
    pub fn new(corners: Vec<Corner>, ending: Ending) -> Self {
        Self {
            corners: corners.into(),
            next: 1,
            ending,
            aim: None,
            ticks_to_look: 0,
            misses: 0,
            is_running_out: false,
            crossing: None,
        }
    }

    pub fn ahead(&self) -> &[Corner] {
        &self.corners[self.next..]
    }

    pub fn end(&self) -> Vec3 {
        self.corners[self.corners.len() - 1].point
    }

    pub fn all(&self) -> (&[Corner], Ending) {
        (&self.corners, self.ending)
    }

    pub fn is_lost(&self) -> bool {
        self.misses >= 2
    }

    pub fn is_running_out(&self) -> bool {
        self.is_running_out
    }

    /// Fails when the last corner that it has to make for is behind it.
    pub fn follow(&mut self, mesh: &Mesh, body: &Progress) -> Result<Guidance, Ending> {
        if self.crossing.is_some() {
            self.cross(mesh, body);
        } else if self.ticks_to_look == 0 {
            self.ticks_to_look = LOOK_TICKS;
            // Tiles that have gone tell it nothing. If it then gets stuck, it asks for them.
            self.misses += u8::from(self.look(mesh, body).is_err() && body.near_wall && body.pace < STUCK);
            self.misses = self.misses.min(2);
        }
        self.ticks_to_look = self.ticks_to_look.saturating_sub(1);
        while self.crossing.is_none() && self.next < self.corners.len() && self.has_reached(mesh, body) {
            let Corner { link, point: from, .. } = self.corners[self.next];
            self.advance();
            self.crossing =
                link.map(|link| Crossing { link, from, to: self.corners[self.next].point, seconds: 0.0 });
        }
        // The goal itself may have moved, so the last leg is not this route's.
        let count = self.corners.len() - usize::from(self.ending == Ending::Goal && self.crossing.is_none());
        let corner = self.corners[..count].get(self.next).ok_or(self.ending)?;
        let (known, more) = (body.feet.distance(corner.point) + corner.beyond, self.ending.more());
        self.is_running_out = more.is_some() && known < REFILL_CELLS * mesh.traveller.cell;
        Ok(Guidance::Via { point: self.aim.unwrap_or(corner.point), remaining: known + more.unwrap_or(0.0) })
    }

    fn advance(&mut self) {
        (self.next, self.aim, self.misses, self.ticks_to_look) =
            (self.next + 1, None, 0, self.ticks_to_look.min(2));
    }

    /// The way across the next corner, and the way out from it. At a doorway the short leg runs through it, and counts most.
    fn bend(&self) -> [Vec2; 2] {
        let point = |index: usize| self.corners[index.min(self.corners.len() - 1)].point.xz();
        let [before, after] = [self.next, self.next + 1].map(|index| point(index) - point(index - 1));
        let onward = [before, after].map(|it| it / it.length_squared().max(1e-6));
        let onward = (onward[0] + onward[1]).normalize_or_zero();
        [onward, onward.perp() * -before.perp_dot(after).signum()]
    }

    fn has_reached(&self, mesh: &Mesh, body: &Progress) -> bool {
        let (corner, traveller) = (&self.corners[self.next], &mesh.traveller);
        let offset = body.feet - corner.point;
        let reach = PASSING_CELLS * traveller.cell + body.stride;
        let height = if traveller.is_flying {
            reach
        } else {
            traveller.height / 2.0 + traveller.step + traveller.cell
        };
        // A swimmer is well above the bed that the route follows.
        if offset.y < -height || (offset.y > height && (body.is_grounded || traveller.is_flying)) {
            return false;
        }
        let distance = offset.xz().length();
        if let Some(link) = corner.link {
            let is_exact = matches!(link.kind, LinkKind::Jump | LinkKind::Ladder);
            let leeway = (1.0 - body.pace) * traveller.cell * if is_exact { 1.0 } else { 3.0 };
            return distance < reach + leeway && (body.is_grounded || !is_exact);
        }
        let [onward, _] = self.bend();
        let lane = self.aim.map_or(0.0, |it| it.xz().distance(corner.point.xz()));
        let is_last = self.next + 1 == self.corners.len();
        distance
            < reach
                + (1.0 - body.pace)
                    * traveller.cell
                    * if is_last { CROWDED_CELLS[1] } else { CROWDED_CELLS[0] * f32::from(body.near_other) }
            || (offset.xz().dot(onward) > 0.0 && distance < lane + traveller.cell)
            || self.aim.is_some_and(|it| {
                lane > reach
                    && self.misses == 0
                    && body.lane.is_some()
                    && it.xz().distance(body.feet.xz()) < reach
            })
    }

    fn cross(&mut self, mesh: &Mesh, body: &Progress) {
        let Some(crossing @ Crossing { link, from, to, .. }) = self.crossing else { return };
        let (traveller, seconds) = (&mesh.traveller, crossing.seconds + body.delta);
        let is_level = (body.feet.y - to.y).abs() <= traveller.step + traveller.cell;
        let is_there = (body.feet - to).xz().dot((to - from).xz().normalize_or_zero())
            > -PASSING_CELLS * traveller.cell - body.stride;
        let is_over = match link.kind {
            LinkKind::Jump => body.is_grounded && crossing.seconds > 0.0,
            LinkKind::Drop => {
                body.is_grounded && body.feet.y < to.y + ((from.y - to.y) / 3.0).min(traveller.cell)
            }
            LinkKind::Ladder => body.is_grounded && is_level && (is_there || to.y < from.y),
            LinkKind::Walk | LinkKind::Door => is_there,
        };
        let has_failed =
            seconds > LINK_SECONDS + from.distance(to) || (is_over && !is_level && !traveller.is_flying);
        self.crossing = (!is_over && !has_failed).then_some(Crossing { seconds, ..crossing });
        if self.crossing.is_none() {
            (self.misses, self.ticks_to_look) =
                (2 * u8::from(has_failed), if has_failed { LOOK_TICKS } else { 0 });
        }
    }

    /// Cuts a corner that no longer hides the next, picks a lane, and notices if the next corner is out of sight.
    fn look(&mut self, mesh: &Mesh, body: &Progress) -> Result<(), Missing> {
        let cell = mesh.traveller.cell;
        self.aim = None;
        let Some(place) = mesh.locate(body.feet)?.filter(|_| self.next < self.corners.len()) else {
            return Ok(());
        };
        let sight = |point: Vec3| mesh.look(place, point).map(|it| it.is_clear.then_some(it));
        let is_near = |corner: &Corner| corner.point.distance(body.feet) < LOOK_CELLS * cell;
        // A flyer's corners stand off from the walls, and a line that cut one would graze them.
        while let [Corner { link: None, .. }, after, ..] = self.ahead()
            && !mesh.traveller.is_flying
            && is_near(after)
            && sight(after.point)?.is_some_and(|it| mesh.is_best(&it))
        {
            self.advance();
            self.ticks_to_look = LOOK_TICKS;
        }
        let (corner, is_stuck) = (self.corners[self.next], body.near_wall && body.pace < STUCK);
        // The ends of a link may lie just off the polygons.
        let end = if corner.link.is_some() {
            mesh.locate(corner.point)?.map_or(corner.point, |it| it.point)
        } else {
            corner.point
        };
        let is_seen = !(is_near(&corner) || is_stuck) || sight(end)?.is_some();
        let is_rounding = body.near_other
            && self.corners[self.next - 1].point.distance(body.feet) < 2.0 * CROWDED_CELLS[0] * cell;
        self.misses = if is_seen || is_rounding { 0 } else { self.misses + 1 + u8::from(is_stuck) };
        if is_stuck && !body.near_other && place.point.xz().distance(body.feet.xz()) > cell / 8.0 {
            self.aim = Some(place.point.move_towards(corner.point, cell / 2.0));
        } else if let Some(lane) = body
            .lane
            .filter(|_| is_seen && corner.link.is_none() && is_near(&corner) && self.ahead().len() > 1)
        {
            self.aim = self.lane(mesh, place, lane)?;
        }
        Ok(())
    }

    /// A point this share of the way across the room that is beside the next corner, if it can be seen from a place.
    fn lane(&self, mesh: &Mesh, place: Place, share: f32) -> Result<Option<Vec3>, Missing> {
        let (side, corner) = (self.bend()[1].extend(0.0).xzy(), self.corners[self.next].point);
        let far = corner + side * MAX_LANE_CELLS * mesh.traveller.cell;
        let Some(start) = mesh.start_of(corner)? else { return Ok(None) };
        let room = mesh.look(start, far)?.cheap_distance;
        if room < MIN_LANE_CELLS * mesh.traveller.cell {
            return Ok(None);
        }
        // One that is already farther out stays there, so that lanes do not cross.
        let (offset, cell) = (place.point - corner, mesh.traveller.cell);
        let own = if offset.reject_from_normalized(side).length() < KEEP_LANE_CELLS * cell {
            offset.dot(side)
        } else {
            0.0
        };
        let point = corner + side * (share * (room - cell) * SPREAD).max(own).clamp(0.0, room);
        Ok(mesh.look(place, point)?.is_clear.then_some(point))
    }
}

impl Ending {
    fn more(self) -> Option<f32> {
        if let Self::More(metres) = self { Some(metres) } else { None }
    }
}
