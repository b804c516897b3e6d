//! Turns a dungeon's boxes, faces and ramps into metres, in square sections so that a renderer can cull them.

use glam::{DVec3, IVec2, IVec3, Vec3, Vec3Swizzles};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::columns::{Raster, Span};
use super::faces::{self, Face};
use super::greedy::{self, Necks};
use super::layout::{Layout, RAMP_MATERIAL, Ramp, Rect};
use super::seams::Seams;
use crate::geometry::Solid;
use crate::structures::{Level, Section};

/// The side of a section, in metres.
const SECTION_SIZE: f64 = 48.0;

/// Everything whose middle lies in one square of the plan.
#[derive(Default)]
struct Contents<'a> {
    boxes: Vec<(Span, Rect)>,
    outer: Vec<&'a Face>,
    /// Each with its index among all the inner faces.
    inner: Vec<(usize, &'a Face)>,
    ramps: Vec<&'a Ramp>,
}

struct Builder {
    /// Metres in a unit of x, y and z.
    units: DVec3,
    section: Section,
}

pub(super) fn assemble(layout: Layout, raster: &Raster) -> Level {
    let (level, (x, z)) = rayon::join(
        || faces::level_faces(raster),
        || rayon::join(|| faces::x_faces(raster), || faces::z_faces(raster)),
    );
    let (inner, outer): (Vec<_>, Vec<_>) =
        [level, x, z].into_iter().flatten().partition(|face| face.is_inside);
    // Counted from the plan's lowest corner, so that a small plan is one section wherever it lies.
    let lowest = layout.areas.iter().map(|area| area.rect.grown().low).reduce(IVec2::min).unwrap_or_default();
    let cells = (SECTION_SIZE / layout.cell_size) as i32;
    let place = |low: IVec2, high: IVec2| (((low + high) / 2 - lowest) / cells).to_array();
    let (seams, mut sorted) = rayon::join(
        || Seams::new(&inner),
        || {
            let mut all: FxHashMap<[i32; 2], Contents> = FxHashMap::default();
            for (span, rect) in
                greedy::cover(raster, Necks::RunOn, |column| raster.columns[column].solids.to_vec())
            {
                all.entry(place(rect.low, rect.high)).or_default().boxes.push((span, rect));
            }
            for face in &outer {
                all.entry(place(face.low.xz(), face.high.xz())).or_default().outer.push(face);
            }
            for (index, face) in inner.iter().enumerate() {
                all.entry(place(face.low.xz(), face.high.xz())).or_default().inner.push((index, face));
            }
            for ramp in &layout.ramps {
                all.entry(place(ramp.rect.low, ramp.rect.high)).or_default().ramps.push(ramp);
            }
            Vec::from_iter(all)
        },
    );
    sorted.sort_unstable_by_key(|(place, _)| *place);
    let build = |(_, contents): &(_, Contents)| {
        let mut builder = Builder {
            units: DVec3::new(layout.cell_size, 0.001, layout.cell_size),
            section: Section::default(),
        };
        contents.boxes.iter().for_each(|&(span, rect)| builder.add_box(span, rect));
        contents.outer.iter().for_each(|face| builder.add_outer_face(face));
        contents
            .inner
            .iter()
            .for_each(|&(index, face)| builder.add_inner_face(face, seams.rails(index, face)));
        contents.ramps.iter().for_each(|ramp| builder.add_ramp(ramp, raster));
        builder.section
    };
    let sections = sorted.par_iter().map(build).collect();
    Level { materials: layout.materials.iter().map(ToString::to_string).collect(), sections }
}

impl Builder {
    fn metres(&self, point: IVec3) -> Vec3 {
        (point.as_dvec3() * self.units).as_vec3()
    }

    fn add_box(&mut self, span: Span, rect: Rect) {
        let (low, high) = (rect.low.extend(span.bottom).xzy(), rect.high.extend(span.top).xzy());
        let (centre, half_extents) = (self.metres(low + high) / 2.0, self.metres(high - low) / 2.0);
        self.section.solids.push((centre, Solid::Box { half_extents }));
    }

    /// Closing the seams of these too would take a fifth more triangles, and a gap here shows only more of the building.
    fn add_outer_face(&mut self, face: &Face) {
        let corners = face.corners().map(|corner| self.metres(corner));
        self.section.surface(face.material).add_polygon(&corners, face.normal.as_vec3());
    }

    /// Only these are occluders, since one hides things from both sides.
    fn add_inner_face(&mut self, face: &Face, rails: [impl Iterator<Item = IVec3>; 2]) {
        let [left, right] =
            rails.map(|rail| rail.map(|point| self.metres(point)).collect::<SmallVec<[_; 8]>>());
        let corners = face.corners().map(|corner| self.metres(corner));
        self.section.surface(face.material).add_ladder(
            [corners[0], corners[2]],
            [&left, &right],
            face.normal.as_vec3(),
        );
        self.section.add_occluder(face.material, corners);
    }

    fn add_ramp(&mut self, &Ramp { rect, from, to, rises }: &Ramp, raster: &Raster) {
        let (low, high) = (self.metres(rect.low.extend(from).xzy()), self.metres(rect.high.extend(to).xzy()));
        let (centre, half) = (low.midpoint(high), (high - low) / 2.0);
        let forward = Vec3::new(rises.direction().x as f32, 0.0, rises.direction().y as f32);
        let right = forward.cross(Vec3::Y);
        let (run, rise, width) = (forward * half, Vec3::Y * half, right * half);
        let profile = [-run - rise, run - rise, run + rise];
        let [left_side, right_side] = [-width, width].map(|side| profile.map(|corner| corner + side));

        let section = &mut self.section;
        section.solids.push((centre, Solid::Hull([left_side, right_side].concat())));
        let mesh = section.surface(RAMP_MATERIAL);
        let [l, r] = [left_side, right_side].map(|side| side.map(|corner| corner + centre));
        mesh.add_polygon(&[l[0], r[0], r[2], l[2]], right.cross(run + rise).normalize());
        for (corners, normal) in [(&[l[1], r[1], r[2], l[2]][..], forward), (&l, -right), (&r, right)] {
            if !raster.is_solid(rect.beside(normal.xz().as_ivec2()), from, to) {
                mesh.add_polygon(corners, normal);
            }
        }
        if !raster.is_solid(rect, from - 1, from) {
            mesh.add_polygon(&[l[0], r[0], r[1], l[1]], Vec3::NEG_Y);
        }
    }
}
