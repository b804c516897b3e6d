//! The crowd on one thread: beside `dodgy_2d`, and at ten times the size. The scene is the crossing of
//! `godot/benchmarks/baselines/avoidance.gd`, with its radius, speed, sight and ten neighbours.

use std::borrow::Cow;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use glam::{Vec2, Vec3Swizzles};
use loam_core::collision::CollisionWorld;
use loam_core::navigation::{Crowd, MovementSolver, Order, Target};
use peak_alloc::PeakAlloc;
use rayon::ThreadPoolBuilder;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const TICKS: usize = 600;
const DELTA: f32 = 1.0 / 60.0;

/// Each agent's start and goal.
fn crossing(count: usize) -> impl Iterator<Item = (Vec2, Vec2)> {
    (0..count).map(|i| {
        let side = if i % 2 == 1 { 1.0 } else { -1.0 };
        let jitter =
            Vec2::from([0.754_877_666, 0.569_840_291].map(|step| ((i * i) as f64 * step).fract() as f32));
        let start = Vec2::new(side * (1 + i / 2 % 10) as f32, (i / 20) as f32) * 2.0 + jitter * 0.8 - 0.4;
        (start, start - Vec2::X * side * 22.0)
    })
}

/// A whole tick: orders, the grid, avoidance and the move.
fn loam(count: usize) -> impl FnMut() {
    let pool = ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let (mut world, mut simulation, mut crowd) =
        (CollisionWorld::default(), MovementSolver::default(), Crowd::default());
    let starts: Vec<_> = crossing(count).map(|(start, _)| start.extend(0.0).xzy()).collect();
    for (id, (_, goal)) in crowd.add(&starts).unwrap().zip(crossing(count)) {
        crowd.agent_mut(id).unwrap().steering.give(Order::Arrive(Target::Point(goal.extend(0.0).xzy())));
    }
    move || simulation.step(&mut world, &mut [], &mut [&mut crowd], DELTA, &pool)
}

/// It has no neighbour search of its own, so it is given the ten nearest from a plain grid.
fn dodgy(count: usize) -> impl FnMut() {
    let convert = |point: Vec2| dodgy_2d::Vec2::new(point.x, point.y);
    let agent = |start| dodgy_2d::Agent {
        position: convert(start),
        velocity: dodgy_2d::Vec2::ZERO,
        radius: 0.5,
        avoidance_responsibility: 1.0,
    };
    let (mut agents, goals): (Vec<_>, Vec<_>) =
        crossing(count).map(|(start, goal)| (agent(start), convert(goal))).unzip();
    let options =
        dodgy_2d::AvoidanceOptions { obstacle_margin: 0.0, time_horizon: 1.0, obstacle_time_horizon: 1.0 };
    let cell_of =
        |point: dodgy_2d::Vec2| ((point.y + 40.0) / 4.0) as usize * 32 + ((point.x + 64.0) / 4.0) as usize;
    let mut cells: Vec<Vec<usize>> = vec![Vec::new(); (count / 40 + 24) * 32];
    move || {
        cells.iter_mut().for_each(Vec::clear);
        agents.iter().enumerate().for_each(|(i, agent)| cells[cell_of(agent.position)].push(i));
        let (mut near, mut neighbours) = (Vec::new(), Vec::new());
        let steer = |(i, agent): (usize, &dodgy_2d::Agent)| {
            let own = cell_of(agent.position);
            let around = [own - 32, own, own + 32]
                .into_iter()
                .flat_map(|row| cells[row - 1..=row + 1].iter().flatten());
            near.clear();
            near.extend(
                around
                    .map(|&j| (agents[j].position.distance_squared(agent.position), j))
                    .filter(|&(squared, j)| squared < 16.0 && j != i),
            );
            near.sort_unstable_by_key(|&(squared, _)| squared.to_bits());
            neighbours.clear();
            neighbours.extend(near.iter().take(10).map(|&(_, j)| Cow::Borrowed(&agents[j])));
            let wish = ((goals[i] - agent.position) * 3.0).clamp_length_max(3.0);
            agent.compute_avoiding_velocity(&neighbours, &[], wish, 3.0, DELTA, &options)
        };
        let velocities: Vec<_> = agents.iter().enumerate().map(steer).collect();
        for (agent, velocity) in agents.iter_mut().zip(velocities) {
            (agent.velocity, agent.position) = (velocity, agent.position + velocity * DELTA);
        }
    }
}

/// Runs the jobs by turns, ten ticks at a time, and gives each one's mean tick in milliseconds.
fn time<const N: usize>(mut jobs: [&mut dyn FnMut(); N]) -> [f64; N] {
    let mut totals = [Duration::ZERO; N];
    for _ in 0..TICKS / 10 {
        for (job, total) in jobs.iter_mut().zip(&mut totals) {
            let start = Instant::now();
            (0..10).for_each(|_| job());
            *total += start.elapsed();
        }
    }
    totals.map(|total| total.as_secs_f64() * 1000.0 / TICKS as f64)
}

fn peak_megabytes(count: usize) -> f64 {
    HEAP.reset_peak_usage();
    let (before, mut tick) = (HEAP.current_usage(), loam(count));
    (0..120).for_each(|_| tick());
    (HEAP.peak_usage() - before) as f64 / 1e6
}

fn main() -> ExitCode {
    let [small, medium, large, theirs] =
        time([&mut loam(1000), &mut loam(10_000), &mut loam(100_000), &mut dodgy(10_000)]);
    let [least, more, most] = [1000, 10_000, 100_000].map(peak_megabytes);
    let rows = [
        ("10,000 agents on one thread, against dodgy_2d", "ms", medium, theirs, 4.0..f64::MAX),
        ("Time, from 1,000 agents to 10,000", "ms", small, medium, 0.0..12.0),
        ("Time, from 10,000 agents to 100,000", "ms", medium, large, 0.0..12.0),
        ("Memory, from 1,000 agents to 10,000", "MB", least, more, 0.0..12.0),
        ("Memory, from 10,000 agents to 100,000", "MB", more, most, 0.0..12.0),
    ];
    let mut code = ExitCode::SUCCESS;
    for (label, unit, first, second, target) in rows {
        let meets = target.contains(&(second / first));
        let verdict = if meets { "meets" } else { "MISSES" };
        let bound = if target.start > 0.0 { target.start } else { target.end };
        println!(
            "{label:<52} {first:7.2} {unit} {second:7.2} {unit} {:7.1}×  {verdict} {bound}×",
            second / first
        );
        if !meets {
            code = ExitCode::FAILURE;
        }
    }
    code
}
