//! Characters, the view of what they collide with, and the tick of everything that moves.

mod backend;
mod character;
mod debug_view;
mod shape_cache;
mod teleport;

use std::cell::Cell;

use godot::classes::{Engine, PhysicsServer3D, ProjectSettings};
use godot::prelude::*;
use loam_core::navigation::TrackedTarget;
use rustc_hash::FxHashSet;

use self::backend::Backend;
pub use self::backend::register_setting;
use self::character::Move;
pub use self::character::{LoamCharacter3D, Placement, Progress};
use self::debug_view::LoamDebugView3D;
pub use self::teleport::teleport;
use crate::nodes::clock::LoamClock;
use crate::nodes::collision::collider_sync;
use crate::nodes::navigation::{CROWDS, LoamCrowd3D};
use crate::nodes::{dynamics, terrain};
use crate::support::convert::{ToCore, node_of};
use crate::support::{Live, NodeList, World, jobs};

thread_local! {
    static CHARACTERS: NodeList<LoamCharacter3D> = const { NodeList::new() };
    static VIEWS: NodeList<LoamDebugView3D> = const { NodeList::new() };
    static REGIONS: Cell<collider_sync::ActiveRegions> = Cell::default();
}

/// What is the same for every body on one tick.
pub struct Tick {
    pub delta: f32,
    /// The clock's.
    pub rate: f32,
    pub gravity: f32,
    backend: Backend,
    /// Whether tracked targets are measured again, which means a look at every collider.
    is_measuring: bool,
    /// Where the bodies are, and the instance ids of the nodes that they steer by.
    pub regions: collider_sync::ActiveRegions,
    pub targets: FxHashSet<u64>,
}

/// Between ticks, brings a world's list of its characters up to date.
pub fn locate_characters(world: &World) {
    let position =
        |node: &Gd<LoamCharacter3D>| Some(node.get_global_position().to_core()).filter(|at| at.is_finite());
    world.set_characters(CHARACTERS.with(|characters| characters.read(world, position)));
}

/// Reads the nodes, brings the collision worlds up to date, moves everything, and writes the nodes.
pub fn tick(tree: &Gd<SceneTree>, delta: f64) {
    let gravity = ProjectSettings::singleton().get_setting("physics/3d/default_gravity");
    let mut tick = Tick {
        delta: delta as f32,
        rate: LoamClock::singleton().bind().core().rate() as f32,
        gravity: gravity.try_to_relaxed().unwrap_or(0.0),
        backend: Backend::of_project(),
        is_measuring: tree.get_frame() % 30 == 0,
        regions: REGIONS.take(),
        targets: FxHashSet::default(),
    };
    tick.regions.age();
    let is_running = !Engine::singleton().is_editor_hint();
    let (mut characters, mut crowds) = if is_running {
        (CHARACTERS.with(NodeList::lend), CROWDS.with(NodeList::copy))
    } else {
        Default::default()
    };
    let moves = simulate(tree, &mut characters, &mut crowds, &mut tick, is_running);

    // Scripts run from here on, and may free any of these.
    for (character, planned) in characters.iter_mut().zip(&moves) {
        planned.iter().for_each(|planned| LoamCharacter3D::write(character, planned, &tick));
    }
    let is_riding = |(rider, planned): &(&Gd<LoamCharacter3D>, &Option<Move>)| {
        planned.as_ref().is_some_and(|planned| planned.is_riding) && rider.is_instance_valid()
    };
    dynamics::tick(
        tree,
        characters.iter().zip(&moves).filter(is_riding).map(|(rider, _)| rider.clone()),
        &tick,
    );
    for (character, planned) in characters.iter().zip(moves) {
        if planned.is_some_and(|planned| planned.has_arrived) && character.is_instance_valid() {
            character.signals().arrived().emit();
        }
    }
    crowds.into_iter().filter(Gd::is_instance_valid).for_each(LoamCrowd3D::announce);
    CHARACTERS.with(|list| list.give_back(characters));
    REGIONS.set(tick.regions);
}

/// The part of the tick in which no script runs, so that every node can stay borrowed.
fn simulate<'a>(
    tree: &Gd<SceneTree>,
    nodes: &'a mut [Gd<LoamCharacter3D>],
    crowds: &mut [Gd<LoamCrowd3D>],
    tick: &mut Tick,
    is_running: bool,
) -> Vec<Option<Move>> {
    let server = PhysicsServer3D::singleton();
    let Some(server) = Live::new(&server) else { return Vec::new() };
    let read = |(live, mut node): (_, GdMut<'a, LoamCharacter3D>)| {
        node.read(&live, &server, tick);
        node
    };
    let mut characters: Vec<_> = nodes.iter_mut().map(Live::bind_mut).map(read).collect();
    let mut crowds: Vec<_> = crowds.iter_mut().map(Gd::bind_mut).collect();
    crowds.iter_mut().for_each(|crowd| crowd.read(tick));
    VIEWS.with(NodeList::all).for_each(|view| tick.regions.extend(view.bind().centres()));
    dynamics::locate(&mut tick.regions);
    collider_sync::sync(tree, &tick.regions, &server);
    for world in World::all() {
        let actors = characters.iter_mut().filter_map(|node| node.actor_in(&world));
        world.set_characters(actors.map(|actor| actor.agent.body.feet).collect());
    }
    if is_running {
        terrain::update_collision();
    }
    for world in World::all() {
        let mut actors: Vec<_> = characters.iter_mut().filter_map(|node| node.actor_in(&world)).collect();
        let mut crowds: Vec<_> = crowds.iter_mut().filter_map(|node| node.crowd_in(&world)).collect();
        update_targets(&world, tick);
        world.simulation().step(
            &mut world.physics_mut(),
            &mut actors,
            &mut crowds,
            tick.delta,
            &jobs::pool(),
        );
    }
    characters.into_iter().map(|mut character| character.conclude(tick)).collect()
}

fn update_targets(world: &World, tick: &Tick) {
    let targets = &mut world.simulation().targets;
    let known = std::mem::take(targets);
    targets.extend(tick.targets.iter().filter_map(|&key| {
        let node = node_of::<Node3D>(key).filter(|node| node.is_inside_tree())?;
        let Transform3D { basis, origin } =
            Some(node.get_global_transform()).filter(Transform3D::is_finite)?;
        let mut tracked = known
            .get(&key)
            .copied()
            .unwrap_or(TrackedTarget::new(origin.to_core(), -basis.col_c().to_core()));
        if tick.is_measuring || !known.contains_key(&key) {
            tracked.girth = world.physics().girth_of(key, origin.to_core());
        }
        tracked.move_to(origin.to_core(), tick.delta);
        Some((key, tracked))
    }));
}

pub fn draw() {
    CROWDS.with(NodeList::all).for_each(|mut crowd| crowd.bind_mut().draw());
    VIEWS.with(NodeList::all).for_each(|mut view| view.bind_mut().draw());
}
