//! A slab from a polygon with holes. It is solid as the very triangles that are drawn.

use glam::{Vec2, Vec3};
use i_triangle::float::triangulatable::Triangulatable;
use i_triangle::i_overlay::core::fill_rule::FillRule;
use i_triangle::i_overlay::core::overlay_rule::OverlayRule;
use i_triangle::i_overlay::float::single::SingleFloatOverlay;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::level::{Level, Section};
use super::outline::{Flaw, MAX_CROSSINGS, MAX_POINTS, Outline, STOREY_HEIGHT, cross, shortlist};
use crate::geometry::Solid;

const MATERIALS: [&str; 2] = ["planks", "plaster"];
const TOP: u32 = 0;
const UNDERSIDE: u32 = 1;

/// The top is drawn this many metres high, so that it shows over the ground and over the tops of the walls below.
const LIFT: f32 = 0.0005;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Floor {
    pub points: Vec<Vec2>,
    pub holes: Vec<Vec<Vec2>>,
    /// How far below the storey's level it reaches, in metres.
    pub thickness: f32,
    pub storey: i32,
}

impl Default for Floor {
    fn default() -> Self {
        let points = [(-2.0, -2.0), (2.0, -2.0), (2.0, 2.0), (-2.0, 2.0)].map(Vec2::from).into();
        Self { points, holes: Vec::new(), thickness: 0.125, storey: 0 }
    }
}

fn ring(points: &[Vec2], flaws: &mut Vec<Flaw>) -> Result<Outline, Flaw> {
    let ring = Outline { is_closed: true, ..Outline::new(points, flaws)? };
    if ring.corners.len() < 3 {
        return Err(Flaw::TooFewPoints(3));
    }
    flaws.extend(ring.crossings().take(MAX_CROSSINGS));
    Ok(ring)
}

/// All wound the same way, so that holes that overlap add up.
fn contour(ring: &Outline) -> Vec<[f64; 2]> {
    let mut points: Vec<_> = ring.corners.iter().map(|corner| corner.1.as_dvec2().to_array()).collect();
    if ring.winding() < 0.0 {
        points.reverse();
    }
    points
}

impl Floor {
    /// Builds what it can. The materials are those of the top, and of the underside and the edges.
    pub fn build(&self) -> (Level, Vec<Flaw>) {
        let (mut flaws, mut section) = (Vec::new(), Section::default());
        let triangles =
            self.triangulate(&mut flaws).map(|(points, indices)| section = self.extrude(&points, &indices));
        (Level::of_one(section, &MATERIALS), shortlist(flaws, triangles.err()))
    }

    fn rings(&self, flaws: &mut Vec<Flaw>) -> Result<Vec<Outline>, Flaw> {
        let count = self.points.len() + self.holes.iter().map(Vec::len).sum::<usize>();
        if count > MAX_POINTS {
            return Err(Flaw::TooManyPoints(count));
        }
        let mut rings = vec![ring(&self.points, flaws)?];
        for (index, hole) in self.holes.iter().enumerate() {
            let mut found = Vec::new();
            match ring(hole, &mut found) {
                Ok(ring) => rings.push(ring),
                Err(Flaw::TooFewPoints(_)) => flaws.push(Flaw::ThinHole(index)),
                Err(flaw) => found.push(flaw),
            }
            flaws.extend(found.into_iter().map(|flaw| Flaw::InHole(index, Box::new(flaw))));
        }
        let edges: Vec<_> = rings.iter().flat_map(Outline::edges).collect();
        let mut crossings = (0..edges.len())
            .flat_map(|i| edges[..i].iter().zip(std::iter::repeat(edges[i])))
            .filter(|(a, b)| cross(**a, *b));
        if crossings.nth(MAX_CROSSINGS).is_some() { Err(Flaw::Tangled) } else { Ok(rings) }
    }

    /// The triangles have a positive winding.
    fn triangulate(&self, flaws: &mut Vec<Flaw>) -> Result<(Vec<Vec2>, Vec<u32>), Flaw> {
        let mut holes: Vec<_> = self.rings(flaws)?.iter().map(contour).collect();
        let shapes = holes.remove(0).overlay(&holes, OverlayRule::Difference, FillRule::NonZero);
        let found = shapes.triangulate().into_delaunay().to_triangulation::<u32>();
        let points = found.points.iter().map(|&[x, z]| Vec2::new(x as f32, z as f32)).collect();
        if found.indices.is_empty() { Err(Flaw::NoArea) } else { Ok((points, found.indices)) }
    }

    fn extrude(&self, points: &[Vec2], indices: &[u32]) -> Section {
        let level = self.storey as f32 * STOREY_HEIGHT;
        let (top, bottom) = (level + LIFT, level - self.thickness);
        let at = |index: u32, y: f32| Vec3::new(points[index as usize].x, y, points[index as usize].y);
        let triangles = indices.as_chunks::<3>().0;
        let mut section = Section::default();
        for (material, y, normal, order) in
            [(TOP, top, Vec3::Y, [0, 1, 2]), (UNDERSIDE, bottom, Vec3::NEG_Y, [2, 1, 0])]
        {
            let mesh = section.surface(material);
            mesh.positions.extend((0..points.len() as u32).map(|index| at(index, y)));
            mesh.normals.resize(points.len(), normal);
            mesh.indices.extend(triangles.iter().flat_map(|corners| order.map(|i| corners[i] as i32)));
        }
        let sides = || triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
        let known: FxHashSet<_> = sides().collect();
        for (a, b) in sides().filter(|&(a, b)| !known.contains(&(b, a))) {
            if let Some(normal) = Vec3::Y.cross(at(b, 0.0) - at(a, 0.0)).try_normalize() {
                section
                    .surface(UNDERSIDE)
                    .add_polygon(&[at(a, bottom), at(b, bottom), at(b, top), at(a, top)], normal);
            }
        }
        for &[a, b, c] in triangles {
            section.add_occluder(TOP, [a, b, c, c].map(|index| at(index, top)));
        }
        let corners = section.surfaces.values().flat_map(|mesh| mesh.triangles().flatten());
        let solid = Solid::Triangles(corners.map(|corner| corner.with_y(corner.y.min(level))).collect());
        section.solids.push((Vec3::ZERO, solid));
        section
    }
}
