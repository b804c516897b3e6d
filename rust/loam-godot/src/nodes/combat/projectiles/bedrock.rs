//! The large, still ground that shots have lately met. A look ahead holds for it, since a body stops being bedrock on the tick
//! on which it changes.

use godot::classes::{PhysicsServer3D, StaticBody3D};
use godot::prelude::*;
use loam_core::collision::Land;
use rustc_hash::FxHashSet;

use crate::nodes::collision::collider_sync::BodyShapes;
use crate::support::Live;

/// Each is checked on every tick.
const MAX_BODIES: usize = 64;

/// After this many it starts afresh.
const MAX_CONSIDERED: usize = 16_384;

struct Body {
    node: Gd<StaticBody3D>,
    shapes: BodyShapes,
    place: Option<(Transform3D, i64)>,
}

impl Body {
    /// Whether it is as it was when last asked.
    fn is_still(&mut self) -> bool {
        let server = PhysicsServer3D::singleton();
        let node = Live::new(&self.node).filter(Live::is_inside_tree);
        let Some((node, server)) = node.zip(Live::new(&server)) else { return false };
        let place = Some((node.get_global_transform(), node.get_collision_layer()));
        let has_moved = std::mem::replace(&mut self.place, place) != place;
        !self.shapes.refresh(&node, &server) && !has_moved && self.shapes.is_in_space(&server)
    }
}

#[derive(Default)]
pub struct Bedrock {
    bodies: Vec<Body>,
    /// Each has one chance, so a body that has changed is not taken up again.
    considered: FxHashSet<InstanceId>,
    /// The land's, which never change.
    patches: Vec<Rid>,
    mask: u32,
    land: Land,
    has_grown: bool,
}

impl Bedrock {
    /// Call it before each use. Gives whether the looks ahead that have been taken so far still hold.
    pub fn refresh(&mut self, mask: u32, land: &Land) -> bool {
        if self.considered.len() >= MAX_CONSIDERED || mask != self.mask || *land != self.land {
            *self = Self { mask, land: land.clone(), has_grown: true, ..Self::default() };
        }
        self.bodies.retain_mut(Body::is_still);
        !std::mem::take(&mut self.has_grown)
    }

    pub fn rids(&self) -> impl Iterator<Item = Rid> {
        self.bodies.iter().map(|body| body.node.get_rid()).chain(self.patches.iter().copied())
    }

    /// The land itself is part of every look ahead, so a new patch is no news.
    pub fn add_patch(&mut self, rid: Rid) {
        if !self.patches.contains(&rid) {
            self.patches.truncate(MAX_BODIES - 1);
            self.patches.insert(0, rid);
        }
    }

    /// For any node that a shot has ended on.
    pub fn consider(&mut self, id: InstanceId) {
        if self.bodies.len() >= MAX_BODIES || !self.considered.insert(id) {
            return;
        }
        // Not an `AnimatableBody3D`, which the engine moves a tick after its node.
        let node = Gd::<StaticBody3D>::try_from_instance_id(id)
            .ok()
            .filter(|node| node.get_class() == "StaticBody3D");
        let Some(node) = node else { return };
        let mut body = Body { node, shapes: BodyShapes::default(), place: None };
        body.is_still();
        let is_large = |shape: &str| body.shapes.enabled().iter().any(|(_, it)| it.is_class(shape));
        if is_large("HeightMapShape3D") || is_large("ConcavePolygonShape3D") {
            self.bodies.push(body);
            self.has_grown = true;
        }
    }
}
