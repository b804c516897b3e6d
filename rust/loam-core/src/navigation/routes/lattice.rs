//! The first stage of a tile: the places to stand in each of its cells and in a ring round them, and the walks between those.

use std::ops::Range;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::markup::{AreaEffect, PathArea};
use super::site::{Footing, Site};
use super::traveller::Traveller;
use super::work;

pub(super) const NONE: u32 = u32::MAX;

/// A wall may push a place this many cells from its cell's middle, which just reaches the corners.
const MAX_PUSH: f32 = 0.72;

/// The shares of a body's height from which water is shallow, and deep.
const WATER_DEPTHS: [f32; 2] = [0.2, 0.5];

/// A metre costs this many times more with the body's middle beyond the edge of its floor.
const OVERHANG_COST: f32 = 2.0;

/// The same within this many cells of a place where a body has got stuck.
const SNAG_COST: f32 = 40.0;
const SNAG_CELLS: f32 = 1.5;

/// More places than this in one cell are left out, from the lowest up.
const MAX_STOREYS: usize = 56;

/// A flyer's sky and its void are this far away, in metres.
pub(super) const FAR: f32 = 1.0e7;

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) struct Node {
    pub footing: Footing,
    pub ceiling: f32,
    pub cost: f32,
    /// From the tile's first. The ring is at -1, and at the tile's width.
    pub cell: [i8; 2],
    /// The node that it is joined to on each side.
    pub next: [u32; 4],
}

#[derive(Deserialize, Serialize)]
pub(super) struct Lattice {
    pub origin: IVec2,
    pub nodes: Vec<Node>,
    /// The other walks, where one node has several to a side: the two nodes, and the side that leads from the first.
    pub branches: Vec<(u32, u32, u8)>,
    pub snags: Vec<Vec3>,
    /// Where the nodes of each cell that is done begin, and one more.
    starts: Vec<u32>,
}

impl Lattice {
    pub fn new(origin: IVec2, snags: Vec<Vec3>) -> Self {
        Self { origin, snags, nodes: Vec::new(), branches: Vec::new(), starts: vec![0] }
    }

    /// Adds one cell. `None` if all are done.
    pub fn add_cell(&mut self, site: &Site, areas: &[PathArea]) -> Option<()> {
        let (traveller, index, first) = (&site.traveller, self.starts.len() - 1, self.nodes.len());
        let width = traveller.tile_cells as usize + 2;
        (index < width * width).then_some(())?;
        self.nodes.reserve((width * width).saturating_sub(first));
        let cell = IVec2::new((index % width) as i32, (index / width) as i32) - 1;
        let (point, limit) = (traveller.middle_of(self.origin + cell), MAX_PUSH * traveller.cell);
        site.spend(work::CELL);
        let mut add = |footing: Footing, ceiling: f32| {
            let is_snagged =
                self.snags.iter().any(|it| it.distance(footing.feet) < SNAG_CELLS * traveller.cell);
            let cost = cost_of(site, areas, &footing) * if is_snagged { SNAG_COST } else { 1.0 };
            if cost.is_finite() && self.nodes.len() < first + MAX_STOREYS {
                self.nodes.push(Node {
                    footing,
                    ceiling,
                    cost,
                    cell: [cell.x as i8, cell.y as i8],
                    next: [NONE; 4],
                });
            }
        };
        if traveller.is_flying {
            add_air(site, point, limit, add);
        } else {
            site.column(point, [f32::MIN, f32::MAX], limit, |footing| add(footing, f32::INFINITY));
        }
        self.starts.push(self.nodes.len() as u32);
        for (side, before) in [(0, (cell.x >= 0).then(|| index - 1)), (1, index.checked_sub(width))] {
            before.into_iter().for_each(|before| self.join(site, [before, index], side));
        }
        Some(())
    }

    fn nodes_of(&self, cell: usize) -> Range<u32> {
        self.starts[cell]..self.starts[cell + 1]
    }

