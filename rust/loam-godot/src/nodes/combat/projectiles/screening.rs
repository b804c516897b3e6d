//! Finds quickly which of many shots meet nothing on this tick. The few that may are then swept in full.
//!
//! The engine's ray is nearly all of a shot's cost. Much of that is the descent into the ground's height field or mesh, which
//! costs little more for a long ray. So a shot looks far ahead now and then, and its rays in between leave the
//! [bedrock](super::bedrock) out.
//!
//! It runs on several cores. Jolt's queries only read, once the bodies that wait to be added have been. Godot Physics keeps
//! its results in one buffer for each space, so it is never screened.

use std::sync::Mutex;

use glam::Vec3;
use godot::classes::{PhysicsDirectSpaceState3D, PhysicsRayQueryParameters3D};
use godot::prelude::*;

use super::unseen::Unseen;
use crate::support::convert::{ToCore, ToEngine};
use crate::support::{Live, jobs};

/// Fewer steps are not worth waking a thread for.
pub const MIN_STEPS: usize = 256;

/// Every ray takes one lock of Jolt's, which more threads would only queue for.
const MAX_LANES: usize = 4;

/// How many steps a thread takes on at a time.
const BATCH: usize = 128;

/// How many steps a shot looks ahead.
const AHEAD: f32 = 32.0;

/// What it looks at ends this far short of what it meets, in metres.
const MARGIN: f32 = 0.05;

type Query = Gd<PhysicsRayQueryParameters3D>;

/// One shot's move on this tick.
pub struct Step {
    pub from: Vec3,
    pub to: Vec3,
    /// The metres from `from` that are known to be free of bedrock, and the most that matter.
    pub free: f32,
    pub range: f32,
    /// Whether it is sure to meet nothing.
    pub is_clear: bool,
}

/// One thread's own queries.
struct Lane {
    space: Live<PhysicsDirectSpaceState3D>,
    far: Live<PhysicsRayQueryParameters3D>,
    near: Live<PhysicsRayQueryParameters3D>,
}

// SAFETY: the main thread holds the objects and runs no script until every lane is done, each query is one lane's, and the space is
// only read.
unsafe impl Send for Lane {}

impl Lane {
    fn screen<'a>(self, steps: impl Iterator<Item = &'a mut Step>, unseen: &Unseen) {
        let (mut found, position) = (VarDictionary::new(), "position".to_variant());
        let mut cast = |query: &Live<PhysicsRayQueryParameters3D>, from: Vec3, to: Vec3| {
            query.set_from(from.to_engine());
            query.set_to(to.to_engine());
            self.space
                .intersects_ray(query, &mut found)
                .then(|| found.at(&position).to::<Vector3>().to_core())
        };
        for Step { from, to, free, range, is_clear } in steps.filter(|step| step.from != step.to) {
            let (from, (way, length)) = (*from, (*to - *from).normalize_and_length());
            let is_open = if *free > length {
                cast(&self.near, from, *to).is_none()
            } else {
                let end = from + way * ((AHEAD * length).min(*range) + 2.0 * MARGIN);
                let end = cast(&self.far, from, end).unwrap_or(end);
                *free = from.distance(unseen.ground(from, end).map_or(end, |hit| hit.point)) - MARGIN;
                *free > length
            };
            *is_clear = is_open && unseen.agent(from, *to, None).is_none();
        }
    }
}

/// `make_queries` gives one that sees all that a shot does, and one that leaves the bedrock out.
pub fn screen(
    space: &Gd<PhysicsDirectSpaceState3D>,
    make_queries: impl Fn() -> [Query; 2],
    unseen: &Unseen,
    steps: &mut [Step],
) -> Option<()> {
    let pool = (space.get_class() == "JoltPhysicsDirectSpaceState3D").then(jobs::pool)?;
    let queries: Vec<_> = (0..pool.current_num_threads().min(MAX_LANES)).map(|_| make_queries()).collect();
    let lane = |[far, near]: &[Query; 2]| {
        Some(Lane { space: Live::new(space)?, far: Live::new(far)?, near: Live::new(near)? })
    };
    let lanes: Vec<_> = queries.iter().map(lane).collect::<Option<_>>()?;
    // Adds the bodies that wait.
    space.clone().intersect_ray(&queries.first()?[0]);
    // This thread takes a share too, so that no time is lost while the others wake.
    let batches = Mutex::new(steps.chunks_mut(BATCH));
    let work = |lane: Lane| lane.screen(std::iter::from_fn(|| batches.lock().ok()?.next()).flatten(), unseen);
    pool.in_place_scope(|scope| {
        let mut lanes = lanes.into_iter();
        let own = lanes.next();
        lanes.for_each(|lane| scope.spawn(move |_| work(lane)));
        own.map(work)
    })
}
