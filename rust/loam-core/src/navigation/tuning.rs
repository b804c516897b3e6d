//! How a kind of body steers, and the presets.

use std::ops::RangeInclusive;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::formation::slot;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tuning {
    /// In metres a second.
    pub max_speed: f32,
    /// In metres a second squared. Avoidance is not bound by it.
    pub acceleration: f32,
    /// In radians a second, or 0 for no limit. Avoidance is not bound by it.
    pub turn_speed: f32,
    /// Whether it keeps clear of others.
    pub avoid: bool,
    /// How far across others take it to be, in metres, if that is more than its shape.
    pub body_diameter: f32,
    /// How far ahead it looks for collisions, in seconds.
    pub look_ahead: f32,
    /// Whether it finds its way round walls.
    pub find_routes: bool,
    /// Whether its routes take the jumps that its body can make.
    pub can_jump: bool,
    /// The highest that its routes drop, in metres.
    pub max_drop_height: f32,
    /// Whether its routes lead through shut doors that allow it.
    pub can_open_doors: bool,
    /// What a metre costs its routes, where a metre of plain ground costs 1.
    pub road_cost: f32,
    pub shallow_water_cost: f32,
    pub deep_water_cost: f32,
    /// In metres.
    pub wander_radius: f32,
    /// How far away a threat is still fled from, in metres.
    pub flee_distance: f32,
    /// How far away others of its flock count, in metres.
    pub flock_distance: f32,
    /// The three weights of flocking. At 1, each pulls as hard as an order does.
    pub separation: f32,
    pub alignment: f32,
    pub cohesion: f32,
    /// Between neighbours in a formation, in metres.
    pub formation_spacing: f32,
    /// Between neighbours when a squad is first put down, in metres.
    pub spawn_spacing: f32,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            max_speed: 3.0,
            acceleration: 16.0,
            turn_speed: 0.0,
            avoid: true,
            body_diameter: 0.0,
            look_ahead: 1.0,
            find_routes: true,
            can_jump: true,
            max_drop_height: 4.0,
            can_open_doors: true,
            road_cost: 1.0,
            shallow_water_cost: 2.0,
            deep_water_cost: 20.0,
            wander_radius: 8.0,
            flee_distance: 20.0,
            flock_distance: 4.0,
            separation: 0.0,
            alignment: 0.0,
            cohesion: 0.0,
            formation_spacing: 2.0,
            spawn_spacing: 2.0,
        }
    }
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{name} must be from {} to {}, not {value}", range.start(), range.end())]
pub struct InvalidTuning {
    name: &'static str,
    range: RangeInclusive<f32>,
    value: f32,
}

impl Tuning {
    /// In metres a second.
    pub const MAX_SPEED: f32 = 200.0;

    /// What a metre may cost a route. Nothing enters ground whose cost is infinite.
    pub const COSTS: RangeInclusive<f32> = 0.1..=f32::INFINITY;

    /// Puts each value that is out of range back to its default, and names one of them.
    pub fn repair(&mut self) -> Option<InvalidTuning> {
        let mut fault = None;
        macro_rules! check {
            ($($field:ident in $range:expr,)*) => {$(
                if !$range.contains(&self.$field) {
                    fault = Some(InvalidTuning { name: stringify!($field), range: $range, value: self.$field });
                    self.$field = Self::default().$field;
                }
            )*};
        }
        check! {
            max_speed in 0.0..=Self::MAX_SPEED,
            acceleration in 0.01..=1.0e6,
            turn_speed in 0.0..=1.0e4,
            body_diameter in 0.0..=100.0,
            look_ahead in 0.05..=10.0,
            max_drop_height in 0.0..=1000.0,
            road_cost in Self::COSTS,
            shallow_water_cost in Self::COSTS,
            deep_water_cost in Self::COSTS,
            wander_radius in 0.0..=1.0e5,
            flee_distance in 0.0..=f32::INFINITY,
            flock_distance in 0.1..=100.0,
            separation in 0.0..=100.0,
            alignment in 0.0..=100.0,
            cohesion in 0.0..=100.0,
            formation_spacing in 0.0..=1000.0,
            spawn_spacing in 0.0..=1000.0,
        }
        fault
    }

    /// Wide, heavy and slow to turn.
    pub fn mech() -> Self {
        Self {
            max_speed: 6.0,
            acceleration: 6.0,
            turn_speed: std::f32::consts::FRAC_PI_2,
            body_diameter: 3.2,
            look_ahead: 1.5,
            wander_radius: 30.0,
            flee_distance: 60.0,
            flock_distance: 12.0,
            formation_spacing: 9.0,
            spawn_spacing: 6.0,
            ..Self::default()
        }
    }

    /// Small, quick and close at heel.
    pub fn pet() -> Self {
        Self {
            max_speed: 7.0,
            acceleration: 24.0,
            turn_speed: 2.0 * std::f32::consts::TAU,
            body_diameter: 0.6,
            look_ahead: 0.5,
            wander_radius: 4.0,
            flee_distance: 8.0,
            flock_distance: 2.0,
            formation_spacing: 1.5,
            spawn_spacing: 1.0,
            ..Self::default()
        }
    }

    /// Where to put down a squad's member, from a leader that faces -z.
    pub fn spawn_offset(&self, index: u32) -> Vec3 {
        let slot = slot(index) * self.spawn_spacing;
        Vec3::new(slot.x, 0.0, slot.y)
    }

    pub(super) fn flocks(&self) -> bool {
        self.separation > 0.0 || self.alignment > 0.0 || self.cohesion > 0.0
    }
}
