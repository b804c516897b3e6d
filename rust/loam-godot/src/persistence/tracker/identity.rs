//! A persistent node's key. It is its id, or else its path from the nearest one above that has a key. What was spawned has
//! `#` and a number, which also begins the key of all that is in it.

use std::rc::Rc;

use godot::prelude::*;
use loam_core::gameplay::ai::PLAYERS;
use loam_core::save::{Address, Origin};

use super::PersistenceTracker;
use crate::persistence::persistent::{LoamPersistent, OWN_SCENE};
use crate::persistence::store::{self, Expected, is_being_freed, tracker_of};
use crate::persistence::{address, history, labelling, scenes};
use crate::support::convert::lineage;
use crate::support::labels;
use crate::support::report::name_of;
use crate::support::state::PLACED;

/// `LoamPickup3D.drop()` marks what it makes with this.
const DROPPED: &str = "_loam_dropped";

/// How a holder came to be, which decides what its going means.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Kind {
    /// Its level has it, from a file or from code, or it has an id. Once freed, it stays gone.
    #[default]
    Placed,
    /// An actor that its level's code instantiates. Once freed it stays gone in a save, and is new on the next visit.
    Instanced,
    /// Any other scene that the game instantiates, and has not registered. It comes and goes, and is never destroyed.
    Zone,
    /// Code has added it during play. Once freed, it is forgotten.
    Passing,
    /// A save makes it again from its scene. `by_set_up` says that a `_ready` made it, and so will on each visit.
    Spawned { by_set_up: bool },
}

pub(super) fn join(Address { key, path }: &Address) -> String {
    key.as_ref().map_or_else(|| path.clone(), |key| format!("{key}/{path}"))
}

/// The name of the scene that would make a holder again.
fn scene_of(node: &Gd<LoamPersistent>, holder: &Gd<Node>) -> Option<String> {
    let file = holder.get_scene_file_path();
    let is_loot = holder.has_method(OWN_SCENE)
        && node.bind().id.is_empty()
        && (history::is_late(holder) || holder.has_meta(DROPPED));
    let own = || Some(holder.clone().call(OWN_SCENE, &[]).stringify()).filter(|file| *file == scenes::PICKUP);
    scenes::name_of(&file)
        .or_else(|| is_loot.then(own)?.map(|file| scenes::name_of(&file).unwrap_or(file.into())))
}

/// Whether the game's code has added it.
fn is_from_code(holder: &Gd<Node>) -> bool {
    holder.get_owner().is_none() && !holder.has_meta(PLACED)
}

fn level_file_of(holder: &Gd<Node>) -> Option<String> {
    Some(address::file_of(None, &holder.get_parent()?)).filter(|file| !file.is_empty())
}

fn next_number() -> u64 {
    store::with(|store| {
        store.spawned = store.spawned.wrapping_add(1);
        store.spawned
    })
}

/// The same on each visit, so that it takes the place of the one from the last. Also gives its place in that order.
fn key_in_set_up(parent: &Gd<Node>, scene: &str) -> (String, u32) {
    let start = format!("#{:x}", loam_core::save::hash_of(format!("{}:{scene}", join(&address::of(parent)))));
    store::with(|store| {
        let count = store.set_up.entry((parent.instance_id(), start.clone())).or_default();
        *count += 1;
        (format!("{start}-{count}"), *count)
    })
}

impl PersistenceTracker {
    /// `None` only for one that has never been in the tree.
    pub fn key(&self) -> Option<String> {
        if self.key.borrow().is_none() {
            self.key.replace(self.choose_key());
        }
        self.key.borrow().clone()
    }

    fn choose_key(&self) -> Option<String> {
        let (node, holder) = self.node().zip(self.holder().filter(|holder| holder.is_inside_tree()))?;
        let (id, is_first) = (
            node.bind().id.to_string(),
            tracker_of(&holder).is_some_and(|first| std::ptr::eq(&*first, self)),
        );
        let is_current_scene = holder.get_tree().get_current_scene().as_ref() == Some(&holder);
        let expected =
            is_first.then(|| store::with(|store| store.expected.remove(&holder.instance_id()))).flatten();
        let is_kept = |file| store::with(|store| store.kept_levels.contains(&file));
        self.is_in_kept_level.set(level_file_of(&holder).is_some_and(is_kept));
        let may_be_spawned = is_first && is_from_code(&holder) && !is_current_scene;
        let scene = may_be_spawned.then(|| scene_of(&node, &holder)).flatten();
        if let Some(expected) = expected {
            return Some(self.take_on(expected, &holder));
        } else if let Some(scene) = scene {
            return self.key_as_spawned(scene, holder);
        }
        self.kind.set(self.classify(&holder, !id.is_empty(), is_current_scene));
        let level = level_file_of(&holder).filter(|_| !node.bind().is_implied);
        store::with(|store| store.kept_levels.extend(level));
        let keyed = if is_first { holder } else { node.upcast() };
        labelling::give(&keyed);
        let address = address::from_above(&keyed, labels::of);
        let spawned =
            address.key.as_deref().filter(|key| key.starts_with('#')).and_then(|key| key.split('/').next());
        let key = match (id.is_empty(), spawned) {
            (false, None) => id,
            (false, Some(spawned)) => format!("{spawned}/{id}"),
            (true, _) => join(&address),
        };
        Self::remove_respawned_copy(&key);
        Some(key)
    }

