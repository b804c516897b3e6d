//! Joins sheets to the rest: the clock runs their effects, a bag gives them equipment, and a health takes its maximum from them.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Command, Damage, Entities, Event, Scene, Simulation};
use crate::base::EntityId;
use crate::gameplay::combat::Health;
use crate::gameplay::sheet::{
    ActiveEffect, Effect, Happening, Progress, SavedSheet, Sheet, SheetError, SheetSpec,
};

/// The sheets that have yet to catch up with the clock, last first.
#[derive(Clone, Debug, Default)]
pub struct EffectQueue {
    waiting: Vec<EntityId>,
    /// That of the next.
    progress: Progress,
    changed: Vec<EntityId>,
}

impl Simulation {
    /// For a host that advances the clock itself. It leaves events.
    pub fn run_effects(&mut self, scene: &dyn Scene) {
        for sheet in std::mem::take(&mut self.unfitted_sheets) {
            self.fit_health(sheet, true);
        }
        if self.is_replica {
            return;
        }
        let now = self.clock.now();
        let due: Vec<_> = self.entities.sheets.iter().filter(|(_, it)| it.is_due(now)).collect();
        std::hint::black_box(due.iter().fold(0, |sum, (_, it)| sum ^ it.effects().len()));
        std::hint::black_box(due.iter().fold(0, |sum, (_, it)| sum ^ it.warm()));
        let waiting = due.iter().rev().map(|it| it.0).collect();
        self.continue_effects(scene, EffectQueue { waiting, ..EffectQueue::default() });
    }

    /// It stops wherever the rest of a sheet's run may depend on what a script does, and goes on after that.
    pub(super) fn continue_effects(&mut self, scene: &dyn Scene, mut queue: EffectQueue) {
        let (now, mut happenings, mut ended) = (self.clock.now(), Vec::new(), Vec::new());
        while let Some(&id) = queue.waiting.last() {
            let mut sheets = std::mem::take(&mut self.entities.sheets);
            let takes = |is_damage| {
                let body = self.entities.sheet_links.body_of(id).unwrap_or(id);
                if is_damage { self.takes_damage(scene, body) } else { self.needs_healing(scene, body) }
            };
            let is_unfinished = sheets.get_mut(id).is_some_and(|sheet| {
                sheet.edit(|it| it.run(now, &mut queue.progress, takes, &mut happenings));
                sheet.is_due(now)
            });
            self.entities.sheets = sheets;
            if !happenings.is_empty() {
                self.fit_health(id, true);
                happenings.drain(..).for_each(|it| self.carry_out(id, it, &mut ended));
            }
            if is_unfinished {
                break;
            }
            queue.waiting.pop();
            queue.changed.extend(std::mem::take(&mut queue.progress).has_changed.then_some(id));
        }
        self.events.extend((!ended.is_empty()).then_some(Event::EffectsEnded(ended)));
        if !queue.waiting.is_empty() {
            self.events.push(Command::ContinueEffects(queue.into()).into());
        } else if !queue.changed.is_empty() {
            self.events.push(Event::SheetsChanged(queue.changed));
        }
    }

    fn carry_out(&mut self, sheet: EntityId, happening: Happening, ended: &mut Vec<(EntityId, String)>) {
        let target = self.entities.sheet_links.body_of(sheet).unwrap_or(sheet);
        self.events.push(match happening {
            Happening::Damage { amount, kind, caster } => {
                Command::Damage(Damage { kind, is_periodic: true, ..Damage::new(target, amount, caster) })
                    .into()
            }
            Happening::Healing(amount) => Command::Heal { target, amount }.into(),
            Happening::Ended(name) => return ended.push((sheet, name)),
            Happening::Resized => return,
        });
    }

    /// `bases` are the values of the spec's plain stats. On failure nothing changes.
    pub fn configure_sheet(
        &mut self,
        sheet: EntityId,
        spec: SheetSpec,
        bases: &[f64],
    ) -> Result<(), SheetError> {
        let rules = self.sheet_rules.get(spec)?;
        self.entities.sheets.get_or_default(sheet).edit(|it| it.set_rules(rules, bases));
        self.settle_sheet(sheet);
        Ok(())
    }

    /// A sheet counts what `wearer` has on, or with `None` what everyone has. `bag` may be a body that has one.
    pub fn link_sheet(&mut self, sheet: EntityId, bag: Option<EntityId>, wearer: Option<String>) {
        self.entities.equipment_links.attach(sheet, bag);
        self.entities.sheets.get_or_default(sheet).wearer = wearer.map(Arc::new);
        self.put_on_equipment(sheet).then(|| self.settle_sheet(sheet));
    }

    /// Sets a plain stat's base, or what a pool holds.
    pub fn store_stat(&mut self, sheet: EntityId, index: usize, value: f64) {
        self.entities
            .sheets
            .get_or_default(sheet)
            .edit(|it| it.store(index, value))
            .then(|| self.report_sheet(sheet));
    }

    /// Returns false if the effect's stacking rule drops it, or if it has a duration and the body is dead.
    pub fn apply_effect(
        &mut self,
        sheet: EntityId,
        effect: Arc<Effect>,
        caster: Option<EntityId>,
    ) -> Result<bool, String> {
        effect.check()?;
        let component = self.entities.sheets.get_or_default(sheet);
        let news = (!component.has_effect(&effect.name)).then(|| effect.name.clone());
        let is_applied = !(component.is_dead && effect.duration > 0.0)
            && component.edit(|it| it.apply(effect, caster, &self.clock))?;
        if is_applied {
            self.report_sheet(sheet);
            self.events.extend(news.map(|name| Event::EffectAdded { sheet, name }));
        }
        Ok(is_applied)
    }

