//! The tier of drawing quality, which is one for the whole game.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use godot::classes::{Engine, Os, ProjectSettings};
use godot::prelude::*;
use godot::register::info::PropertyHint;
use loam_core::base::quality::Quality;

use crate::support::add_setting;
use crate::support::report::choose;

const SETTING: &str = "loam/rendering/quality";

static TIER: AtomicUsize = AtomicUsize::new(Quality::High as usize);

/// The graphics quality tier, which scales grass, scatter and shadows. It never affects collision or positions.
///
/// A game starts with the tier in the project setting `loam/rendering/quality`, which on phones is `LOW`.
#[derive(GodotClass)]
#[class(no_init, tool, base = Object)]
pub struct LoamQuality;

#[godot_api]
impl LoamQuality {
    /// 30% of the grass density, and half of each view distance.
    #[constant]
    const LOW: i32 = Quality::Low as i32;
    /// 60% of the grass density, and three quarters of each view distance.
    #[constant]
    const MEDIUM: i32 = Quality::Medium as i32;
    /// Uses each node's properties unchanged.
    #[constant]
    const HIGH: i32 = Quality::High as i32;

    /// Switches to `LOW`, `MEDIUM` or `HIGH`, from the next frame.
    #[func]
    fn set_tier(tier: i64) {
        choose("LoamQuality's tier", &Quality::ALL, tier)
            .inspect(|&tier| TIER.store(tier as usize, Ordering::Relaxed));
    }

    /// Returns the current tier: `LOW`, `MEDIUM` or `HIGH`.
    #[func]
    fn get_tier() -> i64 {
        current() as i64
    }
}

fn of_project() -> i64 {
    ProjectSettings::singleton().get_setting_with_override(SETTING).try_to_relaxed().unwrap_or(-1)
}

pub fn start() {
    add_setting(SETTING, &(Quality::default() as i64).to_variant(), PropertyHint::ENUM, "Low,Medium,High");
    add_setting(
        &format!("{SETTING}.mobile"),
        &(Quality::Low as i64).to_variant(),
        PropertyHint::ENUM,
        "Low,Medium,High",
    );
    LoamQuality::set_tier(of_project());
}

/// Phones and standalone headsets ignore the grass's `boost`.
pub fn allows_boost() -> bool {
    static IS_PHONE: LazyLock<bool> = LazyLock::new(|| Os::singleton().has_feature("mobile"));
    !*IS_PHONE
}

/// The editor follows the project setting as it is changed.
pub fn current() -> Quality {
    let edited =
        Engine::singleton().is_editor_hint().then(|| Quality::ALL.get(of_project() as usize)).flatten();
    *edited.unwrap_or(&Quality::ALL[TIER.load(Ordering::Relaxed)])
}
