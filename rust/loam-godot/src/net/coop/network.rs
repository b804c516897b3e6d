use godot::classes::Engine;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use loam_core::gameplay::character::InputRules;

use super::link::{self, Conditions};
use super::{players, requests};
use crate::nodes::movement::LoamCharacter3D;
use crate::support::convert::{OptionalArray, alive};
use crate::support::report::{setters, warnings};
use crate::support::sharing;
use crate::support::{Operation, runtime};

#[derive(Default)]
struct Current(Option<InstanceId>);

/// The one that is in the tree, once it is ready.
pub fn current() -> Option<Gd<LoamNetwork>> {
    Gd::try_from_instance_id(runtime::read(|Current(id)| *id)?).ok()
}

pub fn emit(signal: &str, arguments: &[Variant]) {
    current().map(|mut it| it.emit_signal(signal, arguments));
}

/// Shares the game between players, over Godot's own multiplayer. Add it to a level, where the players are to begin.
///
/// It spawns a `player_scene` for each peer of the scene tree's `MultiplayerPeer`, or one if there is no peer. The host runs the
/// game. Each client shows the host's state, predicts its own player, and asks the host for everything else.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamNetwork {
    /// The scene of each player. Its root must be a `LoamCharacter3D`. If empty, it is Loam's third-person player.
    #[export]
    pub(super) player_scene: Option<Gd<PackedScene>>,
    /// The most players, with the host. Any more are rejected.
    #[export(range = (1.0, 32.0, 1.0, or_greater))]
    #[var(set)]
    #[init(val = 8)]
    pub(super) max_players: u32,

    /// The top speed that a client may ask for, in metres per second. It does not limit falls, platforms or knockback.
    #[export_group(name = "Limits on Clients")]
    #[export(range = (0.1, 50.0, 0.1, or_greater, suffix = "m/s"))]
    #[var(set)]
    #[init(val = InputRules::default().max_speed)]
    max_speed: f32,
    /// For a script that calls `move_and_slide()`: the player stays below a ball that left the ground with it at this speed.
    #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
    #[var(set)]
    #[init(val = InputRules::default().max_rise_speed)]
    max_rise_speed: f32,
    /// How far a client's player may be from what it uses, strikes or talks to, in metres.
    #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 5.0)]
    pub(super) reach: f32,
    /// The most damage that a client may ask for in one `fire()` or `deal_damage()`. 0 refuses those, and leaves attacks to `request()`.
    #[export(range = (0.0, 1000.0, 1.0, or_greater))]
    #[var(set)]
    #[init(val = 100.0)]
    pub(super) max_damage: f64,
    /// How many requests a client may make in a second. A second's worth may come at once.
    #[export(range = (1.0, 100.0, 1.0, or_greater))]
    #[var(set)]
    #[init(val = 30.0)]
    pub(super) requests_per_second: f32,
    /// A client's shots and blows meet bodies where it saw them, up to this many seconds ago.
    #[export(range = (0.0, 1.0, 0.01, suffix = "s"))]
    #[var(set)]
    #[init(val = 0.6)]
    pub(super) max_rewind: f64,

    /// What is farther than this many metres from a player is brought up to date for it once a second.
    #[export_group(name = "Bandwidth")]
    #[export(range = (1.0, 500.0, 1.0, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 100.0)]
    pub(super) relevance_distance: f32,
    /// The most that the host sends to each client. When more is moving than fits, the nearest bodies are sent most often.
    #[export(range = (8000.0, 256000.0, 1000.0, or_greater, suffix = "B/s"))]
    #[var(set)]
    #[init(val = 64_000)]
    pub(super) bytes_per_second: u32,

    /// Holds back all that this machine sends for Loam by this many seconds. It has no effect in a release export.
    #[export_group(name = "Testing")]
    #[export(range = (0.0, 1.0, 0.005, suffix = "s"))]
    #[var(set)]
    simulated_delay: f64,
    /// The share of those packets that is lost, from 0 to 0.9. It has no effect in a release export.
    #[export(range = (0.0, 0.5, 0.01))]
    #[var(set)]
    simulated_loss: f64,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for LoamNetwork {
    fn on_notification(&mut self, what: Node3DNotification) {
        let is_own = || runtime::read(|Current(id)| *id == Some(self.base().instance_id()));
        match what {
            Node3DNotification::READY if !Engine::singleton().is_editor_hint() => {
                let (this, _released) = (self.to_gd(), self.base_mut());
                Self::begin(this);
            }
            Node3DNotification::EXIT_TREE if is_own() => {
                runtime::take::<Current>();
                self.base_mut().request_ready();
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let root = self
            .player_scene
            .as_ref()
            .and_then(|it| it.get_state())
            .filter(|it| it.get_node_count() > 0)
            .map(|it| it.get_node_type(0));
        warnings([(
            root.is_some_and(|it| !it.is_empty() && it != "LoamCharacter3D"),
            "The root of Player Scene must be a LoamCharacter3D.",
        )])
    }
}

setters! {
    LoamNetwork,
    set_max_players(max_players: u32, 1..=4096),
    set_max_speed(max_speed: f32, 0.0..=1000.0),
    set_max_rise_speed(max_rise_speed: f32, 0.0..=1000.0),
    set_reach(reach: f32, 0.0..=1.0e6),
    set_max_damage(max_damage: f64, 0.0..=1.0e15),
    set_requests_per_second(requests_per_second: f32, 1.0..=1000.0),
    set_max_rewind(max_rewind: f64, 0.0..=2.0),
    set_relevance_distance(relevance_distance: f32, 0.0..=1.0e6),
    set_bytes_per_second(bytes_per_second: u32, 8000..=4_000_000),
    set_simulated_delay(simulated_delay: f64, 0.0..=5.0),
    set_simulated_loss(simulated_loss: f64, 0.0..=0.9);

    /// Emitted on every peer when a player is spawned, the local one included.
    #[signal]
    fn player_joined(player: Gd<LoamCharacter3D>);
    /// Emitted on every peer just before a player is removed, because its peer has gone.
    #[signal]
    fn player_left(player: Gd<LoamCharacter3D>);
    /// Emitted on a client when it has the whole of the host's game: after joining, and after each change of level or load.
    #[signal]
    fn joined();
    /// Emitted on a client when its host has gone, or the connection is lost. The game carries on solo, and cannot be saved.
    #[signal]
    fn host_left();
    /// Emitted on a client, in place of `host_left`, when the two cannot play together. `reason` can be shown to the player.
    #[signal]
    fn rejected(reason: GString);
    /// Emitted on a client when the host has refused one of its requests.
    #[signal]
    fn request_refused(reason: GString);
    /// Emitted on a client when the host has its player `distance` metres from where it was predicted, other than by a teleport.
    #[signal]
    fn corrected(distance: f32);

    /// Returns this machine's player. It exists once the `LoamNetwork` is ready, which is before its parent is.
    #[func]
    fn get_local_player() -> Option<Gd<LoamCharacter3D>> {
        players::local()
    }

    /// Returns every player, in the order of their peer ids. A player's `get_multiplayer_authority()` is its peer.
    #[func]
    fn get_players() -> Array<Gd<LoamCharacter3D>> {
        players::all().into_iter().map(|it| it.1).collect()
    }

    /// Returns true while this machine shows another's game. It is false on the host and in solo play.
    #[func]
    fn is_client() -> bool {
        sharing::is_client()
    }

    /// Returns true if `node` is another machine's player, or is below one. Its script should then read no input.
    #[func]
    fn is_remote(node: Gd<Node>) -> bool {
        !sharing::is_own(&node) && requests::player_above(&node).is_some()
    }

    /// Returns the player whose request the host is carrying out, as in a function that a story calls. Otherwise it is the local one.
    #[func]
    fn get_requester() -> Option<Gd<LoamCharacter3D>> {
        sharing::requester()?.try_cast().ok()
    }

    /// Asks the host to call `node._request_<action>(player, arguments...)` for the local player. On the host and in solo play it
    /// is called at once. Each argument is a plain value or a shared node. The method must not trust them.
    #[func]
    fn request(node: Gd<Node>, action: String, #[opt(default = OptionalArray::EMPTY)] arguments: OptionalArray) {
        let (method, arguments) = (format!("{}{action}", requests::PREFIX), arguments.get().iter_shared().collect::<Vec<_>>());
        if !node.has_method(&method) {
            godot_error!("LoamNetwork.request: {} has no method {method}().", node.get_name());
        } else if !sharing::ask(node.instance_id(), &action, &arguments) {
            let arguments = [&[sharing::requester().to_variant()], &arguments[..]].concat();
            crate::support::report::call_script(node, &method, &arguments);
        }
    }

    /// Returns this machine's totals since it started: `bytes_sent`, `bytes_received`, `corrections` and `largest_correction`.
    #[func]
    fn get_statistics() -> VarDictionary {
        let it = link::statistics(|it| *it);
        vdict! {
            "bytes_sent" => it.bytes_sent as i64,
            "bytes_received" => it.bytes_received as i64,
            "corrections" => it.corrections as i64,
            "largest_correction" => it.largest_correction,
        }
    }

    /// Internal, for the addon's scripts: emits a signal of theirs, on every peer.
    #[func]
    fn _emit(mut node: Gd<Node>, signal: String, arguments: VarArray) {
        let arguments: Vec<_> = arguments.iter_shared().collect();
        sharing::relay(node.instance_id(), &signal, &arguments);
        node.emit_signal(&signal, &arguments);
    }

    /// Internal, for the addon's scripts: returns true if a change to a node's state now would not be the host's.
    #[func]
    fn _is_locked(node: Gd<Node>) -> bool {
        sharing::is_client() && !Operation::is_restoring() && super::nodes::id_of(node.instance_id()).is_some()
    }

    /// Internal, for the addon's scripts: returns true if this game cannot be saved here.
    #[func]
    fn _is_borrowed_game() -> bool {
        sharing::is_borrowed_game()
    }
}

impl LoamNetwork {
    pub(super) fn rules(&self) -> InputRules {
        InputRules { max_speed: self.max_speed, max_rise_speed: self.max_rise_speed }
    }

    pub(super) fn conditions(&self) -> Conditions {
        let is_testing = godot::classes::Os::singleton().is_debug_build();
        if is_testing {
            Conditions { delay: self.simulated_delay, loss: self.simulated_loss }
        } else {
            Conditions::default()
        }
    }

    fn changed(&self) {}

    fn begin(this: Gd<Self>) {
        let is_staying = |it: &Gd<Self>| {
            !crate::support::convert::lineage(Some(it.clone().upcast())).any(|it| it.is_queued_for_deletion())
        };
        if let Some(other) = current().as_ref().and_then(alive).filter(is_staying) {
            return godot_error!(
                "LoamNetwork {}: the scene tree has one already, at {}.",
                this.get_path(),
                other.get_path()
            );
        }
        runtime::replace(Current(Some(this.instance_id())));
        players::free_copies(&this);
        super::begin_level(&this);
    }
}
