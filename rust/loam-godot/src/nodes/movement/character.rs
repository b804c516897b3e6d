use glam::{Affine3A, Vec3};
use godot::classes::notify::Node3DNotification;
use godot::classes::{AnimationMixer, CharacterBody3D, Engine, ICharacterBody3D};
use godot::prelude::*;
use loam_core::dynamics::Body;
use loam_core::gameplay::character::CharacterBody;
use loam_core::movement::{CharacterSettings, Contact, DEFAULT_MASS, DEFAULT_PUSH_FORCE, Mode};

use super::backend::Backend;
use super::drop_in::SlideCollisions;
use super::shape_cache::{CharacterShapeCache, forms_of};
use super::{LoamMotionProfile, links};
use crate::nodes::navigation::{LoamSteering, to_order};
use crate::support::convert::{ToCore, ToEngine};
use crate::support::events::argument;
use crate::support::report::{or_report, setters, warnings};
use crate::support::shapes::BodyShapes;
use crate::support::state::Stateful;
use crate::support::teleport::put_at;
use crate::support::{Component, share_of_tick};

/// A character controller for players and NPCs. It slides along walls, climbs stairs and rides platforms.
///
/// Give it a `CollisionShape3D` with a convex shape. Then either set `velocity` and call `move_and_slide()`, as on any
/// `CharacterBody3D`, or set `desired_velocity` or call `steer()`. In the second case Loam adds gravity, moves it after
/// every `_physics_process`, and leaves the result in `velocity`. A `motion_profile` adds acceleration, air jumps and
/// swimming.
#[derive(GodotClass)]
#[class(tool, base = CharacterBody3D)]
pub struct LoamCharacter3D {
    /// The velocity that the character tries to move at, in metres per second in global space. It persists until
    /// changed. Y is used only when `motion_mode` is Floating. The property is ignored while a `steer()` behaviour is
    /// active.
    #[var(get, set)]
    desired_velocity: PhantomVar<Vector3>,
    /// If true, it crouches. When this is turned off, it stands up as soon as there is room above it.
    #[var(get, set)]
    desired_crouch: PhantomVar<bool>,
    /// Its acceleration, gravity, jumps, crouching, swimming and climbing. With none it uses the defaults of those.
    #[export]
    #[var(set)]
    pub(super) motion_profile: Option<Gd<LoamMotionProfile>>,
    /// An `AnimationPlayer` or `AnimationTree` whose root motion moves and turns it, in place of `desired_velocity`. Set that
    /// node's `root_motion_track` too.
    #[export]
    #[var(get, set)]
    root_motion_mixer: PhantomVar<Option<Gd<AnimationMixer>>>,
    /// Tallest ledge climbed without a jump, in metres. 0 turns stepping off.
    #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    max_step_height: f32,
    /// How high `jump()` lifts the feet, in metres.
    #[export(range = (0.0, 5.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    jump_height: f32,
    /// The maximum force with which the character pushes a rigid body, in newtons. 0 turns pushing off.
    #[export(range = (0.0, 5000.0, 1.0, or_greater, suffix = "N"))]
    #[var(set)]
    push_force: f32,
    /// The character's mass, in kilograms. It weighs down a rigid body that it stands on, and resists ropes and
    /// explosions. At 0 it has no weight, and ropes do not move it.
    #[export(range = (0.0, 1000.0, 0.1, or_greater, suffix = "kg"))]
    #[var(set)]
    mass: f32,
    /// If true, the character speeds up, slows down and stops with `LoamClock.rate()`.
    #[export]
    #[var(set)]
    follow_clock: bool,
    /// Whether Loam or Godot's `move_and_slide()` moves the character. Switch it to tell a physics problem from a
    /// steering problem. The default follows the project setting `loam/characters/backend`.
    #[export(enum = (Project, Loam, Godot))]
    #[var(set)]
    backend: i64,
    /// The steering settings. If set, the character also avoids other characters and crowds, and obeys the resource's
    /// speed limit, when it moves by `desired_velocity`.
    #[export_group(name = "Steering")]
    #[export]
    #[var(set)]
    pub(super) steering: Option<Gd<LoamSteering>>,
    /// If true, the character turns its -Z to the direction of travel, while it has a `steering` resource or a
    /// behaviour.
    #[export]
    #[var(set)]
    face_travel: bool,

