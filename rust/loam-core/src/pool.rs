//! How Loam's thread pools are set up.

use rayon::ThreadPoolBuilder;

/// Without a handler, rayon aborts the process when a job that nobody waits for panics. The panic's message has been printed
/// by then, and whoever wanted the job's result finds its channel closed.
pub fn builder() -> ThreadPoolBuilder {
    ThreadPoolBuilder::new().panic_handler(drop)
}
