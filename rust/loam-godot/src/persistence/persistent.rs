use std::rc::Rc;

use godot::classes::Engine;
use godot::classes::node::InternalMode;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;

use super::properties;
use super::tracker::PersistenceTracker;
use crate::support::state::PLACED;
use crate::support::{runtime, transient};

/// Those that are in a scene that is open in the editor, with their ids.
#[derive(Default)]
struct Edited(Vec<(InstanceId, GString)>);

/// Stores its parent's state in saves, and while the parent is unloaded.
///
/// Besides `properties`, it stores a body's transform and velocity, the state of Loam's own nodes at or below the
/// parent, and whether the parent was spawned or destroyed. The state is restored just after the parent's `_ready`, and
/// by `LoamSave.load_game()`.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct LoamPersistent {
    /// The parent's name in saves, which must be unique in the whole game. If empty, the parent's path is used. Set it
    /// for a node that your code frees and recreates as the same object.
    #[export]
    #[var(set)]
    pub id: GString,
    /// The parent's properties to save. Each can be any plain data type or a `LoamCooldown`. For a child's property,
    /// write a path such as `Camera:rotation`.
    #[export]
    #[var(set)]
    pub properties: PackedStringArray,
    /// If true, a parent that is freed on its own stays destroyed. Turn it off for a zone that you unload by freeing
    /// it.
    #[export]
    #[init(val = true)]
    pub(super) remember_destruction: bool,

    /// Whether Loam has added it, to a pickup or a furnishing that had none.
    pub(super) is_implied: bool,
    /// Whether it is in a scene that Loam makes and frees by itself, where it does nothing.
    is_transient: bool,
    pub(super) tracker: Rc<PersistenceTracker>,
    base: Base<Node>,
}

#[godot_api]
impl INode for LoamPersistent {
    fn on_notification(&mut self, what: NodeNotification) {
        if Engine::singleton().is_editor_hint() {
            if let NodeNotification::ENTER_TREE | NodeNotification::EXIT_TREE = what {
                self.list(what == NodeNotification::ENTER_TREE);
            }
            return;
        }
        if what == NodeNotification::ENTER_TREE {
            self.is_transient = transient::is_held(&self.base());
        }
        let tracker = self.tracker.clone();
        match what {
            _ if self.is_transient => {}
            NodeNotification::ENTER_TREE => tracker.attach(self.to_gd()),
            NodeNotification::POST_ENTER_TREE => {
                let _released = self.base_mut();
                tracker.enter();
            }
            NodeNotification::EXIT_TREE => {
                let _released = self.base_mut();
                tracker.depart();
            }
            NodeNotification::UNPARENTED => tracker.detach(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let parent = self.base().get_parent();
        let unsavable = self.properties.as_slice().iter().filter_map(|entry| {
            let fault = properties::locate(parent.as_ref()?, &entry.to_string()).err()?;
            Some(format!("Cannot save the property '{entry}': {fault}."))
        });
        let twin = self.nodes_with_same_id(&self.id).next().map(|other| {
            let path = self.base().get_path_to(&other);
            format!(
                "{path} has the Id '{}' too. Give each node a unique Id, or clear both to identify them by path.",
                self.id
            )
        });
        twin.into_iter().chain(unsavable).map(|text| GString::from(&text)).collect()
    }
}

#[godot_api]
impl LoamPersistent {
    /// Emitted when the parent's state is restored and the spawned nodes around it exist. It is emitted at the end of
    /// each load, and at the end of the frame in which the node first enters the tree, even if there was nothing to
    /// restore.
    #[signal]
    fn restored();

    #[func]
    fn set_id(&mut self, id: GString) {
        let is_new = std::mem::replace(&mut self.id, id) != self.id;
        if is_new && self.base().is_inside_tree() {
            if Engine::singleton().is_editor_hint() {
                return self.list(true);
            }
            let (tracker, _released) = (self.tracker.clone(), self.base_mut());
            tracker.rename();
        }
    }

    #[func]
    fn set_properties(&mut self, properties: PackedStringArray) {
        self.properties = properties;
        self.base_mut().update_configuration_warnings();
    }
}

/// One of the addon's scripts that frees itself has a method with this name. It gives the scene that would make the node again,
/// or nothing.
pub const OWN_SCENE: &str = "_loam_scene";

pub fn among_children(node: &Gd<Node>) -> Option<Gd<LoamPersistent>> {
    node.get_children_ex().include_internal(true).done().iter_shared().find_map(|child| child.try_cast().ok())
}

/// Saves hold what becomes of such a node whether or not its user has given it a persistent node.
pub(super) fn add_if_implied(node: &Gd<Node>) {
    if (node.has_method(OWN_SCENE) || node.has_meta(PLACED)) && among_children(node).is_none() {
        let mut persistent = LoamPersistent::new_alloc();
        persistent.bind_mut().is_implied = true;
        node.clone().add_child_ex(&persistent).internal(InternalMode::FRONT).done();
    }
}

impl LoamPersistent {
    fn nodes_with_same_id(&self, id: &GString) -> impl Iterator<Item = Gd<Node>> + use<> {
        let own = self.base().instance_id();
        let has_same_id = |it: &&(InstanceId, GString)| it.0 != own && it.1 == *id && !id.is_empty();
        let ids: Vec<_> =
            runtime::read(|Edited(all)| all.iter().filter(has_same_id).map(|it| it.0).collect());
        ids.into_iter().filter_map(|id| Gd::try_from_instance_id(id).ok())
    }

    /// Brings the editor's list up to date, and the warnings of all who share its old id or its new one.
    fn list(&mut self, is_present: bool) {
        let own = self.base().instance_id();
        let old = runtime::with(|Edited(all)| {
            let old = all.extract_if(.., |it| it.0 == own).next().map(|it| it.1);
            all.extend(is_present.then(|| (own, self.id.clone())));
            old.unwrap_or_default()
        });
        for mut node in self
            .nodes_with_same_id(&old)
            .chain(self.nodes_with_same_id(&self.id))
            .chain([self.to_gd().upcast()])
        {
            node.call_deferred("update_configuration_warnings", &[]);
        }
    }
}
