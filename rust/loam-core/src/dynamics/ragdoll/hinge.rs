//! Knees and elbows: which limbs they are, and which way they bend.

use glam::{EulerRot, Quat, Vec3};

use super::{Bone, LimbPlan};

const KNEES: [&str; 6] = ["lowerleg", "leglower", "lowleg", "shin", "calf", "knee"];
const THIGHS: [&str; 3] = ["thigh", "upleg", "upperleg"];
const ELBOWS: [&str; 5] = ["lowerarm", "armlower", "lowarm", "forearm", "elbow"];

/// How far one bends from straight, in radians.
const MAX_BEND: f32 = 2.5;

/// A joint that is bent this far at rest shows its own way of bending, in radians.
const CLEAR_BEND: f32 = 0.45;

/// How far one gives in the other directions, in radians.
const PLAY: f32 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hinge {
    /// The way that the limb's far end goes as it bends, square to the limb.
    pub towards: Vec3,
    /// The least and the most that it turns from rest: about the limb, sideways, and as it bends. In radians.
    pub limits: [Vec3; 2],
}

impl Hinge {
    /// `bend` is a turn from rest, where the limb lies along x and bends towards y. Returns whether the limits had to widen.
    pub fn admit(&mut self, bend: Quat) -> bool {
        let (z, y, x) = bend.to_euler(EulerRot::ZYX);
        let (angles, [low, high]) = (Vec3::new(x, y, z), self.limits);
        let low = Vec3::select(angles.cmplt(low), angles - PLAY, low).max(Vec3::splat(-3.1));
        let high = Vec3::select(angles.cmpgt(high), angles + PLAY, high).min(Vec3::splat(3.1));
        std::mem::replace(&mut self.limits, [low, high]) != [low, high]
    }
}

fn is_named(bone: &Bone, words: &[&str]) -> bool {
    let name: String = bone.name.to_lowercase().chars().filter(char::is_ascii_alphabetic).collect();
    words.iter().any(|word| name.contains(word))
}

/// The feet show which way the figure faces.
pub(super) fn find_hinges(limbs: &mut [LimbPlan], bones: &[Bone]) {
    let feet = limbs.iter().filter(|limb| is_named(&bones[limb.bone], &["foot"]));
    let forward =
        feet.map(|limb| limb.centre - bones[limb.bone].head).sum::<Vec3>().with_y(0.0).try_normalize();
    let hinge_of = |(index, limb): (usize, &LimbPlan)| {
        let (bone, upper) = (&bones[limb.bone], &bones[limbs[limb.parent?].bone]);
        // Mixamo calls a shin a leg.
        let is_knee = is_named(bone, &KNEES)
            || (is_named(upper, &THIGHS)
                && is_named(bone, &["leg"])
                && !is_named(bone, &THIGHS)
                && is_lowest(limbs, index));
        (is_knee || is_named(bone, &ELBOWS)).then_some(())?;
        let (along, straight) = (
            (limb.centre - bone.head).try_normalize()?,
            (bone.head - bones[bone.parent?].head).try_normalize()?,
        );
        let bent = (along.angle_between(straight) > CLEAR_BEND).then_some(-straight);
        let towards = bent
            .or(forward.map(|it| if is_knee { -it } else { it }))?
            .reject_from_normalized(along)
            .try_normalize()?;
        let rest = libm::atan2f(-straight.dot(towards), straight.dot(along));
        Some(Hinge {
            towards,
            limits: [
                Vec3::new(-3.0 * PLAY, -PLAY, -rest.max(0.0) - PLAY / 2.0),
                Vec3::new(3.0 * PLAY, PLAY, (MAX_BEND - rest).max(PLAY)),
            ],
        })
    };
    let hinges: Vec<_> = limbs.iter().enumerate().map(hinge_of).collect();
    limbs.iter_mut().zip(hinges).for_each(|(limb, hinge)| limb.hinge = hinge);
}

/// Whether none of a limb's siblings lies below it, as a shin does below a helper bone in the thigh.
fn is_lowest(limbs: &[LimbPlan], index: usize) -> bool {
    limbs.iter().all(|it| it.parent != limbs[index].parent || it.centre.y >= limbs[index].centre.y)
}
