use std::path::Path;

use godot::classes::notify::NodeNotification;
use godot::classes::{Crypto, EditorInterface, ProjectSettings, TlsOptions};
use godot::global::Error;
use godot::prelude::*;
use loam_core::net::{Id, MAX_TOKEN_BYTES, MAX_WORLD_BYTES, Request, Rules, Session, World, is_pet};
use loam_core::save::write_whole;

use super::link::Link;
use super::remote_players::RemotePlayers;
use super::{Clients, capture};
use crate::nodes::movement::LoamCharacter3D;
use crate::support::convert::OptionalNode;
use crate::support::report::{assign, warnings};
use crate::support::{read_file, runtime};

const CLASS: &str = "LoamClient";
const DEFAULT_FILE: &str = "res://world.json";

/// A multiplayer client for `loam-server`, which has authority over the position of every body.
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
    world_file: GString,
    /// The top player speed that an exported world allows, in metres per second.
    #[export(range = (0.1, 100.0, 0.1, suffix = "m/s"))]
    #[var(set)]
    #[init(val = Rules::default().max_speed)]
    max_speed: f32,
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
    /// What `world_file` held on connecting.
    pub(super) world: Option<World>,
    pub(super) remote_players: RemotePlayers,
    guest_key: Option<[u8; 16]>,
    base: Base<Node>,
}

#[godot_api]
impl INode for LoamClient {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE => runtime::with(|Clients(all)| all.push(self.to_gd())),
            NodeNotification::EXIT_TREE => runtime::with(|Clients(all)| all.retain(|it| *it != self.to_gd())),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        warnings([(
            self.get_character().is_none(),
            "Set Character to the player's LoamCharacter3D. Without one, this client can only spectate.",
        )])
    }
}

fn refuse(error: Error, reason: String) -> Error {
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

    /// Writes a world file for `loam-server --world`: the scene's static collision, and the character's shape and
    /// position. In a running game, this includes what scripts have built.
    #[func]
    fn export_world(&mut self, path: GString) -> Error {
        let fail =
            |error, reason: String| refuse(error, format!("cannot export the world to '{path}': {reason}"));
        if !self.base().is_inside_tree() {
            return fail(Error::ERR_UNCONFIGURED, "the client is not in the scene tree.".into());
        }
        let world = self.capture();
        if let Err(error) = world.check() {
            return fail(Error::ERR_INVALID_DATA, error.to_string());
        }
        let file = ProjectSettings::singleton().globalize_path(&path).to_string();
        let written = write_whole(Path::new(&file), world.to_json().as_bytes());
        written.map_or_else(|error| fail(Error::ERR_FILE_CANT_WRITE, error.to_string()), |()| Error::OK)
    }

    #[func]
    fn _get_export_button(&self) -> Callable {
        self.base().callable("_export_from_editor")
    }

    #[func]
    fn _export_from_editor(&mut self) {
        if self.world_file.is_empty() {
            self.world_file = DEFAULT_FILE.into();
            EditorInterface::singleton().mark_scene_as_unsaved();
        }
        if self.export_world(self.world_file.clone()) == Error::OK {
            godot_print!("{CLASS}: wrote {}. Give it to loam-server with --world.", self.world_file);
            if let Some(mut files) = EditorInterface::singleton().get_resource_filesystem() {
                files.update_file(&self.world_file);
            }
        }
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

    pub(super) fn capture(&self) -> World {
        capture::world_of(&self.to_gd().upcast(), self.get_character(), self.max_speed)
    }

    pub(super) fn ask(&mut self, request: &Request) {
        if let Some(link) = self.link.as_mut().filter(|_| self.session.is_some()) {
            link.send(&request.encode());
        }
    }

    pub(super) fn host_time(&self) -> Option<(f64, f64)> {
        self.session.as_ref().map(|session| (session.host_seconds(), session.clock.time_scale))
    }
}