    pub(super) component: Component<CharacterBody>,
    /// Its link has this while it is in a world.
    shape_cache: CharacterShapeCache,
    mixer: Option<InstanceId>,
    pub(super) slide_collisions: SlideCollisions,
    base: Base<CharacterBody3D>,
}

#[godot_api]
impl ICharacterBody3D for LoamCharacter3D {
    fn init(base: Base<CharacterBody3D>) -> Self {
        let CharacterSettings { max_step_height, jump_height, .. } = CharacterSettings::default();
        Self {
            desired_velocity: PhantomVar::default(),
            desired_crouch: PhantomVar::default(),
            motion_profile: None,
            root_motion_mixer: PhantomVar::default(),
            mixer: None,
            slide_collisions: SlideCollisions::default(),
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
                links::add(self.to_gd().upcast(), std::mem::take(&mut self.shape_cache));
                self.configure();
            }
            Node3DNotification::EXIT_WORLD => {
                self.shape_cache = links::remove(self.component.entity()).unwrap_or_default()
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let mut shapes = BodyShapes::default();
        shapes.refresh(self.component.entity());
        warnings([(
            forms_of(&shapes, Affine3A::IDENTITY).is_empty(),
            "Add a CollisionShape3D child with a capsule or another convex shape. Without one, the character moves as a 1.8 m capsule that raycasts and areas cannot detect.",
        )])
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

    /// For `backend`: use the project setting.
    #[constant]
    const BACKEND_PROJECT: i32 = Backend::Project as i32;
    /// For `backend`: Loam's own character controller.
    #[constant]
    const BACKEND_LOAM: i32 = Backend::Loam as i32;
    /// For `backend`: Godot's `move_and_slide()`.
    #[constant]
    const BACKEND_GODOT: i32 = Backend::Godot as i32;

    /// Emitted when the character stops at its goal, once for each `ARRIVE`, `FOLLOW_PATH` or `FORMATION` behaviour.
    #[signal]
    fn arrived();
    /// Emitted when no route leads to its goal. It then goes as near as it can, and carries on if a way opens.
    #[signal]
    fn goal_unreachable();
    /// Emitted when its route starts on a jump, a drop, a ladder, a door or a `LoamPathLink3D`. `kind` is one of `LoamSteering`'s
    /// `LINK_` constants. `node` is the ladder, the door or the link, or null for a jump or a drop that needed none.
    #[signal]
    fn link_entered(kind: i32, from: Vector3, to: Vector3, node: Option<Gd<Node3D>>);
    /// Emitted when it has crossed that, or has given up.
    #[signal]
    fn link_exited(kind: i32, from: Vector3, to: Vector3, node: Option<Gd<Node3D>>);
    /// Emitted when it lands. `speed` is how fast it was falling, in metres per second.
    #[signal]
    fn floor_entered(speed: f32);
    /// Emitted when it jumps, walks off an edge, or starts to swim or climb.
    #[signal]
    fn floor_exited();
    /// Emitted when it runs into a ceiling.
    #[signal]
    fn ceiling_hit();

    /// For `get_movement_mode()`: on the ground.
    #[constant]
    const MOVEMENT_GROUNDED: i32 = 0;
    /// For `get_movement_mode()`: jumping, falling or flying.
    #[constant]
    const MOVEMENT_AIRBORNE: i32 = 1;
    /// For `get_movement_mode()`: swimming.
    #[constant]
    const MOVEMENT_SWIMMING: i32 = 2;
    /// For `get_movement_mode()`: on a `LoamLadder3D`.
    #[constant]
    const MOVEMENT_CLIMBING: i32 = 3;

    /// Returns one of the `MOVEMENT_` constants, for choosing an animation.
    #[func]
    fn get_movement_mode(&self) -> i32 {
        self.component.with(|it| match it.actor.locomotion.mode {
            Mode::Swimming => Self::MOVEMENT_SWIMMING,
            Mode::Climbing => Self::MOVEMENT_CLIMBING,
            Mode::Walking if it.actor.agent.body.is_grounded() => Self::MOVEMENT_GROUNDED,
            Mode::Walking => Self::MOVEMENT_AIRBORNE,
        })
    }

    /// Returns what its latest move touched, with the floor last. Each dictionary has `collider`, `position` and `normal`, in
    /// global space.
    #[func]
    fn get_contacts(&self) -> Array<VarDictionary> {
        let describe = |it: &Contact| vdict! { "collider" => &argument(it.owner), "position" => it.position.to_engine(), "normal" => it.normal.to_engine() };
        self.component.with(|it| it.actor.outcome.contacts.clone()).all().iter().map(describe).collect()
    }

    /// Returns how much shorter it is for crouching, in metres. It is 0 while it stands.
    #[func]
    fn get_crouch_depth(&self) -> f32 {
        self.component.with(|it| it.actor.standing.as_ref().map_or(0.0, |full| full.height() - it.actor.params.body.shape.height()))
    }

    /// Returns a height to add to a camera or a mesh so that it glides over stairs, in metres. It is negative just after a step up,
    /// and decays to 0.
    #[func]
    fn get_step_offset(&self) -> f32 {
        let is_drawing = self.base().is_inside_tree() && !Engine::singleton().is_in_physics_frame();
let share = if is_drawing { share_of_tick(&self.base()) } else { 1.0 };
        self.component.with(|it| it.last_step_offset + (it.actor.locomotion.step_offset - it.last_step_offset) * share)
    }

    /// Cuts a rising jump short, by the profile's `short_jump_scale`. Call it when the player lets go of the jump button.
    #[func]
    fn shorten_jump(&mut self) {
        self.component.with(|it| it.actor.locomotion.shorten_jump());
    }

    #[func]
    fn get_desired_crouch(&self) -> bool {
        self.component.with(|it| it.actor.locomotion.wants_crouch)
    }

    #[func]
    fn set_desired_crouch(&mut self, crouch: bool) {
        self.component.with(|it| it.actor.locomotion.wants_crouch = crouch);
    }

    #[func]
    fn set_motion_profile(&mut self, profile: Option<Gd<LoamMotionProfile>>) {
        self.motion_profile = profile;
        self.configure();
    }

    #[func]
    fn get_root_motion_mixer(&self) -> Option<Gd<AnimationMixer>> {
        Gd::try_from_instance_id(self.mixer?).ok()
    }

    #[func]
    fn set_root_motion_mixer(&mut self, mixer: Option<Gd<AnimationMixer>>) {
        self.mixer = mixer.map(|it| it.instance_id());
        self.configure();
    }

    /// Jumps on this tick, if the character is on the ground.
    #[func]
    fn jump(&mut self) {
        self.component.with(|it| it.jump());
    }

    /// Applies knockback by adding `velocity` to the character's own. It fades on the ground, or at a wall.
    #[func]
    fn knock_back(&mut self, velocity: Vector3) {
        if !velocity.length().is_finite() {
            return godot_error!("LoamCharacter3D.knock_back needs a finite velocity, not {velocity}.");
        }
        self.component.with(|it| it.actor.agent.body.knock_back(velocity.to_core()));
    }

    /// Sets one of the `LoamSteering` behaviours, which stays active until the next call. `target` is a `Vector3`, a
    /// `Node3D`, an array of points or `null`, depending on the behaviour. `LoamSteering.NONE` returns control to
    /// `desired_velocity`.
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

    /// Returns true if the character is at its behaviour's goal, or as close as those that arrived earlier allow.
    #[func]
    fn has_arrived(&self) -> bool {
        self.component.with(|it| it.has_arrived())
    }

    /// Moves the character to a global position at once. It keeps no falling speed, and the move is not interpolated.
    #[func(gd_self)]
    fn teleport(this: Gd<Self>, position: Vector3) {
        if !position.is_finite() {
            return godot_error!("LoamCharacter3D.teleport needs a finite position, not {position}.");
        }
        put_at(this.upcast(), position);
    }

    /// Returns true if the character ended the last tick on ground no steeper than `floor_max_angle`. Use this instead
    /// of `is_on_floor()`.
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
            self.component.with(|it| it.set_desired_velocity(velocity.to_core()));
        } else {
            godot_error!("LoamCharacter3D.desired_velocity must be finite, not {velocity}.");
        }
    }

}

impl LoamCharacter3D {
    pub fn mass(&self) -> f32 {
        self.mass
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
            it.uses_host_controller =
                (self.backend != Backend::Project as i64).then_some(self.backend == Backend::Godot as i64);
        });
    }

    fn configure(&self) {
        self.component.with(|it| {
            it.actor.profile = self.motion_profile.as_ref().map(|it| it.bind().to_core()).unwrap_or_default()
        });
        links::configure(self.component.entity(), self.motion_profile.clone(), self.get_root_motion_mixer());
    }
}
