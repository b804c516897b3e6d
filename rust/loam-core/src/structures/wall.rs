//! A wall along a path. Each edge is cut across, at its mitres and at the sides of its openings, into pieces. Every piece
//! is cut at the same heights, so faces meet corner to corner and leave no crack.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::level::{Level, Section};
use super::outline::{Corner, Flaw, MAX_SEGMENTS, Outline, STOREY_HEIGHT, shortlist};
use crate::geometry::Solid;

const MATERIALS: [&str; 3] = ["plaster", "brick", "plaster"];
const INSIDE: u32 = 0;
const OUTSIDE: u32 = 1;
const TRIM: u32 = 2;

/// In metres. In a lower wall a doorway is a gap, and a window shrinks with the wall.
const DOOR_TOP: f32 = 2.125;
const WINDOW: [f32; 2] = [0.9, 2.0];

/// A doorway takes this much of each neighbour, so that Godot's default capsule, which is a metre wide, fits through.
const DOOR_SPREAD: f32 = 0.0625;

/// The wall that is left on each side of a window, and between any opening and a corner or an end, in metres.
const MULLION: f32 = 0.125;
const POST: f32 = 0.02;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Wall {
    pub points: Vec<Vec2>,
    pub doorways: Vec<i32>,
    pub windows: Vec<i32>,
    pub height: f32,
    pub thickness: f32,
    pub storey: i32,
}

impl Default for Wall {
    fn default() -> Self {
        let points =
            [(-2.0, -2.0), (2.0, -2.0), (2.0, 2.0), (-2.0, 2.0), (-2.0, -2.0)].map(Vec2::from).into();
        Self {
            points,
            doorways: Vec::new(),
            windows: Vec::new(),
            height: Self::HEIGHTS[3],
            thickness: Self::THICKNESSES[1],
            storey: 0,
        }
    }
}

/// One tile of the path, at the foot of the wall.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment {
    pub middle: Vec3,
    pub outward: Vec3,
}

#[derive(Clone, Copy, PartialEq)]
enum Opening {
    None,
    Doorway,
    Window,
}

/// A line through the wall: its inner and its outer end.
type Cut = [Vec2; 2];

struct Edge {
    start: Corner,
    end: Vec2,
    along: Vec2,
    outward: Vec2,
    length: f32,
    segments: usize,
}

/// How one edge meets the next.
#[derive(Clone, Copy)]
struct Mitre {
    cut: Cut,
    /// How much of each edge it takes up.
    reach: f32,
}

struct Piece {
    cuts: [Cut; 2],
    opening: Opening,
    outward: Vec2,
    /// Whether the next piece begins where this one ends.
    is_joined: bool,
}

fn raised(point: Vec2, y: f32) -> Vec3 {
    Vec3::new(point.x, y, point.y)
}

/// The inside is the side that the path bends round. A straight one's does not depend on which end comes first.
fn edges_of(outline: &Outline) -> Result<Vec<Edge>, Flaw> {
    let [first, .., last] = outline.corners[..] else { return Err(Flaw::TooFewPoints(2)) };
    let winding = outline.winding();
    let is_backwards =
        if winding.abs() > 1e-4 { winding < 0.0 } else { first.1.to_array() < last.1.to_array() };
    let edge = |[start, (_, end)]: [Corner; 2]| {
        let (along, length) = (end - start.1).normalize_and_length();
        let segments = (end - start.1).abs().max_element().round().max(1.0) as usize;
        Edge {
            start,
            end,
            along,
            outward: along.perp() * if is_backwards { 1.0 } else { -1.0 },
            length,
            segments,
        }
    };
    let edges: Vec<Edge> = outline.edges().map(edge).collect();
    let count = edges.iter().map(|edge| edge.segments).sum();
    if count > MAX_SEGMENTS { Err(Flaw::TooManySegments(count)) } else { Ok(edges) }
}

impl Wall {
    /// The presets, in metres.
    pub const HEIGHTS: [f32; 4] = [1.0, 1.5, 2.0, 2.5];
    pub const THICKNESSES: [f32; 3] = [0.0625, 0.125, 0.25];

