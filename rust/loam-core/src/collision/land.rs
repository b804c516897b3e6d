//! The terrain and the solid scatter of one world, for rays. They are worked out from the seed, so the answer is the same
//! at any distance, wherever a camera is, and on any thread.

use std::sync::Arc;

use glam::Vec3;

use super::Hit;
use super::scatter::SolidScatter;
use crate::base::EntityId;
use crate::terrain::{Landscape, SurfaceHit};

/// Each with its owner and its layers.
#[derive(Clone, Default)]
pub struct Land {
    pub terrains: Vec<(EntityId, u32, Arc<Landscape>)>,
    pub scatters: Vec<(EntityId, u32, SolidScatter)>,
}

impl PartialEq for Land {
    fn eq(&self, other: &Self) -> bool {
        let identity =
            |(owner, layer, it): &(EntityId, u32, Arc<Landscape>)| (*owner, *layer, Arc::as_ptr(it));
        self.terrains.iter().map(identity).eq(other.terrains.iter().map(identity))
            && self.scatters == other.scatters
    }
}

impl Land {
    pub fn is_empty(&self) -> bool {
        self.terrains.is_empty()
    }

    /// Its terrains and scatters.
    pub fn owners(&self) -> impl Iterator<Item = EntityId> {
        self.terrains.iter().map(|it| it.0).chain(self.scatters.iter().map(|it| it.0))
    }

    /// The first thing on a layer of `mask` that a line meets. An item that it starts in counts only with `from_inside`.
    pub fn intersect_ray(&self, from: Vec3, to: Vec3, mask: u32, from_inside: bool) -> Option<Hit> {
        let own = |entity, SurfaceHit { point, normal }| Hit {
            entity,
            agent: None,
            point,
            normal,
            distance: from.distance(point),
        };
        let mut nearest: Option<Hit> = None;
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
