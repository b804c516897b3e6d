//! Copies the scene's own colliders into the collision worlds, so that nobody describes a level twice.
//!
//! Collision nodes have no change signal, so they are polled, and only as closely as the tick needs. Reading where one is costs
//! little. A full check, of its shapes and layers too, is for those that have moved, are near something that moves, or whose turn it is. A game
//! that makes no query pays nothing.

mod body;
mod grid_map;
mod regions;
mod server_body;
mod solids;
mod synced;

use godot::classes::Engine;
use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::sim::Simulation;

pub use self::grid_map::shapes_of_item;
pub use self::regions::ActiveRegions;
use self::synced::{Group, MAX_INTERVAL, SyncedScene, Turns};
use crate::support::runtime;
use crate::support::scene::scene_tree;

/// While rays or shapes are being cast, this many nodes get a full check on each tick, wherever they are.
const CHECKS_PER_TICK: usize = 256;
/// For sight alone this many are read on each tick, and each at least once between two looks.
const READS_PER_TICK: usize = 64;
const TICKS_PER_LOOK: usize = 6;
const TICKS_PER_SEARCH: usize = 15;
/// The copy is dropped when nothing has needed it for this many ticks.
const KEEP_TICKS: usize = 600;

/// What the stages after movement have to find.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Contacts {
    None,
    /// The bodies in triggers.
    Bodies,
    /// Anything that a shot or a hitbox can strike.
    All,
}

impl Contacts {
    fn needed() -> Self {
        runtime::simulation(|Simulation { entities, .. }| {
            let has_shots = entities.projectiles.values().any(|it| !it.flights().is_empty());
            if has_shots || entities.hitboxes.values().any(|it| !it.impact.is_harmless()) {
                Self::All
            } else if entities.triggers.is_empty() {
                Self::None
            } else {
                Self::Bodies
            }
        })
    }
}

#[derive(Default)]
struct ColliderSync {
    regions: ActiveRegions,
    /// What has been made ready since the last movement stage.
    contacts: Option<Contacts>,
    scene: Option<SyncedScene>,
    tick: usize,
    /// The last ticks on which anything needed the copy, on which a query did, and on which every solid was read.
    needed: usize,
    queried: Option<usize>,
    read: Option<usize>,
    /// The last tick on which the physics server's own bodies were looked for.
    searched: Option<usize>,
    /// How many characters there are.
    moving: usize,
    /// The physics frame and the drawn frame of the last full check between ticks.
    refreshed: Option<(u64, u64)>,
    /// The characters whose shapes have to be added.
    characters: Vec<EntityId>,
}

impl ColliderSync {
    /// With the nodes that have come and gone since it was last asked for.
    fn scene(&mut self) -> Option<&mut SyncedScene> {
        if self.scene.is_none() {
            self.scene = Some(SyncedScene::watch(&scene_tree()?));
        }
        if self.scene.as_mut()?.remove_departed() {
            self.restart();
        }
        self.needed = self.tick;
        let scene = self.scene.as_mut()?;
        scene.add_arrived(self.characters.drain(..), self.tick);
        Some(scene)
    }

    fn restart(&mut self) {
        (self.tick, self.needed, self.queried, self.read, self.searched) = (0, 0, None, None, None);
        self.regions.restart();
        self.scene.iter_mut().for_each(SyncedScene::restart);
    }

    fn is_recent(&self, tick: Option<usize>) -> bool {
        tick.is_some_and(|tick| tick + 1 >= self.tick)
    }

    fn search(&mut self) -> Option<()> {
        self.searched = Some(self.tick);
        self.scene.as_mut().map(|scene| scene.search(self.tick))
    }

    /// For things that move. A search takes time for every body in the scene, so a large one has it on fewer ticks.
    fn search_if_due(&mut self, is_urgent: bool) -> Option<()> {
        let interval =
            if self.scene.as_ref()?.len() + self.moving <= CHECKS_PER_TICK { 1 } else { TICKS_PER_SEARCH };
        (is_urgent || self.searched.is_none_or(|tick| tick + interval <= self.tick)).then(|| self.search())?
    }

    fn read_solids(&mut self) -> Option<()> {
        let count = self.scene()?.len();
        let checks = if self.is_recent(self.queried) { query_interval(count) } else { MAX_INTERVAL };
        self.read = Some(self.tick);
        self.scene.as_mut()?.poll(Group::Solids, Turns { tick: self.tick, reads: 1, checks }, &self.regions);
        Some(())
    }
}

fn query_interval(count: usize) -> usize {
    count.div_ceil(CHECKS_PER_TICK).clamp(1, MAX_INTERVAL)
}

