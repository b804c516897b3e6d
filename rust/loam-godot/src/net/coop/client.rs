//! A peer that shows the host's game, from the invitation on.

use std::collections::BTreeMap;

use godot::classes::{Engine, MultiplayerPeer};
use godot::prelude::*;
use loam_core::gameplay::character::Control;
use loam_core::net::{
    Action, Argument, ClockMove, ClockRecord, DisconnectReason, GAME, Hello, Id, Invitation, MAX_ARGUMENTS,
    MAX_REQUEST_BYTES, PROTOCOL_VERSION, Report, Request, Snapshot, Timeline, from_record, is_greeting, slot,
};

use super::link::{self, HOST, Mail};
use super::mirror::Mirror;
use super::pilot::Pilot;
use super::puppet::show_crowd;
use super::{audience, identity, network, nodes, players, snapshot_period};
use crate::net::real_delta;
use crate::nodes::clock::LoamClock;
use crate::persistence::{LoamSave, is_the_games_own};
use crate::support::runtime;
use crate::support::scene::scene_tree;
use crate::support::sharing::{self, Message};

const UNREADABLE: &str = "The host sent something that this game cannot read.";

/// A smaller correction is rounding, in metres.
const LEAST_CORRECTION: f32 = 1e-3;

/// A client whose script has changed its scene waits this many seconds for the host's copy to do the same.
const STRAY_SECONDS: f64 = 1.0;

pub struct Client {
    pub peer: Gd<MultiplayerPeer>,
    ticks: u64,
    /// That of the last invitation.
    visit: Option<u64>,
    round: Round,
}

#[derive(Default)]
struct Round {
    number: u8,
    /// The scene that has to go before the hello is sent.
    leaving: Option<InstanceId>,
    has_greeted: bool,
    /// The one that it greeted from.
    scene: Option<InstanceId>,
    /// When it left that by itself, and what it last told the host of that.
    strayed_at: Option<f64>,
    farewell: Option<Request>,
    has_joined: bool,
    mirror: Mirror,
    pilot: Pilot,
    timeline: Option<Timeline>,
    /// The tick and the node that were last acknowledged.
    told: (u64, Id),
    times_set: Option<u64>,
    is_paused_by_host: bool,
}

impl Client {
    pub fn new(peer: Gd<MultiplayerPeer>) -> Self {
        Self { peer, ticks: 0, visit: None, round: Round::default() }
    }

    fn seconds(&self) -> f64 {
        self.ticks as f64 * real_delta()
    }

    /// Before the game's scripts. The error is why it cannot go on, for the player to read.
    pub fn listen(&mut self, mail: Mail) -> Result<(), String> {
        self.ticks += 1;
        self.watch_scene();
        sharing::with(|it| it.is_echoing = true);
        let outcome = mail
            .messages
            .iter()
            .try_for_each(|(round, bytes)| self.hear(*round, bytes))
            .and_then(|()| self.keep_up());
        sharing::with(|it| it.is_echoing = false);
        outcome?;
        if self.round.mirror.is_complete
            && self.round.timeline.is_some()
            && !std::mem::replace(&mut self.round.has_joined, true)
        {
            network::emit("joined", &[]);
        }
        Ok(())
    }

    fn watch_scene(&mut self) -> Option<()> {
        let (now, scene, round) = (self.seconds(), scene_tree()?.get_current_scene(), &mut self.round);
        (round.has_greeted && round.scene != scene.map(|it| it.instance_id())).then_some(())?;
        audience::set(Default::default());
        let farewell = Request::Leave { returns: network::current().is_some() };
        if now - *round.strayed_at.get_or_insert(now) > STRAY_SECONDS
            && round.farewell.as_ref() != Some(&farewell)
        {
            link::send(HOST, round.number, &round.farewell.insert(farewell).encode());
        }
        Some(())
    }

    fn hear(&mut self, round: u8, bytes: &[u8]) -> Result<(), String> {
        if is_greeting(bytes) {
            return self.accept(round, &Invitation::decode(bytes).map_err(|reason| match reason {
                DisconnectReason::Version(theirs) => format!("The host uses protocol {theirs}, and this game uses {PROTOCOL_VERSION}. Update whichever is older."),
                _ => UNREADABLE.into(),
            })?);
        }
        match Report::decode(bytes).ok_or(UNREADABLE)? {
            Report::Refusal(reason) => return Err(reason),
            _ if round != self.round.number || !self.round.has_greeted || self.round.strayed_at.is_some() => {
            }
            Report::News(news) => self.round.mirror.read(&news).ok_or(UNREADABLE)?,
            Report::Snapshot(snapshot) => _ = self.take(&snapshot),
            Report::Notice(reason) => network::emit("request_refused", vslice![reason]),
            Report::Welcome(_) | Report::Roster(_) | Report::Message { .. } | Report::Batching(_) => {
                return Err(UNREADABLE.into());
            }
        }
        Ok(())
    }

