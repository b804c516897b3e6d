//! A flow field: for each place that has been reached, the way to one target. It grows out from the
//! target towards whoever is waiting for it, a little on each tick, and serves any number of bodies.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{IVec2, IVec3, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Guidance;
use super::graph::{Graph, Key, SIDES};
use crate::collision::CollisionWorld;
use crate::movement::WalkProbe;

/// The costs of a move along a side, across a corner, and the extra for one from a cramped node.
const STRAIGHT: u32 = 100;
const DIAGONAL: u32 = 141;
const CRAMPED: u32 = 100;

/// A field stops growing at this many nodes.
const MAX_NODES: usize = 250_000;

/// How many nodes on a body looks for one that it can head straight for.
const SIGHT: usize = 48;

#[derive(Clone, Copy, Deserialize, Serialize)]
struct Step {
    cost: u32,
    next: Key,
    feet: Vec3,
    is_final: bool,
    aim: Option<Vec3>,
}

/// The cost so far and to come, then the cost to come, so that ties go to whichever is farther along.
type Candidate = Reverse<(u32, u32, [i32; 3])>;

#[derive(Deserialize, Serialize)]
pub(super) struct Flow {
    pub target: Vec3,
    pub used_at: u64,
    steps: FxHashMap<Key, Step>,
    /// The field from before the level changed, which serves until the new one has caught up.
    outdated: FxHashMap<Key, Step>,
    open: BinaryHeap<Candidate>,
    /// The cells of those who wait on this tick, and those that `open` is sorted for.
    waiting: Option<(IVec2, IVec2)>,
    focus: (IVec2, IVec2),
    reached: (Key, Key),
    is_stale: bool,
}

impl Flow {
    pub fn new(target: Vec3, tick: u64) -> Self {
        Self {
            target,
            used_at: tick,
            steps: FxHashMap::default(),
            outdated: FxHashMap::default(),
            open: BinaryHeap::new(),
            waiting: None,
            focus: Default::default(),
            reached: Default::default(),
            is_stale: true,
        }
    }

    pub fn node_count(&self) -> usize {
        self.steps.len() + self.outdated.len()
    }

    pub fn notice_change(&mut self, (low, high): (Key, Key)) {
        self.is_stale |= low.cmple(self.reached.1).all() && high.cmpge(self.reached.0).all();
    }

    /// One that is stuck may be under a ledge that the field has reached, so it wants a node at its own height.
    pub fn guide(&mut self, graph: &Graph, feet: Vec3, is_stuck: bool) -> Guidance {
        if let Some(guidance) = follow(&mut self.steps, graph, feet, is_stuck) {
            return guidance;
        }
        let rough = is_stuck.then(|| follow(&mut self.steps, graph, feet, false)).flatten();
        if self.open.is_empty() && !self.is_stale {
            return rough.unwrap_or(Guidance::Unreachable);
        }
        let cell = graph.key_of(feet).xz();
        self.waiting = Some(self.waiting.map_or((cell, cell), |(low, high)| (low.min(cell), high.max(cell))));
        rough.or_else(|| follow(&mut self.outdated, graph, feet, false)).unwrap_or(Guidance::Unknown)
    }

    /// Grows towards those who wait, until it has reached them or used up `effort`.
    pub fn grow(&mut self, graph: &mut Graph, world: &mut CollisionWorld, effort: &mut i32) {
        let waiting = self.waiting.take();
        // A search that is under way is finished first, or a level that keeps changing would starve it.
        if self.is_stale && (waiting.is_none() || self.open.is_empty()) {
            world.prepare_ground(self.target);
            let state = WalkProbe::new(world, &graph.body).stand(self.target);
            let key = graph.add(state);
            let start = Step { cost: 0, next: key, feet: state.feet, is_final: false, aim: None };
            self.outdated = std::mem::replace(&mut self.steps, FxHashMap::from_iter([(key, start)]));
            (self.open, self.reached, self.is_stale) =
                ([Reverse((0, 0, key.into()))].into(), (key, key), false);
        }
        let Some(focus) = waiting else { return };
        if std::mem::replace(&mut self.focus, focus) != focus {
            let open = std::mem::take(&mut self.open).into_iter();
            let rekey = |Reverse((total, rest, key)): Candidate| self.candidate(key.into(), total - rest);
            self.open = open.map(rekey).collect();
            *effort -= self.open.len() as i32 / 32;
        }
        // Those who wait are counted afresh on each tick, so it need not run far past the first of them.
        let mut spare = (focus.1 - focus.0 + 2).as_i64vec2().element_product() * 2;
        while *effort > 0 && spare > 0 {
            let Some(Reverse((_, rest, key))) = self.open.pop() else { break };
            self.expand(graph, world, key.into(), effort);
            spare -= i64::from(rest <= STRAIGHT);
        }
        if self.steps.len() >= MAX_NODES {
            self.open.clear();
        }
        if self.open.is_empty() {
            self.outdated = FxHashMap::default();
        }
    }

