//! The choice between Loam's character controller and Godot's.

use godot::classes::ProjectSettings;
use godot::prelude::*;
use godot::register::info::PropertyHint;

use crate::support::add_setting;

const SETTING: &str = "loam/characters/backend";

pub(super) enum Backend {
    Project,
    Loam,
    Godot,
}

pub fn register_setting() {
    add_setting(SETTING, &(Backend::Loam as i64).to_variant(), PropertyHint::ENUM, "Loam:1,Godot:2");
}

impl Backend {
    pub(super) fn is_godot_by_default() -> bool {
        let chosen = ProjectSettings::singleton().get_setting_with_override(SETTING).try_to_relaxed();
        chosen.is_ok_and(|number: i64| number == Self::Godot as i64)
    }
}
