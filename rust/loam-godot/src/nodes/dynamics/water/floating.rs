//! Every rigid body's turn in the pools, rivers and lakes of its world. They are watched only while there is some water.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine3A, Vec3, Vec3Swizzles};
use godot::classes::RigidBody3D;
use godot::prelude::*;
use loam_core::collision::{Hull, Shape};
use loam_core::dynamics::{Liquid, Pool};
use loam_core::terrain::Landscape;

use super::LoamWater3D;
use crate::nodes::dynamics::Bodies;
use crate::nodes::dynamics::bodies::hull_of;
use crate::nodes::terrain;
use crate::support::convert::ToCore;
use crate::support::shapes::BodyShapes;
use crate::support::{Arrivals, NodeList, Tick, World, ptrcall, runtime};

/// The shapes of a dry or sleeping body are checked once in this many ticks.
const DRY_INTERVAL: u64 = 30;

/// A force keeps a body awake, so one that has been slower than this, in metres a second, for this many seconds is put to sleep.
const REST_SPEED: f32 = 0.01;
const REST_SECONDS: f32 = 1.0;

/// One that was woken at once is left awake until it has gone this fast.
const STIR_SPEED: f32 = 0.5;

struct Floaters {
    arrivals: Arrivals<RigidBody3D>,
    floaters: BTreeMap<InstanceId, Floater>,
    /// Where each world's characters were on the last tick.
    characters: Vec<Vec<Vec3>>,
}

/// All the water of one world.
struct Waters {
    world: World,
    pools: Vec<(Pool, Liquid, u32, Gd<LoamWater3D>)>,
    lakes: Option<(Arc<Landscape>, Liquid)>,
}

struct Floater {
    node: Gd<RigidBody3D>,
    world: Option<World>,
    shapes: BodyShapes,
    stretch: Affine3A,
    hull: Hull,
    /// The surface and the liquid that it was last in.
    bath: Option<(f32, Liquid)>,
    /// In seconds. It is negative for one that something keeps awake.
    rest: f32,
    is_new: bool,
}

pub fn tick(tree: &Gd<SceneTree>, bodies: &mut Bodies, tick: &Tick) {
    let mut waters: Vec<_> = World::all().into_iter().filter_map(Waters::of).collect();
    let is_dry = waters.is_empty();
    let new =
        || Floaters { arrivals: Arrivals::watch(tree), floaters: BTreeMap::new(), characters: Vec::new() };
    let Some(mut all) = runtime::take::<Option<Floaters>>().or_else(|| (!is_dry).then(new)) else { return };
    all.floaters.extend(all.arrivals.take().map(|node| (node.instance_id(), Floater::new(node))));
    let mut turn = tree.get_frame() as u64;
    all.floaters.retain(|id, floater| {
        turn += 1;
        let Some(transform) = ptrcall::transform(id.to_core()) else { return false };
        let waters = waters.iter_mut().find(|it| Some(&it.world) == floater.world.as_ref());
        floater.float(transform.to_core(), waters, bodies, (turn.is_multiple_of(DRY_INTERVAL), tick));
        true
    });
    all.characters.resize(waters.len(), Vec::new());
    waters.iter_mut().zip(&mut all.characters).for_each(|(waters, before)| waters.wade(before, tick.delta));
    // The last tick of a set of floaters wakes those whose water has gone.
    runtime::replace((!is_dry).then_some(all));
}

/// Shows each world's water to the characters that can swim, and to pathfinding.
pub fn publish() {
    if runtime::simulation(|sim| !(sim.entities.characters.is_empty() && sim.entities.crowds.is_empty())) {
        for world in World::all() {
            let pools = Waters::of(world.clone())
                .into_iter()
                .flat_map(|it| it.pools)
                .map(|(pool, _, mask, _)| (pool, mask))
                .collect();
            let land = terrain::landscape_in(&world);
            runtime::simulation(|sim| {
                let zones = &mut sim.spaces.get_or_default(world.id()).zones;
                (zones.pools, zones.land) = (pools, land);
            });
        }
    }
}

impl Waters {
    fn of(world: World) -> Option<Self> {
        let pools = |node: &Gd<LoamWater3D>| {
            let (water, mask) = (node.bind(), node.get_collision_mask());
            let pools = node.can_process().then(|| water.pools())?;
            Some(pools.into_iter().map(|pool| (pool, water.liquid(), mask, node.clone())).collect::<Vec<_>>())
        };
        let pools = NodeList::<LoamWater3D>::read(&world, pools).concat();
        let lakes =
            terrain::lakes_in(&world).map(|(land, density)| (land, Liquid { density, ..Liquid::default() }));
        (!pools.is_empty() || lakes.is_some()).then_some(Self { world, pools, lakes })
    }

