use godot::prelude::*;
use loam_core::navigation::{LinkKind, Tuning};

use crate::support::convert::ToEngine;

/// Steering, avoidance and pathfinding settings for characters and crowds.
///
/// The resource holds no state, so any number of nodes can share one. Its constants are the behaviours for
/// `LoamCharacter3D.steer()` and `LoamCrowd3D.steer_agents()`. A target is a `Vector3`, or a `Node3D` that is followed
/// as it moves.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamSteering {
    /// The top speed, in metres per second. A crowd uses its own `max_speed` instead.
    #[export_group(name = "Motion")]
    #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m/s"))]
    #[init(val = Tuning::default().max_speed)]
    max_speed: f32,
    /// The acceleration and braking, in metres per second squared. Avoidance can exceed it.
    #[export(range = (0.1, 100.0, 0.1, or_greater, suffix = "m/s²"))]
    #[init(val = Tuning::default().acceleration)]
    acceleration: f32,
    /// The turning speed, in radians per second, or 0 for no limit. An agent slows down while it faces the wrong way.
    /// Avoidance can exceed this limit.
    #[export(range = (0.0, 1080.0, 1.0, or_greater, radians_as_degrees, suffix = "°/s"))]
    #[init(val = Tuning::default().turn_speed)]
    turn_speed: f32,
    /// If true, the agent avoids other characters and crowd agents.
    #[export_group(name = "Avoidance")]
    #[export]
    #[init(val = Tuning::default().avoid)]
    avoid: bool,
    /// The diameter that others avoid, in metres. It applies only if it is larger than the agent's shape.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = Tuning::default().body_diameter)]
    body_diameter: f32,
    /// How far ahead avoidance predicts collisions with others, in seconds.
    #[export(range = (0.1, 5.0, 0.05, suffix = "s"))]
    #[init(val = Tuning::default().look_ahead)]
    look_ahead: f32,
    /// If true, the agent uses pathfinding to get around walls. If false, it heads straight for its goal.
    #[export_group(name = "Pathfinding")]
    #[export]
    #[init(val = Tuning::default().find_routes)]
    find_routes: bool,
    /// If true, a character's routes take the jumps that its `jump_height` and `max_speed` allow.
    #[export]
    #[init(val = Tuning::default().can_jump)]
    can_jump: bool,
    /// The highest ledge that a route drops from, in metres.
    #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m"))]
    #[init(val = Tuning::default().max_drop_height)]
    max_drop_height: f32,
    /// If true, routes lead through closed doors whose `opens_for_npcs` is on.
    #[export]
    #[init(val = Tuning::default().can_open_doors)]
    can_open_doors: bool,
    /// What a metre of a `LoamTerrainRoad3D` costs a route, where a metre of plain ground costs 1. At 0.5 the agent keeps to roads.
    #[export(range = (0.1, 10.0, 0.05, or_greater))]
    #[init(val = Tuning::default().road_cost)]
    road_cost: f32,
    /// The same for water that is deeper than a fifth of the agent's height.
    #[export(range = (0.1, 100.0, 0.1, or_greater))]
    #[init(val = Tuning::default().shallow_water_cost)]
    shallow_water_cost: f32,
    /// The same for water that is deeper than half of its height. At `INF` no route enters it.
    #[export(range = (0.1, 100.0, 0.1, or_greater))]
    #[init(val = Tuning::default().deep_water_cost)]
    deep_water_cost: f32,
    /// How far `WANDER` strays from its target, in metres.
    #[export_group(name = "Ranges")]
    #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
    #[init(val = Tuning::default().wander_radius)]
    wander_radius: f32,
    /// `FLEE` and `EVADE` run from a threat while it is within this distance, in metres.
    #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
    #[init(val = Tuning::default().flee_distance)]
    flee_distance: f32,
    /// The distance within which flock members affect each other, in metres. A flock is all agents that share this
    /// resource.
    #[export_group(name = "Flocking")]
    #[export(range = (0.1, 50.0, 0.1, suffix = "m"))]
    #[init(val = Tuning::default().flock_distance)]
    flock_distance: f32,
    /// How strongly an agent keeps away from its nearest flock members. 1 is as strong as a behaviour.
    #[export(range = (0.0, 4.0, 0.01))]
    #[init(val = Tuning::default().separation)]
    separation: f32,
    /// How strongly an agent matches the velocity of nearby flock members.
    #[export(range = (0.0, 4.0, 0.01))]
    #[init(val = Tuning::default().alignment)]
    alignment: f32,
    /// How strongly an agent steers towards the centre of nearby flock members.
    #[export(range = (0.0, 4.0, 0.01))]
    #[init(val = Tuning::default().cohesion)]
    cohesion: f32,
    /// The distance between neighbours in a `FORMATION`, in metres.
    #[export_group(name = "Formation")]
    #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m"))]
    #[init(val = Tuning::default().formation_spacing)]
    formation_spacing: f32,
    /// The distance between the positions that `get_spawn_offset()` returns, in metres.
    #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m"))]
    #[init(val = Tuning::default().spawn_spacing)]
    spawn_spacing: f32,

    has_complained: bool,
}

