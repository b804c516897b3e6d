//! A plan keeps the core's data until someone asks for its items, so that loading a file makes no object for each room.

mod areas;
mod features;
mod item;
mod lists;
mod settings;

use std::cell::OnceCell;
use std::cell::{RefCell, RefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use godot::classes::file_access::ModeFlags;
use godot::classes::{DirAccess, FileAccess};
use godot::global::{Error, error_string};
use godot::prelude::*;
use loam_core::save::hash_of;
use loam_core::structures::dungeon::{self, CELL_SIZES, Plan, STARTER_PLAN};

use self::areas::{LoamDungeonDoorway, LoamDungeonRoom};
use self::features::{LoamDungeonPillar, LoamDungeonPit, LoamDungeonRamp};
use self::lists::Lists;
use crate::support::convert::retyped;
use crate::support::report::{assign, or_report};

const CLASS: &str = "LoamDungeonPlan";

/// Counts the edits to all plans, items, rules and kits, so that none needs to know what holds it.
static EDITS: AtomicU64 = AtomicU64::new(0);

pub(super) fn edit_count() -> u64 {
    EDITS.load(Ordering::Relaxed)
}

/// Returns the new count.
fn count_edit() -> u64 {
    EDITS.fetch_add(1, Ordering::Relaxed) + 1
}

pub(super) fn note_edit(resource: &mut Resource) {
    count_edit();
    resource.emit_changed();
}

/// It changes whenever a plan may have.
pub(super) type Revision = (u64, [u32; 5]);

/// Where a plan came from, which tells it from others in a save. Edits do not change it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Origin {
    pub identity: u64,
    pub is_generated: bool,
}

/// A floor plan for a `LoamDungeon3D`: rooms, doorways, ramps, pillars and pits, in metres on a grid.
///
/// A new plan is empty. When the plan or any of its items changes, each dungeon that uses it is rebuilt by the next
/// frame.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamDungeonPlan {
    /// The size of a grid cell, which is also the thickness of walls, in metres.
    #[export(range = (0.05, 10.0, 0.05, suffix = "m"))]
    #[var(get, set)]
    cell_size: PhantomVar<f64>,
    /// The rooms. Where two overlap, the earlier one gets the space.
    #[export]
    #[var(get, set)]
    rooms: PhantomVar<Array<Option<Gd<LoamDungeonRoom>>>>,
    /// The doorways and corridors. They get only the space that no room occupies.
    #[export]
    #[var(get, set)]
    doorways: PhantomVar<Array<Option<Gd<LoamDungeonDoorway>>>>,
    /// The ramps and stairs, which are placed inside rooms.
    #[export]
    #[var(get, set)]
    ramps: PhantomVar<Array<Option<Gd<LoamDungeonRamp>>>>,
    /// The pillars, which stand in rooms.
    #[export]
    #[var(get, set)]
    pillars: PhantomVar<Array<Option<Gd<LoamDungeonPillar>>>>,
    /// The pits, which are sunk into rooms' floors.
    #[export]
    #[var(get, set)]
    pits: PhantomVar<Array<Option<Gd<LoamDungeonPit>>>>,
    /// The whole plan as JSON. Setting it replaces every item. Invalid text logs an error and changes nothing.
    #[var(get, set, usage_flags = [NONE])]
    json: PhantomVar<GString>,
    /// Pick a file here to write the plan to it, as `save_json()` does. The path is not kept.
    #[var(get = _get_export_json, set = _set_export_json, hint = SAVE_FILE, hint_string = "*.json", usage_flags = [EDITOR])]
    export_json: PhantomVar<GString>,

    /// It is behind any lists until they are next read.
    data: RefCell<Arc<Plan>>,
    lists: RefCell<Option<Lists>>,
    origin: OnceCell<Origin>,
    base: Base<Resource>,
}

#[godot_api]
impl IResource for LoamDungeonPlan {
    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        match property.to_string().as_str() {
            "rooms" => retyped(&value).map(|rooms| self.set_rooms(rooms)).is_some(),
            "doorways" => retyped(&value).map(|doorways| self.set_doorways(doorways)).is_some(),
            "ramps" => retyped(&value).map(|ramps| self.set_ramps(ramps)).is_some(),
            "pillars" => retyped(&value).map(|pillars| self.set_pillars(pillars)).is_some(),
            "pits" => retyped(&value).map(|pits| self.set_pits(pits)).is_some(),
            _ => false,
        }
    }
}

#[godot_api]
impl LoamDungeonPlan {
    /// Returns a procedurally generated plan of up to 50,000 connected rooms. Its entrance is at the origin, entered
    /// from +Z. `loops`, from 0 to 1, is the fraction of other neighbouring rooms that are also connected. Ramps join
    /// the `floors`, which share the rooms. The same arguments always give the same plan. For more control, use
    /// `LoamDungeonSettings`.
    #[func]
    fn generate(
        seed: i64,
        #[opt(default = 12)] room_count: i64,
        #[opt(default = 0.25)] loops: f32,
        #[opt(default = 1)] floors: i64,
    ) -> Option<Gd<Self>> {
        or_report(CLASS, dungeon::generate_floors(seed, room_count, loops, floors)).map(Self::generated)
    }

    /// Writes the plan to a JSON file, in the oldest format that holds it. On failure, an existing file is left intact.
    #[func]
    fn save_json(&self, path: GString) -> Error {
        let draft = format!("{path}.tmp");
        let written = FileAccess::open(&draft, ModeFlags::WRITE).map(|mut file| {
            let json = self.to_core().to_json();
            file.store_string(&json);
            file.close();
            // Godot does not tell of a disk that fills up while it closes a file.
            FileAccess::get_size(&draft) == json.len() as i64
        });
        let error = match written {
            Some(true) => DirAccess::rename_absolute(&draft, &path),
            Some(false) => Error::ERR_FILE_CANT_WRITE,
            None => FileAccess::get_open_error(),
        };
        if error != Error::OK {
            written.inspect(|_| _ = DirAccess::remove_absolute(&draft));
            godot_error!("{CLASS}: cannot write '{path}': {}.", error_string(error.ord().into()).to_lower());
        }
        error
    }

