//! Connections between players, through Steam's relays.

use std::ffi::c_int;
use std::ptr::{null, null_mut};

use crate::{Steam, SteamId};

/// Loam's virtual port. Other addons use 0.
const PORT: c_int = 76;

/// The type of an identity that is a Steam id.
const STEAM_ID: i32 = 16;

/// Of a message: send it at once, and see that it arrives.
const NO_NAGLE: c_int = 1;
const RELIABLE: c_int = 8;

/// The result of sending while the connection's buffer is full.
const LIMIT_EXCEEDED: c_int = 25;

#[repr(C, packed)]
pub struct Identity {
    kind: i32,
    size: i32,
    id: SteamId,
    rest: [u8; 120],
}

#[repr(C)]
pub struct ConnectionInfo {
    remote: Identity,
    user_data: i64,
    listener: u32,
    addresses: [u8; 28],
    state: i32,
    rest: [u8; 516],
}

/// Its first fields. Steam allocates it.
#[repr(C)]
pub struct Message {
    data: *const u8,
    size: c_int,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ConnectionState {
    Connecting,
    Open,
    Closed,
}

impl Steam {
    pub(crate) fn listen(&self) {
        self.listener.get_or_init(|| unsafe {
            (self.api.ISteamNetworkingSockets_CreateListenSocketP2P)(self.of.sockets, PORT, 0, null())
        });
    }

    /// The player who is asking to connect by this connection, if it has come to Loam.
    pub fn caller_of(&self, connection: u32) -> Option<SteamId> {
        let (state, player, listener) = self.state_of(connection);
        (state == ConnectionState::Connecting && self.listener.get() == Some(&listener)).then_some(player)
    }

    pub(crate) fn connect(&self, id: SteamId) -> u32 {
        let identity = Identity { kind: STEAM_ID, size: 8, id, rest: [0; _] };
        unsafe { (self.api.ISteamNetworkingSockets_ConnectP2P)(self.of.sockets, &identity, PORT, 0, null()) }
    }

    pub(crate) fn accept(&self, connection: u32) {
        unsafe { (self.api.ISteamNetworkingSockets_AcceptConnection)(self.of.sockets, connection) };
    }

    /// What has been sent still goes.
    pub fn close(&self, connection: u32) {
        unsafe {
            (self.api.ISteamNetworkingSockets_CloseConnection)(self.of.sockets, connection, 0, null(), true)
        };
    }

    /// With the other end's id, which Steam has checked, and the listener that it came to.
    pub(crate) fn state_of(&self, connection: u32) -> (ConnectionState, SteamId, u32) {
        let mut info: ConnectionInfo = unsafe { std::mem::zeroed() };
        unsafe {
            (self.api.ISteamNetworkingSockets_GetConnectionInfo)(self.of.sockets, connection, &mut info)
        };
        let state = match info.state {
            1 | 2 => ConnectionState::Connecting,
            3 => ConnectionState::Open,
            _ => ConnectionState::Closed,
        };
        (state, if info.remote.kind == STEAM_ID { info.remote.id } else { 0 }, info.listener)
    }

    /// False if there is no room for it now.
    pub(crate) fn send(&self, connection: u32, bytes: &[u8], is_reliable: bool) -> bool {
        let (send, flags) = (
            self.api.ISteamNetworkingSockets_SendMessageToConnection,
            if is_reliable { NO_NAGLE | RELIABLE } else { NO_NAGLE },
        );
        unsafe {
            send(self.of.sockets, connection, bytes.as_ptr().cast(), bytes.len() as u32, flags, null_mut())
                != LIMIT_EXCEEDED
        }
    }

    pub(crate) fn receive(&self, connection: u32) -> Option<Vec<u8>> {
        let mut message = null_mut();
        unsafe {
            ((self.api.ISteamNetworkingSockets_ReceiveMessagesOnConnection)(
                self.of.sockets,
                connection,
                &mut message,
                1,
            ) == 1)
                .then(|| {
                    let Message { data, size } = message.read();
                    let bytes = if size > 0 {
                        std::slice::from_raw_parts(data, size as usize).to_vec()
                    } else {
                        Vec::new()
                    };
                    (self.api.SteamNetworkingMessage_t_Release)(message);
                    bytes
                })
        }
    }
}
