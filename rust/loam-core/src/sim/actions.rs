//! AI's attacks and heals. Each is checked when its turn comes, since an earlier one may have killed either side.

use glam::Vec3;

use super::{Command, Damage, Event, Location, Override, Request, Scene, Simulation};
use crate::base::EntityId;
use crate::gameplay::ai::{Action, BrainComponent, BrainInput, Controller, State, Style, gap};

/// A healer tries this many of its most wounded allies.
const MAX_PATIENTS: usize = 3;

#[derive(Clone, Copy, Debug)]
pub struct Attempt {
    pub action: Action,
    pub target: EntityId,
    /// The damage or the healing.
    pub power: f32,
}

/// What a brain means to try on one tick, until its body does one of them.
#[derive(Clone, Debug)]
pub struct Plan {
    pub brain: EntityId,
    pub body: EntityId,
    /// Each heal comes with the patient's brain and its wounds.
    attempts: Vec<(Attempt, Option<(EntityId, f32)>)>,
    eye: Vec3,
    /// If it may heal: its body's origin, from which it has yet to look for patients.
    healer_position: Option<Vec3>,
}

pub enum ActionStart {
    Refused,
    /// The host has to ask the body.
    Overridden,
    /// Its damage or healing is among the events.
    Done,
}

impl Plan {
    /// The one that is being tried.
    pub fn attempt(&self) -> Attempt {
        self.attempts[0].0
    }
}

impl Simulation {
    /// The simulation's own actions reach their target at once, unless geometry on `mask` is in the way.
    pub fn start_action(
        &mut self,
        scene: &dyn Scene,
        controller: &Controller,
        Attempt { action, target, power }: Attempt,
        eye: Vec3,
        mask: u32,
    ) -> ActionStart {
        let is_able = |entity| scene.transform(entity).is_some() && !self.entities.is_dead(entity);
        if !is_able(controller.body) || !is_able(target) {
            return ActionStart::Refused;
        } else if scene.has_override(controller.body, Override::Try(action)) {
            return ActionStart::Overridden;
        }
        if !self
            .find_target(scene, target)
            .is_some_and(|it| self.has_line_of_sight(scene, controller, eye, &it, mask))
        {
            return ActionStart::Refused;
        }
        match action {
            Action::Heal => self.heal(scene, target, power.into()),
            _ => self
                .deal_damage(scene, Damage { target, amount: power.into(), source: Some(controller.body) }),
        }
        ActionStart::Done
    }

    pub(super) fn plan_actions(
        &mut self,
        brain: &BrainComponent,
        style: &Style,
        input: &BrainInput,
        eye: Vec3,
    ) {
        let BrainInput { now, position, target, has_looked, .. } = *input;
        let (state, fighter) = (brain.brain.state(), &brain.brain.fighter);
        let may_heal = has_looked && state != State::Evading && fighter.is_ready(Action::Heal, style, now);
        let Some(controller) = brain
            .controller
            .as_ref()
            .filter(|_| brain.controls_body && (may_heal || state == State::Attacking))
        else {
            return;
        };
        let attacks = |(target, place): (EntityId, Vec3)| {
            let attempt = move |action| (Attempt { action, target, power: style.power_of(action) }, None);
            fighter.attacks(style, gap(position, place), now).map(attempt)
        };
        let attempts: Vec<_> =
            target.filter(|_| state == State::Attacking).into_iter().flat_map(attacks).collect();
        if may_heal || !attempts.is_empty() {
            let plan = Plan {
                brain: controller.owner,
                body: controller.body,
                attempts,
                eye,
                healer_position: may_heal.then_some(position),
            };
            self.events.push(Command::Act(plan.into()).into());
        }
    }

    pub(super) fn act(&mut self, scene: &dyn Scene, mut plan: Plan) {
        let find = |brain: &BrainComponent| Some((brain.controller.clone()?, brain.mask));
        let Some((controller, mask)) = self.entities.brains.get(plan.brain).and_then(find) else { return };
        if let Some(position) = plan.healer_position.take() {
            plan.attempts.splice(..0, self.find_patients(scene, &controller, position));
        }
        while let Some(&(attempt, _)) = plan.attempts.first() {
            match self.start_action(scene, &controller, attempt, plan.eye, mask) {
                ActionStart::Refused => _ = plan.attempts.remove(0),
                ActionStart::Overridden => return self.events.push(Request::TryAction(plan.into()).into()),
                ActionStart::Done => {
                    return self
                        .events
                        .push(Command::FinishAction { plan: plan.into(), is_done: true }.into());
                }
            }
        }
    }

    pub(super) fn finish_action(&mut self, scene: &dyn Scene, mut plan: Plan, is_done: bool) {
        let (Attempt { action, target, power }, patient) = plan.attempts.remove(0);
        if !is_done {
            return self.act(scene, plan);
        }
        if let Some(BrainComponent { brain, style, .. }) = self.entities.brains.get_mut(plan.brain) {
            brain.fighter.record(action, style, self.clock.normal_seconds());
            self.events.push(Event::Acted { brain: plan.brain, action, target });
        }
        if let Some((ally, wounds)) =
            patient.and_then(|(ally, wounds)| Some((self.entities.brains.get_mut(ally)?, wounds)))
        {
            // The ally's own healing may have lowered them already.
            ally.wounds = ally.wounds.min((wounds - power).max(0.0));
        }
    }

    /// The most wounded few of a healer's allies in range.
    fn find_patients(
        &self,
        scene: &dyn Scene,
        controller: &Controller,
        position: Vec3,
    ) -> Vec<(Attempt, Option<(EntityId, f32)>)> {
        let Some(healer) = self.entities.brains.get(controller.owner) else { return Vec::new() };
        let patient = |(id, ally): (EntityId, &BrainComponent)| {
            let body =
                ally.controller.as_ref().filter(|_| ally.wounds > 0.0 && ally.group == healer.group)?.body;
            let is_near = |it: Location| {
                it.space == controller.space
                    && gap(position, it.origin()) <= healer.style.range_of(Action::Heal)
            };
            (!self.entities.is_dead(body) && scene.locate(body).is_some_and(is_near)).then_some((
                body,
                id,
                ally.wounds,
            ))
        };
        let mut patients: Vec<_> = self.entities.brains.iter().filter_map(patient).collect();
        patients.sort_by(|a, b| b.2.total_cmp(&a.2));
        let attempt = |(target, id, wounds)| {
            (Attempt { action: Action::Heal, target, power: healer.style.spell_power }, Some((id, wounds)))
        };
        patients.into_iter().take(MAX_PATIENTS).map(attempt).collect()
    }
}
