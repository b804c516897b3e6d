//! Carries out AI's move commands: by steering a character, by asking the host, or by sliding a body that has no physics.

use std::collections::BTreeMap;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Override, Request, Scene, Simulation};
use crate::base::EntityId;

use crate::gameplay::ai::{Controller, MoveCommand, Priority, TargetInfo};
use crate::gameplay::character::CharacterBody;

/// In metres a second, for a body without physics whose command names no speed.
const SLIDE_SPEED: f32 = 3.0;

/// What a character leaves between itself and the body that it closes with, in metres.
const ELBOW_ROOM: f32 = 0.25;

/// A target that reaches farther than this many metres is no body but a place, such as a house.
const MAX_GIRTH: f32 = 2.5;

#[derive(Clone, Default, Deserialize, Serialize)]
pub(super) struct Controllers {
    /// The controller that moves each body now.
    owners: BTreeMap<EntityId, (Priority, EntityId)>,
    /// How many exist. When the last has gone the counts start again, so a scene plays the same whatever came before it.
    alive: usize,
    /// How many of each priority have been made, and the ray budget's tick when the first was.
    made: [u64; 3],
    first_tick: u64,
}

impl Simulation {
    /// Links a brain, a tree or a routine to its body. [`drop_controller`](Self::drop_controller) must follow.
    pub fn new_controller(
        &mut self,
        scene: &dyn Scene,
        owner: EntityId,
        body: EntityId,
        priority: Priority,
    ) -> Option<Controller> {
        let location = scene.locate(body)?;
        if self.controllers.alive == 0 {
            (self.controllers.made, self.controllers.first_tick) = ([0; 3], self.perception.budget.tick());
            self.perception.budget.forget_bookings();
        }
        self.controllers.alive += 1;
        self.controllers.made[priority as usize] += 1;
        let number = self.controllers.made[priority as usize];
        Some(Controller {
            owner,
            priority,
            body,
            space: location.space,
            middle: location.middle,
            number,
            phase: number.wrapping_sub(self.controllers.first_tick),
            is_character: self.entities.characters.contains(body),
            moves_itself: scene.has_override(body, Override::MoveToward),
            faces_itself: scene.has_override(body, Override::Face),
            sees_itself: scene.has_override(body, Override::CanSee),
            is_going: false,
            last_point: None,
        })
    }

    pub fn drop_controller(&mut self, controller: &mut Controller) {
        self.release(controller);
        self.controllers.alive = self.controllers.alive.saturating_sub(1);
    }

    /// Lets go of the body, if this controller has it.
    pub fn release(&mut self, controller: &mut Controller) {
        if self.controllers.owners.get(&controller.body).is_some_and(|it| it.1 == controller.owner) {
            self.controllers.owners.remove(&controller.body);
            self.entities.characters.get_mut(controller.body).into_iter().for_each(|it| it.set_command(None));
            self.send(controller, None, 0.0);
        }
    }

    /// Returns false if a controller of higher priority has the body, or the body is dead.
    pub fn control(
        &mut self,
        scene: &dyn Scene,
        controller: &mut Controller,
        command: MoveCommand,
        delta: f64,
    ) -> bool {
        let (body, mut face) = (controller.body, command.face);
        if self.entities.is_dead(body) {
            self.release(controller);
            return false;
        }
        let owner = self.controllers.owners.entry(body).or_insert((controller.priority, controller.owner));
        if owner.0 > controller.priority {
            return false;
        }
        *owner = (controller.priority, controller.owner);
        if controller.is_steered() {
            let command = MoveCommand { face: face.take_if(|_| !controller.faces_itself), ..command };
            self.entities.characters.get_mut(body).into_iter().for_each(|it| it.set_command(Some(command)));
        } else if let Some(position) = scene.transform(body).map(|it| Vec3::from(it.translation)) {
            let point = command.goal.point(position);
            if controller.moves_itself {
                let (point, ahead) = controller.lead(position, point);
                face = face.or(ahead);
                self.send(controller, point, delta);
            } else if let Some(point) = point.filter(|&point| point != position) {
                // A slide may end on its point within this tick.
                face = face.or(Some(point + (point - position) * 100.0));
                let origin =
                    position.move_towards(point, command.speed.unwrap_or(SLIDE_SPEED) * delta as f32);
                self.events.push(Request::Slide { body, origin }.into());
            }
        }
        face.inspect(|&point| self.face(controller, point, delta));
        true
    }

    pub fn face(&mut self, controller: &Controller, point: Vec3, delta: f64) {
        self.events.push(
            Request::Face { body: controller.body, point, delta, is_overridden: controller.faces_itself }
                .into(),
        );
    }

    /// The body, if it is a character.
    pub fn character_of(&self, controller: &Controller) -> Option<&CharacterBody> {
        controller.is_character.then(|| self.entities.characters.get(controller.body))?
    }

    pub fn floats(&self, controller: &Controller) -> bool {
        self.character_of(controller).is_some_and(|it| it.actor.params.body.floating)
    }

    /// The layers that are solid to the body.
    pub fn mask_of(&self, controller: &Controller) -> u32 {
        self.character_of(controller).map_or(u32::MAX, |it| it.actor.params.body.mask)
    }

    /// How near the body's origin can come to a target's, in metres. Only a character is kept off by its size.
    pub fn clearance(&self, controller: &Controller, target: &TargetInfo) -> f32 {
        let girth =
            || self.collision(target.space).map_or(0.0, |world| world.girth_of(target.id, target.origin));
        self.character_of(controller)
            .map_or(0.0, |it| it.actor.params.radius() + girth().min(MAX_GIRTH) + ELBOW_ROOM)
    }

    /// With no point, a body that was going somewhere is told to stay where it is.
    fn send(&mut self, controller: &mut Controller, point: Option<Vec3>, delta: f64) {
        let is_going = controller.moves_itself && point.is_some();
        if std::mem::replace(&mut controller.is_going, is_going) || is_going {
            self.events.push(Request::MoveToward { body: controller.body, point, delta }.into());
        }
    }
}
