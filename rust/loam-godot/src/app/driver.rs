//! Ties the simulation to Godot's loop. Two hidden nodes bracket all user code by physics priority.
//!
//! Streaming and drawing follow every frame's `_process`, paused or not.

use loam_core::sim::Stage;
use std::time::Instant;

use godot::classes::node::{InternalMode, ProcessMode};
use godot::classes::{Engine, RenderingServer};
use godot::prelude::*;

use super::debugger::Debugger;
use super::monitors::{self, Monitors};
use super::stages;
use crate::nodes::terrain::{self, Phase};
use crate::nodes::{combat, crowd, dynamics, ecs, movement, sky, structures};
use crate::support::navigation::Parser;
use crate::support::scene::scene_tree;
use crate::support::{Operation, Space, Stepping, Subscription, World, runtime};
use crate::{net, persistence};

/// What Godot calls back, for as long as the drivers run.
struct Callbacks {
    _before_draw: Subscription,
    _parser: Option<Parser>,
    _monitors: Option<Monitors>,
    _debugger: Option<Debugger>,
}

/// Does nothing if the drivers are running already.
pub fn start() {
    let is_started = runtime::read(Option::<Callbacks>::is_some);
    let Some((tree, mut root)) =
        (!is_started).then(scene_tree).flatten().and_then(|tree| Some((tree.clone(), tree.get_root()?)))
    else {
        return;
    };
    for (name, is_late, priority) in [("LoamEarly", false, i32::MIN), ("LoamLate", true, i32::MAX)] {
        let mut driver = Gd::from_init_fn(|base| LoamDriver { is_late, base });
        driver.set_name(name);
        driver.set_process_mode(ProcessMode::ALWAYS);
        driver.set_process_priority(priority);
        driver.set_physics_process_priority(priority);
        root.add_child_ex(&driver).internal(InternalMode::FRONT).done();
    }
    let is_game = !Engine::singleton().is_editor_hint();
    runtime::replace(Some(Callbacks {
        _before_draw: Subscription::new(&RenderingServer::singleton(), "frame_pre_draw", |_| {
            terrain::place_grass()
        }),
        _parser: Parser::new(|bake| {
            terrain::add_to_navigation(bake);
            structures::add_to_navigation(bake);
        }),
        _monitors: is_game.then(Monitors::add).flatten(),
        _debugger: is_game.then(Debugger::attach).flatten(),
    }));
    if is_game {
        persistence::start(&tree);
        net::coop::start(root.upcast_mut());
    }
}

#[derive(GodotClass)]
#[class(no_init, internal, tool, base = Node)]
struct LoamDriver {
    is_late: bool,
    base: Base<Node>,
}

#[godot_api]
impl INode for LoamDriver {
    fn physics_process(&mut self, delta: f64) {
        let (tree, is_late) = (self.base().get_tree(), self.is_late);
        // Scripts run below, and may do things to the whole tree, this node included.
        let _released = self.base_mut();
        let _operation = Operation::begin();
        if is_late {
            after_scripts(tree, delta);
            net::coop::after_tick();
        } else {
            before_scripts(&tree, delta)
        }
    }

    fn process(&mut self, delta: f64) {
        if self.is_late {
            draw(delta as f32);
        }
    }
}

/// A tick of no length, as in a hit-stop, is a pause.
fn is_paused(tree: &SceneTree, delta: f64) -> bool {
    tree.is_paused() || delta <= 0.0
}

fn is_automatic() -> bool {
    !runtime::read(|it: &Stepping| it.is_manual)
}

fn before_scripts(tree: &Gd<SceneTree>, delta: f64) {
    persistence::age();
    movement::forget_scene();
    let root = || tree.get_root().and_then(|root| root.find_world_3d()).map(|world| world.get_space());
    Space::keep(|| World::all().into_iter().map(|world| world.space()).chain(root()));
    net::coop::before_scripts();
    if is_paused(tree, delta) {
        return;
    }
    if !Engine::singleton().is_editor_hint() {
        structures::refresh();
        structures::update();
        terrain::hold_bodies(tree, Phase::BeforeScripts, delta as f32);
        persistence::tick(delta);
    }
    if is_automatic() {
        stages::run(tree, stages::halves()[0], delta);
    }
}

fn after_scripts(tree: Gd<SceneTree>, delta: f64) {
    net::tick();
    movement::forget_scene();
    if is_paused(&tree, delta) {
        if delta > 0.0 && is_automatic() && movement::is_any_active() {
            stages::run(&tree, &[Stage::Movement], delta);
        }
        return;
    }
    if !Engine::singleton().is_editor_hint() {
        // A script may have given a dungeon another plan, whose old furnishings must miss this step.
        structures::furnish();
    }
    if is_automatic() {
        stages::run(&tree, stages::halves()[1], delta);
    } else {
        // Godot's own bodies still need the ground.
        terrain::update_collision();
    }
    if !Engine::singleton().is_editor_hint() {
        // After the calls that scripts have deferred, which often add bodies.
        let hold = move |_: &[&Variant]| terrain::hold_bodies(&tree, Phase::BeforeStep, delta as f32);
        Callable::from_fn("loam", hold).call_deferred(&[]);
    }
}

fn draw(delta: f32) {
    let (start, stepped) =
        (Instant::now(), runtime::with(|it: &mut Stepping| std::mem::take(&mut it.undrawn)));
    let delta = if is_automatic() { delta } else { stepped };
    movement::forget_scene();
    structures::refresh();
    structures::update();
    terrain::draw(delta);
    sky::draw(delta, terrain::grass_wind_in);
    movement::draw();
    crowd::draw(delta);
    dynamics::draw(delta);
    combat::draw();
    ecs::draw(delta);
    monitors::record_drawing(start);
}
