//! Every body as the others see it for one tick, and the search for neighbours among them.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::lanes::{LANES, Row, Vec2s, transpose};
use crate::base::spatial_hash::SpatialHash;

/// The width of the grid's cells, in mean radii.
const CELL_RADII: f32 = 6.0;

/// A search gives up at this many neighbours, which only bodies put down inside each other can have.
const MAX_FOUND: usize = 96;

/// Room for the result of a search.
pub(super) type Found = [u32; MAX_FOUND + 2 * LANES];

/// The space that a body takes: an upright cylinder.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Spot {
    pub centre: Vec3,
    pub radius: f32,
    pub half_height: f32,
}

/// What a body shows to its neighbours, as one vector of sixteen numbers. Velocities are in metres a real second.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct AgentSnapshot {
    pub spot: Spot,
    pub velocity: Vec3,
    /// The way that it wants to go. Indexing makes it a unit vector, or zero.
    pub course: Vec2,
    /// The way that it wants to go and cannot.
    pub shove: Vec2,
    /// The lower goes first.
    pub rank: f32,
    /// Those of a crowd, which stop a character that does not steer. None for a character.
    pub layers: u32,
    /// 1 if it does its half of the avoiding, and otherwise 0.
    pub yields: f32,
    /// 1 or 0.
    pub resting: f32,
}

/// What only a few of its neighbours ask of a body.
#[derive(Clone, Copy, Default)]
pub(crate) struct AgentDetails {
    pub stop_point: Option<Vec2>,
    pub flock: u64,
}

/// An [`AgentSnapshot`] in each lane.
pub(super) struct AgentLanes<S: Simd> {
    pub place: Vec2s<S>,
    pub height: f32x16<S>,
    pub radius: f32x16<S>,
    pub half_height: f32x16<S>,
    pub velocity: Vec2s<S>,
    pub rise: f32x16<S>,
    pub course: Vec2s<S>,
    pub shove: Vec2s<S>,
    pub rank: f32x16<S>,
    pub layers: u32x16<S>,
    pub yields: mask32x16<S>,
    pub resting: f32x16<S>,
}

#[derive(Default)]
pub(crate) struct Snapshot {
    /// Fill these two in, then [index](Self::index) them.
    pub agents: Vec<AgentSnapshot>,
    pub details: Vec<AgentDetails>,
    pub(super) max_radius: f32,
    grid: SpatialHash,
    points: Vec<Vec2>,
    /// In the grid's order, with a spare batch at the end: each body's index, and its spot's five numbers.
    indices: Vec<u32>,
    columns: [Vec<f32>; 5],
}

impl Snapshot {
    #[inline(always)]
    pub(super) fn lanes<S: Simd>(&self, simd: S, index_of: impl Fn(usize) -> u32) -> AgentLanes<S> {
        let mut rows = [f32x16::splat(simd, 0.0); LANES];
        for (lane, row) in rows.iter_mut().enumerate() {
            *row = f32x16::load_array_ref(
                simd,
                bytemuck::cast_ref::<_, Row>(&self.agents[index_of(lane) as usize]),
            );
        }
        let [
            x,
            height,
            z,
            radius,
            half_height,
            east,
            rise,
            south,
            course_x,
            course_z,
            shove_x,
            shove_z,
            rank,
            layers,
            yields,
            resting,
        ] = transpose(rows);
        AgentLanes {
            place: Vec2s { x, y: z },
            height,
            radius,
            half_height,
            velocity: Vec2s { x: east, y: south },
            rise,
            course: Vec2s { x: course_x, y: course_z },
            shove: Vec2s { x: shove_x, y: shove_z },
            rank,
            layers: layers.to_bits(),
            yields: yields.simd_gt(0.0),
            resting,
        }
    }

    pub fn index(&mut self) {
        let (count, mut radii, mut max_radius) = (self.agents.len(), 0.0, 0.0);
        self.points.clear();
        self.points.extend(self.agents.iter_mut().map(|AgentSnapshot { spot, course, .. }| {
            *course /= course.length().max(1e-12);
            radii += spot.radius;
            max_radius = if spot.radius > max_radius { spot.radius } else { max_radius };
            spot.centre.xz()
        }));
        self.max_radius = max_radius;
        self.indices.resize(count + LANES, 0);
        self.columns.iter_mut().for_each(|column| column.resize(count + LANES, 0.0));
        let places = self.grid.sort(&self.points, CELL_RADII * radii / count as f32);
        for ((index, &AgentSnapshot { spot, .. }), &place) in (0..).zip(&self.agents).zip(places) {
            self.indices[place as usize] = index;
            let numbers = [spot.centre.x, spot.centre.y, spot.centre.z, spot.radius, spot.half_height];
            self.columns.iter_mut().zip(numbers).for_each(|(column, number)| column[place as usize] = number);
        }
    }

    /// The indices of those whose squared distance from `spot`, less the square of their radii's sum, is
    /// under `sight`, apart from `me`.
    #[inline(always)]
    pub(super) fn near<'a, S: Simd>(
        &self,
        simd: S,
        me: usize,
        spot: Spot,
        sight: f32,
        found: &'a mut Found,
    ) -> &'a [u32] {
        let widest = spot.radius + self.max_radius;
        let (mut count, length) = (0, self.indices.len());
        let [xs, heights, zs, radii, halves] = self.columns.each_ref().map(|it| &it[..length]);
        for run in self.grid.near(spot.centre.xz(), (sight + widest * widest).sqrt()) {
            let mut first = run.start;
            while first < run.end && count < MAX_FOUND {
                let (x, z) = (load(simd, xs, first) - spot.centre.x, load(simd, zs, first) - spot.centre.z);
                let above = ((load(simd, heights, first) - spot.centre.y).abs()
                    - (load(simd, halves, first) + spot.half_height))
                    .max(0.0);
                let reach = load(simd, radii, first) + spot.radius;
                let in_run = (1 << (run.end - first).min(LANES)) - 1;
                let indices = u32x16::from_slice(simd, &self.indices[first..first + LANES]);
                let is_near = (x * x + z * z + above * above - reach * reach).simd_lt(sight);
                let bits = (is_near & indices.simd_ne(me as u32)).to_bitmask() & in_run;
                indices
                    .compress(mask32x16::from_bitmask(simd, bits))
                    .store_slice(&mut found[count..count + LANES]);
                (first, count) = (first + LANES, count + bits.count_ones() as usize);
            }
        }
        &found[..count]
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, column: &[f32], first: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &column[first..first + LANES])
}
