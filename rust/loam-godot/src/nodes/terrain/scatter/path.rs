use godot::classes::notify::Node3DNotification;
use godot::classes::{IPath3D, Path3D};
use godot::prelude::*;
use loam_core::base::OutOfRange;
use loam_core::terrain::scatter::Region;

use super::entries::Entry;
use super::region::{RegionCache, warnings_for};
use super::rule::LoamScatterRule;
use crate::support::report::setters;

/// Lines items up along a curve, as for a fence or an avenue. Make it a child of a `LoamScatter3D`.
///
/// An item stands on the ground at every `spacing` of the rule, in any biome and on any slope, with its -Z along the
/// curve. Other rules' items make room.
#[derive(GodotClass)]
#[class(init, tool, base = Path3D)]
pub struct LoamScatterPath3D {
    /// What to place.
    #[export]
    #[var(set)]
    rule: Option<Gd<LoamScatterRule>>,
    /// How far to the right of the curve the items stand, in metres.
    #[export(range = (-20.0, 20.0, 0.1, or_less, or_greater, suffix = "m"))]
    #[var(set)]
    offset: f32,
    /// If true, there is another row as far to the left, facing the other way.
    #[export]
    #[var(set)]
    both_sides: bool,
    /// Turns each item about Y, in radians. A quarter turn suits a fence that is modelled along X.
    #[export(range = (-180.0, 180.0, 1.0, radians_as_degrees))]
    #[var(set)]
    item_rotation: f32,

    cache: RegionCache<(f32, bool, f32)>,
    base: Base<Path3D>,
}

#[godot_api]
impl IPath3D for LoamScatterPath3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if matches!(what, Node3DNotification::ENTER_WORLD | Node3DNotification::EXIT_WORLD) {
            let node = self.to_gd().upcast();
            self.cache.follow(what, node);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        warnings_for(
            &self.base(),
            self.rule.is_some(),
            2,
            "Give the curve two points or more for the items to follow.",
        )
    }
}

setters! {
    LoamScatterPath3D,
    set_offset(offset: f32, -1000.0..=1000.0),
    set_both_sides(both_sides: bool),
    set_item_rotation(item_rotation: f32, -6.3..=6.3);

    #[func]
    fn set_rule(&mut self, rule: Option<Gd<LoamScatterRule>>) {
        self.rule = rule;
        self.changed();
    }
}

impl LoamScatterPath3D {
    fn changed(&mut self) {
        self.base_mut().update_configuration_warnings();
    }

    pub(super) fn entry(&self) -> Result<Entry, OutOfRange> {
        // On a path, the share only estimates what its collision will cost.
        const SHARE: f32 = 0.05;
        let settings @ (offset, is_mirrored, turn) =
            (self.offset, self.both_sides && self.offset != 0.0, self.item_rotation);
        self.cache.entry(&self.base(), self.rule.as_ref(), (SHARE, settings), |points| Region::Path {
            points,
            offset,
            is_mirrored,
            turn,
        })
    }
}
