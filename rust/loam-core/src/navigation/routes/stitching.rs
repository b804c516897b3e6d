//! Joins a tile to those round it: by the walks over its borders, and by the links that begin or end in it.

use glam::{IVec2, Vec3};

use super::markup::{LinkKind, PathLink, PathMarkup, apex_of};
use super::mesh::{Mesh, Place, REACH, around};
use super::polygons::{Crossing, gates};
use super::tile::{Edge, Gate, Link, LinkEdge, Lists, SIDES, Seams, Tile};
use super::work;

/// What opening a door or taking hold of a ladder costs, in metres.
const PAUSE: f32 = 2.0;

/// How far the end of an author's link may be from the ground, beyond the body's own height, in metres.
const LINK_SLACK: f32 = 0.5;

impl Mesh {
    /// The author's links that have an end in a tile or beside it, with their ends for this body.
    fn links_near<'a>(
        &'a self,
        key: IVec2,
        markup: &'a PathMarkup,
    ) -> impl Iterator<Item = (&'a PathLink, [Vec3; 2])> {
        let is_near = move |end: &Vec3| (self.traveller.tile_of(*end) - key).abs().max_element() <= 1;
        markup
            .links
            .iter()
            .filter_map(|it| Some((it, it.ends_for(&self.traveller)?)))
            .filter(move |it| it.1.iter().any(is_near))
    }

    /// The tiles that have to be built before one can be joined.
    pub fn needs<'a>(&'a self, key: IVec2, markup: &'a PathMarkup) -> impl Iterator<Item = IVec2> {
        let ends = self.links_near(key, markup).flat_map(|it| it.1).flat_map(|end| self.tiles_at(end));
        around(key).chain(ends).filter(|it| !self.tiles.contains_key(it))
    }

    fn tiles_at(&self, point: Vec3) -> impl Iterator<Item = IVec2> + use<> {
        let [first, last] =
            [-REACH, REACH].map(|it| self.traveller.tile_of(point + it * self.traveller.cell));
        (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| IVec2::new(x, z)))
    }

    /// Where a link ends, if a polygon is within `depth` metres above or below.
    fn landing(&self, point: Vec3, depth: f32) -> Option<Place> {
        let tiles = self.tiles_at(point).filter_map(|key| Some((key, self.tiles.get(&key)?)));
        let places =
            tiles.flat_map(|(key, tile)| self.places_in(key, tile, point, REACH * self.traveller.cell));
        let distance = |it: &Place| (it.point - point).length_squared();
        places
            .filter(|it| (it.point.y - point.y).abs() <= depth)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// Gives them, and the work that they took.
    pub fn seams(&self, key: IVec2, markup: &PathMarkup) -> (Seams, u32) {
        let tile = &self.tiles[&key];
        around(key).for_each(|it| self.tiles[&it].touch(self.clock));
        let (crossings, mut links) = (self.border_crossings(key, tile), Vec::new());
        let mut spent = work::STITCH + crossings.len() as u32 * work::CROSSING + markup.links.len() as u32;
        let mut add = |[from, to]: [Place; 2], link: Link| {
            for (own, other, is_inbound) in [(from, to, false), (to, from, true)] {
                if own.polygon.tile == key.to_array() && own.polygon != other.polygon {
                    let edge = Edge { to: other.polygon, gate: Gate::between([own.point, other.point]) };
                    links.push((own.polygon.index, LinkEdge { edge, link, is_inbound }));
                }
            }
        };
        let depth = self.traveller.step + self.traveller.cell;
        for (source, other) in around(key).map(|it| (it, &self.tiles[&it])) {
            for leap in
                other.leaps.iter().filter(|it| source == key || self.tiles_at(it.ends[1]).any(|it| it == key))
            {
                spent += 2 * work::LOCATE;
                if let Some(Place { polygon, .. }) = self.landing(leap.ends[1], depth) {
                    let from = Place { polygon: other.id(source, leap.polygon), point: leap.ends[0] };
                    add([from, Place { polygon, point: leap.ends[1] }], leap.link);
                }
            }
        }
        for (given, ends) in self.links_near(key, markup) {
            let on_ground = |end: Vec3| {
                self.landing(end, self.traveller.height + LINK_SLACK)
                    .map(|it| Place { point: end.with_y(it.point.y), ..it })
            };
            let [Some(from), Some(to)] = ends.map(on_ground) else { continue };
            let pause = PAUSE * f32::from(matches!(given.kind, LinkKind::Door | LinkKind::Ladder));
            for [from, to] in [[from, to], [to, from]].into_iter().take(1 + usize::from(given.is_two_way)) {
                let offset = to.point - from.point;
                let apex = apex_of(offset);
                add(
                    [from, to],
                    Link {
                        kind: given.kind,
                        owner: Some(given.owner),
                        apex,
                        cost: offset.length() * given.cost + pause,
                    },
                );
            }
        }
        let count = tile.polygons.len();
        (Seams { edges: gates(crossings, count, &self.traveller), links: Lists::new(count, links) }, spent)
    }

    /// The walks that a tile and its neighbours agree on.
    fn border_crossings(&self, key: IVec2, tile: &Tile) -> Vec<Crossing> {
        let mut crossings = Vec::with_capacity(tile.exits.len());
        for exits in tile.exits.chunk_by(|a, b| a.side == b.side) {
            let (side, beside) = (exits[0].side, key + SIDES[usize::from(exits[0].side)]);
            let other = &self.tiles[&beside];
            for exit in exits {
                let wanted = (side ^ 2, -exit.along);
                let first = other.exits.partition_point(|it| (it.side, it.along) < wanted);
                let is_same = |a: f32, b: f32| (a - b).abs() < self.traveller.radius / 8.0;
                let mut facing = other.exits[first..].iter().take_while(|it| (it.side, it.along) == wanted);
                if let Some(theirs) =
                    facing.find(|it| is_same(it.feet.y, exit.beyond) && is_same(it.beyond, exit.feet.y))
                {
                    let ceiling = |tile: &Tile, polygon: u16| tile.polygons[usize::from(polygon)].ceiling;
                    crossings.push(Crossing {
                        from: exit.polygon,
                        to: other.id(beside, theirs.polygon),
                        side,
                        along: exit.along,
                        ends: [exit.feet, theirs.feet],
                        ceiling: ceiling(tile, exit.polygon).min(ceiling(other, theirs.polygon)),
                        is_open: exit.is_open,
                    });
                }
            }
        }
        crossings
    }
}
