//! The one who owns where every body is. It is told who comes, goes and asks for what, and each tick gives what to send.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use rayon::ThreadPool;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::game::GameState;
use super::game::{Game, GameHost, SavedCharacter, StateChanges, Watcher};
use super::inbox::Inbox;
use super::names::{Identity, guest_name, tidy_name};
use super::pets::{Pets, pose, pose_of};
use super::pose_stream::PoseStream;
use super::poses::Body;
use super::protocol::{
    DisconnectReason, FIRST_PET, Id, Report, Request, Roster, STEPS_A_TICK, Snapshot, TICK, Welcome,
};
use super::view::{MAX_IN_VIEW, View, Viewer};
use super::world::{World, WorldError};
use crate::base::curves::heading;
use crate::gameplay::character::Placement;
use crate::movement::{Character, Input, SlideCollision};

/// One who comes back within this many ticks is where they were.
const RETURN_TICKS: u64 = 1200;

/// Players begin this many metres from the spawn at most.
const SPAWN_RADIUS: f32 = 2.5;

/// Players are put in the order of their places once in this many ticks, so that neighbours find the same ground in the cache.
const SORTING_TICKS: u64 = 64;

/// Players that one thread takes at a time. With more, the tick would wait for a thread that the system has put aside.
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
    poses: PoseStream,
    viewer: Viewer,
    watcher: Watcher,
    /// Over its last tick: its velocity, and what it ran into.
    velocity: Vec3,
    collisions: Vec<SlideCollision>,

    /// The pets that it may ask for now. Each is news to everybody, so they are rationed.
    deploys: f32,
    is_new: bool,
}

/// One who has left, and may come back.
struct Former {
    left_at: u64,
    identity: Identity,
    name: String,
    body: Character,
    deploys: f32,
    character: SavedCharacter,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Admission {
    pub id: Id,
    pub name: String,
    /// Who had the same identity, and has been put out.
    pub replaced: Option<Id>,
}

/// What a tick leaves to be done.
pub struct Post {
    pub packets: Vec<ClientPacket>,
    /// For the log.
    pub faults: Vec<String>,
    /// Empty unless the host [keeps its state](Host::restore).
    pub changes: StateChanges,
}

/// One player's messages on one tick, encoded, and in their order.
pub struct ClientPacket {
    pub to: Id,
    pub welcome: Option<Vec<u8>>,
    /// After a welcome, who is there. Otherwise, who has come and gone.
    pub roster: Option<Arc<[u8]>>,
    /// The level's nodes, before its first news.
    pub catalog: Option<Arc<[u8]>>,
    pub news: Option<Vec<u8>>,
    pub snapshot: Vec<u8>,
    /// What the game's rules say to it.
    pub reports: Vec<Vec<u8>>,
}

impl ClientPacket {
    pub fn messages(&self) -> impl Iterator<Item = &[u8]> {
        let first = [
            self.welcome.as_deref(),
            self.roster.as_deref(),
            self.catalog.as_deref(),
            self.news.as_deref(),
            Some(&self.snapshot),
        ];
        first.into_iter().flatten().chain(self.reports.iter().map(Vec::as_slice))
    }
}

pub struct Host {
    game: GameHost,
    keeps_state: bool,
    limits: Limits,
    /// What is the same in every welcome, and the tick.
    welcome: Welcome,
    players: Vec<Player>,
    seats: FxHashMap<Id, usize>,
    issued: Id,
    pets: Pets,
    news: Roster,
    /// Oldest first.
    departed: VecDeque<Former>,
    view: View,
}

impl Host {
    pub fn new(world: &World, limits: Limits, game: Box<dyn Game>) -> Result<Self, WorldError> {
        let game = GameHost::new(world, game)?;
        let welcome = Welcome {
            id: 0,
            seed: world.seed,
            generator_version: world.generator_version(),
            world: world.hash(),
            clock: world.clock,
            tick: 0,
            rules: world.player,
            has_game: game.state.has_nodes(),
            own: Character::default().snapshot(),
        };
        let (players, seats, pets, news, departed, view) = Default::default();
        Ok(Self {
            game,
            keeps_state: false,
            limits,
            welcome,
            players,
            seats,
            issued: 0,
            pets,
            news,
            departed,
            view,
        })
    }

    /// Carries on from what a store holds, before the first tick. Each tick then gives what to add to that store.
    pub fn restore(&mut self, saved: StateChanges) -> Result<(), String> {
        let seconds =
            saved.game.as_ref().map(|it| it.seconds).filter(|_| self.welcome.clock.time_scale > 0.0);
        (self.welcome.clock.start_seconds, self.keeps_state) =
            (seconds.unwrap_or(self.welcome.clock.start_seconds), true);
        self.game.restore(saved)
    }

    pub fn state(&self) -> &GameState {
        &self.game.state
    }

    /// All that has yet to be stored, for a host that is stopping.
    pub fn last_changes(&mut self) -> StateChanges {
        self.take_changes(true)
    }

