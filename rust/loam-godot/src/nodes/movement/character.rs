use glam::{Affine3A, Vec3};
use godot::classes::notify::Node3DNotification;
use godot::classes::{CharacterBody3D, Engine, ICharacterBody3D};
use godot::prelude::*;
use loam_core::dynamics::Body;
use loam_core::gameplay::character::CharacterBody;
use loam_core::movement::{CharacterSettings, DEFAULT_MASS, DEFAULT_PUSH_FORCE};

use super::backend::Backend;
use super::links;
use super::shape_cache::{CharacterShapeCache, form_of};
use crate::nodes::navigation::{LoamSteering, to_order};
use crate::support::Component;
use crate::support::convert::{ToCore, ToEngine};
use crate::support::report::{or_report, setters, warnings};
use crate::support::shapes::BodyShapes;
use crate::support::state::Stateful;
use crate::support::teleport::put_at;

const ENGINE_CALLS_WARNING: &str = "The script calls is_on_floor() or move_and_slide(), which know nothing of Loam's \
    movement. Use is_grounded(), and set desired_velocity.";

/// A character that walks or flies, slides along walls, climbs steps and rides platforms.
///
/// Give it a `CollisionShape3D` with a convex shape, and set `desired_velocity` or call `steer()`. Loam moves it after
/// every `_physics_process`, and leaves what really happened in `velocity`. Do not call `move_and_slide()`. Of what it
/// inherits, it uses `motion_mode`, `floor_max_angle`, `collision_layer`, `collision_mask` and collision exceptions.
#[derive(GodotClass)]
#[class(tool, base = CharacterBody3D)]
pub struct LoamCharacter3D {
    /// How it wants to move, in metres a second along the world's axes. It holds until changed. Its y counts
    /// only when `motion_mode` is floating, and none of it counts while `steer()` has given it a behaviour.
    #[var(get, set)]
    desired_velocity: PhantomVar<Vector3>,
    /// Tallest ledge climbed without a jump, in metres. 0 turns stepping off.
    #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    max_step_height: f32,
    /// How high `jump()` lifts the feet, in metres.
    #[export(range = (0.0, 5.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    jump_height: f32,
    /// The most force that it pushes a rigid body with, in newtons. 0 turns pushing off.
    #[export(range = (0.0, 5000.0, 1.0, or_greater, suffix = "N"))]
    #[var(set)]
    push_force: f32,
    /// In kilograms. It presses on a rigid body that it stands on, and resists ropes and blasts. At 0 it presses on nothing,
    /// and no rope moves it.
    #[export(range = (0.0, 1000.0, 0.1, or_greater, suffix = "kg"))]
    #[var(set)]
    mass: f32,
    /// Whether it speeds up, slows and stops with `LoamClock.rate()`.
    #[export]
    #[var(set)]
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
    #[var(set)]
    steering: Option<Gd<LoamSteering>>,
    /// Whether its -Z is turned the way that it goes, while it has a `steering` or a behaviour.
    #[export]
    #[var(set)]
    face_travel: bool,

    pub(super) component: Component<CharacterBody>,
    /// Its link has this while it is in a world.
    shape_cache: CharacterShapeCache,
    base: Base<CharacterBody3D>,
}

