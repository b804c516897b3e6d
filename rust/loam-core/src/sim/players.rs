//! Steps that are taken from a player's inputs: by the host as they arrive, and by their owner again after a correction.

use glam::Vec3;

use super::{Scene, Simulation};
use crate::base::EntityId;
use crate::gameplay::character::{Control, PlayerMotion};
use crate::movement::{Input, InputFlags, SlideSettings};

impl Simulation {
    /// Before the characters move. A player's last input is left for that move, which also rides platforms.
    /// Returns each player, with where it began.
    pub(super) fn drive_players(&mut self, scene: &dyn Scene, delta: f32) -> Vec<(EntityId, Vec3)> {
        let mut driven = Vec::new();
        for (entity, character) in self.entities.characters.iter_mut() {
            let (is_ready, feet) =
                (character.is_placed() && character.is_active, character.actor.agent.body.feet);
            if let Control::Driven(remote) = &mut character.control {
                let due = std::mem::take(&mut remote.due);
                driven.extend(is_ready.then_some((entity, feet, due, remote.settings)));
            }
        }
        let drive = |(entity, start, mut due, settings): (_, _, Vec<Input>, _)| {
            let last = due.pop_if(|it| !it.has(InputFlags::SLIDE));
            due.into_iter().for_each(|input| _ = self.step_player(scene, entity, input, &settings, delta));
            let character = self.entities.characters.get_or_default(entity);
            match last {
                Some(input) => _ = character.obey(input, self.settings.gravity, delta),
                None => character.sit_out(),
            }
            (entity, start)
        };
        driven.into_iter().map(drive).collect()
    }

    fn step_player(
        &mut self,
        scene: &dyn Scene,
        entity: EntityId,
        input: Input,
        settings: &SlideSettings,
        delta: f32,
    ) -> Option<()> {
        let (gravity, is_dead) = (self.settings.gravity, self.entities.is_dead(entity));
        let character = self.entities.characters.get_mut(entity)?;
        if let Some(velocity) = character.obey(input, gravity, delta) {
            return self.move_and_slide(scene, entity, velocity, settings, delta);
        }
        let space = self.spaces.get_mut(character.space?)?;
        character.prepare(self.clock.rate() as f32, gravity, &space.zones, is_dead);
        character.actor.step_alone(&mut space.collision, delta);
        character.finish(delta);
        Some(())
    }

    /// Puts a predicted player where the host had it, and takes its later steps again. Returns its feet after each.
    ///
    /// Platforms stand still meanwhile, so in the air it loses the `carried` velocity of the platform that it has left.
    pub fn replay(
        &mut self,
        scene: &dyn Scene,
        (entity, settings): (EntityId, &SlideSettings),
        (motion, carried): (&PlayerMotion, Vec3),
        inputs: impl Iterator<Item = Input>,
        delta: f32,
    ) -> Option<Vec<Vec3>> {
        let character = self.entities.characters.get_mut(entity).filter(|it| it.is_placed())?;
        let (end, earlier) = (character.rewind(motion), self.events.len());
        let step = |input| {
            let body = &mut self.entities.characters.get_or_default(entity).actor.agent.body;
            body.feet -= carried * delta * f32::from(!body.is_grounded());
            self.step_player(scene, entity, input, settings, delta);
            self.entities.characters.get_or_default(entity).actor.agent.body.feet
        };
        let path = inputs.map(step).collect();
        self.events.truncate(earlier);
        end(self.entities.characters.get_mut(entity)?);
        self.show_character(entity);
        Some(path)
    }
}
