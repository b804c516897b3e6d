//! Meshes and instances in Godot's rendering server, freed when dropped. They are not nodes, so
//! nothing generated is ever saved into a scene or copied by `duplicate()`.

use std::borrow::Cow;

use glam::Vec3;
use godot::classes::rendering_server::{ArrayType, PrimitiveType, ShadowCastingSetting};
use godot::classes::{DisplayServer, RenderingServer, Shader, ShaderMaterial};
use godot::obj::IndexEnum;
use godot::prelude::*;
use loam_core::geometry::mesh::Mesh;
use rustc_hash::FxHashMap;

use super::convert::{ToEngine, packed};
use super::packing::PackedMesh;
use super::report::or_report;
use super::{World, runtime};

/// Kept between scenes, since Godot compiles a shader afresh each time that it loads one.
#[derive(Default)]
struct Shaders(FxHashMap<(&'static str, String), Option<Gd<Shader>>>);

const SHADERS: &str = "res://addons/loam/shaders";

/// A new material with one of the addon's shaders.
pub fn addon_material(name: &'static str) -> Gd<ShaderMaterial> {
    addon_variant(name, &[])
}

/// The same, with each of these macros defined if its flag is set.
pub fn addon_variant(name: &'static str, macros: &[(&str, bool)]) -> Gd<ShaderMaterial> {
    let defines: String = macros.iter().filter(|it| it.1).map(|it| format!("#define {}\n", it.0)).collect();
    let load = || {
        let plain: Gd<Shader> = or_report("Loam", try_load(&format!("{SHADERS}/{name}.gdshader")))?;
        if defines.is_empty() {
            return Some(plain);
        }
        let mut variant = Shader::new_gd();
        let code = plain.get_code().to_string().replace("#include \"", &format!("#include \"{SHADERS}/"));
        variant.set_code(&format!("{defines}{code}"));
        Some(variant)
    };
    let mut material = ShaderMaterial::new_gd();
    runtime::with(|Shaders(shaders)| {
        material.set_shader(shaders.entry((name, defines.clone())).or_insert_with(load).as_ref())
    });
    material
}

pub fn is_headless() -> bool {
    DisplayServer::singleton().get_name() == "headless"
}

/// `forward_plus`, `mobile` or `gl_compatibility`.
pub fn is_renderer(method: &str) -> bool {
    RenderingServer::singleton().get_current_rendering_method() == method
}

/// One surface of a mesh, as far as it can be made ready on any thread.
pub enum Surface<'a> {
    Packed(PackedMesh),
    Arrays(Cow<'a, Mesh>),
}

impl<'a> Surface<'a> {
    /// `None` if it has no triangles.
    pub fn new(mesh: Cow<'a, Mesh>) -> Option<Self> {
        (!mesh.indices.is_empty()).then(|| PackedMesh::new(&mesh).map_or(Self::Arrays(mesh), Self::Packed))
    }

    pub fn into_owned(self) -> Surface<'static> {
        match self {
            Self::Packed(packed) => Surface::Packed(packed),
            Self::Arrays(mesh) => Surface::Arrays(Cow::Owned(mesh.into_owned())),
        }
    }
}

pub struct ServerMesh(Rid);

impl ServerMesh {
    /// Leaves out any surface that has no triangles.
    pub fn new<'a>(surfaces: impl IntoIterator<Item = (&'a Mesh, Rid)>) -> Self {
        let mesh = Self(RenderingServer::singleton().mesh_create());
        mesh.replace(surfaces);
        mesh
    }

    pub fn packed(mesh: &PackedMesh, material: Rid) -> Self {
        Self::of_surface(&mesh.to_surface(), material)
    }

    /// A copy of one surface of another mesh, with its levels of detail.
    pub fn copied(mesh: Rid, surface: i32, material: Rid) -> Self {
        Self::of_surface(&RenderingServer::singleton().mesh_get_surface(mesh, surface), material)
    }

    fn of_surface(surface: &VarDictionary, material: Rid) -> Self {
        let mut server = RenderingServer::singleton();
        let rid = server.mesh_create();
        server.mesh_add_surface(rid, surface);
        server.mesh_surface_set_material(rid, 0, material);
        Self(rid)
    }

    pub fn of_surfaces<'a>(surfaces: impl IntoIterator<Item = (Surface<'a>, Rid)>) -> Self {
        let mesh = Self(RenderingServer::singleton().mesh_create());
        mesh.fill(surfaces);
        mesh
    }

    pub fn replace<'a>(&self, surfaces: impl IntoIterator<Item = (&'a Mesh, Rid)>) {
        RenderingServer::singleton().mesh_clear(self.0);
        self.fill(
            surfaces
                .into_iter()
                .filter_map(|(mesh, material)| Some((Surface::new(Cow::Borrowed(mesh))?, material))),
        );
    }

    fn fill<'a>(&self, surfaces: impl IntoIterator<Item = (Surface<'a>, Rid)>) {
        let (mut server, rid) = (RenderingServer::singleton(), self.0);
        for (index, (surface, material)) in (0..).zip(surfaces) {
            match surface {
                Surface::Packed(packed) => server.mesh_add_surface(rid, &packed.to_surface()),
                Surface::Arrays(mesh) => {
                    server.mesh_add_surface_from_arrays(rid, PrimitiveType::TRIANGLES, &arrays_of(&mesh))
                }
            }
            server.mesh_surface_set_material(rid, index, material);
        }
    }

    /// Of its first surface: all the positions, and then each vertex's folded normal and tangent.
    pub fn move_vertices(&self, bytes: &PackedByteArray) {
        RenderingServer::singleton().mesh_surface_update_vertex_region(self.0, 0, 0, bytes);
    }

    pub fn set_bounds(&self, [low, high]: [Vec3; 2]) {
        RenderingServer::singleton()
            .mesh_set_custom_aabb(self.0, Aabb::new(low.to_engine(), (high - low).to_engine()));
    }

    /// From pairs of points.
    pub fn of_lines<'a>(surfaces: impl Iterator<Item = (&'a [Vec3], Rid)>) -> Self {
        let mut server = RenderingServer::singleton();
        let rid = server.mesh_create();
        for (index, (points, material)) in (0..).zip(surfaces.filter(|(points, _)| !points.is_empty())) {
            server.mesh_add_surface_from_arrays(rid, PrimitiveType::LINES, &arrays_with(points));
            server.mesh_surface_set_material(rid, index, material);
        }
        Self(rid)
    }

    pub fn rid(&self) -> Rid {
        self.0
    }
}

