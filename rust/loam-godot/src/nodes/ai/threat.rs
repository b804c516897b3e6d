//! How scripts draw a brain's attention: threat, taunts, noises and alarms.

use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::sim::{Command, Scene};

use super::LoamBrain3D;
use crate::support::convert::{OptionalNode, ToCore, to_place};
use crate::support::report::or_report;
use crate::support::{GodotScene, events, runtime};

#[godot_api(secondary)]
impl LoamBrain3D {
    /// Makes the brain fight `source` for `seconds`, whoever else hurts it. `source` also draws level with the greatest
    /// threat. It need not be an enemy, so it may be a decoy.
    #[func]
    fn taunt(&self, source: Gd<Node3D>, #[opt(default = 5.0)] seconds: f32) {
        if is_amount("LoamBrain3D.taunt", "seconds", seconds) {
            runtime::simulation(|sim| {
                sim.taunt(&GodotScene, self.entity(), source.instance_id().to_core(), seconds)
            });
        }
    }

    /// Changes an enemy's threat, as `amount` damage from it would. A negative amount lowers it.
    #[func]
    fn add_threat(&self, source: Gd<Node3D>, amount: f32) {
        if amount.is_nan() {
            return godot_error!("LoamBrain3D.add_threat needs a number, not NaN.");
        }
        runtime::simulation(|sim| {
            sim.add_threat(&GodotScene, self.entity(), source.instance_id().to_core(), amount)
        });
    }

    /// Returns an enemy's threat: the damage that it has dealt to the body, halved for every 10 s since.
    #[func]
    fn get_threat(&self, source: Gd<Node3D>) -> f32 {
        let source = source.instance_id().to_core();
        runtime::simulation(|sim| {
            Some(sim.entities.brains.get(self.entity())?.threat.of(source, sim.clock.normal_seconds()))
        })
        .unwrap_or(0.0)
    }

    /// Makes a noise at a global position. Each brain within `radius` emits `heard`, and searches there unless it sees a
    /// target. Brains ignore noises whose `source` is their own body or on their own team.
    #[func]
    fn make_noise(position: Vector3, radius: f32, #[opt(default = OptionalNode::NULL)] source: OptionalNode) {
        const METHOD: &str = "LoamBrain3D.make_noise";
        if let Some(point) =
            or_report(METHOD, to_place(position)).filter(|_| is_amount(METHOD, "radius", radius))
        {
            let space = source.entity().and_then(|it| Some(GodotScene.locate(it)?.space));
            events::run(|sim, scene| sim.make_noise(scene, space, point, radius, source.entity()));
        }
    }

    /// Sends the allies within `radius` that are not fighting to search at a global position. Allies are on the same team or,
    /// with no team, have the same `target_group`.
    #[func(gd_self)]
    fn alert_allies(this: Gd<Self>, position: Vector3, radius: f32) {
        const METHOD: &str = "LoamBrain3D.alert_allies";
        if let Some(point) =
            or_report(METHOD, to_place(position)).filter(|_| is_amount(METHOD, "radius", radius))
        {
            events::apply(Command::Alert { brain: this.instance_id().to_core(), radius, point });
        }
    }
}

impl LoamBrain3D {
    fn entity(&self) -> EntityId {
        self.base().instance_id().to_core()
    }
}

fn is_amount(method: &str, name: &str, value: f32) -> bool {
    let fault = || format!("{name} must be finite and 0 or more, not {value}");
    or_report(method, (0.0..f32::INFINITY).contains(&value).then_some(()).ok_or_else(fault)).is_some()
}
