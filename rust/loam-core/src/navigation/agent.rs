//! What steering knows of one body, and what the bodies of one kind share.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::{Abilities, Order, SteeringState, Tuning};
use crate::movement::{Character, CharacterSettings, Intent, OpenSpaceCache};

/// What the bodies of one character or one crowd have in common.
#[derive(Clone, Debug)]
pub struct AgentParams {
    pub body: CharacterSettings,
    /// `None` for a character that goes just where it is told.
    pub tuning: Option<Tuning>,
    pub abilities: Abilities,
    /// Bodies flock with those that have the same number here.
    pub flock: u64,
    pub layer: u32,
    /// Its own seconds in a real one.
    pub rate: f32,
    /// How far above its feet is the point that a flyer brings to its goal.
    pub origin_height: f32,
}

impl Default for AgentParams {
    fn default() -> Self {
        Self {
            body: CharacterSettings::default(),
            tuning: None,
            abilities: Abilities::default(),
            flock: 0,
            layer: 1,
            rate: 1.0,
            origin_height: 0.0,
        }
    }
}

impl AgentParams {
    pub fn radius(&self) -> f32 {
        self.body.shape.girth().max(self.tuning.as_ref().map_or(0.0, |tuning| tuning.body_diameter / 2.0))
    }

    pub(super) fn rate_within(&self, limit: f32) -> f32 {
        if self.tuning.is_some() { self.rate.min(limit) } else { self.rate }
    }

    pub(super) fn intent(&self, agent: &Agent, jump: bool) -> Intent {
        let careful = self.tuning.is_some()
            && *agent.steering.order() != Order::Free
            && !agent.steering.may_leave_ground();
        Intent { velocity: agent.velocity, jump, careful }
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Agent {
    pub body: Character,
    pub steering: SteeringState,
    /// What it had on the last tick, in metres a second of its own.
    pub velocity: Vec3,
    /// Its feet and heading when that tick began.
    pub(super) before: (Vec3, Vec2),
    pub(super) open_space: OpenSpaceCache,
}
