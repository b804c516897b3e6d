//! All the limbs that were built for one skeleton, and their tick.

use std::cell::RefCell;
use std::rc::Rc;

use glam::{Affine3A, Vec3};
use godot::classes::{PhysicsBody3D, PhysicsRayQueryParameters3D, PhysicsServer3D, Skeleton3D};
use godot::prelude::*;
use loam_core::collision::Shape;
use loam_core::dynamics::{RagdollSprings, RagdollState, Reference, plan_limbs};

use super::limb::{Joint, Limb, space_of};
use super::skin_vertices::{bones_of, rests_of};
use crate::nodes::dynamics::Bodies;
use crate::nodes::movement::LoamCharacter3D;
use crate::support::convert::{ToCore, ToEngine, alive};
use crate::support::{Space, Subscription};

/// Ground counts as under it from this far below its lowest limb, in metres.
const FOOTING: f32 = 0.1;

/// It gets up on ground that is within this many metres under its hips.
const MAX_DROP: f32 = 1.0;

/// What its limbs were measured from. Another means new limbs.
#[derive(Clone, Copy)]
pub struct Build {
    skeleton: InstanceId,
    version: i64,
    scale: Vec3,
}

impl Build {
    pub fn of(skeleton: &Gd<Skeleton3D>) -> Self {
        let scale = skeleton.get_global_basis().get_scale().to_core();
        Self { skeleton: skeleton.instance_id(), version: skeleton.get_version() as i64, scale }
    }

    pub fn fits(&self, other: Self) -> bool {
        (self.skeleton, self.version) == (other.skeleton, other.version)
            && (self.scale / other.scale).abs_diff_eq(Vec3::ONE, 0.15)
    }
}

pub struct Frame {
    pub build: Build,
    /// Those above come first.
    pub limbs: Vec<Limb>,
    pub reference: Reference,
    /// One place for each limb. It is emptied as soon as any leaves the tree, since a joint must not outlive its bodies.
    joints: Rc<RefCell<Vec<Option<Joint>>>>,
    _exits: Vec<Subscription>,
    /// The body that it is part of, which its limbs pass through.
    pub carrier: Option<Gd<PhysicsBody3D>>,
    probe: Gd<PhysicsRayQueryParameters3D>,
}

fn poses_in(skeleton: &Gd<Skeleton3D>, limbs: &[Limb]) -> Vec<Affine3A> {
    limbs.iter().map(|limb| skeleton.get_bone_global_pose(limb.bone).to_core()).collect()
}

impl Frame {
    pub fn new(skeleton: &Gd<Skeleton3D>, ragdoll: InstanceId) -> Self {
        let rests = rests_of(skeleton);
        let bones = bones_of(skeleton, &rests);
        let plans = plan_limbs(&bones);
        let mut limbs: Vec<_> = plans
            .iter()
            .map(|plan| Limb::new(plan, &plans, &rests, &bones[plan.bone].name, ragdoll))
            .collect();
        let (reference, place) =
            (Reference::new(poses_in(skeleton, &limbs)), skeleton.get_global_transform().to_core());
        for (limb, pose) in limbs.iter_mut().zip(reference.poses()) {
            limb.shown = [space_of(place * *pose); 2];
            limb.node.set_transform(limb.shown[1].to_engine());
        }
        let joints = Rc::<RefCell<Vec<_>>>::default();
        let watch = |limb: &Limb| {
            let joints = joints.clone();
            Subscription::new(&limb.node, "tree_exiting", move |_| drop(joints.take()))
        };
        let (exits, probe) = (limbs.iter().map(watch).collect(), PhysicsRayQueryParameters3D::new_gd());
        Self { build: Build::of(skeleton), limbs, reference, joints, _exits: exits, carrier: None, probe }
    }

    pub fn is_whole(&self) -> bool {
        self.limbs.iter().all(|limb| limb.node.is_instance_valid())
    }

    pub fn is_joined(&self) -> bool {
        self.joints.borrow().len() == self.limbs.len()
    }

    /// Once its limbs are in the tree. They pass through each other and through the carrier.
    pub fn join(&mut self, carrier: Option<Gd<PhysicsBody3D>>) {
        self.leave_carrier();
        self.joints.replace(self.limbs.iter().map(|limb| limb.join(&self.limbs)).collect());
        let (mut server, mut own) = (PhysicsServer3D::singleton(), Array::new());
        let parts = self.limbs.iter().map(|limb| limb.node.get_rid());
        for rid in parts.chain(carrier.as_ref().map(|body| body.get_rid())) {
            own.iter_shared().for_each(|other| server.body_add_collision_exception(rid, other));
            own.push(rid);
        }
        self.probe.set_exclude(&own);
        self.carrier = carrier;
    }

