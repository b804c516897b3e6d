//! Finds Steam's library, and its flat C functions.

use std::ffi::{c_char, c_int, c_void};
use std::path::PathBuf;

use libloading::Library;

use crate::SteamId;
use crate::callbacks::Callback;
use crate::sockets::{ConnectionInfo, Identity, Message};

pub const LIBRARY_NAME: &str = match (cfg!(windows), cfg!(target_vendor = "apple")) {
    (true, _) => "steam_api64.dll",
    (_, true) => "libsteam_api.dylib",
    _ => "libsteam_api.so",
};

/// An accessor's name has its interface's version. The flat functions of a library fit its own, so this many later ones are tried.
const LATER_VERSIONS: u32 = 8;

pub type Interface = *mut c_void;

/// With whether the process had it already.
pub fn open(folders: &[PathBuf]) -> Result<(&'static Library, bool), String> {
    let (library, is_shared) = match already_loaded() {
        Some(library) => (library, true),
        None => {
            let path = folders.iter().map(|it| it.join(LIBRARY_NAME)).find(|it| it.is_file());
            let path = path.ok_or_else(|| format!("The game has no {LIBRARY_NAME}."))?;
            // The game's maker has put it there, and its initialisers are Valve's.
            (
                unsafe { Library::new(&path) }
                    .map_err(|error| format!("{} cannot be loaded: {error}.", path.display()))?,
                false,
            )
        }
    };
    Ok((Box::leak(Box::new(library)), is_shared))
}

#[cfg(windows)]
fn already_loaded() -> Option<Library> {
    libloading::os::windows::Library::open_already_loaded(LIBRARY_NAME).ok().map(Into::into)
}

/// Linux finds one by its name. macOS needs its path for that, but has its symbols in the whole process.
#[cfg(unix)]
fn already_loaded() -> Option<Library> {
    use libloading::os::unix::{Library, RTLD_LAZY};
    const RTLD_NOLOAD: c_int = if cfg!(target_vendor = "apple") { 0x10 } else { 0x4 };
    let by_name = unsafe { Library::open(Some(LIBRARY_NAME), RTLD_LAZY | RTLD_NOLOAD) }.ok();
    by_name
        .or_else(|| {
            Some(Library::this()).filter(|it| unsafe { it.get::<Interface>("SteamAPI_InitFlat") }.is_ok())
        })
        .map(Into::into)
}

fn too_old(name: &str) -> String {
    format!("{LIBRARY_NAME} lacks {name}. Use that of the Steamworks SDK 1.61 or later.")
}

