//! Loam's own thread pools. Their threads are joined before the library unloads, which those of rayon's
//! global pool never could be.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{Builder, JoinHandle};

use rayon::ThreadPool;

type Workers = (Arc<ThreadPool>, Vec<JoinHandle<()>>);

fn workers() -> MutexGuard<'static, [Option<Workers>; 2]> {
    static WORKERS: Mutex<[Option<Workers>; 2]> = Mutex::new([None, None]);
    WORKERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For work that someone is waiting for. It starts on first use, with a thread for each core.
pub fn pool() -> Arc<ThreadPool> {
    workers()[0].get_or_insert_with(|| spawn("loam", 0)).0.clone()
}

/// For streaming, whose long jobs must never stand in front of a tick's. It leaves half the cores to the game.
pub fn background() -> Arc<ThreadPool> {
    let threads = || std::thread::available_parallelism().map_or(1, |cores| cores.get().div_ceil(2));
    workers()[1].get_or_insert_with(|| spawn("loam-stream", threads())).0.clone()
}

/// Does `job` for each index up to `count` on the pool, while this thread does its `own` work. It then helps with what is left.
pub fn alongside<R: Send + Sync, O>(
    count: usize,
    job: impl Fn(usize) -> R + Sync,
    own: impl FnOnce() -> O,
) -> (Vec<R>, O) {
    let (pool, next) = (pool(), AtomicUsize::new(0));
    let results: Vec<OnceLock<R>> = (0..count).map(|_| OnceLock::new()).collect();
    let drain = || {
        let indices =
            std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&it| it < count);
        indices.for_each(|index| _ = results[index].set(job(index)));
    };
    let own = pool.in_place_scope(|scope| {
        (1..pool.current_num_threads()).take(count).for_each(|_| scope.spawn(|_| drain()));
        let own = own();
        drain();
        own
    });
    (results.into_iter().filter_map(OnceLock::into_inner).collect(), own)
}

fn spawn(name: &str, count: usize) -> Workers {
    let mut threads = Vec::new();
    let builder = loam_core::base::pool::builder().num_threads(count).spawn_handler(|thread| {
        threads.push(Builder::new().name(format!("{name}-{}", thread.index())).spawn(|| thread.run())?);
        Ok(())
    });
    (Arc::new(builder.build().expect("the system refused to start a thread")), threads)
}

pub fn join() {
    let started = std::mem::take(&mut *workers());
    for (pool, threads) in started.into_iter().flatten() {
        drop(pool);
        // A job that panicked has already been reported.
        threads.into_iter().for_each(|thread| drop(thread.join()));
    }
}
