//! Where a player is, as both sides measure it: from its platform, until it has landed on something else.

use glam::{Affine3A, Vec3};
use godot::prelude::*;
use loam_core::net::{Id, Spot};
use loam_core::sim::Scene;

use super::nodes;
use crate::support::convert::ToCore;
use crate::support::{GodotScene, runtime};

#[derive(Default)]
pub struct Footing {
    pub platform: Option<Id>,
    teleports: u8,
    /// The platform at the end of the last tick, and where it was.
    last: Option<(Id, Affine3A)>,
}

/// The space that a spot is in. `None` if this machine lacks its platform.
pub fn frame_of(platform: Option<Id>) -> Option<Affine3A> {
    let Some(platform) = platform else { return Some(Affine3A::IDENTITY) };
    GodotScene
        .transform(nodes::node_of(platform)?.instance_id().to_core())
        .filter(|it| it.matrix3.determinant().is_normal())
}

impl Footing {
    /// After each tick. `is_posed` says whether a node can move.
    pub fn follow(&mut self, player: InstanceId, is_posed: impl Fn(Id) -> bool) -> Option<Spot> {
        let (body, ground, teleports) = runtime::simulation(|sim| {
            let character = sim.entities.characters.get(player.to_core()).filter(|it| it.is_placed())?;
            let body = character.actor.agent.body;
            Some((body, body.ground(sim.collision(character.space()?)?), character.teleports))
        })?;
        if std::mem::replace(&mut self.teleports, teleports) != teleports || body.is_grounded() {
            self.platform = ground
                .and_then(|it| nodes::id_of(InstanceId::try_from_i64(it as i64)?))
                .filter(|&it| is_posed(it));
        }
        self.last = self.platform.zip(frame_of(self.platform));
        Some(self.spot_of(body.feet))
    }

    /// Takes a point on the platform back to where it was at the end of the last tick.
    pub fn undo_platform_move(&self) -> Affine3A {
        let last = self.last.filter(|it| Some(it.0) == self.platform).zip(frame_of(self.platform));
        last.map_or(Affine3A::IDENTITY, |((_, then), now)| then * now.inverse())
    }

    pub fn spot_of(&self, feet: Vec3) -> Spot {
        let frame = self.platform.and(frame_of(self.platform));
        Spot {
            platform: frame.and(self.platform),
            feet: frame.map_or(feet, |it| it.inverse().transform_point3(feet)),
        }
    }
}
