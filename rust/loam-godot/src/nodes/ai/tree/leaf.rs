//! What each leaf does when it is run.

use std::cell::Cell;

use glam::Vec3;
use godot::builtin::VariantOperator;
use godot::prelude::*;
use loam_core::gameplay::ai::tree::Status;
use loam_core::gameplay::ai::{
    Action, Cone, Goal, MoveCommand, TargetInfo, TargetSearch, View, Wanted, gap, roam, turn_to_face,
};
use loam_core::sim::Attempt;

use super::{LoamBehaviorTree, Runner};
use crate::nodes::ai::brain::LoamBrain3D;
use crate::nodes::ai::{AiTickContext, Body};
use crate::support::convert::{ToCore, ToEngine, to_place};
use crate::support::{GodotScene, events, runtime};

pub const TARGET: &str = "target";
const LAST_SEEN: &str = "last_seen";
const HOME: &str = "home";

/// This near a target's bearing is facing it, in radians.
const FACING: f32 = 5.0 * std::f32::consts::PI / 180.0;

/// `None` asks whether a value is true.
#[derive(Clone, Copy)]
pub struct Comparison(Option<VariantOperator>);

impl Comparison {
    pub const ALL: [Self; 7] = [
        Self(None),
        Self(Some(VariantOperator::EQUAL)),
        Self(Some(VariantOperator::NOT_EQUAL)),
        Self(Some(VariantOperator::LESS)),
        Self(Some(VariantOperator::LESS_EQUAL)),
        Self(Some(VariantOperator::GREATER)),
        Self(Some(VariantOperator::GREATER_EQUAL)),
    ];

    fn holds(self, found: &Variant, value: &Variant) -> bool {
        let Some(operator) = self.0 else { return found.booleanize() };
        found.evaluate(value, operator).map_or(operator == VariantOperator::NOT_EQUAL, |it| it.booleanize())
    }
}

#[derive(Clone, Copy)]
pub enum Way {
    Toward,
    Away,
    Around,
}

pub enum ActorAction {
    /// With a distance and a speed.
    Move(Way, f32, Option<f32>),
    Face,
    /// With a group and a mask.
    See(String, Cone, u32),
    /// With a reach and a damage.
    Attack(Action, f32, f32),
}

pub enum Leaf {
    Action,
    Check,
    Compare(Variant, Comparison, Variant),
    Set(Variant, Variant),
    BrainState(u32),
    /// Boxed, to keep the others small.
    Actor(Box<ActorLeaf>),
}

pub struct ActorLeaf {
    /// The entry that holds its target.
    key: StringName,
    action: ActorAction,
    /// `None` until its first look.
    search: Cell<Option<TargetSearch>>,
}

/// One of a compiled tree's nodes.
pub struct Slot {
    pub id: InstanceId,
    pub leaf: Option<Leaf>,
}

enum Target {
    Node(TargetInfo),
    Point(Vec3),
}

/// One leaf's turn.
pub struct Turn<'a> {
    pub runner: &'a Runner,
    pub slot: &'a Slot,
    pub context: &'a AiTickContext,
}

impl Leaf {
    pub fn actor(key: &StringName, action: ActorAction) -> Self {
        Self::Actor(ActorLeaf { key: key.clone(), action, search: Cell::default() }.into())
    }

    /// What its node needs and has not got, for a configuration warning.
    pub fn lack(&self, node: &Node) -> Option<&'static str> {
        let actor = LoamBehaviorTree::above(node).and_then(|tree| tree.get_parent());
        let (is_lacking, advice) = match self {
            Self::Action => (node.get_script().is_none(), "Attach a script that defines _tick(delta)."),
            Self::Check => return None,
            Self::Compare(key, ..) => (
                !key.booleanize() && node.get_script().is_none(),
                "Set Key, or attach a script that defines _check().",
            ),
            Self::Set(key, _) => (!key.booleanize(), "Set Key."),
            Self::BrainState(_) => (
                LoamBrain3D::of(&*actor?).is_none(),
                "This node needs a brain. Add a LoamBrain3D as a sibling of the LoamBehaviorTree.",
            ),
            Self::Actor(..) => (
                actor?.try_cast::<Node3D>().is_err(),
                "This node has no body to control. Make the LoamBehaviorTree a child of a LoamCharacter3D.",
            ),
        };
        is_lacking.then_some(advice)
    }
}

