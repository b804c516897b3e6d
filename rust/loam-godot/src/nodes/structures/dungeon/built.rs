//! The plan that stands, with the graph that is made of it when it is first asked about.

use std::cell::OnceCell;
use std::sync::Arc;

use loam_core::structures::dungeon::{Plan, RoomGraph};

use crate::nodes::structures::plan::Origin;

/// The indices that scripts know a plan's rooms or doorways by. They differ from the core's after an empty slot.
#[derive(PartialEq)]
pub(super) struct Indices {
    count: usize,
    slots: Option<Vec<usize>>,
}

impl Indices {
    pub fn outer(&self, index: usize) -> usize {
        self.slots.as_ref().map_or(index, |it| it[index])
    }

    pub fn inner(&self, index: i64) -> Option<usize> {
        let index = usize::try_from(index).ok()?;
        self.slots.as_ref().map_or((index < self.count).then_some(index), |it| it.binary_search(&index).ok())
    }

    /// One more than the last.
    pub fn end(&self) -> usize {
        self.count.checked_sub(1).map_or(0, |last| self.outer(last) + 1)
    }
}

pub(super) struct Built {
    pub plan: Arc<Plan>,
    pub origin: Origin,
    pub rooms: Indices,
    pub doorways: Indices,
    graph: OnceCell<RoomGraph>,
}

impl Built {
    pub fn new(plan: Arc<Plan>, origin: Origin, [rooms, doorways]: [Option<Vec<usize>>; 2]) -> Self {
        let (rooms, doorways) = (
            Indices { count: plan.rooms.len(), slots: rooms },
            Indices { count: plan.doorways.len(), slots: doorways },
        );
        Self { plan, origin, rooms, doorways, graph: OnceCell::new() }
    }

    pub fn has_slots(&self, [rooms, doorways]: &[Option<Vec<usize>>; 2]) -> bool {
        self.rooms.slots == *rooms && self.doorways.slots == *doorways
    }

    pub fn graph(&self) -> &RoomGraph {
        self.graph.get_or_init(|| RoomGraph::new(self.plan.clone()).expect("its level has been built"))
    }

    /// What its furnishings and its modules are chosen by.
    pub fn seed(&self, own: i64) -> u64 {
        own as u64 ^ if self.origin.is_generated { self.origin.identity } else { 0 }
    }
}
