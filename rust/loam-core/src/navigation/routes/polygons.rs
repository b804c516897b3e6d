//! The second stage of a tile: its places become a few rectangles, and its walks the gates between them.
//!
//! A place that is against a wall or at the edge of a drop is kept only if some walk needs it. So routes keep off both where
//! they can, and a gap that is barely wide enough is still there.

use glam::{IVec2, Vec3, Vec3Swizzles};
use smallvec::{SmallVec, smallvec};

use super::lattice::{Lattice, NONE, Node};
use super::tile::{Edge, Exit, Gate, Lists, Polygon, PolygonId, SIDES, Tile};
use super::traveller::Traveller;
use crate::base::hash::fold;

/// The owner of a node that is in no polygon.
pub(super) const UNOWNED: u16 = u16::MAX;

/// Places that walls have pushed share a polygon while they are within this many cells of one line.
const STRAIGHTNESS: f32 = 0.03;

/// Of two such places that are within this many cells of each other, one will do.
const TWINS: f32 = 0.75;

/// One walk from a polygon to another.
pub(super) struct Crossing {
    pub from: u16,
    pub to: PolygonId,
    pub side: u8,
    pub along: i8,
    pub ends: [Vec3; 2],
    pub ceiling: f32,
    pub is_open: [bool; 2],
}

/// Joins the crossings that lie side by side.
pub(super) fn gates(mut crossings: Vec<Crossing>, polygons: usize, traveller: &Traveller) -> Lists<Edge> {
    crossings.sort_unstable_by_key(|it| (it.from, it.side, it.to, it.along));
    let is_beside =
        |a: &Crossing, b: &Crossing| (a.from, a.side, a.to, a.along + 1) == (b.from, b.side, b.to, b.along);
    let edges = crossings.chunk_by(is_beside).map(|run| {
        let (right, left) = (&run[0], &run[run.len() - 1]);
        let is_open = [left.is_open[0], right.is_open[1]];
        let half = (SIDES[usize::from(left.side)].perp().as_vec2() * traveller.cell / 2.0).extend(0.0).xzy();
        let side = |[a, b]: [Vec3; 2], is_open, half: Vec3| {
            // A flyer has to clear the higher floor on both sides.
            let [a, b] = if traveller.is_flying { [a, b].map(|it| it.with_y(a.y.max(b.y))) } else { [a, b] };
            if is_open { [a.midpoint(b) + half; 2] } else { [a, b] }
        };
        let gate = Gate {
            left: side(left.ends, is_open[0], half),
            right: side(right.ends, is_open[1], -half),
            ceiling: run.iter().map(|it| it.ceiling).fold(f32::INFINITY, f32::min),
            side: left.side,
            is_open,
        };
        (left.from, Edge { to: left.to, gate })
    });
    Lists::new(polygons, edges.collect())
}

/// A tile with nothing in it but one level floor, or for a flyer only air.
pub(super) fn open_tile(key: IVec2, traveller: &Traveller, height: f32, ceiling: f32) -> Tile {
    let (cells, origin) = (traveller.tile_cells, key * traveller.tile_cells);
    let at = |cell: IVec2| traveller.middle_of(origin + cell).extend(height).xzy();
    let last = IVec2::splat(cells - 1);
    let polygon = Polygon {
        low: at(IVec2::ZERO),
        high: at(last),
        ceiling,
        cost: 1.0,
        cells: [cells as u8; 2],
        heights: 0,
    };
    // Each side begins at its right-hand end.
    let starts = [last.with_y(0), last, last.with_x(0), IVec2::ZERO];
    let exits = (0..4).flat_map(|side| {
        (0..cells).map(move |index| {
            let cell = starts[side] + SIDES[side].perp() * index;
            let along = cell.dot(SIDES[side].perp()) as i8;
            Exit { side: side as u8, along, is_open: [true; 2], polygon: 0, feet: at(cell), beyond: height }
        })
    });
    Tile {
        stamp: fold(0, [height, ceiling]) as u16,
        polygons: [polygon].into(),
        exits: exits.collect(),
        ..Tile::default()
    }
}

struct Merger<'a> {
    lattice: &'a mut Lattice,
    traveller: &'a Traveller,
    owners: Vec<u16>,
    /// Whether each node is against a wall or at a drop, and whether it has been thinned out.
    is_marginal: Vec<bool>,
    is_gone: Vec<bool>,
    polygons: Vec<Polygon>,
    heights: Vec<u8>,
}

