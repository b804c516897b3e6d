//! Rigid props, in rapier's pipeline. That is given only the parts of the level that a prop is near, since the land is endless.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use rapier3d::prelude::*;
use rustc_hash::FxHashMap;

use super::spec::RigidSpec;
use crate::base::Store;
use crate::collision::{CollisionWorld, Kinds, QueryFilter, Shape};
use crate::geometry::split;
use crate::movement::SlideCollision;
use crate::net::{Id, STEP, STEPS_A_TICK, TICK};
use crate::sim::Simulation;

/// The level is copied this many metres beyond where a prop can get to in a tick.
const MARGIN: f32 = 1.0;

/// What no prop is near is dropped once in this many ticks.
const SWEEP_TICKS: u32 = 200;

/// In metres a second. It keeps a prop within the ground that is prepared round it.
const MAX_SPEED: f32 = 55.0;

/// A prop that has fallen this many metres below where it began is removed.
const ABYSS: f32 = 2000.0;

struct Prop {
    handle: RigidBodyHandle,
    /// The scale of its node.
    stretch: Affine3A,
    reach: f32,
    mask: u32,
    lowest: f32,
}

/// A part's shape, by its address, and the bits of its pose. The shape is kept alive meanwhile.
type PartKey = (usize, [u32; 3], [u32; 4]);

pub(super) struct RigidBodies {
    world: PhysicsWorld,
    props: Store<Prop>,
    level: FxHashMap<PartKey, (ColliderHandle, SharedShape)>,
    ticks_to_sweep: u32,
}

impl RigidBodies {
    pub fn new(gravity: f32) -> Self {
        let mut world = PhysicsWorld::new();
        (world.gravity, world.integration_parameters.dt) = (Vec3::NEG_Y * gravity, STEP);
        Self { world, props: Store::default(), level: FxHashMap::default(), ticks_to_sweep: 0 }
    }

    pub fn add(&mut self, id: Id, spec: &RigidSpec, sim: &Simulation) {
        let Some((node, (pose, _))) = sim.graph.node(id).and_then(|it| Some((it, split(it.transform)?)))
        else {
            return;
        };
        let shape = Shape::new(node.solids.iter().map(|(offset, solid)| (*offset, solid)));
        let body = RigidBodyBuilder::dynamic()
            .pose(pose)
            .gravity_scale(spec.gravity_scale)
            .linear_damping(spec.linear_damp)
            .angular_damping(spec.angular_damp)
            .locked_axes(LockedAxes::from_bits_truncate(spec.locked_axes))
            .user_data(id.into())
            .ccd_enabled(true);
        let (handle, volume) = (
            self.world.insert_body(body),
            shape.parts.iter().map(|it| it.shape.mass_properties(1.0).mass()).sum::<f32>(),
        );
        let [layer, mask] = [node.layer, node.mask].map(Group::from_bits_retain);
        for part in &shape.parts {
            let collider = ColliderBuilder::new(part.shape.clone())
                .position(part.pose)
                .density(spec.mass / volume.max(1.0e-6))
                .friction(spec.friction)
                .friction_combine_rule(CoefficientCombineRule::Min)
                .restitution(spec.bounce)
                .restitution_combine_rule(CoefficientCombineRule::Max)
                .collision_groups(InteractionGroups::new(layer, mask, InteractionTestMode::Or));
            self.world.insert_collider(collider, Some(handle));
        }
        let (stretch, lowest) = (Shape::stretch_of(node.transform), pose.translation.y - ABYSS);
        self.props.insert(id, Prop { handle, stretch, reach: shape.reach(), mask: node.mask, lowest });
        self.note_level_change();
    }

    /// For any node that goes. An obstacle's going changes the level.
    pub fn remove(&mut self, id: Id, is_obstacle: bool) {
        self.props.remove(id).map(|it| self.world.remove_body(it.handle));
        is_obstacle.then(|| self.note_level_change());
    }

    pub fn note_level_change(&mut self) {
        self.ticks_to_sweep = 0;
    }

