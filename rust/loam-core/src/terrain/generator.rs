//! The land that a seed gives, before anything is stamped on it. A released version's heights never
//! change; a different landscape is a new version.
//!
//! Everything hangs on the distance from the shore. Rivers run where a slow layer crosses zero, and lakes lie where
//! an octave is high. Hills rise only away from both, and ridges farther still, so all water shares one level.

use fearless_simd::Level;
use glam::IVec2;

use super::slow::{Nodes, SlowLayer};
use super::{Climate, Grid, Octaves, TerrainSettings};
use crate::base::OutOfRange;
use crate::base::curves::smoothstep;
use crate::base::hash::{derive, fold};

/// Stays 1 for ever, because Godot leaves a default out of the files that it saves.
pub const DEFAULT_GENERATOR_VERSION: i64 = 1;

/// In metres, in the order in which [`Relief::height`] names them. They are primes, so their lattices do not line up.
const WAVELENGTHS: [u32; LAYERS] = [2203, 1499, 1013, 797, 613, 331, 233, 97, 41, 17, 7];
const LAYERS: usize = 11;

/// About how many metres from a river's middle its layer, and from a lake's shore its octave, has changed by 1.
const RIVER_METRES: f32 = 800.0;
const LAKE_METRES: f32 = 700.0;

/// Mixed into every seed. With it, the default world begins on a meadow, facing a river and a peak.
const HOME: u64 = 377_762;

/// Farther than any shore, in metres.
const NOWHERE: f32 = 1.0e5;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum GeneratorError {
    #[error("generator_version {0} is unknown to this release of Loam, which has version 1")]
    UnknownVersion(i64),
    #[error("the settings' {0}")]
    Settings(#[from] OutOfRange),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Generator {
    seed: i64,
    settings: TerrainSettings,
    relief: Relief,
    octaves: Octaves<LAYERS>,
    course: SlowLayer,
    damp: SlowLayer,
    wooded: SlowLayer,
}

/// What a run of questions about nearby points can share.
#[derive(Default)]
pub(super) struct Memo([Nodes; 3]);

/// The settings, as the height formula uses them.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Relief {
    scale: f32,
    river_edge: f32,
    lake_edge: f32,
    hilliness: f32,
    hill_height: f32,
    ridge_height: f32,
}

/// Like `abs`, with its corner rounded off over about `radius`.
#[inline(always)]
fn soft_abs(value: f32, radius: f32) -> f32 {
    (value * value + radius * radius).sqrt()
}

/// Like `min`, with its corner rounded off where the two are within `radius`.
#[inline(always)]
fn soft_min(a: f32, b: f32, radius: f32) -> f32 {
    let overlap = (radius - (a - b).abs()).max(0.0);
    a.min(b) - overlap * overlap * (0.25 / radius)
}

impl Relief {
    fn new(settings: &TerrainSettings) -> Self {
        Self {
            scale: settings.feature_scale,
            river_edge: if settings.river_width > 0.0 { settings.river_width / 2.0 } else { -NOWHERE },
            lake_edge: if settings.lakes > 0.0 { 0.9 - 1.2 * settings.lakes } else { NOWHERE },
            hilliness: 1.4 - 2.4 * settings.plains,
            hill_height: settings.hill_height,
            ridge_height: settings.ridge_height,
        }
    }

    #[inline(always)]
    fn height(&self, layers: [f32; LAYERS], course: f32) -> f32 {
        let [ranges, region, lakes, ridges, swell, spurs, hills, knolls, mounds, humps, collisions] = layers;
        let meander = hills * 0.1 + knolls * 0.018 + mounds * 0.002;
        let river = soft_abs((course + meander) * RIVER_METRES * self.scale, 2.0) - 2.0 - self.river_edge;
        let lake = (self.lake_edge - lakes - meander) * LAKE_METRES * self.scale;
        let shore = soft_min(river, lake, 40.0);
        // The bed levels out at 6 m down, and the bank at 2.5 m up. Both are gentle enough to wade out by.
        let bank = (shore.max(0.0) * 2.5 + shore.min(0.0) * 6.0)
            / (shore.abs() + if shore > 0.0 { 9.0 } else { 16.0 });

        let inland = shore * (1.0 / self.scale);
        let hilly = 0.16 + 0.84 * smoothstep(-0.2, 1.0, self.hilliness + region * 1.5);
        let swell = 0.45 + swell * 0.6 + hills * 0.48 + knolls * 0.11;
        let rolling = 0.5 * (swell + soft_abs(swell, 0.15)) * hilly * smoothstep(0.0, 160.0, inland);

        // Each ridged octave has a sharp crest where its noise crosses zero.
        let crest = (1.0 - soft_abs(ridges + spurs * 0.12, 0.02) * 1.15).max(0.0);
        let range = smoothstep(-0.25, 0.55, ranges + self.hilliness * 0.15)
            * smoothstep(40.0, 560.0, inland + spurs * 60.0);
        let mass = (0.16 + crest * crest) * range;
        let gullies =
            soft_abs(spurs, 0.02) * 0.36 + soft_abs(hills, 0.02) * 0.2 + soft_abs(knolls, 0.03) * 0.11;
        let ridge = mass * (1.1 - gullies - soft_abs(mounds, 0.06) * 0.04 + humps * 0.006);

        let roughness = 0.25 + 0.75 * smoothstep(0.0, 40.0, shore);
        let detail = (mounds * 1.1 * hilly + humps * 0.3 + collisions * 0.07) * roughness;
        bank + rolling * self.hill_height + ridge * self.ridge_height + detail
    }
}

