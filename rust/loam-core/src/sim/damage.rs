//! The one path by which damage and healing reach an entity.
//!
//! They go to the entity's override, or else to its health, or else to its brain. A hitbox or a ragdoll's limb passes them on
//! to its holder. A hit is then tested in this order: teams, invulnerability, the host's filter, resistance and armour.

use glam::Vec3;

use super::{Command, Damage, Event, Override, Request, Scene, Simulation};
use crate::base::EntityId;
use crate::gameplay::combat::{Health, Protection};

enum Receiver {
    Host(EntityId),
    Hitbox(EntityId),
    Health(EntityId),
    Brain(EntityId),
}

/// For a brain, which counts in single precision.
fn narrow(amount: f64) -> f32 {
    (amount as f32).min(f32::MAX)
}

impl Simulation {
    pub fn takes_damage(&self, scene: &dyn Scene, entity: EntityId) -> bool {
        self.receiver_of(scene, entity, Override::TakeDamage).is_some()
    }

    /// The nearest entity above a part, up to the first body, that takes damage and is no hitbox.
    pub fn holder_of(&self, scene: &dyn Scene, part: EntityId) -> Option<EntityId> {
        let next = |&entity: &EntityId| (!scene.kind(entity).is_body()).then(|| scene.parent(entity))?;
        std::iter::successors(scene.parent(part), next)
            .find(|&it| !self.entities.hitboxes.contains(it) && self.takes_damage(scene, it))
    }

    /// The holder of a hitbox or of a ragdoll's limb. `None` for anything else.
    pub(super) fn whole_of(&self, scene: &dyn Scene, part: EntityId) -> Option<EntityId> {
        let ragdoll = self.entities.limbs.get(&part).copied();
        self.holder_of(scene, ragdoll.or(self.entities.hitboxes.contains(part).then_some(part))?)
    }

    /// Who is hurt when this is, counting all the parts of one body as one.
    pub(super) fn victim_of(&self, scene: &dyn Scene, entity: EntityId) -> Option<EntityId> {
        self.whole_of(scene, entity).or_else(|| self.takes_damage(scene, entity).then_some(entity))
    }

    /// Whether healing would reach an entity that lacks something.
    pub(super) fn needs_healing(&self, scene: &dyn Scene, entity: EntityId) -> bool {
        match self.receiver_of(scene, entity, Override::Heal).filter(|_| !self.entities.is_dead(entity)) {
            Some(Receiver::Host(it) | Receiver::Health(it)) => {
                self.entities.healths.get(it).is_none_or(|it| it.missing() > 0.0)
            }
            _ => false,
        }
    }

    fn receiver_of(&self, scene: &dyn Scene, entity: EntityId, what: Override) -> Option<Receiver> {
        let own = |entity| {
            if scene.has_override(entity, what) {
                Some(Receiver::Host(entity))
            } else if self.entities.hitboxes.contains(entity) {
                (what == Override::TakeDamage).then_some(Receiver::Hitbox(entity))
            } else {
                self.entities.healths.contains(entity).then_some(Receiver::Health(entity))
            }
        };
        own(entity).or_else(|| match self.entities.limbs.contains_key(&entity) {
            true => self.receiver_of(scene, self.whole_of(scene, entity)?, what),
            false => (self.entities.health_links.first_of(entity).and_then(own))
                .or_else(|| self.entities.brain_links.first_of(entity).map(Receiver::Brain)),
        })
    }

    pub(super) fn deal_damage(&mut self, scene: &dyn Scene, damage: Damage) {
        if self.is_friendly(scene, &damage, None) {
            return;
        }
        match self.receiver_of(scene, damage.target, Override::TakeDamage) {
            Some(Receiver::Host(target)) => {
                self.events.push(Request::TakeDamage(Damage { target, ..damage }).into())
            }
            Some(Receiver::Hitbox(target)) => self.damage_hitbox(scene, Damage { target, ..damage }),
            Some(Receiver::Health(target)) => self.damage_health(scene, Damage { target, ..damage }),
            Some(Receiver::Brain(target)) => self.hurt_brain(scene, Damage { target, ..damage }),
            None => {}
        }
    }

    pub(super) fn heal(&mut self, scene: &dyn Scene, entity: EntityId, amount: f64) {
        match self.receiver_of(scene, entity, Override::Heal).filter(|_| !self.entities.is_dead(entity)) {
            Some(Receiver::Host(target)) => self.events.push(Request::Heal { target, amount }.into()),
            Some(Receiver::Health(health)) => self.edit_health(health, |it| _ = it.change(amount)),
            _ => {}
        }
    }

