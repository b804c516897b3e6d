//! The branches that a script runs.

use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::gameplay::ai::tree::{Answer, Kind, Question, Status};

use super::leaves::{actor_of, blackboard_of};
use super::node::{Part, TreeNode, branches_of, tree_node};
use super::runner::{call, to_status};
use crate::support::convert::node_of;

tree_node! {
    /// A behaviour tree node with one child, whose rule is your script. Define `_can_run()`, `_decorate(status)` or both.
    LoamBTDecorator {}
    |_| Part::Rule(Kind::Decorator),
    ;

    /// The same as `LoamBTNode.SUCCESS`.
    #[constant]
    const SUCCESS: i32 = Status::Success as i32;
    /// The same as `LoamBTNode.FAILURE`.
    #[constant]
    const FAILURE: i32 = Status::Failure as i32;
    /// The same as `LoamBTNode.RUNNING`.
    #[constant]
    const RUNNING: i32 = Status::Running as i32;

    /// Override this to guard the child. It is called on every tick, before the child. If it returns false, the child is
    /// interrupted and this node fails.
    #[func(virtual, gd_self)]
    #[allow(dead_code, unused_variables, reason = "it declares the method for the editor")]
    fn can_run(this: Gd<Self>) -> bool {
        true
    }

    /// Override this to turn the child's `status` into this node's. Both are `LoamBTNode` statuses. Finishing interrupts a
    /// running child, and `RUNNING` runs a finished child again on the next tick.
    #[func(virtual, gd_self)]
    #[allow(dead_code, unused_variables, reason = "it declares the method for the editor")]
    fn decorate(this: Gd<Self>, status: i64) -> i64 {
        status
    }

    /// Returns the actor, which is the behaviour tree's parent.
    #[func]
    fn get_actor(&self) -> Option<Gd<Node>> {
        actor_of(&self.base())
    }

    /// Returns the behaviour tree's `blackboard`.
    #[func]
    fn get_blackboard(&self) -> VarDictionary {
        blackboard_of(&self.base())
    }
}

tree_node! {
    /// A behaviour tree node with any number of children, whose script chooses which runs next. Define
    /// `_next_child(previous, status)`.
    LoamBTComposite {}
    |_| Part::Rule(Kind::Composite),
    ;

    /// For `_next_child()`: the composite succeeds.
    #[constant]
    const SUCCEED: i32 = -1;
    /// For `_next_child()`: the composite fails.
    #[constant]
    const FAIL: i32 = -2;

    /// Override this to return the index of the child to run, or `SUCCEED` or `FAIL`. It is called at the start of a run, with
    /// -1 and 0, and whenever a child finishes, with that child's index and status. A child runs at most once per tick.
    #[func(virtual, gd_self)]
    #[allow(dead_code, unused_variables, reason = "it declares the method for the editor")]
    fn next_child(this: Gd<Self>, previous: i64, status: i64) -> i64 {
        0
    }

    /// Returns the actor, which is the behaviour tree's parent.
    #[func]
    fn get_actor(&self) -> Option<Gd<Node>> {
        actor_of(&self.base())
    }

    /// Returns the behaviour tree's `blackboard`.
    #[func]
    fn get_blackboard(&self) -> VarDictionary {
        blackboard_of(&self.base())
    }
}

/// An error is what is wrong with the branch's script.
pub fn ask(branch: EntityId, question: Question) -> Result<Answer, String> {
    let Some(node) = node_of::<Node>(branch) else { return Ok(Status::Failure.into()) };
    let defines = |method| node.get_script().is_some() && node.has_method(method);
    let status = match question {
        Question::CanRun if defines("_can_run") => {
            call(branch, "_can_run", &[])?.is_some_and(|it| it.booleanize()).into()
        }
        Question::CanRun => Status::Success,
        Question::Decorate(status) if defines("_decorate") => {
            to_status("_decorate", call(branch, "_decorate", vslice![status as i64])?)?
        }
        Question::Decorate(status) => status,
        Question::NextChild(last) => return next_child(branch, last, branches_of(&node).count()),
    };
    Ok(status.into())
}

fn next_child(branch: EntityId, last: Option<(usize, Status)>, count: usize) -> Result<Answer, String> {
    let (previous, status) = last.map_or((-1, 0), |(place, status)| (place as i64, status as i64));
    let Some(result) = call(branch, "_next_child", vslice![previous, status])? else {
        return Ok(Status::Failure.into());
    };
    match result.try_to::<i32>() {
        Ok(LoamBTComposite::SUCCEED) => Ok(Status::Success.into()),
        Ok(LoamBTComposite::FAIL) => Ok(Status::Failure.into()),
        Ok(place) if (place as usize) < count => Ok(Answer::Child(place as usize)),
        _ => Err(format!(
            "returned {result} from _next_child(), which must return SUCCEED, FAIL or an index below {count}"
        )),
    }
}
