//! Brushes. Each works out what it wants at a vertex, and adds the difference to one set of edits.

use glam::{IVec2, Vec3, Vec3Swizzles};

use super::tiles::points_in;
use super::{Channel, Edits, MAX_CHANGE, MAX_TILES, REACH};
use crate::base::curves::smoothstep;
use crate::base::limits::{OutOfRange, check};
use crate::terrain::grid::on_triangle;
use crate::terrain::landscape::split;
use crate::terrain::{Grid, Landscape, MAX_BIOMES, MAX_LAYERS};

/// Which of a landscape's two sets of edits a stroke goes into.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EditSet {
    Authored,
    Played,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Brush {
    /// By the amount, in metres.
    Sculpt,
    /// To the height of the stroke's line.
    Flatten,
    Smooth,
    /// By its number. With `None`, these two erase what has been painted.
    Biome(Option<usize>),
    Layer(Option<usize>),
    /// For these three, a negative amount removes, and a positive one adds.
    Ground,
    Grass,
    Scatter,
}

/// One touch of a brush, along a line. For a dab, the two ends are the same.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stroke {
    pub brush: Brush,
    pub from: Vec3,
    pub to: Vec3,
    pub radius: f32,
    /// Metres for `Sculpt`, and for the others a share of their full effect.
    pub amount: f32,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum BrushError {
    #[error(transparent)]
    Range(#[from] OutOfRange),
    #[error("the edits would have more than {MAX_TILES} tiles of 32 by 32 m")]
    TooManyTiles,
    #[error("the ground would be more than {MAX_CHANGE} m from its natural height")]
    TooHigh,
}

impl Stroke {
    /// In metres. A smaller brush could fall between vertices.
    pub const MIN_RADIUS: f32 = 1.0;
    pub const MAX_RADIUS: f32 = 256.0;
    pub const MAX_LENGTH: f32 = 512.0;

    pub fn dab(brush: Brush, position: Vec3, radius: f32, amount: f32) -> Self {
        Self { brush, from: position, to: position, radius, amount }
    }

    fn check(&self) -> Result<(), OutOfRange> {
        for coordinate in [self.from, self.to].iter().flat_map(Vec3::to_array) {
            check(&[("each coordinate of the position", coordinate, -REACH, REACH)])?;
        }
        let amount = match self.brush {
            Brush::Sculpt => ("amount", self.amount, -10_000.0, 10_000.0),
            Brush::Ground | Brush::Grass | Brush::Scatter => ("amount", self.amount, -1.0, 1.0),
            Brush::Flatten | Brush::Smooth | Brush::Biome(_) | Brush::Layer(_) => {
                ("strength", self.amount, 0.0, 1.0)
            }
        };
        check(&[
            ("radius", self.radius, Self::MIN_RADIUS, Self::MAX_RADIUS),
            ("the ramp's length", self.from.xz().distance(self.to.xz()), 0.0, Self::MAX_LENGTH),
            amount,
        ])
    }

    /// The first and last vertices that it may change.
    fn corners(&self) -> [IVec2; 2] {
        let (low, high) = (self.from.min(self.to).xz(), self.from.max(self.to).xz());
        [(low - self.radius).floor().as_ivec2(), (high + self.radius).ceil().as_ivec2()]
    }

    /// A vertex's distance from the line, as a share of the radius, and the line's height there.
    fn reach(&self, vertex: IVec2) -> (f32, f32) {
        let (offset, way) = (vertex.as_vec2() - self.from.xz(), self.to - self.from);
        let along = (offset.dot(way.xz()) / way.xz().length_squared().max(1e-12)).clamp(0.0, 1.0);
        (offset.distance(way.xz() * along) / self.radius, self.from.y + way.y * along)
    }

    /// The amount over the inner half of the radius, falling smoothly to nothing at the edge.
    fn weight(&self, vertex: IVec2) -> f32 {
        self.amount * smoothstep(1.0, 0.5, self.reach(vertex).0)
    }
}

/// Numbers at the vertices of a rectangle.
struct Field {
    low: IVec2,
    width: i32,
    values: Vec<f32>,
}

impl Field {
    fn new([low, high]: [IVec2; 2], value: impl FnMut(IVec2) -> f32) -> Self {
        Self { low, width: high.x - low.x + 1, values: points_in(low, high).map(value).collect() }
    }

    fn of_heights(land: &Landscape, [low, high]: [IVec2; 2]) -> Self {
        let size = high - low + 1;
        let grid = Grid { origin: low, width: size.x as usize, depth: size.y as usize, step: 1 };
        Self { low, width: size.x, values: land.sample(grid) }
    }

    fn at(&self, vertex: IVec2) -> f32 {
        let within = vertex - self.low;
        self.values[(within.y * self.width + within.x) as usize]
    }

    /// The mean of those within `reach` steps each way along an axis.
    fn mean(&self, vertex: IVec2, axis: IVec2, reach: i32) -> f32 {
        (-reach..=reach).map(|step| self.at(vertex + axis * step)).sum::<f32>() / (2 * reach + 1) as f32
    }
}

impl Landscape {
    /// One set of its edits as it would be after a stroke.
    pub fn edited(&self, set: EditSet, stroke: Stroke) -> Result<Edits, BrushError> {
        stroke.check()?;
        let (mut edits, land) = match set {
            EditSet::Authored => (self.authored.clone(), &self.under_stamps()),
            EditSet::Played => (self.played.clone(), self),
        };
        let corners @ [low, high] = stroke.corners();
        let mut add = |channel: Channel, change: &dyn Fn(IVec2) -> f32| {
            edits.channels[channel.index()].add(low, high, change);
        };
        let mut shift = |channel: Channel, least: f32, most: f32| {
            add(channel, &|at| {
                let now = land.painted(channel, at);
                Some(stroke.weight(at))
                    .filter(|it| *it != 0.0)
                    .map_or(0.0, |it| (now + it).clamp(least, most) - now)
            });
        };
        match stroke.brush {
            Brush::Grass => shift(Channel::Grass, -1.0, 1.0),
            Brush::Scatter => shift(Channel::Scatter, -1.0, 1.0),
            Brush::Sculpt => {
                let bell = |at| smoothstep(1.0, 0.0, stroke.reach(at).0);
                // The centre is seldom on a vertex, and is to move by the whole amount all the same.
                let (cell, within) = split(stroke.from.xz().as_dvec2());
                let scale = stroke.amount / on_triangle(within, |corner| bell(cell + corner)).0;
                add(Channel::Height, &|at| scale * bell(at));
            }
            Brush::Flatten => {
                let heights = Field::of_heights(land, corners);
                add(Channel::Height, &|at| (stroke.reach(at).1 - heights.at(at)) * stroke.weight(at));
            }
            Brush::Smooth => {
                let reach = (stroke.radius as i32 / 4).clamp(1, 8);
                let heights = Field::of_heights(land, [low - reach, high + reach]);
                let margin = IVec2::Y * reach;
                let rows = Field::new([low - margin, high + margin], |at| heights.mean(at, IVec2::X, reach));
                add(Channel::Height, &|at| {
                    (rows.mean(at, IVec2::Y, reach) - heights.at(at)) * stroke.weight(at)
                });
            }
            Brush::Ground => {
                let wanted = f32::from(stroke.amount < 0.0);
                let change = |at| wanted - land.painted(Channel::Hole, at);
                add(Channel::Hole, &|at| if stroke.reach(at).0 <= 1.0 { change(at) } else { 0.0 });
            }
            Brush::Biome(chosen) | Brush::Layer(chosen) => {
                let (count, channel_of): (_, fn(_) -> _) = if matches!(stroke.brush, Brush::Biome(_)) {
                    (MAX_BIOMES, Channel::Biome)
                } else {
                    (MAX_LAYERS, Channel::Layer)
                };
                for (channel, is_chosen) in
                    (0..count).map(|number| (channel_of(number), Some(number) == chosen))
                {
                    if is_chosen || land.is_painted(channel) {
                        add(channel, &|at| {
                            (f32::from(is_chosen) - land.painted(channel, at)) * stroke.weight(at)
                        });
                    }
                }
            }
        }
        if edits.tile_count() > MAX_TILES {
            Err(BrushError::TooManyTiles)
        } else if edits.height_range(corners).iter().any(|it| it.abs() > MAX_CHANGE) {
            Err(BrushError::TooHigh)
        } else {
            Ok(edits)
        }
    }
}
