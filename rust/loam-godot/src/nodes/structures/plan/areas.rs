//! The rooms and doorways of a plan, as resources. Their properties are the keys of the file format.

use godot::prelude::*;
use loam_core::structures::dungeon::{Doorway, Room, Side};

use super::item::{Item, methods, narrow, side_named, widen};
use crate::support::convert::{from_strings, to_strings};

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
    /// If false, the room is open to the sky.
    #[export]
    #[var(set)]
    #[init(val = true)]
    roof: bool,
    /// Your own labels, for scripts, furnishing rules and kits.
    #[export]
    #[var(set)]
    tags: PackedStringArray,
    /// The items that lie in the room as keys. Each opens the doorways that name it as their `lock`.
    #[export]
    #[var(set)]
    keys: PackedStringArray,

    edited_at: u64,
    base: Base<Resource>,
}

methods! {
    LoamDungeonRoom, set_x(x: Vector2), set_z(z: Vector2), set_floor(floor: f64), set_height(height: f64),
    set_wall_material(wall_material: GString), set_floor_material(floor_material: GString), set_roof(roof: bool),
    set_tags(tags: PackedStringArray), set_keys(keys: PackedStringArray);

    #[func]
    fn _get_room_name(&self) -> GString {
        self.base().get_name()
    }

    #[func]
    fn _set_room_name(&mut self, name: GString) {
        self.base_mut().set_name(&name);
        self.changed();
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
            roof: room.roof,
            tags: from_strings(&room.tags),
            keys: from_strings(&room.keys),
            edited_at: 0,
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
            roof: self.roof,
            tags: to_strings(&self.tags),
            keys: to_strings(&self.keys),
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
    /// Your own labels, for scripts and furnishing rules.
    #[export]
    #[var(set)]
    tags: PackedStringArray,
    /// The item that opens the doorway. If it is set, the dungeon puts a locked door here.
    #[export]
    #[var(set)]
    lock: GString,

    side: Option<Side>,
    edited_at: u64,
    base: Base<Resource>,
}

methods! {
    LoamDungeonDoorway, set_x(x: Vector2), set_z(z: Vector2), set_floor(floor: f64), set_height(height: f64),
    set_tags(tags: PackedStringArray), set_lock(lock: GString);

    #[func]
    fn get_opens(&self) -> GString {
        self.side.map_or("", Side::name).into()
    }

    #[func]
    fn set_opens(&mut self, side: GString) {
        self.side = if side.is_empty() { None } else { side_named("LoamDungeonDoorway.opens", &side).or(self.side) };
        self.changed();
    }
}

impl Item for LoamDungeonDoorway {
    type Core = Doorway;

    fn from_core(&Doorway { x, z, floor, height, opens, ref tags, ref lock }: &Doorway) -> Gd<Self> {
        Gd::from_init_fn(|base| Self {
            x: narrow(x),
            z: narrow(z),
            floor,
            height,
            opens: PhantomVar::default(),
            tags: from_strings(tags),
            lock: lock.into(),
            side: opens,
            edited_at: 0,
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
            tags: to_strings(&self.tags),
            lock: self.lock.to_string(),
        }
    }
}
