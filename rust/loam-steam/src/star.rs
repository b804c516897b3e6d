//! A host and its clients, with Godot's peer ids and ways of delivery. Only the members of the lobby are let in.
//!
//! A message is a byte for its kind, one for its channel, two for its sequence number, and then its data. A client's first has the id that it
//! wants, and the host's first gives that back.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;
use std::time::{Duration, Instant};

use crate::sockets::ConnectionState;
use crate::{Steam, SteamId};

pub const HOST: i32 = 1;

/// From the host, and to it.
pub const MAX_PACKET_BYTES: [usize; 2] = [64 << 20, 4 << 20];

/// A longer packet goes in pieces, reliably. Steam's buffer holds 512 KiB.
const PIECE_BYTES: usize = 64 << 10;

/// A connection that is further behind than this is closed.
const MAX_WAITING_BYTES: usize = 128 << 20;

/// Of one connection in one poll. The rest wait in Steam's buffer, which is bounded.
const MAX_MESSAGES: usize = 4096;

/// For a newcomer to be in the lobby, and to say who it is.
const PATIENCE: Duration = Duration::from_secs(20);

/// The kinds of message, besides the ways of delivery.
const PIECE: u8 = 3;
const GREETING: u8 = 4;

/// In the order of Godot's transfer modes.
#[derive(Clone, Copy, PartialEq)]
pub enum Delivery {
    Unreliable,
    Ordered,
    Reliable,
}

impl Delivery {
    pub const ALL: [Self; 3] = [Self::Unreliable, Self::Ordered, Self::Reliable];
}

pub struct Packet {
    pub peer: i32,
    pub channel: u8,
    pub delivery: Delivery,
    pub bytes: Vec<u8>,
}

pub enum StarEvent {
    Connected(i32),
    Received(Packet),
    Disconnected(i32),
}

struct Link {
    player: SteamId,
    /// Once it has greeted.
    peer: Option<i32>,
    began: Instant,
    is_accepted: bool,
    is_doomed: bool,
    /// Reliable messages for which Steam had no room, and their bytes.
    waiting: (VecDeque<Vec<u8>>, usize),
    pieces: Vec<u8>,
    /// By channel, the last ordered message sent and the last heard.
    sequences: BTreeMap<u8, [u16; 2]>,
}

pub struct Star {
    steam: Rc<Steam>,
    lobby: SteamId,
    own_peer: i32,
    links: BTreeMap<u32, Link>,
    pub refuses_newcomers: bool,
}

impl Link {
    fn new(player: SteamId, is_accepted: bool) -> Self {
        let (waiting, pieces, sequences) = Default::default();
        Self {
            player,
            peer: None,
            began: Instant::now(),
            is_accepted,
            is_doomed: false,
            waiting,
            pieces,
            sequences,
        }
    }

    fn queue(&mut self, kind: u8, channel: u8, data: &[u8]) {
        self.waiting.0.push_back([&[kind, channel, 0, 0], data].concat());
        self.waiting.1 += 4 + data.len();
        self.is_doomed |= self.waiting.1 > MAX_WAITING_BYTES;
    }

    fn flush(&mut self, steam: &Steam, connection: u32) {
        while let Some(sent) = self.waiting.0.pop_front_if(|it| steam.send(connection, it, true)) {
            self.waiting.1 -= sent.len();
        }
    }

    /// The error is for a message that no sound peer sends.
    fn read(&mut self, peer: i32, message: &[u8], most: usize) -> Result<Option<Packet>, ()> {
        let (&[kind, channel, low, high], data) = message.split_first_chunk().ok_or(())?;
        let delivery = *Delivery::ALL.get(usize::from(if kind == PIECE { 2 } else { kind })).ok_or(())?;
        let bytes = match delivery {
            Delivery::Reliable if self.pieces.len() + data.len() > most => return Err(()),
            Delivery::Reliable => {
                self.pieces.extend(data);
                (kind != PIECE).then(|| std::mem::take(&mut self.pieces))
            }
            Delivery::Ordered => {
                let (last, number) =
                    (&mut self.sequences.entry(channel).or_default()[1], u16::from_le_bytes([low, high]));
                (number.wrapping_sub(*last) as i16 > 0).then(|| (*last = number, data.to_vec()).1)
            }
            Delivery::Unreliable => Some(data.to_vec()),
        };
        Ok(bytes.map(|bytes| Packet { peer, channel, delivery, bytes }))
    }
}

impl Star {
    /// The player is in the lobby, and leaves it when this is dropped. `own_peer` is [`HOST`] for the one who made it.
    pub fn new(steam: Rc<Steam>, lobby: SteamId, own_peer: i32) -> Self {
        let mut links = BTreeMap::new();
        if own_peer == HOST {
            steam.listen();
        } else {
            let mut link = Link::new(steam.owner_of(lobby), true);
            link.queue(GREETING, 0, &own_peer.to_le_bytes());
            links.insert(steam.connect(link.player), link);
        }
        Self { steam, lobby, own_peer, links, refuses_newcomers: false }
    }

    pub fn lobby(&self) -> SteamId {
        self.lobby
    }

