//! The world file: all that is solid and still in a scene, and how its players move. Format 2 adds the terrain's
//! heightmaps, edits, lakes, rivers and added biomes, and more kinds of scatter. Format 3 adds the [game](super::game).

use std::collections::BTreeSet;

use glam::{Affine3A, Vec3};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::game::{GameHost, GameSpec, StandardGame};
use super::shared_world::Rules;
use crate::base::document::{self, Document, DocumentError};
use crate::base::hash::derive;
use crate::base::limits::{OutOfRange, check};
use crate::clock::{ClockSettings, MAX_SECONDS};
use crate::geometry::Solid;
use crate::structures::dungeon::Plan;
use crate::structures::{Floor, Wall};
use crate::terrain::flora::VARIANTS;
use crate::terrain::scatter::{Region, Rule};
use crate::terrain::{DEFAULT_GENERATOR_VERSION, Edits, Heightmap, Hole, Pad, RoadSettings, TerrainSettings};
use crate::terrain::{Habitat, Lake, RiverSettings};

pub const MAX_WORLD_BYTES: usize = 256 << 20;

/// What the hash covers, each by itself so that a mismatch can be named. The seed is left out, since a client takes it.
const PARTS: [&str; 6] = ["terrain", "stamps", "scatter", "dungeons", "walls and floors", "colliders"];

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum WorldError {
    #[error(transparent)]
    Document(#[from] DocumentError),
    #[error("the world is larger than {} MiB.", MAX_WORLD_BYTES >> 20)]
    TooLarge,
    #[error("in {item}: {reason}.")]
    Item { item: String, reason: String },
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, expecting = "a world: an object with \"format\" and \"terrain\"")]
pub struct World {
    pub format: f64,
    pub seed: i64,
    /// Where players' feet are put. Without it they begin on the dry ground nearest to the origin.
    pub spawn: Option<Vec3>,
    pub player: Rules,
    pub clock: Time,
    pub terrain: Option<Land>,
    pub plans: Vec<Placed<Plan>>,
    pub walls: Vec<Placed<Wall>>,
    pub floors: Vec<Placed<Floor>>,
    pub colliders: Vec<Baked>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game: Option<GameSpec>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Time {
    pub start_seconds: f64,
    pub time_scale: f64,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Land {
    pub generator_version: i64,
    pub settings: TerrainSettings,
    pub roads: Vec<Line>,
    pub pads: Vec<Pad>,
    pub holes: Vec<Hole>,
    pub scatter: Vec<SolidScatterLayer>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub heightmaps: Vec<Heightmap>,
    #[serde(skip_serializing_if = "Edits::is_empty")]
    pub authored_edits: Edits,
    #[serde(skip_serializing_if = "Edits::is_empty")]
    pub played_edits: Edits,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lakes: Vec<Lake>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rivers: Vec<Line<RiverSettings>>,
    /// Those of the added biomes.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub habitats: Vec<Habitat>,
}

/// A road or a river before it is laid.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Line<Settings = RoadSettings> {
    pub points: Vec<Vec3>,
    #[serde(default)]
    pub settings: Settings,
}

/// The solid part of one scatter.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct SolidScatterLayer {
    pub species: Vec<Species>,
    pub removed: BTreeSet<i64>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Species {
    pub rule: Rule,
    pub bodies: [Option<Placed<Solid>>; VARIANTS],
    /// Further solids, which every variant has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub more_bodies: Vec<Placed<Solid>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub region: Option<Region>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Placed<T> {
    #[serde(default)]
    pub transform: Affine3A,
    pub shape: T,
}

/// A static body, a CSG tree, or all of one item's cells in a grid map.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Baked {
    pub solids: Vec<Placed<Solid>>,
    pub transforms: Vec<Affine3A>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct WorldHash(pub [u64; PARTS.len()]);

impl Default for World {
    fn default() -> Self {
        let (spawn, player, clock, plans, walls, floors, colliders) = Default::default();
        let terrain = Some(Land::default());
        Self {
            format: 1.0,
            seed: 0,
            spawn,
            player,
            clock,
            terrain,
            plans,
            walls,
            floors,
            colliders,
            game: None,
        }
    }
}

impl Default for Land {
    fn default() -> Self {
        let (settings, roads, pads, holes, scatter, heightmaps, authored_edits, played_edits) =
            Default::default();
        let (lakes, rivers, habitats) = Default::default();
        Self {
            generator_version: DEFAULT_GENERATOR_VERSION,
            lakes,
            rivers,
            habitats,
            settings,
            roads,
            pads,
            holes,
            scatter,
            heightmaps,
            authored_edits,
            played_edits,
        }
    }
}

impl Land {
    /// A hash of its heightmaps and its edits, if it has any.
    fn own_ground(&self) -> Option<u64> {
        let edits = [&self.authored_edits, &self.played_edits];
        let hashes = self.heightmaps.iter().map(Heightmap::fingerprint).chain(edits.map(Edits::hash));
        (!self.heightmaps.is_empty() || edits.iter().any(|it| !it.is_empty())).then(|| hashes.fold(0, derive))
    }

    /// The same for its water and its biomes.
    fn own_cover(&self) -> Option<u64> {
        let has_any = !(self.lakes.is_empty() && self.rivers.is_empty() && self.habitats.is_empty());
        has_any.then(|| digest(0, &json!([self.lakes, self.rivers, self.habitats])))
    }

