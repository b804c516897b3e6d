//! Lobbies and invitations.

use std::ffi::c_int;

use crate::{Steam, SteamId};

/// Steam's "OK", in both kinds of result.
const SUCCESS: u32 = 1;

/// A call that has yet to be answered.
#[derive(Clone, Copy)]
pub enum LobbyRequest {
    Create(u64),
    Join(u64),
}

// The SDK packs its results to 8 bytes on Windows, and to 4 elsewhere.
#[derive(Default)]
#[cfg_attr(windows, repr(C))]
#[cfg_attr(not(windows), repr(C, packed(4)))]
struct LobbyCreated {
    result: u32,
    lobby: SteamId,
}

#[derive(Default)]
#[cfg_attr(windows, repr(C))]
#[cfg_attr(not(windows), repr(C, packed(4)))]
struct LobbyEnter {
    lobby: SteamId,
    permissions: u32,
    is_locked: u8,
    response: u32,
}

impl Steam {
    /// `visibility` is an `ELobbyType`.
    pub fn create_lobby(&self, visibility: c_int, max_players: c_int) -> LobbyRequest {
        unsafe { (self.api.ISteamNetworkingUtils_InitRelayNetworkAccess)(self.of.relays) };
        LobbyRequest::Create(unsafe {
            (self.api.ISteamMatchmaking_CreateLobby)(self.of.lobbies, visibility, max_players)
        })
    }

    pub fn join_lobby(&self, lobby: SteamId) -> LobbyRequest {
        unsafe { (self.api.ISteamNetworkingUtils_InitRelayNetworkAccess)(self.of.relays) };
        LobbyRequest::Join(unsafe { (self.api.ISteamMatchmaking_JoinLobby)(self.of.lobbies, lobby) })
    }

    /// `None` until there is one. The error is a sentence for the player.
    pub fn answer_to(&self, request: LobbyRequest) -> Option<Result<SteamId, String>> {
        let silence = || Err("Steam did not answer.".into());
        Some(match request {
            LobbyRequest::Create(call) => {
                self.result_of(call, 513)?.map_or_else(silence, |LobbyCreated { result, lobby }| match result
                {
                    SUCCESS => Ok(lobby),
                    3 => Err("Steam is offline.".into()),
                    _ => Err(format!("Steam could not make a lobby (result {result}).")),
                })
            }
            LobbyRequest::Join(call) => {
                self.result_of(call, 504)?.map_or_else(silence, |LobbyEnter { response, lobby, .. }| {
                    match response {
                        SUCCESS => Ok(lobby),
                        2 => Err("That game has ended.".into()),
                        3 => Err("That game is by invitation.".into()),
                        4 => Err("That game is full.".into()),
                        _ => Err(format!("Steam refused to join that game (response {response}).")),
                    }
                })
            }
        })
    }

    /// Any bytes make a sound `T`. The inner `None` is for a call that has failed.
    fn result_of<T: Default>(&self, call: u64, number: c_int) -> Option<Option<T>> {
        let (Self { api, of, .. }, mut result, mut has_failed) = (self, T::default(), false);
        let is_over =
            call == 0 || unsafe { (api.ISteamUtils_IsAPICallCompleted)(of.utils, call, &mut has_failed) };
        (is_over || has_failed).then(|| {
            let is_read = unsafe {
                (api.ISteamUtils_GetAPICallResult)(
                    of.utils,
                    call,
                    (&raw mut result).cast(),
                    size_of::<T>() as c_int,
                    number,
                    &mut has_failed,
                )
            };
            (is_read && !has_failed).then_some(result)
        })
    }

    pub fn leave_lobby(&self, lobby: SteamId) {
        unsafe { (self.api.ISteamMatchmaking_LeaveLobby)(self.of.lobbies, lobby) }
    }

    pub fn owner_of(&self, lobby: SteamId) -> SteamId {
        unsafe { (self.api.ISteamMatchmaking_GetLobbyOwner)(self.of.lobbies, lobby) }
    }

    pub fn members_of(&self, lobby: SteamId) -> Vec<SteamId> {
        let Self { api, of, .. } = self;
        unsafe {
            (0..(api.ISteamMatchmaking_GetNumLobbyMembers)(of.lobbies, lobby))
                .map(|it| (api.ISteamMatchmaking_GetLobbyMemberByIndex)(of.lobbies, lobby, it))
                .collect()
        }
    }

    /// With no friend, the overlay asks for some.
    pub fn invite(&self, lobby: SteamId, friend: Option<SteamId>) {
        match friend {
            Some(friend) => {
                _ = unsafe { (self.api.ISteamMatchmaking_InviteUserToLobby)(self.of.lobbies, lobby, friend) }
            }
            None => unsafe {
                (self.api.ISteamFriends_ActivateGameOverlayInviteDialog)(self.of.friends, lobby)
            },
        }
    }
}
