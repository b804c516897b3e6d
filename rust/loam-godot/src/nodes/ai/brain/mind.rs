//! A brain's part of the tick: look, think, and have the body do it.

use std::cell::RefCell;
use std::rc::Rc;

use glam::{Vec3, Vec3Swizzles};
use godot::prelude::*;
use loam_core::gameplay::ai::{Action, Brain, BrainInput, Cone, Decision, State, Style, gap};
use loam_core::gameplay::combat::Shot;
use smallvec::SmallVec;

use crate::nodes::ai::gaze::{Gaze, Glance, View, Wanted};
use crate::nodes::ai::style::LoamFightingStyle;
use crate::nodes::ai::watch::TargetInfo;
use crate::nodes::ai::{AiTickContext, BRAINS, Body, Rank};
use crate::nodes::combat::is_dead;
use crate::support::convert::{OptionalNode, ToCore};
use crate::support::{Live, Seat, prefetch};

/// How fast a flyer tilts, in radians a second, and how far.
const TILT_SPEED: f32 = 4.0;
const MAX_TILT: f32 = 1.4;

type Seated = Seat<RefCell<Mind>>;

#[derive(Default)]
pub struct Mind {
    pub(super) gaze: Gaze,
    pub(super) brain: Brain,
    pub(super) cone: Cone,
    pub(super) target: Option<InstanceId>,
    pub(super) group: StringName,
    pub(super) mask: u32,
    pub(super) controls_body: bool,
    pub(super) wounds: f32,
    pub(super) resource: Option<Gd<LoamFightingStyle>>,
    pub(super) style: Style,
    /// While it is in the scene tree.
    node: Option<Gd<Node3D>>,
    /// Found on its first tick, when its body's shapes are there.
    body: Option<Rc<Body>>,
    /// A brain that was left at its body's origin looks from the body's middle, since that origin may be on the floor.
    looks_from_middle: bool,
    is_its_own_body: bool,
    /// What it has added to its node's own pitch.
    tilt: f32,
}

/// One thought's findings.
struct Thought {
    decision: Decision,
    states: [State; 2],
    target: Option<TargetInfo>,
    attacks: SmallVec<[Action; 2]>,
    may_heal: bool,
}

/// A brain with no parent in 3D stands for its own body.
pub(super) fn body_of(node: &Gd<Node3D>) -> Gd<Node3D> {
    node.get_parent().and_then(|parent| parent.try_cast().ok()).unwrap_or_else(|| node.clone())
}

impl Mind {
    pub(super) fn enter(&mut self, node: &Gd<Node3D>, number: u64) {
        (self.node, self.gaze, self.brain.seed) = (Some(node.clone()), Gaze::new(number), number);
    }

    /// Gives the body, to be released.
    pub(super) fn exit(&mut self) -> Option<Rc<Body>> {
        (self.node, self.gaze.seen) = (None, None);
        self.body.take()
    }

    fn live(&self) -> Option<Live<Node3D>> {
        Live::new(self.node.as_ref()?)
    }

    pub fn warm(&self) {
        self.body.as_ref().inspect(|body| prefetch(Rc::as_ptr(body), 1));
    }

    pub(super) fn read_style(&mut self) {
        self.style = self.resource.as_ref().map_or_else(Style::default, |style| style.bind().to_core());
    }

    pub(super) fn notice_shots(&mut self, shots: &[(Shot, OptionalNode)], space: Option<Rid>) {
        let body = self.body().filter(|body| space.is_none_or(|space| space == body.space()));
        let Some((view, body)) = body.and_then(|body| Some((self.view(&body)?, body))) else { return };
        let middle = if body.is_mobile() { body.middle(body.transform()) } else { view.eye };
        for (shot, _) in shots.iter().filter(|(_, shooter)| shooter.key() != Some(body.id().to_core())) {
            if view.cone.faces(view.forward, shot.position - view.eye) {
                self.brain.notice_shot(middle, shot.position, shot.velocity, shot.range);
            }
        }
    }

    fn body(&mut self) -> Option<Rc<Body>> {
        if self.body.is_none() {
            let node = self.live()?.to_gd();
            let body = Body::new(body_of(&node), Rank::Brain, node.instance_id())?;
            self.looks_from_middle = node.get_position() == Vector3::ZERO;
            // A parent that it cannot move may be the whole level.
            self.is_its_own_body = !body.is_mobile();
            self.body = Some(body);
        }
        self.body.clone()
    }

