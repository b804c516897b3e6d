use godot::classes::notify::NodeNotification;
use godot::classes::{Crypto, TlsOptions};
use godot::global::Error;
use godot::prelude::*;
use loam_core::net::game::GameSpec;
use loam_core::net::{Id, MAX_TOKEN_BYTES, MAX_WORLD_BYTES, Replica, Request, Rules, Session, World, is_pet};

use super::coop::to_request;
use super::link::{Heard, Link};
use super::remote_players::RemotePlayers;
use super::{Clients, export};
use crate::nodes::movement::LoamCharacter3D;
use crate::support::convert::{OptionalArray, OptionalNode};
use crate::support::report::{assign, warnings};
use crate::support::sharing::{Held, Message};
use crate::support::{read_file, runtime};

pub(super) const CLASS: &str = "LoamClient";

/// Requests a second, and the most at once. With its inputs, that is within what a server takes.
const REQUESTS: [f64; 2] = [30.0, 60.0];

/// A multiplayer client for `loam-server`, which has authority over the players and over the game in its world file.
///
/// The client sends the input of its `character`, predicts the movement, shows the other players and their pets, and
/// synchronises `LoamClock` with the server. It reconnects whenever the connection is lost.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct LoamClient {
    /// The local player's character. Its `desired_velocity` and `jump()` are sent to the server, and the client moves
    /// it to the resulting position.
    #[export]
    #[var(get, set)]
    character: PhantomVar<Option<Gd<LoamCharacter3D>>>,
    /// The scene instantiated for each remote player in view. Its root must be a `Node3D` that faces -Z, with its
    /// origin at the feet. The root's `velocity` and `display_name` are set, if it has them. If empty, players are
    /// capsules.
    #[export]
    pub(super) player_scene: Option<Gd<PackedScene>>,
    /// Like `player_scene`, but for each pet. A pet's `display_name` is its owner's name.
    #[export]
    pub(super) pet_scene: Option<Gd<PackedScene>>,
    /// The file that Export World writes, and that the server loads with `--world`. If empty, the scene itself is
    /// compared with the server's world.
    #[export_group(name = "World")]
    #[var(hint = SAVE_FILE, hint_string = "*.json", usage_flags = [DEFAULT])]
    pub(super) world_file: GString,
    /// The top player speed that an exported world allows, in metres per second.
    #[export(range = (0.1, 100.0, 0.1, suffix = "m/s"))]
    #[var(set)]
    #[init(val = Rules::default().max_speed)]
    max_speed: f32,
    /// How far away a player can use things in an exported world.
    #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = GameSpec::default().reach)]
    pub(super) reach: f32,
    /// The most damage that an exported world lets a client claim for one shot or blow. At 0 only the server's rules deal any.
    #[export(range = (0.0, 1000.0, 1.0, or_greater))]
    #[var(set)]
    #[init(val = GameSpec::default().max_damage)]
    pub(super) max_damage: f64,
    /// The fingerprint of the world that the editor last exported, or 0.
    #[var(usage_flags = [STORAGE])]
    pub(super) exported_hash: i64,
    /// The inspector's button, which calls `export_world()` with `world_file`.
    #[var(no_set, get = _get_export_button, usage_flags = [EDITOR], hint = TOOL_BUTTON, hint_string = "Export World,Save")]
    _export_button: PhantomVar<Callable>,
    /// A JWT that signs the player in. It is read on each connection attempt. If empty, the player joins as a guest.
    #[var]
    pub(super) token: GString,
    /// If true, `token` is also sent to a `ws://` address on another machine. Whoever reads it on the way can use it.
    #[var]
    pub(super) allows_unencrypted_token: bool,
    /// TLS options for a `wss://` server whose certificate the system does not trust.
    #[var]
    tls_options: Option<Gd<TlsOptions>>,

    #[init(val = OptionalNode::NULL)]
    own: OptionalNode,
    pub(super) link: Option<Link>,
    pub(super) session: Option<Session>,
    /// The server's records, unless the scene follows them.
    pub(super) replica: Replica,
    /// What `world_file` held on connecting.
    pub(super) world: Option<World>,
    pub(super) remote_players: RemotePlayers,
    guest_key: Option<[u8; 16]>,
    /// The requests that it has lately sent, and when that was counted.
    requests: (f64, f64),
    /// In the editor: whether the scene has changed since its export.
    pub(super) is_stale: bool,
    base: Base<Node>,
}

