//! The projectiles' stage. All of a tick's shots are swept before anything hears of a hit.
//!
//! Most shots hit nothing, which every core finds out at once. The few that may have are then swept in full, with the scene.

use rayon::ThreadPool;

use super::shot_sweep::{EVERYTHING, MARGIN, Volley};
use super::{Scene, Simulation};
use crate::base::pool::share;
use crate::base::{EntityId, SpaceId};
use crate::clock::to_seconds;
use crate::collision::change_map::MAX_REACH;
use crate::collision::{CollisionWorld, Kinds, QueryFilter};
use crate::gameplay::combat::{Ballistics, Course, Flight, MAX_SHOTS, Projectiles, Shot, ShotError};

/// Shots that one thread takes at a time.
const BATCH: usize = 256;

/// The land costs little more to search for a long ray, so a shot looks this many steps ahead at it.
const STEPS_AHEAD: f32 = 32.0;

/// The same for solid colliders.
const STEPS_AHEAD_AT_SOLIDS: f32 = 16.0;

/// The first of the equal steps in which a shot flies a tick.
#[derive(Clone, Copy, Default)]
struct Move {
    is_clear: bool,
    /// In seconds.
    step: f32,
    steps: u32,
}

/// Whether an earlier look ahead shows that a shot's last move met no solid collider. Where those are changing, it does not look.
fn has_clearance(world: &CollisionWorld, flight: &mut Flight, mask: u32) -> bool {
    let (from, latest) = (flight.before, world.changes.latest);
    let (way, length) = (flight.shot.position - from).normalize_and_length();
    let is_calm =
        |(_, seen): &(f32, u64)| length > 0.0 && length < MAX_REACH && world.changes.near(from) <= *seen;
    let look = || {
        let reach = (STEPS_AHEAD_AT_SOLIDS * length).min(length + flight.shot.range) + 2.0 * MARGIN;
        let filter = QueryFilter { from_inside: true, ..QueryFilter::new(mask, Kinds::SOLIDS) };
        match world.cast_ray(from, from + way * reach, filter) {
            Some(hit) => (hit.distance - MARGIN, latest),
            None => (reach - MARGIN, latest),
        }
    };
    let (free, seen) = match flight.clearance.filter(is_calm) {
        Some((free, seen)) if free > length => (free, seen),
        Some(_) => look(),
        None => (0.0, latest),
    };
    flight.clearance = Some((free - length, seen));
    free > length
}

/// Whether a shot is sure to hit nothing on its last move.
fn is_clear(world: &CollisionWorld, flight: &mut Flight, mask: u32, harmless: &[EntityId]) -> bool {
    let (from, to) = (flight.before, flight.shot.position);
    let known = if has_clearance(world, flight, mask) { Kinds::LAND | Kinds::SOLIDS } else { Kinds::LAND };
    let filter =
        QueryFilter { from_inside: true, exceptions: harmless, ..QueryFilter::new(mask, EVERYTHING - known) };
    if !world.land().is_empty() {
        let (way, length) = (to - from).normalize_and_length();
        if flight.free <= length && length > 0.0 {
            let end = from + way * ((STEPS_AHEAD * length).min(length + flight.shot.range) + 2.0 * MARGIN);
            flight.free = world
                .land()
                .intersect_ray(from, end, mask, true)
                .map_or(from.distance(end), |hit| hit.distance)
                - MARGIN;
        }
        flight.free -= length;
    }
    flight.free >= 0.0 && flight.launch.flatten().is_none() && world.cast_ray(from, to, filter).is_none()
}

/// The same for a shot that cannot look ahead.
fn is_curve_clear(world: &CollisionWorld, flight: &mut Flight, mask: u32, harmless: &[EntityId]) -> bool {
    (flight.free, flight.clearance) = (0.0, None);
    let filter =
        QueryFilter { from_inside: true, exceptions: harmless, ..QueryFilter::new(mask, EVERYTHING) };
    flight.launch.flatten().is_none() && world.cast_ray(flight.before, flight.shot.position, filter).is_none()
}

fn advance(flight: &mut Flight, ballistics: &Ballistics, seconds: f32, gravity: f32) {
    flight.before = flight.shot.position;
    let aim = flight.course.as_ref().and_then(|it| it.aim).filter(|_| ballistics.homing_speed > 0.0);
    ballistics.fly(&mut flight.shot, seconds, gravity, aim);
}

impl Simulation {
    /// Starts a shot, which passes through its shooter and hits whatever lies between the two. It homes on `target`, if
    /// its launcher's shots do.
    pub fn fire(
        &mut self,
        scene: &dyn Scene,
        projectiles: EntityId,
        shot: Shot,
        [shooter, target]: [Option<EntityId>; 2],
    ) -> Result<(), ShotError> {
        let team = self.spared_by(scene, shooter.unwrap_or(projectiles));
        let flights = &mut self.entities.projectiles.get_or_default(projectiles).flights;
        if flights.len() >= MAX_SHOTS {
            return Err(ShotError::TooMany);
        }
        self.launches.iter_mut().for_each(|it| it.push((projectiles, shot, [shooter, target])));
        let middle = shooter.and_then(|shooter| scene.locate(shooter)).map(|it| it.global_middle());
        let course = target.map(|_| Box::new(Course { target, ..Course::default() }));
        flights.push(Flight {
            launch: Some(middle),
            team,
            course,
            lag: self.rewind.lag,
            ..Flight::new(shot, shooter, self.clock.elapsed())
        });
        Ok(())
    }

