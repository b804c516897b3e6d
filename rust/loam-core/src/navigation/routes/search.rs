//! A* over polygons, which can stop and go on, and turn towards another place. It keeps the gates that it passed, so what it has
//! found outlasts the tiles.

use std::collections::BinaryHeap;

use glam::Vec3;

use serde::{Deserialize, Serialize};

use super::field::MAX_SEARCH_BYTES;
use super::mesh::{Mesh, Missing, Place};
use super::tile::{Gate, Link, PolygonId};
use super::visit_index::VisitIndex;
use super::work;

/// The estimate of what is left is never too high within this many cells. Farther off it is this many times the distance, which
/// keeps a search across kilometres to a narrow band.
const EXACT_CELLS: f32 = 512.0;
const HASTE: f32 = 1.3;

/// It breaks ties towards the end.
const BIAS: f32 = 1.01;

/// How a polygon was reached.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) struct Visit {
    pub place: Place,
    /// From the root.
    pub cost: f32,
    pub length: f32,
    /// The index of the visit before. The root's is its own.
    pub parent: u32,
    /// From the parent's polygon, and the index of its link if it is one.
    pub gate: Gate,
    link: u32,
    is_closed: bool,
    /// Whether a body in its polygon has its answer.
    pub is_settled: bool,
}

const NO_LINK: u32 = u32::MAX;

/// With its place in the index and among the open.
const VISIT_BYTES: usize = size_of::<Visit>() + 44;
const LARGE: usize = 16_384;
const GRAFT_VISITS: usize = 256;

/// An open visit: the bits of its estimate and its index, in one number. The best is the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
struct Candidate(u64);

impl Candidate {
    fn new(estimate: f32, index: u32) -> Self {
        Self(!(u64::from(estimate.to_bits()) << 32 | u64::from(index)))
    }

    fn estimate(self) -> f32 {
        f32::from_bits((!self.0 >> 32) as u32)
    }

    fn index(self) -> u32 {
        !self.0 as u32
    }
}

/// How far one search has got in taking on another's way.
#[derive(Deserialize, Serialize)]
pub(super) struct Graft {
    /// The other's visit at this one's root, and the next of the other's to take.
    last: u32,
    next: u32,
    /// This one's visit that the next leads to.
    parent: u32,
}

impl Graft {
    pub fn new(last: u32) -> Self {
        Self { last, next: last, parent: 0 }
    }
}

#[derive(Default, Deserialize, Serialize)]
pub(super) struct Search {
    pub visits: Vec<Visit>,
    links: Vec<Link>,
    indices: VisitIndex,
    open: BinaryHeap<Candidate>,
    /// The corners of the box that it heads for. With none it spreads evenly.
    focus: Option<[Vec3; 2]>,
    /// Whether it goes against the way that bodies do, as from a goal.
    is_backward: bool,
}

impl Search {
    pub fn new(root: Option<Place>, is_backward: bool) -> Self {
        let mut search = Self { is_backward, ..Self::default() };
        if let Some(place) = root {
            search.visits.reserve(64);
            search.indices.reserve(224);
            let (gate, link) = (Gate::default(), NO_LINK);
            search.visits.push(Visit {
                place,
                cost: 0.0,
                length: 0.0,
                parent: 0,
                gate,
                link,
                is_closed: false,
                is_settled: false,
            });
            search.indices.insert(place.polygon, 0);
            search.open.reserve(64);
            search.open.push(Candidate::new(0.0, 0));
        }
        search
    }

    pub fn index_of(&self, polygon: PolygonId) -> Option<u32> {
        self.indices.get(polygon)
    }

    pub fn link_of(&self, visit: &Visit) -> Option<Link> {
        self.links.get(visit.link as usize).copied()
    }

    /// The least that any way which is still open is thought to cost. It is infinite if there is none.
    pub fn frontier(&self) -> f32 {
        self.open.peek().map_or(f32::INFINITY, |it| it.estimate())
    }

    pub fn is_closed(&self, index: u32) -> bool {
        self.visits[index as usize].is_closed
    }

    /// From a visit back to the root.
    pub fn chain(&self, first: u32) -> impl Iterator<Item = &Visit> {
        let indices = std::iter::successors(Some(first), |&it| {
            Some(self.visits[it as usize].parent).filter(|&next| next != it)
        });
        indices.map(|index| &self.visits[index as usize])
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.visits.len().next_power_of_two() * VISIT_BYTES
    }

    /// Returns the work that it took.
    pub fn set_focus(&mut self, mesh: &Mesh, focus: [Vec3; 2]) -> u32 {
        if self.focus.replace(focus) == Some(focus) {
            return 0;
        }
        let mut open = std::mem::take(&mut self.open).into_vec();
        open.retain_mut(|it| {
            let visit = &self.visits[it.index() as usize];
            *it = Candidate::new(self.total(mesh, visit), it.index());
            !visit.is_closed
        });
        self.open = open.into();
        2 * self.open.len() as u32
    }

    #[inline]
    fn aim(&self, point: Vec3) -> Vec3 {
        self.focus.map_or(point, |[low, high]| point.max(low).min(high))
    }

    #[inline]
    fn total(&self, mesh: &Mesh, visit: &Visit) -> f32 {
        visit.cost + estimate(mesh, visit.place.point.distance(self.aim(visit.place.point)))
    }

