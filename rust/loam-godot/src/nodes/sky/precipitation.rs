//! Rain and snow round one camera. The shader repeats a box of drops through the world, so moving the camera moves none of them.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture, PhysicsRayQueryParameters3D, ShaderMaterial};
use godot::prelude::*;
use loam_core::sim::Scene;
use loam_core::sky::drops;

use crate::support::convert::{ToCore, ToEngine, translation};
use crate::support::{GodotScene, Instance, ServerMesh, Space, World, addon_material};

/// The side of the box, in metres. `precipitation.gdshader` has it too.
const BOX: f32 = 24.0;

/// The roofs over it are found in so many cells a side, so many a frame, from this many metres above the camera.
const CELLS: i32 = 32;
const RAYS: usize = 48;
const HEADROOM: f32 = 60.0;

/// Of rain and of snow, in metres a second: how fast it falls, and how fast the strongest wind carries it.
const SPEEDS: [Vec2; 2] = [Vec2::new(11.0, 7.0), Vec2::new(1.3, 3.0)];

/// Fields drop in order.
pub(super) struct Precipitation {
    instance: Instance,
    _mesh: ServerMesh,
    material: Gd<ShaderMaterial>,
    /// The height of the first thing under the sky in each cell, and which cell that is. They wrap round as the box does.
    roofs: Vec<f32>,
    cells: Vec<Option<IVec2>>,
    next: usize,
    texture: Gd<ImageTexture>,
    /// How far rain and snow have fallen, within the box.
    fallen: [Vec3; 2],
}

fn image_of(roofs: &[f32]) -> Option<Gd<Image>> {
    Image::create_from_data(CELLS, CELLS, false, Format::RF, &bytemuck::cast_slice::<_, u8>(roofs).into())
}

impl Precipitation {
    pub fn new(world: &World) -> Self {
        let (mut material, roofs) =
            (addon_material("precipitation"), vec![f32::MIN; (CELLS * CELLS) as usize]);
        let texture = ImageTexture::create_from_image(image_of(&roofs).as_ref()).unwrap_or_default();
        material.set_shader_parameter("roofs", &texture.to_variant());
        let mesh = ServerMesh::new([(&drops(), material.get_rid())]);
        mesh.set_bounds([Vec3::splat(-BOX), Vec3::splat(BOX)]);
        let instance = Instance::new(world, mesh.rid(), Transform3D::IDENTITY, true).without_shadow();
        Self {
            instance,
            _mesh: mesh,
            material,
            cells: vec![None; roofs.len()],
            roofs,
            next: 0,
            texture,
            fallen: [Vec3::ZERO; 2],
        }
    }

    /// `amounts` are those of rain and snow, and `light` is what falls on them.
    pub fn update(
        &mut self,
        world: &World,
        eye: Vec3,
        amounts: [f32; 2],
        (wind, light): (Vec2, Vec3),
        delta: f32,
    ) {
        self.find_roofs(world, eye);
        self.instance.set_transform(translation(eye));
        let velocities = SPEEDS.map(|speed| (wind * speed.y).extend(-speed.x).xzy());
        self.fallen =
            [0, 1].map(|kind| (self.fallen[kind] + velocities[kind] * delta).rem_euclid(Vec3::splat(BOX)));
        for (name, value) in [
            ("rain_fallen", self.fallen[0]),
            ("snow_fallen", self.fallen[1]),
            ("rain_velocity", velocities[0]),
            ("light", light),
        ] {
            self.material.set_shader_parameter(name, &value.to_engine().to_variant());
        }
        self.material.set_shader_parameter("amounts", &Vector2::from_array(amounts).to_variant());
    }

    /// Cells that have just come into the box go first, and the others take turns. What moves shelters nothing.
    fn find_roofs(&mut self, world: &World, eye: Vec3) -> Option<()> {
        let (mut space, mut ray, count) =
            (Space::of(world.space())?, PhysicsRayQueryParameters3D::new_gd(), self.roofs.len());
        let first = (eye.xz() * CELLS as f32 / BOX).floor().as_ivec2() - CELLS / 2;
        let cell_in = |slot: usize| {
            first
                + (IVec2::new(slot as i32 % CELLS, slot as i32 / CELLS) - first)
                    .rem_euclid(IVec2::splat(CELLS))
        };
        let new: Vec<_> = (0..count).filter(|&slot| self.cells[slot] != Some(cell_in(slot))).collect();
        self.next = (self.next + RAYS) % count;
        for slot in new.into_iter().chain((self.next..self.next + RAYS).map(|slot| slot % count)) {
            let place = ((cell_in(slot).as_vec2() + 0.5) * BOX / CELLS as f32).extend(eye.y).xzy();
            ray.set_from((place + Vec3::Y * HEADROOM).to_engine());
            ray.set_to((place - Vec3::Y * BOX).to_engine());
            let hit = space.state().intersect_ray(&ray);
            let is_fixed = |id: Variant| !GodotScene.kind(id.try_to::<i64>().unwrap_or(0) as u64).is_mobile();
            let roof = hit.get("position").filter(|_| is_fixed(hit.get_or_nil("collider_id")));
            let is_kept = roof.is_none() && !hit.is_empty() && self.cells[slot] == Some(cell_in(slot));
            if !is_kept {
                self.roofs[slot] = roof.map_or(f32::MIN, |point| point.to::<Vector3>().to_core().y);
            }
            self.cells[slot] = Some(cell_in(slot));
        }
        self.texture.update(image_of(&self.roofs).as_ref());
        Some(())
    }
}
