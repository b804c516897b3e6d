//! What each of the simulation's events means in a scene: a signal, a call to a script, or a change to a node.

use godot::classes::CharacterBody3D;
use godot::classes::character_body_3d::MotionMode;
use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::navigation::Crossing;
use loam_core::sim::{Command, Event, Override, Request};

use crate::nodes::ai::overrides;
use crate::nodes::collision::collider_sync;
use crate::nodes::combat::damage;
use crate::nodes::{dynamics, movement, props, terrain};
use crate::support::convert::{ToEngine, node_of};
use crate::support::events::{argument, emit};
use crate::support::ptrcall;
use crate::support::report::call_script;
use crate::support::scene::method_of;
use crate::support::teleport::put_at;

/// Returns the command that follows from it, if any.
pub fn handle(event: Event) -> Option<Command> {
    match event {
        Event::Then(command) => return Some(prepare(command)),
        Event::Request(request) => return answer(request),
        // `LoamClock` advances the clock itself, and a door's script emits its own signals.
        Event::ClockAdvanced(_) | Event::DoorMoved { .. } => {}
        Event::Arrived { character } => emit(character, "arrived", &[]),
        Event::Landed { character, speed } => emit(character, "floor_entered", vslice![speed]),
        Event::LeftFloor { character } => emit(character, "floor_exited", &[]),
        Event::HitCeiling { character } => emit(character, "ceiling_hit", &[]),
        Event::AgentsArrived { crowd, agents } => {
            emit(crowd, "agents_arrived", vslice![PackedInt64Array::from(agents)])
        }
        Event::GoalUnreachable { character } => emit(character, "goal_unreachable", &[]),
        Event::AgentsStranded { crowd, agents } => {
            emit(crowd, "agent_goals_unreachable", vslice![PackedInt64Array::from(agents)])
        }
        Event::LinkEntered { body, agent, crossing } => report_link(body, agent, "link_entered", crossing),
        Event::LinkExited { body, agent, crossing } => report_link(body, agent, "link_exited", crossing),
        Event::BrainStateChanged { brain, state, previous } => {
            emit(brain, "state_changed", vslice![state as i64, previous as i64])
        }
        Event::Acted { brain, action, target } => {
            emit(brain, "acted", vslice![action as i64, argument(target)])
        }
        Event::WindingUp { brain, action, target, seconds } => {
            emit(brain, "winding_up", vslice![action as i64, argument(target), seconds])
        }
        Event::AttackMissed { brain, action } => emit(brain, "attack_missed", vslice![action as i64]),
        Event::Heard { brain, point, source } => {
            emit(brain, "heard", vslice![point.to_engine(), argument(source)])
        }
        Event::Alerted { brain, point, ally } => {
            emit(brain, "alerted", vslice![point.to_engine(), argument(ally)])
        }
        Event::LeafActed { leaf, target } => emit(leaf, "acted", &[argument(target)]),
        Event::TaskChanged { routine, task } => emit(routine, "task_changed", vslice![task]),
        Event::Yielded { routine, item } => emit(routine, "yielded", vslice![item]),
        Event::TalkEnded { routine } => emit(routine, "talk_ended", &[]),
        Event::TimetableRefused(fault) => godot_error!("LoamRoutine: {fault}"),
        Event::ShotHit { projectiles, hit, damage, shooter } => {
            emit(
                projectiles,
                "hit",
                vslice![
                    argument(hit.entity),
                    hit.point.to_engine(),
                    hit.normal.to_engine(),
                    damage,
                    argument(shooter)
                ],
            );
        }
        Event::Struck { hitbox, target, amount } => {
            emit(hitbox, "struck", vslice![node_of::<Node3D>(target)?, amount])
        }
        Event::AgentHit { agent, damage } => {
            damage::announce(damage, "agent_hit", vslice![agent, damage.amount])
        }
        Event::ShotBounced { projectiles, hit } => emit(
            projectiles,
            "bounced",
            vslice![argument(hit.entity), hit.point.to_engine(), hit.normal.to_engine()],
        ),
        Event::AgentDied { crowd, agent, feet } => {
            emit(crowd, "agent_died", vslice![agent, feet.to_engine()])
        }
        Event::Damaged(damage) => {
            damage::announce(damage, "damaged", vslice![damage.amount, argument(damage.source)])
        }
        Event::HealthChanged { health: entity } | Event::InventoryChanged { bag: entity } => {
            emit(entity, "changed", &[])
        }
        Event::Died { health } => emit(health, "died", &[]),
        Event::Revived { health } => emit(health, "revived", &[]),
        Event::SheetsChanged(sheets) => ptrcall::with_connections(sheets, "changed", |it| *it)
            .into_iter()
            .for_each(|sheet| emit(sheet, "changed", &[])),
        Event::EffectAdded { sheet, name } => emit(sheet, "effect_added", vslice![StringName::from(&name)]),
        Event::EffectsEnded(effects) => ptrcall::with_connections(effects, "effect_removed", |it| it.0)
            .into_iter()
            .for_each(|(sheet, name)| emit(sheet, "effect_removed", vslice![StringName::from(&name)])),
        Event::Exploded(explosion) => dynamics::throw_ropes_and_water(&explosion),
        Event::Detonated { explosive } => emit(explosive, "detonated", &[]),
        Event::TriggerChanged { trigger } => _ = props::report_touching(trigger),
        Event::TriggerEntered { trigger, body } => _ = props::report_entry(trigger, body),
        Event::PickupChanged { pickup, is_spent } => _ = props::report_given(pickup, is_spent),
        Event::Collected { pickup, collector } => emit(pickup, "collected", &[argument(collector)]),
    }
    None
}

