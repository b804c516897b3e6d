//! Characters, and their part of the tick.

mod capsule;
mod character;

use glam::Vec3;
use godot::classes::ProjectSettings;
use godot::prelude::*;

pub use self::character::LoamCharacter3D;
use crate::clock::GameClock;
use crate::convert::ToCore;
use crate::runtime::{Roster, World};

thread_local! {
    static CHARACTERS: Roster<LoamCharacter3D> = const { Roster::new() };
}

fn position_of(character: &Gd<LoamCharacter3D>) -> Option<Vec3> {
    Some(character.get_global_position().to_core()).filter(|position| position.is_finite())
}

/// Of the characters in every world.
pub fn character_positions() -> Vec<Vec3> {
    CHARACTERS.with(Roster::all).filter_map(|character| position_of(&character)).collect()
}

pub fn character_positions_in(world: &World) -> Vec<Vec3> {
    CHARACTERS.with(|characters| characters.read(world, position_of))
}

pub fn move_characters(delta: f64) {
    let rate = GameClock::singleton().bind().core().rate();
    let gravity = ProjectSettings::singleton()
        .get_setting("physics/3d/default_gravity")
        .try_to_relaxed()
        .unwrap_or(0.0);
    for character in CHARACTERS.with(Roster::all) {
        LoamCharacter3D::tick(character, delta, rate, gravity);
    }
}
