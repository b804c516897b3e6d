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
    /// What is shown until that is ready, after a change of looks, and those that only it uses.
    outgoing: Option<(Drawing, Vec<Look>)>,
    pub solids: Solids,
    pub looks: Vec<Look>,
    pub shapes: Arc<ItemShapes>,
    pub world: World,
}

enum Choice {
    /// An index into the looks that there are.
    Kept(usize),
    New(Box<Look>),
}

impl Planting {
    pub fn new(world: World, owner: InstanceId) -> Self {
        let solids = Solids::new(world.clone(), owner);
        Self {
            drawing: Drawing::new(),
            outgoing: None,
            solids,
            looks: Vec::new(),
            shapes: Arc::default(),
            world,
        }
    }

    /// Makes meshes and shapes for each rule that needs others. Rules that are refused change nothing. Returns them with the
    /// footprints that their looks give them.
    pub fn apply_rules(&mut self, entries: &[Entry], is_toon: bool) -> Result<Vec<Rule>, String> {
        let mut spare: Vec<_> = (0..self.looks.len()).collect();
        let choose = |(index, entry): (usize, &Entry)| match spare
            .iter()
            .position(|&it| self.looks[it].suits(&entry.rule, &entry.art, is_toon))
        {
            Some(position) => Ok(Choice::Kept(spare.remove(position))),
            None => Look::new(&entry.rule, entry.art.clone(), is_toon)
                .map(|look| Choice::New(look.into()))
                .map_err(|error| format!("in rule {index}, {error}")),
        };
        let choices: Vec<_> = entries.iter().enumerate().map(choose).collect::<Result<_, _>>()?;
        let looks = choices.iter().map(|choice| match choice {
            Choice::Kept(index) => &self.looks[*index],
            Choice::New(look) => look,
        });
        let is_any_exclusive = entries.iter().any(|it| it.rule.is_exclusive);
        let measure =
            |(Entry { rule, .. }, look): (&Entry, &Look)| match is_any_exclusive && rule.footprint == 0.0 {
                true => Rule { footprint: look.footprint, ..*rule },
                false => *rule,
            };
        let rules: Vec<_> = entries.iter().zip(looks.clone()).map(measure).collect();
        self.shapes = ItemShapes::new(rules.iter().zip(looks.map(Look::solids)))
            .map_err(|error| error.to_string())?
            .into();
        let is_in_place =
            |(index, choice): (usize, &Choice)| matches!(choice, Choice::Kept(it) if *it == index);
        if !(spare.is_empty() && choices.iter().enumerate().all(is_in_place)) {
            self.replace_looks(choices);
        }
        Ok(rules)
    }

    fn replace_looks(&mut self, choices: Vec<Choice>) {
        self.solids.clear();
        let mut old: Vec<_> = self.looks.drain(..).map(Some).collect();
        self.looks.extend(choices.into_iter().filter_map(|choice| match choice {
            Choice::Kept(index) => old[index].take(),
            Choice::New(look) => Some(*look),
        }));
        let drawing = std::mem::replace(&mut self.drawing, Drawing::new());
        if !drawing.is_empty() {
            self.outgoing = Some((drawing, Vec::new()));
        } else {
            drop(drawing);
        }
        if let Some((_, looks)) = &mut self.outgoing {
            looks.extend(old.into_iter().flatten());
        }
    }

    pub fn tint(&mut self, scatter: &Scatter) {
        self.looks
            .iter_mut()
            .zip(scatter.rules())
            .for_each(|(look, rule)| look.tint(rule, scatter.range_of(rule)));
    }

    pub fn draw(&mut self, scatter: &Arc<Scatter>, frame: Frame, finish: bool) {
        let is_wanted = frame.is_visible && !frame.viewers.is_empty();
        self.drawing.update(&self.world, &mut self.looks, scatter, frame, finish);
        self.outgoing.take_if(|_| !(is_wanted && self.drawing.is_empty()));
    }
}
