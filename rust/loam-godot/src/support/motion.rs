//! Where a body is and how it moves, which needs no listing.

use glam::Vec3;
use godot::classes::{CharacterBody3D, RigidBody3D};
use godot::prelude::*;
use loam_core::base::Vector;
use loam_core::dynamics::Motion;
use loam_core::gameplay::character::CharacterBody;

use super::convert::{ToCore, ToEngine};
use super::runtime;
use super::teleport::{put_at, teleport};

/// The space that a transform is kept in, if the node has been moved out from under `home` since it started there.
fn former_space(node: &Gd<Node3D>, home: Option<InstanceId>) -> Option<Transform3D> {
    let home = home.filter(|&home| node.get_parent().is_none_or(|parent| parent.instance_id() != home))?;
    let home = Gd::<Node3D>::try_from_instance_id(home).ok().filter(|home| home.is_inside_tree());
    Some(
        home.filter(|_| !node.is_set_as_top_level())
            .map_or(Transform3D::IDENTITY, |home| home.get_global_transform()),
    )
}

/// `None` unless it is one of Loam's characters.
fn with_character<R>(node: &Gd<Node3D>, work: impl FnOnce(&mut CharacterBody) -> R) -> Option<R> {
    runtime::simulation(|sim| Some(work(sim.entities.characters.get_mut(node.instance_id().to_core())?)))
}

/// Bodies that move have one, and so does anything in 3D that was spawned.
pub fn capture(node: &Gd<Node>, home: Option<InstanceId>, is_spawned: bool) -> Option<Motion> {
    let node = node.clone().try_cast::<Node3D>().ok()?;
    let (vector, still) = (|it: Vector3| Vector::new(it.to_core()), Motion::default());
    let motion = match_class! { node.clone(),
        it @ RigidBody3D => Motion {
            velocity: vector(it.get_linear_velocity()),
            angular_velocity: vector(it.get_angular_velocity()),
            sleeping: it.is_sleeping(),
            ..still
        },
        it @ CharacterBody3D => {
            let own = it.get_velocity().to_core();
            let momentum = with_character(&node, |it| {
                let [flight, knock] = it.actor.agent.body.momentum();
                [if it.actor.is_scripted { own } else { flight }, knock]
            });
            let [velocity, knock_back] = momentum.unwrap_or([own, Vec3::ZERO]).map(Vector::new);
            Motion { velocity, knock_back, ..still }
        },
        _ => is_spawned.then_some(still)?,
    };
    let Transform3D { basis, origin } = former_space(&node, home)
        .map_or(node.get_transform(), |space| space.affine_inverse() * node.get_global_transform());
    Some(Motion { transform: [basis.col_a(), basis.col_b(), basis.col_c(), origin].map(vector), ..motion })
}

/// Of a body, in its parent's space.
pub fn motion_of(node: &Gd<Node>) -> Option<Motion> {
    capture(node, None, false)
}

pub fn set_motion(node: &Gd<Node>, motion: &Motion) {
    restore(node, None, motion);
}

pub fn transform_of(motion: &Motion) -> Transform3D {
    let [x, y, z, origin] = motion.transform.map(|it| it.get().to_engine());
    Transform3D::from_cols(x, y, z, origin)
}

pub fn restore(node: &Gd<Node>, home: Option<InstanceId>, motion: &Motion) {
    let Ok(mut node) = node.clone().try_cast::<Node3D>() else { return };
    match former_space(&node, home) {
        Some(space) => node.set_global_transform(space * transform_of(motion)),
        None => node.set_transform(transform_of(motion)),
    }
    let velocity = motion.velocity.get();
    match_class! { node.clone(),
        mut it @ RigidBody3D => {
            it.force_update_transform();
            it.set_linear_velocity(velocity.to_engine());
            it.set_angular_velocity(motion.angular_velocity.get().to_engine());
            it.set_sleeping(motion.sleeping);
        },
        mut it @ CharacterBody3D => if with_character(&node, |_| ()).is_some() {
            let exact = node.get_transform();
            // A load may have given it that already.
            let locomotion = with_character(&node, |it| it.actor.locomotion).unwrap_or_default();
            put_at(node.clone(), node.get_global_position());
            // A turned parent rounds a global position.
            node.set_transform(exact);
            it.set_velocity(velocity.to_engine());
            with_character(&node, |it| {
                it.actor.agent.body.set_momentum([velocity, motion.knock_back.get()]);
                it.actor.locomotion = locomotion;
                it.show_velocity(velocity);
            });
        } else {
            teleport(it.clone(), |_| {});
            it.set_velocity(velocity.to_engine());
        },
        _ => {},
    }
    node.reset_physics_interpolation();
}
