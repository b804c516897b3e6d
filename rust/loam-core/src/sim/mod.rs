//! The simulation: one value that owns a game's entities, its clock and its tick order.
//!
//! It takes [`Command`]s and returns [`Event`]s, and never calls a script. A host with a scene of its own, such as Godot, runs
//! the [stages](TICK_ORDER) one at a time, and handles each stage's events before the next. Any other host calls
//! [`step`](Simulation::step).

mod actions;
mod agents;
mod bound;
mod brains;
mod control;
mod damage;
mod entities;
mod exceptions;
mod explosions;
mod hitboxes;
mod messages;
mod movement;
mod part;
mod perception;
mod players;
mod projectiles;
mod props;
mod rewind;
mod routines;
mod scene;
mod scene_graph;
mod sheets;
mod shot_sweep;
mod snapshot;
mod standalone;
mod teams;
mod threat;
mod trees;

use std::collections::BTreeSet;

use self::exceptions::KnownExceptions;
use crate::gameplay::zones::Zones;
use rayon::ThreadPool;

pub use self::actions::{ActionStart, Attempt, Plan};
pub use self::agents::AgentId;
use self::control::Controllers;
pub use self::entities::{Attachments, Entities, Part};
pub use self::explosions::Explosion;
pub use self::messages::{Command, Event, Request};
use self::perception::PerceptionCache;
pub use self::rewind::{Rewind, Target};
pub use self::scene::{Area, BodyKind, Location, Override, Scene};
pub use self::scene_graph::{SceneGraph, SceneNode};
pub use self::sheets::EffectQueue;
pub use self::trees::{TreeRequest, TreeTick};
pub use crate::gameplay::combat::Damage;

pub use self::snapshot::{SameIds, Snapshot, SnapshotError};
use crate::base::hash::derive;
use crate::base::{EntityId, SpaceId, Store};
use crate::clock::Clock;
use crate::collision::CollisionWorld;
use crate::gameplay::ai::RayBudget;
use crate::gameplay::combat::Shot;
use crate::gameplay::dialogue::Flags;
use crate::gameplay::sheet::RulesCache;
use crate::movement::CharacterSettings;
use crate::navigation::MovementSolver;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The clock advances, and status effects with it.
    Clock,
    /// Routines give their bodies move commands.
    Routines,
    /// Brains look, change state, give move commands and attack.
    Brains,
    /// Behaviour trees do the same. The host [ticks](Simulation::start_tree) each, since their leaves may be scripts.
    Trees,
    /// The game's own code runs: in Godot, every `_physics_process`.
    Scripts,
    /// Steering, crowds and characters move. This follows the scripts, so a rider is never a tick behind its platform.
    Movement,
    /// Fuses burn, and explosives go off.
    Fuses,
    /// The host's ragdolls, ropes and water push its rigid bodies.
    Dynamics,
    /// Pressure plates, laser grids and pickups sense who is in them.
    Triggers,
    /// Hitboxes strike.
    Hitboxes,
    /// Shots fly.
    Projectiles,
}

/// The one tick order.
pub const TICK_ORDER: [Stage; 11] = [
    Stage::Clock,
    Stage::Routines,
    Stage::Brains,
    Stage::Trees,
    Stage::Scripts,
    Stage::Movement,
    Stage::Fuses,
    Stage::Dynamics,
    Stage::Triggers,
    Stage::Hitboxes,
    Stage::Projectiles,
];

#[derive(Clone, Copy, Debug)]
pub struct SimulationSettings {
    /// Downward, in metres a second squared.
    pub gravity: f32,
    pub sight_rays_per_tick: u32,
    /// The shortest tick that looks are planned for, in seconds. One planned in slow motion would come long after that ended.
    pub usual_delta: f64,
    /// Whether the members of a team can hurt each other.
    pub friendly_fire: bool,
}

impl Default for SimulationSettings {
    fn default() -> Self {
        Self {
            gravity: CharacterSettings::default().gravity,
            sight_rays_per_tick: RayBudget::DEFAULT_RAYS,
            usual_delta: 0.0,
            friendly_fire: false,
        }
    }
}

/// A launcher, its shot, and the shooter and the target of that.
type Launch = (EntityId, Shot, [Option<EntityId>; 2]);

/// One 3D world.
#[derive(Default)]
pub struct Space {
    pub collision: CollisionWorld,
    pub zones: Zones,
    solver: MovementSolver,
    /// How many characters it has given a seed.
    seeded: u64,
}

#[derive(Default)]
pub struct Simulation {
    pub clock: Clock,
    pub entities: Entities,
    pub spaces: Store<Space>,
    /// Those of dialogue.
    pub flags: Flags,
    /// How many seeds [`draw_seed`](Self::draw_seed) has given.
    pub draws: u64,
    pub sheet_rules: RulesCache,
    pub settings: SimulationSettings,
    /// The scene, for a host that has none of its own.
    pub graph: SceneGraph,
    /// Whether it shows a host's game. It then decides nothing: no AI runs, and nothing is hurt, healed, collected or set off.
    pub is_replica: bool,
    pub rewind: Rewind,
    /// If a host sets it, each shot that is fired is added.
    pub(crate) launches: Option<Vec<Launch>>,
    seed: u64,
    epoch: u64,
    perception: PerceptionCache,
    controllers: Controllers,
    /// Among many characters, one tick's scripted moves share these.
    exceptions: KnownExceptions,
    /// The explosives that have gone off in the chain reaction under way, and then those that wait.
    chain: Vec<EntityId>,
    /// The sheets whose healths take their maximum on the next advance of the clock.
    unfitted_sheets: BTreeSet<EntityId>,
    events: Vec<Event>,
}

