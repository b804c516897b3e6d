//! Compiles a tree's nodes for the core, and answers the requests of its ticks. A leaf's script may edit the tree, restart it or
//! free it, so nothing is borrowed while one runs.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::gameplay::ai::tree::{Answer, Leaf, MAX_DEPTH, MAX_NODES, Status, TreeComponent, TreeLayout};
use loam_core::sim::{Simulation, TreeRequest, TreeTick};

use super::blackboard::{Access, SharedBlackboard};
use super::node::{Part, branches_of};
use super::{keys, scripted};
use crate::nodes::ai::{AiTickContext, overrides};
use crate::support::convert::{ToCore, node_of};
use crate::support::ptrcall::{can_process, prefetch};
use crate::support::report::{call_script, name_of};
use crate::support::{GodotScene, Scheduled, ScheduledHandle, events, runtime};

const KEY_CHECK_TICKS: u16 = 300;

#[derive(Default)]
pub struct Runner {
    entity: EntityId,
    pub(super) is_manual: Cell<bool>,
    is_compiled: Cell<bool>,
    /// Whether any leaf uses the actor, and so may cast rays.
    has_actor_leaves: Cell<bool>,
    accesses: RefCell<Vec<Access>>,
    /// The keys that a leaf reads and nothing has yet written, each with that leaf.
    unseen_keys: RefCell<Vec<(String, EntityId)>>,
    /// Until those are next looked for.
    ticks_to_check: Cell<u16>,
    pub(super) blackboard: RefCell<VarDictionary>,
}

pub fn take_turn(runner: &Rc<Scheduled<Runner>>, context: &AiTickContext) {
    match (!runner.is_manual.get()).then(|| can_process(runner.entity)) {
        Some(true) => _ = tick(runner, context),
        Some(false) => runner.release_body(),
        None => {}
    }
}

pub(super) fn tick(runner: &Rc<Scheduled<Runner>>, context: &AiTickContext) -> Status {
    if !runner.is_compiled.get() && runner.with(|it| it.is_stopped()) == Some(false) {
        compile(runner);
    }
    match runner.ticks_to_check.get() {
        0 => runner.check_keys(),
        left => runner.ticks_to_check.set(left - 1),
    }
    if runner.has_actor_leaves.get() {
        context.prepare_rays();
    }
    let Some(mut request) = runner.advance(context, |sim, tick, blackboard| sim.start_tree(tick, blackboard))
    else {
        godot_error!("LoamBehaviorTree {}: tick() was called from inside its own tick.", runner.name());
        return Status::Failure;
    };
    let mut has_asked = false;
    loop {
        if let TreeRequest::Done(status) = request {
            // Only a script can have broken the tick off.
            has_asked.then(|| runner.interrupt_abandoned());
            return status;
        }
        let answer = runner.answer(request, context.delta);
        request = runner.advance(context, |sim, tick, blackboard| sim.resume_tree(tick, blackboard, answer));
        has_asked = true;
    }
}

