//! A client's own player: it moves at once, and is put right when the host has it elsewhere.

use glam::Vec3;
use loam_core::gameplay::character::{Control, InputRules};
use loam_core::net::{Id, OwnState, Prediction, Timeline, add_correction, ease};

use super::players;
use super::spot::{Footing, frame_of};
use crate::nodes::movement::LoamCharacter3D;
use crate::support::convert::{ToCore, ToEngine};
use crate::support::ptrcall;
use crate::support::teleport::{put_at, teleport};

#[derive(Default)]
pub struct Pilot {
    pub prediction: Prediction,
    footing: Footing,
    /// The host's count of teleports and its sum of upward knock-backs, once it has said where the player is.
    last: Option<(u8, f32)>,
}

impl Pilot {
    /// Returns how many metres out the prediction was, unless it was right or the player has been teleported.
    pub fn reconcile(
        &mut self,
        taken: u64,
        OwnState { mut motion, spot }: OwnState,
        timeline: &Timeline,
    ) -> Option<f32> {
        let player = players::local()?;
        let (id, last) = (player.instance_id(), self.last.replace((motion.teleports, motion.lift)));
        let has_leapt = last.is_none_or(|it| it.0 != motion.teleports);
        self.prediction.answer(taken);
        let mut error = None;
        if has_leapt || !self.prediction.agrees_with(&spot) {
            let frame = frame_of(spot.platform);
            self.footing.platform = frame.and(spot.platform);
            motion.body.feet = frame.map_or(motion.body.feet, |it| it.transform_point3(spot.feet));
            if has_leapt {
                put_at(
                    player.clone().upcast(),
                    (motion.body.feet - players::with_body(id, |it| it.to_feet)?).to_engine(),
                );
            }
            let before = player.get_global_position().to_core();
            let carried =
                spot.platform.and_then(|it| timeline.remotes.get(&it)).map_or(Vec3::ZERO, |it| it.velocity);
            let path = LoamCharacter3D::replay(&player, (&motion, carried), self.prediction.inputs())?;
            self.prediction.correct(spot, path.into_iter().map(|feet| self.footing.spot_of(feet)));
            let back = self.footing.undo_platform_move();
            let origin = players::with_body(id, |it| {
                // Its platform has made this tick's move, which it has yet to ride. A script's replayed move has ridden it.
                let body = &mut it.actor.agent.body;
                if !(it.actor.is_scripted && body.is_grounded() && self.prediction.inputs().len() > 0) {
                    body.feet = back.transform_point3(body.feet);
                }
                let shift = it.origin() - before;
                it.easing = if has_leapt { Vec3::ZERO } else { add_correction(it.easing, shift) };
                error = (!has_leapt).then_some(shift.length());
                it.origin()
            })?;
            if origin.distance(before) > 1e-4 {
                teleport(player.upcast(), |it| it.set_global_position(origin.to_engine()));
            }
        }
        let lift = last.map_or(0.0, |it| motion.lift - it.1);
        (lift != 0.0).then(|| players::with_body(id, |it| it.actor.agent.body.knock_back(Vec3::Y * lift)));
        error
    }

    /// Before the game's scripts.
    pub fn prepare(&self, rules: InputRules, delta: f32) -> Option<()> {
        let player = players::local()?;
        let shift = players::with_body(player.instance_id(), |it| {
            it.control = Control::Predicted { rules, slide: None };
            let eased = ease(it.easing, delta);
            eased - std::mem::replace(&mut it.easing, eased)
        })?;
        let origin = (shift != Vec3::ZERO).then(|| player.get_global_position() + shift.to_engine())?;
        ptrcall::move_node(player.instance_id().to_core(), Some(origin), 0.0);
        Some(())
    }

    /// After each tick.
    pub fn note_step(&mut self, is_posed: impl Fn(Id) -> bool) -> Option<()> {
        let player = players::local().filter(|it| it.can_process() && self.last.is_some())?;
        let spot = self.footing.follow(player.instance_id(), is_posed)?;
        let (input, is_grounded) = players::with_body(player.instance_id(), |it| {
            (it.take_input(), it.actor.agent.body.is_grounded() || it.actor.params.body.floating)
        })?;
        self.prediction.push_unless_resting(input?.facing(player.get_rotation().y), spot, is_grounded);
        Some(())
    }
}
