//! What each client is told of the game. All have the names of the level's nodes, and each has the state of the objects near it.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::channel::{Channel, Digest};
use super::requests::MAX_REWIND;
use super::saving::Origin;
use super::spawning::Resolve;
use super::spec::{DOOR_SENSOR, NodeSpec};
use super::state::{FIRST_NODE, GameState};
use crate::base::{EntityId, References};
use crate::geometry::Solid;
use crate::net::pose_stream::Track;
use crate::net::poses::{Body, Pose, PoseFlags};
use crate::net::shared_world::BLOCKS_PLAYERS;
use crate::net::view::{View, Viewer};
use crate::net::{Argument, GAME, Happening, Id, Key, NodeRecord, Report, Source, TICK, slot, to_record};
use crate::sim::{BodyKind, Part, Scene};

pub const MAX_OBJECTS_IN_VIEW: usize = 64;

/// Each object is looked over once in this many ticks, for changes that no event tells of. What has drifted is then saved.
pub(super) const REVIEW_TICKS: u64 = 40;

/// What blocks a player, for its client to predict by.
#[derive(Deserialize, Serialize)]
pub struct Obstacle {
    pub solids: Vec<(Affine3A, Solid)>,
    pub is_rigid: bool,
}

#[derive(Default)]
pub(super) struct Publisher {
    /// That of the last snapshot.
    pub tick: u64,
    /// The nodes whose records may be out of date.
    pub changed: BTreeSet<Id>,
    /// The objects that have been removed, until every client has been told.
    pub leaving: Vec<Id>,
    /// Those whose channels have news.
    active: FxHashSet<Id>,
    /// The first news of every client, encoded.
    catalog: Arc<[u8]>,
    /// The nodes in that which have gone, and how many of them had on the last tick.
    gone: Vec<Id>,
    known_gone: usize,
    view: View,
}

/// What the server remembers of one client's view.
#[derive(Default)]
pub(in crate::net) struct Watcher {
    viewer: Viewer,
    /// The objects and the players whose records it has, in order.
    objects: Vec<Id>,
    has_begun: bool,
}

/// Clients know a node by its id, after a character that no node's name can hold.
struct Ids;

impl References for Ids {
    fn name_of(&mut self, entity: EntityId) -> Option<String> {
        Some(format!(":{entity}"))
    }

    fn entity_named(&mut self, _: &str) -> Option<EntityId> {
        None
    }
}

impl GameState {
    /// `None` for a node that clients lack.
    fn node_record(&self, id: Id, is_spawned: bool, resolve: Resolve) -> Option<NodeRecord> {
        let NodeSpec { name, instance, transform, .. } =
            &*self.nodes.get(&id).filter(|it| it.spec.name != DOOR_SENSOR)?.spec;
        let (instance, graph, parent) =
            (instance.clone().unwrap_or_default(), &self.world.sim.graph, self.parent(id));
        let source = match parent {
            _ if self.is_player(id) => Source::Bound,
            None => Source::Bound,
            _ if is_spawned || instance.is_spawned => Source::Spawned,
            _ => Source::Level,
        };
        let export = |(name, argument)| match argument {
            Argument::Node(index) => Some((name, Argument::Node(resolve(index as usize)?))),
            plain => Some((name, plain)),
        };
        let above = parent.and_then(|it| graph.transform(it)).unwrap_or_default();
        Some(NodeRecord {
            parent: parent.unwrap_or(GAME),
            name: if is_spawned { format!("{name}_{id}") } else { name.clone() },
            source,
            transform: transform
                .and(graph.transform(id))
                .filter(|_| !instance.scene.is_empty())
                .map(|it| above.inverse() * it),
            scene: instance.scene,
            is_posed: self.objects.get(id).is_some_and(|it| it.body.is_some()),
            exports: instance.exports.into_iter().filter_map(export).collect(),
        })
    }

