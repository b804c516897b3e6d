//! Builds a plan site by site, and keeps what it built. After an edit it builds only the sites that differ, and the level is the
//! same as a new builder would make.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::assembly::Shell;
use super::border::Border;
use super::contacts::Contacts;
use super::site::{self, Look, Site};
use super::{Plan, PlanError, claims, layout};
use crate::structures::{Level, Section};

/// With more names than this, those of earlier plans are forgotten.
const MAX_KEPT_MATERIALS: usize = 256;

type Key = [i32; 2];

#[derive(Clone, Default)]
pub struct DungeonBuilder {
    materials: Vec<String>,
    contacts: Contacts,
    built: BTreeMap<Key, Arc<Built>>,
}

struct Built {
    site: Arc<Site>,
    /// Its own, and what it has gathered from that and its neighbours'.
    border: Border,
    gathered: Border,
    sections: Vec<Arc<Section>>,
}

/// A site on its way to being built.
enum Draft<'a> {
    Same(&'a Arc<Built>),
    New(Arc<Site>, Box<Shell>),
}

impl Draft<'_> {
    fn border(&self) -> &Border {
        match self {
            Self::Same(built) => &built.border,
            Self::New(_, shell) => &shell.border,
        }
    }
}

impl DungeonBuilder {
    /// The level, with what is not joined up yet. A section that is as it was on the last call is the same allocation. Runs on the
    /// current rayon pool.
    pub fn draft(&mut self, plan: &Plan, look: &Look) -> Result<(Level, Vec<PlanError>), Vec<PlanError>> {
        let known = if self.materials.len() > MAX_KEPT_MATERIALS { &[][..] } else { &self.materials };
        let layout = layout::lay_out(plan, known)?;
        let claims = claims::claim_cells(&layout, &self.contacts)?;
        let (mut drafts, mut new) = (BTreeMap::new(), Vec::new());
        for (key, site) in site::divide(&layout, &claims, look) {
            match self.built.get(&key).filter(|it| *it.site == site) {
                Some(built) => _ = drafts.insert(key, Draft::Same(built)),
                None => new.push((key, site)),
            }
        }
        new.sort_unstable_by_key(|it| it.0);
        let materials: Vec<String> = layout.materials.iter().map(ToString::to_string).collect();
        let start = |(key, site)| Shell::new(&site).map(|shell| (key, Draft::New(site.into(), shell.into())));
        for started in new.into_par_iter().with_max_len(1).map(start).collect::<Vec<_>>() {
            drafts.extend([started.map_err(|error| vec![error])?]);
        }
        // An edit changes a few sites, and only those and their neighbours are looked at again.
        let is_new = |key: &Key| {
            !matches!(drafts.get(key), Some(Draft::Same(_)))
                && (drafts.contains_key(key) || self.built.contains_key(key))
        };
        let (keys, same): (Vec<Key>, Vec<Key>) =
            drafts.keys().partition(|&&key| around(key).any(|it| is_new(&it)));
        let built: Result<BTreeMap<_, _>, _> =
            keys.into_par_iter().with_max_len(1).map(|key| Ok((key, finish(key, &drafts)?))).collect();
        let mut built = built.map_err(|error| vec![error])?;
        built.extend(same.into_iter().map(|key| (key, self.built[&key].clone())));
        (self.built, self.materials, self.contacts) = (built, materials.clone(), claims.contacts);
        let sections = self.built.values().flat_map(|it| it.sections.iter().cloned()).collect();
        Ok((Level { materials, sections }, claims.strays))
    }
}

/// With that one.
fn around([x, z]: Key) -> impl Iterator<Item = Key> + Clone {
    (0..9).map(move |it| [x + it % 3 - 1, z + it / 3 - 1])
}

fn finish(key: Key, drafts: &BTreeMap<Key, Draft>) -> Result<Arc<Built>, PlanError> {
    let draft = &drafts[&key];
    let site = match draft {
        Draft::Same(built) => &built.site,
        Draft::New(site, ..) => site,
    };
    let borders = around(key).filter_map(|it| drafts.get(&it)).map(Draft::border);
    let gathered = site.bounds.map(|it| Border::gather(it, borders)).unwrap_or_default();
    let sections = match draft {
        Draft::Same(built) if built.gathered == gathered => return Ok(Arc::clone(built)),
        Draft::Same(_) => Shell::new(site)?.assemble(site, &gathered),
        Draft::New(_, shell) => shell.assemble(site, &gathered),
    };
    let sections = sections.into_iter().map(Arc::new).collect();
    Ok(Arc::new(Built { site: site.clone(), border: draft.border().clone(), gathered, sections }))
}
