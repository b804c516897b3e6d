//! What a character touched in a move.

use glam::Vec3;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::base::EntityId;

/// A move reports no more than this many.
const MAX_CONTACTS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Surface {
    Floor,
    Wall,
    Ceiling,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Contact {
    pub owner: EntityId,
    pub surface: Surface,
    pub position: Vec3,
    /// Out of the collider.
    pub normal: Vec3,
    /// Where the character was.
    pub feet: Vec3,
}

/// In the order in which they were made. The floor that the character ended on is last.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Contacts(pub(super) SmallVec<[Contact; 2]>);

impl Contacts {
    pub fn all(&self) -> &[Contact] {
        &self.0
    }

    pub fn last(&self, surface: Surface) -> Option<&Contact> {
        self.0.iter().rfind(|it| it.surface == surface)
    }

    pub fn has(&self, surface: Surface) -> bool {
        self.last(surface).is_some()
    }

    /// Each surface is listed once, however many strides met it.
    pub fn add(&mut self, contact: Contact) {
        self.0.retain(|it| it.owner != contact.owner || it.normal.dot(contact.normal) < 0.99);
        self.0.truncate(MAX_CONTACTS - 1);
        self.0.push(contact);
    }
}
