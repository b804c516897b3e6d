//! A plan keeps the core's data until someone asks for its items, so that loading a file makes no object for each room.

mod items;

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use godot::classes::file_access::ModeFlags;
use godot::classes::{DirAccess, FileAccess};
use godot::global::{Error, error_string};
use godot::prelude::*;
use loam_core::structures::dungeon::{self, CELL_SIZES, Plan, STARTER_PLAN};

use self::items::{Item, LoamDungeonDoorway, LoamDungeonRamp, LoamDungeonRoom};
use crate::support::convert::retyped;
use crate::support::report::{assign, or_report};

const CLASS: &str = "LoamDungeonPlan";

/// Counts the edits to all plans and items, so that none needs to know what holds it.
static EDITS: AtomicU64 = AtomicU64::new(0);

fn note_edit(resource: &mut Resource) {
    EDITS.fetch_add(1, Ordering::Relaxed);
    resource.emit_changed();
}

/// It changes whenever a plan may have.
pub(super) type Revision = (u64, [u32; 3]);

/// An empty slot, which the inspector makes before it is filled, counts for nothing.
type List<T> = Array<Option<Gd<T>>>;

struct Lists(List<LoamDungeonRoom>, List<LoamDungeonDoorway>, List<LoamDungeonRamp>);

fn list_of<T: Item>(items: &[T::Core]) -> List<T> {
    items.iter().map(|item| Some(T::from_core(item))).collect()
}

fn read<T: Item>(list: &List<T>) -> Vec<T::Core> {
    list.iter_shared().flatten().map(|item| item.bind().to_core()).collect()
}

/// A floor plan for a `LoamDungeon3D`: rooms, doorways and ramps, in metres on a grid.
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
    /// The ramps, which are placed inside rooms.
    #[export]
    #[var(get, set)]
    ramps: PhantomVar<Array<Option<Gd<LoamDungeonRamp>>>>,
    /// The whole plan as format 1 JSON. Setting it replaces every item. Invalid text logs an error and changes nothing.
    #[var(get, set, usage_flags = [NONE])]
    json: PhantomVar<GString>,
    /// Pick a file here to write the plan to it, as `save_json()` does. The path is not kept.
    #[var(get = _get_export_json, set = _set_export_json, hint = SAVE_FILE, hint_string = "*.json", usage_flags = [EDITOR])]
    export_json: PhantomVar<GString>,

    /// Its items count only while there are no lists.
    data: Arc<Plan>,
    lists: OnceCell<Lists>,
    base: Base<Resource>,
}

#[godot_api]
impl IResource for LoamDungeonPlan {
    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        match property.to_string().as_str() {
            "rooms" => retyped(&value).map(|rooms| self.set_rooms(rooms)).is_some(),
            "doorways" => retyped(&value).map(|doorways| self.set_doorways(doorways)).is_some(),
            "ramps" => retyped(&value).map(|ramps| self.set_ramps(ramps)).is_some(),
            _ => false,
        }
    }
}

#[godot_api]
impl LoamDungeonPlan {
    /// Returns a procedurally generated plan of up to 50,000 connected rooms. Its entrance is at the origin, entered
    /// from +Z. `loops`, from 0 to 1, is the fraction of other neighbouring rooms that are also connected. The same
    /// arguments always give the same plan.
    #[func]
    fn generate(
        seed: i64,
        #[opt(default = 12)] room_count: i64,
        #[opt(default = 0.25)] loops: f32,
    ) -> Option<Gd<Self>> {
        or_report(CLASS, dungeon::generate(seed, room_count, loops)).map(|plan| Self::of(plan.into()))
    }

    /// Writes the plan to a file as format 1 JSON. On failure, an existing file is left intact.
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
        self.data.cell_size
    }

    #[func]
    fn set_cell_size(&mut self, metres: f64) {
        assign("LoamDungeonPlan.cell_size", &mut Arc::make_mut(&mut self.data).cell_size, metres, CELL_SIZES);
        note_edit(&mut self.base_mut());
    }

    #[func]
    fn get_rooms(&self) -> Array<Option<Gd<LoamDungeonRoom>>> {
        self.lists().0.clone()
    }

    #[func]
    fn set_rooms(&mut self, rooms: Array<Option<Gd<LoamDungeonRoom>>>) {
        self.edit_lists(|lists| lists.0 = rooms);
    }

    #[func]
    fn get_doorways(&self) -> Array<Option<Gd<LoamDungeonDoorway>>> {
        self.lists().1.clone()
    }

    #[func]
    fn set_doorways(&mut self, doorways: Array<Option<Gd<LoamDungeonDoorway>>>) {
        self.edit_lists(|lists| lists.1 = doorways);
    }

    #[func]
    fn get_ramps(&self) -> Array<Option<Gd<LoamDungeonRamp>>> {
        self.lists().2.clone()
    }

    #[func]
    fn set_ramps(&mut self, ramps: Array<Option<Gd<LoamDungeonRamp>>>) {
        self.edit_lists(|lists| lists.2 = ramps);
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
    pub(super) fn of(data: Arc<Plan>) -> Gd<Self> {
        let mut plan = Self::new_gd();
        plan.bind_mut().data = data;
        plan
    }

    pub(super) fn is_empty(&self) -> bool {
        self.lists.get().map_or(self.data.rooms.is_empty(), |lists| lists.0.is_empty())
    }

    /// Gives one that the editor has only just made a room with a way in.
    pub(super) fn add_starter_room(&mut self) {
        if self.base().get_path().is_empty() && self.lists.get().is_none() && self.is_empty() {
            self.replace(Plan::parse(STARTER_PLAN).expect("the starter plan is valid"));
        }
    }

    pub(super) fn to_core(&self) -> Arc<Plan> {
        let Some(Lists(rooms, doorways, ramps)) = self.lists.get() else { return self.data.clone() };
        let mut plan = Plan::default();
        (plan.cell_size, plan.rooms, plan.doorways, plan.ramps) =
            (self.data.cell_size, read(rooms), read(doorways), read(ramps));
        plan.into()
    }

    /// An array does not tell of an append, so the lists are hashed.
    pub(super) fn revision(&self) -> Revision {
        let hashes =
            self.lists.get().map(|lists| [lists.0.hash_u32(), lists.1.hash_u32(), lists.2.hash_u32()]);
        (EDITS.load(Ordering::Relaxed), hashes.unwrap_or_default())
    }

    fn replace(&mut self, plan: Plan) {
        (self.data, self.lists) = (plan.into(), OnceCell::new());
        note_edit(&mut self.base_mut());
    }

    fn lists(&self) -> &Lists {
        self.lists.get_or_init(|| {
            Lists(list_of(&self.data.rooms), list_of(&self.data.doorways), list_of(&self.data.ramps))
        })
    }

    fn edit_lists(&mut self, change: impl FnOnce(&mut Lists)) {
        self.lists();
        self.lists.get_mut().map(change);
        note_edit(&mut self.base_mut());
    }
}
