//! The projectiles' stage. All of a tick's shots are swept before anything hears of a hit.
//!
//! Most shots hit nothing, which every core finds out at once. The few that may have are then swept in full, with the scene.

use crate::collision::change_map::MAX_REACH;
use std::cell::RefCell;

use glam::{Affine3A, Vec3};
use rayon::ThreadPool;

use super::{Command, Damage, Event, Scene, Simulation};
use crate::base::pool::share;
use crate::base::{EntityId, SpaceId};
use crate::clock::to_seconds;
use crate::collision::{CollisionWorld, Hit, Kinds, QueryFilter, Role, SharedSolid};
use crate::gameplay::combat::{Flight, MAX_SHOTS, Projectiles, Shot, ShotError, arm_paths};
use crate::geometry::Solid;

/// Shots that one thread takes at a time.
const BATCH: usize = 256;

/// The land costs little more to search for a long ray, so a shot looks this many steps ahead at it.
const STEPS_AHEAD: f32 = 32.0;

/// The same for solid colliders.
const STEPS_AHEAD_AT_SOLIDS: f32 = 16.0;

/// What rounding needs, in metres.
const MARGIN: f32 = 0.05;

/// The most harmless sensors that are remembered from one tick to the next.
const MAX_HARMLESS: usize = 64;

/// How far into a body a shot is followed in search of a hitbox, in metres.
const MAX_DEPTH: f32 = 20.0;

const EVERYTHING: Kinds = Kinds::all().difference(Kinds::PREPARED_LAND);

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

impl Simulation {
    /// Starts a shot, which passes through its shooter and hits whatever lies between the two.
    pub fn fire(
        &mut self,
        scene: &dyn Scene,
        projectiles: EntityId,
        shot: Shot,
        shooter: Option<EntityId>,
    ) -> Result<(), ShotError> {
        let flights = &mut self.entities.projectiles.get_or_default(projectiles).flights;
        if flights.len() >= MAX_SHOTS {
            return Err(ShotError::TooMany);
        }
        let middle = shooter.and_then(|shooter| scene.locate(shooter)).map(|it| it.global_middle());
        flights.push(Flight { launch: Some(middle), ..Flight::new(shot, shooter, self.clock.elapsed()) });
        Ok(())
    }

