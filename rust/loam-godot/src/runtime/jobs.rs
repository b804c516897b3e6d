//! Loam's own thread pool. Its threads are joined before the library unloads, which those of rayon's
//! global pool never could be.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{Builder, JoinHandle};

use rayon::{ThreadPool, ThreadPoolBuilder};

type Workers = (Arc<ThreadPool>, Vec<JoinHandle<()>>);

fn workers() -> MutexGuard<'static, Option<Workers>> {
    static WORKERS: Mutex<Option<Workers>> = Mutex::new(None);
    WORKERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The pool, started on first use with a thread for each core.
pub fn pool() -> Arc<ThreadPool> {
    workers().get_or_insert_with(spawn).0.clone()
}

fn spawn() -> Workers {
    let mut threads = Vec::new();
    let builder = ThreadPoolBuilder::new().spawn_handler(|thread| {
        threads.push(Builder::new().name(format!("loam-{}", thread.index())).spawn(|| thread.run())?);
        Ok(())
    });
    (Arc::new(builder.build().expect("the system refused to start a thread")), threads)
}

pub fn join() {
    let Some((pool, threads)) = workers().take() else { return };
    drop(pool);
    for thread in threads {
        // A job that panicked has already been reported.
        drop(thread.join());
    }
}
