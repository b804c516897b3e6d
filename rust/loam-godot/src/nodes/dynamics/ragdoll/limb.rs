//! One bone's rigid body, and the joint to the limb above it.

use std::cell::Cell;

use glam::{Affine3A, Mat3, Quat, Vec3};
use godot::classes::physics_server_3d::{
    BodyParameter, ConeTwistJointParam, G6dofJointAxisFlag, G6dofJointAxisParam,
};
use godot::classes::rigid_body_3d::CenterOfMassMode;
use godot::classes::{CollisionShape3D, ConvexPolygonShape3D, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;
use loam_core::base::Vector;
use loam_core::dynamics::{Hinge, LimbPlan, Motion, Span};
use loam_core::geometry::unstretched;

use super::LoamRagdoll3D;
use crate::support::convert::{ToCore, ToEngine, node_of};
use crate::support::motion::{motion_of, set_motion};
use crate::support::runtime;

/// If this is a limb.
pub fn ragdoll_of(node: InstanceId) -> Option<Gd<LoamRagdoll3D>> {
    node_of(runtime::simulation(|sim| sim.entities.limbs.get(&node.to_core()).copied())?)
}

/// The instance ids of each ragdoll's limbs, with its carrier's.
pub struct Limbs(Vec<Vec<u64>>);

impl Limbs {
    pub fn of(ragdolls: impl Iterator<Item = Gd<LoamRagdoll3D>>) -> Self {
        let ids = |ragdoll: Gd<LoamRagdoll3D>| {
            let ragdoll = ragdoll.bind();
            let frame = ragdoll.frame.as_ref()?;
            let limbs = frame.limbs.iter().map(|limb| limb.node.instance_id_unchecked());
            Some(
                limbs
                    .chain(frame.carrier.as_ref().map(Gd::instance_id_unchecked))
                    .map(|id| id.to_core())
                    .collect(),
            )
        };
        Self(ragdolls.filter_map(ids).collect())
    }

    /// Those of the ragdoll that a body is part of.
    pub fn beside(&self, body: u64) -> impl Iterator<Item = u64> {
        self.0.iter().filter(move |ids| ids.contains(&body)).flatten().copied()
    }
}

pub struct Limb {
    pub node: Gd<RigidBody3D>,
    pub bone: i32,
    pub name: String,
    /// The index of the limb above, and the joint's frame in that and in this.
    pub socket: Option<(usize, [Affine3A; 2])>,
    pub reach: f32,
    gyration: f32,
    grip: f32,
    /// A knee or an elbow has a hinge, and any other limb a cone.
    span: Cell<Span>,
    hinge: Cell<Option<Hinge>>,
    /// Its pose on the last tick, and on this one.
    pub shown: [Affine3A; 2],
}

/// A bone's rest without its scale, which is the space of its limb.
pub fn space_of(rest: Affine3A) -> Affine3A {
    unstretched(rest).unwrap_or(Affine3A::from_translation(rest.translation.into()))
}

pub fn shape_of(plan: &LimbPlan, rests: &[Affine3A]) -> Gd<ConvexPolygonShape3D> {
    let (mut shape, inward) = (ConvexPolygonShape3D::new_gd(), space_of(rests[plan.bone]).inverse());
    let corners: Vec<_> = plan.corners.iter().map(|&corner| inward.transform_point3(corner)).collect();
    shape.set_points(&corners.to_engine());
    shape
}

impl Limb {
    /// It is not in the tree yet.
    pub fn new(
        plan: &LimbPlan,
        all: &[LimbPlan],
        rests: &[Affine3A],
        name: &str,
        ragdoll: InstanceId,
    ) -> Self {
        let (mut node, mut holder, space) =
            (RigidBody3D::new_alloc(), CollisionShape3D::new_alloc(), space_of(rests[plan.bone]));
        holder.set_shape(&shape_of(plan, rests));
        node.add_child(&holder);
        node.set_name(&StringName::from(&GString::from(name).validate_node_name()));
        node.set_as_top_level(true);
        node.set_use_continuous_collision_detection(true);
        node.set_angular_damp(1.5);
        node.set_center_of_mass_mode(CenterOfMassMode::CUSTOM);
        node.set_center_of_mass(space.inverse().transform_point3(plan.centre).to_engine());
        runtime::simulation(|sim| sim.entities.limbs.insert(node.instance_id().to_core(), ragdoll.to_core()));
        let head = Vec3::from(space.translation);
        let along = (plan.centre - head).normalize_or(Vec3::Y);
        let turn = match plan.hinge {
            Some(Hinge { towards, .. }) => {
                Quat::from_mat3(&Mat3::from_cols(along, towards, along.cross(towards))).normalize()
            }
            None => Quat::from_rotation_arc(Vec3::X, along),
        };
        let frame = Affine3A::from_rotation_translation(turn, head);
        let socket = plan
            .parent
            .map(|above| (above, [space_of(rests[all[above].bone]), space].map(|it| it.inverse() * frame)));
        let (bone, name, span) = (plan.bone as i32, name.into(), Cell::default());
        Self {
            node,
            bone,
            name,
            socket,
            reach: plan.reach(),
            gyration: plan.gyration,
            grip: f32::NAN,
            span,
            hinge: Cell::new(plan.hinge),
            shown: [space; 2],
        }
    }

    pub fn configure(&mut self, mass: f32, [layer, mask]: [u32; 2]) {
        self.node.set_mass(mass);
        self.node.set_inertia(Vector3::ONE * mass * self.gyration);
        self.node.set_collision_layer(layer);
        self.node.set_collision_mask(mask);
    }

    pub fn set_grip(&mut self, grip: f32) {
        if std::mem::replace(&mut self.grip, grip) != grip {
            PhysicsServer3D::singleton().body_set_param(
                self.node.get_rid(),
                BodyParameter::FRICTION,
                &grip.to_variant(),
            );
        }
    }

    /// At once, and at rest.
    pub fn put(&mut self, pose: Affine3A) {
        let Transform3D { basis, origin } = pose.to_engine();
        let transform =
            [basis.col_a(), basis.col_b(), basis.col_c(), origin].map(|it| Vector::new(it.to_core()));
        self.restore(&Motion { transform, ..Motion::default() });
    }

    pub fn save(&self) -> Option<(String, Motion)> {
        Some((
            self.name.clone(),
            motion_of(&self.node.is_instance_valid().then(|| self.node.clone().upcast())?)?,
        ))
    }

    pub fn restore(&mut self, motion: &Motion) {
        set_motion(&self.node.clone().upcast(), motion);
        self.shown = [self.node.get_transform().to_core(); 2];
    }

    pub fn join(&self, limbs: &[Self]) -> Option<Joint> {
        let ((above, [outer, inner]), mut server) = (self.socket?, PhysicsServer3D::singleton());
        let joint = Joint(server.joint_create());
        let (upper, lower) = (limbs[above].node.get_rid(), self.node.get_rid());
        if let Some(hinge) = self.hinge.get() {
            // Godot's own hinge has no play, which the twist of an animated forearm needs.
            server.joint_make_generic_6dof(joint.0, upper, outer.to_engine(), lower, inner.to_engine());
            joint.limit_hinge(hinge);
        } else {
            server.joint_make_cone_twist(joint.0, upper, outer.to_engine(), lower, inner.to_engine());
            joint.limit(self.span.get());
        }
        Some(joint)
    }

    /// Widens the joint to let the limb take the pose that it has among `goals`.
    pub fn admit(&self, joint: &Joint, goal: Affine3A, goals: &[[Affine3A; 2]]) {
        let (Some((above, [outer, inner])), mut span) = (self.socket, self.span.get()) else { return };
        let bend = (goals[above][1] * outer).matrix3.transpose() * (goal * inner).matrix3;
        if let Some(mut hinge) = self.hinge.get() {
            if hinge.admit(Quat::from_mat3a(&bend)) {
                self.hinge.set(Some(hinge));
                joint.limit_hinge(hinge);
            }
        } else if span.admit(Quat::from_mat3a(&bend)) {
            self.span.set(span);
            joint.limit(span);
        }
    }
}

impl Drop for Limb {
    fn drop(&mut self) {
        runtime::simulation(|sim| sim.despawn(self.node.instance_id_unchecked().to_core()));
    }
}

/// It must go before either of its bodies.
pub struct Joint(Rid);

impl Joint {
    /// Godot measures these angles clockwise.
    fn limit_hinge(&self, Hinge { limits: [low, high], .. }: Hinge) {
        let mut server = PhysicsServer3D::singleton();
        for (index, axis) in [Vector3Axis::X, Vector3Axis::Y, Vector3Axis::Z].into_iter().enumerate() {
            server.generic_6dof_joint_set_param(
                self.0,
                axis,
                G6dofJointAxisParam::ANGULAR_LOWER_LIMIT,
                -high[index],
            );
            server.generic_6dof_joint_set_param(
                self.0,
                axis,
                G6dofJointAxisParam::ANGULAR_UPPER_LIMIT,
                -low[index],
            );
            for flag in [G6dofJointAxisFlag::ENABLE_LINEAR_LIMIT, G6dofJointAxisFlag::ENABLE_ANGULAR_LIMIT] {
                server.generic_6dof_joint_set_flag(self.0, axis, flag, true);
            }
        }
    }

    fn limit(&self, span: Span) {
        let mut server = PhysicsServer3D::singleton();
        server.cone_twist_joint_set_param(self.0, ConeTwistJointParam::SWING_SPAN, span.swing);
        server.cone_twist_joint_set_param(self.0, ConeTwistJointParam::TWIST_SPAN, span.twist);
    }
}

impl Drop for Joint {
    fn drop(&mut self) {
        PhysicsServer3D::singleton().free_rid(self.0);
    }
}
