//! The one who owns where every body is. It is told who comes, goes and asks for what, and each tick gives what to send.

use std::collections::VecDeque;

use glam::{Vec2, Vec3Swizzles};
use rayon::ThreadPool;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::inbox::Inbox;
use super::names::{Identity, guest_name, tidy_name};
use super::pets::{Pets, pose_of};
use super::poses::{Body, PoseTables};
use super::protocol::{
    DisconnectReason, FIRST_PET, Id, Report, Request, Roster, STEPS_A_TICK, Snapshot, TICK, Welcome,
};
use super::records::Feed;
use super::replication::Replicator;
use super::shared_world::SharedWorld;
use super::view::{VIEW_DISTANCE, View};
use super::world::{World, WorldError};
use crate::base::curves::heading;
use crate::movement::Character;
use crate::sim::{Event, Simulation};

/// One who comes back within this many ticks is where they were.
const RETURN_TICKS: u64 = 1200;

/// Players begin this many metres from the spawn at most.
const SPAWN_RADIUS: f32 = 2.5;

/// What a player is sent of the game's records in a tick, on average.
const NEWS_BYTES: usize = 4096;

/// Players that one thread takes at a time.
const BATCH: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    pub players: usize,
    pub pets_each: usize,
    pub pets_in_all: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { players: 1000, pets_each: 3, pets_in_all: 1000 }
    }
}

struct Player {
    id: Id,
    identity: Identity,
    name: String,
    body: Character,
    /// The way that it last walked.
    facing: Vec2,
    inbox: Inbox,
    /// As others are told of it.
    seen: Body,
    tables: PoseTables,
    feed: Feed,
    /// How far its view reaches.
    reach: f32,
    /// The pets that it may ask for now. Each is news to everybody, so they are rationed.
    deploys: f32,
    is_new: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Admission {
    pub id: Id,
    pub name: String,
    /// Who had the same identity, and has been put out.
    pub replaced: Option<Id>,
}

/// One tick's messages, encoded.
pub struct Post {
    /// Who is there, for each whose packet has a welcome, after that.
    pub roster: Option<Vec<u8>>,
    /// Who has come and gone, for the rest.
    pub arrivals: Option<Vec<u8>>,
    /// What happened in the simulation.
    pub events: Vec<Event>,
    pub packets: Vec<ClientPacket>,
}

pub struct ClientPacket {
    pub to: Id,
    pub welcome: Option<Vec<u8>>,
    pub news: Option<Vec<u8>>,
    pub snapshot: Vec<u8>,
}

pub struct Host {
    shared_world: SharedWorld,
    limits: Limits,
    /// What is the same in every welcome, and the tick.
    welcome: Welcome,
    players: Vec<Player>,
    seats: FxHashMap<Id, usize>,
    issued: Id,
    pets: Pets,
    news: Roster,
    /// Oldest first, with the tick on which each left.
    departed: VecDeque<(u64, Player)>,
    view: View,
    replicator: Replicator,
}

impl Host {
    pub fn new(world: &World, limits: Limits) -> Result<Self, WorldError> {
        let welcome = Welcome {
            id: 0,
            seed: world.seed,
            generator_version: world.generator_version(),
            world: world.hash(),
            clock: world.clock,
            tick: 0,
            rules: world.player,
            own: Character::default().snapshot(),
        };
        let (players, seats, pets, news, departed, view, replicator) = Default::default();
        let shared_world = SharedWorld::new(world, world.seed, world.player)?;
        Ok(Self {
            shared_world,
            limits,
            welcome,
            players,
            seats,
            issued: 0,
            pets,
            news,
            departed,
            view,
            replicator,
        })
    }

    /// The game, in the world that the players walk in. Each tick steps it, and sends what has changed in it.
    pub fn simulation(&mut self) -> &mut Simulation {
        &mut self.shared_world.sim
    }

    pub fn player_count(&self) -> usize {
        self.players.len()
    }

    pub fn pet_count(&self) -> usize {
        self.pets.all.len()
    }

