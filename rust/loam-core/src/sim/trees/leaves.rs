//! What each of a tree's leaves does when it is run.

use glam::Vec3;

use super::{TreeRequest, TreeTick};
use crate::gameplay::ai::tree::{
    ActorAction, ActorLeaf, Blackboard, Entry, HOME, LAST_SEEN, Leaf, Status, TARGET, TreeComponent, Way,
};
use crate::gameplay::ai::{
    BrainComponent, Controller, Goal, MoveCommand, Priority, SightCheck, TargetInfo, TargetSearch, View,
    Wanted, gap, roam, turn_to_face,
};
use crate::sim::{ActionStart, Attempt, Event, Simulation};

/// This near a target's bearing is facing it, in radians.
const FACING: f32 = 5.0 * std::f32::consts::PI / 180.0;

/// A leaf's status, or what it has to ask the host, and about whom.
type Outcome = Result<Status, (TreeRequest, Option<TargetInfo>)>;

enum Target {
    Entity(TargetInfo),
    Point(Vec3),
}

/// One leaf's turn. The store of trees is out of the simulation meanwhile.
pub(super) struct Turn<'a, B> {
    pub sim: &'a mut Simulation,
    pub tick: TreeTick<'a>,
    pub tree: &'a mut TreeComponent,
    pub blackboard: &'a mut B,
    pub index: usize,
}

fn actor_leaf(leaf: &Option<Leaf>) -> Option<&ActorLeaf> {
    if let Some(Leaf::Actor(leaf)) = leaf { Some(leaf) } else { None }
}