    pub(super) fn run_projectiles(&mut self, scene: &dyn Scene, pool: &ThreadPool) {
        let mut all = std::mem::take(&mut self.entities.projectiles);
        let mut spaces = Vec::new();
        self.forget_targets();
        for (id, projectiles) in all.iter_mut().filter(|(_, it)| !it.flights.is_empty()) {
            let Some(space) = scene.active_transform(id).and(scene.locate(id)).map(|it| it.space) else {
                projectiles.hold(self.clock.elapsed());
                continue;
            };
            if !spaces.contains(&space) {
                self.show_crowds(space);
                spaces.push(space);
            }
            let launched: Vec<_> = projectiles
                .flights
                .iter()
                .filter(|it| it.launch.is_some())
                .map(|it| (it.shot, it.shooter))
                .collect();
            self.aim_shots(scene, projectiles);
            self.fly_shots(scene, (id, space), projectiles, pool);
            if !launched.is_empty() {
                self.announce_shots(scene, &launched, Some(space));
                let radius = projectiles.ballistics.noise_radius;
                // A volley makes one noise.
                for volley in launched.chunk_by(|a, b| a.1 == b.1).filter(|_| radius > 0.0) {
                    self.make_noise(scene, Some(space), volley[0].0.position, radius, volley[0].1);
                }
            }
        }
        spaces.into_iter().for_each(|space| self.collision_mut(space).set_agent_groups(Vec::new()));
        self.entities.projectiles = all;
    }

    fn show_crowds(&mut self, space: SpaceId) {
        let crowds = self
            .entities
            .crowds
            .iter()
            .filter(|(_, it)| it.space == Some(space) && !it.crowd.ids().is_empty());
        let groups = crowds.map(|(id, it)| it.crowd.group(id)).collect();
        self.collision_mut(space).set_agent_groups(groups);
    }

    /// A shot whose target has died or gone flies on as it is.
    fn aim_shots(&mut self, scene: &dyn Scene, projectiles: &mut Projectiles) {
        let is_homing = projectiles.ballistics.homing_speed > 0.0;
        for course in
            projectiles.flights.iter_mut().take_while(|_| is_homing).filter_map(|it| it.course.as_mut())
        {
            let target = course.target.filter(|&it| !self.entities.is_dead(it));
            course.aim = target.and_then(|it| self.find_target(scene, it)).map(|it| it.middle);
        }
    }

    fn fly_shots(
        &mut self,
        scene: &dyn Scene,
        (id, space): (EntityId, SpaceId),
        projectiles: &mut Projectiles,
        pool: &ThreadPool,
    ) {
        let Some(world) = self.collision(space) else { return };
        let Projectiles { mask, ballistics, flights, harmless, searched } = projectiles;
        if (&searched.0, searched.1, searched.2) != (world.land(), *mask, space) {
            *searched = (world.land().clone(), *mask, space);
            flights.iter_mut().for_each(|flight| (flight.free, flight.clearance) = (0.0, None));
        }
        harmless.retain(|&sensor| world.role_of(sensor).is_some() && !self.takes_damage(scene, sensor));
        let (now, scale, gravity) =
            (self.clock.elapsed(), self.clock.real_seconds(1.0), self.settings.gravity);
        let mut moves = vec![Move::default(); flights.len()];
        share(
            pool,
            flights.chunks_mut(BATCH).zip(moves.chunks_mut(BATCH)),
            |(): &mut (), (flights, moves)| {
                for (flight, done) in flights.iter_mut().zip(moves) {
                    let elapsed = now.wrapping_sub(std::mem::replace(&mut flight.moved_at, now));
                    let seconds = (to_seconds(elapsed) / scale) as f32;
                    let steps = ballistics.steps_in(seconds);
                    let step = seconds / steps as f32;
                    advance(flight, ballistics, step, gravity);
                    let is_clear = match ballistics.is_straight() {
                        _ if ballistics.radius > 0.0 || flight.lag > 0.0 => false,
                        true => is_clear(world, flight, *mask, harmless),
                        false => is_curve_clear(world, flight, *mask, harmless),
                    };
                    *done = Move { is_clear, step, steps };
                }
            },
        );
        let (mut moves, may_skip) = (moves.into_iter(), !scene.has_other_bodies(space));
        let mut volley = Volley::new(self, scene, (id, space), *mask, ballistics, harmless);
        flights.retain_mut(|flight| {
            let Move { is_clear, step, steps } = moves.next().unwrap_or_default();
            let mut flies = ((is_clear && may_skip) || volley.follow(flight)) && !flight.shot.is_spent();
            flight.launch = None;
            for _ in 1..steps {
                flies = flies && {
                    advance(flight, ballistics, step, gravity);
                    volley.follow(flight) && !flight.shot.is_spent()
                };
            }
            flies
        });
        let mut events = volley.into_events();
        self.events.append(&mut events);
    }
}
