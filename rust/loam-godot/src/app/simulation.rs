use crate::nodes::navigation::doors;
use godot::classes::Engine;
use godot::prelude::*;
use loam_core::gameplay::props::Pickup;
use loam_core::sim::{Command, TICK_ORDER};

use super::stages;
use crate::nodes::collision::collider_sync;
use crate::nodes::inventory::{self, LoamInventory};
use crate::nodes::props;
use crate::support::convert::ToCore;
use crate::support::report::{self, name_of, or_report};
use crate::support::scene::scene_tree;
use crate::support::{Stepping, events, runtime};

/// The longest step, in seconds.
const MAX_STEP: f64 = 60.0;

/// Controls when Loam's systems run, and seeds their random choices. Use it for tests, replays and turn-based games.
///
/// The same scene, clock time, `random_seed` and inputs give the same result, bit for bit. Godot's rigid bodies are outside the
/// simulation, and move only on Godot's own physics ticks.
#[derive(GodotClass)]
#[class(init, singleton)]
pub struct LoamSimulation {
    /// If true, Loam runs one tick on each of Godot's physics ticks. If false, nothing of Loam's moves until you call `step()`.
    #[var(get = is_auto_stepping, set)]
    auto_step: PhantomVar<bool>,
    /// Seeds every random choice in play, such as where an NPC roams. Setting it also reseeds the nodes that already exist.
    /// Terrains and dungeons have seeds of their own.
    #[var(get, set)]
    random_seed: PhantomVar<i64>,
}

#[godot_api]
impl LoamSimulation {
    /// Runs one whole tick of `delta` seconds at once, and moves the nodes. It emits that tick's signals, but calls no
    /// `_physics_process`. Paused nodes do not move. It cannot be called from a handler of one of those signals.
    #[func]
    fn step(delta: f64) {
        if !(delta > 0.0 && delta <= MAX_STEP) {
            godot_error!(
                "LoamSimulation.step needs a delta of more than 0 and at most {MAX_STEP} seconds, not {delta}."
            );
        } else if stages::is_running() {
            godot_error!(
                "LoamSimulation.step was called during a tick. Call it after the tick, such as with call_deferred()."
            );
        } else if !godot::init::is_main_thread() || Engine::singleton().is_editor_hint() {
            godot_error!("LoamSimulation.step works only on the main thread of a running game.");
        } else if let Some(tree) = scene_tree() {
            runtime::with(|it: &mut Stepping| it.undrawn += delta as f32);
            stages::run(&tree, &TICK_ORDER, delta);
        }
    }

    #[func]
    fn is_auto_stepping(&self) -> bool {
        !runtime::read(|it: &Stepping| it.is_manual)
    }

    #[func]
    fn set_auto_step(&mut self, enabled: bool) {
        runtime::with(|it: &mut Stepping| it.is_manual = !enabled);
    }

    #[func]
    fn get_random_seed(&self) -> i64 {
        runtime::simulation(|sim| sim.seed()) as i64
    }

    #[func]
    fn set_random_seed(&mut self, seed: i64) {
        runtime::simulation(|sim| sim.set_seed(seed as u64));
        collider_sync::restart();
    }

    /// Internal, for doors: sets whether the door is open, so that its shapes block nothing.
    #[func]
    fn _set_door(door: Gd<Node3D>, is_open: bool) {
        events::apply(Command::SetDoor { door: door.instance_id().to_core(), is_open });
    }

    /// Internal, for doors: sets whether routes may lead through the door while it is closed, and its width and height.
    #[func]
    fn _set_door_opening(door: Gd<Node3D>, is_allowed: bool, size: Vector2) {
        doors::set_opening(door.instance_id().to_core(), is_allowed.then_some(size.to_core()));
    }

    /// Internal, for traps and pickups: makes an area detect bodies, or only those in a group.
    #[func]
    fn _set_trigger(
        area: Gd<Node3D>,
        is_armed: bool,
        damage: f64,
        group: String,
        #[opt(default = "")] damage_type: StringName,
    ) {
        let kind = report::damage_type(&name_of(&area), &damage_type).unwrap_or_default();
        props::set_trigger(&area, is_armed, (if damage.is_finite() { damage } else { 0.0 }, kind), group);
    }

    /// Internal, for props: sets whether each tick calls the node's `_loam_tick(delta)`.
    #[func]
    fn _set_ticking(prop: Gd<Node3D>, is_ticking: bool) {
        props::set_ticking(prop.instance_id().to_core(), is_ticking);
    }

    /// Internal, for pickups: gives as much as fits, and returns true if anything was given.
    #[func]
    fn _collect(
        pickup: Gd<Node3D>,
        collector: Gd<Node3D>,
        inventory: Option<Gd<LoamInventory>>,
        item: String,
        count: i64,
        healing: f64,
        data: AnyDictionary,
    ) -> bool {
        let Some(data) = or_report("LoamPickup3D", inventory::data::to_core(&data)) else { return false };
        let contents = Pickup { item, count: count.max(0) as u64, healing, data };
        props::collect(pickup.instance_id().to_core(), contents, collector.instance_id().to_core(), inventory)
    }

    /// Internal, for the class reference: returns each class's help as XML.
    #[func]
    fn _get_help() -> PackedStringArray {
        godot::docs::__gather_xml_docs().map(|page| GString::from(&page)).collect()
    }

    /// Internal: unregisters a prop that is being freed.
    #[func]
    fn _forget(prop: Gd<Node3D>) {
        props::forget(prop.instance_id().to_core());
    }
}
