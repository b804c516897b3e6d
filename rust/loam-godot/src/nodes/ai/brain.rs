use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use loam_core::gameplay::ai::{Action, BrainComponent, BrainSettings, PLAYERS, State, Style};
use loam_core::gameplay::combat::Shot;
use loam_core::sim::{Damage, Override, Scene};

use super::style::LoamFightingStyle;
use crate::nodes::movement::LoamCharacter3D;
use crate::support::convert::{
    OptionalNode, ToCore, ToEngine, linked_to_preset, node_of, shared_fields, to_place,
};
use crate::support::report::{assign, choose, or_report, setters, warnings};
use crate::support::scene::method_of;
use crate::support::state::Stateful;
use crate::support::{Component, GodotScene, NodeList, events, parent_after, runtime};

/// An enemy's mind. It looks along its -Z, chases, attacks, searches, evades and goes home.
///
/// Make it a child of a `LoamCharacter3D`, at its eyes, and put your player in the group `player`. Under any other parent
/// it moves nothing, unless that has a `_move_toward(point, delta)` method. Times are seconds at the clock's normal speed.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamBrain3D {
    /// Sets its senses and its temper. It reads as `PRESET_CUSTOM` once one of those is changed.
    #[var(get, set, hint = ENUM, hint_string = "Custom,Monster,Flyer", usage_flags = [EDITOR])]
    preset: PhantomVar<i64>,
    /// What it looks for. With none it looks for the nodes of `target_group`.
    #[export]
    #[var(get, set)]
    target: PhantomVar<Option<Gd<Node3D>>>,
    /// It takes the nearest of this group that it sees, and keeps to that one while it sees it.
    #[export]
    #[var(set)]
    #[init(val = PLAYERS.into())]
    target_group: StringName,
    /// With none it fights as a new `LoamFightingStyle` does, in melee.
    #[export]
    #[var(set)]
    fighting_style: Option<Gd<LoamFightingStyle>>,
    /// Turn this off to have it only see and decide, for a behaviour tree or a script to act on.
    #[export]
    #[var(set)]
    #[init(val = true)]
    controls_body: bool,
    /// Makes its character float, and tilts this node up and down towards what it saw.
    #[export]
    #[var(set)]
    flies: bool,
    /// How far it sees, in metres.
    #[export_group(name = "Sight")]
    #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = BrainSettings::default().sight_distance)]
    sight_distance: f32,
    /// The whole angle of its cone of sight, from edge to edge.
    #[export(range = (0.0, 360.0, 1.0, degrees))]
    #[var(set)]
    #[init(val = BrainSettings::default().field_of_view_degrees)]
    field_of_view_degrees: f32,
    /// The layers that block its sight and its attacks. Characters never do.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = u32::MAX)]
    sight_mask: u32,
    /// How long it searches for a target that it has lost, in seconds.
    #[export(range = (0.0, 60.0, 0.1, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = BrainSettings::default().attention_span)]
    attention_span: f32,
    /// It gives up once it is this many metres from `home`. 0 is no leash.
    #[export_group(name = "Home")]
    #[export(range = (0.0, 200.0, 0.5, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = BrainSettings::default().leash_distance)]
    leash_distance: f32,
    /// It is put at `home` if it has not got back in this many seconds. 0 never puts it there.
    #[export(range = (0.0, 120.0, 0.5, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = BrainSettings::default().return_seconds)]
    return_seconds: f32,
    /// While it is idle it strolls within this many metres of `home`. At 0 it leaves its body alone.
    #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    roam_radius: f32,
    /// It evades when its pain is more than this. That much pain wears off in 3 s.
    #[export_group(name = "Evading")]
    #[export(range = (0.0, 200.0, 0.5, or_greater))]
    #[var(set)]
    #[init(val = BrainSettings::default().pain_tolerance)]
    pain_tolerance: f32,
    /// How long it evades for. It then fights for as long before it evades again. 0 never evades.
    #[export(range = (0.0, 10.0, 0.05, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = BrainSettings::default().evade_seconds)]
    evade_seconds: f32,

    /// One of the `STATE_` constants.
    #[var(get, no_set)]
    state: PhantomVar<i64>,
    /// From 0 to 1 over a search, and 0 in any other state.
    #[var(get, no_set)]
    boredom: PhantomVar<f32>,
    /// Where it last saw its target, or where pain or a shot came from.
    #[var(get, no_set)]
    last_seen_position: PhantomVar<Vector3>,
    /// What a caster or a healer has left.
    #[var(get, no_set)]
    mana: PhantomVar<f32>,
    /// The global position that it returns to. Until you set one, it is where its body idles.
    #[var(get, set)]
    home: PhantomVar<Vector3>,
    /// What `hurt()` has added up, less what healers have mended. Lower it when its body recovers in another way.
    #[var(get, set)]
    wounds: PhantomVar<f32>,

    #[init(val = Component::new(&base, |it| &mut it.brains))]
    component: Component<BrainComponent>,
    base: Base<Node3D>,
}

