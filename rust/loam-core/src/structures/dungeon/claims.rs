//! Gives each area its cells. Among areas whose heights overlap, the first claim on a cell stands.
//! Claims are rectangles, so memory follows the plan and not its bounding box.

use glam::IVec2;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::error::{PlanError, report};
use super::layout::{Area, Height, Layout, Material, Ramp, Rect, SLAB};

/// Pairs of rectangles that a plan may make the builder compare. Real plans need a few an area.
pub(super) const MAX_CONTACTS: usize = 8_000_000;

/// What one area owns.
pub(super) struct Claim {
    /// No two overlap.
    pub rects: Vec<Rect>,
    /// The underside of its floor and the top of its roof. A doorway's reach those of all that it joins.
    pub bottom: Height,
    pub top: Height,
}

/// Where a ramp passes up through a roof and a floor.
pub(super) struct Stairwell {
    pub rect: Rect,
    pub bottom: Height,
    pub top: Height,
    pub wall_material: Material,
}

pub(super) struct Claims {
    /// One for each area.
    pub owned: Vec<Claim>,
    pub stairwells: Vec<Stairwell>,
    /// What is not joined up.
    pub strays: Vec<PlanError>,
}

/// Counts down the comparisons that are left.
struct Budget(usize);

impl Budget {
    fn spend(&mut self, amount: usize) -> Result<(), Vec<PlanError>> {
        self.0 = self.0.checked_sub(amount).ok_or_else(|| vec![PlanError::TooManyContacts])?;
        Ok(())
    }
}

pub(super) fn claim_cells(layout: &Layout) -> Result<Claims, Vec<PlanError>> {
    let areas = &layout.areas;
    let corners = |rect: Rect| (rect.low.as_dvec2().to_array(), rect.high.as_dvec2().to_array());
    let entries = areas.iter().enumerate().map(|(index, area)| {
        let (low, high) = corners(area.rect);
        GeomWithData::new(Rectangle::from_corners(low, high), index)
    });
    let tree = RTree::bulk_load(entries.collect());

    let mut budget = Budget(MAX_CONTACTS);
    let mut claims: Vec<Claim> = Vec::with_capacity(areas.len());
    let mut joined: Vec<Vec<usize>> = vec![Vec::new(); areas.len()];
    let touching = |rect: Rect| {
        let (low, high) = corners(rect);
        tree.locate_in_envelope_intersecting(&AABB::from_corners(low, high)).map(|entry| entry.data)
    };
    let mut earlier = Vec::new();
    for (index, area) in areas.iter().enumerate() {
        earlier.clear();
        earlier.extend(touching(area.rect));
        budget.spend(earlier.len())?;
        earlier.retain(|&other| other < index && areas[other].shares_height_with(area));
        earlier.sort_unstable();

        let mut rects = vec![area.rect];
        for &taken in earlier.iter().flat_map(|&other| &claims[other].rects) {
            budget.spend(rects.len())?;
            rects = rects.into_iter().flat_map(|rect| subtract(rect, taken)).collect();
        }
        let mut claim = Claim { rects, bottom: area.floor - SLAB, top: area.ceiling + SLAB };
        for &other in &earlier {
            budget.spend(claim.rects.len() * claims[other].rects.len())?;
            // A doorway wholly inside one room owns nothing, and still counts as touching it.
            let own = if claim.rects.is_empty() { std::slice::from_ref(&area.rect) } else { &claim.rects };
            if own.iter().any(|&a| claims[other].rects.iter().any(|&b| share_a_side(a, b))) {
                joined[index].push(other);
                joined[other].push(index);
                extend_doorway(area, &mut claim, &areas[other]);
                extend_doorway(&areas[other], &mut claims[other], area);
            }
        }
        claims.push(claim);
    }
    let mut stairwells = Vec::new();
    for ramp in &layout.ramps {
        let mut near: Vec<usize> = touching(ramp.rect).collect();
        near.sort_unstable();
        budget.spend(near.len() * near.len())?;
        for (&lower, &upper) in near.iter().flat_map(|lower| near.iter().map(move |upper| (lower, upper))) {
            let Some((bottom, top)) = slabs_between(ramp, &areas[lower], &areas[upper]) else { continue };
            budget.spend(claims[lower].rects.len() * claims[upper].rects.len())?;
            let common = claims[lower]
                .rects
                .iter()
                .flat_map(|&a| claims[upper].rects.iter().map(move |&b| a.intersection(b)));
            for rect in common.map(|rect| rect.intersection(ramp.rect)).filter(|rect| !rect.is_empty()) {
                stairwells.push(Stairwell { rect, bottom, top, wall_material: areas[lower].wall_material });
                joined[lower].push(upper);
                joined[upper].push(lower);
            }
        }
    }
    let strays = report(find_unreachable_areas(layout, &claims, &joined)).err().unwrap_or_default();
    Ok(Claims { owned: claims, stairwells, strays })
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

fn share_a_side(a: Rect, b: Rect) -> bool {
    let common = a.intersection(b);
    let size = common.high - common.low;
    size.min_element() >= 0 && size.max_element() > 0
}

fn subtract(rect: Rect, taken: Rect) -> impl Iterator<Item = Rect> {
    let hole = rect.intersection(taken);
    let hole = if hole.is_empty() { Rect { low: rect.high, high: rect.high } } else { hole };
    let part = |x0, z0, x1, z1| Rect { low: IVec2::new(x0, z0), high: IVec2::new(x1, z1) };
    let parts = [
        part(rect.low.x, rect.low.y, rect.high.x, hole.low.y),
        part(rect.low.x, hole.low.y, hole.low.x, hole.high.y),
        part(hole.high.x, hole.low.y, rect.high.x, hole.high.y),
        part(rect.low.x, hole.high.y, rect.high.x, rect.high.y),
    ];
    parts.into_iter().filter(|part| !part.is_empty())
}

/// The areas that nobody could walk to. The outdoors joins every doorway that opens on it.
fn find_unreachable_areas(layout: &Layout, claims: &[Claim], joined: &[Vec<usize>]) -> Vec<PlanError> {
    let areas = &layout.areas;
    // For each area, the first of the group that it is joined to.
    let mut groups = vec![usize::MAX; areas.len()];
    for first in 0..areas.len() {
        let mut open = vec![first];
        while let Some(index) = open.pop() {
            if groups[index] == usize::MAX {
                groups[index] = first;
                open.extend(&joined[index]);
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
