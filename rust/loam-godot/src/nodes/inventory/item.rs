use godot::classes::{Mesh, Texture2D};
use godot::prelude::*;
use loam_core::gameplay::inventory::Kind;

use crate::support::report::assign;

/// A kind of item, for a `LoamInventory`'s catalog. Extend it in a script to add what your game needs.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamItem {
    /// What scripts, pickups and saves call it. Keep it once players have saves.
    #[export]
    pub(super) id: StringName,
    /// What players call it. It is translated when it is shown. Without one it is made from `id`.
    #[export]
    display_name: GString,
    /// Shown as plain text, and translated.
    #[export(multiline)]
    description: GString,
    /// Shown in lists.
    #[export]
    icon: Option<Gd<Texture2D>>,
    /// How it looks on the ground.
    #[export]
    mesh: Option<Gd<Mesh>>,
    /// How many make one stack.
    #[export(range = (1.0, 999.0, 1.0, or_greater))]
    #[var(set)]
    #[init(val = Kind::default().max_stack.into())]
    max_stack: i64,
    /// The equipment slot that it goes in, such as `hand`. Empty if it cannot be equipped.
    #[export]
    slot: StringName,
    /// Once equipped, it refuses to be unequipped or replaced except by surgery.
    #[export]
    requires_surgery: bool,
    base: Base<Resource>,
}

#[godot_api]
impl LoamItem {
    /// Its name for players, translated.
    #[func]
    fn get_title(&self) -> GString {
        let name =
            if self.display_name.is_empty() { self.id.capitalize() } else { self.display_name.clone() };
        self.base().tr(&StringName::from(&name))
    }

    #[func]
    fn set_max_stack(&mut self, count: i64) {
        assign("LoamItem.max_stack", &mut self.max_stack, count, 1..=u32::MAX.into());
    }
}

impl LoamItem {
    pub(super) fn plain(id: &StringName) -> Gd<Self> {
        let mut item = Self::new_gd();
        item.bind_mut().id = id.clone();
        item
    }

    pub(super) fn to_core(&self) -> Kind {
        Kind {
            max_stack: self.max_stack as u32,
            slot: self.slot.to_string(),
            requires_surgery: self.requires_surgery,
        }
    }
}
