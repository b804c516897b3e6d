//! What can be told about sight without a ray, and whose turn it is to cast one.

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// The time between two looks of one eye, in seconds.
const LOOK_SECONDS: f32 = 0.1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cone {
    distance: f32,
    cosine: f32,
}

impl Cone {
    /// `degrees` is the whole angle, from edge to edge.
    pub fn new(distance: f32, degrees: f32) -> Self {
        Self {
            distance,
            cosine: if degrees >= 360.0 { -2.0 } else { libm::cosf(degrees.to_radians() / 2.0) },
        }
    }

    pub fn all_round(self) -> Self {
        Self::new(self.distance, 360.0)
    }

    /// `offset` leads from the eye to the thing.
    pub fn reaches(&self, offset: Vec3) -> bool {
        offset.length_squared() <= self.distance * self.distance
    }

    /// At any distance. `forward` is a unit vector.
    pub fn faces(&self, forward: Vec3, offset: Vec3) -> bool {
        forward.dot(offset) >= self.cosine * offset.length()
    }
}

/// Hands out each tick's sight rays. An eye that finds none left is booked into a later tick, first come first
/// served, so that a shortage slows all alike.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct RayBudget {
    tick: u64,
    interval: u64,
    rays_a_tick: u32,
    /// The latest tick that has bookings, and how many.
    booked: (u64, u32),
}

impl RayBudget {
    pub const DEFAULT_RAYS: u32 = 128;

    /// `delta` is the tick's real seconds, and `rate` is the clock's.
    pub fn begin_tick(&mut self, rays_a_tick: u32, delta: f32, rate: f32) {
        self.tick += 1;
        self.interval = (LOOK_SECONDS / (delta * rate.max(1.0))).round().clamp(1.0, 1000.0) as u64;
        self.rays_a_tick = rays_a_tick.max(1);
        self.booked = self.booked.max((self.tick, 0));
    }

    pub fn tick(&self) -> u64 {
        self.tick
    }

    pub fn forget_bookings(&mut self) {
        self.booked = (self.tick, 0);
    }

    /// Books a ray, and gives its tick. Call it too for each ray that was cast unasked.
    pub fn book(&mut self) -> u64 {
        if self.booked.1 >= self.rays_a_tick {
            self.booked = (self.booked.0 + 1, 0);
        }
        self.booked.1 += 1;
        self.booked.0
    }
}

/// When one AI next checks its line of sight. A new one checks at once.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct SightSchedule {
    phase: u64,
    due: u64,
    /// The tick on which it asked for a ray.
    asked: Option<u64>,
}

impl SightSchedule {
    /// Eyes with consecutive phases look on consecutive ticks.
    pub fn new(phase: u64) -> Self {
        Self { phase, ..Self::default() }
    }

    /// The budget's tick on which it next looks.
    pub fn due(&self) -> u64 {
        self.due
    }

    pub fn is_due(&self, budget: &RayBudget) -> bool {
        budget.tick >= self.due
    }

    /// False for one that has missed several looks.
    pub fn is_fresh(&self, budget: &RayBudget) -> bool {
        budget.tick <= self.due + 5 * budget.interval
    }

    /// For an eye that is due: whether it may cast now. If not, it is due again when it may.
    pub fn claim_ray(&mut self, budget: &mut RayBudget) -> bool {
        if self.asked.is_none() {
            (self.due, self.asked) = (budget.book(), Some(budget.tick));
        }
        self.is_due(budget)
    }

    /// It has had its look. One that had to wait for it keeps its place in the queue, and not its phase.
    pub fn rest(&mut self, budget: &RayBudget) {
        let (interval, has_waited) =
            (budget.interval.max(1), self.asked.take().is_some_and(|tick| tick < budget.tick));
        self.due = budget.tick + interval
            - if has_waited { 0 } else { budget.tick.wrapping_add(self.phase) % interval };
    }
}
