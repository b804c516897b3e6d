//! Everything in a model that can move, whether it is a bone or a node, and what its meshes are bound to.

use glam::{Affine3A, Quat, Vec3};

/// A joint's place in its parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub scale: Vec3,
    pub rotation: Quat,
    pub position: Vec3,
}

pub struct Joint {
    /// It comes earlier in the list.
    pub parent: Option<usize>,
    pub rest: Pose,
}

/// What a vertex follows.
#[derive(Clone, Copy, PartialEq)]
pub struct Bone {
    pub joint: usize,
    /// From the mesh's space to the joint's.
    pub bind: Affine3A,
}

#[derive(Default)]
pub struct Rig {
    pub joints: Vec<Joint>,
    pub bones: Vec<Bone>,
}

impl From<Affine3A> for Pose {
    fn from(transform: Affine3A) -> Self {
        let (scale, rotation, position) = transform.to_scale_rotation_translation();
        Self {
            scale,
            rotation: if rotation.is_finite() { rotation.normalize() } else { Quat::IDENTITY },
            position,
        }
    }
}

impl Rig {
    pub fn add_joint(&mut self, parent: Option<usize>, rest: Affine3A) -> usize {
        self.joints.push(Joint { parent, rest: rest.into() });
        self.joints.len() - 1
    }

    /// Gives its index. Meshes that have the same one share it.
    pub fn add_bone(&mut self, bone: Bone) -> usize {
        self.bones.iter().position(|it| *it == bone).unwrap_or_else(|| {
            self.bones.push(bone);
            self.bones.len() - 1
        })
    }

    pub fn rest(&self) -> Vec<Pose> {
        self.joints.iter().map(|it| it.rest).collect()
    }

    /// Where each joint is in the model.
    pub fn place(&self, poses: &[Pose]) -> Vec<Affine3A> {
        let mut places: Vec<Affine3A> = Vec::with_capacity(poses.len());
        for (joint, pose) in self.joints.iter().zip(poses) {
            let own = Affine3A::from_scale_rotation_translation(pose.scale, pose.rotation, pose.position);
            places.push(joint.parent.map_or(own, |parent| places[parent] * own));
        }
        places
    }
}
