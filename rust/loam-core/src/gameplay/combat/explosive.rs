//! The explosive component.

use serde::{Deserialize, Serialize};

use crate::base::{References, State};
use crate::dynamics::Blast;

#[derive(Clone, Copy, Debug)]
pub struct Explosive {
    pub blast: Blast,
    /// What it deals at its centre.
    pub damage: f64,
    /// The layers that it throws and hurts, and those that give cover from it.
    pub mask: u32,
    pub shield_mask: u32,
    /// The seconds that are left, at the clock's normal speed.
    pub fuse: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct SavedExplosive {
    pub fuse: Option<f64>,
}

impl Default for Explosive {
    fn default() -> Self {
        Self { blast: Blast::default(), damage: 0.0, mask: u32::MAX, shield_mask: u32::MAX, fuse: None }
    }
}

impl State for Explosive {
    type Saved = SavedExplosive;
    type Working = ();

    fn save(&self, _: &mut dyn References) -> SavedExplosive {
        SavedExplosive { fuse: self.fuse }
    }

    fn restore(&mut self, saved: &SavedExplosive, _: &mut dyn References) {
        self.fuse = saved.fuse;
    }

    fn working(&self) {}

    fn resume(&mut self, (): ()) {}
}
