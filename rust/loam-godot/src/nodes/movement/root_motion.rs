//! Collects an `AnimationMixer`'s root motion, which may come on each frame or on each physics tick.

use std::cell::Cell;
use std::rc::Rc;

use glam::Vec3;
use godot::classes::AnimationMixer;
use godot::classes::animation_mixer::AnimationCallbackModeProcess;
use godot::prelude::*;

use crate::support::Subscription;
use crate::support::convert::{ToCore, alive};

/// The body is never further behind its animation than this, in seconds.
const MAX_LAG: f32 = 0.2;

/// What has not been taken yet: a global offset, a turn about y, and the seconds that those took.
type Pending = (Vec3, f32, f32);

pub(super) struct RootMotion {
    pending: Rc<Cell<Pending>>,
    mixer: InstanceId,
    _applied: Subscription,
}

fn sample(mixer: &Gd<AnimationMixer>) -> Option<Pending> {
    let (root, track) = (mixer.get_node_or_null(&mixer.get_root_node())?, mixer.get_root_motion_track());
    let target = root
        .get_node_or_null(&NodePath::from(&track.get_concatenated_names().to_string()))
        .filter(|_| !track.is_empty())?;
    // A bone moves in its skeleton's space, and a node in its parent's.
    let space = if track.get_subname_count() > 0 { target } else { target.get_parent()? };
    let basis = space.try_cast::<Node3D>().ok().filter(|it| it.is_inside_tree())?.get_global_basis();
    let mut offset = mixer.get_root_motion_position();
    if !mixer.is_root_motion_local() {
        offset = mixer.get_root_motion_rotation_accumulator().normalized().inverse() * offset;
    }
    let spin = mixer.get_root_motion_rotation();
    let upward = (basis * Vector3::new(spin.x, spin.y, spin.z)).y / basis.col_b().length();
    let seconds = match mixer.get_callback_mode_process() {
        AnimationCallbackModeProcess::IDLE => mixer.get_process_delta_time() as f32,
        _ => 0.0,
    };
    Some(((basis * offset).to_core(), 2.0 * (upward / spin.w).atan(), seconds))
        .filter(|it| it.0.is_finite() && it.1.is_finite())
}

impl RootMotion {
    pub fn new(mixer: Gd<AnimationMixer>) -> Self {
        let pending = Rc::<Cell<Pending>>::default();
        let (shared, source) = (pending.clone(), mixer.clone());
        let _applied = Subscription::new(&mixer, "mixer_applied", move |_| {
            let ((offset, turn, seconds), sum) =
                (alive(&source).as_ref().and_then(sample).unwrap_or_default(), shared.get());
            shared.set((sum.0 + offset, sum.1 + turn, sum.2 + seconds));
        });
        Self { pending, mixer: mixer.instance_id(), _applied }
    }

    /// The velocity and the turn for a tick. A long frame's motion is spread over the ticks that follow it. `None` once the
    /// mixer has been freed.
    pub fn take(&self, delta: f32) -> Option<(Vec3, f32)> {
        let (offset, turn, seconds) = self.pending.get();
        let share = if seconds > MAX_LAG { 1.0 } else { (delta / seconds).min(1.0) };
        self.pending.set((offset * (1.0 - share), turn * (1.0 - share), seconds * (1.0 - share)));
        self.mixer.lookup_validity().then_some((offset * share / delta, turn * share))
    }
}