/// Gives the tile, and each node's polygon. Nodes that were thinned out are left with no walks.
pub(super) fn merge(key: IVec2, lattice: &mut Lattice, traveller: &Traveller) -> (Tile, Vec<u16>) {
    let count = lattice.nodes.len();
    let is_at_drop =
        |it: &Node| !traveller.is_flying && it.next.contains(&NONE) && it.footing.wall == glam::Vec2::ZERO;
    let is_marginal = lattice.nodes.iter().map(|it| it.footing.is_pushed || is_at_drop(it)).collect();
    let (polygons, heights) = (Vec::new(), Vec::new());
    let mut merger = Merger {
        lattice,
        traveller,
        owners: vec![UNOWNED; count],
        is_marginal,
        is_gone: vec![false; count],
        polygons,
        heights,
    };
    merger.thin();
    for index in 0..count as u32 {
        if merger.is_free(index) {
            merger.add_polygon(index);
        }
    }
    let numbers =
        merger.polygons.iter().flat_map(|it| it.low.to_array().into_iter().chain(it.high.to_array()));
    let stamp = fold(1, numbers) as u16;
    let (crossings, mut exits) = merger.crossings(PolygonId { tile: key.into(), stamp, index: 0 });
    exits.sort_by_key(|it| (it.side, it.along));
    let Merger { polygons, heights, owners, .. } = merger;
    let edges = gates(crossings, polygons.len(), traveller);
    (
        Tile {
            stamp,
            polygons: polygons.into(),
            heights: heights.into(),
            edges,
            exits: exits.into(),
            ..Tile::default()
        },
        owners,
    )
}

