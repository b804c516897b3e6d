//! What nodes need to know of a shared game: whether this machine decides, and how to ask the one that does.

use std::borrow::Cow;

use godot::prelude::*;
use loam_core::sim::{Damage, Part, SameIds};

use super::convert::{ToCore, lineage};
use super::{hooks, runtime};

/// The signals that only the host's simulation can emit. A client emits the others itself, as its nodes take on the host's state.
const RELAYED: [&str; 19] = [
    "acted",
    "agent_died",
    "agent_goals_unreachable",
    "agents_arrived",
    "alerted",
    "arrived",
    "attack_missed",
    "collected",
    "damaged",
    "detonated",
    "died",
    "goal_unreachable",
    "link_entered",
    "link_exited",
    "revived",
    "struck",
    "talk_ended",
    "winding_up",
    "yielded",
];

/// The same, for those that may come in their thousands, and that a client can do without.
const MINOR: [&str; 7] =
    ["agent_hit", "agent_link_entered", "agent_link_exited", "bounced", "ceiling_hit", "heard", "hit"];

/// Those that nodes and the addon's scripts relay themselves.
const OTHERS: [&str; 4] = ["event", "refused", "tripped", "unlocked"];

/// Those of the relayed ones that a client's shots and routines would emit a second time.
const ECHOES: [&str; 4] = ["bounced", "hit", "talk_ended", "yielded"];

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Solo,
    Host,
    Client,
}

/// An argument whose node may be freed before it is sent.
pub enum Held {
    Node(InstanceId),
    Value(Variant),
}

/// A host's signal, or a client's request.
pub struct Message {
    /// `None` is for a dedicated server's game as a whole.
    pub node: Option<InstanceId>,
    pub name: String,
    pub arguments: Vec<Held>,
    pub hit: Option<Damage>,
    /// The state of its node, if that is a health.
    pub health: Option<Part>,
    pub is_minor: bool,
}

#[derive(Default)]
pub struct Sharing {
    pub role: Role,
    /// Those since the last tick.
    pub messages: Vec<Message>,
    pub local_player: Option<InstanceId>,
    /// The player whose request is being carried out.
    pub requester: Option<InstanceId>,
    /// Whether scripts are running because of something that the host has sent. The host's own copies of them have run already.
    pub is_echoing: bool,
    /// The epoch in which this machine was last a client. That game is another player's, and is never saved.
    pub borrowed_epoch: Option<u64>,
}

/// A client's request, as the host has it.
pub struct Request<'a> {
    pub player: Gd<Node3D>,
    pub verb: &'a str,
    pub arguments: Vec<Variant>,
    /// In metres.
    pub reach: f32,
    /// The `LoamNetwork`. The nodes above it are the level, which is everywhere.
    pub network: Gd<Node>,
}

/// Why the host does not carry a request out, for the client to read.
pub struct Refusal(pub Cow<'static, str>);

impl Refusal {
    pub const MALFORMED: Self = Self(Cow::Borrowed("The host does not understand the request."));
    pub const TOO_FAR: Self = Self(Cow::Borrowed("That is out of reach."));
}

impl From<&'static str> for Refusal {
    fn from(words: &'static str) -> Self {
        Self(words.into())
    }
}

impl Request<'_> {
    pub fn get<T: FromGodot>(&self, index: usize) -> Result<T, Refusal> {
        self.arguments.get(index).and_then(|it| it.try_to_relaxed().ok()).ok_or(Refusal::MALFORMED)
    }

    /// A node is where its nearest 3D node is, unless that is the level. A body reaches as far as its shapes do.
    pub fn check_reach(&self, node: &Gd<Node>) -> Result<(), Refusal> {
        let place = lineage(Some(node.clone())).find_map(|it| it.try_cast::<Node3D>().ok());
        let Some(place) = place.filter(|it| !it.is_ancestor_of(&self.network)) else { return Ok(()) };
        let (entity, origin) = (place.instance_id().to_core(), place.get_global_position());
        let girth = runtime::simulation(|sim| {
            sim.spaces.values().map(|it| it.collision.girth_of(entity, origin.to_core())).fold(0.0, f32::max)
        });
        (self.player.get_global_position().distance_to(origin) <= self.reach + girth)
            .then_some(())
            .ok_or(Refusal::TOO_FAR)
    }
}

/// The verb of the message that says that a launcher's shots have been removed.
pub const CLEAR_SHOTS: &str = "@clear";

pub fn with<R>(work: impl FnOnce(&mut Sharing) -> R) -> R {
    runtime::with(work)
}

pub fn role() -> Role {
    with(|it| it.role)
}

pub fn is_client() -> bool {
    role() == Role::Client
}

pub fn is_borrowed_game() -> bool {
    is_client() || with(|it| it.borrowed_epoch) == Some(runtime::epoch())
}

pub fn local_player() -> Option<Gd<Node3D>> {
    Gd::try_from_instance_id(with(|it| it.local_player)?).ok()
}

/// The player whose request is being carried out, or else the local one.
pub fn requester() -> Option<Gd<Node3D>> {
    Gd::try_from_instance_id(with(|it| it.requester.or(it.local_player))?).ok()
}

/// Whether a node is the local player, or a part of it.
pub fn is_own(node: &Gd<Node>) -> bool {
    local_player()
        .is_some_and(|player| player.instance_id() == node.instance_id() || player.is_ancestor_of(node))
}

impl Held {
    pub fn of(value: &Variant) -> Self {
        value
            .try_to::<Gd<Node>>()
            .map_or_else(|_| Self::Value(value.clone()), |node| Self::Node(node.instance_id()))
    }
}

fn post(node: InstanceId, name: &str, arguments: &[Variant]) {
    let (arguments, hit) = (arguments.iter().map(Held::of).collect(), (hooks::get().current_damage)());
    let health = runtime::simulation(|sim| {
        sim.entities
            .healths
            .contains(node.to_core())
            .then(|| sim.entities.save(node.to_core(), &mut SameIds).pop())?
    });
    with(|it| {
        it.messages.push(Message {
            node: Some(node),
            name: name.into(),
            arguments,
            hit,
            health,
            is_minor: MINOR.contains(&name),
        })
    });
}

/// On a client it asks the host to do this to the node, and returns true. The caller then changes nothing. Loam's own verbs
/// start with `@`, so that they are none of a game's.
pub fn ask(node: InstanceId, verb: &str, arguments: &[Variant]) -> bool {
    let (role, is_echoing) = with(|it| (it.role, it.is_echoing));
    if role == Role::Client && !is_echoing {
        post(node, verb, arguments);
    }
    role == Role::Client
}

/// A host can make a client emit no other signal.
pub fn is_relayed(signal: &str) -> bool {
    RELAYED.iter().chain(&MINOR).chain(&OTHERS).any(|it| *it == signal)
}

/// Has every client emit a signal that the host is about to.
pub fn relay(node: InstanceId, signal: &str, arguments: &[Variant]) {
    if role() == Role::Host {
        post(node, signal, arguments);
    }
}

/// For one of the simulation's signals. Returns whether it is to be emitted here.
pub fn route(node: InstanceId, signal: &str, arguments: &[Variant]) -> bool {
    match role() {
        Role::Host if is_relayed(signal) => post(node, signal, arguments),
        Role::Client => return !ECHOES.contains(&signal),
        _ => {}
    }
    true
}
