//! A game that one player hosts, over Godot's own multiplayer.
//!
//! This machine's side of it is taken out of the runtime while it works, because scripts run meanwhile.

pub(super) mod nodes;

mod audience;
mod client;
mod entities;
mod follower;
mod guest;
mod happenings;
mod host;
mod identity;
mod link;
mod mirror;
mod network;
mod pilot;
mod players;
mod puppet;
mod registry;
mod requests;
mod spot;
mod state;

use godot::classes::OfflineMultiplayerPeer;
use godot::classes::multiplayer_peer::ConnectionStatus;
use godot::prelude::*;
use loam_core::gameplay::character::Control;
use loam_core::net::{TICK, is_greeting};

use self::client::Client;
pub(super) use self::client::to_request;
pub(super) use self::follower::{Follower, Known};
use self::host::Host;
use self::link::HOST;
pub use self::link::{start, statistics};
use self::network::LoamNetwork;
pub(super) use self::requests::PREFIX as REQUEST_PREFIX;
use super::real_delta;
use crate::support::scene::scene_tree;
use crate::support::sharing::{self, Role};
use crate::support::{Subscription, runtime};

/// A level that is opened within this many seconds of a load is that of the save.
const LOADING_SECONDS: f64 = 10.0;

#[derive(Default)]
enum Side {
    #[default]
    Solo,
    Host(Box<Host>),
    Client(Box<Client>),
}

/// The nodes that have entered the tree in a shared game, until they are looked at.
#[derive(Default)]
struct Arrivals {
    nodes: Vec<InstanceId>,
    subscription: Option<Subscription>,
}

/// The level that was last played, its epoch, and the seconds for which that has lasted.
#[derive(Default)]
struct LastLevel(GString, u64, f64);

/// The ticks from one snapshot to the next.
fn snapshot_period() -> u64 {
    (TICK / real_delta()).round().max(1.0) as u64
}

fn with_side<R>(work: impl FnOnce(&mut Side) -> R) -> R {
    let mut side = runtime::take::<Side>();
    (work(&mut side), runtime::replace(side)).0
}

fn notice(node: &Gd<Node>) {
    nodes::notice(node);
    audience::notice(node);
    if sharing::role() != Role::Solo {
        runtime::with(|it: &mut Arrivals| it.nodes.push(node.instance_id()));
    }
}

fn watch_tree() -> Option<()> {
    let tree = scene_tree()?;
    nodes::subtree(tree.get_root()?.upcast()).iter().for_each(notice);
    let subscribe = || Subscription::new(&tree, "node_added", |arguments| notice(&arguments[0].to()));
    runtime::with(|it: &mut Arrivals| _ = it.subscription.get_or_insert_with(subscribe));
    Some(())
}

fn take_arrivals() -> Vec<Gd<Node>> {
    let ids = runtime::with(|it: &mut Arrivals| std::mem::take(&mut it.nodes));
    ids.into_iter()
        .filter_map(|id| Gd::<Node>::try_from_instance_id(id).ok())
        .filter(|it| it.is_inside_tree())
        .collect()
}

fn forget_round() {
    nodes::forget_ids();
    audience::set(Default::default());
    audience::admit_newcomers();
    take_arrivals();
    sharing::with(|it| it.messages.clear());
    runtime::simulation(|sim| sim.rewind = Default::default());
}

/// For a network that has become ready.
fn begin_level(network: &Gd<LoamNetwork>) {
    watch_tree();
    let level = network.get_owner().map(|it| it.get_scene_file_path()).unwrap_or_default();
    let LastLevel(last, epoch, seconds) = runtime::with(|it: &mut LastLevel| {
        LastLevel(std::mem::replace(&mut it.0, level.clone()), it.1, it.2)
    });
    if last == level && epoch == runtime::epoch() && seconds > LOADING_SECONDS {
        players::forget_implied();
    }
    let peer = link::multiplayer()
        .and_then(|it| it.get_multiplayer_peer())
        .filter(|it| it.get_connection_status() != ConnectionStatus::DISCONNECTED);
    if players::local().is_none_or(|it| !network.is_ancestor_of(&it)) {
        players::spawn(network, peer.map_or(HOST, |it| it.get_unique_id()), None, Control::Local);
    }
}