impl Merger<'_> {
    fn node(&self, index: u32) -> &Node {
        &self.lattice.nodes[index as usize]
    }

    fn next(&self, index: u32, side: usize) -> u32 {
        if index == NONE { NONE } else { self.node(index).next[side % 4] }
    }

    fn is_inside(&self, index: u32) -> bool {
        self.node(index).cell.iter().all(|&it| (0..self.traveller.tile_cells).contains(&it.into()))
    }

    fn is_free(&self, index: u32) -> bool {
        index != NONE
            && self.owners[index as usize] == UNOWNED
            && !self.is_gone[index as usize]
            && self.is_inside(index)
    }

    /// The node across the corner to the left of a side, if the two beside it are both joined to it.
    fn corner(&self, index: u32, side: usize) -> Option<u32> {
        let corner = self.next(self.next(index, side), side + 1);
        (corner != NONE && corner == self.next(self.next(index, side + 1), side)).then_some(corner)
    }

    /// Takes out each marginal node that is beside firm ground, and whose neighbours are joined without it.
    fn thin(&mut self) {
        let mut is_needed = vec![false; self.owners.len()];
        for &(a, b, _) in &self.lattice.branches {
            // A flyer's way up a wall begins as well from the open air beside it.
            let is_spare =
                self.traveller.is_flying && self.node(a).footing.is_pushed != self.node(b).footing.is_pushed;
            if !(is_spare && self.is_inside(a) && self.is_inside(b)) {
                (is_needed[a as usize], is_needed[b as usize]) = (true, true);
            }
        }
        // Corners go first, while those beside them still show the ground across from them.
        for most_sides in [2, 4] {
            for index in 0..self.owners.len() as u32 {
                let is_wanted = !self.is_marginal[index as usize] || is_needed[index as usize];
                if !is_wanted && self.is_spare(index, most_sides) && self.is_beside_firm_ground(index) {
                    self.remove(index);
                }
            }
        }
        // A passage with a row of places against each wall needs only one of them.
        for index in 0..self.owners.len() as u32 {
            let twin = self.twin(index).filter(|_| !is_needed[index as usize] && self.is_spare(index, 4));
            if let Some(twin) = twin {
                is_needed[twin as usize] = true;
                self.remove(index);
            }
        }
    }

    fn remove(&mut self, index: u32) {
        let sides = std::mem::replace(&mut self.lattice.nodes[index as usize].next, [NONE; 4]);
        for (side, next) in sides.into_iter().enumerate().filter(|it| it.1 != NONE) {
            self.lattice.nodes[next as usize].next[side ^ 2] = NONE;
        }
        self.is_gone[index as usize] = true;
    }

    fn neighbours(&self, index: u32) -> impl Iterator<Item = u32> + use<> {
        self.node(index).next.into_iter().filter(|&it| it != NONE)
    }

    fn is_spare(&self, index: u32, most_sides: usize) -> bool {
        let sides = self.neighbours(index).count();
        sides <= most_sides
            && self.is_inside(index)
            && self.neighbours(index).all(|it| self.is_inside(it))
            && (0..4).filter_map(|side| self.corner(index, side)).count() + 1 >= sides
    }

    fn is_beside_firm_ground(&self, index: u32) -> bool {
        let corners = (0..4).filter_map(|side| self.corner(index, side));
        self.neighbours(index).chain(corners).any(|it| !self.is_marginal[it as usize])
    }

    /// The nearest neighbour, if walls have pushed the two towards each other.
    fn twin(&self, index: u32) -> Option<u32> {
        let own = Some(&self.node(index).footing).filter(|it| it.is_pushed && !self.traveller.is_flying)?;
        let distance = |it: u32| self.node(it).footing.feet.distance(own.feet);
        let nearest = self.neighbours(index).min_by(|&a, &b| distance(a).total_cmp(&distance(b)))?;
        (self.node(nearest).footing.is_pushed && distance(nearest) < TWINS * self.traveller.cell)
            .then_some(nearest)
    }

    /// Grows a rectangle from a node, along x and z by turns.
    fn add_polygon(&mut self, first: u32) {
        let seed = *self.node(first);
        let mut fronts: [SmallVec<[u32; 32]>; 2] = [smallvec![first], smallvec![first]];
        let mut may_grow = [true; 2];
        while may_grow != [false; 2] {
            for side in (0..2).filter({
                let may_grow = may_grow;
                move |&side| may_grow[side]
            }) {
                let row: SmallVec<[u32; 32]> = fronts[side].iter().map(|&it| self.next(it, side)).collect();
                may_grow[side] = row.iter().all(|&it| self.is_free(it) && self.matches(&seed, it))
                    && row.windows(2).all(|pair| self.next(pair[0], 1 - side) == pair[1])
                    && (!seed.footing.is_pushed || (row.len() == 1 && self.is_straight(first, row[0], side)));
                if may_grow[side] {
                    fronts[1 - side].push(row[row.len() - 1]);
                    fronts[side] = row;
                }
            }
        }
        let [depth, width] = fronts.map(|it| it.len());
        let mut members = Vec::with_capacity(width * depth);
        for start in std::iter::successors(Some(first), |&it| Some(self.next(it, 1))).take(depth) {
            members.extend(std::iter::successors(Some(start), |&it| Some(self.next(it, 0))).take(width));
        }
        let (mut low, mut high, mut ceiling) = (Vec3::MAX, Vec3::MIN, f32::INFINITY);
        for &index in &members {
            let node = &self.lattice.nodes[index as usize];
            (low, high, ceiling) =
                (low.min(node.footing.feet), high.max(node.footing.feet), ceiling.min(node.ceiling));
            self.owners[index as usize] = self.polygons.len() as u16;
        }
        let heights = self.heights.len() as u32;
        if high.y - low.y < self.traveller.radius / 64.0 {
            low.y = high.y;
        } else {
            let share =
                |&index: &u32| (self.lattice.nodes[index as usize].footing.feet.y - low.y) / (high.y - low.y);
            self.heights.extend(members.iter().map(|it| (share(it) * 255.0 + 0.5) as u8));
        }
        self.polygons.push(Polygon {
            low,
            high,
            ceiling,
            cost: seed.cost,
            cells: [width as u8, depth as u8],
            heights,
        });
    }

    fn matches(&self, seed: &Node, index: u32) -> bool {
        let node = self.node(index);
        (node.cost, node.footing.is_pushed) == (seed.cost, seed.footing.is_pushed)
            && (node.ceiling == seed.ceiling
                || (node.ceiling - seed.ceiling).abs() <= self.traveller.radius / 2.0)
    }

    fn is_straight(&self, first: u32, last: u32, side: usize) -> bool {
        let place = |index: u32| self.node(index).footing.feet.xz();
        let way = (place(last) - place(first)).normalize_or_zero();
        let mut run =
            std::iter::successors(Some(first), |&it| Some(self.next(it, side))).take_while(|&it| it != last);
        run.all(|it| way.perp_dot(place(it) - place(first)).abs() <= STRAIGHTNESS * self.traveller.cell)
    }

    /// Whether the four nodes round the corner to the left of a side are open ground.
    fn is_open(&self, index: u32, side: usize) -> bool {
        self.corner(index, side).is_some_and(|corner| {
            [index, corner, self.next(index, side), self.next(index, side + 1)]
                .iter()
                .all(|&it| !self.node(it).footing.is_pushed)
        })
    }

    /// The walks between its polygons, and those that leave it.
    fn crossings(&self, first: PolygonId) -> (Vec<Crossing>, Vec<Exit>) {
        let (mut crossings, mut exits) = (Vec::new(), Vec::new());
        let mut add = |from: u32, to: u32, side: usize, is_branch: bool| {
            let (polygon, other) = (self.owners[from as usize], self.owners[to as usize]);
            if polygon == UNOWNED || self.is_gone[to as usize] {
                return;
            }
            let (a, b) = (self.node(from), self.node(to));
            let along = IVec2::from(a.cell.map(i32::from)).dot(SIDES[side].perp()) as i8;
            let is_open = [side, side + 3].map(|it| !is_branch && self.is_open(from, it));
            let (side, ends) = (side as u8, [a.footing.feet, b.footing.feet]);
            if other == UNOWNED {
                exits.push(Exit { side, along, is_open, polygon, feet: ends[0], beyond: ends[1].y });
            } else {
                let (to, ceiling) = (PolygonId { index: other, ..first }, a.ceiling.min(b.ceiling));
                crossings.push(Crossing { from: polygon, to, side, along, ends, ceiling, is_open });
            }
        };
        let lattice = &*self.lattice;
        for ((from, node), &owner) in (0..).zip(&lattice.nodes).zip(&self.owners) {
            for (side, to) in node.next.into_iter().enumerate() {
                if to != NONE && self.owners[to as usize] != owner {
                    add(from, to, side, false);
                }
            }
        }
        for &(a, b, side) in &lattice.branches {
            add(a, b, side.into(), true);
            add(b, a, usize::from(side) + 2, true);
        }
        (crossings, exits)
    }
}
