//! The transport: two RPCs of a hidden node at the root, which every peer has. So it works over any `MultiplayerPeer`, beside the
//! game's own RPCs, and between levels.

use std::collections::{BTreeMap, VecDeque};

use godot::classes::multiplayer_api::RpcMode;
use godot::classes::multiplayer_peer::{ConnectionStatus, TransferMode};
use godot::classes::node::InternalMode;
use godot::classes::{MultiplayerApi, MultiplayerPeer};
use godot::prelude::*;
use loam_core::base::hash;

use crate::support::convert::alive;
use crate::support::runtime;

/// An unreliable message goes in pieces of this many bytes, which fit into one packet.
const PIECE_BYTES: usize = 1200;

/// Between two ticks, a client may send this many messages and bytes. That covers a host that has stalled for half a minute.
const MAX_MESSAGES: usize = 2000;
const MAX_BYTES: usize = 2 << 20;

/// A reliable message that is lost comes this much later than a round trip, in seconds.
const RESEND_SECONDS: f64 = 0.05;

pub const HOST: i32 = 1;

/// For testing.
#[derive(Clone, Copy, Default)]
pub struct Conditions {
    pub delay: f64,
    pub loss: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Statistics {
    pub bytes_sent: usize,
    pub bytes_received: usize,
    pub corrections: usize,
    pub largest_correction: f32,
    /// The first three, over the last whole second.
    pub rates: [usize; 3],
    counted: [usize; 3],
}

/// What one peer has sent since the last tick. Each message has the number of its round.
#[derive(Default)]
pub struct Mail {
    pub messages: Vec<(u8, Vec<u8>)>,
    pub is_flood: bool,
    count: usize,
    bytes: usize,
}

struct Outgoing {
    due: f64,
    peer: i32,
    is_reliable: bool,
    bytes: Vec<u8>,
}

#[derive(Default)]
struct Link {
    node: Option<Gd<LoamLink>>,
    mail: BTreeMap<i32, Mail>,
    /// For each peer: the serial number of the message that is being put together, its next piece, and its bytes so far.
    pieces: BTreeMap<i32, (u8, u8, Vec<u8>)>,
    outgoing: VecDeque<Outgoing>,
    conditions: Conditions,
    sent: u64,
    now: f64,
    statistics: Statistics,
}

#[derive(GodotClass)]
#[class(no_init, internal, tool, base = Node)]
struct LoamLink {
    base: Base<Node>,
}

#[godot_api]
impl LoamLink {
    /// The round, and the message.
    #[func]
    fn _reliable(&self, bytes: Variant) {
        self.receive(&bytes, |_, bytes| bytes.split_first().map(|(round, rest)| (*round, rest.into())));
    }

