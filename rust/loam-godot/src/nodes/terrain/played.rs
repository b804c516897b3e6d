//! The edits that a game makes to a terrain. Those made until its first tick set the level up: a new game goes back to them,
//! and a save, which has them already, takes their place.

use loam_core::terrain::{BrushError, EditSet, Edits, Landscape, Stroke};

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    SettingUp,
    /// The same, with a save's edits on show.
    Restored,
    Playing,
}

#[derive(Default)]
pub(super) struct PlayedEdits {
    pub current: Edits,
    start: Edits,
    stage: Stage,
}

impl PlayedEdits {
    pub fn apply(&mut self, land: &Landscape, stroke: Stroke) -> Result<(), BrushError> {
        if self.stage == Stage::Restored {
            let level = Landscape { played: self.start.clone(), ..land.clone() };
            self.start = level.edited(EditSet::Played, stroke)?;
        } else {
            self.set(land.edited(EditSet::Played, stroke)?);
        }
        Ok(())
    }

    pub fn set(&mut self, edits: Edits) {
        if self.stage == Stage::SettingUp {
            self.start = edits.clone();
        }
        self.current = edits;
    }

    pub fn begin_play(&mut self) {
        self.stage = Stage::Playing;
    }

    /// `None` if there never were any.
    pub fn save(&self) -> Option<Box<Edits>> {
        (!(self.current.is_empty() && self.start.is_empty())).then(|| self.current.clone().into())
    }

    /// `is_arriving` says that the scene's scripts have yet to set the level up.
    pub fn restore(&mut self, saved: Option<&Edits>, is_arriving: bool) {
        self.current = saved.unwrap_or(&self.start).clone();
        if saved.is_some() && self.stage != Stage::Playing {
            self.stage = if is_arriving { Stage::Restored } else { Stage::Playing };
        }
    }
}
