//! Compiles a tree's nodes and ticks the result. A leaf's script may edit the tree, restart it or free it, so nothing is
//! borrowed while a leaf runs, and what such a script asks for waits until it has returned.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glam::Vec3;
use godot::prelude::*;
use loam_core::gameplay::ai::tree::{MAX_DEPTH, MAX_NODES, Status, Step, Tree};
use loam_core::gameplay::ai::{MoveCommand, Priority};
use rustc_hash::FxHashMap;

use super::leaf::{Leaf, Slot, Turn};
use super::node::{Part, branches_of};

use crate::nodes::ai::{AiTickContext, Body};
use crate::support::Scheduled;
use crate::support::convert::{ToCore, alive};
use crate::support::ptrcall::{can_process, prefetch};
use crate::support::report::{call_script, name_of};

/// What cuts a tick short.
enum Break {
    Restart,
    /// To this state, which has been checked.
    Restore(String),
}

#[derive(Default)]
pub struct Runner {
    pub(super) is_manual: Cell<bool>,
    is_compiled: Cell<bool>,
    is_stopped: Cell<bool>,
    is_ticking: Cell<bool>,
    /// While it is in the scene tree.
    inside: RefCell<Option<Gd<Node>>>,
    pub(super) tree: RefCell<Tree>,
    slots: RefCell<Rc<[Slot]>>,
    pub(super) blackboard: RefCell<VarDictionary>,
    /// The leaf that is being run.
    current: Cell<Option<usize>>,
    request: RefCell<Option<Break>>,
    /// What this tick's leaves have asked of the body.
    pub(super) command: Cell<Option<MoveCommand>>,
    body: RefCell<Option<Rc<Body>>>,
    pub(super) owner: Cell<Option<InstanceId>>,
    pub(super) brain: Cell<Option<InstanceId>>,
    /// Where the actor was on its first tick.
    pub(super) home: Cell<Option<Vec3>>,
}

pub fn take_turn(runner: &Rc<Scheduled<Runner>>, context: &AiTickContext) {
    match runner.owner.get().filter(|_| !runner.is_manual.get()) {
        Some(node) if can_process(node.to_core()) => _ = tick(runner, context),
        Some(_) => runner.release_body(),
        None => {}
    }
}

pub(super) fn tick(runner: &Rc<Scheduled<Runner>>, context: &AiTickContext) -> Status {
    if runner.is_stopped.get() {
        return Status::Failure;
    }
    if runner.is_ticking.replace(true) {
        godot_error!("LoamBehaviorTree {}: tick() was called from inside its own tick.", runner.name());
        return Status::Failure;
    }
    compile(runner);
    let status = runner.walk(context);
    let command = runner.command.take().filter(|_| status == Status::Running && !runner.is_broken_off());
    runner.is_ticking.set(false);
    runner.settle();
    match command.and_then(|command| Some((command, runner.body()?))) {
        Some((command, body)) => drop(body.control(command, context)),
        None => runner.release_body(),
    }
    status
}

/// Brings the core's tree up to date with the nodes. What still runs, runs on.
pub(super) fn compile(runner: &Rc<Scheduled<Runner>>) {
    let Some(root) = (!runner.is_compiled.replace(true)).then(|| runner.node()).flatten() else { return };
    let (mut tree, mut slots) = (Tree::default(), Vec::new());
    let mut open: Vec<_> = branches_of(&root).take(1).map(|node| (node, None, 1)).collect();
    while let Some((mut node, parent, depth)) = open.pop() {
        if depth > MAX_DEPTH || slots.len() == MAX_NODES {
            runner.stop(&format!("has more than {MAX_NODES} nodes, or is more than {MAX_DEPTH} deep"), None);
            return runner.is_compiled.set(false);
        }
        node.dyn_bind_mut().link(Rc::downgrade(runner));
        let part = node.dyn_bind().part();
        let index = tree.push(part.kind(), parent);
        let children: Vec<_> = branches_of(&node).take(part.kind().max_children()).collect();
        open.extend(children.into_iter().rev().map(|child| (child, Some(index), depth + 1)));
        let leaf = if let Part::Leaf(leaf) = part { Some(leaf) } else { None };
        slots.push(Slot { id: node.instance_id(), leaf });
    }
    let old_slots = runner.slots.replace(slots.into());
    let indices: FxHashMap<_, _> =
        old_slots.iter().enumerate().map(|(index, slot)| (slot.id, index)).collect();
    let sources: Vec<_> = runner.slots.borrow().iter().map(|slot| indices.get(&slot.id).copied()).collect();
    let mut old = runner.tree.take();
    tree.inherit(&mut old, &sources);
    runner.tree.replace(tree);
    std::iter::from_fn(|| old.take_abandoned()).for_each(|index| interrupt(&old_slots[index]));
    runner.interrupt_abandoned();
}

fn interrupt(slot: &Slot) {
    let node =
        Gd::<Node>::try_from_instance_id(slot.id).ok().filter(|_| matches!(slot.leaf, Some(Leaf::Action)));
    if let Some(node) = node.filter(|node| node.has_method("_interrupt")) {
        call_script(node, "_interrupt", &[]);
    }
}

impl Runner {
    pub(super) fn enter(&self, node: &Gd<Node>) {
        self.owner.set(Some(node.instance_id()));
        self.inside.replace(Some(node.clone()));
    }

    pub(super) fn exit(&self) {
        self.inside.take();
        self.brain.take();
        self.ask(Break::Restart);
        self.body.take().inspect(|body| body.release());
    }

