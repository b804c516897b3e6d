//! A tree's `running_state`: the core's text, the blackboard's plain entries, and the paths of the nodes that it holds.

use std::rc::Rc;

use godot::prelude::*;

use super::Runner;
use super::runner::compile;
use crate::support::Scheduled;
use crate::support::convert::{ToEngine, path_between, to_place};

const NODES: &str = "nodes";
const VALUES: &str = "values";
pub const PATHS: &str = "paths";
const UNSAVED: &str = "unsaved";
const HOME: &str = "home";

const MAX_DEPTH: usize = 100;

/// Whether a value means the same in another run of the game. One that holds itself does not.
fn is_plain(value: &Variant, depth: usize) -> bool {
    let is_part_plain = |part: Variant| depth < MAX_DEPTH && is_plain(&part, depth + 1);
    match value.get_type() {
        VariantType::OBJECT | VariantType::CALLABLE | VariantType::SIGNAL | VariantType::RID => false,
        VariantType::ARRAY => value.to::<AnyArray>().iter_shared().all(is_part_plain),
        VariantType::DICTIONARY => value
            .to::<AnyDictionary>()
            .iter_shared()
            .all(|(key, value)| is_part_plain(key) && is_part_plain(value)),
        _ => true,
    }
}

pub fn save(runner: &Rc<Scheduled<Runner>>, tree: &Gd<Node>) -> VarDictionary {
    let (mut values, mut paths, mut unsaved) = (VarDictionary::new(), VarDictionary::new(), VarArray::new());
    for (key, value) in runner.blackboard.borrow().iter_shared().filter(|(key, _)| is_plain(key, 0)) {
        match value.try_to::<Gd<Node>>().ok().and_then(|node| path_between(tree, &node)) {
            Some(path) => paths.set(&key, &NodePath::from(&path)),
            _ if is_plain(&value, 0) => values.set(&key, &value),
            _ => unsaved.push(&key),
        }
    }
    let values = values.duplicate_deep();
    compile(runner);
    let (nodes, home) = runner.with(|it| (it.running_state(), it.home)).unwrap_or_default();
    let home = home.map_or(Variant::nil(), |home| home.to_engine().to_variant());
    vdict! { NODES => nodes, VALUES => &values, PATHS => &paths, UNSAVED => &unsaved, HOME => &home }
}

/// A path that leads to no node yet stays a path, which the built-in leaves follow. Entries that could not be
/// saved are left as they are.
pub fn restore(runner: &Rc<Scheduled<Runner>>, tree: &Node, state: &VarDictionary) -> Result<(), String> {
    let entries = |key| state.get_or_nil(key).try_to::<AnyDictionary>().ok();
    let nodes = state.get_or_nil(NODES).try_to::<String>().ok();
    let (Some(nodes), Some(values), Some(paths)) = (nodes, entries(VALUES), entries(PATHS)) else {
        return Err("the value is not a running_state from a behaviour tree".into());
    };
    let find = |path: &Variant| tree.get_node_or_null(&path.try_to::<NodePath>().ok()?);
    let mut held: Vec<_> = paths
        .iter_shared()
        .map(|(key, path)| (key, find(&path).map_or(path, |node| node.to_variant())))
        .collect();
    compile(runner);
    runner.with(|it| it.set_running_state(&nodes)).transpose().map_err(|error| error.to_string())?;
    // First, so that nothing which an interrupted action writes outlasts it.
    runner.settle();
    let mut blackboard = runner.blackboard.borrow().clone();
    if !blackboard.is_read_only() {
        let unsaved = state.get_or_nil(UNSAVED).try_to::<VarArray>().unwrap_or_default();
        let is_unsaved = |key: &Variant| unsaved.contains(key) || !is_plain(key, 0);
        held.extend(blackboard.iter_shared().filter(|(key, _)| is_unsaved(key)));
        blackboard.clear();
        values
            .duplicate_deep()
            .iter_shared()
            .chain(held)
            .for_each(|(key, value)| blackboard.set(&key, &value));
    }
    let home = state.get_or_nil(HOME).try_to().ok().and_then(|home| to_place(home).ok());
    runner.with(|it| it.home = home.or(it.home));
    Ok(())
}
