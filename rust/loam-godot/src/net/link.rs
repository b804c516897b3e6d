//! A WebSocket to one server, which is opened again whenever it is lost.

use std::net::IpAddr;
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

/// After a sleep, a game may reconnect before it has refreshed its token. These tries take about half a minute.
const EXPIRED_TRIES: u8 = 7;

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
    /// How many more times an expired token is no final refusal. Joining grants them.
    expired_tries: u8,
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
            expired_tries: 0,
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

    /// Whether others could read what it sends.
    fn is_exposed(&self) -> bool {
        let url = self.url.to_string();
        let Some(authority) = url.strip_prefix("ws://").and_then(|it| it.split('/').next()) else {
            return false;
        };
        let host =
            authority.rsplit_once(':').filter(|it| it.1.parse::<u16>().is_ok()).map_or(authority, |it| it.0);
        host != "localhost"
            && !host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|it| it.is_loopback())
    }

    pub fn poll(&mut self, token: &GString, allows_unencrypted_token: bool) -> Vec<Heard> {
        if !self.has_greeted && !token.is_empty() && !allows_unencrypted_token && self.is_exposed() {
            return vec![Heard::Refused("A sign-in token is sent only to a wss:// address.".into())];
        }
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
            (self.deadline, self.backoff, self.expired_tries) = (now + PATIENCE, BACKOFF[0], EXPIRED_TRIES);
        }
        let is_closed = peer.get_ready_state() == State::CLOSED;
        let may_renew = is_closed
            && self.expired_tries > 0
            && peer.get_close_reason().to_string() == DisconnectReason::EXPIRED.to_string();
        self.expired_tries -= u8::from(may_renew);
        if is_closed && !may_renew && peer.get_close_code() == i32::from(DisconnectReason::REFUSED) {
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
