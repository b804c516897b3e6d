//! A world made solid, and a player's step in it. The host and each client have one of their own.

mod building;

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

pub(super) use self::building::{blame, check_solid, check_transform};
use super::protocol::STEP;
use super::world::{World, WorldError};
use crate::base::SpaceId;
use crate::base::limits::{OutOfRange, check};
use crate::collision::{Capsule, CollisionWorld};
use crate::gameplay::zones::Zones;
use crate::movement::{
    Character, CharacterSettings, Input, InputFlags, Intent, Outcome, PRECISE_RANGE, WalkProbe,
};
use crate::sim::Simulation;
use crate::terrain::{Landscape, MAX_SEARCH};

const SPACE: SpaceId = 0;

/// The one collision layer that stops players. No character is on it, since a client cannot foresee those.
pub(super) const BLOCKS_PLAYERS: u32 = 1 << 31;

/// Whoever falls this far below both the spawn and the origin starts again, in metres.
const ABYSS: f32 = 500.0;

/// How players move.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    pub max_speed: f32,
    pub radius: f32,
    pub height: f32,
    pub max_step_height: f32,
    pub jump_height: f32,
    /// In radians.
    pub floor_max_angle: f32,
    pub gravity: f32,
}

impl Default for Rules {
    fn default() -> Self {
        Self::of(&CharacterSettings::default(), 9.0)
    }
}

impl Rules {
    pub fn of(settings: &CharacterSettings, max_speed: f32) -> Self {
        let CharacterSettings { ref shape, max_step_height, jump_height, floor_max_angle, gravity, .. } =
            *settings;
        let (radius, height) = (shape.girth(), shape.height());
        Self { max_speed, radius, height, max_step_height, jump_height, floor_max_angle, gravity }
    }

    pub(super) fn check(&self) -> Result<(), OutOfRange> {
        check(&[
            ("max_speed", self.max_speed, 0.1, 100.0),
            ("radius", self.radius, 0.02, 8.0),
            ("height", self.height, 0.04, 50.0),
            ("max_step_height", self.max_step_height, 0.0, 10.0),
            ("jump_height", self.jump_height, 0.0, 100.0),
            ("floor_max_angle", self.floor_max_angle, 0.0, 3.2),
            ("gravity", self.gravity, 0.0, 1000.0),
        ])
    }

    fn settings(&self) -> CharacterSettings {
        let Self { radius, height, max_step_height, jump_height, floor_max_angle, gravity, .. } = *self;
        let shape = Capsule { radius, height }.into();
        CharacterSettings {
            shape,
            max_step_height,
            jump_height,
            floor_max_angle,
            gravity,
            mask: BLOCKS_PLAYERS,
            ..Default::default()
        }
    }
}

#[derive(Default)]
pub(super) struct SharedWorld {
    /// The world is its first space.
    pub sim: Simulation,
    pub rules: Rules,
    pub settings: CharacterSettings,
    pub landscape: Option<Arc<Landscape>>,
    pub spawn: Character,
}

impl SharedWorld {
    pub fn new(world: &World, seed: i64, rules: Rules) -> Result<Self, WorldError> {
        building::check_settings(world, &rules)?;
        let mut sim = Simulation::default();
        sim.settings.gravity = rules.gravity;
        let physics = sim.collision_mut(SPACE);
        let landscape = world.terrain.as_ref().map(|land| building::landscape(land, seed)).transpose()?;
        let layers = BLOCKS_PLAYERS | world.game.as_ref().map_or(1, |it| it.level_layers);
        physics.set_terrain(0, landscape.as_ref().map(|landscape| (landscape, layers)));
        building::add_structures(physics, world, layers)?;
        if let Some((land, landscape)) = world.terrain.as_ref().zip(landscape.as_ref()) {
            building::add_scatter(physics, land, landscape, layers)?;
        }
        let dry = || landscape.as_ref()?.nearest_dry_ground(0.0, 0.0, MAX_SEARCH).ok()?;
        let point = world.spawn.or_else(dry).unwrap_or_default();
        let mut shared_world =
            Self { sim, rules, settings: rules.settings(), landscape, spawn: Character::default() };
        shared_world.zones_mut().land = shared_world.landscape.clone();

        shared_world.spawn = shared_world.stand(point);
        Ok(shared_world)
    }

    /// A player on what is under `point`.
    pub fn stand(&mut self, point: Vec3) -> Character {
        self.prepare(point);
        WalkProbe::new(self.physics(), &self.settings).stand(point)
    }

    pub fn zones_mut(&mut self) -> &mut Zones {
        &mut self.sim.spaces.get_or_default(SPACE).zones
    }

    /// Makes everything solid as far round `point` as anyone moves in a tick.
    pub fn prepare(&mut self, point: Vec3) {
        self.physics_mut().prepare_ground(point);
    }

    pub fn physics(&self) -> &CollisionWorld {
        self.sim.collision(SPACE).expect("it was made with the world")
    }

    pub fn physics_mut(&mut self) -> &mut CollisionWorld {
        self.sim.collision_mut(SPACE)
    }

    /// Whatever the input's length, it goes no faster than the rules allow.
    pub fn step(&self, body: &mut Character, input: Input) -> Outcome {
        let velocity = input.velocity().xz().clamp_length_max(self.rules.max_speed);
        let is_leaving = (body.feet.xz() * velocity.signum()).cmpgt(Vec2::splat(PRECISE_RANGE - 100.0));
        let velocity = Vec2::select(is_leaving, Vec2::ZERO, velocity).extend(0.0).xzy();
        let outcome = body.step(
            self.physics(),
            None,
            &self.settings,
            Intent { velocity, jump: input.has(InputFlags::JUMP), careful: false },
            STEP,
        );
        if body.feet.y < self.spawn.feet.y.min(0.0) - ABYSS || !body.snapshot().is_sound() {
            *body = self.spawn;
        }
        outcome
    }

    /// At the spawn, or this far from it if that can be walked to.
    pub fn spawn(&mut self, offset: Vec2) -> Character {
        self.prepare(self.spawn.feet);
        self.walk(&self.settings, self.spawn.feet, offset).unwrap_or(self.spawn)
    }

    /// Where a straight walk ends, unless something stops it or it falls.
    pub fn walk(&self, settings: &CharacterSettings, from: Vec3, offset: Vec2) -> Option<Character> {
        let (probe, hops) = (WalkProbe::new(self.physics(), settings), (offset.length() / 0.5).ceil());
        let hop = |body, index: u32| {
            let goal = from.xz() + offset * (index as f32 / hops);
            probe.hop(body, goal).filter(|end| end.feet.xz().distance(goal) < 0.05)
        };
        (1..=hops as u32).try_fold(probe.stand(from), hop)
    }
}
