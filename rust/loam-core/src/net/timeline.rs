//! The host's time as a client reckons it, and the other bodies as they were a moment ago.

use std::collections::{BTreeMap, VecDeque};

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};

use super::poses::{PoseFlags, PoseTables, Sighting};
use super::protocol::{Id, Snapshot};
use crate::clock::{DAY, HOUR, to_seconds};
use crate::navigation::turn_towards;

/// Others are shown this many snapshots late, so that there is one on each side even if one is slow or lost.
const DELAY: f64 = 2.5;

/// A body that has been in no snapshot for this many ticks is out of view. Till then it may only be at the edge.
const LINGER_TICKS: u64 = 10;

/// A body that is sent seldom takes up to this many ticks to glide to its next pose.
const MAX_GLIDE: f64 = 25.0;

/// The metres that such a body is taken to go in a tick.
const USUAL_STRIDE: f64 = 0.4;

/// A body that moves faster than this has been put somewhere else, in metres a second.
const MAX_SPEED: f32 = 150.0;

/// A body turns to its travel from this speed, which is more than rounding gives, at this many radians a second.
const TURN_FROM: f32 = 0.3;
const TURN_SPEED: f32 = 12.0;

/// In real seconds: a clock that is farther behind than the first leaps, and one that is ahead waits for at most the second.
const LEAP: f64 = 2.0;
const MAX_WAIT: f64 = 20.0;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Sample {
    tick: f64,
    position: Vec3,
    rotation: Quat,
    flags: PoseFlags,
}

/// Another body, as it is shown.
#[derive(Clone, Debug, PartialEq)]
pub struct Remote {
    pub position: Vec3,
    pub rotation: Quat,
    pub flags: PoseFlags,
    pub velocity: Vec3,
    /// The way that it travels, along x and z.
    pub facing: Vec2,
    /// Whether it has come or been teleported on this tick.
    pub has_leapt: bool,
    track: VecDeque<Sample>,
    /// The ticks of its latest pose, and of the latest snapshot that knew of it.
    moved_at: u64,
    seen_at: u64,
    is_new: bool,
}

pub struct Timeline {
    pub remotes: BTreeMap<Id, Remote>,
    /// The host's seconds now.
    pub seconds: f64,
    /// Between two snapshots.
    interval: f64,
    /// What the local time is ahead of the host's by, going by the snapshots that came soonest.
    offset: f64,
    tables: PoseTables,
}

impl Timeline {
    pub fn new(tick: u64, interval: f64, now: f64) -> Self {
        let seconds = tick as f64 * interval;
        Self {
            remotes: BTreeMap::new(),
            seconds,
            interval,
            offset: now - seconds,
            tables: PoseTables::default(),
        }
    }

    /// That of the latest snapshot.
    pub fn tick(&self) -> u64 {
        self.tables.latest_tick()
    }

    /// The host's time that the other bodies are shown at.
    pub fn shown_seconds(&self) -> f64 {
        self.seconds - DELAY * self.interval
    }

    /// `None` for a snapshot that is out of date or unsound.
    pub fn add(&mut self, snapshot: &Snapshot, now: f64) -> Option<()> {
        let (shown, waited) =
            (self.shown_seconds() / self.interval, snapshot.tick.saturating_sub(self.tick()));
        for sighting in self.tables.read(snapshot.tick, &snapshot.poses)? {
            let remote = self.remotes.entry(sighting.id).or_insert_with(|| Remote::new(sighting));
            remote.seen_at = snapshot.tick;
            if sighting.tick > remote.moved_at {
                remote.add(sighting, shown);
            }
        }
        self.remotes.retain(|_, remote| snapshot.tick - remote.seen_at <= LINGER_TICKS);
        let offset = now - snapshot.tick as f64 * self.interval;
        self.offset = offset.min(self.offset + (0.02 * waited as f64).min(1.0) * (offset - self.offset));
        Some(())
    }

