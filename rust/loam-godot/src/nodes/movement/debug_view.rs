use glam::Vec3;
use godot::classes::ShaderMaterial;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

use crate::support::convert::ToCore;
use crate::support::report::assign;
use crate::support::{Cameras, Instance, NodeList, ServerMesh, World, addon_material, runtime};

/// Of the level, of what moves, of characters, of agents and of routes.
const COLOURS: [Color; 5] = [
    Color::from_rgb(0.1, 0.75, 1.0),
    Color::from_rgb(1.0, 0.55, 0.1),
    Color::from_rgb(1.0, 0.2, 0.8),
    Color::from_rgb(1.0, 1.0, 0.2),
    Color::from_rgb(0.3, 1.0, 0.4),
];

/// A debug view of the collision shapes that Loam's characters and crowds use, around each camera.
///
/// Static geometry is blue, moving bodies are orange, and characters are pink. Each crowd agent is a yellow ring, with
/// a line in its desired direction. The route of each character and agent is green. Hide the node to turn it off.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamDebugView3D {
    /// How far from the camera shapes are drawn, in metres.
    #[export(range = (1.0, 64.0, 1.0, suffix = "m"))]
    #[var(set)]
    #[init(val = 24.0)]
    view_distance: f32,

    drawn: Option<(Instance, ServerMesh)>,
    materials: Vec<Gd<ShaderMaterial>>,
    world: Option<World>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for LoamDebugView3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if let Node3DNotification::ENTER_WORLD | Node3DNotification::EXIT_WORLD = what {
            (self.drawn, self.world) = (None, NodeList::follow(what, || self.to_gd()));
        }
    }
}

#[godot_api]
impl LoamDebugView3D {
    #[func]
    fn set_view_distance(&mut self, metres: f32) {
        assign("LoamDebugView3D.view_distance", &mut self.view_distance, metres, 1.0..=64.0);
    }
}

impl LoamDebugView3D {
    /// The middle of each place that it draws. There is none while it is hidden.
    pub(super) fn centres(&self) -> Vec<Vec3> {
        if !self.base().is_visible_in_tree() {
            return Vec::new();
        }
        Cameras::default()
            .of(&self.base())
            .iter()
            .map(|camera| camera.get_global_position().to_core())
            .collect()
    }

    pub(super) fn draw(&mut self) {
        self.drawn = None;
        let centres = self.centres();
        let Some(world) = self.world.as_ref().filter(|_| !centres.is_empty()) else { return };
        let mut lines: [Vec<Vec3>; 5] = Default::default();
        for centre in centres {
            world.collision(|it| it.prepare_ground(centre));
            let outline = world.collision(|it| it.outline(centre, self.view_distance));
            let agents = runtime::simulation(|sim| {
                let crowds = sim.entities.crowds.values().filter(|it| it.space() == Some(world.id()));
                crowds.flat_map(|it| it.crowd.outline(centre, self.view_distance)).collect()
            });
            let routes =
                runtime::simulation(|sim| sim.outline_routes(world.id(), centre, self.view_distance));
            let found = [outline.level, outline.moving, outline.characters, agents, routes];
            lines.iter_mut().zip(found).for_each(|(all, more)| all.extend(more));
        }
        if self.materials.is_empty() {
            self.materials.extend(COLOURS.map(|colour| {
                let mut material = addon_material("debug_lines");
                material.set_shader_parameter("colour", &colour.to_variant());
                material
            }));
        }
        let mesh = ServerMesh::of_lines(
            lines.iter().map(Vec::as_slice).zip(self.materials.iter().map(|material| material.get_rid())),
        );
        self.drawn = Some((Instance::new(world, mesh.rid(), Transform3D::IDENTITY, true), mesh));
    }
}