impl Default for Generator {
    fn default() -> Self {
        Self::new(0, DEFAULT_GENERATOR_VERSION, TerrainSettings::default()).expect("the defaults are valid")
    }
}

impl Generator {
    pub fn new(seed: i64, version: i64, settings: TerrainSettings) -> Result<Self, GeneratorError> {
        if version != 1 {
            return Err(GeneratorError::UnknownVersion(version));
        }
        settings.check()?;
        let scale = settings.feature_scale;
        // The finest octaves are the ground's texture, whatever the size of the hills.
        let wavelengths =
            WAVELENGTHS.map(|metres| if metres > 20 { (metres as f32 * scale) as u32 } else { metres });
        let slow = |stream, terms: [(f32, f32); 2]| {
            SlowLayer::new(
                derive(seed as u64 ^ HOME, stream),
                terms.map(|(metres, weight)| (metres * scale, weight)),
            )
        };
        Ok(Self {
            seed,
            settings,
            relief: Relief::new(&settings),
            octaves: Octaves::new(seed as u64 ^ HOME, wavelengths),
            course: slow(100, [(1900.0, 1.0), (610.0, 0.22)]),
            damp: slow(101, [(1700.0, 0.8), (430.0, 0.3)]),
            wooded: slow(102, [(760.0, 0.7), (210.0, 0.55)]),
        })
    }

    pub fn seed(&self) -> i64 {
        self.seed
    }

    /// The seed of one of the things that are scattered on it.
    pub(super) fn scatter_seed(&self, variation: u64) -> u64 {
        derive(derive(self.seed as u64 ^ HOME, 1000), variation)
    }

    pub fn settings(&self) -> &TerrainSettings {
        &self.settings
    }

    pub(super) fn fingerprint(&self) -> u64 {
        fold(self.seed as u64, self.settings.rows().map(|row| row.1))
    }

    /// No ground is below the first of these, or above the second. They allow for noise of up to 1.5 each way.
    pub fn height_range(&self) -> [f32; 2] {
        [-10.0, 5.0 + 2.3 * self.settings.hill_height + 1.3 * self.settings.ridge_height]
    }

    pub fn height(&self, x: i32, z: i32) -> f32 {
        self.height_near(IVec2::new(x, z), &mut Memo::default())
    }

    pub(super) fn height_near(&self, point: IVec2, memo: &mut Memo) -> f32 {
        self.relief.height(self.octaves.at(point.x, point.y), self.course.at(point, &mut memo.0[0]))
    }

    /// Fills `out` row by row, on this thread, with the instructions of `level`.
    pub fn fill(&self, level: Level, grid: Grid, out: &mut [f32]) {
        let relief = self.relief;
        self.course.fill(grid, out);
        self.octaves.fill(
            level,
            grid,
            out,
            #[inline(always)]
            move |layers, course| relief.height(layers, course),
        );
    }

    /// For ground that is at `height` there.
    pub(super) fn climate(&self, point: IVec2, height: f32, Memo([_, damp, wooded]): &mut Memo) -> Climate {
        Climate::new(&self.settings, self.damp.at(point, damp), self.wooded.at(point, wooded), height)
    }

    /// The same for each point of a grid.
    pub(super) fn climates(&self, grid: Grid, heights: &[f32]) -> impl Iterator<Item = Climate> {
        let [damp, wooded] = [&self.damp, &self.wooded].map(|layer| {
            let mut values = vec![0.0; heights.len()];
            layer.fill(grid, &mut values);
            values
        });
        (0..heights.len()).map(move |i| Climate::new(&self.settings, damp[i], wooded[i], heights[i]))
    }
}
