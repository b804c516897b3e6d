//! Hit points. They stay from 0 to the most, and only being set raises the dead.

use serde::{Deserialize, Serialize};

use super::{Damage, DamageType, Protection};
use crate::base::{References, State, require};

#[derive(Clone, Debug, PartialEq)]
pub struct Health {
    max: f64,
    /// `None` until it is set or harmed, so that a new one is full whatever `max` becomes.
    points: Option<f64>,
    pub armor: f64,
    pub resistances: Vec<(DamageType, f64)>,
    /// Whether nothing hurts it.
    pub is_invulnerable: bool,
    /// For how long after a hit it takes no other. Times are in seconds at the clock's normal speed.
    pub invulnerability_seconds: f64,
    /// When its time of invulnerability began, and when it ends.
    shielded: Option<[f64; 2]>,
}

impl Default for Health {
    fn default() -> Self {
        Self {
            max: 100.0,
            points: None,
            armor: 0.0,
            resistances: Vec::new(),
            is_invulnerable: false,
            invulnerability_seconds: 0.0,
            shielded: None,
        }
    }
}

impl Health {
    pub const LIMIT: f64 = 1.0e15;

    pub fn max(&self) -> f64 {
        self.max
    }

    pub fn points(&self) -> f64 {
        self.points.unwrap_or(self.max)
    }

    pub fn is_dead(&self) -> bool {
        self.points() == 0.0
    }

    /// Whether it has never been set or harmed.
    pub fn is_untouched(&self) -> bool {
        self.points.is_none()
    }

    /// How many points it lacks.
    pub fn missing(&self) -> f64 {
        self.max - self.points()
    }

    pub fn set_max(&mut self, max: f64) {
        (self.max, self.points) = (max, self.points.map(|points| points.min(max)));
    }

    pub fn set_points(&mut self, points: f64) {
        self.points = Some(points.clamp(0.0, self.max));
    }

    pub fn protection(&self, kind: DamageType) -> Protection {
        let resistance = self.resistances.iter().find(|it| it.0 == kind).map_or(0.0, |it| it.1);
        Protection { resistance, armor: self.armor }
    }

    /// The seconds of invulnerability that it has left. A clock that is set back ends them.
    pub fn shield_left(&self, now: f64) -> f64 {
        self.shielded.filter(|[from, _]| *from <= now).map_or(0.0, |[_, until]| (until - now).max(0.0))
    }

    /// It never shortens the time that is left.
    pub fn shield(&mut self, seconds: f64, now: f64) {
        if seconds > self.shield_left(now) {
            self.shielded = Some([now, now + seconds]);
        }
    }

    /// A time of invulnerability keeps off hits, and not the pulses of a poison that is already at work.
    pub fn ignores(&self, damage: &Damage, now: f64) -> bool {
        self.is_dead() || self.is_invulnerable || (!damage.is_periodic && self.shield_left(now) > 0.0)
    }

    /// Adds `amount`, which is negative for harm. Gives how much of it counted.
    pub fn change(&mut self, amount: f64) -> f64 {
        let before = self.points();
        if !self.is_dead() {
            self.set_points(before + amount);
        }
        self.points() - before
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct SavedHealth {
    pub points: f64,
    pub max: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub invulnerable: Option<[f64; 2]>,
}

impl State for Health {
    type Saved = SavedHealth;
    type Working = ();

    fn save(&self, _: &mut dyn References) -> SavedHealth {
        SavedHealth { points: self.points(), max: self.max, invulnerable: self.shielded }
    }

    fn restore(&mut self, saved: &SavedHealth, _: &mut dyn References) {
        self.set_max(saved.max);
        self.set_points(saved.points);
        self.shielded = saved.invulnerable;
    }

    fn working(&self) {}

    fn resume(&mut self, (): ()) {}

    fn check(&SavedHealth { points, max, .. }: &SavedHealth) -> Result<(), String> {
        require(
            max > 0.0 && max <= Self::LIMIT && (0.0..=max).contains(&points),
            "a health value is out of range",
        )
    }
}
