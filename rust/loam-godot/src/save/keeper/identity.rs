//! A persistent node's key. It is its id, or else its path from the nearest one above that has a key. What was spawned has
//! `#` and a number, which also begins the key of all that is in it.

use std::rc::Rc;

use godot::prelude::*;

use super::Keeper;
use crate::report::name_of;
use crate::save::address;
use crate::save::ledger::{self, is_doomed, keeper_of};

impl Keeper {
    /// `None` only for one that has never been in the tree.
    pub fn key(&self) -> Option<String> {
        if self.key.borrow().is_none() {
            self.key.replace(self.choose_key());
        }
        self.key.borrow().clone()
    }

    fn choose_key(&self) -> Option<String> {
        let (node, holder) = self.node().zip(self.holder().filter(|holder| holder.is_inside_tree()))?;
        let (id, file) = (node.bind().id.to_string(), holder.get_scene_file_path());
        let is_first = keeper_of(&holder).is_some_and(|first| std::ptr::eq(&*first, self));
        let is_current_scene = holder.get_tree().get_current_scene().as_ref() == Some(&holder);
        let is_instance = holder.get_owner().is_none() && !file.is_empty();
        let (expected, scene) = ledger::with(|ledger| {
            let scene =
                ledger.scenes.iter().find(|(_, scene)| scene.get_path() == file).map(|it| it.0.clone());
            (is_first.then(|| ledger.expected.remove(&holder.instance_id())).flatten(), scene)
        });
        let scene = scene.filter(|_| is_first && is_instance && !is_current_scene);
        self.is_zone.set(expected.is_none() && scene.is_none() && (is_instance || is_current_scene));
        if let Some((key, number)) = expected {
            self.origin.replace(scene.zip(number));
            return Some(key);
        }
        if let Some(scene) = scene {
            let number = ledger::with(|ledger| {
                ledger.spawned = ledger.spawned.wrapping_add(1);
                ledger.spawned
            });
            self.origin.replace(Some((scene, number)));
            return Some(format!("#{number}"));
        }
        let address = address::from_above(&if is_first { holder } else { node.upcast() });
        let spawned =
            address.key.as_deref().filter(|key| key.starts_with('#')).and_then(|key| key.split('/').next());
        Some(match (id.is_empty(), spawned) {
            (false, None) => id,
            (false, Some(spawned)) => format!("{spawned}/{id}"),
            (true, _) => address.key.iter().chain([&address.path]).cloned().collect::<Vec<_>>().join("/"),
        })
    }

    pub fn is_spawned(&self) -> bool {
        self.origin.borrow().is_some()
    }

    pub(super) fn is_mortal(&self) -> bool {
        !self.is_zone.get()
            && !self.is_spawned()
            && self.node().is_some_and(|node| node.bind().remember_destruction)
    }

    /// Takes its key from one that is leaving, as when a zone is loaded before its last copy has been freed.
    pub(super) fn claim_key(self: &Rc<Self>) -> Option<String> {
        let key = self.key()?;
        let Some(rival) = ledger::with(|ledger| ledger.present.get(&key).cloned()) else { return Some(key) };
        let (node, other) = self.node().zip(rival.holder())?;
        if is_doomed(&other) {
            rival.depart();
            rival.is_retired.set(true);
            return Some(key);
        }
        // It has been carried out of its zone, and this is the zone's new copy of it.
        if rival.has_moved()
            && rival.site.borrow().as_ref().is_some_and(|site| site.parent().is_none_or(|it| is_doomed(&it)))
        {
            self.discard();
            return None;
        }
        godot_warn!(
            "LoamPersistent {}: {} has the id '{key}' too, so this one goes by its path.",
            name_of(&node),
            name_of(&other)
        );
        self.key.replace(Some(node.get_path().to_string()));
        self.key()
    }
}
