//! What bends the grass: characters, crowd agents and Godot's own bodies.

use glam::Vec3;
use godot::classes::ShaderMaterial;
use godot::prelude::*;

use crate::nodes::terrain::bodies::balls_in;
use crate::support::{World, runtime};

/// The size of `walkers` in `grass.gdshaderinc`.
const MAX_WALKERS: usize = 32;

/// In metres: nobody could see the grass bend farther from the eye, and how wide a walker treads it.
const RANGE: f32 = 40.0;
const TREAD: f32 = 0.35;

/// Tells the shader of those that are nearest to the eye.
pub(super) fn set_walkers(material: &mut ShaderMaterial, world: &World, eye: Vec3) {
    let mut near = Vec::new();
    let mut add = |centre: Vec3, radius: f32| {
        let distance = centre.distance_squared(eye);
        near.extend(
            (distance < RANGE * RANGE)
                .then_some((distance, Vector4::new(centre.x, centre.y, centre.z, radius))),
        );
    };
    world.characters().iter().for_each(|&feet| add(feet, TREAD));
    balls_in(world, &mut add);
    runtime::simulation(|sim| {
        let crowds = sim.entities.crowds.values().filter(|it| it.space() == Some(world.id()));
        crowds.flat_map(|it| it.crowd.agents()).for_each(|agent| add(agent.body.feet, TREAD));
    });
    if near.len() > MAX_WALKERS {
        near.select_nth_unstable_by(MAX_WALKERS, |a, b| a.0.total_cmp(&b.0));
    }
    material.set_shader_parameter("walker_count", &(near.len().min(MAX_WALKERS) as i32).to_variant());
    if !near.is_empty() {
        let balls: Vec<_> =
            near.iter().map(|it| it.1).chain(std::iter::repeat(Vector4::ZERO)).take(MAX_WALKERS).collect();
        material.set_shader_parameter("walkers", &PackedVector4Array::from(balls).to_variant());
    }
}
