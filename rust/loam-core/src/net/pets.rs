//! Robots that keep at their owners' heels, as characters of the host's simulation.

use std::f32::consts::TAU;

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles};
use std::collections::BTreeMap;

use super::poses::{Body, Pose, PoseFlags};
use super::protocol::{FIRST_PET, Id};
use super::shared_world::SharedWorld;
use crate::base::EntityId;
use crate::base::curves::heading;
use crate::collision::Capsule;
use crate::movement::{Character, CharacterSettings};
use crate::navigation::{Order, Tuning};
use crate::sim::{BodyKind, Scene, SceneNode, Simulation};

const BODY: Capsule = Capsule { radius: 0.25, height: 0.6 };

/// One that is left this many metres behind is put down by its owner again. It is tried once in this many ticks.
const LEASH: f32 = 30.0;
const LEASH_TICKS: u64 = 20;

/// The ways in which a place to land is looked for.
const BEARINGS: u32 = 8;

pub(super) struct Pet {
    pub id: Id,
    pub owner: Id,
    pub chassis: u8,
    entity: EntityId,
    pub feet: Vec3,
    pub seen: Body,
}

#[derive(Default)]
pub(super) struct Pets {
    pub all: Vec<Pet>,
    /// The character that stands in for each player who has pets.
    owners: BTreeMap<Id, EntityId>,
    issued: Id,
}

/// A character that blocks nobody, facing along x and z.
fn spawn(sim: &mut Simulation, settings: &CharacterSettings, feet: Vec3, facing: Vec2) -> EntityId {
    let entity = sim.spawn(SceneNode {
        kind: BodyKind::Character,
        transform: pose(feet, facing),
        ..SceneNode::default()
    });
    let character = sim.entities.characters.get_or_default(entity);
    (character.actor.params.body, character.layer, character.follow_clock) = (settings.clone(), 0, false);
    entity
}

pub(super) fn pose(feet: Vec3, facing: Vec2) -> Affine3A {
    let back = -facing.extend(0.0).xzy();
    Affine3A::from_cols(Vec3::Y.cross(back).into(), Vec3::Y.into(), back.into(), feet.into())
}

/// Clients turn a body to its travel by themselves.
pub(super) fn pose_of(feet: Vec3, body: &Character) -> Pose {
    Pose::new(feet, Quat::IDENTITY, if body.is_grounded() { PoseFlags::GROUNDED } else { PoseFlags::empty() })
}

fn pet_settings(shared_world: &SharedWorld) -> CharacterSettings {
    CharacterSettings { shape: BODY.into(), ..shared_world.settings.clone() }
}

/// The nearest way to straight behind that it could walk to, so never past a wall or over a drop.
fn landing(
    shared_world: &SharedWorld,
    (feet, facing): (Vec3, Vec2),
    slot: u32,
    is_taken: impl Fn(Vec3) -> bool,
) -> Option<Character> {
    let local = Tuning::pet().spawn_offset(slot).xz();
    let behind = facing.perp() * local.x - facing * local.y;
    let offset = behind + behind.normalize_or_zero() * shared_world.rules.radius;
    let turns = (0..BEARINGS).map(|it| it.div_ceil(2) as f32 * if it % 2 == 0 { 1.0 } else { -1.0 });
    turns
        .filter_map(|turn| {
            shared_world.walk(
                &pet_settings(shared_world),
                feet,
                heading(turn * TAU / BEARINGS as f32).rotate(offset),
            )
        })
        .find(|body| !is_taken(body.feet))
}

impl Pets {
    pub fn count_of(&self, owner: Id) -> usize {
        self.all.iter().filter(|pet| pet.owner == owner).count()
    }

    /// `None` if there is no room for it.
    pub fn deploy(
        &mut self,
        shared_world: &mut SharedWorld,
        owner: Id,
        chassis: u8,
        feet: Vec3,
        facing: Vec2,
    ) -> Option<Id> {
        let is_taken = |spot: Vec3| {
            self.all.iter().any(|it| it.owner == owner && it.feet.distance(spot) < 2.0 * BODY.radius)
        };
        shared_world.prepare(feet);
        let body = landing(shared_world, (feet, facing), self.count_of(owner) as u32, is_taken)?;
        let ids = std::iter::repeat_with(|| {
            self.issued = (self.issued + 1) % FIRST_PET;
            FIRST_PET + self.issued
        });
        let id = { ids }.find(|&id| self.all.iter().all(|pet| pet.id != id))?;
        let (settings, SharedWorld { sim, settings: player, .. }) =
            (pet_settings(shared_world), shared_world);
        let leader = *self.owners.entry(owner).or_insert_with(|| spawn(sim, player, feet, facing));
        sim.entities.characters.get_or_default(leader).is_active = false;
        let entity = spawn(sim, &settings, body.feet, facing);
        let pet = sim.entities.characters.get_or_default(entity);
        (pet.tuning, pet.actor.agent.body) = (Some(Tuning::pet()), body);
        pet.steer(Order::Formation(leader));
        self.all.push(Pet { id, owner, chassis, entity, feet: body.feet, seen: Body::new(id) });
        Some(id)
    }

    /// Gives their ids.
    pub fn recall(&mut self, sim: &mut Simulation, owner: Id) -> Vec<Id> {
        let pets: Vec<_> = self.all.extract_if(.., |pet| pet.owner == owner).collect();
        pets.iter()
            .map(|pet| pet.entity)
            .chain(self.owners.remove(&owner))
            .for_each(|entity| sim.despawn(entity));
        pets.iter().map(|pet| pet.id).collect()
    }

    /// Before the simulation's tick. `place_of` gives a player's feet, and the way that they face.
    pub fn follow(
        &mut self,
        shared_world: &mut SharedWorld,
        place_of: impl Fn(Id) -> (Vec3, Vec2),
        tick: u64,
    ) {
        for (&owner, &entity) in &self.owners {
            let (feet, facing) = place_of(owner);
            shared_world.sim.set_transform(entity, pose(feet, facing));
        }
        for pet in self.all.iter().filter(|pet| (tick + pet.id).is_multiple_of(LEASH_TICKS)) {
            let (feet, facing) = place_of(pet.owner);
            if pet.feet.distance(feet) > LEASH
                && let Some(body) = landing(shared_world, (feet, facing), (pet.id % 3) as u32, |_| false)
            {
                shared_world.sim.set_transform(pet.entity, pose(body.feet, facing));
                shared_world.sim.entities.characters.get_or_default(pet.entity).forget_motion();
            }
        }
    }

    /// After that tick.
    pub fn locate(&mut self, sim: &Simulation, tick: u64) {
        for pet in &mut self.all {
            pet.feet = sim.graph.transform(pet.entity).map_or(pet.feet, |it| it.translation.into());
            let body =
                sim.entities.characters.get(pet.entity).map(|it| it.actor.agent.body).unwrap_or_default();
            pet.seen.update(pose_of(pet.feet, &body), tick);
        }
    }
}
