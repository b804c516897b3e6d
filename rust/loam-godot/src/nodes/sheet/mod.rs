//! Character sheets and status effects.

mod effect;
mod modifiers;
mod values;

use std::cell::Cell;

use godot::classes::Engine;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::base::spelling::suggestion;
use loam_core::gameplay::sheet::{Effect, Sheet, SheetComponent, SheetRules, SheetSpec};
use loam_core::net::game::StatsSpec;
use loam_core::sim::Part;

pub use self::effect::LoamEffect;
use crate::nodes::inventory::LoamInventory;
use crate::nodes::stats::LoamStatCurve;
use crate::support::convert::{Numbers, ToCore, node_of, retyped, retyped_entries};
use crate::support::report::{name_of, warnings};
use crate::support::state::{Stateful, restore_component};
use crate::support::{Component, events, parent_after, runtime};

type Texts = Dictionary<GString, GString>;

/// A character sheet for the parent node: named stats, values derived from them, modifiers and status effects.
///
/// Each value is `(base + adds) * multipliers`. A sibling `LoamHealth` uses the stats `max_health`, `armor` and those such as
/// `fire_resistance`, if the sheet has them. Saves hold the effects, the pools and each base value that was set in play.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct LoamStatSheet {
    /// Each stat's starting base value. To change one in play, use `set_base()`.
    #[export]
    #[var(get, set)]
    stats: Numbers,
    /// Stats that are derived from others, such as `max_health` from `50 + 10 * bonus(constitution)`. A formula has numbers,
    /// stats, `+ - * /`, and `bonus`, `min`, `max`, `clamp`, `floor`, `ceil`, `round`, `abs`, `sqrt` and `pow`.
    #[export]
    #[var(get, set)]
    formulas: Texts,
    /// Values that are spent and regained, such as `mana`, each with a formula for its maximum. A pool starts full, and its
    /// modifiers change that maximum.
    #[export]
    #[var(get, set)]
    pools: Texts,
    /// The curve for `get_bonus()` and `bonus()`. If empty, it is that of `LoamStats`.
    #[export]
    #[var(set)]
    curve: Option<Gd<LoamStatCurve>>,
    /// The effects that the sheet has when it first becomes ready, such as regeneration.
    #[export]
    starting_effects: Array<Option<Gd<LoamEffect>>>,
    /// The inventory whose equipped items modify the stats. If empty, it is a sibling `LoamInventory`.
    #[export_group(name = "Equipment")]
    #[export]
    #[var(get, set)]
    inventory: PhantomVar<Option<Gd<LoamInventory>>>,
    /// The wearer whose equipment counts, for an inventory that a party shares. If empty, every wearer's does.
    #[export]
    #[var(set)]
    wearer: StringName,
    bag: Option<EntityId>,
    /// The hashes of the three dictionaries that the core has. `None` if it has yet to get them, or the curve.
    compiled: Option<[u32; 3]>,
    /// Whether a script has had one of those dictionaries, and so may edit it unseen.
    is_lent: Cell<bool>,
    has_started: bool,
    #[init(val = Component::new(&base, |it| &mut it.sheets))]
    component: Component<SheetComponent>,
    base: Base<Node>,
}

#[godot_api]
impl INode for LoamStatSheet {
    fn on_notification(&mut self, what: NodeNotification) {
        if let Some(body) = parent_after(what.into(), || self.base().get_parent()) {
            let (sheet, released) = (self.component.entity(), self.base_mut());
            events::run(|sim, _| {
                sim.entities.sheet_links.attach(sheet, body);
                body.inspect(|&body| sim.join_sheet_and_health(body));
            });
            drop(released);
            self.link(body);
        } else if what == NodeNotification::POST_ENTER_TREE && !Engine::singleton().is_editor_hint() {
            let effects = (!std::mem::replace(&mut self.has_started, true))
                .then(|| self.starting_effects.duplicate_shallow());
            let (this, _released) = (self.to_gd(), self.base_mut());
            Self::compile(&this);
            effects
                .iter()
                .flat_map(Array::iter_shared)
                .flatten()
                .for_each(|it| _ = Self::apply_from(&this, it, None));
        }
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        match property.to_string().as_str() {
            "stats" => retyped_entries(&value).map(|it| self.set_stats(it)).is_some(),
            "formulas" => retyped_entries(&value).map(|it| self.set_formulas(it)).is_some(),
            "pools" => retyped_entries(&value).map(|it| self.set_pools(it)).is_some(),
            "starting_effects" => retyped(&value).map(|it| self.starting_effects = it).is_some(),
            _ => false,
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let fault = SheetRules::new(&self.spec()).err().map(|it| format!("This sheet is invalid: {it}"));
        warnings([
            (
                self.stats.is_empty() && self.formulas.is_empty() && self.pools.is_empty(),
                "This sheet has no stats. Add some to Stats.",
            ),
            (fault.is_some(), fault.as_deref().unwrap_or_default()),
        ])
    }
}

#[godot_api]
impl LoamStatSheet {
    /// Emitted when a value, a modifier or an effect changes, for any reason.
    #[signal]
    fn changed();

    /// Emitted when the sheet gains its first effect with this id, or its first modifier from this source.
    #[signal]
    fn effect_added(id: StringName);

    /// Emitted when the last effect with this id, or the last modifier from this source, ends or is removed.
    #[signal]
    fn effect_removed(id: StringName);

    /// Internal: takes on edited stats, formulas and pools.
    #[func(gd_self)]
    fn _compile(this: Gd<Self>) {
        Self::compile(&this);
    }

