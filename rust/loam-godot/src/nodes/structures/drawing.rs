//! The meshes and occluders that a level is drawn with. In a large one that is cut into tiles, distant sections are drawn whole,
//! which saves most of the draw calls.

use std::borrow::Cow;
use std::sync::Arc;

use glam::Vec3;
use godot::classes::RenderingServer;
use godot::classes::rendering_server::VisibilityRangeFadeMode;
use godot::prelude::*;
use loam_core::structures::{Section, Surfaces, TileGrid, project_uvs};

use super::lighting::meshes_of;
use super::materials::{Finish, occluder_of};
use super::standing::Placement;
use crate::support::convert::ToEngine;
use crate::support::{Instance, Occluder, ServerMesh, Surface, World};

/// A level with no more tiles than this is drawn as tiles from any distance.
pub(super) const FEW_TILES: usize = 1000;
/// Whatever is this near to the camera is drawn as tiles, in metres.
const TILED_DISTANCE: f32 = 80.0;
/// Godot's time to link the tiles of a section grows with their square.
const MAX_LINKED_TILES: usize = 1000;

/// The surfaces of one mesh, each with the index of its material.
pub(super) type Prepared = Vec<(Surface<'static>, usize)>;

/// For each material that is drawn, whether it needs UVs.
pub(super) struct Mappings(Vec<Option<bool>>);

impl Mappings {
    pub fn of(finishes: &[Finish]) -> Self {
        Self(finishes.iter().map(|it| it.is_drawn.then_some(it.needs_uvs)).collect())
    }

    /// A section's meshes. It needs no engine.
    pub fn prepare(&self, section: &Section, grid: Option<TileGrid>) -> Vec<Prepared> {
        meshes_of(section, grid).iter().map(|it| self.prepare_one(it)).collect()
    }

    fn prepare_one(&self, surfaces: &Surfaces) -> Prepared {
        let prepare = |(&id, mesh)| {
            let mesh = if self.0[id as usize]? { Cow::Owned(project_uvs(mesh)) } else { Cow::Borrowed(mesh) };
            Some((Surface::new(mesh)?.into_owned(), id as usize))
        };
        surfaces.iter().filter_map::<_, _>(|it: (&u32, _)| prepare(it)).collect()
    }
}

/// Fields drop in order.
struct Drawn {
    instance: Instance,
    _mesh: ServerMesh,
}

pub(super) struct DrawnSection {
    pub section: Arc<Section>,
    near: Vec<Drawn>,
    /// Takes the place of `near` from a distance. It comes with its size.
    far: Option<(Drawn, Vector3)>,
    occluder: Option<(Instance, Occluder)>,
}

fn size_of(section: &Section) -> Vector3 {
    let points = section.surfaces.values().flat_map(|mesh| &mesh.positions).copied();
    (points.clone().fold(Vec3::MIN, Vec3::max) - points.fold(Vec3::MAX, Vec3::min)).to_engine()
}

impl DrawnSection {
    pub fn new(
        section: Arc<Section>,
        meshes: Vec<Prepared>,
        (finishes, is_large): (&[Finish], bool),
        world: &World,
        placement: Placement,
    ) -> Self {
        let draw = |prepared: Prepared| {
            let mesh = ServerMesh::of_surfaces(
                prepared.into_iter().map(|(surface, id)| (surface, finishes[id].material.get_rid())),
            );
            Drawn {
                instance: Instance::new(world, mesh.rid(), placement.transform, placement.visible),
                _mesh: mesh,
            }
        };
        let has_far = is_large && (2..=MAX_LINKED_TILES).contains(&meshes.len());
        let far =
            has_far.then(|| (draw(Mappings::of(finishes).prepare_one(&section.surfaces)), size_of(&section)));
        let mut drawn = Self { section, near: meshes.into_iter().map(draw).collect(), far, occluder: None };
        if let Some((far, _)) = &drawn.far {
            drawn.set_visibility_parent(far.instance.rid());
            drawn.set_far_distance(placement.transform);
        }
        drawn.set_occluder(finishes, world, placement);
        drawn
    }

    pub fn tile_count(&self) -> usize {
        self.near.len()
    }

    /// Makes its occluder, or frees it.
    pub fn set_occluder(&mut self, finishes: &[Finish], world: &World, placement: Placement) {
        let occlude = || {
            let (corners, indices) = occluder_of(&self.section, finishes)?;
            let occluder = Occluder::new(&corners, &indices)?;
            Some((Instance::new(world, occluder.rid(), placement.transform, placement.visible), occluder))
        };
        self.occluder = placement.occludes.then(occlude).flatten();
    }

    pub fn place(&self, Placement { transform, visible, .. }: Placement) {
        let meshes = self.near.iter().chain(self.far.as_ref().map(|(far, _)| far));
        for instance in meshes.map(|it| &it.instance).chain(self.occluder.as_ref().map(|it| &it.0)) {
            instance.set_transform(transform);
            instance.set_visible(visible);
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