    pub(super) fn publish_level(&mut self, nodes: &[(usize, Id)], resolve: Resolve) {
        let mut digest = Digest::default();
        for &(_, id) in nodes {
            self.node_record(id, false, resolve)
                .inspect(|it| digest.add_whole((id, slot::NODE), &to_record(it)));
            self.publish_settings(id);
        }
        self.publisher.catalog = Report::News(digest.to_news(false)).encode().into();
    }

    pub(super) fn publish_spawned(&mut self, top: Id, resolve: Resolve) {
        let nodes = self.objects.get(top).map(|it| it.nodes.clone()).unwrap_or_default();
        // Others know of a player only its health and its team.
        let entities = &self.world.sim.entities;
        let shown = nodes
            .iter()
            .filter(|&&it| it == top || entities.healths.contains(it) || entities.teams.contains(it));
        let shown: BTreeSet<_> = shown.flat_map(|&it| self.lineage(it)).collect();
        for id in nodes {
            let record = self.node_record(id, id == top, resolve);
            record.inspect(|it| self.set((id, slot::NODE), to_record(it), shown.contains(&id)));
            self.publish_settings(id);
        }
    }

    /// The records that never change.
    fn publish_settings(&mut self, id: Id) -> Option<()> {
        self.publisher.changed.insert(id);
        self.objects.get(id).and_then(|it| it.body).inspect(|_| self.set((id, slot::IN_VIEW), vec![1], true));
        let node = self.world.sim.graph.node(id).filter(|it| it.layer & BLOCKS_PLAYERS != 0)?;
        let obstacle = Obstacle { solids: node.solids.clone(), is_rigid: node.kind == BodyKind::Rigid };
        self.set((id, slot::OBSTACLE), to_record(&obstacle), true);
        Some(())
    }

    /// A record of a player's that is not public goes only to that player.
    fn set(&mut self, key: Key, bytes: Vec<u8>, is_public: bool) {
        let top = self.nodes[&key.0].object;
        let Some(object) = self.objects.get_mut(top) else { return };
        let is_private = !is_public && matches!(object.origin, Origin::Player);
        let channel = if is_private { &mut object.private } else { &mut object.public };
        channel.set(key, bytes).then(|| self.publisher.active.insert(top));
    }

    pub(super) fn set_privately(&mut self, player: Id, key: Key, bytes: Vec<u8>) {
        self.objects
            .get_mut(player)
            .map(|it| it.private.set(key, bytes).then(|| self.publisher.active.insert(player)));
    }

    /// For all who see the object that a node is in, but one.
    pub(super) fn relay(&mut self, near: Id, happening: Happening, except: Option<Id>) -> Option<()> {
        let top = self.nodes.get(&near)?.object;
        self.publisher.active.insert(top);
        self.objects.get_mut(top).map(|it| it.public.happenings.push((happening, except)))
    }

    pub(super) fn relay_privately(&mut self, player: Id, happening: Happening) {
        self.publisher.active.insert(player);
        if let Some(object) = self.objects.get_mut(player) {
            object.private.happenings.push((happening, None));
        }
    }

    /// The one part that its node has in a scene.
    fn part_of(&self, id: Id) -> Option<Part> {
        let mut parts = self.world.sim.entities.save(id, &mut Ids).into_iter();
        parts.find_map(|part| match part {
            Part::Door(door) => {
                let values = [("is_unlocked", self.nodes[&id].is_set), ("is_open", door.is_open)];
                Some(Part::Properties(values.map(|(name, value)| (name.into(), json!(value))).into()))
            }
            Part::Steering(_) | Part::Trigger(_) | Part::Shots(_) | Part::Hitbox(_) | Part::TreeNodes(_) => {
                None
            }
            part => Some(part),
        })
    }

