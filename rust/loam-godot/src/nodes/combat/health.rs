use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use loam_core::gameplay::combat::Health;
use loam_core::sim::{Command, Damage};
use loam_core::stats::tame;

use super::damage::{self, LoamDamage};
use super::team;
use crate::support::convert::{Numbers, OptionalNode, ToCore, ToEngine, node_of, retyped_entries};
use crate::support::report::{self, assign};
use crate::support::state::Stateful;
use crate::support::{Component, GodotScene, events, parent_after, runtime, sharing};

/// The longest time of invulnerability.
const MAX_SECONDS: f64 = 1.0e9;

/// Hit points for the parent node.
///
/// Damage that projectiles, hitboxes, traps and AI nodes deal to the parent goes to this node, unless the parent has
/// its own `take_damage(amount)` method. A sibling `LoamBrain3D` reacts to the damage. At 0 health the parent is dead:
/// it does not move or attack, and AI does not target it.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct LoamHealth {
    /// The maximum health, which is also the starting health. A sibling `LoamStatSheet` with a `max_health` stat sets it.
    #[export(range = (1.0, 1000.0, 1.0, or_greater))]
    #[var(get, set)]
    max_health: PhantomVar<f64>,
    /// The current health, from 0 (dead) to `max_health`. Setting it emits only `changed`, and works on the dead too.
    #[var(get, set)]
    health: PhantomVar<f64>,
    /// Subtracted from each hit, after resistance. The `armor` stat of a sibling `LoamStatSheet` is added to it.
    #[export_group(name = "Defence")]
    #[export(range = (0.0, 100.0, 0.5, or_greater))]
    #[var(get, set)]
    armor: PhantomVar<f64>,
    /// The share of each damage type that is removed: 0.25 removes a quarter, 1 is immunity, and -1 doubles it. A sibling
    /// `LoamStatSheet` adds stats such as `fire_resistance` to these.
    #[export]
    resistances: Numbers,
    /// After a hit or `revive()`, other hits are ignored for this many seconds at the clock's normal speed.
    #[export(range = (0.0, 5.0, 0.05, or_greater, suffix = "s"))]
    #[var(get, set)]
    invulnerability_seconds: PhantomVar<f64>,
    /// If true, all damage is ignored.
    #[export]
    #[var(get = is_invulnerable, set)]
    invulnerable: PhantomVar<bool>,

    #[init(val = Component::new(&base, |it| &mut it.healths))]
    component: Component<Health>,
    base: Base<Node>,
}

#[godot_api]
impl INode for LoamHealth {
    fn on_notification(&mut self, what: NodeNotification) {
        if let Some(body) = parent_after(what.into(), || self.base().get_parent()) {
            let (entity, _released) = (self.component.entity(), self.base_mut());
            events::run(|sim, _| {
                sim.entities.health_links.attach(entity, body);
                body.inspect(|&body| sim.join_sheet_and_health(body));
            });
        }
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        property == "resistances" && retyped_entries(&value).map(|it| self.resistances = it).is_some()
    }
}

#[godot_api]
impl LoamHealth {
    /// Emitted when `health` or `max_health` changes, for any reason.
    #[signal]
    fn changed();
    /// Emitted before a hit is taken, and before resistance and armour. A handler may change the hit or cancel it.
    #[signal]
    fn damaging(hit: Gd<LoamDamage>);

    /// Emitted when damage removes `amount` health. `source` is `null` if the attacker is unknown.
    #[signal]
    fn damaged(amount: f64, source: Option<Gd<Node3D>>);
    /// Emitted when damage reduces `health` to 0, once per life.
    #[signal]
    fn died();

    /// Emitted when `revive()` brings the parent back to life.
    #[signal]
    fn revived();

    /// Damages any node as a projectile does: through its `take_damage(amount)` method, or else its `LoamHealth`, or
    /// else its `LoamBrain3D`. Returns false if the node has none of these. `point` is global.
    #[func]
    fn deal_damage(
        target: Option<Gd<Node>>,
        amount: f64,
        #[opt(default = OptionalNode::NULL)] source: OptionalNode,
        #[opt(default = "")] damage_type: StringName,
        #[opt(default = Vector3::INF)] point: Vector3,
        #[opt(default = Vector3::ZERO)] direction: Vector3,
    ) -> bool {
        const METHOD: &str = "LoamHealth.deal_damage";
        let target = target.filter(|_| damage::check(METHOD, amount)).map(|it| it.instance_id().to_core());
        let Some((target, kind)) = target.zip(report::damage_type(METHOD, &damage_type)) else {
            return false;
        };
        let (point, direction) =
            (point.is_finite().then(|| point.to_core()), direction.to_core().normalize_or_zero());
        let is_taken = runtime::simulation(|sim| sim.takes_damage(&GodotScene, target));
        if let Some(node) =
            node_of::<Node>(target).filter(|_| source.get().is_some_and(|it| sharing::is_own(&it.upcast())))
        {
            let place = point.map(|it| it.to_engine().to_variant()).unwrap_or_default();
            sharing::ask(
                node.instance_id(),
                "@strike",
                vslice![amount, damage_type, place, direction.to_engine()],
            );
        }
        team::read_setting();
        events::apply(Command::Damage(Damage {
            kind,
            point,
            direction,
            ..Damage::new(target, amount, source.entity())
        }));
        is_taken
    }

