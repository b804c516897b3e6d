//! A rope of points under Verlet integration.

mod block;
mod component;
mod solver;
mod tube;
mod winch;

use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use self::block::Block;
pub use self::component::{MAX_REEL_SPEED, RopeComponent};
use self::solver::{Contact, Knot, Link, Solver};
pub use self::tube::Tube;
use super::Body;
use crate::base::Vector;
use crate::collision::{CollisionWorld, QueryFilter, Touch};

/// In metres.
pub const MIN_ROPE_LENGTH: f32 = 0.05;
pub const MAX_ROPE_LENGTH: f32 = 500.0;

/// How much its rated load stretches it at rest.
const RATED_STRAIN: f64 = 0.004;

/// Stretch counts up to this share of its length, or this many metres if that is more. So ends that are put too far apart are
/// drawn in, and not flung.
const YIELD: [f64; 2] = [0.02, 0.1];

/// The share of a swing that steadying leaves alone. All of it would let a swing grow.
const KEPT_SPIN: f64 = 0.9;

/// The share of its speed that the air takes in a second, and its friction on what it lies on.
const AIR_DRAG: f64 = 0.6;
const FRICTION: f64 = 0.8;

/// An end that goes this far in a tick has been teleported, in metres.
const MAX_TRAVEL: f32 = 4.0;

/// A length that is set to differ by more than this is a new rope, and not a fast winch, in metres.
const MAX_RECUT: f32 = 0.5;

/// Turns a load in kilograms into newtons, whatever the game's gravity.
const STANDARD_GRAVITY: f64 = 9.8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RopeSettings {
    pub radius: f32,
    /// Between its points.
    pub segment_length: f32,
    pub mass_per_meter: f32,
    /// In kilograms.
    pub rated_load: f32,
    pub mask: u32,
}

impl Default for RopeSettings {
    fn default() -> Self {
        Self { radius: 0.025, segment_length: 0.25, mass_per_meter: 0.3, rated_load: 500.0, mask: 1 }
    }
}

/// What an end is tied to, on one tick.
#[derive(Clone, Copy, Debug)]
pub struct End {
    pub point: Vec3,
    /// `None` if the rope cannot move it.
    pub body: Option<Body>,
    /// The rope passes through this owner's colliders.
    pub owner: u64,
}

#[derive(Default)]
pub struct Rope {
    points: Vec<DVec3>,
    /// Verlet's last move, over its time.
    velocities: Vec<DVec3>,
    tensions: Vec<f64>,
    /// The rest length of every link but the first.
    spacing: f64,
    /// Where each end was tied on the last tick.
    anchors: [Option<Vec3>; 2],
    /// How fast it was taken in on the last tick, in metres a second.
    intake: f32,
    /// The owners that it passes through, besides its ends'.
    exceptions: Vec<u64>,
    /// What slowed each link's turning on the last tick.
    brakes: Vec<f64>,
}

/// What all ropes are stepped in by turns, so that it stays in the cache.
#[derive(Default)]
pub struct RopeWorkspace {
    solver: Solver,
    points: Vec<Vec3>,
    touches: Vec<Touch>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SavedRope {
    points: Vec<[Vector; 2]>,
    intake: f32,
}

impl Rope {
    /// Empty until its first step.
    pub fn points(&self) -> impl ExactSizeIterator<Item = Vec3> {
        self.points.iter().map(|point| point.as_vec3())
    }

    pub fn velocities(&self) -> impl Iterator<Item = Vec3> {
        self.velocities.iter().map(|velocity| velocity.as_vec3())
    }

    /// At its start, in newtons.
    pub fn tension(&self) -> f32 {
        self.tensions.first().map_or(0.0, |tension| tension.max(0.0) as f32)
    }

    /// For its next step, once it is settled.
    pub fn pass_through(&mut self, owners: impl Iterator<Item = u64>) {
        self.exceptions.extend(owners);
    }

    /// Has its next step lay it out afresh.
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// Adds to each point's velocity, in order.
    pub fn kick(&mut self, kicks: impl Iterator<Item = Vec3>) {
        self.velocities.iter_mut().zip(kicks).for_each(|(velocity, kick)| *velocity += kick.as_dvec3());
    }

    /// Brings its ends to where they are tied. Of the length that it has had and the one that is wanted, it
    /// gives the one that it has now: the second, if it had to be laid afresh.
    pub fn settle(
        &mut self,
        world: &CollisionWorld,
        settings: &RopeSettings,
        [mut length, wanted]: [f32; 2],
        start: &End,
        end: Option<&End>,
    ) -> f32 {
        let anchors = [Some(start.point), end.map(|end| end.point)];
        let has_leapt = |(now, before): (&Option<Vec3>, Option<Vec3>)| {
            now.zip(before).is_some_and(|(a, b)| a.distance(b) > MAX_TRAVEL)
        };
        let is_broken = !self.points.iter().all(|point| point.is_finite());
        let is_recut = (length - wanted).abs() > MAX_RECUT;
        if self.points.is_empty() || is_broken || is_recut || anchors.iter().zip(self.anchors).any(has_leapt)
        {
            length = wanted;
            let floor = || {
                world
                    .cast_ray(
                        start.point,
                        start.point - Vec3::Y * length,
                        QueryFilter::solid(settings.mask, &[]),
                    )
                    .filter(|hit| hit.distance > 0.0)
            };
            let drop = || floor().map_or(length, |hit| hit.distance - 2.0 * settings.radius);
            self.lay(
                settings,
                length,
                start.point,
                anchors[1].unwrap_or_else(|| start.point - Vec3::Y * drop()),
            );
        }
        let last = self.points.len() - 1;
        for (index, anchor) in [0, last].into_iter().zip(anchors) {
            self.points[index] = anchor.map_or(self.points[index], |point| point.as_dvec3());
        }
        self.spacing = settings.segment_length.into();
        self.wind(length.into());
        length
    }

