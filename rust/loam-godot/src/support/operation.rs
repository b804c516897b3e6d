//! Keeps a save that a signal's handler makes from holding half of something.
//!
//! A handler runs in the middle of an operation: `damaged` comes before `died`, and one shot's `hit` before the next's. Its
//! save is written at once, and again when the outermost operation is over. One that is asked for while state is being put
//! back only waits.

use godot::prelude::*;

use super::runtime;

type Save = Box<dyn FnOnce()>;

#[derive(Default)]
struct Operations {
    /// How many are under way, and how many of those put state back.
    depths: [u32; 2],
    /// The saves to write again: what each is written to, and the epoch that it is of.
    unfinished: Vec<(GString, u64, Save)>,
}

/// Lasts until it is dropped, when no node may be borrowed.
pub struct Operation([u32; 2]);

impl Operation {
    pub fn begin() -> Self {
        Self::nest(false)
    }

    pub fn begin_restoring() -> Self {
        Self::nest(true)
    }

    pub fn is_restoring() -> bool {
        runtime::read(|it: &Operations| it.depths[1] > 0)
    }

    /// Has a save written when the operations under way are over, if there are any.
    pub fn save_afterwards(place: &GString, save: impl FnOnce() + 'static) {
        let epoch = runtime::epoch();
        runtime::with(|Operations { depths, unfinished }| {
            if depths[0] > 0 {
                unfinished.retain(|it| (&it.0, it.1) != (place, epoch));
                unfinished.push((place.clone(), epoch, Box::new(save)));
            }
        });
    }

    fn nest(is_restoring: bool) -> Self {
        runtime::with(|Operations { depths, .. }| {
            Self(std::mem::replace(depths, [depths[0] + 1, depths[1] + u32::from(is_restoring)]))
        })
    }
}

impl Drop for Operation {
    fn drop(&mut self) {
        let due = runtime::with(|Operations { depths, unfinished }| {
            *depths = self.0;
            if self.0[0] == 0 && !std::thread::panicking() { std::mem::take(unfinished) } else { Vec::new() }
        });
        // A load since then has ended the game that was being saved.
        due.into_iter().filter(|(_, epoch, _)| *epoch == runtime::epoch()).for_each(|(.., save)| save());
    }
}
