//! The verbs that a mind's parent supplies. Each is its script's method if it has one, and otherwise Loam's own.
//! Any of them may run a script, so call none while a mind is borrowed, and expect the body to be gone afterwards.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use glam::Vec3;
use godot::classes::character_body_3d::MotionMode;
use godot::prelude::*;
use loam_core::gameplay::ai::{Action, Feeler, Feelers, Goal, MoveCommand, SightSchedule, gap, turn_to_face};
use rustc_hash::FxHashMap;

use super::AiTickContext;
use super::rays::{Caster, Wall};
use super::watch::{TargetInfo, middle_of};
use crate::nodes::combat::{damage, is_dead};
use crate::nodes::movement::{LoamCharacter3D, Progress};
use crate::support::Live;
use crate::support::convert::{OptionalNode, ToCore, ToEngine, alive};
use crate::support::report::call_script;

const MOVE_TOWARD: &str = "_move_toward";
const FACE: &str = "_face";
const CAN_SEE: &str = "_can_see";
/// In the order of [`Action`].
const TRIES: [&str; 4] = ["_try_melee", "_try_ranged", "_try_cast", "_try_heal"];

/// In metres a second, for a body without physics whose move command names no speed.
const SLIDE_SPEED: f32 = 3.0;

/// What a character leaves between itself and the body that it closes with, in metres.
const ELBOW_ROOM: f32 = 0.25;

/// A body that moves itself has reached a point within this many metres.
const REACHED: f32 = 0.2;

/// Of a body's minds that have a move command for it, the highest moves it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Rank {
    Routine,
    Brain,
    Tree,
}

/// The mind that moves a body now.
type ControlOwner = Cell<Option<(Rank, InstanceId)>>;

thread_local! {
    static REINS: RefCell<FxHashMap<InstanceId, Weak<ControlOwner>>> = RefCell::default();
}

/// Drop it when its mind leaves the scene tree.
pub struct Body {
    node: Gd<Node3D>,

    character: Option<Gd<LoamCharacter3D>>,
    space: Rid,
    /// In its own space.
    middle: Vector3,
    mind: (Rank, InstanceId),
    reins: Rc<ControlOwner>,
    moves_itself: bool,
    faces_itself: bool,
    sees_itself: bool,
    /// Whether its script was last told to go somewhere.
    is_going: Cell<bool>,
    /// The point of its last move command.
    last_point: Cell<Option<Vec3>>,
    feelers: Cell<(Feelers, SightSchedule)>,
}

impl Body {
    /// Whether a node can follow a move command that needs physics.
    pub fn can_move(node: &Gd<Node>) -> bool {
        node.has_method(MOVE_TOWARD) || node.clone().try_cast::<LoamCharacter3D>().is_ok()
    }

    /// For a node that is inside the scene tree.
    pub fn new(node: Gd<Node3D>, rank: Rank, mind: InstanceId) -> Option<Rc<Self>> {
        let reins = REINS.with_borrow_mut(|all| {
            let known = all.entry(node.instance_id()).or_default();
            let reins = known.upgrade().unwrap_or_default();
            *known = Rc::downgrade(&reins);
            reins
        });
        Some(Rc::new(Self {
            character: node.clone().try_cast().ok(),
            space: node.get_world_3d()?.get_space(),
            middle: middle_of(node.clone().try_cast().ok().as_ref()),
            mind: (rank, mind),
            reins,
            moves_itself: node.has_method(MOVE_TOWARD),
            faces_itself: node.has_method(FACE),
            sees_itself: node.has_method(CAN_SEE),
            is_going: Cell::default(),
            last_point: Cell::default(),
            feelers: Cell::default(),
            node,
        }))
    }

    pub fn id(&self) -> InstanceId {
        self.node.instance_id_unchecked()
    }

    pub fn space(&self) -> Rid {
        self.space
    }

    /// `None` once it has left the scene tree. Ask again after any script has run.
    fn live(&self) -> Option<Live<Node3D>> {
        Live::new(&self.node).filter(Live::is_inside_tree)
    }

    fn character(&self) -> Option<Gd<LoamCharacter3D>> {
        alive(self.character.as_ref()?)
    }

    pub fn is_dead(&self) -> bool {
        is_dead(self.id())
    }

    /// It is the identity for a body that has gone.
    pub fn transform(&self) -> Transform3D {
        self.live().map_or(Transform3D::IDENTITY, |live| live.get_global_transform())
    }

