use godot::classes::node::InternalMode;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use loam_core::gameplay::ai::tree::MAX_DEPTH;

use super::node::{Part, TreeNode, tree_node};
use crate::support::convert::alive;
use crate::support::runtime;

/// The scenes that are being instantiated, one inside another.
#[derive(Default)]
struct Opening(Vec<InstanceId>);

tree_node! {
    /// A behaviour tree node that runs a branch from another scene, so that trees can share behaviour.
    ///
    /// The branch uses this tree's actor and blackboard.
    LoamBTSubtree {
        /// A scene whose root is a behaviour tree node, such as a `LoamBTSequence`. Setting it interrupts the old branch.
        #[export]
        #[var(set)]
        scene: Option<Gd<PackedScene>>,
        branch: Option<Gd<Node>>,
    }
    |_| Part::Subtree,
    ;

    /// Returns the root of the instantiated branch, or `null`.
    #[func]
    fn get_branch(&self) -> Option<Gd<Node>> {
        alive(self.branch.as_ref()?)
    }

    #[func]
    fn set_scene(&mut self, scene: Option<Gd<PackedScene>>) {
        let branch = match scene.as_ref().map(instantiate).transpose() {
            Ok(branch) => branch,
            Err(fault) => return godot_error!("LoamBTSubtree.scene: {fault}."),
        };
        let old = self.get_branch();
        (self.scene, self.branch) = (scene, branch.clone());
        let mut node = self.base_mut();
        if let Some(mut old) = old {
            node.remove_child(&old);
            old.queue_free();
        }
        branch.inspect(|it| node.add_child_ex(it).internal(InternalMode::FRONT).done());
    }
}

fn instantiate(scene: &Gd<PackedScene>) -> Result<Gd<Node>, String> {
    let (id, path) = (scene.instance_id(), scene.get_path());
    if runtime::read(|Opening(open)| open.contains(&id) || open.len() >= MAX_DEPTH) {
        return Err(format!("the scene '{path}' holds itself as a subtree"));
    }
    runtime::with(|Opening(open)| open.push(id));
    let root = scene.instantiate();
    runtime::with(|Opening(open)| open.pop());
    let root = root.ok_or_else(|| format!("the scene '{path}' is empty"))?;
    if root.clone().try_dynify::<dyn TreeNode>().is_err() {
        root.free();
        return Err(format!("the root of '{path}' must be a behaviour tree node, such as a LoamBTSequence"));
    }
    Ok(root)
}