    pub fn warm(&self) {
        let (slots, (start, bytes)) = (self.slots.borrow(), self.tree.borrow().footprint());
        prefetch(start, bytes);
        prefetch(slots.as_ptr(), slots.len());
    }

    pub(super) fn note_edit(&self) {
        self.is_compiled.set(false);
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.is_stopped.get()
    }

    pub(super) fn is_ticking(&self) -> bool {
        self.is_ticking.get()
    }

    pub(super) fn restart(&self) {
        self.is_stopped.set(false);
        self.ask(Break::Restart);
    }

    /// For a state that fits the tree.
    pub(super) fn restore(&self, state: String) {
        self.is_stopped.set(false);
        self.ask(Break::Restore(state));
    }

    /// For a node that leaves the scene tree.
    pub(super) fn abandon(&self, id: InstanceId) {
        let index = self.index_of(id).filter(|&index| self.slots.borrow()[index].leaf.is_some());
        if let Some(index) = index.filter(|&index| self.current.get() != Some(index)) {
            self.tree.borrow_mut().halt(index);
            self.interrupt_abandoned();
        }
    }

    pub(super) fn status_of(&self, id: InstanceId) -> Option<Status> {
        self.tree.borrow().status_of(self.index_of(id)?)
    }

    pub(super) fn node(&self) -> Option<Gd<Node>> {
        Gd::try_from_instance_id(self.owner.get()?).ok()
    }

    /// `None` outside the scene tree, or if the actor is no `Node3D`.
    pub(super) fn body(&self) -> Option<Rc<Body>> {
        let mut body = self.body.borrow_mut();
        if body.is_none() {
            let node = alive(self.inside.borrow().as_ref()?)?;
            *body = Body::of(&node, Priority::Tree);
            self.home.set(self.home.get().or(Some(body.as_ref()?.transform()?.translation.into())));
        }
        body.clone()
    }

    fn index_of(&self, id: InstanceId) -> Option<usize> {
        self.slots.borrow().iter().position(|slot| slot.id == id)
    }

    fn name(&self) -> String {
        self.node().map(|node| name_of(&node)).unwrap_or_default()
    }

    pub(super) fn release_body(&self) {
        let body = self.body.borrow().clone();
        body.inspect(|body| body.release());
    }

    fn ask(&self, request: Break) {
        self.request.replace(Some(request));
        if !self.is_ticking.get() {
            self.settle();
            self.release_body();
        }
    }

    fn is_broken_off(&self) -> bool {
        self.is_stopped.get() || self.request.borrow().is_some()
    }

    /// Does what was asked for, between ticks.
    fn settle(&self) {
        match self.request.take() {
            Some(Break::Restore(state)) => drop(self.tree.borrow_mut().restore(&state)),
            None if !self.is_stopped.get() => return,
            _ => self.tree.borrow_mut().halt_all(),
        }
        self.interrupt_abandoned();
    }

    /// Whether there were any.
    fn interrupt_abandoned(&self) -> bool {
        let next =
            || self.tree.borrow_mut().take_abandoned().map(|index| (self.slots.borrow().clone(), index));
        std::iter::from_fn(next).map(|(slots, index)| interrupt(&slots[index])).count() > 0
    }

    fn stop(&self, fault: &str, leaf: Option<InstanceId>) {
        if self.is_stopped.replace(true) {
            return;
        }
        let leaf = leaf.and_then(|id| Gd::<Node>::try_from_instance_id(id).ok());
        let culprit = leaf.map_or("it".into(), |leaf| format!("its leaf '{}'", leaf.get_name()));
        godot_error!("LoamBehaviorTree {} has stopped, because {culprit} {fault}.", self.name());
    }

    /// For after a script has run.
    fn stop_if_freed(&self) {
        let is_going = |node: Gd<Node>| node.is_queued_for_deletion();
        if self.node().is_none_or(|node| node.get_parent().is_some_and(is_going) || is_going(node)) {
            self.is_stopped.set(true);
        }
    }

    fn walk(&self, context: &AiTickContext) -> Status {
        if self.is_broken_off() {
            return Status::Failure;
        }
        let slots = self.slots.borrow().clone();
        let mut step = self.tree.borrow_mut().start(context.now);
        loop {
            if self.interrupt_abandoned() {
                self.stop_if_freed();
            }
            let (index, is_fresh) = match step {
                Step::Done(status) => return status,
                Step::Leaf { .. } if self.is_broken_off() => return Status::Failure,
                Step::Leaf { index, is_fresh } => (index, is_fresh),
            };
            let status = self.run_leaf(&slots[index], index, is_fresh, context);
            if self.is_broken_off() {
                self.tree.borrow_mut().conclude(index, status);
                return Status::Failure;
            }
            step = self.tree.borrow_mut().answer(index, status);
        }
    }

    fn run_leaf(&self, slot: &Slot, index: usize, is_fresh: bool, context: &AiTickContext) -> Status {
        let Some(leaf) = &slot.leaf else { return Status::Failure };
        self.current.set(Some(index));
        let result = Turn { runner: self, slot, context }.run(leaf, is_fresh);
        self.current.set(None);
        if matches!(leaf, Leaf::Action | Leaf::Check) {
            self.stop_if_freed();
        }
        result.unwrap_or_else(|fault| {
            self.stop(&fault, Some(slot.id));
            Status::Failure
        })
    }
}