    /// Where they overlap, the highest surface counts.
    fn water_at(&self, centre: Vec3, radius: f32, layer: impl Fn() -> u32) -> Option<(f32, Liquid)> {
        let pools =
            self.pools.iter().filter(|(pool, _, mask, _)| pool.wets(centre, radius) && mask & layer() != 0);
        let lakes = self
            .lakes
            .iter()
            .filter_map(|(land, liquid)| Some((land.water_around(centre, radius)?, *liquid)));
        let baths = pools.map(|(pool, liquid, ..)| (pool.top.y, *liquid));
        lakes
            .map(|(water, liquid)| (water.level, Liquid { current: water.flow.extend(0.0).xzy(), ..liquid }))
            .chain(baths)
            .max_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn splash(&mut self, point: Vec3, reach: f32, radius: f32, depth: f32) {
        if let Some((.., node)) = self.pools.iter_mut().find(|(pool, ..)| pool.wets(point, reach)) {
            node.bind_mut().splash(point, reach, radius, depth);
        }
    }

    fn wade(&mut self, before: &mut Vec<Vec3>, delta: f32) {
        if self.pools.is_empty() {
            return;
        }
        let now = self.world.characters().clone();
        for (feet, travel) in now.iter().zip(&*before).map(|(feet, before)| (*feet, feet.distance(*before))) {
            if (0.1 * delta..30.0 * delta).contains(&travel) {
                self.splash(feet + Vec3::Y * 0.8, 0.8, 0.25, 0.15 * travel);
            }
        }
        *before = now;
    }
}

impl Floater {
    fn new(node: Gd<RigidBody3D>) -> Self {
        let (world, shapes, hull) = (World::of(&node), BodyShapes::default(), Hull::default());
        Self { node, world, shapes, stretch: Affine3A::IDENTITY, hull, bath: None, rest: 0.0, is_new: true }
    }

    fn measure(&mut self, transform: Affine3A) {
        let stretch = Shape::stretch_of(transform);
        if self.shapes.refresh(self.node.instance_id_unchecked().to_core())
            || !stretch.abs_diff_eq(self.stretch, 1e-3)
        {
            (self.stretch, self.hull) = (stretch, hull_of(self.shapes.enabled(), stretch));
        }
    }

    fn float(
        &mut self,
        transform: Affine3A,
        waters: Option<&mut Waters>,
        bodies: &mut Bodies,
        (is_due, &Tick { delta, gravity }): (bool, &Tick),
    ) -> Option<()> {
        let is_new = std::mem::take(&mut self.is_new);
        if is_due || self.hull.reach() == 0.0 {
            self.measure(transform);
        }
        let (middle, reach) =
            (transform.transform_point3(self.hull.middle()), self.hull.half_size().length());
        let bath =
            waters.as_ref().and_then(|it| it.water_at(middle, reach, || self.node.get_collision_layer()));
        let before = std::mem::replace(&mut self.bath, bath);
        if before != bath && before.is_some() {
            self.node.set_sleeping(false);
        }
        let ((surface, liquid), is_pushed) = (bath?, bodies.is_pushed(self.node.instance_id_unchecked()));
        if self.node.is_sleeping() && !is_pushed && before == bath {
            self.rest = 0.0;
            return None;
        }
        self.measure(transform);
        let body = bodies.get(&self.node)?;
        // The engine knows a body's gravity only once it has stepped it.
        if is_new && body.gravity == Vec3::ZERO {
            body.gravity = Vec3::NEG_Y * gravity * self.node.get_gravity_scale();
        }
        let speed = body.velocity.length() + body.spin.length() * reach;
        self.rest = match self.rest {
            _ if speed > STIR_SPEED || is_pushed => 0.0,
            ..0.0 | REST_SECONDS.. => -1.0,
            rest => (rest + delta) * f32::from(speed < REST_SPEED),
        };
        if self.rest >= REST_SECONDS && self.node.is_able_to_sleep() {
            self.node.set_sleeping(true);
            return None;
        }
        let wet = liquid
            .float(body, &self.hull, surface, -body.gravity.y, delta)
            .filter(|wet| wet.waterline > 0.0)?;
        let depth = (0.08 * body.velocity.with_y(0.0).length() - 0.35 * body.velocity.y) * delta;
        waters
            .filter(|_| speed > 2.0 * REST_SPEED)
            .map(|it| it.splash(wet.centre.with_y(surface), reach, 0.6 * wet.waterline.sqrt(), depth))
    }
}
