//! The ramps, pillars and pits of a plan, as resources. Their properties are the keys of the file format.

use godot::prelude::*;
use loam_core::structures::dungeon::{Pillar, Pit, Ramp, Side};

use super::item::{Item, methods, narrow, side_named, widen};

/// A ramp or a stair in a `LoamDungeonPlan`. One that reaches the floor of a room above cuts a stairwell through to it.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamDungeonRamp {
    /// The X coordinates of the ramp's two edges, in metres, on the plan's grid.
    #[export]
    #[var(set, hint = RANGE, hint_string = "-100,100,0.05,or_less,or_greater,suffix:m")]
    #[init(val = narrow(Ramp::default().x))]
    x: Vector2,
    /// The Z coordinates of the ramp's two edges.
    #[export]
    #[var(set, hint = RANGE, hint_string = "-100,100,0.05,or_less,or_greater,suffix:m")]
    #[init(val = narrow(Ramp::default().z))]
    z: Vector2,
    /// The Y coordinate of the ramp's lower end, in metres.
    #[export(range = (-20.0, 20.0, 0.05, or_less, or_greater, suffix = "m"))]
    #[var(set)]
    from: f64,
    /// The Y coordinate of the ramp's upper end. The slope can be up to 45°.
    #[export(range = (-20.0, 20.0, 0.05, or_less, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = Ramp::default().to)]
    to: f64,
    /// The uphill direction: "+x", "-x", "+z" or "-z".
    #[export]
    #[var(get, set, hint = ENUM, hint_string = "+x,-x,+z,-z")]
    rises: PhantomVar<GString>,
    /// If true, it is a stair with steps of up to 0.2 m, made of its room's floor material. A `LoamCharacter3D` climbs those, but a
    /// plain `CharacterBody3D` needs a ramp.
    #[export]
    #[var(set)]
    steps: bool,

    #[init(val = Ramp::default().rises)]
    side: Side,
    edited_at: u64,
    base: Base<Resource>,
}

methods! {
    LoamDungeonRamp, set_x(x: Vector2), set_z(z: Vector2), set_from(from: f64), set_to(to: f64), set_steps(steps: bool);

    #[func]
    fn get_rises(&self) -> GString {
        self.side.name().into()
    }

    #[func]
    fn set_rises(&mut self, side: GString) {
        self.side = side_named("LoamDungeonRamp.rises", &side).unwrap_or(self.side);
        self.changed();
    }
}

impl Item for LoamDungeonRamp {
    type Core = Ramp;

    fn from_core(&Ramp { x, z, from, to, rises, steps }: &Ramp) -> Gd<Self> {
        Gd::from_init_fn(|base| Self {
            x: narrow(x),
            z: narrow(z),
            from,
            to,
            rises: PhantomVar::default(),
            steps,
            side: rises,
            edited_at: 0,
            base,
        })
    }

    fn to_core(&self) -> Ramp {
        Ramp {
            x: widen(self.x),
            z: widen(self.z),
            from: self.from,
            to: self.to,
            rises: self.side,
            steps: self.steps,
        }
    }
}

/// A pillar in a `LoamDungeonPlan`: a solid block in a room, made of that room's wall material.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamDungeonPillar {
    /// The X coordinates of the pillar's two edges, in metres, on the plan's grid.
    #[export]
    #[var(set, hint = RANGE, hint_string = "-100,100,0.05,or_less,or_greater,suffix:m")]
    #[init(val = narrow(Pillar::default().x))]
    x: Vector2,
    /// The Z coordinates of the pillar's two edges.
    #[export]
    #[var(set, hint = RANGE, hint_string = "-100,100,0.05,or_less,or_greater,suffix:m")]
    #[init(val = narrow(Pillar::default().z))]
    z: Vector2,
    /// The Y coordinate of the floor that the pillar is on, in metres.
    #[export(range = (-20.0, 20.0, 0.05, or_less, or_greater, suffix = "m"))]
    #[var(set)]
    floor: f64,
    /// The pillar's height, in metres. At 0 it reaches the ceiling.
    #[export(range = (0.0, 20.0, 0.05, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = Pillar::default().height)]
    height: f64,

    edited_at: u64,
    base: Base<Resource>,
}

methods! {
    LoamDungeonPillar, set_x(x: Vector2), set_z(z: Vector2), set_floor(floor: f64), set_height(height: f64);
}

impl Item for LoamDungeonPillar {
    type Core = Pillar;

    fn from_core(&Pillar { x, z, floor, height }: &Pillar) -> Gd<Self> {
        Gd::from_init_fn(|base| Self { x: narrow(x), z: narrow(z), floor, height, edited_at: 0, base })
    }

    fn to_core(&self) -> Pillar {
        Pillar { x: widen(self.x), z: widen(self.z), floor: self.floor, height: self.height }
    }
}

/// A pit in a `LoamDungeonPlan`: a sunken part of a room's floor. One that reaches a room below is an open hole.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamDungeonPit {
    /// The X coordinates of the pit's two edges, in metres, on the plan's grid.
    #[export]
    #[var(set, hint = RANGE, hint_string = "-100,100,0.05,or_less,or_greater,suffix:m")]
    #[init(val = narrow(Pit::default().x))]
    x: Vector2,
    /// The Z coordinates of the pit's two edges.
    #[export]
    #[var(set, hint = RANGE, hint_string = "-100,100,0.05,or_less,or_greater,suffix:m")]
    #[init(val = narrow(Pit::default().z))]
    z: Vector2,
    /// The Y coordinate of the floor that the pit is in, in metres.
    #[export(range = (-20.0, 20.0, 0.05, or_less, or_greater, suffix = "m"))]
    #[var(set)]
    floor: f64,
    /// How far the pit's bottom is below the floor, in metres.
    #[export(range = (0.05, 20.0, 0.05, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = Pit::default().depth)]
    depth: f64,

    edited_at: u64,
    base: Base<Resource>,
}

methods! {
    LoamDungeonPit, set_x(x: Vector2), set_z(z: Vector2), set_floor(floor: f64), set_depth(depth: f64);
}

impl Item for LoamDungeonPit {
    type Core = Pit;

    fn from_core(&Pit { x, z, floor, depth }: &Pit) -> Gd<Self> {
        Gd::from_init_fn(|base| Self { x: narrow(x), z: narrow(z), floor, depth, edited_at: 0, base })
    }

    fn to_core(&self) -> Pit {
        Pit { x: widen(self.x), z: widen(self.z), floor: self.floor, depth: self.depth }
    }
}