    /// It goes by the game's own steps, which are even, and only leans towards the real time.
    pub fn advance(&mut self, delta: f64, now: f64) {
        let error = now - self.offset - (self.seconds + delta);
        self.seconds += delta + if error.abs() > 0.5 { error } else { error * (2.0 * delta).min(1.0) };
        let tick = self.shown_seconds() / self.interval;
        self.remotes.values_mut().for_each(|remote| remote.show(tick, self.interval, delta as f32));
    }
}

impl Sample {
    fn of(Sighting { tick, pose, .. }: &Sighting) -> Self {
        Self { tick: *tick as f64, position: pose.position(), rotation: pose.rotation(), flags: pose.flags() }
    }

    fn leaps_to(&self, next: &Self, interval: f64) -> bool {
        (self.flags ^ next.flags).contains(PoseFlags::TELEPORT)
            || self.position.distance(next.position) > MAX_SPEED * ((next.tick - self.tick) * interval) as f32
    }
}

impl Remote {
    fn new(sighting: &Sighting) -> Self {
        let sample @ Sample { position, rotation, flags, .. } = Sample::of(sighting);
        Self {
            position,
            rotation,
            flags,
            velocity: Vec3::ZERO,
            facing: Vec2::NEG_Y,
            has_leapt: false,
            track: [sample].into(),
            moved_at: sighting.tick,
            seen_at: sighting.tick,
            is_new: true,
        }
    }

    /// `shown` is the tick that is on show.
    fn add(&mut self, sighting: &Sighting, shown: f64) {
        let (mut sample, gap) = (Sample::of(sighting), (sighting.tick - self.moved_at) as f64);
        self.moved_at = sighting.tick;
        let last = self.track[self.track.len() - 1];
        let was_resting = last.flags.contains(PoseFlags::RESTING);
        // How long it has been on its way is not known, if it was at rest.
        let ticks = if was_resting {
            gap.min(f64::from(last.position.distance(sample.position)) / USUAL_STRIDE)
        } else {
            gap
        };
        if !(last.flags ^ sample.flags).contains(PoseFlags::TELEPORT) {
            sample.tick = sample.tick.max(shown + ticks.min(MAX_GLIDE));
        }
        if last.tick >= sample.tick || (last.tick < shown && !was_resting) {
            // It is still gliding, or has stood waiting, and goes on from where it is.
            self.track = [Sample {
                tick: shown.min(sample.tick),
                position: self.position,
                rotation: self.rotation,
                flags: self.flags,
            }]
            .into();
        } else if was_resting {
            self.track.push_back(Sample {
                tick: (sample.tick - ticks.clamp(1.0, MAX_GLIDE)).max(last.tick),
                ..last
            });
        }
        self.track.push_back(sample);
        self.track.drain(..self.track.len().saturating_sub(4 * LINGER_TICKS as usize));
    }

    /// It never guesses ahead: with no later pose it stands at the last.
    fn show(&mut self, tick: f64, interval: f64, delta: f32) {
        self.has_leapt = std::mem::take(&mut self.is_new);
        while let Some(next) = self.track.get(1).filter(|next| next.tick <= tick) {
            self.has_leapt |= self.track[0].leaps_to(next, interval);
            self.track.pop_front();
        }
        let from = self.track[0];
        let to = *self
            .track
            .get(1)
            .filter(|to| tick >= from.tick && !from.leaps_to(to, interval))
            .unwrap_or(&from);
        let length = (to.tick - from.tick).max(1e-3);
        let share = ((tick - from.tick) / length).clamp(0.0, 1.0) as f32;
        self.velocity = (to.position - from.position) / (length * interval) as f32;
        (self.position, self.flags) = (from.position.lerp(to.position, share), from.flags);
        self.rotation = if from.rotation == to.rotation {
            from.rotation
        } else {
            from.rotation.slerp(to.rotation, share)
        };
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
