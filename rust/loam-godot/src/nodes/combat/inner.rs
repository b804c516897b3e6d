//! Hitboxes that lie inside a body's own shape, which would otherwise take every hit that is meant for them.

use glam::Vec3;
use godot::classes::{PhysicsBody3D, PhysicsPointQueryParameters3D, PhysicsRayQueryParameters3D};
use godot::prelude::*;

use super::HITBOXES;
use super::hitbox::{LoamHitbox3D, victim_of, whole_of};
use crate::support::convert::{ToCore, ToEngine, node_of};
use crate::support::{NodeList, Space};

/// How far into a body a line is followed, in metres, and the most other areas that it passes there.
const MAX_DEPTH: f32 = 20.0;
const MAX_PASSES: usize = 32;

/// What the engine's rounding of a hit needs, in metres.
const MARGIN: f32 = 0.005;

fn collider_of(hit: &VarDictionary) -> Option<Gd<Node>> {
    node_of(hit.get("collider_id")?.to::<i64>() as u64)
}

/// For a line that has met `body` at `entry`: the first of that body's hitboxes that it meets before it comes out again, with
/// the point and the normal there. One that lessens damage, as a shield does, counts only in the nearer half of the body.
pub fn hitbox_within(
    space: &mut Space,
    body: u64,
    [entry, way]: [Vec3; 2],
    mask: u32,
) -> Option<(Gd<LoamHitbox3D>, [Vec3; 2])> {
    let body = (!HITBOXES.with(NodeList::is_empty)).then(|| node_of::<PhysicsBody3D>(body))??;
    let victim = victim_of(body.upcast())?;
    let mut ray = PhysicsRayQueryParameters3D::create(
        (entry - way * MARGIN).to_engine(),
        (entry + way * MAX_DEPTH).to_engine(),
    )?;
    ray.set_collision_mask(mask);
    ray.set_collide_with_bodies(false);
    ray.set_collide_with_areas(true);
    let (mut probe, mut passed) = (PhysicsPointQueryParameters3D::new_gd(), Array::<Rid>::new());
    for _ in 0..MAX_PASSES {
        let hit = space.state().intersect_ray(&ray);
        let [point, normal] = ["position", "normal"].map(|key| Some(hit.get(key)?.to::<Vector3>().to_core()));
        let own = collider_of(&hit).filter(|area| whole_of(area).as_ref() == Some(&victim));
        let (point, normal) = point.zip(normal)?;
        if let Some(hitbox) = own.and_then(|area| area.try_cast::<LoamHitbox3D>().ok()) {
            let depth = point.distance(entry) * if hitbox.bind().is_shield() { 2.0 } else { 1.0 };
            probe.set_position((entry + way * (depth + MARGIN)).to_engine());
            let around = space.state().intersect_point(&probe);
            let is_inside =
                around.iter_shared().any(|it| collider_of(&it).and_then(victim_of).as_ref() == Some(&victim));
            if is_inside {
                return Some((hitbox, [point, normal]));
            }
        }
        passed.push(hit.at("rid").to::<Rid>());
        ray.set_exclude(&passed);
    }
    None
}