impl Simulation {
    /// Runs one stage of a tick of `delta` real seconds.
    pub fn run(&mut self, stage: Stage, delta: f64, scene: &dyn Scene, pool: &ThreadPool) -> Vec<Event> {
        match stage {
            Stage::Brains | Stage::Fuses | Stage::Triggers | Stage::Hitboxes if self.is_replica => {}
            Stage::Clock => self.advance_clock(scene, delta),
            Stage::Routines => {
                self.begin_perception(delta);
                self.run_routines(scene, delta);
            }
            Stage::Brains => self.run_brains(scene, delta),
            Stage::Movement => self.run_movement(scene, delta as f32, pool),
            Stage::Fuses => self.burn_fuses(scene, delta),
            Stage::Triggers => self.run_triggers(scene),
            Stage::Hitboxes => self.run_hitboxes(scene, delta as f32),
            Stage::Projectiles => self.run_projectiles(scene, pool),
            Stage::Trees | Stage::Scripts | Stage::Dynamics => {}
        }
        self.take_events()
    }

    /// Carries out a command, between stages or between two events.
    pub fn apply(&mut self, command: Command, scene: &dyn Scene) -> Vec<Event> {
        match command {
            Command::SetMaxHealth { health, max } => self.edit_health(health, |it| it.set_max(max)),
            Command::FollowRoutines { delta } => self.follow_routines(scene, delta),
            Command::SetDoor { door, is_open } => self.set_door(door, is_open),
            _ if self.is_replica => {}
            Command::Damage(damage) => self.deal_damage(scene, damage),
            Command::DamageHealth(damage) => self.damage_health(scene, damage),
            Command::DamageHitbox(damage) => self.damage_hitbox(scene, damage),
            Command::ConfirmDeath { health } => self.confirm_death(health),
            Command::AcceptDamage(damage) => self.accept_damage(scene, damage),
            Command::DamageAgent { agent, damage } => _ = self.damage_agent(scene, agent, damage),
            Command::Revive { health, points } => self.revive(health, points),
            Command::ContinueEffects(queue) => self.continue_effects(scene, *queue),
            Command::Alert { brain, radius, point } => _ = self.alert_allies(scene, brain, radius, point),
            Command::ConfirmAgentDeath { agent } => _ = self.confirm_agent_death(agent),
            Command::SetAgentHealth { agent, points } => _ = self.set_agent_health(agent, points),
            Command::Heal { target, amount } => self.heal(scene, target, amount),
            Command::HealHealth { health, amount } => self.edit_health(health, |it| _ = it.change(amount)),
            Command::SetHealth { health, points } => self.edit_health(health, |it| it.set_points(points)),
            Command::ReportSight { brain, seen, delta } => self.think_after_look(scene, brain, seen, delta),
            Command::Act(plan) => self.act(scene, *plan),
            Command::FinishAction { plan, is_done } => self.finish_action(scene, *plan, is_done),
            Command::Detonate { explosive } => self.detonate(explosive),
            Command::BurnOut { explosive } => self.burn_out(explosive),
            Command::ContinueChain { index } => self.continue_chain(scene, index),
            Command::Collect { pickup, collector, bag } => self.collect(scene, pickup, collector, bag),
        }
        self.take_events()
    }

    /// The events that calls other than [`run`](Self::run) and [`apply`](Self::apply) have left.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Seeds every random choice, those of the entities that exist already included.
    pub fn set_seed(&mut self, seed: u64) {
        (self.seed, self.draws) = (seed, 0);
        self.entities.characters.values_mut().for_each(|character| character.has_started = false);
        self.entities.crowds.values_mut().for_each(|crowd| crowd.has_started = false);
        self.spaces.values_mut().for_each(|space| space.collision.rebuild_character_tree());
        self.reseed_brains();
    }

    /// The seed of the entity with this ordinal number.
    pub fn seed_for(&self, number: u64) -> u64 {
        number ^ derive(self.seed, 0) ^ derive(0, 0)
    }

    /// A new seed, for one random choice such as a roll of loot. The time is part of it, so that two games soon differ.
    pub fn draw_seed(&mut self) -> u64 {
        self.draws = self.draws.wrapping_add(1);
        derive(derive(self.seed, self.draws), self.clock.now() as u64)
    }

    /// Counts loads and new games. Events from before it changed belong to a game that is over, and a host drops them.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    pub fn begin_epoch(&mut self) {
        self.epoch += 1;
        self.chain.clear();
        // A load moves things without speed.
        self.entities.hitboxes.values_mut().for_each(|hitbox| hitbox.forget_motion());
    }

    pub fn collision(&self, space: SpaceId) -> Option<&CollisionWorld> {
        Some(&self.spaces.get(space)?.collision)
    }

    /// Makes the space if there is none.
    pub fn collision_mut(&mut self, space: SpaceId) -> &mut CollisionWorld {
        &mut self.spaces.get_or_default(space).collision
    }

    /// Removes an entity, with all of its components.
    pub fn despawn(&mut self, entity: EntityId) {
        self.set_character_space(entity, None);
        self.set_brain_enabled(entity, false);
        self.set_routine_enabled(entity, false);
        self.set_tree_enabled(entity, false);
        self.unfitted_sheets.remove(&entity);
        self.remove_door(entity);
        self.remove_scene_node(entity);
        self.entities.remove(entity);
    }

    fn advance_clock(&mut self, scene: &dyn Scene, delta: f64) {
        // The clock refuses only to pass its last year, and then stands still.
        if let Ok(Some(changes)) = self.clock.advance(self.clock.tick_seconds(delta)) {
            self.events.push(Event::ClockAdvanced(changes));
            self.run_effects(scene);
        }
    }
}
