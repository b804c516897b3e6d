//! Doors, triggers and pickups.

use glam::{Affine3A, Vec3};
use rustc_hash::FxHashSet;

use super::{AgentId, Area, Command, Damage, Event, Scene, Simulation};
use crate::base::EntityId;
use crate::collision::{Kinds, QueryFilter, SharedSolid};
use crate::gameplay::props::Trigger;
use crate::geometry::Solid;
use crate::movement::MAX_TRAVEL;

/// A trigger with no member of its group near it looks once in this many ticks, in case it has been moved.
const IDLE_TICKS: u8 = 8;

/// A member counts as near within this many metres, which covers its size and a tick's move.
const NEAR: f32 = MAX_TRAVEL + 4.0;

impl Simulation {
    pub(super) fn set_door(&mut self, door: EntityId, is_open: bool) {
        if std::mem::replace(&mut self.entities.doors.get_or_default(door).is_open, is_open) != is_open {
            self.events.push(Event::DoorMoved { door, is_open });
        }
        self.spaces.values_mut().for_each(|space| space.collision.set_passable(door, is_open));
    }

    pub(super) fn remove_door(&mut self, door: EntityId) {
        if self.entities.doors.remove(door).is_some() {
            self.spaces.values_mut().for_each(|space| space.collision.set_passable(door, false));
        }
    }

    pub(super) fn collect(
        &mut self,
        scene: &dyn Scene,
        pickup: EntityId,
        collector: EntityId,
        bag: Option<EntityId>,
    ) {
        let needs_healing = self.needs_healing(scene, collector);
        let Some(component) =
            (!self.entities.is_dead(collector)).then(|| self.entities.pickups.get_mut(pickup)).flatten()
        else {
            return;
        };
        let Some(collection) =
            component.give(bag.and_then(|bag| self.entities.bags.get_mut(bag)), needs_healing)
        else {
            return;
        };
        self.events.push(Event::PickupChanged { pickup, is_spent: collection.is_spent });
        if collection.healing > 0.0 {
            self.events.push(Command::Heal { target: collector, amount: collection.healing }.into());
        }
        bag.filter(|_| collection.items > 0).inspect(|&bag| self.report_bag(bag));
        self.events.push(Event::Collected { pickup, collector });
    }

    pub(super) fn run_triggers(&mut self, scene: &dyn Scene) {
        self.forget_targets();
        let mut triggers = std::mem::take(&mut self.entities.triggers);
        for (id, trigger) in triggers.iter_mut() {
            let Some((mut touching, agents)) = self.sense(scene, id, trigger) else { continue };
            let (amount, kind) = (trigger.damage, trigger.damage_type);
            let damage_to = |target| Damage { kind, ..Damage::new(target, amount, Some(id)) };
            let known: FxHashSet<AgentId> =
                std::mem::replace(&mut trigger.agents, agents).into_iter().collect();
            for &agent @ (crowd, _) in &trigger.agents {
                touching.extend((!touching.contains(&crowd)).then_some(crowd));
                if !(known.contains(&agent) || trigger.is_restored && trigger.touching.contains(&crowd))
                    && trigger.damage > 0.0
                {
                    self.events
                        .push(Command::DamageAgent { agent: agent.1, damage: damage_to(crowd) }.into());
                }
            }
            trigger.is_restored = false;
            let before = std::mem::replace(&mut trigger.touching, touching);
            self.events.extend((before != trigger.touching).then_some(Event::TriggerChanged { trigger: id }));
            for &body in trigger.touching.iter().filter(|body| !before.contains(body)) {
                self.events.push(Event::TriggerEntered { trigger: id, body });
                let damage = damage_to(body);
                self.events.extend(
                    (damage.amount > 0.0 && !self.entities.crowds.contains(body))
                        .then_some(Command::Damage(damage).into()),
                );
            }
        }
        self.entities.triggers = triggers;
    }

    /// The bodies and the agents in a trigger. `None` if it is paused, or has no need to look.
    fn sense(
        &mut self,
        scene: &dyn Scene,
        id: EntityId,
        trigger: &mut Trigger,
    ) -> Option<(Vec<EntityId>, Vec<AgentId>)> {
        let group = trigger.group.as_ref().map(|name| self.perception.read_group(scene, name));
        let members = group.map(|group| self.perception.members(group));
        if let Some((members, (centre, radius, ticks @ 1..))) = members.zip(trigger.last_look.as_mut()) {
            *ticks -= 1;
            (!trigger.touching.is_empty()
                || members.iter().any(|it| it.origin.distance(*centre) < *radius + NEAR))
            .then_some(())?;
        }
        scene.active_transform(id)?;
        let Some(area) = (!trigger.is_disarmed).then(|| scene.area(id)).flatten() else {
            return Some(Default::default());
        };
        let counts = |entity| {
            members.map_or_else(
                || scene.kind(entity).is_mobile(),
                |members| members.iter().any(|it| it.id == entity),
            )
        };
        let (centre, radius) = (area.transform.translation.into(), reach_of(&area));
        trigger.last_look = Some((centre, radius, IDLE_TICKS));
        let (Some(world), mut touching) = (self.collision(area.space), Vec::new()) else {
            return Some(Default::default());
        };
        let filter = QueryFilter::new(area.mask, Kinds::MOVING | Kinds::STATIC).only(&counts);
        for (offset, solid) in area.shapes.iter() {
            let pose = area.transform * *offset;
            let near = world.characters_near([centre; 2], radius + MAX_TRAVEL, area.mask);
            let swept = near.into_iter().filter(|&it| self.has_swept(it, solid.solid(), pose) && counts(it));
            for body in world.overlap(solid, pose, 0.0, filter).into_iter().chain(swept) {
                touching.extend((!touching.contains(&body)).then_some(body));
            }
        }
        Some((touching, if members.is_none() { self.agents_in(&area) } else { Vec::new() }))
    }

    /// Whether a character passed through a box on its last move, however fast that was.
    fn has_swept(&self, entity: EntityId, solid: &Solid, pose: Affine3A) -> bool {
        let (Solid::Box { half_extents }, Some(character)) = (solid, self.entities.characters.get(entity))
        else {
            return false;
        };
        character.is_placed()
            && character.actor.params.body.shape.sweeps_box(character.path(), pose, 2.0 * *half_extents)
    }
}

/// How far an area's shapes reach from its origin, in metres.
fn reach_of(area: &Area) -> f32 {
    let reach = |(offset, solid): &(Affine3A, SharedSolid)| {
        let ([half, middle], pose) =
            (solid.solid().extent().unwrap_or([Vec3::splat(1.0e6), Vec3::ZERO]), area.transform * *offset);
        pose.transform_point3(middle).distance(area.transform.translation.into())
            + (pose.matrix3.abs() * half).length()
    };
    area.shapes.iter().map(reach).fold(0.0, f32::max)
}
