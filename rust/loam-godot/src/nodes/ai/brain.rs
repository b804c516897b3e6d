use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use loam_core::gameplay::ai::{Action, BrainComponent, BrainSettings, PLAYERS, State, Style, Weapon};
use loam_core::gameplay::combat::Shot;
use loam_core::sim::{Damage, Override, Scene};

use super::style::LoamFightingStyle;
use crate::nodes::combat::LoamProjectiles3D;
use crate::nodes::movement::LoamCharacter3D;
use crate::support::convert::{
    OptionalNode, ToCore, ToEngine, linked_to_preset, node_of, shared_fields, to_place,
};
use crate::support::report::{assign, choose, or_report, setters, warnings};
use crate::support::scene::method_of;
use crate::support::state::Stateful;
use crate::support::{Component, GodotScene, NodeList, events, parent_after, runtime};

/// Enemy AI: a state machine that sees a target, then chases, attacks, searches, evades and returns home.
///
/// Add it as a child of a `LoamCharacter3D`, at eye height and looking along -Z, and put your player in the group
/// `player`. The brain controls its parent, called the body. Any other kind of parent moves only if it has a
/// `_move_toward(point, delta)` method. Times are in seconds at the clock's normal speed.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamBrain3D {
    /// Sets the sight and behaviour properties at once. It reads as `PRESET_CUSTOM` once one of them is changed.
    #[var(get, set, hint = ENUM, hint_string = "Custom,Monster,Flyer", usage_flags = [EDITOR])]
    preset: PhantomVar<i64>,
    /// One specific node to look for. If empty, the brain looks for the nodes in `target_group`.
    #[export]
    #[var(get, set)]
    target: PhantomVar<Option<Gd<Node3D>>>,
    /// The brain targets the nearest visible node in this group. With a `LoamTeam`, it also targets other teams, and never its own.
    #[export]
    #[var(set)]
    #[init(val = PLAYERS.into())]
    target_group: StringName,
    /// How the body fights. If empty, the brain uses the defaults of `LoamFightingStyle`, which is melee.
    #[export]
    #[var(set)]
    fighting_style: Option<Gd<LoamFightingStyle>>,
    /// If set, ranged attacks and spells are projectiles that this node fires, which the target can dodge. If empty, they hit at
    /// once.
    #[export]
    #[var(get, set)]
    projectiles: PhantomVar<Option<Gd<LoamProjectiles3D>>>,
    /// If false, the brain only sees and changes state. A behaviour tree or your script can act on that state.
    #[export]
    #[var(set)]
    #[init(val = true)]
    controls_body: bool,
    /// Sets the character's motion mode to Floating, and tilts this node up or down towards the target that it saw.
    #[export]
    #[var(set)]
    flies: bool,
    /// How far the brain sees, in metres.
    #[export_group(name = "Sight")]
    #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = BrainSettings::default().sight_distance)]
    sight_distance: f32,
    /// The full angle of the vision cone, from edge to edge.
    #[export(range = (0.0, 360.0, 1.0, degrees))]
    #[var(set)]
    #[init(val = BrainSettings::default().field_of_view_degrees)]
    field_of_view_degrees: f32,
    /// The physics layers that block sight and attacks. Characters never block them.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = u32::MAX)]
    sight_mask: u32,
    /// How long the brain searches for a lost target, in seconds.
    #[export(range = (0.0, 60.0, 0.1, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = BrainSettings::default().attention_span)]
    attention_span: f32,
    /// If true, the brain turns on the enemy that has hurt it most. If false, it keeps its target while it sees it.
    #[export_group(name = "Threat")]
    #[export]
    #[var(set)]
    #[init(val = true)]
    follows_threat: bool,
    /// Multiplies the radius of each noise, for this brain. 0 is deaf.
    #[export(range = (0.0, 4.0, 0.05, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    hearing: f32,
    /// When the brain starts to fight, it alerts its allies within this many metres. 0 alerts nobody.
    #[export(range = (0.0, 50.0, 0.5, or_greater, suffix = "m"))]
    #[var(set)]
    alert_radius: f32,
    /// The brain gives up and returns once the body is this many metres from `home`. 0 means no limit.
    #[export_group(name = "Home")]
    #[export(range = (0.0, 200.0, 0.5, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = BrainSettings::default().leash_distance)]
    leash_distance: f32,
    /// A returning body that has not reached `home` in this many seconds is teleported there. 0 turns that off.
    #[export(range = (0.0, 120.0, 0.5, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = BrainSettings::default().return_seconds)]
    return_seconds: f32,
    /// An idle body wanders within this many metres of `home`. At 0, the brain does not move the body while idle.
    #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    roam_radius: f32,
    /// The brain evades when its pain exceeds this. This much pain wears off in 3 s.
    #[export_group(name = "Evading")]
    #[export(range = (0.0, 200.0, 0.5, or_greater))]
    #[var(set)]
    #[init(val = BrainSettings::default().pain_tolerance)]
    pain_tolerance: f32,
    /// How long an evasion lasts. The body then fights for the same time before it can evade again. 0 turns evading
    /// off.
    #[export(range = (0.0, 10.0, 0.05, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = BrainSettings::default().evade_seconds)]
    evade_seconds: f32,

    /// The current state, as one of the `STATE_` constants.
    #[var(get, no_set)]
    state: PhantomVar<i64>,
    /// Rises from 0 to 1 during a search. It is 0 in every other state.
    #[var(get, no_set)]
    boredom: PhantomVar<f32>,
    /// Where the brain last saw its target, or where damage or a projectile came from.
    #[var(get, no_set)]
    last_seen_position: PhantomVar<Vector3>,
    /// The mana that a caster or a healer has left.
    #[var(get, no_set)]
    mana: PhantomVar<f32>,
    /// The global position that the body returns to. Until you set it, it is where the body idles.
    #[var(get, set)]
    home: PhantomVar<Vector3>,
    /// The total damage passed to `hurt()`, minus what healers have healed. Lower it if the body heals in another way.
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
                "This brain has no body to move. Make it a direct child of a LoamCharacter3D, give its parent a _move_toward(point, delta) method, or turn Controls Body off.",
            ),
            (
                self.get_target().is_none() && self.target_group.is_empty(),
                "This brain has no target to look for. Set Target or Target Group.",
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
    set_follows_threat(follows_threat: bool),
    set_hearing(hearing: f32, 0.0..=1.0e4),
    set_alert_radius(alert_radius: f32, 0.0..=1.0e6),
    set_leash_distance(leash_distance: f32, 0.0..=f32::INFINITY),
    set_return_seconds(return_seconds: f32, 0.0..=f32::INFINITY),
    set_roam_radius(roam_radius: f32, 0.0..=1.0e4),
    set_pain_tolerance(pain_tolerance: f32, 0.0..=1.0e9),
    set_evade_seconds(evade_seconds: f32, 0.0..=1.0e4);

    /// The brain has seen no target.
    #[constant]
    const STATE_IDLE: i32 = State::Idle as i32;
    /// The target is visible but out of attack range.
    #[constant]
    const STATE_CHASING: i32 = State::Chasing as i32;
    /// The body goes to `last_seen_position` and looks around, until `attention_span` runs out.
    #[constant]
    const STATE_SEARCHING: i32 = State::Searching as i32;
    /// The target is visible and in attack range.
    #[constant]
    const STATE_ATTACKING: i32 = State::Attacking as i32;
    /// The body dodges a projectile, or recoils from pain.
    #[constant]
    const STATE_EVADING: i32 = State::Evading as i32;
    /// The brain has given up, and the body goes to `home`.
    #[constant]
    const STATE_RETURNING: i32 = State::Returning as i32;
    /// For `acted`: a melee attack.
    #[constant]
    const ACTION_MELEE: i32 = Action::Melee as i32;
    /// For `acted`: a ranged attack.
    #[constant]
    const ACTION_RANGED: i32 = Action::Ranged as i32;
    /// For `acted`: a damaging spell.
    #[constant]
    const ACTION_CAST: i32 = Action::Cast as i32;
    /// For `acted`: a healing spell.
    #[constant]
    const ACTION_HEAL: i32 = Action::Heal as i32;
    /// For `preset`: the properties match no preset.
    #[constant]
    const PRESET_CUSTOM: i32 = 0;
    /// For `preset`: a walking enemy that stands guard. This is the default.
    #[constant]
    const PRESET_MONSTER: i32 = 1;
    /// For `preset`: a flying enemy that roams, with a 90° field of view.
    #[constant]
    const PRESET_FLYER: i32 = 2;

    /// Emitted when `state` changes.
    #[signal]
    fn state_changed(state: i64, previous: i64);
    /// Emitted after the body attacks or heals. `action` is one of the `ACTION_` constants. `target` is `null` if the
    /// action freed it.
    #[signal]
    fn acted(action: i64, target: Option<Gd<Node3D>>);

    /// Emitted when an attack with a wind-up time begins. Start its animation here. After `seconds`, `acted` or
    /// `attack_missed` follows.
    #[signal]
    fn winding_up(action: i64, target: Option<Gd<Node3D>>, seconds: f64);

    /// Emitted when a wind-up ends with no attack, because the target has escaped or the body has had to evade.
    #[signal]
    fn attack_missed(action: i64);

    /// Emitted when the brain hears a noise. `source` may be `null`.
    #[signal]
    fn heard(position: Vector3, source: Option<Gd<Node3D>>);

    /// Emitted when `ally` alerts the brain to an enemy at `position`.
    #[signal]
    fn alerted(position: Vector3, ally: Option<Gd<Node3D>>);

    /// Adds `amount` to the brain's pain and `wounds`. If the brain sees no target, it searches where `source` is.
    #[func]
    fn hurt(&self, amount: f32, #[opt(default = OptionalNode::NULL)] source: OptionalNode) {
        if !(0.0..f32::INFINITY).contains(&amount) {
            return godot_error!("LoamBrain3D.hurt needs a finite amount of 0 or more, not {amount}.");
        }
        let damage = Damage::new(self.component.entity(), amount.into(), source.entity());
        runtime::simulation(|sim| sim.hurt_brain(&GodotScene, damage));
    }

    /// Tells every brain that a projectile was fired. A brain that is about to be hit dodges, if the projectile comes
    /// from within its field of view. `LoamProjectiles3D` does this automatically for its own projectiles.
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

    /// Returns the target that the brain saw on its last sight check, or `null`.
    #[func]
    fn get_seen_target(&self) -> Option<Gd<Node3D>> {
        node_of(self.component.with(|it| it.search.seen)?)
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
    fn get_projectiles(&self) -> Option<Gd<LoamProjectiles3D>> {
        node_of(self.component.with(|it| it.weapon.projectiles)?)
    }

    #[func]
    fn set_projectiles(&mut self, projectiles: Option<Gd<LoamProjectiles3D>>) {
        self.component.with(|it| it.weapon.projectiles = projectiles.map(|node| node.instance_id().to_core()));
    }

    #[func]
    fn set_fighting_style(&mut self, style: Option<Gd<LoamFightingStyle>>) {
        self.fighting_style = style;
 self.copy_style();
    }

    #[func]
    fn get_state(&self) -> i64 {
        self.component.with(|it| it.brain.state()) as i64
    }

    #[func]
    fn get_boredom(&self) -> f32 {
        let now = runtime::clock().normal_seconds();
 self.component.with(|it| it.brain.boredom(now))
    }

    #[func]
    fn get_last_seen_position(&self) -> Vector3 {
        self.component.with(|it| it.brain.last_seen()).to_engine()
    }

    #[func]
    fn get_mana(&self) -> f32 {
        let (style, now) = (self.style(), runtime::clock().normal_seconds());
        self.component.with(|it| it.brain.fighter.mana(&style, now))
    }

    #[func]
    fn get_home(&self) -> Vector3 {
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
            (it.follows_threat, it.hearing, it.alert_radius) =
                (self.follows_threat, self.hearing, self.alert_radius);
        });
        self.base_mut().update_configuration_warnings();
    }

    fn style(&self) -> Style {
        self.fighting_style.as_ref().map_or_else(Style::default, |style| style.bind().to_core())
    }

    pub fn copy_style(&self) {
        let (style, weapon) =
            (self.style(), self.fighting_style.as_ref().map(|it| it.bind().weapon()).unwrap_or_default());
        self.component.with(|it| {
            (it.style, it.weapon) = (style, Weapon { projectiles: it.weapon.projectiles, ..weapon })
        });
    }
}
