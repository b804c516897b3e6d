//! A character's part of the tick: from the node into its actor, and back.

use glam::{Vec2, Vec3, Vec3Swizzles};
use godot::classes::RigidBody3D;
use godot::classes::character_body_3d::MotionMode;
use godot::prelude::*;
use loam_core::ai::turn_to_face;
use loam_core::physics::{Bump, PRECISE_RANGE};
use loam_core::sim::Actor;
use loam_core::steering::{Order, Tuning};

use super::LoamCharacter3D;
use crate::combat::is_dead;
use crate::convert::{ToCore, ToEngine, node_of};
use crate::physics::{Backend, Tick};
use crate::runtime::{Live, Server, World};
use crate::steering::LoamSteering;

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
    pub(in crate::physics) fn read(&mut self, live: &Live<Self>, server: &Server, tick: &mut Tick) {
        let transform = live.get_global_transform();
        let is_new = std::mem::replace(&mut self.seen, transform.is_finite().then_some(transform)).is_none();
        if self.seen.is_none() {
            return;
        }
        self.dress(live, server, transform.basis);
        let Actor { kit, agent, outcome, jump, .. } = &mut self.actor;
        let feet = transform.origin.to_core() + self.outfit.to_feet;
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
        if outcome.touched || !kit.body.exceptions.is_empty() {
            let bodies = live.to_gd().get_collision_exceptions().upcast_any_array();
            kit.body.exceptions =
                bodies.iter_shared().filter_map(|body| Some(body.object_id()?.to_core())).collect();
        }

        let is_active = live.can_process();
        kit.body.floating = live.get_motion_mode() == i64::from(MotionMode::FLOATING.ord());
        (kit.body.floor_max_angle, kit.body.mask) =
            (live.get_floor_max_angle() as f32, live.get_collision_mask() as u32);
        (kit.body.max_step_height, kit.body.jump_height) = (self.max_step_height, self.jump_height);
        kit.body.gravity = tick.gravity;
        kit.layer = if is_active && !self.outfit.is_ghost() { live.get_collision_layer() as u32 } else { 0 };
        kit.rate = f32::from(is_active && self.placement.is_none())
            * if self.follow_clock { tick.rate } else { 1.0 };
        kit.origin_height = -self.outfit.to_feet.y;
        let has_order = *agent.pilot.order() != Order::Free;
        kit.tuning = self.steering.as_mut().map(LoamSteering::tuning).or(has_order.then(Tuning::default));
        kit.flock = self.steering.as_ref().map_or(0, |steering| steering.instance_id_unchecked().to_core());
        agent.pilot.free_velocity = self.desired_velocity.to_core();
        if let Some(errand) = &self.errand {
            (kit.tuning, agent.pilot.free_velocity) =
                (Some(errand.tune(kit.tuning.unwrap_or_default())), Vec3::ZERO);
        }
        if is_dead(live.id()) {
            // It keeps its orders, in case it is raised.
            (kit.tuning, agent.pilot.free_velocity, *jump) = (None, Vec3::ZERO, false);
        }
        if self.face_travel && kit.tuning.is_some() {
            agent.pilot.face(-transform.basis.col_c().to_core().xz());
        }
        tick.marks.extend(agent.pilot.order().mark());
        tick.vicinity.extend([feet]);
        let backend = Some(Backend::ALL[self.backend as usize])
            .filter(|it| *it != Backend::Project)
            .unwrap_or(tick.backend);
        self.actor.is_moved_elsewhere = backend == Backend::Godot;
    }

    /// Brings its figure up to date with its shape.
    pub(super) fn dress(&mut self, live: &Live<Self>, server: &Server, basis: Basis) {
        let (had_feet, is_reshaped) = (self.outfit.to_feet, self.outfit.shapes.refresh(live, server));
        if let Some(figure) = self.outfit.refresh(is_reshaped, basis) {
            self.actor.kit.body.figure = figure;
        }
        self.actor.agent.body.feet += self.outfit.to_feet - had_feet;
    }

    pub(in crate::physics) fn actor_in(&mut self, world: &World) -> Option<&mut Actor> {
        (self.world.as_ref() == Some(world) && self.seen.is_some()).then_some(&mut self.actor)
    }

    /// Pushes what it ran into, and says what is left to do.
    pub(in crate::physics) fn conclude(&mut self, tick: &Tick) -> Option<Move> {
        let is_riding = self.find_footing();
        let seen = self.seen.as_ref()?;
        let Actor { kit, agent, outcome, is_moved_elsewhere, turn, .. } = &mut self.actor;
        outcome.bumps.iter().for_each(|bump| push(*bump, self.push_force, kit.rate, tick));
        let mut velocity = outcome.velocity * kit.rate;
        if let Some(placement) = self.placement.take() {
            agent.body.set_momentum([placement.velocity.with_x(0.0).with_z(0.0), Vec3::ZERO]);
            agent.body.report_step(placement.feet, placement.is_grounded, false);
            velocity = placement.velocity;
        }
        let mut turn = *turn;
        if let Some(point) = self.errand.and_then(|errand| errand.face) {
            let speed =
                self.steering.as_mut().map_or(0.0, |steering| LoamSteering::tuning(steering).turn_speed);
            let (forward, offset) = (-seen.basis.col_c().to_core(), point - agent.body.feet);
            turn += turn_to_face(forward, offset, speed, tick.delta * kit.rate);
        } else if self.face_travel && kit.tuning.is_some() {
            let facing = (-seen.basis.col_c().to_core().xz()).normalize_or(Vec2::NEG_Y);
            // `Vec2::angle_to` is too rough near zero.
            turn += agent.pilot.heading().perp_dot(facing).atan2(agent.pilot.heading().dot(facing));
        }
        Some(Move {
            velocity: velocity.to_engine(),
            position: (agent.body.feet != self.start)
                .then(|| (agent.body.feet - self.outfit.to_feet).to_engine()),
            basis: (turn.abs() > 1e-5).then(|| seen.basis.rotated(Vector3::UP, turn)),
            is_for_engine: *is_moved_elsewhere && kit.rate > 0.0,
            has_arrived: agent.pilot.take_news() && self.errand.is_none(),
            is_riding,
        })
    }

    /// A script that hears of one character's move may have freed another, or taken it out of the tree.
    pub(in crate::physics) fn write(this: &mut Gd<Self>, planned: &Move, tick: &Tick) {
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
