//! A client from its welcome on. It steps its own body at once, and steps it again from each snapshot.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::obstacles::Obstacles;
use super::own_state::Spot;
use super::prediction::{Prediction, add_correction, ease};
use super::protocol::{Id, Request, Roster, STEP, STEPS_A_TICK, Snapshot, TICK, Welcome};
use super::records::{Key, Replica};
use super::shared_world::SharedWorld;
use super::timeline::{Remote, Timeline};
use super::world::{Time, World};
use crate::movement::{Character, Input, InputFlags};

/// With this many inputs unanswered, it stands still until the server is heard from.
const MAX_PENDING: usize = 120;

/// How many seconds of steps may come at once. Beyond that they are held to the real time, however fast the game runs.
const MAX_BURST: f64 = 0.25;

pub struct Session {
    pub id: Id,
    pub seed: i64,
    pub clock: Time,
    /// Whether the server runs the level's nodes.
    pub has_game: bool,
    /// As the server [last said](super::Report::Batching).
    pub is_batching: bool,
    pub players: BTreeMap<Id, String>,
    /// Each one's owner and chassis.
    pub pets: BTreeMap<Id, (Id, u8)>,
    shared_world: SharedWorld,
    body: Character,
    /// Its feet a step ago.
    before: Vec3,
    /// What is left of the corrections.
    lag: Vec3,
    prediction: Prediction,
    obstacles: Obstacles,
    jump: bool,
    /// In seconds: the game's time that is not yet stepped, the real time that is not, and when that was counted.
    due: f32,
    allowance: f64,
    counted_at: f64,
    timeline: Timeline,
}

impl Session {
    /// `now` is any steady count of real seconds. A refusal is for the player to read.
    pub fn new(welcome: &Welcome, world: &World, now: f64) -> Result<Self, String> {
        let (theirs, ours) = (welcome.generator_version, world.generator_version());
        if theirs != ours {
            return Err(format!(
                "The server's terrain uses generator {theirs}, and this game's uses {ours}. Update whichever is older."
            ));
        }
        let differences = world.hash().differences(&welcome.world);
        if !differences.is_empty() {
            let parts = differences.join(", ");
            return Err(format!(
                "The server's world differs from this game's in its {parts}. Both need the same world file."
            ));
        }
        let shared_world = SharedWorld::new(world, welcome.seed, welcome.rules)
            .map_err(|error| format!("This game's world is invalid {error}"))?;
        Ok(Self {
            id: welcome.id,
            seed: welcome.seed,
            clock: welcome.clock,
            players: BTreeMap::new(),
            pets: BTreeMap::new(),
            shared_world,
            body: welcome.own.into(),
            before: welcome.own.feet,
            lag: Vec3::ZERO,
            prediction: Prediction::default(),
            obstacles: Obstacles::default(),
            has_game: welcome.has_game,
            is_batching: false,
            jump: false,
            due: 0.0,
            allowance: MAX_BURST,
            counted_at: now,
            timeline: Timeline::new(welcome.tick, TICK, now),
        })
    }

    pub fn update_roster(&mut self, roster: Roster) {
        self.players.extend(roster.players);
        self.pets.extend(roster.pets.into_iter().map(|(id, owner, chassis)| (id, (owner, chassis))));
        for id in &roster.gone {
            self.players.remove(id);
            self.pets.remove(id);
            self.timeline.remotes.remove(id);
        }
    }

    /// Takes on the doors and the props among the records that have changed. `None` if one is unsound.
    pub fn update_obstacles(&mut self, replica: &Replica, changed: &[Key]) -> Option<()> {
        self.obstacles.update(self.shared_world.physics_mut(), replica, changed)
    }

    /// Gives how many metres out its prediction was.
    pub fn reconcile(&mut self, snapshot: &Snapshot, now: f64) -> f32 {
        self.timeline.add(snapshot, now);
        self.prediction.answer(snapshot.inputs_taken);
        let predicted = std::mem::replace(&mut self.body, snapshot.own.into()).feet;
        self.prediction.inputs().collect::<Vec<_>>().into_iter().for_each(|input| self.step(input));
        let error = self.body.feet - predicted;
        self.before += error;
        self.lag = add_correction(self.lag, error);
        error.length()
    }

    fn step(&mut self, input: Input) {
        self.shared_world.prepare(self.body.feet);
        self.shared_world.step(&mut self.body, input);
    }

    /// One of the game's ticks, at any rate. `velocity` is what the player wants, along x and z.
    pub fn advance(&mut self, velocity: Vec2, jump: bool, delta: f32, now: f64) -> Option<Request> {
        self.timeline.advance(delta.into(), now);
        let passed = now - std::mem::replace(&mut self.counted_at, now);
        (self.allowance, self.due) = ((self.allowance + 1.005 * passed).min(MAX_BURST), self.due + delta);
        self.jump |= jump;
        let velocity = velocity.clamp_length_max(self.max_speed()).extend(0.0).xzy();
        while self.due > 0.999 * STEP {
            (self.due, self.before) = ((self.due - STEP).max(0.0), self.body.feet);
            if self.allowance > 0.0 && self.prediction.inputs().len() < MAX_PENDING {
                let input = Input::new(
                    velocity,
                    if std::mem::take(&mut self.jump) { InputFlags::JUMP } else { InputFlags::empty() },
                );
                self.step(input);
                self.prediction.push(input, Spot::default());
                self.allowance -= f64::from(STEP);
            }
        }
        self.lag = ease(self.lag, delta);
        (self.prediction.unsent() >= STEPS_A_TICK << u8::from(self.is_batching)).then(|| {
            self.shared_world.physics_mut().end_tick();
            Request::Inputs(self.prediction.write(false, self.timeline.tick()))
        })
    }

    /// Where to show it after a tick of `delta` seconds. Ticks that are not whole steps fall between the last two.
    pub fn shown_feet(&self, delta: f32) -> Vec3 {
        let is_in_step = (delta / STEP - (delta / STEP).round()).abs() < 1e-3;
        self.lag + if is_in_step { self.body.feet } else { self.before.lerp(self.body.feet, self.due / STEP) }
    }

    pub fn body(&self) -> &Character {
        &self.body
    }

    pub fn velocity(&self) -> Vec3 {
        (self.body.feet - self.before) / STEP
    }

    pub fn max_speed(&self) -> f32 {
        self.shared_world.rules.max_speed
    }

    pub fn remotes(&self) -> &BTreeMap<Id, Remote> {
        &self.timeline.remotes
    }

    /// The host's real seconds that the other bodies are shown at.
    pub fn shown_seconds(&self) -> f64 {
        self.timeline.shown_seconds()
    }

    /// What the host's clock shows.
    pub fn host_seconds(&self) -> f64 {
        self.clock.start_seconds + self.timeline.seconds * self.clock.time_scale
    }
}
