//! The doors that a route may lead through while they are shut.

use glam::{Vec2, Vec3, Vec3Swizzles};
use loam_core::base::{EntityId, SpaceId, Store};
use loam_core::navigation::{LinkKind, PathLink};

use crate::support::convert::{ToCore, to_place};
use crate::support::{ptrcall, runtime};

/// How far a walker keeps from the middle of a door, beyond its own radius, in metres.
const STANDOFF: f32 = 0.15;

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
        let (foot, axes) = (to_place(transform.origin).ok()?, transform.to_core().matrix3);
        let through = axes.z_axis.xz().try_normalize()?;
        let standoff: Vec3 = (through * STANDOFF).extend(0.0).xzy();
        let link = PathLink {
            owner,
            kind: LinkKind::Door,
            ends: [foot - standoff, foot + standoff],
            through,
            opening: *size * Vec2::new(axes.x_axis.length(), axes.y_axis.length()),
            cost: 1.0,
            is_two_way: true,
            mask: u32::MAX,
        };
        Some((ptrcall::space(owner)?, link))
    };
    runtime::read(|Doors(doors)| doors.iter().filter_map(link).collect())
}
