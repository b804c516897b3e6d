//! The rooms, doorways and ramps of a plan, as resources. Their properties are the keys of the file format.

use godot::prelude::*;
use loam_core::structures::dungeon::{Doorway, Ramp, Room, Side};

use super::note_edit;

pub(super) trait Item:
    GodotClass<Declarer = godot::obj::bounds::DeclUser> + Inherits<Resource>
{
    type Core;
    fn from_core(core: &Self::Core) -> Gd<Self>;
    fn to_core(&self) -> Self::Core;
}

fn narrow(edges: [f64; 2]) -> Vector2 {
    Vector2::new(edges[0] as f32, edges[1] as f32)
}

/// By way of the shortest decimal, so that 0.1 stays 0.1 in a file.
fn widen(edges: Vector2) -> [f64; 2] {
    [edges.x, edges.y].map(|edge| edge.to_string().parse().unwrap_or(f64::NAN))
}

fn side_named(property: &str, name: &GString) -> Option<Side> {
    let side = Side::ALL.into_iter().find(|side| *name == side.name());
    if side.is_none() {
        godot_error!("{property} must be \"+x\", \"-x\", \"+z\" or \"-z\", not \"{name}\".");
    }
    side
}

/// A file could not hold a number that is not finite.
fn is_finite(value: &Variant) -> bool {
    value.try_to::<f64>().map_or(true, f64::is_finite)
        && value.try_to::<Vector2>().map_or(true, Vector2::is_finite)
}

/// Declares the plain setters of a class, and the rest of its methods.
macro_rules! methods {
    ($class:ident, $($setter:ident($field:ident: $kind:ident)),*; $($rest:tt)*) => {
        #[godot_api]
        impl $class {
            $(
                #[func]
                fn $setter(&mut self, value: $kind) {
                    if !is_finite(&value.to_variant()) {
                        return godot_error!("{}.{} must be finite, not {value}.", stringify!($class), stringify!($field));
                    }
                    self.$field = value;
                    note_edit(&mut self.base_mut());
                }
            )*
            $($rest)*
        }
    };
}

/// A room in a `LoamDungeonPlan`: a box of empty space that gets a floor, walls and a roof.
///
/// Leave one cell between two rooms for their wall.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamDungeonRoom {
    /// The room's name in error messages. It is the same as the resource's name.
    #[var(get = _get_room_name, set = _set_room_name, usage_flags = [EDITOR])]
    name: PhantomVar<GString>,
    /// The X coordinates of the room's two edges, in metres, on the plan's grid.
    #[export]
    #[var(set, hint = RANGE, hint_string = "-100,100,0.05,or_less,or_greater,suffix:m")]
    #[init(val = narrow(Room::default().x))]
    x: Vector2,
    /// The Z coordinates of the room's two edges.
    #[export]
    #[var(set, hint = RANGE, hint_string = "-100,100,0.05,or_less,or_greater,suffix:m")]
    #[init(val = narrow(Room::default().z))]
    z: Vector2,
    /// The Y coordinate of the room's floor, in metres.
    #[export(range = (-20.0, 20.0, 0.05, or_less, or_greater, suffix = "m"))]
    #[var(set)]
    floor: f64,
    /// The height from floor to ceiling, in metres.
    #[export(range = (0.05, 20.0, 0.05, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = Room::default().height)]
    height: f64,
    /// The walls' material: the name of one of Loam's materials, or a key in the dungeon's `materials`.
    #[export]
    #[var(set, hint = ENUM_SUGGESTION, hint_string = "concrete,paint,tile,rust,grate,hazard,roof,brick,plaster,planks")]
    #[init(val = GString::from(&Room::default().wall_material))]
    wall_material: GString,
    /// The floor's material, named in the same way as `wall_material`.
    #[export]
    #[var(set, hint = ENUM_SUGGESTION, hint_string = "concrete,paint,tile,rust,grate,hazard,roof,brick,plaster,planks")]
    #[init(val = GString::from(&Room::default().floor_material))]
    floor_material: GString,
    base: Base<Resource>,
}

methods! {
    LoamDungeonRoom, set_x(x: Vector2), set_z(z: Vector2), set_floor(floor: f64), set_height(height: f64),
    set_wall_material(wall_material: GString), set_floor_material(floor_material: GString);

    #[func]
    fn _get_room_name(&self) -> GString {
        self.base().get_name()
    }

    #[func]
    fn _set_room_name(&mut self, name: GString) {
        self.base_mut().set_name(&name);
        note_edit(&mut self.base_mut());
    }
}

impl Item for LoamDungeonRoom {
    type Core = Room;

