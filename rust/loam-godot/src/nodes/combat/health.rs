use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use loam_core::gameplay::combat::Health;
use loam_core::sim::{Command, Damage};

use super::damage;
use crate::support::convert::{OptionalNode, ToCore};
use crate::support::report::assign;
use crate::support::state::Stateful;
use crate::support::{Component, GodotScene, events, parent_after, runtime};

/// Its parent's hit points.
///
/// Shots, hitboxes, traps and minds that reach the parent reach this, unless the parent has its own `take_damage(amount)`.
/// A `LoamBrain3D` beside it feels the pain. At 0 the parent is dead: it does not move, attack, or draw attacks.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct LoamHealth {
    /// The most that it can have, and what it starts with.
    #[export(range = (1.0, 1000.0, 1.0, or_greater))]
    #[var(get, set)]
    max_health: PhantomVar<f64>,
    /// From 0, which is dead, to `max_health`. Setting it emits only `changed`, and is the way to raise the dead.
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
    /// `health` or `max_health` is different, for any reason.
    #[signal]
    fn changed();
    /// It has lost this much to damage. `source` is null if nobody is known to have dealt it.
    #[signal]
    fn damaged(amount: f64, source: Option<Gd<Node3D>>);
    /// Damage has taken the last of it. This comes once for each life.
    #[signal]
    fn died();

    /// Harms any node as a shot does: through its `take_damage(amount)`, or else its `LoamHealth`, or else its brain. Gives
    /// whether it has one of those.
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

    /// For the addon's scripts: whether a node's health has run out.
    #[func]
    fn _is_dead(node: Gd<Node>) -> bool {
        runtime::simulation(|sim| sim.entities.is_dead(node.instance_id().to_core()))
    }

    /// Takes this much away. The dead take none.
    #[func(gd_self)]
    fn take_damage(this: Gd<Self>, amount: f64) {
        if let Some(damage) = damage::received("LoamHealth.take_damage", this.instance_id().to_core(), amount)
        {
            events::apply(Command::DamageHealth(damage));
        }
    }

    /// Gives this much back, up to `max_health`. The dead take none.
    #[func(gd_self)]
    fn heal(this: Gd<Self>, amount: f64) {
        if damage::check("LoamHealth.heal", amount) {
            events::apply(Command::HealHealth { health: this.instance_id().to_core(), amount });
        }
    }

    /// Whether `health` is 0.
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
