//! The terrain and the solid scatter of one world, for rays. They are worked out from the seed, so the answer is the same
//! at any distance, wherever a camera is, and on any thread.

use std::sync::Arc;

use glam::Vec3;

use super::scatter::SolidScatter;
use crate::terrain::{Landscape, SurfaceHit};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LandHit {
    pub point: Vec3,
    pub normal: Vec3,
    /// That of the terrain or the scatter.
    pub owner: u64,
}

/// Each with its owner and its layers.
#[derive(Clone, Default)]
pub struct Land {
    pub terrains: Vec<(u64, u32, Arc<Landscape>)>,
    pub scatters: Vec<(u64, u32, SolidScatter)>,
}

impl PartialEq for Land {
    fn eq(&self, other: &Self) -> bool {
        let identity = |(owner, layer, it): &(u64, u32, Arc<Landscape>)| (*owner, *layer, Arc::as_ptr(it));
        self.terrains.iter().map(identity).eq(other.terrains.iter().map(identity))
            && self.scatters == other.scatters
    }
}

impl Land {
    pub fn is_empty(&self) -> bool {
        self.terrains.is_empty()
    }

    /// Whether this is the owner of one of its terrains or scatters.
    pub fn has_owner(&self, owner: u64) -> bool {
        self.terrains.iter().any(|it| it.0 == owner) || self.scatters.iter().any(|it| it.0 == owner)
    }

    /// The first thing on a layer of `mask` that a line meets. An item that it starts in counts only with `from_inside`.
    pub fn intersect_ray(&self, from: Vec3, to: Vec3, mask: u32, from_inside: bool) -> Option<LandHit> {
        let own = |owner, SurfaceHit { point, normal }| LandHit { point, normal, owner };
        let mut nearest: Option<LandHit> = None;
        for (owner, _, landscape) in self.terrains.iter().filter(|it| it.1 & mask != 0) {
            let hit = landscape.intersect_ray(from, nearest.map_or(to, |hit| hit.point));
            nearest = hit.ok().flatten().map(|hit| own(*owner, hit)).or(nearest);
        }
        for (owner, _, scatter) in self.scatters.iter().filter(|it| it.1 & mask != 0) {
            let hit = scatter.intersect_ray(from, nearest.map_or(to, |hit| hit.point), from_inside);
            nearest = hit.map(|hit| own(*owner, hit)).or(nearest);
        }
        nearest
    }
}