    /// Finds the walks from one cell to the next on a side.
    #[inline]
    fn join(&mut self, site: &Site, [first, second]: [usize; 2], side: usize) {
        let Traveller { radius, step, floor_tan, cell, is_flying, .. } = site.traveller;
        for from in self.nodes_of(first) {
            for to in self.nodes_of(second) {
                let (a, b) = (&self.nodes[from as usize], &self.nodes[to as usize]);
                let rise = (a.footing.feet.y - b.footing.feet.y).abs();
                let (is_joined, is_alike) = if is_flying {
                    (
                        flies_between(site, a, b),
                        rise <= 2.0 * cell && (a.ceiling - b.ceiling).abs() <= radius / 2.0,
                    )
                } else {
                    (
                        rise <= 3.0 * step + 1.5 * cell * floor_tan + radius
                            && site.connects(&a.footing, &b.footing),
                        true,
                    )
                };
                if is_joined && is_alike && a.next[side] == NONE && b.next[side + 2] == NONE {
                    (self.nodes[from as usize].next[side], self.nodes[to as usize].next[side + 2]) =
                        (to, from);
                } else if is_joined {
                    self.branches.push((from, to, side as u8));
                }
            }
        }
    }
}

/// A flyer's nodes are the stretches of open air in a cell, with those that a wall pushes aside from a floor.
fn add_air(site: &Site, point: Vec2, limit: f32, mut add: impl FnMut(Footing, f32)) {
    let mut add_span = |point: Vec2, [floor, ceiling]: [f32; 2], is_pushed| {
        add(
            Footing { feet: point.extend(floor.max(-FAR)).xzy(), is_pushed, ..Footing::default() },
            ceiling.min(FAR),
        )
    };
    site.open_air(point, |span| add_span(point, span, false));
    if site.has_walls_at(point) {
        site.column(point, [f32::MIN, f32::MAX], limit, |Footing { feet, is_pushed, .. }| {
            let is_here =
                |span: [f32; 2]| is_pushed && (span[0] - feet.y).abs() < site.traveller.radius / 4.0;
            site.open_air(feet.xz(), |span| {
                if is_here(span) {
                    add_span(feet.xz(), span, true)
                }
            });
        });
    }
}

fn flies_between(site: &Site, a: &Node, b: &Node) -> bool {
    let (floor, ceiling) = (a.footing.feet.y.max(b.footing.feet.y), a.ceiling.min(b.ceiling));
    let room = ((ceiling - floor) / 2.0).min(site.traveller.radius);
    let level = Footing {
        feet: Vec3::Y * if floor > -FAR { floor + room } else { ceiling - room },
        ..Footing::default()
    };
    let ends = [a, b].map(|it| it.footing.feet.xz());
    let fits = || {
        let [a, b] = ends.map(|it| site.stand(it, &level, site.traveller.cell / 2.0));
        a.zip(b).is_some_and(|(a, b)| site.connects(&a, &b))
    };
    room > 0.0 && (ceiling >= FAR || !ends.iter().any(|&it| site.has_walls_at(it)) || fits())
}

/// An area's cost takes the place of the ground's own. Of several, the highest counts.
#[inline]
fn cost_of(site: &Site, areas: &[PathArea], footing: &Footing) -> f32 {
    let (traveller, feet) = (&site.traveller, footing.feet);
    let (mut given, mut depth, mut is_on_road) = (None::<f32>, 0.0_f32, false);
    for area in areas {
        site.spend(work::AREA);
        let height = if traveller.is_flying { traveller.height / 2.0 } else { traveller.radius / 2.0 };
        if area.shape.holds(feet + Vec3::Y * height, traveller.radius) {
            match area.effect {
                AreaEffect::Cost(cost) => given = Some(given.map_or(cost, |it| it.max(cost))),
                AreaEffect::Water(level) => depth = depth.max(level - feet.y),
            }
        }
    }
    for land in site.excerpt.lands.iter().filter(|_| !traveller.is_flying) {
        site.spend(work::AREA * u32::from(!land.waters.is_empty()));
        let under = land.water_at(feet.xz()).level - feet.y;
        // A cave under a lake is dry.
        if under > depth && (footing.is_on_terrain || land.water_around(feet, traveller.radius).is_some()) {
            depth = under;
        }
        is_on_road |= traveller.road_cost != 1.0 && footing.is_on_terrain && land.is_on_road(feet.xz());
    }
    let water =
        WATER_DEPTHS.iter().zip(traveller.water_costs).rfind(|(share, _)| depth > *share * traveller.height);
    let ground = water.map_or(if is_on_road { traveller.road_cost } else { 1.0 }, |it| it.1);
    let is_overhanging = footing.is_on_edge && !site.has_floor_under(footing);
    given.unwrap_or(ground) * if is_overhanging { OVERHANG_COST } else { 1.0 }
}
