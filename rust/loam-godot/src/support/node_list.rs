//! The nodes of one class that are in a world, in the order in which they entered.

use std::cell::{Cell, RefCell};

use godot::classes::notify::Node3DNotification;
use godot::obj::Bounds;
use godot::obj::bounds::DeclUser;
use godot::prelude::*;

use super::{World, runtime};

pub struct NodeList<T: GodotClass> {
    members: RefCell<Vec<(Gd<T>, World)>>,
    /// The handles that were last used, if nobody has come or gone since.
    handles: Cell<Option<Vec<Gd<T>>>>,
}

impl<T: GodotClass> Default for NodeList<T> {
    fn default() -> Self {
        Self { members: RefCell::default(), handles: Cell::default() }
    }
}

impl<T: GodotClass> NodeList<T> {
    pub fn len() -> usize {
        runtime::get::<Self>().members.borrow().len()
    }

    pub fn is_empty() -> bool {
        Self::len() == 0
    }

    /// A copy, so that nodes may come and go meanwhile. One that has been freed by its turn is skipped.
    pub fn all() -> impl Iterator<Item = Gd<T>> {
        runtime::get::<Self>().copy().into_iter().filter(Gd::is_instance_valid)
    }

    /// Reads something from each member in `world`. `read` must not run scripts.
    pub fn read<R>(world: &World, read: impl Fn(&Gd<T>) -> Option<R>) -> Vec<R> {
        runtime::get::<Self>()
            .members
            .borrow()
            .iter()
            .filter(|(_, home)| home == world)
            .filter_map(|(node, _)| read(node))
            .collect()
    }

    fn copy(&self) -> Vec<Gd<T>> {
        self.members.borrow().iter().map(|(node, _)| node.clone()).collect()
    }
}

impl<T: GodotClass + Bounds<Declarer = DeclUser>> NodeList<T> {
    /// Changes each member in `world`. `visit` must not run scripts.
    pub fn visit(world: &World, mut visit: impl FnMut(&mut T)) {
        Self::read(world, |node| Some(node.clone())).iter_mut().for_each(|node| visit(&mut node.bind_mut()));
    }

    /// The same for every world. A handle remembers where its Rust half is, so using the same ones again saves a look-up on each.
    pub fn visit_all(mut visit: impl FnMut(&mut T)) {
        let list = runtime::get::<Self>();
        let mut handles = list.handles.take().unwrap_or_else(|| list.copy());
        handles.iter_mut().for_each(|node| visit(&mut node.bind_mut()));
        list.handles.set(Some(handles));
    }
}

impl<T: Inherits<Node3D>> NodeList<T> {
    /// Adds a node as it enters a world, and returns that world. Removes it as it leaves.
    pub fn follow(what: Node3DNotification, node: impl FnOnce() -> Gd<T>) -> Option<World> {
        let is_move = matches!(what, Node3DNotification::ENTER_WORLD | Node3DNotification::EXIT_WORLD);
        let (node, list) = is_move.then(|| (node(), runtime::get::<Self>()))?;
        list.handles.take();
        if what == Node3DNotification::ENTER_WORLD {
            return World::of(node.upcast_ref())
                .inspect(|world| list.members.borrow_mut().push((node, world.clone())));
        }
        // Godot takes children out last first.
        let index = list.members.borrow().iter().rposition(|(member, _)| *member == node)?;
        let _removed = list.members.borrow_mut().remove(index);
        None
    }
}
