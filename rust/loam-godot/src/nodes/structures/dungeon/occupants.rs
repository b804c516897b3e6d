//! Which room each body is in, and which rooms the players have been in.

use std::collections::{BTreeMap, BTreeSet};

use godot::classes::PhysicsBody3D;
use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::sim::Scene;

use super::LoamDungeon3D;
use super::built::Built;
use crate::support::convert::{ToCore, node_of};
use crate::support::{Arrivals, GodotScene, NodeList, ptrcall, runtime};

const SIGNALS: [&str; 2] = ["body_entered_room", "body_exited_room"];

/// Rooms are as scripts know them.
#[derive(Default)]
pub(super) struct Occupants {
    rooms: BTreeMap<EntityId, usize>,
    pub explored: BTreeSet<usize>,
    /// That of the plan.
    identity: u64,
    /// What a load has brought for a plan that the game has yet to set, with its identity.
    pub waiting: Option<(u64, BTreeSet<usize>)>,
    /// It counts the changes to the plan and to what is explored.
    pub revision: i64,
}

impl Occupants {
    pub fn follow_plan(&mut self, built: Option<&Built>) {
        let identity = built.map_or(0, |it| it.origin.identity);
        if std::mem::replace(&mut self.identity, identity) != identity {
            self.rooms.clear();
            self.explored.clear();
        }
        if let Some((_, explored)) = self.waiting.take_if(|it| it.0 == identity) {
            self.explored = explored;
        }
        self.explored.retain(|&room| built.is_some_and(|it| it.rooms.inner(room as i64).is_some()));
        self.revision += 1;
    }
}

/// The characters and rigid bodies in the tree, while any dungeon has a listener.
struct MobileBodies {
    arrivals: Arrivals<PhysicsBody3D>,
    all: BTreeSet<EntityId>,
}

fn mobile_bodies(tree: &Gd<SceneTree>) -> Vec<EntityId> {
    let mut bodies = runtime::take::<Option<MobileBodies>>()
        .unwrap_or_else(|| MobileBodies { arrivals: Arrivals::watch(tree), all: BTreeSet::new() });
    bodies.all.extend(
        bodies
            .arrivals
            .take()
            .map(|it| it.instance_id().to_core())
            .filter(|&it| ptrcall::kind(it).is_mobile()),
    );
    bodies.all.retain(|&it| ptrcall::transform(it).is_some());
    let all = bodies.all.iter().copied().collect();
    runtime::replace(Some(bodies));
    all
}

/// On each tick, after all has moved.
pub fn track_bodies(tree: &Gd<SceneTree>) {
    let mut bodies = None;
    for mut dungeon in NodeList::<LoamDungeon3D>::all().filter(|it| it.can_process()) {
        let is_heard = SIGNALS.iter().any(|&it| dungeon.has_connections(it));
        let watched = if is_heard { &bodies.get_or_insert_with(|| mobile_bodies(tree))[..] } else { &[] };
        let news = dungeon.bind_mut().locate(watched, is_heard);
        let identity = |it: &Gd<LoamDungeon3D>| it.bind().built.as_ref().map(|it| it.origin.identity);
        let told_of = identity(&dungeon);
        for (signal, body, room) in news {
            let body = body.map(|it| {
                node_of::<Node3D>(it).filter(|it| !it.is_queued_for_deletion()).map(|it| it.to_variant())
            });
            // A listener may have moved on to another plan.
            if dungeon.is_instance_valid() && identity(&dungeon) == told_of && body != Some(None) {
                dungeon.emit_signal(
                    signal,
                    &Vec::from_iter(body.flatten().into_iter().chain([(room as i64).to_variant()])),
                );
            }
        }
    }
    if bodies.is_none() {
        runtime::take::<Option<MobileBodies>>();
    }
}

#[godot_api(secondary)]
impl LoamDungeon3D {
    /// Returns true if a member of `player_group` has been in a room.
    #[func]
    fn is_room_explored(&mut self, room: i64) -> bool {
        self.room(room).is_some() && self.occupants.explored.contains(&(room as usize))
    }

    /// Marks a room as explored, as when the player finds a map. It emits no signal.
    #[func]
    fn set_room_explored(&mut self, room: i64, #[opt(default = true)] is_explored: bool) {
        if self.room(room).is_some() {
            let Occupants { explored, revision, .. } = &mut self.occupants;
            *revision += i64::from(if is_explored {
                explored.insert(room as usize)
            } else {
                explored.remove(&(room as usize))
            });
        }
    }

    /// Returns the rooms that have been explored.
    #[func]
    fn get_explored_rooms(&mut self) -> PackedInt32Array {
        self.refresh();
        self.occupants.explored.iter().map(|&it| it as i32).collect()
    }

    /// Internal: the dungeons in the scene tree, for a minimap.
    #[func]
    fn _get_all() -> Array<Gd<Self>> {
        NodeList::<Self>::all().collect()
    }

    /// Internal: it changes when the minimap has to be drawn again.
    #[func]
    fn _get_map_revision(&self) -> i64 {
        self.occupants.revision
    }
}

impl LoamDungeon3D {
    pub(super) fn players(&self) -> Vec<EntityId> {
        GodotScene.group(&self.player_group.to_string())
    }

    /// Gives the signals that are due, each with its body if it has one, and its room.
    fn locate(
        &mut self,
        bodies: &[EntityId],
        is_heard: bool,
    ) -> Vec<(&'static str, Option<EntityId>, usize)> {
        let (to_plan, players) = (self.place().inverse(), self.players());
        let Some((built, world)) = self.built.as_ref().zip(self.building.world()) else { return Vec::new() };
        let room_of = |body: EntityId| {
            let room = built
                .graph()
                .room_at(to_plan.transform_point3(ptrcall::transform(body)?.origin.to_core()))?;
            (ptrcall::space(body)? == world.id()).then(|| built.rooms.outer(room))
        };
        let Occupants { rooms, explored, revision, .. } = &mut self.occupants;
        let before =
            std::mem::replace(rooms, bodies.iter().filter_map(|&it| Some((it, room_of(it)?))).collect());
        let moved = |signal, from: &BTreeMap<EntityId, usize>, to: &BTreeMap<EntityId, usize>| {
            Vec::from_iter(
                from.iter()
                    .filter(|it| is_heard && to.get(it.0) != Some(it.1))
                    .map(|(&body, &room)| (signal, Some(body), room)),
            )
        };
        let mut news = [moved(SIGNALS[1], &before, rooms), moved(SIGNALS[0], rooms, &before)].concat();
        for room in players.into_iter().filter_map(room_of).filter(|&it| explored.insert(it)) {
            news.push(("room_explored", None, room));
            *revision += 1;
        }
        news
    }
}
