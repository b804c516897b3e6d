//! What a query may hit, and what it reports.

use bitflags::bitflags;
use glam::Vec3;

use crate::base::EntityId;

bitflags! {
    /// The kinds of thing in a collision world.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Kinds: u8 {
        /// Terrain and solid scatter. Rays compute them from the seed, at any distance. Shapes meet the prepared patches.
        const LAND = 1;
        /// Only those patches, exactly as the character controller meets them.
        const PREPARED_LAND = 1 << 1;
        const STATIC = 1 << 2;
        const DYNAMIC = 1 << 3;
        /// Characters that the host moves.
        const WALKERS = 1 << 4;
        /// Characters that the simulation moves.
        const CHARACTERS = 1 << 5;
        const SENSORS = 1 << 6;
        /// Those of crowds. Only rays meet them.
        const AGENTS = 1 << 7;

        /// What blocks sight.
        const GEOMETRY = Self::LAND.bits() | Self::STATIC.bits() | Self::DYNAMIC.bits();
        /// Solid colliders, whose changes the world records.
const SOLIDS = Self::STATIC.bits() | Self::DYNAMIC.bits() | Self::WALKERS.bits();
        /// Everything that moves by itself.
        const MOVING = Self::DYNAMIC.bits() | Self::WALKERS.bits() | Self::CHARACTERS.bits();
    }
}

#[derive(Clone, Copy)]
pub struct QueryFilter<'a> {
    /// The layers that it hits.
    pub mask: u32,
    pub kinds: Kinds,
    /// The entities that it passes through.
    pub exceptions: &'a [EntityId],
    /// It also passes through any entity for which this returns false.
    pub predicate: Option<&'a dyn Fn(EntityId) -> bool>,
    /// Whether a ray hits a solid that it starts in.
    pub from_inside: bool,
    /// Leaves out any collider that has moved lately.
    pub level_only: bool,
    /// It passes through any agent for which this returns false, given its crowd and its id.
    pub agent_predicate: Option<&'a dyn Fn(EntityId, i64) -> bool>,
    /// How much thicker a ray takes agents to be, in metres.
    pub agent_margin: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub entity: EntityId,
    /// Its id within the crowd, if the entity is one.
    pub agent: Option<i64>,
    pub point: Vec3,
    pub normal: Vec3,
    /// How far the ray or the shape went.
    pub distance: f32,
}

impl<'a> QueryFilter<'a> {
    pub fn new(mask: u32, kinds: Kinds) -> Self {
        Self {
            mask,
            kinds,
            exceptions: &[],
            predicate: None,
            from_inside: false,
            level_only: false,
            agent_predicate: None,
            agent_margin: 0.0,
        }
    }

    /// What blocks a character or a rope, apart from the simulation's own characters.
    pub fn solid(mask: u32, exceptions: &'a [EntityId]) -> Self {
        let kinds = Kinds::PREPARED_LAND | Kinds::STATIC | Kinds::DYNAMIC | Kinds::WALKERS;
        Self { exceptions, from_inside: true, ..Self::new(mask, kinds) }
    }

    pub fn only(self, predicate: &'a dyn Fn(EntityId) -> bool) -> Self {
        Self { predicate: Some(predicate), ..self }
    }

    pub fn accepts(&self, entity: EntityId) -> bool {
        !self.exceptions.contains(&entity) && self.predicate.is_none_or(|predicate| predicate(entity))
    }
}
