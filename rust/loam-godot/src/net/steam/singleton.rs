use godot::prelude::*;
use loam_steam::{LobbyRequest, Steam, SteamId};

use super::peer::LoamSteamPeer;
use super::session::{self, steam};

/// The most members that Steam allows a lobby.
const MAX_MEMBERS: i64 = 250;

/// Steam's features: the player's name, achievements, stats, rich presence, the overlay, and lobbies for `LoamNetwork`.
///
/// It is in every build. Without Steam's library or its client, `is_available()` is false and every other call does nothing, so one
/// script serves both Steam and itch.io. It starts on its first call, or with the game if the project setting `loam/steam/app_id` is set.
#[derive(GodotClass)]
#[class(init, singleton)]
pub struct LoamSteam {
    /// If true, the scene tree is paused while Steam's overlay is open, unless other players are connected.
    #[var]
    #[init(val = true)]
    pub(super) pause_on_overlay: bool,
    /// That of the request under way, if it is to join one.
    pub(super) wanted_lobby: SteamId,
    base: Base<Object>,
}

/// `None` without Steam, or after printing that the game has no such thing.
fn ask<R>(what: &str, name: &str, work: impl FnOnce(&Steam) -> Option<R>) -> Option<R> {
    let result = work(&*steam().ok()?);
    if result.is_none() {
        godot_error!(
            "LoamSteam: Steam refused the {what} '{name}'. Check its API name and its limits in Steamworks, and publish them."
        );
    }
    result
}

#[godot_api]
impl LoamSteam {
    /// A lobby that only invited players can join.
    #[constant]
    const LOBBY_PRIVATE: i64 = 0;
    /// A lobby that friends can join too.
    #[constant]
    const LOBBY_FRIENDS: i64 = 1;
    /// A lobby that anyone can join.
    #[constant]
    const LOBBY_PUBLIC: i64 = 2;

    /// Emitted when Steam's overlay opens or closes.
    #[signal]
    fn overlay_toggled(is_open: bool);
    /// Emitted when `host_lobby()` or `join_lobby()` has worked. Set `multiplayer.multiplayer_peer` to `peer`.
    #[signal]
    fn lobby_joined(peer: Gd<LoamSteamPeer>);
    /// Emitted when `host_lobby()` or `join_lobby()` has failed, with a sentence for the player.
    #[signal]
    fn lobby_failed(reason: GString);
    /// Emitted when a player enters or leaves the lobby.
    #[signal]
    fn lobby_changed();
    /// Emitted when the player accepts an invitation, or chooses to join a friend. Pass `lobby` to `join_lobby()`. One that started the game
    /// waits until something is connected to this.
    #[signal]
    fn invitation_accepted(lobby: i64);

    /// Returns true if Steam's library was found and its client is running.
    #[func]
    fn is_available(&self) -> bool {
        steam().is_ok()
    }

    /// Returns why Steam is not available, or an empty string.
    #[func]
    fn get_error_message(&self) -> String {
        steam().err().unwrap_or_default()
    }

    /// Returns the player's Steam id, or 0.
    #[func]
    fn get_steam_id(&self) -> i64 {
        steam().map_or(0, |it| it.own_id() as i64)
    }

    /// Returns the player's name, or that of a friend or of a member of the lobby.
    #[func]
    fn get_player_name(&self, #[opt(default = 0)] steam_id: i64) -> String {
        steam()
            .map(|it| it.name_of(if steam_id == 0 { it.own_id() } else { steam_id as SteamId }))
            .unwrap_or_default()
    }

    /// Unlocks an achievement, by its API name. Unlocking it again does nothing.
    #[func]
    fn unlock_achievement(&self, name: String) {
        Self::set_achievement(&name, true);
    }

    /// Locks an achievement again, for testing.
    #[func]
    fn clear_achievement(&self, name: String) {
        Self::set_achievement(&name, false);
    }

    /// Returns true if the player has an achievement.
    #[func]
    fn has_achievement(&self, name: String) -> bool {
        ask("achievement", &name, |it| it.achievement(&name)).unwrap_or(false)
    }

    /// Returns the value of a stat, by its API name.
    #[func]
    fn get_stat(&self, name: String) -> f64 {
        ask("stat", &name, |it| it.stat(&name)).map_or(0.0, |it| it.0)
    }

