//! The tiles of one kind of body, and the two questions that need no search: which polygon a point is in, and whether a straight
//! line is clear.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::tile::{Edge, Polygon, PolygonId, SIDES, Tile};
use super::traveller::Traveller;
use super::work;

/// How far from a polygon a body that belongs to it may be, in cells.
pub(super) const REACH: f32 = 2.5;

/// A place that is this near to a point, in cells, ends the search for a nearer one.
const EXACT: f32 = 0.1;

/// How far a line may pass beyond the side of a gate, in cells.
const GRAZE: f32 = 0.02;

#[derive(Deserialize, Serialize)]
pub(super) struct Mesh {
    pub traveller: Traveller,
    pub tiles: FxHashMap<IVec2, Tile>,
    /// The least that a metre can cost.
    pub least_cost: f32,
    /// The places where bodies have lately got stuck, oldest first, each with its tick. Routes avoid them.
    pub snags: Vec<(Vec3, u64)>,
    /// The present one, for tiles that are used.
    pub tick: u64,
    /// What a tile's last use is dated by. It also runs during a search that takes no ticks.
    pub clock: u64,
}

/// A tile that is needed, and has not been built and joined to its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub(super) struct Missing(pub IVec2);

/// A place in a polygon.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) struct Place {
    pub polygon: PolygonId,
    pub point: Vec3,
}

/// What a straight line comes to.
pub(super) struct Sight {
    /// Whether it reaches its end.
    pub is_clear: bool,
    /// How far along x and z it gets, and how far before it enters ground that costs more than where it began.
    pub distance: f32,
    pub cheap_distance: f32,
    pub cost: f32,
    pub work: u32,
}

/// The tiles round one, and that one.
pub(super) fn around(key: IVec2) -> impl Iterator<Item = IVec2> {
    (0..9).map(move |index| key + IVec2::new(index % 3, index / 3) - 1)
}

impl Mesh {
    #[inline]
    pub fn ready(&self, key: IVec2) -> Result<&Tile, Missing> {
        let tile = self.tiles.get(&key).filter(|it| it.seams.is_some()).ok_or(Missing(key))?;
        tile.touch(self.clock);
        Ok(tile)
    }

    /// `None` if the level has changed there since the id was given.
    #[inline]
    pub fn polygon(&self, id: PolygonId) -> Result<Option<(&Tile, &Polygon)>, Missing> {
        let tile = self.ready(id.tile.into())?;
        Ok(tile.polygons.get(usize::from(id.index)).filter(|_| tile.stamp == id.stamp).map(|it| (tile, it)))
    }

    /// Of the places within `reach` metres along x and z, the one that `score` gives the least for. That takes the offset to it.
    pub fn best_place(
        &self,
        point: Vec3,
        reach: f32,
        score: impl Fn(Vec3) -> f32,
    ) -> Result<Option<Place>, Missing> {
        let own = self.traveller.tile_of(point);
        self.ready(own)?;
        let [first, last] =
            [-reach, reach].map(|it| self.traveller.tile_of(point + it).clamp(own - 1, own + 1));
        let keys = (first.y..=last.y).flat_map(|z| (first.x..=last.x).map(move |x| IVec2::new(x, z)));
        let (mut best, mut least) = (None, f32::INFINITY);
        for key in keys {
            let tile = self.tiles.get(&key).ok_or(Missing(own))?;
            for place in self.places_in(key, tile, point, reach) {
                let score = score(place.point - point);
                if score < EXACT * self.traveller.cell {
                    return Ok(Some(place));
                }
                (best, least) = if score < least { (Some(place), score) } else { (best, least) };
            }
        }
        Ok(best)
    }

    /// The nearest place to a point in each of a tile's polygons that come within `reach` metres along x and z.
    #[inline]
    pub fn places_in(&self, key: IVec2, tile: &Tile, point: Vec3, reach: f32) -> impl Iterator<Item = Place> {
        let near = (0..).zip(&tile.polygons).filter(move |(_, it)| {
            (it.low - point).xz().max((point - it.high).xz()).max(Vec2::ZERO).length_squared()
                <= reach * reach
        });
        near.map(move |(index, it)| Place {
            polygon: tile.id(key, index),
            point: tile.nearest(it, point, self.traveller.is_flying),
        })
    }

    /// The place of a body that stands at a point, or that is in the air or the water over it.
    pub fn locate(&self, feet: Vec3) -> Result<Option<Place>, Missing> {
        let Traveller { cell, step, height, floor_tan, .. } = self.traveller;
        self.best_place(feet, REACH * cell, |offset| {
            let aside = offset.xz().length();
            let is_overhead = offset.y > step + height / 2.0 + aside * floor_tan;
            // Any floor below counts, and the nearest wins.
            if is_overhead {
                f32::INFINITY
            } else {
                aside + (3.0 * offset.y.abs()).min(REACH * cell + offset.y.abs())
            }
        })
    }

    /// Follows a line from a place. It is clear if it comes to `to` at about that point's height.
    pub fn look(&self, from: Place, to: Vec3) -> Result<Sight, Missing> {
        self.trace(from, to, |_, _, _| ())
    }

