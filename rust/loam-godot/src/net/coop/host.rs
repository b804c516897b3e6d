//! The peer that runs the game. A *round* lasts until it opens a scene or loads a save, and then every client is invited anew.

use std::collections::BTreeMap;

use glam::Vec3;
use godot::classes::{Engine, MultiplayerPeer};
use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::gameplay::character::Control;
use loam_core::gameplay::combat::Flight;
use loam_core::net::{
    ClockRecord, DisconnectReason, GAME, Happening, Hello, Id, Invitation, Report, Request, SharedDamage,
    is_greeting, player_tag, slot, to_record,
};

use super::guest::Guest;
use super::link::{self, HOST, Mail};
use super::network::{self, LoamNetwork};
use super::registry::Registry;
use super::{audience, nodes, players, snapshot_period};
use crate::net::real_delta;
use crate::support::convert::ToCore;
use crate::support::scene::scene_tree;
use crate::support::sharing::{self, CLEAR_SHOTS, Message};
use crate::support::{ptrcall, runtime};

/// A client that has been put out has this many seconds to read why.
const PARTING_SECONDS: f64 = 2.0;

/// One that has wandered off is invited back after this many seconds, which bounds how often it can have the whole game sent.
const RETURN_SECONDS: f64 = 0.5;

enum Seat {
    Invited,
    Playing(Box<Guest>),
    /// It is in another scene, and is invited again at this time or in the next round.
    Away(f64),
    /// It is disconnected at this time.
    Leaving(f64),
}

/// A happening, with where it is if only those near need it, and the peer who has no need of it.
struct Notice(Happening, Option<Vec3>, Option<i32>);

pub struct Host {
    pub peer: Gd<MultiplayerPeer>,
    seats: BTreeMap<i32, Seat>,
    round: u8,
    /// The network, the current scene and the epoch of this round.
    stage: Option<(InstanceId, Option<InstanceId>, u64)>,
    /// The scene of the latest invitations.
    scene: Option<InstanceId>,
    ticks: u64,
    registry: Registry,
    clock: Option<ClockRecord>,
    notices: Vec<Notice>,
}

fn id_of(entity: EntityId) -> Option<Id> {
    nodes::id_of(InstanceId::try_from_i64(entity as i64)?)
}

fn launch(node: Id, flight: &Flight) -> Happening {
    Happening::Launch {
        node,
        shot: flight.shot,
        shooter: flight.shooter.and_then(id_of),
        target: flight.target().and_then(id_of),
    }
}

impl Host {
    pub fn new(peer: Gd<MultiplayerPeer>) -> Self {
        let (seats, stage, registry, clock, notices) = Default::default();
        Self { peer, seats, round: 0, stage, scene: None, ticks: snapshot_period(), registry, clock, notices }
    }

    fn seconds(&self) -> f64 {
        self.ticks as f64 * real_delta()
    }

    fn guests(&mut self) -> impl Iterator<Item = &mut Guest> {
        self.seats
            .values_mut()
            .filter_map(|it| if let Seat::Playing(guest) = it { Some(&mut **guest) } else { None })
    }

    fn stage_of(network: &Gd<LoamNetwork>) -> (InstanceId, Option<InstanceId>, u64) {
        (
            network.instance_id(),
            network.get_tree().get_current_scene().map(|it| it.instance_id()),
            runtime::epoch(),
        )
    }

    /// `None` between two rounds.
    fn network(&self) -> Option<Gd<LoamNetwork>> {
        network::current().filter(|it| self.stage == Some(Self::stage_of(it)))
    }

