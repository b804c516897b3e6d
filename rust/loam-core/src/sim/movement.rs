//! The movement stage: each space's characters and crowds steer, and then move.

use super::exceptions::{Exceptions, MAX_RETRIES};
use crate::gameplay::character::CharacterBody;
use crate::gameplay::zones::Zones;
use crate::movement::{Milestones, SlideSettings};
use std::collections::BTreeSet;

use glam::Vec3;
use rayon::ThreadPool;

use super::{Entities, Event, Request, Scene, Simulation, Space};
use crate::base::{EntityId, SpaceId};
use crate::navigation::{FoundPath, LinkKind, MovementSolver, RouteStatistics, SteeringState, TrackedTarget};

/// On each tick this many characters are asked for their own collision exceptions, though they have touched nothing new.
const THOROUGH_PER_TICK: usize = 32;

impl Simulation {
    /// Puts a character into a space, or takes it out. Characters that meet move in the order in which they were put in.
    pub fn set_character_space(&mut self, entity: EntityId, space: Option<SpaceId>) {
        if let Some(character) = self.entities.characters.get_mut(entity) {
            let old = character.space.take().and_then(|old| self.spaces.get_mut(old));
            if let Some((old, collider)) = old.zip(character.actor.character_collider.take()) {
                old.collision.remove_character_collider(collider);
            }
            character.has_started = false;
            character.forget_place();
        }
        if let Some(space) = space {
            let (character, world) = (
                self.entities.characters.move_to_end(entity),
                &mut self.spaces.get_or_default(space).collision,
            );
            character.actor.character_collider =
                Some(world.insert_character_collider(character.actor.params.body.shape.clone(), entity));
            character.space = Some(space);
        }
    }

    pub fn set_crowd_space(&mut self, entity: EntityId, space: Option<SpaceId>) {
        let crowd = self.entities.crowds.move_to_end(entity);
        (crowd.space, crowd.has_started) = (space, false);
        space.inspect(|&space| _ = self.spaces.get_or_default(space));
    }

    /// Brings a character's collider to where it has been observed, so that queries find it before its next move.
    pub fn show_character(&mut self, entity: EntityId) -> Option<()> {
        let character = self.entities.characters.get_mut(entity).filter(|it| it.is_placed())?;
        character.actor.params.layer = character.layer;
        character.actor.show(&mut self.spaces.get_mut(character.space?)?.collision);
        Some(())
    }

    /// Moves a character at once, for `delta` seconds, by a velocity that a script owns. Its events are left to be taken.
    pub fn move_and_slide(
        &mut self,
        scene: &dyn Scene,
        entity: EntityId,
        velocity: Vec3,
        settings: &SlideSettings,
        delta: f32,
    ) -> Option<()> {
        let is_thorough = self.entities.characters.len() <= THOROUGH_PER_TICK;
        if is_thorough {
            self.exceptions.clear();
        }
        let character = self.entities.characters.get_mut(entity).filter(|it| it.is_placed())?;
        let (world, mut exceptions) = (
            &mut self.spaces.get_mut(character.space?)?.collision,
            Exceptions { scene, known: &mut self.exceptions },
        );
        character.begin_slide();
        let CharacterBody { actor, scripted, .. } = character;
        world.prepare_ground(actor.agent.body.feet);
        exceptions.review(entity, actor);
        let before = (actor.agent.body, actor.locomotion, *scripted);
        for _ in 0..=MAX_RETRIES {
            (actor.agent.body, actor.locomotion, *scripted) = before;
            actor.milestones = Milestones::default();
            let (mut parts, locomotion) = actor.stepper(world, true);
            actor.outcome = scripted.slide(&mut parts, locomotion, velocity, settings, delta);
            if !exceptions.discover(entity, actor, is_thorough) {
                break;
            }
        }
        character.travel = character.actor.agent.body.feet - before.0.feet;
        character.real_velocity = character.travel / delta;
        character.show_velocity(character.scripted.velocity);
        self.report_milestones(entity);
        self.show_character(entity)
    }

    /// Puts a character on a floor within `length` metres below it, if it is in the air.
    pub fn snap_to_floor(&mut self, entity: EntityId, length: f32) -> Option<()> {
        let character = self
            .entities
            .characters
            .get_mut(entity)
            .filter(|it| it.is_placed() && !it.actor.agent.body.is_grounded())?;
        let world = &mut self.spaces.get_mut(character.space?)?.collision;
        world.prepare_ground(character.actor.agent.body.feet);
        let (mut parts, locomotion) = character.actor.stepper(world, true);
        let floor = character.scripted.snap(&mut parts, locomotion, length)?;
        character.actor.outcome.contacts.add(floor);
        self.report_milestones(entity);
        self.show_character(entity)
    }

