//! Keeps the land under Godot's own moving bodies. They are watched only while there is a terrain.
//!
//! Each has patches built as far as it can go in a tick. A fast rigid body gets the engine's continuous collision detection. One
//! that passes through the land all the same, as after a sudden force, is put back where it met it. One on ground that is
//! edited is woken, and is lifted if that buries it.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Affine3A, IVec3, Vec2, Vec3, Vec3Swizzles};
use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::classes::{CharacterBody3D, PhysicalBone3D, PhysicsBody3D, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::collision::Land;
use loam_core::terrain::{Landscape, Request};

use super::{LoamTerrain3D, land_in, solidify};
use crate::support::convert::{ToCore, ToEngine};
use crate::support::shapes::{BodyShapes, to_solid};
use crate::support::teleport::teleport;
use crate::support::{Arrivals, NodeList, World, ptrcall, runtime};

/// How far beyond its shapes the land is solid round a rigid body, in metres. It covers a vehicle's wheels.
const RIGID_MARGIN: f32 = 3.0;

/// The same for a character, whose script may change its velocity just before it moves.
const CHARACTER_MARGIN: f32 = 8.0;

/// A body's shapes are checked once in this many ticks.
const MEASURE_INTERVAL: u64 = 30;

/// Edited ground is looked for in a body at every metre, in at most this many steps along each axis.
const MAX_PROBE_STEPS: f32 = 16.0;

struct MovingBodies {
    arrivals: Arrivals<PhysicsBody3D>,
    bodies: BTreeMap<InstanceId, MovingBody>,
    ticks: u64,
    /// Each terrain as the bodies last had it.
    known: Vec<(EntityId, Arc<Landscape>)>,
}

/// Ground that has been edited: its layers, what it was and is, and the corners of the areas that differ.
struct Upheaval(u32, [Arc<Landscape>; 2], Vec<[Vec2; 2]>);

/// The point in a tick, which decides who has just moved and who is about to.
#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    BeforeScripts,
    BeforeStep,
}

struct MovingBody {
    node: Gd<PhysicsBody3D>,
    rid: Rid,
    world: World,
    character: Option<Gd<CharacterBody3D>>,
    shapes: BodyShapes,
    size: Option<Size>,
    /// Its middle when it was last seen, and where its way has been checked to, if that is not there.
    seen: Option<Vec3>,
    checked: Option<Vec3>,
    /// What it had before the last step.
    speed: f32,
    /// Whether Loam has turned on its continuous collision detection.
    is_swept: bool,
}

#[derive(Clone, Copy)]
struct Size {
    /// That of its first shape, in its own space.
    middle: Vec3,
    /// From there to the farthest corner of any shape, and half the width of its thinnest, in metres.
    reach: f32,
    thickness: f32,
    /// The corners of a box round all its shapes, in its own space.
    bounds: [Vec3; 2],
}

/// How to put back a body that has passed through the land.
struct Rescue {
    node: Gd<PhysicsBody3D>,
    offset: Vec3,
    velocity: Vec3,
}

pub fn hold(tree: &Gd<SceneTree>, phase: Phase, delta: f32) {
    if NodeList::<LoamTerrain3D>::is_empty() {
        return drop(runtime::take::<Option<MovingBodies>>());
    }
    let new = || MovingBodies {
        arrivals: Arrivals::watch(tree),
        bodies: BTreeMap::new(),
        ticks: 0,
        known: Vec::new(),
    };
    let mut moving = runtime::take::<Option<MovingBodies>>().unwrap_or_else(new);
    for node in moving.arrivals.take() {
        moving.bodies.remove(&node.instance_id());
        moving.bodies.extend(MovingBody::of(&node).map(|body| (node.instance_id(), body)));
    }
    moving.ticks += u64::from(phase == Phase::BeforeStep);
    let (mut turn, mut rescues) = (moving.ticks, Vec::new());
    let mut worlds: Vec<(World, Land, Vec<Request>, Vec<Upheaval>)> = Vec::new();
    moving.bodies.retain(|id, body| {
        let Some(transform) = ptrcall::transform(id.to_core()) else { return false };
        let index = worlds.iter().position(|it| it.0 == body.world).unwrap_or_else(|| {
            let land = land_in(&body.world);
            let upheavals = upheavals(&moving.known, &land);
            worlds.push((body.world.clone(), land, Vec::new(), upheavals));
            worlds.len() - 1
        });
        let ((_, land, requests, upheavals), transform) = (&mut worlds[index], transform.to_core());
        turn += 1;
        if land.is_empty() || !transform.is_finite() {
            return true;
        }
        if body.size.is_none() || (phase == Phase::BeforeStep && turn.is_multiple_of(MEASURE_INTERVAL)) {
            body.measure(transform);
        }
        let mut middle = transform.transform_point3(body.size.map_or(Vec3::ZERO, |size| size.middle));
        let lift = upheavals.iter().find_map(|it| body.follow(it, transform));
        if let Some(rescue) = lift.or_else(|| body.check_move(middle, land, phase, delta)) {
            middle += rescue.offset;
            rescues.push(rescue);
        }

        if phase == Phase::BeforeStep || body.character.is_some() {
            requests.push(body.prepare(middle, delta));
        }
        true
    });
    moving.known = worlds.iter().flat_map(|it| &it.1.terrains).map(|it| (it.0, it.2.clone())).collect();
    runtime::replace(Some(moving));
    worlds.iter().for_each(|(world, _, requests, _)| solidify(world, requests));
    // Last, since a script may hear of a move.
    rescues.into_iter().filter(|rescue| rescue.node.is_instance_valid()).for_each(Rescue::apply);
}

