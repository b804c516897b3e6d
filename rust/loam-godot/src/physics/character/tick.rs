//! A character's part of the tick: from the node into its actor, and back.

use glam::{Vec2, Vec3, Vec3Swizzles};
use godot::classes::RigidBody3D;
use godot::classes::character_body_3d::MotionMode;
use godot::prelude::*;
use loam_core::physics::Bump;
use loam_core::sim::Actor;
use loam_core::steering::{Order, Tuning};

use super::LoamCharacter3D;
use crate::convert::{ToCore, ToEngine};
use crate::physics::{Backend, Tick, node_of};
use crate::runtime::World;
use crate::steering::LoamSteering;

/// What to do to the node, once nothing is borrowed.
struct Move {
    velocity: Vector3,
    position: Option<Vector3>,
    basis: Option<Basis>,
    has_arrived: bool,
}

impl LoamCharacter3D {
    /// False if it cannot move on this tick.
    pub(in crate::physics) fn read(this: &mut Gd<Self>, tick: &mut Tick) -> bool {
        let node = this.clone();
        let transform = node.get_global_transform();
        if !transform.is_finite() {
            return false;
        }
        let this = &mut *this.bind_mut();
        let Actor { kit, agent, outcome, .. } = &mut this.actor;
        let had_feet = this.outfit.to_feet;
        if let Some(figure) = this.outfit.refresh(&node, transform.basis) {
            kit.body.figure = figure;
        }
        let feet = transform.origin.to_core() + this.outfit.to_feet;
        // A turned parent rounds the position that was written, and that is no move.
        let drift = feet.distance(agent.body.feet + (this.outfit.to_feet - had_feet));
        if this.seen.replace(transform).is_none() || drift > 2e-4 + 1e-6 * feet.length() {
            agent.body.displace(feet);
            outcome.touched = true;
        } else {
            agent.body.feet += this.outfit.to_feet - had_feet;
        }
        this.start = agent.body.feet;
        // The list is costly to get, and matters only to a body that has met something.
        if outcome.touched || !kit.body.exceptions.is_empty() {
            let exceptions = node.clone().get_collision_exceptions();
            let bodies = exceptions
                .upcast_any_array()
                .iter_shared()
                .filter_map(|body| body.object_id())
                .collect::<Vec<_>>();
            kit.body.exceptions = bodies.into_iter().map(|id| id.to_i64() as u64).collect();
        }

        let is_active = node.can_process();
        kit.body.floating = node.get_motion_mode() == MotionMode::FLOATING;
        (kit.body.floor_max_angle, kit.body.mask) = (node.get_floor_max_angle(), node.get_collision_mask());
        (kit.body.max_step_height, kit.body.jump_height) = (this.max_step_height, this.jump_height);
        kit.body.gravity = tick.gravity;
        kit.layer = if is_active && !this.outfit.is_ghost() { node.get_collision_layer() } else { 0 };
        kit.rate = f32::from(is_active) * if this.follow_clock { tick.rate } else { 1.0 };
        kit.origin_height = -this.outfit.to_feet.y;
        let has_order = *agent.pilot.order() != Order::Free;
        kit.tuning = this.steering.as_mut().map(LoamSteering::tuning).or(has_order.then(Tuning::default));
        kit.flock =
            this.steering.as_ref().map_or(0, |steering| steering.instance_id_unchecked().to_i64() as u64);
        agent.pilot.free_velocity = this.desired_velocity.to_core();
        if this.face_travel && kit.tuning.is_some() {
            agent.pilot.face(-transform.basis.col_c().to_core().xz());
        }
        tick.marks.extend(agent.pilot.order().mark());
        tick.vicinity.extend([feet]);
        let backend = if this.backend == Backend::Project { tick.backend } else { this.backend };
        this.actor.is_moved_elsewhere = backend == Backend::Godot;
        true
    }

    pub(in crate::physics) fn actor_in(&mut self, world: &World) -> Option<&mut Actor> {
        (self.world.as_ref() == Some(world)).then_some(&mut self.actor)
    }

    pub(in crate::physics) fn write(mut this: Gd<Self>, tick: &Tick) {
        let Some((planned, is_moved_by_engine)) = this.bind_mut().plan_move(tick) else { return };
        this.set_velocity(planned.velocity);
        match (planned.basis, planned.position) {
            (Some(basis), position) => {
                let origin = position.unwrap_or_else(|| this.get_global_position());
                this.set_global_transform(Transform3D::new(basis, origin));
            }
            (None, Some(position)) => this.set_global_position(position),
            (None, None) => {}
        }
        if is_moved_by_engine && this.is_instance_valid() && this.is_inside_tree() {
            Self::move_by_engine(&mut this, tick);
        }
        if planned.has_arrived && this.is_instance_valid() {
            this.signals().arrived().emit();
        }
    }

    /// `None` if a script has teleported it, or taken it out of the tree, since it was read.
    fn plan_move(&mut self, tick: &Tick) -> Option<(Move, bool)> {
        let seen = self.seen?;
        let Actor { kit, agent, outcome, is_moved_elsewhere, .. } = &mut self.actor;
        outcome.bumps.iter().for_each(|bump| push(*bump, self.push_force, kit.rate, tick));
        let mut turn = outcome.turn;
        if self.face_travel && kit.tuning.is_some() {
            let facing = (-seen.basis.col_c().to_core().xz()).normalize_or(Vec2::NEG_Y);
            turn += agent.pilot.heading().angle_to(facing);
        }
        let planned = Move {
            velocity: (outcome.velocity * kit.rate).to_engine(),
            position: (agent.body.feet != self.start)
                .then(|| (agent.body.feet - self.outfit.to_feet).to_engine()),
            basis: (turn.abs() > 1e-5).then(|| seen.basis.rotated(Vector3::UP, turn)),
            has_arrived: agent.pilot.take_news(),
        };
        Some((planned, *is_moved_elsewhere && kit.rate > 0.0))
    }

    fn move_by_engine(this: &mut Gd<Self>, tick: &Tick) {
        let wanted = this.get_velocity().to_core();
        this.move_and_slide();
        if !this.is_instance_valid() || !this.is_inside_tree() {
            return;
        }
        for hit in
            (0..this.get_slide_collision_count()).filter_map(|index| this.clone().get_slide_collision(index))
        {
            let direction = -hit.get_normal().to_core().with_y(0.0).normalize_or_zero();
            let bump = Bump { owner: hit.get_collider_id(), direction, speed: wanted.dot(direction) };
            push(bump, this.bind().push_force, 1.0, tick);
        }
        let (origin, grounded, hit_ceiling): (Vec3, _, _) =
            (this.get_global_position().to_core(), this.is_on_floor(), this.is_on_ceiling());
        let this = &mut *this.bind_mut();
        this.actor.agent.body.report_step(origin + this.outfit.to_feet, grounded, hit_ceiling);
    }
}

fn push(bump: Bump, force: f32, rate: f32, tick: &Tick) {
    let Some(mut body) = node_of::<RigidBody3D>(bump.owner) else { return };
    let bump = Bump { speed: bump.speed * rate, ..bump };
    let impulse = bump.impulse(body.get_mass(), body.get_linear_velocity().to_core(), force, tick.delta);
    if impulse != Vec3::ZERO {
        body.apply_central_impulse(impulse.to_engine());
    }
}
