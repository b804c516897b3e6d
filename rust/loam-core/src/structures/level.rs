//! A finished building, in metres: what is drawn, what hides other things, and what is solid.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine3A, Vec3};

use crate::geometry::Solid;
use crate::geometry::mesh::Mesh;

/// A smaller face hides too little to be worth testing against, in square metres.
const MIN_OCCLUDER_AREA: f32 = 2.0;

/// What is drawn as one mesh, by index into [`Level::materials`].
pub type Surfaces = BTreeMap<u32, Mesh>;

/// A part that a renderer can cull by itself. Its keys are indices into [`Level::materials`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Section {
    pub surfaces: Surfaces,
    /// The large faces again, as plain quadrilaterals.
    pub occluders: BTreeMap<u32, Vec<[Vec3; 4]>>,
    /// Each with its centre.
    pub solids: Vec<(Vec3, Solid)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Level {
    pub materials: Vec<String>,
    pub sections: Vec<Arc<Section>>,
}

impl Section {
    pub(super) fn surface(&mut self, material: u32) -> &mut Mesh {
        self.surfaces.entry(material).or_default()
    }

    pub(super) fn add_occluder(&mut self, material: u32, corners: [Vec3; 4]) {
        if (corners[1] - corners[0]).cross(corners[3] - corners[0]).length() >= MIN_OCCLUDER_AREA {
            self.occluders.entry(material).or_default().push(corners);
        }
    }
}

impl Level {
    pub(super) fn of_one(section: Section, materials: &[&str]) -> Self {
        let sections = Vec::from_iter((!section.solids.is_empty()).then(|| section.into()));
        Self { materials: materials.iter().map(ToString::to_string).collect(), sections }
    }

    pub fn solids(&self) -> impl Iterator<Item = (Affine3A, &Solid)> {
        let solids = self.sections.iter().flat_map(|section| &section.solids);
        solids.map(|(centre, solid)| (Affine3A::from_translation(*centre), solid))
    }

    pub fn meshes(&self) -> impl Iterator<Item = &Mesh> {
        self.sections.iter().flat_map(|section| section.surfaces.values())
    }

    /// Ramps are not boxes, and each step of a stair is one.
    pub fn box_count(&self) -> usize {
        self.solids().filter(|(_, solid)| matches!(solid, Solid::Box { .. })).count()
    }

    pub fn triangle_count(&self) -> usize {
        self.meshes().map(Mesh::triangle_count).sum()
    }
}