/// A ball that roughly fills each of a world's bodies.
pub(super) fn balls_in(world: &World, mut add: impl FnMut(Vec3, f32)) {
    runtime::read(|moving: &Option<MovingBodies>| {
        let bodies = moving.iter().flat_map(|it| it.bodies.values()).filter(|it| it.world == *world);
        for (middle, Size { bounds: [low, high], .. }) in bodies.filter_map(|it| it.seen.zip(it.size)) {
            let half = (high - low) / 2.0;
            let radius = half.x.midpoint(half.z);
            add(middle - Vec3::Y * (half.y - radius).max(0.0), radius);
        }
    });
}

fn upheavals(known: &[(EntityId, Arc<Landscape>)], land: &Land) -> Vec<Upheaval> {
    let of = |(owner, layer, now): &(EntityId, u32, Arc<Landscape>)| {
        let (_, before) = known.iter().find(|it| it.0 == *owner && !Arc::ptr_eq(&it.1, now))?;
        Some(Upheaval(*layer, [before.clone(), now.clone()], now.changes_from(before)?))
    };
    land.terrains.iter().filter_map(of).collect()
}

impl MovingBody {
    fn of(node: &Gd<PhysicsBody3D>) -> Option<Self> {
        // The land is solid round Loam's own characters anyway.
        runtime::simulation(|sim| !sim.entities.characters.contains(node.instance_id().to_core()))
            .then_some(())?;
        let character = match_class! { node.clone(),
            character @ CharacterBody3D => Some(character),
            _ @ RigidBody3D => None,
            _ @ PhysicalBone3D => None,
            _ => return None,
        };
        let (node, rid, world, shapes) =
            (node.clone(), node.get_rid(), World::of(node)?, BodyShapes::default());
        Some(Self {
            node,
            rid,
            world,
            character,
            shapes,
            size: None,
            seen: None,
            checked: None,
            speed: 0.0,
            is_swept: false,
        })
    }

    fn measure(&mut self, transform: Affine3A) {
        if !self.shapes.refresh(self.node.instance_id_unchecked().to_core()) {
            return;
        }
        let extent = |(place, shape): &(Transform3D, Gd<_>)| {
            let ([half, middle], place) = (to_solid(Gd::clone(shape))?.1.extent()?, place.to_core());
            Some((
                place.transform_point3(middle),
                half * (transform * place).to_scale_rotation_translation().0.abs(),
                place.matrix3.abs() * half,
            ))
        };
        let extents: Vec<_> = self.shapes.enabled().iter().filter_map(extent).collect();
        (self.seen, self.checked) = (None, None);
        self.size = extents.first().map(|&(middle, ..)| {
            let reaches = extents
                .iter()
                .map(|(other, half, _)| transform.transform_vector3(other - middle).length() + half.length());
            let thickness = extents.iter().map(|(_, half, _)| half.min_element()).fold(f32::MAX, f32::min);
            let widen = |[low, high]: [Vec3; 2], (at, _, half): &(Vec3, Vec3, Vec3)| {
                [low.min(at - half), high.max(at + half)]
            };
            Size {
                middle,
                reach: reaches.fold(0.0, f32::max),
                thickness,
                bounds: extents.iter().fold([middle; 2], widen),
            }
        });
    }

    /// A node hears of an impulse only after the next step.
    fn velocity(&self) -> Vec3 {
        let of_rigid =
            || PhysicsServer3D::singleton().body_get_state(self.rid, BodyState::LINEAR_VELOCITY).try_to();
        let velocity = self.character.as_ref().map_or_else(of_rigid, |it| Ok(it.get_velocity()));
        Some(velocity.unwrap_or_default().to_core()).filter(|it| it.is_finite()).unwrap_or_default()
    }

    fn prepare(&mut self, middle: Vec3, delta: f32) -> Request {
        let (travel, size) = (self.velocity() * delta, self.size);
        let is_fast = self.character.is_none() && size.is_some_and(|it| travel.length() > it.thickness / 2.0);
        self.set_swept(is_fast);
        self.speed = travel.length() / delta;
        let margin = if self.character.is_some() { CHARACTER_MARGIN } else { RIGID_MARGIN };
        // A move that meets the ground may carry on to either side.
        let radius = size.map_or(0.0, |it| it.reach) + margin + travel.length().min(CHARACTER_MARGIN);
        Request { from: middle.xz(), to: (middle + travel).xz(), radius }
    }

