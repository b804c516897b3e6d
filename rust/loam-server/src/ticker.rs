//! The thread that owns the host. It reads each player's socket, ticks, and writes to each without waiting.

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use loam_core::net::game::{Game, SavedCharacter};
use loam_core::net::{
    Admission, ClientPacket, DisconnectReason, Host, Id, Identity, Post, Report, Request, TICK, World,
};
use parking_lot::Mutex;
use rayon::ThreadPool;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tokio::sync::{oneshot, watch};
use tracing::{info, warn};

use crate::metrics::Metrics;
use crate::options::Options;
use crate::socket::{Ending, Socket};
use crate::state_file::StateFile;
use crate::storage::Storage;
use crate::{Fallible, Shared};

/// Ticks that are later than this are given up, and not caught up with.
const MAX_LAG: Duration = Duration::from_secs(1);

/// At most this many of the game's faults are logged in this many ticks, since a player may be able to cause one at will.
const FAULTS: (usize, u64) = (100, 1200);

/// The default of `--batch-above`. A packet costs the system more than a player's tick costs the simulation.
const UNBATCHED_PLAYERS_A_CORE: usize = 1250;

/// Sockets that one thread takes at a time.
const BATCH: usize = 64;

/// A socket, and the way to hand it back to its connection, with why.
pub struct Link {
    pub socket: Box<Socket>,
    pub done: oneshot::Sender<(Box<Socket>, Ending)>,
}

pub struct Newcomer {
    pub link: Link,
    pub identity: Identity,
    pub name: String,
}

pub enum Event {
    Joined(Newcomer),
    /// With its account's character, if it has one, unless that cannot be read.
    Loaded(Newcomer, Result<Option<Box<SavedCharacter>>, ()>),
    Announce(String),
    Stop,
}

struct Seat {
    id: Id,
    link: Link,
    requests: Vec<Request>,
    /// Only the last of a tick is sent.
    notice: Option<String>,
    ending: Option<Ending>,
    /// Whether it had sent inputs on the last tick.
    was_heard: bool,
    /// As it has been told.
    is_batching: bool,
}

pub struct Ticker {
    host: Host,
    storage: Option<Storage>,
    /// How many faults have been logged since the count was last reset.
    faults: usize,
    tick: u64,
    batch_above: usize,
    is_batching: bool,
    /// Each is written to by the thread that has made its packet.
    seats: Vec<Mutex<Seat>>,
    /// Each one's place among those.
    places: FxHashMap<Id, usize>,
}

impl Link {
    fn close(self, ending: Ending) {
        _ = self.done.send((self.socket, ending));
    }
}

impl Seat {
    fn read(&mut self, now: Instant) -> Result<(), Ending> {
        self.link.socket.begin_turn(now);
        while let Some(bytes) = self.link.socket.next()? {
            self.requests.push(Request::decode(&bytes)?);
        }
        self.was_heard = self.requests.iter().any(|it| matches!(it, Request::Inputs(_)));
        Ok(())
    }

    fn write(&mut self, packet: &ClientPacket, is_batching: bool, tick: u64) {
        let notice = self.notice.take().map(Report::Notice);
        let pace = (std::mem::replace(&mut self.is_batching, is_batching) != is_batching)
            .then_some(Report::Batching(is_batching));
        let wire = self.link.socket.wire();
        packet.messages().for_each(|it| wire.add_message(it));
        notice.iter().chain(&pace).for_each(|it| wire.add_message(&it.encode()));
        if !is_batching || (tick + self.id).is_multiple_of(2) {
            self.ending = self.link.socket.end_turn().err();
        }
    }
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
        let batch_above = options
            .batch_above
            .unwrap_or(UNBATCHED_PLAYERS_A_CORE * std::thread::available_parallelism()?.get());
        Ok(Self {
            host,
            storage,
            faults: 0,
            tick: 0,
            batch_above,
            is_batching: false,
            seats: Vec::new(),
            places: FxHashMap::default(),
        })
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
        loop {
            self.tick += 1;
            let start = Instant::now();
            if !events.try_iter().collect::<Vec<_>>().into_iter().all(|event| self.take(event)) {
                break;
            }
            self.listen(&pool, start, metrics);
            self.advance(&pool);
            self.faults *= usize::from(!self.tick.is_multiple_of(FAULTS.1));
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
        self.seats.iter_mut().for_each(|it| it.get_mut().ending = Some(Some(DisconnectReason::Closing)));
        self.remove_the_ended();
        self.storage.map_or(Ok(()), |it| (it.add(self.host.last_changes()), it.close()).1)
    }