    /// `name` is an account's.
    pub fn join(&mut self, identity: Identity, name: &str) -> Result<Admission, DisconnectReason> {
        let replaced = self.players.iter().find(|it| it.identity == identity).map(|it| it.id);
        replaced.inspect(|&id| self.leave(id));
        if self.players.len() >= self.limits.players {
            return Err(DisconnectReason::Full);
        }
        let former = self.departed.iter().position(|(_, it)| it.identity == identity);
        let former = former.and_then(|index| self.departed.remove(index)).map(|(_, player)| player);
        let name = match identity {
            Identity::Guest(key) => {
                let names = former
                    .iter()
                    .map(|it| it.name.clone())
                    .chain((0..=u16::MAX).map(|it| guest_name(key, it.into())));
                { names }
                    .find(|name| self.players.iter().all(|it| it.name != *name))
                    .ok_or(DisconnectReason::Full)?
            }
            Identity::Account(_) => Some(tidy_name(name))
                .filter(|it| !it.is_empty())
                .ok_or(DisconnectReason::Token("has no name"))?,
        };
        let ids = std::iter::repeat_with(|| {
            self.issued = self.issued % (FIRST_PET - 1) + 1;
            self.issued
        });
        let id = { ids }.find(|id| !self.seats.contains_key(id)).ok_or(DisconnectReason::Full)?;
        // A sunflower's spiral.
        let offset =
            heading((id % 1000) as f32 * 2.399_963) * SPAWN_RADIUS * (((id - 1) % 16) as f32 / 15.0).sqrt();
        let body = former.as_ref().map_or_else(|| self.shared_world.spawn(offset), |it| it.body);
        let deploys = former.map_or(f32::MAX, |it| it.deploys);
        self.seats.insert(id, self.players.len());
        self.news.players.push((id, name.clone()));
        let (facing, inbox, reach) = (Vec2::NEG_Y, Inbox::default(), VIEW_DISTANCE / 8.0);
        self.players.push(Player {
            id,
            identity,
            name: name.clone(),
            body,
            facing,
            inbox,
            seen: Body::new(id),
            tables: PoseTables::default(),
            feed: Feed::default(),
            reach,
            deploys,
            is_new: true,
        });
        Ok(Admission { id, name, replaced })
    }

    pub fn leave(&mut self, id: Id) {
        let Some(seat) = self.seats.remove(&id) else { return };
        self.departed.push_back((self.welcome.tick, self.players.swap_remove(seat)));
        self.departed.drain(..self.departed.len().saturating_sub(self.limits.players));
        self.seats.extend(self.players.get(seat).map(|moved| (moved.id, seat)));
        self.news.gone.extend(self.pets.recall(&mut self.shared_world.sim, id).into_iter().chain([id]));
    }

    /// A refusal is for the player to read.
    pub fn hear(&mut self, id: Id, request: &Request) -> Result<(), String> {
        let Some(&seat) = self.seats.get(&id) else { return Ok(()) };
        match request {
            Request::Inputs(inputs) => {
                self.players[seat].inbox.add(inputs);
                self.players[seat].tables.acknowledge(inputs.acknowledged);
            }
            Request::Action(_) | Request::Leave { .. } => return Err("This server takes no actions.".into()),
            Request::DeployPet { chassis } => self.deploy(seat, *chassis)?,
            Request::RecallPets => self.news.gone.extend(self.pets.recall(&mut self.shared_world.sim, id)),
        }
        Ok(())
    }

