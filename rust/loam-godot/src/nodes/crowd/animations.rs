//! A model's animations by name. Each is baked when it is first used.

use std::collections::BTreeMap;

use glam::{EulerRot, Quat};
use godot::classes::animation::TrackType;
use godot::classes::{Animation, AnimationMixer};
use godot::prelude::*;
use loam_core::animation::{Atlas, Clip, Pose};
use rustc_hash::FxHashMap;

use crate::support::convert::ToCore;

/// The joint that a track moves.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub joint: usize,
    /// What its skeleton multiplies positions by.
    pub motion_scale: f32,
}

#[derive(Clone, Copy)]
enum Channel {
    Position,
    Rotation,
    Scale,
}

struct Source {
    animation: Gd<Animation>,
    tracks: Vec<(i32, Target, Channel)>,
    /// For playing once, and in a loop.
    baked: [Option<Clip>; 2],
}

#[derive(Default)]
pub(super) struct Animations(BTreeMap<String, Source>);

impl Animations {
    /// `find` gives the joint of a node, or of one of its bones.
    pub fn add(
        &mut self,
        mixer: &Gd<AnimationMixer>,
        find: impl Fn(&Gd<Node>, Option<&str>) -> Option<Target>,
    ) {
        let Some(root) = mixer.get_node_or_null(&mixer.get_root_node()) else { return };
        let mut known = FxHashMap::default();
        for name in mixer.get_animation_list().as_slice().iter().filter(|it| **it != "RESET") {
            let Some(animation) = mixer.get_animation(&StringName::from(name)) else { continue };
            let track = |index: i32| {
                let path = animation.track_get_path(index).to_string();
                let (node, detail) =
                    path.split_once(':').map_or((&path[..], None), |(node, detail)| (node, Some(detail)));
                let (channel, bone) = match (animation.track_get_type(index), detail) {
                    (TrackType::POSITION_3D, _) => (Channel::Position, detail),
                    (TrackType::ROTATION_3D, _) => (Channel::Rotation, detail),
                    (TrackType::SCALE_3D, _) => (Channel::Scale, detail),
                    (TrackType::VALUE, Some("position")) => (Channel::Position, None),
                    (TrackType::VALUE, Some("rotation" | "quaternion")) => (Channel::Rotation, None),
                    (TrackType::VALUE, Some("scale")) => (Channel::Scale, None),
                    _ => return None,
                };
                let target =
                    *known.entry(path.clone()).or_insert_with(|| find(&root.get_node_or_null(node)?, bone));
                (animation.track_is_enabled(index) && animation.track_get_key_count(index) > 0)
                    .then_some((index, target?, channel))
            };
            let tracks = (0..animation.get_track_count()).filter_map(track).collect();
            self.0.entry(name.to_string()).or_insert(Source { animation, tracks, baked: [None; 2] });
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The plainest whose name has one of these words in it, such as `Walk` or `Walking_A` before `Crouch_Walk_Left`.
    pub fn guess(&self, words: &[&str]) -> Option<String> {
        let rank = |name: &str| {
            let own = name.rsplit(['/', '|']).next().unwrap_or(name).to_lowercase();
            let starts_word = |&(at, _): &(usize, &str)| !own[..at].ends_with(char::is_alphabetic);
            let at = words
                .iter()
                .filter_map(|word| own.match_indices(word).find(starts_word))
                .map(|it| it.0)
                .min()?;
            Some((at > 0, own.len()))
        };
        self.names().filter_map(|name| Some((rank(name)?, name))).min().map(|it| it.1.to_owned())
    }

    pub fn clip(&mut self, atlas: &mut Atlas, name: &str, is_looped: bool) -> Result<Clip, String> {
        let Some(Source { animation, tracks, baked }) = self.0.get_mut(name) else {
            let names: Vec<_> = self.names().collect();
            return Err(format!(
                "the scene has no animation named '{name}'. It has: {}",
                if names.is_empty() { "none".into() } else { names.join(", ") }
            ));
        };
        if let Some(clip) = baked[usize::from(is_looped)] {
            return Ok(clip);
        }
        // Godot would take the end of a looping animation for its start.
        let last = f64::from(animation.get_length()) - 1e-4;
        let sample = |time: f32, poses: &mut [Pose]| {
            tracks.iter().for_each(|&(track, target, channel)| {
                _ = apply(animation, (track, f64::from(time).min(last)), channel, target, poses)
            });
        };
        let clip = atlas
            .add(animation.get_length(), is_looped, sample)
            .map_err(|full| format!("with '{name}', {full}"))?;
        Ok(*baked[usize::from(is_looped)].insert(clip))
    }
}

fn apply(
    animation: &Gd<Animation>,
    (track, time): (i32, f64),
    channel: Channel,
    target: Target,
    poses: &mut [Pose],
) -> Option<()> {
    let value = match (animation.track_get_type(track), channel) {
        (TrackType::VALUE, _) => animation.value_track_interpolate(track, time),
        (_, Channel::Position) => animation.position_track_interpolate(track, time).to_variant(),
        (_, Channel::Rotation) => animation.rotation_track_interpolate(track, time).to_variant(),
        (_, Channel::Scale) => animation.scale_track_interpolate(track, time).to_variant(),
    };
    let (pose, vector) = (&mut poses[target.joint], value.try_to::<Vector3>().ok().map(|it| it.to_core()));
    match channel {
        Channel::Position => pose.position = vector? * target.motion_scale,
        Channel::Scale => pose.scale = vector?,
        Channel::Rotation => {
            let turn = value.try_to::<Quaternion>().ok().map(|it| Quat::from_xyzw(it.x, it.y, it.z, it.w));
            pose.rotation = turn.or(vector.map(|it| Quat::from_euler(EulerRot::YXZ, it.y, it.x, it.z)))?;
        }
    }
    Some(())
}
