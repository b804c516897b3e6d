//! The choice between Loam's mover and Godot's.

use godot::classes::ProjectSettings;
use godot::prelude::*;
use godot::register::info::PropertyHint;

use crate::runtime::add_setting;

const SETTING: &str = "loam/characters/backend";

#[derive(Clone, Copy, Default, PartialEq, GodotConvert, Var, Export)]
#[godot(via = i64)]
pub enum Backend {
    #[default]
    Project,
    Loam,
    Godot,
}

pub fn register_setting() {
    add_setting(SETTING, &(Backend::Loam as i64).to_variant(), PropertyHint::ENUM, "Loam:1,Godot:2");
}

impl Backend {
    pub(super) fn of_project() -> Self {
        ProjectSettings::singleton().get_setting_with_override(SETTING).try_to().unwrap_or(Self::Loam)
    }
}