    fn view(&self, body: &Body) -> Option<View> {
        let Transform3D { basis, origin } =
            Some(self.live()?.get_global_transform()).filter(Transform3D::is_finite)?;
        let eye = if self.looks_from_middle { body.middle(body.transform()) } else { origin.to_core() };
        Some(View {
            eye,
            forward: -basis.col_c().to_core().normalize_or(Vec3::Z),
            cone: self.cone,
            tracks: false,
        })
    }

    fn position(&self, body: &Body, view: View) -> Vec3 {
        if self.is_its_own_body { view.eye } else { body.transform().origin.to_core() }
    }

    fn decide(&mut self, body: &Body, view: View, has_looked: bool, pulse: &AiTickContext) -> Thought {
        if has_looked {
            self.read_style();
        }
        let (position, now, flies) = (self.position(body, view), pulse.now, self.brain.settings.flies);
        let before = self.brain.state();
        if self.gaze.seen.take_if(|id| is_dead(*id)).is_some() {
            self.brain.end_hunt(now);
        }
        let target = self.gaze.seen.and_then(|id| pulse.watch.borrow_mut().find(id));
        let place = target.map(|it| (it.id.to_core(), if flies { it.middle } else { it.origin }));
        let style = self.style.with_clearance(target.map_or(0.0, |it| body.clearance(&it, pulse)));
        let input = BrainInput { now, position, forward: view.forward, target: place, has_looked };
        let decision = self.brain.think(&input, &style);
        let (state, fighter) = (self.brain.state(), &self.brain.fighter);
        let in_reach = place.filter(|_| self.controls_body && state == State::Attacking);
        let attacks = in_reach.map(|(_, place)| fighter.attacks(&style, gap(position, place), now).collect());
        Thought {
            decision,
            states: [state, before],
            target,
            attacks: attacks.unwrap_or_default(),
            may_heal: has_looked
                && self.controls_body
                && state != State::Evading
                && fighter.is_ready(Action::Heal, &self.style, now),
        }
    }

    /// How far to pitch its node on this tick.
    fn tilt_towards(&mut self, point: Option<Vec3>, view: View, delta: f32) -> f32 {
        let pitch = |way: Vec3| way.y.atan2(way.xz().length()).clamp(-MAX_TILT, MAX_TILT);
        let wanted = point.map_or(-self.tilt, |point| pitch(point - view.eye) - pitch(view.forward));
        let step = wanted.clamp(-TILT_SPEED * delta, TILT_SPEED * delta);
        self.tilt += step;
        step
    }
}

/// Gives the tick of its next turn. One that is at rest sleeps until its next look.
pub fn take_turn(seat: &Seated, pulse: &AiTickContext) -> u64 {
    think(seat, pulse);
    let mind = seat.borrow();
    if mind.brain.is_at_rest() { mind.gaze.eye.due() } else { 0 }
}

fn think(seat: &Seated, pulse: &AiTickContext) -> Option<()> {
    let mut mind = seat.borrow_mut();
    let is_due = mind.gaze.eye.is_due(&pulse.watch.borrow().budget);
    if !is_due && mind.brain.is_at_rest() {
        return None;
    }
    let body = mind.body()?;
    if body.is_dead() {
        let previous = mind.brain.state();
        mind.brain.fall_idle(pulse.now);
        mind.gaze.settle(None, pulse);
        drop(mind);
        body.release();
        return (previous != State::Idle)
            .then(|| emit(seat, "state_changed", vslice![State::Idle as i64, previous as i64]))?;
    }
    let view = mind.live()?.can_process().then(|| mind.view(&body)).flatten();
    let Some(view) = view else {
        drop(mind);
        body.release();
        return None;
    };
    let Mind { gaze, target, group, mask, .. } = &mut *mind;
    let (wanted, mask) = (target.map_or(Wanted::Group(group), Wanted::Node), *mask);
    let sighting = match is_due.then(|| gaze.glance(view, wanted, &body, pulse)) {
        None | Some(Glance::Later) => None,
        Some(Glance::Nobody) => Some(None),
        Some(Glance::At(quarry)) => {
            drop(mind);
            let is_seen = body.can_see(view.eye, &quarry, mask, pulse);
            mind = seat.is_taken().then(|| seat.borrow_mut())?;
            Some(is_seen.then_some(quarry.id))
        }
    };
    sighting.inspect(|&seen| mind.gaze.settle(seen, pulse));
    let thought = mind.decide(&body, view, sighting.is_some(), pulse);
    let is_driving = mind.controls_body && body.is_mobile();
    drop(mind);

    let [state, previous] = thought.states;
    if state != previous {
        emit(seat, "state_changed", vslice![state as i64, previous as i64])?;
    }
    if is_driving {
        drive(seat, &body, view, thought.decision, pulse)?;
    } else if body.is_mobile() {
        body.release();
    }
    if !(thought.may_heal && heal(seat, &body, view, pulse).is_some()) {
        let target = thought.target?;
        thought.attacks.into_iter().find_map(|action| act(seat, &body, view, action, &target, pulse));
    }
    Some(())
}

