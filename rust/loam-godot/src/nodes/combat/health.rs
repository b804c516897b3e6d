use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use loam_core::gameplay::combat::Health;
use loam_core::sim::{Command, Damage};

use super::damage;
use crate::support::convert::{OptionalNode, ToCore};
use crate::support::report::assign;
use crate::support::state::Stateful;
use crate::support::{Component, GodotScene, events, parent_after, runtime};

/// Hit points for the parent node.
///
/// Damage that projectiles, hitboxes, traps and AI nodes deal to the parent goes to this node, unless the parent has
/// its own `take_damage(amount)` method. A sibling `LoamBrain3D` reacts to the damage. At 0 health the parent is dead:
/// it does not move or attack, and AI does not target it.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct LoamHealth {
    /// The maximum health, which is also the starting health.
    #[export(range = (1.0, 1000.0, 1.0, or_greater))]
    #[var(get, set)]
    max_health: PhantomVar<f64>,
    /// The current health, from 0 (dead) to `max_health`. Setting it emits only `changed`, and is how you revive the
    /// parent.
    #[var(get, set)]
    health: PhantomVar<f64>,

    #[init(val = Component::new(&base, |it| &mut it.healths))]
    component: Component<Health>,
    base: Base<Node>,
}

#[godot_api]
impl INode for LoamHealth {
    fn on_notification(&mut self, what: NodeNotification) {
        if let Some(body) = parent_after(what.into(), || self.base().get_parent()) {
            runtime::simulation(|sim| sim.entities.health_links.attach(self.component.entity(), body));
        }
    }
}

#[godot_api]
impl LoamHealth {
    /// Emitted when `health` or `max_health` changes, for any reason.
    #[signal]
    fn changed();
    /// Emitted when damage removes `amount` health. `source` is `null` if the attacker is unknown.
    #[signal]
    fn damaged(amount: f64, source: Option<Gd<Node3D>>);
    /// Emitted when damage reduces `health` to 0, once per life.
    #[signal]
    fn died();

    /// Damages any node as a projectile does: through its `take_damage(amount)` method, or else its `LoamHealth`, or
    /// else its `LoamBrain3D`. Returns false if the node has none of these.
    #[func]
    fn deal_damage(
        target: Option<Gd<Node>>,
        amount: f64,
        #[opt(default = OptionalNode::NULL)] source: OptionalNode,
    ) -> bool {
        let Some(target) = target.filter(|_| damage::check("LoamHealth.deal_damage", amount)) else {
            return false;
        };
        let target = target.instance_id().to_core();
        let is_taken = runtime::simulation(|sim| sim.takes_damage(&GodotScene, target));
        events::apply(Command::Damage(Damage { target, amount, source: source.entity() }));
        is_taken
    }

    /// Internal, for the addon's scripts: returns true if a node's health is 0.
    #[func]
    fn _is_dead(node: Gd<Node>) -> bool {
        runtime::simulation(|sim| sim.entities.is_dead(node.instance_id().to_core()))
    }

    /// Subtracts `amount` from `health`. Does nothing if the parent is dead.
    #[func(gd_self)]
    fn take_damage(this: Gd<Self>, amount: f64) {
        if let Some(damage) = damage::received("LoamHealth.take_damage", this.instance_id().to_core(), amount)
        {
            events::apply(Command::DamageHealth(damage));
        }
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
