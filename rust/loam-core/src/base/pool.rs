//! How Loam's thread pools are set up, and how a tick's work is shared among their threads.

use std::sync::{Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Without a handler, rayon aborts the process when a job that nobody waits for panics. The panic's message has been printed
/// by then, and whoever wanted the job's result finds its channel closed.
pub fn builder() -> ThreadPoolBuilder {
    ThreadPoolBuilder::new().panic_handler(drop)
}

/// Does every batch. This thread starts on them at once, with its warm cache, and the pool's join in as they wake.
/// Each thread has one `S` to work in.
pub(crate) fn share<B, S: Default>(
    pool: &ThreadPool,
    batches: impl ExactSizeIterator<Item = B> + Send,
    work: impl Fn(&mut S, B) + Sync,
) {
    let helpers = (batches.len() / 2).min(pool.current_num_threads() - 1);
    let batches = Mutex::new(batches);
    let drain = || {
        let mut scratch = S::default();
        std::iter::from_fn(|| batches.lock().unwrap_or_else(PoisonError::into_inner).next())
            .for_each(|batch| work(&mut scratch, batch));
    };
    pool.in_place_scope(|scope| {
        (0..helpers).for_each(|_| scope.spawn(|_| drain()));
        drain();
    });
}
