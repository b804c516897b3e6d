//! The shapes of hitboxes and triggers, read again only when they change.

use std::collections::hash_map;
use std::sync::Arc;

use glam::Affine3A;
use godot::classes::{Area3D, Shape3D};
use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::collision::SharedSolid;
use loam_core::sim::Area;
use rustc_hash::FxHashMap;

use crate::support::convert::{ToCore, node_of};
use crate::support::shapes::{BodyShapes, to_solid};
use crate::support::{ptrcall, runtime};

#[derive(Default)]
struct Areas(FxHashMap<EntityId, Entry>);

struct Entry {
    node: Gd<Area3D>,
    seen: BodyShapes,
    /// Those that have a volume, as Godot's and as the simulation's.
    resources: Vec<Gd<Shape3D>>,
    solids: Arc<[(Affine3A, SharedSolid)]>,
}

/// `None` unless it is an `Area3D` that is monitoring.
pub fn read(entity: EntityId, transform: Affine3A) -> Option<Area> {
    read_if(entity, transform, Area3D::is_monitoring)
}

/// For an area that acts on bodies whether or not it is monitoring.
pub fn shapes_of_area(entity: EntityId) -> Option<Area> {
    read_if(entity, ptrcall::transform(entity)?.to_core(), |_| true)
}

fn read_if(entity: EntityId, transform: Affine3A, is_on: impl Fn(&Area3D) -> bool) -> Option<Area> {
    runtime::with(|Areas(areas)| {
        if let hash_map::Entry::Vacant(slot) = areas.entry(entity) {
            slot.insert(Entry {
                node: node_of(entity)?,
                seen: BodyShapes::default(),
                resources: Vec::new(),
                solids: Arc::default(),
            });
        }
        let Entry { node, seen, resources, solids } = areas.get_mut(&entity).filter(|it| is_on(&it.node))?;
        if seen.refresh(entity) {
            let convert = |(offset, shape): &(Transform3D, Gd<Shape3D>)| {
                to_solid(shape.clone()).map(|(inner, solid)| {
                    (shape.clone(), (offset.to_core() * inner, SharedSolid::new(solid)))
                })
            };
            let converted: (_, Vec<_>) = seen.enabled().iter().filter_map(convert).unzip();
            (*resources, *solids) = (converted.0, converted.1.into());
        }
        Some(Area {
            space: ptrcall::space(entity)?,
            transform,
            mask: node.get_collision_mask(),
            shapes: solids.clone(),
        })
    })
}

pub fn shape(entity: EntityId, index: usize) -> Option<Gd<Shape3D>> {
    runtime::read(|Areas(areas)| areas.get(&entity)?.resources.get(index).cloned())
}

/// For an area that leaves its world.
pub fn forget(entity: EntityId) {
    runtime::with(|Areas(areas)| areas.remove(&entity));
}
