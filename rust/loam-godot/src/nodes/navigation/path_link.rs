use glam::{Vec2, Vec3};
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, ShaderMaterial};
use godot::prelude::*;
use loam_core::base::SpaceId;
use loam_core::navigation::{LinkKind, PathLink};

use crate::support::convert::{ToCore, to_place};
use crate::support::report::{or_report, setters, warnings};
use crate::support::{Instance, NodeList, ServerMesh, World, addon_material};

const KINDS: [LinkKind; 2] = [LinkKind::Jump, LinkKind::Walk];

const COLOUR: Color = Color::from_rgb(0.3, 1.0, 0.4);

/// A way that pathfinding would not find by itself, such as a long leap or a walk off a high ledge.
///
/// It leads from this node to `end_position`. Put both ends on the ground. Jumps and drops within a character's ability, ladders
/// and doors need no link.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamPathLink3D {
    /// Where the link ends, in this node's own space.
    #[export(range = (-20.0, 20.0, 0.01, or_less, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = Vector3::new(0.0, 0.0, -4.0))]
    end_position: Vector3,
    /// How it is crossed: by a jump that is as strong as it needs to be, or by walking straight at the end, and falling if need be.
    #[export(enum = (Jump, Walk))]
    #[var(set)]
    mode: i64,
    /// If true, it also leads from the end back to this node.
    #[export]
    #[var(set)]
    #[init(val = true)]
    bidirectional: bool,
    /// If false, no route takes it.
    #[export]
    #[var(set)]
    #[init(val = true)]
    enabled: bool,
    /// What a metre of it costs a route, where a metre of plain ground costs 1.
    #[export(range = (1.0, 100.0, 0.1, or_greater))]
    #[var(set)]
    #[init(val = 2.0)]
    cost: f32,
    /// The physics layers of the characters and crowds that may take it.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    collision_mask: u32,

    /// In the editor: its arrow, and the ends that it was drawn for.
    drawn: Option<(Instance, ServerMesh, Gd<ShaderMaterial>, [Vec3; 2])>,
    world: Option<World>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for LoamPathLink3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if let Node3DNotification::ENTER_WORLD | Node3DNotification::EXIT_WORLD = what {
            (self.drawn, self.world) = (None, NodeList::follow(what, || self.to_gd()));
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        warnings([(self.end_position == Vector3::ZERO, "Its ends are in the same place. Set End Position.")])
    }
}

setters! {
    LoamPathLink3D,
    set_mode(mode: i64, 0..=KINDS.len() as i64 - 1),
    set_bidirectional(bidirectional: bool),
    set_enabled(enabled: bool),
    set_cost(cost: f32, 1.0..=1.0e6);

    /// For `mode`: a jump.
    #[constant]
    const MODE_JUMP: i32 = 0;
    /// For `mode`: a walk.
    #[constant]
    const MODE_WALK: i32 = 1;

    #[func]
    fn set_end_position(&mut self, position: Vector3) {
        if or_report("LoamPathLink3D.end_position", to_place(position)).is_some() {
            self.end_position = position;
            self.changed();
        }
    }
}

impl LoamPathLink3D {
    fn changed(&mut self) {
        self.drawn = None;
        self.base_mut().update_configuration_warnings();
    }

    pub fn to_core(&self) -> Option<(SpaceId, PathLink)> {
        let (space, transform) =
            (self.world.as_ref().filter(|_| self.enabled)?.id(), self.base().get_global_transform());
        let link = PathLink {
            owner: self.base().instance_id().to_core(),
            kind: KINDS[self.mode as usize],
            ends: [to_place(transform.origin).ok()?, to_place(transform * self.end_position).ok()?],
            through: Vec2::ZERO,
            opening: Vec2::INFINITY,
            cost: self.cost,
            is_two_way: self.bidirectional,
            mask: self.collision_mask,
        };
        Some((space, link))
    }

    /// Shows it in the editor.
    pub fn draw(&mut self) {
        let is_shown = Engine::singleton().is_editor_hint() && self.base().is_visible_in_tree();
        let Some((world, (_, link))) = self.world.as_ref().zip(is_shown.then(|| self.to_core()).flatten())
        else {
            return self.drawn = None;
        };
        if self.drawn.take_if(|it| it.3 != link.ends).is_some() || self.drawn.is_none() {
            let mut material = addon_material("debug_lines");
            material.set_shader_parameter("colour", &COLOUR.to_variant());
            let mesh = ServerMesh::of_lines([(&link.outline()[..], material.get_rid())].into_iter());
            self.drawn = Some((
                Instance::new(world, mesh.rid(), Transform3D::IDENTITY, true),
                mesh,
                material,
                link.ends,
            ));
        }
    }
}
