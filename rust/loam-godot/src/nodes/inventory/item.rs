use godot::classes::{Mesh, Texture2D};
use godot::prelude::*;
use loam_core::gameplay::inventory::Kind;
use loam_core::stats::{MAX_STAT, Modifiers};

use crate::support::convert::{Numbers, ToCore, set_numbers};
use crate::support::report::assign;

/// An item type for the catalog of a `LoamInventory`. Extend it in a script to add what your game needs.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamItem {
    /// The name that scripts, pickups and saves use for the item. Do not change it once players have saves.
    #[export]
    pub(super) id: StringName,
    /// The name shown to players, which is translated. If empty, a name is made from `id`.
    #[export]
    display_name: GString,
    /// The item's description. It is translated, and shown as plain text.
    #[export(multiline)]
    description: GString,
    /// The icon shown in item lists.
    #[export]
    icon: Option<Gd<Texture2D>>,
    /// The mesh that a pickup shows for the item.
    #[export]
    mesh: Option<Gd<Mesh>>,
    /// The maximum number of items in one stack.
    #[export(range = (1.0, 999.0, 1.0, or_greater))]
    #[var(set)]
    #[init(val = Kind::default().max_stack.into())]
    max_stack: i64,
    /// The equipment slot for the item, such as `hand`. Leave it empty if the item cannot be equipped.
    #[export]
    slot: StringName,
    /// For implants and the like. Once equipped, the item can be unequipped or replaced only by a call with
    /// `by_surgery`.
    #[export]
    requires_surgery: bool,
    /// The weight of one item, for `LoamInventory.max_weight`.
    #[export(range = (0.0, 100.0, 0.01, or_greater))]
    #[var(set)]
    unit_weight: f64,
    /// What one item costs in a shop, in the shop's currency. 0 is not for sale.
    #[export(range = (0.0, 1000.0, 1.0, or_greater))]
    #[var(set)]
    pub(super) base_price: i64,
    /// What the item adds to each stat of its wearer's `LoamStatSheet` while it is equipped.
    #[export]
    stat_adds: Numbers,
    /// What the item multiplies each stat by while it is equipped.
    #[export]
    stat_multipliers: Numbers,
    base: Base<Resource>,
}

#[godot_api]
impl IResource for LoamItem {
    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        set_numbers(
            [("stat_adds", &mut self.stat_adds), ("stat_multipliers", &mut self.stat_multipliers)],
            &property,
            &value,
        )
    }
}

#[godot_api]
impl LoamItem {
    /// Returns the item's translated name, for showing to players.
    #[func]
    fn get_title(&self) -> GString {
        let name =
            if self.display_name.is_empty() { self.id.capitalize() } else { self.display_name.clone() };
        self.base().tr(&StringName::from(&name))
    }

    #[func]
    fn set_unit_weight(&mut self, weight: f64) {
        assign("LoamItem.unit_weight", &mut self.unit_weight, weight, 0.0..=MAX_STAT);
    }

    #[func]
    fn set_base_price(&mut self, price: i64) {
        assign("LoamItem.base_price", &mut self.base_price, price, 0..=u32::MAX.into());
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
            weight: self.unit_weight,
            modifiers: Modifiers {
                adds: self.stat_adds.to_core(),
                multipliers: self.stat_multipliers.to_core(),
            },
        }
    }
}
