//! The brains' stage: each looks, changes state, moves its body and plans its attacks.

use glam::Vec3;

use super::{Command, Event, Request, Scene, Simulation};
use crate::base::{EntityId, SpaceId};
use crate::gameplay::ai::{
    BrainComponent, BrainInput, Controller, Decision, Priority, SightCheck, SightSchedule, State, Timestamp,
    View, Wanted,
};
use crate::gameplay::combat::Shot;

/// For this many seconds after a brain has turned on someone, it keeps them in sight all round.
const TURNING_SECONDS: f32 = 1.0;

/// One brain's turn. The store is out of the simulation meanwhile.
struct Turn<'a> {
    scene: &'a dyn Scene,
    id: EntityId,
    view: View,
    /// Its body's origin. A brain that cannot move its parent, which may be the whole level, stands for its own body.
    position: Vec3,
    /// In seconds at the clock's normal speed.
    now: f64,
    delta: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Look {
    NotDue,
    Saw(Option<EntityId>),
}

/// Its view, and its position. `None` while the brain is paused.
fn view_of(scene: &dyn Scene, brain: &BrainComponent, controller: &Controller) -> Option<(View, Vec3)> {
    let own = scene.active_transform(controller.owner)?;
    let needs_body = brain.looks_from_middle || controller.is_mobile();
    let body = if needs_body && controller.body != controller.owner {
        scene.transform(controller.body)?
    } else {
        own
    };
    let eye = if brain.looks_from_middle {
        body.transform_point3(controller.middle)
    } else {
        own.translation.into()
    };
    let view =
        View { eye, forward: -Vec3::from(own.z_axis).normalize_or(Vec3::Z), cone: brain.cone, tracks: false };
    Some((view, if controller.is_mobile() { body.translation.into() } else { eye }))
}

impl Simulation {
    /// Brains think in the order in which they were enabled.
    pub fn set_brain_enabled(&mut self, entity: EntityId, is_enabled: bool) {
        if is_enabled {
            let brain = self.entities.brains.move_to_end(entity);
            (brain.is_enabled, brain.wakes_at) = (true, 0);
        } else if let Some(brain) = self.entities.brains.get_mut(entity) {
            (brain.is_enabled, brain.search) = (false, Default::default());
            brain.controller.take().into_iter().for_each(|mut it| self.drop_controller(&mut it));
        }
    }

    /// Whether AI runs on this tick. It stands still with the clock.
    pub fn is_ai_running(&self) -> bool {
        self.perception.is_running
    }

    /// Tells the brains in a space, or in all, of shots and their shooters. Those that see one coming dodge it.
    pub fn announce_shots(
        &mut self,
        scene: &dyn Scene,
        shots: &[(Shot, Option<EntityId>)],
        space: Option<SpaceId>,
    ) {
        self.each_brain(|sim, id, brain| {
            sim.connect(scene, id, brain);
            let controller =
                brain.controller.as_ref().filter(|it| space.is_none_or(|space| space == it.space))?;
            let ((view, _), body) = (view_of(scene, brain, controller)?, controller.body);
            let middle = if controller.is_mobile() {
                scene.transform(body)?.transform_point3(controller.middle)
            } else {
                view.eye
            };
            let spared = sim.spared_by(scene, body);
            for (shot, _) in shots.iter().filter(|(shot, by)| {
                *by != Some(body)
                    && view.cone.faces(view.forward, shot.position - view.eye)
                    && by.is_none_or(|by| spared.is_none() || spared != sim.team_of(scene, by))
            }) {
                brain.brain.notice_shot(middle, shot.position, shot.velocity, shot.range);
                brain.wakes_at = 0;
            }
            Some(())
        });
    }

    pub(super) fn reseed_brains(&mut self) {
        self.each_brain(|sim, _, brain| {
            brain.brain.seed = brain.controller.as_ref().map_or(0, |it| sim.seed_for(it.number));
            None
        });
    }

    pub(super) fn run_brains(&mut self, scene: &dyn Scene, delta: f64) {
        if self.is_ai_running() {
            let (tick, now, delta) =
                (self.perception.budget.tick(), self.clock.normal_seconds(), delta * self.clock.rate());
            self.each_brain(|sim, id, brain| {
                (brain.wakes_at <= tick || brain.wakes_by <= now)
                    .then(|| sim.take_turn(scene, id, brain, [now, delta], None))?
            });
        }
    }

