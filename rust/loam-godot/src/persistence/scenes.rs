//! The scenes that a save may make things from.

use godot::classes::SceneState;
use godot::prelude::*;
use loam_core::save::Origin;

use super::{persistent, store};

/// It needs no registering.
pub const PICKUP: &str = "res://addons/loam/props/pickup.tscn";

pub fn named(name: &str) -> Option<Gd<PackedScene>> {
    store::with(|store| store.scenes.get(name).cloned())
        .or_else(|| (name == PICKUP).then(|| try_load(PICKUP).ok())?)
}

/// The name that the game has registered a file by.
pub fn name_of(file: &GString) -> Option<String> {
    store::with(|store| {
        store.scenes.iter().find(|(_, scene)| scene.get_path() == *file).map(|it| it.0.clone())
    })
}

pub fn holds_persistent(scene: &Gd<SceneState>) -> bool {
    let inner = |index| scene.get_node_instance(index)?.get_state();
    (0..scene.get_node_count()).any(|index| {
        scene.get_node_type(index) == "LoamPersistent" || inner(index).is_some_and(|it| holds_persistent(&it))
    })
}

/// Whether a path that a save holds leads to a scene that was shipped with the game.
pub fn is_the_games_own(file: &str) -> bool {
    let path = GString::from(file);
    file.starts_with("res://")
        && path.simplify_path() == path
        && !file.contains("..")
        && (file.ends_with(".tscn") || file.ends_with(".scn"))
        && godot::classes::ResourceLoader::singleton().exists(file)
}

/// A new copy of one persistent node of a zone, and the id that its parent there had. The rest of the zone is never added.
pub fn extract(Origin { scene, path }: &Origin) -> Option<(Gd<Node>, InstanceId)> {
    let is_known = store::with(|store| store.origins.contains(scene)) || is_the_games_own(scene);
    let scene = is_known.then(|| try_load::<PackedScene>(scene).ok())??;
    let zone = scene.get_state().filter(holds_persistent).and_then(|_| scene.instantiate())?;
    // The node may be the scene's root.
    let mut holder = Node::new_alloc();
    holder.add_child(&zone);
    let is_kept = |node: &Gd<Node>| {
        persistent::among_children(node).is_some() || node.has_method(persistent::OWN_SCENE)
    };
    let node = zone.get_node_or_null(path).filter(|node| *node != holder).filter(is_kept);
    let taken = node.and_then(|node| {
        let mut parent = node.get_parent()?;
        disown(&node);
        parent.remove_child(&node);
        Some((node, parent.instance_id()))
    });
    holder.free();
    taken
}

/// What the zone owned in it becomes its own.
fn disown(top: &Gd<Node>) {
    let (owner, mut open) = (top.get_owner(), vec![top.clone()]);
    while let Some(mut node) = open.pop() {
        open.extend(node.get_children().iter_shared());
        if owner.is_some() && node.get_owner() == owner {
            let new_owner = (node != *top).then_some(top);
            node.set_owner(new_owner);
        }
    }
}
