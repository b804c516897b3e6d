//! Runs the stages of [`TICK_ORDER`], each between what the nodes do before and after it.

use std::time::Instant;

use godot::classes::{Engine, ProjectSettings};
use godot::prelude::*;
use loam_core::sim::{Event, Stage, TICK_ORDER};

use super::monitors;
use crate::net;
use crate::nodes::collision::collider_sync;
use crate::nodes::{ai, clock, combat, crowd, dynamics, ecs, movement, props, routine, structures, terrain};
use crate::support::{GodotScene, Operation, Tick, events, jobs, runtime, sharing};

/// The stages before the game's scripts, and those after them.
pub fn halves() -> [&'static [Stage]; 2] {
    let scripts = TICK_ORDER.iter().position(|stage| *stage == Stage::Scripts).expect("scripts have a stage");
    [&TICK_ORDER[..scripts], &TICK_ORDER[scripts..]]
}

/// Whether a stage is running, as when a script hears of one of its events.
#[derive(Default)]
struct IsRunning(bool);

struct Running;

impl Drop for Running {
    fn drop(&mut self) {
        runtime::replace(IsRunning(false));
    }
}

pub fn is_running() -> bool {
    runtime::read(|IsRunning(is_running)| *is_running)
}

/// In the editor only ropes move.
pub fn run(tree: &Gd<SceneTree>, stages: &[Stage], delta: f64) {
    let (_operation, _running, is_editor) =
        (Operation::begin(), Running, Engine::singleton().is_editor_hint());
    runtime::replace(IsRunning(true));
    structures::refresh();
    combat::team::read_setting();
    if stages.starts_with(&TICK_ORDER[..1]) {
        collider_sync::begin_tick();
    }
    for &stage in
        stages.iter().filter(|stage| !is_editor || matches!(stage, Stage::Movement | Stage::Dynamics))
    {
        let start = Instant::now();
        run_stage(tree, stage, delta);
        monitors::record(stage, start);
        if !is_editor && ecs::has_any() {
            let start = Instant::now();
            ecs::after(stage, delta);
            monitors::record_systems(stage, start);
        }
    }
}

fn simulate(stage: Stage, delta: f64) -> Vec<Event> {
    let pool = jobs::pool();
    runtime::simulation(|sim| sim.run(stage, delta, &GodotScene, &pool))
}

fn run_stage(tree: &Gd<SceneTree>, stage: Stage, delta: f64) {
    match stage {
        Stage::Clock if !net::tick_clock() && !net::coop::tick_clock() => clock::tick(delta),
        Stage::Clock | Stage::Scripts => {}
        Stage::Routines => {
            ai::begin_tick();
            monitors::count_routines(routine::prepare());
            events::dispatch(simulate(stage, delta));
        }
        Stage::Brains => {
            ai::prepare_brains();
            events::dispatch(simulate(stage, delta));
        }
        Stage::Trees if sharing::is_client() => {}
        Stage::Trees => monitors::count_trees(ai::tick_trees(delta)),
        Stage::Movement => run_movement(tree, delta),
        Stage::Fuses => events::dispatch(simulate(stage, delta)),
        Stage::Dynamics => {
            let gravity = runtime::simulation(|sim| sim.settings.gravity);
            dynamics::tick(tree, &movement::find_riders(), &Tick { delta: delta as f32, gravity });
        }
        Stage::Triggers | Stage::Hitboxes | Stage::Projectiles => {
            if stage == Stage::Triggers {
                props::tick(delta);
                structures::track_bodies(tree);
            }
            if stage == Stage::Projectiles {
                net::coop::before_projectiles();
            }
            collider_sync::for_contacts();
            events::dispatch(simulate(stage, delta));
        }
    }
}

fn run_movement(tree: &Gd<SceneTree>, delta: f64) {
    let gravity = ProjectSettings::singleton()
        .get_setting("physics/3d/default_gravity")
        .try_to_relaxed()
        .unwrap_or(0.0);
    runtime::simulation(|sim| sim.settings.gravity = gravity);
    net::coop::before_movement();
    collider_sync::for_movement(movement::take_newcomers(), |regions| {
        movement::read(tree, regions, delta as f32);
        crowd::read(regions);
        dynamics::locate(regions);
    });
    if !Engine::singleton().is_editor_hint() {
        terrain::update_collision();
        dynamics::publish_water();
    }
    let (mut happened, epoch) = (simulate(Stage::Movement, delta), runtime::epoch());
    movement::write(delta as f32);
    if runtime::epoch() == epoch {
        happened.extend(runtime::simulation(|sim| sim.take_events()));
        events::dispatch(happened);
        crowd::update_nodes_and_areas(tree);
    }
}
