//! The nodes of one class that are in the scene tree, in the order in which they entered.

use std::cell::{Cell, RefCell};

use godot::classes::notify::Node3DNotification;
use godot::obj::Bounds;
use godot::obj::bounds::DeclUser;
use godot::prelude::*;

use super::{World, runtime};

pub struct NodeList<T: GodotClass> {
    members: RefCell<Vec<(Gd<T>, Option<World>)>>,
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
            .filter(|(_, home)| home.as_ref() == Some(world))
            .filter_map(|(node, _)| read(node))
            .collect()
    }

    pub fn add(node: Gd<T>, world: Option<World>) {
        let list = runtime::get::<Self>();
        list.handles.take();
        list.members.borrow_mut().push((node, world));
    }

    pub fn remove(node: &Gd<T>) {
        let list = runtime::get::<Self>();
        list.handles.take();
        // Godot takes children out last first.
        let index = list.members.borrow().iter().rposition(|(member, _)| member == node);
        let _removed = index.map(|index| list.members.borrow_mut().remove(index));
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
        match what {
            Node3DNotification::ENTER_WORLD => {
                let node = node();
                return World::of(node.upcast_ref()).inspect(|world| Self::add(node, Some(world.clone())));
            }
            Node3DNotification::EXIT_WORLD => Self::remove(&node()),
            _ => {}
        }
        None
    }
}
