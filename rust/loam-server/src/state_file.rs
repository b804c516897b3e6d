//! The SQLite file of `--state`. Each row is JSON, as the core's `net/game/saving.rs` defines it.

use std::fs::{File, TryLockError};
use std::path::Path;

use loam_core::net::game::{SavedCharacter, StateChanges};
use rusqlite::{Connection, OptionalExtension};
use serde::de::DeserializeOwned;

use crate::Fallible;

/// `LOAM`.
const APPLICATION_ID: i32 = 0x4C4F_414D;
const VERSION: i32 = 1;

const SCHEMA: &str = "
    CREATE TABLE game (id INTEGER PRIMARY KEY CHECK (id = 1), data TEXT NOT NULL);
    CREATE TABLE objects (key TEXT PRIMARY KEY, data TEXT NOT NULL);
    CREATE TABLE accounts (subject TEXT PRIMARY KEY, data TEXT NOT NULL);";

pub struct StateFile {
    connection: Connection,
    /// SQLite's own exclusive lock would keep out a backup too.
    _lock: File,
}

fn parse<T: DeserializeOwned>(noun: &str, text: &str) -> Fallible<T> {
    Ok(serde_json::from_str(text).map_err(|error| format!("{noun} is damaged: {error}"))?)
}

/// Beside the real file, whatever links lead to that.
fn lock(path: &Path) -> Fallible<File> {
    let mut name = path.canonicalize()?.into_os_string();
    name.push("-lock");
    let file = File::options().create(true).append(true).open(name)?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err("another server is using it".into()),
        other => Ok(other.map(|()| file)?),
    }
}

impl StateFile {
    /// Makes it if there is none. A file that is not Loam's is left as it is.
    pub fn open(path: &Path) -> Fallible<Self> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        drop(options.create(true).append(true).open(path)?);
        // A whole path, since SQLite gives names such as `:memory:` a meaning.
        let (_lock, connection) = (lock(path)?, Connection::open(path.canonicalize()?)?);
        let number = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
        match (number("application_id")?, number("user_version")?, number("schema_version")?) {
            (0, 0, 0) => connection.execute_batch(&format!(
                "BEGIN; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION}; {SCHEMA} COMMIT;"
            ))?,
            (APPLICATION_ID, VERSION, _) => {}
            (APPLICATION_ID, version, _) => return Err(format!("it has version {version}, and this server reads version {VERSION}").into()),
            _ => return Err("it is another program's database".into()),
        }
        connection.pragma_update(None, "journal_mode", "WAL")?;
        connection.pragma_update(None, "synchronous", "FULL")?;
        Ok(Self { connection, _lock })
    }

    /// All but the accounts.
    pub fn read_world(&self) -> Fallible<StateChanges> {
        let game: Option<String> =
            self.connection.query_row("SELECT data FROM game", [], |row| row.get(0)).optional()?;
        let mut world = StateChanges {
            game: game.map(|it| parse("its game", &it)).transpose()?,
            ..StateChanges::default()
        };
        for row in self
            .connection
            .prepare("SELECT key, data FROM objects")?
            .query_map([], |row| <(String, String)>::try_from(row))?
        {
            let (key, data) = row?;
            let object = parse(&format!("the object '{key}'"), &data)?;
            world.objects.insert(key, Some(object));
        }
        Ok(world)
    }

    pub fn read_account(&self, subject: &str) -> Fallible<Option<SavedCharacter>> {
        let mut query = self.connection.prepare_cached("SELECT data FROM accounts WHERE subject = ?")?;
        let data: Option<String> = query.query_row([subject], |row| row.get(0)).optional()?;
        let character = data.map(|it| parse::<SavedCharacter>("its character", &it)).transpose()?;
        character.iter().try_for_each(SavedCharacter::check)?;
        Ok(character)
    }

    /// All of them, or none.
    pub fn write(&mut self, changes: &StateChanges) -> Fallible<()> {
        let transaction = self.connection.transaction()?;
        if let Some(game) = &changes.game {
            transaction
                .prepare_cached("REPLACE INTO game VALUES (1, ?)")?
                .execute([serde_json::to_string(game)?])?;
        }
        for (key, object) in &changes.objects {
            match object {
                Some(object) => transaction
                    .prepare_cached("REPLACE INTO objects VALUES (?, ?)")?
                    .execute([key, &serde_json::to_string(object)?])?,
                None => transaction.prepare_cached("DELETE FROM objects WHERE key = ?")?.execute([key])?,
            };
        }
        for (subject, character) in &changes.accounts {
            transaction
                .prepare_cached("REPLACE INTO accounts VALUES (?, ?)")?
                .execute([subject, &serde_json::to_string(character)?])?;
        }
        Ok(transaction.commit()?)
    }
}
