//! The finished ground: a generator's heights, then the heightmaps, the author's edits, the lakes and rivers, the roads, the
//! pads, the holes and the edits made in play, in that order.

use std::sync::Arc;

use fearless_simd::Level;
use glam::{DVec2, IVec2, Vec2, Vec3, Vec3Swizzles};
use rayon::ThreadPool;
use rayon::prelude::*;

use super::edits::Channel;
use super::generator::Memo;
use super::grid::{check_point, normal_of, on_triangle, triangles};
use super::{Climate, Cover, Edits, Generator, Grid, Heightmap, Hole, Pad, RegionError, Road, Stamps, Water};
use crate::base::hash::{derive, fold};

/// Rows that one task fills: enough to pay for setting up its strips.
const BAND_ROWS: usize = 64;

/// Distances from bare ground are measured this far each way, in metres.
pub(super) const MAX_CLEARANCE: f32 = 4.0;

/// The farthest that dry ground is looked for, in metres.
pub const MAX_SEARCH: f32 = 1024.0;

/// Ground is dry from this far above the water, and can be waded to this far below it, in metres.
const DRY: f32 = 0.25;
const WADING: f32 = 0.5;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Landscape {
    pub generator: Generator,
    pub heightmaps: Stamps<Heightmap>,
    /// Roads are laid on these, and pads level them.
    pub authored: Edits,
    pub waters: Stamps<Water>,
    pub roads: Stamps<Arc<Road>>,
    pub pads: Stamps<Pad>,
    pub holes: Stamps<Hole>,
    /// Over all the rest, so that a road can be dug up.
    pub played: Edits,
    pub cover: Arc<Cover>,
}

/// The cell that holds a point, and where within it.
pub(super) fn split(point: DVec2) -> (IVec2, Vec2) {
    (point.floor().as_ivec2(), (point - point.floor()).as_vec2())
}

pub(super) fn checked(x: f64, z: f64) -> Result<DVec2, RegionError> {
    check_point(DVec2::new(x, z)).map(|()| DVec2::new(x, z))
}

/// The corners of the edits that bear on a grid. A hole keeps grass off its rim.
fn edited_by(grid: Grid) -> [IVec2; 2] {
    let [first, last] = grid.ends();
    [first - 1, last + 1]
}

impl Landscape {
    pub fn water_level(&self) -> f32 {
        self.generator.settings().water_level
    }

    /// The same ground under `grid`, with only the stamps that touch it.
    pub(crate) fn within(&self, grid: Grid) -> Self {
        let (low, high) = grid.corners();
        Self {
            generator: self.generator.clone(),
            heightmaps: self
                .heightmaps
                .near(low, high)
                .filter(|it| it.area.touches(low, high))
                .cloned()
                .collect(),
            authored: self.authored.within(edited_by(grid)),
            played: self.played.within(edited_by(grid)),
            cover: self.cover.clone(),
            waters: self
                .waters
                .near(low, high)
                .filter(|it| it.fingerprint(low, high).is_some())
                .cloned()
                .collect(),
            roads: self
                .roads
                .near(low, high)
                .filter(|road| road.fingerprint(low, high).is_some())
                .cloned()
                .collect(),
            pads: self.pads.near(low, high).filter(|pad| pad.touches(low, high)).copied().collect(),
            holes: self.holes.near(low, high).filter(|hole| hole.0.touches(low, high)).copied().collect(),
        }
    }

    /// Changes whenever the ground under `grid` may have, so that only those parts are rebuilt.
    pub fn fingerprint(&self, grid: Grid) -> u64 {
        let edits = self
            .authored
            .fingerprint(edited_by(grid))
            .chain(self.played.fingerprint(edited_by(grid)).map(|it| !it));
        let ground = edits.fold(derive(self.generator.fingerprint(), self.cover.fingerprint), derive);
        if self.heightmaps.is_empty()
            && self.waters.is_empty()
            && self.roads.is_empty()
            && self.pads.is_empty()
            && self.holes.is_empty()
        {
            return ground;
        }
        let (low, high) = grid.corners();
        let roads = self.roads.near(low, high).filter_map(|road| road.fingerprint(low, high));
        let rectangles = self
            .pads
            .near(low, high)
            .map(|pad| (1, pad))
            .chain(self.holes.near(low, high).map(|hole| (2, &hole.0)));
        let rectangles =
            rectangles.filter(|(_, pad)| pad.touches(low, high)).map(|(kind, pad)| fold(kind, pad.numbers()));
        let heightmaps = self.heightmaps.near(low, high).filter(|it| it.area.touches(low, high));
        let waters = self.waters.near(low, high).filter_map(|it| it.fingerprint(low, high));
        heightmaps
            .map(Heightmap::fingerprint)
            .chain(waters)
            .chain(roads)
            .chain(rectangles)
            .fold(ground, derive)
    }

