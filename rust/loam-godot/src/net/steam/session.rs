//! The game's session with Steam: its start, each frame's news, and its end.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::{Duration, Instant};

use godot::classes::{Engine, Os, ProjectSettings};
use godot::prelude::*;
use godot::register::info::PropertyHint;
use loam_steam::{LobbyRequest, Notice, Star, Steam, SteamId};

use super::peer::LoamSteamPeer;
use super::singleton::LoamSteam;
use crate::support::scene::scene_tree;
use crate::support::{add_setting, drop_lambdas, runtime};

const APP_ID: &str = "loam/steam/app_id";

/// Steam limits how often stats may be stored.
const STORE_INTERVAL: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Session {
    /// `None` until it has been tried.
    steam: Option<Result<Rc<Steam>, String>>,
    has_begun_frames: bool,
    /// When the stats must next be stored.
    store_at: Option<Instant>,
    /// Only the last one is still wanted, and only if `wants_lobby`.
    pub requests: Vec<LobbyRequest>,
    pub wants_lobby: bool,
    /// It is let go only between frames, so that no handler of its own can free it.
    pub peer: Option<Gd<LoamSteamPeer>>,
    /// One that no handler has heard of yet.
    invitation: Option<SteamId>,
    has_paused: bool,
}

pub fn with<R>(work: impl FnOnce(&mut Session) -> R) -> R {
    runtime::with(work)
}

pub fn register_setting() {
    add_setting(APP_ID, &0.to_variant(), PropertyHint::NONE, "");
}

fn app_id() -> u32 {
    ProjectSettings::singleton().get_setting_with_override(APP_ID).try_to_relaxed().unwrap_or(0)
}

/// Beside the program, in a macOS bundle's frameworks, and in the project's folder while the editor runs the game.
fn folders() -> Vec<PathBuf> {
    let os = Os::singleton();
    let program = PathBuf::from(os.get_executable_path().get_base_dir().to_string());
    match os.has_feature("editor") {
        true => vec![ProjectSettings::singleton().globalize_path("res://").to_string().into()],
        false => [program.clone()]
            .into_iter()
            .chain(cfg!(target_os = "macos").then(|| program.join("../Frameworks")))
            .collect(),
    }
}

/// Starts it on the first call. The error is a sentence.
pub fn steam() -> Result<Rc<Steam>, String> {
    if !godot::init::is_main_thread() || Engine::singleton().is_editor_hint() {
        return Err("LoamSteam works only on the main thread of a running game.".into());
    }
    with(|session| {
        let start = || {
            let arguments = Os::singleton().get_cmdline_args();
            let invitation = arguments.as_slice().windows(2).find(|it| it[0] == "+connect_lobby");
            session.invitation = invitation.and_then(|it| it[1].to_string().parse().ok());
            Steam::start(&folders(), app_id(), |name, value| Os::singleton().set_environment(name, value))
                .map(Rc::new)
        };
        session.steam.get_or_insert_with(start).clone()
    })
}

impl Session {
    pub fn store_stats(&mut self, is_urgent: bool) {
        let due = Instant::now() + if is_urgent { Duration::ZERO } else { STORE_INTERVAL };
        self.store_at = Some(self.store_at.map_or(due, |it| it.min(due)));
    }
}

/// On every frame, paused or not. It runs scripts.
pub fn tick() {
    if !with(|it| std::mem::replace(&mut it.has_begun_frames, true)) && app_id() != 0 {
        _ = steam();
    }
    let Some(Ok(steam)) = with(|it| it.steam.clone()) else { return };
    let mut singleton = LoamSteam::singleton();
    if with(|it| it.store_at.take_if(|at| *at <= Instant::now())).is_some() && !steam.store_stats() {
        with(|it| it.store_stats(false));
    }
    // As with Godot's own peers, letting go of one closes it.
    drop(with(|it| it.peer.take_if(|peer| peer.get_reference_count() == 1 && peer.bind().has_been_used)));
    for notice in steam.poll() {
        match notice {
            Notice::Overlay { is_open } => {
                follow_overlay(is_open && singleton.bind().pause_on_overlay);
                singleton.emit_signal("overlay_toggled", vslice![is_open]);
            }
            Notice::Invited { lobby } => with(|it| it.invitation = Some(lobby)),
            Notice::MembersChanged { lobby } if lobby == current_lobby() => {
                _ = singleton.emit_signal("lobby_changed", &[])
            }
            Notice::MembersChanged { .. } => {}
            Notice::ConnectionChanged { connection } => {
                let is_taken = |player| {
                    with(|it| it.peer.clone())
                        .is_some_and(|mut it| it.bind_mut().consider(connection, player))
                };
                steam.caller_of(connection).filter(|&it| !is_taken(it)).inspect(|_| steam.close(connection));
            }
        }
    }
    if let Some(lobby) =
        with(|it| it.invitation.take_if(|_| singleton.has_connections("invitation_accepted")))
    {
        singleton.emit_signal("invitation_accepted", vslice![lobby as i64]);
    }
    take_answers(&steam);
}

pub fn current_lobby() -> SteamId {
    with(|it| it.peer.clone()).map_or(0, |it| it.bind().lobby())
}

fn take_answers(steam: &Rc<Steam>) {
    let Some((request, is_wanted)) =
        with(|it| Some((*it.requests.first()?, it.wants_lobby && it.requests.len() == 1)))
    else {
        return;
    };
    let Some(answer) = steam.answer_to(request) else { return };
    with(|it| it.requests.remove(0));
    match answer {
        Ok(lobby) if is_wanted => {
            let peer = LoamSteamPeer::new(matches!(request, LobbyRequest::Create(_)), |id| {
                Star::new(steam.clone(), lobby, id)
            });
            with(|it| it.peer = Some(peer.clone()));
            LoamSteam::singleton().emit_signal("lobby_joined", vslice![peer]);
        }
        // The game may have asked for the same lobby again.
        Ok(lobby) if LoamSteam::singleton().bind().wanted_lobby != lobby => steam.leave_lobby(lobby),
        Err(reason) if is_wanted => _ = LoamSteam::singleton().emit_signal("lobby_failed", vslice![reason]),
        _ => {}
    }
}

/// It ends only a pause of its own making, and never pauses a game that others are playing.
fn follow_overlay(should_pause: bool) -> Option<()> {
    let mut tree = scene_tree()?;
    let is_alone = tree.get_multiplayer().is_none_or(|it| it.get_peers().is_empty());
    if should_pause && is_alone && !tree.is_paused() {
        with(|it| it.has_paused = true);
        tree.set_pause(true);
    } else if !should_pause && with(|it| std::mem::take(&mut it.has_paused)) {
        tree.set_pause(false);
    }
    Some(())
}

/// Before the script language goes.
pub fn shut_down() {
    drop_lambdas(LoamSteam::singleton().upcast());
    let Session { steam, store_at, peer, .. } = runtime::take();
    peer.into_iter().for_each(|mut it| it.close());
    store_at.and(steam.and_then(Result::ok)).map(|it| it.store_stats());
}