    /// Brings a node's records up to date.
    pub(super) fn publish(&mut self, id: Id) -> Option<()> {
        let (sim, node) = (&self.world.sim, self.nodes.get(&id)?);
        let place = sim.graph.node(id)?;
        let is_open = sim.entities.doors.get(id).is_some_and(|it| it.is_open);
        let place = (place.layer & BLOCKS_PLAYERS != 0).then(|| to_record(&(place.transform, is_open)));
        let touching = sim
            .entities
            .triggers
            .get(id)
            .filter(|_| node.spec.name != DOOR_SENSOR)
            .map(|it| to_record(&it.touching()));
        let values = node
            .values
            .iter()
            .zip(slot::PROPERTIES..)
            .map(|(it, slot)| (slot, json!(it).to_string().into_bytes()));
        let records: Vec<_> = [(slot::PLACE, place), (slot::TOUCHING, touching)]
            .into_iter()
            .filter_map(|it| Some((it.0, it.1?)))
            .chain(values)
            .collect();
        let part =
            self.part_of(id).filter(|part| node.published.as_ref().is_none_or(|it| part.differs_visibly(it)));
        records.into_iter().for_each(|(slot, bytes)| self.set((id, slot), bytes, false));
        let part = part?;
        self.set((id, slot::PART), part.to_record(), matches!(part, Part::Health(_) | Part::Team(_)));
        self.nodes.get_mut(&id).map(|it| it.published = Some(part))
    }

    /// Notes where each object is. Returns those that clients may see, with their origins.
    fn locate_objects(&mut self, tick: u64) -> Vec<(Body, Vec3)> {
        let (sim, mut located) = (&self.world.sim, Vec::with_capacity(self.objects.len()));
        for (id, object) in self.objects.iter_mut() {
            let is_player = matches!(object.origin, Origin::Player);
            if (tick + id).is_multiple_of(REVIEW_TICKS) {
                self.publisher.changed.extend(&object.nodes);
            }
            let transform = (is_player || object.body.is_some()).then(|| sim.graph.transform(id)).flatten();
            if let Some(transform) = transform {
                let (has_moved, character) = (
                    std::mem::replace(&mut object.transform, transform) != transform,
                    sim.entities.characters.get(id),
                );
                object.has_drifted |= has_moved;
                (has_moved && character.is_none()).then(|| self.publisher.changed.insert(id));
                let flags = character.map_or(PoseFlags::empty(), PoseFlags::of);
                let (_, rotation, origin) = transform.to_scale_rotation_translation();
                object
                    .body
                    .iter_mut()
                    .for_each(|it| it.update(Pose::new(origin, rotation.normalize(), flags), tick));
            }
            if !is_player && id != FIRST_NODE && object.last_tick.is_none_or(|it| it >= tick) {
                located.push((object.body.unwrap_or(Body::new(id)), object.transform.translation.into()));
            }
        }
        located
    }

    /// After the tick, and before any client's news is written.
    pub(in crate::net) fn seal(&mut self, tick: u64) {
        self.publisher.tick = tick;
        let launches = self.world.sim.launches.replace(Vec::new()).unwrap_or_default();
        for (node, shot, [shooter, target]) in launches {
            self.relay(shooter.unwrap_or(node), Happening::Launch { node, shot, shooter, target }, None);
        }
        let located = self.locate_objects(tick);
        let moving =
            self.objects.iter().filter(|it| it.1.body.is_some() || matches!(it.1.origin, Origin::Player));
        let places = moving.map(|(id, it)| ((id, None), it.transform.translation.into())).collect();
        self.world.sim.rewind.now = tick as f64 * TICK;
        self.world.sim.rewind.record(places, MAX_REWIND);
        self.publisher.view.index(located.into_iter(), tick, self.players.len());
        std::mem::take(&mut self.publisher.changed).into_iter().for_each(|it| _ = self.publish(it));
        if let Some(level) = self.objects.get_mut(FIRST_NODE) {
            level.public.set((GAME, slot::FLAGS), to_record(&self.world.sim.flags));
            self.publisher.active.insert(FIRST_NODE);
        }
        for &id in &self.publisher.active {
            self.objects
                .get_mut(id)
                .into_iter()
                .flat_map(|it| [&mut it.public, &mut it.private])
                .for_each(Channel::seal);
        }
        let gone = self.publisher.leaving.iter().filter_map(|&it| self.objects.get(it));
        let gone = gone.filter(|it| matches!(it.origin, Origin::Level) && it.last_tick < Some(tick));
        self.publisher.gone.extend(gone.flat_map(|it| &it.nodes));
    }

