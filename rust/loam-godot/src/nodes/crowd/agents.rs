//! What a script can ask and tell one agent of a crowd, besides where to go.

use godot::prelude::*;
use loam_core::gameplay::crowd::CrowdBody;
use loam_core::navigation::Traits;
use loam_core::sim::{Command, Damage};

use super::figures::Figures;
use super::node::no_agent;
use super::{CLASS, LoamCrowd3D};
use crate::support::convert::{OptionalNode, ToCore};
use crate::support::events;
use crate::support::report::or_report;

#[godot_api(secondary)]
impl LoamCrowd3D {
    /// Returns an agent's health. It is 0 if the crowd's `max_health` is.
    #[func]
    fn get_agent_health(&self, id: i64) -> f64 {
        self.ask(id, |it| it.health_of(id)).unwrap_or(0.0)
    }

    /// Sets an agent's health, up to `max_health`. At 0 it dies.
    #[func(gd_self)]
    fn set_agent_health(this: Gd<Self>, id: i64, health: f64) {
        let agent = (this.instance_id().to_core(), id);
        if this.bind().accepts(id, "health", health) {
            events::apply(Command::SetAgentHealth { agent, points: health });
        }
    }

    /// Hurts an agent, as a projectile or a hitbox would. A `source` on the agent's own team does not.
    #[func(gd_self)]
    fn damage_agent(
        this: Gd<Self>,
        id: i64,
        amount: f64,
        #[opt(default = OptionalNode::NULL)] source: OptionalNode,
    ) {
        let damage = Damage::new(this.instance_id().to_core(), amount, source.entity());
        if this.bind().accepts(id, "damage", amount) {
            events::apply(Command::DamageAgent { agent: id, damage });
        }
    }

    /// Returns an agent's team, which is the crowd's `team` until it is given its own.
    #[func]
    fn get_agent_team(&self, id: i64) -> i64 {
        self.ask(id, |it| Some(it.team_at(it.crowd.index_of(id)?).into())).unwrap_or(-1)
    }

    /// Puts an agent in a team, from 0 to 65,535.
    #[func]
    fn set_agent_team(&mut self, id: i64, team: i64) {
        let team =
            u16::try_from(team).map_err(|_| format!("a team must be from 0 to {}, not {team}", u16::MAX));
        or_report(CLASS, team).and_then(|team| self.edit(id, |it| it.team = Some(team)));
    }

    /// Returns the id of the agent whose feet are nearest to `position` and within `radius`, or -1. It passes over those in
    /// `except_team`, so it finds the nearest enemy.
    #[func]
    fn get_nearest_agent(
        &self,
        position: Vector3,
        radius: f32,
        #[opt(default = -1)] except_team: i64,
    ) -> i64 {
        let nearest = |it: &mut CrowdBody| {
            it.crowd.nearest(position.to_core(), radius, |index| i64::from(it.team_at(index)) != except_team)
        };
        self.component.with(nearest).unwrap_or(-1)
    }

    /// Returns the colour that an agent's `scene` is multiplied by.
    #[func]
    fn get_agent_tint(&self, id: i64) -> Color {
        let tint = self.ask(id, |it| Some(it.crowd.traits_of(id)?.tint)).flatten();
        tint.map_or(Color::WHITE, |[red, green, blue]| Color::from_rgb(red, green, blue))
    }

    /// Multiplies the colours of an agent's `scene` by a colour. Its alpha is ignored.
    #[func]
    fn set_agent_tint(&mut self, id: i64, tint: Color) {
        let parts =
            Some([tint.r, tint.g, tint.b]).filter(|it| it.iter().all(|part| (0.0..=1.0e4).contains(part)));
        let parts = or_report(
            CLASS,
            parts.ok_or_else(|| format!("a tint's parts must be from 0 to 10000, not {tint}")),
        );
        parts.and_then(|parts| self.edit(id, |it| it.tint = Some(parts).filter(|it| *it != [1.0; 3])));
    }

    /// Returns the names of the animations in `scene`.
    #[func]
    fn get_animation_list(&mut self) -> PackedStringArray {
        self.figures().into_iter().flat_map(|it| it.names()).map(GString::from).collect()
    }

    /// Returns the animation that an agent has been given to loop, or an empty name.
    #[func]
    fn get_agent_animation(&self, id: i64) -> StringName {
        self.ask(id, |it| {
            Some(StringName::from(it.crowd.traits_of(id)?.animation.as_deref().unwrap_or_default()))
        })
        .unwrap_or_default()
    }

    /// Makes an agent play one of the animations of `scene` in a loop. With an empty name, it goes by its speed again.
    #[func]
    fn set_agent_animation(&mut self, id: i64, animation: StringName) {
        let name = Some(animation.to_string()).filter(|it| !it.is_empty());
        if name.as_ref().is_none_or(|name| self.animate(id, |it| it.clip(name, true)).is_some()) {
            self.edit(id, |it| it.animation = name.map(Into::into));
        }
    }

    /// Makes an agent play one of the animations of `scene` once, such as a blow, and then carry on as before. It returns the
    /// animation's length in seconds.
    #[func]
    fn play_agent_animation(&mut self, id: i64, animation: StringName) -> f32 {
        let play = |figures: &mut Figures| {
            let clip = figures.clip(&animation.to_string(), false)?;
            figures.playback(id).play_once(clip);
            Ok(clip.seconds)
        };
        self.animate(id, play).unwrap_or(0.0)
    }

    /// Sets how far an agent is through its animation, from 0 to 1. Agents start at different phases, so set them all to the same
    /// to make them march in step.
    #[func]
    fn set_agent_phase(&mut self, id: i64, phase: f32) {
        self.animate(id, |figures| match (0.0..=1.0).contains(&phase) {
            true => {
                figures.playback(id).phase = phase;
                Ok(())
            }
            false => Err(format!("a phase must be from 0 to 1, not {phase}")),
        });
    }

    /// Returns the instance of `near_scene` that stands in for an agent, or null.
    #[func]
    fn get_agent_node(&self, id: i64) -> Option<Gd<Node3D>> {
        self.ask(id, |it| it.crowd.index_of(id)).and_then(|_| self.near_nodes.node_of(id))
    }
}

impl LoamCrowd3D {
    /// `read` gives nothing if there is no such agent, which is reported.
    fn ask<R>(&self, id: i64, read: impl FnOnce(&mut CrowdBody) -> Option<R>) -> Option<R> {
        or_report(CLASS, self.component.with(read).ok_or_else(|| no_agent(id)))
    }

    fn edit(&mut self, id: i64, edit: impl FnOnce(&mut Traits)) -> Option<()> {
        self.ask(id, |it| it.crowd.traits_mut(id).map(edit))
    }

    fn accepts(&self, id: i64, what: &str, amount: f64) -> bool {
        let amount = Some(amount)
            .filter(|it| *it >= 0.0)
            .ok_or_else(|| format!("{what} must be 0 or more, not {amount}"));
        or_report(CLASS, amount).and_then(|_| self.ask(id, |it| it.crowd.index_of(id))).is_some()
    }

    fn animate<R>(&mut self, id: i64, work: impl FnOnce(&mut Figures) -> Result<R, String>) -> Option<R> {
        self.ask(id, |it| it.crowd.index_of(id))?;
        or_report(
            CLASS,
            self.figures()
                .ok_or_else(|| "it has no animations. Set its scene to a rigged model".to_owned())
                .and_then(work),
        )
    }
}
