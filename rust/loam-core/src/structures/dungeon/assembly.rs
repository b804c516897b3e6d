//! Turns one site into boxes and faces, and those into metres, in square sections so that a renderer can cull them.

use std::collections::BTreeMap;

use glam::{DVec3, IVec2, IVec3, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::border::Border;
use super::columns::{self, Raster, Span, Spans};
use super::error::PlanError;
use super::faces::{self, Face};
use super::greedy::{self, Necks};
use super::layout::{BARE, DEFAULT_MATERIAL, Material, RAMP_MATERIAL, Ramp};
use super::rect::Rect;
use super::seams::Seams;
use super::site::{Holder, Site};
use super::slopes;
use crate::geometry::Solid;
use crate::structures::Section;

/// The side of a section of a plan that is one site, in metres.
const SECTION_SIZE: f64 = 48.0;

/// A site's geometry, on the grid.
pub(super) struct Shell {
    raster: Raster,
    boxes: Vec<(Span, Rect)>,
    outer: Vec<Face>,
    inner: Vec<Face>,
    pub border: Border,
}

impl Shell {
    pub fn new(site: &Site) -> Result<Self, PlanError> {
        let raster = columns::rasterize(site)?;
        let mut faces = faces::level_faces(&raster);
        faces::add_upright_faces(&raster, &mut faces);
        let (mut inner, mut outer) = (Vec::with_capacity(faces.len()), Vec::with_capacity(faces.len()));
        for face in faces
            .into_iter()
            .filter_map(|face| site.bounds.map_or(Some(face), |it| Some(face.on(face.cells().overlap(it)?))))
        {
            if face.is_inside { &mut inner } else { &mut outer }.push(face);
        }
        // Not every box that a border cuts can be joined again. Merging walls of any material, and keeping rooms whole, makes up for that.
        let solids = |column: usize| {
            let (mut spans, mask) = (
                Spans::new(),
                if site.bounds.is_some() && raster.columns[column].is_wall() { 0 } else { !BARE },
            );
            raster.columns[column]
                .solids
                .iter()
                .for_each(|&it| Span { material: it.material & mask, ..it }.stack_on(&mut spans));
            spans
        };
        let mut boxes =
            greedy::cover(&raster, if site.bounds.is_some() { Necks::End } else { Necks::RunOn }, solids);
        boxes.retain_mut(|(_, rect)| {
            *rect = rect.intersection(site.bounds.unwrap_or(*rect));
            !rect.is_empty()
        });
        let border = site.bounds.map(|it| Border::of(it, &inner, &mut boxes, &mut outer)).unwrap_or_default();
        Ok(Self { raster, boxes, outer, inner, border })
    }

    pub fn assemble(&self, site: &Site, gathered: &Border) -> Vec<Section> {
        // Counted from the lowest corner, so that a small plan is one section wherever it lies.
        let areas = site
            .holders
            .iter()
            .filter_map(|it| if let Holder::Area { area, .. } = it { Some(area.rect.low - 1) } else { None });
        let mut assembly = Assembly {
            units: DVec3::new(site.cell_size, 0.001, site.cell_size),
            grid: areas
                .reduce(IVec2::min)
                .filter(|_| site.bounds.is_none())
                .map(|it| (it, (SECTION_SIZE / site.cell_size) as i32)),
            sections: BTreeMap::new(),
            rails: Default::default(),
        };
        if site.bounds.is_some() {
            self.reserve(assembly.section(IVec2::ZERO, IVec2::ZERO));
        }
        self.boxes.iter().chain(&gathered.boxes).for_each(|&(span, rect)| assembly.add_box(span, rect));
        let mended = gathered.outer.iter().map(|&(face, cells)| face.on(cells));
        self.outer.iter().copied().chain(mended).for_each(|face| assembly.add_outer_face(&face));
        let seams = Seams::new(&self.inner, &gathered.edges);
        self.inner.iter().enumerate().for_each(|(index, face)| assembly.add_inner_face(index, face, &seams));
        for ramp in &site.ramps {
            let corners = [ramp.rect.low.extend(ramp.from), ramp.rect.high.extend(ramp.to)]
                .map(|it| assembly.metres(it.xzy()));
            slopes::add(
                assembly.section(ramp.rect.low, ramp.rect.high),
                ramp,
                corners,
                material_of(ramp, site),
                &self.raster,
            );
        }
        assembly.sections.into_values().filter(|it| *it != Section::default()).collect()
    }

    /// Growing the meshes face by face would take a tenth of a build.
    fn reserve(&self, section: &mut Section) {
        let mut counts = FxHashMap::<Material, usize>::default();
        self.outer.iter().chain(&self.inner).for_each(|face| *counts.entry(face.material).or_default() += 1);
        section.solids.reserve(self.boxes.len() + self.border.boxes.len());
        for (material, faces) in counts {
            let mesh = section.surface(material);
            [&mut mesh.positions, &mut mesh.normals].into_iter().for_each(|it| it.reserve(6 * faces));
            mesh.indices.reserve(12 * faces);
        }
    }
}

/// A stair is made of the floor that it stands on.
fn material_of(ramp: &Ramp, site: &Site) -> Material {
    let middle = (ramp.rect.low + ramp.rect.high) / 2;
    let floor = |holder: &Holder| match holder {
        Holder::Area { area, .. }
            if area.rect.contains(middle) && (area.floor..area.ceiling).contains(&ramp.from) =>
        {
            Some(area.floor_material & !BARE)
        }
        _ => None,
    };
    if ramp.steps == 0 {
        RAMP_MATERIAL
    } else {
        site.holders.iter().find_map(floor).unwrap_or(DEFAULT_MATERIAL)
    }
}

struct Assembly {
    /// Metres in a unit of x, y and z.
    units: DVec3,
    /// The corner and the size of the sections, if there may be several.
    grid: Option<(IVec2, i32)>,
    sections: BTreeMap<[i32; 2], Section>,
    rails: [Vec<Vec3>; 2],
}

impl Assembly {
    fn metres(&self, point: IVec3) -> Vec3 {
        (point.as_dvec3() * self.units).as_vec3()
    }

    /// The one that the middle of a rectangle is in.
    fn section(&mut self, low: IVec2, high: IVec2) -> &mut Section {
        let key = self.grid.map_or(IVec2::ZERO, |(corner, size)| ((low + high) / 2 - corner) / size);
        self.sections.entry(key.into()).or_default()
    }

    fn add_box(&mut self, span: Span, rect: Rect) {
        let (low, high) = (rect.low.extend(span.bottom).xzy(), rect.high.extend(span.top).xzy());
        let (centre, half_extents) = (self.metres(low + high) / 2.0, self.metres(high - low) / 2.0);
        self.section(rect.low, rect.high).solids.push((centre, Solid::Box { half_extents }));
    }

    /// Closing the seams of these too would take a fifth more triangles, and a gap here shows only more of the building.
    fn add_outer_face(&mut self, face: &Face) {
        let corners = face.corners().map(|corner| self.metres(corner));
        self.section(face.low.xz(), face.high.xz())
            .surface(face.material)
            .add_polygon(&corners, face.normal.as_vec3());
    }

    /// Only these are occluders, since one hides things from both sides.
    fn add_inner_face(&mut self, index: usize, face: &Face, seams: &Seams) {
        let mut rails = std::mem::take(&mut self.rails);
        rails.iter_mut().for_each(Vec::clear);
        seams.follow_rails(index, face, |side, point| rails[side].push(self.metres(point)));
        let corners = face.corners().map(|corner| self.metres(corner));
        let section = self.section(face.low.xz(), face.high.xz());
        section.surface(face.material).add_ladder(
            [corners[0], corners[2]],
            [&rails[0], &rails[1]],
            face.normal.as_vec3(),
        );
        section.add_occluder(face.material, corners);
        self.rails = rails;
    }
}
