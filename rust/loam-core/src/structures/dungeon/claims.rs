//! Gives each area its cells. Among areas whose heights overlap, the first claim on a cell stands.
//! Claims are rectangles, so memory follows the plan and not its bounding box.

use std::cell::OnceCell;

use smallvec::{SmallVec, smallvec};

use super::contacts::{AreaIndex, Contacts, MAX_CONTACTS};
use super::error::{PlanError, report};
use super::layout::{Area, Block, Height, Layout, Ramp, SLAB};
use super::rect::{Rect, Rects, subtract};

/// What one area owns.
pub(super) struct Claim {
    /// No two overlap.
    pub rects: Rects,
    /// The underside of its floor and the top of its roof. A doorway's reach those of all that it joins.
    pub bottom: Height,
    pub top: Height,
}

/// A hole in a floor: a pit, or the stairwell where a ramp passes up through a roof.
#[derive(Clone, Copy)]
pub(super) struct Well {
    pub block: Block,
    /// The area whose floor it is in, and the one that it is a part of. They differ for a stairwell.
    pub above: usize,
    pub area: usize,
}

pub(super) struct Claims {
    /// One for each area, as are the areas that it is joined to.
    pub owned: Vec<Claim>,
    pub joined: Vec<SmallVec<[u32; 4]>>,
    pub wells: Vec<Well>,
    /// The part of a pillar that is in each area.
    pub pillars: Vec<(usize, Block)>,
    /// What is not joined up.
    pub strays: Vec<PlanError>,
    pub contacts: Contacts,
    index: OnceCell<AreaIndex>,
}

/// Counts down the comparisons that are left.
struct Budget(usize);

impl Budget {
    fn spend(&mut self, amount: usize) -> Result<(), Vec<PlanError>> {
        self.0 = self.0.checked_sub(amount).ok_or_else(|| vec![PlanError::TooManyContacts])?;
        Ok(())
    }
}

/// `last` are the contacts of an earlier layout, if there is one.
pub(super) fn claim_cells(layout: &Layout, last: &Contacts) -> Result<Claims, Vec<PlanError>> {
    let areas = &layout.areas;
    let mut claims = Claims {
        owned: Vec::with_capacity(areas.len()),
        joined: vec![SmallVec::new(); areas.len()],
        wells: Vec::new(),
        pillars: Vec::new(),
        strays: Vec::new(),
        contacts: last.updated(areas).ok_or_else(|| vec![PlanError::TooManyContacts])?,
        index: OnceCell::new(),
    };
    let (budget, near) = (&mut Budget(MAX_CONTACTS), &mut Vec::new());
    for index in 0..areas.len() {
        claims.add_area(areas, index, near, budget)?;
    }
    for ramp in &layout.ramps {
        claims.add_stairwells(areas, ramp, near, budget)?;
    }
    let mut strays = find_unreachable_areas(layout, &claims.owned, &claims.joined);
    for (index, &pit) in layout.pits.iter().enumerate() {
        let parts = claims.parts_of(areas, pit, |area| area.floor == pit.top, near, budget)?;
        strays.extend(parts.is_empty().then(|| PlanError::OffTheFloor(layout.describe_pit(index))));
        claims.wells.extend(parts.into_iter().map(|(area, block)| Well { block, above: area, area }));
    }
    for (index, &pillar) in layout.pillars.iter().enumerate() {
        let parts = claims.parts_of(
            areas,
            pillar,
            |area| (area.floor..area.ceiling).contains(&pillar.bottom),
            near,
            budget,
        )?;
        strays.extend(parts.is_empty().then(|| PlanError::OffTheFloor(layout.describe_pillar(index))));
        let trim = |(area, it): (usize, Block)| (area, Block { top: it.top.min(areas[area].ceiling), ..it });
        claims.pillars.extend(parts.into_iter().map(trim));
    }
    claims.strays = report(strays).err().unwrap_or_default();
    Ok(claims)
}

impl Claims {
    /// Replaces `found` with the areas that touch or overlap a rectangle, in order.
    pub fn find(&self, areas: &[Area], rect: Rect, found: &mut Vec<usize>) {
        self.index.get_or_init(|| AreaIndex::new(areas)).find(rect, found);
    }

    fn join(&mut self, a: usize, b: usize) {
        self.joined[a].push(b as u32);
        self.joined[b].push(a as u32);
    }

