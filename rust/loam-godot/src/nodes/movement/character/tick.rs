//! A character's part of the tick: from the node into its actor, and back.

use glam::{Vec2, Vec3, Vec3Swizzles};
use godot::classes::RigidBody3D;
use godot::classes::character_body_3d::MotionMode;
use godot::prelude::*;
use loam_core::gameplay::ai::turn_to_face;
use loam_core::movement::{PRECISE_RANGE, SlideCollision};
use loam_core::navigation::{Actor, Order, Tuning};

use super::LoamCharacter3D;
use crate::nodes::combat::is_dead;
use crate::nodes::movement::{Backend, Tick};
use crate::nodes::navigation::LoamSteering;
use crate::support::convert::{ToCore, ToEngine, node_of};
use crate::support::{Live, Server, World};

/// What to do to the node, once nothing is borrowed.
pub struct Move {
    velocity: Vector3,
    position: Option<Vector3>,
    basis: Option<Basis>,
    is_for_engine: bool,
    pub has_arrived: bool,
    /// Whether it stands on a rigid body.
    pub is_riding: bool,
}

impl LoamCharacter3D {
    /// It sits the tick out if its transform is not finite.
    pub(in crate::nodes::movement) fn read(&mut self, live: &Live<Self>, server: &Server, tick: &mut Tick) {
        let transform = live.get_global_transform();
        let is_new = std::mem::replace(&mut self.seen, transform.is_finite().then_some(transform)).is_none();
        if self.seen.is_none() {
            return;
        }
        self.refresh_shape(live, server, transform.basis);
        let Actor { params, agent, outcome, jump, .. } = &mut self.actor;
        let feet = transform.origin.to_core() + self.shape_cache.to_feet;
        // A turned parent rounds the position that was written, and that is no move.
        if is_new || feet.distance(agent.body.feet) > 2e-4 + 1e-6 * feet.length() {
            agent.body.displace(feet);
            outcome.touched = true;
        }
        self.start = agent.body.feet;
        if feet.abs().max_element() > PRECISE_RANGE && !std::mem::replace(&mut self.has_strayed, true) {
            godot_warn!(
                "LoamCharacter3D {}: it is more than {PRECISE_RANGE} m from the origin, where positions are too coarse for it to move smoothly.",
                live.to_gd().get_path()
            );
        }
        // The list is costly to get, and matters only to a body that has met something.
        if outcome.touched || !params.body.exceptions.is_empty() {
            let bodies = live.to_gd().get_collision_exceptions().upcast_any_array();
            params.body.exceptions =
                bodies.iter_shared().filter_map(|body| Some(body.object_id()?.to_core())).collect();
        }

        let is_active = live.can_process();
        params.body.floating = live.get_motion_mode() == i64::from(MotionMode::FLOATING.ord());
        (params.body.floor_max_angle, params.body.mask) =
            (live.get_floor_max_angle() as f32, live.get_collision_mask() as u32);
        (params.body.max_step_height, params.body.jump_height) = (self.max_step_height, self.jump_height);
        params.body.gravity = tick.gravity;
        params.layer =
            if is_active && !self.shape_cache.is_ghost() { live.get_collision_layer() as u32 } else { 0 };
        params.rate = f32::from(is_active && self.placement.is_none())
            * if self.follow_clock { tick.rate } else { 1.0 };
        params.origin_height = -self.shape_cache.to_feet.y;
        let has_order = *agent.steering.order() != Order::Free;
        params.tuning = self.steering.as_mut().map(LoamSteering::tuning).or(has_order.then(Tuning::default));
        params.flock =
            self.steering.as_ref().map_or(0, |steering| steering.instance_id_unchecked().to_core());
        agent.steering.free_velocity = self.desired_velocity.to_core();
        if let Some(command) = &self.command {
            (params.tuning, agent.steering.free_velocity) =
                (Some(command.tune(params.tuning.unwrap_or_default())), Vec3::ZERO);
        }
        if is_dead(live.id()) {
            // It keeps its orders, in case it is raised.
            (params.tuning, agent.steering.free_velocity, *jump) = (None, Vec3::ZERO, false);
        }
        if self.face_travel && params.tuning.is_some() {
            agent.steering.face(-transform.basis.col_c().to_core().xz());
        }
        tick.targets.extend(agent.steering.order().tracked());
        tick.regions.extend([feet]);
        let backend = Some(Backend::ALL[self.backend as usize])
            .filter(|it| *it != Backend::Project)
            .unwrap_or(tick.backend);
        self.actor.is_moved_elsewhere = backend == Backend::Godot;
    }

