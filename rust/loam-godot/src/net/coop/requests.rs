//! A client asks, and the host decides. Each request is checked for ownership and reach before anything is done.

use godot::prelude::*;
use loam_core::gameplay::combat::{DamageType, Shot};
use loam_core::net::{Action, Argument};
use loam_core::sim::{Command, Damage};

use super::network::LoamNetwork;
use super::{nodes, players};
use crate::nodes::combat::{LoamProjectiles3D, team};
use crate::nodes::dialogue::LoamDialogue;
use crate::nodes::inventory::LoamInventory;
use crate::support::convert::{OptionalNode, ToCore, lineage};
use crate::support::sharing::{self, Refusal, Request};
use crate::support::{GodotScene, events, runtime};

/// A client can call only the methods whose names begin with this.
pub const PREFIX: &str = "_request_";

pub fn player_above(node: &Gd<Node>) -> Option<Gd<Node>> {
    lineage(Some(node.clone())).find(|it| players::peer_of(it).is_some())
}

/// Returns the shot that it fired, which the client is showing already.
pub fn carry_out(
    network: &Gd<LoamNetwork>,
    player: Gd<Node3D>,
    action: &Action,
) -> Result<Option<Shot>, Refusal> {
    let node = nodes::node_of(action.node)
        .filter(|it| !it.is_queued_for_deletion())
        .ok_or("That is no longer there.")?;
    let open = |it: &Argument| (!matches!(it, Argument::Resource(_))).then(|| nodes::to_variant(it))?;
    let arguments = action.arguments.iter().map(open).collect::<Option<_>>().ok_or(Refusal::MALFORMED)?;
    let (reach, max_damage, max_rewind) =
        (network.bind().reach, network.bind().max_damage, network.bind().max_rewind);
    let request = Request { player, verb: &action.verb, arguments, reach, network: network.clone().upcast() };
    if request.verb != "@strike"
        && player_above(&node).is_some_and(|it| it.instance_id() != request.player.instance_id())
    {
        return Err("That belongs to another player.".into());
    }
    sharing::with(|it| it.requester = Some(request.player.instance_id()));
    runtime::simulation(|sim| sim.rewind.lag = (sim.rewind.now - action.seen).clamp(0.0, max_rewind) as f32);
    let outcome = dispatch(node, &request, max_damage);
    sharing::with(|it| it.requester = None);
    runtime::simulation(|sim| sim.rewind.lag = 0.0);
    outcome
}

fn dispatch(mut node: Gd<Node>, request: &Request, max_damage: f64) -> Result<Option<Shot>, Refusal> {
    match request.verb {
        "@fire" => {
            return fire(node.try_cast().map_err(|_| Refusal::MALFORMED)?, request, max_damage).map(Some);
        }
        "@strike" => strike(&node, request, max_damage)?,
        "@start" | "@choose" | "@stop" => talk(node.try_cast().map_err(|_| Refusal::MALFORMED)?, request)?,
        verb if verb.starts_with('@') => {
            LoamInventory::answer(node.try_cast().map_err(|_| Refusal::MALFORMED)?, request)?
        }
        verb => {
            let method = format!("{PREFIX}{verb}");
            (!verb.contains('\0') && node.has_method(&method)).then_some(()).ok_or(Refusal::MALFORMED)?;
            request.check_reach(&node)?;
            let answer =
                node.try_call(&method, &[&[request.player.to_variant()], &request.arguments[..]].concat());
            // A method refuses by returning the reason.
            if let Some(reason) =
                answer.map_err(|_| Refusal::MALFORMED)?.try_to::<String>().ok().filter(|it| !it.is_empty())
            {
                return Err(Refusal(reason.into()));
            }
        }
    }
    Ok(None)
}

fn check_attack(request: &Request, amount: f64, max_damage: f64) -> Result<(), Refusal> {
    if runtime::simulation(|sim| sim.entities.is_dead(request.player.instance_id().to_core())) {
        return Err("The dead cannot attack.".into());
    }
    let is_allowed = max_damage > 0.0 && (0.0..=max_damage).contains(&amount);
    is_allowed.then_some(()).ok_or("That is more damage than LoamNetwork.max_damage allows.".into())
}

fn fire(launcher: Gd<LoamProjectiles3D>, request: &Request, max_damage: f64) -> Result<Shot, Refusal> {
    let (from, velocity): (Vector3, Vector3) = (request.get(0)?, request.get(1)?);
    let shot = Shot::new(from.to_core(), velocity.to_core(), request.get(2)?, request.get(3)?)
        .map_err(|_| Refusal::MALFORMED)?;
    check_attack(request, shot.damage, max_damage)?;
    (from.distance_to(request.player.get_global_position()) <= request.reach)
        .then_some(())
        .ok_or(Refusal::TOO_FAR)?;
    let bodies = [Some(request.player.instance_id().to_core()), request.get::<OptionalNode>(4)?.entity()];
    let outcome =
        runtime::simulation(|sim| sim.fire(&GodotScene, launcher.instance_id().to_core(), shot, bodies));
    outcome.map(|()| shot).map_err(|error| Refusal(error.to_string().into()))
}

fn strike(node: &Gd<Node>, request: &Request, max_damage: f64) -> Result<(), Refusal> {
    let (amount, kind): (f64, String) = (request.get(0)?, request.get(1)?);
    check_attack(request, amount, max_damage)?;
    // It may have walked on since the player saw it.
    let bodies: Vec<_> = lineage(Some(node.clone())).map(|it| (it.instance_id().to_core(), None)).collect();
    let (target, origin) = (bodies[0].0, request.player.get_global_position().to_core());
    let was_near = runtime::simulation(|sim| {
        sim.rewind
            .places(sim.rewind.lag)
            .any(|(body, then)| bodies.contains(&body) && then.distance(origin) <= request.reach)
    });
    request.check_reach(node).or_else(|refusal| if was_near { Ok(()) } else { Err(refusal) })?;
    let place =
        |index| request.get::<Vector3>(index).ok().filter(|it| it.length() < 1.0e6).map(|it| it.to_core());
    let (point, direction) = (place(2), place(3).unwrap_or_default().normalize_or_zero());
    let kind = DamageType::new(&kind).map_err(|_| Refusal::MALFORMED)?;
    team::read_setting();
    events::apply(Command::Damage(Damage {
        kind,
        point,
        direction,
        ..Damage::new(target, amount, Some(request.player.instance_id().to_core()))
    }));
    Ok(())
}

fn talk(dialogue: Gd<LoamDialogue>, request: &Request) -> Result<(), Refusal> {
    if dialogue.bind().is_closed_to(Some(&request.player)) {
        return Err("Another player is in that conversation.".into());
    }
    // One who is in a conversation can end it from anywhere.
    if dialogue.bind().get_talker().as_ref() != Some(&request.player) || request.verb != "@stop" {
        request.check_reach(&dialogue.clone().upcast())?;
    }
    match request.verb {
        "@stop" => LoamDialogue::stop(dialogue),
        "@start" if request.get::<String>(0)?.is_empty() => LoamDialogue::start(dialogue, GString::new()),
        "@start" => return Err("A client can start a conversation only at its opening line.".into()),
        _ => LoamDialogue::choose_shown(dialogue, request.get(0)?, &request.get::<String>(1)?)
            .then_some(())
            .ok_or("That option is no longer there.")?,
    }
    Ok(())
}
