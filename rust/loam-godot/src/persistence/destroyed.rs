//! What is left of something that was destroyed, from which loading an earlier save brings it back.
//!
//! It is a scene in memory, packed from the running game. Nothing in it comes from a save.

use godot::classes::Script;
use godot::classes::object::ConnectFlags;
use godot::global::Error;
use godot::prelude::*;

use super::references::Successors;
use super::store::{is_being_freed, tracker_of};
use super::tracker::InheritedState;
use crate::support::convert::stored_names;

/// Where a node began.
#[derive(Clone)]
pub struct Site {
    pub parent: InstanceId,
    pub owner: Option<InstanceId>,
    /// The paths to itself and to those below it that have that owner.
    pub owned: Vec<NodePath>,
    pub index: i32,
    /// Itself and all below it but what its scripts added, which they will add again.
    pub members: Vec<InstanceId>,
}

impl Site {
    /// When it first enters the tree. Being freed takes its owners away.
    pub fn of(node: &Gd<Node>) -> Option<Self> {
        let (owner, mut members, mut open) = (node.get_owner(), Vec::new(), vec![node.clone()]);
        let (mut owned, is_placed) = (Vec::new(), owner.is_some());
        while let Some(next) = open.pop() {
            owned.extend((is_placed && next.get_owner() == owner).then(|| node.get_path_to(&next)));
            open.extend(
                next.get_children().iter_shared().filter(|it| owner.is_none() || it.get_owner().is_some()),
            );
            members.push(next.instance_id());
        }
        Some(Self {
            parent: node.get_parent()?.instance_id(),
            owner: owner.map(|it| it.instance_id()),
            owned,
            // Asking sorts its siblings, which would make spawning thousands take seconds.
            index: if is_placed { node.get_index() } else { i32::MAX },
            members,
        })
    }

    pub fn parent(&self) -> Option<Gd<Node>> {
        Gd::<Node>::try_from_instance_id(self.parent).ok().filter(|parent| parent.is_inside_tree())
    }
}

/// What joins one of its nodes to the rest of the scene, which packing leaves out.
enum Tie {
    Property(StringName, Variant),
    Emits {
        signal: StringName,
        handler: Callable,
        flags: i64,
    },
    Hears {
        signal: Signal,
        method: StringName,
        bound: VarArray,
        unbound: usize,
        flags: i64,
    },
    /// A connection that another node's script made, to a method.
    Tells {
        signal: StringName,
        object: InstanceId,
        method: StringName,
        bound: VarArray,
        flags: i64,
    },
    /// The same, to a lambda.
    Calls {
        signal: StringName,
        lambda: Callable,
        flags: i64,
    },
    Group(StringName),
}

pub struct DestroyedNodeSnapshot {
    pub site: Site,
    pub inherited: InheritedState,
    /// The id that each of its nodes had, and its path.
    ids: Vec<(InstanceId, NodePath)>,
    name: StringName,
    file: GString,
    scene: Gd<PackedScene>,
    ties: Vec<(NodePath, Tie)>,
}

impl DestroyedNodeSnapshot {
    /// For a node that is about to be freed, which this leaves unfit for anything else.
    pub fn of(top: &Gd<Node>, site: Site, inherited: InheritedState) -> Option<Self> {
        let is_outside = |node: &Gd<Node>| node != top && !top.is_ancestor_of(node);
        let members = site.members.iter().filter_map(|&id| Gd::<Node>::try_from_instance_id(id).ok());
        let members: Vec<_> = members.filter(|node| !is_outside(node)).collect();
        let scripts = members
            .iter()
            .flat_map(|node| std::iter::successors(node.get_script(), |it| it.get_base_script()));
        let scripts: Vec<_> = scripts.collect();
        let (mut ties, mut ids) = (Vec::new(), Vec::new());
        for mut node in members {
            ids.push((node.instance_id(), top.get_path_to(&node)));
            for tie in ties_of(&node, &is_outside, &scripts) {
                // Godot cannot pack a reference to a node in another tree.
                match &tie {
                    Tie::Property(name, value) if !top.is_inside_tree() => node.set(name, &emptied(value)),
                    Tie::Emits { signal, handler, .. } => node.disconnect(signal, handler),
                    _ => {}
                }
                ties.push((top.get_path_to(&node), tie));
            }
            if node != *top && node.get_owner().as_ref().is_none_or(is_outside) {
                node.set_owner(top);
            }
        }
        let mut scene = PackedScene::new_gd();
        let (name, file) = (top.get_name(), top.get_scene_file_path());
        (scene.pack(top) == Error::OK).then_some(Self { site, inherited, ids, name, file, scene, ties })
    }

