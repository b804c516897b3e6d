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
mod parts;
mod persistent;
mod properties;
mod references;
mod scenes;
mod sentinel;
mod settling;
mod store;
mod tracker;
mod waiting;

use std::path::Path;

use godot::classes::{Engine, ProjectSettings};
use godot::global::Error;
use godot::init::is_main_thread;
use godot::prelude::*;
use loam_core::save::{Game, MAX_SAVE_BYTES, SaveError, checksum_of, write_whole};

pub use self::history::{age, is_setting_up, start};
pub use self::level_state::claim;
pub use self::settling::tick;
use self::tracker::PersistenceTracker;
pub use self::tracker::discard;
use crate::nodes::clock::{self, LoamClock};
use crate::support::{Operation, read_file};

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
        if Operation::is_restoring() {
            Operation::save_afterwards(&path, |path| _ = Self::save_game(path));
            return Error::OK;
        }
        attempt(|| {
            let refuse =
                |error, reason: String| (error, format!("cannot write the save '{path}': {reason}."));
            let game = game::capture().map_err(|faults| refuse(Error::ERR_INVALID_DATA, faults))?;
            let bytes =
                game.to_bytes().map_err(|error| refuse(Error::ERR_INVALID_DATA, error.to_string()))?;
            if path.get_file().is_empty() {
                return Err(refuse(Error::ERR_FILE_BAD_PATH, "the path has no file name".into()));
            }
            let file = ProjectSettings::singleton().globalize_path(&absolute(&path)).to_string();
            write_whole(Path::new(&file), &bytes)
                .map_err(|error| refuse(Error::ERR_FILE_CANT_WRITE, error.to_string()))?;
            clock::note_save(checksum_of(&bytes));
            history::note_save();
            Operation::save_afterwards(&path, |path| _ = Self::save_game(path));
            Ok(())
        })
    }

    /// Loads a saved game. Nodes that are not in the tree get their state when they are added. If the file is
    /// truncated, corrupt or from a newer version, it logs the reason and changes nothing.
    #[func]
    fn load_game(path: GString) -> Error {
        let (_operation, mut restored) = (Operation::begin(), Vec::new());
        let error = attempt(|| {
            let refuse = |error, reason: String| (error, format!("cannot load the save '{path}': {reason}."));
            let bytes = read_file(&path, "save", MAX_SAVE_BYTES)?;
            let game = Game::from_bytes(bytes.as_slice()).map_err(|error| {
                let is_newer = matches!(error, SaveError::Newer(_));
                refuse(
                    if is_newer { Error::ERR_FILE_UNRECOGNIZED } else { Error::ERR_FILE_CORRUPT },
                    error.to_string(),
                )
            })?;
            let clock = game::check(&game).map_err(|reason| refuse(Error::ERR_INVALID_DATA, reason))?;
            LoamClock::singleton().bind_mut().restore(clock);
            clock::note_load(checksum_of(bytes.as_slice()));
            let _restoring = Operation::begin_restoring();
            restored = game::restore(Some(game));
            Ok(())
        });
        if error == Error::OK {
            let mut clock = LoamClock::singleton();
            clock::announce_load(clock.clone().upcast(), "time_set", String::new(), || {
                clock.bind_mut().emit_time_set()
            });
            PersistenceTracker::announce(&restored);
        }
        error
    }

    /// Starts a new game: resets `LoamClock`, clears the dialogue flags and discards all stored state. Persistent nodes
    /// and Loam's own nodes in the tree, including autoloads, return to their initial state.
    #[func]
    fn new_game() {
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

    /// Returns the reason that the last `save_game()` or `load_game()` failed, or an empty string if it succeeded.
    #[func]
    fn get_error_message() -> GString {
        store::with(|store| GString::from(&store.last_error))
    }
}

/// Godot's own files take a relative path to be in the project.
fn absolute(path: &GString) -> GString {
    if path.is_relative_path() { GString::from("res://").path_join(path) } else { path.clone() }
}

fn attempt(job: impl FnOnce() -> Result<(), (Error, String)>) -> Error {
    let outcome = if !is_main_thread() || Engine::singleton().is_editor_hint() {
        Err((
            Error::ERR_UNAVAILABLE,
            "saving and loading work only in a running game, on the main thread.".into(),
        ))
    } else if store::with(|store| std::mem::replace(&mut store.is_busy, true)) {
        Err((Error::ERR_BUSY, "another save or load is under way. Use call_deferred().".into()))
    } else {
        let outcome = job();
        store::with(|store| store.is_busy = false);
        outcome
    };
    let (error, message) = outcome.err().unwrap_or((Error::OK, String::new()));
    if error != Error::OK {
        godot_error!("LoamSave: {message}");
    }
    store::with(|store| store.last_error = message);
    error
}
