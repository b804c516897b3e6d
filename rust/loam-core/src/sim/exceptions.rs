//! Collision exceptions between characters and other bodies. Either side may have one, and nothing says when it is made. So
//! they are looked up for what a move has touched, and the move is made again if it should have passed through.

use rustc_hash::FxHashMap;

use super::Scene;
use crate::base::EntityId;
use crate::navigation::Actor;

/// How often one move is made again.
pub(super) const MAX_RETRIES: usize = 4;

/// What the scene has said of the bodies that have been touched.
pub(super) type KnownExceptions = FxHashMap<EntityId, Vec<EntityId>>;

pub(super) struct Exceptions<'a> {
    pub scene: &'a dyn Scene,
    pub known: &'a mut KnownExceptions,
}

impl Exceptions<'_> {
    fn of(&mut self, body: EntityId) -> &[EntityId] {
        self.known.entry(body).or_insert_with(|| self.scene.exceptions_of(body))
    }

    /// Before a move: drops those that have been removed.
    pub fn review(&mut self, entity: EntityId, actor: &mut Actor) {
        let list = &mut actor.params.body.exceptions;
        if !list.is_empty() {
            let own = self.scene.exceptions_of(entity);
            list.retain(|&other| !own.contains(&other) && self.of(other).contains(&entity));
            list.extend(own);
        }
    }

    /// After a move: adds those that it lacked, and returns whether it touched one. Unless it `is_thorough`, a character that
    /// has only stayed on its floor is not asked for its own.
    pub fn discover(&mut self, entity: EntityId, actor: &mut Actor, is_thorough: bool) -> bool {
        let (list, contacts) = (&mut actor.params.body.exceptions, actor.outcome.contacts.all());
        if !contacts.is_empty() && (is_thorough || actor.outcome.touched) {
            let own: Vec<_> =
                self.scene.exceptions_of(entity).into_iter().filter(|it| !list.contains(it)).collect();
            list.extend(own);
        }
        for owner in contacts.iter().map(|it| it.owner) {
            if !list.contains(&owner) && self.of(owner).contains(&entity) {
                list.push(owner);
            }
        }
        contacts.iter().any(|it| list.contains(&it.owner))
    }
}