#[godot_api]
impl ICharacterBody3D for LoamCharacter3D {
    fn init(base: Base<CharacterBody3D>) -> Self {
        let CharacterSettings { max_step_height, jump_height, .. } = CharacterSettings::default();
        Self {
            desired_velocity: PhantomVar::default(),
            max_step_height,
            jump_height,
            push_force: DEFAULT_PUSH_FORCE,
            mass: DEFAULT_MASS,
            follow_clock: true,
            backend: Backend::Project as i64,
            steering: None,
            face_travel: true,
            component: Component::new(&base, |it| &mut it.characters),
            shape_cache: CharacterShapeCache::default(),
            base,
        }
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_WORLD => {
                links::add(self.to_gd().upcast(), std::mem::take(&mut self.shape_cache))
            }
            Node3DNotification::EXIT_WORLD => {
                self.shape_cache = links::remove(self.component.entity()).unwrap_or_default()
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
        shapes.refresh(self.component.entity());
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

impl Stateful for LoamCharacter3D {}

setters! {
    LoamCharacter3D,
    set_max_step_height(max_step_height: f32, 0.0..=100.0),
    set_jump_height(jump_height: f32, 0.0..=1000.0),
    set_push_force(push_force: f32, 0.0..=1.0e9),
    set_mass(mass: f32, 0.0..=1.0e6),
    set_follow_clock(follow_clock: bool),
    set_backend(backend: i64, 0..=Backend::Godot as i64),
    set_face_travel(face_travel: bool);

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
    fn arrived();

    /// Jumps on this tick, if it is on the ground.
    #[func]
    fn jump(&mut self) {
        self.component.with(|it| it.actor.jump = true);
    }

    /// Adds `velocity` to its own. It dies away on the ground, or at a wall.
    #[func]
    fn knock_back(&mut self, velocity: Vector3) {
        if !velocity.length().is_finite() {
            return godot_error!("LoamCharacter3D.knock_back needs a finite velocity, not {velocity}.");
        }
        self.component.with(|it| it.actor.agent.body.knock_back(velocity.to_core()));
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
            self.component.with(|it| it.steer(order));
        }
    }

    /// Whether it stands at its behaviour's goal, or as near as those who got there first allow.
    #[func]
    fn has_arrived(&self) -> bool {
        self.component.with(|it| it.has_arrived())
    }

    /// Puts it at a global position at once, with no fall carried over and nothing drawn in between.
    #[func(gd_self)]
    fn teleport(this: Gd<Self>, position: Vector3) {
        if !position.is_finite() {
            return godot_error!("LoamCharacter3D.teleport needs a finite position, not {position}.");
        }
        put_at(this.upcast(), position);
    }



    /// Whether it ended the last tick on ground no steeper than `floor_max_angle`. Use this in place of
    /// `is_on_floor()`.
    #[func]
    fn is_grounded(&self) -> bool {
        self.component.with(|it| it.actor.agent.body.is_grounded())
    }

    #[func]
    fn set_steering(&mut self, steering: Option<Gd<LoamSteering>>) {
        self.component.with(|it| it.actor.params.flock = steering.as_ref().map_or(0, |it| it.instance_id().to_core()));
        self.steering = steering;
    }

    #[func]
    fn get_desired_velocity(&self) -> Vector3 {
        self.component.with(|it| it.desired_velocity).to_engine()
    }

    #[func]
    pub fn set_desired_velocity(&mut self, velocity: Vector3) {
        if velocity.length().is_finite() {
            self.component.with(|it| it.desired_velocity = velocity.to_core());
        } else {
            godot_error!("LoamCharacter3D.desired_velocity must be finite, not {velocity}.");
        }
    }










}

impl LoamCharacter3D {
    pub fn mass(&self) -> f32 {
        self.mass
    }

    pub fn reread_exceptions(&self) {
        self.component.with(|it| it.actor.outcome.touched = true);
    }

    pub fn as_load(&self, point: Vec3, delta: f32) -> Option<Body> {
        self.component.with(|it| it.as_load(point, delta))
    }

    pub fn tug(&self, force: Vec3, delta: f32) {
        self.component.with(|it| it.tug(force, delta));
    }

    fn changed(&self) {
        self.component.with(|it| {
            (it.actor.params.body.max_step_height, it.actor.params.body.jump_height) =
                (self.max_step_height, self.jump_height);
            (it.push_force, it.mass, it.follow_clock, it.face_travel) =
                (self.push_force, self.mass, self.follow_clock, self.face_travel);
            it.uses_host_mover =
                (self.backend != Backend::Project as i64).then_some(self.backend == Backend::Godot as i64);
        });
    }

    /// Exported games carry no source, so this only ever speaks up during development.
    fn script_calls_engine(&self) -> bool {
        let Some(script) = self.base().get_script() else { return false };
        let source = script.get_source_code().to_string();
        let mut code = source.lines().filter_map(|line| line.split('#').next());
        code.any(|line| line.contains("is_on_floor(") || line.contains("move_and_slide("))
    }
}
