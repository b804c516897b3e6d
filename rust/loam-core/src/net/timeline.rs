//! The server's time as a client reckons it, and the other bodies as they were a moment ago.

use std::collections::{BTreeMap, VecDeque};

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::protocol::{Id, Snapshot, TICK};
use crate::clock::{DAY, HOUR, to_seconds};
use crate::navigation::turn_towards;

/// Others are shown this many seconds late, so that there is a snapshot on each side even if one is slow.
const DELAY: f64 = 2.5 * TICK;

/// A body that has been in no snapshot for this many ticks is out of view. Till then it may only be at the edge.
const LINGER_TICKS: u64 = 10;

/// A body that moves faster than this has been put somewhere else, in metres a second.
const MAX_SPEED: f32 = 150.0;

/// A body turns to its travel from this speed, which is more than rounding gives, at this many radians a second.
const TURN_FROM: f32 = 0.3;
const TURN_SPEED: f32 = 12.0;

/// In real seconds: a clock that is farther behind than the first leaps, and one that is ahead waits for at most the second.
const LEAP: f64 = 2.0;
const MAX_WAIT: f64 = 20.0;

/// Another body, as it is shown.
#[derive(Clone, Debug, PartialEq)]
pub struct Remote {
    pub feet: Vec3,
    pub velocity: Vec3,
    /// Along x and z.
    pub facing: Vec2,
    /// By tick.
    track: VecDeque<(u64, Vec3)>,
}

pub(super) struct Timeline {
    pub remotes: BTreeMap<Id, Remote>,
    /// The server's seconds now.
    pub seconds: f64,
    /// What the local time is ahead of the server's by, going by the snapshots that came soonest.
    offset: f64,
}

impl Timeline {
    pub fn new(tick: u64, now: f64) -> Self {
        let seconds = tick as f64 * TICK;
        Self { remotes: BTreeMap::new(), seconds, offset: now - seconds }
    }

    pub fn add(&mut self, snapshot: &Snapshot, now: f64) {
        let offset = now - snapshot.tick as f64 * TICK;
        self.offset = offset.min(self.offset + 0.02 * (offset - self.offset));
        for sighting in &snapshot.others {
            let feet = sighting.feet(snapshot.own.feet);
            let new = || Remote { feet, velocity: Vec3::ZERO, facing: Vec2::NEG_Y, track: VecDeque::new() };
            let track = &mut self.remotes.entry(sighting.id).or_insert_with(new).track;
            track.push_back((snapshot.tick, feet));
            track.drain(..track.len().saturating_sub(4 * LINGER_TICKS as usize));
        }
        let is_recent = |&(tick, _): &(u64, Vec3)| snapshot.tick.abs_diff(tick) <= LINGER_TICKS;
        self.remotes.retain(|_, remote| remote.track.back().is_some_and(is_recent));
    }

    /// It goes by the game's own steps, which are even, and only leans towards the real time.
    pub fn advance(&mut self, delta: f64, now: f64) {
        let error = now - self.offset - (self.seconds + delta);
        self.seconds += delta + if error.abs() > 0.5 { error } else { error * (2.0 * delta).min(1.0) };
        let tick = (self.seconds - DELAY) / TICK;
        self.remotes.values_mut().for_each(|remote| remote.show(tick, delta as f32));
    }
}

impl Remote {
    /// Going by its motion alone: it rises or falls no faster than a slope would make it.
    pub fn seems_grounded(&self) -> bool {
        self.velocity.y.abs() <= self.velocity.xz().length() + TURN_FROM
    }

    /// It never guesses ahead: with no later snapshot it stands at the last.
    fn show(&mut self, tick: f64, delta: f32) {
        while self.track.get(1).is_some_and(|next| next.0 as f64 <= tick) {
            self.track.pop_front();
        }
        let (start, from) = self.track[0];
        let slope = |&(end, to): &(u64, Vec3)| (to - from) / ((end as f64 - start as f64) * TICK) as f32;
        let velocity = self.track.get(1).filter(|_| tick >= start as f64).map(slope);
        self.velocity = velocity.filter(|it| it.length() < MAX_SPEED).unwrap_or_default();
        self.feet = from + self.velocity * ((tick - start as f64) * TICK) as f32;
        if self.velocity.xz().length() > TURN_FROM {
            self.facing = turn_towards(self.facing, self.velocity.xz().normalize(), TURN_SPEED * delta);
        }
    }
}

/// The game seconds to add to a clock on a tick of `delta` real ones, to bring it to the host's. It is never negative. A clock
/// that is too far ahead to wait goes on to the same time of day.
pub fn clock_step(local: f64, host: f64, time_scale: f64, delta: f64) -> f64 {
    let (normal, wait) = (time_scale * delta, (MAX_WAIT * time_scale).clamp(1.0, to_seconds(HOUR)));
    let behind = host - local;
    let behind = if behind < -wait { (behind + wait).rem_euclid(to_seconds(DAY)) - wait } else { behind };
    if behind > LEAP * time_scale + normal {
        return behind;
    }
    (normal + (behind - normal) * (2.0 * delta).min(1.0)).clamp(0.0, 2.0 * normal)
}
