//! Damage, health, teams, hitboxes, projectiles and explosives.

mod ballistics;
mod damage;
mod explosive;
mod health;
mod hitbox;
mod impact;
mod projectiles;
mod shot;
mod team;

pub use ballistics::{Ballistics, MAX_PIERCE};
pub use damage::{Damage, DamageType, DamageTypeError, Protection};
pub use explosive::{Explosive, SavedExplosive};
pub use health::{Health, SavedHealth};
pub use hitbox::{Hitbox, SavedHitbox};
pub use impact::{Impact, Swing};
pub use projectiles::{Course, Flight, Projectiles, SavedShot};
pub use shot::{MAX_SHOTS, Shot, ShotError, arm_paths};
pub use team::Team;
