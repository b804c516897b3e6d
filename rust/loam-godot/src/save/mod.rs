//! Persistent nodes, and one save for the whole game.
//!
//! A save is data. It sets only the properties that a node in the running game lists, only to plain values, and spawns only
//! the scenes that the game registered.

mod address;
mod game;
mod keeper;
mod ledger;
mod motion;
mod parts;
mod persistent;
mod properties;
mod remains;
mod values;
mod waiting;

use std::cell::{Cell, RefCell};
use std::path::Path;

use godot::classes::{Engine, ProjectSettings, SceneState};
use godot::global::Error;
use godot::init::is_main_thread;
use godot::prelude::*;
use loam_core::save::{Game, MAX_SAVE_BYTES, SaveError, write_whole};

pub use self::ledger::clear as stop;
pub use self::motion::{motion_of, set_motion};
pub use self::waiting::{claim, tick};
use crate::clock::LoamClock;
use crate::runtime::read_file;

thread_local! {
    static IS_BUSY: Cell<bool> = const { Cell::new(false) };
    static LAST_ERROR: RefCell<String> = const { RefCell::new(String::new()) };
}

/// One save for the whole game.
///
/// It holds `GameClock`, dialogue flags, what every `LoamPersistent` keeps whether loaded or not, and the state of Loam's own
/// nodes: brains, trees, routines, conversations, inventories, health, shots, felled trees and the terrain's seed.
#[derive(GodotClass)]
#[class(no_init, tool, base = Object)]
pub struct LoamSave;

#[godot_api]
impl LoamSave {
    /// Writes the game to a file such as `user://save.json`. On failure it logs why, and the file is as it was.
    #[func]
    fn save_game(path: GString) -> Error {
        attempt(|| {
            let refuse =
                |error, reason: String| (error, format!("cannot write the save '{path}': {reason}."));
            let game = game::capture().map_err(|faults| refuse(Error::ERR_INVALID_DATA, faults))?;
            let bytes =
                game.to_bytes().map_err(|error| refuse(Error::ERR_INVALID_DATA, error.to_string()))?;
            if path.get_file().is_empty() {
                return Err(refuse(Error::ERR_FILE_BAD_PATH, "that is no file's name".into()));
            }
            let file = ProjectSettings::singleton().globalize_path(&absolute(&path)).to_string();
            write_whole(Path::new(&file), &bytes)
                .map_err(|error| refuse(Error::ERR_FILE_CANT_WRITE, error.to_string()))
        })
    }

    /// Puts the game back as it was saved. What is not in the tree gets its state when it is added. A file that is cut off,
    /// corrupt or newer is refused: it logs why, and nothing changes.
    #[func]
    fn load_game(path: GString) -> Error {
        let mut restored = Vec::new();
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
            restored = game::restore(Some(game));
            Ok(())
        });
        if error == Error::OK {
            LoamClock::singleton().bind_mut().emit_time_set();
            restored.iter().for_each(|keeper| keeper.announce());
        }
        error
    }

    /// Starts afresh: resets `GameClock`, clears the flags and forgets all that was kept. Persistent nodes that are in the tree,
    /// autoloads included, go back to how they began.
    #[func]
    fn new_game() {
        let mut restored = Vec::new();
        let start = || {
            restored = game::restore(None);
            Ok(())
        };
        if attempt(start) == Error::OK {
            LoamClock::singleton().bind_mut().reset();
            restored.iter().for_each(|keeper| keeper.announce());
        }
    }

    /// Lets saves spawn a scene whose root has a `LoamPersistent`. Register it in every run, before it is spawned or loaded.
    /// Saves know it by `name`, or else by its path.
    #[func]
    fn register_scene(scene: Option<Gd<PackedScene>>, #[opt(default = "")] name: GString) {
        let Some(scene) = scene.filter(|scene| !scene.get_path().is_empty() && !scene.is_built_in()) else {
            return godot_error!("LoamSave.register_scene needs a scene that was loaded from its own file.");
        };
        if !scene.get_state().is_some_and(|state| holds_persistent(&state)) {
            godot_warn!(
                "LoamSave.register_scene: {} has no LoamPersistent, so saves will not hold what is spawned from it.",
                scene.get_path()
            );
        }
        let name = if name.is_empty() { scene.get_path() } else { name }.to_string();
        drop(ledger::with(|ledger| ledger.scenes.insert(name, scene)));
    }

    /// Why the last `save_game()` or `load_game()` failed. It is empty after one that worked.
    #[func]
    fn get_error_message() -> GString {
        LAST_ERROR.with_borrow(|message| message.into())
    }
}

/// Counts loads and new games. Whatever was under way when it changed belongs to a game that is over.
pub fn era() -> u64 {
    ledger::with(|ledger| ledger.era)
}

fn holds_persistent(scene: &Gd<SceneState>) -> bool {
    let inner = |index| scene.get_node_instance(index)?.get_state();
    (0..scene.get_node_count()).any(|index| {
        scene.get_node_type(index) == "LoamPersistent" || inner(index).is_some_and(|it| holds_persistent(&it))
    })
}

/// Godot's own files take a relative path to be in the project.
fn absolute(path: &GString) -> GString {
    if path.is_relative_path() { GString::from("res://").path_join(path) } else { path.clone() }
}

fn attempt(job: impl FnOnce() -> Result<(), (Error, String)>) -> Error {
    let outcome = if !is_main_thread() || Engine::singleton().is_editor_hint() {
        Err((Error::ERR_UNAVAILABLE, "it works only in a running game, on the main thread.".into()))
    } else if IS_BUSY.replace(true) {
        Err((Error::ERR_BUSY, "a save or a load is under way. Call this deferred.".into()))
    } else {
        let outcome = job();
        IS_BUSY.set(false);
        outcome
    };
    let (error, message) = outcome.err().unwrap_or((Error::OK, String::new()));
    if error != Error::OK {
        godot_error!("LoamSave: {message}");
    }
    LAST_ERROR.set(message);
    error
}
