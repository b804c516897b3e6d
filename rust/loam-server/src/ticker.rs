//! The thread that owns the host. It takes what the connections have heard, ticks, and hands each its messages without waiting.

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use hyper::body::Bytes;
use loam_core::net::game::{Game, SavedCharacter};
use loam_core::net::{DisconnectReason, Host, Id, Identity, Post, Report, Request, TICK, World};
use rustc_hash::FxHashMap;
use tokio::sync::{mpsc, watch};
use tracing::{info, warn};

use crate::options::Options;
use crate::state_file::StateFile;
use crate::storage::Storage;
use crate::{Fallible, Shared};

/// Ticks that are later than this are given up, and not caught up with.
const MAX_LAG: Duration = Duration::from_secs(1);

/// At most this many of the game's faults are logged in this many ticks, since a player may be able to cause one at will.
const FAULTS: (usize, u64) = (100, 1200);

/// A connection's number.
pub type Link = u64;

pub struct Newcomer {
    pub link: Link,
    pub identity: Identity,
    pub name: String,
    pub outbox: mpsc::Sender<OutgoingPacket>,
}

pub enum Event {
    Joined(Newcomer),
    /// With its account's character, if it has one, unless that cannot be read.
    Loaded(Newcomer, Result<Option<Box<SavedCharacter>>, ()>),
    Asked(Link, Request),
    Left(Link),
    Announce(String),
    Stop,
}

pub enum OutgoingPacket {
    Messages(Vec<Bytes>),
    DisconnectReason(DisconnectReason),
}

struct Seat {
    outbox: mpsc::Sender<OutgoingPacket>,
    /// Only the last of a tick is sent.
    notice: Option<Bytes>,
    /// From the game's rules.
    reports: Vec<Bytes>,
}

pub struct Ticker {
    host: Host,
    storage: Option<Storage>,
    /// How many faults have been logged since the count was last reset.
    faults: usize,
    ids: FxHashMap<Link, Id>,
    seats: FxHashMap<Id, Seat>,
}

fn notice(text: String) -> Option<Bytes> {
    Some(Report::Notice(text).encode().into())
}

impl Ticker {
    pub fn new(
        world: &World,
        options: &Options,
        game: Box<dyn Game>,
        shared: &Arc<Shared>,
    ) -> Fallible<Self> {
        let mut host = Host::new(world, options.limits(), game)
            .map_err(|error| format!("cannot build the world: {error}"))?;
        let open = |path: &Path| {
            let restore = |file: StateFile| Ok(host.restore(file.read_world()?).map(|()| file)?);
            let file = StateFile::open(path).and_then(restore);
            Storage::start(
                file.map_err(|error| format!("cannot use the state file {}: {error}", path.display()))?,
                shared.clone(),
            )
        };
        let storage = options.state.as_deref().map(open).transpose()?;
        Ok(Self { host, storage, faults: 0, ids: FxHashMap::default(), seats: FxHashMap::default() })
    }

    /// Until it is told to stop.
    pub fn run(
        mut self,
        events: &Receiver<Event>,
        Shared { metrics, .. }: &Shared,
        players: &watch::Sender<usize>,
    ) -> Fallible<()> {
        let pool = loam_core::base::pool::builder().thread_name(|index| format!("loam-{index}")).build()?;
        let mut due = Instant::now();
        for tick in 1_u64.. {
            let start = Instant::now();
            if !events.try_iter().collect::<Vec<_>>().into_iter().all(|event| self.take(event)) {
                break;
            }
            let post = self.host.tick(&pool);
            self.deliver(post);
            self.faults *= usize::from(!tick.is_multiple_of(FAULTS.1));
            players.send_replace(self.host.player_count());
            metrics.players.set(self.host.player_count() as i64);
            metrics.pets.set(self.host.pet_count() as i64);
            metrics.count_tick(start.elapsed());
            due += Duration::from_secs_f64(TICK);
            if due.elapsed() > MAX_LAG {
                warn!(
                    seconds = due.elapsed().as_secs_f32(),
                    "the server cannot keep up, and has skipped ticks"
                );
                due = Instant::now();
            }
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
        }
        self.seats.keys().for_each(|&id| self.host.leave(id));
        self.storage.map_or(Ok(()), |it| (it.add(self.host.last_changes()), it.close()).1)
    }

