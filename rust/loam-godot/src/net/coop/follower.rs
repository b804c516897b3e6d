//! Shows a dedicated server's game with the same mirror that shows a co-op host's.

use std::collections::BTreeMap;

use godot::prelude::*;
use loam_core::net::game::FIRST_NODE;
use loam_core::net::{Id, NodeRecord, Remote, Replica, Source, Update, from_record, slot};

use super::mirror::Mirror;
use super::nodes;
use crate::support::sharing::{self, Role};

/// While there is one, this machine decides nothing.
pub struct Follower {
    mirror: Mirror,
}

/// The nodes that the server does not make or find by name.
pub struct Known {
    pub level: Option<Gd<Node>>,
    /// Whether the client is a part of that scene, which is then the server's level whatever its file is.
    pub is_in_level: bool,
    /// The local player first.
    pub players: Vec<(Id, Option<Gd<Node3D>>)>,
}

fn echoing<R>(work: impl FnOnce() -> R) -> R {
    sharing::with(|it| it.is_echoing = true);
    (work(), sharing::with(|it| it.is_echoing = false)).0
}

impl Follower {
    pub fn new() -> Self {
        super::set_role(Role::Client);
        super::forget_round();
        super::watch_tree();
        let mut mirror = Mirror::default();
        mirror.is_dedicated = true;
        Self { mirror }
    }

    /// For a new connection, to a server that may have started again and given out its ids anew.
    pub fn restart(self) -> Self {
        let spawned = self.mirror.bound.iter().filter(|it| it.1.source == Source::Spawned);
        spawned.filter_map(|it| nodes::node_of(*it.0)).for_each(|mut it| it.queue_free());
        drop(self);
        Self::new()
    }

    /// The game carries on as this machine's own.
    pub fn release(self) {
        drop(self);
        super::set_role(Role::Solo);
        super::forget_round();
    }

    pub fn replica(&mut self) -> &mut Replica {
        &mut self.mirror.replica
    }

    pub fn bind(&mut self, Known { level, is_in_level, players }: Known) {
        let scene = self
            .mirror
            .replica
            .get((FIRST_NODE, slot::NODE))
            .and_then(from_record::<NodeRecord>)
            .map(|it| it.scene);
        let level = level.filter(|it| {
            scene.is_some_and(|scene| {
                is_in_level || scene.is_empty() || it.get_scene_file_path() == scene.as_str()
            })
        });
        let id = level.as_ref().map(Gd::instance_id);
        if std::mem::replace(&mut self.mirror.level, id) != id {
            nodes::bind(FIRST_NODE, id);
            self.mirror.add(level.map(nodes::subtree).unwrap_or_default());
        }
        sharing::with(|it| {
            it.local_player = players.first().and_then(|it| it.1.as_ref()).map(Gd::instance_id)
        });
        players.into_iter().for_each(|(id, node)| nodes::bind(id, node.map(|it| it.instance_id())));
    }

    /// These three run scripts. `None` for what a sound server would not send.
    pub fn follow(&mut self, update: Update) -> Option<()> {
        echoing(|| self.mirror.follow(update))
    }

    pub fn review(&mut self) -> Option<()> {
        echoing(|| self.mirror.review())
    }

    pub fn show(&self, remotes: &BTreeMap<Id, Remote>) {
        remotes.iter().for_each(|(id, remote)| {
            _ = self.mirror.bound.get(id).and_then(|it| it.puppet.as_ref()?.show(remote))
        });
    }
}