shared_fields!(LoamBrain3D, BrainSettings: sight_distance, field_of_view_degrees, attention_span, leash_distance,
    return_seconds, roam_radius, pain_tolerance, evade_seconds, flies);

#[godot_api]
impl INode3D for LoamBrain3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        let entity = self.component.entity();
        if let Some(body) = parent_after(what.into(), || self.base().get_parent()) {
            runtime::simulation(|sim| sim.entities.brain_links.attach(entity, body));
        }
        NodeList::follow(what, || self.to_gd());
        if let Node3DNotification::ENTER_TREE | Node3DNotification::EXIT_TREE = what {
            self.copy_style();
            let _released = self.base_mut();
            events::run(|sim, _| sim.set_brain_enabled(entity, what == Node3DNotification::ENTER_TREE));
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let can_move = |body: Gd<Node>| {
            body.has_method(method_of(Override::MoveToward)) || body.try_cast::<LoamCharacter3D>().is_ok()
        };
        let has_body = self.base().get_parent().is_some_and(can_move);
        warnings([
            (
                self.controls_body && !has_body,
                "It has nothing to move. Make it a direct child of a LoamCharacter3D, give its parent a _move_toward(point, delta) method, or turn Controls Body off.",
            ),
            (
                self.get_target().is_none() && self.target_group.is_empty(),
                "It has nothing to look for. Set Target or Target Group.",
            ),
        ])
    }
}

