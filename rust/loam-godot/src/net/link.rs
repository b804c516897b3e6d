//! A WebSocket to one server, which is opened again whenever it is lost.

use std::time::Instant;

use godot::classes::web_socket_peer::State;
use godot::classes::{TlsOptions, WebSocketPeer};
use godot::global::Error;
use godot::prelude::*;
use loam_core::net::{DisconnectReason, Hello, Report};

/// A server that says nothing for this many seconds is lost.
const PATIENCE: f64 = 10.0;

/// The seconds before trying again, which double from the first to the second.
const BACKOFF: [f64; 2] = [0.5, 8.0];

/// Room for the node list of the fullest server.
const INBOUND_BYTES: i32 = 4 << 20;

pub const UNREADABLE: &str = "The server sent something that this game cannot read.";

pub enum Heard {
    Report(Report),
    /// It will try again.
    Lost(String),
    Refused(String),
}

pub struct Link {
    url: GString,
    tls: Option<Gd<TlsOptions>>,
    guest_key: [u8; 16],
    /// `None` between tries.
    peer: Option<Gd<WebSocketPeer>>,
    has_greeted: bool,
    /// When it gives up on the peer, or makes the next.
    deadline: f64,
    backoff: f64,
    began: Instant,
}

impl Link {
    pub fn open(url: GString, tls: Option<Gd<TlsOptions>>, guest_key: [u8; 16]) -> Result<Self, Error> {
        let began = Instant::now();
        let mut link = Self {
            url,
            tls,
            guest_key,
            peer: None,
            has_greeted: false,
            deadline: 0.0,
            backoff: BACKOFF[0],
            began,
        };
        match link.open_socket() {
            Error::ERR_INVALID_PARAMETER => Err(Error::ERR_INVALID_PARAMETER),
            // Anything else shows as a lost connection.
            _ => Ok(link),
        }
    }

    /// In real seconds.
    pub fn now(&self) -> f64 {
        self.began.elapsed().as_secs_f64()
    }

    fn open_socket(&mut self) -> Error {
        (self.has_greeted, self.deadline) = (false, self.now() + PATIENCE);
        let peer = self.peer.insert(WebSocketPeer::new_gd());
        peer.set_inbound_buffer_size(INBOUND_BYTES);
        peer.connect_to_url_ex(&self.url).tls_client_options(self.tls.as_ref()).done()
    }

    pub fn send(&mut self, bytes: &[u8]) {
        if let Some(peer) = self.peer.as_mut().filter(|peer| peer.get_ready_state() == State::OPEN) {
            peer.send(&bytes.into());
        }
    }

    pub fn poll(&mut self, token: &GString) -> Vec<Heard> {
        let (mut heard, now) = (Vec::new(), self.now());
        let Some(mut peer) = self.peer.clone() else {
            (now >= self.deadline).then(|| self.open_socket());
            return heard;
        };
        peer.poll();
        if peer.get_ready_state() == State::OPEN && !std::mem::replace(&mut self.has_greeted, true) {
            self.send(&Hello { guest_key: self.guest_key, token: token.to_string().trim().into() }.encode());
        }
        for _ in 0..peer.get_available_packet_count() {
            let unreadable = || Heard::Refused(UNREADABLE.into());
            heard.push(Report::decode(peer.get_packet().as_slice()).map_or_else(unreadable, Heard::Report));
            (self.deadline, self.backoff) = (now + PATIENCE, BACKOFF[0]);
        }
        let is_closed = peer.get_ready_state() == State::CLOSED;
        if is_closed && peer.get_close_code() == i32::from(DisconnectReason::REFUSED) {
            heard.push(Heard::Refused(peer.get_close_reason().to_string()));
        } else if is_closed || now > self.deadline {
            heard.push(Heard::Lost(match peer.get_close_reason() {
                reason if !reason.is_empty() => reason.to_string(),
                _ if self.has_greeted => "The connection to the server was lost.".into(),
                _ => "The server cannot be reached.".into(),
            }));
            // Not all at once, when a full server comes back.
            (self.peer, self.deadline) =
                (None, now + self.backoff * (0.5 + f64::from(self.guest_key[0]) / 255.0));
            self.backoff = (2.0 * self.backoff).min(BACKOFF[1]);
        }
        heard
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        if let Some(peer) = self.peer.as_mut().filter(|peer| peer.get_ready_state() == State::OPEN) {
            peer.close();
            peer.poll();
        }
    }
}
