//! Makes and removes objects: the level's own, copies of them, players and dropped pickups.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::saving::Origin;
use super::spec::{BodySpec, Component, Instance, NodeSpec, component};
use super::state::{FIRST_NODE, Node, Object};
use super::{GameEvent, GameHost};
use crate::collision::{Kinds, QueryFilter, Shape};
use crate::gameplay::ai::PLAYERS;
use crate::gameplay::props::Pickup;
use crate::geometry::Solid;
use crate::net::poses::Body;
use crate::net::shared_world::BLOCKS_PLAYERS;
use crate::net::{Argument, Id, Placed};
use crate::sim::{BodyKind, SceneNode};

const PICKUP_SCENE: &str = "res://addons/loam/props/pickup.tscn";

/// The most objects that a game may hold.
const MAX_OBJECTS: usize = 200_000;

/// A dropped item joins its like within this many metres.
const HEAP_RADIUS: f32 = 1.0;

/// Gives the id of a node of the world file, as one instance of it knows that.
pub(super) type Resolve<'a> = &'a dyn Fn(usize) -> Option<Id>;

pub(super) fn is_obstacle(spec: &NodeSpec) -> bool {
    matches!(spec.kind(), BodyKind::Static | BodyKind::Rigid)
        && spec.body.as_ref().is_some_and(|it| !it.solids.is_empty())
}

/// With the scale of its transform built in.
pub(super) fn solids_of(spec: &NodeSpec) -> Vec<(Affine3A, Solid)> {
    let stretch = spec.transform.filter(|_| is_obstacle(spec)).map_or(Affine3A::IDENTITY, Shape::stretch_of);
    spec.body.iter().flat_map(|it| &it.solids).map(|it| (stretch * it.transform, it.shape.clone())).collect()
}

fn pickup_spec(contents: Pickup, auto_collect: bool) -> NodeSpec {
    let half_extents = if auto_collect { Vec3::splat(0.5) } else { Vec3::new(1.5, 1.0, 1.5) };
    let solid = Placed {
        transform: Affine3A::from_translation(Vec3::Y * half_extents.y),
        shape: Solid::Box { half_extents },
    };
    let exports = vec![("auto_collect".into(), Argument::Value(auto_collect.to_string()))];
    NodeSpec {
        name: "Pickup".into(),
        transform: Some(Affine3A::IDENTITY),
        body: Some(BodySpec { kind: BodyKind::Area, layer: 0, mask: u32::MAX, solids: vec![solid] }),
        instance: Some(Instance { scene: PICKUP_SCENE.into(), is_spawned: true, exports }),
        components: vec![Component::Pickup { contents, auto_collect, group: PLAYERS.into() }],
        ..NodeSpec::default()
    }
}

impl GameHost {
    fn level_id(&self) -> impl Fn(usize) -> Option<Id> + use<> {
        let (count, player) = (
            self.state.templates.len(),
            self.state.spec.player.map(|it| it..it + self.state.templates[it].2),
        );
        move |index| {
            (index < count && !player.as_ref().is_some_and(|it| it.contains(&index)))
                .then_some(FIRST_NODE + index as Id)
        }
    }

    /// Whether a node of the level begins an object, below one that belongs to `above`.
    fn begins_object(&self, index: usize, above: Id) -> bool {
        let (spec, _, size) = &self.state.templates[index];
        let has_state =
            |it: &NodeSpec| it.components.iter().any(|it| !matches!(it, Component::Launcher { .. }));
        let holds_state = || {
            let mut below = self.state.templates[index + 1..index + size].iter().map(|it| &it.0);
            has_state(spec) || below.any(|it| it.parent == index && it.transform.is_none() && has_state(it))
        };
        let stands_alone = spec.kind().is_mobile()
            || component!(spec, Component::Pickup { .. } | Component::Door(_) => ()).is_some();
        stands_alone
            || (above == FIRST_NODE && spec.transform.is_some() && (spec.body.is_some() || holds_state()))
    }

    pub(super) fn spawn_level(&mut self) {
        let resolve = self.level_id();
        let all: Vec<_> =
            (0..self.state.templates.len()).filter_map(|index| Some((index, resolve(index)?))).collect();
        for &(index, id) in &all {
            let spec = self.state.templates[index].0.clone();
            let parent = resolve(spec.parent).filter(|_| index > 0);
            let above =
                parent.map(|it| self.state.nodes[&it].object).filter(|&it| !self.begins_object(index, it));
            self.add_node((id, parent), spec, above.ok_or(Origin::Level), Affine3A::IDENTITY);
        }
        all.iter().for_each(|&(_, id)| self.add_components(id, &resolve));
        self.state.publish_level(&all, &resolve);
    }

