//! The springs that pull a ragdoll's limbs to its animated pose.
//!
//! Springs to points in the air would carry its weight. So while it touches ground, what they lift between them is taken away, and
//! the ground bears it all. That weight goes straight to its lowest limbs, or its knees would buckle.

mod anatomy;
mod hinge;
mod reference;

use std::collections::BTreeMap;

use glam::{Affine3A, Quat, Vec3};
use serde::{Deserialize, Serialize};

pub use self::anatomy::{Bone, LimbPlan, plan_limbs};
pub use self::hinge::Hinge;
pub use self::reference::Reference;
use super::Motion;
use super::body::{Body, spring};
use crate::base::plain_state;

/// A limb is pulled no harder than it would be from this far, and it rests on ground this far below its pose, in metres.
const REACH: f32 = 0.5;

/// A limb can hold up what its spring pulls with from this far, and limbs this near to the lowest share the load, in metres.
const HOLD: f32 = 0.06;
const STANCE: f32 = 0.1;

/// A pose is followed no faster than this, in metres and in radians a second.
const MAX_SPEED: f32 = 60.0;
const MAX_SPIN: f32 = 30.0;

/// How long it takes to put its weight on the ground, and to take it off, in seconds.
const FOOTING_SECONDS: [f32; 2] = [0.1, 0.5];

/// A blast leaves it limp for the first of these, and it recovers over the second.
const DAZE_SECONDS: [f32; 2] = [1.5, 1.0];

/// Friction when limp, and at full strength.
const GRIP: [f32; 2] = [0.9, 0.03];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RagdollSprings {
    pub limb_mass: f32,
    /// In newtons a metre.
    pub stiffness: f32,
    /// In newtons for each metre a second.
    pub damping: f32,
}

impl Default for RagdollSprings {
    fn default() -> Self {
        Self { limb_mass: 5.0, stiffness: 2000.0, damping: 120.0 }
    }
}

/// How well it is holding itself up.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct RagdollState {
    /// From 0 for limp to 1.
    pub strength: f32,
    pub(crate) goal: f32,
    seconds_to_goal: f32,
    /// The seconds until it is over a blast.
    daze: f32,
    /// The share of its weight that the ground bears.
    footing: f32,
}

/// The ragdoll component. Its limbs are the host's rigid bodies.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct RagdollComponent {
    pub poise: RagdollState,
    /// What a save held of them, in global space and by the names of their bones, until there are bodies to take it.
    pub limbs: BTreeMap<String, Motion>,
}

plain_state!(RagdollComponent);

impl Default for RagdollState {
    fn default() -> Self {
        Self { strength: 1.0, goal: 1.0, seconds_to_goal: 0.0, daze: 0.0, footing: 0.0 }
    }
}

impl RagdollState {
    pub fn blend_to(&mut self, goal: f32, seconds: f32) {
        (self.goal, self.seconds_to_goal) = (goal, seconds);
        if seconds == 0.0 {
            self.strength = goal;
        }
    }

    pub fn daze(&mut self) {
        self.daze = DAZE_SECONDS[0] + DAZE_SECONDS[1];
    }

    /// Its strength, less any daze.
    pub fn effort(&self) -> f32 {
        self.strength * (1.0 - self.daze / DAZE_SECONDS[1]).clamp(0.0, 1.0)
    }

    /// Its limbs' friction. The animation decides where its feet go, so they slide until it is limp.
    pub fn grip(&self) -> f32 {
        GRIP[0] + (GRIP[1] - GRIP[0]) * self.effort().sqrt()
    }

    /// Also brings what a save held into range.
    pub fn advance(&mut self, is_on_ground: bool, delta: f32) {
        let share = delta / self.seconds_to_goal.max(delta);
        self.strength = (self.strength * (1.0 - share) + self.goal * share).clamp(0.0, 1.0);
        (self.seconds_to_goal, self.daze) =
            ((self.seconds_to_goal - delta).max(0.0), (self.daze - delta).max(0.0));
        let change = if is_on_ground { delta / FOOTING_SECONDS[0] } else { -delta / FOOTING_SECONDS[1] };
        self.footing = (self.footing + change).clamp(0.0, 1.0);
    }
}