    /// Finishes the turn of a brain whose body has looked for itself.
    pub(super) fn think_after_look(
        &mut self,
        scene: &dyn Scene,
        id: EntityId,
        seen: Option<EntityId>,
        delta: f64,
    ) {
        let mut brains = std::mem::take(&mut self.entities.brains);
        let brain = brains.get_mut(id).filter(|brain| brain.is_enabled);
        brain.and_then(|brain| {
            self.take_turn(scene, id, brain, [self.clock.normal_seconds(), delta], Some(Look::Saw(seen)))
        });
        self.entities.brains = brains;
    }

    fn each_brain(&mut self, mut visit: impl FnMut(&mut Self, EntityId, &mut BrainComponent) -> Option<()>) {
        let mut brains = std::mem::take(&mut self.entities.brains);
        brains
            .iter_mut()
            .filter(|(_, brain)| brain.is_enabled)
            .for_each(|(id, brain)| _ = visit(self, id, brain));
        self.entities.brains = brains;
    }

    /// Makes its controller, if it has none. A brain that is attached to nothing in 3D is its own body.
    fn connect(&mut self, scene: &dyn Scene, id: EntityId, brain: &mut BrainComponent) -> Option<()> {
        if brain.controller.is_none() {
            let own = scene.transform(id)?;
            let body =
                self.entities.brain_links.body_of(id).and_then(|body| Some((body, scene.transform(body)?)));
            let (body, transform) = body.unwrap_or((id, own));
            let controller =
                brain.controller.insert(self.new_controller(scene, id, body, Priority::Brain)?);
            brain.looks_from_middle = own.translation == transform.translation;
            brain.search.schedule = SightSchedule::new(controller.phase);
            if brain.brain.seed == 0 {
                brain.brain.seed = self.seed_for(controller.number);
            }
        }
        Some(())
    }

    /// `answer` is what the host has just seen for it.
    fn take_turn(
        &mut self,
        scene: &dyn Scene,
        id: EntityId,
        brain: &mut BrainComponent,
        [now, delta]: [f64; 2],
        answer: Option<Look>,
    ) -> Option<()> {
        self.connect(scene, id, brain)?;
        let (previous, controller) = (brain.brain.state(), brain.controller.as_ref()?);
        let (is_dead, is_mobile) = (self.entities.is_dead(controller.body), controller.is_mobile());
        match (!is_dead).then(|| view_of(scene, brain, controller)).flatten() {
            Some((view, position)) => {
                let turn = Turn { scene, id, view, position, now, delta };
                let look = answer.or_else(|| self.look(&turn, brain))?;
                if let Look::Saw(seen) = look {
                    // A rival that turns out to be hidden does not cost it the target that it has.
                    let (is_for_rival, turned) = &mut brain.rivalry;
                    let kept = brain.search.seen.filter(|_| *is_for_rival);
                    if *is_for_rival && seen.is_some() {
                        (*is_for_rival, *turned) = (false, Timestamp::at(now));
                    }
                    brain.search.settle(seen.or(kept), &self.perception.budget);
                }
                self.think(&turn, brain, look != Look::NotDue);
            }
            None => {
                if is_dead {
                    brain.brain.fall_idle(now);
                    brain.threat = Default::default();
                    brain.search.settle(None, &self.perception.budget);
                }
                self.release(brain.controller.as_mut()?);
                self.report_state(id, brain.brain.state(), previous);
            }
        }
        let rest = f64::from(brain.brain.rest_seconds(now, is_mobile));
        (brain.wakes_at, brain.wakes_by) =
            (if rest > 0.0 { brain.search.schedule.due() } else { 0 }, now + rest);
        Some(())
    }

    /// `None` if the turn has to wait for the host's answer.
    fn look(
        &mut self,
        turn @ &Turn { scene, id, view, delta, .. }: &Turn,
        brain: &mut BrainComponent,
    ) -> Option<Look> {
        let check = brain
            .search
            .schedule
            .is_due(&self.perception.budget)
            .then(|| self.plan_look(turn, brain))
            .flatten();
        let (controller, mask) = (brain.controller.as_ref()?, &brain.mask);
        match check {
            None | Some(SightCheck::Later) => Some(Look::NotDue),
            Some(SightCheck::Nobody) => Some(Look::Saw(None)),
            Some(SightCheck::At(target)) if controller.sees_itself => {
                self.events.push(
                    Request::CanSee { brain: id, body: controller.body, target: target.id, delta }.into(),
                );
                None
            }
            Some(SightCheck::At(target)) => Some(Look::Saw(
                self.has_line_of_sight(scene, controller, view.eye, &target, *mask).then_some(target.id),
            )),
        }
    }