setters! {
    LoamBrain3D,
    set_target_group(target_group: StringName),
    set_controls_body(controls_body: bool),
    set_flies(flies: bool),
    set_sight_distance(sight_distance: f32, 0.0..=f32::INFINITY),
    set_field_of_view_degrees(field_of_view_degrees: f32, 0.0..=360.0),
    set_sight_mask(sight_mask: u32),
    set_attention_span(attention_span: f32, 0.0..=f32::INFINITY),
    set_leash_distance(leash_distance: f32, 0.0..=f32::INFINITY),
    set_return_seconds(return_seconds: f32, 0.0..=f32::INFINITY),
    set_roam_radius(roam_radius: f32, 0.0..=1.0e4),
    set_pain_tolerance(pain_tolerance: f32, 0.0..=1.0e9),
    set_evade_seconds(evade_seconds: f32, 0.0..=1.0e4);

    /// It has seen nothing.
    #[constant]
    const STATE_IDLE: i32 = State::Idle as i32;
    /// It sees its target, out of its weapons' range.
    #[constant]
    const STATE_CHASING: i32 = State::Chasing as i32;
    /// It goes to `last_seen_position` and looks about, until its `attention_span` runs out.
    #[constant]
    const STATE_SEARCHING: i32 = State::Searching as i32;
    /// It sees its target, within range.
    #[constant]
    const STATE_ATTACKING: i32 = State::Attacking as i32;
    /// It dodges a shot, or recoils from pain.
    #[constant]
    const STATE_EVADING: i32 = State::Evading as i32;
    /// It has given up, and goes `home`.
    #[constant]
    const STATE_RETURNING: i32 = State::Returning as i32;
    /// For `acted`: a strike.
    #[constant]
    const ACTION_MELEE: i32 = Action::Melee as i32;
    /// For `acted`: a shot.
    #[constant]
    const ACTION_RANGED: i32 = Action::Ranged as i32;
    /// For `acted`: a spell that harms.
    #[constant]
    const ACTION_CAST: i32 = Action::Cast as i32;
    /// For `acted`: a spell that heals.
    #[constant]
    const ACTION_HEAL: i32 = Action::Heal as i32;
    /// For `preset`: none of the others.
    #[constant]
    const PRESET_CUSTOM: i32 = 0;
    /// For `preset`: a walker that stands guard. A new brain is one.
    #[constant]
    const PRESET_MONSTER: i32 = 1;
    /// For `preset`: a flyer that roams, with a 90° view.
    #[constant]
    const PRESET_FLYER: i32 = 2;

    /// Its `state` has changed.
    #[signal]
    fn state_changed(state: i64, previous: i64);
    /// Its body has done one of the `ACTION_` constants. `target` is null if that freed it.
    #[signal]
    fn acted(action: i64, target: Option<Gd<Node3D>>);

    /// Adds to its pain and its `wounds`. If it sees no target, it goes to look where `source` is.
    #[func]
    fn hurt(&self, amount: f32, #[opt(default = OptionalNode::NULL)] source: OptionalNode) {
        if !(0.0..f32::INFINITY).contains(&amount) {
            return godot_error!("LoamBrain3D.hurt needs a finite amount of 0 or more, not {amount}.");
        }
        let damage = Damage { target: self.component.entity(), amount: amount.into(), source: source.entity() };
        runtime::simulation(|sim| sim.hurt_brain(&GodotScene, damage));
    }

    /// Tells every brain of a shot that has been fired. Those that it is about to hit dodge it, if it comes from within
    /// their field of view. `LoamProjectiles3D` does this for its own.
    #[func]
    fn announce_shot(
        from: Vector3,
        velocity: Vector3,
        max_distance: f32,
        #[opt(default = OptionalNode::NULL)] shooter: OptionalNode,
    ) {
        if !(from.is_finite() && velocity.is_finite() && max_distance >= 0.0) {
            return godot_error!(
                "LoamBrain3D.announce_shot needs finite vectors and a distance of 0 or more, not {from}, {velocity} and {max_distance}."
            );
        }
        let shot = Shot { position: from.to_core(), velocity: velocity.to_core(), range: max_distance, damage: 0.0 };
        let space = shooter.entity().and_then(|it| Some(GodotScene.locate(it)?.space));
        events::run(|sim, scene| sim.announce_shots(scene, &[(shot, shooter.entity())], space));
    }

    /// The target that it saw on its last look, or null.
    #[func]
    pub(super) fn get_seen_target(&self) -> Option<Gd<Node3D>> {
        node_of(self.component.with(|it| it.gaze.seen)?)
    }

    #[func]
    fn get_preset(&self) -> i64 {
        presets().iter().position(|preset| *preset == self.read_fields()).map_or(0, |index| index as i64 + 1)
    }

    #[func]
    fn set_preset(&mut self, preset: i64) {
        let choices = [[self.read_fields()].as_slice(), &presets()].concat();
        choose("LoamBrain3D.preset", &choices, preset).inspect(|settings| self.write_fields(settings));
        self.changed();
    }

    #[func]
    fn _get_linked_undo_properties(&self, property: GString, _value: Variant) -> PackedStringArray {
        linked_to_preset(&self.base(), &property)
    }

    #[func]
    fn get_target(&self) -> Option<Gd<Node3D>> {
        node_of(self.component.with(|it| it.target)?)
    }

    #[func]
    fn set_target(&mut self, target: Option<Gd<Node3D>>) {
        self.component.with(|it| it.target = target.map(|node| node.instance_id().to_core()));
        self.changed();
    }

    #[func]
    fn set_fighting_style(&mut self, style: Option<Gd<LoamFightingStyle>>) {
        self.fighting_style = style;
 self.copy_style();
    }

    #[func]
    pub(super) fn get_state(&self) -> i64 {
        self.component.with(|it| it.brain.state()) as i64
    }

    #[func]
    fn get_boredom(&self) -> f32 {
        let now = runtime::clock().normal_seconds();
 self.component.with(|it| it.brain.boredom(now))
    }

    #[func]
    pub(super) fn get_last_seen_position(&self) -> Vector3 {
        self.component.with(|it| it.brain.last_seen()).to_engine()
    }

    #[func]
    fn get_mana(&self) -> f32 {
        let (style, now) = (self.style(), runtime::clock().normal_seconds());
        self.component.with(|it| it.brain.fighter.mana(&style, now))
    }

    #[func]
    pub(super) fn get_home(&self) -> Vector3 {
        let own = self.component.entity();
        let here = || GodotScene.parent(own).and_then(|body| GodotScene.transform(body)).or_else(|| GodotScene.transform(own));
        self.component.with(|it| it.brain.home()).or_else(|| Some(here()?.translation.into())).unwrap_or_default().to_engine()
    }

    #[func]
    fn set_home(&mut self, home: Vector3) {
        or_report("LoamBrain3D.home", to_place(home)).inspect(|&home| self.component.with(|it| it.brain.set_home(home)));
    }

    #[func]
    fn get_wounds(&self) -> f32 {
        self.component.with(|it| it.wounds)
    }

    #[func]
    fn set_wounds(&mut self, wounds: f32) {
        let mut value = self.get_wounds();
 assign("LoamBrain3D.wounds", &mut value, wounds, 0.0..=f32::INFINITY);
 self.component.with(|it| it.wounds = value);
    }
}

fn presets() -> [BrainSettings; 2] {
    [BrainSettings::default(), BrainSettings::flyer()]
}

impl Stateful for LoamBrain3D {}

impl LoamBrain3D {
    /// The first among a body's children.
    pub fn of(body: &Node) -> Option<Gd<Self>> {
        body.get_children().iter_shared().find_map(|child| child.try_cast().ok())
    }

    fn changed(&mut self) {
        self.component.with(|it| {
            it.configure(self.read_fields());
            (it.group, it.mask, it.controls_body) =
                (self.target_group.to_string(), self.sight_mask, self.controls_body);
        });
        self.base_mut().update_configuration_warnings();
    }

    fn style(&self) -> Style {
        self.fighting_style.as_ref().map_or_else(Style::default, |style| style.bind().to_core())
    }

    pub(super) fn copy_style(&self) {
        let style = self.style();
        self.component.with(|it| it.style = style);
    }
}
