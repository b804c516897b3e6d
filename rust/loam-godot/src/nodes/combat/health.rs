use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use loam_core::gameplay::combat::Health;
use loam_core::save::Part;

use super::{damage, dead};
use crate::nodes::ai::LoamBrain3D;
use crate::persistence::Operation;
use crate::support::convert::OptionalNode;
use crate::support::report::assign;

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

    core: Health,
    base: Base<Node>,
}

#[godot_api]
impl INode for LoamHealth {
    fn on_notification(&mut self, what: NodeNotification) {
        if let NodeNotification::ENTER_TREE | NodeNotification::EXIT_TREE = what {
            dead::record(&self.to_gd(), what == NodeNotification::ENTER_TREE && self.is_dead());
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
        damage::check("LoamHealth.deal_damage", amount)
            && target.is_some_and(|target| damage::deal(&target, amount, source))
    }

    /// For the addon's scripts: whether a node's health has run out.
    #[func]
    fn _is_dead(node: Gd<Node>) -> bool {
        dead::is_dead(node.instance_id())
    }

    /// For pickups: heals a node as a healer does. Returns false if it is dead, has no health, or has all of it.
    #[func]
    fn _heal(patient: Gd<Node>, amount: f64) -> bool {
        damage::heal(&patient, amount)
    }

    /// Takes this much away. The dead take none.
    #[func(gd_self)]
    fn take_damage(mut this: Gd<Self>, amount: f64) {
        if !damage::check("LoamHealth.take_damage", amount) {
            return;
        }
        let _operation = Operation::begin();
        let (lost, source) = (-this.bind_mut().core.change(-amount), damage::source());
        if lost > 0.0 {
            let has_died = this.bind().is_dead();
            Self::brain(&this).inspect(|brain| brain.bind().hurt(damage::narrow(lost), source));
            Self::announce(&this);
            emit(&this, "damaged", vslice![lost, source]);
            // A handler may have raised it, or loaded a save.
            if has_died && this.is_instance_valid() && this.bind().is_dead() {
                emit(&this, "died", &[]);
            }
        }
    }

    /// Gives this much back, up to `max_health`. The dead take none.
    #[func(gd_self)]
    fn heal(mut this: Gd<Self>, amount: f64) {
        if damage::check("LoamHealth.heal", amount) && this.bind_mut().core.change(amount) > 0.0 {
            Self::announce(&this);
        }
    }

    /// Whether `health` is 0.
    #[func]
    fn is_dead(&self) -> bool {
        self.core.is_dead()
    }

    #[func]
    fn get_max_health(&self) -> f64 {
        self.core.max()
    }

    #[func]
    fn set_max_health(&mut self, points: f64) {
        let mut max = self.core.max();
        assign("LoamHealth.max_health", &mut max, points, 0.001..=Health::LIMIT);
        let (this, _released) = (self.to_gd(), self.base_mut());
        Self::edit(this, |core| core.set_max(max));
    }

    #[func]
    fn get_health(&self) -> f64 {
        self.core.points()
    }

    #[func]
    fn set_health(&mut self, points: f64) {
        if points.is_nan() {
            return godot_error!("LoamHealth.health must be a number, not NaN.");
        }
        let (this, _released) = (self.to_gd(), self.base_mut());
        Self::edit(this, |core| core.set_points(points));
    }
}

/// An earlier handler may have freed it.
fn emit(this: &Gd<LoamHealth>, signal: &str, arguments: &[Variant]) {
    if this.is_instance_valid() {
        this.clone().emit_signal(signal, arguments);
    }
}

impl LoamHealth {
    pub(super) fn is_full(&self) -> bool {
        self.core.points() == self.core.max()
    }

    fn brain(this: &Gd<Self>) -> Option<Gd<LoamBrain3D>> {
        LoamBrain3D::of(&*this.get_parent()?)
    }

    fn announce(this: &Gd<Self>) {
        let core = this.bind().core;
        dead::record(this, core.is_dead());
        if let Some(mut brain) = Self::brain(this) {
            brain.bind_mut().set_wounds(damage::narrow(core.max() - core.points()));
        }
        emit(this, "changed", &[]);
    }

    fn edit(mut this: Gd<Self>, edit: impl FnOnce(&mut Health)) {
        let before = this.bind().save();
        edit(&mut this.bind_mut().core);
        if this.bind().save() != before {
            Self::announce(&this);
        }
    }

    pub fn save(&self) -> Part {
        Part::Health { points: self.core.points(), max: self.core.max() }
    }

    pub fn restore(this: Gd<Self>, points: f64, max: f64) {
        Self::edit(this, |core| {
            core.set_max(max);
            core.set_points(points);
        });
    }
}