    /// Brings its character shape up to date with its shape.
    pub(super) fn refresh_shape(&mut self, live: &Live<Self>, server: &Server, basis: Basis) {
        let (had_feet, is_reshaped) =
            (self.shape_cache.to_feet, self.shape_cache.shapes.refresh(live, server));
        if let Some(shape) = self.shape_cache.refresh(is_reshaped, basis) {
            self.actor.params.body.shape = shape;
        }
        self.actor.agent.body.feet += self.shape_cache.to_feet - had_feet;
    }

    pub(in crate::nodes::movement) fn actor_in(&mut self, world: &World) -> Option<&mut Actor> {
        (self.world.as_ref() == Some(world) && self.seen.is_some()).then_some(&mut self.actor)
    }

    /// Pushes what it ran into, and says what is left to do.
    pub(in crate::nodes::movement) fn conclude(&mut self, tick: &Tick) -> Option<Move> {
        let is_riding = self.find_footing();
        let seen = self.seen.as_ref()?;
        let Actor { params, agent, outcome, is_moved_elsewhere, turn, .. } = &mut self.actor;
        outcome.collisions.iter().for_each(|collision| push(*collision, self.push_force, params.rate, tick));
        let mut velocity = outcome.velocity * params.rate;
        if let Some(placement) = self.placement.take() {
            agent.body.set_momentum([placement.velocity.with_x(0.0).with_z(0.0), Vec3::ZERO]);
            agent.body.report_step(placement.feet, placement.is_grounded, false);
            velocity = placement.velocity;
        }
        let mut turn = *turn;
        if let Some(point) = self.command.and_then(|command| command.face) {
            let speed =
                self.steering.as_mut().map_or(0.0, |steering| LoamSteering::tuning(steering).turn_speed);
            let (forward, offset) = (-seen.basis.col_c().to_core(), point - agent.body.feet);
            turn += turn_to_face(forward, offset, speed, tick.delta * params.rate);
        } else if self.face_travel && params.tuning.is_some() {
            let facing = (-seen.basis.col_c().to_core().xz()).normalize_or(Vec2::NEG_Y);
            // `Vec2::angle_to` is too rough near zero.
            turn += agent.steering.heading().perp_dot(facing).atan2(agent.steering.heading().dot(facing));
        }
        Some(Move {
            velocity: velocity.to_engine(),
            position: (agent.body.feet != self.start)
                .then(|| (agent.body.feet - self.shape_cache.to_feet).to_engine()),
            basis: (turn.abs() > 1e-5).then(|| seen.basis.rotated(Vector3::UP, turn)),
            is_for_engine: *is_moved_elsewhere && params.rate > 0.0,
            has_arrived: agent.steering.take_arrival() && self.command.is_none(),
            is_riding,
        })
    }

    /// A script that hears of one character's move may have freed another, or taken it out of the tree.
    pub(in crate::nodes::movement) fn write(this: &mut Gd<Self>, planned: &Move, tick: &Tick) {
        let Some(live) = Live::new(this).filter(Live::is_inside_tree) else { return };
        live.set_velocity(planned.velocity);
        match (planned.basis, planned.position) {
            (Some(basis), position) => {
                let origin = position.unwrap_or_else(|| live.get_global_transform().origin);
                live.set_global_transform(Transform3D::new(basis, origin));
            }
            (None, Some(position)) => live.set_global_position(position),
            (None, None) => {}
        }
        if planned.is_for_engine && this.is_instance_valid() && this.is_inside_tree() {
            Self::move_by_engine(this, tick);
        }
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
            let collision =
                SlideCollision { owner: hit.get_collider_id(), direction, speed: wanted.dot(direction) };
            push(collision, this.bind().push_force, 1.0, tick);
        }
        let (origin, grounded, hit_ceiling): (Vec3, _, _) =
            (this.get_global_position().to_core(), this.is_on_floor(), this.is_on_ceiling());
        let this = &mut *this.bind_mut();
        this.actor.agent.body.report_step(origin + this.shape_cache.to_feet, grounded, hit_ceiling);
    }
}

fn push(collision: SlideCollision, force: f32, rate: f32, tick: &Tick) {
    let Some(mut body) = node_of::<RigidBody3D>(collision.owner) else { return };
    let collision = SlideCollision { speed: collision.speed * rate, ..collision };
    let impulse = collision.impulse(body.get_mass(), body.get_linear_velocity().to_core(), force, tick.delta);
    if impulse != Vec3::ZERO {
        body.apply_central_impulse(impulse.to_engine());
    }
}
