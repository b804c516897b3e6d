//! Runs a piece of the simulation, and then handles its events with nothing borrowed.

use std::collections::VecDeque;

use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::sim::{Command, Event, Simulation};

use super::convert::node_of;
use super::{GodotScene, Operation, hooks, runtime, sharing};

/// It may run any script.
pub fn apply(command: Command) {
    dispatch(vec![command.into()]);
}

/// The same, for work that has a result.
pub fn run<R>(work: impl FnOnce(&mut Simulation, &GodotScene) -> R) -> R {
    let (result, events) = runtime::simulation(|sim| (work(sim, &GodotScene), sim.take_events()));
    dispatch(events);
    result
}

/// What comes of one event is handled before the next. A load or a new game ends them all.
pub fn dispatch(events: Vec<Event>) {
    if events.is_empty() {
        return;
    }
    let (_operation, epoch, mut queue) = (Operation::begin(), runtime::epoch(), VecDeque::from(events));
    while let Some(event) = queue.pop_front() {
        let answer = (hooks::get().handle_event)(event);
        let following = runtime::simulation(|sim| {
            (sim.epoch() == epoch)
                .then(|| answer.map(|command| sim.apply(command, &GodotScene)).unwrap_or_default())
        });
        let Some(following) = following else { return };
        following.into_iter().rev().for_each(|event| queue.push_front(event));
    }
}

/// Does nothing if the node has been freed.
pub fn emit(entity: EntityId, signal: &str, arguments: &[Variant]) {
    if let Some(mut node) =
        node_of::<Object>(entity).filter(|it| sharing::route(it.instance_id(), signal, arguments))
    {
        node.emit_signal(signal, arguments);
    }
}

/// The node as an argument, which is null if it has been freed.
pub fn argument(entity: impl Into<Option<EntityId>>) -> Variant {
    entity.into().and_then(node_of::<Object>).to_variant()
}
