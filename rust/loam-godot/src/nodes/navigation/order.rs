//! Turns a behaviour and a target, as a script gives them, into an order.

use std::sync::Arc;

use glam::Vec3;
use godot::prelude::*;
use loam_core::navigation::{Order, Target};

use super::LoamSteering;
use crate::support::convert::{ToCore, to_place};

/// `own` is the node that is being steered, and `here` is where a wanderer without a target stays round.
pub fn to_order(behavior: i32, target: &Variant, own: InstanceId, here: Vec3) -> Result<Order, String> {
    let node = || match target.try_to::<Gd<Node3D>>().map(|node| node.instance_id()) {
        Ok(id) if id == own => Err("a node cannot be its own target".to_owned()),
        Ok(id) => Ok(id.to_core()),
        Err(_) => Err(format!("a formation's leader must be a Node3D, not {target}")),
    };
    let place = || match target.try_to_relaxed::<Vector3>() {
        Ok(point) => to_place(point).map(Target::Point),
        Err(_) if target.try_to::<Gd<Node3D>>().is_ok() => node().map(Target::Entity),
        Err(_) => Err(format!("the target must be a Vector3 or a Node3D, not {target}")),
    };
    Ok(match behavior {
        LoamSteering::NONE => Order::Free,
        LoamSteering::SEEK => Order::Seek(place()?),
        LoamSteering::ARRIVE => Order::Arrive(place()?),
        LoamSteering::FLEE => Order::Flee(place()?),
        LoamSteering::PURSUE => Order::Pursue(place()?),
        LoamSteering::EVADE => Order::Evade(place()?),
        LoamSteering::WANDER if target.is_nil() => Order::Wander(Target::Point(here)),
        LoamSteering::WANDER => Order::Wander(place()?),
        LoamSteering::FOLLOW_PATH => Order::FollowPath(path(target)?),
        LoamSteering::PATROL => Order::Patrol(path(target)?),
        LoamSteering::FORMATION => Order::Formation(node()?),
        _ => return Err(format!("{behavior} is not one of LoamSteering's behaviours")),
    })
}

fn path(target: &Variant) -> Result<Arc<[Vec3]>, String> {
    let refusal = || format!("a path must be an array of one Vector3 or more, not {target}");
    let points: Vec<Vector3> = match target.try_to::<AnyArray>() {
        Ok(array) => array
            .iter_shared()
            .map(|point| point.try_to_relaxed())
            .collect::<Result<_, _>>()
            .map_err(|_| refusal())?,
        Err(_) => target.try_to::<PackedVector3Array>().map_err(|_| refusal())?.to_vec(),
    };
    if points.is_empty() {
        return Err(refusal());
    }
    points.into_iter().map(to_place).collect()
}
