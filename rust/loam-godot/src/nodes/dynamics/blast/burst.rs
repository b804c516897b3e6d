//! One detonation: what it reaches, what shields each of those, and what it does to them.

use glam::{Affine3A, Vec3};
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{
    CharacterBody3D, CollisionObject3D, PhysicsRayQueryParameters3D, PhysicsServer3D,
    PhysicsShapeQueryParameters3D, RigidBody3D, SphereShape3D,
};
use godot::prelude::*;
use loam_core::collision::{Land, Shape};
use loam_core::dynamics::{Blast, OrientedBox};
use loam_core::geometry::unstretched;
use loam_core::movement::DEFAULT_MASS;

use super::LoamBlast3D;
use crate::nodes::collision::collider_sync::shapes_of;
use crate::nodes::combat::{damage, victim_of};
use crate::nodes::dynamics::bodies::hull_of;
use crate::nodes::dynamics::{ROPES, WATERS, carrier_of, ragdoll_of};
use crate::nodes::movement::LoamCharacter3D;
use crate::nodes::navigation::{CROWDS, LoamCrowd3D};
use crate::nodes::terrain::land_in;
use crate::persistence;
use crate::support::convert::{OptionalNode, ToCore, ToEngine, node_of, to_place, translation};
use crate::support::report::or_report;
use crate::support::{Space, World};

/// Cover nearer to the centre than this does not count, so that it may lie on a floor or a wall. In metres.
const CLEARANCE: f32 = 0.05;

/// A ragdoll that feels this share of it is dazed.
const DAZING: f32 = 0.2;

/// Shapes that one query gives.
const BATCH: i32 = 128;

pub struct Explosion {
    blast: Blast,
    centre: Vec3,
    damage: f64,
    mask: u32,
    /// Its carrier, or else its own node.
    source: Gd<Node3D>,
    world: World,
    space: Space,
    land: Land,
    shield_mask: u32,
    ray: Gd<PhysicsRayQueryParameters3D>,
}

fn is_loose(object: &Gd<CollisionObject3D>) -> bool {
    match_class! { object.clone(),
        it @ RigidBody3D => !it.is_freeze_enabled(),
        _ @ CharacterBody3D => true,
        _ => false,
    }
}

fn bounds_of(object: &Gd<CollisionObject3D>) -> Option<OrientedBox> {
    let transform = object.get_global_transform().to_core();
    let hull = hull_of(&shapes_of(object), Shape::stretch_of(transform));
    Some(OrientedBox {
        pose: unstretched(transform)? * Affine3A::from_translation(hull.middle()),
        half: hull.half_size(),
    })
}

impl Explosion {
    pub fn of(node: &Gd<LoamBlast3D>, world: World, space: Space) -> Option<Self> {
        let LoamBlast3D { radius, impulse, max_speed, damage, collision_mask, shield_mask, .. } =
            *node.bind();
        let mut ray = PhysicsRayQueryParameters3D::new_gd();
        ray.set_collision_mask(shield_mask);
        Some(Self {
            blast: Blast { radius, impulse, max_speed },
            centre: or_report("LoamBlast3D", to_place(node.get_global_position()))?,
            damage,
            mask: collision_mask,
            source: carrier_of(node).map_or(node.clone().upcast(), Gd::upcast),
            land: land_in(&world),
            shield_mask,
            world,
            space,
            ray,
        })
    }

    /// Everything is thrown before any script hears of it.
    pub fn strike(mut self) {
        let objects = self.find_objects();
        let is_own = |object: &Gd<CollisionObject3D>| {
            let part = ragdoll_of(object.instance_id()).and_then(|ragdoll| carrier_of(&ragdoll));
            part.map_or(object.instance_id(), |body| body.instance_id()) == self.source.instance_id()
        };
        let (own, others): (Vec<_>, Vec<_>) = objects.into_iter().partition(is_own);
        let open: Array<Rid> =
            own.iter().chain(others.iter().filter(|it| is_loose(it))).map(|it| it.get_rid()).collect();
        let mut wounds: Vec<(Gd<Node>, f32)> = Vec::new();
        let mask = self.mask;
        for object in others.iter().filter(|it| it.get_collision_layer() & mask != 0) {
            let victim = victim_of(object.clone().upcast())
                .filter(|it| self.damage > 0.0 && *it != self.source.clone().upcast());
            let Some(bounds) = (victim.is_some() || is_loose(object)).then(|| bounds_of(object)).flatten()
            else {
                continue;
            };
            let mut open = open.duplicate_shallow();
            open.push(object.get_rid());
            self.ray.set_exclude(&open);
            let share = self.share_of(bounds);
            self.throw(object, bounds, share);
            match wounds.iter_mut().find(|(known, _)| Some(known) == victim.as_ref()) {
                Some((_, most)) => *most = most.max(share),
                None => wounds.extend(victim.map(|victim| (victim, share))),
            }
        }
        self.ray.set_exclude(&open);
        let agents = self.throw_agents();
        self.throw_ropes_and_water();

        let (era, source) = (persistence::era(), OptionalNode::of(&self.source));
        for (victim, share) in
            wounds.iter().filter(|(victim, share)| *share > 0.0 && victim.is_instance_valid())
        {
            (persistence::era() == era)
                .then(|| damage::deal(victim, self.damage * f64::from(*share), source));
        }
        for (crowd, id, share) in
            agents.into_iter().filter(|(crowd, ..)| self.damage > 0.0 && crowd.is_instance_valid())
        {
            (persistence::era() == era)
                .then(|| LoamCrowd3D::report_hit(crowd, id, self.damage * f64::from(share)));
        }
    }