    /// Sets a stat. One of Steam's type INT is rounded. Stats are stored within a minute, and when the game ends.
    #[func]
    fn set_stat(&self, name: String, value: f64) {
        if ask("stat", &name, |it| value.is_finite().then(|| it.set_stat(&name, value))?).is_some() {
            session::with(|it| it.store_stats(false));
        }
    }

    /// Adds to a stat.
    #[func]
    fn add_stat(&self, name: String, #[opt(default = 1.0)] amount: f64) {
        if let Some((value, _)) = ask("stat", &name, |it| it.stat(&name)) {
            self.set_stat(name, value + amount);
        }
    }

    /// Sets one key of what friends see of the player, such as `steam_display`. An empty value removes it.
    #[func]
    fn set_rich_presence(&self, key: String, value: String) {
        if steam().is_ok_and(|it| !it.set_rich_presence(&key, &value)) {
            godot_error!(
                "LoamSteam: Steam refused the rich presence '{key}'. It takes 30 keys of up to 63 bytes, with values of up to 255."
            );
        }
    }

    /// Removes every key of the rich presence.
    #[func]
    fn clear_rich_presence(&self) {
        _ = steam().map(|it| it.clear_rich_presence());
    }

    /// Leaves any lobby, and makes one with this player as the host. If Steam is available, `lobby_joined` or `lobby_failed` follows.
    #[func]
    fn host_lobby(&mut self, #[opt(default = 8)] max_players: i64, #[opt(default = 1)] visibility: i64) {
        if (1..=MAX_MEMBERS).contains(&max_players)
            && (Self::LOBBY_PRIVATE..=Self::LOBBY_PUBLIC).contains(&visibility)
        {
            self.request(0, |it| it.create_lobby(visibility as i32, max_players as i32));
        } else {
            godot_error!(
                "LoamSteam.host_lobby takes 1 to {MAX_MEMBERS} players and a LOBBY_ constant, not {max_players} and {visibility}."
            );
        }
    }

    /// Leaves any other lobby, and joins this one as a client. If Steam is available, `lobby_joined` or `lobby_failed` follows.
    #[func]
    fn join_lobby(&mut self, lobby: i64) {
        if lobby == 0 || self.get_lobby() != lobby {
            self.request(lobby as SteamId, |it| it.join_lobby(lobby as SteamId));
        }
    }

    /// Leaves the lobby and closes its peer. Closing the peer does the same.
    #[func]
    fn leave_lobby(&mut self) {
        self.wanted_lobby = 0;
        session::with(|it| (it.wants_lobby = false, it.peer.clone()).1)
            .into_iter()
            .for_each(|mut it| it.close());
    }

    /// Returns the id of the lobby that the player is in, or 0.
    #[func]
    fn get_lobby(&self) -> i64 {
        session::current_lobby() as i64
    }

    /// Returns the Steam ids of the lobby's members.
    #[func]
    fn get_lobby_members(&self) -> PackedInt64Array {
        Self::in_lobby(Steam::members_of).into_iter().flatten().map(|it| it as i64).collect()
    }

    /// Invites a friend to the lobby. With no id, Steam's overlay asks whom.
    #[func]
    fn invite(&self, #[opt(default = 0)] steam_id: i64) {
        if Self::in_lobby(|it, lobby| it.invite(lobby, Some(steam_id as SteamId).filter(|&it| it != 0)))
            .is_none()
            && self.is_available()
        {
            godot_error!("LoamSteam.invite needs a lobby. Call it after lobby_joined.");
        }
    }
}

impl LoamSteam {
    fn set_achievement(name: &str, is_unlocked: bool) {
        let set = |it: &Steam| {
            if it.achievement(name)? == is_unlocked {
                Some(false)
            } else {
                it.set_achievement(name, is_unlocked).map(|()| true)
            }
        };
        if ask("achievement", name, set) == Some(true) {
            session::with(|it| it.store_stats(true));
        }
    }

    fn in_lobby<R>(work: impl FnOnce(&Steam, SteamId) -> R) -> Option<R> {
        Some(work(&*steam().ok()?, Some(session::current_lobby()).filter(|&it| it != 0)?))
    }

    fn request(&mut self, lobby: SteamId, make: impl FnOnce(&Steam) -> LobbyRequest) {
        let Ok(steam) = steam() else { return };
        self.leave_lobby();
        self.wanted_lobby = lobby;
        session::with(|it| {
            it.requests.push(make(&steam));
            it.wants_lobby = true;
        });
    }
}
