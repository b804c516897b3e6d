//! Steam's library, loaded at run time, behind a safe interface. It needs the Steamworks SDK 1.61 or later.
//!
//! It shares the library with any other user in the process, such as GodotSteam. So it registers callbacks as C++ code does, and never turns
//! on manual dispatch, which would silence the other's. It never unloads the library, and shuts down only a session that is its alone.

mod api;
mod callbacks;
mod lobbies;
mod sockets;
mod star;

use std::cell::OnceCell;
use std::ffi::{CStr, CString, c_char};
use std::path::PathBuf;

pub use self::api::LIBRARY_NAME;
use self::api::{Api, Interfaces};
use self::callbacks::Callbacks;
pub use self::callbacks::Notice;
pub use self::lobbies::LobbyRequest;
pub use self::star::{Delivery, HOST, MAX_PACKET_BYTES, Packet, Star, StarEvent};

/// Of a player or a lobby.
pub type SteamId = u64;

/// A running session. Every raw call passes the interface that the library gave for it, and buffers of the sizes that it states.
pub struct Steam {
    api: Api,
    of: Interfaces,
    callbacks: Callbacks,
    is_shared: bool,
    /// It stays open between lobbies, since closing it would drop what its last connections have yet to send.
    listener: OnceCell<u32>,
}

/// Steam's text ends at a NUL.
fn to_c(text: &str) -> CString {
    CString::new(text.split('\0').next().unwrap_or_default()).unwrap_or_default()
}

/// # Safety
/// It is null, or ends with a NUL.
unsafe fn from_c(text: *const c_char) -> String {
    if text.is_null() { String::new() } else { unsafe { CStr::from_ptr(text) }.to_string_lossy().into() }
}

impl Steam {
    /// Uses the library that the process has already, or else the first in these folders. An `app_id` other than 0 is for a game that Steam
    /// did not start. The error is a sentence.
    pub fn start(
        folders: &[PathBuf],
        app_id: u32,
        set_environment: impl Fn(&str, &str),
    ) -> Result<Self, String> {
        let (library, is_shared) = api::open(folders)?;
        let api = Api::load(library)?;
        if app_id != 0 && std::env::var_os("SteamAppId").is_none() {
            ["SteamAppId", "SteamGameId"]
                .into_iter()
                .for_each(|name| set_environment(name, &app_id.to_string()));
        }
        let mut message = [0; 1024];
        if unsafe { (api.GetHSteamUser)() == 0 && (api.InitFlat)(&mut message) != 0 } {
            message[1023] = 0;
            return Err(format!("Steam did not start: {}", unsafe { from_c(message.as_ptr()) }.trim()));
        }
        Ok(Self {
            of: Interfaces::load(library)?,
            callbacks: Callbacks::register(&api),
            api,
            is_shared,
            listener: OnceCell::new(),
        })
    }

    /// On every frame. It also gives what has come while another user of the library ran the callbacks.
    pub fn poll(&self) -> Vec<Notice> {
        unsafe { (self.api.RunCallbacks)() };
        self.callbacks.take()
    }

    pub fn own_id(&self) -> SteamId {
        unsafe { (self.api.ISteamUser_GetSteamID)(self.of.user) }
    }

    /// Steam knows the names of friends, and of those in the same lobby.
    pub fn name_of(&self, player: SteamId) -> String {
        let Self { api, of, .. } = self;
        unsafe {
            from_c(if player == self.own_id() {
                (api.ISteamFriends_GetPersonaName)(of.friends)
            } else {
                (api.ISteamFriends_GetFriendPersonaName)(of.friends, player)
            })
        }
    }

    /// `None` for a name that the game does not have. So it is with the next three.
    pub fn achievement(&self, name: &str) -> Option<bool> {
        let mut is_unlocked = false;
        unsafe {
            (self.api.ISteamUserStats_GetAchievement)(self.of.stats, to_c(name).as_ptr(), &mut is_unlocked)
        }
        .then_some(is_unlocked)
    }

    pub fn set_achievement(&self, name: &str, is_unlocked: bool) -> Option<()> {
        let set = if is_unlocked {
            self.api.ISteamUserStats_SetAchievement
        } else {
            self.api.ISteamUserStats_ClearAchievement
        };
        unsafe { set(self.of.stats, to_c(name).as_ptr()) }.then_some(())
    }

    /// With whether it is of Steam's type INT.
    pub fn stat(&self, name: &str) -> Option<(f64, bool)> {
        let (Self { api, of, .. }, name, mut whole, mut real) = (self, to_c(name), 0, 0.0);
        if unsafe { (api.ISteamUserStats_GetStatInt32)(of.stats, name.as_ptr(), &mut whole) } {
            return Some((whole.into(), true));
        }
        unsafe { (api.ISteamUserStats_GetStatFloat)(of.stats, name.as_ptr(), &mut real) }
            .then_some((real.into(), false))
    }

    /// An INT is rounded.
    pub fn set_stat(&self, name: &str, value: f64) -> Option<()> {
        let Self { api, of, .. } = self;
        match self.stat(name)? {
            (_, true) => unsafe {
                (api.ISteamUserStats_SetStatInt32)(of.stats, to_c(name).as_ptr(), value.round() as i32)
            },
            (_, false) => unsafe {
                (api.ISteamUserStats_SetStatFloat)(of.stats, to_c(name).as_ptr(), value as f32)
            },
        }
        .then_some(())
    }

    /// Sends the achievements and the stats to Steam's servers.
    pub fn store_stats(&self) -> bool {
        unsafe { (self.api.ISteamUserStats_StoreStats)(self.of.stats) }
    }

    pub fn set_rich_presence(&self, key: &str, value: &str) -> bool {
        unsafe {
            (self.api.ISteamFriends_SetRichPresence)(
                self.of.friends,
                to_c(key).as_ptr(),
                to_c(value).as_ptr(),
            )
        }
    }

    pub fn clear_rich_presence(&self) {
        unsafe { (self.api.ISteamFriends_ClearRichPresence)(self.of.friends) }
    }
}

impl Drop for Steam {
    fn drop(&mut self) {
        self.listener.get().inspect(|&&it| unsafe {
            _ = (self.api.ISteamNetworkingSockets_CloseListenSocket)(self.of.sockets, it)
        });
        self.callbacks.unregister(&self.api);
        if !self.is_shared {
            unsafe { (self.api.Shutdown)() }
        }
    }
}
