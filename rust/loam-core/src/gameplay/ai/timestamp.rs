//! When something last happened.

use serde::{Deserialize, Serialize};

/// The default is never.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Timestamp(Option<f64>);

impl Timestamp {
    pub fn at(seconds: f64) -> Self {
        Self(Some(seconds))
    }

    /// It is infinite for what never happened, and for what a clock that was set back has undone.
    pub fn age(self, now: f64) -> f32 {
        self.0.filter(|&then| then <= now).map_or(f32::INFINITY, |then| (now - then) as f32)
    }
}