    /// Before the game's scripts.
    pub fn listen(&mut self, mail: BTreeMap<i32, Mail>) {
        let (peers, now) = (link::peers(), self.seconds());
        self.seats
            .retain(|peer, seat| peers.contains(peer) && !matches!(seat, Seat::Away(until) if *until < now));
        players::all()
            .iter()
            .filter(|it| it.0 != HOST && !peers.contains(&it.0))
            .for_each(|it| _ = players::remove(it.0));
        for (peer, _) in self
            .seats
            .iter()
            .filter(|it| matches!(it.1, Seat::Leaving(at) if (now - real_delta()..now).contains(at)))
        {
            self.peer.disconnect_peer(*peer);
        }
        let Some(network) = network::current() else {
            self.lead_out();
            return super::forget_round();
        };
        if self.stage.replace(Self::stage_of(&network)) != self.stage {
            self.begin_round(&network);
        }
        for &peer in peers.iter().filter(|it| !self.seats.contains_key(it)).collect::<Vec<_>>() {
            self.invite(network.get_tree().get_current_scene(), peer);
        }
        runtime::simulation(|sim| sim.rewind.now = now);
        for (peer, mail) in mail {
            let flood = if mail.is_flood { Err(DisconnectReason::Flooding) } else { Ok(()) };
            if let Err(reason) = flood.and_then(|()| {
                mail.messages.iter().try_for_each(|(round, bytes)| self.hear(peer, *round, bytes))
            }) {
                self.put_out(peer, reason);
            }
        }
    }

    fn begin_round(&mut self, network: &Gd<LoamNetwork>) {
        (self.round, self.registry, self.clock, self.notices) =
            (self.round.wrapping_add(1), Registry::default(), None, Vec::new());
        self.seats.retain(|_, it| matches!(it, Seat::Leaving(_)));
        super::forget_round();
        self.registry
            .add(network.get_tree().get_root().map(|it| nodes::subtree(it.upcast())).unwrap_or_default());
    }

    /// Those who have been in the game follow it to a scene with no network, such as a lobby or an ending.
    fn lead_out(&mut self) -> Option<()> {
        let scene = scene_tree()?.get_current_scene().filter(|it| Some(it.instance_id()) != self.scene)?;
        let followers = self.seats.iter().filter(|it| matches!(it.1, Seat::Invited | Seat::Playing(_)));
        for peer in followers.map(|it| *it.0).collect::<Vec<_>>() {
            self.invite(Some(scene.clone()), peer);
        }
        Some(())
    }

    fn invite(&mut self, scene: Option<Gd<Node>>, peer: i32) {
        self.scene = scene.as_ref().map(|it| it.instance_id());
        let invitation = Invitation {
            level: scene.as_ref().map(|it| it.get_scene_file_path().into()).unwrap_or_default(),
            visit: scene.map_or(0, |it| it.instance_id().to_core()),
            ticks_per_second: Engine::singleton().get_physics_ticks_per_second() as u32,
        };
        self.seats.insert(peer, Seat::Invited);
        link::send(peer, self.round, &invitation.encode());
    }

