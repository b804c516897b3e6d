//! A character that a server or a host has the last word on. Its intent is taken from it, and on each tick it is told where it is.

use glam::Vec3;
use godot::prelude::*;
use loam_core::gameplay::character::{CharacterBody, Placement, PlayerMotion};
use loam_core::movement::{CharacterSettings, Input, Intent};

use super::{LoamCharacter3D, links, offset_to_feet, scripted};
use crate::nodes::navigation::LoamSteering;
use crate::support::convert::{ToCore, ToEngine};
use crate::support::teleport::put_at;
use crate::support::{GodotScene, ptrcall, runtime};

/// A longer move in one tick is a teleport, in metres.
const MAX_MOVE: f32 = 3.0;

impl LoamCharacter3D {
    /// Brings its component up to date, for a world file.
    pub fn refresh(mut this: Gd<Self>) {
        offset_to_feet(this.instance_id().to_core());
        let tuning = this.bind_mut().steering.as_mut().map(LoamSteering::tuning);
        let profile = this.bind().motion_profile.as_ref().map(|it| it.bind().to_core());
        this.bind()
            .component
            .with(|it| (it.tuning, it.actor.profile) = (tuning, profile.unwrap_or(it.actor.profile)));
    }

    pub fn take_intent(this: &mut Gd<Self>) -> Intent {
        let is_active = this.can_process()
            && !runtime::simulation(|sim| sim.entities.is_dead(this.instance_id().to_core()));
        let (velocity, jump) =
            this.bind().component.with(|it| (it.desired_velocity, std::mem::take(&mut it.actor.jump)));
        if is_active { Intent { velocity, jump, careful: false } } else { Intent::default() }
    }

    /// It holds for this tick, in place of its own move.
    pub fn put(this: Gd<Self>, placement: Placement) {
        let to_feet = this.bind().component.with(|it| {
            it.placement = Some(placement);
            it.to_feet
        });
        let origin = (placement.feet - to_feet).to_engine();
        if this.get_global_position().distance_to(origin) > MAX_MOVE {
            put_at(this.upcast(), origin);
        }
    }

    /// Takes a predicted one's steps again from the host's state, and returns its feet after each. Its node stays where it is.
    pub fn replay(
        this: &Gd<Self>,
        from: (&PlayerMotion, Vec3),
        inputs: impl Iterator<Item = Input>,
    ) -> Option<Vec<Vec3>> {
        let entity = this.instance_id().to_core();
        let ((_, delta), settings) =
            (scripted::begin_scripted(entity)?, ptrcall::poll_slide_settings(entity).unwrap_or_default());
        links::forget_scene();
        links::with(|links, sim| {
            links.show(sim, entity)?;
            sim.replay(&GodotScene, (entity, &settings), from, inputs, delta)
        })
    }

    /// How it moves, and where its feet are. It need not have ticked.
    pub fn describe(this: Gd<Self>) -> Option<(CharacterSettings, Vec3)> {
        let entity = this.instance_id().to_core();
        let feet = ptrcall::transform(entity)?.origin.to_core() + offset_to_feet(entity)?;
        // A server knows nothing of crouching or of gravity scales.
        let gravity = runtime::simulation(|sim| sim.settings.gravity);
        let settings = this.bind().component.with(|CharacterBody { actor, .. }| CharacterSettings {
            shape: actor.standing.as_ref().unwrap_or(&actor.params.body.shape).clone(),
            gravity,
            ..actor.params.body.clone()
        });
        Some((settings, feet))
    }
}
