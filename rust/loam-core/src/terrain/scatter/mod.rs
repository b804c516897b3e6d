//! Things that stand on the ground, by seed.
//!
//! Each rule cuts the world into cells one spacing wide, with one hashed place in each. Of two places nearer than the
//! spacing, the one with the lower hash goes. Nothing depends on what was asked before, and an id is the rule and
//! the cell, so it is the same in every run.

mod batch;
mod rule;

use std::collections::BTreeSet;
use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Affine3A, DVec2, IVec2, Mat3, Vec2, Vec3, Vec3Swizzles};

pub use self::batch::Batch;
pub use self::rule::{Rule, Solidity};
use super::edits::Channel;
use super::flora::VARIANTS;
use super::generator::Memo;
use super::grid::normal_of;
use super::landscape::MAX_CLEARANCE;
use super::ray::{MAX_RAY_LENGTH, Segment};
use super::{Grid, Landscape, Octaves};
use crate::base::curves::{heading, smoothstep};
use crate::base::hash::{derive, of_cell, units};
use crate::base::limits::{OutOfRange, check};

pub const MAX_RULES: usize = 64;

/// An id has this many bits for each of a cell's coordinates. Nothing stands beyond them.
const CELL_BITS: u32 = 24;
const MIDDLE: i32 = 1 << (CELL_BITS - 1);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Item {
    pub id: i64,
    /// An index into the rules.
    pub rule: usize,
    /// Which of its model's shapes it has.
    pub variant: usize,
    pub transform: Affine3A,
    /// From 0 to 1: its blend of the rule's colours, and a number of its own.
    pub blend: f32,
    pub random: f32,
}

#[derive(Clone, Debug)]
pub struct Scatter {
    pub landscape: Arc<Landscape>,
    pub removed: Arc<BTreeSet<i64>>,
    /// The share of each rule's view distance that is drawn.
    pub range: f32,
    rules: Vec<Rule>,
}

/// One rule on one world.
struct Layer<'a> {
    index: usize,
    rule: &'a Rule,
    seed: u64,
    /// Where it clusters, and its colour.
    patches: Octaves<2>,
    min_levelness: f32,
    memo: Memo,
}

fn id_of(rule: &Rule, cell: IVec2) -> i64 {
    (i64::from(rule.variation) << CELL_BITS | i64::from(cell.y + MIDDLE)) << CELL_BITS
        | i64::from(cell.x + MIDDLE)
}

fn cell_of(id: i64) -> IVec2 {
    IVec2::new(id as i32, (id >> CELL_BITS) as i32).map(|bits| bits & (2 * MIDDLE - 1)) - MIDDLE
}

/// The first and last of a rule's cells that reach into a rectangle.
fn cells_in(rule: &Rule, low: DVec2, high: DVec2) -> [IVec2; 2] {
    let cell = |point: DVec2| (point / f64::from(rule.spacing)).floor().as_ivec2();
    [low, high].map(|corner| cell(corner).clamp(IVec2::splat(-MIDDLE), IVec2::splat(MIDDLE - 1)))
}

fn each_cell([first, last]: [IVec2; 2]) -> impl Iterator<Item = IVec2> {
    (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| IVec2::new(x, z)))
}

impl Scatter {
    /// Of rules that share a variation, each later one takes the next that is free.
    pub fn new(landscape: Arc<Landscape>, rules: &[Rule], removed: Arc<BTreeSet<i64>>, range: f32) -> Self {
        let mut rules = rules.to_vec();
        for i in 1..rules.len() {
            if rules[..i].iter().any(|earlier| earlier.variation == rules[i].variation) {
                let mut later = (rules[i].variation..=Rule::MAX_VARIATION).chain(0..);
                let free = later.find(|&variation| rules.iter().all(|rule| rule.variation != variation));
                rules[i].variation = free.unwrap_or_default();
            }
        }
        Self { landscape, removed, range, rules }
    }

