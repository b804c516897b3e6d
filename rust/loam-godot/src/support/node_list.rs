//! The nodes of one class that are in a world, in the order in which they entered.

use std::cell::{Cell, RefCell};

use godot::classes::notify::Node3DNotification;
use godot::obj::Bounds;
use godot::obj::bounds::DeclUser;
use godot::prelude::*;

use super::World;

/// With the handles that were last [given back](Self::give_back), if nobody has come or gone since they were lent.
pub struct NodeList<T: GodotClass>(RefCell<Vec<(Gd<T>, World)>>, Cell<Option<Vec<Gd<T>>>>);

impl<T: GodotClass> NodeList<T> {
    pub const fn new() -> Self {
        Self(RefCell::new(Vec::new()), Cell::new(None))
    }

    pub fn add(&self, node: Gd<T>, world: World) {
        self.0.borrow_mut().push((node, world));
        self.1.take();
    }

    pub fn remove(&self, id: InstanceId) {
        let mut members = self.0.borrow_mut();
        // Godot takes children out last first.
        if let Some(index) = members.iter().rposition(|(node, _)| node.instance_id_unchecked() == id) {
            members.remove(index);
            self.1.take();
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    /// A copy, so that nodes may come and go meanwhile. One that has been freed by its turn is skipped.
    pub fn all(&self) -> impl Iterator<Item = Gd<T>> + use<T> {
        self.copy().into_iter().filter(Gd::is_instance_valid)
    }

    /// A handle remembers where its Rust half is, so using the same ones again saves a locked look-up on each.
    pub fn lend(&self) -> Vec<Gd<T>> {
        self.1.replace(Some(Vec::new())).filter(|kept| !kept.is_empty()).unwrap_or_else(|| self.copy())
    }

    pub fn give_back(&self, handles: Vec<Gd<T>>) {
        self.1.set(self.1.take().and(Some(handles)));
    }

    pub fn copy(&self) -> Vec<Gd<T>> {
        self.0.borrow().iter().map(|(node, _)| node.clone()).collect()
    }

    /// Reads something from each member in `world`. `read` must not run scripts.
    pub fn read<R>(&self, world: &World, read: impl Fn(&Gd<T>) -> Option<R>) -> Vec<R> {
        self.0.borrow().iter().filter(|(_, home)| home == world).filter_map(|(node, _)| read(node)).collect()
    }
}

impl<T: GodotClass + Bounds<Declarer = DeclUser>> NodeList<T> {
    /// Changes each member in `world`. `visit` must not run scripts.
    pub fn visit(&self, world: &World, mut visit: impl FnMut(&mut T)) {
        self.read(world, |node| Some(node.clone())).iter_mut().for_each(|node| visit(&mut node.bind_mut()));
    }
}

impl<T: Inherits<Node3D>> NodeList<T> {
    /// Adds a node as it enters a world, and gives that world. Removes it as it leaves.
    pub fn follow(&self, what: Node3DNotification, node: impl FnOnce() -> Gd<T>) -> Option<World> {
        match what {
            Node3DNotification::ENTER_WORLD => {
                let node = node();
                World::of(node.upcast_ref()).inspect(|world| self.add(node, world.clone()))
            }
            Node3DNotification::EXIT_WORLD => {
                self.remove(node().instance_id());
                None
            }
            _ => None,
        }
    }
}
