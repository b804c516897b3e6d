//! The outlines of shapes, for a node to show itself in the editor.

use godot::classes::{ArrayMesh, RenderingServer, ShaderMaterial, Shape3D};
use godot::prelude::*;

use crate::support::{Instance, World, addon_material};

const COLOUR: Color = Color::from_rgba(1.0, 0.6, 0.2, 0.8);

pub struct EditorPreview {
    parts: Vec<(Instance, Gd<ArrayMesh>, Transform3D)>,
    _material: Gd<ShaderMaterial>,
}

impl EditorPreview {
    pub fn new(world: &World, shapes: impl Iterator<Item = Gd<Shape3D>>) -> Self {
        let mut material = addon_material("debug_lines");
        material.set_shader_parameter("colour", &COLOUR.to_variant());
        let part = |shape: Gd<Shape3D>| {
            let mut mesh = shape.get_debug_mesh()?;
            // The second surface fills it in.
            (mesh.get_surface_count() > 1).then(|| mesh.surface_remove(1));
            let instance = Instance::new(world, mesh.get_rid(), Transform3D::IDENTITY, true);
            RenderingServer::singleton()
                .instance_geometry_set_material_override(instance.rid(), material.get_rid());
            Some((instance, mesh, Transform3D::IDENTITY))
        };
        Self { parts: shapes.filter_map(part).collect(), _material: material }
    }

    /// Only a change is passed on, since any makes the editor draw again.
    pub fn place(&mut self, places: impl Iterator<Item = Transform3D>) {
        for ((instance, _, shown), place) in self.parts.iter_mut().zip(places) {
            if std::mem::replace(shown, place) != place && place.is_finite() {
                instance.set_transform(place);
            }
        }
    }
}
