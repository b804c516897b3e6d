//! The one tick order, which `docs/architecture.md` sets out. Two hidden nodes bracket all user code by physics priority.
//!
//! In the editor only the collider sync and ropes tick. Streaming and drawing follow every frame's `_process`, paused or not.

use std::cell::RefCell;

use godot::classes::node::{InternalMode, ProcessMode};
use godot::classes::{Engine, RenderingServer};
use godot::prelude::*;

use crate::nodes::collision::collider_sync;
use crate::nodes::terrain::{self, Phase};
use crate::nodes::{ai, clock, combat, dynamics, movement, sky, structures};
use crate::support::{Space, Subscription, World, drawing, navigation};
use crate::{net, persistence};

thread_local! {
    /// Present once the drivers are in the tree.
    static BEFORE_DRAW: RefCell<Option<Subscription>> = const { RefCell::new(None) };
}

/// Does nothing if the drivers are running already.
pub fn start() {
    if BEFORE_DRAW.with_borrow(Option::is_some) {
        return;
    }
    let Some(tree) = Engine::singleton().get_main_loop().and_then(|main| main.try_cast::<SceneTree>().ok())
    else {
        return;
    };
    let Some(mut root) = tree.get_root() else { return };
    for (name, late, priority) in [("LoamEarly", false, i32::MIN), ("LoamLate", true, i32::MAX)] {
        let mut driver = Gd::from_init_fn(|base| LoamDriver { late, base });
        driver.set_name(name);
        driver.set_process_mode(ProcessMode::ALWAYS);
        driver.set_process_priority(priority);
        driver.set_physics_process_priority(priority);
        root.add_child_ex(&driver).internal(InternalMode::FRONT).done();
    }
    BEFORE_DRAW.set(Some(Subscription::new(&RenderingServer::singleton(), "frame_pre_draw", |_| {
        terrain::place_grass()
    })));
    if !Engine::singleton().is_editor_hint() {
        persistence::start(&tree);
    }
    navigation::start(|bake| {
        terrain::add_to_navigation(bake);
        structures::add_to_navigation(bake);
    });
}

pub fn stop() {
    BEFORE_DRAW.take();
    navigation::stop();
    collider_sync::clear();
    dynamics::stop();
    terrain::stop();
    ai::stop();
    persistence::stop();
    drawing::release_shaders();
}

#[derive(GodotClass)]
#[class(no_init, internal, tool, base = Node)]
struct LoamDriver {
    late: bool,
    base: Base<Node>,
}

#[godot_api]
impl INode for LoamDriver {
    fn physics_process(&mut self, delta: f64) {
        let tree = self.base().get_tree();
        let late = self.late;
        // Scripts run below, and may do things to the whole tree, this node included.
        let _released = self.base_mut();
        let _operation = persistence::Operation::begin();
        if late {
            net::tick();
        } else {
            persistence::age();
            let root =
                || tree.get_root().and_then(|root| root.find_world_3d()).map(|world| world.get_space());
            Space::keep(|| World::all().into_iter().map(|world| world.space()).chain(root()));
        }
        // A tick of no length, as in a hit-stop, is a pause.
        if tree.is_paused() || delta <= 0.0 {
            return;
        }
        let is_running = !Engine::singleton().is_editor_hint();
        structures::refresh();
        if late {
            movement::tick(&tree, delta);
            combat::tick(delta);
            if is_running {
                // After the calls that scripts have deferred, which often add bodies.
                let hold = move |_: &[&Variant]| terrain::hold_bodies(&tree, Phase::BeforeStep, delta as f32);
                Callable::from_fn("loam", hold).call_deferred(&[]);
            }
        } else if is_running {
            terrain::hold_bodies(&tree, Phase::BeforeScripts, delta as f32);
            persistence::tick(delta);
            if !net::tick_clock() {
                clock::tick(delta);
            }
            ai::tick(delta);
        }
    }

    fn process(&mut self, delta: f64) {
        if self.late {
            structures::refresh();
            terrain::draw(delta as f32);
            sky::draw();
            movement::draw();
            dynamics::draw(delta as f32);
            combat::draw();
        }
    }
}