    fn hear(&mut self, peer: i32, round: u8, bytes: &[u8]) -> Result<(), DisconnectReason> {
        let Some(network) = self.network().filter(|_| round == self.round) else { return Ok(()) };
        match self.seats.get_mut(&peer) {
            Some(Seat::Invited) if is_greeting(bytes) => {
                self.admit(&network, peer, &Hello::decode(bytes)?)?
            }
            Some(Seat::Playing(guest)) => match Request::decode(bytes)? {
                Request::Inputs(inputs) => guest.hear_inputs(&inputs),
                Request::Action(action) => guest.hear_action(&network, &action),
                Request::Leave { returns } => self.excuse(peer, returns),
                Request::DeployPet { .. } | Request::RecallPets => return Err(DisconnectReason::Malformed),
            },
            Some(Seat::Away(_)) => {
                if let Request::Leave { returns } = Request::decode(bytes)? {
                    self.excuse(peer, returns);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn admit(&mut self, network: &Gd<LoamNetwork>, peer: i32, hello: &Hello) -> Result<(), DisconnectReason> {
        let tag = player_tag(hello.guest_key);
        // One who has lost the connection may be back before the host has noticed.
        if let Some(former) = players::peer_tagged(&tag).filter(|&it| it != peer) {
            self.put_out(former, DisconnectReason::Replaced);
        }
        let player = match players::of(peer) {
            // A load has kept it, and its inputs count from the start again.
            Some(player) if players::peer_tagged(&tag) == Some(peer) => Some(player),
            Some(_) => return Err(DisconnectReason::Malformed),
            None if players::all().len() >= network.bind().max_players as usize => {
                return Err(DisconnectReason::Full);
            }
            None => players::spawn(network, peer, Some(&tag), Control::Driven(Box::default())),
        };
        player.ok_or(DisconnectReason::Closing)?;
        self.seats.insert(peer, Seat::Playing(Guest::new(peer).into()));
        Ok(())
    }

    fn excuse(&mut self, peer: i32, returns: bool) {
        self.seats
            .insert(peer, Seat::Away(if returns { self.seconds() + RETURN_SECONDS } else { f64::INFINITY }));
        players::remove(peer);
    }

    fn put_out(&mut self, peer: i32, reason: DisconnectReason) {
        if !matches!(self.seats.get(&peer), Some(Seat::Leaving(_))) {
            self.seats.insert(peer, Seat::Leaving(self.seconds() + PARTING_SECONDS));
            link::send(peer, self.round, &Report::Refusal(reason.to_string()).encode());
            players::remove(peer);
        }
    }

    /// Before the characters move.
    pub fn drive(&mut self) {
        self.network().inspect(|network| self.guests().for_each(|guest| _ = guest.drive(network)));
    }

    /// Before the shots fly.
    pub fn note_launches(&mut self) {
        self.add_arrivals();
        let own: Vec<_> = self
            .guests()
            .flat_map(|it| std::iter::repeat(it.peer).zip(std::mem::take(&mut it.own_shots)))
            .collect();
        runtime::simulation(|sim| {
            let launchers = sim.entities.projectiles.iter().filter(|it| ptrcall::can_process(it.0));
            for (node, launcher) in launchers.filter_map(|(entity, it)| Some((id_of(entity)?, it))) {
                self.notices.extend(launcher.flights().iter().filter(|it| it.is_new()).map(|flight| {
                    Notice(
                        launch(node, flight),
                        Some(flight.shot.position),
                        own.iter().find(|it| it.1 == flight.shot).map(|it| it.0),
                    )
                }));
            }
        });
    }

    fn add_arrivals(&mut self) {
        if self.network().is_some() {
            self.registry.add(super::take_arrivals());
            audience::admit_newcomers();
        }
    }

    /// After each tick.
    pub fn speak(&mut self) {
        self.ticks += 1;
        self.add_arrivals();
        let messages = sharing::with(|it| std::mem::take(&mut it.messages));
        let Some(network) = self.network() else { return self.notices.clear() };
        messages.into_iter().for_each(|message| _ = self.relay(message));
        let paid = network.bind().requests_per_second * real_delta() as f32;
        for seat in self.seats.values_mut() {
            if let Seat::Playing(guest) = seat {
                guest.follow(&self.registry, paid);
            }
        }
        if self.ticks.is_multiple_of(snapshot_period()) {
            self.send_snapshots(&network);
        }
    }

    fn relay(&mut self, Message { node, name, arguments, hit, health, is_minor }: Message) -> Option<()> {
        let id = nodes::id_of(node?)?;
        // A node is often freed for what it announces, and its handlers read its last state.
        health.inspect(|part| self.registry.publish_last(id, part));
        if !is_minor {
            self.registry.publish(id, false);
        }
        let point = arguments.iter().find_map(|it| {
            if let sharing::Held::Value(it) = it { it.try_to::<Vector3>().ok() } else { None }
        });
        let hit = hit.map(|it| SharedDamage {
            amount: it.amount,
            kind: it.kind.as_str().into(),
            source: it.source.and_then(id_of),
            point: it.point,
            direction: it.direction,
            is_periodic: it.is_periodic,
        });
        let arguments = arguments.iter().map(nodes::to_argument).collect::<Result<_, _>>().ok()?;
        let happening = if name == CLEAR_SHOTS {
            Happening::ClearShots { node: id }
        } else {
            Happening::Signal { node: id, name, arguments, hit, is_minor }
        };
        self.notices.push(Notice(happening, point.filter(|_| is_minor).map(|it| it.to_core()), None));
        Some(())
    }

    fn publish_game(&mut self, is_paused: bool) {
        let (clock, now) = (runtime::clock(), self.seconds());
        let known: BTreeMap<_, _> = self.guests().map(|it| (it.peer, it.known)).collect();
        let ledger = &mut self.registry.ledger;
        if !self.clock.as_ref().is_some_and(|it| it.foretells(&clock, now, is_paused)) {
            ledger.set(
                (GAME, slot::CLOCK),
                Some(&to_record(self.clock.insert(ClockRecord::new(&clock, now, is_paused)))),
            );
        }
        ledger.set((GAME, slot::FLAGS), Some(&runtime::simulation(|sim| to_record(&sim.flags))));
        ledger.set((GAME, slot::AUDIENCE), Some(&to_record(&known)));
        audience::set(known);
    }

    fn send_snapshots(&mut self, network: &Gd<LoamNetwork>) {
        let (tick, now) = (self.ticks / snapshot_period(), self.seconds());
        let (distance, max_rewind) = (network.bind().relevance_distance, network.bind().max_rewind);
        let budget =
            (f64::from(network.bind().bytes_per_second) * snapshot_period() as f64 * real_delta()) as usize;
        let eyes: BTreeMap<_, _> = players::all()
            .into_iter()
            .filter(|it| it.0 != HOST)
            .map(|it| (it.0, it.1.get_global_position().to_core()))
            .collect();
        runtime::simulation(|sim| sim.rewind.now = now);
        self.publish_game(network.get_tree().is_paused());
        let has_newcomers = self.guests().any(|it| !it.feed.has_begun());
        self.registry.publish_all(tick, |place| {
            has_newcomers || eyes.values().any(|eye| eye.distance(place) <= distance)
        });
        self.registry.sets.publish(&mut self.registry.ledger, budget);
        let bodies = if eyes.is_empty() { Vec::new() } else { self.registry.bodies(tick, max_rewind) };
        let (notices, mut lost) = (std::mem::take(&mut self.notices), Vec::new());
        for (&peer, seat) in &mut self.seats {
            let (Seat::Playing(guest), Some(eye)) = (seat, eyes.get(&peer)) else { continue };
            let is_wanted = |Notice(_, place, except): &&Notice| {
                *except != Some(peer) && place.is_none_or(|it| it.distance(*eye) <= distance)
            };
            let (is_new, flying) = (
                !guest.feed.has_begun(),
                if guest.feed.has_begun() { Vec::new() } else { shots_in_flight() },
            );
            let happenings =
                notices.iter().filter(|it| !is_new && is_wanted(it)).map(|it| &it.0).chain(&flying);
            guest.write((self.round, tick), (&self.registry, &bodies), happenings, (budget, distance));
            lost.extend(guest.feed.is_overwhelmed().then_some(peer));
        }
        self.registry.ledger.end_snapshot();
        lost.into_iter().for_each(|peer| self.put_out(peer, DisconnectReason::NotReading));
    }
}

fn shots_in_flight() -> Vec<Happening> {
    runtime::simulation(|sim| {
        let launchers = sim.entities.projectiles.iter().filter_map(|(entity, it)| Some((id_of(entity)?, it)));
        launchers.flat_map(|(node, it)| it.flights().iter().map(move |flight| launch(node, flight))).collect()
    })
}
