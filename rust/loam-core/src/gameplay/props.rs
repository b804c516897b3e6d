//! The components of doors, triggers and pickups.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::{EntityId, References, State, plain_state};
use crate::gameplay::combat::DamageType;
use crate::gameplay::inventory::{Bag, ItemData};

/// While it is open, its entity's colliders block nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Door {
    pub is_open: bool,
}

/// Senses the bodies in its entity's area: a pressure plate, a laser grid, or a pickup's reach.
#[derive(Clone, Debug, Default)]
pub struct Trigger {
    pub is_disarmed: bool,
    /// What it deals to each body that enters.
    pub damage: f64,
    pub damage_type: DamageType,
    /// If set, it senses only the members of this group. Otherwise it senses characters, rigid bodies and agents.
    pub group: Option<String>,
    /// For a pickup's: whether collecting it is left to the host, in [`step`](crate::sim::Simulation::step).
    pub only_senses: bool,
    /// A crowd is among these while any of its agents is, each of whom is in `agents`.
    pub(crate) touching: Vec<EntityId>,
    pub(crate) agents: Vec<(EntityId, i64)>,
    /// Whether it has not looked since a load. The agents that it then finds, of a crowd that was in it, were there before.
    pub(crate) is_restored: bool,
    /// A ball round its shapes when it last looked, and the ticks until it looks again even if nobody is near.
    pub(crate) last_look: Option<(Vec3, f32, u8)>,
}

/// Items or healing that lie in the world.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Pickup {
    /// Empty for one that only heals.
    pub item: String,
    pub count: u64,
    pub healing: f64,
    #[serde(default, skip_serializing_if = "ItemData::is_empty")]
    pub data: ItemData,
}

/// What a collector gets from a pickup.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Collection {
    pub items: u64,
    pub healing: f64,
    /// Whether nothing is left.
    pub is_spent: bool,
}

impl Trigger {
    pub fn touching(&self) -> &[EntityId] {
        &self.touching
    }
}

impl Pickup {
    /// Moves what fits into the bag. Its healing goes with the first item. `None` if the collector has no use for it.
    pub(crate) fn give(&mut self, bag: Option<&mut Bag>, needs_healing: bool) -> Option<Collection> {
        let has_item = !self.item.is_empty();
        let items = bag
            .filter(|_| has_item)
            .map_or(0, |bag| bag.inventory.add_with(&bag.rules, &self.item, self.count, &self.data));
        let is_taken = if has_item { items > 0 } else { self.healing > 0.0 && needs_healing };
        is_taken.then(|| {
            self.count -= items;
            Collection {
                items,
                healing: std::mem::take(&mut self.healing),
                is_spent: !has_item || self.count == 0,
            }
        })
    }
}

plain_state!(Door, Pickup);

/// A save holds the bodies that are in it, so that they do not enter again.
impl State for Trigger {
    type Saved = Vec<String>;
    type Working = (Option<(Vec3, f32, u8)>, Vec<(EntityId, i64)>, bool);

    fn save(&self, references: &mut dyn References) -> Vec<String> {
        self.touching.iter().filter_map(|&body| references.name_of(body)).collect()
    }

    fn restore(&mut self, saved: &Vec<String>, references: &mut dyn References) {
        (self.agents, self.is_restored) = (Vec::new(), true);
        self.touching = saved.iter().filter_map(|name| references.entity_named(name)).collect();
    }

    fn working(&self) -> Self::Working {
        (self.last_look, self.agents.clone(), self.is_restored)
    }

    fn resume(&mut self, working: Self::Working) {
        (self.last_look, self.agents, self.is_restored) = working;
    }
}
