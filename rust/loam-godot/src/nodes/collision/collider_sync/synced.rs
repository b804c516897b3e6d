//! The nodes whose colliders are copied, in the order in which they were made.

use super::server_body::SyncedServerBody;
use crate::support::can_read_bodies;
use crate::support::scene::find_other_bodies;
use std::cell::RefCell;
use std::rc::Rc;

use godot::prelude::*;
use loam_core::base::{EntityId, Store};
use loam_core::collision::Role;

use super::ActiveRegions;
use super::body::SyncedBody;
use super::grid_map::SyncedGridMap;
use super::solids::SolidCache;
use crate::support::convert::{ToCore, node_of};
use crate::support::{Arrivals, Subscription, ptrcall};

/// A node gets a full check at least once in this many ticks, in case it has grown.
pub(super) const MAX_INTERVAL: usize = 30;

/// This many static bodies of the physics server's are checked on each tick.
const SERVER_BODIES_PER_TICK: usize = 32;

/// One node's colliders.
pub(super) trait SyncedNode {
    /// `is_due` asks for a full check, near or not.
    fn update(
        &mut self,
        transform: Transform3D,
        regions: &ActiveRegions,
        is_due: bool,
        cache: &mut SolidCache,
    );
}

/// Each node is read once in `reads` ticks, and checked in full once in `checks`.
#[derive(Clone, Copy)]
pub(super) struct Turns {
    pub tick: usize,
    pub reads: usize,
    pub checks: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Group {
    Solids,
    /// The further shapes of Loam's characters.
    Characters,
    Areas,
}

impl Group {
    pub const ALL: [Self; 3] = [Self::Solids, Self::Characters, Self::Areas];

    fn of(role: Role) -> Self {
        match role {
            Role::CharacterShapes => Self::Characters,
            Role::Sensor => Self::Areas,
            _ => Self::Solids,
        }
    }
}

pub(super) struct SyncedScene {
    /// Each node is with the tick of its last turn for a full check.
    groups: [Store<(Box<dyn SyncedNode>, usize)>; 3],
    server_bodies: Vec<SyncedServerBody>,
    cache: SolidCache,
    arrivals: Arrivals<Node3D>,
    departures: Rc<RefCell<Vec<EntityId>>>,
    _node_removed: Subscription,
}

impl SyncedScene {
    pub fn watch(tree: &Gd<SceneTree>) -> Self {
        let departures = Rc::<RefCell<Vec<_>>>::default();
        let shared = departures.clone();
        let notice = move |arguments: &[&Variant]| {
            shared.borrow_mut().extend(arguments[0].object_id().map(|id| id.to_core()))
        };
        Self {
            groups: Default::default(),
            server_bodies: Vec::new(),
            cache: SolidCache::default(),
            arrivals: Arrivals::watch(tree),
            departures,
            _node_removed: Subscription::new(tree, "node_removed", notice),
        }
    }

    pub fn len(&self) -> usize {
        self.groups.iter().map(Store::len).sum()
    }

    pub fn restart(&mut self) {
        self.groups.iter_mut().flat_map(Store::values_mut).for_each(|(_, checked)| *checked = 0);
    }

    /// Returns whether the last of them has just gone.
    pub fn remove_departed(&mut self) -> bool {
        let had_any = self.len() > 0;
        for entity in self.departures.take() {
            self.groups.iter_mut().for_each(|nodes| _ = nodes.remove(entity));
        }
        had_any && self.len() == 0
    }

    pub fn add_arrived(&mut self, characters: impl Iterator<Item = EntityId>, tick: usize) {
        let mut arrived: Vec<_> =
            self.arrivals.take().filter_map(|node| Some((SyncedBody::role_of(&node)?, node))).collect();
        arrived.extend(characters.filter_map(node_of).map(|node| (Role::CharacterShapes, node)));
        // An instance id's high bits count the objects that have been made.
        arrived.sort_by_key(|(_, node)| node.instance_id().to_core());
        for (role, node) in arrived {
            let entity = node.instance_id().to_core();
            let nodes = &mut self.groups[Group::of(role) as usize];
            let Some(transform) = ptrcall::transform(entity).filter(|_| !nodes.contains(entity)) else {
                continue;
            };
            if let Some(mut synced) = SyncedGridMap::of(&node).or_else(|| SyncedBody::of(&node, role)) {
                synced.update(transform, &ActiveRegions::default(), true, &mut self.cache);
                nodes.insert(entity, (synced, tick));
            }
        }
    }

    /// Looks for bodies that were made in the physics server.
    pub fn search(&mut self, tick: usize) {
        let new = find_other_bodies().into_iter().map(SyncedServerBody::new);
        self.server_bodies.extend(new.filter_map(|mut body| body.update(tick).map(|()| body)));
    }

    fn poll_server_bodies(&mut self, tick: usize) {
        let (interval, mut turn) =
            (self.server_bodies.len().div_ceil(SERVER_BODIES_PER_TICK).clamp(1, MAX_INTERVAL), tick);
        self.server_bodies.retain_mut(|body| {
            turn += 1;
            !(body.is_kinematic || turn.is_multiple_of(interval)) || body.update(tick / interval).is_some()
        });
    }

    pub fn poll(&mut self, group: Group, Turns { tick, reads, checks }: Turns, regions: &ActiveRegions) {
        if matches!(group, Group::Solids) && !self.server_bodies.is_empty() && can_read_bodies() {
            self.poll_server_bodies(tick);
        }
        let nodes = (tick..).zip(self.groups[group as usize].iter_mut());
        for (turn, (entity, (synced, checked))) in nodes.filter(|(turn, _)| turn.is_multiple_of(reads)) {
            let is_due = turn.is_multiple_of(checks) || tick > *checked + MAX_INTERVAL;
            *checked = if is_due { tick } else { *checked };
            ptrcall::transform(entity)
                .inspect(|&transform| synced.update(transform, regions, is_due, &mut self.cache));
        }
    }
}