    /// The low and high corners of each area that differs from `other`. `None` if more than their edits differ.
    pub fn changes_from(&self, other: &Self) -> Option<Vec<[Vec2; 2]>> {
        let is_same = self.generator.fingerprint() == other.generator.fingerprint()
            && (&self.heightmaps, &self.roads) == (&other.heightmaps, &other.roads)
            && (&self.waters, &self.cover) == (&other.waters, &other.cover)
            && (&self.pads, &self.holes) == (&other.pads, &other.holes);
        let tiles = self.authored.differences(&other.authored).chain(self.played.differences(&other.played));
        is_same.then(|| tiles.map(|[first, last]| [(first - 1).as_vec2(), (last + 1).as_vec2()]).collect())
    }

    /// The ground that the author's brushes work on.
    pub fn under_stamps(&self) -> Self {
        let (generator, heightmaps) = (self.generator.clone(), self.heightmaps.clone());
        Self { generator, heightmaps, authored: self.authored.clone(), ..Self::default() }
    }

    fn stamp(&self, vertex: IVec2, natural: f32) -> f32 {
        let point = vertex.as_vec2();
        let imported = self.heightmaps.at(point).fold(natural, |height, map| map.apply(point, height));
        let shaped = imported + self.authored.at(Channel::Height, vertex);
        let dug = if self.waters.is_empty() { shaped } else { self.dig_waters(point, shaped) };
        let paved = self
            .roads
            .at(point)
            .fold(dug, |height, road| road.apply(point, height, self.water_at(point).level));
        let levelled = self.pads.at(point).fold(paved, |height, pad| pad.apply(point, height));
        levelled + self.played.at(Channel::Height, vertex)
    }

    pub(super) fn vertex(&self, point: IVec2, memo: &mut Memo) -> f32 {
        self.stamp(point, self.generator.height_near(point, memo))
    }

    /// The height and the slopes along x and z of the triangle over a point.
    pub(super) fn surface(&self, point: DVec2, memo: &mut Memo) -> (f32, Vec2) {
        let (cell, within) = split(point);
        on_triangle(within, |corner| self.vertex(cell + corner, memo))
    }

    /// That of the nearest vertex.
    pub(super) fn climate(&self, point: DVec2, memo: &mut Memo) -> Climate {
        let vertex = point.round().as_ivec2();
        let height = self.vertex(vertex, memo);
        let natural = self.generator.climate(vertex, height, memo);
        if self.has_natural_biomes() { natural } else { self.repaint(vertex, height, natural) }
    }

    /// How much of a cell `step` metres wide the roads cover, from 0 to 1.
    pub(super) fn road_cover(&self, point: Vec2, step: f32) -> f32 {
        self.roads.at(point).map(|road| road.cover(point, step)).fold(0.0, f32::max)
    }

    pub(crate) fn is_on_road(&self, point: Vec2) -> bool {
        self.roads.at(point).any(|road| road.distance(point) <= 0.0)
    }

    /// The metres to the nearest bare ground, negative on it. Interpolating this finds an edge inside a cell.
    pub fn clearance(&self, point: Vec2) -> f32 {
        let pads = self.pads.at(point).map(|pad| pad.distance(point));
        let holes = self.holes.at(point).map(|hole| hole.0.distance(point) - 1.0);
        let roads = self.roads.at(point).map(|road| road.distance(point));
        let cut = self.is_by_cut(point).then_some(-1.0);
        pads.chain(holes).chain(roads).chain(cut).fold(MAX_CLEARANCE, f32::min).max(-MAX_CLEARANCE)
    }

    pub(super) fn is_missing(&self, vertex: Vec2) -> bool {
        self.is_cut(vertex.as_ivec2()) || self.holes.at(vertex).any(|hole| hole.removes(vertex))
    }

    /// Whether a point is in a hole, or on its ragged edge.
    pub(crate) fn has_hole_at(&self, point: Vec2) -> bool {
        self.is_by_cut(point) || self.holes.at(point).any(|hole| hole.0.distance(point) < 1.0)
    }

    /// In a hole, it is the height that the ground would have.
    pub fn height_at(&self, x: f64, z: f64) -> Result<f32, RegionError> {
        Ok(self.surface(checked(x, z)?, &mut Memo::default()).0)
    }

