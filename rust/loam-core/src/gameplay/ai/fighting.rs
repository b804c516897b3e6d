//! Fighting styles. Each is a distance to keep and the actions to try, best first.

use serde::{Deserialize, Serialize};

use super::Timestamp;
use crate::base::EntityId;
use crate::gameplay::combat::DamageType;

/// A fighter closes to this share of its range, and follows again when its target is past the next.
const CLOSE: f32 = 0.7;
const SLACK: f32 = 0.85;

/// One that fights from afar backs off inside this share of its range, until it is past the next.
const TOO_NEAR: f32 = 0.3;
const FAR_ENOUGH: f32 = 0.45;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Melee,
    Ranged,
    Cast,
    Heal,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StyleKind {
    #[default]
    Melee,
    Ranged,
    Hybrid,
    Caster,
    Healer,
}

impl StyleKind {
    pub const ALL: [Self; 5] = [Self::Melee, Self::Ranged, Self::Hybrid, Self::Caster, Self::Healer];

    pub fn actions(self) -> &'static [Action] {
        match self {
            Self::Melee => &[Action::Melee],
            Self::Ranged => &[Action::Ranged],
            Self::Hybrid => &[Action::Melee, Action::Ranged],
            Self::Caster => &[Action::Cast, Action::Melee],
            Self::Healer => &[Action::Heal, Action::Ranged],
        }
    }
}

/// In metres and seconds. Spells reach as far as shots do.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Style {
    pub kind: StyleKind,
    pub melee_range: f32,
    pub melee_damage: f32,
    pub melee_cooldown: f32,
    pub melee_wind_up: f32,
    pub ranged_range: f32,
    pub ranged_damage: f32,
    pub ranged_cooldown: f32,
    pub ranged_wind_up: f32,
    pub spell_power: f32,
    pub spell_cooldown: f32,
    pub spell_wind_up: f32,
    pub spell_cost: f32,
    pub max_mana: f32,
    /// Mana a second.
    pub mana_regen: f32,
}

/// What an attack is made with.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Weapon {
    pub damage_type: DamageType,
    /// What fires its ranged attacks and spells. With `None` they hit at once.
    pub projectiles: Option<EntityId>,
    /// In metres a second.
    pub projectile_speed: f32,
}

/// An attack that has been announced.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct WindUp {
    pub action: Action,
    pub since: Timestamp,
}

impl Default for Weapon {
    fn default() -> Self {
        Self { damage_type: DamageType::default(), projectiles: None, projectile_speed: 20.0 }
    }
}

impl Default for Style {
    fn default() -> Self {
        Self {
            kind: StyleKind::default(),
            melee_range: 2.0,
            melee_damage: 10.0,
            melee_cooldown: 1.0,
            melee_wind_up: 0.0,
            ranged_range: 12.0,
            ranged_damage: 5.0,
            ranged_cooldown: 1.5,
            ranged_wind_up: 0.0,
            spell_power: 20.0,
            spell_cooldown: 2.0,
            spell_wind_up: 0.0,
            spell_cost: 10.0,
            max_mana: 30.0,
            mana_regen: 1.0,
        }
    }
}

impl Style {
    pub fn range_of(&self, action: Action) -> f32 {
        if action == Action::Melee { self.melee_range } else { self.ranged_range }
    }

    pub fn power_of(&self, action: Action) -> f32 {
        [self.melee_damage, self.ranged_damage, self.spell_power, self.spell_power][action as usize]
    }

    pub fn wind_up_of(&self, action: Action) -> f32 {
        [self.melee_wind_up, self.ranged_wind_up, self.spell_wind_up, 0.0][action as usize]
    }

    fn cooldown_of(&self, action: Action) -> f32 {
        [self.melee_cooldown, self.ranged_cooldown, self.spell_cooldown, self.spell_cooldown][action as usize]
    }

    /// For two bodies whose origins cannot come nearer than this, so that a large one can still strike.
    pub fn with_clearance(self, clearance: f32) -> Self {
        Self { melee_range: self.melee_range.max(clearance / CLOSE), ..self }
    }

    /// The range of its longest weapon.
    pub(super) fn reach(&self) -> f32 {
        self.kind.actions().iter().map(|&action| self.range_of(action)).fold(0.0, f32::max)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Positioning {
    #[default]
    Close,
    Hold,
    BackOff,
}

/// Saves hold it, so its fields keep their names.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct CombatState {
    used: [Timestamp; 4],
    /// How far short of full its mana was, and when.
    spent: (f32, Timestamp),
    footwork: Positioning,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wind_up: Option<WindUp>,
}

impl CombatState {
    pub fn mana(&self, style: &Style, now: f64) -> f32 {
        let regained = style.mana_regen * self.spent.1.age(now).min(f32::MAX);
        style.max_mana - (self.spent.0 - regained).clamp(0.0, style.max_mana)
    }

    pub fn is_ready(&self, action: Action, style: &Style, now: f64) -> bool {
        let is_spell = matches!(action, Action::Cast | Action::Heal);
        style.kind.actions().contains(&action)
            && self.used[action as usize].age(now) >= style.cooldown_of(action)
            && (!is_spell || self.mana(style, now) >= style.spell_cost)
    }

    /// The attacks to try on a target this far away, until the body does one.
    pub fn attacks(&self, style: &Style, gap: f32, now: f64) -> impl Iterator<Item = Action> {
        style.kind.actions().iter().copied().filter(move |&action| {
            action != Action::Heal && gap <= style.range_of(action) && self.is_ready(action, style, now)
        })
    }

    /// The body has done it.
    pub fn record(&mut self, action: Action, style: &Style, now: f64) {
        self.used[action as usize] = Timestamp::at(now);
        if matches!(action, Action::Cast | Action::Heal) {
            self.spent = (style.max_mana - self.mana(style, now) + style.spell_cost, Timestamp::at(now));
        }
    }

    pub(super) fn step(&mut self, style: &Style, gap: f32) -> Positioning {
        let is_brawler = matches!(style.kind, StyleKind::Melee | StyleKind::Hybrid);
        let range = if is_brawler { style.melee_range } else { style.ranged_range };
        let far = if self.footwork == Positioning::Close { CLOSE } else { SLACK };
        let near = if self.footwork == Positioning::BackOff { FAR_ENOUGH } else { TOO_NEAR };
        self.footwork = if gap > far * range {
            Positioning::Close
        } else if !is_brawler && gap < near * range {
            Positioning::BackOff
        } else {
            Positioning::Hold
        };
        self.footwork
    }
}
