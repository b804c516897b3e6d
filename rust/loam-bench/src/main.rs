//! The height kernel alone, beside `fastnoise-lite` and FastNoise2: five octaves of gradient noise on one thread.

use std::hint::black_box;
use std::process::ExitCode;
use std::time::Instant;

use fastnoise_lite::{FastNoiseLite, FractalType, NoiseType};
use glam::IVec2;
use loam_core::terrain::{Grid, Octaves, SimdLevel};

const SIDE: usize = 1025;
const ROUNDS: usize = 11;

/// A library's name, how many times faster Loam must be, and its job.
type Peer = (&'static str, f64, Box<dyn Fn(&mut [f32])>);

#[cfg(feature = "fastnoise2")]
fn fastnoise2() -> Peer {
    use fastnoise2::generator::prelude::*;
    let node = perlin().fbm(0.5, 0.0, 5, 2.0).build();
    let job = move |heights: &mut [f32]| {
        _ = node.gen_uniform_grid_2d(heights, 0, 0, SIDE as i32, SIDE as i32, 1.0 / 256.0, 1)
    };
    ("FastNoise2", 1.0, Box::new(job))
}

fn main() -> ExitCode {
    let octaves = Octaves::new(1, [256, 128, 64, 32, 16]);
    let ours = |heights: &mut [f32]| {
        let sum = |[a, b, c, d, e]: [f32; 5], _| a + 0.5 * b + 0.25 * c + 0.125 * d + 0.0625 * e;
        octaves.fill(SimdLevel::new(), Grid::square(IVec2::ZERO, SIDE, 1), heights, sum);
    };
    let mut noise = FastNoiseLite::with_seed(1);
    noise.set_noise_type(Some(NoiseType::Perlin));
    noise.set_fractal_type(Some(FractalType::FBm));
    noise.set_fractal_octaves(Some(5));
    noise.set_frequency(Some(1.0 / 256.0));
    let theirs = move |heights: &mut [f32]| {
        for (z, row) in heights.chunks_exact_mut(SIDE).enumerate() {
            row.iter_mut()
                .enumerate()
                .for_each(|(x, height)| *height = noise.get_noise_2d(x as f32, z as f32));
        }
    };

    let mut heights = vec![0.0; SIDE * SIDE];
    let mut time = |job: &dyn Fn(&mut [f32])| {
        let start = Instant::now();
        job(black_box(&mut heights));
        start.elapsed().as_secs_f64() * 1e9 / heights.len() as f64
    };
    let peers: &[Peer] = &[
        ("fastnoise-lite", 15.0, Box::new(theirs)),
        #[cfg(feature = "fastnoise2")]
        fastnoise2(),
    ];
    let mut meets_all = true;
    for (name, target, theirs) in peers {
        let rounds: (Vec<f64>, Vec<f64>) = (0..ROUNDS).map(|_| (time(&ours), time(theirs))).unzip();
        let [ours, theirs] = [rounds.0, rounds.1].map(|mut times| {
            times.sort_by(f64::total_cmp);
            times[ROUNDS / 2]
        });
        let verdict = if theirs / ours >= *target { "meets" } else { "MISSES" };
        meets_all &= theirs / ours >= *target;
        println!(
            "A sample: Loam {ours:.2} ns, {name} {theirs:.1} ns, {:.1}×  {verdict} {target}×",
            theirs / ours
        );
    }
    if meets_all { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