    fn seat_of(&mut self, id: Id) -> Option<&mut Seat> {
        Some(self.seats.get_mut(*self.places.get(&id)?)?.get_mut())
    }

    fn admit(
        &mut self,
        Newcomer { link, identity, name }: Newcomer,
        stored: Result<Option<Box<SavedCharacter>>, ()>,
    ) {
        match stored
            .map_err(|()| DisconnectReason::NoCharacter)
            .and_then(|it| self.host.join(identity, &name, it.map(|it| *it)))
        {
            Ok(Admission { id, name, replaced }) => {
                info!(id, ?name, "joined");
                replaced
                    .and_then(|it| self.seat_of(it))
                    .into_iter()
                    .for_each(|it| it.ending = Some(Some(DisconnectReason::Replaced)));
                self.places.insert(id, self.seats.len());
                self.seats.push(Mutex::new(Seat {
                    id,
                    link,
                    requests: Vec::new(),

                    was_heard: false,
                    notice: None,
                    ending: None,
                    is_batching: false,
                }));
            }
            Err(reason) => link.close(Some(reason)),
        }
    }

    /// Says whether to go on.
    fn take(&mut self, event: Event) -> bool {
        match event {
            Event::Joined(newcomer) => match (&self.storage, &newcomer.identity) {
                (Some(storage), Identity::Account(account)) if !self.host.knows(&newcomer.identity) => {
                    storage.look_up(account.clone(), newcomer)
                }
                _ => self.admit(newcomer, Ok(None)),
            },
            Event::Loaded(newcomer, stored) => self.admit(newcomer, stored),
            Event::Announce(text) => {
                self.seats.iter_mut().for_each(|seat| seat.get_mut().notice = Some(text.clone()))
            }
            Event::Stop => return false,
        }
        true
    }

    fn listen(&mut self, pool: &ThreadPool, now: Instant, metrics: &Metrics) {
        let read = |seat: &mut Seat| {
            // A batch of inputs lasts for two ticks, and an empty read costs a system call.
            if std::mem::take(&mut seat.was_heard) && seat.is_batching {
                return [0; 2];
            }
            seat.ending = seat.ending.or_else(|| seat.read(now).err());
            let wire = seat.link.socket.wire();
            [&mut wire.sent, &mut wire.received].map(std::mem::take)
        };
        let seats = self.seats.par_iter_mut().with_min_len(BATCH).with_max_len(2 * BATCH).map(Mutex::get_mut);
        let [sent, received] =
            pool.install(|| seats.map(read).reduce(|| [0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]));
        metrics.sent_bytes.inc_by(sent as u64);
        metrics.received_bytes.inc_by(received as u64);
        for Seat { id, requests, notice, .. } in self.seats.iter_mut().map(Mutex::get_mut) {
            requests
                .drain(..)
                .filter_map(|it| self.host.hear(*id, &it).err())
                .for_each(|refusal| *notice = Some(refusal));
        }
        self.remove_the_ended();
    }

    fn remove_the_ended(&mut self) {
        for place in (0..self.seats.len()).rev() {
            let Some(ending) = self.seats[place].get_mut().ending else { continue };
            let Seat { id, link, .. } = self.seats.swap_remove(place).into_inner();
            self.places.remove(&id);
            self.places.extend(self.seats.get_mut(place).map(|moved| (moved.get_mut().id, place)));
            self.host.leave(id);
            link.close(ending);
            info!(id, "left");
        }
    }

    fn advance(&mut self, pool: &ThreadPool) {
        // It ends a little below where it began, so that one player's coming and going does not switch it.
        self.is_batching =
            self.seats.len() > self.batch_above - usize::from(self.is_batching) * self.batch_above / 10;
        let send = |packet: ClientPacket| {
            self.seats[*self.places.get(&packet.to)?].lock().write(&packet, self.is_batching, self.tick);
            None
        };
        let Post { faults, changes, .. } = self.host.tick_and_send(pool, send);
        if let Some(storage) = &self.storage {
            storage.add(changes);
        }
        faults.iter().take(FAULTS.0.saturating_sub(self.faults)).for_each(|fault| warn!("{fault}"));
        self.faults += faults.len();
    }
}