    fn accept(
        &mut self,
        number: u8,
        Invitation { level, visit, ticks_per_second }: &Invitation,
    ) -> Result<(), String> {
        let (mut tree, own_rate) =
            (scene_tree().ok_or(UNREADABLE)?, Engine::singleton().get_physics_ticks_per_second());
        if *ticks_per_second != own_rate as u32 {
            return Err(format!(
                "The host runs {ticks_per_second} physics ticks a second, and this game runs {own_rate}."
            ));
        }
        let scene = tree.get_current_scene();
        let is_new_visit = self.visit.replace(*visit).is_some_and(|it| it != *visit);
        let must_change = !level.is_empty()
            && (is_new_visit || scene.as_ref().is_none_or(|it| it.get_scene_file_path() != level.as_str()));
        if must_change && !is_the_games_own(level) {
            return Err("The host is in a level that this game does not have.".into());
        }
        self.release();
        self.round = Round {
            number,
            leaving: scene.filter(|_| must_change).map(|it| it.instance_id()),
            ..Round::default()
        };
        LoamSave::new_game();
        if must_change {
            tree.change_scene_to_file(level);
        }
        Ok(())
    }

    /// Lets go of all that it holds for the host.
    pub fn release(&mut self) {
        if std::mem::take(&mut self.round).is_paused_by_host {
            scene_tree().into_iter().for_each(|mut tree| tree.set_pause(false));
        }
        super::forget_round();
        runtime::simulation(|sim| {
            sim.entities.crowds.values_mut().for_each(|it| it.is_shown = false);
            sim.entities.sets.values_mut().for_each(|it| it.is_replica = false);
        });
    }

    fn keep_up(&mut self) -> Result<(), String> {
        let (mut tree, own, round) =
            (scene_tree().ok_or(UNREADABLE)?, self.peer.get_unique_id(), &mut self.round);
        let is_in_level = round.leaving.is_none_or(|old| {
            tree.get_current_scene().is_some_and(|it| it.instance_id() != old && it.is_node_ready())
        });
        if is_in_level && !std::mem::replace(&mut round.has_greeted, true) {
            round.scene = tree.get_current_scene().map(|it| it.instance_id());
            players::local().inspect(|player| players::assign(player, own, Control::Local));
            super::take_arrivals();
            round.mirror.add(tree.get_root().map(|it| nodes::subtree(it.upcast())).unwrap_or_default());
            link::send(
                HOST,
                round.number,
                &Hello { guest_key: identity::key(), token: String::new() }.encode(),
            );
        }
        if !round.has_greeted || round.strayed_at.is_some() {
            return Ok(());
        }
        round.mirror.review().ok_or(UNREADABLE)?;
        network::current().map(|it| round.pilot.prepare(it.bind().rules(), real_delta() as f32));
        let known =
            round.mirror.replica.get((GAME, slot::AUDIENCE)).and_then(from_record::<BTreeMap<i32, Id>>);
        audience::set(
            known
                .filter(|_| round.has_joined)
                .into_iter()
                .flatten()
                .chain(round.has_joined.then_some((HOST, Id::MAX)))
                .collect(),
        );
        audience::admit_newcomers();
        let is_paused = round.clock().is_some_and(|it| it.is_tree_paused);
        if std::mem::replace(&mut round.is_paused_by_host, is_paused) != is_paused {
            tree.set_pause(is_paused);
        }
        Ok(())
    }

    fn take(&mut self, snapshot: &Snapshot) -> Option<()> {
        let (now, interval) = (self.seconds(), snapshot_period() as f64 * real_delta());
        self.round
            .timeline
            .get_or_insert_with(|| Timeline::new(snapshot.tick, interval, now))
            .add(snapshot, now)?;
        // Until then the ground that it stands on may be another.
        (self.round.has_joined || self.round.mirror.is_complete).then_some(())?;
        (!self.round.has_joined).then(|| self.show());
        let distance = self
            .round
            .pilot
            .reconcile(snapshot.inputs_taken, **snapshot.motion.as_ref()?, self.round.timeline.as_ref()?)
            .filter(|it| *it > LEAST_CORRECTION)?;
        link::statistics(|it| {
            (it.corrections, it.largest_correction) =
                (it.corrections + 1, it.largest_correction.max(distance))
        });
        network::emit("corrected", vslice![distance]);
        Some(())
    }

