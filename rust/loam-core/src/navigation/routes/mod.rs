//! Pathfinding, with nothing baked.
//!
//! The level is cut into [tiles](tile), which are built from the collision world when a route first needs them. Each is a few
//! rectangles with gates between them. A body first tries the straight line through those. If that is blocked it joins a
//! [field](field) that ends at its goal, or starts one, and is given the [corners](corridor) of its way.
//!
//! The [work] is counted, and capped for each tick. So no order makes a long frame, and the result depends neither on the
//! machine's speed nor on its number of cores.

mod answer;
mod builder;
mod corridor;
mod detour;
mod escape;
mod field;
mod field_cache;
mod lattice;
mod leaps;
mod markup;
mod mesh;
mod polygons;
mod route;
mod search;
mod site;
mod stitching;
mod tile;
mod tile_cache;
mod traveller;
mod visit_index;
mod work;

use glam::{Vec3, Vec3Swizzles};
use rayon::ThreadPool;
use serde::{Deserialize, Serialize};

use self::answer::{Desk, WINDOW, Wait};
pub use self::detour::Crossing;
pub use self::field::MAX_SEARCH_BYTES;
use self::field_cache::FieldCache;
pub use self::field_cache::MAX_FIELD_BYTES;
use self::markup::Mark;
pub use self::markup::{AreaEffect, LinkKind, PathArea, PathLink, PathMarkup};
use self::mesh::Missing;
pub(crate) use self::route::{Guidance, Progress, Route, Wish};
use self::route::{Request, Way};
pub use self::tile::Link;
pub use self::tile_cache::MAX_TILE_BYTES;
use self::tile_cache::TileCache;
pub use self::traveller::Abilities;
pub(crate) use self::traveller::Traveller;
use super::AgentParams;
use crate::collision::CollisionWorld;
use crate::movement::{Character, WalkProbe};

/// How many tiles along a line are asked for at a time.
const TILES_AHEAD: usize = 8;

/// A route that was asked for by itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FoundPath {
    /// From the body's feet to the goal, or to the nearest place to it that can be reached.
    pub points: Vec<Vec3>,
    pub is_reachable: bool,
}

/// What pathfinding holds in one space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RouteStatistics {
    pub tile_bytes: usize,
    pub search_bytes: usize,
    pub tiles_built: u64,
    /// The work of the last tick, as a share of what a tick may do.
    pub load: f32,
}

#[derive(Default, Deserialize, Serialize)]
pub(crate) struct Routes {
    tiles: TileCache,
    fields: FieldCache,
    #[serde(skip)]
    pub markup: PathMarkup,
    marks: Vec<Mark>,
    tick: u64,
    /// Whether the world has nothing in it.
    is_empty: bool,
    /// The corners of each place where the level has changed since the last tick.
    changes: Vec<(Vec3, Vec3)>,
    /// The world's count of changes when it was last looked at, and how many of this tick's had been seen then.
    seen: (u64, usize),
    /// The work that is left for this tick.
    budget: i64,
}

impl Routes {
    /// A fast clock takes several steps in a tick. They share its work.
    pub fn begin_tick(&mut self, world: &CollisionWorld, is_first: bool) {
        self.tick += 1;
        if is_first {
            // A tick that ran over is made up for.
            self.budget = work::TICK + self.budget.clamp(-work::TICK / 2, 0);
        }
        self.tiles.begin_tick(self.tick);
        self.fields.begin_tick(self.tick);
        self.notice_changes(world);
    }

    pub fn end_tick(&mut self) {
        self.changes.clear();
        self.seen.1 = 0;
    }

    pub fn statistics(&self) -> RouteStatistics {
        let load = 1.0 - self.budget as f32 / work::TICK as f32;
        RouteStatistics {
            tile_bytes: self.tiles.bytes,
            search_bytes: self.fields.bytes,
            tiles_built: self.tiles.built,
            load,
        }
    }

    fn notice_changes(&mut self, world: &CollisionWorld) {
        let known = self.changes.len();
        self.is_empty = world.is_empty() && self.markup.areas.is_empty();
        if self.seen.0 != world.changes.latest {
            // The last may have grown since.
            self.changes.extend(world.level_changes().skip(self.seen.1.saturating_sub(1)));
            self.seen = (world.changes.latest, world.level_changes().count());
        }
        let marks = self.markup.marks();
        if !marks.iter().map(|it| it.0).eq(self.marks.iter().map(|it| it.0)) {
            for (some, others) in [(&marks, &self.marks), (&self.marks, &marks)] {
                let new = some.iter().filter(|mark| others.binary_search_by_key(&mark.0, |it| it.0).is_err());
                self.changes.extend(new.map(|it| (it.1, it.2)));
            }
            self.tiles
                .meshes
                .values_mut()
                .for_each(|it| it.least_cost = self.markup.least_cost(&it.traveller));
            self.marks = marks;
        }
        for &(low, high) in &self.changes[known..] {
            self.tiles.forget(low, high);
            self.fields.notice_change(low, high, &self.tiles.meshes);
        }
    }

    /// Whether more requests can be answered on this tick, before its [work](Self::work) or after.
    pub fn can_answer(&self, has_worked: bool) -> bool {
        self.budget > if has_worked { 0 } else { work::TICK - work::ANSWERS }
    }

    /// Answers a body's request, or sees to what the answer waits for.
    pub fn answer(
        &mut self,
        world: &CollisionWorld,
        params: &AgentParams,
        body: &Character,
        route: &mut Route,
    ) {
        self.answer_within(world, params, body, route, WINDOW);
    }