impl Turn<'_> {
    /// An error is what is wrong with the leaf's script.
    pub fn run(&self, leaf: &Leaf, is_fresh: bool) -> Result<Status, String> {
        let blackboard = &self.runner.blackboard;
        Ok(match leaf {
            Leaf::Action => self.run_action(is_fresh)?,
            Leaf::Check => self.call("_check", &[])?.is_some_and(|result| result.booleanize()).into(),
            Leaf::Compare(key, test, value) => test.holds(&blackboard.borrow().get_or_nil(key), value).into(),
            Leaf::Set(key, value) => self.write(key, value).into(),
            Leaf::BrainState(states) => {
                self.brain().is_some_and(|brain| states >> brain.bind().get_state() & 1 == 1).into()
            }
            Leaf::Actor(leaf) => self.run_actor_leaf(leaf).unwrap_or(Status::Failure),
        })
    }

    /// `None` if the leaf has been freed.
    fn call(&self, method: &str, arguments: &[Variant]) -> Result<Option<Variant>, String> {
        let Ok(mut node) = Gd::<Node>::try_from_instance_id(self.slot.id) else { return Ok(None) };
        let result = node.try_call(method, arguments);
        result
            .map(Some)
            .map_err(|_| format!("has no script with a {method}() that takes {} arguments", arguments.len()))
    }

    fn run_action(&self, is_fresh: bool) -> Result<Status, String> {
        let has_start =
            || Gd::<Node>::try_from_instance_id(self.slot.id).is_ok_and(|node| node.has_method("_start"));
        if is_fresh && has_start() {
            self.call("_start", &[])?;
        }
        let Some(result) = self.call("_tick", vslice![self.context.delta])? else {
            return Ok(Status::Failure);
        };
        let statuses = [Status::Success, Status::Failure, Status::Running];
        statuses.into_iter().find(|&status| result.try_to::<i64>().is_ok_and(|it| it == status as i64)).ok_or_else(|| {
            format!("returned {result} from _tick(), which must return SUCCESS, FAILURE or RUNNING, with no error and no await")
        })
    }

    /// False for a blackboard that is a constant.
    fn write(&self, key: &Variant, value: &Variant) -> bool {
        let mut blackboard = self.runner.blackboard.borrow_mut();
        let is_open = !blackboard.is_read_only();
        if is_open {
            blackboard.set(key, value);
        }
        is_open
    }

    fn brain(&self) -> Option<Gd<LoamBrain3D>> {
        let known = self.runner.brain.get().and_then(|id| Gd::try_from_instance_id(id).ok());
        let brain = known.or_else(|| LoamBrain3D::of(&*self.runner.node()?.get_parent()?))?;
        self.runner.brain.set(Some(brain.instance_id()));
        Some(brain)
    }

    fn target(&self, key: &StringName) -> Option<Target> {
        let mut value = self.runner.blackboard.borrow().get_or_nil(key);
        if value.is_nil() {
            value = match (key.to_string().as_str(), self.brain()) {
                (TARGET, Some(brain)) => brain.bind().get_seen_target().to_variant(),
                (LAST_SEEN, Some(brain)) => brain.bind().get_last_seen_position().to_variant(),
                (HOME, Some(brain)) => brain.bind().get_home().to_variant(),
                (HOME, None) => return self.runner.home.get().map(Target::Point),
                _ => return None,
            };
        }
        let id = match value.get_type() {
            VariantType::NODE_PATH => {
                self.runner.node()?.get_node_or_null(&value.to::<NodePath>())?.instance_id()
            }
            VariantType::OBJECT => value.try_to::<Gd<Node>>().ok()?.instance_id(),
            _ => return to_place(value.try_to_relaxed().ok()?).ok().map(Target::Point),
        };
        runtime::simulation(|sim| sim.find_target(&GodotScene, id.to_core())).map(Target::Node)
    }

    fn run_actor_leaf(&self, leaf: &ActorLeaf) -> Option<Status> {
        let body = self.runner.body().filter(|body| !body.is_dead())?;
        let transform = body.transform()?;
        let (position, forward) =
            (transform.translation.into(), -Vec3::from(transform.z_axis).normalize_or(Vec3::Z));
        let clearance = |target: &TargetInfo| body.ask(|sim, it| sim.clearance(it, target));
        let eye = body.middle(transform);
        match (&leaf.action, self.target(&leaf.key)) {
            (ActorAction::See(group, cone, mask), target) => {
                let wanted = match target {
                    _ if !group.is_empty() => Wanted::Group(group),
                    Some(Target::Node(target)) => Wanted::Entity(target.id),
                    _ => return None,
                };
                self.look(&body, View { eye, forward, cone: *cone, tracks: true }, wanted, *mask, leaf)
            }
            (&ActorAction::Move(way, distance, speed), Some(target)) => {
                let (goal, distance) = match target {
                    Target::Node(it) => (
                        Goal::Entity(it.id, if body.floats() { it.middle } else { it.origin }),
                        distance.max(clearance(&it)),
                    ),
                    Target::Point(point) => (Goal::Point(point), distance),
                };
                self.go(&body, position, goal, (way, distance, speed))
            }
            (
                ActorAction::Face,
                Some(Target::Node(TargetInfo { origin: point, .. }) | Target::Point(point)),
            ) => {
                self.runner.command.update(|command| Some(command.unwrap_or_default().facing(point)));
                let is_facing = turn_to_face(forward, point - position, 1.0, f32::INFINITY).abs() <= FACING;
                Some(if is_facing { Status::Success } else { Status::Running })
            }
            (&ActorAction::Attack(action, reach, damage), Some(Target::Node(target))) => {
                let is_in_reach = gap(position, target.origin) <= reach.max(clearance(&target));
                (is_in_reach
                    && body.try_action(
                        Attempt { action, target: target.id, power: damage },
                        eye,
                        self.context,
                    ))
                .then_some(())?;
                Gd::<Node>::try_from_instance_id(self.slot.id)
                    .ok()?
                    .emit_signal("acted", &[events::argument(target.id)]);
                Some(Status::Success)
            }
            _ => None,
        }
    }

    fn look(&self, body: &Body, view: View, wanted: Wanted, mask: u32, leaf: &ActorLeaf) -> Option<Status> {
        let mut search = leaf.search.get().unwrap_or_else(|| TargetSearch::new(body.ask(|_, it| it.phase)));
        if let Some(target) = body.look(&mut search, (view, wanted), mask, self.context) {
            self.write(&leaf.key.to_variant(), &events::argument(target.id));
            self.write(&LAST_SEEN.to_variant(), &target.origin.to_engine().to_variant());
        }
        leaf.search.set(Some(search));
        let seen = search.seen?;
        runtime::simulation(|sim| sim.find_target(&GodotScene, seen).filter(|_| !sim.entities.is_dead(seen)))
            .map(|_| Status::Success)
    }

    fn go(&self, body: &Body, position: Vec3, target: Goal, how: (Way, f32, Option<f32>)) -> Option<Status> {
        let ((way, distance, speed), point) = (how, target.point(position)?);
        let goal = match way {
            Way::Toward if gap(position, point) <= distance.max(0.05) => return Some(Status::Success),
            Way::Toward => match body.progress(target) {
                Some(progress) if progress.has_arrived => return Some(Status::Success),
                Some(progress) if progress.is_stranded => return None,
                _ => target,
            },
            Way::Away if gap(position, point) >= distance => return Some(Status::Success),
            Way::Away => Goal::AwayFrom(point),
            Way::Around => Goal::Point(roam(
                point,
                distance,
                body.floats(),
                body.ask(|sim, it| sim.seed_for(it.number)),
                self.context.now,
            )),
        };
        self.runner
            .command
            .update(|command| Some(MoveCommand { goal, speed, ..command.unwrap_or_default() }));
        Some(Status::Running)
    }
}
