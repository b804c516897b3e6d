//! Behaviour trees. The nodes only describe a tree: it is compiled into the core's, and again after any edit.

mod actor_leaves;
mod blackboard;
mod branches;
mod describing;
mod keys;
mod leaves;
mod node;
mod report;
mod runner;
mod saving;
mod scripted;
mod subtree;

use std::rc::Rc;

use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use loam_core::gameplay::ai::tree::{Status, TreeComponent};
use loam_core::sim::Part;

pub(super) use self::runner::{Runner, take_turn};
use super::AiTickContext;
use crate::support::Component;
use crate::support::convert::{ToCore, lineage};
use crate::support::report::{name_of, warnings};
use crate::support::state::Stateful;
use crate::support::values::{decode, encode};
use crate::support::{Operation, Scheduled, ScheduledHandle, TickScheduler, events, runtime};

/// The status constants that behaviour tree nodes return.
///
/// This class only holds constants. The nodes themselves extend `Node`, so `is LoamBTNode` is never true.
#[derive(GodotClass)]
#[class(no_init, tool, base = Node)]
pub struct LoamBTNode {}

#[godot_api]
impl LoamBTNode {
    /// The node has finished and succeeded.
    #[constant]
    const SUCCESS: i32 = Status::Success as i32;
    /// The node has finished and failed.
    #[constant]
    const FAILURE: i32 = Status::Failure as i32;
    /// The node has not finished, and needs another tick.
    #[constant]
    const RUNNING: i32 = Status::Running as i32;
}

/// Runs a behaviour tree for AI with your own logic. Its one child is the root, and its parent is the actor.
///
/// When the tree finishes, the next tick starts it again. Waits and cooldowns are measured on `LoamClock`.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct LoamBehaviorTree {
    /// If true, the tree ticks on each physics tick while the clock runs, before any `_physics_process`.
    #[export]
    #[var(get = is_auto_ticking, set)]
    auto_tick: PhantomVar<bool>,
    /// The data that the tree's nodes share, by name. Trees that are given the same dictionary share it.
    #[export]
    #[var(get, set)]
    blackboard: PhantomVar<VarDictionary>,
    /// The running nodes, the timers and a copy of the blackboard, as plain data for a save. Setting it resumes from
    /// that state. A state from a tree with a different structure logs an error and changes nothing.
    #[var(get, set, usage_flags = [NONE])]
    running_state: PhantomVar<VarDictionary>,

    #[init(val = Runner::of(base.to_init_gd().instance_id_unchecked().to_core()))]
    runner: ScheduledHandle<Runner>,
    #[init(val = Component::new(&base, |entities| &mut entities.trees))]
    component: Component<TreeComponent>,
    base: Base<Node>,
}

