//! What an explosion does to the things that Godot moves, and to ropes and water.

use glam::Vec3;
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{CharacterBody3D, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;
use loam_core::dynamics::{Blast, OrientedBox};
use loam_core::movement::DEFAULT_MASS;
use loam_core::sim::Explosion;

use super::{LoamRope3D, LoamWater3D, ragdoll_of};
use crate::support::convert::{ToCore, ToEngine};
use crate::support::{GodotScene, NodeList, World, runtime};

/// A ragdoll that feels this share of an explosion is dazed.
const DAZING: f32 = 0.2;

/// The body lies `way` from the blast, feels `share` of it, and is pushed at `point`.
pub fn throw_body(body: Gd<Node>, blast: Blast, way: Vec3, share: f32, point: Vec3) {
    match_class! { body,
        mut it @ RigidBody3D => {
            let whole = ragdoll_of(it.instance_id()).map(|mut ragdoll| ragdoll.bind_mut().take_blast(share >= DAZING));
            // The node hears of an earlier blast only after the next step.
            let had = PhysicsServer3D::singleton().body_get_state(it.get_rid(), BodyState::LINEAR_VELOCITY);
            let motion = (whole.unwrap_or(it.get_mass()), had.try_to().unwrap_or(Vector3::ZERO).to_core());
            let impulse = blast.throw(way, motion, share) * it.get_mass();
            let offset = point.to_engine() - it.get_global_position();
            it.apply_impulse_ex(impulse.to_engine()).position(offset).done();
        },
        mut it @ CharacterBody3D => {
            let had = it.get_velocity().to_core();
            it.set_velocity((had + blast.throw(way, (DEFAULT_MASS, had), share)).to_engine());
        },
        _ => {},
    }
}

pub fn throw_ropes_and_water(explosion: &Explosion) {
    let Explosion { blast, centre, space, .. } = *explosion;
    let Some(world) = World::all().into_iter().find(|world| world.id() == space) else { return };
    NodeList::<LoamRope3D>::visit(&world, |rope| {
        rope.throw(|point, motion| {
            let share = runtime::simulation(|sim| {
                sim.exposure(&GodotScene, explosion, OrientedBox::upright(point, Vec3::ZERO), None)
            });
            blast.throw(point - centre, motion, share)
        });
    });
    NodeList::<LoamWater3D>::visit(&world, |water| {
        water.splash(centre, blast.radius / 2.0, blast.radius / 8.0, 0.4)
    });
}
