//! The choice between Loam's mover and Godot's.

use godot::classes::ProjectSettings;
use godot::prelude::*;
use godot::register::info::PropertyHint;

use crate::support::add_setting;

const SETTING: &str = "loam/characters/backend";

#[derive(Clone, Copy, Default, PartialEq)]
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
    pub(super) const ALL: [Self; 3] = [Self::Project, Self::Loam, Self::Godot];

    pub(super) fn of_project() -> Self {
        let chosen = ProjectSettings::singleton().get_setting_with_override(SETTING).try_to_relaxed();
        if chosen.is_ok_and(|number: i64| number == Self::Godot as i64) { Self::Godot } else { Self::Loam }
    }
}
