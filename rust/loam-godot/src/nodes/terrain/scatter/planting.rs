//! A scatter as it stands in a world.

use std::sync::Arc;

use godot::prelude::*;
use loam_core::collision::ItemShapes;
use loam_core::terrain::scatter::{Rule, Scatter};

use super::drawing::{Drawing, Frame};
use super::entries::Entry;
use super::look::Look;
use super::solids::Solids;
use crate::support::World;

/// Fields drop in order, users before what they use.
pub(super) struct Planting {
    drawing: Drawing,
    pub solids: Solids,
    pub looks: Vec<Look>,
    pub shapes: Arc<ItemShapes>,
    pub world: World,
}

impl Planting {
    pub fn new(world: World, owner: InstanceId) -> Self {
        let solids = Solids::new(world.clone(), owner);
        Self { drawing: Drawing::new(), solids, looks: Vec::new(), shapes: Arc::default(), world }
    }

    /// Starts afresh if any rule needs other meshes or shapes. Rules that are refused change nothing. Returns them with the
    /// footprints that their looks give them.
    pub fn apply_rules(&mut self, entries: &[Entry], is_toon: bool) -> Result<Vec<Rule>, String> {
        let suits = |(look, entry): (&Look, &Entry)| look.suits(&entry.rule, &entry.art, is_toon);
        let is_suited = self.looks.len() == entries.len() && self.looks.iter().zip(entries).all(suits);
        let make = |(index, entry): (usize, &Entry)| {
            Look::new(&entry.rule, entry.art.clone(), is_toon)
                .map_err(|error| format!("in rule {index}, {error}"))
        };
        let new: Option<Vec<_>> =
            (!is_suited).then(|| entries.iter().enumerate().map(make).collect()).transpose()?;
        let (looks, is_any_exclusive) =
            (new.as_ref().unwrap_or(&self.looks), entries.iter().any(|it| it.rule.is_exclusive));
        let measure =
            |(Entry { rule, .. }, look): (&Entry, &Look)| match is_any_exclusive && rule.footprint == 0.0 {
                true => Rule { footprint: look.footprint, ..*rule },
                false => *rule,
            };
        let rules: Vec<_> = entries.iter().zip(looks).map(measure).collect();
        self.shapes = ItemShapes::new(rules.iter().zip(looks.iter().map(Look::solids)))
            .map_err(|error| error.to_string())?
            .into();
        if let Some(looks) = new {
            self.solids.clear();
            (self.drawing, self.looks) = (Drawing::new(), looks);
        }
        Ok(rules)
    }

    pub fn tint(&mut self, scatter: &Scatter) {
        self.looks
            .iter_mut()
            .zip(scatter.rules())
            .for_each(|(look, rule)| look.tint(rule, scatter.range_of(rule)));
    }

    pub fn draw(&mut self, scatter: &Arc<Scatter>, frame: Frame, finish: bool) {
        self.drawing.update(&self.world, &mut self.looks, scatter, frame, finish);
    }
}