    /// In place of the clock's own stage.
    pub fn move_clock(&mut self) -> Option<()> {
        let (record, now) = (self.round.clock()?, self.round.timeline.as_ref()?.seconds + real_delta());
        let step = runtime::simulation(|sim| {
            record.lead(&mut sim.clock, &mut self.round.times_set, now, real_delta())
        })?;
        // The host's own handlers of the clock have run.
        sharing::with(|it| it.is_echoing = true);
        match step {
            ClockMove::Advance(seconds) => LoamClock::singleton().bind_mut().advance(seconds),
            ClockMove::Set(seconds) => LoamClock::singleton().bind_mut().set_total_seconds(seconds),
        }
        sharing::with(|it| it.is_echoing = false);
        Some(())
    }

    /// Before the characters move.
    pub fn show(&mut self) -> Option<()> {
        let (now, timeline) = (self.seconds(), self.round.timeline.as_mut()?);
        timeline.advance(real_delta(), now);
        let crowds: Vec<_> = runtime::simulation(|sim| {
            sim.entities
                .crowds
                .ids()
                .filter_map(|it| nodes::id_of(InstanceId::try_from_i64(it as i64)?))
                .collect()
        });
        for (id, bound) in &self.round.mirror.bound {
            bound.puppet.as_ref().zip(timeline.remotes.get(id)).map(|(puppet, remote)| puppet.show(remote));
            crowds.contains(id).then(|| show_crowd(*id, &bound.state.agents, &timeline.remotes));
        }
        Some(())
    }

    /// After each tick.
    pub fn speak(&mut self) -> Option<()> {
        let (messages, round) = (sharing::with(|it| std::mem::take(&mut it.messages)), &mut self.round);
        let timeline = round.timeline.as_ref().filter(|_| round.farewell.is_none())?;
        for message in messages.iter().filter(|_| round.has_joined) {
            match to_request(message, timeline.shown_seconds()) {
                Ok(bytes) => link::send(HOST, round.number, &bytes),
                Err(fault) => godot_error!(
                    "LoamNetwork: the request '{}' was not sent, because {fault}.",
                    message.name.trim_start_matches('@')
                ),
            }
        }
        round.pilot.note_step(|id| round.mirror.bound.get(&id).is_some_and(|it| it.puppet.is_some()));
        let (prediction, news) = (&mut round.pilot.prediction, (timeline.tick(), round.mirror.known));
        if self.ticks.is_multiple_of(snapshot_period())
            && (std::mem::replace(&mut round.told, news) != news || prediction.inputs().len() > 0)
        {
            let mut inputs = prediction.write(true, news.0);
            inputs.known = news.1;
            link::send_unreliably(HOST, round.number, &Request::Inputs(inputs).encode());
        }
        Some(())
    }
}

impl Round {
    fn clock(&self) -> Option<ClockRecord> {
        from_record(self.mirror.replica.get((GAME, slot::CLOCK))?)
    }
}

/// The error completes "because".
pub fn to_request(message: &Message, seen: f64) -> Result<Vec<u8>, String> {
    let node = message.node.map_or(Some(GAME), nodes::id_of).ok_or("the host does not have its node")?;
    let arguments: Vec<_> = message
        .arguments
        .iter()
        .map(nodes::to_argument)
        .collect::<Result<_, _>>()
        .map_err(|it| format!("it holds {it}"))?;
    if arguments.iter().any(|it| matches!(it, Argument::Resource(_))) {
        return Err("it holds a resource".into());
    }
    let (count, bytes) = (
        arguments.len(),
        Request::Action(Action { node, verb: message.name.clone(), arguments, seen }).encode(),
    );
    let is_small = count <= MAX_ARGUMENTS && bytes.len() <= MAX_REQUEST_BYTES;
    is_small
        .then_some(bytes)
        .ok_or_else(|| format!("it has more than {MAX_ARGUMENTS} arguments or {MAX_REQUEST_BYTES} bytes"))
}
