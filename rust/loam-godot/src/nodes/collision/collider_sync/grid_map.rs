//! A `GridMap`, as a collider for each cell. Cells with the same item and orientation share a shape.

use std::sync::Arc;

use glam::Affine3A;
use godot::classes::{GridMap, MeshLibrary, Shape3D};
use godot::prelude::*;
use loam_core::collision::{Role, Shape};
use rustc_hash::FxHashMap;

use super::ActiveRegions;
use super::solids::{SolidCache, Solids};
use super::synced::SyncedNode;
use crate::support::convert::ToCore;
use crate::support::shapes::Edits;
use crate::support::{Collider, World};

/// An item, and its orientation.
type Tile = (i32, i32);

/// Everything besides the cells that decides where the shapes go, apart from the node's own pose.
#[derive(PartialEq)]
struct Layout {
    library: Option<Gd<MeshLibrary>>,
    corners: [Vector3; 2],
    scale: f32,
}

pub(super) struct SyncedGridMap {
    map: Gd<GridMap>,
    world: World,
    layout: Option<Layout>,
    stretch: Affine3A,
    edits: Edits,
    solids: Solids,
    shapes: FxHashMap<Tile, Arc<Shape>>,
    /// The cells as a scene stores them, and as colliders.
    data: PackedInt32Array,
    cells: FxHashMap<Vector3i, (Tile, Collider)>,
    /// How far the farthest cell is from the origin, in metres.
    reach: f32,
    placed: (Transform3D, u32),
}

/// Each with its place in the cell.
pub fn shapes_of_item(map: &GridMap, item: i32) -> Vec<(Transform3D, Gd<Shape3D>)> {
    let library = map.get_mesh_library().filter(|library| library.get_item_list().contains(item));
    let list: Vec<Variant> =
        library.map(|library| library.get_item_shapes(item).iter_shared().collect()).unwrap_or_default();
    list.as_chunks()
        .0
        .iter()
        .filter_map(|[shape, offset]| Some((offset.try_to().ok()?, shape.try_to().ok()?)))
        .collect()
}

impl SyncedGridMap {
    pub fn of(node: &Gd<Node3D>) -> Option<Box<dyn SyncedNode>> {
        Some(Box::new(Self {
            map: node.clone().try_cast().ok()?,
            world: World::of(node)?,
            layout: None,
            stretch: Affine3A::IDENTITY,
            edits: Edits::default(),
            solids: Solids::default(),
            shapes: FxHashMap::default(),
            data: PackedInt32Array::new(),
            cells: FxHashMap::default(),
            reach: f32::MAX,
            placed: (Transform3D::IDENTITY, 0),
        }))
    }

    /// Starts again if anything has changed that every cell depends on.
    fn check_layout(&mut self) {
        let corners = [Vector3i::ZERO, Vector3i::ONE].map(|cell| self.map.map_to_local(cell));
        let layout =
            Some(Layout { library: self.map.get_mesh_library(), corners, scale: self.map.get_cell_scale() });
        let stretch = Shape::stretch_of(self.placed.0.to_core());
        if self.edits.take() || layout != self.layout || !stretch.abs_diff_eq(self.stretch, 1e-4) {
            self.edits = Edits::default();
            self.map.get_mesh_library().inspect(|library| self.edits.watch(library));
            (self.layout, self.stretch) = (layout, stretch);
            self.shapes.clear();
            self.cells.clear();
            self.data.clear();
        }
    }

    /// Editing a cell emits nothing, and the stored form is the only cheap way to see them all. It has three
    /// words a cell: x, y and z in 16 bits each, then the item in 16 bits and the orientation in 5.
    fn check_cells(&mut self, cache: &mut SolidCache) {
        let stored = self.map.get("data").try_to::<VarDictionary>().ok().and_then(|data| data.get("cells"));
        let data: PackedInt32Array = stored.and_then(|cells| cells.try_to().ok()).unwrap_or_default();
        if data.as_slice() == self.data.as_slice() {
            return;
        }
        let mut known = std::mem::take(&mut self.cells);
        self.reach = 0.0;
        for &[xy, z, tile] in data.as_slice().as_chunks().0 {
            let cell = Vector3i::new((xy as i16).into(), xy >> 16, (z as i16).into());
            let tile = (tile & 0xFFFF, tile >> 16 & 0x1F);
            let collider = known.remove(&cell).filter(|(old, _)| *old == tile).unwrap_or_else(|| {
                let collider = Collider::new(
                    &self.world.clone(),
                    self.shape_of(tile, cache),
                    Role::Obstacle,
                    self.map.instance_id(),
                );
                collider.place(self.transform_of(cell, tile), self.placed.1);
                (tile, collider)
            });
            self.cells.insert(cell, collider);
            self.reach = self.reach.max(cell.to_vector3().length());
        }
        self.reach = (self.reach + 2.0) * (self.placed.0.basis * self.map.get_cell_size()).length();
        self.data = data;
    }

    fn transform_of(&self, cell: Vector3i, (_, orientation): Tile) -> Affine3A {
        let basis = self.map.get_basis_with_orthogonal_index(orientation) * self.map.get_cell_scale();
        (self.placed.0 * Transform3D::new(basis, self.map.map_to_local(cell))).to_core()
    }

    fn shape_of(&mut self, tile: Tile, cache: &mut SolidCache) -> Arc<Shape> {
        if let Some(shape) = self.shapes.get(&tile) {
            return shape.clone();
        }
        let shapes = shapes_of_item(&self.map, tile.0);
        shapes.iter().for_each(|(_, shape)| self.edits.watch(shape));
        self.solids.read(&shapes, &self.map, cache);
        let shape = self.solids.build(Shape::stretch_of(self.transform_of(Vector3i::ZERO, tile)), &self.map);
        self.shapes.entry(tile).or_insert(Arc::new(shape)).clone()
    }
}

impl SyncedNode for SyncedGridMap {
    fn update(
        &mut self,
        transform: Transform3D,
        regions: &ActiveRegions,
        is_due: bool,
        cache: &mut SolidCache,
    ) {
        let place = (transform, self.map.get_collision_layer());
        let has_moved = std::mem::replace(&mut self.placed, place) != place;
        if is_due || has_moved || regions.touches(place.0.origin.to_core(), self.reach) {
            self.check_layout();
            self.check_cells(cache);
        }
        if has_moved {
            self.cells.iter().for_each(|(&cell, (tile, collider))| {
                collider.place(self.transform_of(cell, *tile), place.1)
            });
        }
    }
}
