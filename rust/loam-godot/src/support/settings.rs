//! Loam's entries in the project settings.

use godot::classes::ProjectSettings;
use godot::prelude::*;
use godot::register::info::PropertyHint;

/// Keeps any value that the project already has.
pub fn add_setting(name: &str, default: &Variant, hint: PropertyHint, hint_text: &str) {
    let mut project = ProjectSettings::singleton();
    if !project.has_setting(name) {
        project.set_setting(name, default);
    }
    project.set_initial_value(name, default);
    project.set_as_basic(name, true);
    let info: VarDictionary = vdict! {
        "name" => name, "type" => default.get_type().ord(), "hint" => hint.ord(), "hint_string" => hint_text,
    };
    project.add_property_info(&info);
}