    /// Internal, for the addon's scripts: returns true if a node's health is 0.
    #[func]
    fn _is_dead(node: Gd<Node>) -> bool {
        runtime::simulation(|sim| sim.entities.is_dead(node.instance_id().to_core()))
    }

    /// Subtracts `amount` from `health`, less resistance and armour. Does nothing if the parent is dead or invulnerable.
    /// When your own `take_damage()` calls it, the hit keeps its source and type.
    #[func(gd_self)]
    fn take_damage(this: Gd<Self>, amount: f64) {
        this.bind().copy_resistances();
        damage::receive("LoamHealth.take_damage", &this, amount, Command::DamageHealth);
    }

    /// Brings a dead parent back to life with `share` of `max_health`, and emits `revived`. Does nothing if it is alive.
    #[func(gd_self)]
    fn revive(this: Gd<Self>, #[opt(default = 1.0)] share: f64) {
        if share > 0.0 && share <= 1.0 {
            let points = share * this.bind().get_max_health();
            events::apply(Command::Revive { health: this.instance_id().to_core(), points });
        } else {
            godot_error!("LoamHealth.revive needs a share of more than 0 and at most 1, not {share}.");
        }
    }

    /// Ignores hits for `seconds` at the clock's normal speed, as during a dodge roll. It never shortens the time that is left.
    #[func]
    fn make_invulnerable(&self, seconds: f64) {
        let (mut checked, now) = (0.0, runtime::clock().normal_seconds());
        assign("The seconds of LoamHealth.make_invulnerable", &mut checked, seconds, 0.0..=MAX_SECONDS);
        self.component.with(|it| it.shield(checked, now));
    }

    /// Returns the seconds for which hits are still ignored, after a hit, `revive()` or `make_invulnerable()`.
    #[func]
    fn get_invulnerability_left(&self) -> f64 {
        let now = runtime::clock().normal_seconds();
        self.component.with(|it| it.shield_left(now))
    }

    #[func]
    fn get_armor(&self) -> f64 {
        self.component.with(|it| it.armor)
    }

    #[func]
    fn set_armor(&mut self, armor: f64) {
        let mut checked = self.get_armor();
        assign("LoamHealth.armor", &mut checked, armor, 0.0..=Health::LIMIT);
        self.component.with(|it| it.armor = checked);
    }

    #[func]
    fn get_invulnerability_seconds(&self) -> f64 {
        self.component.with(|it| it.invulnerability_seconds)
    }

    #[func]
    fn set_invulnerability_seconds(&mut self, seconds: f64) {
        let mut checked = self.get_invulnerability_seconds();
        assign("LoamHealth.invulnerability_seconds", &mut checked, seconds, 0.0..=MAX_SECONDS);
        self.component.with(|it| it.invulnerability_seconds = checked);
    }

    #[func]
    fn is_invulnerable(&self) -> bool {
        self.component.with(|it| it.is_invulnerable)
    }

    #[func]
    fn set_invulnerable(&mut self, enabled: bool) {
        self.component.with(|it| it.is_invulnerable = enabled);
    }

    /// Adds `amount` to `health`, up to `max_health`. Does nothing if the parent is dead.
    #[func(gd_self)]
    fn heal(this: Gd<Self>, amount: f64) {
        if damage::check("LoamHealth.heal", amount) {
            events::apply(Command::HealHealth { health: this.instance_id().to_core(), amount });
        }
    }

    /// Returns true if `health` is 0.
    #[func]
    fn is_dead(&self) -> bool {
        self.component.with(|it| it.is_dead())
    }

    #[func]
    fn get_max_health(&self) -> f64 {
        self.component.with(|it| it.max())
    }

    #[func]
    fn set_max_health(&mut self, points: f64) {
        let mut max = self.get_max_health();
        assign("LoamHealth.max_health", &mut max, points, 0.001..=Health::LIMIT);
        let (health, _released) = (self.component.entity(), self.base_mut());
        events::apply(Command::SetMaxHealth { health, max });
    }

    #[func]
    fn get_health(&self) -> f64 {
        self.component.with(|it| it.points())
    }

    #[func]
    fn set_health(&mut self, points: f64) {
        if points.is_nan() {
            return godot_error!("LoamHealth.health must be a number, not NaN.");
        }
        let (health, _released) = (self.component.entity(), self.base_mut());
        events::apply(Command::SetHealth { health, points });
    }
}

impl Stateful for LoamHealth {}

impl LoamHealth {
    /// Before each hit, since nothing says when a dictionary is edited.
    fn copy_resistances(&self) {
        let read = |(name, share): (GString, f64)| {
            Some((report::damage_type("LoamHealth.resistances", &name)?, tame(share)))
        };
        let resistances = if self.resistances.is_empty() {
            Vec::new()
        } else {
            self.resistances.iter_shared().filter_map(read).collect()
        };
        self.component.with(|it| it.resistances = resistances);
    }
}
