//! The state of Loam's own nodes, which needs no listing.

use godot::prelude::*;
use loam_core::save::Part;

use super::address::follow;
use super::properties;
use super::values::{decode, encode};
use crate::nodes::ai::{LoamBehaviorTree, LoamBrain3D};
use crate::nodes::combat::{LoamHealth, LoamHitbox3D, LoamProjectiles3D};
use crate::nodes::dialogue::LoamDialogue;
use crate::nodes::dynamics::{LoamBlast3D, LoamRagdoll3D, LoamRope3D};
use crate::nodes::inventory::LoamInventory;
use crate::nodes::movement::LoamCharacter3D;
use crate::nodes::navigation::LoamCrowd3D;
use crate::nodes::routine::LoamRoutine;
use crate::nodes::terrain::{LoamScatter3D, LoamTerrain3D};
use crate::support::report::name_of;

/// One of the addon's scripts lists what is to be saved of it in a method with this name.
const PROPERTIES: &str = "_loam_properties";

const CLASSES: [&str; 15] = [
    "LoamBehaviorTree",
    "LoamBlast3D",
    "LoamBrain3D",
    "LoamCharacter3D",
    "LoamCrowd3D",
    "LoamDialogue",
    "LoamHealth",
    "LoamHitbox3D",
    "LoamInventory",
    "LoamProjectiles3D",
    "LoamRagdoll3D",
    "LoamRope3D",
    "LoamRoutine",
    "LoamScatter3D",
    "LoamTerrain3D",
];

/// By name, since every node that enters the tree comes here.
pub fn has_part(node: &Gd<Node>) -> bool {
    let class = node.get_class();
    CLASSES.iter().any(|name| class == *name) || node.has_method(PROPERTIES)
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
    if !has_part(node) {
        return Ok(None);
    }
    Ok(match_class! { node.clone(),
        it @ LoamCharacter3D => Some(it.bind().save()),
        it @ LoamHealth => Some(it.bind().save()),
        it @ LoamBrain3D => Some(it.bind().save()),
        it @ LoamBehaviorTree => Some(Part::Tree(encode(&it.bind().get_running_state().to_variant())?)),
        it @ LoamRoutine => Some(it.bind().save()),
        it @ LoamDialogue => Some(it.bind().save()),
        it @ LoamInventory => Some(it.bind().save()),
        it @ LoamHitbox3D => Some(it.bind().save()),
        it @ LoamCrowd3D => Some(it.bind().save()),
        it @ LoamProjectiles3D => Some(it.bind().save()),
        it @ LoamTerrain3D => Some(it.bind().save()),
        it @ LoamScatter3D => Some(Part::Scatter { removed: it.bind().get_removed_items().to_vec() }),
        it @ LoamRope3D => Some(it.bind().save()),
        it @ LoamRagdoll3D => Some(it.bind().save()),
        it @ LoamBlast3D => Some(Part::Blast { fuse: it.bind().fuse }),
        _ => {
            let read = |name: String| encode(&node.get(&name)).map(|value| (name, value));
            listed_by(node).map(|names| names.into_iter().map(read).collect()).transpose()?.map(Part::Properties)
        },
    })
}

fn running_state(part: &Part) -> Option<VarDictionary> {
    let Part::Tree(state) = part else { return None };
    decode(state)?.try_to().ok()
}

/// The core has checked all but this.
pub fn is_readable(part: &Part) -> bool {
    match part {
        Part::Tree(_) => running_state(part).is_some(),
        Part::Properties(all) => all.iter().all(|(_, value)| decode(value).is_some()),
        _ => true,
    }
}

/// Whether a level's `_ready` is apt to set it, after a persistent node farther down has had its state.
pub fn is_set_from_above(part: &Part) -> bool {
    matches!(part, Part::Steering(_) | Part::Crowd { .. })
}

/// Whether it names a node that is not there, and may be about to be made again.
pub fn has_loose_ends(node: &Gd<Node>, part: &Part) -> bool {
    let paths: Vec<_> = match part {
        Part::Brain { sees, target, .. } => vec![sees.clone(), target.clone()],
        Part::Routine { talks_to, .. } => vec![talks_to.clone()],
        Part::Shots(shots) => shots.iter().map(|shot| shot.shooter.clone()).collect(),
        Part::Hitbox { struck } => struck.iter().cloned().map(Some).collect(),
        Part::Rope { end, .. } => vec![end.as_ref().map(|end| end.node.clone())],
        _ => running_state(part)
            .map(|state| LoamBehaviorTree::paths_in(&state).into_iter().map(Some).collect())
            .unwrap_or_default(),
    };
    paths.iter().flatten().any(|path| follow(node, path).is_none())
}

/// `None` if the node is of another class. `is_placed` says that the node's body is where it was when saved.
pub fn restore(node: Gd<Node>, part: &Part, is_placed: bool) -> Option<()> {
    fn cast<T: Inherits<Node>>(node: Gd<Node>) -> Option<Gd<T>> {
        node.try_cast().ok()
    }
    match part {
        Part::Brain { mind, wounds, sees, target } => {
            LoamBrain3D::restore(cast(node)?, mind, *wounds, [sees, target])
        }
        Part::Tree(_) => cast::<LoamBehaviorTree>(node)?.bind_mut().set_running_state(running_state(part)?),
        Part::Routine { home, talks_to } => {
            cast::<LoamRoutine>(node)?.bind_mut().restore(*home, talks_to, is_placed)
        }
        Part::Dialogue { line } => LoamDialogue::restore(cast(node)?, line.as_deref()),
        Part::Inventory(saved) => LoamInventory::restore(cast(node)?, saved),
        Part::Health { points, max } => LoamHealth::restore(cast(node)?, *points, *max),
        Part::Shots(shots) => cast::<LoamProjectiles3D>(node)?.bind_mut().restore(shots),
        Part::Terrain { seed, generator_version } => {
            cast::<LoamTerrain3D>(node)?.bind_mut().restore(*seed, *generator_version)
        }
        Part::Scatter { removed } => {
            cast::<LoamScatter3D>(node)?.bind_mut().set_removed_items(removed.as_slice().into())
        }
        Part::Rope { rope, length, reel, end } => {
            LoamRope3D::restore(cast(node)?, rope, *length, *reel, end.as_ref())
        }
        Part::Ragdoll { poise, limbs } => LoamRagdoll3D::restore(cast(node)?, *poise, limbs),
        Part::Blast { fuse } => cast::<LoamBlast3D>(node)?.bind_mut().fuse = *fuse,
        Part::Steering(steering) => cast::<LoamCharacter3D>(node)?.bind_mut().restore(steering.as_ref()),
        Part::Crowd { agents, issued } => cast::<LoamCrowd3D>(node)?.bind_mut().restore(agents, *issued),
        Part::Hitbox { struck } => cast::<LoamHitbox3D>(node)?.bind_mut().restore(struck),
        Part::Properties(saved) => {
            let listed =
                listed_by(&node).filter(|listed| saved.iter().any(|(name, _)| listed.contains(name)))?;
            for (name, value) in
                saved.iter().filter(|(name, _)| listed.contains(name) && node.is_instance_valid())
            {
                properties::restore(&node, name, value);
            }
        }
        Part::Gone => return None,
    }
    Some(())
}
