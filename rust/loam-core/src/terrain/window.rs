//! A square of sampled ground that follows the camera, for what asks about the ground too often to work it out.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};

use glam::{IVec2, Vec2};
use rayon::ThreadPool;

use super::cover::Site;
use super::grid::on_triangle;
use super::landscape::MAX_CLEARANCE;
use super::meshing::to_byte;
use super::{ChunkKey, Grid, Growth, Landscape};
use crate::base::curves::smoothstep;

/// A window's middle is that of a chunk, and it has this many metres to spare. The next one is made on another thread
/// while the camera crosses the outer half of them.
const SPARE: i32 = 32;

pub struct GroundWindow {
    pub grid: Grid,
    /// These go row by row.
    pub heights: Vec<f32>,
    /// The grass's clearance from bare ground, its height and its density, each over its whole range; and the share of highland.
    pub growth: Vec<[u8; 4]>,
    /// The shares of the generator's biomes but the meadow. Each four added biomes have another whole square after that.
    pub biomes: Vec<[u8; 4]>,
    pub water_level: f32,
    /// That of each vertex, if there are any placed lakes or rivers; and the greatest depth.
    levels: Vec<f32>,
    pub(super) deepest: f32,
    pub lowest: f32,
    pub highest: f32,
    fingerprint: u64,
}

#[derive(Default)]
pub struct WindowStream {
    current: Option<(GroundWindow, Arc<Landscape>)>,
    next: Option<Receiver<(GroundWindow, Arc<Landscape>)>>,
}

impl GroundWindow {
    fn new(landscape: &Landscape, grid: Grid) -> Self {
        let land = landscape.within(grid);
        let heights = land.sample(grid);
        let (count, added) = (heights.len(), land.cover.habitats.len().div_ceil(4));
        let (mut growth, mut biomes) = (Vec::with_capacity(count), vec![[0; 4]; count * (1 + added)]);
        for (i, (vertex, climate)) in grid.vertices().zip(land.climates(grid, &heights)).enumerate() {
            let (point, height) = (vertex.as_vec2(), heights[i]);
            // No grass is drawn near the border, where this is wrong.
            let rise =
                |step: usize| (heights[(i + step).min(count - 1)] - heights[i.saturating_sub(step)]) / 2.0;
            let road = if land.cover.layers.is_empty() { 0.0 } else { land.road_cover(point, 1.0) };
            let grass = land.growth_at(&Site {
                vertex,
                height,
                slope: Vec2::new(rise(1), rise(grid.width)),
                climate: &climate,
                road,
            });
            let dry = if land.waters.is_empty() {
                1.0
            } else {
                smoothstep(0.2, 0.7, land.above_water(point, height))
            };
            let clearance = 0.5 + land.grass_clearance(vertex) / (2.0 * MAX_CLEARANCE);
            growth.push(
                [clearance, grass.height / Growth::MAX_HEIGHT, grass.density * dry, climate.colour()[3]]
                    .map(to_byte),
            );
            let squares =
                std::iter::once(climate.colour()).chain(climate.added.as_chunks().0[..added].iter().copied());
            squares.enumerate().for_each(|(square, shares)| biomes[square * count + i] = shares.map(to_byte));
        }
        let levels: Vec<_> = grid
            .vertices()
            .take_while(|_| !land.waters.is_empty())
            .map(|it| land.water_at(it.as_vec2()).level)
            .collect();
        let depths = heights
            .iter()
            .enumerate()
            .map(|(i, height)| levels.get(i).unwrap_or(&land.water_level()) - height);
        Self {
            deepest: depths.fold(f32::MIN, f32::max),
            levels,
            grid,
            growth,
            biomes,
            water_level: land.water_level(),
            lowest: heights.iter().copied().fold(f32::MAX, f32::min),
            highest: heights.iter().copied().fold(f32::MIN, f32::max),
            fingerprint: land.fingerprint(grid),
            heights,
        }
    }

    /// The height of the water at the nearest vertex.
    pub(super) fn level(&self, point: Vec2) -> f32 {
        let last = IVec2::splat(self.grid.width as i32 - 1);
        let at = (point - self.grid.origin.as_vec2()).round().as_ivec2().clamp(IVec2::ZERO, last);
        self.levels.get(at.y as usize * self.grid.width + at.x as usize).copied().unwrap_or(self.water_level)
    }

    /// The water's depth, negative on land, and the way in which it deepens. Beyond the window there is none.
    pub(super) fn depth(&self, point: Vec2) -> (f32, Vec2) {
        let local = point - self.grid.origin.as_vec2();
        if !(local.min_element() >= 0.0 && local.max_element() < (self.grid.width - 1) as f32) {
            return (0.0, Vec2::ZERO);
        }
        let cell = local.as_ivec2();
        let height = |at: IVec2| self.heights[at.y as usize * self.grid.width + at.x as usize];
        let (height, slope) = on_triangle(local - cell.as_vec2(), |corner| height(cell + corner));
        (self.level(point) - height, -slope)
    }
}

impl WindowStream {
    /// A window with all the ground within `reach` metres of `viewer` along x and z, and whether it is a new one.
    pub fn update(
        &mut self,
        pool: &ThreadPool,
        land: &Arc<Landscape>,
        viewer: Vec2,
        reach: i32,
    ) -> (&GroundWindow, bool) {
        let half = reach + SPARE;
        let wanted = Grid::square(
            ChunkKey::containing(0, viewer).origin() + SPARE / 2 - half,
            2 * half as usize + 1,
            1,
        );
        let arrived = self.next.as_ref().and_then(|next| next.try_recv().ok());
        let mut is_new = arrived.is_some();
        if is_new {
            (self.current, self.next) = (arrived, None);
        }
        let is_fresh = |(window, source): &(GroundWindow, Arc<Landscape>)| {
            Arc::ptr_eq(source, land) || window.fingerprint == land.fingerprint(window.grid)
        };
        // A brush may be used on every tick, so a window serves until the next has its edits.
        let serves = |current @ (window, source): &(GroundWindow, Arc<Landscape>)| {
            let off_centre = (viewer - (window.grid.origin + half).as_vec2()).abs().max_element();
            window.grid.width == wanted.width
                && source.cover == land.cover
                && off_centre <= SPARE as f32
                && (is_fresh(current) || land.changes_from(source).is_some())
        };
        let mut current = self.current.take().filter(serves).unwrap_or_else(|| {
            (is_new, self.next) = (true, None);
            (GroundWindow::new(land, wanted), land.clone())
        });
        let is_stale = !is_fresh(&current);
        if !is_stale {
            current.1 = land.clone();
        }
        if (is_stale || current.0.grid != wanted) && self.next.is_none() {
            let ((sender, receiver), land) = (sync_channel(1), land.clone());
            pool.spawn(move || drop(sender.send((GroundWindow::new(&land, wanted), land))));
            self.next = Some(receiver);
        }
        (&self.current.insert(current).0, is_new)
    }
}
