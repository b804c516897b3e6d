//! What `/metrics` and `/healthz` tell.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use loam_core::net::TICK;
use prometheus::core::Collector;
use prometheus::{
    Counter, Histogram, HistogramOpts, IntCounter, IntCounterVec, IntGauge, Opts, Registry, Result,
    TextEncoder,
};

/// With no tick for this long, the server is not healthy.
const MAX_SILENCE: Duration = Duration::from_secs(2);

pub struct Metrics {
    pub players: IntGauge,
    pub pets: IntGauge,
    pub state_failing: IntGauge,
    pub sent_bytes: IntCounter,
    pub received_bytes: IntCounter,
    pub dropped: IntCounterVec,
    tick_seconds: Histogram,
    memory: IntGauge,
    cpu_seconds: Counter,
    registry: Registry,
    started: Instant,
    /// In milliseconds since then.
    last_tick: AtomicU64,
}

fn listed<T: Collector + Clone + 'static>(registry: &Registry, metric: Result<T>) -> Result<T> {
    metric.and_then(|metric| registry.register(Box::new(metric.clone())).map(|()| metric))
}

impl Metrics {
    pub fn new() -> Result<Self> {
        let registry = Registry::new();
        let gauge = |name, help| listed(&registry, IntGauge::new(name, help));
        let counter = |name, help| listed(&registry, IntCounter::new(name, help));
        // Four to each doubling, and one of them is the budget.
        let buckets =
            (-36..=8).map(|step| (TICK * 2.0_f64.powf(f64::from(step) / 4.0) * 1e6).round() / 1e6).collect();
        let ticks = HistogramOpts::new("loam_tick_seconds", "The work of each tick, whose budget is 0.05")
            .buckets(buckets);
        let dropped = Opts::new("loam_dropped_total", "Connections that the server ended");
        Ok(Self {
            players: gauge("loam_players", "Players in the world")?,
            pets: gauge("loam_pets", "Pets in the world")?,
            state_failing: gauge("loam_state_failing", "1 while the state file cannot be written")?,
            sent_bytes: counter("loam_sent_bytes_total", "Bytes sent to clients, with WebSocket's framing")?,
            received_bytes: counter(
                "loam_received_bytes_total",
                "Bytes received from clients, with WebSocket's framing",
            )?,
            dropped: listed(&registry, IntCounterVec::new(dropped, &["reason"]))?,
            tick_seconds: listed(&registry, Histogram::with_opts(ticks))?,
            memory: gauge("process_resident_memory_bytes", "Resident memory")?,
            cpu_seconds: listed(
                &registry,
                Counter::new("process_cpu_seconds_total", "CPU time, in user and system code"),
            )?,
            registry,
            started: Instant::now(),
            last_tick: AtomicU64::new(0),
        })
    }

    pub fn count_tick(&self, work: Duration) {
        self.tick_seconds.observe(work.as_secs_f64());
        self.last_tick.store(self.started.elapsed().as_millis() as u64, Ordering::Relaxed);
    }

    pub fn is_ticking(&self) -> bool {
        self.started.elapsed() < Duration::from_millis(self.last_tick.load(Ordering::Relaxed)) + MAX_SILENCE
    }

    pub fn text(&self) -> Result<String> {
        self.memory.set(memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem as i64));
        self.cpu_seconds
            .inc_by((ProcessTime::try_now()?.as_duration().as_secs_f64() - self.cpu_seconds.get()).max(0.0));
        TextEncoder::new().encode_to_string(&self.registry.gather())
    }
}
