mod command;
mod remote;
mod saving;
mod tick;
mod weight;

use glam::{Affine3A, Vec3};
use godot::classes::notify::Node3DNotification;
use godot::classes::{Area3D, CharacterBody3D, Engine, ICharacterBody3D, PhysicsServer3D};
use godot::prelude::*;
use loam_core::dynamics::Rider;
use loam_core::gameplay::ai::MoveCommand;
use loam_core::movement::{Character, CharacterSettings, DEFAULT_MASS, DEFAULT_PUSH_FORCE};
use loam_core::navigation::{Actor, Order};

pub use self::command::Progress;
pub use self::remote::Placement;
pub(super) use self::tick::Move;
use super::shape_cache::{CharacterShapeCache, form_of};
use super::{Backend, CHARACTERS};
use crate::nodes::collision::collider_sync::BodyShapes;
use crate::nodes::navigation::{LoamSteering, to_order};
use crate::support::convert::ToCore;
use crate::support::report::{assign, or_report, warnings};
use crate::support::{Live, World};

const ENGINE_CALLS_WARNING: &str = "The script calls is_on_floor() or move_and_slide(), which know nothing of Loam's \
    movement. Use is_grounded(), and set desired_velocity.";

/// A character that walks or flies, slides along walls, climbs steps and rides platforms.
///
/// Give it a `CollisionShape3D` with a convex shape, and set `desired_velocity` or call `steer()`. Loam moves it after
/// every `_physics_process`, and leaves what really happened in `velocity`. Do not call `move_and_slide()`. Of what it
/// inherits, it uses `motion_mode`, `floor_max_angle`, `collision_layer`, `collision_mask` and collision exceptions.
#[derive(GodotClass)]
#[class(init, tool, base = CharacterBody3D)]
pub struct LoamCharacter3D {
    /// How it wants to move, in metres a second along the world's axes. It holds until changed. Its y counts
    /// only when `motion_mode` is floating, and none of it counts while `steer()` has given it a behaviour.
    #[var(set)]
    desired_velocity: Vector3,
    /// Tallest ledge climbed without a jump, in metres. 0 turns stepping off.
    #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = CharacterSettings::default().max_step_height)]
    max_step_height: f32,
    /// How high `jump()` lifts the feet, in metres.
    #[export(range = (0.0, 5.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = CharacterSettings::default().jump_height)]
    jump_height: f32,
    /// The most force that it pushes a rigid body with, in newtons. 0 turns pushing off.
    #[export(range = (0.0, 5000.0, 1.0, or_greater, suffix = "N"))]
    #[var(set)]
    #[init(val = DEFAULT_PUSH_FORCE)]
    push_force: f32,
    /// In kilograms. It presses on a rigid body that it stands on, and resists ropes and blasts. At 0 it presses on nothing,
    /// and no rope moves it.
    #[export(range = (0.0, 1000.0, 0.1, or_greater, suffix = "kg"))]
    #[var(set)]
    #[init(val = DEFAULT_MASS)]
    mass: f32,
    /// Whether it speeds up, slows and stops with `LoamClock.rate()`.
    #[export]
    #[init(val = true)]
    follow_clock: bool,
    /// What moves it: Loam, or Godot's `move_and_slide()`, to tell a fault of physics from one of steering. By default
    /// the project setting `loam/characters/backend` decides.
    #[export(enum = (Project, Loam, Godot))]
    #[var(set)]
    backend: i64,
    /// How it steers. With one it also keeps clear of other characters and of crowds, and keeps to that resource's
    /// speed, when it goes by `desired_velocity`.
    #[export_group(name = "Steering")]
    #[export]
    steering: Option<Gd<LoamSteering>>,
    /// Whether its -Z is turned the way that it goes, while it has a `steering` or a behaviour.
    #[export]
    #[init(val = true)]
    face_travel: bool,