pub fn begin_tick() {
    runtime::with(|sync: &mut ColliderSync| {
        sync.tick += 1;
        if sync.tick > sync.needed + KEEP_TICKS {
            *sync = ColliderSync::default();
        }
    });
}

/// Starts the turns again, so that they do not depend on what ran earlier.
pub fn restart() {
    runtime::with(ColliderSync::restart);
}

/// For one of Loam's characters that is more than the one convex shape that it moves by.
pub fn add_character_shapes(entity: EntityId) {
    runtime::with(|sync: &mut ColliderSync| sync.characters.push(entity));
}

/// Before AI looks.
pub fn for_sight() {
    let is_due = runtime::with(|sync: &mut ColliderSync| {
        let count = sync.scene()?.len();
        let was_looking = (sync.queried != Some(sync.tick)).then(|| sync.is_recent(sync.queried))?;
        sync.queried = Some(sync.tick);
        if !sync.is_recent(sync.read) {
            let reads = if was_looking { count.div_ceil(READS_PER_TICK).clamp(1, TICKS_PER_LOOK) } else { 1 };
            let turns =
                Turns { tick: sync.tick, reads, checks: query_interval(count).next_multiple_of(reads) };
            sync.scene.as_mut()?.poll(Group::Solids, turns, &ActiveRegions::default());
        }
        (!was_looking || sync.tick.is_multiple_of(TICKS_PER_LOOK)).then_some(())
    });
    is_due.and_then(|()| runtime::with(ColliderSync::search));
}

/// Before anything moves. `locate` adds the places where something is about to.
pub fn for_movement(has_newcomers: bool, locate: impl FnOnce(&mut ActiveRegions)) {
    let mut regions = runtime::with(|sync: &mut ColliderSync| std::mem::take(&mut sync.regions));
    regions.age();
    locate(&mut regions);
    let contacts = Contacts::needed();
    runtime::with(|sync: &mut ColliderSync| {
        let is_needed = contacts != Contacts::None || !regions.is_empty();
        is_needed.then(|| sync.scene());
        (sync.regions, sync.contacts) = (regions, None);
        sync.queried = sync.queried.max((contacts == Contacts::All).then_some(sync.tick));
        is_needed.then(|| sync.read_solids());
        sync.moving = runtime::simulation(|sim| sim.entities.characters.len());
        (!sync.regions.is_empty()).then(|| sync.search_if_due(has_newcomers));
    });
}

/// Before a script moves a character. Only the first such move of a tick reads the solids that were already there.
pub fn for_scripted_move(is_first: bool, has_newcomers: bool) {
    runtime::with(|sync: &mut ColliderSync| {
        sync.scene()?;
        is_first.then(|| sync.read_solids().and_then(|()| sync.search_if_due(has_newcomers)))
    });
}

/// Before triggers, hitboxes and shots. Areas are read only now, since they have moved with their characters.
pub fn for_contacts() {
    let contacts = Contacts::needed();
    let is_due = runtime::with(|sync: &mut ColliderSync| {
        (Some(contacts) > sync.contacts.max(Some(Contacts::None))).then(|| sync.contacts = Some(contacts))?;
        let checks = query_interval(sync.scene()?.len());
        let is_first_query = contacts == Contacts::All && sync.queried.replace(sync.tick) != Some(sync.tick);
        if is_first_query || sync.read != Some(sync.tick) {
            sync.read_solids();
        }
        let (scene, turns) = (sync.scene.as_mut()?, Turns { tick: sync.tick, reads: 1, checks });
        scene.poll(Group::Characters, turns, &sync.regions);
        (contacts == Contacts::All).then(|| scene.poll(Group::Areas, turns, &sync.regions))
    });
    is_due.and_then(|()| runtime::with(ColliderSync::search));
}

/// Checks everything now, for a query that a script has caused. It does so once in a frame, or each time if the query
/// `is_rare` and the scene is small.
pub fn refresh(is_rare: bool) {
    let frame = Some((Engine::singleton().get_physics_frames(), Engine::singleton().get_process_frames()));
    let is_due = runtime::with(|sync: &mut ColliderSync| {
        let is_cheap = sync.scene()?.len() <= CHECKS_PER_TICK && is_rare;
        (std::mem::replace(&mut sync.refreshed, frame) != frame || is_cheap).then_some(())?;
        let (scene, turns) = (sync.scene.as_mut()?, Turns { tick: sync.tick, reads: 1, checks: 1 });
        Group::ALL.into_iter().for_each(|group| scene.poll(group, turns, &ActiveRegions::default()));
        Some(())
    });
    is_due.and_then(|()| runtime::with(ColliderSync::search));
}