macro_rules! functions {
    ($($name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        /// Each has the name that follows `SteamAPI_` in the SDK's headers.
        #[allow(non_snake_case)]
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        impl Api {
            pub fn load(library: &'static Library) -> Result<Self, String> {
                Ok(Self {$(
                    $name: *unsafe { library.get(concat!("SteamAPI_", stringify!($name))) }.map_err(|_| too_old(stringify!($name)))?,
                )*})
            }
        }
    };
}

functions! {
    InitFlat(*mut [c_char; 1024]) -> c_int;
    Shutdown();
    GetHSteamUser() -> i32;
    RunCallbacks();
    RegisterCallback(*mut Callback, c_int);
    UnregisterCallback(*mut Callback);
    ISteamUser_GetSteamID(Interface) -> SteamId;
    ISteamFriends_GetPersonaName(Interface) -> *const c_char;
    ISteamFriends_GetFriendPersonaName(Interface, SteamId) -> *const c_char;
    ISteamFriends_ActivateGameOverlayInviteDialog(Interface, SteamId);
    ISteamFriends_SetRichPresence(Interface, *const c_char, *const c_char) -> bool;
    ISteamFriends_ClearRichPresence(Interface);
    ISteamUtils_IsAPICallCompleted(Interface, u64, *mut bool) -> bool;
    ISteamUtils_GetAPICallResult(Interface, u64, *mut c_void, c_int, c_int, *mut bool) -> bool;
    ISteamUserStats_GetAchievement(Interface, *const c_char, *mut bool) -> bool;
    ISteamUserStats_SetAchievement(Interface, *const c_char) -> bool;
    ISteamUserStats_ClearAchievement(Interface, *const c_char) -> bool;
    ISteamUserStats_GetStatInt32(Interface, *const c_char, *mut i32) -> bool;
    ISteamUserStats_GetStatFloat(Interface, *const c_char, *mut f32) -> bool;
    ISteamUserStats_SetStatInt32(Interface, *const c_char, i32) -> bool;
    ISteamUserStats_SetStatFloat(Interface, *const c_char, f32) -> bool;
    ISteamUserStats_StoreStats(Interface) -> bool;
    ISteamMatchmaking_CreateLobby(Interface, c_int, c_int) -> u64;
    ISteamMatchmaking_JoinLobby(Interface, SteamId) -> u64;
    ISteamMatchmaking_LeaveLobby(Interface, SteamId);
    ISteamMatchmaking_InviteUserToLobby(Interface, SteamId, SteamId) -> bool;
    ISteamMatchmaking_GetNumLobbyMembers(Interface, SteamId) -> c_int;
    ISteamMatchmaking_GetLobbyMemberByIndex(Interface, SteamId, c_int) -> SteamId;
    ISteamMatchmaking_GetLobbyOwner(Interface, SteamId) -> SteamId;
    ISteamNetworkingUtils_InitRelayNetworkAccess(Interface);
    ISteamNetworkingSockets_CreateListenSocketP2P(Interface, c_int, c_int, *const c_void) -> u32;
    ISteamNetworkingSockets_ConnectP2P(Interface, *const Identity, c_int, c_int, *const c_void) -> u32;
    ISteamNetworkingSockets_AcceptConnection(Interface, u32) -> c_int;
    ISteamNetworkingSockets_CloseConnection(Interface, u32, c_int, *const c_char, bool) -> bool;
    ISteamNetworkingSockets_CloseListenSocket(Interface, u32) -> bool;
    ISteamNetworkingSockets_GetConnectionInfo(Interface, u32, *mut ConnectionInfo) -> bool;
    ISteamNetworkingSockets_SendMessageToConnection(Interface, u32, *const c_void, u32, c_int, *mut i64) -> c_int;
    ISteamNetworkingSockets_ReceiveMessagesOnConnection(Interface, u32, *mut *mut Message, c_int) -> c_int;
    SteamNetworkingMessage_t_Release(*mut Message);
}

pub struct Interfaces {
    pub user: Interface,
    pub friends: Interface,
    pub utils: Interface,
    pub stats: Interface,
    pub lobbies: Interface,
    pub sockets: Interface,
    pub relays: Interface,
}

impl Interfaces {
    /// Once the session has begun.
    pub fn load(library: &Library) -> Result<Self, String> {
        let get = |name: &str, first: u32| {
            let accessor = |version| {
                unsafe {
                    library.get::<unsafe extern "C" fn() -> Interface>(format!(
                        "SteamAPI_Steam{name}_v{version:03}"
                    ))
                }
                .ok()
            };
            let interface = unsafe {
                (first..=first + LATER_VERSIONS).find_map(accessor).ok_or_else(|| too_old(name))?()
            };
            if interface.is_null() {
                Err(format!("Steam's client is too old for this game's ISteam{name}."))
            } else {
                Ok(interface)
            }
        };
        Ok(Self {
            user: get("User", 23)?,
            friends: get("Friends", 17)?,
            utils: get("Utils", 10)?,
            stats: get("UserStats", 13)?,
            lobbies: get("Matchmaking", 9)?,
            sockets: get("NetworkingSockets_SteamAPI", 12)?,
            relays: get("NetworkingUtils_SteamAPI", 4)?,
        })
    }
}
