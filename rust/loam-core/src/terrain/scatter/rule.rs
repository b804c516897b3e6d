//! Where one kind of thing may stand. Like a seed, each value is part of the world, so neither the defaults nor the
//! presets ever change.

use crate::base::hash::derive;
use crate::base::hash::fold;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::base::limits::{OutOfRange, check};
use crate::terrain::flora::Model;
use crate::terrain::{MAX_ADDED_BIOMES, MAX_BIOMES};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Solidity {
    #[default]
    None,
    /// An upright cylinder of the rule's `trunk_radius`, as tall as the mesh.
    Trunk,
    /// The mesh's convex hull.
    Hull,
}

/// A world file holds only what places its items.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rule {
    /// Picks the places, and is part of each id.
    pub variation: i32,
    /// No two are nearer than this many metres.
    pub spacing: f32,
    /// From 0, for an even spread, to 1, for patches with gaps between.
    pub clustering: f32,
    /// In each biome, the share of the places that are taken.
    pub in_meadow: f32,
    pub in_forest: f32,
    pub in_steppe: f32,
    pub in_wetland: f32,
    pub in_highland: f32,
    #[serde(skip_serializing_if = "is_default")]
    pub in_added: [f32; MAX_ADDED_BIOMES],
    /// In radians.
    pub max_slope: f32,
    /// In metres.
    pub min_above_water: f32,
    pub max_above_water: f32,
    pub min_scale: f32,
    pub max_scale: f32,
    /// From 0, for upright, to 1, for square to the ground.
    pub lean: f32,
    /// The radius of the ground that an item stands on at a scale of 1, in metres.
    #[serde(skip_serializing_if = "is_default")]
    pub footprint: f32,
    /// If either of two rules is exclusive, their items' footprints never overlap.
    #[serde(skip_serializing_if = "is_default")]
    pub is_exclusive: bool,
    /// In metres.
    #[serde(skip)]
    pub view_distance: f32,
    #[serde(skip)]
    pub trunk_radius: f32,
    #[serde(skip)]
    pub solidity: Solidity,
    #[serde(skip)]
    pub model: Model,
    /// In sRGB. Each patch has a blend of the two.
    #[serde(skip)]
    pub colours: [Vec3; 2],
}

impl Default for Rule {
    fn default() -> Self {
        Self {
            variation: 0,
            spacing: 6.0,
            clustering: 0.5,
            in_meadow: 0.1,
            in_forest: 0.1,
            in_steppe: 0.1,
            in_wetland: 0.1,
            in_highland: 0.1,
            in_added: [0.0; MAX_ADDED_BIOMES],
            footprint: 0.0,
            is_exclusive: false,
            max_slope: 35.0_f32.to_radians(),
            min_above_water: 0.8,
            max_above_water: Self::MAX_HEIGHT,
            min_scale: 0.75,
            max_scale: 1.3,
            lean: 0.0,
            view_distance: 300.0,
            trunk_radius: 0.33,
            solidity: Solidity::Trunk,
            model: Model::Broadleaf,
            colours: [Vec3::new(0.27, 0.5, 0.17), Vec3::new(0.53, 0.62, 0.17)],
        }
    }
}

impl Rule {
    pub const MAX_VARIATION: i32 = 32_767;
    const MAX_HEIGHT: f32 = 10_000.0;

    /// A rule is drawn and searched at most this many spacings away, which bounds the work and the memory that it takes.
    pub(super) const MAX_SPACINGS: f32 = 500.0;

    /// One for each model, in their order. Together they are the default scatter.
    pub fn presets() -> [Self; 5] {
        let kind =
            |model: Model, [in_meadow, in_forest, in_steppe, in_wetland, in_highland]: [f32; 5]| Self {
                model,
                variation: model as i32 + 1,
                in_meadow,
                in_forest,
                in_steppe,
                in_wetland,
                in_highland,
                ..Self::default()
            };
        [
            Self {
                spacing: 5.5,
                max_above_water: 70.0,
                view_distance: 1500.0,
                ..kind(Model::Broadleaf, [0.022, 0.8, 0.006, 0.07, 0.0])
            },
            Self {
                spacing: 4.5,
                clustering: 0.8,
                max_slope: 42.0_f32.to_radians(),
                min_above_water: 24.0,
                view_distance: 1500.0,
                trunk_radius: 0.26,
                colours: [Vec3::new(0.13, 0.34, 0.22), Vec3::new(0.24, 0.43, 0.2)],
                ..kind(Model::Conifer, [0.006, 0.6, 0.0, 0.0, 0.03])
            },
            Self {
                spacing: 2.5,
                clustering: 0.9,
                min_above_water: 0.4,
                min_scale: 0.6,
                view_distance: 280.0,
                solidity: Solidity::None,
                colours: [Vec3::new(0.24, 0.46, 0.19), Vec3::new(0.45, 0.56, 0.2)],
                ..kind(Model::Shrub, [0.03, 0.16, 0.04, 0.2, 0.02])
            },
            Self {
                spacing: 0.4,
                clustering: 1.0,
                min_above_water: 0.6,
                view_distance: 55.0,
                solidity: Solidity::None,
                colours: [Vec3::new(1.0, 0.98, 0.92), Vec3::new(0.66, 0.42, 0.95)],
                ..kind(Model::Flower, [0.45, 0.06, 0.08, 0.2, 0.15])
            },
            Self {
                spacing: 4.0,
                clustering: 0.9,
                max_slope: 50.0_f32.to_radians(),
                min_above_water: -1.2,
                min_scale: 0.35,
                max_scale: 1.9,
                lean: 1.0,
                view_distance: 380.0,
                solidity: Solidity::Hull,
                colours: [Vec3::new(0.5, 0.5, 0.52), Vec3::new(0.57, 0.54, 0.49)],
                ..kind(Model::Rock, [0.025, 0.04, 0.07, 0.1, 0.25])
            },
        ]
    }

