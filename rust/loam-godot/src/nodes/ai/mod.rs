//! Brains and behaviour trees, and the nodes' side of the AI stages.

pub mod overrides;

mod brain;
mod style;
mod threat;
mod tree;

use std::cell::Cell;

use godot::classes::{Engine, ProjectSettings};
use godot::prelude::*;
use godot::register::info::PropertyHint;
use loam_core::gameplay::ai::RayBudget;

pub use self::brain::LoamBrain3D;
pub use self::tree::LoamBehaviorTree;
use crate::nodes::collision::collider_sync;
use crate::nodes::{movement, terrain};
use crate::support::{NodeList, TickScheduler, add_setting, runtime};

const RAYS_SETTING: &str = "loam/minds/sight_rays_per_tick";

/// What is the same for all AI on one tick. Times are seconds at the clock's normal speed.
pub struct AiTickContext {
    pub now: f64,
    pub delta: f64,
    /// Whether a script asked for the tick. Its rays are not budgeted.
    pub is_manual: bool,
    has_rays: Cell<bool>,
}

/// The count of edits to fighting styles that the brains have taken on.
#[derive(Default)]
struct StyleEdits(u64);

impl AiTickContext {
    /// For a tick of `delta` real seconds.
    pub fn new(delta: f64) -> Self {
        let (now, rate) = runtime::simulation(|sim| (sim.clock.normal_seconds(), sim.clock.rate()));
        Self { now, delta: delta * rate, is_manual: false, has_rays: Cell::new(false) }
    }

    fn manual(delta: f64) -> Self {
        movement::show_new_characters();
        runtime::simulation(|sim| sim.forget_targets());
        Self { delta, is_manual: true, ..Self::new(delta) }
    }

    /// Brings the collision worlds up to date, before the tick's first ray.
    fn prepare_rays(&self) {
        if self.has_rays.replace(true) {
            return;
        }
        if self.is_manual {
            terrain::publish_land();
            collider_sync::refresh(false);
        } else {
            prepare_rays();
        }
    }
}

/// Brings the collision worlds up to date for a stage that casts rays.
pub fn prepare_rays() {
    terrain::publish_land();
    collider_sync::for_sight();
}

pub fn register_setting() {
    add_setting(
        RAYS_SETTING,
        &RayBudget::DEFAULT_RAYS.to_variant(),
        PropertyHint::RANGE,
        "1,4096,1,or_greater",
    );
}

/// Before the first of the AI stages.
pub fn begin_tick() {
    let rays = ProjectSettings::singleton().get_setting_with_override(RAYS_SETTING);
    runtime::simulation(|sim| {
        sim.settings.sight_rays_per_tick = rays.try_to_relaxed().unwrap_or(RayBudget::DEFAULT_RAYS);
        sim.settings.usual_delta = 1.0 / f64::from(Engine::singleton().get_physics_ticks_per_second());
    });
    movement::show_new_characters();
}

pub fn prepare_brains() {
    if runtime::replace(StyleEdits(style::edits())).0 != style::edits() {
        NodeList::<LoamBrain3D>::visit_all(|brain| brain.copy_style());
    }
    if !NodeList::<LoamBrain3D>::is_empty() {
        prepare_rays();
    }
}

/// Returns how many there are. They stand still with the clock.
pub fn tick_trees(delta: f64) -> usize {
    let (context, is_running) = (AiTickContext::new(delta), runtime::simulation(|sim| sim.is_ai_running()));
    TickScheduler::take_turns(tree::Runner::warm, |runner| {
        _ = is_running.then(|| tree::take_turn(runner, &context))
    })
}
