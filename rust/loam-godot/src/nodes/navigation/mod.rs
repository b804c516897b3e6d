//! Steering's tunings and orders, and crowds.

mod crowd;
mod order;
mod resource;

pub use self::crowd::LoamCrowd3D;
pub use self::order::to_order;
pub use self::resource::LoamSteering;
use crate::support::NodeList;

thread_local! {
    pub static CROWDS: NodeList<LoamCrowd3D> = const { NodeList::new() };
}
