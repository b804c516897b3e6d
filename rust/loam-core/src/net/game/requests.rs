//! A client asks, and the server decides. The checks are those of a co-op host.

use glam::Vec3;

use super::spec::{Component, component};
use super::values::from_argument;
use super::{FIRST_NODE, GameEvent, GameHost, GameRequest};
use crate::gameplay::combat::{DamageType, Shot};
use crate::net::{Action, GAME, Id};
use crate::sim::{Command, Damage};

/// For the player to read.
pub(super) type Refusal = &'static str;

pub(super) const MALFORMED: Refusal = "The server does not understand the request.";
pub(super) const TOO_FAR: Refusal = "That is out of reach.";

/// The window of lag compensation, in seconds.
pub(super) const MAX_REWIND: f64 = 0.6;

impl GameRequest {
    pub(super) fn get<T: serde::de::DeserializeOwned>(&self, index: usize) -> Result<T, Refusal> {
        self.argument(index).ok_or(MALFORMED)
    }
}

impl GameHost {
    pub fn hear(&mut self, player: Id, action: &Action) -> Result<(), Refusal> {
        let arguments = action.arguments.iter().map(from_argument).collect::<Option<_>>().ok_or(MALFORMED)?;
        let request = GameRequest { player, node: action.node, action: action.verb.clone(), arguments };
        if request.node != GAME
            && !(self.state.is_there(request.node) && self.state.nodes.contains_key(&request.node))
        {
            return Err("That is no longer there.");
        }
        let is_for_others = matches!(request.action.as_str(), "@strike" | "@offer");
        if !is_for_others && self.state.player_above(request.node).is_some_and(|it| it != player) {
            return Err("That belongs to another player.");
        }
        let rewind = &mut self.state.world.sim.rewind;
        rewind.lag = (rewind.now - action.seen).clamp(0.0, MAX_REWIND) as f32;
        let outcome = self.dispatch(request);
        self.settle();
        self.state.world.sim.rewind.lag = 0.0;
        outcome
    }

    fn dispatch(&mut self, request: GameRequest) -> Result<(), Refusal> {
        let &GameRequest { player, node, .. } = &request;
        match request.action.as_str() {
            "@fire" => return self.fire_for(&request),
            "@strike" => return self.strike(&request),
            "@start" | "@choose" | "@stop" => return self.talk(&request),
            "@offer" => return self.offer(&request),
            verb if verb.starts_with('@') => return self.use_bag(&request),
            _ => self.check_reach(player, node)?,
        }
        let spec = self.state.spec_of(node).unwrap_or_default();
        match (
            request.action.as_str(),
            component!(spec, it @ (Component::Pickup { .. } | Component::Door(_)) => it),
        ) {
            ("collect", Some(Component::Pickup { group, .. })) => {
                _ = self.state.is_in_group(player, group).then(|| self.collect(node, player))
            }
            ("move", Some(Component::Door(door))) if door.opens_for_clients => {
                self.move_door(node, request.get(0)?)
            }
            ("move", Some(Component::Door(_))) => return Err("That door is not for players to move."),
            ("unlock", Some(Component::Door(_))) => _ = self.unlock(node, player),
            _ => self.events.push_back(GameEvent::Requested(request)),
        }
        Ok(())
    }

    fn is_within_reach(&self, player: Id, point: Vec3, girth: f32) -> bool {
        self.state.position(player).is_some_and(|it| it.distance(point) <= self.state.spec.reach + girth)
    }

    /// The level's root is everywhere. A body reaches as far as its shapes do.
    pub(super) fn check_reach(&self, player: Id, node: Id) -> Result<(), Refusal> {
        let Some(holder) = self.state.holder(node).filter(|&it| it != FIRST_NODE) else { return Ok(()) };
        let origin = self.state.position(holder).ok_or(TOO_FAR)?;
        self.is_within_reach(player, origin, self.state.world.physics().girth_of(holder, origin))
            .then_some(())
            .ok_or(TOO_FAR)
    }

    fn check_attack(&self, player: Id, amount: f64) -> Result<(), Refusal> {
        let max_damage = self.state.spec.max_damage;
        if self.state.world.sim.entities.is_dead(player) {
            return Err("The dead cannot attack.");
        }
        (max_damage > 0.0 && (0.0..=max_damage).contains(&amount))
            .then_some(())
            .ok_or("That is more damage than LoamClient.max_damage allows.")
    }

    fn fire_for(&mut self, request: &GameRequest) -> Result<(), Refusal> {
        let shot = Shot::new(request.get(0)?, request.get(1)?, request.get(2)?, request.get(3)?)
            .map_err(|_| MALFORMED)?;
        self.check_attack(request.player, shot.damage)?;
        self.is_within_reach(request.player, shot.position, 0.0).then_some(()).ok_or(TOO_FAR)?;
        let bodies = [Some(request.player), request.node_argument(4)];
        self.fire(request.node, shot, bodies, Some(request.player)).map_err(|_| "That cannot be fired.")
    }

    fn strike(&mut self, request: &GameRequest) -> Result<(), Refusal> {
        let &GameRequest { player, node, .. } = request;
        let (amount, kind) =
            (request.get(0)?, DamageType::new(&request.get::<String>(1)?).map_err(|_| MALFORMED)?);
        self.check_attack(player, amount)?;
        // It may have walked on since the player saw it.
        let (object, rewind) =
            (self.state.nodes.get(&node).ok_or(MALFORMED)?.object, &self.state.world.sim.rewind);
        let was_near = || {
            rewind
                .places(rewind.lag)
                .any(|(body, then)| body.0 == object && self.is_within_reach(player, then, 0.0))
        };
        self.check_reach(player, node).or_else(|refusal| was_near().then_some(()).ok_or(refusal))?;
        let place = |index| request.argument::<Vec3>(index).filter(|it| it.length() < 1.0e6);
        let (point, direction) = (place(2), place(3).unwrap_or_default().normalize_or_zero());
        self.execute(Command::Damage(Damage {
            kind,
            point,
            direction,
            ..Damage::new(node, amount, Some(player))
        }));
        Ok(())
    }
}
