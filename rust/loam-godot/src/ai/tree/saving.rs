//! A tree's `running_state`: the core's text, the blackboard's plain entries, and the paths of the nodes that it holds.

use std::rc::Rc;

use godot::prelude::*;

use super::Runner;
use super::runner::compile;
use crate::convert::{ToEngine, to_place};
use crate::runtime::Seat;

const NODES: &str = "nodes";
const VALUES: &str = "values";
const PATHS: &str = "paths";
const HOME: &str = "home";

fn bring_up_to_date(runner: &Rc<Seat<Runner>>) {
    if !runner.is_ticking() {
        compile(runner);
    }
}

pub fn save(runner: &Rc<Seat<Runner>>, tree: &Node) -> VarDictionary {
    let (mut values, mut paths) = (VarDictionary::new(), VarDictionary::new());
    for (key, value) in runner.blackboard.borrow().duplicate_deep().iter_shared() {
        match value.try_to::<Gd<Node>>() {
            Ok(node) if node.is_inside_tree() && tree.is_inside_tree() => {
                paths.set(&key, &tree.get_path_to(&node))
            }
            _ if value.get_type() == VariantType::OBJECT => {}
            _ => values.set(&key, &value),
        }
    }
    bring_up_to_date(runner);
    let home = runner.home.get().map_or(Variant::nil(), |home| home.to_engine().to_variant());
    vdict! { NODES => runner.tree.borrow().save(), VALUES => &values, PATHS => &paths, HOME => &home }
}

/// A path that leads to no node yet stays a path, which the built-in leaves follow.
pub fn restore(runner: &Rc<Seat<Runner>>, tree: &Node, state: &VarDictionary) -> Result<(), String> {
    let entries = |key| state.get_or_nil(key).try_to::<AnyDictionary>().ok();
    let nodes = state.get_or_nil(NODES).try_to::<String>().ok();
    let (Some(nodes), Some(values), Some(paths)) = (nodes, entries(VALUES), entries(PATHS)) else {
        return Err("it is not a running state that a tree gave".into());
    };
    let find = |path: &Variant| tree.get_node_or_null(&path.try_to::<NodePath>().ok()?);
    let held: Vec<_> = paths
        .iter_shared()
        .map(|(key, path)| (key, find(&path).map_or(path, |node| node.to_variant())))
        .collect();
    bring_up_to_date(runner);
    runner.tree.borrow().clone().restore(&nodes).map_err(|error| error.to_string())?;
    let mut blackboard = runner.blackboard.borrow().clone();
    if !blackboard.is_read_only() {
        blackboard.clear();
        values
            .duplicate_deep()
            .iter_shared()
            .chain(held)
            .for_each(|(key, value)| blackboard.set(&key, &value));
    }
    runner
        .home
        .set(state.get_or_nil(HOME).try_to().ok().and_then(|home| to_place(home).ok()).or(runner.home.get()));
    runner.restore(nodes);
    Ok(())
}