    pub fn middle(&self, transform: Transform3D) -> Vec3 {
        (transform * self.middle).to_core()
    }

    /// From its origin.
    pub fn offset_to_feet(&self) -> Vec3 {
        self.character().map_or(Vec3::ZERO, |mut character| LoamCharacter3D::offset_to_feet(&mut character))
    }

    pub fn is_mobile(&self) -> bool {
        self.moves_itself || self.character.is_some()
    }

    /// Whether Loam's steering moves it.
    pub fn is_steered(&self) -> bool {
        self.character.is_some() && !self.moves_itself
    }

    pub fn floats(&self) -> bool {
        self.character().is_some_and(|character| character.get_motion_mode() == MotionMode::FLOATING)
    }

    pub fn take_off(&self) {
        self.character().iter_mut().for_each(|character| character.set_motion_mode(MotionMode::FLOATING));
    }

    /// How its steering is getting on, if that has been given this goal.
    pub fn progress(&self, goal: Goal) -> Option<Progress> {
        self.character.as_ref().filter(|it| it.is_instance_valid())?.bind().progress(goal)
    }

    /// The layers that are solid to it.
    pub fn mask(&self) -> u32 {
        self.character().map_or(u32::MAX, |character| character.get_collision_mask())
    }

    pub fn caster(&self, mask: u32) -> Caster {
        Caster { body: self.id(), space: self.space, mask }
    }

    fn call(&self, verb: &str, arguments: &[Variant]) -> Variant {
        alive(&self.node).map_or(Variant::nil(), |node| call_script(node.upcast(), verb, arguments))
    }

    /// How near its origin can come to a target's, in metres. Only a character is kept off by its size.
    pub fn clearance(&self, target: &TargetInfo, pulse: &AiTickContext) -> f32 {
        let girths = |character: &Gd<LoamCharacter3D>| {
            character.bind().girth() + pulse.watch.borrow_mut().girth_of(target)
        };
        self.character
            .as_ref()
            .filter(|it| it.is_instance_valid())
            .map_or(0.0, |character| girths(character) + ELBOW_ROOM)
    }

    pub fn can_see(&self, eye: Vec3, target: &TargetInfo, mask: u32, pulse: &AiTickContext) -> bool {
        if !self.sees_itself {
            return pulse.watch.borrow_mut().is_clear(self.caster(mask), eye, target);
        }
        Gd::<Node3D>::try_from_instance_id(target.id)
            .is_ok_and(|it| self.call(CAN_SEE, vslice![it]).booleanize())
    }

    /// Whether it was done. Loam's own reaches its target at once, unless geometry is in the way.
    pub fn try_action(
        &self,
        action: Action,
        power: f32,
        target: &TargetInfo,
        sight: (Vec3, u32),
        pulse: &AiTickContext,
    ) -> bool {
        let Ok(victim) = Gd::<Node3D>::try_from_instance_id(target.id) else { return false };
        if self.live().is_none() || self.is_dead() || is_dead(target.id) {
            return false;
        }
        let verb = TRIES[action as usize];
        if self.node.has_method(verb) {
            // One that returns nothing has done it, and would otherwise escape its cooldown.
            return self.call(verb, vslice![victim, power]).try_to().unwrap_or(true);
        }
        if !pulse.watch.borrow_mut().is_clear(self.caster(sight.1), sight.0, target) {
            return false;
        }
        if action == Action::Heal {
            damage::heal(&victim.upcast(), power.into());
        } else {
            damage::deal(&victim.upcast(), power.into(), OptionalNode::of(&self.node));
        }
        true
    }

    pub fn put_at(&self, position: Vec3) {
        if let Some(character) = self.character() {
            return LoamCharacter3D::teleport(character, position.to_engine());
        }
        self.live().inspect(|live| live.set_global_position(position.to_engine()));
        self.live().inspect(|live| live.to_gd().reset_physics_interpolation());
    }

    /// Lets go of the body, if this mind has it.
    pub fn release(&self) {
        if self.reins.get().is_some_and(|holder| holder.1 == self.mind.1) {
            self.reins.set(None);
            if let Some(mut character) = self.character() {
                character.bind_mut().set_command(None);
            }
            self.go(None, 0.0);
        }
    }