    fn set_swept(&mut self, is_swept: bool) {
        if std::mem::replace(&mut self.is_swept, is_swept) != is_swept && self.node.is_instance_valid() {
            let own = self
                .node
                .clone()
                .try_cast::<RigidBody3D>()
                .is_ok_and(|it| it.is_using_continuous_collision_detection());
            PhysicsServer3D::singleton()
                .body_set_enable_continuous_collision_detection(self.rid, is_swept || own);
        }
    }

    fn is_dynamic(&self) -> bool {
        PhysicsServer3D::singleton().body_get_mode(self.rid).ord() >= BodyMode::RIGID.ord()
    }

    /// Wakes it if the ground near it has changed, and says how to lift it if that has risen into it.
    fn follow(&mut self, Upheaval(layer, lands, areas): &Upheaval, transform: Affine3A) -> Option<Rescue> {
        let middle = transform.transform_point3(self.size?.middle);
        let (size, at) = (self.size?, middle.xz());
        areas.iter().find(|[low, high]| at.distance(at.clamp(*low, *high)) <= size.reach)?;
        (self.node.get_collision_mask() & layer != 0 && (self.character.is_some() || self.is_dynamic()))
            .then_some(())?;
        if self.character.is_none() {
            PhysicsServer3D::singleton().body_set_state(self.rid, BodyState::SLEEPING, &false.to_variant());
        }
        let heights =
            |at: Vec3| lands.each_ref().map(|it| it.height_at(at.x.into(), at.z.into()).unwrap_or(f32::NAN));
        (middle.y > heights(middle)[0]).then_some(())?;
        let [low, high] = size.bounds;
        let steps = ((high - low) * transform.to_scale_rotation_translation().0.abs())
            .ceil()
            .clamp(Vec3::ONE, Vec3::splat(MAX_PROBE_STEPS));
        let n = steps.as_ivec3() + 1;
        let shares = (0..n.element_product())
            .map(|i| IVec3::new(i % n.x, i / n.x % n.y, i / (n.x * n.y)).as_vec3() / steps);
        // The engine pushes it out of a shallow overlap.
        let rise = |point: Vec3| {
            let [before, now] = heights(point);
            (now - before.max(point.y) > size.thickness / 2.0).then_some(now - before)
        };
        let rises = shares.filter_map(|share| rise(transform.transform_point3(low + (high - low) * share)));
        rises.reduce(f32::max).map(|rise| {
            let offset = Vec3::Y * rise;
            (self.seen, self.checked) = (Some(middle + offset), None);
            Rescue { node: self.node.clone(), offset, velocity: self.velocity() }
        })
    }

    /// Whether it has come this far by its velocity. Any other move is a script's, which may put a body where it likes.
    fn is_own_move(&self, step: Vec3, size: Size, phase: Phase, delta: f32) -> bool {
        let length = step.length();
        match &self.character {
            Some(it) => it.get_position_delta().to_core().distance(step) < 0.01 * length,
            None if phase == Phase::BeforeStep => false,
            None => {
                let explains = |speed: f32| length < 2.0 * delta * speed + size.reach;
                explains(self.speed) || explains(self.velocity().length())
            }
        }
    }

    /// Looks along its way each time that it has gone far enough to have passed through something.
    fn check_move(&mut self, middle: Vec3, land: &Land, phase: Phase, delta: f32) -> Option<Rescue> {
        let (last, size) = self.seen.replace(middle).zip(self.size).filter(|(last, _)| *last != middle)?;
        let is_character = self.character.is_some();
        // The engine sweeps a character, over all the land that was solid.
        let is_doubtful = !is_character || last.distance(middle) > CHARACTER_MARGIN / 2.0;
        if !is_doubtful || !self.is_own_move(middle - last, size, phase, delta) {
            self.checked = None;
            return None;
        }
        let from = *self.checked.get_or_insert(last);
        self.checked.take_if(|_| from.distance(middle) > size.thickness / 2.0)?;
        let hit = land
            .intersect_ray(from, middle, self.node.get_collision_mask(), false)
            .filter(|hit| hit.normal.y > -0.1)?;
        (is_character || self.is_dynamic()).then(|| {
            let (place, velocity) = (
                hit.point + hit.normal * if is_character { size.reach } else { size.thickness },
                self.velocity(),
            );
            self.seen = Some(place);
            let velocity = velocity - hit.normal * velocity.dot(hit.normal).min(0.0);
            Rescue { node: self.node.clone(), offset: place - middle, velocity }
        })
    }
}

impl Drop for MovingBody {
    fn drop(&mut self) {
        self.set_swept(false);
    }
}

impl Rescue {
    fn apply(self) {
        let (place, velocity) =
            (self.node.get_global_transform().translated(self.offset.to_engine()), self.velocity.to_engine());
        match_class! { self.node,
            mut character @ CharacterBody3D => {
                character.set_velocity(velocity);
                teleport(character, |it| it.set_global_transform(place));
            },
            mut body => {
                let mut server = PhysicsServer3D::singleton();
                server.body_set_state(body.get_rid(), BodyState::TRANSFORM, &place.to_variant());
                body.set("linear_velocity", &velocity.to_variant());
                body.set_global_transform(place);
            },
        }
    }
}
