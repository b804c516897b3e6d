//! What is the same for every node on one tick, and how far a frame is between two ticks.

use godot::classes::Engine;
use godot::prelude::*;

use super::runtime;

pub struct Tick {
    /// In real seconds.
    pub delta: f32,
    pub gravity: f32,
}

/// Whether ticks wait for `LoamSimulation.step()`.
#[derive(Default)]
pub struct Stepping {
    pub is_manual: bool,
    /// The seconds that have been stepped by hand since the last frame was drawn.
    pub undrawn: f32,
}

/// How far to draw a node's things from the last tick to this one.
pub fn share_of_tick(node: &Node) -> f32 {
    let is_gliding = node.is_physics_interpolated_and_enabled()
        && node.can_process()
        && !runtime::read(|it: &Stepping| it.is_manual);
    if is_gliding { Engine::singleton().get_physics_interpolation_fraction() as f32 } else { 1.0 }
}