    pub(super) fn run_projectiles(&mut self, scene: &dyn Scene, pool: &ThreadPool) {
        let mut all = std::mem::take(&mut self.entities.projectiles);
        let mut spaces = Vec::new();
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
            self.fly_shots(scene, (id, space), projectiles, pool);
            if !launched.is_empty() {
                self.announce_shots(scene, &launched, Some(space));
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

    fn fly_shots(
        &mut self,
        scene: &dyn Scene,
        (id, space): (EntityId, SpaceId),
        projectiles: &mut Projectiles,
        pool: &ThreadPool,
    ) {
        let Some(world) = self.collision(space) else { return };
        let Projectiles { mask, flights, harmless, searched } = projectiles;
        if (&searched.0, searched.1, searched.2) != (world.land(), *mask, space) {
            *searched = (world.land().clone(), *mask, space);
            flights.iter_mut().for_each(|flight| (flight.free, flight.clearance) = (0.0, None));
        }
        harmless.retain(|&sensor| world.role_of(sensor).is_some() && !self.takes_damage(scene, sensor));
        let (now, scale, mut clear) =
            (self.clock.elapsed(), self.clock.real_seconds(1.0), vec![false; flights.len()]);
        share(
            pool,
            flights.chunks_mut(BATCH).zip(clear.chunks_mut(BATCH)),
            |(): &mut (), (flights, clear)| {
                for (flight, clear) in flights.iter_mut().zip(clear) {
                    let elapsed = now.wrapping_sub(std::mem::replace(&mut flight.moved_at, now));
                    flight.before = flight.shot.position;
                    flight.shot.fly((to_seconds(elapsed) / scale) as f32);
                    *clear = is_clear(world, flight, *mask, harmless);
                }
            },
        );
        let (mut clear, mut events, may_skip) =
            (clear.into_iter(), Vec::new(), !scene.has_other_bodies(space));
        flights.retain_mut(|flight| {
            let is_clear = clear.next() == Some(true) && may_skip;
            let hit = (!is_clear).then(|| self.sweep(scene, space, flight, *mask, harmless)).flatten();
            if let Some(hit @ Hit { entity: target, .. }) = hit {
                let (damage, shooter) = (flight.shot.damage, flight.shooter);
                events.push(Event::ShotHit { projectiles: id, hit, damage, shooter });
                events.extend(hit.agent.map(|agent| {
                    Command::DamageAgent { agent: (target, agent), amount: damage, source: shooter }.into()
                }));
                events.push(Command::Damage(Damage { target, amount: damage, source: shooter }).into());
            }
            flight.launch = None;
            hit.is_none() && !flight.shot.is_spent()
        });
        self.events.append(&mut events);
    }

    /// The first thing that stops a shot on its last move.
    fn sweep(
        &self,
        scene: &dyn Scene,
        space: SpaceId,
        flight: &Flight,
        mask: u32,
        harmless: &mut Vec<EntityId>,
    ) -> Option<Hit> {
        let (world, passed) = (self.collision(space)?, RefCell::new(Vec::new()));
        let stops = |entity| {
            let is_harmless =
                world.role_of(entity) == Some(Role::Sensor) && !self.takes_damage(scene, entity);
            passed.borrow_mut().extend(is_harmless.then_some(entity));
            !is_harmless && !flight.shooter.is_some_and(|shooter| is_part_of(scene, entity, shooter))
        };
        let filter = QueryFilter { exceptions: harmless, ..QueryFilter::new(mask, EVERYTHING).only(&stops) };
        let (from, to) = (flight.before, flight.shot.position);
        let hit = flight
            .launch
            .flatten()
            .and_then(|middle| self.reach(scene, space, [middle, from], filter))
            .or_else(|| {
                let hit =
                    self.cast_ray(scene, space, [from, to], QueryFilter { from_inside: true, ..filter })?;
                Some(self.hitbox_within(scene, world, hit, (to - from).normalize(), mask).unwrap_or(hit))
            });
        harmless.splice(..0, passed.into_inner());
        harmless.truncate(MAX_HARMLESS);
        hit
    }

    /// What a muzzle has been poked through, if anything.
    fn reach(
        &self,
        scene: &dyn Scene,
        space: SpaceId,
        [middle, muzzle]: [Vec3; 2],
        filter: QueryFilter,
    ) -> Option<Hit> {
        // The middle of a shooter with no shape may be in the floor.
        let ([from, to], [_, shoulder, _]) = arm_paths(middle + Vec3::Y * MARGIN, muzzle)?;
        let solid = QueryFilter { kinds: filter.kinds - Kinds::AGENTS, ..filter };
        let is_from_below = |hit: &Hit| {
            hit.normal.y < 0.0
                && self.collision(space).is_some_and(|it| it.land().owners().any(|owner| owner == hit.entity))
        };
        let meet =
            |from, to| self.cast_ray(scene, space, [from, to], solid).filter(|hit| !is_from_below(hit));
        let bent = meet(from, to).and_then(|_| meet(from, shoulder).or_else(|| meet(shoulder, to)));
        let agents = QueryFilter { kinds: Kinds::AGENTS, from_inside: true, ..filter };
        self.collision(space)?.cast_ray(shoulder, bent.map_or(to, |hit| hit.point), agents).or(bent)
    }

    /// For a shot that has hit a body: the first of that body's hitboxes that it meets before it comes out again. One that
    /// lessens damage, as a shield does, counts only in the nearer half of the body.
    fn hitbox_within(
        &self,
        scene: &dyn Scene,
        world: &CollisionWorld,
        entry: Hit,
        way: Vec3,
        mask: u32,
    ) -> Option<Hit> {
        let hitboxes = &self.entities.hitboxes;
        let victim = (!hitboxes.is_empty() && scene.kind(entry.entity).is_body())
            .then(|| self.victim_of(scene, entry.entity))??;
        let is_own = |entity| hitboxes.contains(entity) && self.whole_of(scene, entity) == Some(victim);
        let is_victim = |entity| self.victim_of(scene, entity) == Some(victim);
        let (probe, mut passed) = (SharedSolid::new(Solid::Ball { radius: 1.0e-3 }), Vec::new());
        loop {
            let sensors =
                QueryFilter { exceptions: &passed, ..QueryFilter::new(mask, Kinds::SENSORS).only(&is_own) };
            let hit =
                world.cast_ray(entry.point - way * MARGIN / 10.0, entry.point + way * MAX_DEPTH, sensors)?;
            let depth = hit.distance * if hitboxes.get(hit.entity)?.is_shield() { 2.0 } else { 1.0 };
            let bodies = QueryFilter::new(u32::MAX, Kinds::STATIC | Kinds::MOVING).only(&is_victim);
            if !world
                .overlap(&probe, Affine3A::from_translation(entry.point + way * depth), 0.0, bodies)
                .is_empty()
            {
                return Some(hit);
            }
            passed.push(hit.entity);
        }
    }
}

/// A gun may be given as the shooter, and whoever holds it is then spared too. A level that holds a turret is not.
fn is_part_of(scene: &dyn Scene, entity: EntityId, shooter: EntityId) -> bool {
    entity == shooter
        || scene.is_ancestor(shooter, entity)
        || (scene.kind(entity).is_mobile() && scene.is_ancestor(entity, shooter))
}