    /// A rule that places nothing, and costs next to nothing.
    pub fn nothing() -> Self {
        Self { variation: Self::MAX_VARIATION, spacing: 1000.0, view_distance: 1.0, ..Self::default() }
            .with_share(0.0)
    }

    /// With a high variation that comes from its own and a name. Paths and areas often share a rule, and come and go, so their
    /// names keep their ids apart.
    pub fn named(self, name: &str) -> Self {
        let hash = name.bytes().map(u64::from).fold(derive(0, self.variation as u64), derive);
        Self { variation: Self::MAX_VARIATION - (hash % (Self::MAX_VARIATION as u64 / 2)) as i32, ..self }
    }

    /// With this share in each of the generator's biomes.
    pub fn with_share(self, share: f32) -> Self {
        self.in_biomes(0b1_1111, share)
    }

    /// With this share in the biomes whose bits are set, and none in the others.
    pub fn in_biomes(self, biomes: u16, share: f32) -> Self {
        let shares: [f32; MAX_BIOMES] = std::array::from_fn(|biome| share * f32::from(biomes >> biome & 1));
        let [in_meadow, in_forest, in_steppe, in_wetland, in_highland, in_added @ ..] = shares;
        Self { in_meadow, in_forest, in_steppe, in_wetland, in_highland, in_added, ..self }
    }

    /// Its share in its best biome.
    pub fn densest(&self) -> f32 {
        self.densities().fold(0.0, f32::max)
    }

    /// Whether a world file needs format 2 for it.
    pub(crate) fn needs_format_2(&self) -> bool {
        !is_default(&(self.in_added, self.footprint, self.is_exclusive))
    }

    pub(super) fn densities(&self) -> impl Iterator<Item = f32> + use<> {
        [self.in_meadow, self.in_forest, self.in_steppe, self.in_wetland, self.in_highland]
            .into_iter()
            .chain(self.in_added)
    }

    /// About how many stand on a square metre, where they are thickest.
    pub(crate) fn thickest(&self) -> f32 {
        // The share of places that no neighbour crowds out: (1 - e^-π) / π.
        const UNCROWDED: f32 = 0.3;
        (self.densest() * (1.0 + self.clustering)).min(1.0) * UNCROWDED / (self.spacing * self.spacing)
    }

    pub(super) fn rows(&self) -> [(&'static str, f32, f32, f32); 17] {
        [
            ("variation", self.variation as f32, 0.0, Self::MAX_VARIATION as f32),
            ("spacing", self.spacing, 0.25, 1000.0),
            ("clustering", self.clustering, 0.0, 1.0),
            ("in_meadow", self.in_meadow, 0.0, 1.0),
            ("in_forest", self.in_forest, 0.0, 1.0),
            ("in_steppe", self.in_steppe, 0.0, 1.0),
            ("in_wetland", self.in_wetland, 0.0, 1.0),
            ("in_highland", self.in_highland, 0.0, 1.0),
            ("max_slope, in radians,", self.max_slope, 0.0, 1.571),
            ("min_above_water", self.min_above_water, -Self::MAX_HEIGHT, Self::MAX_HEIGHT),
            ("max_above_water", self.max_above_water, -Self::MAX_HEIGHT, Self::MAX_HEIGHT),
            ("min_scale", self.min_scale, 0.01, 100.0),
            ("max_scale", self.max_scale, 0.01, 100.0),
            ("footprint", self.footprint, 0.0, 100.0),
            ("lean", self.lean, 0.0, 1.0),
            ("view_distance", self.view_distance, 1.0, 8192.0),
            ("trunk_radius", self.trunk_radius, 0.01, 10.0),
        ]
    }

    pub fn check(&self) -> Result<(), OutOfRange> {
        let channels =
            self.colours.map(|colour| ("a colour's brightness", colour.element_sum() / 3.0, 0.0, 100.0));
        check(&self.rows())
            .and(check(&channels))
            .and(check(&self.in_added.map(|it| ("the share in an added biome", it, 0.0, 1.0))))
    }

    pub(super) fn fingerprint(&self, start: u64) -> u64 {
        fold(
            start,
            self.rows().map(|row| row.1).into_iter().chain(self.in_added).chain([self.is_exclusive.into()]),
        )
    }

    /// How far away it is drawn, with this share of its range.
    pub fn range(&self, share: f32) -> f32 {
        self.view_distance.min(Self::MAX_SPACINGS * self.spacing) * share
    }
}
