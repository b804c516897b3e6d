use std::sync::atomic::{AtomicU64, Ordering};

use godot::prelude::*;
use loam_core::gameplay::routine::Stop;

use crate::support::convert::ToCore;
use crate::support::report::setters;

/// Counts the edits to all stops, so that none needs to know what holds it.
static EDITS: AtomicU64 = AtomicU64::new(0);

pub(super) fn edits() -> u64 {
    EDITS.load(Ordering::Relaxed)
}

/// One stop in the timetable of a `LoamRoutine`: where the NPC goes, when, and what it does there.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamRoutineStop {
    /// The hour at which the NPC leaves for this stop. 6.5 is 6:30.
    #[export(range = (0.0, 24.0, 0.01, suffix = "h"))]
    #[var(set)]
    hour: f64,
    /// The stop's offset from the routine's `home`, in metres along the global axes. On a terrain, Y is the height
    /// above the ground.
    #[export]
    #[var(set, hint = RANGE, hint_string = "-100,100,0.05,or_less,or_greater,suffix:m")]
    offset: Vector3,
    /// A name of your choice for what the NPC does at this stop.
    #[export]
    #[var(set)]
    task: GString,
    /// A name of your choice for the item that the NPC produces here. If empty, it produces nothing.
    #[export]
    #[var(set)]
    yield_item: GString,
    /// The game minutes of work that one item takes.
    #[export(range = (1.0, 1440.0, 1.0, suffix = "min"))]
    #[var(set)]
    #[init(val = Stop::default().yield_minutes)]
    yield_minutes: f64,
    base: Base<Resource>,
}

setters! {
    LoamRoutineStop,
    set_hour(hour: f64, 0.0..=24.0),
    set_offset(offset: Vector3),
    set_task(task: GString),
    set_yield_item(yield_item: GString),
    set_yield_minutes(yield_minutes: f64, 1.0..=1440.0);
}

impl LoamRoutineStop {
    fn changed(&mut self) {
        EDITS.fetch_add(1, Ordering::Relaxed);
        self.base_mut().emit_changed();
    }

    pub(super) fn to_core(&self) -> Stop {
        Stop {
            hour: self.hour,
            offset: self.offset.to_core(),
            task: self.task.to_string(),
            yield_item: self.yield_item.to_string(),
            yield_minutes: self.yield_minutes,
        }
    }
}
