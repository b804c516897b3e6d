//! The finished dungeon in metres, in square sections so that a renderer can cull it.

use std::collections::BTreeMap;

use glam::{Affine3A, DVec3, IVec3, Vec3, Vec3Swizzles};

use super::columns::Raster;
use super::faces::{self, Face};
use super::greedy;
use super::layout::{Layout, RAMP_MATERIAL, Ramp};
use crate::mesh::Mesh;
use crate::physics::Solid;

/// The side of a section, in metres.
const SECTION_SIZE: f32 = 96.0;

/// Everything whose middle lies in one square of the plan.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Section {
    /// By index into [`Level::materials`].
    pub surfaces: BTreeMap<u32, Mesh>,
    /// Boxes and ramps, each with its centre.
    pub solids: Vec<(Vec3, Solid)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Level {
    pub materials: Vec<String>,
    pub sections: Vec<Section>,
}

impl Level {
    pub fn solids(&self) -> impl Iterator<Item = (Affine3A, &Solid)> {
        let solids = self.sections.iter().flat_map(|section| &section.solids);
        solids.map(|(centre, solid)| (Affine3A::from_translation(*centre), solid))
    }

    pub fn meshes(&self) -> impl Iterator<Item = &Mesh> {
        self.sections.iter().flat_map(|section| section.surfaces.values())
    }

    /// Ramps are not boxes.
    pub fn box_count(&self) -> usize {
        self.solids().filter(|(_, solid)| matches!(solid, Solid::Box { .. })).count()
    }

    pub fn triangle_count(&self) -> usize {
        self.meshes().map(Mesh::triangle_count).sum()
    }
}

struct Sections {
    /// Metres in a unit of x, y and z.
    units: DVec3,
    /// The plan's lowest x and z, so that a small plan is one section wherever it lies.
    corner: Vec3,
    by_place: BTreeMap<[i32; 2], Section>,
}

pub(super) fn assemble(layout: Layout, raster: &Raster) -> Level {
    let ((boxes, level_faces), (x_faces, z_faces)) = rayon::join(
        || (greedy::cover(raster, |column| raster.columns[column].clone()), faces::level_faces(raster)),
        || (faces::x_faces(raster), faces::z_faces(raster)),
    );
    let units = DVec3::new(layout.cell_size, 0.001, layout.cell_size);
    let lowest =
        layout.areas.iter().map(|area| area.rect.grown().low).reduce(glam::IVec2::min).unwrap_or_default();
    let mut sections = Sections { units, corner: Vec3::ZERO, by_place: BTreeMap::new() };
    sections.corner = sections.metres(IVec3::new(lowest.x, 0, lowest.y));

    for (span, rect) in boxes {
        sections.add_box(
            IVec3::new(rect.low.x, span.bottom, rect.low.y),
            IVec3::new(rect.high.x, span.top, rect.high.y),
        );
    }
    for face in level_faces.iter().chain(&x_faces).chain(&z_faces) {
        sections.add_face(face);
    }
    for ramp in &layout.ramps {
        sections.add_ramp(ramp);
    }
    let materials = layout.materials.into_iter().map(String::from).collect();
    Level { materials, sections: sections.by_place.into_values().collect() }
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

    fn add_face(&mut self, face: &Face) {
        let (low, high) = (self.metres(face.low), self.metres(face.high));
        let corners = if face.normal.y == 0 {
            [low, low.with_y(high.y), high, high.with_y(low.y)]
        } else {
            [low, low.with_x(high.x), high, high.with_x(low.x)]
        };
        let mesh = self.at(low.midpoint(high)).surfaces.entry(face.material).or_default();
        mesh.add_polygon(&corners, face.normal.as_vec3());
    }

    fn add_ramp(&mut self, Ramp { rect, from, to, rises }: &Ramp) {
        let low = self.metres(IVec3::new(rect.low.x, *from, rect.low.y));
        let high = self.metres(IVec3::new(rect.high.x, *to, rect.high.y));
        let (centre, half) = (low.midpoint(high), (high - low) / 2.0);
        let forward = Vec3::new(rises.direction().x as f32, 0.0, rises.direction().y as f32);
        let right = forward.cross(Vec3::Y);
        let (run, rise, width) = (forward * half, Vec3::Y * half, right * half);
        let profile = [-run - rise, run - rise, run + rise];
        let [left_side, right_side] = [-width, width].map(|side| profile.map(|corner| corner + side));

        let section = self.at(centre);
        section.solids.push((centre, Solid::Hull([left_side, right_side].concat())));
        let mesh = section.surfaces.entry(RAMP_MATERIAL).or_default();
        let [l, r] = [left_side, right_side].map(|side| side.map(|corner| corner + centre));
        // The underside is left out: it lies on the floor.
        mesh.add_polygon(&[l[0], r[0], r[2], l[2]], right.cross(run + rise).normalize());
        mesh.add_polygon(&[l[1], r[1], r[2], l[2]], forward);
        mesh.add_polygon(&l, -right);
        mesh.add_polygon(&r, right);
    }
}
