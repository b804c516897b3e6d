//! A picture of heights, laid on the land.

mod files;

use std::sync::Arc;

use glam::{UVec2, Vec2, Vec3Swizzles};
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit;
use serde::{Deserialize, Serialize};

pub use self::files::HeightFormat;
use super::Pad;
use crate::base::bytes::Base64;
use crate::base::hash::{derive, fold};

/// The most pixels along a side.
pub const MAX_IMAGE_SIDE: u32 = 8193;

/// A floating-point image may hold metres, so its pixels may be far outside 0 to 1.
const MAX_PIXEL: f32 = 1.0e5;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum HeightImageError {
    #[error("the image is {0} by {1} pixels, and each side must be from 2 to {MAX_IMAGE_SIDE}")]
    Size(u32, u32),
    #[error("the pixel at ({0}, {1}) is {2}, and each must be a number from -{MAX_PIXEL} to {MAX_PIXEL}")]
    Pixel(u32, u32, f32),
    #[error("a raw file must be a square of 16-bit pixels, and {0} bytes are not")]
    NotSquare(usize),
    #[error(
        "the pixel at ({0}, {1}) is {2}, and a 16-bit file holds only 0 to 1. Widen the range, or use EXR"
    )]
    Clipped(u32, u32, f32),
    #[error("{0}")]
    File(String),
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "Packed", into = "Packed")]
pub struct HeightImage {
    size: UVec2,
    /// In rows along x.
    pixels: Arc<Vec<f32>>,
    range: [f32; 2],
    hash: u64,
}

/// `pixels` is a zlib stream of little-endian 32-bit floats.
#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Packed {
    size: UVec2,
    pixels: Base64,
}

impl From<HeightImage> for Packed {
    fn from(image: HeightImage) -> Self {
        let raw: Vec<u8> = image.pixels.iter().flat_map(|it| it.to_le_bytes()).collect();
        Self { size: image.size, pixels: Base64(compress_to_vec_zlib(&raw, 1)) }
    }
}

impl TryFrom<Packed> for HeightImage {
    type Error = HeightImageError;

    fn try_from(Packed { size, pixels }: Packed) -> Result<Self, Self::Error> {
        Self::check_size(size)?;
        let raw = decompress_to_vec_zlib_with_limit(&pixels.0, 4 * size.element_product() as usize)
            .map_err(|error| HeightImageError::File(error.to_string()))?;
        Self::new(size, raw.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
    }
}

impl HeightImage {
    pub fn check_size(size: UVec2) -> Result<(), HeightImageError> {
        let fits = size.min_element() >= 2 && size.max_element() <= MAX_IMAGE_SIDE;
        fits.then_some(()).ok_or(HeightImageError::Size(size.x, size.y))
    }

    pub fn new(size: UVec2, pixels: Vec<f32>) -> Result<Self, HeightImageError> {
        Self::check_size(size)?;
        if pixels.len() != size.element_product() as usize {
            return Err(HeightImageError::File("the pixels are cut off".into()));
        } else if let Some(index) = pixels.iter().position(|it| !(-MAX_PIXEL..=MAX_PIXEL).contains(it)) {
            return Err(HeightImageError::Pixel(index as u32 % size.x, index as u32 / size.x, pixels[index]));
        }
        let range = [f32::min, f32::max].map(|pick| pixels.iter().copied().fold(pixels[0], pick));
        let hash = pixels.iter().map(|it| it.to_bits().into()).fold(size.x.into(), derive);
        Ok(Self { size, pixels: pixels.into(), range, hash })
    }

    pub fn size(&self) -> UVec2 {
        self.size
    }

    pub fn pixels(&self) -> &[f32] {
        &self.pixels
    }

    /// Between the four pixels round a place, counted in pixels. Beyond an edge, the edge carries on.
    fn at(&self, place: Vec2) -> f32 {
        let place = place.clamp(Vec2::ZERO, (self.size - 1).as_vec2());
        let first = place.as_uvec2().min(self.size - 2);
        let share = place - first.as_vec2();
        let [near, far] = [first.y, first.y + 1].map(|row| {
            let index = (row * self.size.x + first.x) as usize;
            self.pixels[index] * (1.0 - share.x) + self.pixels[index + 1] * share.x
        });
        near * (1.0 - share.y) + far * share.y
    }
}

/// The image's corner pixels lie on the corners of `area`, whose level is that of a pixel of 0.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Heightmap {
    pub image: HeightImage,
    pub area: Pad,
    /// The metres from a pixel of 0 to one of 1.
    pub height: f32,
    /// Whether the image's y runs the other way.
    #[serde(default)]
    pub is_mirrored: bool,
}

/// It does not go through the pixels.
impl PartialEq for Heightmap {
    fn eq(&self, other: &Self) -> bool {
        (self.image.hash, self.area) == (other.image.hash, other.area)
            && (self.height, self.is_mirrored) == (other.height, other.is_mirrored)
    }
}

impl Heightmap {
    pub const DEFAULT_SIZE: Vec2 = Vec2::splat(256.0);
    pub const DEFAULT_HEIGHT: f32 = 64.0;
    pub const DEFAULT_FALLOFF: f32 = 32.0;

    pub(super) fn apply(&self, point: Vec2, height: f32) -> f32 {
        let Pad { centre, axis, size, .. } = self.area;
        let offset = point - centre.xz();
        let across = if self.is_mirrored { -axis.perp() } else { axis.perp() };
        let metres = Vec2::new(offset.dot(axis), offset.dot(across)) + size / 2.0;
        let pixel = self.image.at(metres * ((self.image.size - 1).as_vec2() / size.max(Vec2::splat(1e-3))));
        Pad { centre: centre.with_y(centre.y + self.height * pixel), ..self.area }.apply(point, height)
    }

    /// Those of its least and its greatest pixel.
    pub(super) fn heights(&self) -> [f32; 2] {
        self.image.range.map(|pixel| self.area.centre.y + self.height * pixel)
    }

    pub fn fingerprint(&self) -> u64 {
        fold(fold(self.image.hash, [self.height, self.is_mirrored.into()]), self.area.numbers())
    }
}
