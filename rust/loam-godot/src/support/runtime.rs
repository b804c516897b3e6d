//! The running game: the simulation, and the main thread's own state. Both are dropped at shutdown.
//!
//! Never run a script, emit a signal or free a node while either is borrowed.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::rc::Rc;

use loam_core::clock::Clock;
use loam_core::sim::Simulation;
use parking_lot::ReentrantMutex;
use rustc_hash::FxHashMap;

/// A loading thread makes nodes, and so their components. The lock is re-entrant so that a nested borrow is reported, and does
/// not hang.
static SIMULATION: ReentrantMutex<RefCell<Option<Simulation>>> = ReentrantMutex::new(RefCell::new(None));

thread_local! {
    static RUNTIME: RefCell<Runtime> = RefCell::default();
}

/// What holds Godot's objects, and so stays on one thread. It has one value of each type, made on first use.
#[derive(Default)]
struct Runtime(FxHashMap<TypeId, Rc<dyn Any>>);

pub fn simulation<R>(work: impl FnOnce(&mut Simulation) -> R) -> R {
    work(SIMULATION.lock().borrow_mut().get_or_insert_with(Simulation::default))
}

pub fn clock() -> Clock {
    simulation(|sim| sim.clock.clone())
}

/// Counts loads and new games.
pub fn epoch() -> u64 {
    simulation(|sim| sim.epoch())
}

/// For a type that manages its own borrows.
pub fn get<T: Default + 'static>() -> Rc<T> {
    let known = RUNTIME.with_borrow(|runtime| runtime.0.get(&TypeId::of::<T>()).cloned());
    known.and_then(|value| value.downcast().ok()).unwrap_or_else(|| {
        let value = Rc::new(T::default());
        RUNTIME.with_borrow_mut(|runtime| runtime.0.insert(TypeId::of::<T>(), value.clone()));
        value
    })
}

pub fn with<T: Default + 'static, R>(work: impl FnOnce(&mut T) -> R) -> R {
    work(&mut get::<RefCell<T>>().borrow_mut())
}

pub fn read<T: Default + 'static, R>(work: impl FnOnce(&T) -> R) -> R {
    work(&get::<RefCell<T>>().borrow())
}

/// Returns the value that it had.
pub fn replace<T: Default + 'static>(value: T) -> T {
    get::<RefCell<T>>().replace(value)
}

pub fn take<T: Default + 'static>() -> T {
    replace(T::default())
}

pub fn shut_down() {
    // Dropping one value may ask for another.
    while !RUNTIME.with_borrow(|runtime| runtime.0.is_empty()) {
        drop(RUNTIME.take());
    }
    drop(SIMULATION.lock().take());
}
