//! The height kernel alone, beside `fastnoise-lite`: five octaves of gradient noise on one thread.

use std::hint::black_box;
use std::process::ExitCode;
use std::time::Instant;

use fastnoise_lite::{FastNoiseLite, FractalType, NoiseType};
use glam::IVec2;
use loam_core::terrain::{Grid, Octaves, SimdLevel};

const SIDE: usize = 1025;
const ROUNDS: usize = 11;
const TARGET: f64 = 15.0;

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
    let theirs = |heights: &mut [f32]| {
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
    let rounds: (Vec<f64>, Vec<f64>) = (0..ROUNDS).map(|_| (time(&ours), time(&theirs))).unzip();
    let [ours, theirs] = [rounds.0, rounds.1].map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    });
    let is_met = theirs / ours >= TARGET;
    let verdict = if is_met { "meets" } else { "MISSES" };
    println!(
        "A sample: Loam {ours:.2} ns, fastnoise-lite {theirs:.1} ns, {:.1}×  {verdict} {TARGET}×",
        theirs / ours
    );
    if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
