//! Shares a tick's work among threads.

use std::sync::{Mutex, PoisonError};

use rayon::ThreadPool;

/// Does every batch. This thread starts on them at once, with its warm cache, and the pool's join in as they wake.
/// Each thread has one `S` to work in.
pub(super) fn share<B, S: Default>(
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