#[godot_api]
impl INode for LoamClient {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE => runtime::with(|Clients(all)| all.push(self.to_gd())),
            NodeNotification::EXIT_TREE => {
                runtime::with(|Clients(all)| all.retain(|it| *it != self.to_gd()));
                let (id, _released) = (self.base().instance_id(), self.base_mut());
                super::play::release(id);
            }
            NodeNotification::READY | NodeNotification::EDITOR_POST_SAVE => self.check_export_soon(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        warnings([
            (
                self.get_character().is_none(),
                "Set Character to the player's LoamCharacter3D. Without one, this client can only spectate.",
            ),
            (
                self.is_stale,
                "The scene has changed since its world was exported. Press Export World, and restart the server.",
            ),
        ])
    }
}

pub(super) fn refuse(error: Error, reason: String) -> Error {
    godot_error!("{CLASS}: {reason}");
    error
}

#[godot_api]
impl LoamClient {
    /// Emitted when the client has joined the world, and again after each reconnection. The scene's terrain now uses
    /// `world_seed`.
    #[signal]
    fn joined(world_seed: i64);
    /// Emitted when the client is refused. It will not reconnect. `reason` can be shown to the player.
    #[signal]
    fn rejected(reason: GString);
    /// Emitted when the connection is lost or cannot be made. The client keeps retrying until `close()` is called.
    #[signal]
    fn disconnected(reason: GString);
    /// Emitted when a player or a pet joins or leaves the world.
    #[signal]
    fn roster_changed();
    /// Emitted when the server sends a message for the player, such as why a pet could not be deployed.
    #[signal]
    fn notified(text: GString);
    /// Emitted when the server's position for the character is `distance` metres from the predicted one. The character
    /// is moved there smoothly.
    #[signal]
    fn corrected(distance: f32);

    /// Emitted when the server's rules send this player a message.
    #[signal]
    fn received(name: GString, arguments: VarArray);
    /// Emitted when another player offers a trade. To accept, call `offer_trade(player_id, wants, gives)`.
    #[signal]
    fn trade_offered(player_id: i64, gives: VarDictionary, wants: VarDictionary);
    /// Emitted when a trade with another player has been made.
    #[signal]
    fn traded(player_id: i64);

    /// Starts connecting to a `ws://` or `wss://` URL, and leaves any current server. A URL with no path gets `/ws`.
    /// Returns an error only if the URL, the token or the world file is invalid.
    #[func]
    fn connect_to_url(&mut self, url: GString) -> Error {
        self.connect(url.to_string().trim()).err().unwrap_or(Error::OK)
    }

    /// Disconnects from the server and stops reconnecting. The character is simulated locally again.
    #[func]
    pub(super) fn close(&mut self) {
        (self.link, self.session) = (None, None);
    }

    /// Sets the character's `desired_velocity` from a stick or `Input.get_vector()`, rotated by the camera's yaw.
    /// `speed` is in metres per second, and the server limits it to the world's `max_speed`.
    #[func]
    fn walk(&mut self, input: Vector2, speed: f32) {
        let Some(mut character) = self.get_character() else {
            return godot_error!("{CLASS}.walk needs a character. Set the character property first.");
        };
        let right = character
            .get_viewport()
            .and_then(|view| view.get_camera_3d())
            .map(|it| it.get_global_basis().col_a());
        let right =
            right.and_then(|it| Vector3::new(it.x, 0.0, it.z).try_normalized()).unwrap_or(Vector3::RIGHT);
        let velocity = (right * input.x + right.cross(Vector3::UP) * input.y).limit_length(Some(1.0)) * speed;
        character.bind_mut().set_desired_velocity(velocity);
    }

