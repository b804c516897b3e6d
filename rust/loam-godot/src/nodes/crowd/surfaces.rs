//! A model's meshes as the crowd's shader takes them: one surface for each material, with each vertex's bones and weights in its
//! custom data, at several levels of detail.

use glam::{Affine3A, Vec3};
use godot::classes::base_material_3d::Flags;
use godot::classes::mesh::{ArrayCustomFormat, ArrayFormat, ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, BaseMaterial3D, ImporterMesh, Material, ShaderMaterial, StandardMaterial3D};
use godot::obj::{EngineBitfield, IndexEnum};
use godot::prelude::*;

use super::model::{Model, Part};
use crate::support::convert::ToCore;
use crate::support::standard_material;

/// How far each level of detail may stray from the whole mesh, as a share of the model's size.
pub(super) const ERRORS: [f32; 4] = [0.0, 0.008, 0.02, 0.06];

pub(super) struct Surfaces {
    /// One for each of the [`ERRORS`].
    pub levels: Vec<Gd<ArrayMesh>>,
    pub materials: Vec<Gd<ShaderMaterial>>,
    /// How far the model reaches from its origin at rest, in metres.
    pub size: f32,
}

/// All that has one material.
#[derive(Default)]
struct Merged {
    material: Option<Gd<Material>>,
    positions: Vec<Vector3>,
    normals: Vec<Vector3>,
    tangents: Vec<f32>,
    uvs: Vec<Vector2>,
    colours: Vec<Color>,
    bones: Vec<f32>,
    weights: Vec<f32>,
    /// For each surface that went into it: its triangles at each of its own levels, with how far that strays in metres.
    triangles: Vec<Vec<(f32, Vec<i32>)>>,
    size: f32,
}

impl Surfaces {
    /// `material` takes the place of the model's own.
    pub fn new(model: &Model, material: Option<&Gd<Material>>) -> Self {
        let places = model.rig.place(&model.rig.rest());
        let rests: Vec<_> = model.rig.bones.iter().map(|it| places[it.joint] * it.bind).collect();
        let mut all: Vec<Merged> = Vec::new();
        for (part, (surface, own)) in
            model.parts.iter().flat_map(|part| (0..).zip(&part.materials).map(move |it| (part, it)))
        {
            let material = material.or(own.as_ref()).cloned();
            let index = all.iter().position(|it| it.material == material).unwrap_or_else(|| {
                all.push(Merged { material, ..Merged::default() });
                all.len() - 1
            });
            all[index].add(part, surface, &rests);
        }
        all.retain(|it| !it.triangles.is_empty());
        let size = all.iter().map(|it| it.size).fold(0.0, f32::max);
        let materials: Vec<_> = all.iter().map(|it| animated(it.material.as_ref())).collect();
        let level = |error: f32| {
            let mut mesh = ArrayMesh::new_gd();
            all.iter()
                .zip(&materials)
                .for_each(|(merged, material)| merged.add_to(&mut mesh, error * size, material));
            mesh
        };
        Self { levels: ERRORS.map(level).into(), materials, size }
    }
}

fn animated(material: Option<&Gd<Material>>) -> Gd<ShaderMaterial> {
    let shader = material.and_then(|it| it.clone().try_cast::<ShaderMaterial>().ok());
    shader.map(|it| it.duplicate_resource()).unwrap_or_else(|| {
        let own = material.and_then(|it| it.clone().try_cast::<BaseMaterial3D>().ok());
        standard_material::nearest_copy(
            "crowd",
            &own.unwrap_or_else(|| StandardMaterial3D::new_gd().upcast()),
        )
    })
}

/// One of a surface's arrays, made up to its length.
fn list<T: godot::meta::PackedElement>(
    arrays: &VarArray,
    kind: ArrayType,
    length: usize,
    filler: &[T],
) -> Vec<T> {
    let own = arrays.at(kind.to_index()).try_to::<PackedArray<T>>().ok().filter(|it| it.len() == length);
    own.map_or_else(|| filler.iter().cycle().take(length).cloned().collect(), |it| it.to_vec())
}

impl Merged {
    /// `rests` has each bone's transform at rest.
    fn add(&mut self, part: &Part, surface: i32, rests: &[Affine3A]) -> Option<()> {
        let is_triangles =
            |it: Gd<ArrayMesh>| it.surface_get_primitive_type(surface) == PrimitiveType::TRIANGLES;
        part.mesh.clone().try_cast().ok().is_none_or(is_triangles).then_some(())?;
        let (arrays, levels) = simplify(&part.mesh.surface_get_arrays(surface))?;
        let positions = arrays.at(ArrayType::VERTEX.to_index()).try_to::<PackedVector3Array>().ok()?;
        let (first, count) = (self.positions.len(), positions.len());
        self.positions.extend(positions.as_slice());
        self.normals.extend(list(&arrays, ArrayType::NORMAL, count, &[Vector3::UP]));
        self.tangents.extend(list(&arrays, ArrayType::TANGENT, 4 * count, &[1.0, 0.0, 0.0, 1.0]));
        self.uvs.extend(list(&arrays, ArrayType::TEX_UV, count, &[Vector2::ZERO]));
        let colours = list(&arrays, ArrayType::COLOR, count, &[Color::WHITE]);
        let standard = self.material.clone().and_then(|it| it.try_cast::<BaseMaterial3D>().ok());
        match standard.map(|it| {
            [Flags::ALBEDO_FROM_VERTEX_COLOR, Flags::SRGB_VERTEX_COLOR].map(|flag| it.get_flag(flag))
        }) {
            Some([true, false]) => self.colours.extend(colours.into_iter().map(Color::linear_to_srgb)),
            Some([false, _]) => self.colours.resize(first + count, Color::WHITE),
            _ => self.colours.extend(colours),
        }
        self.add_weights(part, &arrays, count);
        let rest = |vertex: usize| rests[self.bones[4 * vertex] as usize];
        let reach = |vertex: usize| rest(vertex).transform_point3(self.positions[vertex].to_core()).length();
        self.size = (first..first + count).map(reach).fold(self.size, f32::max);
        let scale = rest(first).transform_vector3(Vec3::ONE.normalize()).length();
        let shifted = |(error, indices): (f32, PackedInt32Array)| {
            (error * scale, indices.as_slice().iter().map(|it| it + first as i32).collect())
        };
        self.triangles.push(levels.into_iter().map(shifted).collect());
        Some(())
    }

