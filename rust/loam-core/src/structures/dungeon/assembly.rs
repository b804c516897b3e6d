//! Turns a dungeon's boxes, faces and ramps into metres, in square sections so that a renderer can cull them.

use glam::{DVec3, IVec2, IVec3, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::columns::Raster;
use super::faces::{self, Face};
use super::greedy::{self, Necks};
use super::layout::{Layout, RAMP_MATERIAL, Ramp, Rect};
use super::seams::Seams;
use crate::physics::Solid;
use crate::structures::{Level, Section};

/// The side of a section, in metres.
const SECTION_SIZE: f32 = 48.0;

/// Each holds everything whose middle lies in its square.
struct Sections {
    /// Metres in a unit of x, y and z.
    units: DVec3,
    /// The plan's lowest x and z, so that a small plan is one section wherever it lies.
    corner: Vec3,
    by_place: FxHashMap<[i32; 2], Section>,
}

pub(super) fn assemble(layout: Layout, raster: &Raster) -> Level {
    let ((boxes, level_faces), (x_faces, z_faces)) = rayon::join(
        || {
            (
                greedy::cover(raster, Necks::RunOn, |column| raster.columns[column].solids.clone()),
                faces::level_faces(raster),
            )
        },
        || (faces::x_faces(raster), faces::z_faces(raster)),
    );
    let units = DVec3::new(layout.cell_size, 0.001, layout.cell_size);
    let lowest = layout.areas.iter().map(|area| area.rect.grown().low).reduce(IVec2::min).unwrap_or_default();
    let corner = (IVec3::new(lowest.x, 0, lowest.y).as_dvec3() * units).as_vec3();
    let mut sections = Sections { units, corner, by_place: FxHashMap::default() };
    let faces = |is_inside| {
        level_faces.iter().chain(&x_faces).chain(&z_faces).filter(move |face| face.is_inside == is_inside)
    };
    let (seams, ()) = rayon::join(
        || Seams::new(faces(true).flat_map(Face::corners)),
        || {
            for (span, Rect { low, high }) in boxes {
                sections.add_box(IVec3::new(low.x, span.bottom, low.y), IVec3::new(high.x, span.top, high.y));
            }
            faces(false).for_each(|face| sections.add_outer_face(face));
        },
    );
    faces(true).for_each(|face| sections.add_inner_face(face, &seams));
    layout.ramps.iter().for_each(|ramp| sections.add_ramp(ramp, raster));

    let mut sections: Vec<_> = sections.by_place.into_iter().collect();
    sections.sort_unstable_by_key(|(place, _)| *place);
    let materials = layout.materials.into_iter().map(String::from).collect();
    Level { materials, sections: sections.into_iter().map(|(_, section)| section).collect() }
}

impl Sections {
    fn metres(&self, point: IVec3) -> Vec3 {
        (point.as_dvec3() * self.units).as_vec3()
    }

    fn at(&mut self, point: Vec3) -> &mut Section {
        self.by_place.entry(((point - self.corner).xz() / SECTION_SIZE).as_ivec2().to_array()).or_default()
    }

    fn add_box(&mut self, low: IVec3, high: IVec3) {
        let (centre, half_extents) = (self.metres(low + high) / 2.0, self.metres(high - low) / 2.0);
        self.at(centre).solids.push((centre, Solid::Box { half_extents }));
    }

    /// Closing the seams of these too would take a fifth more triangles, and a gap here shows only more of the building.
    fn add_outer_face(&mut self, face: &Face) {
        let corners = face.corners().map(|corner| self.metres(corner));
        self.at(corners[0].midpoint(corners[2]))
            .surface(face.material)
            .add_polygon(&corners, face.normal.as_vec3());
    }

    /// Only these are occluders, since one hides things from both sides.
    fn add_inner_face(&mut self, face: &Face, seams: &Seams) {
        let [a, b, c, d] = face.corners();
        let rails = [b, d].map(|bend| {
            seams
                .rail(a, bend, c)
                .into_iter()
                .map(|point| self.metres(point))
                .collect::<smallvec::SmallVec<[_; 8]>>()
        });
        let corners = [a, b, c, d].map(|corner| self.metres(corner));
        let section = self.at(corners[0].midpoint(corners[2]));
        section.surface(face.material).add_ladder(
            [corners[0], corners[2]],
            [&rails[0], &rails[1]],
            face.normal.as_vec3(),
        );
        section.add_occluder(face.material, corners);
    }

    fn add_ramp(&mut self, &Ramp { rect, from, to, rises }: &Ramp, raster: &Raster) {
        let low = self.metres(IVec3::new(rect.low.x, from, rect.low.y));
        let high = self.metres(IVec3::new(rect.high.x, to, rect.high.y));
        let (centre, half) = (low.midpoint(high), (high - low) / 2.0);
        let forward = Vec3::new(rises.direction().x as f32, 0.0, rises.direction().y as f32);
        let right = forward.cross(Vec3::Y);
        let (run, rise, width) = (forward * half, Vec3::Y * half, right * half);
        let profile = [-run - rise, run - rise, run + rise];
        let [left_side, right_side] = [-width, width].map(|side| profile.map(|corner| corner + side));

        let section = self.at(centre);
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