    /// Each with the variation that it was given.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    pub fn view_distance(&self) -> f32 {
        self.rules.iter().map(|rule| rule.range(self.range)).fold(1.0, f32::max)
    }

    fn layer(&self, index: usize) -> Layer<'_> {
        let rule = &self.rules[index];
        let seed = self.landscape.generator.scatter_seed(rule.variation as u64);
        let patches = Octaves::new(seed, [9.0, 16.0].map(|cells| (rule.spacing * cells) as u32 + 8));
        Layer { index, rule, seed, patches, min_levelness: heading(rule.max_slope).x, memo: Memo::default() }
    }

    /// It need not be standing. `None` if there never was one.
    pub fn item(&self, id: i64) -> Option<Item> {
        let index = self.rules.iter().position(|rule| i64::from(rule.variation) == id >> (2 * CELL_BITS))?;
        let point = (cell_of(id).as_dvec2() * f64::from(self.rules[index].spacing)).abs();
        (point.max_element() < 1.0e8)
            .then(|| self.layer(index).item(&self.landscape, cell_of(id), |_| true))?
    }

    /// Those of one rule that stand in a square.
    fn items_in(&self, index: usize, origin: IVec2, side: i32) -> Vec<Item> {
        let (mut layer, land) =
            (self.layer(index), self.landscape.within(Grid::square(origin - 1, 2, side + 2)));
        let (low, high) = (origin.as_dvec2(), (origin + side).as_dvec2());
        let is_inside = |point: DVec2| point.cmpge(low).all() && point.cmplt(high).all();
        each_cell(cells_in(layer.rule, low, high))
            .filter_map(|cell| layer.item(&land, cell, is_inside))
            .filter(|item| !self.removed.contains(&item.id))
            .collect()
    }

    /// What stands in a square and is solid.
    pub fn solids_in(&self, origin: IVec2, side: i32) -> Vec<Item> {
        let solid = (0..self.rules.len()).filter(|&index| self.rules[index].solidity != Solidity::None);
        solid.flat_map(|index| self.items_in(index, origin, side)).collect()
    }

    /// Calls `meet` with each item of one rule that stands within `reach` of a line, on the level, from the line's start
    /// onward. That gives the metres to the nearest thing met so far, and the search ends there.
    pub(crate) fn along(
        &self,
        index: usize,
        [from, to]: [Vec3; 2],
        [reach, height]: [f32; 2],
        mut meet: impl FnMut(Item) -> f32,
    ) -> Option<()> {
        let whole = Segment::new(from, to).ok()?;
        let [low, high] = self.landscape.height_range(whole);
        let line = whole.between([low - height, high + height])?;
        let (mut layer, mut nearest, reach) = (self.layer(index), f32::INFINITY, f64::from(reach));
        let stride = f64::from(4.0 * layer.rule.spacing).max(2.0 * reach);
        let pieces = (line.run() / stride).ceil().max(1.0);
        for piece in 0..pieces.min(MAX_RAY_LENGTH / stride) as u32 {
            let [start, end] = [piece, piece + 1].map(|it| line.at(f64::from(it) / pieces));
            (start.distance(from.as_dvec3()) < nearest.into()).then_some(())?;
            let (start, way) = (start.xz(), (end - start).xz());
            let is_near = |point: DVec2| {
                let along = ((point - start).dot(way) / way.length_squared().max(1e-12)).clamp(0.0, 1.0);
                point.distance_squared(start + way * along) <= reach * reach
            };
            let cells = cells_in(layer.rule, start.min(start + way) - reach, start.max(start + way) + reach);
            let items = each_cell(cells).filter_map(|cell| layer.item(&self.landscape, cell, is_near));
            items.filter(|item| !self.removed.contains(&item.id)).for_each(|item| nearest = meet(item));
        }
        Some(())
    }

    /// What stands within `radius` on the level, nearest first: of one rule, or of all.
    pub fn items_near(&self, point: Vec2, radius: f32, rule: Option<usize>) -> Result<Vec<Item>, OutOfRange> {
        let rules = (0..self.rules.len()).filter(|&index| rule.is_none_or(|rule| rule == index));
        let finest = rules.clone().map(|index| self.rules[index].spacing).fold(1000.0, f32::min);
        let last = (self.rules.len() as f32 - 1.0).max(0.0);
        check(&[
            ("rule", rule.map_or(0.0, |rule| rule as isize as f32), 0.0, last),
            ("radius", radius, 0.0, Rule::MAX_SPACINGS * finest),
        ])?;
        let (origin, side) = ((point - radius).floor().as_ivec2(), 2 * radius as i32 + 3);
        let distance = |item: &Item| item.transform.translation.xz().distance(point);
        let mut items: Vec<Item> = rules
            .flat_map(|index| self.items_in(index, origin, side))
            .filter(|item| distance(item) <= radius)
            .collect();
        items.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        Ok(items)
    }
}

