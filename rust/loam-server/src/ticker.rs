//! The thread that owns the host. It takes what the connections have heard, ticks, and hands each its messages without waiting.

use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use hyper::body::Bytes;
use loam_core::net::{DisconnectReason, Host, Id, Identity, Post, Report, Request, TICK};
use rustc_hash::FxHashMap;
use tokio::sync::{mpsc, watch};
use tracing::{info, warn};

use crate::Fallible;
use crate::metrics::Metrics;

/// Ticks that are later than this are given up, and not caught up with.
const MAX_LAG: Duration = Duration::from_secs(1);

/// A connection's number.
pub type Link = u64;

pub enum Event {
    Joined { link: Link, identity: Identity, name: String, outbox: mpsc::Sender<OutgoingPacket> },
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
}

struct Ticker {
    host: Host,
    ids: FxHashMap<Link, Id>,
    seats: FxHashMap<Id, Seat>,
}

/// Until it is told to stop.
pub fn run(
    host: Host,
    events: &Receiver<Event>,
    metrics: &Metrics,
    players: &watch::Sender<usize>,
) -> Fallible<()> {
    let pool = loam_core::base::pool::builder().thread_name(|index| format!("loam-{index}")).build()?;
    let mut ticker = Ticker { host, ids: FxHashMap::default(), seats: FxHashMap::default() };
    let mut due = Instant::now();
    loop {
        let start = Instant::now();
        for event in events.try_iter().collect::<Vec<_>>() {
            if !ticker.take(event) {
                return Ok(());
            }
        }
        let post = ticker.host.tick(&pool);
        ticker.deliver(post);
        players.send_replace(ticker.host.player_count());
        metrics.players.set(ticker.host.player_count() as i64);
        metrics.pets.set(ticker.host.pet_count() as i64);
        metrics.count_tick(start.elapsed());
        due += Duration::from_secs_f64(TICK);
        if due.elapsed() > MAX_LAG {
            warn!(seconds = due.elapsed().as_secs_f32(), "the server cannot keep up, and has skipped ticks");
            due = Instant::now();
        }
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
    }
}

fn notice(text: String) -> Option<Bytes> {
    Some(Report::Notice(text).encode().into())
}

impl Ticker {
    /// Says whether to go on.
    fn take(&mut self, event: Event) -> bool {
        match event {
            Event::Joined { link, identity, name, outbox } => match self.host.join(identity, &name) {
                Ok(admission) => {
                    info!(id = admission.id, name = ?admission.name, "joined");
                    let former = admission.replaced.and_then(|id| self.seats.remove(&id));
                    former.inspect(|seat| {
                        _ = seat.outbox.try_send(OutgoingPacket::DisconnectReason(DisconnectReason::Replaced))
                    });
                    self.ids.insert(link, admission.id);
                    self.seats.insert(admission.id, Seat { outbox, notice: None });
                }
                Err(disconnect_reason) => {
                    _ = outbox.try_send(OutgoingPacket::DisconnectReason(disconnect_reason))
                }
            },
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
    fn deliver(&mut self, Post { roster, arrivals, packets, .. }: Post) {
        let [roster, arrivals] = [roster, arrivals].map(|it| it.map(Bytes::from));
        for packet in packets {
            let Some(seat) = self.seats.get_mut(&packet.to) else { continue };
            let shared = if packet.welcome.is_some() { &roster } else { &arrivals };
            let messages = packet
                .welcome
                .map(Bytes::from)
                .into_iter()
                .chain(shared.iter().cloned())
                .chain(packet.news.map(Bytes::from))
                .chain([packet.snapshot.into()]);
            let messages = messages.chain(seat.notice.take()).collect();
            if seat.outbox.try_send(OutgoingPacket::Messages(messages)).is_err() {
                self.remove(packet.to);
            }
        }
    }
}
