//! Brains and behaviour trees, the bodies that they drive, and their part of each tick.

mod body;
mod brain;
mod gaze;
mod rays;
mod style;
mod tree;
mod watch;

use std::cell::{Cell, RefCell};

use godot::classes::{Engine, ProjectSettings};
use godot::prelude::*;
use godot::register::info::PropertyHint;
use loam_core::gameplay::ai::RayBudget;

pub use self::body::{Body, Rank};
pub use self::brain::{LoamBrain3D, PLAYERS};
pub use self::tree::LoamBehaviorTree;
pub use self::watch::{WATCH, Watch, middle_of};
use crate::nodes::clock::LoamClock;
use crate::support::{TickScheduler, add_setting};

const RAYS_SETTING: &str = "loam/minds/sight_rays_per_tick";

thread_local! {
    static BRAINS: TickScheduler<RefCell<brain::Mind>> = const { TickScheduler::new() };
    static TREES: TickScheduler<tree::Runner> = const { TickScheduler::new() };
    static LAST_THOUGHT: Cell<f64> = const { Cell::new(f64::NAN) };
}

/// What is the same for every mind on one tick. Times are seconds at the clock's normal speed.
pub struct AiTickContext<'a> {
    pub now: f64,
    pub delta: f64,
    /// Never borrowed while a script runs.
    pub watch: &'a RefCell<Watch>,
    /// Whether a script asked for the tick. Its rays are not budgeted.
    pub is_manual: bool,
}

fn now() -> f64 {
    LoamClock::singleton().bind().core().normal_seconds()
}

pub fn register_setting() {
    add_setting(
        RAYS_SETTING,
        &RayBudget::DEFAULT_RAYS.to_variant(),
        PropertyHint::RANGE,
        "1,4096,1,or_greater",
    );
}

pub fn stop() {
    WATCH.take();
}

/// Routines, then brains, then trees. The last two stand still with the clock.
pub fn tick(delta: f64) {
    let (now, rate) = (now(), LoamClock::singleton().bind().core().rate());
    let rays = ProjectSettings::singleton().get_setting_with_override(RAYS_SETTING);
    WATCH.with(|watch| {
        let rays = rays.try_to_relaxed().unwrap_or(RayBudget::DEFAULT_RAYS);
        // Looks are planned in ticks, so one planned in slow motion would come long after that had ended.
        let length = delta.max(1.0 / f64::from(Engine::singleton().get_physics_ticks_per_second()));
        watch.borrow_mut().budget.begin_tick(rays, length as f32, rate as f32);
        watch.borrow_mut().begin_tick();
        let pulse = AiTickContext { now, delta: delta * rate, watch, is_manual: false };
        crate::nodes::routine::tick(delta, &pulse);
        if LAST_THOUGHT.replace(now) != now || rate > 0.0 {
            let tick = watch.borrow().budget.tick();
            BRAINS.with(|all| {
                all.take_turns(tick, |mind| mind.borrow().warm(), |mind| brain::take_turn(mind, &pulse))
            });
            TREES.with(|all| {
                all.take_turns(tick, tree::Runner::warm, |runner| tree::take_turn(runner, &pulse))
            });
        }
    });
}
