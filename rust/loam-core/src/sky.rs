//! The light at each time of day, the weather and the wind. Colours are linear.

use std::f32::consts::TAU;

use glam::{DVec2, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::base::curves::{heading, smoothstep};
use crate::base::hash::Rng;
use crate::geometry::mesh::Mesh;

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

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wind {
    /// 0 is still air, and 1 lays grass well over.
    pub strength: f32,
    /// The way that it blows, in x and z. Its length is ignored.
    pub direction: Vec2,
}

impl Default for Wind {
    fn default() -> Self {
        Self { strength: 0.4, direction: Vec2::new(1.0, 0.5) }
    }
}

impl Wind {
    pub fn velocity(self) -> Vec2 {
        self.direction.normalize_or_zero() * self.strength
    }
}

/// How far the clouds have gone. In a steady wind that depends only on the time, and a change of wind never makes them jump.
#[derive(Default)]
pub struct CloudDrift {
    /// Where they would have been on day 0, and how far they go in a day.
    start: DVec2,
    pace: Option<DVec2>,
}

impl CloudDrift {
    /// The clouds repeat after this many units of their noise. The strongest wind takes them the second number in a day.
    const PERIOD: f64 = 256.0;
    const PACE: f64 = 120.0;

    pub fn at(&mut self, days: f64, wind: Wind) -> Vec2 {
        let pace = wind.velocity().as_dvec2() * Self::PACE;
        self.start += (self.pace.replace(pace).unwrap_or(pace) - pace) * days;
        (self.start + pace * days).rem_euclid(DVec2::splat(Self::PERIOD)).as_vec2()
    }
}

/// A quad for each drop of rain or flake of snow. Its corners are all at one place in a unit box, with the corner in the first UV and
/// two random numbers in the second.
pub fn drops() -> Mesh {
    let (mut mesh, mut rng) = (Mesh::default(), Rng(0));
    for first in (0..14_000).map(|drop| 4 * drop) {
        let [x, y, z, rank, phase] = [(); 5].map(|()| rng.between(0.0, 1.0));
        mesh.positions.extend([Vec3::new(x, y, z); 4]);
        mesh.uvs.extend([Vec2::new(-1.0, 1.0), Vec2::ONE, Vec2::new(1.0, -1.0), Vec2::NEG_ONE]);
        mesh.second_uvs.extend([Vec2::new(rank, phase); 4]);
        mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    }
    Mesh { normals: vec![Vec3::Y; mesh.positions.len()], ..mesh }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum WeatherKind {
    #[default]
    Clear,
    Overcast,
    Rain,
    Snow,
}

/// The weather that is wanted, and how much of each kind there is now, from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Weather {
    pub kind: WeatherKind,
    pub overcast: f32,
    pub rain: f32,
    pub snow: f32,
}

impl WeatherKind {
    pub const ALL: [Self; 4] = [Self::Clear, Self::Overcast, Self::Rain, Self::Snow];
}

impl Weather {
    /// Goes this share of a whole change towards its kind. It also brings what a save held into range.
    pub fn advance(&mut self, share: f32) {
        let wanted =
            [self.kind != WeatherKind::Clear, self.kind == WeatherKind::Rain, self.kind == WeatherKind::Snow];
        for (amount, is_wanted) in
            [&mut self.overcast, &mut self.rain, &mut self.snow].into_iter().zip(wanted)
        {
            *amount = (*amount + if is_wanted { share } else { -share }).clamp(0.0, 1.0);
        }
    }

    /// How much rain and how much snow falls. Neither does until the sky is half covered.
    pub fn falling(&self) -> [f32; 2] {
        [self.rain, self.snow].map(|amount| amount * smoothstep(0.5, 1.0, self.overcast))
    }

    pub fn cloud_cover(&self, when_clear: f32) -> f32 {
        when_clear + (1.0 - when_clear) * self.overcast
    }

    /// The share of the usual distance that can be seen.
    pub fn visibility(&self) -> f32 {
        1.0 / (1.0 + 0.5 * self.overcast + 2.5 * self.rain + 5.0 * self.snow)
    }
}

impl Daylight {
    /// Cloud takes the colour out of the sky, and scatters the light that would have come straight.
    pub fn under(self, weather: &Weather) -> Self {
        let (cloud, gloom) = (smoothstep(0.0, 1.0, weather.overcast), 1.0 - 0.4 * weather.rain);
        let grey = |colour: Vec3, gain: f32| {
            Vec3::new(0.92, 0.98, 1.08) * colour.dot(Vec3::new(0.25, 0.65, 0.1)) * gain * gloom
        };
        let dulled = |colour: Vec3, like: Vec3, gain: f32| colour.lerp(grey(like, gain), cloud);
        Self {
            zenith: dulled(self.zenith, self.horizon, 0.6),
            horizon: dulled(self.horizon, self.horizon, 0.85),
            glow: dulled(self.glow, self.horizon, 0.9),
            ambient: dulled(self.ambient, self.ambient + 0.22 * self.sunlight, 1.0),
            sunlight: dulled(self.sunlight, self.sunlight, 0.14),
            moonlight: self.moonlight * (1.0 - 0.7 * cloud),
            ..self
        }
    }
}
