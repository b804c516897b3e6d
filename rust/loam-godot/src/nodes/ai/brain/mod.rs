mod mind;

use std::cell::RefCell;

use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use loam_core::gameplay::ai::{Action, BrainSettings, Cone, SavedBrain, State};
use loam_core::gameplay::combat::Shot;
use loam_core::save::Part;

pub(super) use self::mind::{Mind, take_turn};
use super::style::LoamFightingStyle;
use super::{BRAINS, Body, now};
use crate::persistence::{find_path, path_between};
use crate::support::convert::{OptionalNode, ToCore, ToEngine, linked_to_preset, shared_fields, to_place};
use crate::support::report::{assign, choose, or_report, setters, warnings};
use crate::support::{OwnSeat, TickScheduler};

/// The group that minds look for unless they are told another.
pub const PLAYERS: &str = "player";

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

    mind: OwnSeat<RefCell<Mind>>,
    base: Base<Node3D>,
}

shared_fields!(LoamBrain3D, BrainSettings: sight_distance, field_of_view_degrees, attention_span, leash_distance,
    return_seconds, roam_radius, pain_tolerance, evade_seconds, flies);

#[godot_api]
impl INode3D for LoamBrain3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => {
                self.copy_settings();
                let number = BRAINS.with(|brains| brains.join(&self.mind));
                self.mind.borrow_mut().enter(&self.to_gd().upcast(), number);
            }
            Node3DNotification::EXIT_TREE => {
                self.mind.leave();
                BRAINS.with(TickScheduler::rouse);
                let body = self.mind.borrow_mut().exit();
                let _released = self.base_mut();
                body.inspect(|body| body.release());
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let has_body = self.base().get_parent().is_some_and(|parent| Body::can_move(&parent));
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
    pub fn hurt(&self, amount: f32, #[opt(default = OptionalNode::NULL)] source: OptionalNode) {
        if !(0.0..f32::INFINITY).contains(&amount) {
            return godot_error!("LoamBrain3D.hurt needs a finite amount of 0 or more, not {amount}.");
        }
        let source = source.inside().map(|node| node.get_global_position());
        let mind = &mut *self.mind.borrow_mut();
        mind.wounds += amount;
        mind.brain.hurt(amount, source.and_then(|place| to_place(place).ok()), now());
        BRAINS.with(TickScheduler::rouse);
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
        let space = shooter.inside().and_then(|it| Some(it.get_world_3d()?.get_space()));
        Self::announce_shots(&[(shot, shooter)], space);
    }

    /// The target that it saw on its last look, or null.
    #[func]
    pub(super) fn get_seen_target(&self) -> Option<Gd<Node3D>> {
        Gd::try_from_instance_id(self.mind.borrow().gaze.seen?).ok()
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
        Gd::try_from_instance_id(self.mind.borrow().target?).ok()
    }

    #[func]
    fn set_target(&mut self, target: Option<Gd<Node3D>>) {
        self.mind.borrow_mut().target = target.map(|node| node.instance_id());
        self.changed();
    }

    #[func]
    fn set_fighting_style(&mut self, style: Option<Gd<LoamFightingStyle>>) {
        self.fighting_style = style;
        self.changed();
    }

    #[func]
    pub(super) fn get_state(&self) -> i64 {
        self.mind.borrow().brain.state() as i64
    }

    #[func]
    fn get_boredom(&self) -> f32 {
        self.mind.borrow().brain.boredom(now())
    }

    #[func]
    pub(super) fn get_last_seen_position(&self) -> Vector3 {
        self.mind.borrow().brain.last_seen().to_engine()
    }

    #[func]
    fn get_mana(&self) -> f32 {
        let mind = &mut *self.mind.borrow_mut();
        mind.read_style();
        mind.brain.fighter.mana(&mind.style, now())
    }

    #[func]
    pub(super) fn get_home(&self) -> Vector3 {
        let here = || self.base().is_inside_tree().then(|| mind::body_of(&self.to_gd().upcast()).get_global_position());
        self.mind.borrow().brain.home().map(|home| home.to_engine()).or_else(here).unwrap_or_default()
    }

    #[func]
    fn set_home(&mut self, home: Vector3) {
        or_report("LoamBrain3D.home", to_place(home)).inspect(|&home| self.mind.borrow_mut().brain.set_home(home));
    }

    #[func]
    fn get_wounds(&self) -> f32 {
        self.mind.borrow().wounds
    }

    #[func]
    pub fn set_wounds(&mut self, wounds: f32) {
        assign("LoamBrain3D.wounds", &mut self.mind.borrow_mut().wounds, wounds, 0.0..=f32::INFINITY);
    }
}

fn presets() -> [BrainSettings; 2] {
    [BrainSettings::default(), BrainSettings::flyer()]
}

impl LoamBrain3D {
    /// The first among a body's children.
    pub fn of(body: &Node) -> Option<Gd<Self>> {
        body.get_children().iter_shared().find_map(|child| child.try_cast().ok())
    }

    /// To the brains in one physics space, or in all.
    pub fn announce_shots(shots: &[(Shot, OptionalNode)], space: Option<Rid>) {
        if !shots.is_empty() {
            BRAINS.with(|brains| brains.all().for_each(|mind| mind.borrow_mut().notice_shots(shots, space)));
            BRAINS.with(TickScheduler::rouse);
        }
    }

    pub fn save(&self) -> Part {
        let path = |node: Option<Gd<Node3D>>| path_between(&self.to_gd().upcast(), &node?.upcast());
        let (sees, target, mind) =
            (path(self.get_seen_target()), path(self.get_target()), self.mind.borrow());
        Part::Brain { mind: mind.brain.save().into(), wounds: mind.wounds.min(f32::MAX), sees, target }
    }

    pub fn restore(
        mut this: Gd<Self>,
        saved: &SavedBrain,
        wounds: f32,
        [sees, target]: [&Option<String>; 2],
    ) {
        let (seat, before) = (this.bind().mind.clone(), this.bind().get_state());
        let mut mind = seat.borrow_mut();
        mind.brain.restore(saved);
        mind.target = find_path(&this.clone().upcast(), target)
            .map(|it| it.instance_id())
            .or(mind.target.filter(|_| target.is_some()));
        (mind.wounds, mind.gaze.seen) =
            (wounds.max(0.0), find_path(&this.clone().upcast(), sees).map(|it| it.instance_id()));
        drop(mind);
        BRAINS.with(TickScheduler::rouse);
        let state = this.bind().get_state();
        if state != before {
            this.emit_signal("state_changed", vslice![state, before]);
        }
    }

    fn changed(&mut self) {
        self.copy_settings();
        self.base_mut().update_configuration_warnings();
    }

    fn copy_settings(&self) {
        let mind = &mut *self.mind.borrow_mut();
        mind.brain.settings = self.read_fields();
        mind.cone = Cone::new(self.sight_distance, self.field_of_view_degrees);
        (mind.group, mind.mask) = (self.target_group.clone(), self.sight_mask);
        (mind.resource, mind.controls_body) = (self.fighting_style.clone(), self.controls_body);
    }
}
