//! A rope as it is drawn. Its mesh is made again only when it has moved.

use glam::Vec3;
use godot::classes::{Material, ShaderMaterial};
use godot::prelude::*;
use loam_core::dynamics::tube;

use crate::convert::translation;
use crate::runtime::{Instance, ServerMesh, World, addon_material};

/// A move of less than this is not drawn, in metres.
const STILL: f32 = 2e-4;

pub struct Tube {
    instance: Instance,
    mesh: ServerMesh,
    fibre: Gd<ShaderMaterial>,
    /// The points, the radius and the material that the mesh has.
    drawn: (Vec<Vec3>, f32, Rid),
}

/// This share of the way from the last tick's points to this one's. Points come and go at the start. `ends` are where it is
/// tied in this frame.
pub fn between([before, now]: &[Vec<Vec3>; 2], share: f32, ends: [Option<Vec3>; 2]) -> Vec<Vec3> {
    let (mut points, last) = (now.clone(), now.len() - 1);
    points
        .iter_mut()
        .rev()
        .zip(before.iter().skip(1).rev())
        .for_each(|(point, before)| *point = before.lerp(*point, share));
    for (index, end) in [0, last].into_iter().zip(ends) {
        points[index] = end.filter(|end| end.is_finite()).unwrap_or(points[index]);
    }
    points
}

impl Tube {
    pub fn new(world: &World) -> Self {
        let mesh = ServerMesh::new([]);
        let instance = Instance::new(world, mesh.rid(), Transform3D::IDENTITY, true);
        Self { instance, mesh, fibre: addon_material("rope"), drawn: (Vec::new(), 0.0, Rid::Invalid) }
    }

    pub fn show(&mut self, points: Vec<Vec3>, radius: f32, chosen: Option<&Gd<Material>>) {
        let material = chosen.map_or(self.fibre.get_rid(), |material| material.get_rid());
        let is_still = points.len() == self.drawn.0.len()
            && points.iter().zip(&self.drawn.0).all(|(a, b)| a.abs_diff_eq(*b, STILL));
        if is_still && (radius, material) == (self.drawn.1, self.drawn.2) {
            return;
        }
        if radius != self.drawn.1 {
            self.fibre.set_shader_parameter("radius", &radius.to_variant());
        }
        let from_start: Vec<_> = points.iter().map(|point| point - points[0]).collect();
        self.mesh.replace([(&tube(&from_start, radius), material)]);
        self.instance.set_transform(translation(points[0]));
        self.drawn = (points, radius, material);
    }
}
