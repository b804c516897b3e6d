//! Loam's graphs in the debugger's Monitors tab: the time of each stage, and how many things it has to run.

use loam_core::navigation::RouteStatistics;
use std::time::{Duration, Instant};

use godot::classes::Engine;
use godot::prelude::*;
use loam_core::sim::{Entities, Stage, TICK_ORDER};

use crate::support::runtime;

/// `Performance.MONITOR_TYPE_QUANTITY`, `MONITOR_TYPE_MEMORY` and `MONITOR_TYPE_TIME`.
const QUANTITY: i64 = 0;
const MEMORY: i64 = 1;
const TIME: i64 = 2;

/// What the last tick and the last frame took, and had.
#[derive(Default)]
struct Readings {
    stages: [Duration; TICK_ORDER.len()],
    /// Those after each stage.
    systems: [Duration; TICK_ORDER.len()],
    drawing: Duration,
    routines: usize,
    trees: usize,
}

/// They are shown for as long as this lives.
pub struct Monitors {
    performance: Gd<Object>,
    names: Vec<String>,
}

pub fn record(stage: Stage, start: Instant) {
    runtime::with(|it: &mut Readings| {
        (it.stages[stage as usize], it.systems[stage as usize]) = (start.elapsed(), Duration::ZERO)
    });
}

pub fn record_systems(stage: Stage, start: Instant) {
    runtime::with(|it: &mut Readings| it.systems[stage as usize] = start.elapsed());
}

pub fn record_drawing(start: Instant) {
    runtime::with(|it: &mut Readings| it.drawing = start.elapsed());
}

pub fn count_routines(count: usize) {
    runtime::with(|it: &mut Readings| it.routines = count);
}

pub fn count_trees(count: usize) {
    runtime::with(|it: &mut Readings| it.trees = count);
}

impl Monitors {
    pub fn add() -> Option<Self> {
        let mut this =
            Self { performance: Engine::singleton().get_singleton("Performance")?, names: Vec::new() };
        for stage in TICK_ORDER.into_iter().filter(|stage| *stage != Stage::Scripts) {
            this.add_time(&format!("{stage:?}"), move |it| it.stages[stage as usize]);
        }
        this.add_time("Entity Systems", |it| it.systems.iter().sum());
        this.add_time("Streaming and Drawing", |it| it.drawing);
        this.add_count("Routines", |_| runtime::read(|it: &Readings| it.routines));
        this.add_count("Brains", |it| it.brains.values().filter(|it| it.is_enabled()).count());
        this.add_count("Trees", |_| runtime::read(|it: &Readings| it.trees));
        this.add_count("Characters", |it| it.characters.values().filter(|it| it.space().is_some()).count());
        this.add_count("Crowd Agents", |it| {
            it.crowds.values().filter(|it| it.space().is_some()).map(|it| it.crowd.ids().len()).sum()
        });
        this.add_count("Entities", |it| it.sets.values().map(|set| set.len()).sum());
        this.add_count("Fuses", |it| it.explosives.values().filter(|it| it.fuse.is_some()).count());
        this.add_count("Triggers", |it| it.triggers.len());
        this.add_count("Hitboxes", |it| it.hitboxes.len());
        this.add_count("Shots", |it| it.projectiles.values().map(|it| it.flights().len()).sum());
        this.add_one("Loam Memory/Pathfinding".into(), MEMORY, || {
            let bytes = |it: RouteStatistics| it.tile_bytes + it.search_bytes;
            runtime::simulation(|sim| {
                sim.spaces.values().map(|it| bytes(it.route_statistics())).sum::<usize>()
            }) as f64
        });
        for (index, (name, kind)) in
            [("Sent a Second", MEMORY), ("Received a Second", MEMORY), ("Corrections a Second", QUANTITY)]
                .into_iter()
                .enumerate()
        {
            this.add_one(format!("Loam Network/{name}"), kind, move || {
                crate::net::coop::statistics(|it| it.rates[index]) as f64
            });
        }
        Some(this)
    }

    fn add_time(&mut self, name: &str, read: impl Fn(&Readings) -> Duration + 'static) {
        self.add_one(format!("Loam Time/{name}"), TIME, move || runtime::read(&read).as_secs_f64());
    }

    fn add_count(&mut self, name: &str, count: fn(&Entities) -> usize) {
        self.add_one(format!("Loam Count/{name}"), QUANTITY, move || {
            runtime::simulation(|sim| count(&sim.entities)) as f64
        });
    }

    fn add_one(&mut self, name: String, kind: i64, read: impl Fn() -> f64 + 'static) {
        self.performance.call(
            "add_custom_monitor",
            vslice![name.as_str(), Callable::from_fn("loam", move |_| read()), VarArray::new(), kind],
        );
        self.names.push(name);
    }
}

impl Drop for Monitors {
    fn drop(&mut self) {
        self.names
            .iter()
            .for_each(|name| _ = self.performance.call("remove_custom_monitor", vslice![name.as_str()]));
    }
}
