//! Hit points. They stay from 0 to the most, and only being set raises the dead.

use serde::{Deserialize, Serialize};

use crate::base::{References, State, require};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Health {
    max: f64,
    /// `None` until it is set or harmed, so that a new one is full whatever `max` becomes.
    points: Option<f64>,
}

impl Default for Health {
    fn default() -> Self {
        Self { max: 100.0, points: None }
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
}

impl State for Health {
    type Saved = SavedHealth;
    type Working = ();

    fn save(&self, _: &mut dyn References) -> SavedHealth {
        SavedHealth { points: self.points(), max: self.max }
    }

    fn restore(&mut self, saved: &SavedHealth, _: &mut dyn References) {
        self.set_max(saved.max);
        self.set_points(saved.points);
    }

    fn working(&self) {}

    fn resume(&mut self, (): ()) {}

    fn check(&SavedHealth { points, max }: &SavedHealth) -> Result<(), String> {
        require(
            max > 0.0 && max <= Self::LIMIT && (0.0..=max).contains(&points),
            "a health value is out of range",
        )
    }
}
