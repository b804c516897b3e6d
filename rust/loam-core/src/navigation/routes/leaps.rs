//! The last stage of a tile: the jumps and drops that lead from the rims of its polygons.
//!
//! A leap is found only where a simple arc is sure to make it. It lands on a floor at least a cell deep, so a fence or a rail is
//! neither jumped onto nor over.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::lattice::{NONE, Node};
use super::markup::LinkKind;
use super::site::{Footing, Site};
use super::tile::{Leap, Link, SIDES};
use super::traveller::Traveller;

/// What a jump and a drop cost beyond their length, in cells.
const JUMP_COST: f32 = 8.0;
const DROP_COST: f32 = 4.0;

/// Leaps from one polygon that end within this many cells of each other are the same.
const SPACING: f32 = 3.0;

/// Ground that goes on for this many half cells past a rim has no edge there.
const RUN_UP: usize = 4;

/// Adds those from one node.
pub(super) fn find(site: &Site, node: &Node, polygon: u16, leaps: &mut Vec<Leap>) {
    let cell = site.traveller.cell;
    let is_rim = |side: usize| node.next[side % 4] == NONE;
    for side in (0..4).filter(|&side| is_rim(side)) {
        let straight =
            (node.cell[1 - side % 2] % 2 == 0 || is_rim(side + 1) && is_rim(side + 3)).then_some(SIDES[side]);
        let slanted = is_rim(side + 1).then(|| SIDES[side] + SIDES[(side + 1) % 4]);
        for way in straight.into_iter().chain(slanted) {
            scan(site, node.footing, way.as_vec2().normalize(), |ends, link| {
                let mut latest = leaps.iter().rev().take(32);
                if !latest.any(|it| it.polygon == polygon && it.ends[1].distance(ends[1]) < SPACING * cell) {
                    leaps.push(Leap { polygon, ends, link });
                }
            });
        }
    }
}

/// The last place with ground under its middle, on a walk this way. `None` if the ground goes on.
fn takeoff(site: &Site, mut footing: Footing, way: Vec2) -> Option<Footing> {
    for _ in 0..RUN_UP {
        let next = site.stand(footing.feet.xz() + way * site.traveller.cell / 2.0, &footing, 0.0);
        match next.filter(|it| !it.is_on_edge || site.has_floor_under(it)) {
            Some(next) => footing = next,
            None => return Some(footing),
        }
    }
    None
}

fn scan(site: &Site, start: Footing, way: Vec2, mut found: impl FnMut([Vec3; 2], Link)) -> Option<()> {
    let traveller @ Traveller { radius, height, step, cell, jump_height, drop_height, .. } = site.traveller;
    let ahead = |from: Vec3, distance: f32| from + (way * distance).extend(0.0).xzy();
    let is_clear = |point: Vec3, lift: f32| site.is_clear(point + Vec3::Y * (lift + radius / 16.0));
    // Most rims are at a wall that is too tall.
    [0.0, jump_height / 2.0, jump_height]
        .into_iter()
        .any(|lift| is_clear(ahead(start.feet, 2.0 * cell), lift))
        .then_some(())?;
    let from = takeoff(site, start, way)?;
    let from = if from.is_on_edge { site.contact(&from) } else { from.feet };
    let mut apex = [jump_height, jump_height / 2.0].into_iter().find(|&it| it > 0.0 && is_clear(from, it));
    // Whether it has had to rise to come this far, and the height of the last landing.
    let (mut is_blocked, mut passed) = (false, from.y - drop_height - step);
    for index in 1..=(2.0 * traveller.leap_reach() / cell) as u32 {
        let distance = index as f32 * cell / 2.0;
        let point = ahead(from, distance);
        apex = apex.filter(|&it| is_clear(point, it));
        is_blocked = is_blocked || !is_clear(point, 0.0);
        let may_drop = !is_blocked && distance <= radius + cell + step.min(cell);
        (may_drop || apex.is_some()).then_some(())?;
        let mut floor = None;
        let heights = [(passed + step).max(from.y - drop_height) - 0.01, from.y + apex.unwrap_or(0.0) + 0.01];
        site.column(point.xz(), heights, 0.0, |it| floor = floor.or(Some(it)));
        let Some(landing) = floor.filter(|it| !it.is_on_edge) else { continue };
        let rise = landing.feet.y - from.y;
        (rise > step || !is_blocked).then_some(())?;
        let beyond = site.stand(ahead(landing.feet, cell).xz(), &landing, 0.0).filter(|it| !it.is_on_edge);
        let has_shaft =
            (1..(-rise / height).ceil() as u32).all(|storey| is_clear(point, -height * storey as f32));
        let end = beyond.filter(|it| has_shaft && site.connects(&landing, it)).map(|it| it.feet);
        let link = |kind, apex, cost: f32| Link {
            kind,
            owner: None,
            apex,
            cost: distance + cell + rise.abs() + cost * cell,
        };
        let jump = apex.filter(|&it| distance <= traveller.leap_length(it, rise));
        match (end, jump) {
            (Some(end), _) if may_drop && rise < -step => {
                found([from, end], link(LinkKind::Drop, 0.0, DROP_COST))
            }
            (Some(end), Some(apex)) => found([from, end], link(LinkKind::Jump, apex, JUMP_COST)),
            (None, _) if rise < -step => continue,
            _ => {}
        }
        // The far side of a pit may still be in reach.
        (rise < -step).then_some(())?;
        passed = landing.feet.y;
    }
    Some(())
}
