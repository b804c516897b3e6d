use godot::prelude::*;
use loam_core::navigation::Tuning;

use crate::support::convert::ToEngine;

/// How a kind of character or crowd steers.
///
/// It holds no state, so any number may share one. Its constants are the behaviours for `LoamCharacter3D.steer()`
/// and `LoamCrowd3D.steer_agents()`. A target is a `Vector3`, or a `Node3D` that is followed as it moves.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamSteering {
    /// Its top speed, in metres a second. A crowd has its own `max_speed` instead.
    #[export_group(name = "Motion")]
    #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m/s"))]
    #[init(val = Tuning::default().max_speed)]
    max_speed: f32,
    /// How fast it speeds up and slows down, in metres a second squared. Avoidance is not bound by it.
    #[export(range = (0.1, 100.0, 0.1, or_greater, suffix = "m/s²"))]
    #[init(val = Tuning::default().acceleration)]
    acceleration: f32,
    /// How fast it turns, in radians a second, or 0 for no limit. It slows while it faces the wrong way. Avoidance
    /// is not bound by it.
    #[export(range = (0.0, 1080.0, 1.0, or_greater, radians_as_degrees, suffix = "°/s"))]
    #[init(val = Tuning::default().turn_speed)]
    turn_speed: f32,
    /// Whether it steers clear of other characters and agents.
    #[export_group(name = "Avoidance")]
    #[export]
    #[init(val = Tuning::default().avoid)]
    avoid: bool,
    /// How far across others take it to be, in metres, if that is more than its shape.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = Tuning::default().body_diameter)]
    body_diameter: f32,
    /// How far ahead it looks for collisions with others, in seconds.
    #[export(range = (0.1, 5.0, 0.05, suffix = "s"))]
    #[init(val = Tuning::default().look_ahead)]
    look_ahead: f32,
    /// Whether a walker finds its way round walls. Without it, it heads straight for its goal.
    #[export]
    #[init(val = Tuning::default().find_routes)]
    find_routes: bool,
    /// How far `WANDER` strays from its target, in metres.
    #[export_group(name = "Ranges")]
    #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
    #[init(val = Tuning::default().wander_radius)]
    wander_radius: f32,
    /// How far away a threat is still fled from or evaded, in metres.
    #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
    #[init(val = Tuning::default().flee_distance)]
    flee_distance: f32,
    /// How far away the others of its flock count, in metres. A flock is all that share this resource.
    #[export_group(name = "Flocking")]
    #[export(range = (0.1, 50.0, 0.1, suffix = "m"))]
    #[init(val = Tuning::default().flock_distance)]
    flock_distance: f32,
    /// How hard it keeps away from the nearest of its flock. At 1 that pulls as hard as a behaviour does.
    #[export(range = (0.0, 4.0, 0.01))]
    #[init(val = Tuning::default().separation)]
    separation: f32,
    /// How hard it matches their velocity.
    #[export(range = (0.0, 4.0, 0.01))]
    #[init(val = Tuning::default().alignment)]
    alignment: f32,
    /// How hard it makes for their middle.
    #[export(range = (0.0, 4.0, 0.01))]
    #[init(val = Tuning::default().cohesion)]
    cohesion: f32,
    /// Between neighbours in a `FORMATION`, in metres.
    #[export_group(name = "Formation")]
    #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m"))]
    #[init(val = Tuning::default().formation_spacing)]
    formation_spacing: f32,
    /// Between the places that `get_spawn_offset()` gives, in metres.
    #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m"))]
    #[init(val = Tuning::default().spawn_spacing)]
    spawn_spacing: f32,

    has_complained: bool,
}

/// Makes one of `LoamSteering` and `Tuning` from the other, since they have the same fields.
macro_rules! with_fields {
    ($kind:ident from $source:ident $(, $extra:ident: $value:expr)?) => {
        with_fields!($kind, $source, [max_speed, acceleration, turn_speed, avoid, body_diameter, look_ahead,
            find_routes, wander_radius, flee_distance, flock_distance, separation, alignment,
            cohesion, formation_spacing, spawn_spacing] $($extra: $value)?)
    };
    ($kind:ident, $source:ident, [$($field:ident),*] $($rest:tt)*) => {
        $kind { $($field: $source.$field,)* $($rest)* }
    };
}

#[godot_api]
impl LoamSteering {
    /// No behaviour. A character goes by its `desired_velocity`, and an agent stands.
    #[constant]
    pub const NONE: i32 = 0;
    /// Heads for the target at full speed.
    #[constant]
    pub const SEEK: i32 = 1;
    /// Goes to the target and stops there, or as near as those who got there first allow.
    #[constant]
    pub const ARRIVE: i32 = 2;
    /// Runs from the target while it is within `flee_distance`.
    #[constant]
    pub const FLEE: i32 = 3;
    /// Seeks where the target is going to be.
    #[constant]
    pub const PURSUE: i32 = 4;
    /// Flees from where the target is going to be.
    #[constant]
    pub const EVADE: i32 = 5;
    /// Strolls at half speed within `wander_radius` of the target, or with no target of where it is now.
    #[constant]
    pub const WANDER: i32 = 6;
    /// Passes each point of an array in turn, and arrives at the last.
    #[constant]
    pub const FOLLOW_PATH: i32 = 7;
    /// Passes each point of an array in turn, and starts again.
    #[constant]
    pub const PATROL: i32 = 8;
    /// Keeps a slot in a wedge behind a leader, which is a `Node3D`. Whoever joined first is nearest.
    #[constant]
    pub const FORMATION: i32 = 9;

    /// A new tuning for something wide, heavy and slow to turn: a body 3.2 m across, 9 m apart in formation.
    #[func]
    fn mech() -> Gd<Self> {
        Self::of(Tuning::mech())
    }

    /// A new tuning for something small and quick that keeps close at heel.
    #[func]
    fn pet() -> Gd<Self> {
        Self::of(Tuning::pet())
    }

    /// Where to put down a squad's member, counted from 0, measured from a leader that faces -Z.
    #[func(gd_self)]
    fn get_spawn_offset(mut this: Gd<Self>, index: i64) -> Vector3 {
        let Ok(index) = index.try_into() else {
            godot_error!("LoamSteering.get_spawn_offset needs an index from 0 to {}, not {index}.", u32::MAX);
            return Vector3::ZERO;
        };
        Self::tuning(&mut this).spawn_offset(index).to_engine()
    }
}

impl LoamSteering {
    fn of(tuning: Tuning) -> Gd<Self> {
        Gd::from_object(with_fields!(Self from tuning, has_complained: false))
    }

    /// A value that is out of range is reported once, and counts as its default.
    pub fn tuning(this: &mut Gd<Self>) -> Tuning {
        let mut this = this.bind_mut();
        let mut tuning = with_fields!(Tuning from this);
        let fault = tuning.repair();
        if !std::mem::replace(&mut this.has_complained, fault.is_some()) {
            fault.inspect(|fault| godot_error!("LoamSteering.{fault}."));
        }
        tuning
    }
}