    actor: Actor,
    /// What `steer()` last gave it. A mind's move command comes first.
    order: Order,
    command: Option<MoveCommand>,
    shape_cache: CharacterShapeCache,
    rider: Rider,
    /// Where a server has it on this tick.
    placement: Option<Placement>,
    /// Its transform when it was last read, and its feet then.
    seen: Option<Transform3D>,
    start: Vec3,
    has_strayed: bool,
    world: Option<World>,
    base: Base<CharacterBody3D>,
}

#[godot_api]
impl ICharacterBody3D for LoamCharacter3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_WORLD => {
                self.world = World::of(&self.base());
                if let Some(world) = self.world.clone() {
                    let (shape, owner) =
                        (self.actor.params.body.shape.clone(), self.base().instance_id().to_core());
                    self.actor.character_collider =
                        Some(world.physics_mut().insert_character_collider(shape, owner));
                    self.actor.agent.steering.reseed(world.simulation().new_seed());
                    CHARACTERS.with(|characters| characters.add(self.to_gd(), world));
                }
            }
            Node3DNotification::EXIT_WORLD => {
                CHARACTERS.with(|characters| characters.remove(self.base().instance_id()));
                if let (Some(world), Some(character_collider)) =
                    (self.world.take(), self.actor.character_collider.take())
                {
                    world.physics_mut().remove_character_collider(character_collider);
                }
                self.seen = None;
            }
            Node3DNotification::READY
                if !Engine::singleton().is_editor_hint() && self.script_calls_engine() =>
            {
                godot_warn!("LoamCharacter3D {}: {ENGINE_CALLS_WARNING}", self.base().get_path());
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let mut shapes = BodyShapes::default();
        if let (Some(live), Some(server)) =
            (Live::new(&self.to_gd()), Live::new(&PhysicsServer3D::singleton()))
        {
            shapes.refresh(&live, &server);
        }
        warnings([
            (
                form_of(&shapes, Affine3A::IDENTITY).is_none(),
                "Add a CollisionShape3D child with a capsule or another convex shape. Until then it moves as a 1.8 m capsule that rays and areas cannot see.",
            ),
            (shapes.enabled().len() > 1, "Only the first collision shape is used for moving."),
            (self.script_calls_engine(), ENGINE_CALLS_WARNING),
        ])
    }
}

#[godot_api]
impl LoamCharacter3D {
    /// For `backend`: whichever the project setting names.
    #[constant]
    const BACKEND_PROJECT: i32 = Backend::Project as i32;
    /// For `backend`: Loam's own mover.
    #[constant]
    const BACKEND_LOAM: i32 = Backend::Loam as i32;
    /// For `backend`: Godot's `move_and_slide()`.
    #[constant]
    const BACKEND_GODOT: i32 = Backend::Godot as i32;

    /// It has stopped at its goal. This comes once for each `ARRIVE`, `FOLLOW_PATH` or `FORMATION` that it is given.
    #[signal]
    pub(super) fn arrived();

    /// Jumps on this tick, if it is on the ground.
    #[func]
    fn jump(&mut self) {
        self.actor.jump = true;
    }

    /// Adds `velocity` to its own. It dies away on the ground, or at a wall.
    #[func]
    fn knock_back(&mut self, velocity: Vector3) {
        if !velocity.length().is_finite() {
            return godot_error!("LoamCharacter3D.knock_back needs a finite velocity, not {velocity}.");
        }
        self.actor.agent.body.knock_back(velocity.to_core());
    }

    /// Gives it one of `LoamSteering`'s behaviours, which holds until the next. `target` is a `Vector3`, a `Node3D` or an
    /// array of points, as the behaviour needs, or `null`. `LoamSteering.NONE` goes back to `desired_velocity`.
    #[func]
    fn steer(&mut self, behavior: i32, target: Variant) {
        let node = self.to_gd();
        let here = if node.is_inside_tree() { node.get_global_position() } else { node.get_position() };
        if let Some(order) = or_report(
            "LoamCharacter3D.steer",
            to_order(behavior, &target, node.instance_id(), here.to_core()),
        ) {
            self.order = order;
            self.set_command(self.command);
        }
    }