/// `None` if the brain has left the scene tree, before or meanwhile. So for the others below.
fn emit(seat: &Seated, signal: &str, arguments: &[Variant]) -> Option<()> {
    let mut node = seat.borrow().live()?.to_gd();
    node.emit_signal(signal, arguments);
    seat.is_taken().then_some(())
}

fn drive(
    seat: &Seated,
    body: &Body,
    view: View,
    Decision { command, put_at }: Decision,
    pulse: &AiTickContext,
) -> Option<()> {
    put_at.inspect(|&home| body.put_at(home));
    let flies = seat.is_taken().then(|| seat.borrow().brain.settings.flies)?;
    if flies && !body.floats() {
        body.take_off();
    }
    match command {
        Some(command) => drop(body.carry_out(command, pulse)),
        None => body.release(),
    }
    let mut mind = seat.is_taken().then(|| seat.borrow_mut())?;
    let step = mind.tilt_towards(command.and_then(|it| it.face).filter(|_| flies), view, pulse.delta as f32);
    if step.abs() > 1e-5 {
        let mut node = mind.live()?.to_gd();
        drop(mind);
        node.rotate_object_local(Vector3::RIGHT, step);
    }
    Some(())
}

/// Also `None` if the body did not do it.
fn act(
    seat: &Seated,
    body: &Body,
    view: View,
    action: Action,
    target: &TargetInfo,
    pulse: &AiTickContext,
) -> Option<()> {
    let (style, mask) = seat.is_taken().then(|| seat.borrow()).map(|mind| (mind.style, mind.mask))?;
    body.try_action(action, style.power_of(action), target, (view.eye, mask), pulse).then_some(())?;
    seat.borrow_mut().brain.fighter.record(action, &style, pulse.now);
    emit(seat, "acted", vslice![action as i64, Gd::<Node3D>::try_from_instance_id(target.id).ok()]);
    Some(())
}

/// Tries the most wounded few of its allies in range.
fn heal(seat: &Seated, body: &Body, view: View, pulse: &AiTickContext) -> Option<()> {
    const TRIED: usize = 3;
    let healer = seat.is_taken().then(|| seat.borrow())?;
    let (position, style, group) = (healer.position(body, view), healer.style, healer.group.clone());
    drop(healer);
    let patient = |ally: Rc<Seated>| {
        let mut mind = Some(ally.borrow_mut()).filter(|mind| mind.wounds > 0.0 && mind.group == group)?;
        let (wounds, found) = (mind.wounds, pulse.watch.borrow_mut().find(mind.body()?.id())?);
        drop(mind);
        let is_near = !is_dead(found.id)
            && found.space == body.space()
            && gap(position, found.origin) <= style.range_of(Action::Heal);
        is_near.then_some((wounds, found, ally))
    };
    let mut patients: Vec<_> = BRAINS.with(|brains| brains.all().filter_map(patient).collect());
    patients.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut first = patients.into_iter().take(TRIED);
    let (wounds, _, ally) =
        first.find(|(_, found, _)| act(seat, body, view, Action::Heal, found, pulse).is_some())?;
    // The ally's own `heal()` may have lowered them already.
    let mut ally = ally.borrow_mut();
    ally.wounds = ally.wounds.min((wounds - style.spell_power).max(0.0));
    Some(())
}
