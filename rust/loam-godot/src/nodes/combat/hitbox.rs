use crate::support::scene::forget_area;
use godot::classes::notify::Node3DNotification;
use godot::classes::{Area3D, IArea3D};
use godot::prelude::*;
use loam_core::gameplay::combat::{Hitbox, Impact};
use loam_core::sim::Command;

use super::damage;
use crate::support::convert::ToCore;
use crate::support::report::{setters, warnings};
use crate::support::state::Stateful;
use crate::support::{Component, GodotScene, NodeList, runtime};

/// A hitbox or hurtbox: an area that deals damage to what it hits, and takes damage for its body.
///
/// Give it a `CollisionShape3D`. Damage that it takes goes to its holder: the nearest ancestor, up to the first body,
/// that has `take_damage(amount)`, a `LoamHealth` or a `LoamBrain3D`. It hits the bodies and hitboxes in its
/// `collision_mask`, but never its holder, its holder's team or anything that carries it. Turn `monitoring` off to stop it dealing
/// damage.
#[derive(GodotClass)]
#[class(init, tool, base = Area3D)]
pub struct LoamHitbox3D {
    /// Multiplies the damage taken, such as 2 for a head or 0 for a shield.
    #[export(range = (0.0, 10.0, 0.05, or_greater))]
    #[var(set)]
    #[init(val = Hitbox::default().multiplier)]
    damage_taken_multiplier: f64,
    /// The damage dealt to each target that the hitbox hits, once until they separate. If this and
    /// `impact_damage_per_speed` are both 0, the hitbox only takes damage.
    #[export_group(name = "Impact")]
    #[export(range = (0.0, 200.0, 0.5, or_greater))]
    #[var(set)]
    #[init(val = Impact::default().damage)]
    impact_damage: f64,
    /// The damage added to `impact_damage` for each metre per second of the hitbox's own speed.
    #[export(range = (0.0, 20.0, 0.1, or_greater))]
    #[var(set)]
    #[init(val = Impact::default().damage_per_speed)]
    impact_damage_per_speed: f64,
    /// The hitbox deals damage only while some part of it moves this fast, in metres per second. At 0 it damages on
    /// touch, like spikes.
    #[export(range = (0.0, 30.0, 0.1, or_greater, suffix = "m/s"))]
    #[var(set)]
    #[init(val = Impact::default().min_speed)]
    min_impact_speed: f32,

    /// The type of the damage that it deals, such as `fire`, for `LoamHealth.resistances`.
    #[export]
    #[var(set)]
    damage_type: StringName,
    #[init(val = Component::new(&base, |it| &mut it.hitboxes))]
    component: Component<Hitbox>,
    base: Base<Area3D>,
}

#[godot_api]
impl IArea3D for LoamHitbox3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        let has_entered = NodeList::follow(what, || self.to_gd()).is_some();
        if has_entered {
            self.component.move_to_end();
        } else if what == Node3DNotification::EXIT_WORLD {
            forget_area(self.component.entity());
        }
        if has_entered || what == Node3DNotification::RESET_PHYSICS_INTERPOLATION {
            self.component.with(Hitbox::forget_motion);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        warnings([(
            self.damage_taken_multiplier > 0.0
                && self.impact().is_harmless()
                && runtime::simulation(|sim| sim.holder_of(&GodotScene, self.component.entity())).is_none(),
            "This hitbox deals no damage, and has no ancestor that takes damage. Add a LoamHealth to its body, or set Impact Damage.",
        )])
    }
}

setters! {
    LoamHitbox3D,
    set_damage_taken_multiplier(damage_taken_multiplier: f64, 0.0..=1.0e9),
    set_impact_damage(impact_damage: f64, 0.0..=1.0e15),
    set_impact_damage_per_speed(impact_damage_per_speed: f64, 0.0..=1.0e9),
    set_min_impact_speed(min_impact_speed: f32, 0.0..=f32::INFINITY),
    set_damage_type(damage_type: StringName, damage_type);

    /// Emitted when the hitbox takes damage. `amount` includes `damage_taken_multiplier`. `source` may be `null`.
    #[signal]
    fn damaged(amount: f64, source: Option<Gd<Node3D>>);
    /// Emitted when the hitbox hits a body or a hitbox that can take damage, just before `amount` is dealt.
    #[signal]
    fn struck(target: Gd<Node3D>, amount: f64);

    /// Multiplies `amount` by `damage_taken_multiplier`, and passes it to the holder.
    #[func(gd_self)]
    fn take_damage(this: Gd<Self>, amount: f64) {
        damage::receive("LoamHitbox3D.take_damage", &this, amount, Command::DamageHitbox);
    }
}

impl Stateful for LoamHitbox3D {}

impl LoamHitbox3D {
    fn changed(&mut self) {
        self.component.with(|it| {
            (it.multiplier, it.impact, it.damage_type) =
                (self.damage_taken_multiplier, self.impact(), self.damage_type.to_core())
        });
        self.base_mut().update_configuration_warnings();
    }

    fn impact(&self) -> Impact {
        Impact {
            damage: self.impact_damage,
            damage_per_speed: self.impact_damage_per_speed,
            min_speed: self.min_impact_speed,
        }
    }
}
