//! Giving a sheet modifiers and effects, and taking them away.

use std::sync::Arc;

use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::base::spelling::meant_for;
use loam_core::gameplay::sheet::{Effect, Sheet, Stacking};
use loam_core::stats::Operation;
use rustc_hash::FxHashSet;

use super::LoamStatSheet;
use super::effect::LoamEffect;
use crate::support::convert::OptionalNode;
use crate::support::report::{choose, name_of};
use crate::support::{events, runtime};

/// The misspelt stats that have been warned of.
#[derive(Default)]
struct Warned(FxHashSet<String>);

#[godot_api(secondary)]
impl LoamStatSheet {
    /// Adds `amount` to a stat for `seconds` at the clock's normal speed, or with 0 until it is removed. `source` names it, such
    /// as `blessing`. `stacking` is a `LoamEffect.STACKING_` constant: by default it replaces that source's earlier modifier.
    #[func(gd_self)]
    fn add_modifier(
        this: Gd<Self>,
        stat: StringName,
        amount: f64,
        source: StringName,
        #[opt(default = 0.0)] seconds: f64,
        #[opt(default = 0)] stacking: i64,
    ) {
        Self::modify(
            &this,
            Effect::modifier(&source.to_string(), &stat.to_string(), Operation::Add, amount),
            seconds,
            stacking,
        );
    }

    /// The same as `add_modifier()`, but it multiplies the stat by `factor`, after every add.
    #[func(gd_self)]
    fn add_multiplier(
        this: Gd<Self>,
        stat: StringName,
        factor: f64,
        source: StringName,
        #[opt(default = 0.0)] seconds: f64,
        #[opt(default = 0)] stacking: i64,
    ) {
        let effect = Effect::modifier(&source.to_string(), &stat.to_string(), Operation::Multiply, factor);
        Self::modify(&this, effect, seconds, stacking);
    }

    /// Applies a status effect, and ignores the stats in it that the sheet lacks. `caster` is the source of its damage. Returns
    /// false if its stacking rule ignores it, or if it has a duration and the parent is dead.
    #[func(gd_self)]
    fn apply_effect(
        this: Gd<Self>,
        effect: Gd<LoamEffect>,
        #[opt(default = OptionalNode::NULL)] caster: OptionalNode,
    ) -> bool {
        Self::apply_from(&this, effect, caster.entity())
    }

    /// Removes every effect with this id, and every modifier from this source. Returns false if there was none.
    #[func(gd_self)]
    fn remove_effect(this: Gd<Self>, id: StringName) -> bool {
        let (sheet, name) = (Self::compile(&this), id.to_string());
        events::run(|sim, _| sim.remove_effects(sheet, |it| it.effect.name == name))
    }

    /// Removes every effect and modifier. Equipment still counts.
    #[func(gd_self)]
    fn clear_effects(this: Gd<Self>) {
        let sheet = Self::compile(&this);
        events::run(|sim, _| sim.remove_effects(sheet, |_| true));
    }

    /// Returns true if the sheet has an effect with this id, or a modifier from this source.
    #[func]
    fn has_effect(&self, id: StringName) -> bool {
        self.component.with(|it| it.has_effect(&id.to_string()))
    }

    /// Returns a dictionary for each effect id or modifier source, oldest first. It has `id`, `stacks`, and `time_left`, which
    /// is that of the longest copy, or `INF`.
    #[func]
    fn get_effects(&self) -> Array<VarDictionary> {
        let (clock, mut all) = (runtime::clock(), Vec::<(String, i64, f64)>::new());
        self.component.with(|sheet| {
            for active in sheet.effects() {
                let (name, left) = (
                    &active.effect.name,
                    active.ends().map_or(f64::INFINITY, |it| sheet.seconds_until(it, &clock)),
                );
                let copies =
                    sheet.effects().iter().filter(|it| it.effect.stacks_with(&active.effect)).count() as i64;
                match all.iter_mut().find(|it| it.0 == *name) {
                    Some((_, stacks, longest)) => {
                        (*stacks, *longest) = (copies.max(*stacks), longest.max(left))
                    }
                    None => all.push((name.clone(), copies, left)),
                }
            }
        });
        all.iter().map(|(id, stacks, left)| vdict! { "id" => &StringName::from(id), "stacks" => *stacks, "time_left" => *left }).collect()
    }
}

impl LoamStatSheet {
    pub(super) fn apply_from(this: &Gd<Self>, mut effect: Gd<LoamEffect>, caster: Option<EntityId>) -> bool {
        let effect = effect.bind_mut().shared();
        let find_slip = |sheet: &Sheet| {
            let mut missing = effect.stats().filter(|it| sheet.rules().index_of(it).is_none());
            missing.find_map(|stat| Some((stat, meant_for(stat, sheet.rules().names())?.to_owned())))
        };
        let slip = Self::read(this, find_slip).flatten();
        if let Some((stat, meant)) =
            slip.filter(|(stat, _)| runtime::with(|Warned(known)| known.insert(stat.to_string())))
        {
            godot_warn!(
                "LoamEffect '{}': {} has no stat '{stat}'. Did you mean '{meant}'?",
                effect.name,
                name_of(this)
            );
        }
        Self::apply(this, effect, caster)
    }

    fn modify(this: &Gd<Self>, effect: Effect, duration: f64, stacking: i64) -> Option<bool> {
        effect.stats().try_for_each(|stat| Self::read_stat(this, stat, |_, _| ()))?;
        let stacking = choose("The stacking of a LoamStatSheet's modifier", &Stacking::ALL, stacking)?;
        Some(Self::apply(this, Arc::new(Effect { duration, stacking, ..effect }), None))
    }

    fn apply(this: &Gd<Self>, effect: Arc<Effect>, caster: Option<EntityId>) -> bool {
        let sheet = Self::compile(this);
        events::run(|sim, _| sim.apply_effect(sheet, effect, caster)).unwrap_or_else(|fault| {
            godot_error!("LoamStatSheet {}: {fault}.", name_of(this));
            false
        })
    }
}
