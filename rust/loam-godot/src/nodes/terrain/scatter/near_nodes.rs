//! Items that become real nodes while a player is near.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec2, Vec3, Vec3Swizzles};

use godot::prelude::*;
use loam_core::terrain::scatter::{Item, Scatter};

use super::LoamScatter3D;
use super::entries::Entry;
use crate::support::convert::{ToEngine, alive};
use crate::support::transient;

/// The most nodes that one scatter has at once, and the most that it makes in a frame.
const MAX_NODES: usize = 512;
const MAX_NEW: usize = 8;

/// Items are looked for again when a player has gone this many metres.
const STRIDE: f32 = 1.0;

/// A node stays until its item is this much farther than `near_distance`, and then for as many seconds as its item may
/// take to be drawn again.
const SLACK: f32 = 1.2;
const LINGER: f32 = 1.0;

/// The metadata that holds the id of a node's item.
const ID: &str = "scatter_item";

#[derive(Clone, PartialEq)]
pub(super) struct NearScene {
    pub scene: Gd<PackedScene>,
    pub distance: f32,
}

struct Standing {
    node: Gd<Node>,
    scene: Gd<PackedScene>,
    /// Where its item stood when it was last looked for.
    place: Vec3,
    /// The seconds since no player has been near.
    idle: f32,
}

#[derive(Default)]
pub(super) struct NearNodes {
    standing: BTreeMap<i64, Standing>,
    /// The items that are near enough to keep a node, with whether each is near enough to get one. The nearest come first.
    wanted: Vec<(Item, bool)>,
    /// Where the players were when those were found. `None` has them found again.
    searched_from: Option<Vec<Vec2>>,
    holder: Option<Gd<Node3D>>,
}

/// What has to be done with the scatter not borrowed.
#[derive(Default)]
pub(super) struct Changes {
    pub new: Vec<(Item, Gd<PackedScene>)>,
    pub old: Vec<Gd<Node>>,
    /// Those whose items have moved, as with the ground, and by how much.
    pub moved: Vec<(Gd<Node>, Vec3)>,
}

impl NearNodes {
    pub fn search_again(&mut self) {
        self.searched_from = None;
    }

    pub fn is_idle(&self, entries: &[Entry]) -> bool {
        self.standing.is_empty() && entries.iter().all(|entry| entry.near.is_none())
    }

    /// The items that are not drawn and have no collision, because their nodes stand for them.
    pub fn replaced(&self) -> BTreeSet<i64> {
        self.standing.iter().filter(|(_, it)| it.idle == 0.0).map(|(&id, _)| id).collect()
    }

    pub fn node_of(&self, id: i64) -> Option<Gd<Node>> {
        alive(&self.standing.get(&id)?.node)
    }

    /// The items whose nodes the game has freed or taken elsewhere.
    pub fn harvested(&self) -> impl Iterator<Item = i64> {
        let holder = self.holder.as_ref().and_then(alive).map(Gd::upcast::<Node>);
        let is_gone = move |node: &Gd<Node>| {
            holder.is_some()
                && alive(node).is_none_or(|it| it.is_queued_for_deletion() || it.get_parent() != holder)
        };
        self.standing.iter().filter(move |(_, it)| is_gone(&it.node)).map(|(&id, _)| id)
    }

    pub fn take_harvested(&mut self) -> Vec<i64> {
        let ids: Vec<_> = self.harvested().collect();
        ids.iter().for_each(|id| _ = self.standing.remove(id));
        ids
    }

    /// Returns all its nodes, to be freed.
    pub fn clear(&mut self) -> Option<Gd<Node3D>> {
        alive(&std::mem::take(self).holder?)
    }

    /// `scatter` has every item that has not been removed.
    pub fn plan(&mut self, scatter: &Scatter, entries: &[Entry], players: Vec<Vec2>, delta: f32) -> Changes {
        let is_still = |from: &Vec<Vec2>| {
            from.len() == players.len() && from.iter().zip(&players).all(|(a, b)| a.distance(*b) < STRIDE)
        };
        if !self.searched_from.as_ref().is_some_and(is_still) {
            self.search(scatter, entries, &players);
            self.searched_from = Some(players);
        }
        let wanted: BTreeMap<_, _> = self.wanted.iter().map(|(item, _)| (item.id, item)).collect();
        let mut changes = Changes::default();
        for (id, standing) in &mut self.standing {
            let Some(item) = wanted.get(id) else {
                standing.idle += delta.max(1e-3);
                continue;
            };
            let is_same = entries[item.rule].near.as_ref().is_some_and(|it| it.scene == standing.scene);
            standing.idle = if is_same { 0.0 } else { f32::INFINITY };
            let place = Vec3::from(item.transform.translation);
            let shift = place - std::mem::replace(&mut standing.place, place);
            changes.moved.extend((shift != Vec3::ZERO).then(|| (standing.node.clone(), shift)));
        }
        let is_over = |id: &i64, it: &mut Standing| it.idle > LINGER || scatter.removed.contains(id);
        changes.old.extend(self.standing.extract_if(.., is_over).map(|(_, it)| it.node));
        let new =
            self.wanted.iter().filter(|(item, is_due)| *is_due && !self.standing.contains_key(&item.id));
        let scenes =
            new.filter_map(|(item, _)| Some((*item, entries[item.rule].near.as_ref()?.scene.clone())));
        changes.new.extend(scenes.take(MAX_NEW.min(MAX_NODES.saturating_sub(self.standing.len()))));
        changes
    }

    fn search(&mut self, scatter: &Scatter, entries: &[Entry], players: &[Vec2]) {
        let mut found = BTreeMap::new();
        for (rule, near) in
            entries.iter().enumerate().filter_map(|(rule, it)| Some((rule, it.near.as_ref()?)))
        {
            for &player in players {
                for item in scatter.items_near(player, near.distance * SLACK, Some(rule)).unwrap_or_default()
                {
                    let share = item.transform.translation.xz().distance(player) / near.distance;
                    let nearest = &mut found.entry(item.id).or_insert((item, share)).1;
                    *nearest = nearest.min(share);
                }
            }
        }
        let mut found: Vec<_> = found.into_values().collect();
        found.sort_by(|a, b| a.1.total_cmp(&b.1));
        self.wanted = found.into_iter().take(MAX_NODES).map(|(item, share)| (item, share <= 1.0)).collect();
    }
}

/// It runs the scene's scripts, which may free the scatter.
pub(super) fn spawn(mut scatter: Gd<LoamScatter3D>, item: &Item, scene: &Gd<PackedScene>) -> Option<()> {
    let known = scatter.bind().near_nodes.holder.as_ref().and_then(alive);
    let holder = known.unwrap_or_else(|| transient::add_holder(scatter.upcast_mut(), "Items"));
    let mut node = scene.instantiate()?;
    node.set_name(&format!("Item{}", item.id));
    node.set_meta(ID, &item.id.to_variant());
    if let Ok(mut node) = node.clone().try_cast::<Node3D>() {
        let basis = node.get_basis();
        node.set_transform(item.transform.to_engine() * Transform3D::new(basis, Vector3::ZERO));
    }
    {
        let near_nodes = &mut scatter.bind_mut().near_nodes;
        near_nodes.holder = Some(holder.clone());
        near_nodes.standing.insert(
            item.id,
            Standing {
                node: node.clone(),
                scene: scene.clone(),
                place: item.transform.translation.into(),
                idle: 0.0,
            },
        );
    }
    transient::add_child(holder.upcast(), &node);
    Some(())
}