fn set_role(role: Role) {
    let epoch = runtime::epoch();
    sharing::with(|it| {
        it.borrowed_epoch = if it.role == Role::Client { Some(epoch) } else { it.borrowed_epoch };
        it.role = role;
    });
    runtime::simulation(|sim| sim.is_replica = role == Role::Client);
}

/// The game carries on with the local player alone.
fn go_solo(side: &mut Side) {
    let peer = match std::mem::take(side) {
        Side::Solo => return,
        Side::Host(host) => host.peer,
        Side::Client(mut client) => (client.release(), client.peer.close(), client.peer).2,
    };
    set_role(Role::Solo);
    forget_round();
    // Godot reports an error for each question that is put to a peer that has closed.
    if let Some(mut api) =
        link::multiplayer().filter(|it| it.get_multiplayer_peer().is_none_or(|it| it == peer))
    {
        api.set_multiplayer_peer(&OfflineMultiplayerPeer::new_gd());
    }
    let local = players::local();
    players::all().iter().filter(|it| Some(&it.1) != local.as_ref()).for_each(|it| _ = players::remove(it.0));
    players::local().inspect(|player| players::assign(player, HOST, Control::Local));
}

/// At the start of each tick, paused or not.
pub fn before_scripts() {
    let (mut mail, network) = (link::take_mail(), network::current());
    if network.is_none() && mail.is_empty() && sharing::role() == Role::Solo {
        return;
    }
    let (epoch, peer) = (runtime::epoch(), link::peer());
    runtime::with(|it: &mut LastLevel| {
        let is_first = it.1 == 0 && epoch == 0;
        it.2 = if is_first {
            f64::INFINITY
        } else if std::mem::replace(&mut it.1, epoch) == epoch {
            it.2 + real_delta()
        } else {
            0.0
        };
    });
    network.as_ref().inspect(|it| link::set_conditions(it.bind().conditions()));
    let ending = with_side(|side| {
        let has_ended = match side {
            Side::Solo => false,
            Side::Host(host) => Some(&host.peer) != peer.as_ref(),
            Side::Client(client) => Some(&client.peer) != peer.as_ref(),
        };
        let own = mail.remove(&HOST).unwrap_or_default();
        if has_ended {
            let was_client = sharing::is_client();
            go_solo(side);
            return was_client.then_some(("host_left", Vec::new()));
        }
        match (&*side, peer) {
            (Side::Solo, Some(peer)) if peer.get_unique_id() == HOST && network.is_some() => {
                set_role(Role::Host);
                *side = Side::Host(Host::new(peer).into());
            }
            (Side::Solo, Some(peer)) if own.messages.iter().any(|it| is_greeting(&it.1)) => {
                set_role(Role::Client);
                watch_tree();
                *side = Side::Client(Client::new(peer).into());
            }
            _ => {}
        }
        match side {
            Side::Solo => {}
            Side::Host(host) => host.listen(mail),
            Side::Client(client) => {
                let reason = client.listen(own).err()?;
                go_solo(side);
                network::current().is_none().then(|| godot_error!("LoamNetwork: {reason}"));
                return Some(("rejected", vec![reason.to_variant()]));
            }
        }
        None
    });
    ending.inspect(|(signal, arguments)| network::emit(signal, arguments));
}

fn on_side(on_host: fn(&mut Host), on_client: fn(&mut Client) -> Option<()>) {
    if sharing::role() != Role::Solo {
        with_side(|side| match side {
            Side::Solo => {}
            Side::Host(host) => on_host(host),
            Side::Client(client) => _ = on_client(client),
        });
    }
}

/// Returns false unless a host has the clock.
pub fn tick_clock() -> bool {
    on_side(|_| {}, Client::move_clock);
    sharing::is_client()
}

pub fn before_movement() {
    on_side(Host::drive, Client::show);
}

pub fn before_projectiles() {
    on_side(Host::note_launches, |_| None);
}

/// At the end of each tick, paused or not.
pub fn after_tick() {
    on_side(Host::speak, Client::speak);
    if sharing::role() != Role::Solo {
        link::flush(real_delta());
    } else {
        audience::admit_newcomers();
    }
}
