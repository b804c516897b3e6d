//! The light at each time of day. Colours are linear.

use std::f32::consts::TAU;

use glam::Vec3;

use crate::base::curves::{heading, smoothstep};

/// How far south (+z) of overhead the sun passes, in radians.
const TILT: f32 = 25.0 * TAU / 360.0;

/// The lights turn this many times a day. One that turned every frame would make shadows crawl.
const STEPS_A_DAY: f64 = 1440.0;

const MOONLIGHT: Vec3 = Vec3::new(0.13, 0.2, 0.46);

/// In metres, at the highest quality.
pub const SHADOW_DISTANCE: f32 = 220.0;
pub const DEFAULT_CLOUD_COVER: f32 = 0.45;
pub const DEFAULT_HOUR: f32 = 9.5;

/// For each height of the sun: the zenith, the horizon, the glow on the sun's side, ambient light and sunlight.
#[rustfmt::skip]
const PALETTE: [(f32, [[f32; 3]; 5]); 6] = [
    (-0.30, [[0.004, 0.009, 0.032], [0.018, 0.034, 0.075], [0.018, 0.034, 0.075], [0.055, 0.080, 0.250], [0.0, 0.0, 0.0]]),
    (-0.10, [[0.018, 0.034, 0.130], [0.110, 0.105, 0.230], [0.480, 0.160, 0.130], [0.150, 0.160, 0.320], [0.0, 0.0, 0.0]]),
    ( 0.00, [[0.060, 0.110, 0.330], [0.420, 0.300, 0.400], [1.300, 0.270, 0.050], [0.340, 0.300, 0.440], [1.9, 0.55, 0.16]]),
    ( 0.12, [[0.085, 0.200, 0.520], [0.600, 0.520, 0.540], [1.300, 0.540, 0.150], [0.380, 0.380, 0.540], [2.0, 1.10, 0.46]]),
    ( 0.35, [[0.075, 0.240, 0.700], [0.500, 0.660, 0.850], [0.850, 0.800, 0.720], [0.330, 0.430, 0.620], [1.5, 1.28, 0.92]]),
    ( 0.80, [[0.065, 0.230, 0.740], [0.480, 0.670, 0.900], [0.600, 0.740, 0.900], [0.330, 0.450, 0.640], [1.3, 1.22, 1.02]]),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Daylight {
    /// The moon is opposite.
    pub to_sun: Vec3,
    /// The same, in steps.
    pub to_sunlight: Vec3,
    pub zenith: Vec3,
    pub horizon: Vec3,
    pub glow: Vec3,
    pub ambient: Vec3,
    pub sunlight: Vec3,
    pub moonlight: Vec3,
}

/// The sun rises in the east (+x) a quarter of the way through the day.
fn to_sun(day_fraction: f64) -> Vec3 {
    let (arc, tilt) = (heading((day_fraction - 0.25) as f32 * TAU), heading(TILT));
    Vec3::new(arc.x, arc.y * tilt.x, arc.y * tilt.y)
}

impl Daylight {
    pub fn at(day_fraction: f64) -> Self {
        let height = to_sun(day_fraction).y;
        let next = PALETTE.iter().position(|(top, _)| height < *top).unwrap_or(PALETTE.len() - 1).max(1);
        let ((low, before), (high, after)) = (PALETTE[next - 1], PALETTE[next]);
        let share = ((height - low) / (high - low)).clamp(0.0, 1.0);
        let [zenith, horizon, glow, ambient, sunlight] =
            std::array::from_fn(|i| Vec3::from(before[i]).lerp(after[i].into(), share));
        Self {
            to_sun: to_sun(day_fraction),
            to_sunlight: to_sun((day_fraction * STEPS_A_DAY).round() / STEPS_A_DAY),
            zenith,
            horizon,
            glow,
            ambient,
            sunlight: sunlight * smoothstep(0.0, 0.05, height),
            moonlight: MOONLIGHT * smoothstep(0.0, 0.2, -height),
        }
    }
}
