//! The meshes that a level is drawn with. In a large one that is cut into tiles, distant sections are drawn whole,
//! which saves most of the draw calls.

use std::borrow::Cow;

use glam::Vec3;
use godot::classes::RenderingServer;
use godot::classes::rendering_server::VisibilityRangeFadeMode;
use godot::prelude::*;
use loam_core::structures::{Level, Section, Surfaces, project_uvs};

use super::lighting::meshes_by_section;
use super::materials::Finish;
use crate::support::convert::ToEngine;
use crate::support::{Instance, ServerMesh, World};

/// A level with no more tiles than this is drawn as tiles from any distance.
const FEW_TILES: usize = 1000;
/// Whatever is this near to the camera is drawn as tiles, in metres.
const TILED_DISTANCE: f32 = 80.0;
/// Godot's time to link the tiles of a section grows with their square.
const MAX_LINKED_TILES: usize = 1000;

/// Fields drop in order.
struct Drawn {
    instance: Instance,
    _mesh: ServerMesh,
}

pub(super) struct DrawnSection {
    near: Vec<Drawn>,
    /// Takes the place of `near` from a distance. It comes with its size.
    far: Option<(Drawn, Vector3)>,
}

pub(super) fn draw(
    level: &Level,
    finishes: &[Finish],
    world: &World,
    transform: Transform3D,
    visible: bool,
) -> Vec<DrawnSection> {
    let draw = |surfaces: &Surfaces| {
        let mesh = mesh_of(surfaces, finishes);
        Drawn { instance: Instance::new(world, mesh.rid(), transform, visible), _mesh: mesh }
    };
    let meshes = meshes_by_section(level);
    let is_large = meshes.iter().map(|meshes| meshes.len()).sum::<usize>() > FEW_TILES;
    let draw_section = |(section, meshes): (&Section, &Cow<[Surfaces]>)| {
        let has_far = is_large && (2..=MAX_LINKED_TILES).contains(&meshes.len());
        let far = has_far.then(|| (draw(&section.surfaces), size_of(section)));
        let drawn = DrawnSection { near: meshes.iter().map(draw).collect(), far };
        if let Some((far, _)) = &drawn.far {
            drawn.set_visibility_parent(far.instance.rid());
            drawn.set_far_distance(transform);
        }
        drawn
    };
    level.sections.iter().zip(&meshes).map(draw_section).collect()
}

fn mesh_of(surfaces: &Surfaces, finishes: &[Finish]) -> ServerMesh {
    let surfaces: Vec<_> = surfaces
        .iter()
        .map(|(&id, mesh)| (mesh, &finishes[id as usize]))
        .filter(|(_, finish)| finish.is_drawn)
        .map(|(mesh, finish)| {
            let mesh = if finish.needs_uvs { Cow::Owned(project_uvs(mesh)) } else { Cow::Borrowed(mesh) };
            (mesh, finish.material.get_rid())
        })
        .collect();
    ServerMesh::new(surfaces.iter().map(|(mesh, material)| (&**mesh, *material)))
}

fn size_of(section: &Section) -> Vector3 {
    let points = section.surfaces.values().flat_map(|mesh| &mesh.positions).copied();
    (points.clone().fold(Vec3::MIN, Vec3::max) - points.fold(Vec3::MAX, Vec3::min)).to_engine()
}

impl DrawnSection {
    pub fn place(&self, transform: Transform3D, visible: bool) {
        for drawn in self.near.iter().chain(self.far.as_ref().map(|(far, _)| far)) {
            drawn.instance.set_transform(transform);
            drawn.instance.set_visible(visible);
        }
        self.set_far_distance(transform);
    }

    /// Godot measures it from the middle of the mesh.
    fn set_far_distance(&self, transform: Transform3D) {
        let Some((far, size)) = &self.far else { return };
        let distance = TILED_DISTANCE + (transform.basis * *size).length() / 2.0;
        RenderingServer::singleton().instance_geometry_set_visibility_range(
            far.instance.rid(),
            distance,
            0.0,
            0.0,
            0.0,
            VisibilityRangeFadeMode::DISABLED,
        );
    }

    fn set_visibility_parent(&self, parent: Rid) {
        let mut server = RenderingServer::singleton();
        self.near.iter().for_each(|tile| server.instance_set_visibility_parent(tile.instance.rid(), parent));
    }
}

impl Drop for DrawnSection {
    fn drop(&mut self) {
        // Godot would keep a pointer to a freed child in its parent.
        if self.far.is_some() {
            self.set_visibility_parent(Rid::Invalid);
        }
    }
}
