use std::sync::Arc;

use godot::prelude::*;
use loam_core::gameplay::sheet::{Effect, MAX_DURATION, MIN_PERIOD, Pulse, Stacking};
use loam_core::stats::{MAX_STAT, Modifiers};

use crate::support::convert::{Numbers, ToCore, set_numbers};
use crate::support::report::setters;

/// A status effect for a `LoamStatSheet`, such as a buff, poison or regeneration.
///
/// It modifies stats while it lasts, and pulses every `period`. The resource holds no state, so any number of sheets can share
/// one. Times are in seconds at the clock's normal speed.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamEffect {
    /// The name by which the effect stacks, is explained and is removed. If empty, it is the name of the resource's file.
    #[export]
    id: StringName,
    /// How long the effect lasts. 0 lasts until it is removed.
    #[export(range = (0.0, 60.0, 0.1, or_greater, suffix = "s"))]
    #[var(set)]
    duration: f64,
    /// What happens when a sheet that has the effect gets it again, as one of the `STACKING_` constants.
    #[export(enum = (Refresh, Stack, Extend, Strongest, Ignore))]
    #[var(set)]
    stacking: i64,
    /// For `STACKING_STACK`, the most copies. One more replaces the copy that would end first. 0 is no limit.
    #[export(range = (0.0, 20.0, 1.0, or_greater))]
    max_stacks: u32,
    /// What the effect adds to each stat while it lasts.
    #[export]
    stat_adds: Numbers,
    /// What the effect multiplies each stat by while it lasts.
    #[export]
    stat_multipliers: Numbers,
    /// The time between pulses. The first comes one period after the effect is applied.
    #[export_group(name = "Pulse")]
    #[export(range = (0.05, 10.0, 0.05, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = 1.0)]
    period: f64,
    /// What each pulse adds to pools, such as mana, or to base values. These changes stay after the effect ends.
    #[export]
    pulse_changes: Numbers,
    /// The damage of each pulse, to the sheet's parent. Resistance lessens it, and armour does not.
    #[export(range = (0.0, 100.0, 0.1, or_greater))]
    #[var(set)]
    pulse_damage: f64,
    /// The type of that damage, such as `poison`.
    #[export]
    #[var(set)]
    damage_type: StringName,
    /// The healing of each pulse, to the sheet's parent.
    #[export(range = (0.0, 100.0, 0.1, or_greater))]
    #[var(set)]
    pulse_healing: f64,
    /// What it was when it was last applied, for sheets to share.
    last: Arc<Effect>,
    base: Base<Resource>,
}

#[godot_api]
impl IResource for LoamEffect {
    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        let Self { stat_adds, stat_multipliers, pulse_changes, .. } = self;
        let all = [
            ("stat_adds", stat_adds),
            ("stat_multipliers", stat_multipliers),
            ("pulse_changes", pulse_changes),
        ];
        set_numbers(all, &property, &value)
    }
}

setters! {
    LoamEffect,
    set_duration(duration: f64, 0.0..=MAX_DURATION),
    set_stacking(stacking: i64, 0..=Stacking::ALL.len() as i64 - 1),
    set_period(period: f64, MIN_PERIOD..=MAX_DURATION),
    set_pulse_damage(pulse_damage: f64, 0.0..=MAX_STAT),
    set_damage_type(damage_type: StringName, damage_type),
    set_pulse_healing(pulse_healing: f64, 0.0..=MAX_STAT);

    /// The new copy replaces the old one, and the duration starts again.
    #[constant]
    const STACKING_REFRESH: i32 = Stacking::Refresh as i32;
    /// Every copy counts, and each has its own duration.
    #[constant]
    const STACKING_STACK: i32 = Stacking::Stack as i32;
    /// The new copy replaces the old one, and its duration is added to the time that was left.
    #[constant]
    const STACKING_EXTEND: i32 = Stacking::Extend as i32;
    /// Each copy has its own duration, and only the strongest counts.
    #[constant]
    const STACKING_STRONGEST: i32 = Stacking::Strongest as i32;
    /// The new copy is ignored while the old one lasts.
    #[constant]
    const STACKING_IGNORE: i32 = Stacking::Ignore as i32;
}

impl LoamEffect {
    fn changed(&mut self) {
        self.base_mut().emit_changed();
    }

    /// Empty if it has neither an id nor a file.
    pub(super) fn name(&self) -> String {
        let is_named_by_file = self.id.is_empty() && !self.base().is_built_in();
        if is_named_by_file {
            self.base().get_path().get_file().get_basename().to_string()
        } else {
            self.id.to_string()
        }
    }

    pub fn shared(&mut self) -> Arc<Effect> {
        let Self { duration, max_stacks, period, pulse_damage: damage, pulse_healing: healing, .. } = *self;
        let pulse = Pulse {
            period,
            changes: self.pulse_changes.to_core(),
            damage,
            damage_type: self.damage_type.to_core(),
            healing,
        };
        let effect = Effect {
            name: self.name(),
            modifiers: Modifiers {
                adds: self.stat_adds.to_core(),
                multipliers: self.stat_multipliers.to_core(),
            },
            duration,
            stacking: Stacking::ALL[self.stacking as usize],
            max_stacks,
            pulse: Some(pulse).filter(|it| damage > 0.0 || healing > 0.0 || !it.changes.is_empty()),
            is_modifier: false,
        };
        if *self.last != effect {
            self.last = Arc::new(effect);
        }
        self.last.clone()
    }
}
