//! The sheet component, and what a save keeps of it. Its rules and its equipment are the level's and the inventory's.

use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::timeline::NEVER;
use super::{ActiveEffect, Effect, MAX_EFFECTS, Sheet};
use crate::base::{References, State, require};
use crate::clock::Micros;
use crate::stats::{Amounts, check_amounts};

/// It is small, since every advance of the clock looks at each.
pub struct SheetComponent {
    /// It has nothing to do from the first of these times until just before the second.
    quiet: [Micros; 2],
    sheet: Box<Sheet>,
    /// Whose equipment it counts, in the bag that it is linked to. With `None` it counts everyone's.
    pub wearer: Option<Arc<String>>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct SavedSheet {
    /// The base values that play has changed, and what each pool holds.
    values: Amounts,
    effects: Vec<SavedEffect>,
    /// The time up to which the effects have run. Times are the clock's.
    at: Micros,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
struct SavedEffect {
    effect: Arc<Effect>,
    caster: Option<String>,
    ends: Option<Micros>,
    /// Its next pulse, and its period.
    beat: Option<[Micros; 2]>,
}

impl Default for SheetComponent {
    fn default() -> Self {
        Self { quiet: [0, NEVER], sheet: Box::default(), wearer: None }
    }
}

impl Deref for SheetComponent {
    type Target = Sheet;

    fn deref(&self) -> &Sheet {
        &self.sheet
    }
}

impl SheetComponent {
    pub(crate) fn edit<R>(&mut self, edit: impl FnOnce(&mut Sheet) -> R) -> R {
        let result = edit(&mut self.sheet);
        self.quiet = [self.sheet.at, self.sheet.due()];
        result
    }

    /// Reads what its next run will need. Many such reads in a row wait for memory together, where the runs would each wait.
    pub(crate) fn warm(&self) -> i64 {
        let cells = self.cells.iter().step_by(2).map(|it| it.total.to_bits() as i64);
        cells.chain(self.effects.iter().map(|it| it.ends)).fold(0, |sum, it| sum ^ it)
    }

    pub(crate) fn is_due(&self, now: Micros) -> bool {
        now < self.quiet[0] || now >= self.quiet[1]
    }
}

impl SavedSheet {
    pub fn casters(&self) -> impl Iterator<Item = &String> {
        self.effects.iter().flat_map(|it| &it.caster)
    }

    pub(crate) fn amounts_mut(&mut self) -> impl Iterator<Item = &mut Amounts> {
        let of_effects = self.effects.iter_mut().map(|it| Arc::make_mut(&mut it.effect)).flat_map(
            |Effect { modifiers, pulse, .. }| {
                [&mut modifiers.adds, &mut modifiers.multipliers]
                    .into_iter()
                    .chain(pulse.as_mut().map(|it| &mut it.changes))
            },
        );
        of_effects.chain([&mut self.values])
    }

    pub(crate) fn effect_names(&self) -> impl Iterator<Item = &String> {
        self.effects.iter().map(|it| &it.effect.name)
    }
}

impl State for SheetComponent {
    type Saved = SavedSheet;
    type Working = ();

    fn save(&self, references: &mut dyn References) -> SavedSheet {
        let save = |it: &ActiveEffect| SavedEffect {
            effect: it.effect.clone(),
            caster: it.caster.and_then(|it| references.name_of(it)),
            ends: it.ends(),
            beat: (it.period != NEVER).then_some([it.next_pulse, it.period]),
        };
        let at = if self.effects.is_empty() { 0 } else { self.at };
        SavedSheet { values: self.stored(), effects: self.effects.iter().map(save).collect(), at }
    }

    fn restore(&mut self, saved: &SavedSheet, references: &mut dyn References) {
        let restore = |it: &SavedEffect| {
            let ([next_pulse, period], ends) = (it.beat.unwrap_or([NEVER; 2]), it.ends.unwrap_or(NEVER));
            let caster = it.caster.as_ref().and_then(|name| references.entity_named(name));
            ActiveEffect { effect: it.effect.clone(), caster, ends, next_pulse, period, is_outdone: false }
        };
        self.edit(|sheet| {
            (sheet.effects, sheet.at) = (saved.effects.iter().map(restore).collect(), saved.at);
            sheet.rank_effects();
            sheet.set_stored(&saved.values);
        });
    }

    fn working(&self) {}

    fn resume(&mut self, (): ()) {}

    fn check(saved: &SavedSheet) -> Result<(), String> {
        require(saved.effects.len() <= MAX_EFFECTS, "a sheet has too many effects")?;
        for SavedEffect { effect, ends, beat, .. } in &saved.effects {
            let is_in_time = saved.at >= 0
                && ends.is_none_or(|it| it >= 0)
                && beat.is_none_or(|[next, period]| next >= 0 && period > 0);
            require(is_in_time, "an effect's times are out of range").and(effect.check())?;
        }
        check_amounts(&saved.values)
    }
}
