//! Steam. Nothing of it runs until a game first uses `LoamSteam`, so another addon's use of it is left alone.

mod peer;
mod session;
mod singleton;

pub use self::session::{register_setting, shut_down, tick};
