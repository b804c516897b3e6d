//! Copies the scene's own colliders into the collision world, so that nobody describes a level twice.
//!
//! Collision nodes have no change signal, so they are polled: where each one is on every tick, and what
//! it is made of when a character is near. A game without characters pays nothing.

mod shapes;
mod source;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use godot::prelude::*;
use loam_core::physics::{Role, Shape};

pub use self::shapes::enabled_shapes;
use self::source::{Makeup, Source};
use super::{Collider, Subscription, World};
use crate::convert::ToCore;
use crate::physics;

/// A body within this many metres of a character has its shapes checked on every tick.
const NEAR: f32 = 20.0;
/// Any other is checked once in this many ticks, in case it has grown.
const FAR_INTERVAL: usize = 30;

thread_local! {
    static MIRROR: RefCell<Option<Mirror>> = const { RefCell::new(None) };
    static ARRIVALS: RefCell<Vec<Source>> = const { RefCell::new(Vec::new()) };
}

struct Mirror {
    reflections: BTreeMap<InstanceId, Reflection>,
    ticks: usize,
    _node_added: Subscription,
}

struct Reflection {
    source: Source,
    world: World,
    makeup: Makeup,
    stretch: Affine3A,
    reach: f32,
    collider: Option<Collider>,
    placed: Option<(Affine3A, u32)>,
}

pub fn clear() {
    MIRROR.take();
    ARRIVALS.take();
}

pub fn sync(tree: &Gd<SceneTree>) {
    let characters = physics::character_positions();
    if characters.is_empty() {
        return clear();
    }
    MIRROR.with_borrow_mut(|mirror| {
        let mirror = mirror.get_or_insert_with(|| Mirror::watch(tree));
        for reflection in ARRIVALS.take().into_iter().filter_map(Reflection::new) {
            mirror.reflections.insert(reflection.source.id(), reflection);
        }
        mirror.reflections.retain(|_, reflection| reflection.source.is_in_tree());
        mirror.ticks += 1;
        for (turn, reflection) in (mirror.ticks..).zip(mirror.reflections.values_mut()) {
            reflection.update(&characters, turn.is_multiple_of(FAR_INTERVAL));
        }
    });
}

fn notice(node: Gd<Node>) {
    ARRIVALS.with_borrow_mut(|arrivals| arrivals.extend(Source::new(node)));
}

impl Mirror {
    fn watch(tree: &Gd<SceneTree>) -> Self {
        let mut open: Vec<Gd<Node>> = tree.get_root().map(Gd::upcast).into_iter().collect();
        while let Some(node) = open.pop() {
            open.extend(node.get_children_ex().include_internal(true).done().iter_shared());
            notice(node);
        }
        let node_added = Subscription::new(tree, "node_added", |arguments| notice(arguments[0].to()));
        Self { reflections: BTreeMap::new(), ticks: 0, _node_added: node_added }
    }
}

impl Reflection {
    fn new(source: Source) -> Option<Self> {
        let world = source.is_in_tree().then(|| World::of(source.node()))??;
        let (makeup, stretch) = (Makeup::default(), Affine3A::IDENTITY);
        Some(Self { source, world, makeup, stretch, reach: 0.0, collider: None, placed: None })
    }

    fn update(&mut self, characters: &[Vec3], is_due: bool) {
        let transform = self.source.node().get_global_transform().to_core();
        let is_near = |character: &Vec3| character.distance(transform.translation.into()) < self.reach + NEAR;
        if is_due || self.collider.is_none() || characters.iter().any(is_near) {
            let stretch = Shape::stretch_of(transform);
            if self.makeup.refresh(&self.source) || !stretch.abs_diff_eq(self.stretch, 1e-4) {
                self.rebuild(stretch);
            }
        }
        let place = (transform, self.source.layer());
        if let Some(collider) = self.collider.as_ref().filter(|_| self.placed != Some(place)) {
            collider.place(place.0, place.1);
            self.placed = Some(place);
        }
    }

    fn rebuild(&mut self, stretch: Affine3A) {
        let solids = self.makeup.solids(&self.source);
        let shape = Shape::new(solids.iter().map(|(offset, solid)| (stretch * *offset, solid)));
        (self.stretch, self.reach, self.placed) = (stretch, shape.reach(), None);
        self.collider =
            (!solids.is_empty()).then(|| Collider::new(&self.world, Arc::new(shape), Role::Obstacle));
    }
}
