//! Things that stand on the ground, by seed.
//!
//! Each rule cuts the world into cells one spacing wide, with one hashed place in each. Of two places nearer than the
//! spacing, the one with the lower hash goes. Nothing depends on what was asked before, and an id is the rule and
//! the cell, so it is the same in every run.

mod batch;
mod exclusion;
mod layer;
mod region;
mod rule;

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Affine3A, DVec2, IVec2, Vec2, Vec3, Vec3Swizzles};

pub use self::batch::Batch;
use self::layer::Layer;
pub use self::region::{MAX_OUTLINE_POINTS, Placement, Region};
pub use self::rule::{Rule, Solidity};
use super::ray::{MAX_RAY_LENGTH, Segment};
use super::{Grid, Landscape};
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
    /// The share of each rule's view distance that is drawn, and how far the ground is.
    pub range: f32,
    pub horizon: f32,
    rules: Vec<Rule>,
    placements: Vec<Option<Arc<Placement>>>,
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

/// Of rules that share a variation, each later one takes the next that is free. The rules after the first `settled` never move
/// those before them.
pub fn separate_variations(rules: &mut [Rule], settled: usize) {
    for i in 1..rules.len() {
        if rules[..i].iter().any(|earlier| earlier.variation == rules[i].variation) {
            let mut later = (rules[i].variation..=Rule::MAX_VARIATION).chain(0..);
            let taken = &rules[..settled.max(i)];
            let free = later.find(|&variation| taken.iter().all(|rule| rule.variation != variation));
            rules[i].variation = free.unwrap_or_default();
        }
    }
}

impl Scatter {
    /// Rules that share a variation are [separated](separate_variations).
    pub fn new(landscape: Arc<Landscape>, rules: &[Rule], removed: Arc<BTreeSet<i64>>, range: f32) -> Self {
        let (count, mut rules) = (rules.len(), rules.to_vec());
        separate_variations(&mut rules, count);
        Self { landscape, removed, range, horizon: f32::INFINITY, rules, placements: Vec::new() }
    }

    /// Each with the variation that it was given.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    pub fn view_distance(&self) -> f32 {
        self.rules.iter().map(|rule| self.range_of(rule)).fold(1.0, f32::max)
    }

    /// How far away a rule is drawn.
    pub fn range_of(&self, rule: &Rule) -> f32 {
        rule.range(self.range).min(self.horizon)
    }

    /// Keeps each rule to the placement with its index, if that is not `None`.
    pub fn with_placements(self, placements: Vec<Option<Arc<Placement>>>) -> Self {
        Self { placements, ..self }
    }

    pub fn placement(&self, index: usize) -> Option<&Placement> {
        self.placements.get(index)?.as_deref()
    }

    /// Whether any of a rule's items may stand in a rectangle.
    fn reaches(&self, index: usize, [low, high]: [Vec2; 2]) -> bool {
        self.placement(index).is_none_or(|it| it.touches(low, high))
    }

    /// It need not be standing. `None` if there never was one.
    pub fn item(&self, id: i64) -> Option<Item> {
        let index = self.rules.iter().position(|rule| i64::from(rule.variation) == id >> (2 * CELL_BITS))?;
        let point = (cell_of(id).as_dvec2() * f64::from(self.rules[index].spacing)).abs();
        (point.max_element() < 1.0e8)
            .then(|| Layer::new(self, index).item(&self.landscape, cell_of(id), |_| true))?
    }

    /// Those of one rule that stand in a square.
    fn items_in(&self, index: usize, origin: IVec2, side: i32) -> Vec<Item> {
        let area = [origin, origin + side].map(|it| it.as_vec2());
        if !self.reaches(index, area) {
            return Vec::new();
        }
        let margin = self.margin_of(index, area) + 1;
        let (mut placer, land) = (
            self.placer(index, area),
            self.landscape.within(Grid::square(origin - margin, 2, side + 2 * margin)),
        );
        let (low, high) = (origin.as_dvec2(), (origin + side).as_dvec2());
        let is_inside = |point: DVec2| point.cmpge(low).all() && point.cmplt(high).all();
        placer
            .layer
            .cells(low, high)
            .filter_map(|cell| placer.item(&land, cell, is_inside))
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
        let area = [from.xz().min(to.xz()) - reach, from.xz().max(to.xz()) + reach];
        self.reaches(index, area).then_some(())?;
        let (mut placer, mut nearest, reach) = (self.placer(index, area), f32::INFINITY, f64::from(reach));
        let stride = f64::from(4.0 * placer.layer.rule.spacing).max(2.0 * reach);
        let pieces = (line.run() / stride).ceil().max(1.0);
        for piece in 0..pieces.min(MAX_RAY_LENGTH / stride) as u32 {
            let [start, end] = [piece, piece + 1].map(|it| line.at(f64::from(it) / pieces));
            (start.distance(from.as_dvec3()) < nearest.into()).then_some(())?;
            let (start, way) = (start.xz(), (end - start).xz());
            let is_near = |point: DVec2| {
                let along = ((point - start).dot(way) / way.length_squared().max(1e-12)).clamp(0.0, 1.0);
                point.distance_squared(start + way * along) <= reach * reach
            };
            let cells = placer.layer.cells(start.min(start + way) - reach, start.max(start + way) + reach);
            let items = cells.filter_map(|cell| placer.item(&self.landscape, cell, is_near));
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
