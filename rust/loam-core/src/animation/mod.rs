//! Skeletal animation for thousands of bodies at once. A [`Rig`]'s clips are baked into rows of bone transforms, which a shader
//! reads, and each body has a small [`Playback`] that says which rows.

mod atlas;
mod playback;
mod rig;

pub use atlas::{Atlas, AtlasFull, Clip, FRAME_RATE, MAX_FRAMES};
pub use playback::{Gaits, Playback};
pub use rig::{Bone, Joint, Pose, Rig};
