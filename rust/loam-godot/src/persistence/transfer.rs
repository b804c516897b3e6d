//! The game as the bytes of a save, and back: what files and slots share.

use godot::classes::{Engine, ProjectSettings};
use godot::global::Error;
use godot::init::is_main_thread;
use godot::prelude::*;
use godot::register::info::PropertyHint;
use loam_core::save::{Game, SaveError, checksum_of, decrypt, encrypt};

use super::tracker::PersistenceTracker;
use super::{game, history, migration, store};
use crate::nodes::clock::{self, LoamClock};
use crate::support::{Operation, add_setting, sharing};

pub const FOLDER: &str = "loam/saves/folder";
pub const VERSION: &str = "loam/saves/version";
const KEY: &str = "loam/saves/encryption_key";

/// A code, and the reason in words.
pub type Failure = (Error, String);

pub fn register_settings() {
    add_setting(FOLDER, &"user://saves".to_variant(), PropertyHint::NONE, "");
    add_setting(VERSION, &0.to_variant(), PropertyHint::RANGE, "0,100,1,or_greater");
    add_setting(KEY, &"".to_variant(), PropertyHint::PASSWORD, "");
}

pub fn setting<T: FromGodot + Default>(name: &str) -> T {
    ProjectSettings::singleton().get_setting_with_override(name).try_to_relaxed().unwrap_or_default()
}

/// Godot's own files take a relative path to be in the project.
pub fn on_disk(path: &GString) -> std::path::PathBuf {
    let absolute =
        if path.is_relative_path() { GString::from("res://").path_join(path) } else { path.clone() };
    ProjectSettings::singleton().globalize_path(&absolute).to_string().into()
}

pub fn failure_of(error: &SaveError) -> Failure {
    let code = match error {
        SaveError::Newer(_) => Error::ERR_FILE_UNRECOGNIZED,
        SaveError::OtherKey => Error::ERR_UNAUTHORIZED,
        _ => Error::ERR_FILE_CORRUPT,
    };
    (code, error.to_string())
}

/// Captures the game, and has `write` store its bytes.
pub fn save(write: impl FnOnce(&Game, &[u8]) -> Result<(), Failure>) -> Result<(), Failure> {
    if sharing::is_borrowed_game() {
        return Err((
            Error::ERR_UNAVAILABLE,
            "this game is another player's, and only its host can save it".into(),
        ));
    }
    let game = game::capture().map_err(|faults| (Error::ERR_INVALID_DATA, faults))?;
    let bytes = game.to_bytes().map_err(|error| (Error::ERR_INVALID_DATA, error.to_string()))?;
    let bytes = encrypt(bytes, &setting::<String>(KEY));
    write(&game, &bytes)?;
    clock::note_save(checksum_of(&bytes));
    history::note_save();
    Ok(())
}

/// Gives the game that some bytes hold, with their checksum.
pub fn open(bytes: &[u8]) -> Result<(Game, u32), Failure> {
    let game = decrypt(bytes, &setting::<String>(KEY))
        .and_then(|it| Game::from_bytes(&it))
        .map_err(|it| failure_of(&it))?;
    match setting::<i64>(VERSION) {
        own if game.version > own => Err(failure_of(&SaveError::Newer(format!(
            "it is version {}, and the game is {own}",
            game.version
        )))),
        _ => Ok((game, checksum_of(bytes))),
    }
}

/// Loads what `read` gives. `what` names that in messages.
pub fn load(
    what: &str,
    read: impl FnOnce(&dyn Fn(Failure) -> Failure) -> Result<(Game, u32), Failure>,
) -> Error {
    let (_operation, mut restored) = (Operation::begin(), Vec::new());
    let error = attempt(|| {
        let refuse = |(error, reason): Failure| (error, format!("cannot load {what}: {reason}."));
        if sharing::is_client() {
            return Err(refuse((
                Error::ERR_UNAVAILABLE,
                "only the host can load a save. Leave its game first".into(),
            )));
        }
        let (game, checksum) = read(&refuse)?;
        let checked = migration::run(game).and_then(|game| Ok((game::check(&game)?, game)));
        let (clock, game) = checked.map_err(|reason| refuse((Error::ERR_INVALID_DATA, reason)))?;
        LoamClock::singleton().bind_mut().restore(clock);
        clock::note_load(checksum);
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

/// Runs one save or load, and reports its failure.
pub fn attempt(job: impl FnOnce() -> Result<(), Failure>) -> Error {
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
