//! Keeps a save that a signal's handler makes from holding half of something.
//!
//! A handler runs in the middle of an operation: `damaged` comes before `died`, and one shot's `hit` before the next's. Its
//! save is written at once, and again when the outermost operation is over. One that is asked for while state is being put
//! back only waits.

use std::cell::{Cell, RefCell};

use godot::prelude::*;

use super::{LoamSave, era};

thread_local! {
    /// The operations under way, and those of them that put state back.
    static DEPTHS: Cell<[u32; 2]> = const { Cell::new([0, 0]) };
    /// Each with the era that it is of.
    static UNFINISHED: RefCell<Vec<(GString, u64)>> = const { RefCell::new(Vec::new()) };
}

/// Lasts until it is dropped, when no node may be borrowed.
pub struct Operation([u32; 2]);

impl Operation {
    pub fn begin() -> Self {
        Self::nest(false)
    }

    pub(super) fn begin_restoring() -> Self {
        Self::nest(true)
    }

    fn nest(is_restoring: bool) -> Self {
        let [all, restoring] = DEPTHS.get();
        Self(DEPTHS.replace([all + 1, restoring + u32::from(is_restoring)]))
    }
}

impl Drop for Operation {
    fn drop(&mut self) {
        DEPTHS.set(self.0);
        if self.0[0] == 0 && !std::thread::panicking() {
            // A load since then has ended the game that was being saved.
            let due = UNFINISHED.take().into_iter().filter(|(_, made_in)| *made_in == era());
            due.for_each(|(path, _)| _ = LoamSave::save_game(path));
        }
    }
}

pub(super) fn is_restoring() -> bool {
    DEPTHS.get()[1] > 0
}

/// Has a save written when the operations under way are over, if there are any.
pub(super) fn save_afterwards(path: &GString) {
    let save = (path.clone(), era());
    UNFINISHED
        .with_borrow_mut(|all| all.extend((DEPTHS.get()[0] > 0 && !all.contains(&save)).then_some(save)));
}
