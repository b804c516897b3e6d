use glam::{Vec2, Vec3Swizzles};
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use loam_core::terrain::Pad;

use super::{PADS, TERRAINS};
use crate::convert::{ToCore, ToEngine};
use crate::report::{assign, warnings};
use crate::runtime::World;

const MAX_METRES: f32 = 100_000.0;

/// Levels a rectangle of terrain at this node's height and keeps grass off it, to build on.
///
/// It may be anywhere in the terrain's world, and turns and scales with its parents.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamTerrainPad3D {
    /// Width along x and depth along z of the level part, in metres.
    #[export]
    #[var(set, hint = RANGE, hint_string = "0,256,0.1,or_greater,suffix:m")]
    #[init(val = Pad::default().size.to_engine())]
    size: Vector2,
    /// Metres beyond the edge over which the ground returns to its own shape.
    #[export(range = (0.0, 128.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = Pad::default().falloff)]
    falloff: f32,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for LoamTerrainPad3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_WORLD => {
                if let Some(world) = World::of(&self.base()) {
                    PADS.with(|pads| pads.add(self.to_gd(), world));
                }
            }
            Node3DNotification::EXIT_WORLD => PADS.with(|pads| pads.remove(self.base().instance_id())),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let world = self.base().is_inside_tree().then(|| World::of(&self.base())).flatten();
        let alone = world
            .is_some_and(|world| TERRAINS.with(|terrains| terrains.read(&world, |_| Some(())).is_empty()));
        warnings([(alone, "There is no LoamTerrain3D in this scene for the pad to level.")])
    }
}

#[godot_api]
impl LoamTerrainPad3D {
    #[func]
    fn set_size(&mut self, size: Vector2) {
        assign("LoamTerrainPad3D.size.x", &mut self.size.x, size.x, 0.0..=MAX_METRES);
        assign("LoamTerrainPad3D.size.y", &mut self.size.y, size.y, 0.0..=MAX_METRES);
    }

    #[func]
    fn set_falloff(&mut self, metres: f32) {
        assign("LoamTerrainPad3D.falloff", &mut self.falloff, metres, 0.0..=MAX_METRES);
    }
}

impl LoamTerrainPad3D {
    pub(super) fn to_pad(&self) -> Option<Pad> {
        let transform =
            Some(self.base().get_global_transform().to_core()).filter(|transform| transform.is_finite())?;
        let (x, z) = (transform.x_axis.xz(), transform.z_axis.xz());
        Some(Pad {
            centre: transform.translation.into(),
            axis: x.normalize_or(Vec2::X),
            size: self.size.to_core() * Vec2::new(x.length(), z.length()),
            falloff: self.falloff,
        })
    }
}