    fn body(&mut self, id: Id) -> Option<&mut RigidBody> {
        self.world.bodies.get_mut(self.props.get(id)?.handle)
    }

    pub fn put(&mut self, id: Id, transform: Affine3A) -> Option<()> {
        let body = self.body(id)?;
        body.set_position(split(transform)?.0, true);
        body.set_vels(RigidBodyVelocity::zero(), true);
        self.note_level_change();
        Some(())
    }

    /// `impulse` is given its mass and its velocity.
    pub fn throw(&mut self, id: Id, point: Vec3, impulse: impl FnOnce((f32, Vec3)) -> Vec3) -> Option<()> {
        self.body(id)
            .map(|body| body.apply_impulse_at_point(impulse((body.mass(), body.linvel())), point, true))
    }

    /// For a character that has run into something for `delta` seconds.
    pub fn push(&mut self, collision: &SlideCollision, force: f32, delta: f32) {
        if let Some(body) = self.body(collision.owner) {
            body.apply_impulse(collision.impulse(body.mass(), body.linvel(), force, delta), true);
        }
    }

    /// Returns those that have fallen out of the world.
    pub fn step(&mut self, sim: &mut Simulation) -> Vec<Id> {
        if self.props.is_empty() {
            return Vec::new();
        }
        for character in sim.entities.characters.values() {
            character
                .actor
                .outcome
                .collisions
                .iter()
                .for_each(|it| self.push(it, character.push_force, TICK as f32));
        }
        self.copy_level(sim.collision_mut(0));
        let awake =
            |this: &Self| this.world.active_bodies().map(|it| it.1.user_data as Id).collect::<Vec<_>>();
        let mut moved = awake(self);
        (0..STEPS_A_TICK).for_each(|_| self.world.step());
        moved.extend(awake(self));
        moved.sort_unstable();
        moved.dedup();
        moved.retain(|&id| {
            let Some(prop) = self.props.get(id) else { return false };
            let body = &mut self.world.bodies[prop.handle];
            (body.linvel().length() > MAX_SPEED)
                .then(|| body.set_linvel(body.linvel().clamp_length_max(MAX_SPEED), true));
            let Pose { rotation, translation, .. } = *body.position();
            sim.set_transform(id, Affine3A::from_rotation_translation(rotation, translation) * prop.stretch);
            translation.y < prop.lowest
        });
        moved
    }

    fn copy_level(&mut self, collision: &mut CollisionWorld) {
        let is_sweep = self.ticks_to_sweep == 0;
        self.ticks_to_sweep = self.ticks_to_sweep.checked_sub(1).unwrap_or(SWEEP_TICKS);
        let mut unwanted = if is_sweep { std::mem::take(&mut self.level) } else { FxHashMap::default() };
        for prop in self.props.values() {
            let body = &self.world.bodies[prop.handle];
            if body.is_sleeping() && !is_sweep {
                continue;
            }
            let (centre, reach) =
                (body.translation(), prop.reach + MARGIN + body.linvel().length() * TICK as f32);
            collision.prepare_ground(centre);
            let filter = QueryFilter::new(prop.mask, Kinds::PREPARED_LAND | Kinds::STATIC);
            collision.parts_in(
                Vec3::ZERO,
                Aabb::from_half_extents(centre, Vec3::splat(reach)),
                filter,
                |found| {
                    let (part, Pose { rotation, translation, .. }) = (found.part, found.pose);
                    let key = (
                        Arc::as_ptr(&part.shape.0).addr(),
                        translation.to_array().map(f32::to_bits),
                        rotation.to_array().map(f32::to_bits),
                    );
                    let insert = || {
                        let collider =
                            ColliderBuilder::new(part.solid_shape()).position(found.pose).friction(1.0);
                        (self.world.insert_collider(collider, None), part.shape.clone())
                    };
                    self.level.entry(key).or_insert_with(|| unwanted.remove(&key).unwrap_or_else(insert));
                },
            );
        }
        unwanted.into_values().for_each(|it| _ = self.world.remove_collider(it.0));
    }
}
