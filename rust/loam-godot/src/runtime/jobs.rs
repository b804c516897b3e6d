//! Loam's own thread pool. Its threads are joined before the library unloads, which those of rayon's
//! global pool never could be.

use std::cell::RefCell;
use std::rc::Rc;
use std::thread::{Builder, JoinHandle};

use rayon::{ThreadPool, ThreadPoolBuilder};

type Workers = (Rc<ThreadPool>, Vec<JoinHandle<()>>);

thread_local! {
    static POOL: RefCell<Option<Workers>> = const { RefCell::new(None) };
}

/// The pool, started on first use with a thread for each core.
pub fn pool() -> Rc<ThreadPool> {
    POOL.with_borrow_mut(|slot| slot.get_or_insert_with(spawn).0.clone())
}

fn spawn() -> Workers {
    let mut threads = Vec::new();
    let builder = ThreadPoolBuilder::new().spawn_handler(|thread| {
        threads.push(Builder::new().name(format!("loam-{}", thread.index())).spawn(|| thread.run())?);
        Ok(())
    });
    (Rc::new(builder.build().expect("the system refused to start a thread")), threads)
}

pub fn join() {
    let Some((pool, threads)) = POOL.take() else { return };
    drop(pool);
    for thread in threads {
        // A job that panicked has already been reported.
        drop(thread.join());
    }
}