    /// Whether there is a parent to put it back under.
    pub fn has_a_home(&self) -> bool {
        self.site.parent().is_some_and(|parent| !is_being_freed(&parent))
    }

    /// Makes it again, outside the tree.
    pub fn build(&self) -> Option<Gd<Node>> {
        let mut top = self.scene.instantiate()?;
        top.set_name(&self.name);
        top.set_scene_file_path(&self.file);
        for (path, tie) in &self.ties {
            top.get_node_or_null(path).inspect(|node| retie(node.clone(), tie));
        }
        Some(top)
    }

    pub fn put_back(&self, top: Gd<Node>, mut parent: Gd<Node>, successors: &mut Successors) {
        parent.add_child(&top);
        if top.is_instance_valid() && parent.is_instance_valid() {
            let last = parent.get_child_count() - 1;
            parent.move_child(&top, self.site.index.min(last));
            let owner = self.site.owner.and_then(|id| Gd::<Node>::try_from_instance_id(id).ok());
            let owner = owner.filter(|owner| owner.is_ancestor_of(&top));
            self.site
                .owned
                .iter()
                .filter_map(|path| top.get_node_or_null(path))
                .for_each(|mut it| it.set_owner(owner.as_ref()));
            if let Some(tracker) = tracker_of(&top) {
                tracker.succeed(&self.site);
                tracker.inherit(&self.inherited);
            }
            self.ids
                .iter()
                .for_each(|(id, path)| _ = top.get_node_or_null(path).map(|node| successors.add(*id, &node)));
            for (path, tie) in &self.ties {
                top.get_node_or_null(path).and_then(|node| reconnect(node, tie, &self.ties, successors));
            }
        }
    }
}

/// Makes a connection of another script's again, unless that script has done so on seeing the node arrive.
fn reconnect(mut node: Gd<Node>, tie: &Tie, ties: &[(NodePath, Tie)], successors: &Successors) -> Option<()> {
    let (signal, handler, flags) = match tie {
        Tie::Tells { signal, object, method, bound, flags } => {
            let handler = Gd::<Object>::try_from_instance_id(*object).ok()?.callable(method);
            let bound: VarArray = bound.iter_shared().map(|it| successors.of(&it).unwrap_or(it)).collect();
            (signal, (!node.is_connected(signal, &handler)).then(|| handler.bindv(&bound))?, flags)
        }
        Tie::Calls { signal, lambda, flags } => {
            let is_its_twin = |connection: VarDictionary| {
                let other = connection.at("callable").to::<Callable>();
                let is_reconnected =
                    ties.iter().any(|(_, it)| matches!(it, Tie::Calls { lambda, .. } if *lambda == other));
                other.object_id() == lambda.object_id()
                    && other.method_name() == lambda.method_name()
                    && !is_reconnected
            };
            let is_due =
                lambda.is_valid() && !node.get_signal_connection_list(signal).iter_shared().any(is_its_twin);
            (signal, is_due.then(|| lambda.clone())?, flags)
        }
        _ => return None,
    };
    node.call("connect", vslice![*signal, handler, *flags]);
    Some(())
}

fn unbound_by(handler: &Callable) -> usize {
    handler.to_variant().call("get_unbound_arguments_count", &[]).to::<i64>() as usize
}

fn emptied(value: &Variant) -> Variant {
    value.try_to::<AnyArray>().map_or(Variant::nil(), |_| value.call("slice", vslice![0, 0]))
}