    /// The route that a character would take to a goal. Its points are for the feet of a walker, and for the origin of a flyer.
    pub fn find_path(&mut self, entity: EntityId, goal: Vec3, pool: &ThreadPool) -> Option<FoundPath> {
        let character = self.entities.characters.get(entity).filter(|it| it.is_placed())?;
        let (space, params) =
            (self.spaces.get_mut(character.space?)?, character.route_params(self.settings.gravity));
        let lift = Vec3::Y * -character.to_feet.y * f32::from(params.body.floating);
        space.solver.set_markup(space.zones.markup());
        let mut path =
            space.solver.find_path(&space.collision, &params, &character.actor.agent.body, goal - lift, pool);
        path.points.iter_mut().for_each(|it| *it += lift);
        Some(path)
    }

    /// Pairs of points: the routes of the characters and agents within `range` of a point, and the links that begin there.
    pub fn outline_routes(&self, space: SpaceId, centre: Vec3, range: f32) -> Vec<Vec3> {
        let characters =
            self.entities.characters.values().filter(|it| it.space == Some(space)).map(|it| &it.actor.agent);
        let agents = self
            .entities
            .crowds
            .values()
            .filter(|it| it.space == Some(space))
            .flat_map(|it| it.crowd.agents());
        let mut lines = Vec::new();
        for agent in characters.chain(agents).filter(|it| it.body.feet.distance(centre) < range) {
            let mut from = agent.body.feet;
            lines.extend(
                agent
                    .steering
                    .route_points()
                    .into_iter()
                    .flat_map(|to| [std::mem::replace(&mut from, to), to]),
            );
        }
        let links = self.spaces.get(space).map(|it| it.zones.markup().links).unwrap_or_default();
        lines.extend(
            links.iter().filter(|it| it.ends[0].distance(centre) < range).flat_map(|it| it.outline()),
        );
        lines.into_iter().map(|it| it + Vec3::Y * 0.1).collect()
    }

    /// Leaves the events for what a character's moves have come to.
    pub fn report_milestones(&mut self, character: EntityId) {
        let body = self.entities.characters.get_mut(character);
        body.into_iter().for_each(|body| report(&mut self.events, character, body));
    }

    pub(super) fn run_movement(&mut self, scene: &dyn Scene, delta: f32, pool: &ThreadPool) {
        self.exceptions.clear();
        let driven = self.drive_players(scene, delta);
        let mut spaces = std::mem::take(&mut self.spaces);
        for (id, space) in spaces.iter_mut() {
            self.start_newcomers(id, space);
            let mut exceptions = Exceptions { scene, known: &mut Default::default() };
            let targets = self.prepare_bodies(scene, id, &space.zones, &mut exceptions);
            space.track(scene, &targets, delta);
            space.solver.set_markup(space.zones.markup());
            let Entities { characters, crowds, .. } = &mut self.entities;
            let characters = characters.values_mut().filter(|it| it.space == Some(id) && it.is_placed());
            let mut actors: Vec<_> = characters.map(|it| &mut it.actor).collect();
            let mut crowds: Vec<_> = crowds
                .values_mut()
                .filter(|it| it.space == Some(id) && !it.is_shown)
                .map(|it| &mut it.crowd)
                .collect();
            space.solver.step(&mut space.collision, &mut actors, &mut crowds, delta, pool);
            let turns = actors.len().div_ceil(THOROUGH_PER_TICK);
            let moved = self.entities.characters.iter_mut().filter(|(_, it)| {
                it.space == Some(id)
                    && it.is_placed()
                    && !it.actor.is_scripted
                    && !it.actor.is_moved_elsewhere
            });
            for (turn, (entity, CharacterBody { actor, .. })) in
                (space.collision.tick() as usize..).zip(moved)
            {
                for _ in 0..MAX_RETRIES {
                    if !exceptions.discover(entity, actor, turn.is_multiple_of(turns)) {
                        break;
                    }
                    actor.retry(&mut space.collision);
                }
            }
        }
        self.spaces = spaces;
        for (character, body) in self.entities.characters.iter_mut().filter(|(_, it)| it.is_placed()) {
            self.events.extend(body.finish(delta).then_some(Event::Arrived { character }));
            report(&mut self.events, character, body);
            report_route(&mut self.events, character, &mut body.actor.agent.steering, None);
        }
        for (player, start) in driven {
            self.entities.characters.get_or_default(player).show_moves(start);
        }
        for (crowd, body) in self.entities.crowds.iter_mut().filter(|(_, it)| it.space.is_some()) {
            let (mut agents, mut stranded) = (Vec::new(), Vec::new());
            for (id, steering) in body.crowd.with_news() {
                agents.extend(steering.take_arrival().then_some(id));
                stranded.extend(steering.take_unreachable().then_some(id));
                report_route(&mut self.events, crowd, steering, Some(id));
            }
            self.events.extend((!agents.is_empty()).then_some(Event::AgentsArrived { crowd, agents }));
            self.events
                .extend((!stranded.is_empty()).then_some(Event::AgentsStranded { crowd, agents: stranded }));
        }
    }

