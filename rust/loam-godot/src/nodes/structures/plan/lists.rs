//! A plan's items as arrays of resources, and the reading of those back. Only what has been edited is read again.

use std::sync::Arc;

use godot::prelude::*;
use loam_core::structures::dungeon::Plan;

use super::areas::{LoamDungeonDoorway, LoamDungeonRoom};
use super::features::{LoamDungeonPillar, LoamDungeonPit, LoamDungeonRamp};
use super::item::Item;

pub(super) struct List<T: Item> {
    /// An empty slot, which the inspector makes before it is filled, counts for nothing.
    pub array: Array<Option<Gd<T>>>,
    /// The array's hash when it was last read, and each of its items then with its stamp.
    read: (u32, Vec<(Gd<T>, u64)>),
}

impl<T: Item> List<T> {
    fn of(items: &[T::Core]) -> Self {
        let read: Vec<_> = items.iter().map(|item| (T::from_core(item), 0)).collect();
        let array: Array<_> = read.iter().map(|it| Some(it.0.clone())).collect();
        Self { read: (array.hash_u32(), read), array }
    }

    fn read_into(&mut self, plan: &mut Arc<Plan>, items: fn(&mut Plan) -> &mut Vec<T::Core>) {
        let hash = self.array.hash_u32();
        if hash != self.read.0 {
            let stamp = |it: Gd<T>| (it.clone(), it.bind().edited_at());
            self.read = (hash, self.array.iter_shared().flatten().map(stamp).collect());
            *items(Arc::make_mut(plan)) = self.read.1.iter().map(|it| it.0.bind().to_core()).collect();
        }
        for (index, (item, stamp)) in self.read.1.iter_mut().enumerate() {
            let item = item.bind();
            if std::mem::replace(stamp, item.edited_at()) != *stamp {
                items(Arc::make_mut(plan))[index] = item.to_core();
            }
        }
    }

    /// The index in the array of each item, if it has empty slots.
    pub fn slots(&self) -> Option<Vec<usize>> {
        let filled =
            || self.array.iter_shared().enumerate().filter(|it| it.1.is_some()).map(|it| it.0).collect();
        (self.array.len() != self.read.1.len()).then(filled)
    }
}

pub(super) struct Lists {
    pub rooms: List<LoamDungeonRoom>,
    pub doorways: List<LoamDungeonDoorway>,
    pub ramps: List<LoamDungeonRamp>,
    pub pillars: List<LoamDungeonPillar>,
    pub pits: List<LoamDungeonPit>,
}

impl Lists {
    pub fn of(plan: &Plan) -> Self {
        Self {
            rooms: List::of(&plan.rooms),
            doorways: List::of(&plan.doorways),
            ramps: List::of(&plan.ramps),
            pillars: List::of(&plan.pillars),
            pits: List::of(&plan.pits),
        }
    }

    /// `plan` must be what they were made from, or last read into.
    pub fn read_into(&mut self, plan: &mut Arc<Plan>) {
        self.rooms.read_into(plan, |it| &mut it.rooms);
        self.doorways.read_into(plan, |it| &mut it.doorways);
        self.ramps.read_into(plan, |it| &mut it.ramps);
        self.pillars.read_into(plan, |it| &mut it.pillars);
        self.pits.read_into(plan, |it| &mut it.pits);
    }

    /// An array does not tell of an append, so they are hashed.
    pub fn hashes(&self) -> [u32; 5] {
        let Self { rooms, doorways, ramps, pillars, pits } = self;
        [
            rooms.array.hash_u32(),
            doorways.array.hash_u32(),
            ramps.array.hash_u32(),
            pillars.array.hash_u32(),
            pits.array.hash_u32(),
        ]
    }
}