#[godot_api]
impl INode for LoamBehaviorTree {
    fn on_notification(&mut self, what: NodeNotification) {
        let (runner, entity) = (self.runner.clone(), self.component.entity());
        match what {
            NodeNotification::ENTER_TREE => {
                TickScheduler::join(&runner);
                runtime::simulation(|sim| sim.set_tree_enabled(entity, true));
            }
            NodeNotification::EXIT_TREE => {
                runner.leave();
                let _released = self.base_mut();
                events::run(|sim, _| sim.set_tree_enabled(entity, false));
                runner.settle();
            }
            NodeNotification::CHILD_ORDER_CHANGED => {
                runner.note_edit();
                self.base_mut().update_configuration_warnings();
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let count = node::branches_of(&self.base()).count();
        warnings([
            (
                count == 0,
                "This behaviour tree is empty. Add a LoamBTSelector, a LoamBTSequence or another LoamBT node as a child.",
            ),
            (
                count > 1,
                "Only the first child runs. Put the children under a LoamBTSelector or a LoamBTSequence.",
            ),
        ])
    }
}

#[godot_api]
impl LoamBehaviorTree {
    /// Runs the tree once, and returns one of the `LoamBTNode` statuses. `delta` is passed to the actions.
    #[func(gd_self)]
    fn tick(this: Gd<Self>, delta: f64) -> i64 {
        if !(0.0..f64::INFINITY).contains(&delta) {
            godot_error!("LoamBehaviorTree.tick needs a finite delta of 0 or more, not {delta}.");
            return Status::Failure as i64;
        }
        let _operation = Operation::begin();
        runner::tick(&Self::runner(&this), &AiTickContext::manual(delta)) as i64
    }

    /// Interrupts the running nodes, so that the next tick starts from the beginning. It also restarts a stopped tree.
    #[func(gd_self)]
    fn restart(this: Gd<Self>) {
        let runner = Self::runner(&this);
        runner.with(TreeComponent::restart);
        runner.settle();
    }

    /// Returns true if the tree stopped because an action had an error or freed the actor. Ticks then do nothing until
    /// `restart()`.
    #[func]
    fn is_stopped(&self) -> bool {
        self.component.with(|it| it.is_stopped())
    }

    /// Returns the status that `node` returned on the latest tick, or 0 if it did not run or was interrupted.
    #[func]
    fn get_status(&self, node: Gd<Node>) -> i64 {
        self.component.with(|it| it.status_of(node.instance_id().to_core())).map_or(0, |status| status as i64)
    }

    #[func]
    fn is_auto_ticking(&self) -> bool {
        !self.runner.is_manual.get()
    }

    #[func]
    fn set_auto_tick(&mut self, enabled: bool) {
        let (runner, _released) = (self.runner.clone(), self.base_mut());
        if !runner.is_manual.replace(!enabled) && !enabled {
            runner.release_body();
        }
    }

    #[func]
    fn get_blackboard(&self) -> VarDictionary {
        self.runner.blackboard.borrow().clone()
    }

    #[func]
    fn set_blackboard(&mut self, blackboard: VarDictionary) {
        self.runner.blackboard.replace(blackboard);
    }

    #[func]
    fn get_running_state(&self) -> VarDictionary {
        saving::save(&self.runner, &self.to_gd().upcast())
    }

    #[func]
    fn set_running_state(&mut self, state: VarDictionary) {
        let (runner, node) = (self.runner.clone(), self.base_mut());

        if let Err(reason) = saving::restore(&runner, &node, &state) {
            godot_error!(
                "LoamBehaviorTree {}: cannot restore this running_state, because {reason}.",
                name_of(&node)
            );
        }
    }
}

impl LoamBehaviorTree {
    /// Nothing stays borrowed, since what the runner does may free this node.
    fn runner(this: &Gd<Self>) -> Rc<Scheduled<Runner>> {
        this.bind().runner.clone()
    }

    /// The tree that a node is part of.
    fn above(node: &Node) -> Option<Gd<Self>> {
        lineage(node.get_parent()).find_map(|node| node.try_cast().ok())
    }
}

fn running_state(part: &Part) -> Option<VarDictionary> {
    let Part::Tree(state) = part else { return None };
    decode(state)?.try_to().ok()
}

impl Stateful for LoamBehaviorTree {
    const NEEDS_CHILDREN: bool = true;

    fn save(this: &Gd<Self>) -> Result<Option<Part>, String> {
        Ok(Some(Part::Tree(encode(&this.bind().get_running_state().to_variant())?)))
    }

    fn restore(mut this: Gd<Self>, part: &Part, _: bool) -> Option<()> {
        running_state(part).map(|state| this.bind_mut().set_running_state(state))
    }

    fn references(part: &Part) -> Vec<String> {
        let paths = running_state(part)
            .and_then(|state| state.get_or_nil(saving::PATHS).try_to::<AnyDictionary>().ok());
        paths.iter().flat_map(|paths| paths.iter_shared()).map(|(_, path)| path.to_string()).collect()
    }
}