    /// In a line. Any slack is a slight coil, or it would stand up on a floor like a rod.
    fn lay(&mut self, settings: &RopeSettings, length: f32, from: Vec3, to: Vec3) {
        self.clear();
        let links = (length / settings.segment_length).round().max(1.0);
        let (side, other) = (to - from).normalize_or(Vec3::Y).any_orthonormal_pair();
        let coil = ((length - from.distance(to)) / links / 4.0).clamp(0.0, settings.radius);
        let place = |index: u32| {
            let (sin, cos) = libm::sincosf(index as f32 * 0.9);
            let along = if index == 0 {
                0.0
            } else {
                1.0 - (links - index as f32) * settings.segment_length / length
            };
            from.as_dvec3().lerp(to.as_dvec3(), along.into()) + ((side * cos + other * sin) * coil).as_dvec3()
        };
        self.points.extend((0..=links as u32).map(place));
        self.velocities.resize(self.points.len(), DVec3::ZERO);
        self.tensions.resize(self.points.len() - 1, 0.0);
    }

    /// Moves through a tick, [once settled](Self::settle), in which its length goes from one to the other. It gives the
    /// force on each end.
    pub fn step(
        &mut self,
        (world, space): (&mut CollisionWorld, &mut RopeWorkspace),
        settings: &RopeSettings,
        [mut length, next_length]: [f32; 2],
        ends: [Option<&End>; 2],
        (gravity, delta): (Vec3, f32),
    ) -> [Vec3; 2] {
        if ends[1].is_none() {
            length = self.slide(length, next_length);
        }
        self.intake = (length - next_length).max(0.0) / delta;
        let (seconds, last) = (f64::from(delta), self.points.len() - 1);
        let mass = f64::from(settings.mass_per_meter) * self.spacing;
        let kept = 1.0 / (1.0 + AIR_DRAG * seconds);
        let fall = |velocity: &DVec3| Knot {
            mass: Block::uniform(mass),
            free_velocity: velocity * kept + gravity.as_dvec3() * seconds,
        };
        let solver = &mut space.solver;
        solver.knots.clear();
        solver.knots.extend(self.velocities.iter().map(fall));
        self.measure_links(
            &mut solver.links,
            settings,
            length.into(),
            f64::from(next_length - length) / seconds,
        );
        for (side, end) in ends.into_iter().enumerate() {
            if let Some(end) = end {
                solver.knots[side * last] = self.tied_knot(&solver.links, side, end, delta);
            }
            self.anchors[side] = end.map(|end| end.point);
        }
        let parting = solver.knots[last].free_velocity - solver.knots[0].free_velocity;
        let chord = self.points[last] - self.points[0];
        let spin = chord.cross(parting) / chord.length().max(length.into()).powi(2);
        solver.spin = (KEPT_SPIN * spin).clamp_length_max(0.25 / seconds);
        let fastest =
            solver.knots.iter().map(|knot| knot.free_velocity.length_squared()).fold(0.0, f64::max).sqrt();
        let travel =
            (2.0 * fastest * seconds + f64::from((next_length - length).abs()) + 0.1).min(MAX_TRAVEL.into());
        self.find_contacts(
            (world, space),
            settings,
            ends,
            travel as f32,
            mass * f64::from(gravity.length()),
            seconds,
        );
        space.solver.solve(mass, seconds);

        let Solver { knots, links, velocities, .. } = &space.solver;
        let forces = [(0, 0), (last, last - 1)].map(|(knot, link)| {
            let impulse = knots[knot].mass * (velocities[knot] - knots[knot].free_velocity);
            if links[link].tension > 0.0 && impulse.is_finite() {
                (impulse / seconds).as_vec3()
            } else {
                Vec3::ZERO
            }
        });
        for ((point, velocity), new) in self.points.iter_mut().zip(&mut self.velocities).zip(velocities) {
            // It has not looked farther than this for what it might hit.
            *velocity = new.clamp_length_max(travel / seconds);
            *point += *velocity * seconds;
        }
        self.tensions.iter_mut().zip(links).for_each(|(tension, link)| *tension = link.tension);
        self.brakes.clear();
        self.brakes.extend(links.iter().map(|link| link.brake));
        forces
    }