    fn take_changes(&mut self, is_last: bool) -> StateChanges {
        if !self.keeps_state {
            return (self.game.forget_changes(), StateChanges::default()).1;
        }
        self.game.take_changes(|id| self.players[self.seats[&id]].body.feet, is_last)
    }

    /// Whether it has this player's latest character, so that a store need not be asked for that.
    pub fn knows(&self, identity: &Identity) -> bool {
        matches!(identity, Identity::Account(account) if self.game.unsaved_character(account).is_some())
            || self
                .players
                .iter()
                .map(|it| &it.identity)
                .chain(self.departed.iter().map(|it| &it.identity))
                .any(|it| it == identity)
    }

    pub fn player_count(&self) -> usize {
        self.players.len()
    }

    pub fn pet_count(&self) -> usize {
        self.pets.all.len()
    }

    /// `name` is an account's. `stored` is its character as a store has it, unless this [knows](Self::knows) better.
    pub fn join(
        &mut self,
        identity: Identity,
        name: &str,
        stored: Option<SavedCharacter>,
    ) -> Result<Admission, DisconnectReason> {
        let replaced = self.players.iter().find(|it| it.identity == identity).map(|it| it.id);
        replaced.inspect(|&id| self.leave(id));
        if self.players.len() >= self.limits.players {
            return Err(DisconnectReason::Full);
        }
        let former = self
            .departed
            .iter()
            .position(|it| it.identity == identity)
            .and_then(|it| self.departed.remove(it));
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
        let account = if let Identity::Account(account) = &identity { Some(account.clone()) } else { None };
        let saved = account.as_ref().and_then(|it| self.game.unsaved_character(it)).or(stored);
        let (body, deploys, saved) = match (former, saved) {
            (Some(former), _) => (former.body, former.deploys, Some(former.character)),
            (None, Some(saved)) => (self.game.state.world.stand(saved.feet), f32::MAX, Some(saved)),
            (None, None) => (self.game.state.world.spawn(offset), f32::MAX, None),
        };
        self.seats.insert(id, self.players.len());
        self.news.players.push((id, name.clone()));
        let (facing, inbox) = (Vec2::NEG_Y, Inbox::default());
        self.players.push(Player {
            id,
            identity,
            name: name.clone(),
            body,
            facing,
            inbox,
            seen: Body::new(id),
            poses: PoseStream::default(),
            viewer: Viewer::default(),
            watcher: Watcher::default(),
            velocity: Vec3::ZERO,
            collisions: Vec::new(),
            deploys,
            is_new: true,
        });
        self.game.admit(id, (name.clone(), account), body.feet, saved);
        Ok(Admission { id, name, replaced })
    }

    pub fn leave(&mut self, id: Id) {
        let Some(seat) = self.seats.remove(&id) else { return };
        let Player { identity, name, body, deploys, .. } = self.players.swap_remove(seat);
        let character = self.game.dismiss(id, body.feet);
        self.departed.push_back(Former {
            left_at: self.welcome.tick,
            identity,
            name,
            body,
            deploys,
            character,
        });
        self.departed.drain(..self.departed.len().saturating_sub(self.limits.players));
        self.seats.extend(self.players.get(seat).map(|moved| (moved.id, seat)));
        self.news.gone.extend(self.pets.recall(&mut self.game.state.world.sim, id).into_iter().chain([id]));
    }