    /// `object` is the one that it joins, or else the origin of the one that it begins. `shift` takes it from where its spec has it.
    fn add_node(
        &mut self,
        (id, parent): (Id, Option<Id>),
        spec: Arc<NodeSpec>,
        object: Result<Id, Origin>,
        shift: Affine3A,
    ) {
        let (state, transform) = (&mut self.state, shift * spec.transform.unwrap_or_default());
        let top = object.unwrap_or_else(|origin| {
            let body = (spec.kind().is_mobile() && !matches!(origin, Origin::Player)).then(|| Body::new(id));
            let (nodes, public, private, unclaimed) = Default::default();
            let object = Object {
                origin,
                nodes,
                body,
                transform,
                public,
                private,
                last_tick: None,
                has_drifted: false,
                unclaimed,
            };
            (state.objects.insert(id, object), id).1
        });
        let (layer, mask) = spec.body.as_ref().map_or((0, 0), |it| (it.layer & !BLOCKS_PLAYERS, it.mask));
        let players_mask =
            state.spec.player.and_then(|it| state.templates[it].0.body.as_ref()).map_or(1, |it| it.mask);
        let is_borne = top != id && state.nodes[&top].spec.kind().is_mobile();
        let blocks_players = is_obstacle(&spec) && layer & players_mask != 0 && !is_borne;
        let first_solid =
            spec.body.as_ref().and_then(|it| Some(it.solids.first()?.transform.translation.into()));
        let node = SceneNode {
            transform,
            middle: component!(spec, Component::Character(it) => it.middle())
                .or(first_solid)
                .unwrap_or_default(),
            parent,
            is_carried: top != id && top != FIRST_NODE && spec.transform.is_some(),
            layer: layer | if blocks_players { BLOCKS_PLAYERS } else { 0 },
            mask,
            kind: spec.kind(),
            groups: spec.groups.clone(),
            solids: solids_of(&spec),
            ..SceneNode::default()
        };
        state.world.sim.spawn_as(id, node);
        state.objects.get_mut(top).into_iter().for_each(|it| it.nodes.push(id));
        // Nothing looks for a player or a spawned object by its name.
        let is_listed =
            top != id || state.objects.get(id).is_some_and(|it| matches!(it.origin, Origin::Level));
        parent
            .filter(|_| is_listed)
            .and_then(|it| state.nodes.get_mut(&it))
            .into_iter()
            .for_each(|it| it.children.push(id));
        let (children, values, timers) = Default::default();
        state
            .nodes
            .insert(id, Node { spec, object: top, children, values, timers, is_set: false, published: None });
    }

    fn issue_id(&mut self) -> Id {
        self.state.world.sim.graph.issued += 1;
        self.state.world.sim.graph.issued
    }

    fn check_room(&self) -> Result<(), String> {
        match self.state.objects.len() {
            0 => Err("the world file has no game to add a node to".into()),
            MAX_OBJECTS.. => Err(format!("the game has its limit of {MAX_OBJECTS} objects")),
            _ => Ok(()),
        }
    }

    /// Of the world file's node with this index, and of all below it. `id` is a player's.
    pub(super) fn spawn_copy(
        &mut self,
        index: usize,
        id: Option<Id>,
        origin: Origin,
        transform: Affine3A,
    ) -> Id {
        let (level_id, (top, _, size)) = (self.level_id(), self.state.templates[index].clone());
        let ids: Vec<_> =
            (0..size).map(|it| id.filter(|_| it == 0).unwrap_or_else(|| self.issue_id())).collect();
        let resolve = |other: usize| ids.get(other.wrapping_sub(index)).copied().or_else(|| level_id(other));
        let shift = transform * top.transform.unwrap_or_default().inverse();
        let parent = level_id(top.parent)
            .filter(|it| id.is_none() && self.state.nodes.get(it).is_some_and(|it| it.object == FIRST_NODE))
            .unwrap_or(FIRST_NODE);
        self.add_node((ids[0], Some(parent)), top, Err(origin), shift);
        for (&id, index) in ids.iter().zip(index..).skip(1) {
            let spec = self.state.templates[index].0.clone();
            self.add_node((id, resolve(spec.parent)), spec, Ok(ids[0]), shift);
        }
        ids.iter().for_each(|&id| self.add_components(id, &resolve));
        self.state.publish_spawned(ids[0], &resolve);
        ids[0]
    }