    /// Closes the best visit that is open, and gives its index. `None` if none is.
    pub fn expand(&mut self, mesh: &Mesh, spent: &mut u32) -> Result<Option<u32>, Missing> {
        while let Some(index) = self.open.peek().map(|it| it.index()) {
            *spent += work::EDGE;
            if self.is_closed(index) {
                self.open.pop();
                continue;
            }
            let visit = self.visits[index as usize];
            let found = mesh.polygon(visit.place.polygon)?;
            // The level has changed here since it was reached.
            let moved = if found.is_none() { mesh.locate(visit.place.point)? } else { None };
            self.open.pop();
            self.visits[index as usize].is_closed = true;
            let Some((tile, polygon)) = found else {
                let place = moved.map(|it| Place { point: visit.place.point, ..it });
                place.into_iter().for_each(|place| self.offer(mesh, Visit { place, ..visit }));
                continue;
            };
            let (from, own) = (visit.place.point, visit.place.polygon.index);
            let (aim, back) = (self.aim(from), self.visits[visit.parent as usize].place.polygon);
            let onward = |place: Place, gate: Gate, length: f32, cost: f32| Visit {
                place,
                cost: visit.cost + cost,
                length: visit.length + length,
                parent: index,
                gate,
                link: NO_LINK,
                is_closed: false,
                is_settled: false,
            };
            *spent += work::EXPANSION;
            for edge in tile.edges_of(own).filter(|it| it.to != back) {
                *spent += work::EDGE;
                let known = self.index_of(edge.to);
                if known.is_some_and(|it| self.is_closed(it)) {
                    continue;
                }
                let point = edge.gate.passage(from, aim, mesh.traveller.is_flying);
                let length = point.distance(from);
                self.improve(
                    mesh,
                    known,
                    onward(Place { polygon: edge.to, point }, edge.gate, length, length * polygon.cost),
                );
            }
            for it in tile.links_of(own).iter().filter({
                let is_backward = self.is_backward;
                move |it| it.is_inbound == is_backward
            }) {
                *spent += work::EDGE;
                let [start, point] = it.edge.gate.left;
                let (place, length) = (Place { polygon: it.edge.to, point }, start.distance(from));
                let visit = onward(
                    place,
                    it.edge.gate,
                    length + start.distance(point),
                    length * polygon.cost + it.link.cost,
                );
                self.links.push(it.link);
                self.offer(mesh, Visit { link: self.links.len() as u32 - 1, ..visit });
            }
            return Ok(Some(index));
        }
        Ok(None)
    }

    fn offer(&mut self, mesh: &Mesh, visit: Visit) {
        let known = self.index_of(visit.place.polygon);
        if !known.is_some_and(|it| self.is_closed(it)) {
            self.improve(mesh, known, visit);
        }
    }

    /// Keeps a visit, unless the open one that is `known` for its polygon is as good.
    #[inline(always)]
    fn improve(&mut self, mesh: &Mesh, known: Option<u32>, visit: Visit) {
        let (total, index) = (self.total(mesh, &visit), known.unwrap_or(self.visits.len() as u32));
        match known {
            Some(_) if total >= self.total(mesh, &self.visits[index as usize]) => return,
            Some(_) => self.visits[index as usize] = visit,
            None => {
                self.indices.insert(visit.place.polygon, index);
                self.push(visit);
            }
        }
        self.open.push(Candidate::new(total, index));
    }

    /// Takes on a stretch of the way that a search in the other direction has found to this one's root. Returns whether that was the
    /// last stretch.
    pub fn graft(&mut self, other: &Self, graft: &mut Graft, spent: &mut u32) -> bool {
        let whole = &other.visits[graft.last as usize];
        for _ in 0..GRAFT_VISITS {
            let (crossed, index) = (&other.visits[graft.next as usize], self.visits.len() as u32);
            if crossed.parent == graft.next {
                return true;
            }
            let before = other.visits[crossed.parent as usize].place;
            let link = other.link_of(crossed).map_or(NO_LINK, |link| {
                self.links.push(link);
                self.links.len() as u32 - 1
            });
            let point = if link == NO_LINK { crossed.place.point } else { crossed.gate.left[0] };
            let rest = whole.place.point.distance(self.visits[0].place.point);
            self.push(Visit {
                place: Place { point, ..before },
                cost: whole.cost - crossed.cost + rest,
                length: whole.length - crossed.length + rest,
                parent: graft.parent,
                gate: crossed.gate.reversed(),
                link,
                is_closed: true,
                is_settled: true,
            });
            self.indices.insert(before.polygon, index);
            (graft.next, graft.parent, *spent) = (crossed.parent, index, *spent + 3 * work::EXPANSION);
        }
        false
    }

    #[inline]
    fn push(&mut self, visit: Visit) {
        // To copy more than this would take much of a tick. The room takes no memory until it is used.
        if self.visits.len() == LARGE {
            self.visits.reserve(MAX_SEARCH_BYTES / VISIT_BYTES - LARGE);
        }
        self.visits.push(visit);
    }
}

/// What a way of this straight distance is thought to cost.
#[inline]
pub(super) fn estimate(mesh: &Mesh, distance: f32) -> f32 {
    let near = distance.min(EXACT_CELLS * mesh.traveller.cell);
    near * mesh.least_cost * BIAS + (distance - near) * HASTE * mesh.least_cost.max(0.8)
}
