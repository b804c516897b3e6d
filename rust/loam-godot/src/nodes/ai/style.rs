use std::sync::atomic::{AtomicU64, Ordering};

use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use loam_core::gameplay::ai::{Action, Style, StyleKind, Weapon};

use crate::support::convert::ToCore;
use crate::support::report::{choose, setters};

/// Counts the edits to all styles, so that none needs to know which brains use it.
static EDITS: AtomicU64 = AtomicU64::new(0);

pub(super) fn edits() -> u64 {
    EDITS.load(Ordering::Relaxed)
}

/// Combat settings for a `LoamBrain3D`: which attacks it uses, and the distance that it keeps from its target.
///
/// The resource holds no state, so any number of brains can share one. Ranges are measured between the two bodies'
/// origins, and times are in seconds at the clock's normal speed.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamFightingStyle {
    /// The fighting style, as one of the `KIND_` constants. The inspector shows only the settings that this style uses.
    #[export(enum = (Melee, Ranged, Hybrid, Caster, Healer))]
    #[var(set)]
    kind: i64,
    /// The type of the damage of attacks that hit at once, such as `fire`, for `LoamHealth.resistances`.
    #[export]
    #[var(set)]
    damage_type: StringName,
    /// The range of a melee attack, in metres. It is extended for two large bodies, so that they can still fight.
    #[export(range = (0.0, 10.0, 0.05, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = Style::default().melee_range)]
    melee_range: f32,
    /// The damage of a melee attack.
    #[export(range = (0.0, 100.0, 0.5, or_greater))]
    #[var(set)]
    #[init(val = Style::default().melee_damage)]
    melee_damage: f32,
    /// The time between melee attacks, in seconds.
    #[export(range = (0.0, 10.0, 0.05, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = Style::default().melee_cooldown)]
    melee_cooldown: f32,
    /// The time from `winding_up` to a melee attack, in seconds. The body stands still meanwhile, so the target can escape.
    #[export(range = (0.0, 3.0, 0.05, or_greater, suffix = "s"))]
    #[var(set)]
    melee_wind_up: f32,
    /// The range of ranged attacks and spells, in metres.
    #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = Style::default().ranged_range)]
    ranged_range: f32,
    /// The damage of a ranged attack.
    #[export(range = (0.0, 100.0, 0.5, or_greater))]
    #[var(set)]
    #[init(val = Style::default().ranged_damage)]
    ranged_damage: f32,
    /// The time between ranged attacks, in seconds.
    #[export(range = (0.0, 10.0, 0.05, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = Style::default().ranged_cooldown)]
    ranged_cooldown: f32,
    /// The time from `winding_up` to a ranged attack, in seconds. The body stands still meanwhile, so the target can escape.
    #[export(range = (0.0, 3.0, 0.05, or_greater, suffix = "s"))]
    #[var(set)]
    ranged_wind_up: f32,
    /// The speed of the shots that a brain with `projectiles` fires, in metres per second.
    #[export(range = (1.0, 100.0, 0.5, or_greater, suffix = "m/s"))]
    #[var(set)]
    #[init(val = Weapon::default().projectile_speed)]
    projectile_speed: f32,
    /// The damage or healing of a spell.
    #[export(range = (0.0, 100.0, 0.5, or_greater))]
    #[var(set)]
    #[init(val = Style::default().spell_power)]
    spell_power: f32,
    /// The time between spells, in seconds.
    #[export(range = (0.0, 10.0, 0.05, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = Style::default().spell_cooldown)]
    spell_cooldown: f32,
    /// The time from `winding_up` to a damaging spell, in seconds. The body stands still meanwhile, so the target can escape.
    #[export(range = (0.0, 3.0, 0.05, or_greater, suffix = "s"))]
    #[var(set)]
    spell_wind_up: f32,
    /// The mana cost of a spell.
    #[export(range = (0.0, 100.0, 0.5, or_greater))]
    #[var(set)]
    #[init(val = Style::default().spell_cost)]
    spell_cost: f32,
    /// The maximum mana, which is also the starting mana.
    #[export(range = (0.0, 200.0, 0.5, or_greater))]
    #[var(set)]
    #[init(val = Style::default().max_mana)]
    max_mana: f32,
    /// The mana regained per second.
    #[export(range = (0.0, 20.0, 0.05, or_greater, suffix = "/s"))]
    #[var(set)]
    #[init(val = Style::default().mana_regen)]
    mana_regen: f32,
    base: Base<Resource>,
}