    /// Asks the server to spawn a pet for the player. If the server refuses, `notified` gives the reason. Every client sets
    /// `chassis`, from 0 to 255, on the root of its `pet_scene`.
    #[func]
    fn deploy_pet(&mut self, #[opt(default = 0)] chassis: i64) {
        match chassis.try_into() {
            Ok(chassis) => self.ask(&Request::DeployPet { chassis }),
            Err(_) => godot_error!("{CLASS}.deploy_pet: chassis must be from 0 to 255, not {chassis}."),
        }
    }

    /// Removes all of the player's pets from the world.
    #[func]
    fn recall_pets(&mut self) {
        self.ask(&Request::RecallPets);
    }

    /// Asks the server's rules to do something. Each argument is a plain value or a shared node. With `node`, the server first
    /// checks that it is within reach.
    #[func]
    fn request(
        &mut self,
        action: String,
        #[opt(default = OptionalArray::EMPTY)] arguments: OptionalArray,
        #[opt(default = OptionalNode::NULL)] node: OptionalNode,
    ) {
        let arguments = arguments.get().iter_shared().map(|it| Held::of(&it)).collect();
        let node = node.to_godot().map(|it| it.instance_id());
        self.send_request(&Message {
            node,
            name: action,
            arguments,
            hit: None,
            health: None,
            is_minor: false,
        });
    }

    /// Offers a player within reach the items in `gives` for those in `wants`. Both map item ids to counts. The trade is made
    /// when that player offers the same terms. It replaces any earlier offer, and one of nothing withdraws that.
    #[func]
    fn offer_trade(&mut self, player_id: i64, gives: AnyDictionary, wants: AnyDictionary) {
        let arguments =
            [player_id.to_variant(), gives.to_variant(), wants.to_variant()].map(Held::Value).into();
        self.send_request(&Message {
            node: None,
            name: "@offer".into(),
            arguments,
            hit: None,
            health: None,
            is_minor: false,
        });
    }

    /// Returns the local player's id, or 0 while not in a world. The id changes each time that the client joins.
    #[func]
    fn get_player_id(&self) -> i64 {
        self.session.as_ref().map_or(0, |session| session.id as i64)
    }

    /// Returns the names of all players in the world by id, including those out of view. Names are user input, so never
    /// show them as BBCode.
    #[func]
    fn get_players(&self) -> Dictionary<i64, GString> {
        let (mut players, all) =
            (Dictionary::new(), self.session.iter().flat_map(|session| &session.players));
        all.for_each(|(&id, name)| players.set(id as i64, name.as_str()));
        players
    }

    /// Returns a dictionary from each pet's id to its owner's id.
    #[func]
    fn get_pets(&self) -> Dictionary<i64, i64> {
        let (mut pets, all) = (Dictionary::new(), self.session.iter().flat_map(|session| &session.pets));
        all.for_each(|(&id, &(owner, _))| pets.set(id as i64, owner as i64));
        pets
    }

    /// Returns the node of a remote player or a pet, or `null` while it is out of view.
    #[func]
    fn get_body(&self, id: i64) -> Option<Gd<Node3D>> {
        self.remote_players.get(Id::try_from(id).ok()?)
    }

    /// Returns true if `id` is in the range reserved for pets.
    #[func]
    fn is_pet(id: i64) -> bool {
        Id::try_from(id).is_ok_and(is_pet)
    }

    #[func]
    fn _get_export_button(&self) -> Callable {
        self.base().callable("_export_from_editor")
    }

    #[func]
    pub(super) fn get_character(&self) -> Option<Gd<LoamCharacter3D>> {
        self.own.to_godot()?.try_cast().ok()
    }

    #[func]
    fn set_character(&mut self, character: Option<Gd<LoamCharacter3D>>) {
        self.own = character.map_or(OptionalNode::NULL, |it| OptionalNode::of(&it.upcast()));
        self.base_mut().update_configuration_warnings();
    }

    #[func]
    fn set_max_speed(&mut self, speed: f32) {
        assign("LoamClient.max_speed", &mut self.max_speed, speed, 0.1..=100.0);
    }

    #[func]
    fn set_reach(&mut self, reach: f32) {
        assign("LoamClient.reach", &mut self.reach, reach, 0.0..=1.0e6);
    }

    #[func]
    fn set_max_damage(&mut self, damage: f64) {
        assign("LoamClient.max_damage", &mut self.max_damage, damage, 0.0..=1.0e9);
    }
}

