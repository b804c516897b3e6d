//! The part of a routine that is not a function of the clock: how a real body keeps up with its point, and which
//! work has been paid for.

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::TimetablePosition;
use crate::clock::to_seconds;
use crate::gameplay::ai::{Goal, MoveCommand, gap};

/// A body that is behind goes at up to this many times its pace.
pub const CATCH_UP: f32 = 2.5;

/// A body this near its point is in step with it, in metres.
const IN_STEP: f32 = 1.0;

/// A body this near a stop is at work there, in metres. Others may be standing on the stop itself.
const AT_WORK: f32 = 3.0;

/// A body that is this many seconds out of step has been held up, or the clock has jumped.
const SLIP_SECONDS: f32 = 2.0;

/// What a body is doing on this tick.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    pub feet: Vec3,
    /// The length of the way that it has found to its goal, in metres.
    pub route_left: Option<f32>,
    /// In metres a game minute.
    pub pace: f32,
    /// Game seconds in one of the body's own.
    pub time_scale: f32,
}

impl Sighting {
    /// In metres a second, for a walk at this many metres a game second.
    pub fn top_speed(&self, speed: f32) -> f32 {
        CATCH_UP * speed.max(self.pace / 60.0) * self.time_scale
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
struct WorkLog {
    visit: i64,
    paid: i64,
    due_on_leaving: i64,
    item: String,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Follower {
    /// The visit on which it fell into step, and the seconds of walking that were left on the last tick.
    in_step: Option<(i64, f32)>,
    aim: Option<Vec3>,
    work_log: Option<WorkLog>,
}

impl Follower {
    /// A body that is out of step makes for the point. Once in step it makes for the stop, at the speed that gets it
    /// there on time. In the open that is the same walk, and where the point passes through a house it is one way round.
    pub fn command(&mut self, now: &TimetablePosition, body: &Sighting) -> MoveCommand {
        let top_speed = body.top_speed(now.speed);
        let seconds = to_seconds(now.walk_left) as f32 / body.time_scale;
        let was_in_step =
            self.in_step.is_some_and(|(visit, before)| visit == now.visit && before - seconds < SLIP_SECONDS);
        let behind = body.feet.xz().distance(now.point.xz());
        self.in_step =
            (now.is_walking() && (was_in_step || behind < IN_STEP)).then_some((now.visit, seconds));
        let (goal, speed) = if self.in_step.is_some() {
            let straight = body.feet.xz().distance(now.destination.xz());
            let left = body.route_left.filter(|_| was_in_step).map_or(straight, |left| left.max(straight));
            (now.destination, (left / seconds).min(top_speed))
        } else {
            // A goal that moved on every tick would need a new route on every tick.
            let kept = self.aim.filter(|aim| now.is_walking() && aim.distance(now.point) < behind / 4.0);
            (kept.unwrap_or(now.point), top_speed.min(top_speed / CATCH_UP * (1.0 + behind)))
        };
        self.aim = Some(goal);
        MoveCommand { speed: Some(speed), ..MoveCommand::to(Goal::Point(goal)) }
    }

    /// For a body that something else has stopped or moved.
    pub fn lose_step(&mut self) {
        self.in_step = None;
    }

    /// For a body that has been put beside its point, because that is out of reach. It makes straight for the stop.
    pub fn fall_in(&mut self, now: &TimetablePosition) {
        self.in_step = Some((now.visit, 0.0));
    }

    /// For a new timetable, by which the work so far cannot be counted.
    pub fn close_work_log(&mut self) {
        self.work_log = None;
    }

    /// The item that has been finished since the last call, and how many. The first sight of a stop is the baseline.
    pub fn collect(&mut self, now: &TimetablePosition, feet: Vec3) -> Option<(String, i64)> {
        let finished = self.work_log.as_ref().and_then(|work_log| {
            let periods = match now.visit - work_log.visit {
                0 => now.periods,
                1 => work_log.due_on_leaving,
                _ => 0,
            };
            (periods > work_log.paid).then(|| (work_log.item.clone(), periods - work_log.paid))
        });
        let is_at_work = now.all_periods > 0 && !now.is_walking() && gap(feet, now.destination) < AT_WORK;
        self.work_log = self.work_log.take().filter(|work_log| is_at_work && work_log.visit == now.visit);
        if is_at_work {
            let (visit, due_on_leaving) = (now.visit, now.all_periods);
            let open = || WorkLog { visit, paid: 0, due_on_leaving, item: now.stop.yield_item.clone() };
            self.work_log.get_or_insert_with(open).paid = now.periods;
        }
        finished
    }
}