/// A crowd's signal has a prefix, and names the agent first.
fn report_link(body: EntityId, agent: Option<i64>, signal: &str, Crossing { link, from, to, .. }: Crossing) {
    let arguments = vslice![
        agent.unwrap_or(-1),
        link.kind as i32,
        from.to_engine(),
        to.to_engine(),
        argument(link.owner)
    ];
    match agent {
        Some(_) => emit(body, &format!("agent_{signal}"), arguments),
        None => emit(body, signal, &arguments[1..]),
    }
}

/// An explosion may come at any time, so the collision worlds are brought up to date for it.
fn prepare(command: Command) -> Command {
    if let Command::ContinueChain { index } = command {
        if index == 0 {
            terrain::publish_land();
            movement::show_characters();
        }
        collider_sync::refresh(true);
    }
    command
}

fn answer(request: Request) -> Option<Command> {
    match request {
        Request::CanSee { brain, body, target, delta } => {
            return Some(Command::ReportSight {
                brain,
                seen: overrides::can_see(body, target).then_some(target),
                delta,
            });
        }
        Request::TryAction(plan) => {
            return Some(Command::FinishAction {
                is_done: overrides::try_action(plan.body, plan.attempt()),
                plan,
            });
        }
        Request::TakeDamage(damage) => damage::deliver(damage)?,
        Request::FilterDamage(damage) => return damage::filter(damage).map(Command::AcceptDamage),
        Request::Heal { target, amount } => {
            _ = call_script(node_of(target)?, method_of(Override::Heal), vslice![amount])
        }
        Request::MoveToward { body, point, delta } => overrides::move_toward(body, point, delta)?,
        Request::Face { body, point, delta, is_overridden } => {
            overrides::face(body, point, delta, is_overridden)?
        }
        Request::Slide { body, origin } => ptrcall::move_node(body, Some(origin.to_engine()), 0.0),
        Request::Teleport { body, origin } => put_at(node_of(body)?, origin.to_engine()),
        Request::OpenDoor { door } => _ = call_script(node_of(door)?, "open", &[]),
        Request::TakeOff { body } => node_of::<CharacterBody3D>(body)?.set_motion_mode(MotionMode::FLOATING),
        Request::Tilt { brain, angle } => {
            node_of::<Node3D>(brain)?.rotate_object_local(Vector3::RIGHT, angle)
        }
        Request::Throw { body, blast, way, share, point } => {
            dynamics::throw_body(node_of(body)?, blast, way, share, point)
        }
    }
    None
}
