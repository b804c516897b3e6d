//! A sheet's effects in time. Pulses and endings happen in the order of their moments, however far the clock has jumped, so a jump
//! gives what waiting would.

use std::sync::Arc;

use super::{Effect, Sheet, Stacking};
use crate::base::EntityId;
use crate::clock::{Clock, Micros};
use crate::gameplay::combat::DamageType;

pub const MAX_EFFECTS: usize = 1000;
/// The pulses that one sheet takes singly in one advance of the clock. The rest are added up.
pub const MAX_PULSES: u32 = 100_000;
pub(super) const NEVER: Micros = Micros::MAX;

#[derive(Clone, Debug)]
pub struct ActiveEffect {
    pub effect: Arc<Effect>,
    /// The source of its damage.
    pub caster: Option<EntityId>,
    pub(super) ends: Micros,
    pub(super) next_pulse: Micros,
    pub(super) period: Micros,
    /// Whether a stronger one of its kind counts in its place.
    pub(super) is_outdone: bool,
}

/// What a sheet cannot do by itself. It stops there, since what follows may depend on the outcome.
pub(crate) enum Happening {
    Damage {
        amount: f64,
        kind: DamageType,
        caster: Option<EntityId>,
    },
    Healing(f64),
    /// The last effect with this name is over.
    Ended(String),
    /// Its `max_health` has changed.
    Resized,
}

/// How far one sheet has got in one advance of the clock.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Progress {
    pub has_changed: bool,
    pulses: u32,
    /// The moment of the last pulse or ending that did anything.
    busy_at: Option<Micros>,
}

fn span(seconds: f64, clock: &Clock) -> Micros {
    ((clock.real_seconds(seconds) * 1.0e6).round() as Micros).max(1)
}

impl ActiveEffect {
    pub fn ends(&self) -> Option<Micros> {
        Some(self.ends).filter(|&it| it != NEVER)
    }

    /// A pulse comes before an ending at the same moment, so five seconds of poison hurt five times.
    fn next(&self) -> (Micros, bool) {
        (self.next_pulse.min(self.ends), self.next_pulse > self.ends)
    }
}

impl Sheet {
    pub fn effects(&self) -> &[ActiveEffect] {
        &self.effects
    }

    pub fn has_effect(&self, name: &str) -> bool {
        self.effects.iter().any(|it| it.effect.name == name)
    }

    /// The seconds from now until a moment of one of its effects, at the clock's normal speed.
    pub fn seconds_until(&self, moment: Micros, clock: &Clock) -> f64 {
        moment.saturating_sub(clock.now().max(self.at)).max(0) as f64 / 1.0e6 / clock.real_seconds(1.0)
    }

    /// Returns false if its stacking rule drops it, and an error if the sheet is full.
    pub fn apply(
        &mut self,
        effect: Arc<Effect>,
        caster: Option<EntityId>,
        clock: &Clock,
    ) -> Result<bool, String> {
        let now = clock.now();
        self.rewind(now);
        self.at = now;
        let duration = if effect.duration > 0.0 { span(effect.duration, clock) } else { NEVER };
        let period = effect.pulse.as_ref().map_or(NEVER, |it| span(it.period, clock));
        let rivals = || self.effects.iter().enumerate().filter(|(_, it)| it.effect.stacks_with(&effect));
        let is_full = effect.max_stacks > 0 && rivals().count() >= effect.max_stacks as usize;
        let replaced = match effect.stacking {
            Stacking::Ignore if rivals().next().is_some() => return Ok(false),
            Stacking::Stack => rivals().filter(|_| is_full).min_by_key(|(_, it)| it.ends),
            Stacking::Strongest => rivals().find(|(_, it)| it.effect == effect),
            _ => rivals().next(),
        };
        let from =
            replaced.filter(|_| effect.stacking == Stacking::Extend).map_or(now, |(_, it)| it.ends.max(now));
        // One that is applied again and again keeps its beat, or it would never pulse.
        let first_pulse = now.saturating_add(period);
        let next_pulse = replaced
            .filter(|_| period != NEVER)
            .map_or(first_pulse, |(_, it)| it.next_pulse.min(first_pulse));
        let replaced = replaced.map(|it| it.0);
        let active = ActiveEffect {
            effect,
            caster,
            ends: from.saturating_add(duration),
            next_pulse,
            period,
            is_outdone: false,
        };
        match replaced {
            Some(index) => self.effects[index] = active,
            None if self.effects.len() < MAX_EFFECTS => self.effects.push(active),
            None => return Err(format!("it has {MAX_EFFECTS} effects and modifiers already")),
        }
        self.rank_effects();
        Ok(true)
    }

