//! Replicates a script's entities. Each page of ids is a record, so an entity always arrives whole.
//!
//! The pages that have changed take turns within a budget. A set that changes faster is seen less often, and delays nothing else.

use super::protocol::Id;
use super::records::{Ledger, Replica};
use super::shared_scene::{from_record, slot, to_record};
use crate::base::References;
use crate::gameplay::ecs::{self, EntitySet, SavedSet};

/// What it costs to read a page that turns out to be unchanged, as bytes.
const PAGE_COST: isize = 16;

#[derive(Default)]
pub struct PagePublisher {
    has_begun: bool,
    next_page: ecs::Id,
    credit: isize,
}

impl PagePublisher {
    /// On every snapshot. After the first, its patches take `budget` bytes on average.
    pub fn publish(
        &mut self,
        set: &mut EntitySet,
        (ledger, node): (&mut Ledger, Id),
        budget: usize,
        references: &mut dyn References,
    ) {
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        if is_first {
            set.track_pages(true);
            ledger.set((node, slot::ENTITIES), Some(&[]));
        }
        self.credit = self.credit.min(0).saturating_add_unsigned(budget);
        while let Some(page) = (self.credit > 0).then(|| set.take_dirty_page(self.next_page)).flatten() {
            let (key, saved) = ((node, slot::ENTITIES + 1 + page as u64), set.save_page(page, references));
            let record = (!saved.is_empty()).then(|| to_record(&saved));
            if !is_first {
                self.credit -= PAGE_COST + record.as_ref().map_or(0, |it| ledger.cost_of(key, it)) as isize;
            }
            ledger.set(key, record.as_deref());
            self.next_page = page + 1;
        }
    }
}

/// The pages among these slots, and whether they are the first. `None` if one is unsound.
pub fn read_pages(replica: &Replica, node: Id, slots: &[u64]) -> Option<(Vec<(ecs::Id, SavedSet)>, bool)> {
    let read = |&slot: &u64| {
        let saved = replica.get((node, slot)).map_or(Some(SavedSet::default()), from_record)?;
        Some(((slot - slot::ENTITIES - 1) as ecs::Id, saved))
    };
    let pages = slots.iter().filter(|it| (slot::ENTITIES + 1..slot::TILES).contains(*it)).map(read);
    Some((pages.collect::<Option<_>>()?, slots.contains(&slot::ENTITIES)))
}
