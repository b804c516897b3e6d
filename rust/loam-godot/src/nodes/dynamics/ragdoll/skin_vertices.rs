//! A skeleton at rest, with the vertices that each bone moves.

use glam::{Affine3A, Vec3};
use godot::classes::mesh::ArrayType;
use godot::classes::{BoneAttachment3D, MeshInstance3D, Skeleton3D};
use godot::obj::IndexEnum;
use godot::prelude::*;
use loam_core::dynamics::Bone;

use crate::support::convert::{ToCore, lineage};

/// Each bone's rest, turned and scaled as the skeleton is in the world, about the skeleton's origin.
pub fn rests_of(skeleton: &Gd<Skeleton3D>) -> Vec<Affine3A> {
    let space = Transform3D::new(skeleton.get_global_basis(), Vector3::ZERO);
    (0..skeleton.get_bone_count())
        .map(|bone| (space * skeleton.get_bone_global_rest(bone)).to_core())
        .collect()
}

/// Meshes on attachments count only if none is skinned, since they are then more likely a sword than an arm.
pub fn bones_of(skeleton: &Gd<Skeleton3D>, rests: &[Affine3A]) -> Vec<Bone> {
    let top = skeleton.get_parent().unwrap_or_else(|| skeleton.clone().upcast());
    let meshes = top.find_children_ex("*").type_("MeshInstance3D").owned(false).done();
    let meshes: Vec<_> = meshes.iter_shared().map(Gd::cast::<MeshInstance3D>).collect();
    let mut skin_points: Vec<_> =
        meshes.iter().filter_map(|mesh| skinned(mesh, skeleton)).flatten().collect();
    if skin_points.is_empty() {
        skin_points.extend(meshes.iter().filter_map(|mesh| attached(mesh, skeleton)).flatten());
    }
    let bone = |(index, rest): (i32, &Affine3A)| Bone {
        name: skeleton.get_bone_name(index).to_string(),
        parent: skeleton.get_bone_parent(index).try_into().ok(),
        head: rest.translation.into(),
        skin_points: Vec::new(),
    };
    let mut bones: Vec<_> = (0..).zip(rests).map(bone).collect();
    for (index, point) in
        skin_points.into_iter().filter(|(index, point)| *index < rests.len() && point.is_finite())
    {
        bones[index].skin_points.push(rests[index].transform_point3(point));
    }
    bones
}

fn surfaces_of(node: &Gd<MeshInstance3D>) -> impl Iterator<Item = AnyArray> {
    node.get_mesh().into_iter().flat_map(|mesh| {
        (0..mesh.get_surface_count()).map(move |index| mesh.surface_get_arrays(index).upcast_any_array())
    })
}

fn read<T: FromGodot + Default>(surface: &AnyArray, kind: ArrayType) -> T {
    surface.get(kind.to_index()).and_then(|array| array.try_to().ok()).unwrap_or_default()
}

/// Each vertex with the bone that moves it most, in that bone's space.
fn skinned(node: &Gd<MeshInstance3D>, skeleton: &Gd<Skeleton3D>) -> Option<Vec<(usize, Vec3)>> {
    node.get_node_or_null(&node.get_skeleton_path())
        .filter(|it| it.instance_id() == skeleton.instance_id())?;
    let skin = node.get_skin().or_else(|| skeleton.clone().create_skin_from_rest_transforms())?;
    let bind = |index: i32| {
        let name = GString::from(&skin.get_bind_name(index));
        let bone = if name.is_empty() { skin.get_bind_bone(index) } else { skeleton.find_bone(&name) };
        (bone as usize, skin.get_bind_pose(index).to_core())
    };
    let (binds, mut skin_points): (Vec<_>, _) = ((0..skin.get_bind_count()).map(bind).collect(), Vec::new());
    for surface in surfaces_of(node) {
        let points = read::<PackedVector3Array>(&surface, ArrayType::VERTEX).to_core();
        let (slots, weights): (PackedInt32Array, PackedFloat32Array) =
            (read(&surface, ArrayType::BONES), read(&surface, ArrayType::WEIGHTS));
        let width = (slots.len() / points.len().max(1)).max(1);
        let vertices =
            points.into_iter().zip(slots.as_slice().chunks(width).zip(weights.as_slice().chunks(width)));
        skin_points.extend(vertices.filter_map(|(point, (slots, weights))| {
            let (slot, _) = slots.iter().zip(weights).max_by(|a, b| a.1.total_cmp(b.1))?;
            binds.get(*slot as usize).map(|(bone, pose)| (*bone, pose.transform_point3(point)))
        }));
    }
    Some(skin_points)
}

fn attached(node: &Gd<MeshInstance3D>, skeleton: &Gd<Skeleton3D>) -> Option<Vec<(usize, Vec3)>> {
    let socket = lineage(node.get_parent()).find_map(|it| it.try_cast::<BoneAttachment3D>().ok())?;
    socket.get_skeleton().filter(|it| it == skeleton)?;
    let place = socket.get_global_transform().to_core().inverse() * node.get_global_transform().to_core();
    let points =
        surfaces_of(node).flat_map(|it| read::<PackedVector3Array>(&it, ArrayType::VERTEX).to_core());
    Some(points.map(|point| (socket.get_bone_idx() as usize, place.transform_point3(point))).collect())
}
