//! Puts walking bots on a server, or on a host in this process, and reports what they cost.

mod direct;
mod horde;
mod sockets;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, value_parser};
use glam::{Vec2, Vec3, Vec3Swizzles};
use loam_core::movement::{Input, InputFlags};
use loam_core::net::{Inputs, Request, Rules, STEPS_A_TICK, TICK, World};
use loam_server::Fallible;
use loam_server::options::{Source, address};

/// Measures a Loam server under walking bots. It fails unless the 99th percentile of the ticks is inside their 50 ms, and every
/// bot walks and gets its snapshots.
#[derive(Parser)]
#[command(name = "loam-load", version)]
struct Options {
    /// A running server of yours. Without it, the players are in this process, with no sockets
    #[arg(long, value_name = "ADDRESS", value_parser = address, conflicts_with_all = ["seed", "world"], requires = "metrics")]
    server: Option<SocketAddr>,
    /// That server's --metrics-bind
    #[arg(long, value_name = "ADDRESS", value_parser = address, requires = "server")]
    metrics: Option<SocketAddr>,
    #[command(flatten)]
    world: Source,
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u32).range(1..=20_000))]
    bots: u32,
    /// How many of the bots put down three pets each
    #[arg(long, value_name = "N", default_value_t = 0)]
    pet_owners: u32,
    /// Puts this many enemies in place of the world's own game. At 0 it has none
    #[arg(long, value_name = "N", conflicts_with = "server", value_parser = value_parser!(u32).range(..=40_000))]
    enemies: Option<u32>,
    /// Only writes that world, for a server to load
    #[arg(long, value_name = "FILE", requires = "enemies")]
    write_world: Option<PathBuf>,
    /// How long to measure for, once all have joined
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = value_parser!(u32).range(1..=86_400))]
    seconds: u32,
    /// Bots that are this many metres from where they began turn back
    #[arg(long, value_name = "METRES")]
    range: Option<f32>,
    /// The most growth of memory that passes, over the last three quarters
    #[arg(long, value_name = "PERCENT")]
    max_growth: Option<f64>,
    /// The most memory that passes
    #[arg(long, value_name = "MIB")]
    max_memory: Option<u32>,
}

struct Measurements {
    /// The median and the 99th percentile, in seconds.
    ticks: [f64; 2],
    /// For one player in a second: down, and up.
    bytes: [f64; 2],
    memory_bytes: f64,
    /// A quarter of the way through.
    early_memory_bytes: f64,
    /// For one player in a second. In process it holds the bots' own.
    cpu_seconds: f64,
    pets: usize,
    /// Whether the server batched its packets.
    is_batching: bool,
    /// The least of any bot.
    snapshots_a_second: f64,
    /// The median.
    metres_a_second: f64,
}

/// It walks at 4.5 m/s on a winding way of its own, and jumps now and then.
struct Bot {
    number: u32,
    has_pets: bool,
    range: f32,
    /// Its feet in its first snapshot and in its last.
    path: Option<[Vec3; 2]>,
    /// Whether it is on its way back.
    has_turned: bool,
    tick: u32,
    /// That of the last snapshot that it got.
    acknowledged: u64,
}

impl Bot {
    fn new(number: u32, options: &Options) -> Self {
        Self {
            number,
            has_pets: number < options.pet_owners,
            range: options.range.unwrap_or(f32::INFINITY),
            path: None,
            has_turned: false,
            tick: 0,
            acknowledged: 0,
        }
    }

    /// Returns the metres that it has gone since the last.
    fn take_snapshot(&mut self, tick: u64, feet: Vec3) -> f64 {
        let [start, last] = self.path.unwrap_or([feet; 2]);
        let distance = (feet - start).xz().length();
        (self.acknowledged, self.path) = (tick, Some([start, feet]));
        self.has_turned = distance > self.range * if self.has_turned { 0.2 } else { 1.0 };
        (feet - last).xz().length().into()
    }

    fn key(&self) -> [u8; 16] {
        (u128::from(std::process::id()) << 64 | u128::from(self.number)).to_le_bytes()
    }

    /// Those of this many ticks.
    fn requests(&mut self, ticks: u32) -> impl Iterator<Item = Request> + use<> {
        let (own, first, phases) =
            (self.number as f32, self.tick, self.tick + self.number + 1..=self.tick + self.number + ticks);
        self.tick += ticks;
        let inputs_of = |tick: u32| {
            let way = self
                .path
                .filter(|_| self.has_turned)
                .map_or(own * 2.399_963, |[start, feet]| (start - feet).xz().to_angle());
            let angle = way + (tick as f32 * 0.02 + own).sin() * (self.number % 5) as f32;
            let velocity = (Vec2::from_angle(angle) * Rules::default().max_speed / 2.0).extend(0.0).xzy();
            let jumps = (tick + self.number).is_multiple_of(200);
            (0..STEPS_A_TICK).map(move |step| {
                Input::new(velocity, if step == 0 && jumps { InputFlags::JUMP } else { InputFlags::empty() })
            })
        };
        let inputs = Inputs::new(
            first * STEPS_A_TICK as u32,
            (first + 1..=self.tick).flat_map(inputs_of),
            self.acknowledged,
        );
        let deploys = self.has_pets && self.tick < 160 && { phases }.any(|it| it.is_multiple_of(30));
        std::iter::once(Request::Inputs(inputs)).chain(deploys.then_some(Request::DeployPet { chassis: 0 }))
    }
}

fn percentile(values: &mut [f64], share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() as f64 * share).ceil() as usize).max(1) - 1]
}

fn load_world(options: &Options) -> Fallible<World> {
    Ok(options.enemies.into_iter().fold(options.world.load()?, horde::populate))
}

fn measure(options: &Options) -> Fallible<bool> {
    if let Some(path) = &options.write_world {
        return Ok(std::fs::write(path, load_world(options)?.to_json()).map(|()| true)?);
    }
    let (kind, measurements) = match options.server.zip(options.metrics) {
        Some((server, metrics)) => ("on sockets", sockets::measure(server, metrics, options)?),
        None => ("in process", direct::measure(options)?),
    };
    let Measurements {
        ticks,
        bytes: [down, up],
        memory_bytes,
        early_memory_bytes,
        cpu_seconds,
        pets,
        is_batching,
        snapshots_a_second,
        metres_a_second,
    } = measurements;
    let growth = 100.0 * (memory_bytes / early_memory_bytes - 1.0);
    let is_held = ticks[1] <= TICK
        && options.max_growth.is_none_or(|most| growth <= most)
        && snapshots_a_second > 0.97 / TICK
        && metres_a_second > 2.0
        && options.max_memory.is_none_or(|most| memory_bytes <= f64::from(most) * f64::from(1 << 20));
    println!(
        "{:>5} bots and {pets} pets {kind}: tick {:.2} ms, 99th {:.2} ms; {down:.0} B/s down and {up:.0} up each; {:.0} MiB, {growth:+.1}% since a quarter of the way; \
        {:.0} µs/s of CPU each; {snapshots_a_second:.1} snapshots/s{}; {metres_a_second:.1} m/s  {}",
        options.bots,
        ticks[0] * 1e3,
        ticks[1] * 1e3,
        memory_bytes / f64::from(1 << 20),
        cpu_seconds * 1e6,
        if is_batching { ", two to a packet" } else { "" },
        if is_held { "meets its budget" } else { "MISSES its budget" },
    );
    Ok(is_held)
}

fn main() -> ExitCode {
    let outcome = measure(&Options::parse()).inspect_err(|error| eprintln!("loam-load: {error}"));
    if outcome.unwrap_or(false) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