impl Layer<'_> {
    /// A cell's place within it, its rank, and the number that the density has to beat.
    fn rng(&self, cell: IVec2) -> (Vec2, u64, f32) {
        let bits = of_cell(self.seed, cell.x, cell.y);
        let [x, z, roll, _] = units(bits);
        (Vec2::new(x, z), bits, roll)
    }

    fn is_crowded_out(&self, cell: IVec2, place: Vec2, rank: u64) -> bool {
        (0..9).map(|i| IVec2::new(i % 3, i / 3) - 1).any(|offset| {
            let (other, their_rank, _) = self.rng(cell + offset);
            their_rank > rank && (other + offset.as_vec2()).distance_squared(place) < 1.0
        })
    }

    /// The tests go from cheap to dear.
    fn item(&mut self, land: &Landscape, cell: IVec2, is_wanted: impl Fn(DVec2) -> bool) -> Option<Item> {
        let (rule, (place, rank, roll)) = (self.rule, self.rng(cell));
        let point = (cell.as_dvec2() + place.as_dvec2()) * f64::from(rule.spacing);
        let densest = rule.densities().into_iter().fold(0.0, f32::max);
        if roll >= densest * (1.0 + rule.clustering)
            || !is_wanted(point)
            || self.is_crowded_out(cell, place, rank)
        {
            return None;
        }
        let [patch, colour] = self.patches.at(point.x.floor() as i32, point.y.floor() as i32);
        let thickness = 1.0 + rule.clustering * (2.0 * smoothstep(-0.1, 0.35, patch) - 1.0);
        let painted = land.painted(Channel::Scatter, point.round().as_ivec2()).clamp(-1.0, 1.0);
        if painted <= 0.0 && roll >= densest * thickness {
            return None;
        }
        let shares = land.climate(point, &mut self.memo).shares;
        let natural = thickness
            * shares.iter().zip(rule.densities()).map(|(share, density)| share * density).sum::<f32>();
        let aim = if painted > 0.0 { natural.max(densest) } else { 0.0 };
        if roll >= natural + (aim - natural) * painted.abs() {
            return None;
        }
        let (height, slope) = land.surface(point, &mut self.memo);
        let above = height - land.water_level();
        let fits = normal_of(slope).y >= self.min_levelness
            && (above - rule.min_above_water) * (rule.max_above_water - above) >= 0.0
            && land.clearance(point.as_vec2()) >= (rule.spacing / 2.0).min(MAX_CLEARANCE);
        fits.then(|| {
            let [yaw, size, variant, random] = units(derive(rank, 0));
            let (up, way) = (normal_of(slope * rule.lean), heading(yaw * TAU));
            let side = up.cross(Vec3::new(way.x, 0.0, way.y)).normalize();
            // Small ones are the commoner.
            let scale = rule.min_scale + (rule.max_scale - rule.min_scale) * size * size;
            let basis = Mat3::from_cols(side * scale, up * scale, side.cross(up) * scale);
            Item {
                id: id_of(rule, cell),
                rule: self.index,
                variant: (variant * VARIANTS as f32) as usize,
                transform: Affine3A::from_mat3_translation(
                    basis,
                    Vec3::new(point.x as f32, height, point.y as f32),
                ),
                blend: smoothstep(-0.3, 0.3, colour + 0.5 * (random - 0.5)),
                random,
            }
        })
    }
}