    fn needs_format_2(&self) -> bool {
        let is_new =
            |it: &Species| it.rule.needs_format_2() || it.region.is_some() || !it.more_bodies.is_empty();
        self.own_ground().or(self.own_cover()).is_some()
            || self.scatter.iter().flat_map(|it| &it.species).any(is_new)
    }
}

impl Default for Time {
    fn default() -> Self {
        let ClockSettings { start_seconds, time_scale, .. } = ClockSettings::default();
        Self { start_seconds, time_scale }
    }
}

impl Time {
    pub(super) fn check(&self) -> Result<(), OutOfRange> {
        check(&[
            ("start_seconds", self.start_seconds as f32, 0.0, MAX_SECONDS as f32 / 2.0),
            ("time_scale", self.time_scale as f32, 0.0, 10_000.0),
        ])
    }
}

impl Document for World {
    const NOUN: &'static str = "world";
    const FORMAT: u8 = 3;

    fn format(&self) -> Option<f64> {
        Some(self.format)
    }

    fn culprit(world: &Value, message: &str) -> Option<String> {
        let fails = |(key, value): &(&String, &Value)| {
            Self::deserialize(json!({ *key: value }))
                .is_err_and(|error| message.starts_with(&error.to_string()))
        };
        world.as_object()?.iter().find(fails).map(|(key, _)| format!("the world's \"{key}\""))
    }
}

/// It goes by values and not by text, so line ends and the order of keys do not count.
fn digest(hash: u64, value: &Value) -> u64 {
    let text = |hash, text: &str| text.bytes().map(u64::from).fold(hash, derive);
    match value {
        Value::Null => derive(hash, 0),
        Value::Bool(flag) => derive(hash, 1 + u64::from(*flag)),
        Value::Number(number) => {
            // Adding zero makes minus zero the same.
            let bits = || (number.as_f64().unwrap_or_default() + 0.0).to_bits();
            derive(hash, number.as_i64().map_or_else(bits, |whole| whole as u64))
        }
        Value::String(string) => text(hash, string),
        Value::Array(items) => items.iter().fold(derive(hash, items.len() as u64), digest),
        Value::Object(fields) => {
            fields.iter().fold(hash, |sum, (key, value)| sum.wrapping_add(digest(text(hash, key), value)))
        }
    }
}

/// Godot's `JSON` writes 7 as 7.0. A number too large for that to be exact is left to be refused.
fn floats_to_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(floats_to_integers),
        Value::Object(fields) => fields.values_mut().for_each(floats_to_integers),
        _ => {
            _ = value
                .as_f64()
                .filter(|it| it.fract() == 0.0 && it.abs() < 9e15)
                .map(|whole| *value = (whole as i64).into())
        }
    }
}

impl World {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, WorldError> {
        if bytes.len() > MAX_WORLD_BYTES {
            return Err(WorldError::TooLarge);
        }
        let text = document::decode::<Self>(bytes)?;
        let leniently = || {
            let mut value = serde_json::from_slice(&document::to_plain_json::<Self>(text).ok()?).ok()?;
            floats_to_integers(&mut value);
            document::parse(&value.to_string()).ok()
        };
        Ok(document::parse(text).or_else(|error| leniently().ok_or(error))?)
    }

    /// Whether a server could load it.
    pub fn check(&self) -> Result<(), WorldError> {
        GameHost::new(self, Box::new(StandardGame)).map(drop)
    }

    /// In the oldest format that holds it.
    pub fn to_json(&self) -> String {
        let has_new_plan = self.plans.iter().any(|it| it.shape.needs_format_2());
        let format = 1 + u8::from(has_new_plan || self.terrain.as_ref().is_some_and(Land::needs_format_2));
        let format = if self.game.is_some() { 3 } else { format };
        let text = serde_json::to_string(self).expect("a world is plain data");
        let (_, rest) = text.split_once(',').expect("the format comes first");
        format!("{{\"format\":{format},{rest}\n")
    }

    /// Of all but its clock, which is no part of a scene.
    pub fn fingerprint(&self) -> u64 {
        digest(0, &json!(Self { clock: Time::default(), ..self.clone() }))
    }

    pub fn generator_version(&self) -> i64 {
        self.terrain.as_ref().map_or(DEFAULT_GENERATOR_VERSION, |land| land.generator_version)
    }

    pub fn hash(&self) -> WorldHash {
        let bare = Land::default();
        let land = self.terrain.as_ref().unwrap_or(&bare);
        let parts = [
            json!([self.terrain.is_some(), land.settings]),
            json!([land.roads, land.pads, land.holes]),
            json!(land.scatter),
            json!(self.plans),
            json!([self.walls, self.floors]),
            json!(self.colliders),
        ];
        let mut hashes = parts.map(|part| digest(0, &part));
        hashes[0] = land.own_ground().into_iter().chain(land.own_cover()).fold(hashes[0], derive);
        WorldHash(hashes)
    }
}

impl WorldHash {
    /// The names of the parts that are not the same in both.
    pub fn differences(&self, other: &Self) -> Vec<&'static str> {
        (0..PARTS.len()).filter(|&index| self.0[index] != other.0[index]).map(|index| PARTS[index]).collect()
    }
}