    #[func]
    fn get_stats(&self) -> Numbers {
        self.is_lent.set(true);
        self.stats.clone()
    }

    #[func]
    fn set_stats(&mut self, stats: Numbers) {
        self.stats = stats;
        self.rules_changed();
    }

    #[func]
    fn get_formulas(&self) -> Texts {
        self.is_lent.set(true);
        self.formulas.clone()
    }

    #[func]
    fn set_formulas(&mut self, formulas: Texts) {
        self.formulas = formulas;
        self.rules_changed();
    }

    #[func]
    fn get_pools(&self) -> Texts {
        self.is_lent.set(true);
        self.pools.clone()
    }

    #[func]
    fn set_pools(&mut self, pools: Texts) {
        self.pools = pools;
        self.rules_changed();
    }

    #[func]
    fn set_curve(&mut self, curve: Option<Gd<LoamStatCurve>>) {
        self.curve = curve;
        self.rules_changed();
    }

    #[func]
    fn get_inventory(&self) -> Option<Gd<LoamInventory>> {
        node_of(self.bag?)
    }

    #[func]
    fn set_inventory(&mut self, inventory: Option<Gd<LoamInventory>>) {
        self.bag = inventory.map(|it| it.instance_id().to_core());
        self.link(self.parent());
    }

    #[func]
    fn set_wearer(&mut self, wearer: StringName) {
        self.wearer = wearer;
        self.link(self.parent());
    }
}

impl Stateful for LoamStatSheet {
    fn restore(this: Gd<Self>, part: &Part, _: bool) -> Option<()> {
        Self::compile(&this);
        restore_component(this.upcast(), part)
    }
}

impl LoamStatSheet {
    /// For a world file. It begins with its starting effects, and without what play has changed.
    pub fn to_spec(&self, index_of: impl Fn(EntityId) -> Option<usize>) -> StatsSpec {
        StatsSpec {
            rules: self.spec(),
            bases: self.stats.iter_shared().map(|(_, base)| base).collect(),
            effects: self
                .starting_effects
                .iter_shared()
                .flatten()
                .map(|mut it| Effect::clone(&it.bind_mut().shared()))
                .collect(),
            equipment: self.bag.or(self.parent()).and_then(index_of),
            wearer: Some(self.wearer.to_string()).filter(|it| !it.is_empty()),
        }
    }

    fn parent(&self) -> Option<EntityId> {
        self.base().get_parent().map(|it| it.instance_id().to_core())
    }

    fn link(&mut self, parent: Option<EntityId>) {
        let wearer = Some(self.wearer.to_string()).filter(|it| !it.is_empty());
        let (sheet, bag, _released) = (self.component.entity(), self.bag.or(parent), self.base_mut());
        events::run(|sim, _| sim.link_sheet(sheet, bag, wearer));
    }

    /// The three dictionaries are set one at a time, and may disagree in between. So the core gets them on the next use.
    fn rules_changed(&mut self) {
        self.compiled = None;
        self.base_mut().update_configuration_warnings();
        if self.has_started {
            self.base_mut().call_deferred("_compile", &[]);
        }
    }

    fn spec(&self) -> SheetSpec {
        let texts = |all: &Texts| {
            all.iter_shared().map(|(name, text)| (name.to_string(), text.to_string())).collect()
        };
        SheetSpec {
            stats: self.stats.iter_shared().map(|(name, _)| name.to_string()).collect(),
            formulas: texts(&self.formulas),
            pools: texts(&self.pools),
            curve: self.curve.clone().and_then(|mut it| it.bind_mut().curve().cloned()).unwrap_or_default(),
        }
    }

    /// Brings the core's rules up to date, and returns the sheet's entity. Invalid rules leave the old ones in use.
    fn compile(this: &Gd<Self>) -> EntityId {
        let own = this.bind();
        let (sheet, hashes) = (own.component.entity(), || {
            [own.stats.hash_u32(), own.formulas.hash_u32(), own.pools.hash_u32()]
        });
        if own.compiled.is_none_or(|known| own.is_lent.get() && known != hashes()) {
            let (spec, hashes, name) =
                (own.spec(), hashes(), || node_of::<Node>(sheet).map(|it| name_of(&it)));
            let bases: Vec<_> = own.stats.iter_shared().map(|(_, base)| base).collect();
            drop(own);
            this.clone().bind_mut().compiled = Some(hashes);
            if let Err(fault) = events::run(|sim, _| sim.configure_sheet(sheet, spec, &bases)) {
                godot_error!("LoamStatSheet {}: {fault}", name().unwrap_or_default());
            }
        }
        sheet
    }

    fn read<R>(this: &Gd<Self>, read: impl FnOnce(&Sheet) -> R) -> Option<R> {
        let sheet = Self::compile(this);
        runtime::simulation(|sim| sim.entities.sheets.get(sheet).map(|it| read(it)))
    }

    /// Reads something of one stat, given its index. `None` after printing an error.
    fn read_stat<R>(this: &Gd<Self>, stat: &str, read: impl FnOnce(&Sheet, usize) -> R) -> Option<R> {
        let found = Self::read(this, |sheet| {
            let rules = sheet.rules();
            rules
                .index_of(stat)
                .map(|index| read(sheet, index))
                .ok_or_else(|| suggestion(stat, rules.names()))
        });
        found?
            .inspect_err(|hint| {
                godot_error!("LoamStatSheet {}: it has no stat '{stat}'.{hint}", name_of(this))
            })
            .ok()
    }
}