    /// A refusal is for the player to read.
    pub fn hear(&mut self, id: Id, request: &Request) -> Result<(), String> {
        let Some(&seat) = self.seats.get(&id) else { return Ok(()) };
        match request {
            Request::Inputs(inputs) => self.players[seat].inbox.add(inputs),
            Request::Action(action) => self.game.hear(id, action)?,
            Request::Leave { .. } => {}
            Request::DeployPet { chassis } => self.deploy(seat, *chassis)?,
            Request::RecallPets => {
                self.news.gone.extend(self.pets.recall(&mut self.game.state.world.sim, id))
            }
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
            self.pets.deploy(&mut self.game.state.world, player.id, chassis, player.body.feet, player.facing);
        self.news.pets.push((pet.ok_or("There is no room for a pet here.")?, player.id, chassis));
        Ok(())
    }

    pub fn tick(&mut self, pool: &ThreadPool) -> Post {
        self.tick_and_send(pool, Some)
    }

    /// Gives each packet to `send` on the thread that made it, while it is in the cache. The
    /// post has those that it gives back.
    pub fn tick_and_send(
        &mut self,
        pool: &ThreadPool,
        send: impl Fn(ClientPacket) -> Option<ClientPacket> + Sync,
    ) -> Post {
        if self.welcome.tick == 0 {
            self.game.start();
        }
        self.welcome.tick += 1;
        self.advance(pool);
        let everybody = || Roster {
            players: self.players.iter().map(|it| (it.id, it.name.clone())).collect(),
            pets: self.pets.all.iter().map(|it| (it.id, it.owner, it.chassis)).collect(),
            gone: Vec::new(),
        };
        let encode = |roster| Arc::<[u8]>::from(Report::Roster(roster).encode());
        let roster = self.players.iter().any(|it| it.is_new).then(everybody).map(encode);
        let arrivals =
            Some(std::mem::take(&mut self.news)).filter(|news| *news != Roster::default()).map(encode);
        let mut reports = FxHashMap::<_, Vec<_>>::default();
        self.game
            .output
            .reports
            .drain(..)
            .for_each(|(id, report)| reports.entry(id).or_default().push(report));
        let packets = self.write_packets(pool, |packet| {
            let roster = if packet.welcome.is_some() { &roster } else { &arrivals }.clone();
            send(ClientPacket {
                roster,
                reports: reports.get(&packet.to).cloned().unwrap_or_default(),
                ..packet
            })
        });
        let changes = self.take_changes(false);
        self.game.state.end_tick();
        let faults = std::mem::take(&mut self.game.output.faults);
        Post { packets, faults, changes }
    }

    fn advance(&mut self, pool: &ThreadPool) {
        let Self { game, players, seats, pets, departed, welcome: Welcome { tick, .. }, .. } = self;
        if tick.is_multiple_of(SORTING_TICKS) && players.len() > 2 * BATCH {
            players.sort_by_cached_key(|it| {
                (it.body.feet.zx() / Vec2::new(16.0, 1.0)).floor().as_ivec2().to_array()
            });
            seats.extend(players.iter().map(|it| it.id).zip(0..));
        }
        let world = &mut game.state.world;
        for (seat, feet) in
            game.output.teleports.drain(..).filter_map(|(id, feet)| Some((*seats.get(&id)?, feet)))
        {
            players[seat].body = world.stand(feet);
        }
        players.iter().for_each(|player| world.prepare(player.body.feet));
        let walk = |player: &mut Player| {
            let (before, is_dead) = (player.body.feet, world.sim.entities.is_dead(player.id));
            player.collisions.clear();
            for input in player.inbox.take(STEPS_A_TICK, player.body.is_grounded()) {
                player.collisions.extend(
                    world.step(&mut player.body, if is_dead { Input::default() } else { input }).collisions,
                );
            }
            player.seen.update(pose_of(player.body.feet, &player.body), *tick);
            player.velocity = (player.body.feet - before) / TICK as f32;
            player.facing = player.velocity.xz().normalize_or(player.facing);
            player.deploys += TICK as f32;
        };
        pool.install(|| players.par_iter_mut().with_min_len(BATCH).with_max_len(2 * BATCH).for_each(walk));
        let place_of = |owner| (players[seats[&owner]].body.feet, players[seats[&owner]].facing);
        pets.follow(world, place_of, *tick);
        for &Player { id, body, facing, velocity, ref collisions, .. } in
            if game.state.has_nodes() { &players[..] } else { &[] }
        {
            let placement = Placement { feet: body.feet, velocity, is_grounded: body.is_grounded() };
            game.move_player(id, pose(body.feet, facing), placement, collisions);
        }
        game.step(*tick, pool);
        game.state.seal(*tick);
        pets.locate(&game.state.world.sim, *tick);
        departed.drain(..departed.partition_point(|it| it.left_at + RETURN_TICKS < *tick));
    }

    fn write_packets(
        &mut self,
        pool: &ThreadPool,
        send: impl Fn(ClientPacket) -> Option<ClientPacket> + Sync,
    ) -> Vec<ClientPacket> {
        let Self { players, pets, view, welcome, game: GameHost { state, .. }, .. } = self;
        view.index(
            players
                .iter()
                .map(|it| (it.seen, it.body.feet))
                .chain(pets.all.iter().map(|it| (it.seen, it.feet))),
            welcome.tick,
            players.len(),
        );
        let write =
            |found: &mut Vec<_>,
             Player { id, body, inbox, is_new, poses, viewer, watcher, .. }: &mut Player| {
                view.look(viewer, (*id, body.feet), MAX_IN_VIEW, found);
                let (own, others) = (body.snapshot(), view.seen_by(viewer).map(|it| it.body.id));
                let (catalog, news) = state.write_news((*id, body.feet), watcher, others, found);
                let greet = || Report::Welcome(Welcome { id: *id, own, ..welcome.clone() }).encode();
                let poses = poses.write(welcome.tick, view.seen_by(viewer).chain(state.seen_by(watcher)));
                let snapshot =
                    Snapshot { tick: welcome.tick, inputs_taken: inbox.taken, own, motion: None, poses };
                ClientPacket {
                    to: *id,
                    welcome: std::mem::take(is_new).then(greet),
                    catalog,
                    news,
                    roster: None,
                    reports: Vec::new(),
                    snapshot: Report::Snapshot(snapshot).encode(),
                }
            };
        pool.install(|| {
            players
                .par_iter_mut()
                .with_min_len(BATCH)
                .with_max_len(2 * BATCH)
                .map_init(Vec::new, write)
                .filter_map(&send)
                .collect()
        })
    }
}
