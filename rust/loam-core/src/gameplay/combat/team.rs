//! The team component.

use serde::{Deserialize, Serialize};

use crate::base::plain_state;

/// 0 is no team, which has neither friends nor enemies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Team(pub u16);

impl Team {
    pub const NONE: Self = Self(0);

    pub fn is_none(&self) -> bool {
        *self == Self::NONE
    }

    pub fn is_friend_of(self, other: Self) -> bool {
        !self.is_none() && self == other
    }

    pub fn is_enemy_of(self, other: Self) -> bool {
        !self.is_none() && !other.is_none() && self != other
    }
}

plain_state!(Team);
