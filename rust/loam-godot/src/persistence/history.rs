//! How each node came to be in the tree: as part of a level, or during play.
//!
//! A path names the same thing on each visit only if the level puts it there. So a node is *late* if its parent was there well
//! before it. A late *actor*, such as an enemy or a dropped item, is a new one, whatever has had its path before.

use godot::classes::object::ConnectFlags;
use godot::classes::{Area3D, CanvasLayer, CharacterBody3D, Control, Engine, ProjectSettings, RigidBody3D};
use godot::prelude::*;
use loam_core::gameplay::ai::PLAYERS;
use rustc_hash::FxHashMap;

use super::{level_state, persistent, settling, waiting};
use crate::support::convert::{ToCore, lineage};
use crate::support::scene::scene_tree;
use crate::support::{Subscription, runtime, transient};

/// A node is new for this many physics ticks, and as many frames, so a level may wait a moment before it fills itself.
const NEW_FOR: u64 = 3;

#[derive(Default)]
struct History {
    new: FxHashMap<InstanceId, Arrival>,
    /// The physics tick and the frame.
    now: [u64; 2],
    /// The top of what is being added, until its `_ready` is over.
    readying: Option<InstanceId>,
    /// The last late node that is no actor, unless the game has been saved since.
    newest_level: Option<InstanceId>,
    /// The last current scene that was no menu.
    current_scene: Option<InstanceId>,
    level_file: String,
    _subscriptions: Vec<Subscription>,
}

#[derive(Clone, Copy)]
struct Arrival {
    at: [u64; 2],
    is_late: bool,
}

pub fn start(tree: &Gd<SceneTree>) {
    let subscriptions = vec![
        Subscription::new(tree, "node_added", |arguments| notice(arguments[0].to())),
        Subscription::new(tree, "scene_changed", |_| super::waiting::notice_scene_change()),
    ];
    runtime::with(|history: &mut History| history._subscriptions = subscriptions);
}

/// On each physics tick, paused or not.
pub fn age() {
    let engine = Engine::singleton();
    let now = [engine.get_physics_frames(), engine.get_process_frames()];
    runtime::with(|history: &mut History| {
        history.new.retain(|_, it| now[0] < it.at[0] + NEW_FOR || now[1] < it.at[1] + NEW_FOR);
        history.new.shrink_to(2 * history.new.len());
        (history.now, history.readying) = (now, None);
    });
    note_scene();
}

fn notice(mut node: Gd<Node>) {
    // An earlier handler of the signal may have taken it out again.
    if !node.is_inside_tree() || transient::is_being_added(&node) {
        return;
    }
    let (id, parent) = (node.instance_id(), node.get_parent().map(|parent| parent.instance_id()));
    let is_unready = !node.is_node_ready();
    let (is_late, is_top) = runtime::with(|history: &mut History| {
        // The root is no level, and all that is put straight under it is late.
        let is_late = parent.is_none_or(|parent| !history.new.contains_key(&parent));
        history.new.extend(parent.map(|_| (id, Arrival { at: history.now, is_late })));
        let is_top = is_unready && history.readying.is_none();
        history.readying = history.readying.or(is_top.then_some(id));
        (is_late, is_top)
    });
    if is_top {
        let end =
            Callable::from_fn("loam", |_| runtime::with(|history: &mut History| history.readying = None));
        node.call("connect", vslice!["ready", end, ConnectFlags::ONE_SHOT.ord() as i64]);
    }
    if is_late && !is_actor(&node) {
        runtime::with(|history: &mut History| history.newest_level = Some(id));
    }
    if is_late && is_level(&node) {
        settling::notice_level(node.get_scene_file_path());
    }
    persistent::add_if_implied(&node);
    level_state::notice(&node);
    waiting::notice_arrival();
}

pub fn is_new(node: &Gd<Node>) -> bool {
    runtime::read(|history: &History| history.new.contains_key(&node.instance_id()))
}

/// It is known only while the node is new.
pub fn is_late(node: &Gd<Node>) -> bool {
    runtime::read(|history: &History| history.new.get(&node.instance_id()).is_some_and(|it| it.is_late))
}

/// Whether it is being added by the `_ready` of something above it.
pub fn is_part_of_set_up(node: &Gd<Node>) -> bool {
    let top = runtime::read(|history: &History| history.readying);
    top.is_some() && lineage(node.get_parent()).any(|above| Some(above.instance_id()) == top)
}

/// Whether a `_ready` is running, or a level has only just come.
pub fn is_setting_up() -> bool {
    runtime::read(|it: &History| {
        it.readying.is_some() || it.newest_level.is_some_and(|id| it.new.contains_key(&id))
    })
}

pub fn note_save() {
    runtime::with(|history: &mut History| history.newest_level = None);
}

/// Whether it is something that comes and goes in play, and not a level or a part of one. The player is never replaced by
/// another, and so is none.
pub fn is_actor(node: &Gd<Node>) -> bool {
    let is_body = match_class! { node.clone(),
        _ @ RigidBody3D => true,
        _ @ CharacterBody3D => true,
        _ @ Area3D => true,
        _ => false,
    };
    let has_health = || {
        runtime::simulation(|sim| sim.entities.health_links.first_of(node.instance_id().to_core()).is_some())
    };
    (is_body || has_health()) && !node.is_in_group(PLAYERS) && !is_autoload(node)
}

fn is_autoload(node: &Gd<Node>) -> bool {
    let is_at_the_top = node.get_parent().is_some_and(|parent| parent.get_parent().is_none());
    is_at_the_top && ProjectSettings::singleton().has_setting(&format!("autoload/{}", node.get_name()))
}

fn is_menu(node: &Gd<Node>) -> bool {
    node.clone().try_cast::<Control>().is_ok() || node.clone().try_cast::<CanvasLayer>().is_ok()
}

/// Whether it is a scene that the game has instantiated, and no actor, player or menu.
pub fn is_level(node: &Gd<Node>) -> bool {
    let is_instance = !node.get_scene_file_path().is_empty() && node.get_owner().is_none();
    is_instance && !is_menu(node) && !is_actor(node) && !node.is_in_group(PLAYERS)
}

/// Whether it, or something above it, is an actor that has just come during play.
pub fn is_in_late_actor(node: &Gd<Node>) -> bool {
    lineage(Some(node.clone())).any(|it| is_late(&it) && is_actor(&it))
}

fn note_scene() {
    let scene = scene_tree().and_then(|tree| tree.get_current_scene());
    let Some(scene) =
        scene.filter(|it| runtime::read(|history: &History| history.current_scene != Some(it.instance_id())))
    else {
        return;
    };
    if !is_menu(&scene) {
        set_level_file(scene.get_scene_file_path().to_string());
    }
    runtime::with(|history: &mut History| history.current_scene = Some(scene.instance_id()));
}

/// That of the current scene or, while that is a menu, of the level that was last played or loaded.
pub fn level_file() -> String {
    runtime::with(|history: &mut History| history.current_scene = None);
    note_scene();
    runtime::read(|history: &History| history.level_file.clone())
}

pub fn set_level_file(file: String) {
    runtime::with(|history: &mut History| history.level_file = file);
}
