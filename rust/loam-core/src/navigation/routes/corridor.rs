//! From a row of gates to the few points at which a body turns.

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::mesh::{Mesh, Missing, Place, Sight};
use super::tile::{Gate, Link};
use super::work;

/// How far a flyer keeps off a corner, in radii.
const FLYER_ROOM: f32 = 1.5;

/// One gate, as the body goes through it.
pub(super) struct Passage {
    pub gate: Gate,
    pub link: Option<Link>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub(super) struct Corner {
    pub point: Vec3,
    /// The link that leads from here to the next.
    pub link: Option<Link>,
    /// Whether only the shape of the polygons puts it here, and no wall.
    pub is_open: bool,
    /// How far it is from here to the last.
    pub beyond: f32,
}

impl Corner {
    pub fn at(point: Vec3) -> Self {
        Self { point, link: None, is_open: false, beyond: 0.0 }
    }
}

/// The shortest way from `start` through the gates to `end`, with both. It adds its work to `spent`.
pub(super) fn corners(
    mesh: &Mesh,
    start: Vec3,
    passages: &[Passage],
    end: Vec3,
    spent: &mut u32,
) -> Vec<Corner> {
    let mut corners = vec![Corner::at(start)];
    for run in passages.split_inclusive(|it| it.link.is_some()) {
        match run.split_last().and_then(|(last, gates)| Some((last.link?, last.gate.left, gates))) {
            Some((link, [from, to], gates)) => {
                pull(mesh, gates, from, &mut corners);
                corners.extend([Corner { link: Some(link), ..Corner::at(from) }, Corner::at(to)]);
            }
            None => pull(mesh, run, end, &mut corners),
        }
    }
    corners.push(Corner::at(end));
    *spent += passages.len() as u32 * 3 * work::EDGE;
    let mut corners = straighten(mesh, corners, spent);
    if mesh.traveller.is_flying {
        keep_clear(mesh, &mut corners, spent);
    }
    for index in (1..corners.len()).rev() {
        corners[index - 1].beyond =
            corners[index].beyond + corners[index].point.distance(corners[index - 1].point);
    }
    corners
}

/// Adds the corners between the last and `end`.
fn pull(mesh: &Mesh, passages: &[Passage], end: Vec3, corners: &mut Vec<Corner>) {
    let start = corners[corners.len() - 1].point;
    let openings: Vec<[Vec3; 2]> =
        passages.iter().flat_map(|it| it.gate.openings(mesh.traveller.cell)).collect();
    let turns = funnel(start.xz(), openings.iter().map(|it| it.map(Vec3Swizzles::xz)).collect(), end.xz());
    if mesh.traveller.is_flying {
        return corners.extend(lift(mesh, passages, [start, end], &turns, &openings));
    }
    let corner = |&(index, side): &(usize, usize)| Corner {
        is_open: passages[index / 2].gate.is_open[side],
        ..Corner::at(openings[index][side])
    };
    corners.extend(turns.iter().map(corner));
}

/// Pulls a string taut through openings that each have a left and a right. Gives the opening and the side of each turn.
fn funnel(start: Vec2, mut openings: Vec<[Vec2; 2]>, end: Vec2) -> Vec<(usize, usize)> {
    let (mut turns, count) = (Vec::new(), openings.len());
    openings.push([end; 2]);
    let (mut apex, mut sides, mut index) = (start, [None::<usize>; 2], 0);
    'openings: while let Some(opening) = openings.get(index) {
        for (side, outward) in [(0, 1.0), (1, -1.0)] {
            let offset = opening[side] - apex;
            let beyond =
                |side: usize| sides[side].map(|it| (openings[it][side] - apex).perp_dot(offset) * outward);
            match sides[1 - side].filter(|&it| it < count && beyond(1 - side).is_some_and(|it| it < 0.0)) {
                Some(turn) => {
                    // An opening that is seen from its edge is entered by its nearer end.
                    let is_nearer =
                        turn == index && offset.length_squared() < opening[1 - side].distance_squared(apex);
                    let at = if is_nearer { side } else { 1 - side };
                    turns.push((turn, at));
                    (apex, sides, index) = (openings[turn][at], [None; 2], turn + 1);
                    continue 'openings;
                }
                None if beyond(side).is_none_or(|it| it <= 0.0) => {
                    sides[side] = (offset != Vec2::ZERO).then_some(index)
                }
                None => {}
            }
        }
        index += 1;
    }
    turns
}

/// Gives a flyer's way its heights, by pulling it taut again between the floors and the ceilings that it passes.
fn lift(
    mesh: &Mesh,
    passages: &[Passage],
    [start, end]: [Vec3; 2],
    turns: &[(usize, usize)],
    openings: &[[Vec3; 2]],
) -> Vec<Corner> {
    // For each opening: where the way crosses it, how far along that is, and whether it turns there.
    let (mut crossings, mut before, mut along) = (Vec::with_capacity(openings.len()), start.xz(), 0.0);
    let mut ahead = turns.iter().peekable();
    for (index, &[left, right]) in openings.iter().enumerate() {
        let aim = ahead.peek().map_or(end, |&&(index, side)| openings[index][side]);
        let is_turn = ahead.next_if(|it| it.0 == index).is_some();
        let gate = Gate { left: [left; 2], right: [right; 2], ..passages[index / 2].gate };
        let point = if is_turn { aim } else { gate.passage(before.extend(0.0).xzy(), aim, false) };
        (along, before) = (along + point.xz().distance(before) + 1e-4, point.xz());
        let margin = ((gate.ceiling - point.y) / 2.0).min(mesh.traveller.radius / 2.0);
        crossings.push((
            point.xz(),
            [gate.ceiling - margin, point.y + margin].map(|it| Vec2::new(along, it)),
            is_turn,
        ));
    }
    let finish = Vec2::new(along + before.distance(end.xz()) + 1e-4, end.y);
    let bends = funnel(Vec2::new(0.0, start.y), crossings.iter().map(|it| it.1).collect(), finish);
    let (mut last, mut bends) = (Vec2::new(0.0, start.y), bends.into_iter().peekable());
    let corner = |(index, &(point, [top, _], is_turn)): (usize, &(Vec2, [Vec2; 2], bool))| {
        let next = bends.peek().map_or(finish, |&(index, side)| crossings[index].1[side]);
        let (is_bend, height) = (
            bends.next_if(|it| it.0 == index).is_some(),
            last.lerp(next, (top.x - last.x) / (next.x - last.x).max(1e-6)).y,
        );
        last = if is_bend { next } else { last };
        (is_bend || is_turn).then_some(Corner { is_open: true, ..Corner::at(point.extend(height).xzy()) })
    };
    crossings.iter().enumerate().filter_map(corner).collect()
}

