//! The compute pipeline that places blades, and an owner for anything made on the rendering device.

use godot::classes::rendering_device::{SamplerFilter, ShaderStage, UniformType};
use godot::classes::{RdSamplerState, RdShaderSource, RdUniform, RenderingDevice};
use godot::prelude::*;

/// Freed when dropped. The device frees what depends on a resource along with it, so drop that first.
pub(super) struct DeviceResource {
    device: Gd<RenderingDevice>,
    pub rid: Rid,
}

impl Drop for DeviceResource {
    fn drop(&mut self) {
        self.device.free_rid(self.rid);
    }
}

pub(super) struct Placer {
    pub device: Gd<RenderingDevice>,
    /// Not every GPU can filter the heights, which come first.
    samplers: [DeviceResource; 2],
    pipeline: DeviceResource,
    shader: DeviceResource,
}

impl Placer {
    pub fn new(mut device: Gd<RenderingDevice>) -> Option<Self> {
        // Built into the library, because Godot cannot import a compute shader when it runs headless.
        let mut source = RdShaderSource::new_gd();
        let blade = include_str!("../../../../../../godot/addons/loam/shaders/blade.gdshaderinc");
        source.set_stage_source(
            ShaderStage::COMPUTE,
            &include_str!("place.comp").replace("#include blade", blade),
        );
        let spirv = device.shader_compile_spirv_from_source(&source)?;
        // The engine prints the compiler's message if this fails.
        let shader = Some(device.shader_create_from_spirv(&spirv)).filter(Rid::is_valid)?;
        let pipeline = device.compute_pipeline_create(shader);
        let mut state = RdSamplerState::new_gd();
        state.set_min_filter(SamplerFilter::LINEAR);
        state.set_mag_filter(SamplerFilter::LINEAR);
        let samplers = [RdSamplerState::new_gd(), state].map(|it| device.sampler_create(&it));
        let own = |rid| DeviceResource { device: device.clone(), rid };
        Some(Self { samplers: samplers.map(own), pipeline: own(pipeline), shader: own(shader), device })
    }

    pub fn create_buffer(&mut self, bytes: usize) -> DeviceResource {
        DeviceResource { rid: self.device.storage_buffer_create(bytes as u32), device: self.device.clone() }
    }

    pub fn write(&mut self, buffer: &DeviceResource, bytes: &[u8]) {
        self.device.buffer_update(buffer.rid, 0, bytes.len() as u32, &PackedByteArray::from(bytes));
    }

    /// A uniform set with these storage buffers and then these textures, at bindings 0, 1 and so on. It goes when one
    /// of them does.
    pub fn bind(&mut self, set: u32, buffers: &[Rid], textures: &[Rid]) -> Rid {
        let buffers = buffers.iter().map(|&buffer| (UniformType::STORAGE_BUFFER, vec![buffer]));
        let textures = textures
            .iter()
            .zip(&self.samplers)
            .map(|(&texture, sampler)| (UniformType::SAMPLER_WITH_TEXTURE, vec![sampler.rid, texture]));
        let uniform = |(binding, (kind, ids)): (i32, (UniformType, Vec<Rid>))| {
            let mut uniform = RdUniform::new_gd();
            uniform.set_uniform_type(kind);
            uniform.set_binding(binding);
            ids.into_iter().for_each(|id| uniform.add_id(id));
            uniform
        };
        let uniforms: Array<Gd<RdUniform>> = (0..).zip(buffers.chain(textures)).map(uniform).collect();
        self.device.uniform_set_create(&uniforms, self.shader.rid, set)
    }

    /// Runs one work group for each tile of a square, with `sets` bound in order.
    pub fn dispatch(&mut self, sets: &[Rid], tile_span: u32) {
        let list = self.device.compute_list_begin();
        self.device.compute_list_bind_compute_pipeline(list, self.pipeline.rid);
        for (index, &set) in (0..).zip(sets) {
            self.device.compute_list_bind_uniform_set(list, set, index);
        }
        self.device.compute_list_dispatch(list, tile_span, tile_span, 1);
        self.device.compute_list_end();
    }
}
