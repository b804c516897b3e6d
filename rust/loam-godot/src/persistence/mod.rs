//! Persistent nodes, and one save for the whole game.
//!
//! A save is data. It sets only the properties that a node in the running game lists, only to plain values, and spawns only
//! the scenes that the game registered, pickups, and persistent nodes that were carried out of the game's own scenes.

mod address;
mod destroyed;
mod game;
mod history;
mod labelling;
mod level_state;
mod migration;
pub mod parts;
mod persistent;
pub mod properties;
mod references;
mod scenes;
mod sentinel;
mod settling;
mod slots;
mod store;
mod tracker;
mod transfer;
mod waiting;

use godot::classes::Engine;
use godot::global::Error;
use godot::prelude::*;
use loam_core::save::{Game, MAX_SAVE_BYTES, write_whole};

pub use self::address::{find as node_at, of as address_of};
pub use self::game::discard as discard_record;
pub use self::history::{age, is_level, is_setting_up, start};
pub use self::level_state::claim;
pub use self::persistent::{LoamPersistent, OWN_SCENE, among_children as persistent_of};
pub use self::scenes::is_the_games_own;

use self::tracker::PersistenceTracker;
pub use self::tracker::discard;
pub use self::transfer::register_settings;
use self::transfer::{attempt, on_disk};
use crate::nodes::clock::LoamClock;
use crate::support::{Operation, read_file};

/// On each physics tick that is not paused.
pub fn tick(delta: f64) {
    let real_seconds = 1.0 / f64::from(Engine::singleton().get_physics_ticks_per_second());
    store::with(|store| store.play_time += real_seconds);
    settling::tick(delta);
}

/// Saves and loads the whole game.
///
/// A save holds `LoamClock`, the dialogue flags, the state of every `LoamPersistent` (loaded or not), and the state of
/// Loam's own nodes, such as brains, inventories, doors, pickups and crowds.
#[derive(GodotClass)]
#[class(no_init, tool, base = Object)]
pub struct LoamSave;

#[godot_api]
impl LoamSave {
    /// Saves the game to a file such as `user://save.json`. On failure it logs the reason, and the file is unchanged.
    #[func]
    fn save_game(path: GString) -> Error {
        let write = |_: &Game, bytes: &[u8]| match path.get_file().is_empty() {
            true => Err((Error::ERR_FILE_BAD_PATH, "the path has no file name".into())),
            false => write_whole(&on_disk(&path), bytes)
                .map_err(|error| (Error::ERR_FILE_CANT_WRITE, error.to_string())),
        };
        let refuse = |(error, reason)| (error, format!("cannot write the save '{path}': {reason}."));
        let error = if Operation::is_restoring() {
            Error::OK
        } else {
            attempt(|| transfer::save(write).map_err(refuse))
        };
        if error == Error::OK {
            Operation::save_afterwards(&path.clone(), move || _ = Self::save_game(path));
        }
        error
    }

    /// Loads a saved game. Nodes that are not in the tree get their state when they are added. If the file is
    /// truncated, corrupt or from a newer version, it logs the reason and changes nothing.
    #[func]
    fn load_game(path: GString) -> Error {
        // Encryption adds a few bytes.
        let read = || read_file(&path, "save", MAX_SAVE_BYTES + 1024);
        transfer::load(&format!("the save '{path}'"), |refuse| {
            transfer::open(read()?.as_slice()).map_err(refuse)
        })
    }

    /// Sets the function that updates your older saves. It is called with a `LoamSaveData` when a save's version is below the
    /// project setting `loam/saves/version`. It must return true, or the load fails and nothing changes.
    #[func]
    fn set_migration(migration: Callable) {
        migration::set(migration);
    }

    /// Returns the real seconds for which this game has been played, not counting pauses. Saves carry it on.
    #[func]
    fn get_play_time() -> f64 {
        store::with(|store| store.play_time)
    }

    /// Starts a new game: resets `LoamClock`, clears the dialogue flags and discards all stored state. Persistent nodes
    /// and Loam's own nodes in the tree, including autoloads, return to their initial state.
    #[func]
    pub fn new_game() {
        let (_operation, mut restored) = (Operation::begin(), Vec::new());
        let start = || {
            let _restoring = Operation::begin_restoring();
            restored = game::restore(None);
            Ok(())
        };
        if attempt(start) == Error::OK {
            LoamClock::singleton().bind_mut().reset();
            PersistenceTracker::announce(&restored);
        }
    }

    /// Allows saves to respawn a scene whose root has a `LoamPersistent`. Register it in every run, before spawning it
    /// or loading a save. Saves identify the scene by `name`, or else by its path.
    #[func]
    fn register_scene(scene: Option<Gd<PackedScene>>, #[opt(default = "")] name: GString) {
        let Some(scene) = scene.filter(|scene| !scene.get_path().is_empty() && !scene.is_built_in()) else {
            return godot_error!("LoamSave.register_scene needs a scene that was loaded from its own file.");
        };
        if !scene.get_state().is_some_and(|state| scenes::holds_persistent(&state)) {
            godot_warn!(
                "LoamSave.register_scene: {} has no LoamPersistent, so its instances will not be saved. Add one to its root.",
                scene.get_path()
            );
        }
        let name = if name.is_empty() { scene.get_path() } else { name }.to_string();
        drop(store::with(|store| store.scenes.insert(name, scene)));
    }

    /// Returns the scene file of the level in the last loaded save, for `change_scene_to_file()`. A current scene that
    /// is a `Control` or a `CanvasLayer` counts as a menu, and is not recorded. The result is empty if the save names
    /// none of the game's scenes.
    #[func]
    fn get_saved_scene() -> GString {
        store::with(|store| GString::from(&store.saved_scene))
    }

    /// Returns the names of the entries in the last loaded save that no node has claimed: zones that have not been
    /// visited yet, and nodes that the game no longer has. Later saves keep these entries.
    #[func]
    fn get_unclaimed() -> PackedStringArray {
        game::unclaimed().iter().map(GString::from).collect()
    }

    /// Discards an entry listed by `get_unclaimed()`, so that later saves do not include it.
    #[func]
    fn discard_unclaimed(name: String) {
        match game::unclaimed().contains(&name) {
            true => game::discard(&name),
            false => godot_error!("LoamSave.discard_unclaimed: '{name}' is not one of get_unclaimed()."),
        }
    }

    /// Returns the reason that the last save or load failed, or an empty string if it succeeded.
    #[func]
    fn get_error_message() -> GString {
        store::with(|store| GString::from(&store.last_error))
    }
}
