//! What one body knows of its way, and how it follows that from tick to tick.
//!
//! Following reads the tiles and changes nothing that is shared, so all bodies do it at once. A body that needs more than it has
//! leaves a [`Request`], and keeps to what it has until that is answered.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::Routes;
use super::corridor::Corner;
use super::detour::{Crossing, Detour, Ending, STUCK};

/// The kind of a route through a world that has nothing in it.
const NOWHERE: u64 = 1;

/// The fewest ticks between two checks of a straight line.
const CHECK_TICKS: u64 = 15;

/// With no answer yet, it heads for its goal for this many ticks, unless a wall is near.
const TRUSTING_TICKS: u64 = 15;

/// A body that is pushed this many cells off its line checks the line again.
const ASTRAY_CELLS: f32 = 2.0;

/// A body that is stuck for this many seconds, with nobody beside it, has met a snag.
const SNAG_SECONDS: f32 = 2.0;

/// A goal that jumps by more than this many cells is another goal.
const JUMP_CELLS: f32 = 6.0;

/// A route is found again when its goal has moved by this share of what is left of it.
const DRIFT: f32 = 0.2;

/// A route that is still open is found again after a change only when this many times as many ticks have passed as it took to find.
const PATIENCE: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) enum Wish {
    Reach(Vec3),
    /// The same, but only by the straight line.
    Stroll(Vec3),
    /// To get away from a threat that is here.
    Escape(Vec3),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Guidance {
    /// Nothing is in the way of this, the nearest place to the goal where it can stand.
    Straight(Vec3),
    Via {
        point: Vec3,
        remaining: f32,
    },
    /// Not worked out yet. It can safely go as far as this point.
    Unknown(Vec3),
    /// This point is as near as any route leads, and nothing is in the way of it.
    Unreachable(Vec3),
}

/// A body on this tick.
pub(crate) struct Progress {
    /// The fingerprint of its traveller.
    pub kind: u64,
    pub feet: Vec3,
    pub is_grounded: bool,
    pub near_wall: bool,
    pub near_other: bool,
    /// The share of its wanted speed that it has lately been making.
    pub pace: f32,
    /// How far it can go in this tick, in metres.
    pub stride: f32,
    /// In its own seconds.
    pub delta: f32,
    /// For one in a crowd, the share of the room beside a corner that it leaves to others.
    pub lane: Option<f32>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(super) enum Way {
    #[default]
    Untried,
    /// It can go straight as far as this, while the rest is searched for.
    Open(Vec3),
    Straight,
    Detour(Box<Detour>),
    /// It can come no nearer than this.
    Blocked(Vec3),
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(super) struct Request {
    pub wish: Wish,
    pub since: u64,
    /// A place that it has failed to get past.
    pub snag: Option<Vec3>,
    /// The field that it waits for.
    pub search: Option<Ticket>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(super) struct Ticket {
    pub field: u32,
    /// The goal as it was asked for, and where the way is to end.
    pub goal: Vec3,
    pub end: Vec3,
    pub ending: Ending,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Route {
    pub(super) way: Way,
    pub(super) request: Option<Box<Request>>,
    /// The fingerprints of its traveller, and of the one whose tiles it uses. They differ if it has no ground.
    pub(super) kind: u64,
    pub(super) mesh: u64,
    pub(super) cell: f32,
    /// As it was when last answered, and how far from it a body can stand.
    pub(super) goal: Vec3,
    pub(super) shift: Vec3,
    last_goal: Vec3,
    pub(super) answered_from: Vec2,
    pub(super) answered_at: u64,
    /// The ticks that the answer took.
    pub(super) waited: u32,
    /// The tick from which it is to ask again, if it has cause to.
    pub(super) due_at: Option<u64>,
    /// Where it was first held up at a wall, and for how many seconds it has been since.
    held: (Vec2, f32),
    /// Whether the last answer was that no route leads to the goal.
    pub is_unreachable: bool,
}

impl Request {
    pub fn new(wish: Wish, since: u64) -> Self {
        Self { wish, since, snag: None, search: None }
    }
}

impl Wish {
    pub(super) fn point(self) -> Vec3 {
        let (Self::Reach(point) | Self::Stroll(point) | Self::Escape(point)) = self;
        point
    }
}

impl Guidance {
    /// For a point of the body that is this far above its feet.
    #[inline(always)]
    pub fn raised(self, height: f32) -> Self {
        match self {
            Self::Straight(point) => Self::Straight(point + Vec3::Y * height),
            Self::Via { point, remaining } => Self::Via { point: point + Vec3::Y * height, remaining },
            Self::Unknown(point) => Self::Unknown(point + Vec3::Y * height),
            Self::Unreachable(point) => Self::Unreachable(point + Vec3::Y * height),
        }
    }
}

impl Way {
    /// Whether another may take its place now.
    pub fn is_free(&self) -> bool {
        !matches!(self, Self::Detour(detour) if detour.crossing.is_some())
    }
}

impl Route {
    pub fn is_asking(&self) -> bool {
        self.request.is_some()
    }

    /// Whether it is known that a route leads to the goal, or that none does.
    pub fn is_known(&self) -> bool {
        !matches!(self.way, Way::Untried | Way::Open(_))
    }

    /// Whether no route leads to within `reach` metres of its goal.
    pub fn falls_short(&self, reach: f32) -> bool {
        let end = match &self.way {
            Way::Detour(detour) => detour.end().xz(),
            Way::Blocked(end) => end.xz(),
            _ => self.answered_from,
        };
        self.is_unreachable && (reach == 0.0 || end.distance(self.goal.xz()) > reach + self.cell)
    }

    /// The link that it is on.
    pub fn crossing(&self) -> Option<Crossing> {
        let Way::Detour(detour) = &self.way else { return None };
        detour.crossing
    }

    /// The points that are left, as far as they are known.
    pub fn points(&self) -> Vec<Vec3> {
        match &self.way {
            Way::Straight => vec![self.last_goal + self.shift],
            Way::Detour(detour) => detour.ahead().iter().map(|it| it.point).collect(),
            Way::Untried | Way::Open(_) | Way::Blocked(_) => Vec::new(),
        }
    }

    /// For a body that has nowhere to go. One that is on a link finishes that first, and has its guidance from this.
    pub fn rest(&mut self, routes: &Routes, body: &Progress) -> Option<Guidance> {
        if self.crossing().is_some() {
            return Some(self.follow(routes, body, Wish::Reach(self.last_goal)));
        }
        if self.kind != 0 {
            *self = Self::default();
        }
        None
    }

    #[inline(always)]
    pub fn follow(&mut self, routes: &Routes, body: &Progress, wish: Wish) -> Guidance {
        let (goal, tick) = (wish.point(), routes.tick);
        if routes.is_empty {
            if !matches!(self.way, Way::Straight) || self.kind != NOWHERE {
                *self = Self { way: Way::Straight, kind: NOWHERE, ..Self::default() };
            }
            self.last_goal = goal;
            return Guidance::Straight(goal);
        }
        let is_crossing = self.crossing().is_some();
        let has_jumped =
            goal.distance_squared(self.last_goal) > JUMP_CELLS * JUMP_CELLS * self.cell * self.cell;
        if !is_crossing && (self.kind != body.kind || has_jumped) {
            *self = Self { kind: body.kind, cell: self.cell, ..Self::default() };
        }
        self.last_goal = if is_crossing { self.last_goal } else { goal };
        let guidance = if let Way::Straight = self.way {
            Guidance::Straight(goal + self.shift)
        } else {
            self.guide(routes, body, goal)
        };
        if !routes.changes.is_empty() {
            self.notice_changes(routes, body.feet, guidance);
        }
        if let Some(request) = &mut self.request {
            request.wish = wish;
        } else if self.crossing().is_none() && self.is_due(body, wish, guidance, tick) {
            self.request = Some(Box::new(Request::new(wish, tick)));
        }
        // Losing its way counts as being stuck for a while, so that it never goes round in circles.
        let is_lost = self.request.as_ref().is_some_and(|it| it.since == tick)
            && matches!(&self.way, Way::Detour(it) if it.is_lost());
        let held = if is_lost {
            SNAG_SECONDS / 2.5
        } else {
            body.delta * f32::from(body.near_wall && body.pace < STUCK)
        };
        if let Some(snag) = (held > 0.0).then(|| self.snag(body, guidance, held)).flatten() {
            self.request = Some(Box::new(Request { snag: Some(snag), ..Request::new(wish, tick) }));
        }
        guidance
    }

    fn guide(&mut self, routes: &Routes, body: &Progress, goal: Vec3) -> Guidance {
        match &mut self.way {
            Way::Straight => Guidance::Straight(goal + self.shift),
            Way::Untried => {
                let is_new = self.request.as_ref().is_none_or(|it| it.since + TRUSTING_TICKS > routes.tick);
                Guidance::Unknown(if is_new && !body.near_wall { goal } else { body.feet })
            }
            Way::Open(point) => Guidance::Unknown(*point),
            Way::Blocked(point) => Guidance::Unreachable(*point),
            Way::Detour(detour) => {
                let Some(mesh) = routes.tiles.meshes.get(&self.mesh) else {
                    self.way = Way::Untried;
                    return Guidance::Unknown(body.feet);
                };
                let (guidance, end) = (detour.follow(mesh, body), detour.end());
                if detour.is_running_out() || detour.is_lost() {
                    self.hasten(self.answered_at + CHECK_TICKS);
                }
                guidance.unwrap_or_else(|ending| {
                    self.answered_from = body.feet.xz();
                    self.way = match ending {
                        Ending::Goal => Way::Straight,
                        Ending::DeadEnd => Way::Blocked(end),
                        Ending::More(_) => Way::Untried,
                    };
                    self.guide(routes, body, goal)
                })
            }
        }
    }

    /// For a body that is held up at a wall: the place just ahead, once that has gone on for long. Its tiles do not show what is
    /// there, which may be something that moves.
    fn snag(&mut self, body: &Progress, guidance: Guidance, seconds: f32) -> Option<Vec3> {
        let (point, remaining) = match guidance {
            Guidance::Via { point, remaining } => (point, remaining),
            Guidance::Straight(point) => (point, point.distance(body.feet)),
            Guidance::Unknown(_) | Guidance::Unreachable(_) => return None,
        };
        let is_there = !body.near_other && self.held.0.distance(body.feet.xz()) < 3.0 * self.cell;
        self.held = if is_there { (self.held.0, self.held.1 + seconds) } else { (body.feet.xz(), 0.0) };
        let is_snagged = self.held.1 > SNAG_SECONDS && remaining > 3.0 * self.cell;
        self.held.1 *= f32::from(!is_snagged);
        is_snagged.then(|| body.feet + (point - body.feet).normalize_or_zero() * self.cell)
    }

    pub(super) fn hasten(&mut self, tick: u64) {
        self.due_at = Some(self.due_at.map_or(tick, |it| it.min(tick)));
    }

    pub(super) fn leisurely(&self) -> u64 {
        self.answered_at + 2 * CHECK_TICKS + PATIENCE * u64::from(self.waited)
    }

    #[inline(always)]
    fn is_due(&self, body: &Progress, wish: Wish, guidance: Guidance, tick: u64) -> bool {
        if !self.is_known() || self.due_at.is_some_and(|it| it <= tick) {
            return true;
        }
        if self.answered_at + CHECK_TICKS > tick {
            return false;
        }
        let (drift, travel) = (wish.point().distance_squared(self.goal), body.feet.xz() - self.answered_from);
        let exceeds = |squared: f32, metres: f32| squared > metres * metres;
        match (wish, guidance) {
            (Wish::Escape(_), Guidance::Via { .. }) => exceeds(drift, JUMP_CELLS * self.cell),
            (Wish::Escape(_), _) => {
                exceeds(drift.max(travel.length_squared()), self.cell) || body.near_wall && body.pace < 0.5
            }
            (_, Guidance::Straight(end)) => {
                let line = end.xz() - self.answered_from;
                let astray = line.perp_dot(travel) / (ASTRAY_CELLS * self.cell);
                // A way that ends beside its goal holds only for just where that goal was.
                exceeds(drift, if self.shift.xz() == Vec2::ZERO { self.cell } else { self.cell / 16.0 })
                    || body.near_wall && body.pace < 0.9
                    || astray * astray > line.length_squared()
            }
            (_, Guidance::Via { remaining, .. }) => exceeds(drift, self.cell.max(DRIFT * remaining)),
            _ => {
                let has_moved =
                    exceeds(drift, self.cell) || exceeds(travel.length_squared(), JUMP_CELLS * self.cell);
                has_moved && self.answered_at + PATIENCE * u64::from(self.waited) <= tick
            }
        }
    }

    /// A change on its way is seen to at once, and one that may have opened a shorter way at leisure.
    fn notice_changes(&mut self, routes: &Routes, feet: Vec3, guidance: Guidance) {
        let (end, remaining) = match guidance {
            _ if self.is_unreachable => return self.hasten(self.leisurely()),
            Guidance::Straight(end) => (end, end.distance(feet)),
            Guidance::Via { remaining, .. } => (self.goal, remaining),
            Guidance::Unreachable(_) => return self.hasten(self.leisurely()),
            Guidance::Unknown(_) => return,
        };
        let (margin, last) = (2.0 * self.cell, [Corner::at(end)]);
        for &(low, high) in &routes.changes {
            let (low, high) = (low.xz() - margin, high.xz() + margin);
            let distance = |point: Vec3| point.xz().distance(point.xz().max(low).min(high));
            if distance(feet) + distance(end) <= remaining + margin {
                let ahead = if let Way::Detour(detour) = &self.way { detour.ahead() } else { &last };
                let mut from = feet.xz();
                let is_on_way = ahead.iter().any(|it| {
                    crosses([std::mem::replace(&mut from, it.point.xz()), it.point.xz()], low, high)
                });
                self.hasten(if is_on_way { self.answered_at + CHECK_TICKS / 3 } else { self.leisurely() });
            }
        }
    }
}

/// Whether a line touches a rectangle.
fn crosses([from, to]: [Vec2; 2], low: Vec2, high: Vec2) -> bool {
    let (low, high) = (low.max(from.min(to)), high.min(from.max(to)));
    let across = (to - from).perp();
    low.cmple(high).all()
        && across.dot(low.midpoint(high) - from).abs() <= across.abs().dot(high - low) / 2.0 + 1e-3
}