    /// Builds what it can. The materials are those of the inside, of the outside, and of the reveals, tops and ends.
    pub fn build(&self) -> (Level, Vec<Flaw>) {
        let mut flaws = Vec::new();
        let pieces = self.pieces(&mut flaws);
        let section = self.raise(pieces.as_deref().unwrap_or_default());
        (Level::of_one(section, &MATERIALS), shortlist(flaws, pieces.err()))
    }

    pub fn segments(&self) -> Vec<Segment> {
        let edges = Outline::new(&self.points, &mut Vec::new()).and_then(|outline| edges_of(&outline));
        let of_edge = |edge: Edge| {
            (0..edge.segments).map(move |i| Segment {
                middle: raised(
                    edge.start.1.lerp(edge.end, (i as f32 + 0.5) / edge.segments as f32),
                    self.foot(),
                ),
                outward: raised(edge.outward, 0.0),
            })
        };
        edges.into_iter().flatten().flat_map(of_edge).collect()
    }

    fn foot(&self) -> f32 {
        self.storey as f32 * STOREY_HEIGHT
    }

    fn openings(&self, count: usize, flaws: &mut Vec<Flaw>) -> Vec<Opening> {
        let mut openings = vec![Opening::None; count];
        for (list, numbers, kind) in
            [("windows", &self.windows, Opening::Window), ("doorways", &self.doorways, Opening::Doorway)]
        {
            for &number in numbers {
                match openings.get_mut(number as usize).map(|slot| std::mem::replace(slot, kind)) {
                    None => flaws.push(Flaw::NoSuchSegment { list, number, count }),
                    Some(Opening::Window) if kind == Opening::Doorway => flaws.push(Flaw::Both(number)),
                    Some(_) => {}
                }
            }
        }
        openings
    }

    /// The one at the start of each edge, and one more for the end of the last. Where there is none, the wall ends square.
    fn mitres(&self, edges: &[Edge], is_closed: bool, flaws: &mut Vec<Flaw>) -> Vec<Option<Mitre>> {
        let mut taken = vec![0.0; edges.len()];
        let mitre_before = |index: usize| {
            let earlier = index.checked_sub(1).or(is_closed.then_some(edges.len() - 1))?;
            let (before, after) = (&edges[earlier], &edges[index]);
            let offset = (before.outward + after.outward) / (1.0 + before.along.dot(after.along))
                * self.thickness
                / 2.0;
            let reach = offset.dot(after.along).abs();
            // At a dead turn the reach is not a number, and fits nowhere.
            let fits = [earlier, index].iter().all(|&i| taken[i] + reach < edges[i].length - 0.001);
            if !fits {
                flaws.push(Flaw::TooSharp(after.start.0));
                return None;
            }
            [earlier, index].iter().for_each(|&i| taken[i] += reach);
            Some(Mitre { cut: [after.start.1 - offset, after.start.1 + offset], reach })
        };
        let mut mitres: Vec<_> = (0..edges.len()).map(mitre_before).collect();
        mitres.push(mitres[0]);
        mitres
    }

    fn pieces(&self, flaws: &mut Vec<Flaw>) -> Result<Vec<Piece>, Flaw> {
        let outline = Outline::new(&self.points, flaws)?;
        let edges = edges_of(&outline)?;
        flaws.extend(outline.crossings().take(5));
        let openings = self.openings(edges.iter().map(|edge| edge.segments).sum(), flaws);
        let mitres = self.mitres(&edges, outline.is_closed, flaws);
        let (mut pieces, mut first) = (Vec::new(), 0);
        for (edge, ends) in edges.iter().zip(mitres.windows(2)) {
            let square = |at: f32| {
                [-0.5, 0.5].map(|side| edge.start.1 + edge.along * at + edge.outward * side * self.thickness)
            };
            let [head, tail] = [0, 1].map(|end| ends[end].map_or(0.0, |mitre| mitre.reach) + POST);
            let tile = edge.length / edge.segments as f32;
            // Where each piece begins, and what it is.
            let mut starts = vec![(0.0, Opening::None)];
            for (i, &opening) in openings[first..first + edge.segments]
                .iter()
                .enumerate()
                .filter(|(_, it)| **it != Opening::None)
            {
                let margin = if opening == Opening::Window { MULLION } else { -DOOR_SPREAD };
                let (from, to) = (
                    (i as f32 * tile + margin).max(head),
                    ((i + 1) as f32 * tile - margin).min(edge.length - tail),
                );
                if to - from < MULLION {
                    flaws.push(Flaw::NoRoom(first + i));
                    continue;
                }
                // Doorways side by side are one.
                if starts.pop_if(|last| last.0 >= from).is_none() {
                    starts.push((from, opening));
                }
                starts.push((to, Opening::None));
            }
            let mut cuts: Vec<Cut> =
                starts.iter().map(|start| square(start.0)).chain([square(edge.length)]).collect();
            for (index, mitre) in [0, starts.len()].into_iter().zip(ends) {
                cuts[index] = mitre.map_or(cuts[index], |mitre| mitre.cut);
            }
            pieces.extend(starts.iter().enumerate().map(|(i, &(_, opening))| Piece {
                cuts: [cuts[i], cuts[i + 1]],
                opening,
                outward: edge.outward,
                is_joined: i + 1 < starts.len() || ends[1].is_some(),
            }));
            first += edge.segments;
        }
        Ok(pieces)
    }

