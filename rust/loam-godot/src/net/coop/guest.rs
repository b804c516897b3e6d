//! One client, as the host has it: its inputs and requests on their way in, and its snapshots on their way out.

use godot::prelude::*;
use loam_core::gameplay::character::{Control, PlayerMotion};
use loam_core::gameplay::combat::Shot;
use loam_core::net::{
    Action, Body, Feed, Happening, Id, Inbox, Inputs, OwnState, PoseTables, Relevance, Report, Snapshot, Spot,
};

use super::network::LoamNetwork;
use super::registry::Registry;
use super::spot::Footing;
use super::{link, players, requests};
use crate::support::convert::{ToCore, ToEngine};
use crate::support::ptrcall;
use crate::support::sharing::Refusal;

/// With nothing to say, the host still sends a snapshot once in this many, for its clock.
const HEARTBEAT_TICKS: u64 = 10;

/// What a snapshot costs besides its poses, in bytes.
const SNAPSHOT_BYTES: usize = 128;

/// A client is told of at most this many refusals a snapshot.
const MAX_NOTICES: usize = 2;

#[derive(Default)]
pub struct Guest {
    pub peer: i32,
    pub feed: Feed,
    /// It has every shared node up to this one.
    pub known: Id,
    /// Those that it has fired on this tick, and so needs no telling of.
    pub own_shots: Vec<Shot>,
    inbox: Inbox,
    tables: PoseTables,
    relevance: Relevance,
    footing: Footing,
    spot: Spot,
    yaw: Option<f32>,
    /// The requests that it has made, less those that time has paid for.
    spent: f32,
    notices: Vec<String>,
    /// What its last snapshot said of its player, and the tick of that.
    last: Option<((PlayerMotion, u64), u64)>,
}

impl Guest {
    pub fn new(peer: i32) -> Self {
        Self { peer, ..Self::default() }
    }

    pub fn hear_inputs(&mut self, inputs: &Inputs) {
        self.inbox.add(inputs);
        self.tables.acknowledge(inputs.acknowledged);
        self.known = self.known.max(inputs.known);
    }

    pub fn hear_action(&mut self, network: &Gd<LoamNetwork>, action: &Action) {
        let Some(player) = players::of(self.peer) else { return };
        let outcome = if self.spent + 1.0 > network.bind().requests_per_second {
            Err("That is more requests than LoamNetwork.requests_per_second allows.".into())
        } else {
            self.spent += 1.0;
            requests::carry_out(network, player.upcast(), action)
        };
        match outcome {
            Ok(shot) => self.own_shots.extend(shot),
            Err(Refusal(words)) => {
                self.notices.extend((self.notices.len() < MAX_NOTICES).then(|| words.into()))
            }
        }
    }

    /// Gives its player this tick's inputs.
    pub fn drive(&mut self, network: &Gd<LoamNetwork>) -> Option<()> {
        let (mut player, rules) =
            (players::of(self.peer).filter(|it| it.can_process())?, network.bind().rules());
        let settings = ptrcall::poll_slide_settings(player.instance_id().to_core()).unwrap_or_default();
        let back = self.footing.undo_platform_move();
        let shift = players::with_body(player.instance_id(), |character| {
            let body = character.actor.agent.body;
            let steps = self.inbox.take(1, body.is_grounded() || character.actor.params.body.floating);
            // Over a platform, a leap that waits for its inputs or catches up with them must not gain or lose on that.
            let shift = (back.transform_point3(body.feet) - body.feet)
                * (steps.len() as f32 - 1.0)
                * f32::from(!body.is_grounded());
            self.yaw = steps.last().filter(|_| self.inbox.taken > 0).map(|it| it.yaw()).or(self.yaw);
            if let Control::Driven(remote) = &mut character.control {
                (remote.due, remote.rules, remote.settings) = (steps, rules, settings);
            }
            shift.to_engine()
        })?;
        if shift != Vector3::ZERO {
            player.global_translate(shift);
        }
        let rotation = Vector3 { y: self.yaw?, ..player.get_rotation() };
        (rotation != player.get_rotation()).then(|| player.set_rotation(rotation))
    }

    /// After each tick.
    pub fn follow(&mut self, registry: &Registry, requests_paid: f32) {
        self.spent = (self.spent - requests_paid).max(0.0);
        let spot = players::of(self.peer)
            .and_then(|it| self.footing.follow(it.instance_id(), |id| registry.is_posed(id)));
        self.spot = spot.unwrap_or(self.spot);
    }

    /// `budget` is in bytes, and `distance` is that of relevance.
    pub fn write<'a>(
        &mut self,
        (round, tick): (u8, u64),
        (registry, bodies): (&Registry, &[Body]),
        happenings: impl Iterator<Item = &'a Happening>,
        (budget, distance): (usize, f32),
    ) -> Option<()> {
        self.notices
            .drain(..)
            .for_each(|words| link::send(self.peer, round, &Report::Notice(words).encode()));
        let news =
            self.feed.write(&registry.ledger, happenings, budget / 2).map(|it| Report::News(it).encode());
        let budget = budget - news.as_ref().map_or(0, Vec::len).min(budget / 2);
        news.inspect(|news| link::send(self.peer, round, news));
        let motion = players::with_body(players::of(self.peer)?.instance_id(), |it| {
            it.is_placed().then(|| it.player_motion())
        })??;
        let (eye, own) = ((motion.body.feet, distance), (motion, self.inbox.taken));
        let room = budget.saturating_sub(SNAPSHOT_BYTES).max(budget / 4);
        let poses =
            self.tables.write(tick, bodies, |stale| self.relevance.choose(stale, bodies, eye, tick, room));
        if poses.is_empty() && self.last.is_some_and(|(last, at)| last == own && tick < at + HEARTBEAT_TICKS)
        {
            self.tables.withdraw();
            return None;
        }
        self.last = Some((own, tick));
        let snapshot = Snapshot {
            tick,
            inputs_taken: own.1,
            own: motion.body.snapshot(),
            motion: Some(OwnState { motion, spot: self.spot }.into()),
            poses,
        };
        link::send_unreliably(self.peer, round, &Report::Snapshot(snapshot).encode());
        Some(())
    }
}
