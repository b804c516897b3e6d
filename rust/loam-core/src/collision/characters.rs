//! The simulation's own characters in the collision world. They have a tree to themselves, since all of them move on every tick.

use glam::Vec3;
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::partitioning::Bvh;
use serde::{Deserialize, Serialize};

use super::world::TREE_MARGIN;
use super::{CharacterShape, CollisionWorld, QueryFilter};
use crate::base::EntityId;

/// The right to one character's collider. Removing the collider uses it up.
#[derive(Debug, PartialEq, Eq)]
pub struct CharacterColliderId(pub(crate) u32);

pub(crate) struct CharacterCollider {
    pub shape: CharacterShape,
    pub feet: Vec3,
    pub layer: u32,
    pub owner: EntityId,
    pub serial: u64,
}

/// For a snapshot. A character meets its neighbours in the tree's order, which decides the last bits of its move.
#[derive(Deserialize, Serialize)]
pub(crate) struct CharacterTree {
    tree: Bvh,
    /// Each collider's owner, index and serial number.
    leaves: Vec<(EntityId, u32, u64)>,
}

impl CollisionWorld {
    /// Those of a character, if it is on a layer of `mask`.
    pub(crate) fn feet_of(&self, owner: EntityId, mask: u32) -> Option<Vec3> {
        let character = &self.character_colliders[*self.characters_by_owner.get(&owner)? as usize];
        (character.layer & mask != 0).then_some(character.feet)
    }

    /// Adds a character's collider, which blocks nothing until it is [placed](Self::place_character_collider).
    pub fn insert_character_collider(
        &mut self,
        shape: CharacterShape,
        owner: EntityId,
    ) -> CharacterColliderId {
        let collider =
            CharacterCollider { shape, feet: Vec3::ZERO, layer: 0, owner, serial: self.next_serial() };
        let index = self.character_colliders.insert(collider) as u32;
        self.characters_by_owner.insert(owner, index);
        CharacterColliderId(index)
    }

    pub fn place_character_collider(
        &mut self,
        id: &CharacterColliderId,
        shape: &CharacterShape,
        feet: Vec3,
        layer: u32,
    ) {
        let collider = &mut self.character_colliders[id.0 as usize];
        (collider.shape, collider.feet, collider.layer) = (shape.clone(), feet, layer);
        self.character_layers |= layer;
        self.character_tree.reinsert_or_update_with_change_detection(shape.bounds(feet), id.0, TREE_MARGIN);
    }

    /// Whether a character comes within `margin` of another that blocks it. One that has not been placed where it
    /// is has to assume so.
    pub(crate) fn has_company(
        &self,
        own: &CharacterColliderId,
        (shape, mask): (&CharacterShape, u32),
        feet: Vec3,
        margin: f32,
    ) -> bool {
        let collider = &self.character_colliders[own.0 as usize];

        let (bounds, filter) = (shape.bounds(feet).loosened(margin), QueryFilter::solid(mask, &[]));
        let is_near = |(index, other): (u32, &CharacterCollider)| {
            index != own.0 && other.shape.bounds(other.feet).intersects(&bounds)
        };
        collider.feet != feet
            || collider.layer == 0
            || self.character_colliders_in(bounds, filter).any(is_near)
    }

    pub fn remove_character_collider(&mut self, id: CharacterColliderId) {
        let owner = self.character_colliders.remove(id.0 as usize).owner;
        self.characters_by_owner.remove(&owner);
        self.character_tree.remove(id.0);
    }

    /// Builds the characters' tree again, so that its order does not depend on where they have been.
    pub(crate) fn rebuild_character_tree(&mut self) {
        let mut placed: Vec<_> = self
            .character_colliders
            .iter()
            .filter(|(index, _)| self.character_tree.leaf_node(*index as u32).is_some())
            .collect();
        placed.sort_unstable_by_key(|(_, it)| it.serial);
        self.character_tree = Bvh::new();
        for (index, it) in placed {
            self.character_tree.reinsert_or_update_with_change_detection(
                it.shape.bounds(it.feet),
                index as u32,
                TREE_MARGIN,
            );
        }
    }

    pub(crate) fn character_tree(&self) -> CharacterTree {
        let leaves =
            self.character_colliders.iter().map(|(index, it)| (it.owner, index as u32, it.serial)).collect();
        CharacterTree { tree: self.character_tree.clone(), leaves }
    }

    /// Renumbers the colliders to fit another world's tree, and returns the id that each owner now has. Nothing changes unless
    /// both worlds have the same characters.
    pub(crate) fn set_character_tree(
        &mut self,
        CharacterTree { tree, leaves }: CharacterTree,
    ) -> Vec<(EntityId, CharacterColliderId)> {
        if leaves.len() != self.characters_by_owner.len()
            || leaves.iter().any(|(owner, ..)| !self.characters_by_owner.contains_key(owner))
        {
            return Vec::new();
        }
        let mut old = std::mem::take(&mut self.character_colliders);
        let renumbered = |&(owner, index, serial): &(EntityId, u32, u64)| {
            self.serials = self.serials.max(serial);
            let before = self.characters_by_owner.insert(owner, index)?;
            Some((index as usize, CharacterCollider { serial, ..old.try_remove(before as usize)? }))
        };
        (self.character_colliders, self.character_tree) =
            (leaves.iter().filter_map(renumbered).collect(), tree);
        leaves.into_iter().map(|(owner, index, _)| (owner, CharacterColliderId(index))).collect()
    }

    /// Every character collider that may reach into `bounds`, with its index.
    pub(crate) fn character_colliders_in(
        &self,
        bounds: Aabb,
        filter: QueryFilter,
    ) -> impl Iterator<Item = (u32, &CharacterCollider)> {
        let search = || self.character_tree.leaves(move |node| node.aabb().intersects(&bounds));
        let indices = (self.character_layers & filter.mask != 0).then(search);
        let found =
            indices.into_iter().flatten().map(|index| (index, &self.character_colliders[index as usize]));
        found.filter(move |(_, it)| it.layer & filter.mask != 0 && !filter.exceptions.contains(&it.owner))
    }

    /// The owners of the characters on `mask` that may be within `margin` metres of a box, in the order in which they were added.
    pub fn characters_near(&self, [low, high]: [Vec3; 2], margin: f32, mask: u32) -> Vec<EntityId> {
        let near =
            self.character_colliders_in(Aabb::new(low, high).loosened(margin), QueryFilter::solid(mask, &[]));
        let mut found: Vec<_> = near.map(|(_, it)| (it.serial, it.owner)).collect();
        found.sort_unstable();
        found.into_iter().map(|(_, owner)| owner).collect()
    }
}