    fn seat(
        &mut self,
        Newcomer { link, identity, name, outbox }: Newcomer,
        stored: Result<Option<Box<SavedCharacter>>, ()>,
    ) {
        // It may have gone while its character was being read.
        if outbox.is_closed() {
            return;
        }
        match stored
            .map_err(|()| DisconnectReason::NoCharacter)
            .and_then(|it| self.host.join(identity, &name, it.map(|it| *it)))
        {
            Ok(admission) => {
                info!(id = admission.id, name = ?admission.name, "joined");
                let former = admission.replaced.and_then(|id| self.seats.remove(&id));
                former.inspect(|seat| {
                    _ = seat.outbox.try_send(OutgoingPacket::DisconnectReason(DisconnectReason::Replaced))
                });
                self.ids.insert(link, admission.id);
                self.seats.insert(admission.id, Seat { outbox, notice: None, reports: Vec::new() });
            }
            Err(reason) => _ = outbox.try_send(OutgoingPacket::DisconnectReason(reason)),
        }
    }

    /// Says whether to go on.
    fn take(&mut self, event: Event) -> bool {
        match event {
            Event::Joined(newcomer) => match (&self.storage, &newcomer.identity) {
                (Some(storage), Identity::Account(account)) if !self.host.knows(&newcomer.identity) => {
                    storage.look_up(account.clone(), newcomer)
                }
                _ => self.seat(newcomer, Ok(None)),
            },
            Event::Loaded(newcomer, stored) => self.seat(newcomer, stored),
            Event::Asked(link, request) => {
                if let Some(id) = self.ids.get(&link)
                    && let Err(refusal) = self.host.hear(*id, &request)
                    && let Some(seat) = self.seats.get_mut(id)
                {
                    seat.notice = notice(refusal);
                }
            }
            Event::Left(link) => _ = self.ids.remove(&link).map(|id| self.remove(id)),
            Event::Announce(text) => {
                let message = notice(text);
                self.seats.values_mut().for_each(|seat| seat.notice = message.clone());
            }
            Event::Stop => {
                self.seats.values().for_each(|seat| {
                    _ = seat.outbox.try_send(OutgoingPacket::DisconnectReason(DisconnectReason::Closing))
                });
                return false;
            }
        }
        true
    }

    fn remove(&mut self, id: Id) {
        self.host.leave(id);
        self.seats.remove(&id).inspect(|_| info!(id, "left"));
    }

    /// One whose outbox is full loses its seat, and its connection finds that out by itself.
    fn deliver(&mut self, Post { roster, arrivals, packets, reports, faults, changes }: Post) {
        if let Some(storage) = &self.storage {
            storage.add(changes);
        }
        faults.iter().take(FAULTS.0.saturating_sub(self.faults)).for_each(|fault| warn!("{fault}"));
        self.faults += faults.len();
        reports
            .into_iter()
            .for_each(|(id, report)| _ = self.seats.get_mut(&id).map(|it| it.reports.push(report.into())));
        let [roster, arrivals] = [roster, arrivals].map(|it| it.map(Bytes::from));
        for packet in packets {
            let Some(seat) = self.seats.get_mut(&packet.to) else { continue };
            let shared = if packet.welcome.is_some() { &roster } else { &arrivals };
            let messages = packet
                .welcome
                .map(Bytes::from)
                .into_iter()
                .chain(shared.iter().cloned())
                .chain(packet.catalog.map(Bytes::from_owner))
                .chain(packet.news.map(Bytes::from))
                .chain([packet.snapshot.into()]);
            let messages = messages.chain(seat.reports.drain(..)).chain(seat.notice.take()).collect();
            if seat.outbox.try_send(OutgoingPacket::Messages(messages)).is_err() {
                self.remove(packet.to);
            }
        }
    }
}
