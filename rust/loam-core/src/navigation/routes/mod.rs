//! The way round walls. A body first tries the straight line. If that is blocked it joins a flow field
//! that ends near its goal, or starts one.
//!
//! The work is counted in trial strides and capped for each tick, so a big order never makes a long
//! frame, and the result does not depend on the machine's speed.

mod flow;
mod graph;

use std::collections::BTreeMap;

use glam::{IVec3, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use self::flow::Flow;
use self::graph::Graph;
use crate::collision::{Capsule, CollisionWorld};
use crate::movement::{Character, CharacterSettings, WalkProbe};

/// Trial strides in a tick: for straight lines, and for growing fields.
const LINE_EFFORT: i32 = 2000;
const FLOW_EFFORT: i32 = 6000;

/// How far a straight line is tried at a time, in cells.
const LINE_CELLS: usize = 64;

/// A body that is pushed this many cells off its line tries the line again.
const ASTRAY_CELLS: f32 = 3.0;

/// A goal that is within this many cells of a field's target, and in sight of it, shares that field.
const SHARE_CELLS: f32 = 24.0;

/// The fewest ticks between two tries of one body's line.
const RETRY_TICKS: u64 = 20;

/// A field or a graph that nobody has used for this many ticks is dropped.
const KEEP_TICKS: u64 = 300;

/// No field grows while those of one size of body hold this many nodes together.
const MAX_NODES: usize = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Guidance {
    /// Nothing is in the way of this, the nearest place to the goal where it can stand.
    Straight(Vec3),
    Via {
        point: Vec3,
        remaining: f32,
    },
    /// Not worked out yet.
    Unknown,
    Unreachable,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
enum Way {
    #[default]
    Untried,
    Straight,
    Blocked,
    Flow(u32),
}

/// What one body knows of its way.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Route {
    way: Way,
    /// As it was when last tried, and how far from it a body can stand.
    goal: Vec3,
    shift: Vec3,
    tried_from: Vec2,
    tried_at: u64,
    /// The route cache that `way` belongs to.
    cache: u32,
    pub near_wall: bool,
    pub is_stuck: bool,
}

/// The graph and the fields for one size of body.
#[derive(Deserialize, Serialize)]
struct RouteCache {
    id: u32,
    size: [u32; 5],
    graph: Graph,
    flows: BTreeMap<u32, Flow>,
    used_at: u64,
}

#[derive(Default, Deserialize, Serialize)]
pub(crate) struct Routes {
    caches: Vec<RouteCache>,
    issued: u32,
    tick: u64,
    changed_at: u64,
    effort: i32,
}

impl Routes {
    pub fn begin_tick(&mut self, world: &CollisionWorld) {
        (self.tick, self.effort) = (self.tick + 1, LINE_EFFORT);
        for RouteCache { graph, used_at, .. } in &mut self.caches {
            if *used_at + KEEP_TICKS == self.tick {
                graph.clear();
            }
        }
        self.caches.retain(|cache| cache.used_at + 100 * KEEP_TICKS > self.tick);
        for (low, high) in world.level_changes() {
            self.changed_at = self.tick;
            for RouteCache { graph, flows, .. } in &mut self.caches {
                let keys = graph.keys_near(low, high);
                graph.forget(keys);
                flows.iter_mut().for_each(|(_, flow)| flow.notice_change(keys));
            }
        }
    }

    /// Whether more lines can be tried on this tick.
    pub fn has_effort(&self) -> bool {
        self.effort > 0
    }

    /// The guidance, if it needs no work: the way is straight, and there is no cause to try it again.
    pub fn recall(
        &self,
        world: &CollisionWorld,
        settings: &CharacterSettings,
        feet: Vec3,
        route: &Route,
        goal: Vec3,
    ) -> Option<Guidance> {
        if world.is_empty() {
            return Some(Guidance::Straight(goal));
        }
        let guidance = (route.way == Way::Straight).then_some(Guidance::Straight(goal + route.shift))?;
        let cell = self
            .caches
            .iter()
            .find(|cache| cache.id == route.cache && cache.size == size_of(settings))?
            .graph
            .cell;
        let is_due = route.tried_at + RETRY_TICKS <= self.tick
            && route.has_cause(guidance, (feet, goal), cell, self.changed_at);
        (!is_due && !route.is_for_another(goal, cell)).then_some(guidance)
    }

    pub fn guide(
        &mut self,
        world: &mut CollisionWorld,
        (settings, body): (&CharacterSettings, &Character),
        route: &mut Route,
        goal: Vec3,
        may_detour: bool,
    ) -> Guidance {
        let (index, tick) = (self.cache_for(settings), self.tick);
        let cache = &mut self.caches[index];
        let cell = cache.graph.cell;
        // A field that nobody follows is dropped, and another may have its number by now.
        let flow_of = |way| match way {
            Way::Flow(index) => cache.flows.get(&index),
            _ => None,
        };
        let is_lost = matches!(route.way, Way::Flow(_))
            && flow_of(route.way)
                .is_none_or(|flow| flow.target.distance(route.goal + route.shift) > SHARE_CELLS * cell);
        if route.cache != cache.id || route.is_for_another(goal, cell) || is_lost {
            *route = Route { cache: cache.id, goal, ..Route::default() };
        }
        let guidance = cache.follow(route, body.feet, goal, tick);
        let has_reason = route.has_cause(guidance, (body.feet, goal), cell, self.changed_at);
        let is_due = route.way == Way::Untried || (has_reason && route.tried_at + RETRY_TICKS <= tick);
        if !is_due || self.effort <= 0 || !body.is_upheld() {
            return guidance;
        }
        cache.choose_way(world, body, route, goal, may_detour, (tick, &mut self.effort));
        cache.follow(route, body.feet, goal, tick)
    }

    pub fn grow(&mut self, world: &mut CollisionWorld) {
        let mut effort = FLOW_EFFORT;
        for RouteCache { graph, flows, .. } in &mut self.caches {
            flows.retain(|_, flow| flow.used_at + KEEP_TICKS > self.tick);
            if graph.node_count() > MAX_NODES {
                graph.clear();
                flows.iter_mut().for_each(|(_, flow)| flow.notice_change((IVec3::MIN, IVec3::MAX)));
            }
            if flows.values().map(|flow| flow.node_count()).sum::<usize>() > MAX_NODES {
                effort = 0;
            }
            for (_, flow) in flows.iter_mut().filter(|(_, flow)| flow.used_at == self.tick) {
                flow.grow(graph, world, &mut effort);
            }
        }
    }

    fn cache_for(&mut self, settings: &CharacterSettings) -> usize {
        let size @ [radius, height, ..] = size_of(settings);
        let index = self.caches.iter().position(|cache| cache.size == size).unwrap_or_else(|| {
            let shape = Capsule { radius: radius as f32 / 100.0, height: height as f32 / 100.0 }.into();
            let graph = Graph::new(CharacterSettings { shape, exceptions: Vec::new(), ..settings.clone() });
            self.issued += 1;
            self.caches.push(RouteCache { id: self.issued, size, graph, flows: BTreeMap::new(), used_at: 0 });
            self.caches.len() - 1
        });
        self.caches[index].used_at = self.tick;
        index
    }
}

/// Lengths are in whole centimetres, so that a shape keeps its route cache as it turns.
fn size_of(settings: &CharacterSettings) -> [u32; 5] {
    let [radius, height] =
        [settings.shape.girth().max(0.1), settings.shape.height()].map(|size| (size * 100.0 + 0.5) as u32);
    [radius, height, settings.max_step_height.to_bits(), settings.floor_max_angle.to_bits(), settings.mask]
}

impl Route {
    /// Whether the goal has moved too far for what is known to be of any use.
    fn is_for_another(&self, goal: Vec3, cell: f32) -> bool {
        goal.distance_squared(self.goal) > SHARE_CELLS * SHARE_CELLS / 16.0 * cell * cell
    }

    /// Whether trying the straight line again might give another answer.
    fn has_cause(
        &self,
        guidance: Guidance,
        (feet, goal): (Vec3, Vec3),
        cell: f32,
        level_changed_at: u64,
    ) -> bool {
        let travel = feet.xz() - self.tried_from;
        let has_gone = |cells: f32| travel.length_squared() > cells * cells * cell * cell;
        goal.distance_squared(self.goal) > cell * cell
            || level_changed_at > self.tried_at
            || match guidance {
                Guidance::Straight(end) => {
                    let line = end.xz() - self.tried_from;
                    let astray = line.perp_dot(travel) / (ASTRAY_CELLS * cell);
                    self.near_wall
                        || has_gone(LINE_CELLS as f32 / 2.0)
                        || astray * astray > line.length_squared()
                }
                Guidance::Via { remaining, .. } => remaining < 2.0 * SHARE_CELLS * cell,
                _ => has_gone(1.0),
            }
    }
}

impl RouteCache {
    fn follow(&mut self, route: &Route, feet: Vec3, goal: Vec3, tick: u64) -> Guidance {
        match route.way {
            Way::Untried => Guidance::Unknown,
            Way::Straight => Guidance::Straight(goal + route.shift),
            Way::Blocked => Guidance::Unreachable,
            Way::Flow(index) => {
                let Some(flow) = self.flows.get_mut(&index) else { return Guidance::Unknown };
                flow.used_at = tick;
                flow.guide(&self.graph, feet, route.is_stuck)
            }
        }
    }

    fn choose_way(
        &mut self,
        world: &mut CollisionWorld,
        body: &Character,
        route: &mut Route,
        goal: Vec3,
        may_detour: bool,
        (tick, effort): (u64, &mut i32),
    ) {
        world.prepare_ground(goal);
        let end = WalkProbe::new(world, &self.graph.body).stand(goal);
        *effort -= 8;
        let way = if self.is_straight(world, *body, end.feet, effort) {
            Way::Straight
        } else if may_detour {
            let mut near: Vec<(f32, u32)> =
                self.flows.iter().map(|(&index, flow)| (flow.target.distance(end.feet), index)).collect();
            near.retain(|(distance, _)| *distance < SHARE_CELLS * self.graph.cell);
            // The one that it is on comes first, then the nearest.
            let order =
                |&(distance, index): &(f32, u32)| (route.way != Way::Flow(index), distance.to_bits(), index);
            near.sort_unstable_by_key(order);
            let mut near = near.into_iter().take(3).map(|(_, index)| index);
            let shared = near.find(|&index| self.is_straight(world, end, self.flows[&index].target, effort));
            Way::Flow(shared.unwrap_or_else(|| self.add_flow(Flow::new(end.feet, tick))))
        } else {
            Way::Blocked
        };
        *route = Route {
            way,
            goal,
            shift: end.feet - goal,
            tried_from: body.feet.xz(),
            tried_at: tick,
            cache: self.id,
            near_wall: false,
            is_stuck: route.is_stuck,
        };
    }

    /// Returns its number, which is the lowest that is free.
    fn add_flow(&mut self, flow: Flow) -> u32 {
        let index = (0..).zip(self.flows.keys()).take_while(|(free, taken)| free == *taken).count() as u32;
        self.flows.insert(index, flow);
        index
    }

    /// Whether a body can walk straight to `end`, or at least as far towards it as lines are tried.
    fn is_straight(
        &self,
        world: &mut CollisionWorld,
        mut body: Character,
        end: Vec3,
        effort: &mut i32,
    ) -> bool {
        let (cell, start) = (self.graph.cell, body.feet.xz());
        for hops in 1..=LINE_CELLS {
            world.prepare_ground(body.feet);
            let next = start.move_towards(end.xz(), cell * hops as f32);
            match WalkProbe::new(world, &self.graph.body).hop(body, next, effort) {
                Some(after) if after.feet.xz().distance(next) < cell / 4.0 => body = after,
                _ => return false,
            }
            if next == end.xz() {
                return (body.feet.y - end.y).abs() < self.graph.body.shape.height() / 2.0;
            }
        }
        true
    }
}