    /// The heights between which there is no wall, from its foot.
    fn gap(&self, opening: Opening) -> [f32; 2] {
        match opening {
            Opening::None => [0.0; 2],
            Opening::Doorway => [0.0, if self.height < DOOR_TOP + POST { self.height } else { DOOR_TOP }],
            Opening::Window => WINDOW.map(|y| y * (self.height / STOREY_HEIGHT).min(1.0)),
        }
    }

    fn raise(&self, pieces: &[Piece]) -> Section {
        let mut heights: Vec<f32> =
            pieces.iter().flat_map(|piece| self.gap(piece.opening)).chain([0.0, self.height]).collect();
        heights.sort_by(f32::total_cmp);
        heights.dedup();
        let fills =
            |piece: &Piece, y: f32| !(self.gap(piece.opening)[0]..self.gap(piece.opening)[1]).contains(&y);
        let upright = |[a, b]: [Vec2; 2], [low, high]: [f32; 2]| {
            [(a, low), (b, low), (b, high), (a, high)].map(|(point, y)| raised(point, self.foot() + y))
        };
        let mut section = Section::default();
        for (index, piece @ &Piece { cuts: [start, end], outward, .. }) in pieces.iter().enumerate() {
            let before =
                Some(&pieces[(index + pieces.len() - 1) % pieces.len()]).filter(|before| before.is_joined);
            let after = Some(&pieces[(index + 1) % pieces.len()]).filter(|_| piece.is_joined);
            let along = raised(outward.perp() * outward.perp_dot(end[0] - start[0]).signum(), 0.0);
            for band in heights.windows(2).map(|pair| [pair[0], pair[1]]).filter(|band| fills(piece, band[0]))
            {
                section
                    .surface(INSIDE)
                    .add_polygon(&upright([start[0], end[0]], band), raised(-outward, 0.0));
                section
                    .surface(OUTSIDE)
                    .add_polygon(&upright([start[1], end[1]], band), raised(outward, 0.0));
                for (cut, neighbour, normal) in [(start, before, -along), (end, after, along)] {
                    if !neighbour.is_some_and(|neighbour| fills(neighbour, band[0])) {
                        section.surface(TRIM).add_polygon(&upright(cut, band), normal);
                    }
                }
            }
            let [sill, lintel] = self.gap(piece.opening);
            for block in [[0.0, sill], [lintel, self.height]].into_iter().filter(|[low, high]| low < high) {
                let [under, over] = block.map(|y| {
                    [start[0], end[0], end[1], start[1]].map(|point| raised(point, self.foot() + y))
                });
                section.surface(TRIM).add_polygon(&under, Vec3::NEG_Y);
                section.surface(TRIM).add_polygon(&over, Vec3::Y);
                section.add_occluder(OUTSIDE, upright([start[1], end[1]], block));
                let centre = under[0].midpoint(over[2]);
                section.solids.push((
                    centre,
                    Solid::Hull(under.iter().chain(&over).map(|corner| corner - centre).collect()),
                ));
            }
        }
        section
    }
}
