//! The doors that a route may lead through while they are shut.

use glam::Vec2;
use loam_core::base::{EntityId, SpaceId, Store};
use loam_core::navigation::PathLink;

use crate::support::convert::{ToCore, to_place};
use crate::support::{ptrcall, runtime};

/// With the width and the height of each.
#[derive(Default)]
struct Doors(Store<Vec2>);

pub fn set_opening(door: EntityId, size: Option<Vec2>) {
    runtime::with(|Doors(doors)| match size {
        Some(size) => *doors.get_or_default(door) = size,
        None => _ = doors.remove(door),
    });
}

pub fn links() -> Vec<(SpaceId, PathLink)> {
    let link = |(owner, size): (EntityId, &Vec2)| {
        let transform = ptrcall::transform(owner)?;
        let link =
            to_place(transform.origin).ok().and(PathLink::through_door(owner, transform.to_core(), *size))?;
        Some((ptrcall::space(owner)?, link))
    };
    runtime::read(|Doors(doors)| doors.iter().filter_map(link).collect())
}