    /// False if a higher mind has the body, or it is dead.
    pub fn carry_out(&self, command: MoveCommand, pulse: &AiTickContext) -> bool {
        if self.is_dead() {
            self.release();
            return false;
        }
        if self.reins.get().is_some_and(|holder| holder.0 > self.mind.0) {
            return false;
        }
        self.reins.set(Some(self.mind));
        let mut face = command.face;
        if let Some(mut character) = self.character().filter(|_| !self.moves_itself) {
            let goal = if self.floats() { self.fly(command.goal, pulse) } else { command.goal };
            let face = face.take_if(|_| !self.faces_itself);
            character.bind_mut().set_command(Some(MoveCommand { goal, face, ..command }));
        } else {
            let position = self.transform().origin.to_core();
            let point = command.goal.point(position);
            if self.moves_itself {
                let (point, ahead) = self.lead(position, point);
                face = face.or(ahead);
                self.go(point, pulse.delta);
            } else if let Some(point) = point {
                // A glide may end on its point within this tick.
                face = face.or(Some(point + (point - position) * 100.0));
                self.slide(position, point, command.speed.unwrap_or(SLIDE_SPEED) * pulse.delta as f32);
            }
        }
        if let Some(point) = face {
            self.face(point, pulse.delta);
        }
        true
    }

    /// Where to send a body that moves itself, and what it is to face. It may overshoot, so one that is on its point
    /// faces the way that the point goes, and stops when that does.
    fn lead(&self, position: Vec3, point: Option<Vec3>) -> (Option<Vec3>, Option<Vec3>) {
        let near = point.filter(|&point| gap(position, point) < REACHED);
        match near.zip(self.last_point.replace(point)).map(|(point, last)| (point - last).try_normalize()) {
            None => (point, point),
            Some(way) => (way.and(point), way.map(|way| position + way)),
        }
    }

    /// With no point, a script that was going somewhere is told to stay where it is.
    fn go(&self, point: Option<Vec3>, delta: f64) {
        let was_going = self.is_going.replace(self.moves_itself && point.is_some());
        if (was_going || self.is_going.get()) && self.live().is_some() {
            self.call(
                MOVE_TOWARD,
                vslice![point.map_or(self.transform().origin, |it| it.to_engine()), delta],
            );
        }
    }

    fn slide(&self, position: Vec3, point: Vec3, distance: f32) {
        if let Some(live) = self.live().filter(|_| position != point) {
            live.set_global_position(position.move_towards(point, distance).to_engine());
        }
    }

    pub fn face(&self, point: Vec3, delta: f64) {
        let Some(live) = self.live() else { return };
        if self.faces_itself {
            return drop(self.call(FACE, vslice![point.to_engine(), delta]));
        }
        let Transform3D { basis, origin } = live.get_global_transform();
        let angle = turn_to_face(-basis.col_c().to_core(), point - origin.to_core(), 0.0, delta as f32);
        if angle.abs() > 1e-4 {
            live.set_global_transform(Transform3D::new(basis.rotated(Vector3::UP, angle), origin));
        }
    }

    /// The goal, or a point on the way round the wall that is before it.
    fn fly(&self, goal: Goal, pulse: &AiTickContext) -> Goal {
        let transform = self.transform();
        let (position, middle) = (transform.origin.to_core(), self.middle(transform));
        let Some(point) = goal.point(position) else { return goal };
        let (mut feelers, mut eye) = self.feelers.get();
        let watch = &mut *pulse.watch.borrow_mut();
        if eye.is_due(&watch.budget) && eye.claim_ray(&mut watch.budget) {
            let (caster, offset) = (self.caster(self.mask()), point - position);
            let radius = (middle - position - self.offset_to_feet()).length();
            let mut rays = 0;
            let mut feel = |Feeler { start, reach }| {
                rays += 1;
                watch.rays.first_wall(caster, middle + start, middle + start + reach)
            };
            let wall = feelers.ahead(offset, radius).find_map(&mut feel);
            feelers.take(wall.and_then(|Wall { point, normal }| {
                let mut ways = feelers.ways_round(offset, normal, (middle - point).dot(normal), radius);
                ways.find(|&(feeler, _)| feel(feeler).is_none()).map(|(_, way)| way)
            }));
            (1..rays).for_each(|_| _ = watch.budget.book());
            eye.rest(&watch.budget);
        }
        self.feelers.set((feelers, eye));
        match (feelers.detour_from(position), goal) {
            (None, Goal::AwayFrom(_)) => goal,
            (detour, _) => Goal::Point(detour.unwrap_or(point)),
        }
    }
}

impl Drop for Body {
    fn drop(&mut self) {
        if Rc::strong_count(&self.reins) == 1 {
            _ = REINS.try_with(|all| all.borrow_mut().remove(&self.id()));
        }
    }
}
