//! Follows one shot along its last move, through what it pierces and off what it bounces from.

use std::cell::RefCell;

use glam::{Affine3A, Vec3};

use super::{Command, Damage, Event, Scene, Simulation, Target};
use crate::base::{EntityId, SpaceId};
use crate::collision::{CollisionWorld, Hit, Kinds, QueryFilter, Role, SharedSolid};
use crate::gameplay::combat::{Ballistics, Flight, arm_paths};
use crate::geometry::Solid;

/// What rounding needs, in metres.
pub(super) const MARGIN: f32 = 0.05;
pub(super) const EVERYTHING: Kinds = Kinds::all().difference(Kinds::PREPARED_LAND);
/// The most harmless sensors that are remembered from one tick to the next.
const MAX_HARMLESS: usize = 64;
/// How far into a body a shot is followed in search of a hitbox, in metres.
const MAX_DEPTH: f32 = 20.0;
/// How far off a surface a shot is put when it bounces, in metres.
const LIFT: f32 = 0.01;
/// A shot that would bounce slower than this stops, in metres a second.
const MIN_BOUNCE_SPEED: f32 = 0.5;

/// No part of a body is farther than this from its origin, for lag compensation, in metres.
const MAX_EXTENT: f32 = 8.0;

/// One launcher's shots on one tick.
pub(super) struct Volley<'a> {
    sim: &'a Simulation,
    scene: &'a dyn Scene,
    id: EntityId,
    space: SpaceId,
    mask: u32,
    ballistics: &'a Ballistics,
    /// The shape of a shot that has a radius.
    ball: Option<SharedSolid>,
    harmless: &'a mut Vec<EntityId>,
    events: Vec<Event>,
}

impl<'a> Volley<'a> {
    pub fn new(
        sim: &'a Simulation,
        scene: &'a dyn Scene,
        (id, space): (EntityId, SpaceId),
        mask: u32,
        ballistics: &'a Ballistics,
        harmless: &'a mut Vec<EntityId>,
    ) -> Self {
        let ball =
            (ballistics.radius > 0.0).then(|| SharedSolid::new(Solid::Ball { radius: ballistics.radius }));
        Self { sim, scene, id, space, mask, ballistics, ball, harmless, events: Vec::new() }
    }

    pub fn into_events(self) -> Vec<Event> {
        self.events
    }

    /// Returns whether the shot flies on.
    pub fn follow(&mut self, flight: &mut Flight) -> bool {
        while let Some(hit) = self.sweep(flight) {
            let victim = hit.agent.map(|_| hit.entity).or_else(|| self.sim.victim_of(self.scene, hit.entity));
            if victim.is_none() && self.bounce(flight, hit) {
                continue;
            }
            self.strike(flight, hit);
            let pierced = flight.course.as_ref().map_or(0, |it| it.pierced.len());
            let Some(victim) = victim.filter(|_| pierced < self.ballistics.pierce as usize) else {
                return false;
            };
            flight.course.get_or_insert_default().pierced.push((victim, hit.agent));
        }
        true
    }

    fn strike(&mut self, &Flight { shot, shooter, team, .. }: &Flight, hit: Hit) {
        let plain = Damage::new(hit.entity, shot.damage, shooter).at(hit.point, shot.velocity);
        let damage = Damage { kind: self.ballistics.damage_type, team, ..plain };
        self.events.push(Event::ShotHit { projectiles: self.id, hit, damage: shot.damage, shooter });
        self.events.extend(hit.agent.map(|agent| Command::DamageAgent { agent, damage }.into()));
        self.events.push(Command::Damage(damage).into());
    }

    /// Turns the rest of a shot's move away from what it hit. False if it has no bounce left.
    fn bounce(&mut self, flight: &mut Flight, hit: Hit) -> bool {
        let Ballistics { bounces, bounciness, radius, .. } = *self.ballistics;
        let (shot, used) = (&mut flight.shot, flight.course.as_ref().map_or(0, |it| it.bounces));
        if used >= bounces || shot.velocity.length() * bounciness < MIN_BOUNCE_SPEED {
            return false;
        }
        let deflect = |way: Vec3| (way - 2.0 * way.dot(hit.normal).min(0.0) * hit.normal) * bounciness;
        let centre = hit.point + hit.normal * (radius + LIFT);
        let rest = shot.position - flight.before.move_towards(shot.position, hit.distance);
        (flight.before, shot.position, shot.velocity) =
            (centre, centre + deflect(rest), deflect(shot.velocity));
        (flight.free, flight.clearance, flight.launch) = (0.0, None, None);
        flight.course.get_or_insert_default().bounces += 1;
        self.events.push(Event::ShotBounced { projectiles: self.id, hit });
        true
    }

