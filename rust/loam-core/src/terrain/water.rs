//! Lakes and rivers that a user places, each at a level of its own. One raises a bank round itself, so that it holds its water on
//! any slope, and then digs its bed.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::generator::Memo;
use super::habitat::patch_noise;
use super::landscape::MAX_CLEARANCE;
use super::polyline::{Polyline, check_line, follow};
use super::{Landscape, Pad, RegionError, Road};
use crate::base::curves::smoothstep;
use crate::base::hash::fold;
use crate::base::limits::{OutOfRange, check};

/// In metres: how high a bank is and how far from the water it gets there, and how far into it the water's level holds.
const BANK_HEIGHT: f32 = 0.9;
const BANK_WIDTH: f32 = 2.5;
const SHORE: f32 = 1.5;

/// A river that follows the ground lies this many metres below it.
const SUNK: f32 = 0.7;

/// The share of a current that draws what floats by a bank back to the middle.
const CENTRING: f32 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lake {
    /// It is the oval in this rectangle, with its surface at the centre's height.
    pub area: Pad,
    /// In metres. With 0 it leaves the ground alone, and fills whatever is lower.
    pub depth: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct RiverSettings {
    /// In metres.
    pub width: f32,
    pub depth: f32,
    pub falloff: f32,
    /// In metres a second.
    pub speed: f32,
    /// Runs down from its higher end, just below the ground. Otherwise its points are its surface, and it flows from the first.
    pub follow_ground: bool,
}

#[derive(Debug, PartialEq)]
pub struct River {
    settings: RiverSettings,
    line: Polyline,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Water {
    Lake(Lake),
    River(Arc<River>),
}

/// The water over a place, whether or not the ground there is below it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WaterSurface {
    pub level: f32,
    /// Along x and z, in metres a second.
    pub flow: Vec2,
}

/// One water, as seen from a place near it.
struct Shore {
    surface: WaterSurface,
    /// In metres, negative over the water.
    distance: f32,
    depth: f32,
    /// How far from the shore it has its whole depth, and how far beyond the bank the ground has its own shape.
    shelf: f32,
    falloff: f32,
}

impl Default for Lake {
    fn default() -> Self {
        Self { area: Pad { size: Vec2::new(60.0, 40.0), ..Pad::default() }, depth: 4.0 }
    }
}

impl Default for RiverSettings {
    fn default() -> Self {
        Self { width: 8.0, depth: 1.5, falloff: 10.0, speed: 1.5, follow_ground: true }
    }
}

impl Lake {
    pub const MAX_DEPTH: f32 = 1000.0;

    fn shore(&self, point: Vec2) -> Shore {
        let Pad { centre, axis, size, falloff } = self.area;
        let (offset, radii) = (point - centre.xz(), (size / 2.0).max(Vec2::splat(0.01)));
        let scaled = Vec2::new(offset.dot(axis), offset.dot(axis.perp())) / radii;
        let to_oval = (scaled.length() - 1.0) * scaled.length().max(1e-6)
            / (scaled / radii).length().max(1e-6 / radii.min_element());
        // Bays, so that it does not look drawn with a compass.
        let bays =
            if self.depth > 0.0 { 0.35 * radii.min_element() * patch_noise(0, scaled * 1.6) } else { 0.0 };
        let distance = to_oval.max(self.area.distance(point)) + bays;
        let shelf = (4.0 * self.depth).min(0.6 * radii.min_element());
        Shore {
            surface: WaterSurface { level: centre.y, flow: Vec2::ZERO },
            distance,
            depth: self.depth,
            shelf,
            falloff,
        }
    }
}

impl River {
    pub const MAX_SPEED: f32 = 20.0;

    /// `land` is the ground that it is laid on, with its lakes.
    pub fn new(mut points: Vec<Vec3>, settings: RiverSettings, land: &Landscape) -> Result<Self, OutOfRange> {
        let RiverSettings { width, depth, falloff, speed, follow_ground } = settings;
        check(&[
            ("width", width, 1.0, Road::MAX_WIDTH),
            ("depth", depth, 0.1, Road::MAX_WIDTH),
            ("falloff", falloff, 0.0, Road::MAX_WIDTH),
            ("speed", speed, 0.0, Self::MAX_SPEED),
        ])?;
        check_line(&points)?;
        if follow_ground {
            let (mut memo, water) = (Memo::default(), |point: &Vec3| land.water_at(point.xz()).level);
            follow(&mut points, |point| {
                (land.vertex(point.xz().round().as_ivec2(), &mut memo) - SUNK).max(water(point))
            });
            if points.first().zip(points.last()).is_some_and(|(first, last)| first.y < last.y) {
                points.reverse();
            }
            let mut lowest = f32::INFINITY;
            for point in &mut points {
                // In a lake it is at the lake's level exactly, or the two would show a step.
                let is_afloat = land.vertex(point.xz().round().as_ivec2(), &mut memo) < water(point);
                lowest = lowest.min(if is_afloat { water(point) } else { point.y });
                point.y = lowest;
            }
        }
        Ok(Self { settings, line: Polyline::new(points, width / 2.0 + falloff + MAX_CLEARANCE) })
    }

    fn shore(&self, point: Vec2) -> Option<Shore> {
        let (RiverSettings { width, depth, falloff, speed, .. }, foot) =
            (self.settings, self.line.nearest(point)?);
        let (distance, aside) = (foot.offset.length() - width / 2.0, foot.offset / (width / 2.0));
        let flow =
            (foot.run.normalize_or_zero() - aside * CENTRING) * speed * smoothstep(1.4, 0.5, aside.length());
        Some(Shore {
            surface: WaterSurface { level: foot.height, flow },
            distance,
            depth,
            shelf: width / 2.0,
            falloff,
        })
    }
}

impl Water {
    /// `None` where it has no effect.
    fn shore(&self, point: Vec2) -> Option<Shore> {
        let shore = match self {
            Self::Lake(lake) => lake.shore(point),
            Self::River(river) => river.shore(point)?,
        };
        (shore.distance < BANK_WIDTH + shore.falloff).then_some(shore)
    }

    pub(super) fn bounds(&self) -> [Vec2; 2] {
        match self {
            Self::Lake(lake) => lake.area.bounds(),
            Self::River(river) => river.line.whole_bounds(),
        }
    }

    /// The heights that it may bring the ground to lie between these.
    pub(super) fn heights(&self) -> [f32; 2] {
        let ([low, high], depth) = match self {
            Self::Lake(lake) => ([lake.area.centre.y; 2], lake.depth),
            Self::River(river) => (river.line.heights(), river.settings.depth),
        };
        [low - depth, high + BANK_HEIGHT]
    }

    /// Changes with its part in the rectangle from `low` to `high`. `None` if it has none.
    pub(super) fn fingerprint(&self, low: Vec2, high: Vec2) -> Option<u64> {
        match self {
            Self::Lake(Lake { area, depth }) => {
                area.touches(low, high).then(|| fold(fold(3, area.numbers()), [*depth]))
            }
            Self::River(river) => {
                let RiverSettings { width, depth, falloff, speed, .. } = river.settings;
                river.line.fingerprint(fold(4, [width, depth, falloff, speed]), low, high)
            }
        }
    }
}

impl Landscape {
    fn shores(&self, point: Vec2) -> impl Iterator<Item = Shore> {
        self.waters.at(point).filter_map(move |water| water.shore(point))
    }

    /// All the banks come before all the beds, so that no bank dams a river's mouth.
    pub(super) fn dig_waters(&self, point: Vec2, height: f32) -> f32 {
        let shores: smallvec::SmallVec<[_; 2]> = self.shores(point).filter(|it| it.depth > 0.0).collect();
        let bank = |height: f32, it: &Shore| {
            let top = it.surface.level + BANK_HEIGHT * smoothstep(0.0, BANK_WIDTH, it.distance);
            let banked =
                top + (height - top) * smoothstep(BANK_WIDTH, BANK_WIDTH + it.falloff.max(1e-3), it.distance);
            // By the sea it needs no bank to hold it.
            let is_raised = smoothstep(0.0, 0.3, it.surface.level - self.water_level());
            banked.min(height + (banked - height).max(0.0) * is_raised)
        };
        let bed = |height: f32, it: &Shore| {
            height
                .min(it.surface.level - it.depth * (2.0 * smoothstep(it.shelf, -it.shelf, it.distance) - 1.0))
        };
        shores.iter().filter(|it| it.distance < 0.0).fold(shores.iter().fold(height, bank), bed)
    }

    /// The highest of the terrain's own water and any lake or river there. A river's current carries on where it meets another.
    pub fn water_at(&self, point: Vec2) -> WaterSurface {
        let join = |known: WaterSurface, Shore { surface, .. }| WaterSurface {
            level: known.level.max(surface.level),
            flow: known.flow + surface.flow,
        };
        let own = WaterSurface { level: self.water_level(), flow: Vec2::ZERO };
        if self.waters.is_empty() {
            own
        } else {
            self.shores(point).filter(|it| it.distance < SHORE).fold(own, join)
        }
    }

    /// How far ground of this height is above the water beside it. Beyond a bank it is dry, however low it is.
    pub(super) fn above_water(&self, point: Vec2, height: f32) -> f32 {
        let own = height - self.water_level();
        let above = |it: Shore| {
            let (above, inland) = (height - it.surface.level, it.distance - SHORE);
            if inland < 0.0 { above } else { above.max(BANK_HEIGHT) + inland }
        };
        if self.waters.is_empty() { own } else { self.shores(point).map(above).fold(own, f32::min) }
    }

    /// 0 on land.
    pub fn water_depth_at(&self, x: f64, z: f64) -> Result<f32, RegionError> {
        let bed = self.height_at(x, z)?;
        Ok((self.water_at(Vec2::new(x as f32, z as f32)).level - bed).max(0.0))
    }

    /// The water that a ball is in, going by its centre from above. One that is wholly under the bed is in none.
    pub fn water_around(&self, centre: Vec3, radius: f32) -> Option<WaterSurface> {
        let (water, bed) = (self.water_at(centre.xz()), || self.height_at(centre.x.into(), centre.z.into()));
        (centre.y - radius < water.level && bed().is_ok_and(|bed| bed < water.level.min(centre.y + radius)))
            .then_some(water)
    }
}