    /// Removes the effects that pass a test. Returns the names of which it then has none, or `None` if nothing changed.
    pub fn remove(&mut self, goes: impl Fn(&ActiveEffect) -> bool) -> Option<Vec<String>> {
        let mut names: Vec<_> =
            self.effects.extract_if(.., |it| goes(it)).map(|it| it.effect.name.clone()).collect();
        names.first()?;
        self.rank_effects();
        names.sort();
        names.dedup();
        names.retain(|it| !self.has_effect(it));
        Some(names)
    }

    /// The next moment at which it has something to do.
    pub(super) fn due(&self) -> Micros {
        self.effects.iter().map(|it| it.next().0).min().unwrap_or(NEVER)
    }

    /// Runs its effects until `now`, or until a [`Happening`]. `takes` says whether damage, or else healing, would do anything.
    pub(crate) fn run(
        &mut self,
        now: Micros,
        progress: &mut Progress,
        takes: impl Fn(bool) -> bool,
        happenings: &mut Vec<Happening>,
    ) {
        self.rewind(now);
        while happenings.is_empty() {
            let next = self.effects.iter().map(ActiveEffect::next).zip(0..).min();
            let Some(((moment, is_ending), index)) = next.filter(|it| it.0.0 <= now) else { return };
            let max_health = self.max_health();
            let has_changed = match is_ending {
                true => self.end(index, happenings),
                false => self.pulse(index, [moment, now], progress, &takes, happenings),
            };
            happenings.extend((has_changed && self.max_health() != max_health).then_some(Happening::Resized));
            if has_changed || !happenings.is_empty() || progress.busy_at.is_none() {
                progress.busy_at = Some(moment);
            }
            (self.at, progress.has_changed) = (self.at.max(moment), progress.has_changed || has_changed);
        }
    }

    fn end(&mut self, index: usize, happenings: &mut Vec<Happening>) -> bool {
        let ActiveEffect { effect, .. } = self.effects.remove(index);
        happenings.extend((!self.has_effect(&effect.name)).then(|| Happening::Ended(effect.name.clone())));
        self.rank_effects();
        true
    }

    /// Returns whether a stat changed.
    fn pulse(
        &mut self,
        index: usize,
        [moment, now]: [Micros; 2],
        progress: &mut Progress,
        takes: impl Fn(bool) -> bool,
        happenings: &mut Vec<Happening>,
    ) -> bool {
        let period = self.effects[index].period;
        progress.pulses += 1;
        // Once every effect has had a pulse that did nothing, none does anything until the next ending.
        let is_settled = || {
            let longest =
                self.effects.iter().map(|it| it.period).filter(|&it| it != NEVER).max().unwrap_or(period);
            progress.busy_at.is_some_and(|it| moment - it > longest)
        };
        let count = match now - moment >= period && (progress.pulses > MAX_PULSES || is_settled()) {
            true => (self.effects.iter().map(|it| it.ends).fold(now, Micros::min) - moment) / period + 1,
            false => 1,
        };
        let active = &mut self.effects[index];
        active.next_pulse = moment.saturating_add(count.saturating_mul(period));
        let (effect, caster, is_active) =
            (active.effect.clone(), active.caster, !active.is_outdone && !self.is_dead);
        let Some(pulse) = effect.pulse.as_ref().filter(|_| is_active) else { return false };
        let mut has_changed = false;
        for (stat, amount) in &pulse.changes {
            if let Some(index) = self.rules.index_of(stat) {
                has_changed |= self.store(index, self.held(index) + amount * count as f64);
            }
        }
        if pulse.damage > 0.0 && takes(true) {
            happenings.push(Happening::Damage {
                amount: pulse.damage * count as f64,
                kind: pulse.damage_type,
                caster,
            });
        }
        if pulse.healing > 0.0 && (!happenings.is_empty() || takes(false)) {
            happenings.push(Happening::Healing(pulse.healing * count as f64));
        }
        has_changed
    }

    /// After the clock has been set back, its effects go on from where they last were.
    fn rewind(&mut self, now: Micros) {
        if self.at > now {
            let moments = self.effects.iter_mut().flat_map(|it| [&mut it.ends, &mut it.next_pulse]);
            moments.filter(|it| **it != NEVER).for_each(|it| *it = it.saturating_sub(self.at - now).max(0));
            self.at = now;
        }
    }

    /// Marks the effects that a stronger one outdoes, and works the values out again. Of two equals the older counts.
    pub(super) fn rank_effects(&mut self) {
        for index in 0..self.effects.len() {
            let own = &self.effects[index].effect;
            let is_stronger = |(other, it): (usize, &ActiveEffect)| {
                it.effect.stacks_with(own) && (it.effect.strength(), index) > (own.strength(), other)
            };
            let is_outdone =
                own.stacking == Stacking::Strongest && self.effects.iter().enumerate().any(is_stronger);
            self.effects[index].is_outdone = is_outdone;
        }
        self.recompute();
    }
}
