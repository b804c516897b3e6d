//! What sets one agent of a crowd apart from the others, besides where it is going.

use serde::{Deserialize, Serialize};

use crate::base::EntityId;

/// Saves hold it, so its names are a promise.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Traits {
    /// The health that it has lost.
    pub wounds: f64,
    /// `None` for the crowd's.
    pub team: Option<u16>,
    /// Red, green and blue, as a colour picker gives them. `None` for white.
    pub tint: Option<[f32; 3]>,
    /// The one that it plays in a loop, in place of those that go by its speed.
    pub animation: Option<Box<str>>,
    /// The body that stands in for it. Meanwhile it does not move itself, and nothing meets it.
    #[serde(skip)]
    pub stand_in: Option<EntityId>,
}

impl Traits {
    pub(super) fn worth_saving(&self) -> Option<Self> {
        Some(Self { stand_in: None, ..self.clone() }).filter(|it| *it != Self::default())
    }

    pub fn is_sound(&self) -> bool {
        (0.0..=f64::MAX).contains(&self.wounds) && self.tint.iter().flatten().all(|it| it.is_finite())
    }
}
