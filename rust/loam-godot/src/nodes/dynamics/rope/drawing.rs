//! A rope as it is drawn. Its vertices are written again when it has moved, and the rest of its mesh when it gains or loses a point.

use glam::Vec3;
use godot::classes::{Material, ShaderMaterial};
use godot::prelude::*;
use loam_core::dynamics::Tube;

use crate::support::convert::translation;
use crate::support::{Instance, ServerMesh, World, addon_material};

/// A move of less than this is not drawn, in metres.
const STILL: f32 = 2e-4;

/// What is left round it in the box that it is culled by, so that the box seldom changes, in metres.
const ROOM: f32 = 0.5;

pub struct Look {
    instance: Instance,
    mesh: ServerMesh,
    fibre: Gd<ShaderMaterial>,
    /// The points and the radius that the mesh has, and its spacing and material.
    drawn: (Vec<Vec3>, f32),
    built: (f32, Rid),
    bounds: [Vec3; 2],
}

/// What all ropes are written in by turns, so that it stays in the cache.
#[derive(Default)]
pub struct Scratch {
    tube: Tube,
    bytes: PackedByteArray,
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

impl Look {
    pub fn new(world: &World) -> Self {
        let mesh = ServerMesh::new([]);
        let instance = Instance::new(world, mesh.rid(), Transform3D::IDENTITY, true);
        Self {
            instance,
            mesh,
            fibre: addon_material("rope"),
            drawn: Default::default(),
            bounds: [Vec3::ZERO; 2],
            built: (0.0, Rid::Invalid),
        }
    }

    pub fn show(
        &mut self,
        points: Vec<Vec3>,
        [radius, spacing]: [f32; 2],
        chosen: Option<&Gd<Material>>,
        scratch: &mut Scratch,
    ) {
        let built = (spacing, chosen.map_or_else(|| self.fibre.get_rid(), |material| material.get_rid()));
        if std::mem::replace(&mut self.built, built) != built || points.len() != self.drawn.0.len() {
            self.mesh.replace([(&Tube::layout(points.len(), spacing), built.1)]);
        } else if radius == self.drawn.1
            && points.iter().zip(&self.drawn.0).all(|(a, b)| a.abs_diff_eq(*b, STILL))
        {
            return;
        }
        if radius != self.drawn.1 {
            self.fibre.set_shader_parameter("radius", &radius.to_variant());
        }
        scratch.bytes.resize(Tube::size(points.len()));
        let bounds = scratch.tube.write(&points, radius, scratch.bytes.as_mut_slice());
        self.mesh.move_vertices(&scratch.bytes);
        let [low, high] = self.bounds;
        if bounds[0].cmplt(low).any()
            || bounds[1].cmpgt(high).any()
            || (high - low - bounds[1] + bounds[0]).max_element() > 4.0 * ROOM
        {
            self.bounds = [bounds[0] - ROOM, bounds[1] + ROOM];
            self.mesh.set_bounds(self.bounds);
        }
        if self.drawn.0.first() != points.first() {
            self.instance.set_transform(translation(points[0]));
        }
        self.drawn = (points, radius);
    }
}