impl Mesh {
    /// Where a line from a corner begins.
    pub fn start_of(&self, from: Vec3) -> Result<Option<Place>, Missing> {
        Ok(self.locate(from)?.map(|it| Place { point: it.point.with_y(from.y), ..it }))
    }

    fn sight_between(&self, from: Vec3, to: Vec3, spent: &mut u32) -> Option<Sight> {
        let sight = self.look(self.start_of(from).ok()??, to).ok()?;
        *spent += work::LOCATE + sight.work;
        sight.is_clear.then_some(sight)
    }
}

/// Leaves out each corner in open ground whose neighbours can see each other at no more cost.
fn straighten(mesh: &Mesh, corners: Vec<Corner>, spent: &mut u32) -> Vec<Corner> {
    let mut kept: Vec<Corner> = Vec::with_capacity(corners.len());
    for corner in corners {
        while let [.., before, middle] = kept[..] {
            let is_same =
                middle.link.is_none() && before.link.is_none() && middle.point.distance(corner.point) < 1e-3;
            let mut is_spare = || {
                let direct = mesh.sight_between(before.point, corner.point, spent)?;
                let mut cost = |from: Vec3, to: Vec3| {
                    mesh.sight_between(from, to, spent)
                        .map_or(from.distance(to) * mesh.least_cost, |it| it.cost)
                };
                Some(
                    mesh.is_best(&direct)
                        || direct.cost <= cost(before.point, middle.point) + cost(middle.point, corner.point),
                )
            };
            if !(is_same || (middle.is_open && is_spare() == Some(true))) {
                break;
            }
            kept.pop();
        }
        kept.push(corner);
    }
    kept
}

/// Moves each of a flyer's corners out from what it turns round, where there is room.
fn keep_clear(mesh: &Mesh, corners: &mut [Corner], spent: &mut u32) {
    for index in 1..corners.len().saturating_sub(1) {
        let [before, point, after] = [index - 1, index, index + 1].map(|it| corners[it].point);
        let outward =
            ((point - before).normalize_or_zero() - (after - point).normalize_or_zero()).normalize_or_zero();
        let moved = point + outward * FLYER_ROOM * mesh.traveller.radius;
        let is_free = corners[index - 1].link.is_none() && corners[index].link.is_none();
        if is_free
            && mesh
                .sight_between(before, moved, spent)
                .and_then(|_| mesh.sight_between(moved, after, spent))
                .is_some()
        {
            corners[index].point = moved;
        }
    }
}

/// The corners, with points between them wherever the ground strays from the straight line.
pub(super) fn drape(mesh: &Mesh, corners: &[Corner]) -> Vec<Vec3> {
    let mut points: Vec<Vec3> = corners.first().map(|it| it.point).into_iter().collect();
    let (cell, mut ground) = (mesh.traveller.cell, Vec::new());
    for pair in corners.windows(2) {
        let (from, to) = (pair[0].point, pair[1].point);
        let start = mesh
            .start_of(from)
            .ok()
            .flatten()
            .filter(|_| pair[0].link.is_none() && !mesh.traveller.is_flying);
        let way = (to - from).with_y(0.0).normalize_or_zero();
        ground.clear();
        start.map(|start| {
            mesh.trace(start, to, |tile, polygon, [enter, leave]| {
                let count = if polygon.high.y > polygon.low.y {
                    ((leave - enter) / (2.0 * cell)) as u32 + 1
                } else {
                    1
                };
                let places =
                    (0..=count).map(|it| from + way * (enter + (leave - enter) * it as f32 / count as f32));
                ground.extend(places.map(|it| it.with_y(tile.nearest(polygon, it, false).y)));
            })
        });
        follow_ground(
            &ground,
            [from, to],
            mesh.traveller.radius / 2.0 + mesh.traveller.step / 2.0,
            &mut points,
        );
        points.push(to);
    }
    points
}

/// Adds the fewest of `ground` that keep the line between two points within `tolerance` of it.
fn follow_ground(ground: &[Vec3], [from, to]: [Vec3; 2], tolerance: f32, points: &mut Vec<Vec3>) {
    let (way, rise) = ((to - from).xz() / (to - from).xz().length_squared().max(1e-9), to.y - from.y);
    let errors = ground.iter().map(|it| (from.y + rise * (*it - from).xz().dot(way) - it.y).abs());
    if let Some((index, _)) =
        errors.enumerate().filter(|it| it.1 > tolerance).max_by(|a, b| a.1.total_cmp(&b.1))
    {
        follow_ground(&ground[..index], [from, ground[index]], tolerance, points);
        points.push(ground[index]);
        follow_ground(&ground[index + 1..], [ground[index], to], tolerance, points);
    }
}
