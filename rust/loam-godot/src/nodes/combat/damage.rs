//! Damage on its way through scripts. A `take_damage(amount)` carries only the amount, so the rest of the hit waits here.

use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::sim::{Command, Damage, Override, Scene};

use crate::support::convert::{ToCore, ToEngine, node_of};
use crate::support::events::{self, argument, emit};
use crate::support::report::{assign, call_script, damage_type};
use crate::support::scene::method_of;
use crate::support::{GodotScene, runtime};

#[derive(Clone, Copy, Default)]
struct CurrentDamage {
    damage: Option<Damage>,
    /// Whether it is still on its way, so that a call to one of Loam's `take_damage` methods passes it on. A call from a handler
    /// of its signals is another hit.
    is_passing: bool,
}

pub fn current() -> Option<Damage> {
    runtime::read(|it: &CurrentDamage| it.damage)
}

pub fn with_current<R>(damage: Damage, is_passing: bool, work: impl FnOnce() -> R) -> R {
    let outer = runtime::replace(CurrentDamage { damage: Some(damage), is_passing });
    (work(), runtime::replace(outer)).0
}

/// One hit, with its source, type, point and direction.
///
/// `LoamHealth.damaging` passes one, which a handler may change or cancel. `current()` returns the one that is being dealt.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct LoamDamage {
    /// The damage. In `LoamHealth.damaging`, resistance and armour have not been applied yet.
    #[var(get, set)]
    amount: PhantomVar<f64>,
    /// The damage type, such as `fire`. It is empty for plain damage.
    #[var(get, set)]
    damage_type: PhantomVar<StringName>,
    /// The attacker, or `null`.
    #[var(get, no_set)]
    source: PhantomVar<Option<Gd<Node3D>>>,
    /// The global position of the hit. If the attack gave none, it is the victim's position.
    #[var(get, no_set)]
    point: PhantomVar<Vector3>,
    /// The unit vector along which the attack moved. If the attack gave none, it leads from `source` to `point`, or is zero.
    #[var(get, no_set)]
    direction: PhantomVar<Vector3>,
    /// True for a pulse of a `LoamEffect`, such as poison.
    #[var(get = is_periodic, no_set)]
    periodic: PhantomVar<bool>,
    damage: Damage,
    is_cancelled: bool,
}

#[godot_api]
impl LoamDamage {
    /// Returns the hit that is being dealt, inside `take_damage()` and the handlers of `damaged`, `died` and `agent_hit`.
    /// Anywhere else it returns `null`. Changing the result has no effect.
    #[func]
    fn current() -> Option<Gd<Self>> {
        current().map(Self::of)
    }

    /// Cancels the hit, from a handler of `LoamHealth.damaging`. The victim does not notice it.
    #[func]
    fn cancel(&mut self) {
        self.is_cancelled = true;
    }

    #[func]
    fn get_amount(&self) -> f64 {
        self.damage.amount
    }

    /// Less than 0 is 0, so that a handler may simply subtract.
    #[func]
    fn set_amount(&mut self, amount: f64) {
        assign(
            "LoamDamage.amount",
            &mut self.damage.amount,
            if amount < 0.0 { 0.0 } else { amount },
            0.0..=1.0e18,
        );
    }

    #[func]
    fn get_damage_type(&self) -> StringName {
        self.damage.kind.as_str().into()
    }

    #[func]
    fn set_damage_type(&mut self, name: StringName) {
        self.damage.kind = damage_type("LoamDamage", &name).unwrap_or(self.damage.kind);
    }

    #[func]
    fn get_source(&self) -> Option<Gd<Node3D>> {
        node_of(self.damage.source?)
    }

    #[func]
    fn get_point(&self) -> Vector3 {
        self.damage.point.unwrap_or_default().to_engine()
    }

    #[func]
    fn get_direction(&self) -> Vector3 {
        self.damage.direction.to_engine()
    }

    #[func]
    fn is_periodic(&self) -> bool {
        self.damage.is_periodic
    }
}

impl LoamDamage {
    fn of(damage: Damage) -> Gd<Self> {
        let place = |entity| Some(GodotScene.transform(entity)?.translation.into());
        let point = damage
            .point
            .or_else(|| place(damage.target))
            .or_else(|| place(GodotScene.parent(damage.target)?));
        let from_source = || (point? - place(damage.source?)?).try_normalize();
        let direction = damage.direction.try_normalize().or_else(from_source).unwrap_or_default();
        Gd::from_object(Self {
            amount: PhantomVar::default(),
            damage_type: PhantomVar::default(),
            source: PhantomVar::default(),
            point: PhantomVar::default(),
            direction: PhantomVar::default(),
            periodic: PhantomVar::default(),
            damage: Damage { point, direction, ..damage },
            is_cancelled: false,
        })
    }
}

/// Calls the target's `take_damage`, which may be a script's. A second parameter gets the source if its type allows that, or
/// else null if it allows that.
pub fn deliver(damage: Damage) -> Option<()> {
    let (mut node, method) = (node_of::<Node>(damage.target)?, method_of(Override::TakeDamage));
    let sources =
        (node.get_method_argument_count(method) > 1).then(|| [argument(damage.source), Variant::nil()]);
    with_current(damage, true, || {
        let is_called =
            sources.into_iter().flatten().any(|it| node.try_call(method, vslice![damage.amount, it]).is_ok());
        (!is_called).then(|| drop(call_script(node, method, vslice![damage.amount])))
    })
}

/// Lets the handlers of a health's `damaging` change a hit. `None` if one cancels it.
pub fn filter(damage: Damage) -> Option<Damage> {
    let hit = LoamDamage::of(damage);
    announce(damage, method_of(Override::FilterDamage), vslice![hit]);
    let hit = hit.bind();
    (!hit.is_cancelled).then_some(hit.damage)
}

/// Emits a signal of the damage's target.
pub fn announce(damage: Damage, signal: &str, arguments: &[Variant]) {
    with_current(damage, false, || emit(damage.target, signal, arguments));
}

/// For a call to one of Loam's own `take_damage` methods.
pub(super) fn receive(
    method: &str,
    target: &Gd<impl GodotClass>,
    amount: f64,
    command: fn(Damage) -> Command,
) {
    if check(method, amount) {
        let passing = runtime::read(|it: &CurrentDamage| it.damage.filter(|_| it.is_passing));
        let target: EntityId = target.instance_id().to_core();
        let damage = Damage { target, amount, ..passing.unwrap_or_default() };
        with_current(damage, false, || events::apply(command(damage)));
    }
}

pub fn check(method: &str, amount: f64) -> bool {
    let is_valid = (0.0..f64::INFINITY).contains(&amount);
    if !is_valid {
        godot_error!("{method} needs a finite amount of 0 or more, not {amount}.");
    }
    is_valid
}