/// Makes one of `LoamSteering` and `Tuning` from the other, since they have the same fields.
macro_rules! with_fields {
    ($kind:ident from $source:ident $(, $extra:ident: $value:expr)?) => {
        with_fields!($kind, $source, [max_speed, acceleration, turn_speed, avoid, body_diameter, look_ahead,
            find_routes, can_jump, max_drop_height, can_open_doors, road_cost, shallow_water_cost, deep_water_cost,
            wander_radius, flee_distance, flock_distance, separation, alignment,
            cohesion, formation_spacing, spawn_spacing] $($extra: $value)?)
    };
    ($kind:ident, $source:ident, [$($field:ident),*] $($rest:tt)*) => {
        $kind { $($field: $source.$field,)* $($rest)* }
    };
}

#[godot_api]
impl LoamSteering {
    /// No behaviour. A character uses its `desired_velocity`, and a crowd agent stands still.
    #[constant]
    pub const NONE: i32 = 0;
    /// Heads for the target at full speed.
    #[constant]
    pub const SEEK: i32 = 1;
    /// Goes to the target and stops there, or as close as those that arrived earlier allow.
    #[constant]
    pub const ARRIVE: i32 = 2;
    /// Runs from the target while it is within `flee_distance`.
    #[constant]
    pub const FLEE: i32 = 3;
    /// Heads for the target's predicted position.
    #[constant]
    pub const PURSUE: i32 = 4;
    /// Flees from the target's predicted position.
    #[constant]
    pub const EVADE: i32 = 5;
    /// Wanders at half speed within `wander_radius` of the target. With no target, it wanders around its current
    /// position.
    #[constant]
    pub const WANDER: i32 = 6;
    /// Visits each point of an array in order, and stops at the last.
    #[constant]
    pub const FOLLOW_PATH: i32 = 7;
    /// Visits each point of an array in order, in a loop.
    #[constant]
    pub const PATROL: i32 = 8;
    /// Keeps a slot in a wedge behind a leader, which is a `Node3D`. The first to join is nearest to the leader.
    #[constant]
    pub const FORMATION: i32 = 9;

    /// For `link_entered`: a `LoamPathLink3D` that is walked.
    #[constant]
    const LINK_WALK: i32 = LinkKind::Walk as i32;
    /// For `link_entered`: a jump.
    #[constant]
    const LINK_JUMP: i32 = LinkKind::Jump as i32;
    /// For `link_entered`: a drop from a ledge.
    #[constant]
    const LINK_DROP: i32 = LinkKind::Drop as i32;
    /// For `link_entered`: a `LoamLadder3D`.
    #[constant]
    const LINK_LADDER: i32 = LinkKind::Ladder as i32;
    /// For `link_entered`: a closed `LoamDoor3D`, which is about to open.
    #[constant]
    const LINK_DOOR: i32 = LinkKind::Door as i32;

    /// Returns new settings for something wide, heavy and slow to turn: a body 3.2 m across, 9 m apart in formation.
    #[func]
    fn mech() -> Gd<Self> {
        Self::of(Tuning::mech())
    }

    /// Returns new settings for something small and quick that follows closely.
    #[func]
    fn pet() -> Gd<Self> {
        Self::of(Tuning::pet())
    }

    /// Returns the spawn position of squad member `index`, counting from 0, relative to a leader that faces -Z.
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
    pub fn of(tuning: Tuning) -> Gd<Self> {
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
