//! The state of Loam's own nodes, which needs no listing.

use godot::prelude::*;
use loam_core::sim::Part;

use super::properties;
use crate::nodes::ecs;
use crate::support::labels::follow;
use crate::support::report::name_of;
use crate::support::state::StatefulClass;
use crate::support::values::{decode, encode};

/// One of the addon's scripts lists what is to be saved of it in a method with this name.
const PROPERTIES: &str = "_loam_properties";

pub fn has_part(node: &Gd<Node>) -> bool {
    StatefulClass::of(node).is_some() || node.has_method(PROPERTIES)
}

/// Each node at or below `top` that has a part, with that. It leaves out any other node that `is_left_out`, with all below that.
pub fn gather(
    top: &Gd<Node>,
    is_left_out: impl Fn(&Gd<Node>) -> bool,
    faults: &mut Vec<String>,
) -> Vec<(Gd<Node>, Part)> {
    let (mut open, mut parts) = (vec![top.clone()], Vec::new());
    while let Some(node) = open.pop() {
        open.extend(node.get_children().iter_shared().filter(|child| !is_left_out(child)));
        match capture(&node) {
            Ok(part) => parts.extend(part.map(|part| (node, part))),
            Err(fault) => faults.push(format!("the state of {} holds {fault}", name_of(&node))),
        }
    }
    parts
}

fn listed_by(node: &Gd<Node>) -> Option<Vec<String>> {
    let names = node.has_method(PROPERTIES).then(|| node.clone().call(PROPERTIES, &[]))?;
    Some(names.try_to::<PackedStringArray>().ok()?.as_slice().iter().map(GString::to_string).collect())
}

pub fn capture(node: &Gd<Node>) -> Result<Option<Part>, String> {
    if let Some(class) = StatefulClass::of(node) {
        return (class.save)(node);
    }
    let read = |name: String| encode(&node.get(&name)).map(|value| (name, value));
    Ok(listed_by(node).map(|names| names.into_iter().map(read).collect()).transpose()?.map(Part::Properties))
}

/// The core has checked all but this.
pub fn is_readable(part: &Part) -> bool {
    match part {
        Part::Tree(state) => decode(state).is_some_and(|it| it.get_type() == VariantType::DICTIONARY),
        Part::Inventory(bag) => {
            bag.all_data().flat_map(|it| it.fields.values()).all(|it| decode(it).is_some())
        }
        Part::Entities(set) => ecs::is_readable(set),
        Part::Properties(all) => all.iter().all(|(_, value)| decode(value).is_some()),
        _ => true,
    }
}

/// Whether a level's `_ready` is apt to set it, after a persistent node farther down has had its state.
pub fn is_set_from_above(part: &Part) -> bool {
    matches!(part, Part::Steering(_) | Part::Crowd(_) | Part::Dungeon(_) | Part::Entities(_))
}

/// Whether it names a node that is not there, and may be about to be made again.
pub fn has_unresolved_references(node: &Gd<Node>, part: &Part) -> bool {
    StatefulClass::of(node)
        .is_some_and(|class| (class.references)(part).iter().any(|path| follow(node, path).is_none()))
}

/// `None` if the node is of another class. `is_placed` says that the node's body is where it was when saved.
pub fn restore(node: Gd<Node>, part: &Part, is_placed: bool) -> Option<()> {
    let Part::Properties(saved) = part else {
        return (StatefulClass::of(&node)?.restore)(node, part, is_placed);
    };
    let listed = listed_by(&node).filter(|listed| saved.iter().any(|(name, _)| listed.contains(name)))?;
    for (name, value) in saved.iter().filter(|(name, _)| listed.contains(name) && node.is_instance_valid()) {
        properties::restore(&node, name, value);
    }
    Some(())
}