    pub(super) fn damage_hitbox(&mut self, scene: &dyn Scene, damage: Damage) {
        let multiplier = self.entities.hitboxes.get(damage.target).map_or(1.0, |it| it.multiplier);
        let damage = Damage { amount: (damage.amount * multiplier).min(f64::MAX), ..damage };
        self.events.push(Event::Damaged(damage));
        let holder = self.holder_of(scene, damage.target);
        self.events.extend(holder.map(|target| Command::Damage(Damage { target, ..damage }).into()));
    }

    pub(super) fn damage_health(&mut self, scene: &dyn Scene, damage: Damage) {
        if self.is_open_to(&damage) && scene.has_override(damage.target, Override::FilterDamage) {
            self.events.push(Request::FilterDamage(damage).into());
        } else {
            self.accept_damage(scene, damage);
        }
    }

    fn is_open_to(&self, damage: &Damage) -> bool {
        self.entities
            .healths
            .get(damage.target)
            .is_some_and(|it| !it.ignores(damage, self.clock.normal_seconds()))
    }

    pub(super) fn accept_damage(&mut self, scene: &dyn Scene, damage: Damage) {
        let (now, is_open) = (self.clock.normal_seconds(), self.is_open_to(&damage));
        let worn = self.sheet_beside(damage.target).map(|it| it.protection(damage.kind)).unwrap_or_default();
        let Some(health) = self.entities.healths.get_mut(damage.target).filter(|_| is_open) else { return };
        let own = health.protection(damage.kind);
        let protection =
            Protection { resistance: own.resistance + worn.resistance, armor: own.armor + worn.armor };
        let (taken, has_died) = (-health.change(-protection.lessen(&damage)), health.is_dead());
        if taken > 0.0 && !damage.is_periodic {
            health.shield(health.invulnerability_seconds, now);
        }
        // A blow that glances off is still noticed.
        if let Some(target) = self.brain_beside(damage.target).filter(|_| damage.amount > 0.0) {
            self.hurt_brain(scene, Damage { target, amount: taken, ..damage });
        }
        if taken > 0.0 {
            self.report_health(damage.target);
            self.events.push(Event::Damaged(Damage { amount: taken, ..damage }));
            self.events.extend(has_died.then_some(Command::ConfirmDeath { health: damage.target }.into()));
        }
    }

    pub(super) fn revive(&mut self, health: EntityId, points: f64) {
        let now = self.clock.normal_seconds();
        if let Some(it) = self.entities.healths.get_mut(health).filter(|it| it.is_dead() && points > 0.0) {
            it.set_points(points);
            it.shield(it.invulnerability_seconds, now);
            self.report_health(health);
            self.events.push(Event::Revived { health });
        }
    }

    pub(super) fn confirm_death(&mut self, health: EntityId) {
        if self.entities.healths.get(health).is_some_and(Health::is_dead) {
            self.events.push(Event::Died { health });
            self.end_timed_effects(health);
        }
    }

    /// The target is the brain itself. It feels pain, learns where the source is, and holds it against them.
    pub fn hurt_brain(&mut self, scene: &dyn Scene, Damage { target, amount, source, .. }: Damage) {
        let place = source.and_then(|source| scene.transform(source)).map(|it| Vec3::from(it.translation));
        let now = self.clock.normal_seconds();
        self.entities.brains.get_or_default(target).hurt(
            narrow(amount),
            place.filter(|it| it.abs().max_element() <= 1.0e6),
            now,
        );
        source.inspect(|&source| self.add_threat(scene, target, source, narrow(amount)));
    }

    pub(super) fn edit_health(&mut self, entity: EntityId, edit: impl FnOnce(&mut Health)) {
        let Some(health) = self.entities.healths.get_mut(entity) else { return };
        let before = (health.points(), health.max());
        edit(health);
        if (health.points(), health.max()) != before {
            self.report_health(entity);
        }
    }

    pub(super) fn report_health(&mut self, health: EntityId) {
        let missing = self.entities.healths.get(health).map_or(0.0, Health::missing);
        if let Some(brain) = self.brain_beside(health).and_then(|brain| self.entities.brains.get_mut(brain)) {
            brain.wounds = narrow(missing);
        }
        self.note_life(health);
        self.events.push(Event::HealthChanged { health });
    }

    fn brain_beside(&self, health: EntityId) -> Option<EntityId> {
        self.entities.brain_links.first_of(self.entities.health_links.body_of(health)?)
    }
}
