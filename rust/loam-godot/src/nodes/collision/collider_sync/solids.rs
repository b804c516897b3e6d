//! Godot's shapes as solids of the collision world. A shape is read once, however many nodes use it.

use std::rc::{Rc, Weak};

use glam::Affine3A;
use godot::classes::Shape3D;
use godot::prelude::*;
use loam_core::collision::{Shape, SharedSolid};
use loam_core::geometry::Solid;
use rustc_hash::FxHashMap;

use crate::support::convert::ToCore;
use crate::support::shapes::{Edits, is_one_sided, to_solid};

struct Entry {
    /// With its place in the shape. It is `None` for a shape that has no data yet, which is nothing to Godot either.
    solid: Option<(Affine3A, SharedSolid)>,
    edits: Edits,
}

/// The shapes that some node is using.
#[derive(Default)]
pub(super) struct SolidCache(FxHashMap<InstanceId, Weak<Entry>>);

impl SolidCache {
    /// `None` for a kind of shape that Loam cannot use.
    fn get(&mut self, shape: &Gd<Shape3D>) -> Option<Rc<Entry>> {
        let known = self.0.get(&shape.instance_id()).and_then(Weak::upgrade);
        known.filter(|entry| !entry.edits.is_edited()).or_else(|| {
            let solid = match to_solid(shape.clone())? {
                (_, Solid::Hull(points) | Solid::Triangles(points)) if points.is_empty() => None,
                (place, solid) => Some((place, SharedSolid::new(solid).one_sided(is_one_sided(shape)))),
            };
            let mut edits = Edits::default();
            edits.watch(shape);
            if self.0.len() == self.0.capacity() {
                self.0.retain(|_, entry| entry.strong_count() > 0);
                self.0.reserve(self.0.len());
            }
            let entry = Rc::new(Entry { solid, edits });
            self.0.insert(shape.instance_id(), Rc::downgrade(&entry));
            Some(entry)
        })
    }
}

/// One node's shapes. It warns once of any that Loam cannot use.
#[derive(Default)]
pub(super) struct Solids {
    entries: Vec<(Affine3A, Rc<Entry>)>,
    has_warned: bool,
}

impl Solids {
    /// For a node that blocks no character.
    pub fn silent() -> Self {
        Self { has_warned: true, ..Self::default() }
    }

    pub fn read(&mut self, shapes: &[(Transform3D, Gd<Shape3D>)], node: &Node, cache: &mut SolidCache) {
        let _kept = std::mem::take(&mut self.entries);
        for (offset, shape) in shapes {
            match cache.get(shape) {
                Some(entry) => self.entries.push((offset.to_core(), entry)),
                None => self.warn(node, &format!("its {}", shape.get_class())),
            }
        }
    }

    pub fn build(&mut self, stretch: Affine3A, node: &Node) -> Shape {
        let solids = self.entries.iter().filter_map(|(offset, entry)| {
            entry.solid.as_ref().map(|(inner, solid)| (stretch * (*offset * *inner), solid))
        });
        let (count, shape) = (solids.clone().count(), Shape::sharing(solids));
        if shape.solid_count() < count && stretch != Affine3A::ZERO {
            self.warn(node, "a shape of it that has no volume or is not finite");
        }
        shape
    }

    fn warn(&mut self, node: &Node, what: &str) {
        if !std::mem::replace(&mut self.has_warned, true) {
            godot_warn!("{}: Loam's characters and crowds pass through {what}.", node.get_path());
        }
    }
}
