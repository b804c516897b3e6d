use godot::classes::notify::Node3DNotification;
use godot::classes::{IPath3D, Path3D};
use godot::prelude::*;
use loam_core::base::OutOfRange;
use loam_core::terrain::scatter::{MAX_OUTLINE_POINTS, Region};

use super::entries::Entry;
use super::region::{RegionCache, warnings_for};
use super::rule::LoamScatterRule;
use crate::support::report::setters;

/// Fills the inside of a curve with items, as for an orchard or a field. Make it a child of a `LoamScatter3D`.
///
/// The curve is the outline as seen from above, and need not be closed. The rule's biomes are ignored, and other rules'
/// items make room.
#[derive(GodotClass)]
#[class(init, tool, base = Path3D)]
pub struct LoamScatterArea3D {
    /// What to place.
    #[export]
    #[var(set)]
    rule: Option<Gd<LoamScatterRule>>,
    /// The fraction of candidate positions that get an item.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 1.0)]
    density: f32,

    cache: RegionCache<()>,
    base: Base<Path3D>,
}

#[godot_api]
impl IPath3D for LoamScatterArea3D {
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
            3,
            "Give the curve three points or more to enclose an area.",
        )
    }
}

setters! {
    LoamScatterArea3D,
    set_density(density: f32, 0.0..=1.0);

    #[func]
    fn set_rule(&mut self, rule: Option<Gd<LoamScatterRule>>) {
        self.rule = rule;
        self.changed();
    }
}

impl LoamScatterArea3D {
    fn changed(&mut self) {
        self.base_mut().update_configuration_warnings();
    }

    pub(super) fn entry(&self) -> Result<Entry, OutOfRange> {
        let outline = |points: Vec<_>| {
            let step = points.len().div_ceil(MAX_OUTLINE_POINTS).max(1);
            Region::Area(points.into_iter().step_by(step).collect())
        };
        self.cache.entry(&self.base(), self.rule.as_ref(), (self.density, ()), outline)
    }
}