    pub fn own_peer(&self) -> i32 {
        self.own_peer
    }

    /// Whether it is a client whose host has gone.
    pub fn is_over(&self) -> bool {
        self.own_peer != HOST && self.links.is_empty()
    }

    pub fn is_connected(&self) -> bool {
        self.own_peer == HOST || self.links.values().any(|it| it.peer.is_some())
    }

    /// A client knows only its host's, and its own.
    pub fn player_of(&self, peer: i32) -> Option<SteamId> {
        (peer == self.own_peer)
            .then(|| self.steam.own_id())
            .or_else(|| self.links.values().find(|it| it.peer == Some(peer)).map(|it| it.player))
    }

    /// For a player who asks to connect. Returns false if the connection is to be closed.
    pub fn consider(&mut self, connection: u32, player: SteamId) -> bool {
        let is_crowding = self.links.values().filter(|it| it.player == player).count() > 1;
        if self.own_peer == HOST && !self.refuses_newcomers && !is_crowding {
            self.links.entry(connection).or_insert_with(|| Link::new(player, false));
        }
        self.links.contains_key(&connection)
    }

    /// `target` is a peer, 0 for all, or minus a peer for all but that one.
    pub fn send(&mut self, target: i32, channel: u8, delivery: Delivery, bytes: &[u8]) {
        let is_meant = |peer: i32| if target > 0 { peer == target } else { peer != target.saturating_neg() };
        for (&connection, link) in self.links.iter_mut().filter(|it| it.1.peer.is_some_and(is_meant)) {
            if delivery == Delivery::Reliable || bytes.len() > PIECE_BYTES {
                let (first, last) = bytes.split_at(bytes.len().saturating_sub(1) / PIECE_BYTES * PIECE_BYTES);
                first.chunks(PIECE_BYTES).for_each(|piece| link.queue(PIECE, channel, piece));
                link.queue(Delivery::Reliable as u8, channel, last);
                link.flush(&self.steam, connection);
            } else {
                let number = &mut link.sequences.entry(channel).or_default()[0];
                *number = number.wrapping_add((delivery == Delivery::Ordered).into());
                self.steam.send(
                    connection,
                    &[&[delivery as u8, channel], &number.to_le_bytes(), bytes].concat(),
                    false,
                );
            }
        }
    }

    /// The next poll tells of it, unless `is_silent`.
    pub fn disconnect(&mut self, peer: i32, is_silent: bool) {
        for link in self.links.values_mut().filter(|it| it.peer == Some(peer)) {
            (link.is_doomed, link.peer) = (true, link.peer.filter(|_| !is_silent));
        }
    }

    pub fn poll(&mut self) -> Vec<StarEvent> {
        let mut events = Vec::new();
        for connection in self.links.keys().copied().collect::<Vec<_>>() {
            let mut link = self.links.remove(&connection).expect("it was just listed");
            if self.serve(connection, &mut link, &mut events).is_ok() {
                self.links.insert(connection, link);
            } else {
                self.steam.close(connection);
                events.extend(link.peer.map(StarEvent::Disconnected));
            }
        }
        events
    }

    /// The error ends the connection.
    fn serve(&self, connection: u32, link: &mut Link, events: &mut Vec<StarEvent>) -> Result<(), ()> {
        let (steam, is_host) = (&self.steam, self.own_peer == HOST);
        // The host may hear of a connection before it hears that its maker has joined.
        if !link.is_accepted && steam.members_of(self.lobby).contains(&link.player) {
            link.is_accepted = true;
            steam.accept(connection);
        }
        let state = steam.state_of(connection).0;
        let is_heard = link.is_accepted && !link.is_doomed;
        for message in std::iter::from_fn(|| is_heard.then(|| steam.receive(connection))?).take(MAX_MESSAGES)
        {
            if let Some(peer) = link.peer {
                events.extend(
                    link.read(peer, &message, MAX_PACKET_BYTES[usize::from(is_host)])?
                        .map(StarEvent::Received),
                );
                continue;
            }
            // An unreliable message can overtake the greeting.
            if message.first().is_some_and(|&kind| kind < Delivery::Reliable as u8) {
                continue;
            }
            let [GREETING, _, _, _, a, b, c, d] = message[..] else { return Err(()) };
            let peer = i32::from_le_bytes([a, b, c, d]);
            if is_host {
                (peer > HOST && self.player_of(peer).is_none()).then_some(()).ok_or(())?;
                link.queue(GREETING, 0, &peer.to_le_bytes());
            }
            events.push(StarEvent::Connected(*link.peer.insert(if is_host { peer } else { HOST })));
        }
        if state == ConnectionState::Open {
            link.flush(steam, connection);
        }
        let is_late = link.peer.is_none() && link.began.elapsed() > PATIENCE;
        if state == ConnectionState::Closed || link.is_doomed || is_late { Err(()) } else { Ok(()) }
    }
}

impl Drop for Star {
    fn drop(&mut self) {
        self.links.keys().for_each(|&connection| self.steam.close(connection));
        self.steam.leave_lobby(self.lobby);
    }
}
