//! Reads a user's scene into a rig, the meshes that are bound to that, and its animations. The scene never enters the tree.

use glam::Affine3A;
use godot::classes::{AnimationMixer, BoneAttachment3D, Material, Mesh, MeshInstance3D, Skeleton3D};
use godot::prelude::*;
use loam_core::animation::{Bone, Rig};
use rustc_hash::FxHashMap;

use super::animations::{Animations, Target};
use crate::support::convert::ToCore;
use crate::support::packed_scene::instantiate;

/// Three texels of each have to fit in the width that every GPU allows a texture.
const MAX_BONES: usize = 682;
const MAX_SURFACES: usize = 256;

/// One mesh of the scene.
pub(super) struct Part {
    pub mesh: Gd<Mesh>,
    /// One for each surface.
    pub materials: Vec<Option<Gd<Material>>>,
    /// The rig's bone for each of its skin's, and the one for a surface that has no weights.
    pub skin: Vec<usize>,
    pub own: usize,
}

#[derive(Default)]
pub(super) struct Model {
    pub rig: Rig,
    pub parts: Vec<Part>,
    pub animations: Animations,
}

#[derive(Default)]
struct Reader {
    rig: Rig,
    /// By node, and by the index of a bone in that or -1.
    joints: FxHashMap<(InstanceId, i32), usize>,
    meshes: Vec<(Gd<MeshInstance3D>, usize)>,
    mixers: Vec<Gd<AnimationMixer>>,
}

impl Model {
    pub fn read(scene: &Gd<PackedScene>) -> Result<Self, String> {
        let root = instantiate(scene)?;
        // As when a scene is placed by hand, its root's own position does not count.
        root.clone().try_cast::<Node3D>().into_iter().for_each(|mut root| root.set_position(Vector3::ZERO));
        let mut reader = Reader::default();
        reader.add(&root, None, true);
        let parts: Vec<_> = std::mem::take(&mut reader.meshes)
            .iter()
            .filter_map(|(node, joint)| reader.part(node, *joint))
            .collect();
        let mut animations = Animations::default();
        reader.mixers.iter().for_each(|mixer| animations.add(mixer, |node, bone| reader.target(node, bone)));
        root.free();
        let (surfaces, bones) =
            (parts.iter().map(|it| it.materials.len()).sum::<usize>(), reader.rig.bones.len());
        if surfaces == 0 {
            Err("the scene has no visible MeshInstance3D".into())
        } else if surfaces > MAX_SURFACES || bones > MAX_BONES {
            Err(format!(
                "the scene has {surfaces} surfaces and {bones} bones, and the limits are {MAX_SURFACES} and {MAX_BONES}"
            ))
        } else {
            Ok(Self { rig: reader.rig, parts, animations })
        }
    }
}

impl Reader {
    fn add(&mut self, node: &Gd<Node>, mut joint: Option<usize>, mut is_visible: bool) {
        if let Ok(node) = node.clone().try_cast::<Node3D>() {
            let bone = node.clone().try_cast::<BoneAttachment3D>().ok().and_then(|it| self.bone_of(&it));
            let own = bone.unwrap_or_else(|| self.rig.add_joint(joint, node.get_transform().to_core()));
            self.joints.insert((node.instance_id(), -1), own);
            (joint, is_visible) =
                (Some(own), is_visible && node.is_visible() && node.get_transform().is_finite());
        }
        match_class! { node.clone(),
            it @ Skeleton3D => it.get_parentless_bones().as_slice().iter().for_each(|&bone| self.add_bone(&it, bone, joint)),
            it @ MeshInstance3D => self.meshes.extend(joint.filter(|_| is_visible).map(|joint| (it, joint))),
            it @ AnimationMixer => self.mixers.push(it),
            _ => {},
        }
        node.get_children().iter_shared().for_each(|child| self.add(&child, joint, is_visible));
    }

    fn add_bone(&mut self, skeleton: &Gd<Skeleton3D>, bone: i32, parent: Option<usize>) {
        let joint = self.rig.add_joint(parent, skeleton.get_bone_pose(bone).to_core());
        self.joints.insert((skeleton.instance_id(), bone), joint);
        skeleton
            .get_bone_children(bone)
            .as_slice()
            .iter()
            .for_each(|&child| self.add_bone(skeleton, child, Some(joint)));
    }

    fn bone_of(&self, attachment: &Gd<BoneAttachment3D>) -> Option<usize> {
        let outside = attachment.get_use_external_skeleton().then(|| attachment.get_external_skeleton());
        let skeleton = attachment.try_get_node_as::<Skeleton3D>(&outside.unwrap_or_else(|| "..".into()))?;
        self.joint_in(&skeleton, skeleton.find_bone(&attachment.get_bone_name()))
    }

    fn joint_in(&self, skeleton: &Gd<Skeleton3D>, bone: i32) -> Option<usize> {
        self.joints.get(&(skeleton.instance_id(), bone)).copied().filter(|_| bone >= 0)
    }

    /// What a track moves: a node, or one of its bones by name.
    fn target(&self, node: &Gd<Node>, bone: Option<&str>) -> Option<Target> {
        match bone.zip(node.clone().try_cast::<Skeleton3D>().ok()) {
            Some((name, it)) => Some(Target {
                joint: self.joint_in(&it, it.find_bone(name))?,
                motion_scale: it.get_motion_scale(),
            }),
            None => Some(Target { joint: *self.joints.get(&(node.instance_id(), -1))?, motion_scale: 1.0 }),
        }
    }

    fn part(&mut self, node: &Gd<MeshInstance3D>, joint: usize) -> Option<Part> {
        let mesh = node.get_mesh().filter(|_| node.get_visibility_range_begin() == 0.0)?;
        let materials =
            (0..mesh.get_surface_count()).map(|surface| node.get_active_material(surface)).collect();
        let (skin, path) = (node.get_skin(), node.get_skeleton_path());
        let skeleton = (!path.is_empty()).then(|| node.try_get_node_as::<Skeleton3D>(&path)).flatten();
        let mut bones = Vec::new();
        if let Some((skeleton, skin)) = skeleton
            .and_then(|mut it| Some((it.clone(), skin.or_else(|| it.create_skin_from_rest_transforms())?)))
        {
            for bind in 0..skin.get_bind_count() {
                let name = skin.get_bind_name(bind);
                let bone = if name.is_empty() {
                    skin.get_bind_bone(bind)
                } else {
                    skeleton.find_bone(&GString::from(&name))
                };
                let joint = self.joint_in(&skeleton, bone).unwrap_or(joint);
                bones.push(self.rig.add_bone(Bone { joint, bind: skin.get_bind_pose(bind).to_core() }));
            }
        }
        Some(Part {
            mesh,
            materials,
            skin: bones,
            own: self.rig.add_bone(Bone { joint, bind: Affine3A::IDENTITY }),
        })
    }
}
