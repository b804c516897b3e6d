//! Loam's own trees, shrubs, flowers and rocks. Each stands on its origin.
//!
//! A vertex's colour is how much of the sky it sees, how far it sways, a random number, and whether it takes the
//! item's colour. A distant card has all four corners at its middle, and their offsets in the second UV, so that the
//! shader can turn it to the camera.

mod cards;
mod picture;
mod rock;
mod skeleton;
mod wood;

pub use self::picture::Picture;
pub use self::skeleton::{Branch, Species};
use glam::{Vec2, Vec3};

use crate::base::hash::Rng;
use crate::geometry::mesh::Mesh;

/// Shapes of each model.
pub const VARIANTS: usize = 2;

/// Levels of detail: one for the nearest chunks, and then one for each level. Chunks of a higher level use the last.
pub const DETAILS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    Broadleaf,
    Conifer,
    Shrub,
    Flower,
    Rock,
}

/// Either part may be empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parts {
    /// Wood or stone.
    pub solid: Mesh,
    pub leaves: Mesh,
}

impl Parts {
    /// As one surface, in which the solid part has a negative UV.
    pub fn joined(self) -> Mesh {
        let Self { mut solid, leaves } = self;
        let count = solid.positions.len();
        (solid.uvs, solid.second_uvs, solid.tangents) =
            (vec![Vec2::NEG_ONE; count], vec![Vec2::ZERO; count], Vec::new());
        solid.append(leaves, Vec3::ZERO);
        solid
    }
}

impl Model {
    pub fn species(self) -> Option<&'static Species> {
        match self {
            Self::Broadleaf => Some(&Species::BROADLEAF),
            Self::Conifer => Some(&Species::CONIFER),
            Self::Shrub => Some(&Species::SHRUB),
            Self::Flower | Self::Rock => None,
        }
    }

    /// `aspect` is the leaf texture's width over its height.
    pub fn build(self, variant: usize, detail: usize, aspect: f32) -> Parts {
        let mut rng = Rng(self as u64 * 100 + variant as u64);
        match (self, self.species()) {
            (_, Some(species)) => {
                let branches = species.grow(rng.0);
                let leaves = cards::crown(species, &branches, detail, aspect, &mut rng);
                Parts { solid: wood::tubes(&branches, detail), leaves }
            }
            (Self::Flower, _) => {
                Parts { leaves: cards::flowers(detail, aspect, &mut rng), ..Parts::default() }
            }
            _ => Parts { solid: rock::boulder(detail, &mut rng), ..Parts::default() },
        }
    }
}
