//! The game that a dedicated server runs: a world file's nodes as entities of a simulation, with the rules of a [`Game`].
//!
//! Clients get the records and the signals that a [co-op host](super::shared_scene) sends, so their nodes behave the same way.
//! An *object* is a body or a prop with the nodes below it. It is the unit that a client is told of, and that is saved.

mod bags;
mod channel;
mod checking;
mod commands;
mod components;
mod conversations;
mod describing;
mod publishing;
mod reactions;
mod requests;
mod rigid;
mod rules;
mod saving;
mod spawning;
mod spec;
mod standard;
mod state;
mod values;

use std::collections::VecDeque;
use std::rc::Rc;

use glam::{Affine3A, Vec3};
use rayon::ThreadPool;

pub use self::bags::Terms;
pub use self::describing::{describe, finite};
pub(super) use self::publishing::Watcher;
pub use self::publishing::{MAX_OBJECTS_IN_VIEW, Obstacle};
pub use self::rules::{Call, Game, GameCommand, GameEvent, GameRequest};
pub use self::saving::{SavedCharacter, SavedGame, SavedObject, StateChanges};
pub use self::spec::{
    Access, BagSpec, BodySpec, BrainSpec, CharacterSpec, Component, DOOR_SENSOR, DoorSpec, GameSpec,
    HealthSpec, Instance, NodeSpec, RigidSpec, StatsSpec, TreeNode,
};
pub use self::standard::StandardGame;
pub use self::state::{FIRST_NODE, GameState};
pub use self::values::{cooldown_value, to_plain, vector_value};

use self::conversations::{Conversations, Rulebook};
use self::rigid::RigidBodies;
use super::protocol::{Id, TICK};
use super::shared_world::SharedWorld;
use super::{World, WorldError};
use crate::gameplay::character::Placement;
use crate::movement::SlideCollision;

/// The rules may cause this many events in answer to one tick or one request. Any more are taken for an endless chain.
const MAX_CHAIN: usize = 1_000_000;

pub(super) struct GameHost {
    pub state: GameState,
    rulebook: Rc<Rulebook>,
    conversations: Conversations,
    rigid_bodies: RigidBodies,
    /// Those that the rules have yet to hear.
    events: VecDeque<GameEvent>,
    pub output: Output,
}

/// What is left for the host to do.
#[derive(Default)]
pub(super) struct Output {
    /// Players, each with where its feet go.
    pub teleports: Vec<(Id, Vec3)>,
    /// Each encoded, with its player.
    pub reports: Vec<(Id, Vec<u8>)>,
    /// For the log.
    pub faults: Vec<String>,
}

impl GameHost {
    pub fn new(world: &World, game: Box<dyn Game>) -> Result<Self, WorldError> {
        let shared_world = SharedWorld::new(world, world.seed, world.player)?;
        let spec = world.game.clone().unwrap_or_default();
        spec.check()?;
        let rulebook = Rc::new(Rulebook::new(game));
        let mut host = Self {
            conversations: Conversations::new(&spec, &rulebook)?,
            state: GameState::new(shared_world, spec, world),
            rulebook,
            rigid_bodies: RigidBodies::new(world.player.gravity),
            events: VecDeque::new(),
            output: Output::default(),
        };
        host.conversations.declare_flags(&mut host.state.world.sim.flags);
        host.spawn_level();
        Ok(host)
    }

    /// Once any saved state has been restored.
    pub fn start(&mut self) {
        self.state.world.sim.take_events();
        self.tell(GameEvent::Started);
    }

    /// Before the tick. It has run into these on its way.
    pub fn move_player(
        &mut self,
        player: Id,
        transform: Affine3A,
        placement: Placement,
        collisions: &[SlideCollision],
    ) {
        let sim = &mut self.state.world.sim;
        let Some((character, node)) = sim.entities.characters.get_mut(player).zip(sim.graph.node(player))
        else {
            return;
        };
        // The movement stage takes it the rest of the way, so that it trips the lasers that it passes.
        let (turned, force) =
            (Affine3A { translation: node.transform.translation, ..transform }, character.push_force);
        character.placement = Some(placement);
        (turned != node.transform).then(|| sim.set_transform(player, turned));
        collisions.iter().for_each(|it| self.rigid_bodies.push(it, force, super::STEP));
    }

    pub fn step(&mut self, tick: u64, pool: &ThreadPool) {
        self.state.tick = tick;
        self.rigid_bodies.step(&mut self.state.world.sim).into_iter().for_each(|it| _ = self.remove(it));
        self.tick_props();
        let events = self.state.world.sim.step(TICK, Vec::new(), pool);
        self.react_to_all(events);
        self.events.extend(self.state.take_due_timers());
        self.tell(GameEvent::Ticked);
    }

    /// Tells the rules of an event, after any that wait, and carries out their commands.
    fn tell(&mut self, event: GameEvent) {
        self.events.push_back(event);
        self.settle();
    }

    fn settle(&mut self) {
        for _ in 0..MAX_CHAIN {
            let left = self.state.world.sim.take_events();
            self.react_to_all(left);
            let Some(event) = self.events.pop_front() else { return };
            for command in self.rulebook.handle(&event, &self.state) {
                self.carry_out(command).unwrap_or_else(|fault| self.output.faults.push(fault));
            }
        }
        self.events.clear();
        self.output.faults.push(format!("the game's commands caused more than {MAX_CHAIN} events in a row"));
    }
}
