//! What a server keeps between runs, and players' comings and goings. Every name here is in version 1 of the state file.
//!
//! Each tick gives the objects that it has changed. Those of any run of ticks from the start are a game that has been, apart
//! from places and health, which are saved in turn. So no item is in two bags, wherever the run is cut off.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::publishing::REVIEW_TICKS;
use super::spec::{Component, NodeSpec, component};
use super::state::{FIRST_NODE, GameState};
use super::{GameEvent, GameHost};
use crate::base::{EntityId, References, require};
use crate::clock::Micros;
use crate::gameplay::dialogue::Flags;
use crate::gameplay::dialogue::ink::SavedStory;
use crate::gameplay::props::Pickup;
use crate::net::Id;
use crate::sim::Part;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Origin {
    Level,
    Player,
    /// Of the level's node at this path.
    Copy {
        serial: u64,
        path: String,
    },
    Dropped {
        serial: u64,
        auto_collect: bool,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub(super) struct SavedNode {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    parts: Vec<Part>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    values: Vec<(String, Value)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    timers: Vec<(Micros, String)>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_unlocked: bool,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SavedObject {
    origin: Origin,
    /// `None` for one of the level's that has been removed.
    transform: Option<Affine3A>,
    /// By their paths from its top.
    nodes: BTreeMap<String, SavedNode>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SavedCharacter {
    pub feet: Vec3,
    nodes: BTreeMap<String, SavedNode>,
    stories: BTreeMap<String, SavedStory>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SavedGame {
    pub seconds: f64,
    flags: Flags,
    /// How many objects have been spawned, and how many random seeds drawn.
    serials: u64,
    draws: u64,
}

/// A tick's changes, which have to be stored all together. With the whole store in it, it is what a server starts from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StateChanges {
    pub game: Option<SavedGame>,
    /// `None` deletes one.
    pub objects: BTreeMap<String, Option<SavedObject>>,
    pub accounts: BTreeMap<String, SavedCharacter>,
}

#[derive(Default)]
pub(super) struct Unsaved {
    pub objects: BTreeSet<Id>,
    /// Those who have left on this tick.
    accounts: BTreeMap<String, SavedCharacter>,
    serials: u64,
    /// As they were last saved.
    flags: Flags,
}

impl Unsaved {
    pub fn issue_serial(&mut self) -> u64 {
        self.serials += 1;
        self.serials
    }
}

impl StateChanges {
    pub fn is_empty(&self) -> bool {
        self.game.is_none() && self.objects.is_empty() && self.accounts.is_empty()
    }

    pub fn add(&mut self, later: Self) {
        self.game = later.game.or(self.game.take());
        self.objects.extend(later.objects);
        self.accounts.extend(later.accounts);
    }
}

fn check_nodes(nodes: &BTreeMap<String, SavedNode>) -> Result<(), String> {
    nodes.values().flat_map(|it| &it.parts).try_for_each(Part::check)
}

impl SavedCharacter {
    /// Says what is wrong with one that was read from a file.
    pub fn check(&self) -> Result<(), String> {
        require(self.feet.length() < 1.0e6, "its place is outside the world").and(check_nodes(&self.nodes))
    }
}

/// Only the level's nodes are the same in the next run.
struct Paths<'a> {
    paths: &'a FxHashMap<String, usize>,
    templates: &'a [(Arc<NodeSpec>, String, usize)],
}

impl References for Paths<'_> {
    fn name_of(&mut self, entity: EntityId) -> Option<String> {
        Some(self.templates.get(entity.checked_sub(FIRST_NODE)? as usize)?.1.clone())
    }

    fn entity_named(&mut self, path: &str) -> Option<EntityId> {
        Some(FIRST_NODE + *self.paths.get(path)? as Id)
    }
}

impl GameState {
    pub(super) fn path_in_level(&self, node: Id) -> Option<&str> {
        Some(&self.templates.get(node.checked_sub(FIRST_NODE)? as usize)?.1)
    }

    fn path_below(&self, top: Id, node: Id) -> String {
        let mut names: Vec<_> =
            self.lineage(node).take_while(|&it| it != top).filter_map(|it| self.name(it)).collect();
        names.reverse();
        names.join("/")
    }

    fn save_nodes(&self, top: Id) -> BTreeMap<String, SavedNode> {
        let Some(object) = self.objects.get(top) else { return BTreeMap::new() };
        let (entities, mut paths) =
            (&self.world.sim.entities, Paths { paths: &self.paths, templates: &self.templates });
        let save = |&id: &Id| {
            let (node, mut parts) = (&self.nodes[&id], entities.save(id, &mut paths));
            parts.retain(|it| {
                !matches!(it, Part::Trigger(_) | Part::Shots(_) | Part::Hitbox(_) | Part::Steering(None))
            });
            let is_unlocked = node.is_set && entities.doors.contains(id);
            let saved =
                SavedNode { parts, values: node.values.clone(), timers: node.timers.clone(), is_unlocked };
            (saved != SavedNode::default()).then(|| (self.path_below(top, id), saved))
        };
        object.unclaimed.clone().into_iter().chain(object.nodes.iter().filter_map(save)).collect()
    }

    fn restore_nodes(&mut self, top: Id, mut saved: BTreeMap<String, SavedNode>) -> Option<()> {
        let nodes = self.objects.get(top)?.nodes.clone();
        let found: Vec<_> =
            nodes.into_iter().filter_map(|id| Some((id, saved.remove(&self.path_below(top, id))?))).collect();
        self.objects.get_mut(top)?.unclaimed = saved;
        // A bag's equipment decides its wearer's stats, and those decide its greatest health.
        let mut parts: Vec<_> =
            found.iter().flat_map(|(id, it)| it.parts.iter().map(move |part| (*id, part))).collect();
        parts.sort_by_key(|it| (matches!(it.1, Part::Health(_)), matches!(it.1, Part::Stats(_))));
        let mut paths = Paths { paths: &self.paths, templates: &self.templates };
        parts.into_iter().for_each(|(id, part)| _ = self.world.sim.restore_part(id, part, &mut paths));
        for (id, SavedNode { values, timers, is_unlocked, .. }) in found {
            let node = self.nodes.get_mut(&id)?;
            (node.values, node.is_set) = (values, is_unlocked);
            timers.into_iter().for_each(|(due, name)| _ = self.start_timer(id, due, name));
            self.refresh_door_link(id);
            self.publisher.changed.insert(id);
        }
        Some(())
    }

    /// With its key in the store.
    fn save_object(&self, id: Id) -> Option<(String, Option<SavedObject>)> {
        let object = self.objects.get(id)?;
        let (origin, is_there) = (object.origin.clone(), object.last_tick.is_none());
        let key = match origin {
            Origin::Level => format!("/{}", self.path_in_level(id)?),
            Origin::Copy { serial, .. } | Origin::Dropped { serial, .. } => serial.to_string(),
            Origin::Player => return None,
        };
        let nodes = if is_there { self.save_nodes(id) } else { BTreeMap::new() };
        let saved = SavedObject { transform: is_there.then_some(object.transform), nodes, origin };
        Some((key, Some(saved).filter(|it| is_there || it.origin == Origin::Level)))
    }
}

impl GameHost {
    /// For a game that has just been built. The error names what is wrong.
    pub fn restore(&mut self, saved: StateChanges) -> Result<(), String> {
        if let Some(SavedGame { seconds, flags, serials, draws }) = saved.game {
            let sim = &mut self.state.world.sim;
            sim.clock.set_total_seconds(seconds).map_err(|it| format!("its clock: {it}"))?;
            sim.flags.extend(flags);
            (sim.draws, self.state.unsaved.serials) = (draws, serials);
        }
        for (key, object) in saved.objects.into_iter().filter_map(|(key, it)| Some((key, it?))) {
            let is_placed =
                object.transform.is_none_or(|it| it.is_finite() && it.translation.length() < 1.0e6);
            require(is_placed, "its place is outside the world")
                .and(check_nodes(&object.nodes))
                .map_err(|it| format!("the object '{key}': {it}"))?;
            if self.restore_object(&key, object).is_none() {
                self.output.faults.push(format!(
                    "the world has no node for the saved object '{key}', which stays in the state file"
                ));
            }
        }
        self.state.unsaved.objects.clear();
        Ok(())
    }

    fn restore_object(
        &mut self,
        key: &str,
        SavedObject { origin, transform, nodes }: SavedObject,
    ) -> Option<()> {
        let id = match &origin {
            Origin::Level => Some(FIRST_NODE + *self.state.paths.get(key.strip_prefix('/')?)? as Id),
            Origin::Copy { path, .. } => {
                let index = *self
                    .state
                    .paths
                    .get(path)
                    .filter(|&&it| it > 0 && self.state.templates[it].0.transform.is_some())?;
                Some(self.spawn_copy(index, None, origin.clone(), transform?))
            }
            &Origin::Dropped { serial, auto_collect } => self
                .state
                .has_nodes()
                .then_some(transform?)
                .map(|it| self.spawn_pickup(Pickup::default(), auto_collect, serial, it)),
            Origin::Player => None,
        }?;
        let object = self.state.objects.get(id)?;
        match transform {
            // It has gone with the one above it.
            _ if object.last_tick.is_some() => return Some(()),
            None => return self.remove(id),
            Some(transform) if object.body.is_some() => self.put(id, transform),
            Some(_) => {}
        }
        self.state.restore_nodes(id, nodes)
    }

    pub fn admit(
        &mut self,
        player: Id,
        (name, account): (String, Option<String>),
        feet: Vec3,
        saved: Option<SavedCharacter>,
    ) {
        let is_new = saved.is_none();
        self.state.players.insert(player, (name, account));
        if let Some(index) = self.state.spec.player {
            let spec = &self.state.templates[index].0;
            let to_feet = component!(spec, Component::Character(it) => it.to_feet).unwrap_or_default();
            self.spawn_copy(index, Some(player), Origin::Player, Affine3A::from_translation(feet - to_feet));
        }
        if let Some(SavedCharacter { nodes, stories, .. }) = saved {
            // A world with no game keeps them too, for when it has one again.
            match self.state.objects.contains(player) {
                true => _ = self.state.restore_nodes(player, nodes),
                false => _ = self.state.unclaimed.insert(player, nodes),
            }
            self.restore_stories(player, stories);
        }
        self.state.unsaved.objects.insert(player);
        self.tell(GameEvent::Joined { player, is_new });
    }

    fn save_character(&self, player: Id, feet: Vec3) -> SavedCharacter {
        let stories =
            self.conversations.talkers.get(&player).map(|it| it.stories.clone()).unwrap_or_default();
        SavedCharacter {
            feet,
            nodes: self
                .state
                .unclaimed
                .get(&player)
                .cloned()
                .unwrap_or_else(|| self.state.save_nodes(player)),
            stories,
        }
    }

    pub fn dismiss(&mut self, player: Id, feet: Vec3) -> SavedCharacter {
        self.end_conversation(player);
        self.tell(GameEvent::Leaving { player });
        let saved = self.save_character(player, feet);
        self.remove(player);
        self.conversations.talkers.remove(&player);
        self.state.offers.remove(&player);
        self.state.unclaimed.remove(&player);
        let account = self.state.players.remove(&player).and_then(|it| it.1);
        self.state.unsaved.accounts.extend(account.map(|it| (it, saved.clone())));
        saved
    }

    /// That of an account that has left since the changes were last taken, so that no store has it yet.
    pub fn unsaved_character(&self, account: &str) -> Option<SavedCharacter> {
        self.state.unsaved.accounts.get(account).cloned()
    }

    /// `feet_of` gives a player's place. With `is_last`, nothing is left for its turn.
    pub fn take_changes(&mut self, feet_of: impl Fn(Id) -> Vec3, is_last: bool) -> StateChanges {
        let (tick, state) = (self.state.tick, &mut self.state);
        let is_due = |id: Id| is_last || (tick + id).is_multiple_of(REVIEW_TICKS);
        let mut due = std::mem::take(&mut state.unsaved.objects);
        due.extend(state.objects.iter().filter(|(id, it)| it.has_drifted && is_due(*id)).map(|it| it.0));
        due.extend(state.players.iter().filter(|(id, it)| is_due(**id) && it.1.is_some()).map(|it| *it.0));
        due.iter()
            .for_each(|&it| state.objects.get_mut(it).into_iter().for_each(|it| it.has_drifted = false));
        let mut accounts = std::mem::take(&mut state.unsaved.accounts);
        let objects: BTreeMap<_, _> = due.iter().filter_map(|&it| state.save_object(it)).collect();
        let sim = &state.world.sim;
        let has_new_flags = state.unsaved.flags != sim.flags;
        has_new_flags.then(|| state.unsaved.flags.clone_from(&sim.flags));
        let game = (has_new_flags || !objects.is_empty() || is_due(0)).then(|| SavedGame {
            seconds: sim.clock.total_seconds(),
            flags: sim.flags.clone(),
            serials: state.unsaved.serials,
            draws: sim.draws,
        });
        accounts.extend(
            due.into_iter().filter_map(|it| {
                Some((self.state.account(it)?.into(), self.save_character(it, feet_of(it))))
            }),
        );
        StateChanges { game, objects, accounts }
    }

    /// For a server that keeps nothing.
    pub fn forget_changes(&mut self) {
        self.state.unsaved.objects.clear();
        self.state.unsaved.accounts.clear();
    }
}
