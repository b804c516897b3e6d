//! A client's tick: it hears the server, steps its own body, and only then touches nodes and emits signals.

use glam::Vec3Swizzles;
use godot::prelude::*;
use loam_core::net::game::FIRST_NODE;
use loam_core::net::{Report, Session, Welcome};

use super::client::LoamClient;
use super::coop::{Follower, Known, nodes};
use super::link::{Heard, Link, UNREADABLE};
use super::remote_players;
use crate::nodes::clock::LoamClock;
use crate::nodes::movement::LoamCharacter3D;
use crate::nodes::terrain;
use crate::support::runtime;
use crate::support::sharing::{self, Role};
use loam_core::gameplay::character::Placement;

/// A smaller correction is rounding, in metres.
const LEAST_CORRECTION: f32 = 1e-4;

/// A signal, and its arguments.
type News = (&'static str, Vec<Variant>);

/// The client whose server runs the scene's nodes, and its copy of them. It outlasts a lost connection, so that the game waits.
#[derive(Default)]
struct Following(Option<(InstanceId, Follower)>);

pub fn tick(mut this: Gd<LoamClient>, delta: f32) {
    // It is out of the runtime while scripts run.
    let id = this.instance_id();
    let mut follower = runtime::with(|Following(it)| it.take_if(|it| it.0 == id)).map(|it| it.1);
    let mut news = hear(&mut this, &mut follower);
    if this.is_instance_valid() {
        conform(&this);
        let step = step(&mut this.bind_mut(), delta);
        step.into_iter().for_each(|(character, placement)| LoamCharacter3D::put(character, placement));
        remote_players::show(&this);
    }
    if let Some(follower) = follower.as_mut().filter(|_| is_joined(&this)) {
        follow(&mut this, follower).unwrap_or_else(|| news.push(reject(&mut this, UNREADABLE.into())));
    }
    match follower {
        Some(follower) if is_linked(&this) => _ = runtime::replace(Following(Some((id, follower)))),
        other => other.into_iter().for_each(Follower::release),
    }
    for (signal, arguments) in news {
        if this.is_instance_valid() {
            this.emit_signal(signal, &arguments);
        }
    }
}

/// For a client that has left the tree.
pub fn release(client: InstanceId) {
    runtime::with(|Following(it)| it.take_if(|it| it.0 == client)).into_iter().for_each(|it| it.1.release());
}

fn is_linked(this: &Gd<LoamClient>) -> bool {
    this.is_instance_valid() && this.is_inside_tree() && this.bind().link.is_some()
}

fn is_joined(this: &Gd<LoamClient>) -> bool {
    is_linked(this) && this.bind().session.is_some()
}

fn reject(this: &mut Gd<LoamClient>, reason: String) -> News {
    this.is_instance_valid().then(|| this.bind_mut().close());
    ("rejected", vec![reason.to_variant()])
}

fn hear(this: &mut Gd<LoamClient>, follower: &mut Option<Follower>) -> Vec<News> {
    let (had_session, heard) = (is_joined(this), this.bind_mut().poll());
    let (mut news, mut has_roster) = (Vec::new(), false);
    for item in heard {
        has_roster |= matches!(item, Heard::Report(Report::Roster(_)));
        let outcome = match item {
            _ if !is_linked(this) => break,
            Heard::Report(Report::News(it)) => {
                read(this, follower.as_mut(), &it).map(|()| None).ok_or_else(|| UNREADABLE.into())
            }
            item => take(&mut this.bind_mut(), item),
        };
        match outcome {
            Ok(Some(signal @ ("joined", _))) => {
                let has_game = this.bind().session.as_ref().is_some_and(|it| it.has_game);
                match follower.take() {
                    Some(old) if !has_game => old.release(),
                    Some(old) => *follower = Some(old.restart()),
                    // The scene can follow only one host.
                    None => *follower = (has_game && sharing::role() == Role::Solo).then(Follower::new),
                }
                news.push(signal);
            }
            Ok(signal) => news.extend(signal),
            Err(reason) => news.push(reject(this, reason)),
        }
    }
    news.extend((has_roster || had_session && !is_joined(this)).then_some(("roster_changed", Vec::new())));
    news
}

/// It runs no script. The error is why the client cannot go on.
fn take(client: &mut LoamClient, item: Heard) -> Result<Option<News>, String> {
    let now = client.link.as_ref().map_or(0.0, Link::now);
    Ok(match (item, &mut client.session) {
        (Heard::Report(Report::Welcome(welcome)), None) => {
            join(client, &welcome, now)?;
            Some(("joined", vec![welcome.seed.to_variant()]))
        }
        (Heard::Report(Report::Roster(list)), Some(session)) => (session.update_roster(list), None).1,
        (Heard::Report(Report::Batching(is_on)), Some(session)) => (session.is_batching = is_on, None).1,
        (Heard::Report(Report::Snapshot(snapshot)), Some(session)) => {
            let distance = session.reconcile(&snapshot, now);
            (distance > LEAST_CORRECTION).then(|| ("corrected", vec![distance.to_variant()]))
        }
        (Heard::Report(Report::Message { name, arguments }), Some(_)) => {
            let arguments: Vec<_> =
                arguments.iter().map(|it| nodes::to_variant(it).unwrap_or_default()).collect();
            Some(match name.as_str() {
                "@trade_offered" => ("trade_offered", arguments),
                "@traded" => ("traded", arguments),
                _ => ("received", vec![name.to_variant(), VarArray::from_iter(arguments).to_variant()]),
            })
        }
        (Heard::Report(Report::Notice(text)), _) => Some(("notified", vec![text.to_variant()])),
        (Heard::Report(Report::Refusal(reason)) | Heard::Refused(reason), _) => return Err(reason),
        (Heard::Report(_), _) => return Err("The server's messages came out of order.".into()),
        (Heard::Lost(reason), session) => {
            *session = None;
            Some(("disconnected", vec![reason.to_variant()]))
        }
    })
}

fn known_by(client: &LoamClient) -> Known {
    let own = client.session.as_ref().map(|it| (it.id, client.get_character().map(Gd::upcast)));
    Known {
        level: client.level_root(),
        is_in_level: client.base().get_owner().is_some(),
        players: own.into_iter().chain(client.remote_players.players()).collect(),
    }
}

fn read(
    this: &mut Gd<LoamClient>,
    follower: Option<&mut Follower>,
    news: &loam_core::net::News,
) -> Option<()> {
    let Some(follower) = follower else {
        let LoamClient { replica, session, .. } = &mut *this.bind_mut();
        return replica.read(news).and_then(|it| session.as_mut()?.update_obstacles(replica, &it.changed));
    };
    let update = follower.replica().read(news)?;
    this.bind_mut().session.as_mut()?.update_obstacles(follower.replica(), &update.changed)?;
    follower.bind(known_by(&this.bind()));
    follower.follow(update)
}

/// Shows the server's bodies, and sends what scripts have asked for.
fn follow(this: &mut Gd<LoamClient>, follower: &mut Follower) -> Option<()> {
    follower.bind(known_by(&this.bind()));
    let remotes = this
        .bind()
        .session
        .iter()
        .flat_map(|it| it.remotes().range(FIRST_NODE..))
        .map(|(id, it)| (*id, it.clone()))
        .collect();
    sharing::with(|it| std::mem::take(&mut it.messages))
        .iter()
        .for_each(|it| this.bind_mut().send_request(it));
    follower.show(&remotes);
    follower.review()
}

fn join(client: &mut LoamClient, welcome: &Welcome, now: f64) -> Result<(), String> {
    let session = match &client.world {
        Some(world) => Session::new(welcome, world, now),
        None => Session::new(welcome, &client.capture(), now),
    };
    (client.session, client.replica) = (Some(session?), Default::default());
    Ok(())
}

/// On every tick, since a new scene, a loaded save or a script may have other ideas.
fn conform(this: &Gd<LoamClient>) -> Option<()> {
    let (seed, time_scale) =
        this.bind().session.as_ref().map(|session| (session.seed, session.clock.time_scale))?;
    LoamClock::singleton().bind_mut().run_at(time_scale);
    terrain::set_seed_in(&this.get_viewport()?.find_world_3d()?, seed);
    Some(())
}

fn step(client: &mut LoamClient, delta: f32) -> Option<(Gd<LoamCharacter3D>, Placement)> {
    let mut character = client.get_character().filter(|it| it.is_inside_tree());
    let (session, now) = (client.session.as_mut()?, client.link.as_ref()?.now());
    let intent = character.as_mut().map(LoamCharacter3D::take_intent).unwrap_or_default();
    let request = session.advance(intent.velocity.xz(), intent.jump, delta, now);
    let placement = Placement {
        feet: session.shown_feet(delta),
        velocity: session.velocity(),
        is_grounded: session.body().is_grounded(),
    };
    request.inspect(|request| client.ask(request));
    Some((character?, placement))
}
