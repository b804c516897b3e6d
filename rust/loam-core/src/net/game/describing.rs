//! From a simulation's components to those of a world file.

use glam::Vec3;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::spec::{BrainSpec, CharacterSpec, Component, HealthSpec};
use crate::base::EntityId;
use crate::gameplay::ai::{BrainComponent, Weapon};
use crate::gameplay::character::CharacterBody;
use crate::gameplay::combat::{Explosive, Health, Hitbox};
use crate::sim::Entities;

/// What stands for infinity, which JSON lacks.
pub(super) const LARGEST: f64 = 1.0e9;

/// The settings that may be null.
const OPTIONAL: [&str; 2] = ["projectiles", "speed"];

/// The same settings, with no infinite number.
pub fn finite<T: Clone + Serialize + DeserializeOwned>(settings: &T) -> T {
    fn limit(value: &mut Value) {
        match value {
            Value::Object(fields) => {
                fields.iter_mut().filter(|it| !OPTIONAL.contains(&it.0.as_str())).for_each(|it| limit(it.1))
            }
            _ if value.is_null() || value.as_f64().is_some_and(|it| it > 5.0 * LARGEST) => {
                *value = LARGEST.into()
            }
            _ => {}
        }
    }
    let mut value = serde_json::json!(settings);
    limit(&mut value);
    T::deserialize(value).unwrap_or_else(|_| settings.clone())
}

impl CharacterSpec {
    pub fn of(character: &CharacterBody) -> Self {
        let (actor, body) = (&character.actor, &character.actor.params.body);
        let shape = actor.standing.as_ref().unwrap_or(&body.shape);
        Self {
            radius: shape.girth(),
            height: shape.height(),
            to_feet: character.to_feet,
            floating: body.floating,
            max_step_height: body.max_step_height,
            floor_max_angle: body.floor_max_angle,
            jump_height: body.jump_height,
            mass: character.mass,
            push_force: finite(&character.push_force),
            face_travel: character.face_travel,
            profile: finite(&actor.profile),
            steering: character.tuning.as_ref().map(finite),
        }
    }

    pub(super) fn middle(&self) -> Vec3 {
        self.to_feet + Vec3::Y * self.height / 2.0
    }
}

impl HealthSpec {
    pub(super) fn of(health: &Health) -> Self {
        Self {
            max: health.max(),
            points: (health.missing() > 0.0).then(|| health.points()),
            armor: health.armor,
            resistances: health.resistances.clone(),
            is_invulnerable: health.is_invulnerable,
            invulnerability_seconds: health.invulnerability_seconds,
        }
    }
}

impl BrainSpec {
    pub(super) fn of(brain: &BrainComponent, index_of: impl Fn(EntityId) -> Option<usize>) -> Self {
        Self {
            settings: finite(&brain.brain.settings),
            style: finite(&brain.style),
            weapon: Weapon {
                projectiles: brain.weapon.projectiles.and_then(&index_of).map(|it| it as u64),
                ..brain.weapon
            },
            target: brain.target.and_then(index_of),
            group: brain.group.clone(),
            mask: brain.mask,
            controls_body: brain.controls_body,
            follows_threat: brain.follows_threat,
            hearing: brain.hearing,
            alert_radius: finite(&brain.alert_radius),
        }
    }
}

/// Those of an entity's components whose settings are all in the simulation. `index_of` gives another entity's place in the file.
pub fn describe(
    entities: &Entities,
    entity: EntityId,
    index_of: impl Fn(EntityId) -> Option<usize>,
) -> Vec<Component> {
    let all = [
        entities.characters.get(entity).map(|it| Component::Character(CharacterSpec::of(it).into())),
        entities.healths.get(entity).map(|it| Component::Health(HealthSpec::of(it))),
        entities.teams.get(entity).map(|it| Component::Team(*it)),
        entities.brains.get(entity).map(|it| Component::Brain(BrainSpec::of(it, index_of).into())),
        entities.routines.get(entity).map(|it| Component::Routine {
            stops: it.stops().to_vec(),
            pace: it.pace(),
            talk_distance: finite(&it.talk_distance),
            home: it.home,
        }),
        entities
            .projectiles
            .get(entity)
            .map(|it| Component::Launcher { mask: it.mask, ballistics: it.ballistics }),
        entities.explosives.get(entity).map(
            |&Explosive { blast, damage, damage_type, mask, shield_mask, .. }| Component::Explosive {
                blast: finite(&blast),
                damage,
                damage_type,
                mask,
                shield_mask,
            },
        ),
        entities.hitboxes.get(entity).map(|&Hitbox { multiplier, impact, damage_type, .. }| {
            Component::Hitbox { multiplier, impact, damage_type }
        }),
    ];
    all.into_iter().flatten().collect()
}
