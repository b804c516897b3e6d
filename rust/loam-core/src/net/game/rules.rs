//! The interface of a game's own rules: it receives events, and returns commands. A node and a player are both named by an [`Id`].

use glam::Vec3;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::GameState;
use crate::gameplay::combat::Shot;
use crate::gameplay::dialogue::ink::InkValue;
use crate::gameplay::inventory::LootTable;
use crate::gameplay::props::Pickup;
use crate::gameplay::sheet::Effect;
use crate::net::Id;
use crate::sim::{Command, Event};

/// It runs on the tick's thread, so it must not wait for anything. Its own fields are not saved: keep what has to last in
/// [flags](GameCommand::SetFlag), [values](GameCommand::SetValue) and [timers](GameCommand::StartTimer).
pub trait Game: Send {
    /// The commands are carried out in order, before the next event.
    fn handle(&mut self, event: &GameEvent, state: &GameState) -> Vec<GameCommand>;

    /// The names of the functions that its ink stories may call.
    fn functions(&self) -> &[&str] {
        &[]
    }

    /// For a function whose result a story uses. Any other call is a [`GameEvent::Called`].
    fn answer(&mut self, _call: &Call, _state: &GameState) -> Option<InkValue> {
        None
    }
}

#[derive(Clone, Debug)]
pub enum GameEvent {
    /// The world is built, and its saved state restored.
    Started,
    /// It comes 20 times a second, after the tick's other events.
    Ticked,
    /// `is_new` is false for a character that has been restored.
    Joined {
        player: Id,
        is_new: bool,
    },
    /// Its nodes are still there.
    Leaving {
        player: Id,
    },
    /// Its node is within reach, and is no other player's.
    Requested(GameRequest),
    Called(Call),
    /// A dialogue's line or option names an event.
    DialogueEvent {
        player: Id,
        dialogue: Id,
        name: String,
    },
    Traded {
        players: [Id; 2],
    },
    /// A command has made this node.
    Spawned {
        node: Id,
    },
    Timer {
        node: Id,
        name: String,
    },
    /// What has happened in the simulation, such as a death or a villager's yield.
    Simulation(Event),
}

/// What a player has asked for. Check its arguments, since a changed client can send any.
#[derive(Clone, Debug)]
pub struct GameRequest {
    pub player: Id,
    /// 0 if it names none.
    pub node: Id,
    pub action: String,
    /// As plain JSON, in which a vector is a list and a node is `{"node": id}`.
    pub arguments: Vec<Value>,
}

/// An ink story's call to one of the game's functions.
#[derive(Clone, Debug)]
pub struct Call {
    /// Whoever is in the conversation.
    pub player: Id,
    pub function: String,
    pub arguments: Vec<InkValue>,
}

/// Places are global. One that cannot be carried out is logged, and changes nothing.
#[derive(Clone, Debug)]
pub enum GameCommand {
    /// Such as damage, healing or opening a door.
    Simulation(Command),
    /// What does not fit is dropped on the ground.
    Give {
        bag: Id,
        item: String,
        count: u64,
    },
    /// All of them, or none.
    Take {
        bag: Id,
        item: String,
        count: u64,
    },
    /// Lays a pickup on the ground below a point. It joins one of the same item that lies within a metre.
    Drop {
        contents: Pickup,
        at: Vec3,
        auto_collect: bool,
    },
    DropLoot {
        table: LootTable,
        at: Vec3,
        auto_collect: bool,
    },
    /// Makes a fresh copy of a node that the world file has at this path. That must be an instance of a scene. With no
    /// place, it is where the file has it.
    Spawn {
        path: String,
        at: Option<Vec3>,
    },
    Remove {
        node: Id,
    },
    Teleport {
        node: Id,
        to: Vec3,
    },
    /// For a rigid body, in newton seconds.
    Push {
        node: Id,
        impulse: Vec3,
    },
    Fire {
        launcher: Id,
        shot: Shot,
        shooter: Option<Id>,
        target: Option<Id>,
    },
    ApplyEffect {
        sheet: Id,
        effect: Effect,
        caster: Option<Id>,
    },
    /// Sets a plain stat's base, or what a pool holds.
    SetStat {
        sheet: Id,
        stat: String,
        value: f64,
    },
    SetFlag {
        name: String,
        value: i64,
    },
    /// It is saved with the node. Clients take it on if the node's `LoamPersistent` lists that property.
    SetValue {
        node: Id,
        name: String,
        value: Value,
    },
    /// For a [`GameEvent::Timer`] after this many real seconds of play. It replaces the node's timer of that name.
    StartTimer {
        node: Id,
        name: String,
        seconds: f64,
    },
    /// Stands in for a script's `take_damage()` and `heal()`. Both then come to the rules as requests of the simulation's.
    Intercept {
        node: Id,
    },
    /// The player's client emits `notified`.
    Notify {
        player: Id,
        text: String,
    },
    /// The player's client emits `received`.
    Send {
        player: Id,
        name: String,
        arguments: Vec<Value>,
    },
}

impl GameRequest {
    /// `None` if it is missing, or of another type.
    pub fn argument<T: DeserializeOwned>(&self, index: usize) -> Option<T> {
        T::deserialize(self.arguments.get(index)?).ok()
    }

    /// That node may be anywhere, or no longer be there.
    pub fn node_argument(&self, index: usize) -> Option<Id> {
        self.arguments.get(index)?.get("node")?.as_u64()
    }
}

impl From<Command> for GameCommand {
    fn from(command: Command) -> Self {
        Self::Simulation(command)
    }
}
