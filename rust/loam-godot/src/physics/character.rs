use std::sync::Arc;

use glam::{Affine3A, Vec3};
use godot::classes::notify::Node3DNotification;
use godot::classes::{CharacterBody3D, Engine, ICharacterBody3D};
use godot::prelude::*;
use loam_core::physics::{Capsule, Character, CharacterSettings, Intent, Role, Shape};

use super::{CHARACTERS, capsule};
use crate::convert::{ToCore, ToEngine};
use crate::report::{assign, warnings};
use crate::runtime::mirror::enabled_shapes;
use crate::runtime::{Collider, World};

const ENGINE_CALLS_WARNING: &str = "The script calls is_on_floor() or move_and_slide(), which know nothing of Loam's \
    movement. Use is_grounded(), and set desired_velocity.";

/// A character that walks, jumps, slides along walls and climbs steps.
///
/// Give it a `CollisionShape3D` with a capsule, and set `desired_velocity`. Loam moves it after every
/// `_physics_process`, and leaves what really happened in `velocity`. Do not call `move_and_slide()`. Of what it
/// inherits, it uses `floor_max_angle`, `collision_layer` and `collision_mask`.
#[derive(GodotClass)]
#[class(init, tool, base = CharacterBody3D)]
pub struct LoamCharacter3D {
    /// How it wants to move, in metres a second along the world's axes. It holds until changed, and its
    /// y is ignored.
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
    /// Whether it speeds up, slows and stops with `GameClock.rate()`.
    #[export]
    #[init(val = true)]
    follow_clock: bool,

    state: Character,
    wants_jump: bool,
    world: Option<World>,
    collider: Option<(Capsule, Collider)>,
    base: Base<CharacterBody3D>,
}

#[godot_api]
impl ICharacterBody3D for LoamCharacter3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_WORLD => {
                self.world = World::of(&self.base());
                if let Some(world) = self.world.clone() {
                    CHARACTERS.with(|characters| characters.add(self.to_gd(), world));
                }
            }
            Node3DNotification::EXIT_WORLD => {
                CHARACTERS.with(|characters| characters.remove(self.base().instance_id()));
                (self.world, self.collider) = (None, None);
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
        let body = self.base();
        let shapes: Vec<_> = enabled_shapes(&body).map(|(_, shape)| shape).collect();
        warnings([
            (
                shapes.is_empty(),
                "Add a CollisionShape3D child with a capsule. Until then it moves as a 1.8 m capsule that rays and areas cannot see.",
            ),
            (shapes.len() > 1, "Only the first collision shape is used for moving."),
            (
                shapes.first().is_some_and(|shape| !capsule::is_round(shape)),
                "It moves as an upright capsule of this shape's size. Use a CapsuleShape3D to match.",
            ),
            (self.script_calls_engine(), ENGINE_CALLS_WARNING),
        ])
    }
}

#[godot_api]
impl LoamCharacter3D {
    /// Jumps on this tick, if it is on the ground.
    #[func]
    fn jump(&mut self) {
        self.wants_jump = true;
    }

    /// Puts it at a global position at once, with no fall carried over and nothing drawn in between.
    #[func(gd_self)]
    fn teleport(mut this: Gd<Self>, position: Vector3) {
        if !position.is_finite() {
            return godot_error!("LoamCharacter3D.teleport needs a finite position, not {position}.");
        }
        this.bind_mut().state = Character::default();
        this.set_velocity(Vector3::ZERO);
        if this.is_inside_tree() {
            this.set_global_position(position);
            this.reset_physics_interpolation();
        } else {
            this.set_position(position);
        }
    }

    /// Whether it ended the last tick on ground no steeper than `floor_max_angle`. Use this in place of
    /// `is_on_floor()`.
    #[func]
    fn is_grounded(&self) -> bool {
        self.state.is_grounded()
    }

    #[func]
    fn set_desired_velocity(&mut self, velocity: Vector3) {
        if velocity.is_finite() {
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
}

impl LoamCharacter3D {
    pub(super) fn tick(mut this: Gd<Self>, delta: f64, rate: f64, gravity: f32) {
        let Some((position, velocity)) = this.bind_mut().step(delta, rate, gravity) else { return };
        // A script can hear of these, so nothing is borrowed by now.
        this.set_velocity(velocity);
        if let Some(position) = position {
            this.set_global_position(position);
        }
    }

    /// The new position, if it moved, and its velocity in real time.
    fn step(&mut self, delta: f64, rate: f64, gravity: f32) -> Option<(Option<Vector3>, Vector3)> {
        let world = self.world.clone()?;
        let body = self.to_gd();
        let transform = Some(body.get_global_transform()).filter(Transform3D::is_finite)?;
        let (capsule, to_feet) = capsule::measure(&body, transform.basis);
        if self.collider.as_ref().is_none_or(|(built, _)| *built != capsule) {
            let shape =
                Shape::new([(Affine3A::from_translation(Vec3::Y * capsule.height / 2.0), &capsule.solid())]);
            self.collider = Some((capsule, Collider::new(&world, Arc::new(shape), Role::Character)));
        }
        let (_, collider) = self.collider.as_ref()?;

        let settings = CharacterSettings {
            capsule,
            max_step_height: self.max_step_height,
            floor_max_angle: body.get_floor_max_angle(),
            jump_height: self.jump_height,
            gravity,
            mask: body.get_collision_mask(),
        };
        let intent =
            Intent { velocity: self.desired_velocity.to_core(), jump: std::mem::take(&mut self.wants_jump) };
        let rate = match (body.can_process(), self.follow_clock) {
            (false, _) => 0.0,
            (true, false) => 1.0,
            (true, true) => rate,
        };
        let start = transform.origin.to_core() + to_feet;
        self.state.feet = start;
        let velocity =
            self.state.step(&world.physics(), collider.id(), &settings, intent, (delta * rate) as f32);
        collider.place(Affine3A::from_translation(self.state.feet), body.get_collision_layer());
        let position = (self.state.feet != start).then(|| (self.state.feet - to_feet).to_engine());
        Some((position, (velocity * rate as f32).to_engine()))
    }

    /// Exported games carry no source, so this only ever speaks up during development.
    fn script_calls_engine(&self) -> bool {
        let Some(script) = self.base().get_script() else { return false };
        let source = script.get_source_code().to_string();
        let mut code = source.lines().filter_map(|line| line.split('#').next());
        code.any(|line| line.contains("is_on_floor(") || line.contains("move_and_slide("))
    }
}