    /// While a rival is hidden, every other look is for it.
    fn plan_look(
        &mut self,
        &Turn { scene, view, now, .. }: &Turn,
        brain: &mut BrainComponent,
    ) -> Option<SightCheck> {
        let (controller, (was_for_rival, turned)) = (brain.controller.as_ref()?, brain.rivalry);
        let may_switch = !was_for_rival && !brain.threat.is_empty();
        let rival = may_switch.then(|| self.rival_for(scene, brain, controller, view.eye)).flatten();
        let taunter = brain.threat.taunter(now);
        // One that can turn round knows where a blow came from.
        let looks_behind = controller.is_mobile() && (brain.brain.is_fighting() || taunter.is_some());
        let search = &mut brain.search;
        let for_rival = rival.map(|rival| {
            let view = View { cone: if looks_behind { view.cone.all_round() } else { view.cone }, ..view };
            self.plan_sight_check(scene, search, controller, (view, Wanted::Entity(rival)), true)
        });
        let for_rival = for_rival.filter(|it| !matches!(it, SightCheck::Nobody));
        let is_for_rival = for_rival.is_some();
        let check = for_rival.unwrap_or_else(|| {
            let wanted = taunter.filter(|_| taunter == search.seen).or(brain.target);
            let view = View { tracks: looks_behind && turned.age(now) < TURNING_SECONDS, ..view };
            self.plan_sight_check(
                scene,
                search,
                controller,
                (view, wanted.map_or(Wanted::Group(&brain.group), Wanted::Entity)),
                true,
            )
        });
        if !matches!(check, SightCheck::Later) {
            brain.rivalry.0 = is_for_rival;
        }
        Some(check)
    }

    fn think(&mut self, turn: &Turn, brain: &mut BrainComponent, has_looked: bool) -> Option<()> {
        let (&Turn { scene, id, view, position, now, .. }, previous) = (turn, brain.brain.state());
        if brain.search.seen.take_if(|id| self.entities.is_dead(*id)).is_some() {
            brain.brain.end_chase(now);
        }
        let (target, controller) =
            (brain.search.seen.and_then(|id| self.find_target(scene, id)), brain.controller.as_ref()?);
        let place = target.map(|it| (it.id, if brain.brain.settings.flies { it.middle } else { it.origin }));
        let style = brain.style.with_clearance(target.map_or(0.0, |it| self.clearance(controller, &it)));
        let input = BrainInput { now, position, forward: view.forward, target: place, has_looked };
        let was_fighting = brain.brain.is_fighting();
        let decision = brain.brain.think(&input, &style);
        self.report_state(id, brain.brain.state(), previous);
        if brain.alert_radius > 0.0 && brain.brain.is_fighting() && !was_fighting {
            let point = place.map_or(brain.brain.last_seen(), |(_, point)| point);
            self.events.push(Command::Alert { brain: id, radius: brain.alert_radius, point }.into());
        }
        if controller.is_mobile() && brain.controls_body {
            self.drive(turn, brain, decision);
        } else if controller.is_mobile() {
            self.release(brain.controller.as_mut()?);
        }
        self.plan_actions(id, brain, &style, &input, view.eye);
        Some(())
    }

    pub(super) fn report_state(&mut self, brain: EntityId, state: State, previous: State) {
        self.events.extend((state != previous).then_some(Event::BrainStateChanged {
            brain,
            state,
            previous,
        }));
    }

    fn drive(
        &mut self,
        &Turn { scene, id, view, delta, .. }: &Turn,
        brain: &mut BrainComponent,
        Decision { command, put_at }: Decision,
    ) -> Option<()> {
        let (controller, flies) = (brain.controller.as_mut()?, brain.brain.settings.flies);
        let body = controller.body;
        self.events.extend(put_at.map(|origin| Request::Teleport { body, origin }.into()));
        if let Some(character) = flies.then(|| self.entities.characters.get_mut(body)).flatten()
            && !std::mem::replace(&mut character.actor.params.body.floating, true)
        {
            self.events.push(Request::TakeOff { body }.into());
        }
        match command {
            Some(command) => _ = self.control(scene, controller, command, delta),
            None => self.release(controller),
        }
        let angle = brain.tilt_towards(command.and_then(|it| it.face).filter(|_| flies), view, delta as f32);
        self.events.extend((angle.abs() > 1e-5).then_some(Request::Tilt { brain: id, angle }.into()));
        Some(())
    }
}
