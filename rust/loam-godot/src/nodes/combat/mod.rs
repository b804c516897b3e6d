//! The nodes of health, teams, hitboxes, projectiles and explosives.

pub mod damage;
pub mod team;

mod blast;
mod health;
mod hitbox;
mod projectiles;
mod shot_batch;

pub use self::blast::LoamBlast3D;
pub use self::health::LoamHealth;
pub use self::hitbox::LoamHitbox3D;
pub use self::projectiles::LoamProjectiles3D;
use crate::support::NodeList;

pub fn draw() {
    NodeList::<LoamBlast3D>::visit_all(LoamBlast3D::draw);
    NodeList::<LoamProjectiles3D>::visit_all(LoamProjectiles3D::draw);
}
