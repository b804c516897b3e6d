//! Ticks behaviour trees. A tick runs until it needs its host, returns a [`TreeRequest`], and goes on from the answer.
//!
//! Either call may leave events, which the host handles before the request.

mod leaves;

use self::leaves::Turn;
use super::{Attempt, Scene, Simulation};
use crate::base::EntityId;
use crate::gameplay::ai::tree::{Answer, Blackboard, Phase, Question, Status, Step, TreeComponent};

/// What is the same through one tick of one tree.
#[derive(Clone, Copy)]
pub struct TreeTick<'a> {
    pub scene: &'a dyn Scene,
    pub tree: EntityId,
    /// In seconds at the clock's normal speed.
    pub now: f64,
    pub delta: f64,
    /// Whether its looks share the tick's rays. Otherwise it looks at once.
    pub is_budgeted: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum TreeRequest {
    /// Runs a leaf's script. The answer is its status.
    Action {
        leaf: EntityId,
        is_fresh: bool,
    },
    Check {
        leaf: EntityId,
    },
    /// Asks a scripted decorator or composite.
    Ask {
        branch: EntityId,
        question: Question,
    },
    /// Calls a body's override. The answer is success for yes.
    CanSee {
        body: EntityId,
        target: EntityId,
    },
    TryAction {
        body: EntityId,
        attempt: Attempt,
    },
    /// Tells an action that it no longer runs. The answer to this and the next is success.
    Interrupt {
        leaf: EntityId,
    },
    /// Only the events are to be handled.
    Events,
    /// The tick is over, and needs no answer.
    Done(Status),
}

impl Simulation {
    /// A tree controls its parent in the scene while it is enabled. Trees tick in the order in which they were enabled.
    pub fn set_tree_enabled(&mut self, entity: EntityId, is_enabled: bool) {
        if is_enabled {
            self.entities.trees.move_to_end(entity).is_enabled = true;
        } else if let Some(tree) = self.entities.trees.get_mut(entity) {
            tree.is_enabled = false;
            tree.halt();
            tree.controller.take().into_iter().for_each(|mut it| self.drop_controller(&mut it));
        }
    }

    /// Lets go of a tree's body, if it has that.
    pub fn release_tree(&mut self, entity: EntityId) {
        self.with_tree(entity, |sim, tree| tree.controller.as_mut().map(|it| sim.release(it)));
    }

    /// `None` if it is ticking already.
    pub fn start_tree(&mut self, tick: TreeTick, blackboard: &mut impl Blackboard) -> Option<TreeRequest> {
        let start = |sim: &mut Self, tree: &mut TreeComponent| {
            if tree.is_stopped() {
                return Some(TreeRequest::Done(Status::Failure));
            }
            (!tree.is_ticking()).then(|| {
                if tree.is_random {
                    tree.tree.seed = sim.draw_seed();
                }
                tree.phase = Phase::Walking(tree.tree.start(tick.now));
                sim.walk_tree(tick, tree, blackboard)
            })
        };
        self.with_tree(tick.tree, start)?
    }

    pub fn resume_tree(
        &mut self,
        tick: TreeTick,
        blackboard: &mut impl Blackboard,
        answer: Answer,
    ) -> TreeRequest {
        let resume = |sim: &mut Self, tree: &mut TreeComponent| {
            match tree.phase {
                Phase::Waiting(index, target) => {
                    let answer = if let Answer::Status(status) = answer { status } else { Status::Failure };
                    let status = Turn { sim, tick, tree, blackboard, index }.finish(target, answer);
                    conclude(tree, index, status);
                }
                Phase::Asking(index, question) if !tree.is_broken_off() => {
                    tree.phase = Phase::Walking(tree.tree.reply(index, question, answer));
                }
                _ => {}
            }
            if sim.events.is_empty() { sim.walk_tree(tick, tree, blackboard) } else { TreeRequest::Events }
        };
        self.with_tree(tick.tree, resume).unwrap_or(TreeRequest::Done(Status::Failure))
    }

    fn with_tree<R>(
        &mut self,
        entity: EntityId,
        work: impl FnOnce(&mut Self, &mut TreeComponent) -> R,
    ) -> Option<R> {
        let mut trees = std::mem::take(&mut self.entities.trees);
        let result = trees.get_mut(entity).map(|tree| work(self, tree));
        self.entities.trees = trees;
        result
    }

    fn walk_tree(
        &mut self,
        tick: TreeTick,
        tree: &mut TreeComponent,
        blackboard: &mut impl Blackboard,
    ) -> TreeRequest {
        loop {
            if let Some(leaf) = tree.take_interrupted() {
                return TreeRequest::Interrupt { leaf };
            }
            let (index, is_fresh) = match tree.phase {
                Phase::Walking(Step::Done(status)) => return self.end_tick(tick, tree, status),
                Phase::Walking(Step::Leaf { index, is_fresh }) if !tree.is_broken_off() => (index, is_fresh),
                Phase::Walking(Step::Ask(index, question)) if !tree.is_broken_off() => {
                    tree.phase = Phase::Asking(index, question);
                    return TreeRequest::Ask { branch: tree.slots[index].node, question };
                }
                _ => return self.end_tick(tick, tree, Status::Failure),
            };
            match (Turn { sim: self, tick, tree, blackboard, index }).start(is_fresh) {
                Ok(status) => conclude(tree, index, status),
                Err((request, target)) => {
                    tree.phase = Phase::Waiting(index, target);
                    return request;
                }
            }
        }
    }

    /// A tick that was broken off may leave actions for the host to [interrupt](TreeComponent::take_interrupted).
    fn end_tick(&mut self, tick: TreeTick, tree: &mut TreeComponent, status: Status) -> TreeRequest {
        let is_going = status == Status::Running && !tree.is_broken_off();
        let command = tree.command.take().filter(|_| is_going);
        tree.phase = Phase::Idle;
        tree.settle();
        match (tree.controller.as_mut(), command) {
            (Some(controller), Some(command)) => {
                _ = self.control(tick.scene, controller, command, tick.delta)
            }
            (Some(controller), None) => self.release(controller),
            (None, _) => {}
        }
        TreeRequest::Done(status)
    }
}

fn conclude(tree: &mut TreeComponent, index: usize, status: Status) {
    tree.phase = Phase::Walking(if tree.is_broken_off() {
        tree.tree.conclude(index, status);
        Step::Done(Status::Failure)
    } else {
        tree.tree.answer(index, status)
    });
}