    pub fn character(&self) -> Option<Gd<LoamCharacter3D>> {
        alive(self.carrier.as_ref()?)?.try_cast().ok()
    }

    pub fn leave_carrier(&mut self) {
        let Some(carrier) = self.carrier.take().filter(Gd::is_instance_valid) else { return };
        let mut server = PhysicsServer3D::singleton();
        self.probe
            .get_exclude()
            .iter_shared()
            .for_each(|limb| server.body_remove_collision_exception(carrier.get_rid(), limb));
    }

    /// Takes the animated pose from the skeleton, and leaves the limbs' in its place.
    pub fn exchange(&mut self, mut skeleton: Gd<Skeleton3D>, share: f32, seconds: f32) {
        self.reference.update(poses_in(&skeleton, &self.limbs), seconds);
        let place = skeleton.get_global_transform_interpolated().to_core();
        for (limb, animated) in self.limbs.iter().zip(self.reference.poses()) {
            let [before, now] = limb.shown.map(|pose| pose.to_engine());
            let pose = place.inverse()
                * before.interpolate_with(&now, share).to_core()
                * Shape::stretch_of(place * *animated);
            if pose.is_finite() && pose.matrix3.determinant().is_normal() {
                skeleton.set_bone_global_pose(limb.bone, pose.to_engine());
            }
        }
    }

    pub fn pull(
        &mut self,
        place: Affine3A,
        springs: RagdollSprings,
        poise: &mut RagdollState,
        bodies: &mut Bodies,
        delta: f32,
    ) -> Option<()> {
        let goals = self.reference.goals(place, delta)?;
        let centres = self.limbs.iter().map(|limb| limb.shown[1].translation.into());
        if self.reference.has_lost(centres, &goals, poise.effort(), delta) {
            self.limbs.iter_mut().zip(&goals).for_each(|(limb, [_, goal])| limb.put(*goal));
        }
        let read = |(limb, goal): (&Limb, &[Affine3A; 2])| Some((*bodies.get(&limb.node)?, *goal));
        let mut states: Vec<_> = self.limbs.iter().zip(&goals).map(read).collect::<Option<_>>()?;
        let (lowest, reach) = states
            .iter()
            .zip(&self.limbs)
            .map(|((body, _), limb)| (body.centre, limb.reach))
            .min_by(|a, b| a.0.y.total_cmp(&b.0.y))?;
        poise.advance(poise.effort() > 0.0 && self.ground_under(lowest, reach + FOOTING).is_some(), delta);
        springs.pull(poise, &mut states, delta);
        for ((limb, joint), (body, [_, goal])) in
            self.limbs.iter_mut().zip(&*self.joints.borrow()).zip(states)
        {
            limb.shown = [limb.shown[1], body.pose];
            limb.set_grip(poise.grip());
            joint.as_ref().inspect(|joint| limb.admit(joint, goal, &goals));
            *bodies.get(&limb.node)? = body;
        }
        Some(())
    }

    /// Where the topmost limb lies from its place in the animation, and the height of the ground under it.
    pub fn find_fall(&mut self, place: Affine3A) -> Option<(Vec3, Option<f32>)> {
        let (limb, pose) =
            (self.limbs.first().filter(|_| self.is_joined())?, self.reference.poses().first()?);
        let (point, depth) = (limb.node.get_global_position().to_core(), limb.reach + MAX_DROP);
        Some((point - Vec3::from((place * *pose).translation), self.ground_under(point, depth)))
    }

    fn ground_under(&mut self, point: Vec3, depth: f32) -> Option<f32> {
        let node = &self.limbs[0].node;
        self.probe.set_collision_mask(node.get_collision_mask());
        self.probe.set_from(point.to_engine());
        self.probe.set_to((point - Vec3::Y * depth).to_engine());
        let space = node.get_world_3d().and_then(|world| Space::of(world.get_space()));
        Some(space?.state().intersect_ray(&self.probe).get("position")?.to::<Vector3>().y)
    }
}

impl Drop for Frame {
    fn drop(&mut self) {
        self.joints.take();
        self.leave_carrier();
    }
}
