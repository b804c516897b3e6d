//! Paths between nodes that hold from one run to the next.
//!
//! A name that Godot has given, such as `@Node3D@7`, differs from run to run, so such a node goes by a label instead.

use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::convert::lineage;
use super::runtime;
use super::state::given_name;

#[derive(Default)]
pub struct Labels {
    /// Each with the name and the parent that it was given for.
    pub of_nodes: FxHashMap<InstanceId, (String, InstanceId, String)>,
    /// By parent.
    pub nodes: FxHashMap<(InstanceId, String), InstanceId>,
    /// How many numbers each parent has given to each class.
    pub counts: FxHashMap<(InstanceId, String), u32>,
}

pub fn is_unnamed(name: &str) -> bool {
    name.starts_with('@')
}

/// Its label, or else its name. One that Loam has placed keeps the name that it was given.
pub fn of(node: &Gd<Node>) -> String {
    let name = given_name(node).unwrap_or_else(|| node.get_name().to_string());
    let label = || {
        let parent = node.get_parent().map(|parent| parent.instance_id());
        runtime::read(|labels: &Labels| {
            let (named, under, label) = labels.of_nodes.get(&node.instance_id())?;
            (*named == name && parent.is_none_or(|parent| parent == *under)).then(|| label.clone())
        })
    };
    is_unnamed(&name).then(label).flatten().unwrap_or(name)
}

/// The child with this label, or else with this name.
pub fn find(parent: &Gd<Node>, label: &str) -> Option<Gd<Node>> {
    labelled(parent, label).or_else(|| parent.get_node_or_null(label))
}

pub fn labelled(parent: &Gd<Node>, label: &str) -> Option<Gd<Node>> {
    let id = runtime::read(|labels: &Labels| {
        labels.nodes.get(&(parent.instance_id(), label.to_owned())).copied()
    })?;
    Gd::<Node>::try_from_instance_id(id).ok().filter(|node| node.get_parent().as_ref() == Some(parent))
}

impl Labels {
    pub fn forget_the_freed(&mut self) {
        self.of_nodes.retain(|id, _| id.lookup_validity());
        self.nodes.retain(|_, id| id.lookup_validity());
        self.counts.retain(|(parent, _), _| parent.lookup_validity());
        self.of_nodes.reserve(self.of_nodes.len());
    }
}

/// How each step of a path is spelt: by [`of`], or by its name.
pub type Spelling = fn(&Gd<Node>) -> String;

pub fn steps_down(anchor: Option<&Gd<Node>>, node: &Gd<Node>, spell: Spelling) -> Vec<String> {
    let mut steps: Vec<_> =
        lineage(Some(node.clone())).take_while(|it| Some(it) != anchor).map(|it| spell(&it)).collect();
    steps.reverse();
    steps
}

/// `None` unless the two are in one tree of nodes, which need not be the scene tree.
pub fn path_between(from: &Gd<Node>, to: &Gd<Node>) -> Option<String> {
    let above: Vec<_> = lineage(Some(to.clone())).collect();
    let (ups, fork) = lineage(Some(from.clone())).enumerate().find(|(_, it)| above.contains(it))?;
    let steps = [vec!["..".to_owned(); ups], steps_down(Some(&fork), to, of)].concat();
    Some(if steps.is_empty() { ".".into() } else { steps.join("/") })
}

/// The node at the end of such a path.
pub fn follow(from: &Gd<Node>, path: &str) -> Option<Gd<Node>> {
    path.split('/').try_fold(from.clone(), |node, step| (!step.is_empty()).then(|| find(&node, step))?)
}