fn turn_between(from: Affine3A, to: Affine3A) -> Vec3 {
    let turn = Quat::from_mat3a(&(to.matrix3 * from.matrix3.transpose())).normalize();
    (if turn.w < 0.0 { -turn } else { turn }).to_scaled_axis()
}

/// Moves up to `most` newtons of each limb's weight onto the lowest ones. The sum of the forces is unchanged.
fn stand(limbs: &mut [(Body, [Affine3A; 2])], most: f32) {
    let lowest = limbs.iter().map(|(body, _)| body.centre.y).fold(f32::INFINITY, f32::min);
    let share = |body: &Body| (1.0 - (body.centre.y - lowest) / STANCE).max(0.0);
    let lift = |body: &Body| (-body.gravity.y / body.inverse_mass).max(0.0).min(most);
    let (load, shares) =
        limbs.iter().fold((0.0, 0.0), |sum, (body, _)| (sum.0 + lift(body), sum.1 + share(body)));
    for (body, _) in limbs {
        body.force.y += lift(body) - load * share(body) / shares;
    }
}

impl RagdollSprings {
    /// Each limb has its place in the animation on the last tick, and on this one. Velocity is measured against that.
    pub fn pull(&self, poise: &RagdollState, limbs: &mut [(Body, [Affine3A; 2])], delta: f32) {
        let effort = poise.effort();
        let tuning @ [stiffness, _] = [self.stiffness * effort * effort, self.damping * effort];
        let spot = |body: &Body, pose: Affine3A| {
            pose.transform_point3(body.pose.inverse().transform_point3(body.centre))
        };
        let sag = limbs.iter().map(|(body, [_, goal])| spot(body, *goal).y - body.centre.y).sum::<f32>()
            / limbs.len() as f32;
        // Ground that is farther down than it can reach is let go of, as by one who gets up.
        let borne = Vec3::Y * sag.clamp(-REACH, REACH) * poise.footing;
        stand(limbs, stiffness * HOLD * poise.footing);
        let act = |displacement: Vec3, velocity: Vec3| {
            let along = |axis: usize| {
                spring(
                    stiffness * displacement[axis],
                    0.0,
                    tuning,
                    velocity[axis],
                    self.limb_mass.recip(),
                    delta,
                )
            };
            Vec3::from_array([0, 1, 2].map(along))
        };
        for (body, [before, goal]) in limbs {
            let (place, last_place) = (spot(body, *goal), spot(body, *before));
            let pace = ((place - last_place) / delta).clamp_length_max(MAX_SPEED);
            // Without a limit, one limb would swallow a whole shove before its joints had passed that on.
            let slip = (body.velocity - pace).clamp_length_max(REACH / delta);
            body.force += act((place - borne - body.centre).clamp_length_max(REACH), slip);
            let spin = (turn_between(*before, *goal) / delta).clamp_length_max(MAX_SPIN);
            let gyration = body.inverse_mass / body.inverse_inertia.x_axis.x;
            body.torque += act(turn_between(body.pose, *goal), body.spin - spin) * gyration;
        }
    }
}

/// How far a joint swings and twists from rest, in radians. No anatomy is known, so it widens to hold what the animations do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub swing: f32,
    pub twist: f32,
}

impl Default for Span {
    fn default() -> Self {
        Self { swing: 0.8, twist: 0.5 }
    }
}

impl Span {
    /// `bend` is a turn from rest, where the limb lies along x. Says whether it had to widen.
    pub fn admit(&mut self, bend: Quat) -> bool {
        let swing = (bend * Vec3::X).x.clamp(-1.0, 1.0).acos();
        let twist = 2.0 * bend.x.abs().atan2(bend.w.abs());
        let widen = |span: f32, angle: f32| if angle + 0.1 > span { (angle + 0.3).min(3.1) } else { span };
        let wider = Self { swing: widen(self.swing, swing), twist: widen(self.twist, twist) };
        std::mem::replace(self, wider) != wider
    }
}