    fn answer_within(
        &mut self,
        world: &CollisionWorld,
        params: &AgentParams,
        body: &Character,
        route: &mut Route,
        window: usize,
    ) {
        let Some(request) = route.request.as_deref_mut().filter(|_| route.way.is_free()) else { return };
        if request.search.is_none() {
            let hovers = !params.body.floating
                && !body.has_found_ground()
                && !WalkProbe::new(world, &params.body).has_ground_below(body.feet);
            route.mesh = route.kind;
            if hovers || !self.tiles.meshes.contains_key(&route.kind) {
                let traveller = Traveller {
                    hover: hovers.then(|| (body.feet.y * 8.0).round() / 8.0),
                    ..Traveller::of(params)
                };
                route.mesh = traveller.fingerprint();
                self.tiles.add_mesh(route.mesh, &traveller, &self.markup, self.tick);
            }
        }
        if let Some(point) = request.snag.take().filter(|&it| self.tiles.add_snag(route.mesh, it)) {
            self.fields.notice_change(point, point, &self.tiles.meshes);
        }
        let Some(mesh) = self.tiles.meshes.get(&route.mesh) else { return request.search = None };
        let traveller = mesh.traveller;
        let mut desk = Desk {
            world,
            fingerprint: route.mesh,
            mesh,
            fields: &mut self.fields,
            window,
            spent: 0,
            open_to: None,
        };
        let (result, since) = (desk.answer(body.feet, request), request.since);
        (self.budget, route.cell) = (self.budget - i64::from(desk.spent), traveller.cell);
        if let Some(point) = desk.open_to.filter(|_| !matches!(route.way, Way::Detour(_) | Way::Blocked(_))) {
            route.way = Way::Open(point);
        }
        match result {
            Ok(answer) => {
                (route.way, route.goal, route.shift, route.is_unreachable) =
                    (answer.way, answer.goal, answer.shift, answer.is_unreachable);
                (route.answered_at, route.answered_from, route.waited) =
                    (self.tick, body.feet.xz(), (self.tick - since) as u32);
                (route.request, route.due_at) = (None, answer.is_stale.then(|| route.leisurely()));
            }
            Err(Wait::Tile(missing @ Missing(key), toward)) => {
                self.tiles.request(route.mesh, missing);
                let first = traveller
                    .middle_of(key * traveller.tile_cells + traveller.tile_cells / 2)
                    .extend(0.0)
                    .xzy();
                let first = if toward == body.feet {
                    body.feet
                } else {
                    body.feet.move_towards(toward, first.with_y(body.feet.y).distance(body.feet))
                };
                let line = (0..2 * TILES_AHEAD)
                    .map(|index| first.move_towards(toward, index as f32 * traveller.tile_width() / 2.0));
                for key in line.map(|it| traveller.tile_of(it)) {
                    if let Err(missing) = self.tiles.meshes[&route.mesh].ready(key) {
                        self.tiles.request(route.mesh, missing);
                    }
                }
            }
            Err(Wait::Field) => {}
        }
    }

    /// Grows the fields and builds the tiles that are waited for, by turns, until the tick's work is done. It leaves a part for
    /// answers. Returns whether there was anything to do.
    pub fn work(&mut self, world: &CollisionWorld, pool: &ThreadPool) -> bool {
        let (reserve, start) = (work::ANSWERS / 8, self.budget);
        while self.budget > reserve + work::SLICE && (self.fields.is_busy() || self.tiles.is_busy()) {
            let quota = (self.budget - reserve) / if self.tiles.is_busy() { 3 } else { 1 };
            self.budget -= self.fields.grow(&mut self.tiles, quota, pool) + work::ROUND;
            if self.tiles.is_busy() && self.budget > reserve {
                self.budget -= self.tiles.build(world, &self.markup, self.budget - reserve, pool);
            }
        }
        self.budget != start
    }

    /// Finds a whole route now, however much work that takes.
    pub fn find(
        &mut self,
        world: &CollisionWorld,
        params: &AgentParams,
        body: &Character,
        goal: Vec3,
        pool: &ThreadPool,
    ) -> FoundPath {
        self.notice_changes(world);
        if self.is_empty {
            return FoundPath { points: vec![body.feet, goal], is_reachable: true };
        }
        let (budget, mut route) = (self.budget, Route::default());
        route.kind = Traveller::of(params).fingerprint();
        route.request = Some(Box::new(Request::new(Wish::Reach(goal), self.tick)));
        while route.is_asking() {
            self.budget = work::TICK;
            self.answer_within(world, params, body, &mut route, usize::MAX);
            if route.is_asking() {
                self.tiles.advance_clock();
                self.work(world, pool);
            }
        }
        self.budget = budget;
        let (mesh, ends) =
            (&self.tiles.meshes[&route.mesh], [body.feet, goal + route.shift].map(corridor::Corner::at));
        let (corners, ending) = match &route.way {
            Way::Detour(detour) => detour.all(),
            Way::Straight if mesh.locate(body.feet).is_ok_and(|it| it.is_some()) => {
                (&ends[..], detour::Ending::Goal)
            }
            _ => (&ends[..1], detour::Ending::DeadEnd),
        };
        let (mut points, is_reachable) = (corridor::drape(mesh, corners), ending == detour::Ending::Goal);
        let last = points.len() - 1;
        points[last] = if is_reachable { ends[1].point } else { points[last] };
        points[0] = body.feet;
        FoundPath { points, is_reachable }
    }
}