    fn measure_links(&self, links: &mut Vec<Link>, settings: &RopeSettings, length: f64, growth: f64) {
        let (first, strength) =
            (self.first_rest(length), f64::from(settings.rated_load) * STANDARD_GRAVITY / RATED_STRAIN);
        let brakes = self.brakes.iter().map(|brake| brake / 2.0).chain(std::iter::repeat(0.0));
        let link = |(index, ((ends, &tension), brake)): (usize, ((&[DVec3], &f64), f64))| {
            let (rest, growth) = if index == 0 { (first, growth) } else { (self.spacing, 0.0) };
            let length = ends[1].distance(ends[0]);
            let way = if length > 1e-12 { (ends[1] - ends[0]) * length.recip() } else { DVec3::NEG_Y };
            Link {
                way,
                length,
                rest,
                stretch: length - rest,
                growth,
                stiffness: strength / rest,
                tension,
                peak: tension.abs(),
                is_slack: false,
                brake,
            }
        };
        links.clear();
        links.extend(self.points.windows(2).zip(&self.tensions).zip(brakes).enumerate().map(link));
        let counted =
            (YIELD[0] * length).max(YIELD[1]) / links.iter().map(|link| link.stretch.max(0.0)).sum::<f64>();
        if counted < 1.0 {
            links.iter_mut().filter(|link| link.stretch > 0.0).for_each(|link| link.stretch *= counted);
        }
    }

    fn tied_knot(&self, links: &[Link], side: usize, end: &End, delta: f32) -> Knot {
        let Some(body) = end.body else {
            let velocity = self.anchors[side].map_or(Vec3::ZERO, |before| (end.point - before) / delta);
            return Knot { mass: Block::uniform(1e12), free_velocity: velocity.as_dvec3() };
        };
        let mut mobility = Block::from(body.mobility_at(end.point).as_dmat3());
        mobility += Block::uniform(1e-9);
        let link = links[side * (links.len() - 1)];
        let outward = if side == 0 { -link.way } else { link.way };
        // A body that the last pull did not move is jammed, or is part of something heavier. It will resist as much again.
        let surprise =
            body.velocity_at(end.point).as_dvec3() - self.velocities[side * (self.points.len() - 1)];
        let pulled = outward.dot(mobility * outward) * link.tension.max(0.0) * f64::from(delta);
        let resistance = outward * surprise.dot(outward).min(pulled).max(0.0);
        Knot {
            mass: mobility.inverse(),
            free_velocity: body.coming_velocity_at(end.point, delta).as_dvec3() + resistance,
        }
    }

    fn find_contacts(
        &mut self,
        (world, RopeWorkspace { solver, points, touches }): (&mut CollisionWorld, &mut RopeWorkspace),
        settings: &RopeSettings,
        ends: [Option<&End>; 2],
        travel: f32,
        weight: f64,
        delta: f64,
    ) {
        points.clear();
        points.extend(self.points());
        touches.clear();
        self.exceptions.extend(ends.map(|end| end.map_or(0, |end| end.owner)));
        world.touch_chain(points, travel + settings.radius, settings.mask, &self.exceptions, touches);
        self.exceptions.clear();
        // What it is tied to may be set into a wall.
        let last = points.len() - 2;
        let is_at_a_tie =
            |touch: &Touch| touch.link == 0 && touch.share < 0.9 || ends[1].is_some() && touch.link == last;
        let contact = |&Touch { link, share, normal, distance }: &Touch| {
            let (gap, normal) = (f64::from(distance - settings.radius), normal.as_dvec3());
            let velocity = solver.knots[link + 1].free_velocity;
            let least_speed = if gap > 0.0 { -gap / delta } else { (-0.3 * gap / delta).min(4.0) };
            let friction =
                FRICTION * weight * delta / velocity.reject_from_normalized(normal).length().max(1e-3);
            let is_pressed = gap < 0.002 || velocity.dot(normal) < least_speed;
            Contact { link, share: share.into(), normal, least_speed, friction, is_pressed }
        };
        solver.contacts.clear();
        solver.contacts.extend(touches.iter().filter(|touch| !is_at_a_tie(touch)).map(contact));
    }

    pub fn save(&self) -> SavedRope {
        let save =
            |(point, velocity): (&DVec3, &DVec3)| [point, velocity].map(|it| Vector::new(it.as_vec3()));
        SavedRope {
            points: self.points.iter().zip(&self.velocities).map(save).collect(),
            intake: self.intake,
        }
    }

    pub fn restore(&mut self, saved: &SavedRope) {
        self.clear();
        if saved.points.len() > 1 {
            (self.points, self.velocities) =
                saved.points.iter().map(|[a, b]| (a.get().as_dvec3(), b.get().as_dvec3())).unzip();
            self.tensions.resize(self.points.len() - 1, 0.0);
            self.intake = saved.intake;
            // So that it is laid afresh if what it is tied to was not saved, and is elsewhere now.
            self.anchors =
                [saved.points.first(), saved.points.last()].map(|it| it.map(|[point, _]| point.get()));
        }
    }
}