    /// The normal of the triangle over a point, which is what a ray that hits it reports.
    pub fn normal_at(&self, x: f64, z: f64) -> Result<Vec3, RegionError> {
        Ok(normal_of(self.surface(checked(x, z)?, &mut Memo::default()).1))
    }

    pub fn climate_at(&self, x: f64, z: f64) -> Result<Climate, RegionError> {
        Ok(self.climate(checked(x, z)?, &mut Memo::default()))
    }

    /// The point itself if it is dry, or else the nearest dry vertex within `radius`. A hole is not ground.
    pub fn nearest_dry_ground(&self, x: f64, z: f64, radius: f32) -> Result<Option<Vec3>, RegionError> {
        let (point, radius) = (checked(x, z)?.as_vec2(), radius.min(MAX_SEARCH));
        let is_dry = |at: Vec3| {
            at.y >= self.water_at(at.xz()).level + DRY
                && !self.is_by_cut(at.xz())
                && self.holes.at(at.xz()).all(|hole| hole.0.distance(at.xz()) > 1.0)
        };
        let here = Some(Vec3::new(point.x, self.height_at(x, z)?, point.y)).filter(|&at| is_dry(at));
        let search = |reach: f32| {
            let grid = Grid::square((point - reach).floor().as_ivec2(), 2 * reach as usize + 3, 1);
            let places =
                grid.points().zip(self.sample(grid)).map(|(at, height)| Vec3::new(at.x, height, at.y));
            let dry = places.filter(|&at| is_dry(at)).map(|at| (at.xz().distance(point), at));
            dry.filter(|&(distance, _)| distance <= reach)
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .map(|(_, at)| at)
        };
        let mut reaches = std::iter::successors(Some(radius.min(16.0)), |&last| {
            (last < radius).then(|| radius.min(2.0 * last))
        });
        Ok(here.or_else(|| reaches.find_map(search)))
    }

    fn fill(&self, grid: Grid, out: &mut [f32]) {
        self.generator.fill(Level::new(), grid, out);
        let local = self.within(grid);
        let is_stamped = !(local.heightmaps.is_empty()
            && local.waters.is_empty()
            && local.roads.is_empty()
            && local.pads.is_empty());
        let vertices = out.iter_mut().zip(grid.vertices());
        if is_stamped {
            vertices.for_each(|(height, at)| *height = local.stamp(at, *height));
        } else if local.is_painted(Channel::Height) {
            let edits = |at| [&local.authored, &local.played].map(|it| it.at(Channel::Height, at));
            vertices
                .for_each(|(height, at)| *height = edits(at).into_iter().fold(*height, |sum, it| sum + it));
        }
    }

    /// The heights of `grid`, row by row, worked out on this thread.
    pub fn sample(&self, grid: Grid) -> Vec<f32> {
        let mut heights = vec![0.0; grid.sample_count()];
        self.fill(grid, &mut heights);
        heights
    }

    /// The same with NaN in holes, which is how both physics worlds mark one.
    pub(crate) fn sample_with_holes(&self, grid: Grid) -> Vec<f32> {
        let local = self.within(grid);
        if local.holes.is_empty() && !local.is_painted(Channel::Hole) {
            return local.sample(grid);
        }
        let mark = |(height, point)| if local.is_missing(point) { f32::NAN } else { height };
        local.sample(grid).into_iter().zip(grid.points()).map(mark).collect()
    }

    /// Writes the same heights as [`sample`](Self::sample), sharing a large grid among the threads of `pool`.
    pub fn fill_parallel(&self, pool: &ThreadPool, grid: Grid, out: &mut [f32]) {
        if grid.depth <= BAND_ROWS || grid.sample_count() < 65_536 {
            return self.fill(grid, out);
        }
        pool.install(|| {
            out.par_chunks_mut(grid.width * BAND_ROWS).enumerate().for_each(|(index, band)| {
                let origin = grid.point(0, index * BAND_ROWS);
                self.fill(Grid { origin, depth: band.len() / grid.width, ..grid }, band);
            });
        });
    }

    /// The corners of the triangles under `grid` that can be walked on or waded through.
    pub fn walkable_faces(&self, grid: Grid) -> Vec<Vec3> {
        let vertices: Vec<Vec3> = grid
            .points()
            .zip(self.sample_with_holes(grid))
            .map(|(at, height)| Vec3::new(at.x, height, at.y))
            .collect();
        let faces = triangles(grid.width, grid.depth).map(|corners| corners.map(|i| vertices[i]));
        faces
            .filter(|corners| {
                corners.iter().all(|corner| corner.y >= self.water_at(corner.xz()).level - WADING)
            })
            .flatten()
            .collect()
    }
}