    fn candidate(&self, key: Key, cost: u32) -> Candidate {
        let away =
            (self.focus.0 - key.xz()).max(key.xz() - self.focus.1).clamp(IVec2::ZERO, IVec2::splat(1 << 20));
        let rest = away.max_element() as u32 * STRAIGHT + away.min_element() as u32 * (DIAGONAL - STRAIGHT);
        Reverse((cost + rest, rest, key.into()))
    }

    fn expand(&mut self, graph: &mut Graph, world: &mut CollisionWorld, key: Key, effort: &mut i32) {
        let Some(step) = self.steps.get_mut(&key).filter(|step| !step.is_final) else { return };
        step.is_final = true;
        let cost = step.cost;
        *effort -= 2;
        self.reached = (self.reached.0.min(key), self.reached.1.max(key));
        let beside = [0, 1, 2, 3].map(|side| graph.neighbour(world, key, side, effort));
        let cost = cost + u32::from(graph.node(key).is_some_and(|node| node.is_cramped)) * CRAMPED;
        for side in 0..4 {
            let Some(first) = beside[side] else { continue };
            self.offer(graph, first, key, cost + STRAIGHT);
            let turn = (side + 1) % 4;
            let Some(second) = beside[turn] else { continue };
            let corner = graph.neighbour(world, first, turn, effort);
            if let Some(corner) = corner.filter(|_| graph.neighbour(world, second, side, effort) == corner) {
                self.offer(graph, corner, key, cost + DIAGONAL);
            }
        }
    }

    fn offer(&mut self, graph: &Graph, key: Key, next: Key, cost: u32) {
        let Some(node) = graph.node(key) else { return };
        if self.steps.get(&key).is_none_or(|step| !step.is_final && cost < step.cost) {
            self.steps.insert(key, Step { cost, next, feet: node.state.feet, is_final: false, aim: None });
            self.open.push(self.candidate(key, cost));
        }
    }
}

/// The way on from the node that a body is at, or failing that from one beside it.
fn follow(steps: &mut FxHashMap<Key, Step>, graph: &Graph, feet: Vec3, only_level: bool) -> Option<Guidance> {
    const AROUND: [[i32; 2]; 9] =
        [[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [1, -1], [-1, 1], [-1, -1]];
    let own = graph.key_of(feet);
    let keys = AROUND.into_iter().flat_map(|[x, z]| [0, -1, 1, -2, 2].map(|y| own + IVec3::new(x, y, z)));
    // Nothing fits between two places that are under a body's width apart.
    let is_close = |step: &Step| {
        step.is_final
            && (!only_level || (step.feet.y - feet.y).abs() < 0.08)
            && step.feet.xz().distance(feet.xz()) < 1.9 * graph.body.shape.girth()
    };
    let (key, step) =
        keys.into_iter().find_map(|key| Some((key, *steps.get(&key).filter(|step| is_close(step))?)))?;
    let point = step.aim.unwrap_or_else(|| {
        let aim = look_ahead(steps, graph, key);
        steps.insert(key, Step { aim: Some(aim), ..step });
        aim
    });
    let along = point.xz().distance(feet.xz()) - point.xz().distance(step.feet.xz());
    Some(Guidance::Via {
        point,
        remaining: (step.cost as f32 * graph.cell / STRAIGHT as f32 + along).max(graph.cell),
    })
}

/// A far node of the way on that can be walked to in a straight line.
fn look_ahead(steps: &FxHashMap<Key, Step>, graph: &Graph, from: Key) -> Vec3 {
    let onward = |key: &Key| Some(steps[key].next).filter(|next| next != key);
    let way: Vec<Key> = std::iter::successors(Some(from), onward).take(SIGHT + 1).collect();
    let (mut seen, mut hidden) = (1.min(way.len() - 1), way.len());
    let mut index = hidden - 1;
    while index > seen {
        *(if is_in_sight(graph, from, way[index]) { &mut seen } else { &mut hidden }) = index;
        index = seen.midpoint(hidden);
    }
    steps[&way[seen]].feet
}

fn is_in_sight(graph: &Graph, from: Key, to: Key) -> bool {
    let (span, mut at) = ((to - from).xz(), from);
    let sides = [if span.x > 0 { 0 } else { 2 }, if span.y > 0 { 1 } else { 3 }];
    while at.xz() != to.xz() {
        let strays = |side: &usize| (at.xz() + SIDES[*side] - from.xz()).perp_dot(span).abs();
        let useful = sides.into_iter().filter(|&side| SIDES[side].dot((to - at).xz()) > 0);
        match useful.min_by_key(strays).and_then(|side| graph.known_neighbour(at, side)) {
            Some(next) if next == to || graph.node(next).is_some_and(|node| !node.is_cramped) => at = next,
            _ => return false,
        }
    }
    (at.y - to.y).abs() <= 1
}