/// Brings the core's tree up to date with the nodes, unless it is ticking.
pub(super) fn compile(runner: &Rc<Scheduled<Runner>>) {
    let is_due = !runner.is_compiled.get() && runner.with(|it| it.is_ticking()) == Some(false);
    let Some(root) = is_due.then(|| runner.node()).flatten() else { return };
    let (mut layout, mut accesses, mut has_actor_leaves) = (TreeLayout::default(), Vec::new(), false);
    let mut open: Vec<_> = branches_of(&root).take(1).map(|node| (node, None, 1, 1.0)).collect();
    let mut keys = Vec::new();
    while let Some((mut node, parent, depth, weight)) = open.pop() {
        if depth > MAX_DEPTH || accesses.len() == MAX_NODES {
            return runner
                .stop(&format!("has more than {MAX_NODES} nodes, or is more than {MAX_DEPTH} deep"), None);
        }
        node.dyn_bind_mut().link(Rc::downgrade(runner));
        let (part, id) = (node.dyn_bind().part(), node.instance_id().to_core());
        let children: Vec<_> = branches_of(&node).take(part.max_children()).collect();
        has_actor_leaves |= matches!(part, Part::Leaf(Leaf::Actor(_), _));
        keys.extend(part.key().filter(|(_, is_written)| !is_written).map(|(key, _)| (key, id)));
        let weights = if let Part::Random(weights) = &part { weights.clone() } else { Vec::new() };
        let (index, access) = match part {
            Part::Leaf(leaf, access) => (layout.leaf(id, leaf, parent), access),
            branch => (layout.branch(id, branch.kind(), parent), Access::None),
        };
        layout.set_weight(index, weight);
        let weight_of = |place: usize| weights.get(place).copied().unwrap_or(1.0);
        open.extend(
            children
                .into_iter()
                .enumerate()
                .rev()
                .map(|(place, child)| (child, Some(index), depth + 1, weight_of(place))),
        );
        accesses.push(access);
    }
    runner.is_compiled.set(true);
    runner.unseen_keys.replace(keys);
    runner.ticks_to_check.set(1);
    runner.has_actor_leaves.set(has_actor_leaves);
    let _old = runner.accesses.replace(accesses);
    runner.with(|it| it.set_layout(layout));
    runner.interrupt_abandoned();
}

fn interrupt(leaf: EntityId) {
    if let Some(node) = node_of::<Node>(leaf).filter(|node| node.has_method("_interrupt")) {
        call_script(node, "_interrupt", &[]);
    }
}

/// `None` if the leaf has been freed. An error is what is wrong with its script.
pub(super) fn call(leaf: EntityId, method: &str, arguments: &[Variant]) -> Result<Option<Variant>, String> {
    let result = node_of::<Node>(leaf).map(|mut node| node.try_call(method, arguments)).transpose();
    result.map_err(|_| format!("has no script with a {method}() that takes {} arguments", arguments.len()))
}

fn run_action(leaf: EntityId, is_fresh: bool, delta: f64) -> Result<Status, String> {
    if is_fresh && node_of::<Node>(leaf).is_some_and(|node| node.has_method("_start")) {
        call(leaf, "_start", &[])?;
    }
    to_status("_tick", call(leaf, "_tick", vslice![delta])?)
}

/// For what [`call`] gave.
pub(super) fn to_status(method: &str, result: Option<Variant>) -> Result<Status, String> {
    let Some(result) = result else { return Ok(Status::Failure) };
    let statuses = [Status::Success, Status::Failure, Status::Running];
    statuses.into_iter().find(|&status| result.try_to::<i64>().is_ok_and(|it| it == status as i64)).ok_or_else(|| {
        format!("returned {result} from {method}(), which must return SUCCESS, FAILURE or RUNNING, with no error and no await")
    })
}

impl Runner {
    pub(super) fn of(entity: EntityId) -> ScheduledHandle<Self> {
        ScheduledHandle::new(Self { entity, ..Self::default() })
    }

    /// `None` once its node has been freed.
    pub(super) fn with<R>(&self, work: impl FnOnce(&mut TreeComponent) -> R) -> Option<R> {
        runtime::simulation(|sim| sim.entities.trees.get_mut(self.entity).map(work))
    }

    pub fn warm(&self) {
        let accesses = self.accesses.borrow();
        prefetch(accesses.as_ptr(), accesses.len());
        self.with(|it| it.footprint().map(|(start, bytes)| prefetch(start, bytes)));
    }

    pub(super) fn note_edit(&self) {
        self.is_compiled.set(false);
    }

    pub(super) fn node(&self) -> Option<Gd<Node>> {
        node_of(self.entity)
    }

    pub(super) fn release_body(&self) {
        events::run(|sim, _| sim.release_tree(self.entity));
    }