impl LoamClient {
    fn connect(&mut self, url: &str) -> Result<(), Error> {
        let bad_url = |error| {
            refuse(
                error,
                format!("'{url}' is not an address such as ws://127.0.0.1:7777/ws or wss://example.com/ws."),
            )
        };
        let is_ours = |(scheme, rest): &(&str, &str)| {
            matches!(&*scheme.to_lowercase(), "ws" | "wss") && !rest.is_empty()
        };
        let (scheme, rest) =
            url.split_once("://").filter(is_ours).ok_or_else(|| bad_url(Error::ERR_INVALID_PARAMETER))?;
        let (rest, query) = rest.split_at(rest.find('?').unwrap_or(rest.len()));
        let rest = rest.trim_end_matches('/');
        let url = format!(
            "{}://{rest}{}{query}",
            scheme.to_lowercase(),
            if rest.contains('/') { "" } else { "/ws" }
        );
        if self.token.to_string().len() > MAX_TOKEN_BYTES {
            return Err(refuse(
                Error::ERR_INVALID_PARAMETER,
                format!("the token is longer than {MAX_TOKEN_BYTES} bytes."),
            ));
        }
        let world = (!self.world_file.is_empty()).then(|| self.read_world()).transpose()?;
        let random =
            || Crypto::new_gd().generate_random_bytes(16).as_slice().try_into().expect("it asked for 16");
        let link = Link::open(
            url.as_str().into(),
            self.tls_options.clone(),
            *self.guest_key.get_or_insert_with(random),
        );
        (self.link, self.session, self.world) = (Some(link.map_err(bad_url)?), None, world);
        Ok(())
    }

    fn read_world(&self) -> Result<World, Error> {
        let bytes = read_file(&self.world_file, "world", MAX_WORLD_BYTES)
            .map_err(|(error, reason)| refuse(error, reason))?;
        let fail = |error| {
            refuse(Error::ERR_PARSE_ERROR, format!("cannot load the world '{}': {error}", self.world_file))
        };
        World::from_bytes(bytes.as_slice()).map_err(fail)
    }

    /// Without its game.
    pub(super) fn capture(&self) -> World {
        export::world_of(&self.to_gd().upcast(), self.get_character(), self.max_speed)
    }

    pub(super) fn ask(&mut self, request: &Request) {
        if let Some(link) = self.link.as_mut().filter(|_| self.session.is_some()) {
            link.send(&request.encode());
        }
    }

    pub(super) fn send_request(&mut self, message: &Message) {
        let Some((link, session)) = self.link.as_mut().zip(self.session.as_ref()) else { return };
        let (sent, counted_at) = &mut self.requests;
        *sent =
            (*sent - REQUESTS[0] * (link.now() - std::mem::replace(counted_at, link.now())).abs()).max(0.0);
        match to_request(message, session.shown_seconds()) {
            Ok(_) if *sent >= REQUESTS[1] => {
                _ = self
                    .base_mut()
                    .call_deferred("emit_signal", vslice!["notified", "That is too many requests."])
            }
            Ok(bytes) => (link.send(&bytes), *sent += 1.0).1,
            Err(fault) => godot_error!(
                "{CLASS}: the request '{}' was not sent, because {fault}.",
                message.name.trim_start_matches('@')
            ),
        }
    }

    pub(super) fn poll(&mut self) -> Vec<Heard> {
        self.link.as_mut().map(|it| it.poll(&self.token, self.allows_unencrypted_token)).unwrap_or_default()
    }

    /// The scene that it is saved in, or else the current one.
    pub(super) fn level_root(&self) -> Option<Gd<Node>> {
        let base = self.base();
        let parent = || base.get_parent().filter(|it| it.get_parent().is_some());
        base.is_inside_tree()
            .then(|| base.get_owner().or_else(|| base.get_tree().get_current_scene()).or_else(parent))?
    }

    /// Its seconds, its time scale, and whether it runs the game.
    pub(super) fn host_time(&self) -> Option<(f64, f64, bool)> {
        self.session
            .as_ref()
            .map(|session| (session.host_seconds(), session.clock.time_scale, session.has_game))
    }
}
