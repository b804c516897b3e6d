//! The baked frames of a rig's clips. Each is one row of a texture, with three texels for each bone.

use glam::{Affine3A, Mat4, Vec2, Vec3, Vec3Swizzles};

use super::rig::{Pose, Rig};

pub const FRAME_RATE: f32 = 30.0;

/// A row's number has to be exact in half precision, which is all that the Compatibility renderer gives an instance.
pub const MAX_FRAMES: usize = 2048;

/// A joint is on the ground while it is within this share of the model's height of the lowest that any comes.
const GROUNDED: f32 = 0.03;

/// A clip that covers less than this share of the model's height in a second goes nowhere.
const STILL: f32 = 0.1;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("the animations in use would be more than {:.0} s long in all", MAX_FRAMES as f32 / FRAME_RATE)]
pub struct AtlasFull;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clip {
    /// The row of its first frame, and how many more it has.
    pub first: u16,
    pub steps: u16,
    pub seconds: f32,
    /// How fast and which way it would carry the model, going by its root or its feet. Zero for one that stays put.
    pub velocity: Vec2,
}

pub struct Atlas {
    pub rig: Rig,
    /// The rows of each bone's transform, frame after frame. The first frame is the rig at rest.
    pub texels: Vec<[f32; 4]>,
}

impl Atlas {
    pub fn new(rig: Rig) -> Self {
        let mut atlas = Self { rig, texels: Vec::new() };
        atlas.add_frame(&atlas.rig.place(&atlas.rig.rest()), Vec3::ZERO);
        atlas
    }

    /// In texels.
    pub fn width(&self) -> usize {
        3 * self.rig.bones.len().max(1)
    }

    pub fn frame_count(&self) -> usize {
        self.texels.len() / self.width()
    }

    fn add_frame(&mut self, places: &[Affine3A], shift: Vec3) {
        for bone in &self.rig.bones {
            let rows = Mat4::from(Affine3A::from_translation(shift) * places[bone.joint] * bone.bind)
                .transpose()
                .to_cols_array_2d();
            self.texels.extend(&rows[..3]);
        }
    }

    /// Bakes a clip. `sample` changes the rest poses to those at a time. One that is to loop is kept on the spot.
    pub fn add(
        &mut self,
        seconds: f32,
        is_looped: bool,
        mut sample: impl FnMut(f32, &mut [Pose]),
    ) -> Result<Clip, AtlasFull> {
        let (first, steps) = (self.frame_count(), (seconds * FRAME_RATE).round().clamp(1.0, 1.0e6) as usize);
        (first + steps < MAX_FRAMES).then_some(()).ok_or(AtlasFull)?;
        let frame = |index: usize| {
            let mut poses = self.rig.rest();
            sample(seconds * index as f32 / steps as f32, &mut poses);
            self.rig.place(&poses)
        };
        let frames: Vec<_> = (0..=steps).map(frame).collect();
        let points: Vec<Vec<Vec3>> = frames
            .iter()
            .map(|places| self.rig.bones.iter().map(|it| places[it.joint].translation.into()).collect())
            .collect();
        let drift = median(points[0].iter().zip(&points[steps]).map(|(a, b)| (*b - *a).xz()).collect())
            * f32::from(is_looped);
        for (index, places) in frames.iter().enumerate() {
            self.add_frame(places, -(drift * index as f32 / steps as f32).extend(0.0).xzy());
        }
        let seconds = seconds.max(1.0 / FRAME_RATE);
        Ok(Clip {
            first: first as u16,
            steps: steps as u16,
            seconds,
            velocity: stride(&points, drift, seconds),
        })
    }
}

/// The middle one along each axis.
fn median(values: Vec<Vec2>) -> Vec2 {
    Vec2::from([0, 1].map(|axis| {
        let mut values: Vec<f32> = values.iter().map(|it| it[axis]).collect();
        values.sort_by(f32::total_cmp);
        values.get(values.len() / 2).copied().unwrap_or(0.0)
    }))
}

/// The velocity at which a foot that is on the ground would not slide.
fn stride(points: &[Vec<Vec3>], drift: Vec2, seconds: f32) -> Vec2 {
    let (steps, count) = ((points.len() - 1) as f32, points[0].len());
    let heights = || points.iter().flatten().map(|it| it.y);
    let height = heights().fold(f32::MIN, f32::max) - heights().fold(f32::MAX, f32::min);
    if drift.length() / seconds > STILL * height {
        return drift / seconds;
    }
    let moves = |&bone: &usize| {
        points.iter().any(|it| it[bone].xz().distance(points[0][bone].xz()) > GROUNDED * height)
    };
    let limbs: Vec<usize> = (0..count).filter(moves).collect();
    let ground = points.iter().flat_map(|it| limbs.iter().map(|&bone| it[bone].y)).fold(f32::MAX, f32::min)
        + GROUNDED * height;
    let slides = points.windows(2).filter_map(|pair| {
        let &foot = limbs
            .iter()
            .min_by(|&&a, &&b| (pair[0][a].y + pair[1][a].y).total_cmp(&(pair[0][b].y + pair[1][b].y)))?;
        (pair[0][foot].y.min(pair[1][foot].y) < ground)
            .then(|| (pair[0][foot] - pair[1][foot]).xz() * steps / seconds)
    });
    Some(median(slides.collect())).filter(|it| it.length() > STILL * height).unwrap_or(Vec2::ZERO)
}
