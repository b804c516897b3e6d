//! Keeps the items of different rules apart. Of two that overlap, one gives way, by an order of the rules that does not depend on
//! their places in the list. It gives way even to one that has been felled, so that felling never makes another appear.

use glam::{DVec2, Vec2, Vec3Swizzles};

use super::layer::Layer;
use super::{Item, Rule, Scatter, Solidity};
use crate::terrain::Landscape;

/// No footprint counts for more than this many of its rule's spacings, which bounds the search.
const MAX_SPACINGS: f32 = 2.0;

fn radius(rule: &Rule, scale: f32) -> f32 {
    (rule.footprint * scale).min(MAX_SPACINGS * rule.spacing)
}

fn widest(rule: &Rule) -> f32 {
    radius(rule, rule.max_scale.max(rule.min_scale))
}

/// One rule's items, without those that give way.
pub(super) struct Placer<'a> {
    pub layer: Layer<'a>,
    rivals: Vec<Layer<'a>>,
}

impl Scatter {
    /// The rules that one gives way to in a rectangle. Solid ones come first, since a server knows only those. Then come paths, areas and the
    /// widest.
    pub(super) fn rivals_of(&self, index: usize, [low, high]: [Vec2; 2]) -> impl Iterator<Item = usize> {
        let rank = |index: usize| {
            let (rule, placement) = (&self.rules[index], self.placement(index).map(|it| it.is_path()));
            (rule.solidity != Solidity::None, placement, widest(rule).to_bits(), rule.variation)
        };
        let is_exclusive = |index: usize| self.rules[index].is_exclusive;
        (0..self.rules.len())
            .filter(move |&other| (is_exclusive(index) || is_exclusive(other)) && rank(other) > rank(index))
            .filter(move |&other| {
                let reach = widest(&self.rules[other]) + widest(&self.rules[index]) + 1.0;
                self.reaches(other, [low - reach, high + reach])
            })
    }

    /// How far from one of a rule's items the ground may decide whether it stands, in whole metres.
    pub(super) fn margin_of(&self, index: usize, area: [Vec2; 2]) -> i32 {
        let reaches =
            self.rivals_of(index, area).map(|other| widest(&self.rules[other]) + widest(&self.rules[index]));
        reaches.fold(0.0, f32::max).ceil() as i32
    }

    /// It serves for a rectangle.
    pub(super) fn placer(&self, index: usize, area: [Vec2; 2]) -> Placer<'_> {
        Placer {
            layer: Layer::new(self, index),
            rivals: self.rivals_of(index, area).map(|it| Layer::new(self, it)).collect(),
        }
    }
}

impl Placer<'_> {
    pub fn item(
        &mut self,
        land: &Landscape,
        cell: glam::IVec2,
        is_wanted: impl Fn(DVec2) -> bool,
    ) -> Option<Item> {
        let item = self.layer.item(land, cell, is_wanted)?;
        let disc = |rule: &Rule, item: &Item| {
            (
                item.transform.translation.xz().as_dvec2(),
                f64::from(radius(rule, item.transform.y_axis.length())),
            )
        };
        let is_overlapped = |rival: &mut Layer| {
            let ((centre, own), rule) = (disc(self.layer.rule, &item), rival.rule);
            let reach = own + f64::from(widest(rule));
            let is_near = |point: DVec2| point.distance_squared(centre) < reach * reach;
            let others = rival
                .cells(centre - reach, centre + reach)
                .filter_map(|cell| rival.item(land, cell, is_near));
            others
                .map(|other| disc(rule, &other))
                .any(|(point, theirs)| point.distance(centre) < own + theirs)
        };
        (!self.rivals.iter_mut().any(is_overlapped)).then_some(item)
    }
}
