//! Whose conversation it is, in a shared game.

use godot::prelude::*;

use super::LoamDialogue;
use crate::support::sharing;

#[godot_api(secondary)]
impl LoamDialogue {
    /// Returns the player of a `LoamNetwork` who started the latest conversation. It is `null` if a script of the host's did, and
    /// every player may then take part.
    #[func]
    pub fn get_talker(&self) -> Option<Gd<Node3D>> {
        Gd::try_from_instance_id(self.talker?).ok()
    }

    /// Internal, for the addon's scripts: returns true if another machine's player is in its conversation.
    #[func]
    fn _is_anothers(&self) -> bool {
        self.is_closed_to(sharing::local_player().as_ref())
    }
}

impl LoamDialogue {
    pub fn set_talker(&mut self, talker: Option<InstanceId>) {
        self.talker = talker;
    }

    pub fn is_closed_to(&self, player: Option<&Gd<Node3D>>) -> bool {
        self.has_started && self.get_talker().is_some_and(|talker| Some(&talker) != player)
    }

    /// Chooses an option that a client had on show. Returns false if it is no longer there.
    pub fn choose_shown(this: Gd<Self>, index: i64, text: &str) -> bool {
        let is_there = Self::shown(&this).options.get(index as usize).is_some_and(|it| it.text == text);
        is_there.then(|| Self::choose(this, index)).is_some()
    }

    /// Before a move that may start a conversation.
    pub(super) fn note_talker(this: &Gd<Self>, talker: Option<InstanceId>) {
        if !this.bind().has_started {
            this.clone().bind_mut().talker = talker;
        }
    }
}
