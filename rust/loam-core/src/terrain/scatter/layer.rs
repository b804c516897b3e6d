//! One rule on one world: which cells hold an item, and how it stands.

use std::f32::consts::TAU;

use glam::{Affine3A, DVec2, IVec2, Mat3, Vec2, Vec3};

use super::{Item, Placement, Rule, Scatter, cells_in, id_of};
use crate::base::curves::{heading, smoothstep};
use crate::base::hash::{derive, of_cell, units};
use crate::terrain::edits::Channel;
use crate::terrain::flora::VARIANTS;
use crate::terrain::generator::Memo;
use crate::terrain::grid::normal_of;
use crate::terrain::landscape::MAX_CLEARANCE;
use crate::terrain::{Landscape, Octaves};

pub(super) struct Layer<'a> {
    index: usize,
    pub rule: &'a Rule,
    placement: Option<&'a Placement>,
    seed: u64,
    /// Where it clusters, and its colour.
    patches: Octaves<2>,
    min_levelness: f32,
    densest: f32,
    memo: Memo,
}

impl<'a> Layer<'a> {
    pub fn new(scatter: &'a Scatter, index: usize) -> Self {
        let (rule, placement) = (&scatter.rules[index], scatter.placement(index));
        let seed = scatter.landscape.generator.scatter_seed(rule.variation as u64);
        let patches = Octaves::new(seed, [9.0, 16.0].map(|cells| (rule.spacing * cells) as u32 + 8));
        let (min_levelness, densest) = (heading(rule.max_slope).x, rule.densest());
        Self { index, rule, placement, seed, patches, min_levelness, densest, memo: Memo::default() }
    }

    /// Every cell whose item may be in a rectangle. On a path, a cell's x is its place's number.
    pub fn cells(&self, low: DVec2, high: DVec2) -> impl Iterator<Item = IVec2> + use<'a> {
        let path = self.placement.filter(|it| it.is_path());
        let [first, last] = match self.placement.map(|it| it.bounds().map(|it| it.as_dvec2())) {
            _ if path.is_some() => [IVec2::ONE, IVec2::ZERO],
            Some([least, most]) => cells_in(self.rule, low.max(least), high.min(most)),
            None => cells_in(self.rule, low, high),
        };
        let along = path.into_iter().flat_map(move |it| it.numbers_in(low.as_vec2(), high.as_vec2()));
        let grid =
            (first.y..last.y + 1).flat_map(move |z| (first.x..last.x + 1).map(move |x| IVec2::new(x, z)));
        grid.chain(along.map(|number| IVec2::new(number, 0)))
    }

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
    pub fn item(&mut self, land: &Landscape, cell: IVec2, is_wanted: impl Fn(DVec2) -> bool) -> Option<Item> {
        let (rule, densest, (place, rank, roll)) = (self.rule, self.densest, self.rng(cell));
        if let Some(path) = self.placement.filter(|it| it.is_path()) {
            let [point, way] =
                path.place(cell.x).filter(|[point, _]| cell.y == 0 && is_wanted(point.as_dvec2()))?;
            let (point, is_erased) =
                (point.as_dvec2(), land.painted(Channel::Scatter, point.round().as_ivec2()) < -0.5);
            let surface = land.surface(point, &mut self.memo);
            return (!is_erased && !land.has_hole_at(point.as_vec2()))
                .then(|| self.stand(cell, rank, point, surface, Some(way)));
        }
        let point = (cell.as_dvec2() + place.as_dvec2()) * f64::from(rule.spacing);
        if roll >= densest * (1.0 + rule.clustering)
            || !is_wanted(point)
            || self.is_crowded_out(cell, place, rank)
            || self.placement.is_some_and(|area| !area.contains(point.as_vec2()))
        {
            return None;
        }
        let [patch, _] = self.patches_at(point);
        let thickness = 1.0 + rule.clustering * (2.0 * smoothstep(-0.1, 0.35, patch) - 1.0);
        let painted = land.painted(Channel::Scatter, point.round().as_ivec2()).clamp(-1.0, 1.0);
        if painted <= 0.0 && roll >= densest * thickness {
            return None;
        }
        let climate = land.climate(point, &mut self.memo);
        let natural = thickness
            * climate.all().zip(rule.densities()).map(|(share, density)| share * density).sum::<f32>();
        // The brush does not spread an added biome's rules beyond it.
        let is_at_home = natural > 0.0 || rule.in_added == [0.0; _];
        let aim = if painted > 0.0 && is_at_home { natural.max(densest) } else { 0.0 };
        if roll >= natural + (aim - natural) * painted.abs() {
            return None;
        }
        let surface @ (height, slope) = land.surface(point, &mut self.memo);
        let (above, above_any) = (height - land.water_level(), land.above_water(point.as_vec2(), height));
        // Heights are from the terrain's own water, but a lake's shore is a shore too.
        let above = if above_any < 1.0 { above_any } else { above };
        let fits = normal_of(slope).y >= self.min_levelness
            && (above - rule.min_above_water) * (rule.max_above_water - above) >= 0.0
            && land.clearance(point.as_vec2()) >= (rule.spacing / 2.0).min(MAX_CLEARANCE);
        fits.then(|| self.stand(cell, rank, point, surface, None))
    }

    fn patches_at(&self, point: DVec2) -> [f32; 2] {
        self.patches.at(point.x.floor() as i32, point.y.floor() as i32)
    }

    /// With no `way` for its z, it is turned at random.
    fn stand(
        &self,
        cell: IVec2,
        rank: u64,
        point: DVec2,
        (height, slope): (f32, Vec2),
        way: Option<Vec2>,
    ) -> Item {
        let (rule, [yaw, size, variant, random]) = (self.rule, units(derive(rank, 0)));
        let (up, way) = (normal_of(slope * rule.lean), way.unwrap_or_else(|| heading(yaw * TAU)));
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
            blend: smoothstep(-0.3, 0.3, self.patches_at(point)[1] + 0.5 * (random - 0.5)),
            random,
        }
    }
}
