//! What a scatter's paths and areas have in common.

use std::cell::RefCell;
use std::sync::Arc;

use glam::{Vec2, Vec3Swizzles};
use godot::classes::Path3D;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use loam_core::base::OutOfRange;
use loam_core::terrain::scatter::{Placement, Region, Rule};

use super::LoamScatter3D;
use super::entries::Entry;
use super::rule::LoamScatterRule;
use crate::nodes::terrain::stamps::curve::{CurveCache, Line, has_fewer_points};
use crate::support::report::warnings;

/// A rule's spacing, and a node's settings.
type Key<S> = (f32, S);
type Made = Result<Arc<Placement>, OutOfRange>;
type Drawn<S> = Arc<Line<Key<S>>>;

/// `S` is the node's settings that move its items.
pub(super) struct RegionCache<S> {
    curve: CurveCache<Key<S>>,
    made: RefCell<Option<(Drawn<S>, Made)>>,
}

impl<S> Default for RegionCache<S> {
    fn default() -> Self {
        Self { curve: CurveCache::default(), made: RefCell::default() }
    }
}

impl<S: Copy + PartialEq + 'static> RegionCache<S> {
    pub fn follow(&mut self, what: Node3DNotification, node: Gd<Path3D>) {
        match what {
            Node3DNotification::ENTER_WORLD => self.curve.watch(node),
            Node3DNotification::EXIT_WORLD => *self = Self::default(),
            _ => {}
        }
    }

    /// The rule has this share in every biome, and keeps other rules' items off its own.
    pub fn entry(
        &self,
        node: &Path3D,
        rule: Option<&Gd<LoamScatterRule>>,
        (share, settings): (f32, S),
        region: impl Fn(Vec<Vec2>) -> Region,
    ) -> Result<Entry, OutOfRange> {
        let entry = Entry::of(rule);
        let line = (rule.is_some() && node.is_inside_tree())
            .then(|| self.curve.line(node, (entry.rule.spacing, settings)))
            .flatten();
        let Some(line) = line else { return Ok(Entry::of(None)) };
        entry.rule.check()?;
        let mut made = self.made.borrow_mut();
        made.take_if(|(known, _)| !Arc::ptr_eq(known, &line));
        let make = || {
            Placement::new(region(line.points.iter().map(|point| point.xz()).collect()), entry.rule.spacing)
                .map(Arc::new)
        };
        let placement = made.get_or_insert_with(|| (line.clone(), make())).1.clone()?;
        Ok(Entry {
            rule: Rule { is_exclusive: true, ..entry.rule.in_biomes(u16::MAX, share) },
            placement: Some(placement),
            ..entry
        })
    }
}

/// `advice` is for a curve with fewer than `least` points.
pub(super) fn warnings_for(node: &Path3D, has_rule: bool, least: i32, advice: &str) -> PackedStringArray {
    let has_scatter = node.get_parent().is_some_and(|parent| parent.try_cast::<LoamScatter3D>().is_ok());
    warnings([
        (!has_scatter, "This node places nothing. Make it a child of a LoamScatter3D."),
        (!has_rule, "Set Rule to say what to place."),
        (has_fewer_points(node, least), advice),
    ])
}