    #[func]
    fn get_cell_size(&self) -> f64 {
        self.data.borrow().cell_size
    }

    #[func]
    fn set_cell_size(&mut self, metres: f64) {
        assign(
            "LoamDungeonPlan.cell_size",
            &mut Arc::make_mut(self.data.get_mut()).cell_size,
            metres,
            CELL_SIZES,
        );
        note_edit(&mut self.base_mut());
    }

    #[func]
    fn get_rooms(&self) -> Array<Option<Gd<LoamDungeonRoom>>> {
        self.lists().rooms.array.clone()
    }

    #[func]
    fn set_rooms(&mut self, rooms: Array<Option<Gd<LoamDungeonRoom>>>) {
        self.lists().rooms.array = rooms;
        note_edit(&mut self.base_mut());
    }

    #[func]
    fn get_doorways(&self) -> Array<Option<Gd<LoamDungeonDoorway>>> {
        self.lists().doorways.array.clone()
    }

    #[func]
    fn set_doorways(&mut self, doorways: Array<Option<Gd<LoamDungeonDoorway>>>) {
        self.lists().doorways.array = doorways;
        note_edit(&mut self.base_mut());
    }

    #[func]
    fn get_ramps(&self) -> Array<Option<Gd<LoamDungeonRamp>>> {
        self.lists().ramps.array.clone()
    }

    #[func]
    fn set_ramps(&mut self, ramps: Array<Option<Gd<LoamDungeonRamp>>>) {
        self.lists().ramps.array = ramps;
        note_edit(&mut self.base_mut());
    }

    #[func]
    fn get_pillars(&self) -> Array<Option<Gd<LoamDungeonPillar>>> {
        self.lists().pillars.array.clone()
    }

    #[func]
    fn set_pillars(&mut self, pillars: Array<Option<Gd<LoamDungeonPillar>>>) {
        self.lists().pillars.array = pillars;
        note_edit(&mut self.base_mut());
    }

    #[func]
    fn get_pits(&self) -> Array<Option<Gd<LoamDungeonPit>>> {
        self.lists().pits.array.clone()
    }

    #[func]
    fn set_pits(&mut self, pits: Array<Option<Gd<LoamDungeonPit>>>) {
        self.lists().pits.array = pits;
        note_edit(&mut self.base_mut());
    }

    #[func]
    fn get_json(&self) -> GString {
        GString::from(&self.to_core().to_json())
    }

    #[func]
    fn set_json(&mut self, json: GString) {
        match Plan::parse(&json.to_string()) {
            Ok(plan) => self.replace(plan),
            Err(error) => godot_error!("{CLASS}: {error}"),
        }
    }

    #[func]
    fn _get_export_json(&self) -> GString {
        GString::new()
    }

    #[func]
    fn _set_export_json(&self, path: GString) {
        if !path.is_empty() {
            self.save_json(path);
        }
    }
}

impl LoamDungeonPlan {
    pub(super) fn of(data: Arc<Plan>, origin: Origin) -> Gd<Self> {
        let mut plan = Self::new_gd();
        plan.bind_mut().data = data.into();
        plan.bind_mut().origin = origin.into();
        plan
    }

    fn generated(plan: Plan) -> Gd<Self> {
        let origin = Origin { identity: hash_of(plan.to_json()), is_generated: true };
        Self::of(plan.into(), origin)
    }

    /// One that is stored is known by its file, and one that a script has built by how it began.
    pub(super) fn origin(&self) -> Origin {
        *self.origin.get_or_init(|| {
            let path = self.base().get_path().to_string();
            let name = if path.is_empty() { self.to_core().to_json() } else { path };
            Origin { identity: hash_of(name), is_generated: false }
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.lists
            .borrow()
            .as_ref()
            .map_or(self.data.borrow().rooms.is_empty(), |lists| lists.rooms.array.is_empty())
    }

    /// Gives one that the editor has only just made a room with a way in.
    pub(super) fn add_starter_room(&mut self) {
        if self.base().get_path().is_empty() && self.lists.get_mut().is_none() && self.is_empty() {
            self.replace(Plan::parse(STARTER_PLAN).expect("the starter plan is valid"));
        }
    }

    pub(super) fn to_core(&self) -> Arc<Plan> {
        let mut data = self.data.borrow_mut();
        self.lists.borrow_mut().iter_mut().for_each(|lists| lists.read_into(&mut data));
        data.clone()
    }

    /// As it was last read: the index in `rooms` of each room, and the same for `doorways`, where either has an empty slot.
    pub(super) fn slots(&self) -> [Option<Vec<usize>>; 2] {
        self.lists.borrow().as_ref().map(|it| [it.rooms.slots(), it.doorways.slots()]).unwrap_or_default()
    }

    pub(super) fn revision(&self) -> Revision {
        (edit_count(), self.lists.borrow().as_ref().map(Lists::hashes).unwrap_or_default())
    }

    fn replace(&mut self, plan: Plan) {
        (self.data, self.lists, self.origin) =
            (RefCell::new(plan.into()), RefCell::default(), OnceCell::new());
        note_edit(&mut self.base_mut());
    }

    fn lists(&self) -> RefMut<'_, Lists> {
        RefMut::map(self.lists.borrow_mut(), |lists| {
            lists.get_or_insert_with(|| Lists::of(&self.data.borrow()))
        })
    }
}
