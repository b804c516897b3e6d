//! A flow field: the way to one goal from each polygon that has been reached. It grows from the goal towards whoever waits for
//! it, and serves any number of bodies.
//!
//! A field that grows on endless land would never learn that a body is shut in. So after a while a second search goes out from the
//! body. That one ends if the body has no way out, and finds how near to the goal it can come.

use std::collections::BTreeMap;

use glam::Vec3;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::corridor::Passage;
use super::mesh::{Mesh, Missing, Place};
use super::search::{Graft, Search, estimate};
use super::tile::PolygonId;
use super::work;

/// A search that takes more memory than this, or has asked for more tiles, gives up.
pub const MAX_SEARCH_BYTES: usize = 40 << 20;
const MAX_TILES: u32 = 16_384;

/// What waiting for a tile counts for, when the two searches take turns.
const TILE_EFFORT: u32 = 3000;

/// The second search begins after this much work, and then has one turn for this many of the field's.
const PROBE_FROM: u32 = 40_000;
const TURNS: u32 = 3;

/// With the goal out of reach, a body goes to the nearest place that is within this many times its distance, and this many cells.
const APPROACH: (f32, f32) = (2.0, 64.0);

#[derive(Deserialize, Serialize)]
struct Probe {
    search: Search,
    start: Place,
    nearest: Vec3,
    /// Once it has come to the goal.
    graft: Option<Graft>,
}

pub(super) enum Verdict {
    Pending,
    /// The index of its visit.
    Found(u32),
    /// The nearest place to the goal that can be reached.
    Unreachable(Vec3),
}

#[derive(Deserialize, Serialize)]
pub(super) struct Field {
    pub mesh: u64,
    pub used_at: u64,
    /// Whether the level has changed where it has been. It is finished for those who wait, and takes no others.
    pub is_stale: bool,
    /// Whether it has an answer that nobody has fetched.
    pub has_news: bool,
    /// The corners of a box round where it has been.
    pub bounds: [Vec3; 2],
    /// The tile that it waits for.
    pub missing: Option<Missing>,
    goal: Vec3,
    search: Search,
    waiting: BTreeMap<PolygonId, Vec3>,
    probe: Option<Probe>,
    dead_ends: FxHashMap<PolygonId, Vec3>,
    /// The work of the field and of its probes.
    efforts: [u32; 2],
    tiles: u32,
}

impl Field {
    /// With no `root`, there is nowhere to stand near the goal.
    pub fn new(mesh: u64, goal: Vec3, root: Option<Place>) -> Self {
        Self {
            mesh,
            used_at: 0,
            is_stale: false,
            has_news: false,
            bounds: [goal; 2],
            missing: None,
            goal,
            search: Search::new(root, true),
            waiting: BTreeMap::new(),
            probe: None,
            dead_ends: FxHashMap::default(),
            efforts: [0; 2],
            tiles: 0,
        }
    }

