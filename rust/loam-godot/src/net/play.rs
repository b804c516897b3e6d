//! A client's tick: it hears the server, steps its own body, and only then touches nodes and emits signals.

use glam::Vec3Swizzles;
use godot::prelude::*;
use loam_core::net::{Report, Session, Welcome};

use super::client::LoamClient;
use super::link::{Heard, UNREADABLE};
use super::remote_players;
use crate::nodes::clock::LoamClock;
use crate::nodes::movement::LoamCharacter3D;
use crate::nodes::terrain;
use loam_core::gameplay::character::Placement;

/// A smaller correction is rounding, in metres.
const LEAST_CORRECTION: f32 = 1e-4;

/// A signal, and its argument.
type News = (&'static str, Option<Variant>);

pub fn tick(mut this: Gd<LoamClient>, delta: f32) {
    let news = hear(&mut this.bind_mut());
    conform(&this);
    let step = step(&mut this.bind_mut(), delta);
    if let Some((character, placement)) = step {
        LoamCharacter3D::put(character, placement);
    }
    remote_players::show(&this);
    for (signal, argument) in news {
        if this.is_instance_valid() {
            this.emit_signal(signal, argument.as_slice());
        }
    }
}

fn hear(client: &mut LoamClient) -> Vec<News> {
    let Some(link) = &mut client.link else { return Vec::new() };
    let (heard, now, mut news) =
        (link.poll(&client.token, client.allows_unencrypted_token), link.now(), Vec::new());
    let (had_session, mut has_roster) = (client.session.is_some(), false);
    for item in heard {
        let outcome = match (item, &mut client.session) {
            (Heard::Report(Report::Welcome(welcome)), None) => {
                join(client, &welcome, now).map(|()| Some(("joined", welcome.seed.to_variant())))
            }
            (Heard::Report(Report::Roster(list)), Some(session)) => {
                session.update_roster(list);
                has_roster = true;
                Ok(None)
            }
            (Heard::Report(Report::Snapshot(snapshot)), Some(session)) => {
                let distance = session.reconcile(&snapshot, now);
                Ok((distance > LEAST_CORRECTION).then(|| ("corrected", distance.to_variant())))
            }
            (Heard::Report(Report::News(news)), Some(session)) => {
                session.read(&news).map(|_| None).ok_or_else(|| UNREADABLE.into())
            }
            (Heard::Report(Report::Refusal(reason)), _) => Err(reason),
            (Heard::Report(Report::Notice(text)), _) => Ok(Some(("notified", text.to_variant()))),
            (Heard::Report(_), _) => Err("The server's messages came out of order.".into()),
            (Heard::Lost(reason), session) => {
                *session = None;
                Ok(Some(("disconnected", reason.to_variant())))
            }
            (Heard::Refused(reason), _) => Err(reason),
        };
        match outcome {
            Ok(signal) => news.extend(signal.map(|(name, argument)| (name, Some(argument)))),
            Err(reason) => {
                client.close();
                news.push(("rejected", Some(reason.to_variant())));
                break;
            }
        }
    }
    news.extend((has_roster || had_session && client.session.is_none()).then_some(("roster_changed", None)));
    news
}

fn join(client: &mut LoamClient, welcome: &Welcome, now: f64) -> Result<(), String> {
    let session = match &client.world {
        Some(world) => Session::new(welcome, world, now),
        None => Session::new(welcome, &client.capture(), now),
    };
    client.session = Some(session?);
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