    /// The first thing that a shot hits on its last move. It passes through its shooter, its friends and what it has pierced.
    fn sweep(&mut self, flight: &Flight) -> Option<Hit> {
        let Self { sim, scene, space, mask, .. } = *self;
        let (world, passed) = (sim.collision(space)?, RefCell::new(Vec::new()));
        let pierced = flight.course.as_ref().map_or(&[][..], |it| &it.pierced);
        let is_spared = |victim| {
            pierced.contains(&(victim, None)) || flight.team.is_friend_of(sim.team_of(scene, victim))
        };
        let spares_any = !pierced.is_empty() || !flight.team.is_none();
        let stops = |entity| {
            let is_harmless = world.role_of(entity) == Some(Role::Sensor) && !sim.takes_damage(scene, entity);
            passed.borrow_mut().extend(is_harmless.then_some(entity));
            !(is_harmless
                || flight.shooter.is_some_and(|shooter| is_part_of(scene, entity, shooter))
                || (spares_any
                    && !sim.entities.crowds.contains(entity)
                    && sim.victim_of(scene, entity).is_some_and(is_spared)))
        };
        let agent_stops = |crowd, agent| {
            !pierced.contains(&(crowd, Some(agent)))
                && !flight.team.is_friend_of(sim.team_of_agent(scene, crowd, agent))
        };
        let filter = QueryFilter {
            exceptions: self.harmless,
            agent_predicate: spares_any.then_some(&agent_stops),
            agent_margin: self.ballistics.radius,
            ..QueryFilter::new(mask, EVERYTHING).only(&stops)
        };
        let (from, to) = (flight.before, flight.shot.position);
        let hit = flight
            .launch
            .flatten()
            .and_then(|middle| sim.reach(scene, space, [middle, from], filter))
            .or_else(|| {
                let (line, filter) = ([from, to], QueryFilter { from_inside: true, ..filter });
                let hit = if flight.lag > 0.0 {
                    self.cast_in_the_past(world, line, filter, flight.lag)
                } else {
                    self.cast(world, line, filter)
                }?;
                Some(
                    sim.hitbox_within(scene, world, hit, (to - from).normalize_or(-hit.normal), mask)
                        .unwrap_or(hit),
                )
            });
        self.harmless.splice(..0, passed.into_inner());
        self.harmless.truncate(MAX_HARMLESS);
        hit
    }

    /// Each body that was near the line is met by a copy of it that has moved as far as the body has since. So hitboxes count too,
    /// and the hit is on the body where it is now.
    fn cast_in_the_past(
        &self,
        world: &CollisionWorld,
        [from, to]: [Vec3; 2],
        filter: QueryFilter,
        lag: f32,
    ) -> Option<Hit> {
        let Self { sim, scene, .. } = *self;
        let body_of = |entity| {
            std::iter::successors(Some(entity), |&it| scene.parent(it))
                .find(|&it| sim.rewind.has((it, None), lag))
        };
        let cast = |only: Option<Target>, shift: Vec3| {
            let stops = |entity| {
                let is_its =
                    sim.entities.crowds.contains(entity) || body_of(entity).map(|it| (it, None)) == only;
                is_its && filter.predicate.is_none_or(|stops| stops(entity))
            };
            let agent_stops = |crowd, agent| {
                Some((crowd, Some(agent))).filter(|&it| sim.rewind.has(it, lag)) == only
                    && filter.agent_predicate.is_none_or(|stops| stops(crowd, agent))
            };
            self.cast(
                world,
                [from + shift, to + shift],
                QueryFilter { agent_predicate: Some(&agent_stops), ..filter.only(&stops) },
            )
        };
        let reach = from.distance(to) + MAX_EXTENT;
        let hits =
            sim.rewind.places(lag).filter(|it| it.1.distance(from) < reach).filter_map(|(target, then)| {
                let now = match target {
                    (crowd, Some(agent)) => sim.entities.crowds.get(crowd)?.crowd.agent(agent)?.body.feet,
                    (body, None) => scene.transform(body)?.translation.into(),
                };
                cast(Some(target), now - then)
            });
        hits.chain(cast(None, Vec3::ZERO)).min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// Shapes meet neither agents nor distant land. So a ball's centre finds the one, and its underside the other.
    fn cast(&self, world: &CollisionWorld, line @ [from, to]: [Vec3; 2], filter: QueryFilter) -> Option<Hit> {
        let by_centre = self.sim.cast_ray(self.scene, self.space, line, filter);
        let Some(ball) = &self.ball else { return by_centre };
        let (down, only) = (Vec3::NEG_Y * self.ballistics.radius, |kinds| QueryFilter { kinds, ..filter });
        let by_underside = world.cast_ray(from + down, to + down, only(Kinds::LAND));
        let by_shape = world.cast_shape(
            ball,
            Affine3A::from_translation(from),
            to - from,
            only(EVERYTHING - Kinds::LAND),
        );
        [by_shape, by_underside, by_centre]
            .into_iter()
            .flatten()
            .min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}

impl Simulation {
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
