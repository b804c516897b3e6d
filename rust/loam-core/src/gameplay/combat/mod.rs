//! Health, hitboxes, projectiles and explosives.

mod explosive;
mod health;
mod hitbox;
mod impact;
mod projectiles;
mod shot;

pub use explosive::{Explosive, SavedExplosive};
pub use health::{Health, SavedHealth};
pub use hitbox::{Hitbox, SavedHitbox};
pub use impact::{Impact, Swing};
pub use projectiles::{Flight, Projectiles, SavedShot};
pub use shot::{MAX_SHOTS, Shot, ShotError, arm_paths};