    /// The same, and `visit` gets each polygon with the distances at which the line enters and leaves it.
    #[inline]
    pub fn trace(
        &self,
        from: Place,
        to: Vec3,
        mut visit: impl FnMut(&Tile, &Polygon, [f32; 2]),
    ) -> Result<Sight, Missing> {
        let Traveller { cell, step, height, radius, is_flying, .. } = self.traveller;
        let (start, (way, length)) = (from.point.xz(), (to - from.point).xz().normalize_and_length());
        let mut sight = Sight { is_clear: false, distance: 0.0, cheap_distance: 0.0, cost: 0.0, work: 0 };
        let (mut id, mut first_cost, graze) =
            (from.polygon, None, GRAZE * cell + 2e-7 * start.abs().max_element());
        let at = |distance: f32| from.point.lerp(to, distance / length.max(1e-6));
        // How far along x and along z the last gates were. Storeys overlap, so a polygon can have a gate that is behind.
        let (mut passed, mut entered_by) = ([-cell; 2], None);
        while let Some((tile, polygon)) = self.polygon(id)? {
            let crossing = |edge: &Edge| {
                let gate = &edge.gate;
                let side = SIDES[usize::from(gate.side)].as_vec2();
                let aside = |point: Vec3| way.perp_dot(point.xz() - start);
                let is_through = way.dot(side) > 1e-6
                    && gate.left.iter().all(|&it| aside(it) >= -graze)
                    && gate.right.iter().all(|&it| aside(it) <= graze);
                let (ahead, axis) = (
                    (gate.left[0].midpoint(gate.left[1]).xz() - start).dot(side),
                    usize::from(gate.side % 2),
                );
                let distance = (is_through && ahead > passed[axis]).then(|| ahead / way.dot(side))?;
                let has_room = |point: Vec3| {
                    let floor = gate.passage(point, point, false).y;
                    point.y <= gate.ceiling + graze && point.y >= floor - radius
                };
                (!is_flying || has_room(at(distance.clamp(0.0, length)))).then_some((
                    edge.to,
                    distance,
                    usize::from(gate.side),
                    ahead,
                ))
            };
            let offset = tile.nearest(polygon, to, is_flying) - to;
            let is_end = offset.xz().abs().max_element() <= cell / 2.0 + graze
                && offset.y.abs() <= if is_flying { radius } else { (height / 2.0).max(step) + cell };
            let next = if is_end {
                None
            } else {
                tile.edges_of(id.index)
                    .inspect(|_| sight.work += 1)
                    .filter_map(crossing)
                    .max_by(|a, b| a.1.total_cmp(&b.1))
            };
            let reach = || {
                let exits =
                    (Vec2::select(way.cmpgt(Vec2::ZERO), polygon.high.xz(), polygon.low.xz()) - start) / way;
                Vec2::select(way.abs().cmpgt(Vec2::splat(1e-6)), exits, Vec2::INFINITY).min_element()
            };
            let left = if is_end { length } else { next.map_or_else(reach, |it| it.1) }
                .max(sight.distance)
                .min(length);
            // Between a polygon's places and those of the next there may be a wall, unless a gate is there.
            let is_beside_wall = |side: usize| {
                let outward = SIDES[side].as_vec2();
                let rim = polygon.low.xz().dot(outward).max(polygon.high.xz().dot(outward)) + graze;
                let [before, after] = [sight.distance, left].map(|it| (start + way * it).dot(outward) - rim);
                (before > 0.0 || after > 0.0) && {
                    let at_rim = sight.distance + (left - sight.distance) * before / (before - after);
                    let ends = [(before, sight.distance), (after, left)]
                        .map(|(beyond, it)| start + way * if beyond > 0.0 { it } else { at_rim });
                    !tile.is_open_along(id.index, side, ends, 2.0 * graze)
                }
            };
            let left_by = next.map(|it| it.2);
            if (is_end || next.is_some())
                && (0..4).any(|side| ![entered_by, left_by].contains(&Some(side)) && is_beside_wall(side))
            {
                break;
            }
            visit(tile, polygon, [sight.distance, left]);
            if polygon.cost <= *first_cost.get_or_insert(polygon.cost.max(1.0))
                && sight.cheap_distance == sight.distance
            {
                sight.cheap_distance = left;
            }
            sight.cost += (left - sight.distance) * polygon.cost;
            (sight.distance, sight.is_clear, sight.work) = (left, is_end, sight.work + work::RAY_STEP);
            match next.filter(|it| it.1 < length + cell) {
                Some((next, _, side, ahead)) => {
                    (id, passed[side % 2], entered_by) = (next, ahead, Some(side ^ 2))
                }
                None => break,
            }
        }
        Ok(sight)
    }

    /// Whether a line is clear, and no way round could cost less.
    pub fn is_best(&self, sight: &Sight) -> bool {
        sight.is_clear && sight.cost <= sight.distance * self.least_cost * 1.001 + self.traveller.cell
    }
}