    fn classify(&self, holder: &Gd<Node>, has_id: bool, is_current_scene: bool) -> Kind {
        let is_from_code = is_from_code(holder);
        let is_instance = is_from_code && !holder.get_scene_file_path().is_empty();
        if is_current_scene || (is_instance && (has_id || !history::is_actor(holder))) {
            Kind::Zone
        } else if is_from_code && !has_id && history::is_late(holder) && !holder.is_in_group(PLAYERS) {
            Kind::Passing
        } else if is_instance {
            Kind::Instanced
        } else {
            Kind::Placed
        }
    }

    fn take_on(&self, Expected { key, number, carried }: Expected, holder: &Gd<Node>) -> String {
        let scene = || store::with(|store| Some(store.absent.get(&key)?.spawn.as_ref()?.scene.clone()));
        if let Some(spawn) = number.and_then(|number| Some((scene()?, number))) {
            self.kind.set(Kind::Spawned { by_set_up: key.contains('-') });
            self.spawn.replace(Some(spawn));
        }
        if let Some((origin, home)) = carried {
            self.origin.replace(Some(origin));
            self.site.borrow_mut().iter_mut().for_each(|site| site.parent = home);
        }
        self.is_expected.set(true);
        labelling::give(holder);
        key
    }

    fn key_as_spawned(&self, scene: String, mut holder: Gd<Node>) -> Option<String> {
        let (number, by_set_up) = (next_number(), history::is_part_of_set_up(&holder));
        let (key, suffix) = match holder.get_parent().filter(|_| by_set_up) {
            Some(parent) => {
                Some(key_in_set_up(&parent, &scene)).map(|(key, count)| (key, format!("_{count}")))?
            }
            None => (format!("#{number}"), number.to_string()),
        };
        // Paths to it must lead to it in another run.
        if labels::is_unnamed(&holder.get_name().to_string()) {
            let stem = scenes::named(&scene)?.get_path().get_file().get_basename().to_pascal_case();
            holder.set_name(&format!("{stem}{suffix}"));
        }
        self.kind.set(Kind::Spawned { by_set_up });
        self.spawn.replace(Some((scene, number)));
        Some(key)
    }

    /// The key that format 1 has for it, where that differs: the same, with Godot's names in place of labels.
    pub(super) fn old_key(&self) -> Option<String> {
        let (key, holder) = self.key().zip(self.holder())?;
        if !key.contains('@') {
            return Some(key);
        }
        let above =
            address::anchor_from(holder.get_parent()).and_then(|(_, anchor)| tracker_of(&anchor)?.old_key());
        Some(join(&Address { key: above, ..address::from_above(&holder, address::name_of) }))
    }

    /// The scene that a holder comes from, when it first enters the tree.
    pub(super) fn find_origin(holder: &Gd<Node>) -> Option<Origin> {
        let top = holder.get_owner().unwrap_or_else(|| holder.clone());
        let scene = Some(top.get_scene_file_path().to_string())
            .filter(|file| !file.is_empty() && !top.has_meta(PLACED))?;
        store::with(|store| store.origins.insert(scene.clone()));
        Some(Origin { scene, path: top.get_path_to(holder).to_string() })
    }

    pub fn is_spawned(&self) -> bool {
        matches!(self.kind.get(), Kind::Spawned { .. })
    }

    /// Whether being freed by itself is the end of it.
    pub(super) fn remembers_destruction(&self) -> bool {
        self.kind.get() != Kind::Zone && !self.is_spawned() && self.settings()[0]
    }

    /// Whether it remembers destruction, and whether it has an id. Once it has left the tree they stay as they were, since its
    /// node may be half freed.
    pub(super) fn settings(&self) -> [bool; 2] {
        if let Some(node) = self.node().filter(|_| self.is_present.get()) {
            self.settings.set([node.bind().remember_destruction, !node.bind().id.is_empty()]);
        }
        self.settings.get()
    }

    /// Whether its user has asked for nothing to be kept here, so that a level which starts again starts without its record.
    pub(super) fn needs_load(&self) -> bool {
        let is_implied = match &*self.spawn.borrow() {
            Some((scene, _)) => {
                !self.is_in_kept_level.get() && store::with(|store| !store.scenes.contains_key(scene))
            }
            None => self.node().is_some_and(|node| node.bind().is_implied),
        };
        is_implied
            && self
                .holder()
                .is_some_and(|holder| lineage(holder.get_parent()).all(|it| tracker_of(&it).is_none()))
    }

    /// A load may have brought back what the game now makes again itself. That copy goes, and leaves its record.
    fn remove_respawned_copy(key: &str) -> Option<()> {
        let rival = store::with(|store| store.present.get(key).cloned())?;
        (rival.is_expected.get() && !rival.is_spawned() && !rival.has_moved()).then_some(())?;
        rival.depart();
        rival.is_retired.set(true);
        rival.holder().map(|mut holder| holder.queue_free())
    }

    /// Takes its key from one that is leaving, as when a zone is loaded before its last copy has been freed.
    pub(super) fn claim_key(self: &Rc<Self>) -> Option<String> {
        let key = self.key()?;
        let Some(rival) = store::with(|store| store.present.get(&key).cloned()) else { return Some(key) };
        let (node, other) = self.node().zip(rival.holder())?;
        if is_being_freed(&other) {
            rival.depart();
            rival.is_retired.set(true);
            return Some(key);
        }
        // It has been carried out of its zone, and this is the zone's new copy of it.
        if (rival.has_moved() && !rival.has_a_home()) || self.is_spawned() {
            self.site.borrow().as_ref().inspect(|site| rival.succeed(site));
            self.discard();
            return None;
        }
        godot_warn!(
            "LoamPersistent {}: {} has the id '{key}' too, so this node is identified by its path. Give each a unique id.",
            name_of(&node),
            name_of(&other)
        );
        self.key.replace(Some(node.get_path().to_string()));
        self.key()
    }
}
