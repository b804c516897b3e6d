use std::collections::VecDeque;

use godot::classes::multiplayer_peer::{ConnectionStatus, TransferMode};
use godot::classes::{IMultiplayerPeerExtension, MultiplayerPeerExtension};
use godot::global::Error;
use godot::prelude::*;
use loam_steam::{Delivery, HOST, MAX_PACKET_BYTES, Packet, Star, StarEvent, SteamId};

/// A `MultiplayerPeer` that goes through Steam's relays, so that no player opens a port or shows an address.
///
/// `LoamSteam.lobby_joined` gives you one. Only the members of its lobby can connect, and closing it leaves the lobby.
#[derive(GodotClass)]
#[class(init, tool, base = MultiplayerPeerExtension)]
pub struct LoamSteamPeer {
    star: Option<Star>,
    pub(super) has_been_used: bool,
    events: VecDeque<StarEvent>,
    packets: VecDeque<Packet>,
    target: i32,
    channel: i32,
    #[init(val = TransferMode::RELIABLE)]
    mode: TransferMode,
    base: Base<MultiplayerPeerExtension>,
}

#[godot_api]
impl LoamSteamPeer {
    /// Returns the Steam id of a peer, or 0. The host knows everyone's, and a client its own and the host's.
    #[func]
    fn get_steam_id(&self, peer: i64) -> i64 {
        self.star.as_ref().and_then(|it| it.player_of(peer.try_into().ok()?)).unwrap_or(0) as i64
    }
}

impl LoamSteamPeer {
    pub(super) fn new(is_host: bool, make: impl FnOnce(i32) -> Star) -> Gd<Self> {
        let mut this = Self::new_gd();
        let id = if is_host { HOST } else { this.generate_unique_id() as i32 };
        this.bind_mut().star = Some(make(id));
        this
    }

    pub(super) fn lobby(&self) -> SteamId {
        self.star.as_ref().map_or(0, Star::lobby)
    }

    pub(super) fn consider(&mut self, connection: u32, player: SteamId) -> bool {
        self.star.as_mut().is_some_and(|it| it.consider(connection, player))
    }
}

#[godot_api]
impl IMultiplayerPeerExtension for LoamSteamPeer {
    fn poll(&mut self) {
        self.has_been_used = true;
        self.events.extend(self.star.iter_mut().flat_map(Star::poll));
        // Godot drops the packets of a peer that has gone, so its last ones get a frame to be read.
        while let Some(event) = self
            .events
            .pop_front_if(|it| self.packets.is_empty() || !matches!(it, StarEvent::Disconnected(_)))
        {
            match event {
                StarEvent::Received(packet) => self.packets.push_back(packet),
                StarEvent::Connected(peer) => {
                    _ = self.base_mut().emit_signal("peer_connected", vslice![peer])
                }
                StarEvent::Disconnected(peer) => {
                    _ = self.base_mut().emit_signal("peer_disconnected", vslice![peer])
                }
            }
        }
        if self.events.is_empty() {
            self.star.take_if(|it| it.is_over());
        }
    }

    fn close(&mut self) {
        (self.star, self.events, self.packets) = Default::default();
    }

    fn disconnect_peer(&mut self, peer: i32, force: bool) {
        self.star.iter_mut().for_each(|it| it.disconnect(peer, force));
    }

    fn put_packet_script(&mut self, bytes: PackedByteArray) -> Error {
        let (most, channel) = (self.get_max_packet_size() as usize, u8::try_from(self.channel));
        let delivery = Delivery::ALL.get(self.mode.ord() as usize).copied().unwrap_or(Delivery::Reliable);
        match (&mut self.star, channel) {
            (None, _) => Error::ERR_UNCONFIGURED,
            (Some(star), Ok(channel)) if bytes.len() <= most => {
                star.send(self.target, channel, delivery, bytes.as_slice());
                Error::OK
            }
            _ => {
                godot_error!(
                    "LoamSteamPeer: a packet has at most {most} bytes and a channel from 0 to 255, not {} and {}.",
                    bytes.len(),
                    self.channel
                );
                Error::ERR_INVALID_PARAMETER
            }
        }
    }

    fn get_packet_script(&mut self) -> PackedByteArray {
        self.packets.pop_front().map(|it| it.bytes.into()).unwrap_or_default()
    }

    fn get_available_packet_count(&self) -> i32 {
        self.packets.len() as i32
    }

    fn get_max_packet_size(&self) -> i32 {
        MAX_PACKET_BYTES[usize::from(!self.is_server())] as i32
    }

    fn get_packet_channel(&self) -> i32 {
        self.packets.front().map_or(0, |it| it.channel.into())
    }

    fn get_packet_mode(&self) -> TransferMode {
        self.packets.front().map_or(TransferMode::RELIABLE, |it| TransferMode::from_ord(it.delivery as i32))
    }

    fn get_packet_peer(&self) -> i32 {
        self.packets.front().map_or(0, |it| it.peer)
    }

    fn set_transfer_channel(&mut self, channel: i32) {
        self.channel = channel;
    }

    fn get_transfer_channel(&self) -> i32 {
        self.channel
    }

    fn set_transfer_mode(&mut self, mode: TransferMode) {
        self.mode = mode;
    }

    fn get_transfer_mode(&self) -> TransferMode {
        self.mode
    }

    fn set_target_peer(&mut self, peer: i32) {
        self.target = peer;
    }

    fn is_server(&self) -> bool {
        self.get_unique_id() == HOST
    }

    fn is_server_relay_supported(&self) -> bool {
        true
    }

    fn get_unique_id(&self) -> i32 {
        self.star.as_ref().map_or(0, Star::own_peer)
    }

    fn set_refuse_new_connections(&mut self, refuses: bool) {
        self.star.iter_mut().for_each(|it| it.refuses_newcomers = refuses);
    }

    fn is_refusing_new_connections(&self) -> bool {
        self.star.as_ref().is_some_and(|it| it.refuses_newcomers)
    }

    fn get_connection_status(&self) -> ConnectionStatus {
        match &self.star {
            Some(star) if star.is_connected() || !self.events.is_empty() => ConnectionStatus::CONNECTED,
            Some(star) if !star.is_over() => ConnectionStatus::CONNECTING,
            _ => ConnectionStatus::DISCONNECTED,
        }
    }
}