    /// Whether it stands at its behaviour's goal, or as near as those who got there first allow.
    #[func]
    fn has_arrived(&self) -> bool {
        self.command.is_none() && self.actor.agent.steering.has_arrived()
    }

    /// Puts it at a global position at once, with no fall carried over and nothing drawn in between.
    #[func(gd_self)]
    pub fn teleport(mut this: Gd<Self>, position: Vector3) {
        if !position.is_finite() {
            return godot_error!("LoamCharacter3D.teleport needs a finite position, not {position}.");
        }
        this.bind_mut().forget_motion();
        this.set_velocity(Vector3::ZERO);
        if this.is_inside_tree() {
            super::teleport(this.upcast(), |node| node.set_global_position(position));
        } else {
            this.set_position(position);
        }
    }

    /// For traps: the characters on an area's mask that touched a box, given in its space, anywhere on their last move.
    #[func]
    fn _swept_through(area: Gd<Area3D>, bounds: Aabb) -> Array<Gd<Node3D>> {
        let place = area.get_global_transform().translated_local(bounds.center()).to_core();
        let mask = area.get_collision_mask();
        let passed = |node: &Gd<Self>| {
            let this = node.bind();
            let Actor { params, agent, .. } = &this.actor;
            let has_passed = this.seen.is_some()
                && params.layer & mask != 0
                && params.body.shape.sweeps_box([this.start, agent.body.feet], place, bounds.size.to_core());
            has_passed.then(|| node.clone().upcast())
        };
        World::of(&area)
            .into_iter()
            .flat_map(|world| CHARACTERS.with(|all| all.read(&world, passed)))
            .collect()
    }

    /// Whether it ended the last tick on ground no steeper than `floor_max_angle`. Use this in place of
    /// `is_on_floor()`.
    #[func]
    fn is_grounded(&self) -> bool {
        self.actor.agent.body.is_grounded()
    }

    #[func]
    pub fn set_desired_velocity(&mut self, velocity: Vector3) {
        if velocity.length().is_finite() {
            self.desired_velocity = velocity;
        } else {
            godot_error!("LoamCharacter3D.desired_velocity must be finite, not {velocity}.");
        }
    }

    #[func]
    fn set_max_step_height(&mut self, metres: f32) {
        assign("LoamCharacter3D.max_step_height", &mut self.max_step_height, metres, 0.0..=100.0);
    }

    #[func]
    fn set_jump_height(&mut self, metres: f32) {
        assign("LoamCharacter3D.jump_height", &mut self.jump_height, metres, 0.0..=1000.0);
    }

    #[func]
    fn set_backend(&mut self, backend: i64) {
        assign("LoamCharacter3D.backend", &mut self.backend, backend, 0..=Backend::ALL.len() as i64 - 1);
    }

    #[func]
    fn set_mass(&mut self, kilograms: f32) {
        assign("LoamCharacter3D.mass", &mut self.mass, kilograms, 0.0..=1.0e6);
    }

    #[func]
    fn set_push_force(&mut self, newtons: f32) {
        assign("LoamCharacter3D.push_force", &mut self.push_force, newtons, 0.0..=1.0e9);
    }
}

impl LoamCharacter3D {
    pub fn body_mut(&mut self) -> &mut Character {
        &mut self.actor.agent.body
    }

    fn forget_motion(&mut self) {
        (self.actor.agent.body, self.seen) = (Character::default(), None);
        self.actor.agent.steering.forget_motion();
    }

    /// Exported games carry no source, so this only ever speaks up during development.
    fn script_calls_engine(&self) -> bool {
        let Some(script) = self.base().get_script() else { return false };
        let source = script.get_source_code().to_string();
        let mut code = source.lines().filter_map(|line| line.split('#').next());
        code.any(|line| line.contains("is_on_floor(") || line.contains("move_and_slide("))
    }
}