    pub fn is_wanted(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// For when nobody has come back for an answer.
    pub fn abandon(&mut self) {
        (self.waiting, self.probe, self.missing, self.has_news) = (BTreeMap::new(), None, None, false);
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.search.bytes()
            + self.probe.as_ref().map_or(0, |it| it.search.bytes())
            + 48 * self.dead_ends.len()
    }

    /// A body that gets no answer is waited on from then.
    pub fn ask(&mut self, start: Place) -> Verdict {
        let found =
            self.search.index_of(start.polygon).filter(|&it| self.search.visits[it as usize].is_settled);
        let verdict = found
            .map(Verdict::Found)
            .or_else(|| self.dead_ends.get(&start.polygon).map(|&it| Verdict::Unreachable(it)));
        self.has_news &= verdict.is_none();
        verdict.unwrap_or_else(|| {
            self.waiting.entry(start.polygon).or_insert(start.point);
            self.cover(start.point);
            Verdict::Pending
        })
    }

    fn cover(&mut self, point: Vec3) {
        self.bounds = [self.bounds[0].min(point), self.bounds[1].max(point)];
    }

    /// Grows until nobody waits, it needs a tile, or it has done `quota`. Returns how much it did.
    pub fn grow(&mut self, mesh: &Mesh, quota: i64) -> i64 {
        let (mut spent, mut focused) = (0, 0);
        self.missing = None;
        while self.is_wanted() && i64::from(spent) < quota && self.missing.is_none() {
            if std::mem::replace(&mut focused, self.waiting.len()) != self.waiting.len() {
                let focus = self
                    .waiting
                    .values()
                    .fold([Vec3::MAX, Vec3::MIN], |[low, high], &it| [low.min(it), high.max(it)]);
                spent += self.search.set_focus(mesh, focus);
            }
            let is_spent = self.bytes() > MAX_SEARCH_BYTES || self.tiles > MAX_TILES;
            let is_over = is_spent || self.search.frontier().is_infinite();
            let probes = is_over
                || self.probe.as_ref().is_some_and(|it| it.graft.is_some())
                || self.efforts[0] > PROBE_FROM.saturating_add(self.efforts[1].saturating_mul(TURNS));
            let before = spent;
            self.missing = if probes {
                self.probe(mesh, [is_over, is_spent], &mut spent)
            } else {
                self.spread(mesh, &mut spent)
            }
            .err();
            self.tiles += u32::from(self.missing.is_some());
            let effort = &mut self.efforts[usize::from(probes)];
            *effort = effort.saturating_add(spent - before + TILE_EFFORT * u32::from(self.missing.is_some()));
            self.settle(mesh, &mut spent);
        }
        spent.into()
    }

    fn spread(&mut self, mesh: &Mesh, spent: &mut u32) -> Result<(), Missing> {
        for _ in 0..self.waiting.len() + 16 {
            let Some(index) = self.search.expand(mesh, spent)? else { break };
            let place = self.search.visits[index as usize].place;
            self.cover(place.point);
            if self.waiting.len() == 1 && self.waiting.contains_key(&place.polygon) {
                break;
            }
        }
        Ok(())
    }

    /// Stops waiting on those for whom no way that is still open could be better.
    fn settle(&mut self, mesh: &Mesh, spent: &mut u32) {
        let (frontier, count) = (self.search.frontier(), self.waiting.len());
        *spent += count as u32 * work::EDGE;
        self.waiting.retain(|polygon, point| {
            let Some(index) = self.search.index_of(*polygon).filter(|&it| self.search.is_closed(it)) else {
                return !self.dead_ends.contains_key(polygon);
            };
            let visit = &mut self.search.visits[index as usize];
            visit.is_settled |= count == 1
                || frontier >= 0.95 * (visit.cost + estimate(mesh, visit.place.point.distance(*point)));
            !visit.is_settled
        });
        self.has_news |= self.waiting.len() < count;
        self.probe.take_if(|it| !self.waiting.contains_key(&it.start.polygon));
    }

    /// Searches on from the first who waits. `is_over` says that the field will not reach it, and `is_spent` that nothing may grow.
    fn probe(&mut self, mesh: &Mesh, [is_over, is_spent]: [bool; 2], spent: &mut u32) -> Result<(), Missing> {
        let Some((&polygon, &point)) = self.waiting.first_key_value() else { return Ok(()) };
        let (goal, root) = (self.goal, self.search.visits.first().map(|it| it.place.polygon));
        let mut probe = self.probe.take().unwrap_or_else(|| {
            let start = Place { polygon, point };
            let mut search = Search::new(Some(start), false);
            search.set_focus(mesh, [goal; 2]);
            Probe { search, start, nearest: point, graft: None }
        });
        if let Some(graft) = &mut probe.graft {
            self.probe = (!self.search.graft(&probe.search, graft, spent)).then_some(probe);
            return Ok(());
        }
        let range = APPROACH.0 * probe.start.point.distance(goal) + APPROACH.1 * mesh.traveller.cell;
        for _ in 0..16 {
            let has_gone_far = is_spent || (is_over && probe.search.frontier() > range);
            let index = match if has_gone_far { Ok(None) } else { probe.search.expand(mesh, spent) } {
                Ok(Some(index)) => index,
                Ok(None) => {
                    self.give_up(&probe, is_spent, spent);
                    return Ok(());
                }
                Err(missing) => {
                    self.probe = Some(probe);
                    return Err(missing);
                }
            };
            let place = probe.search.visits[index as usize].place;
            self.cover(place.point);
            if Some(place.polygon) == root {
                probe.graft = Some(Graft::new(index));
                break;
            }
            if let Ok(Some((tile, polygon))) = mesh.polygon(place.polygon) {
                let point = tile.nearest(polygon, goal, mesh.traveller.is_flying);
                // A place has to be well nearer to be worth a longer walk.
                probe.nearest = if point.distance(goal) < probe.nearest.distance(goal) - mesh.traveller.cell {
                    point
                } else {
                    probe.nearest
                };
            }
        }
        self.probe = Some(probe);
        Ok(())
    }

    fn give_up(&mut self, probe: &Probe, is_spent: bool, spent: &mut u32) {
        let visits =
            probe.search.visits.iter().map(|it| it.place.polygon).take(if is_spent { 1 } else { 4096 });
        self.dead_ends
            .extend(visits.inspect(|_| *spent += work::EDGE).map(|polygon| (polygon, probe.nearest)));
        if let Some(index) = self.search.index_of(probe.start.polygon).filter(|&it| self.search.is_closed(it))
        {
            self.search.visits[index as usize].is_settled = true;
        }
    }

    /// The first gates on the way from a place whose visit is known, and how far it is from the last of them to the goal, which is
    /// `None` if that leads into the goal's polygon.
    pub fn passages(
        &self,
        mesh: &Mesh,
        start: Place,
        own: u32,
        limit: usize,
    ) -> (Vec<Passage>, Option<(Vec3, f32)>) {
        let (visits, mut passages) = (&self.search.visits, Vec::new());
        let mut first = own;
        // The field entered this polygon for one body. Another may be nearer to another gate.
        if let Some((tile, polygon)) = mesh.polygon(start.polygon).ok().flatten().filter(|_| own != 0) {
            let visit = &visits[own as usize];
            let mut least = visit.cost + start.point.distance(visit.place.point) * polygon.cost
                - 2.0 * mesh.traveller.cell;
            for edge in tile.edges_of(start.polygon.index) {
                let Some(index) = self.search.index_of(edge.to) else { continue };
                let other = &visits[index as usize];
                let point = edge.gate.passage(start.point, other.place.point, mesh.traveller.is_flying);
                let beyond = mesh.polygon(edge.to).ok().flatten().map_or(f32::INFINITY, |it| it.1.cost);
                let cost = other.cost
                    + start.point.distance(point) * polygon.cost
                    + point.distance(other.place.point) * beyond;
                if cost < least && other.parent != own {
                    (least, first, passages) = (cost, index, vec![Passage { gate: edge.gate, link: None }]);
                }
            }
        }
        let mut chain = self.search.chain(first).peekable();
        while let Some(visit) = chain.next() {
            let Some(next) = chain.peek() else { break };
            passages.push(Passage { gate: visit.gate.reversed(), link: self.search.link_of(visit) });
            if passages.len() >= limit && next.parent != 0 {
                return (passages, Some((next.place.point, next.length)));
            }
        }
        (passages, None)
    }
}