fn ties_of(node: &Gd<Node>, is_outside: &impl Fn(&Gd<Node>) -> bool, own_scripts: &[Gd<Script>]) -> Vec<Tie> {
    let leads_out = |value: &Variant| value.try_to::<Gd<Node>>().is_ok_and(|other| is_outside(&other));
    let stored = node.get_property_list();
    let values =
        stored_names(&stored).map(|name| StringName::from(&name)).map(|name| (node.get(&name), name));
    let mut ties: Vec<_> = values
        .filter(|(value, _)| {
            leads_out(value)
                || value.try_to::<AnyArray>().is_ok_and(|all| all.iter_shared().any(|it| leads_out(&it)))
        })
        .map(|(value, name)| Tie::Property(name, value))
        .collect();
    ties.extend(node.get_groups().iter_shared().filter(|group| !group.begins_with("_")).map(Tie::Group));

    // Those that were made in the editor. Its own scripts make theirs again.
    let read = |connection: VarDictionary| {
        let flags = connection.at("flags").to::<i64>();
        (flags as u64 & ConnectFlags::PERSIST.ord() != 0).then(|| {
            (connection.at("signal").to::<Signal>(), connection.at("callable").to::<Callable>(), flags)
        })
    };
    let is_far = |object: Option<Gd<Object>>| object.is_some_and(|it| leads_out(&it.to_variant()));
    for signal in node.get_signal_list().iter_shared() {
        let connections = node.get_signal_connection_list(&StringName::from(&signal.at("name").stringify()));
        for (signal, handler, flags) in
            connections.iter_shared().filter_map(read).filter(|it| is_far(it.1.object()))
        {
            ties.push(Tie::Emits { signal: signal.name(), handler, flags });
        }
        let by_script = |connection: VarDictionary| {
            let (handler, flags) =
                (connection.at("callable").to::<Callable>(), connection.at("flags").to::<i64>());
            let (object, method) =
                handler.object().filter(|it| is_far(Some(it.clone()))).zip(handler.method_name())?;
            let is_plain = flags as u64 & ConnectFlags::PERSIST.ord() == 0 && unbound_by(&handler) == 0;
            (is_plain && object.get_script().is_some() && object.has_method(&method)).then(|| {
                let (signal, bound) =
                    (connection.at("signal").to::<Signal>().name(), handler.get_bound_arguments());
                Tie::Tells { signal, object: object.instance_id(), method, bound, flags }
            })
        };
        let to_lambda = |connection: VarDictionary| {
            let (lambda, flags) = (connection.at("callable").to::<Callable>(), connection.at("flags").to());
            // One that does not use `self` has its script for an object.
            let is_anothers = match lambda.object()?.try_cast::<Script>() {
                Ok(script) => !own_scripts.contains(&script),
                // Godot's own, such as `Area3D::_body_exit_tree`, are made again by Godot.
                Err(object) => {
                    let method = lambda.method_name()?;
                    is_far(Some(object.clone())) && !object.has_method(&method) && !method.contains("::")
                }
            };
            is_anothers.then(|| Tie::Calls {
                signal: connection.at("signal").to::<Signal>().name(),
                lambda,
                flags,
            })
        };
        ties.extend(
            connections.iter_shared().filter_map(|it| by_script(it.clone()).or_else(|| to_lambda(it))),
        );
    }
    for (signal, handler, flags) in node.get_incoming_connections().iter_shared().filter_map(read) {
        let (bound, unbound) = (handler.get_bound_arguments(), unbound_by(&handler));
        let method = handler.method_name().filter(|_| is_far(signal.object()));
        ties.extend(method.map(|method| Tie::Hears { signal, method, bound, unbound, flags }));
    }
    ties
}

fn retie(mut node: Gd<Node>, tie: &Tie) {
    match tie {
        Tie::Property(name, value) => node.set(name, value),
        Tie::Group(group) => node.add_to_group(group),
        Tie::Emits { signal, handler, flags }
            if handler.is_valid() && !node.is_connected(signal, handler) =>
        {
            node.call("connect", vslice![*signal, *handler, *flags]);
        }
        Tie::Hears { signal, method, bound, unbound, flags } => {
            let handler = node.callable(method).bindv(bound);
            let handler = if *unbound > 0 { handler.unbind(*unbound) } else { handler };
            signal.object().map(|mut source| source.call("connect", vslice![signal.name(), handler, *flags]));
        }
        Tie::Emits { .. } | Tie::Tells { .. } | Tie::Calls { .. } => {}
    }
}