    /// A space in which nobody has started forgets its past, so a scene plays the same whatever came before it.
    fn start_newcomers(&mut self, id: SpaceId, space: &mut Space) {
        let Entities { characters, crowds, .. } = &self.entities;
        let is_under_way = characters.values().any(|it| it.has_started && it.space == Some(id))
            || crowds.values().any(|it| it.has_started && it.space == Some(id));
        if !is_under_way {
            (space.solver, space.seeded) = (MovementSolver::default(), 0);
        }
        let seed = self.seed_for(0);
        for character in
            self.entities.characters.values_mut().filter(|it| !it.has_started && it.space == Some(id))
        {
            (character.has_started, space.seeded) = (true, space.seeded + 1);
            character.actor.agent.steering.reseed(!space.seeded ^ seed);
            character.actor.agent.steering.forget_route();
        }
        for body in self.entities.crowds.values_mut().filter(|it| !it.has_started && it.space == Some(id)) {
            body.has_started = true;
            body.crowd.reseed(seed);
            body.crowd.forget_routes();
        }
    }

    /// Returns the entities that they steer by.
    fn prepare_bodies(
        &mut self,
        scene: &dyn Scene,
        id: SpaceId,
        zones: &Zones,
        exceptions: &mut Exceptions,
    ) -> BTreeSet<EntityId> {
        let (rate, gravity, mut targets) = (self.clock.rate() as f32, self.settings.gravity, BTreeSet::new());
        let mut characters = std::mem::take(&mut self.entities.characters);
        for (entity, character) in characters.iter_mut().filter(|(_, it)| it.space == Some(id)) {
            character.prepare(rate, gravity, zones, self.entities.is_dead(entity));
            if !character.actor.is_scripted {
                exceptions.review(entity, &mut character.actor);
            }
            targets.extend(character.actor.agent.steering.order().tracked());
        }
        self.entities.characters = characters;
        for (entity, body) in self.entities.crowds.iter_mut().filter(|(_, it)| it.space == Some(id)) {
            let (is_active, crowd) = (scene.active_transform(entity).is_some(), &mut body.crowd);
            crowd.params.body.gravity = gravity;
            crowd.params.rate = f32::from(is_active) * if body.ignores_clock { 1.0 } else { rate };
            let is_wanted =
                |target| crowd.agents().iter().any(|it| it.steering.order().tracked() == Some(target));
            body.targets.retain(|&target| scene.transform(target).is_some() || is_wanted(target));
            targets.extend(&body.targets);
        }
        targets
    }
}

fn report(events: &mut Vec<Event>, character: EntityId, body: &mut CharacterBody) {
    let Milestones { has_left_floor, has_hit_ceiling, has_landed } =
        std::mem::take(&mut body.actor.milestones);
    let rate = if body.actor.is_scripted { 1.0 } else { body.actor.params.rate };
    events.extend(has_left_floor.then_some(Event::LeftFloor { character }));
    events.extend(has_hit_ceiling.then_some(Event::HitCeiling { character }));
    events.extend(has_landed.map(|speed| Event::Landed { character, speed: speed * rate }));
}

/// `agent` is its id, if `body` is a crowd.
fn report_route(events: &mut Vec<Event>, body: EntityId, steering: &mut SteeringState, agent: Option<i64>) {
    events.extend(steering.take_unreachable().then_some(Event::GoalUnreachable { character: body }));
    let [left, entered] = steering.take_link_changes();
    events.extend(left.map(|crossing| Event::LinkExited { body, agent, crossing }));
    if let Some(crossing) = entered {
        let door = crossing.link.owner.filter(|_| crossing.link.kind == LinkKind::Door);
        events.push(Event::LinkEntered { body, agent, crossing });
        events.extend(door.map(|door| Request::OpenDoor { door }.into()));
    }
}

impl Space {
    pub fn route_statistics(&self) -> RouteStatistics {
        self.solver.route_statistics()
    }

    fn track(&mut self, scene: &dyn Scene, targets: &BTreeSet<EntityId>, delta: f32) {
        let known = std::mem::take(&mut self.solver.targets);
        self.solver.targets.extend(targets.iter().filter_map(|&entity| {
            let transform = scene.transform(entity)?;
            let origin = Vec3::from(transform.translation);
            let mut tracked = known
                .get(&entity)
                .copied()
                .unwrap_or(TrackedTarget::new(origin, -Vec3::from(transform.z_axis)));
            tracked.girth = self.collision.girth_of(entity, origin);
            tracked.move_to(origin, delta);
            Some((entity, tracked))
        }));
    }
}
