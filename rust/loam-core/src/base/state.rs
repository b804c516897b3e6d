//! The state interface: how a component is written to a save or a snapshot, and read back.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::EntityId;

/// Translates references to other entities, whose ids mean nothing in another process.
pub trait References {
    /// `None` if nothing would lead to the entity when the state is read.
    fn name_of(&mut self, entity: EntityId) -> Option<String>;
    fn entity_named(&mut self, name: &str) -> Option<EntityId>;
}

/// A component that has state. Its settings are not state: the level that is loaded supplies them.
pub trait State {
    /// What a player would miss. It goes into files, so its format is a promise.
    type Saved;
    /// What else the next tick depends on, such as a path that has been found. Only a snapshot holds it, and its format may
    /// change with any version.
    type Working: Serialize + DeserializeOwned;

    fn save(&self, references: &mut dyn References) -> Self::Saved;
    fn restore(&mut self, saved: &Self::Saved, references: &mut dyn References);

    fn working(&self) -> Self::Working;
    /// Follows [`restore`](Self::restore).
    fn resume(&mut self, working: Self::Working);

    /// Says what is wrong with a value that was read from a file.
    fn check(_saved: &Self::Saved) -> Result<(), String> {
        Ok(())
    }
}

/// For [`State::check`].
pub(crate) fn require(holds: bool, fault: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault.into()) }
}

/// For a component that is all state, and names no entity.
macro_rules! plain_state {
    ($($component:ty),*) => {$(
        impl $crate::base::State for $component {
            type Saved = Self;
            type Working = ();

            fn save(&self, _: &mut dyn $crate::base::References) -> Self {
                self.clone()
            }

            fn restore(&mut self, saved: &Self, _: &mut dyn $crate::base::References) {
                self.clone_from(saved);
            }

            fn working(&self) {}

            fn resume(&mut self, (): ()) {}
        }
    )*};
}

pub(crate) use plain_state;
