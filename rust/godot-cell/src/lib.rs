//! The cell that gdext keeps each object's Rust state in, under `experimental-threads`.
//!
//! gdext's own wakes its waiters with two system calls after each borrow, whether or not there are any, which triples the cost
//! of a tick of characters. This puts gdext's single-threaded cell behind a re-entrant lock, which makes none unless a thread has
//! to wait. A thread has the object to itself while it holds any borrow.

pub mod blocking {
    use std::error::Error;
    use std::ops::{Deref, DerefMut};

    use gdext_cell::panicking as inner;
    use parking_lot::{ReentrantMutex, ReentrantMutexGuard};

    pub type RefGuard<'a, T> = Locked<'a, inner::RefGuard<'a, T>>;
    pub type MutGuard<'a, T> = Locked<'a, inner::MutGuard<'a, T>>;
    pub type InaccessibleGuard<'a, T> = Locked<'a, inner::InaccessibleGuard<'a, T>>;

    pub struct GdCell<T> {
        lock: ReentrantMutex<()>,
        cell: inner::GdCell<T>,
    }

    // SAFETY: the inner cell is used, and its guards live, only on the thread that holds the lock. A guard is not `Send`.
    unsafe impl<T: Send> Sync for GdCell<T> {}

    /// A borrow, and the lock that it was taken under. They are dropped in that order.
    #[derive(Debug)]
    pub struct Locked<'a, G> {
        guard: G,
        _lock: ReentrantMutexGuard<'a, ()>,
    }

    impl<T> GdCell<T> {
        pub fn new(value: T) -> Self {
            Self { lock: ReentrantMutex::new(()), cell: inner::GdCell::new(value) }
        }

        pub fn borrow(&self) -> Result<RefGuard<'_, T>, Box<dyn Error>> {
            self.locked(|| self.cell.borrow())
        }

        pub fn borrow_mut(&self) -> Result<MutGuard<'_, T>, Box<dyn Error>> {
            self.locked(|| self.cell.borrow_mut())
        }

        /// Suspends a mutable borrow, so that this thread can take others.
        pub fn make_inaccessible<'a>(
            &'a self,
            borrowed: &'a mut T,
        ) -> Result<InaccessibleGuard<'a, T>, Box<dyn Error>> {
            self.locked(|| self.cell.make_inaccessible(borrowed))
        }

        /// By this thread or another.
        pub fn is_currently_bound(&self) -> bool {
            self.lock.try_lock().is_none_or(|_lock| self.cell.is_currently_bound())
        }

        fn locked<G>(
            &self,
            borrow: impl FnOnce() -> Result<G, Box<dyn Error>>,
        ) -> Result<Locked<'_, G>, Box<dyn Error>> {
            let lock = self.lock.lock();
            Ok(Locked { guard: borrow()?, _lock: lock })
        }
    }

    impl<G: Deref> Deref for Locked<'_, G> {
        type Target = G::Target;

        fn deref(&self) -> &G::Target {
            &self.guard
        }
    }

    impl<G: DerefMut> DerefMut for Locked<'_, G> {
        fn deref_mut(&mut self) -> &mut G::Target {
            &mut self.guard
        }
    }
}