    fn from_core(room: &Room) -> Gd<Self> {
        let (x, z, &Room { floor, height, .. }) = (narrow(room.x), narrow(room.z), room);
        let (wall_material, floor_material) =
            (GString::from(&room.wall_material), GString::from(&room.floor_material));
        let mut item = Gd::from_init_fn(|base| Self {
            name: PhantomVar::default(),
            x,
            z,
            floor,
            height,
            wall_material,
            floor_material,
            base,
        });
        item.set_name(&room.name);
        item
    }

    fn to_core(&self) -> Room {
        let (name, Self { floor, height, .. }) = (self.base().get_name().to_string(), self);
        let (wall_material, floor_material) =
            (self.wall_material.to_string(), self.floor_material.to_string());
        Room {
            name,
            x: widen(self.x),
            z: widen(self.z),
            floor: *floor,
            height: *height,
            wall_material,
            floor_material,
        }
    }
}

/// A doorway or a corridor in a `LoamDungeonPlan`. It connects all the rooms that it touches.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamDungeonDoorway {
    /// The X coordinates of the doorway's two edges, in metres, on the plan's grid.
    #[export]
    #[var(set, hint = RANGE, hint_string = "-100,100,0.05,or_less,or_greater,suffix:m")]
    #[init(val = narrow(Doorway::default().x))]
    x: Vector2,
    /// The Z coordinates of the doorway's two edges.
    #[export]
    #[var(set, hint = RANGE, hint_string = "-100,100,0.05,or_less,or_greater,suffix:m")]
    #[init(val = narrow(Doorway::default().z))]
    z: Vector2,
    /// The Y coordinate of the doorway's floor, in metres.
    #[export(range = (-20.0, 20.0, 0.05, or_less, or_greater, suffix = "m"))]
    #[var(set)]
    floor: f64,
    /// The height from floor to ceiling, in metres.
    #[export(range = (0.05, 20.0, 0.05, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = Doorway::default().height)]
    height: f64,
    /// For an entrance from outside, the side that gets no wall: "+x", "-x", "+z" or "-z". Otherwise, leave it empty.
    #[export]
    #[var(get, set, hint = ENUM_SUGGESTION, hint_string = "+x,-x,+z,-z")]
    opens: PhantomVar<GString>,

    side: Option<Side>,
    base: Base<Resource>,
}

methods! {
    LoamDungeonDoorway, set_x(x: Vector2), set_z(z: Vector2), set_floor(floor: f64), set_height(height: f64);

    #[func]
    fn get_opens(&self) -> GString {
        self.side.map_or("", Side::name).into()
    }

    #[func]
    fn set_opens(&mut self, side: GString) {
        self.side = if side.is_empty() { None } else { side_named("LoamDungeonDoorway.opens", &side).or(self.side) };
        note_edit(&mut self.base_mut());
    }
}

impl Item for LoamDungeonDoorway {
    type Core = Doorway;

    fn from_core(&Doorway { x, z, floor, height, opens }: &Doorway) -> Gd<Self> {
        Gd::from_init_fn(|base| Self {
            x: narrow(x),
            z: narrow(z),
            floor,
            height,
            opens: PhantomVar::default(),
            side: opens,
            base,
        })
    }

    fn to_core(&self) -> Doorway {
        Doorway {
            x: widen(self.x),
            z: widen(self.z),
            floor: self.floor,
            height: self.height,
            opens: self.side,
        }
    }
}

/// A ramp in a `LoamDungeonPlan`. A ramp that reaches the floor of a room above cuts a stairwell through to it.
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

    #[init(val = Ramp::default().rises)]
    side: Side,
    base: Base<Resource>,
}

methods! {
    LoamDungeonRamp, set_x(x: Vector2), set_z(z: Vector2), set_from(from: f64), set_to(to: f64);

    #[func]
    fn get_rises(&self) -> GString {
        self.side.name().into()
    }

    #[func]
    fn set_rises(&mut self, side: GString) {
        self.side = side_named("LoamDungeonRamp.rises", &side).unwrap_or(self.side);
        note_edit(&mut self.base_mut());
    }
}

impl Item for LoamDungeonRamp {
    type Core = Ramp;

    fn from_core(&Ramp { x, z, from, to, rises }: &Ramp) -> Gd<Self> {
        Gd::from_init_fn(|base| Self {
            x: narrow(x),
            z: narrow(z),
            from,
            to,
            rises: PhantomVar::default(),
            side: rises,
            base,
        })
    }

    fn to_core(&self) -> Ramp {
        Ramp { x: widen(self.x), z: widen(self.z), from: self.from, to: self.to, rises: self.side }
    }
}
