//! A character that a server moves. Its intent is taken from it, and on each tick it is told where it is.

use glam::Vec3;
use godot::classes::PhysicsServer3D;
use godot::prelude::*;
use loam_core::movement::{CharacterSettings, Intent};

use super::LoamCharacter3D;
use crate::nodes::combat::is_dead;
use crate::support::Live;
use crate::support::convert::{ToCore, ToEngine};

/// A longer move in one tick is a teleport, in metres.
const LEAP: f32 = 3.0;

#[derive(Clone, Copy)]
pub struct Placement {
    pub feet: Vec3,
    pub velocity: Vec3,
    pub is_grounded: bool,
}

impl LoamCharacter3D {
    pub fn take_intent(this: &mut Gd<Self>) -> Intent {
        let (is_active, mut this) = (this.can_process() && !is_dead(this.instance_id()), this.bind_mut());
        let (velocity, jump) = (this.desired_velocity.to_core(), std::mem::take(&mut this.actor.jump));
        if is_active { Intent { velocity, jump, careful: false } } else { Intent::default() }
    }

    /// It holds for this tick, in place of its own move.
    pub fn put(mut this: Gd<Self>, placement: Placement) {
        this.bind_mut().placement = Some(placement);
        let origin = (placement.feet - this.bind().shape_cache.to_feet).to_engine();
        if this.get_global_position().distance_to(origin) > LEAP {
            Self::teleport(this, origin);
        }
    }

    /// How it moves, and where its feet are. It need not have ticked.
    pub fn describe(mut this: Gd<Self>) -> Option<(CharacterSettings, Vec3)> {
        let (live, server) =
            (Live::new(&this).filter(Live::is_inside_tree)?, Live::new(&PhysicsServer3D::singleton())?);
        let (transform, mask, floor_max_angle) =
            (this.get_global_transform(), this.get_collision_mask(), this.get_floor_max_angle());
        let mut this = this.bind_mut();
        this.refresh_shape(&live, &server, transform.basis);
        let Self { max_step_height, jump_height, .. } = *this;
        let settings = CharacterSettings {
            max_step_height,
            jump_height,
            floor_max_angle,
            mask,
            ..this.actor.params.body.clone()
        };
        Some((settings, transform.origin.to_core() + this.shape_cache.to_feet))
    }
}