    /// Returns whether any passed the test.
    pub fn remove_effects(&mut self, sheet: EntityId, goes: impl Fn(&ActiveEffect) -> bool) -> bool {
        let Some(names) = self.entities.sheets.get_mut(sheet).and_then(|it| it.edit(|it| it.remove(goes)))
        else {
            return false;
        };
        self.report_sheet(sheet);
        self.events.push(Event::EffectsEnded(names.into_iter().map(|name| (sheet, name)).collect()));
        true
    }

    pub fn attach_bag(&mut self, bag: EntityId, body: Option<EntityId>) {
        let before = self.entities.bag_links.body_of(bag);
        self.entities.bag_links.attach(bag, body);
        self.equip_linked([before, body], Self::settle_sheet);
    }

    /// For when a bag's contents have changed.
    pub fn report_bag(&mut self, bag: EntityId) {
        self.equip_from(bag, Self::report_sheet);
    }

    pub(super) fn report_restored_bag(&mut self, bag: EntityId) {
        self.equip_from(bag, Self::settle_sheet);
    }

    pub(super) fn report_restored_sheet(&mut self, sheet: EntityId, before: &SavedSheet) {
        self.settle_sheet(sheet);
        let effects = self.entities.sheets.get(sheet).map_or(&[][..], |it| it.effects());
        let now: BTreeSet<_> = effects.iter().map(|it| &it.effect.name).collect();
        let before: BTreeSet<_> = before.effect_names().collect();
        self.events
            .push(Event::EffectsEnded(before.difference(&now).map(|&it| (sheet, it.clone())).collect()));
        self.events.extend(now.difference(&before).map(|&it| Event::EffectAdded { sheet, name: it.clone() }));
    }

    /// For a health or a sheet that has been attached to a body.
    pub fn join_sheet_and_health(&mut self, body: EntityId) {
        self.entities.health_links.first_of(body).inspect(|&health| self.note_life(health));
        self.entities.sheet_links.first_of(body).inspect(|&sheet| self.fit_health_gently(sheet));
    }

    pub(super) fn sheet_beside(&self, health: EntityId) -> Option<&Sheet> {
        Some(self.entities.sheets.get(self.sheet_id_beside(health)?)?)
    }

    pub(super) fn note_life(&mut self, health: EntityId) {
        let is_dead = self.entities.healths.get(health).is_some_and(Health::is_dead);
        let sheet = self.sheet_id_beside(health).and_then(|it| self.entities.sheets.get_mut(it));
        sheet
            .into_iter()
            .filter(|it| it.is_dead != is_dead)
            .for_each(|it| it.edit(|it| it.is_dead = is_dead));
    }

    pub(super) fn end_timed_effects(&mut self, health: EntityId) {
        self.sheet_id_beside(health)
            .inspect(|&sheet| _ = self.remove_effects(sheet, |it| it.ends().is_some()));
    }

    fn sheet_id_beside(&self, health: EntityId) -> Option<EntityId> {
        self.entities.sheet_links.first_of(self.entities.health_links.body_of(health)?)
    }

    fn equip_from(&mut self, bag: EntityId, report: fn(&mut Self, EntityId)) {
        self.equip_linked([Some(bag), self.entities.bag_links.body_of(bag)], report);
        self.events.push(Event::InventoryChanged { bag });
    }

    fn equip_linked(&mut self, holders: [Option<EntityId>; 2], report: fn(&mut Self, EntityId)) {
        let linked = holders.into_iter().flatten().flat_map(|it| self.entities.equipment_links.all_of(it));
        for sheet in linked.copied().collect::<Vec<_>>() {
            self.put_on_equipment(sheet).then(|| report(self, sheet));
        }
    }

    /// Returns whether that was a change.
    fn put_on_equipment(&mut self, sheet: EntityId) -> bool {
        let Entities { bags, bag_links, equipment_links, sheets, .. } = &mut self.entities;
        let bag =
            equipment_links.body_of(sheet).and_then(|it| bags.get(bag_links.first_of(it).unwrap_or(it)));
        let sheet = sheets.get_or_default(sheet);
        let equipment =
            bag.map(|it| it.modifiers_of(sheet.wearer.as_deref().map(String::as_str))).unwrap_or_default();
        sheet.edit(|it| it.set_equipment(equipment))
    }

    fn report_sheet(&mut self, sheet: EntityId) {
        self.fit_health(sheet, true);
        self.events.push(Event::SheetsChanged(vec![sheet]));
    }

    fn settle_sheet(&mut self, sheet: EntityId) {
        self.fit_health_gently(sheet);
        self.events.push(Event::SheetsChanged(vec![sheet]));
    }

    /// A load or a set-up brings a sheet's parts one at a time. Until the next tick, none of them may cost a wounded body health.
    fn fit_health_gently(&mut self, sheet: EntityId) {
        self.fit_health(sheet, false);
        if self.entities.sheets.get(sheet).is_some_and(|it| it.max_health().is_some()) {
            self.unfitted_sheets.insert(sheet);
        }
    }

    fn fit_health(&mut self, sheet: EntityId, may_hurt: bool) -> Option<()> {
        let max = self.entities.sheets.get(sheet)?.max_health()?.clamp(1.0, Health::LIMIT);
        let health = self.entities.health_links.first_of(self.entities.sheet_links.body_of(sheet)?)?;
        let fit = |it: &mut Health| {
            _ = (may_hurt || it.is_untouched() || max >= it.points()).then(|| it.set_max(max))
        };
        (self.sheet_id_beside(health)? == sheet).then(|| self.edit_health(health, fit))
    }
}
