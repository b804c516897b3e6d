//! The doors and the props near a client, as colliders in the world that it predicts in.

use std::collections::BTreeMap;

use glam::Affine3A;

use super::game::Obstacle;
use super::shared_world::{BLOCKS_PLAYERS, check_solid, check_transform};
use super::{Id, Key, Placed, Replica, from_record, slot};
use crate::collision::{ColliderId, CollisionWorld, Role, Shape};

#[derive(Default)]
pub(super) struct Obstacles(BTreeMap<Id, ColliderId>);

impl Obstacles {
    /// The keys are in order. `None` for records that a sound server would not send.
    pub fn update(&mut self, world: &mut CollisionWorld, replica: &Replica, changed: &[Key]) -> Option<()> {
        for &key @ (id, slot) in changed {
            if slot == slot::OBSTACLE {
                self.0.remove(&id).into_iter().for_each(|it| world.remove(it));
                world.set_passable(id, false);
            }
            match (slot, replica.get(key)) {
                (slot::OBSTACLE, Some(bytes)) => {
                    let Obstacle { solids, is_rigid } = from_record(bytes)?;
                    let solids: Vec<_> =
                        solids.into_iter().map(|(transform, shape)| Placed { transform, shape }).collect();
                    solids.iter().try_for_each(check_solid).ok()?;
                    let shape = Shape::new(solids.iter().map(|it| (it.transform, &it.shape)));
                    self.0.insert(
                        id,
                        world.insert(shape.into(), if is_rigid { Role::Dynamic } else { Role::Obstacle }, id),
                    );
                }
                (slot::PLACE, Some(bytes)) => {
                    let (transform, is_passable): (Affine3A, bool) = from_record(bytes)?;
                    check_transform(&transform).ok()?;
                    world.place(self.0.get(&id)?, transform, BLOCKS_PLAYERS);
                    world.set_passable(id, is_passable);
                    // A prop carries no player on the server.
                    world.end_tick();
                }
                _ => {}
            }
        }
        Some(())
    }
}