    pub(super) fn spawn_like(&mut self, path: &str, at: Option<Vec3>) -> Result<(), String> {
        self.check_room()?;
        let is_instance = |&it: &usize| {
            let spec = &self.state.templates[it].0;
            it > 0 && spec.instance.is_some() && spec.transform.is_some() && self.level_id()(it).is_some()
        };
        let index = self.state.paths.get(path).copied().filter(is_instance);
        let index = index.ok_or_else(|| format!("the level has no instance of a 3D scene at '{path}'"))?;
        let mut transform = self.state.templates[index].0.transform.unwrap_or_default();
        transform.translation = at.map_or(transform.translation, Into::into);
        let origin = Origin::Copy { serial: self.state.unsaved.issue_serial(), path: path.into() };
        let node = self.spawn_copy(index, None, origin, transform);
        self.announce(node);
        Ok(())
    }

    pub(super) fn spawn_pickup(
        &mut self,
        contents: Pickup,
        auto_collect: bool,
        serial: u64,
        transform: Affine3A,
    ) -> Id {
        let (id, origin) = (self.issue_id(), Origin::Dropped { serial, auto_collect });
        self.add_node(
            (id, Some(FIRST_NODE)),
            pickup_spec(contents, auto_collect).into(),
            Err(origin),
            transform,
        );
        self.add_components(id, &|_| None);
        self.state.publish_spawned(id, &|_| None);
        self.state.drops.insert(id, ());
        id
    }

    pub(super) fn drop_pickup(
        &mut self,
        contents: Pickup,
        at: Vec3,
        auto_collect: bool,
    ) -> Result<(), String> {
        let filter = QueryFilter::new(BLOCKS_PLAYERS, Kinds::LAND | Kinds::STATIC);
        let ground = self.state.world.physics().cast_ray(at + Vec3::Y * 0.5, at - Vec3::Y * 20.0, filter);
        let (at, state) = (ground.map_or(at, |it| it.point), &mut self.state);
        let is_heap = |id: &Id| {
            let is_alike = |it: &Pickup| {
                (&it.item, &it.data) == (&contents.item, &contents.data)
                    && it.healing + contents.healing == 0.0
            };
            state
                .objects
                .get(*id)
                .is_some_and(|it| at.distance(it.transform.translation.into()) < HEAP_RADIUS)
                && state.world.sim.entities.pickups.get(*id).is_some_and(is_alike)
        };
        let heap = state.drops.ids().find(is_heap);
        if let Some(heap) = heap {
            let pickup = state.world.sim.entities.pickups.get_or_default(heap);
            pickup.count = pickup.count.saturating_add(contents.count);
            state.note_change(heap);
        } else {
            self.check_room()?;
            let serial = self.state.unsaved.issue_serial();
            let node = self.spawn_pickup(contents, auto_collect, serial, Affine3A::from_translation(at));
            self.announce(node);
        }
        Ok(())
    }

    fn announce(&mut self, node: Id) {
        self.state.note_change(node);
        self.events.push_back(GameEvent::Spawned { node });
    }

    /// Takes an object out of the simulation, with those below it. Clients keep it until they have heard its last signals.
    pub(super) fn remove(&mut self, top: Id) -> Option<()> {
        let object = self.state.objects.get_mut(top).filter(|it| it.last_tick.is_none())?;
        object.last_tick = Some(self.state.publisher.tick + 1);
        let nodes = object.nodes.clone();
        self.state.note_change(top);
        self.state.publisher.leaving.push(top);
        for &id in &nodes {
            self.state.publish(id);
            self.state
                .children(id)
                .filter(|it| !nodes.contains(it))
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|it| _ = self.remove(it));
        }
        for id in nodes {
            self.rigid_bodies.remove(id, is_obstacle(&self.state.nodes[&id].spec));
            self.state.world.sim.despawn(id);
            self.state.plates.remove(&id);
            self.state.world.zones_mut().links.retain(|it| it.owner != id);
            self.state.ticking.remove(id);
            self.state.drops.remove(id);
            std::mem::take(&mut self.state.nodes.get_mut(&id)?.timers)
                .iter()
                .for_each(|it| _ = self.state.timers.remove(&(it.0, id)));
        }
        Some(())
    }
}
