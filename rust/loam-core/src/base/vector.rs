//! A vector that is safe to hand to the simulation, wherever it was read from.

use glam::Vec3;
use serde::{Deserialize, Serialize};

const LIMIT: f32 = 1.0e9;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "[f32; 3]")]
pub struct Vector([f32; 3]);

impl Vector {
    /// What is out of range is brought into it, so that whatever is written can be read.
    pub fn new(vector: Vec3) -> Self {
        Self(vector.to_array().map(|number| if number.is_nan() { 0.0 } else { number.clamp(-LIMIT, LIMIT) }))
    }

    pub fn get(self) -> Vec3 {
        self.0.into()
    }
}

impl TryFrom<[f32; 3]> for Vector {
    type Error = String;

    fn try_from(numbers: [f32; 3]) -> Result<Self, String> {
        Some(Self::new(numbers.into()))
            .filter(|vector| vector.0 == numbers)
            .ok_or_else(|| format!("the vector {numbers:?} is out of range"))
    }
}
