use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use loam_core::sim::{Stage, TICK_ORDER};

use super::queries::terms_of;
use super::{LoamEntities, set_above};
use crate::support::NodeList;
use crate::support::convert::alive;
use crate::support::report::{ErrorLatch, assign, call_script, name_of, warnings};

/// A rule that runs on a set of entities, once a tick. Add it below a `LoamEntities`, and give it a script with `_run()`.
///
/// Systems that follow the same stage run in the order of the scene tree. They keep to `LoamClock`, and stop while the tree is paused.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct LoamEntitySystem {
    /// The components and relations that its entities have.
    #[export]
    all: PackedStringArray,
    /// The components and relations that they do not have.
    #[export]
    none: PackedStringArray,
    /// The stage of the tick that it follows. Scripts is every `_physics_process()`, and comes just before characters move.
    #[export(enum = (Clock, Routines, Brains, Trees, Scripts, Movement, Fuses, Dynamics, Triggers, Hitboxes, Projectiles))]
    #[var(set)]
    #[init(val = Stage::Scripts as i64)]
    after_stage: i64,
    /// If true, `delta` follows the clock's speed and its `advance()`, and it does not run while the clock stands still. If false,
    /// `delta` is the tick's.
    #[export]
    #[init(val = true)]
    follow_clock: bool,
    /// If true, it also runs on a co-op client, where it can read the entities but not change them.
    #[export]
    runs_on_clients: bool,

    errors: ErrorLatch,
    base: Base<Node>,
}

#[godot_api]
impl INode for LoamEntitySystem {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE => NodeList::add(self.to_gd(), None),
            NodeNotification::EXIT_TREE => NodeList::remove(&self.to_gd()),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        warnings([
            (self.get_entities().is_none(), "Put it below a LoamEntities."),
            (self.base().get_script().is_none(), "Give it a script that has _run(ids, delta)."),
        ])
    }
}

#[godot_api]
impl LoamEntitySystem {
    /// The stages of a tick, in order, for `after_stage`. This one advances the clock.
    #[constant]
    const CLOCK: i64 = Stage::Clock as i64;
    /// Routines decide.
    #[constant]
    const ROUTINES: i64 = Stage::Routines as i64;
    /// Brains decide.
    #[constant]
    const BRAINS: i64 = Stage::Brains as i64;
    /// Behaviour trees decide.
    #[constant]
    const TREES: i64 = Stage::Trees as i64;
    /// Every `_physics_process()` runs.
    #[constant]
    const SCRIPTS: i64 = Stage::Scripts as i64;
    /// Characters and crowds move.
    #[constant]
    const MOVEMENT: i64 = Stage::Movement as i64;
    /// Explosives go off.
    #[constant]
    const FUSES: i64 = Stage::Fuses as i64;
    /// Ragdolls, ropes and water push bodies.
    #[constant]
    const DYNAMICS: i64 = Stage::Dynamics as i64;
    /// Plates, laser grids and pickups sense bodies.
    #[constant]
    const TRIGGERS: i64 = Stage::Triggers as i64;
    /// Hitboxes strike.
    #[constant]
    const HITBOXES: i64 = Stage::Hitboxes as i64;
    /// Shots fly. It is the last.
    #[constant]
    const PROJECTILES: i64 = Stage::Projectiles as i64;

    /// Override this. `ids` are the entities that match `all` and `none`, and may be empty. `delta` is the seconds since its last
    /// turn, at the clock's normal speed.
    #[func(virtual, gd_self)]
    #[allow(dead_code, unused_variables, reason = "it declares the method for the editor")]
    fn run(this: Gd<Self>, ids: PackedInt64Array, delta: f64) {}

    /// Returns the nearest `LoamEntities` above it.
    #[func]
    fn get_entities(&self) -> Option<Gd<LoamEntities>> {
        set_above(&self.base())
    }

    #[func]
    fn set_after_stage(&mut self, stage: i64) {
        assign("LoamEntitySystem.after_stage", &mut self.after_stage, stage, 0..=TICK_ORDER.len() as i64 - 1);
    }
}

impl LoamEntitySystem {
    /// The arguments of its turn, if it has one.
    fn take_turn(&mut self, delta: f64) -> Option<[Variant; 2]> {
        let set = self.get_entities()?;
        let delta = if self.follow_clock { set.bind().clock_delta } else { delta };
        let node = self.to_gd();
        let is_due = delta > 0.0
            && node.is_inside_tree()
            && node.can_process()
            && !node.get_tree().is_paused()
            && node.has_method("_run");
        (is_due && (self.runs_on_clients || !set.bind().component.with(|it| it.is_replica))).then_some(())?;
        let [all, none] = terms_of([&self.all, &self.none]);
        let found = LoamEntities::call_with(&set, |call| call.query([&all, &none]));
        let name = if found.is_err() { name_of(&node) } else { String::new() };
        Some([self.errors.or_report(&name, found)?.0.to_variant(), delta.to_variant()])
    }
}

pub fn run_all(stage: Stage, delta: f64) {
    let mut due: Vec<_> =
        NodeList::<LoamEntitySystem>::all().filter(|it| it.bind().after_stage == stage as i64).collect();
    due.sort_by(|a, b| a.is_greater_than(b).cmp(&b.is_greater_than(a)));
    for mut system in due.iter().filter_map(alive) {
        let arguments = system.bind_mut().take_turn(delta);
        arguments.map(|it| call_script(system.upcast(), "_run", &it));
    }
}
