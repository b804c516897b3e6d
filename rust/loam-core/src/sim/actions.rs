//! AI's attacks and heals. Each is checked when its turn comes, since an earlier one may have killed either side.

use glam::Vec3;

use super::threat::are_allies;
use super::{Command, Damage, Event, Location, Override, Request, Scene, Simulation};
use crate::base::EntityId;
use crate::gameplay::ai::{
    Action, BrainComponent, BrainInput, Controller, State, Style, TargetInfo, Timestamp, Weapon, WindUp, gap,
};
use crate::gameplay::combat::Shot;

/// A healer tries this many of its most wounded allies.
const MAX_PATIENTS: usize = 3;
/// A shot that misses flies as far again, and this many metres more.
const OVERSHOOT: f32 = 10.0;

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
    /// Whether its one attempt ends a wind-up.
    is_wound_up: bool,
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
    /// The simulation's own actions reach their target at once or fire a shot at it, unless geometry on `mask` is in the way.
    pub fn start_action(
        &mut self,
        scene: &dyn Scene,
        controller: &Controller,
        Attempt { action, target, power }: Attempt,
        weapon: &Weapon,
        (eye, mask): (Vec3, u32),
    ) -> ActionStart {
        let is_able = |entity| scene.transform(entity).is_some() && !self.entities.is_dead(entity);
        if !is_able(controller.body) || !is_able(target) {
            return ActionStart::Refused;
        } else if scene.has_override(controller.body, Override::Try(action)) {
            return ActionStart::Overridden;
        }
        let seen = self
            .find_target(scene, target)
            .filter(|it| self.has_line_of_sight(scene, controller, eye, it, mask));
        let Some(TargetInfo { middle, .. }) = seen else { return ActionStart::Refused };
        let (body, launcher) = (
            controller.body,
            weapon.projectiles.and_then(|it| Some((it, self.entities.projectiles.get(it)?))),
        );
        match (action, launcher) {
            (Action::Heal, _) => self.heal(scene, target, power.into()),
            (Action::Ranged | Action::Cast, Some((projectiles, launcher))) => {
                let velocity =
                    launcher.ballistics.aim(middle - eye, weapon.projectile_speed, self.settings.gravity);
                let shot = Shot::new(eye, velocity, OVERSHOOT + 2.0 * eye.distance(middle), power.into());
                if shot
                    .and_then(|shot| self.fire(scene, projectiles, shot, [Some(body), Some(target)]))
                    .is_err()
                {
                    return ActionStart::Refused;
                }
            }
            _ => {
                let plain = Damage::new(target, power.into(), Some(body)).at(middle, middle - eye);
                self.deal_damage(scene, Damage { kind: weapon.damage_type, ..plain });
            }
        }
        ActionStart::Done
    }

    pub(super) fn plan_actions(
        &mut self,
        id: EntityId,
        brain: &mut BrainComponent,
        style: &Style,
        input: &BrainInput,
        eye: Vec3,
    ) {
        let BrainInput { now, position, target, has_looked, .. } = *input;
        let Some(body) = brain.controller.as_ref().filter(|_| brain.controls_body).map(|it| it.body) else {
            return;
        };
        let (state, fighter) = (brain.brain.state(), &mut brain.brain.fighter);
        let plan = |attempts, healer_position, is_wound_up| -> Event {
            Command::Act(Plan { brain: id, body, attempts, eye, healer_position, is_wound_up }.into()).into()
        };
        let attempt = |action, target| (Attempt { action, target, power: style.power_of(action) }, None);
        if let Some(WindUp { action, since }) = fighter.wind_up {
            let target = target.filter(|_| matches!(state, State::Chasing | State::Attacking));
            if target.is_none() || since.age(now) >= style.wind_up_of(action) {
                fighter.wind_up = None;
                fighter.record(action, style, now);
                self.events.push(
                    match target.filter(|(_, place)| gap(position, *place) <= style.range_of(action)) {
                        Some((target, _)) => plan(vec![attempt(action, target)], None, true),
                        None => Event::AttackMissed { brain: id, action },
                    },
                );
            }
            return;
        }
        let may_heal = has_looked && state != State::Evading && fighter.is_ready(Action::Heal, style, now);
        let mut attempts = Vec::new();
        if let Some((target, place)) = target.filter(|_| state == State::Attacking) {
            attempts.extend(
                fighter.attacks(style, gap(position, place), now).map(|action| attempt(action, target)),
            );
        }
        if let Some(&(Attempt { action, target, .. }, _)) =
            attempts.first().filter(|it| style.wind_up_of(it.0.action) > 0.0)
        {
            fighter.wind_up = Some(WindUp { action, since: Timestamp::at(now) });
            self.events.push(Event::WindingUp {
                brain: id,
                action,
                target,
                seconds: style.wind_up_of(action),
            });
        }
        attempts.retain(|it| fighter.wind_up.is_none() && style.wind_up_of(it.0.action) == 0.0);
        if may_heal || !attempts.is_empty() {
            self.events.push(plan(attempts, may_heal.then_some(position), false));
        }
    }

    pub(super) fn act(&mut self, scene: &dyn Scene, mut plan: Plan) {
        let find = |brain: &BrainComponent| Some((brain.controller.clone()?, brain.weapon, brain.mask));
        let Some((controller, weapon, mask)) = self.entities.brains.get(plan.brain).and_then(find) else {
            return;
        };
        if let Some(position) = plan.healer_position.take() {
            plan.attempts.splice(..0, self.find_patients(scene, &controller, position));
        }
        while let Some(&(attempt, _)) = plan.attempts.first() {
            match self.start_action(scene, &controller, attempt, &weapon, (plan.eye, mask)) {
                ActionStart::Refused => self.drop_attempt(&mut plan),
                ActionStart::Overridden => return self.events.push(Request::TryAction(plan.into()).into()),
                ActionStart::Done => {
                    return self
                        .events
                        .push(Command::FinishAction { plan: plan.into(), is_done: true }.into());
                }
            }
        }
    }

    fn drop_attempt(&mut self, plan: &mut Plan) {
        let (Attempt { action, .. }, _) = plan.attempts.remove(0);
        self.events.extend(plan.is_wound_up.then_some(Event::AttackMissed { brain: plan.brain, action }));
    }

    pub(super) fn finish_action(&mut self, scene: &dyn Scene, mut plan: Plan, is_done: bool) {
        if !is_done {
            self.drop_attempt(&mut plan);
            return self.act(scene, plan);
        }
        let (Attempt { action, target, power }, patient) = plan.attempts.remove(0);
        if let Some(BrainComponent { brain, style, .. }) = self.entities.brains.get_mut(plan.brain) {
            if !plan.is_wound_up {
                brain.fighter.record(action, style, self.clock.normal_seconds());
            }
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
        let team = self.team_of(scene, controller.owner);
        let patient = |(id, ally): (EntityId, &BrainComponent)| {
            let body = ally
                .controller
                .as_ref()
                .filter(|_| ally.wounds > 0.0 && are_allies((healer, team), (ally, self.team_of(scene, id))))?
                .body;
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
