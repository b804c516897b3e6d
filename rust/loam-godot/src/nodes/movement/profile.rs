use godot::prelude::*;
use loam_core::movement::MotionProfile;

use crate::support::report::setters;

/// How a `LoamCharacter3D` accelerates, jumps, crouches, swims and climbs.
///
/// The defaults change nothing in how a character walks and jumps. The resource holds no state, so any number of characters can
/// share one. A script that calls `move_and_slide()` uses only the crouch height and the step smoothing.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamMotionProfile {
    /// Multiplies gravity. A jump still reaches `jump_height`, in less time or in more.
    #[export_group(name = "Gravity")]
    #[export(range = (0.0, 5.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = MotionProfile::default().gravity_scale)]
    gravity_scale: f32,
    /// Multiplies gravity again while the character falls. Platformers often use 1.5 to 2.
    #[export(range = (0.0, 5.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = MotionProfile::default().fall_gravity_scale)]
    fall_gravity_scale: f32,
    /// How fast it speeds up, turns and stops on the ground, in water or in flight, in metres per second squared. 0 is
    /// instant.
    #[export_group(name = "Acceleration")]
    #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m/s²"))]
    #[var(set)]
    #[init(val = MotionProfile::default().ground_acceleration)]
    ground_acceleration: f32,
    /// The same during a jump or a fall. 0 is instant.
    #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m/s²"))]
    #[var(set)]
    #[init(val = MotionProfile::default().air_acceleration)]
    air_acceleration: f32,
    /// How long after walking off an edge `jump()` still works, in seconds.
    #[export_group(name = "Jumping")]
    #[export(range = (0.0, 0.5, 0.01, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = MotionProfile::default().coyote_time)]
    coyote_time: f32,
    /// How long before landing a `jump()` is remembered, in seconds.
    #[export(range = (0.0, 0.5, 0.01, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = MotionProfile::default().jump_buffer_time)]
    jump_buffer_time: f32,
    /// The share of its upward speed that a jump keeps after `shorten_jump()`.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = MotionProfile::default().short_jump_scale)]
    short_jump_scale: f32,
    /// How many more times it can jump in the air. 1 gives a double jump.
    #[export(range = (0.0, 5.0, 1.0, or_greater))]
    #[var(set)]
    #[init(val = MotionProfile::default().air_jumps)]
    air_jumps: u32,
    /// Its height while it crouches, as a share of its full height. A capsule never gets shorter than it is wide.
    #[export_group(name = "Crouching")]
    #[export(range = (0.1, 1.0, 0.01))]
    #[var(set)]
    #[init(val = MotionProfile::default().crouch_height_scale)]
    crouch_height_scale: f32,
    /// Multiplies its speed on the ground while it crouches.
    #[export(range = (0.0, 1.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = MotionProfile::default().crouch_speed_scale)]
    crouch_speed_scale: f32,
    /// If true, it swims in a `LoamWater3D` and in the terrain's rivers and lakes. If false, it walks on the bottom.
    #[export_group(name = "Swimming")]
    #[export]
    #[var(set)]
    #[init(val = MotionProfile::default().can_swim)]
    can_swim: bool,
    /// Multiplies its speed while it swims.
    #[export(range = (0.0, 1.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = MotionProfile::default().swim_speed_scale)]
    swim_speed_scale: f32,
    /// The share of its height that is under water when it starts to swim. It floats at about that depth.
    #[export(range = (0.2, 1.0, 0.01))]
    #[var(set)]
    #[init(val = MotionProfile::default().swim_depth)]
    swim_depth: f32,
    /// Its top speed on a `LoamLadder3D`, in metres per second. At 0 it ignores ladders.
    #[export_group(name = "Ladders and Stairs")]
    #[export(range = (0.0, 10.0, 0.1, or_greater, suffix = "m/s"))]
    #[var(set)]
    #[init(val = MotionProfile::default().climb_speed)]
    climb_speed: f32,
    /// How long `get_step_offset()` takes to catch up with most of a step, in seconds.
    #[export(range = (0.0, 0.5, 0.01, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = MotionProfile::default().step_smoothing_time)]
    step_smoothing_time: f32,
    base: Base<Resource>,
}

setters! {
    LoamMotionProfile,
    set_gravity_scale(gravity_scale: f32, -100.0..=100.0),
    set_fall_gravity_scale(fall_gravity_scale: f32, 0.0..=100.0),
    set_ground_acceleration(ground_acceleration: f32, 0.0..=1.0e6),
    set_air_acceleration(air_acceleration: f32, 0.0..=1.0e6),
    set_coyote_time(coyote_time: f32, 0.0..=60.0),
    set_jump_buffer_time(jump_buffer_time: f32, 0.0..=60.0),
    set_short_jump_scale(short_jump_scale: f32, 0.0..=1.0),
    set_air_jumps(air_jumps: u32, 0..=1_000_000),
    set_crouch_height_scale(crouch_height_scale: f32, 0.1..=1.0),
    set_crouch_speed_scale(crouch_speed_scale: f32, 0.0..=100.0),
    set_can_swim(can_swim: bool),
    set_swim_speed_scale(swim_speed_scale: f32, 0.0..=100.0),
    set_swim_depth(swim_depth: f32, 0.2..=1.0),
    set_climb_speed(climb_speed: f32, 0.0..=100.0),
    set_step_smoothing_time(step_smoothing_time: f32, 0.0..=60.0);
}

impl LoamMotionProfile {
    fn changed(&mut self) {
        self.base_mut().emit_changed();
    }

    pub(super) fn to_core(&self) -> MotionProfile {
        MotionProfile {
            gravity_scale: self.gravity_scale,
            fall_gravity_scale: self.fall_gravity_scale,
            ground_acceleration: self.ground_acceleration,
            air_acceleration: self.air_acceleration,
            coyote_time: self.coyote_time,
            jump_buffer_time: self.jump_buffer_time,
            short_jump_scale: self.short_jump_scale,
            air_jumps: self.air_jumps,
            crouch_height_scale: self.crouch_height_scale,
            crouch_speed_scale: self.crouch_speed_scale,
            can_swim: self.can_swim,
            swim_speed_scale: self.swim_speed_scale,
            swim_depth: self.swim_depth,
            climb_speed: self.climb_speed,
            step_smoothing_time: self.step_smoothing_time,
        }
    }
}
