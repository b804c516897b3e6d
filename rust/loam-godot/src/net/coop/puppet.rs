//! The bodies that a client only shows.

use std::collections::BTreeMap;

use glam::{Affine3A, Vec3, Vec3Swizzles};
use godot::classes::rigid_body_3d::FreezeMode;
use godot::classes::{CharacterBody3D, RigidBody3D};
use godot::prelude::*;
use loam_core::gameplay::character::{Control, Placement};
use loam_core::movement::Mode;
use loam_core::navigation::Traits;
use loam_core::net::{Id, PoseFlags, Remote, agent_body};
use loam_core::sim::Scene;

use super::{nodes, players};
use crate::nodes::movement::offset_to_feet;
use crate::support::convert::{ToCore, ToEngine, alive};
use crate::support::teleport::teleport;
use crate::support::{GodotScene, runtime, sharing};

/// What is within this many metres and radians of its pose is there, but for the protocol's rounding.
const SAME_PLACE: f32 = 0.007;
const SAME_WAY: f32 = 0.002;

/// The node is its own again once this is dropped.
pub struct Puppet {
    node: Gd<Node3D>,
    is_character: bool,
    /// A rigid body's own settings.
    freeze: Option<(bool, FreezeMode)>,
    /// While it is out of a dedicated server's view: whether it was visible.
    was_visible: Option<bool>,
}

impl Puppet {
    pub fn new(node: &Gd<Node>) -> Option<Self> {
        let node = node.clone().try_cast::<Node3D>().ok().filter(|_| !sharing::is_own(node))?;
        let freeze = node.clone().try_cast::<RigidBody3D>().ok().map(|mut body| {
            let own = (body.is_freeze_enabled(), body.get_freeze_mode());
            body.set_freeze_mode(FreezeMode::KINEMATIC);
            body.set_freeze_enabled(true);
            own
        });
        let is_character = players::with_body(node.instance_id(), |it| it.control = Control::Shown).is_some();
        Some(Self { node, is_character, freeze, was_visible: None })
    }

    /// One that the server says nothing of is hidden, since it may be anywhere.
    pub fn set_in_view(&mut self, is_in_view: bool) -> Option<()> {
        let mut node = alive(&self.node).filter(|_| is_in_view == self.was_visible.is_some())?;
        let is_visible = node.is_visible();
        node.set_visible(self.was_visible.unwrap_or(false));
        self.was_visible = (!is_in_view).then_some(is_visible);
        Some(())
    }

    /// Before the characters move.
    pub fn show(&self, remote: &Remote) -> Option<()> {
        let now = GodotScene.transform(self.node.instance_id_unchecked().to_core())?;
        let (mut node, (scale, rotation, origin)) = (self.node.clone(), now.to_scale_rotation_translation());
        let is_turned = (rotation * remote.rotation.inverse()).xyz().length() > SAME_WAY / 2.0;
        let is_moved = origin.distance(remote.position) > SAME_PLACE || remote.velocity != Vec3::ZERO;
        let wanted = |origin| {
            Affine3A::from_scale_rotation_translation(
                scale,
                if is_turned { remote.rotation } else { rotation },
                origin,
            )
            .to_engine()
        };
        match node.clone().try_cast::<CharacterBody3D>() {
            Ok(body) if remote.has_leapt => {
                teleport(body, |it| it.set_global_transform(wanted(remote.position)));
                // It must not block the player where it was.
                offset_to_feet(self.node.instance_id_unchecked().to_core());
            }
            _ if self.is_character => _ = is_turned.then(|| node.set_global_transform(wanted(origin))),
            other if is_turned || is_moved => {
                node.set_global_transform(wanted(remote.position));
                other.into_iter().for_each(|mut body| body.set_velocity(remote.velocity.to_engine()));
                remote.has_leapt.then(|| node.reset_physics_interpolation());
            }
            _ => {}
        }
        players::with_body(self.node.instance_id_unchecked(), |character| {
            let has = |flag| remote.flags.contains(flag);
            let mode = [(PoseFlags::SWIMMING, Mode::Swimming), (PoseFlags::CLIMBING, Mode::Climbing)]
                .into_iter()
                .find(|it| has(it.0));
            character.show_posture(mode.map_or(Mode::Walking, |it| it.1), has(PoseFlags::CROUCHED));
            let feet = remote.position + character.to_feet;
            character.placement =
                Some(Placement { feet, velocity: remote.velocity, is_grounded: has(PoseFlags::GROUNDED) });
        })
    }
}

impl Drop for Puppet {
    fn drop(&mut self) {
        self.set_in_view(true);
        players::with_body(self.node.instance_id_unchecked(), |it| it.control = Control::Local);
        if let Some((mut body, (is_frozen, mode))) =
            alive(&self.node).and_then(|it| it.try_cast::<RigidBody3D>().ok()).zip(self.freeze)
        {
            body.set_freeze_mode(mode);
            body.set_freeze_enabled(is_frozen);
        }
    }
}

/// Gives a crowd the host's agents, each once its pose has come.
pub fn show_crowd(id: Id, agents: &BTreeMap<i64, Traits>, remotes: &BTreeMap<Id, Remote>) -> Option<()> {
    let entity = nodes::node_of(id)?.instance_id().to_core();
    runtime::simulation(|sim| {
        let body = sim.entities.crowds.get_mut(entity)?;
        body.is_shown = true;
        let crowd = &mut body.crowd;
        crowd
            .ids()
            .iter()
            .copied()
            .filter(|it| !agents.contains_key(it))
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|it| _ = crowd.remove(it));
        for (&agent, traits) in agents {
            let Some(remote) = remotes.get(&agent_body(id, agent)) else { continue };
            crowd.show(agent, remote.position, (remote.rotation * Vec3::NEG_Z).xz(), remote.velocity);
            crowd
                .traits_mut(agent)
                .filter(|it| *it != traits)
                .into_iter()
                .for_each(|it| it.clone_from(traits));
        }
        Some(())
    })
}