    /// A level gives a result for each of its triangles, so each query leaves out what the last ones found.
    fn find_objects(&mut self) -> Vec<Gd<CollisionObject3D>> {
        let (mut query, mut ball) = (PhysicsShapeQueryParameters3D::new_gd(), SphereShape3D::new_gd());
        ball.set_radius(self.blast.radius);
        query.set_shape(&ball);
        query.set_transform(translation(self.centre));
        query.set_collide_with_areas(self.damage > 0.0);
        let (mut found, mut ids) = (Array::<Rid>::new(), Vec::new());
        loop {
            let hits = self.space.state().intersect_shape_ex(&query).max_results(BATCH).done();
            found.extend(hits.iter_shared().map(|hit| hit.at("rid").to::<Rid>()));
            ids.extend(hits.iter_shared().map(|hit| hit.at("collider_id").to::<i64>() as u64));
            if hits.len() < BATCH as usize {
                ids.sort_unstable();
                ids.dedup();
                return ids.into_iter().filter_map(node_of).collect();
            }
            query.set_exclude(&found);
        }
    }

    /// What is left of it after distance and cover. Rays go towards it, since one that starts inside a wall meets nothing.
    fn share_of(&mut self, bounds: OrientedBox) -> f32 {
        let falloff = self.blast.falloff(bounds.nearest(self.centre).distance(self.centre));
        let is_open = |&spot: &Vec3| {
            let end = self.centre.move_towards(spot, CLEARANCE);
            self.ray.set_from(spot.to_engine());
            self.ray.set_to(end.to_engine());
            spot.distance(self.centre) <= CLEARANCE
                || (self.space.state().intersect_ray(&self.ray).is_empty()
                    && self.land.intersect_ray(spot, end, self.shield_mask, false).is_none())
        };
        if falloff > 0.0 {
            falloff * bounds.spots().filter(is_open).count() as f32 / bounds.spots().len() as f32
        } else {
            0.0
        }
    }

    fn throw(&self, object: &Gd<CollisionObject3D>, bounds: OrientedBox, share: f32) {
        let velocity =
            |mass: f32, had: Vec3| self.blast.throw(bounds.middle() - self.centre, (mass, had), share);
        match_class! { object.clone(),
            mut it @ RigidBody3D => if share > 0.0 {
                let whole = ragdoll_of(it.instance_id()).map(|mut ragdoll| ragdoll.bind_mut().take_blast(share >= DAZING));
                // The node hears of an earlier blast only after the next step.
                let had = PhysicsServer3D::singleton().body_get_state(it.get_rid(), BodyState::LINEAR_VELOCITY);
                let impulse = velocity(whole.unwrap_or(it.get_mass()), had.try_to().unwrap_or(Vector3::ZERO).to_core()) * it.get_mass();
                // A little off centre, so that it tumbles.
                let point = bounds.middle().lerp(bounds.nearest(self.centre), 0.3).to_engine() - it.get_global_position();
                it.apply_impulse_ex(impulse.to_engine()).position(point).done();
            },
            mut it @ LoamCharacter3D => {
                let mut character = it.bind_mut();
                let velocity = velocity(character.mass(), character.body_mut().momentum().iter().sum());
                character.body_mut().knock_back(velocity);
            },
            mut it @ CharacterBody3D => {
                let velocity = it.get_velocity() + velocity(DEFAULT_MASS, it.get_velocity().to_core()).to_engine();
                it.set_velocity(velocity);
            },
            _ => {},
        }
    }

    /// Gives each that felt it, with its share.
    fn throw_agents(&mut self) -> Vec<(Gd<LoamCrowd3D>, i64, f32)> {
        let (world, mut felt) = (self.world.clone(), Vec::new());
        for mut node in CROWDS.with(|all| all.read(&world, |crowd| Some(crowd.clone()))) {
            let handle = node.clone();
            let mut node = node.bind_mut();
            let Some(crowd) = node.crowd_on(self.mask) else { continue };
            let half = Vec3::new(
                crowd.params.radius(),
                crowd.params.body.shape.height() / 2.0,
                crowd.params.radius(),
            );
            for id in crowd.within(self.centre, self.blast.radius + 2.0 * half.length()).collect::<Vec<_>>() {
                let Some(agent) = crowd.agent_mut(id) else { continue };
                let bounds = OrientedBox::upright(agent.body.feet + Vec3::Y * half.y, half);
                let share = self.share_of(bounds);
                let had = agent.body.momentum().iter().sum();
                agent.body.knock_back(self.blast.throw(
                    bounds.middle() - self.centre,
                    (DEFAULT_MASS, had),
                    share,
                ));
                felt.extend((share > 0.0).then(|| (handle.clone(), id, share)));
            }
        }
        felt
    }

    fn throw_ropes_and_water(&mut self) {
        for mut rope in ROPES.with(|all| all.read(&self.world, |rope| Some(rope.clone()))) {
            rope.bind_mut().throw(|point, motion| {
                let share = self.share_of(OrientedBox::upright(point, Vec3::ZERO));
                self.blast.throw(point - self.centre, motion, share)
            });
        }
        for mut water in WATERS.with(|all| all.read(&self.world, |water| Some(water.clone()))) {
            water.bind_mut().splash(self.centre, self.blast.radius / 2.0, self.blast.radius / 8.0, 0.4);
        }
    }
}
