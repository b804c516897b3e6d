//! A stamp that levels a strip of ground along a line, and keeps it bare.

use glam::{Vec2, Vec3, Vec3Swizzles};

use serde::{Deserialize, Serialize};

use super::Landscape;
use super::generator::Memo;
use super::landscape::MAX_CLEARANCE;
use super::polyline::{Polyline, check_line, follow};
use crate::base::curves::smoothstep;
use crate::base::hash::fold;
use crate::base::limits::{OutOfRange, check};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct RoadSettings {
    /// In metres.
    pub width: f32,
    /// Metres over which the ground returns to its own shape.
    pub falloff: f32,
    /// Takes its heights from the land instead of from its points, and leaves the water open.
    pub follow_ground: bool,
}

impl Default for RoadSettings {
    fn default() -> Self {
        Self { width: 3.0, falloff: 4.0, follow_ground: true }
    }
}

#[derive(Debug, PartialEq)]
pub struct Road {
    settings: RoadSettings,
    pub(super) line: Polyline,
    /// It leaves alone any ground below this.
    water_level: f32,
}

impl Road {
    /// The most that the width or the falloff may be.
    pub const MAX_WIDTH: f32 = 100.0;

    /// `land` is the ground that it is laid on.
    pub fn new(mut points: Vec<Vec3>, settings: RoadSettings, land: &Landscape) -> Result<Self, OutOfRange> {
        check(&[
            ("width", settings.width, 0.0, Self::MAX_WIDTH),
            ("falloff", settings.falloff, 0.0, Self::MAX_WIDTH),
        ])?;
        check_line(&points)?;
        let water_level = if settings.follow_ground { land.water_level() } else { -1.0e6 };
        if settings.follow_ground {
            let mut memo = Memo::default();
            follow(&mut points, |point| {
                land.vertex(point.xz().round().as_ivec2(), &mut memo)
                    .max(land.water_at(point.xz()).level + 1.0)
            });
        }
        Ok(Self {
            settings,
            line: Polyline::new(points, settings.width / 2.0 + settings.falloff + MAX_CLEARANCE),
            water_level,
        })
    }

    /// Changes with the part of the road in the rectangle from `low` to `high`. `None` if no part is.
    pub(super) fn fingerprint(&self, low: Vec2, high: Vec2) -> Option<u64> {
        self.line.fingerprint(
            fold(0, [self.settings.width, self.settings.falloff, self.water_level]),
            low,
            high,
        )
    }

    /// The metres from its edge, negative on it, and its height there. `None` far from it.
    fn nearest(&self, point: Vec2) -> Option<(f32, f32)> {
        self.line.nearest(point).map(|foot| (foot.offset.length() - self.settings.width / 2.0, foot.height))
    }

    pub(super) fn distance(&self, point: Vec2) -> f32 {
        self.nearest(point).map_or(f32::INFINITY, |(distance, _)| distance)
    }

    /// How much of a cell `step` metres wide it covers, from 0 to 1.
    pub(super) fn cover(&self, point: Vec2, step: f32) -> f32 {
        (0.5 - self.distance(point) / (2.0 * step)).clamp(0.0, 1.0) * (self.settings.width / step).min(1.0)
    }

    /// `water` is the level of the water there.
    pub(super) fn apply(&self, point: Vec2, height: f32, water: f32) -> f32 {
        let Some((distance, level)) = self.nearest(point) else { return height };
        let weight = smoothstep(self.settings.falloff.max(1e-3), 0.0, distance);
        height
            + (level - height)
                * weight
                * smoothstep(
                    0.0,
                    0.8,
                    height - if self.settings.follow_ground { water } else { self.water_level },
                )
    }
}