#[godot_api]
impl IResource for LoamFightingStyle {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        let name = property.property_name.to_string();
        let users: &[Action] = match name.split('_').next() {
            _ if name == "ranged_range" || name == "projectile_speed" => &[Action::Ranged, Action::Cast],
            Some("melee") => &[Action::Melee],
            Some("ranged") => &[Action::Ranged],
            Some("spell" | "max" | "mana") => &[Action::Cast, Action::Heal],
            _ => return,
        };
        if !self.to_core().kind.actions().iter().any(|action| users.contains(action)) {
            property.usage = PropertyUsageFlags::STORAGE;
        }
    }
}

setters! {
    LoamFightingStyle,
    set_melee_range(melee_range: f32, 0.0..=1.0e4),
    set_melee_damage(melee_damage: f32, 0.0..=1.0e9),
    set_melee_cooldown(melee_cooldown: f32, 0.0..=1.0e9),
    set_ranged_range(ranged_range: f32, 0.0..=1.0e4),
    set_ranged_damage(ranged_damage: f32, 0.0..=1.0e9),
    set_ranged_cooldown(ranged_cooldown: f32, 0.0..=1.0e9),
    set_spell_power(spell_power: f32, 0.0..=1.0e9),
    set_spell_cooldown(spell_cooldown: f32, 0.0..=1.0e9),
    set_melee_wind_up(melee_wind_up: f32, 0.0..=1.0e4),
    set_ranged_wind_up(ranged_wind_up: f32, 0.0..=1.0e4),
    set_spell_wind_up(spell_wind_up: f32, 0.0..=1.0e4),
    set_projectile_speed(projectile_speed: f32, 0.01..=1.0e5),
    set_damage_type(damage_type: StringName, damage_type),
    set_spell_cost(spell_cost: f32, 0.0..=1.0e9),
    set_max_mana(max_mana: f32, 0.0..=1.0e9),
    set_mana_regen(mana_regen: f32, 0.0..=1.0e9);

    /// Approaches to 70% of `melee_range`, and attacks in melee.
    #[constant]
    const KIND_MELEE: i32 = StyleKind::Melee as i32;
    /// Stays between 30% and 85% of `ranged_range` from the target, and shoots.
    #[constant]
    const KIND_RANGED: i32 = StyleKind::Ranged as i32;
    /// Approaches to 70% of `melee_range`, and shoots while it cannot attack in melee.
    #[constant]
    const KIND_HYBRID: i32 = StyleKind::Hybrid as i32;
    /// Keeps its distance and casts spells while it has enough mana. It uses melee on a target within `melee_range`.
    #[constant]
    const KIND_CASTER: i32 = StyleKind::Caster as i32;
    /// Heals the most wounded brain in range that is an ally, including itself. Otherwise it fights
    /// like `KIND_RANGED`.
    #[constant]
    const KIND_HEALER: i32 = StyleKind::Healer as i32;

    #[func]
    fn set_kind(&mut self, kind: i64) {
        if choose("LoamFightingStyle.kind", &StyleKind::ALL, kind).is_some() {
            self.kind = kind;
            self.base_mut().notify_property_list_changed();
            self.changed();
        }
    }
}

impl LoamFightingStyle {
    fn changed(&mut self) {
        EDITS.fetch_add(1, Ordering::Relaxed);
        self.base_mut().emit_changed();
    }

    pub(super) fn weapon(&self) -> Weapon {
        Weapon {
            damage_type: self.damage_type.to_core(),
            projectiles: None,
            projectile_speed: self.projectile_speed,
        }
    }

    pub(super) fn to_core(&self) -> Style {
        Style {
            kind: StyleKind::ALL[self.kind as usize],
            melee_range: self.melee_range,
            melee_damage: self.melee_damage,
            melee_cooldown: self.melee_cooldown,
            ranged_range: self.ranged_range,
            ranged_damage: self.ranged_damage,
            ranged_cooldown: self.ranged_cooldown,
            spell_power: self.spell_power,
            spell_cooldown: self.spell_cooldown,
            spell_cost: self.spell_cost,
            melee_wind_up: self.melee_wind_up,
            ranged_wind_up: self.ranged_wind_up,
            spell_wind_up: self.spell_wind_up,
            max_mana: self.max_mana,
            mana_regen: self.mana_regen,
        }
    }
}
