//! One pool's surface as it is drawn, with its ripples in a texture.

use bytemuck::cast_slice;
use glam::{Affine3A, Vec3};
use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture, Material, ShaderMaterial};
use godot::prelude::*;
use loam_core::dynamics::{Pool, Ripples};

use crate::support::convert::ToEngine;
use crate::support::{Instance, ServerMesh, World, addon_material};

pub struct Surface {
    pub pool: Pool,
    ripples: Ripples,
    texture: Option<Gd<ImageTexture>>,
    instance: Instance,
    _mesh: ServerMesh,
    _material: Gd<Material>,
}

fn image_of(ripples: &Ripples) -> Option<Gd<Image>> {
    let ([width, height], bytes) =
        (ripples.cells.as_ivec2().to_array(), cast_slice::<_, u8>(&ripples.heights));
    let mut image = Image::create_from_data(width, height, false, Format::RF, &bytes.into())?;
    // Not every phone can filter full floats.
    image.convert(Format::RH);
    Some(image)
}

fn place_of(pool: Pool) -> Transform3D {
    Affine3A::from_rotation_translation(pool.turn, pool.top).to_engine()
}

impl Surface {
    pub fn new(world: &World, pool: Pool, chosen: Option<&Gd<Material>>) -> Self {
        let ripples = Ripples::new(2.0 * pool.half);
        let texture = image_of(&ripples).and_then(|image| ImageTexture::create_from_image(&image));
        let shader = match chosen.cloned().map(Gd::try_cast::<ShaderMaterial>) {
            Some(shader) => shader.map(|shader| shader.duplicate_resource()),
            None => Ok(addon_material("pool")),
        };
        let fill = |mut shader: Gd<ShaderMaterial>| {
            shader.set_shader_parameter("ripples", &texture.to_variant());
            shader.set_shader_parameter("pool_size", &(2.0 * pool.half).to_engine().to_variant());
            shader.upcast()
        };
        let material = shader.map_or_else(|other| other, fill);
        let mesh = ServerMesh::new([(&pool.mesh(), material.get_rid())]);
        let instance = Instance::new(world, mesh.rid(), place_of(pool), true).without_shadow();
        Self { pool, ripples, texture, instance, _mesh: mesh, _material: material }
    }

    pub fn disturb(&mut self, point: Vec3, radius: f32, depth: f32) {
        if self.pool.wets(point.with_y(self.pool.top.y), 1.0) {
            self.ripples.disturb(self.pool.across(point), radius, depth);
        }
    }

    pub fn draw(&mut self, pool: Pool, delta: f32) {
        if std::mem::replace(&mut self.pool, pool) != pool {
            self.instance.set_transform(place_of(pool));
        }
        if delta > 0.0
            && self.ripples.step(delta)
            && let Some((texture, image)) = self.texture.as_mut().zip(image_of(&self.ripples))
        {
            texture.update(&image);
        }
    }
}