    /// The round, the message's serial number, this piece's index, the count of pieces, and the piece.
    #[func]
    fn _unreliable(&self, bytes: Variant) {
        self.receive(&bytes, |(serial, next, whole), bytes| {
            let (&[round, own, index, count], piece) = bytes.split_first_chunk()?;
            if index == 0 {
                (*serial, *next, *whole) = (own, 0, Vec::new());
            }
            ((own, index) == (*serial, *next) && index < count && piece.len() <= PIECE_BYTES)
                .then(|| whole.extend(piece))?;
            *next += 1;
            (*next == count).then(|| (round, std::mem::take(whole)))
        });
    }
}

impl LoamLink {
    fn receive(
        &self,
        bytes: &Variant,
        open: impl FnOnce(&mut (u8, u8, Vec<u8>), &[u8]) -> Option<(u8, Vec<u8>)>,
    ) -> Option<()> {
        let (api, bytes) = (self.base().get_multiplayer()?, bytes.try_to::<PackedByteArray>().ok()?);
        let peer =
            Some(api.clone().get_remote_sender_id()).filter(|&it| it == HOST || api.clone().is_server())?;
        runtime::with(|link: &mut Link| {
            let mail = link.mail.entry(peer).or_default();
            (mail.count, mail.bytes) = (mail.count + 1, mail.bytes + bytes.len());
            mail.is_flood = peer != HOST && (mail.count > MAX_MESSAGES || mail.bytes > MAX_BYTES);
            link.statistics.bytes_received += bytes.len();
            let message =
                (!mail.is_flood).then(|| open(link.pieces.entry(peer).or_default(), bytes.as_slice()))?;
            mail.messages.extend(message);
            Some(())
        })
    }
}

pub fn start(root: &mut Node) {
    let mut node = Gd::from_init_fn(|base| LoamLink { base });
    node.set_name("LoamLink");
    for (method, mode) in [("_reliable", TransferMode::RELIABLE), ("_unreliable", TransferMode::UNRELIABLE)] {
        node.rpc_config(
            method,
            &vdict! { "rpc_mode" => RpcMode::ANY_PEER.ord(), "transfer_mode" => mode.ord() }.to_variant(),
        );
    }
    root.add_child_ex(&node).internal(InternalMode::FRONT).done();
    runtime::with(|link: &mut Link| link.node = Some(node));
}

pub fn multiplayer() -> Option<Gd<MultiplayerApi>> {
    runtime::read(|link: &Link| alive(link.node.as_ref()?))?.get_multiplayer()
}

/// The game's peer, if it has one and that is connected.
pub fn peer() -> Option<Gd<MultiplayerPeer>> {
    let peer = multiplayer()?.get_multiplayer_peer()?;
    (!peer.is_class("OfflineMultiplayerPeer") && peer.get_connection_status() == ConnectionStatus::CONNECTED)
        .then_some(peer)
}

pub fn peers() -> Vec<i32> {
    multiplayer().map(|api| api.get_peers().to_vec()).unwrap_or_default()
}

pub fn take_mail() -> BTreeMap<i32, Mail> {
    runtime::with(|link: &mut Link| std::mem::take(&mut link.mail))
}

pub fn statistics<R>(work: impl FnOnce(&mut Statistics) -> R) -> R {
    runtime::with(|link: &mut Link| work(&mut link.statistics))
}

pub fn set_conditions(conditions: Conditions) {
    runtime::with(|link: &mut Link| link.conditions = conditions);
}

impl Link {
    fn is_lost(&mut self) -> bool {
        self.sent += 1;
        (hash::derive(self.sent, 1) as f64) < self.conditions.loss * u64::MAX as f64
    }
}

pub fn send(peer: i32, round: u8, message: &[u8]) {
    runtime::with(|link: &mut Link| {
        let resend = if link.is_lost() { 2.0 * link.conditions.delay + RESEND_SECONDS } else { 0.0 };
        let before =
            link.outgoing.iter().rfind(|it| it.is_reliable && it.peer == peer).map_or(0.0, |it| it.due);
        let due = (link.now + link.conditions.delay + resend).max(before);
        link.outgoing.push_back(Outgoing {
            due,
            peer,
            is_reliable: true,
            bytes: [&[round], message].concat(),
        });
    });
}

pub fn send_unreliably(peer: i32, round: u8, message: &[u8]) {
    runtime::with(|link: &mut Link| {
        let (serial, count) = (link.sent as u8, message.len().div_ceil(PIECE_BYTES) as u8);
        for (piece, index) in message.chunks(PIECE_BYTES).zip(0..count) {
            let (due, bytes) =
                (link.now + link.conditions.delay, [&[round, serial, index, count], piece].concat());
            if !link.is_lost() {
                link.outgoing.push_back(Outgoing { due, peer, is_reliable: false, bytes });
            }
        }
    });
}

/// At the end of each tick of a shared game.
pub fn flush(delta: f64) {
    let peers = if peer().is_some() { peers() } else { Vec::new() };
    let (node, due) = runtime::with(|link: &mut Link| {
        link.outgoing.retain(|it| peers.contains(&it.peer));
        link.pieces.retain(|peer, _| peers.contains(peer));
        let (due, waiting): (VecDeque<_>, _) =
            link.outgoing.drain(..).partition(|it| it.due <= link.now + delta / 2.0);
        let (second, it) = (link.now.floor(), &mut link.statistics);
        (link.outgoing, link.now) = (waiting, link.now + delta);
        it.bytes_sent += due.iter().map(|it| it.bytes.len()).sum::<usize>();
        if link.now.floor() > second {
            let before =
                std::mem::replace(&mut it.counted, [it.bytes_sent, it.bytes_received, it.corrections]);
            it.rates = std::array::from_fn(|index| it.counted[index] - before[index]);
        }
        (link.node.as_ref().and_then(alive), due)
    });
    for (mut node, it) in std::iter::repeat(node).map_while(|it| it).zip(due) {
        let method = if it.is_reliable { "_reliable" } else { "_unreliable" };
        node.rpc_id(it.peer.into(), method, vslice![PackedByteArray::from(it.bytes)]);
    }
}
