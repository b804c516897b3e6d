//! The secret by which a host knows this player again. It is kept in a file, so that it outlasts the program.

use std::fs::File;
use std::io::{self, Read, Write};

use godot::classes::{Crypto, ProjectSettings};
use godot::prelude::*;

use crate::support::runtime;

/// Copies of the game that run at once on one machine each take the first file that no other has locked.
const MAX_COPIES: u32 = 64;

#[derive(Default)]
struct Identity(Option<([u8; 16], Option<File>)>);

pub fn key() -> [u8; 16] {
    runtime::with(|Identity(known)| {
        let open = || {
            let mut key =
                Crypto::new_gd().generate_random_bytes(16).as_slice().try_into().expect("it asked for 16");
            let warn = |error: &_| {
                godot_warn!("LoamNetwork: a host will not know this player after a restart: {error}.")
            };
            let file = read_or_write(&mut key).inspect_err(warn).ok();
            (key, file)
        };
        known.get_or_insert_with(open).0
    })
}

fn read_or_write(key: &mut [u8; 16]) -> io::Result<File> {
    for number in 1..=MAX_COPIES {
        let path = ProjectSettings::singleton()
            .globalize_path(&format!("user://loam_player_{number}.key"))
            .to_string();
        let mut file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        if file.try_lock().is_ok() {
            match file.metadata()?.len() {
                16 => file.read_exact(key)?,
                _ => file.set_len(0).and_then(|()| file.write_all(key))?,
            }
            return Ok(file);
        }
    }
    Err(io::Error::other("no key file can be locked"))
}
