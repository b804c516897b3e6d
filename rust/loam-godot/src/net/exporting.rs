//! `LoamClient`'s export, and the editor's check that it is up to date.

use std::path::Path;

use godot::classes::{EditorInterface, Engine, ProjectSettings};
use godot::global::Error;
use godot::prelude::*;
use loam_core::net::World;
use loam_core::save::write_whole;

use super::client::{CLASS, LoamClient, refuse};
use super::export::{Omission, game_of};

const DEFAULT_FILE: &str = "res://world.json";

/// A scene that has just been opened is given this many seconds to build its shapes.
const SETTLING_SECONDS: f64 = 1.0;

/// Those with the same reason are one line.
fn summarize(omissions: Vec<Omission>) -> Vec<String> {
    let mut lines = Vec::<(Vec<String>, String)>::new();
    for (path, reason) in omissions {
        match lines.iter_mut().find(|it| it.1 == reason) {
            Some(line) => line.0.push(path),
            None => lines.push((vec![path], reason)),
        }
    }
    let line = |(paths, reason): (Vec<String>, String)| match paths.len() {
        ..=3 => format!("{}: {reason}", paths.join(", ")),
        count => format!("{} and {} more: {reason}", paths[..2].join(", "), count - 2),
    };
    lines.into_iter().map(line).collect()
}

#[godot_api(secondary)]
impl LoamClient {
    /// Writes a world file for `loam-server --world`: the scene's static collision, its game, and the character that each
    /// player is a copy of. In a running game, this includes what scripts have built. It prints what it cannot carry.
    #[func(gd_self)]
    fn export_world(this: Gd<Self>, path: GString) -> Error {
        Self::write(&this, &path).err().unwrap_or(Error::OK)
    }

    /// Returns a line for each kind of thing that an export would not carry to the server, such as a script's override.
    #[func(gd_self)]
    fn get_export_omissions(this: Gd<Self>) -> PackedStringArray {
        summarize(game_of(&this).1).iter().map(GString::from).collect()
    }

    #[func(gd_self)]
    fn _export_from_editor(mut this: Gd<Self>) {
        let path =
            Some(this.bind().world_file.clone()).filter(|it| !it.is_empty()).unwrap_or(DEFAULT_FILE.into());
        let Ok(world) = Self::write(&this, &path) else { return };
        let mut client = this.bind_mut();
        (client.world_file, client.exported_hash, client.is_stale) =
            (path.clone(), world.fingerprint() as i64, false);
        drop(client);
        this.update_configuration_warnings();
        godot_print!("{CLASS}: wrote {path}. Give it to loam-server with --world.");
        EditorInterface::singleton().mark_scene_as_unsaved();
        EditorInterface::singleton()
            .get_resource_filesystem()
            .into_iter()
            .for_each(|mut it| it.update_file(&path));
    }

    #[func(gd_self)]
    fn _check_export(mut this: Gd<Self>) {
        if this.is_inside_tree() && this.get_owner() == this.get_tree().get_edited_scene_root() {
            let is_stale = Self::whole_world(&this).0.fingerprint() as i64 != this.bind().exported_hash;
            this.bind_mut().is_stale = is_stale;
            this.update_configuration_warnings();
        }
    }
}

impl LoamClient {
    /// A world that a running game has exported cannot be compared with the scene, whose scripts do not run here.
    pub(super) fn check_export_soon(&self) {
        if Engine::singleton().is_editor_hint() && self.exported_hash != 0 && self.base().is_inside_tree() {
            self.base()
                .get_tree()
                .create_timer(SETTLING_SECONDS)
                .connect("timeout", &self.base().callable("_check_export"));
        }
    }

    fn whole_world(this: &Gd<Self>) -> (World, Vec<Omission>) {
        let (game, omissions) = game_of(this);
        (World { game, ..this.bind().capture() }, omissions)
    }

    fn write(this: &Gd<Self>, path: &GString) -> Result<World, Error> {
        let fail =
            |error, reason: String| refuse(error, format!("cannot export the world to '{path}': {reason}"));
        if !this.is_inside_tree() {
            return Err(fail(Error::ERR_UNCONFIGURED, "the client is not in the scene tree.".into()));
        }
        let (world, omissions) = Self::whole_world(this);
        let (text, file) = (world.to_json(), ProjectSettings::singleton().globalize_path(path).to_string());
        World::from_bytes(text.as_bytes())
            .and_then(|it| it.check())
            .map_err(|error| fail(Error::ERR_INVALID_DATA, error.to_string()))?;
        write_whole(Path::new(&file), text.as_bytes())
            .map_err(|error| fail(Error::ERR_FILE_CANT_WRITE, error.to_string()))?;
        if !omissions.is_empty() {
            godot_print!(
                "{CLASS}: the server will lack these parts of the scene.\n  {}",
                summarize(omissions).join("\n  ")
            );
        }
        Ok(world)
    }
}