    /// The objects that move, among those that a client has last been told of.
    pub(in crate::net) fn seen_by<'a>(&'a self, watcher: &'a Watcher) -> impl Iterator<Item = &'a Track> {
        self.publisher.view.seen_by(&watcher.viewer).filter(|it| it.body.has_pose())
    }

    /// `others` are the players and the pets in its view. Returns the catalog, if it has yet to have that, and its news.
    pub(in crate::net) fn write_news(
        &self,
        (player, eye): (Id, Vec3),
        watcher: &mut Watcher,
        others: impl Iterator<Item = Id>,
        found: &mut Vec<(u32, u32)>,
    ) -> (Option<Arc<[u8]>>, Option<Vec<u8>>) {
        let Some((level, own)) = self.objects.get(FIRST_NODE).zip(self.objects.get(player)) else {
            return (None, None);
        };
        let (mut digest, publisher) = (Digest::default(), &self.publisher);
        let is_first = !std::mem::replace(&mut watcher.has_begun, true);
        for channel in [&level.public, &own.public, &own.private] {
            if is_first { digest.join(channel, player) } else { digest.follow(channel, player) }
        }
        digest.remove(
            publisher.gone[if is_first { 0 } else { publisher.known_gone }..]
                .iter()
                .map(|&it| (it, slot::NODE)),
        );

        publisher.view.look(&mut watcher.viewer, (player, eye), MAX_OBJECTS_IN_VIEW, found);
        let room = Vec::with_capacity(watcher.objects.len());
        let before = std::mem::replace(&mut watcher.objects, room);
        watcher.objects.extend(others.chain(publisher.view.seen_by(&watcher.viewer).map(|it| it.body.id)));
        let (mut before, channel_of) =
            (before.into_iter().peekable(), |id| self.objects.get(id).map(|it| &it.public));
        for &id in &watcher.objects {
            std::iter::from_fn(|| before.next_if(|&it| it < id))
                .filter_map(channel_of)
                .for_each(|it| digest.leave(it));
            match before.next_if_eq(&id) {
                None => channel_of(id).into_iter().for_each(|it| digest.join(it, player)),
                Some(_) if publisher.active.contains(&id) => {
                    channel_of(id).into_iter().for_each(|it| digest.follow(it, player))
                }
                Some(_) => {}
            }
        }
        before.filter_map(channel_of).for_each(|it| digest.leave(it));

        (
            is_first.then(|| publisher.catalog.clone()),
            (!digest.is_empty()).then(|| Report::News(digest.to_news(true)).encode()),
        )
    }

    /// Once every client's news has been written, and the tick's changes have been taken for saving.
    pub(in crate::net) fn end_tick(&mut self) {
        let Publisher { tick, active, leaving, gone, known_gone, .. } = &mut self.publisher;
        *known_gone = gone.len();
        for id in active.drain() {
            self.objects
                .get_mut(id)
                .into_iter()
                .flat_map(|it| [&mut it.public, &mut it.private])
                .for_each(Channel::clear);
        }
        let is_due = |id: &mut Id| self.objects.get(*id).is_some_and(|it| it.last_tick < Some(*tick));
        let due: Vec<_> = leaving.extract_if(.., is_due).collect();
        due.into_iter()
            .filter_map(|it| self.objects.remove(it))
            .flat_map(|it| it.nodes)
            .for_each(|it| _ = self.nodes.remove(&it));
    }
}
