//! Shots, hitboxes and health, and their part of each tick and frame.

pub mod damage;

mod dead;
mod health;
mod hitbox;
mod inner;
mod projectiles;

pub use self::dead::is_dead;
pub use self::health::LoamHealth;
pub use self::hitbox::{LoamHitbox3D, victim_of};
pub use self::projectiles::LoamProjectiles3D;
use crate::support::NodeList;

thread_local! {
    static HITBOXES: NodeList<LoamHitbox3D> = const { NodeList::new() };
    static VOLLEYS: NodeList<LoamProjectiles3D> = const { NodeList::new() };
}

pub fn tick(delta: f64) {
    HITBOXES.with(NodeList::all).for_each(|hitbox| LoamHitbox3D::tick(hitbox, delta as f32));
    VOLLEYS.with(NodeList::all).for_each(LoamProjectiles3D::tick);
}

pub fn draw() {
    VOLLEYS.with(NodeList::all).for_each(|mut shots| shots.bind_mut().draw());
}