fn arrays_with(positions: &[Vec3]) -> VarArray {
    let mut arrays = VarArray::new();
    arrays.resize(ArrayType::ENUMERATOR_COUNT, &Variant::nil());
    arrays.set(ArrayType::VERTEX.to_index(), &positions.to_engine().to_variant());
    arrays
}

pub fn arrays_of(mesh: &Mesh) -> VarArray {
    let mut arrays = arrays_with(&mesh.positions);
    arrays.set(ArrayType::NORMAL.to_index(), &mesh.normals.to_engine().to_variant());
    arrays.set(ArrayType::INDEX.to_index(), &PackedInt32Array::from(mesh.indices.as_slice()).to_variant());
    for (kind, uvs) in [(ArrayType::TEX_UV, &mesh.uvs), (ArrayType::TEX_UV2, &mesh.second_uvs)] {
        if !uvs.is_empty() {
            arrays.set(kind.to_index(), &uvs.to_engine().to_variant());
        }
    }
    if !mesh.tangents.is_empty() {
        let floats: Vec<f32> =
            mesh.tangents.iter().flat_map(|tangent| tangent.extend(1.0).to_array()).collect();
        arrays.set(ArrayType::TANGENT.to_index(), &PackedFloat32Array::from(floats).to_variant());
    }
    if !mesh.colours.is_empty() {
        let colours = packed(&mesh.colours, |&[r, g, b, a]| Color { r, g, b, a });
        arrays.set(ArrayType::COLOR.to_index(), &colours.to_variant());
    }
    arrays
}

impl Drop for ServerMesh {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.0);
    }
}

pub struct Occluder(Rid);

impl Occluder {
    /// `None` in an engine that was built without occlusion culling.
    pub fn new(corners: &PackedVector3Array, indices: &PackedInt32Array) -> Option<Self> {
        let mut server = RenderingServer::singleton();
        let rid = Some(server.occluder_create()).filter(Rid::is_valid)?;
        server.occluder_set_mesh(rid, corners, indices);
        Some(Self(rid))
    }

    pub fn rid(&self) -> Rid {
        self.0
    }
}

impl Drop for Occluder {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.0);
    }
}

/// A mesh, a MultiMesh or an occluder on show in a world. Drop it before what it shows.
pub struct Instance(Rid);

impl Instance {
    pub fn new(world: &World, base: Rid, transform: Transform3D, visible: bool) -> Self {
        let instance = Self(RenderingServer::singleton().instance_create2(base, world.scenario()));
        instance.set_transform(transform);
        instance.set_visible(visible);
        instance
    }

    pub fn rid(&self) -> Rid {
        self.0
    }

    pub fn set_transform(&self, transform: Transform3D) {
        RenderingServer::singleton().instance_set_transform(self.0, transform);
    }

    pub fn without_shadow(self) -> Self {
        self.set_shadow(ShadowCastingSetting::OFF);
        self
    }

    pub fn set_shadow(&self, setting: ShadowCastingSetting) {
        RenderingServer::singleton().instance_geometry_set_cast_shadows_setting(self.0, setting);
    }

    pub fn set_visible(&self, visible: bool) {
        RenderingServer::singleton().instance_set_visible(self.0, visible);
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.0);
    }
}
