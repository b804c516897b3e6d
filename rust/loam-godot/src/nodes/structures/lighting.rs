//! Keeps a building's lamps working within the limits of the Mobile and Compatibility renderers.

use std::borrow::Cow;
use std::sync::atomic::{AtomicBool, Ordering};

use godot::classes::ProjectSettings;
use godot::prelude::*;
use loam_core::structures::{Level, Section, Surfaces, TileGrid};

use crate::support::{is_headless, is_renderer};

/// Compatibility drops any further lights in view, near or far. Godot's default is 32.
const LIGHT_LIMIT_SETTING: &str = "rendering/limits/opengl/max_renderable_lights";
/// The top of the setting's range.
const LIGHT_LIMIT: i32 = 256;

static IS_LIMIT_RAISED: AtomicBool = AtomicBool::new(false);

/// The grid that a level's meshes are cut along. Only Forward+ lights a mesh with more than eight lamps, and needs none.
pub(super) fn tile_grid(level: &Level) -> Option<TileGrid> {
    needs_tiles().then(|| TileGrid::over(level))
}

pub(super) fn needs_tiles() -> bool {
    !(is_renderer("forward_plus") || is_headless())
}

/// The meshes to draw a section with.
pub(super) fn meshes_of(section: &Section, grid: Option<TileGrid>) -> Cow<'_, [Surfaces]> {
    grid.map_or(Cow::Borrowed(std::slice::from_ref(&section.surfaces)), |it| it.cut_section(section).into())
}

/// Call it before the renderer starts. Until then, the setting exists only if the project has chosen a value.
pub fn raise_light_limit() {
    let mut settings = ProjectSettings::singleton();
    if !settings.has_setting(LIGHT_LIMIT_SETTING) {
        settings.set_setting(LIGHT_LIMIT_SETTING, &LIGHT_LIMIT.to_variant());
        IS_LIMIT_RAISED.store(true, Ordering::Relaxed);
    }
}

/// Call it once the renderer has declared its own default. The editor writes no default into `project.godot`.
pub fn keep_light_limit_unsaved() {
    if IS_LIMIT_RAISED.load(Ordering::Relaxed) {
        ProjectSettings::singleton().set_initial_value(LIGHT_LIMIT_SETTING, &LIGHT_LIMIT.to_variant());
    }
}
