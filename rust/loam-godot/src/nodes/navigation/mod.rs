//! Steering settings, steering orders and crowds.

mod crowd;
mod order;
mod resource;

pub use self::crowd::LoamCrowd3D;
pub use self::order::to_order;
pub use self::resource::LoamSteering;
