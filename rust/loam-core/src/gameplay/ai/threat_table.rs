//! Who has hurt a brain most, and who has taunted it.

use serde::{Deserialize, Serialize};

use super::Timestamp;
use crate::base::{EntityId, References};

/// Threat halves in this many seconds, and is forgotten after the next.
const HALF_LIFE: f32 = 10.0;
const MEMORY: f32 = 60.0;
/// A rival needs this much of the present target's threat, so that two equal attackers do not make it dither.
const LEAD: f32 = 1.1;
const MAX_ENTRIES: usize = 32;

/// `Id` is an entity, or its name in a save.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct ThreatTable<Id = EntityId> {
    /// Each one's threat when that last changed.
    entries: Vec<(Id, f32, Timestamp)>,
    /// Who, for how many seconds, and since when.
    taunt: Option<(Id, f32, Timestamp)>,
}

fn faded(threat: f32, since: Timestamp, now: f64) -> f32 {
    let age = since.age(now);
    if age < MEMORY { threat * libm::exp2f(-age / HALF_LIFE) } else { 0.0 }
}

impl<Id> ThreatTable<Id> {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.taunt.is_none()
    }

    pub fn names(&self) -> impl Iterator<Item = &Id> {
        self.entries.iter().chain(&self.taunt).map(|it| &it.0)
    }

    fn renamed<New>(&self, mut rename: impl FnMut(&Id) -> Option<New>) -> ThreatTable<New> {
        let mut entry = |(id, amount, since): &(Id, f32, Timestamp)| Some((rename(id)?, *amount, *since));
        let entries = self.entries.iter().take(MAX_ENTRIES).filter_map(&mut entry).collect();
        ThreatTable { entries, taunt: self.taunt.as_ref().and_then(entry) }
    }
}

impl ThreatTable {
    pub fn of(&self, id: EntityId, now: f64) -> f32 {
        self.entries.iter().find(|it| it.0 == id).map_or(0.0, |it| faded(it.1, it.2, now))
    }

    /// A negative amount lowers it.
    pub fn add(&mut self, id: EntityId, amount: f32, now: f64) {
        let threat = (self.of(id, now) + amount).min(f32::MAX);
        self.entries.retain(|it| it.0 != id && it.2.age(now) < MEMORY);
        self.entries.extend((threat > 0.0).then_some((id, threat, Timestamp::at(now))));
        if self.entries.len() > MAX_ENTRIES {
            self.entries.sort_by(|a, b| faded(b.1, b.2, now).total_cmp(&faded(a.1, a.2, now)));
            self.entries.pop();
        }
    }

    /// The taunter also draws level with the greatest threat, and so keeps the brain until another overtakes it.
    pub fn taunt(&mut self, id: EntityId, seconds: f32, now: f64) {
        let most = self.entries.iter().map(|it| faded(it.1, it.2, now)).fold(0.0, f32::max);
        self.add(id, most - self.of(id, now), now);
        self.taunt = Some((id, seconds, Timestamp::at(now)));
    }

    pub fn taunter(&self, now: f64) -> Option<EntityId> {
        self.taunt.filter(|(_, seconds, since)| since.age(now) < *seconds).map(|it| it.0)
    }

    /// Whom to turn on in place of `current`, of those that `count`.
    pub fn rival(
        &self,
        current: Option<EntityId>,
        now: f64,
        mut counts: impl FnMut(EntityId) -> bool,
    ) -> Option<EntityId> {
        if let Some(taunter) = self.taunter(now).filter(|&it| counts(it)) {
            return Some(taunter).filter(|_| current != Some(taunter));
        }
        let bar = current.map_or(0.0, |it| LEAD * self.of(it, now));
        let above = self
            .entries
            .iter()
            .map(|it| (it.0, faded(it.1, it.2, now)))
            .filter(|it| it.1 > bar && counts(it.0));
        above.max_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
    }

    pub(super) fn save(&self, references: &mut dyn References) -> ThreatTable<String> {
        self.renamed(|&id| references.name_of(id))
    }

    pub(super) fn restored(saved: &ThreatTable<String>, references: &mut dyn References) -> Self {
        saved.renamed(|name| references.entity_named(name))
    }
}
