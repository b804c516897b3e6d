//! Where to run from a threat, when a wall is in the way of running straight.

use glam::{Vec3, Vec3Swizzles};

use super::corridor::Passage;
use super::mesh::{Mesh, Missing, Place};
use super::search::Search;

/// How far it looks, in cells and in polygons.
const RANGE: f32 = 40.0;
const MAX_POLYGONS: usize = 128;

/// What a metre of running, and a metre of coming nearer to the threat on the way, take from a metre of distance gained.
const RUNNING: f32 = 0.25;
const DARING: f32 = 2.0;

/// The gates to the best place nearby, and that place. `None` if none is better than staying.
pub(super) fn find(
    mesh: &Mesh,
    start: Place,
    threat: Vec3,
    spent: &mut u32,
) -> Result<Option<(Vec<Passage>, Vec3)>, Missing> {
    let (cell, is_flying, now) =
        (mesh.traveller.cell, mesh.traveller.is_flying, start.point.distance(threat));
    let (mut search, mut best, mut most) = (Search::new(Some(start), false), None, now + cell);
    // How near to the threat the way to each visit comes.
    let mut nearest = vec![now];
    for _ in 0..MAX_POLYGONS {
        let Some(index) =
            (search.frontier() < RANGE * cell).then(|| search.expand(mesh, spent)).transpose()?.flatten()
        else {
            break;
        };
        let visit = search.visits[index as usize];
        let Some((tile, polygon)) = mesh.polygon(visit.place.polygon)? else { continue };
        let from = visit.place.point;
        nearest.resize(search.visits.len(), now);
        nearest[index as usize] = nearest[visit.parent as usize].min(passing(
            search.visits[visit.parent as usize].place.point,
            from,
            threat,
        ));
        let (low, high) = (polygon.low, polygon.high);
        for corner in [low, high, low.with_x(high.x), high.with_x(low.x)] {
            let aim = from.move_towards(corner.with_y(from.y), (RANGE * cell - visit.length).max(cell));
            let end = tile.nearest(polygon, aim, is_flying);
            let risk = now - nearest[index as usize].min(passing(from, end, threat));
            let score = end.distance(threat)
                - RUNNING * (visit.cost + from.distance(end) * polygon.cost)
                - DARING * risk;
            (best, most) = if score > most { (Some((index, end)), score) } else { (best, most) };
        }
    }
    Ok(best.map(|(index, end)| {
        let mut passages: Vec<_> =
            search.chain(index).map(|it| Passage { gate: it.gate, link: search.link_of(it) }).collect();
        passages.pop();
        passages.reverse();
        (passages, end)
    }))
}

/// How near to a point a walk comes.
fn passing(from: Vec3, to: Vec3, point: Vec3) -> f32 {
    let way = (to - from).xz();
    from.lerp(to, ((point - from).xz().dot(way) / way.length_squared().max(1e-9)).clamp(0.0, 1.0))
        .distance(point)
}
