//! The link from a brain, a behaviour tree or a routine to the body that it controls.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::gap;
use crate::base::{EntityId, SpaceId};

/// A body that moves itself has reached a point within this many metres.
const REACHED: f32 = 0.2;

/// Of the controllers that have a command for one body, the highest moves it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Deserialize, Serialize)]
pub enum Priority {
    Routine,
    Brain,
    Tree,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Controller {
    /// The brain, the tree or the routine.
    pub owner: EntityId,
    pub priority: Priority,
    pub body: EntityId,
    pub space: SpaceId,
    /// In the body's own space.
    pub middle: Vec3,
    /// Counts the controllers of its priority, from 1. Its random choices depend on it.
    pub number: u64,
    /// Decides the ticks on which it looks.
    pub phase: u64,
    pub is_character: bool,
    /// What the host does for the body, in place of the simulation.
    pub moves_itself: bool,
    pub faces_itself: bool,
    pub sees_itself: bool,
    /// Whether the host was last told to take it somewhere.
    pub(crate) is_going: bool,
    /// The point of its last command.
    pub(crate) last_point: Option<Vec3>,
}

impl Controller {
    pub fn is_mobile(&self) -> bool {
        self.moves_itself || self.is_character
    }

    /// Whether the simulation's steering moves it.
    pub fn is_steered(&self) -> bool {
        self.is_character && !self.moves_itself
    }

    /// Where to send a body that moves itself, and what it is to face. It may overshoot, so one that is on its point
    /// faces the way that the point goes, and stops when that does.
    pub(crate) fn lead(&mut self, position: Vec3, point: Option<Vec3>) -> (Option<Vec3>, Option<Vec3>) {
        let (near, last) = (
            point.filter(|&point| gap(position, point) < REACHED),
            std::mem::replace(&mut self.last_point, point),
        );
        match near.zip(last).map(|(point, last)| (point - last).try_normalize()) {
            None => (point, point),
            Some(way) => (way.and(point), way.map(|way| position + way)),
        }
    }
}
