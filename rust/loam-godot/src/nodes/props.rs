//! The simulation's side of the props that are scripts: doors, traps and pickups.
//!
//! A prop tells `LoamSimulation` what it is, and hears of what happens through its `_loam_` methods.

use crate::support::scene::forget_area;
use godot::prelude::*;
use loam_core::base::{EntityId, Store};
use loam_core::gameplay::combat::DamageType;
use loam_core::gameplay::props::Pickup;
use loam_core::sim::Command;

use crate::nodes::inventory::LoamInventory;
use crate::nodes::navigation::doors;
use crate::support::convert::{ToCore, node_of};
use crate::support::report::call_script;
use crate::support::{GodotScene, World, events, ptrcall, runtime};

/// The props whose `_loam_tick` is called, in the order in which they asked for it.
#[derive(Default)]
struct Ticking(Store<()>);

/// Keeps the space of each trigger's world.
#[derive(Default)]
struct TriggerWorlds(Store<Option<World>>);

pub fn set_ticking(prop: EntityId, is_ticking: bool) {
    runtime::with(
        |Ticking(props)| if is_ticking { *props.get_or_default(prop) } else { _ = props.remove(prop) },
    );
}

pub fn set_trigger(prop: &Gd<Node3D>, is_armed: bool, (damage, kind): (f64, DamageType), group: String) {
    let entity = prop.instance_id().to_core();
    let world = prop.is_inside_tree().then(|| World::of(prop)).flatten();
    runtime::with(|TriggerWorlds(worlds)| *worlds.get_or_default(entity) = world);
    runtime::simulation(|sim| {
        let trigger = sim.entities.triggers.get_or_default(entity);
        trigger.damage_type = kind;
        (trigger.is_disarmed, trigger.damage, trigger.group) =
            (!is_armed, damage, Some(group).filter(|it| !it.is_empty()));
    });
}

/// Returns whether the pickup gave anything.
pub fn collect(
    pickup: EntityId,
    contents: Pickup,
    collector: EntityId,
    inventory: Option<Gd<LoamInventory>>,
) -> bool {
    let inventory = inventory.filter(|it| it.bind().check(&StringName::from(&contents.item), 0).is_some());
    inventory.iter().for_each(|it| it.bind().refresh_rules());
    let events = runtime::simulation(|sim| {
        sim.entities.pickups.insert(pickup, contents);
        sim.apply(
            Command::Collect { pickup, collector, bag: inventory.map(|it| it.instance_id().to_core()) },
            &GodotScene,
        )
    });
    let has_given = !events.is_empty();
    events::dispatch(events);
    has_given
}

pub fn forget(prop: EntityId) {
    set_ticking(prop, false);
    forget_area(prop);
    doors::set_opening(prop, None);
    runtime::simulation(|sim| sim.despawn(prop));
    runtime::with(|TriggerWorlds(worlds)| worlds.remove(prop));
}

/// Before the triggers' stage.
pub fn tick(delta: f64) {
    for prop in runtime::read(|Ticking(props)| props.ids().collect::<Vec<_>>()) {
        ptrcall::can_process(prop).then(|| call(prop, "_loam_tick", vslice![delta]));
    }
}

pub fn report_touching(trigger: EntityId) -> Option<Variant> {
    let bodies = runtime::simulation(|sim| {
        Some(sim.entities.triggers.get(trigger)?.touching().iter().map(|&it| it as i64).collect())
    });
    call(trigger, "_loam_touched", vslice![PackedInt64Array::from(bodies.unwrap_or_else(Vec::new))])
}

pub fn report_entry(trigger: EntityId, body: EntityId) -> Option<Variant> {
    call(trigger, "_loam_entered", vslice![node_of::<Node3D>(body)?])
}

pub fn report_given(pickup: EntityId, is_spent: bool) -> Option<Variant> {
    let count = runtime::simulation(|sim| Some(sim.entities.pickups.get(pickup)?.count))?;
    call(pickup, "_loam_given", vslice![count as i64, is_spent])
}

fn call(prop: EntityId, method: &str, arguments: &[Variant]) -> Option<Variant> {
    Some(call_script(node_of(prop)?, method, arguments))
}
