//! Solid scatter, made a patch at a time wherever somebody comes near.

use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::building::{check_solid, each};
use crate::net::world::{Grove, Land, WorldError};
use crate::physics::{ColliderId, PhysicsWorld, Role, Shape};
use crate::terrain::scatter::{Item, MAX_RULES, Scatter};
use crate::terrain::{ChunkKey, Landscape};

/// A patch that nobody has come near for this many ticks is dropped.
const KEEP_TICKS: u64 = 400;

struct Patch {
    collider: Option<ColliderId>,
    wanted_at: u64,
    /// When it and its eight neighbours were last made sure of.
    surrounded_at: Option<u64>,
}

#[derive(Default)]
pub(super) struct Woods {
    groves: Vec<(Scatter, Grove)>,
    patches: FxHashMap<ChunkKey, Patch>,
    tick: u64,
}

fn plant(groves: &[(Scatter, Grove)], physics: &mut PhysicsWorld, key: ChunkKey) -> Option<ColliderId> {
    let place = Affine3A::from_translation(key.centre().extend(0.0).xzy());
    let solids = groves.iter().flat_map(|(scatter, grove)| {
        scatter.solids_in(key.origin(), key.size()).into_iter().filter_map(move |item: Item| {
            let body = grove.species[item.rule].bodies[item.variant].as_ref()?;
            Some((place.inverse() * item.transform * body.transform, &body.shape))
        })
    });
    let shape = Some(Shape::new(solids)).filter(|shape| shape.solid_count() > 0)?;
    let id = physics.insert(Arc::new(shape), Role::Obstacle, 0);
    physics.place(&id, place, 1);
    Some(id)
}

impl Woods {
    pub fn new(terrain: Option<(&Land, &Arc<Landscape>)>) -> Result<Self, WorldError> {
        let Some((land, landscape)) = terrain else { return Ok(Self::default()) };
        let groves = each("scatter", &land.scatter, |grove| {
            if grove.species.len() > MAX_RULES {
                return Err(format!("there may be {MAX_RULES} species"));
            }
            let rules = each("species", &grove.species, |species| {
                species
                    .bodies
                    .iter()
                    .flatten()
                    .try_for_each(check_solid)
                    .and(species.rule.check())
                    .map(|()| species.rule)
            });
            let rules = rules.map_err(|error| error.to_string())?;
            Ok((Scatter::new(landscape.clone(), &rules, Arc::new(grove.removed.clone()), 1.0), grove.clone()))
        })?;
        Ok(Self { groves, ..Self::default() })
    }

    pub fn prepare(&mut self, physics: &mut PhysicsWorld, point: Vec2) {
        let (middle, tick) = (ChunkKey::containing(0, point), self.tick);
        if self.groves.is_empty()
            || self.patches.get(&middle).is_some_and(|it| it.surrounded_at == Some(tick))
        {
            return;
        }
        for key in middle.with_neighbours() {
            let grow = || Patch {
                collider: plant(&self.groves, physics, key),
                wanted_at: tick,
                surrounded_at: None,
            };
            let patch = self.patches.entry(key).or_insert_with(grow);
            patch.wanted_at = tick;
            if key == middle {
                patch.surrounded_at = Some(tick);
            }
        }
    }

    pub fn age(&mut self, physics: &mut PhysicsWorld) {
        self.tick += 1;
        if self.tick.is_multiple_of(20) {
            let stale = self.patches.extract_if(|_, patch| patch.wanted_at + KEEP_TICKS < self.tick);
            stale.filter_map(|(_, patch)| patch.collider).for_each(|id| physics.remove(id));
        }
    }
}