    fn deploy(&mut self, seat: usize, chassis: u8) -> Result<(), String> {
        let (player, Limits { pets_each, pets_in_all, .. }) = (&mut self.players[seat], self.limits);
        player.deploys = player.deploys.min(2.0 * pets_each as f32);
        let refusals = [
            (pets_each == 0, "This server allows no pets.".into()),
            (
                self.pets.count_of(player.id) >= pets_each,
                format!("You have already deployed all your pets. The limit is {pets_each}."),
            ),
            (self.pets.all.len() >= pets_in_all, "This world has reached its limit of pets.".into()),
            (!player.body.is_grounded(), "Stand on the ground to deploy a pet.".into()),
            (player.deploys < 1.0, "Wait a moment before deploying another pet.".into()),
        ];
        refusals.into_iter().find(|(holds, _)| *holds).map_or(Ok(()), |(_, words)| Err(words))?;
        player.deploys -= 1.0;
        let pet =
            self.pets.deploy(&mut self.shared_world, player.id, chassis, player.body.feet, player.facing);
        self.news.pets.push((pet.ok_or("There is no room for a pet here.")?, player.id, chassis));
        Ok(())
    }

    pub fn tick(&mut self, pool: &ThreadPool) -> Post {
        self.welcome.tick += 1;
        let events = self.advance(pool);
        self.replicator.publish(&self.shared_world.sim, &self.pets.entities().collect());
        let everybody = || Roster {
            players: self.players.iter().map(|it| (it.id, it.name.clone())).collect(),
            pets: self.pets.all.iter().map(|it| (it.id, it.owner, it.chassis)).collect(),
            gone: Vec::new(),
        };
        let encode = |roster| Report::Roster(roster).encode();
        let roster = self.players.iter().any(|it| it.is_new).then(everybody).map(encode);
        let arrivals =
            Some(std::mem::take(&mut self.news)).filter(|news| *news != Roster::default()).map(encode);
        let packets = self.write_packets(pool);
        self.replicator.ledger.end_snapshot();
        Post { roster, arrivals, events, packets }
    }

    fn advance(&mut self, pool: &ThreadPool) -> Vec<Event> {
        let Self { shared_world, players, seats, pets, departed, welcome: Welcome { tick, .. }, .. } = self;
        players.iter().for_each(|player| shared_world.prepare(player.body.feet));
        let walk = |player: &mut Player| {
            let before = player.body.feet;
            for input in player.inbox.take(STEPS_A_TICK, player.body.is_grounded()) {
                shared_world.step(&mut player.body, input);
            }
            player.seen.update(pose_of(player.body.feet, &player.body), *tick);
            player.facing = (player.body.feet - before).xz().normalize_or(player.facing);
            player.deploys += TICK as f32;
        };
        pool.install(|| players.par_iter_mut().with_min_len(BATCH).for_each(walk));
        let place_of = |owner| (players[seats[&owner]].body.feet, players[seats[&owner]].facing);
        pets.follow(shared_world, place_of, *tick);
        let events = shared_world.sim.step(TICK, Vec::new(), pool);
        pets.locate(&shared_world.sim, *tick);

        departed.drain(..departed.partition_point(|(left, _)| left + RETURN_TICKS < *tick));
        events
    }

    fn write_packets(&mut self, pool: &ThreadPool) -> Vec<ClientPacket> {
        let Self { players, pets, view, welcome, replicator, .. } = self;
        view.index(
            players
                .iter()
                .map(|it| (it.seen, it.body.feet))
                .chain(pets.all.iter().map(|it| (it.seen, it.feet))),
        );
        let write =
            |found: &mut Vec<_>, Player { id, body, inbox, reach, is_new, tables, feed, .. }: &mut Player| {
                let (own, others) = (body.snapshot(), view.sightings(*id, body.feet, reach, found));
                let greet = || Report::Welcome(Welcome { id: *id, own, ..welcome.clone() }).encode();
                let poses = tables.write(welcome.tick, &others, |_| {});
                let snapshot =
                    Snapshot { tick: welcome.tick, inputs_taken: inbox.taken, own, motion: None, poses };
                ClientPacket {
                    to: *id,
                    welcome: std::mem::take(is_new).then(greet),
                    news: feed
                        .write(&replicator.ledger, [].iter(), NEWS_BYTES)
                        .map(|it| Report::News(it).encode()),
                    snapshot: Report::Snapshot(snapshot).encode(),
                }
            };
        pool.install(|| players.par_iter_mut().with_min_len(BATCH).map_init(Vec::new, write).collect())
    }
}