    /// Follows a restart or a restore. During a tick, that waits for its end.
    pub(super) fn settle(&self) {
        if self.with(|it| it.is_ticking()) == Some(false) {
            self.interrupt_abandoned();
            self.release_body();
        }
    }

    pub(super) fn interrupt_abandoned(&self) {
        std::iter::from_fn(|| self.with(TreeComponent::take_interrupted)?).for_each(interrupt);
    }

    /// Warns once of each key that is misspelt. The first check follows the first tick, whose scripts may write keys.
    #[cold]
    fn check_keys(&self) {
        self.ticks_to_check.set(KEY_CHECK_TICKS);
        let (mut unseen, blackboard) = (self.unseen_keys.take(), self.blackboard.borrow().clone());
        unseen.retain(|(key, _)| !blackboard.contains_key(key.as_str()));
        if let Some(tree) = unseen.first().and_then(|_| self.node()) {
            let known = keys::with_entries(keys::written_below(&tree), &blackboard);
            unseen.retain(|(key, leaf)| {
                let advice = keys::advice(key, &known).zip(node_of::<Node>(*leaf));
                advice.inspect(|(advice, leaf)| godot_warn!("{}: {advice}", name_of(leaf))).is_none()
                    && !known.contains(key)
            });
        }
        self.unseen_keys.replace(unseen);
    }

    fn name(&self) -> String {
        self.node().map(|node| name_of(&node)).unwrap_or_default()
    }

    fn advance<R>(
        &self,
        context: &AiTickContext,
        work: impl FnOnce(&mut Simulation, TreeTick, &mut SharedBlackboard) -> R,
    ) -> R {
        let (tree, overwritten) = (self.entity, &mut Vec::new());
        let tick = TreeTick {
            scene: &GodotScene,
            tree,
            now: context.now,
            delta: context.delta,
            is_budgeted: !context.is_manual,
        };
        events::run(|sim, _| {
            let (entries, accesses) = (&mut *self.blackboard.borrow_mut(), &self.accesses.borrow());
            work(sim, tick, &mut SharedBlackboard { tree, entries, accesses, overwritten })
        })
    }

    fn answer(&self, request: TreeRequest, delta: f64) -> Answer {
        let (leaf, result) = match request {
            TreeRequest::Ask { branch, question } => (branch, scripted::ask(branch, question)),
            TreeRequest::CanSee { body, target } => {
                return Answer::Status(overrides::can_see(body, target).into());
            }
            TreeRequest::TryAction { body, attempt } => {
                return Answer::Status(overrides::try_action(body, attempt).into());
            }
            TreeRequest::Events | TreeRequest::Done(_) => return Status::Success.into(),
            TreeRequest::Action { leaf, is_fresh } => {
                (leaf, run_action(leaf, is_fresh, delta).map(Answer::Status))
            }
            TreeRequest::Check { leaf } => (
                leaf,
                call(leaf, "_check", &[])
                    .map(|it| Answer::Status(it.is_some_and(|it| it.booleanize()).into())),
            ),
            TreeRequest::Interrupt { leaf } => {
                interrupt(leaf);
                (leaf, Ok(Status::Success.into()))
            }
        };
        let is_going = |node: Gd<Node>| node.is_queued_for_deletion();
        if self.node().is_some_and(|node| node.get_parent().is_some_and(is_going) || is_going(node)) {
            self.with(TreeComponent::stop);
        }
        result.unwrap_or_else(|fault| {
            self.stop(&fault, Some(leaf));
            Status::Failure.into()
        })
    }

    fn stop(&self, fault: &str, leaf: Option<EntityId>) {
        if self.with(TreeComponent::stop) == Some(true) {
            let culprit = leaf.and_then(node_of::<Node>).map_or("it".into(), |it| {
                format!(
                    "its {} '{}'",
                    if branches_of(&it).next().is_some() { "node" } else { "leaf" },
                    it.get_name()
                )
            });
            godot_error!("LoamBehaviorTree {} has stopped, because {culprit} {fault}.", self.name());
        }
    }
}
