//! Builds one tile, a little at a time, on any thread.

use super::mesh::Mesh;
use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::lattice::{FAR, Lattice, NONE};
use super::markup::{PathArea, PathMarkup};
use super::polygons::{self, UNOWNED};
use super::site::Site;
use super::tile::{Leap, Tile};
use super::traveller::Traveller;
use super::{leaps, work};
use crate::collision::CollisionWorld;

#[derive(Deserialize, Serialize)]
enum Stage {
    New,
    Sampling,
    /// With each node's polygon, and how many nodes have been looked at.
    Leaping {
        tile: Tile,
        owners: Vec<u16>,
        done: usize,
        leaps: Vec<Leap>,
    },
    Done(Tile),
}

#[derive(Deserialize, Serialize)]
pub(super) struct TileBuilder {
    /// The fingerprint of its traveller.
    pub mesh: u64,
    pub key: IVec2,
    traveller: Traveller,
    lattice: Lattice,
    stage: Stage,
    /// A snapshot leaves it out, and it is copied again. A change to the level here would have ended the build.
    #[serde(skip)]
    site: Option<(Site, Vec<PathArea>)>,
}

/// The corners of the rectangle that is `margin` metres larger than a tile all round.
pub(super) fn bounds_of(key: IVec2, traveller: &Traveller, margin: f32) -> [Vec2; 2] {
    let corner = |key: IVec2| (key * traveller.tile_cells).as_vec2() * traveller.cell;
    [corner(key) - margin, corner(key + 1) + margin]
}

impl TileBuilder {
    pub fn new(fingerprint: u64, mesh: &Mesh, key: IVec2) -> Self {
        let (traveller, snags) = (mesh.traveller, mesh.snags.iter().map(|it| it.0));
        let snags = snags.filter(|&it| (traveller.tile_of(it) - key).abs().max_element() <= 1).collect();
        let lattice = Lattice::new(key * traveller.tile_cells, snags);
        Self { mesh: fingerprint, key, traveller, lattice, stage: Stage::New, site: None }
    }

    pub fn take_tile(&mut self) -> Option<Tile> {
        let Stage::Done(tile) = &mut self.stage else { return None };
        Some(std::mem::take(tile))
    }

    /// Works until it is done, or has done `quota`. Returns how much it did.
    pub fn advance(&mut self, world: &CollisionWorld, markup: &PathMarkup, quota: i64) -> i64 {
        let Self { key, traveller, lattice, stage, .. } = self;
        let (site, areas) = self.site.get_or_insert_with(|| {
            let mut site = Site::new(world, *traveller, bounds_of(*key, traveller, traveller.tile_margin()));
            if !matches!(stage, Stage::New) {
                site.index();
                site.take_spent();
            }
            (site, markup.areas_in(bounds_of(*key, traveller, 3.0 * traveller.cell), traveller.layer))
        });
        let mut spent = 0;
        while spent < quota {
            match stage {
                Stage::New => {
                    let plain = (areas.is_empty() && lattice.snags.is_empty())
                        .then(|| plain_tile(*key, site))
                        .flatten();
                    *stage = plain.map_or(Stage::Sampling, Stage::Done);
                    matches!(stage, Stage::Sampling).then(|| site.index());
                }
                Stage::Sampling if lattice.add_cell(site, areas).is_some() => {}
                Stage::Sampling => {
                    site.spend(lattice.nodes.len() as u32 * work::MERGE);
                    let (tile, owners) = polygons::merge(*key, lattice, traveller);
                    site.spend(tile.polygons.len() as u32 * 8 * work::CROSSING);
                    let leaps = traveller.jump_height > 0.0 || traveller.drop_height > traveller.step;
                    *stage = if leaps {
                        Stage::Leaping { tile, owners, done: 0, leaps: Vec::new() }
                    } else {
                        Stage::Done(tile)
                    };
                }
                Stage::Leaping { tile, owners, done, leaps } => {
                    let mut rest = lattice.nodes.iter().zip(&*owners).enumerate().skip(*done);
                    match rest.find(|(_, (it, owner))| **owner != UNOWNED && it.next.contains(&NONE)) {
                        Some((index, (node, &owner))) => {
                            *done = index + 1;
                            leaps::find(site, node, owner, leaps);
                        }
                        None => {
                            *stage = Stage::Done(Tile { leaps: leaps[..].into(), ..std::mem::take(tile) })
                        }
                    }
                }
                Stage::Done(_) => break,
            }
            spent += i64::from(site.take_spent());
        }
        spent
    }
}

/// The tile, if there is nothing in it or only a level floor.
fn plain_tile(key: IVec2, site: &Site) -> Option<Tile> {
    let traveller = &site.traveller;
    let [low, high] = bounds_of(key, traveller, 2.0 * traveller.cell);
    let mut inside = site.excerpt.obstacles.iter().filter(|it| it.overlaps(low, high));
    match (inside.next(), inside.next(), traveller.is_flying) {
        (None, _, false) => Some(Tile::default()),
        (None, _, true) => Some(polygons::open_tile(key, traveller, -FAR, FAR)),
        (Some(only), None, false) => {
            Some(polygons::open_tile(key, traveller, only.level_over(low, high)?, f32::INFINITY))
        }
        _ => None,
    }
}