impl<B: Blackboard> Turn<'_, B> {
    pub fn start(mut self, is_fresh: bool) -> Outcome {
        let slot = &self.tree.slots[self.index];
        match slot.leaf {
            Some(Leaf::Entry) => Ok(self.blackboard.run(self.index).into()),
            Some(Leaf::Action) => Err((TreeRequest::Action { leaf: slot.node, is_fresh }, None)),
            Some(Leaf::Check) => Err((TreeRequest::Check { leaf: slot.node }, None)),
            Some(Leaf::BrainState(states)) => {
                Ok(self.brain().is_some_and(|it| states >> it.brain.state() as u32 & 1 == 1).into())
            }
            _ => self.run_actor_leaf().unwrap_or(Ok(Status::Failure)),
        }
    }

    /// Takes the host's answer to what [`start`](Self::start) asked.
    pub fn finish(mut self, target: Option<TargetInfo>, answer: Status) -> Status {
        let (slot, target) = (&self.tree.slots[self.index], target.filter(|_| answer == Status::Success));
        match actor_leaf(&slot.leaf).map(|leaf| &leaf.action) {
            Some(ActorAction::See { .. }) => self.end_look(Some(target)).unwrap_or(Status::Failure),
            _ => {
                self.sim.events.extend(target.map(|it| Event::LeafActed { leaf: slot.node, target: it.id }));
                answer
            }
        }
    }

    fn brain(&self) -> Option<&BrainComponent> {
        let body = self
            .tree
            .controller
            .as_ref()
            .map(|it| it.body)
            .or_else(|| self.tick.scene.parent(self.tick.tree))?;
        self.sim.entities.brains.get(self.sim.entities.brain_links.first_of(body)?)
    }

    fn target(&mut self) -> Option<Target> {
        let key = actor_leaf(&self.tree.slots[self.index].leaf)?.key.as_str();
        let implied = || match (key, self.brain()) {
            (TARGET, Some(brain)) => brain.search.seen.map(Entry::Entity),
            (LAST_SEEN, Some(brain)) => Some(Entry::Point(brain.brain.last_seen())),
            (HOME, brain) => brain.and_then(|it| it.brain.home()).or(self.tree.home).map(Entry::Point),
            _ => None,
        };
        match self.blackboard.get(self.index, key).or_else(implied)? {
            Entry::Entity(entity) => self.sim.find_target(self.tick.scene, entity).map(Target::Entity),
            Entry::Point(point) => Some(Target::Point(point)),
            Entry::Other => None,
        }
    }

    /// Makes the tree's controller, if it has none.
    fn connect(&mut self) -> Option<&Controller> {
        let TreeTick { scene, tree, .. } = self.tick;
        if self.tree.controller.is_none() && self.tree.is_enabled {
            let body = scene.parent(tree)?;
            self.tree.home.get_or_insert(scene.transform(body)?.translation.into());
            self.tree.controller = self.sim.new_controller(scene, tree, body, Priority::Tree).map(Box::new);
        }
        self.tree.controller.as_deref()
    }

    fn run_actor_leaf(&mut self) -> Option<Outcome> {
        let (body, scene) = (self.connect()?.body, self.tick.scene);
        let transform = scene.transform(body).filter(|_| !self.sim.entities.is_dead(body))?;
        let (position, forward) =
            (transform.translation.into(), -Vec3::from(transform.z_axis).normalize_or(Vec3::Z));
        let (target, controller) = (self.target(), self.tree.controller.as_deref()?);
        let eye = transform.transform_point3(controller.middle);
        match (&actor_leaf(&self.tree.slots[self.index].leaf)?.action, target) {
            (&ActorAction::See { cone, mask, .. }, target) => {
                self.look(View { eye, forward, cone, tracks: true }, target, mask)
            }
            (&ActorAction::Move { way, distance, speed }, Some(target)) => {
                let (goal, distance) = match target {
                    Target::Entity(it) => (
                        Goal::Entity(it.id, if self.sim.floats(controller) { it.middle } else { it.origin }),
                        distance.max(self.sim.clearance(controller, &it)),
                    ),
                    Target::Point(point) => (Goal::Point(point), distance),
                };
                self.go(position, goal, way, distance, speed).map(Ok)
            }
            (
                ActorAction::Face,
                Some(Target::Entity(TargetInfo { origin: point, .. }) | Target::Point(point)),
            ) => {
                self.tree.command = Some(self.tree.command.unwrap_or_default().facing(point));
                let is_facing = turn_to_face(forward, point - position, 1.0, f32::INFINITY).abs() <= FACING;
                Some(Ok(if is_facing { Status::Success } else { Status::Running }))
            }
            (&ActorAction::Attack { action, reach, damage, weapon }, Some(Target::Entity(target)))
                if gap(position, target.origin) <= reach.max(self.sim.clearance(controller, &target)) =>
            {
                let attempt = Attempt { action, target: target.id, power: damage };
                let request =
                    match self.sim.start_action(scene, controller, attempt, &weapon, (eye, u32::MAX)) {
                        ActionStart::Refused => return None,
                        ActionStart::Overridden => TreeRequest::TryAction { body, attempt },
                        ActionStart::Done => TreeRequest::Events,
                    };
                Some(Err((request, Some(target))))
            }
            _ => None,
        }
    }

    /// Looks, if it is due to.
    fn look(&mut self, view: View, target: Option<Target>, mask: u32) -> Option<Outcome> {
        let (TreeTick { scene, is_budgeted, .. }, controller) = (self.tick, self.tree.controller.as_deref()?);
        let wanted = match (&actor_leaf(&self.tree.slots[self.index].leaf)?.action, target) {
            (ActorAction::See { group, .. }, _) if !group.is_empty() => Wanted::Group(group),
            (_, Some(Target::Entity(target))) => Wanted::Entity(target.id),
            _ => return None,
        };
        let search =
            self.tree.searches.entry(self.index).or_insert_with(|| TargetSearch::new(controller.phase));
        let is_due = !is_budgeted || search.schedule.is_due(&self.sim.perception.budget);
        let look = match is_due
            .then(|| self.sim.plan_sight_check(scene, search, controller, (view, wanted), is_budgeted))
        {
            None | Some(SightCheck::Later) => None,
            Some(SightCheck::Nobody) => Some(None),
            Some(SightCheck::At(target)) if controller.sees_itself => {
                return Some(Err((
                    TreeRequest::CanSee { body: controller.body, target: target.id },
                    Some(target),
                )));
            }
            Some(SightCheck::At(target)) => {
                Some(self.sim.has_line_of_sight(scene, controller, view.eye, &target, mask).then_some(target))
            }
        };
        self.end_look(look).map(Ok)
    }

    /// `look` is what it has just seen. With no look, it keeps what it last saw.
    fn end_look(&mut self, look: Option<Option<TargetInfo>>) -> Option<Status> {
        let (search, key) =
            (self.tree.searches.get_mut(&self.index)?, &actor_leaf(&self.tree.slots[self.index].leaf)?.key);
        if let Some(seen) = look {
            search.settle(seen.map(|it| it.id), &self.sim.perception.budget);
            seen.inspect(|target| self.blackboard.remember(self.index, key, target));
        }
        let seen = search.seen.filter(|&seen| !self.sim.entities.is_dead(seen))?;
        self.sim.find_target(self.tick.scene, seen).map(|_| Status::Success)
    }

    fn go(
        &mut self,
        position: Vec3,
        target: Goal,
        way: Way,
        distance: f32,
        speed: Option<f32>,
    ) -> Option<Status> {
        let (point, controller) = (target.point(position)?, self.tree.controller.as_deref()?);
        let goal = match way {
            Way::Toward if gap(position, point) <= distance.max(0.05) => return Some(Status::Success),
            Way::Toward => match self.sim.character_of(controller).and_then(|it| it.progress(target)) {
                Some(progress) if progress.has_arrived => return Some(Status::Success),
                Some(progress) if progress.is_stranded => return None,
                _ => target,
            },
            Way::Away if gap(position, point) >= distance => return Some(Status::Success),
            Way::Away => Goal::AwayFrom(point),
            Way::Around => {
                let seed = self.sim.seed_for(controller.number);
                Goal::Point(roam(point, distance, self.sim.floats(controller), seed, self.tick.now))
            }
        };
        self.tree.command = Some(MoveCommand { goal, speed, ..self.tree.command.unwrap_or_default() });
        Some(Status::Running)
    }
}
