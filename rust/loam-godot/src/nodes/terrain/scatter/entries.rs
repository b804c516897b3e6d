//! Gathers all the rules that one scatter places: its own, those of its paths and areas, and those of the terrain's biomes.

use std::sync::Arc;

use godot::prelude::*;
use loam_core::terrain::scatter::{MAX_RULES, Placement, Rule, separate_variations};

use super::area::LoamScatterArea3D;
use super::look::Art;
use super::near_nodes::NearScene;
use super::path::LoamScatterPath3D;
use super::rule::LoamScatterRule;
use crate::nodes::terrain::cover::Slots;

#[derive(Clone, Default)]
pub(super) struct Entry {
    pub rule: Rule,
    pub art: Art,
    pub near: Option<NearScene>,
    pub placement: Option<Arc<Placement>>,
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        (&self.rule, &self.art, &self.near) == (&other.rule, &other.art, &other.near)
            && self.placement.as_ref().map(Arc::as_ptr) == other.placement.as_ref().map(Arc::as_ptr)
    }
}

impl Entry {
    /// An empty slot, which the inspector makes before it is filled, places nothing but keeps its index.
    pub fn of(slot: Option<&Gd<LoamScatterRule>>) -> Self {
        slot.map_or(Self { rule: Rule::nothing(), ..Self::default() }, |rule| rule.bind().to_entry())
    }
}

/// A name that Godot has made up differs from run to run.
fn lasting_name(name: &str) -> &str {
    if name.starts_with('@') { "" } else { name }
}

/// `regions` are the scatter's paths and areas. Each of `local` has a bit for each biome that lists it.
pub(super) fn gather(
    own: &Slots<LoamScatterRule>,
    regions: &[Gd<Node>],
    local: &[(Gd<LoamScatterRule>, u16)],
) -> Result<Vec<Entry>, String> {
    let too_many = |count: usize| format!("there are {count} rules, and the limit is {MAX_RULES}");
    let mut entries: Vec<Entry> = match own.len() {
        0 => Rule::presets().map(|rule| Entry { rule, ..Entry::default() }).into(),
        1..=MAX_RULES => own.iter_shared().map(|slot| Entry::of(slot.as_ref())).collect(),
        count => return Err(too_many(count)),
    };
    let settled = entries.len();
    for (rule, biomes) in local {
        let entry = Entry::of(Some(rule));
        entries.push(Entry { rule: entry.rule.in_biomes(*biomes, entry.rule.densest()), ..entry });
    }
    for node in regions {
        let name = node.get_name().to_string();
        entries.extend(
            match_class! { node.clone(),
                path @ LoamScatterPath3D => Some(path.bind().entry()),
                area @ LoamScatterArea3D => Some(area.bind().entry()),
                _ => None,
            }
            .transpose()
            .map_err(|error| format!("in {name}, {error}"))?
            .map(|entry| Entry { rule: entry.rule.named(lasting_name(&name)), ..entry }),
        );
    }
    for (index, entry) in entries.iter().enumerate() {
        entry.rule.check().map_err(|error| format!("in rule {index}, {error}"))?;
    }
    if entries.len() > MAX_RULES {
        return Err(too_many(entries.len()));
    }
    let mut rules: Vec<_> = entries.iter().map(|it| it.rule).collect();
    separate_variations(&mut rules, settled);
    Ok(entries.into_iter().zip(rules).map(|(entry, rule)| Entry { rule, ..entry }).collect())
}