    /// Each vertex keeps its four strongest.
    fn add_weights(&mut self, part: &Part, arrays: &VarArray, count: usize) {
        let bones = arrays.at(ArrayType::BONES.to_index()).try_to::<PackedInt32Array>().unwrap_or_default();
        let (weights, each) =
            (list(arrays, ArrayType::WEIGHTS, bones.len(), &[0.0_f32]), bones.len() / count);
        for vertex in 0..count {
            let bound =
                |at: usize| Some((*part.skin.get(bones[at] as usize)?, weights[at])).filter(|it| it.1 > 0.0);
            let mut own: Vec<_> = (vertex * each..(vertex + 1) * each).filter_map(bound).collect();
            own.extend(own.is_empty().then_some((part.own, 1.0)));
            own.sort_by(|a, b| b.1.total_cmp(&a.1));
            own.resize(4, (0, 0.0));
            let total: f32 = own.iter().map(|it| it.1).sum();
            self.bones.extend(own.iter().map(|it| it.0 as f32));
            self.weights.extend(own.iter().map(|it| it.1 / total));
        }
    }

    fn add_to(&self, mesh: &mut Gd<ArrayMesh>, error: f32, material: &Gd<ShaderMaterial>) {
        let coarsest = self.triangles.iter().filter_map(|levels| levels.iter().rfind(|it| it.0 <= error));
        let mut arrays = VarArray::new();
        arrays.resize(ArrayType::ENUMERATOR_COUNT, &Variant::nil());
        for (kind, list) in [
            (ArrayType::VERTEX, PackedArray::from(&self.positions[..]).to_variant()),
            (ArrayType::NORMAL, PackedArray::from(&self.normals[..]).to_variant()),
            (ArrayType::TANGENT, PackedArray::from(&self.tangents[..]).to_variant()),
            (ArrayType::TEX_UV, PackedArray::from(&self.uvs[..]).to_variant()),
            (ArrayType::COLOR, PackedArray::from(&self.colours[..]).to_variant()),
            (ArrayType::CUSTOM0, PackedArray::from(&self.bones[..]).to_variant()),
            (ArrayType::CUSTOM1, PackedArray::from(&self.weights[..]).to_variant()),
            (
                ArrayType::INDEX,
                coarsest.flat_map(|it| it.1.iter().copied()).collect::<PackedInt32Array>().to_variant(),
            ),
        ] {
            arrays.set(kind.to_index(), &list);
        }
        let floats = ArrayCustomFormat::RGBA_FLOAT.ord() as u64;
        let format = floats << ArrayFormat::CUSTOM0_SHIFT.ord() | floats << ArrayFormat::CUSTOM1_SHIFT.ord();
        mesh.add_surface_from_arrays_ex(PrimitiveType::TRIANGLES, &arrays)
            .flags(ArrayFormat::from_ord(format))
            .done();
        let surface = mesh.get_surface_count() - 1;
        mesh.surface_set_material(surface, material);
    }
}

/// A surface's arrays, and its triangles at each level of detail that Godot's importer finds, with how far that strays.
fn simplify(arrays: &VarArray) -> Option<(VarArray, Vec<(f32, PackedInt32Array)>)> {
    let count = arrays
        .get(ArrayType::VERTEX.to_index())?
        .try_to::<PackedVector3Array>()
        .ok()
        .filter(|it| it.len() >= 3)?
        .len();
    let mut arrays = arrays.duplicate_shallow();
    if arrays.at(ArrayType::INDEX.to_index()).is_nil() {
        arrays
            .set(ArrayType::INDEX.to_index(), &(0..count as i32).collect::<PackedInt32Array>().to_variant());
    }
    let mut importer = ImporterMesh::new_gd();
    importer.add_surface(PrimitiveType::TRIANGLES, &arrays);
    importer.generate_lods(60.0, 25.0, &VarArray::new());
    let arrays = importer.get_surface_arrays(0);
    let whole = (0.0, arrays.at(ArrayType::INDEX.to_index()).try_to().ok()?);
    let levels = (0..importer.get_surface_lod_count(0))
        .map(|it| (importer.get_surface_lod_size(0, it).max(1e-6), importer.get_surface_lod_indices(0, it)));
    Some((arrays, std::iter::once(whole).chain(levels).collect()))
}