    fn add_area(
        &mut self,
        areas: &[Area],
        index: usize,
        earlier: &mut Vec<usize>,
        budget: &mut Budget,
    ) -> Result<(), Vec<PlanError>> {
        let area = &areas[index];
        earlier.clear();
        earlier
            .extend(self.contacts.of(index).iter().filter(|&&other| areas[other].shares_height_with(area)));

        let mut rects: Rects = smallvec![area.rect];
        for &taken in earlier.iter().flat_map(|&other| &self.owned[other].rects) {
            budget.spend(rects.len())?;
            if area.rect.overlap(taken).is_some() {
                rects = subtract(rects, taken);
            }
        }
        let mut claim = Claim { rects, bottom: area.floor - SLAB, top: area.ceiling + SLAB };
        for &other in &*earlier {
            budget.spend(claim.rects.len() * self.owned[other].rects.len())?;
            // A doorway wholly inside one room owns nothing, and still counts as touching it.
            let own = if claim.rects.is_empty() { std::slice::from_ref(&area.rect) } else { &claim.rects };
            if own.iter().any(|a| self.owned[other].rects.iter().any(|&b| a.shares_a_side(b))) {
                self.join(index, other);
                extend_doorway(area, &mut claim, &areas[other]);
                extend_doorway(&areas[other], &mut self.owned[other], area);
            }
        }
        self.owned.push(claim);
        Ok(())
    }

    fn add_stairwells(
        &mut self,
        areas: &[Area],
        ramp: &Ramp,
        near: &mut Vec<usize>,
        budget: &mut Budget,
    ) -> Result<(), Vec<PlanError>> {
        self.find(areas, ramp.rect, near);
        budget.spend(near.len() * near.len())?;
        for (&lower, &upper) in near.iter().flat_map(|lower| near.iter().map(move |upper| (lower, upper))) {
            let Some((bottom, top)) = slabs_between(ramp, &areas[lower], &areas[upper]) else { continue };
            let [below, above] = [lower, upper].map(|it| &self.owned[it].rects);
            budget.spend(below.len() * above.len())?;
            let common =
                below.iter().flat_map(|a| above.iter().filter_map(|&b| a.intersection(b).overlap(ramp.rect)));
            let known = self.wells.len();
            self.wells.extend(common.map(|rect| Well {
                block: Block { rect, bottom, top },
                above: upper,
                area: lower,
            }));
            if self.wells.len() > known {
                self.join(lower, upper);
            }
        }
        Ok(())
    }

    /// The parts of a block that are in the areas that count.
    fn parts_of(
        &self,
        areas: &[Area],
        block: Block,
        counts: impl Fn(&Area) -> bool,
        near: &mut Vec<usize>,
        budget: &mut Budget,
    ) -> Result<Vec<(usize, Block)>, Vec<PlanError>> {
        self.find(areas, block.rect, near);
        budget.spend(near.iter().map(|&it| self.owned[it].rects.len() + 1).sum())?;
        let rects = near
            .iter()
            .filter(|&&it| counts(&areas[it]))
            .flat_map(|&it| self.owned[it].rects.iter().map(move |rect| (it, rect)));
        Ok(rects
            .filter_map(|(area, rect)| Some((area, Block { rect: rect.overlap(block.rect)?, ..block })))
            .collect())
    }
}

/// The heights that part two areas, if the ramp climbs from within the one to the floor of the other.
fn slabs_between(ramp: &Ramp, lower: &Area, upper: &Area) -> Option<(Height, Height)> {
    let climbs = ramp.from < lower.ceiling && lower.ceiling <= upper.floor && upper.floor <= ramp.to;
    climbs.then(|| (lower.ceiling.min(upper.floor - SLAB).max(lower.floor), upper.floor))
}

fn extend_doorway(area: &Area, claim: &mut Claim, beside: &Area) {
    if area.is_doorway {
        claim.bottom = claim.bottom.min(beside.floor - SLAB);
        claim.top = claim.top.max(beside.ceiling + SLAB);
    }
}

/// The areas that nobody could walk to. The outdoors joins every doorway that opens on it.
fn find_unreachable_areas(
    layout: &Layout,
    claims: &[Claim],
    joined: &[SmallVec<[u32; 4]>],
) -> Vec<PlanError> {
    let areas = &layout.areas;
    // For each area, the first of the group that it is joined to.
    let mut groups = vec![usize::MAX; areas.len()];
    let mut open = Vec::new();
    for first in 0..areas.len() {
        open.push(first);
        while let Some(index) = open.pop() {
            if groups[index] == usize::MAX {
                groups[index] = first;
                open.extend(joined[index].iter().map(|&it| it as usize));
            }
        }
    }
    let (mut sizes, mut has_exit) = (vec![0; areas.len()], vec![false; areas.len()]);
    for (area, &group) in areas.iter().zip(&groups) {
        sizes[group] += usize::from(!area.is_doorway);
        has_exit[group] |= area.opens.is_some();
    }
    let main = (0..areas.len()).rev().max_by_key(|&group| sizes[group]).unwrap_or(0);

    let stray = |(index, area): (usize, &Area)| {
        let group = groups[index];
        let error = if area.is_doorway {
            (sizes[group] == 0).then_some(PlanError::LoneDoorway as fn(String) -> PlanError)?
        } else if claims[index].rects.is_empty() {
            PlanError::Covered
        } else if group == main || (has_exit[group] && has_exit[main]) {
            return None;
        } else {
            PlanError::Unreachable
        };
        Some(error(layout.describe(index)))
    };
    areas.iter().enumerate().filter_map(stray).collect()
}
