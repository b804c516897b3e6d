//! The edits that a game makes to a terrain. Those made until its first frame is over set the level up: a new game goes back to them,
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
        let level =
            (self.stage == Stage::Restored).then(|| Landscape { played: self.start.clone(), ..land.clone() });
        self.set(level.as_ref().unwrap_or(land).edited(EditSet::Played, stroke)?);
        Ok(())
    }

    pub fn set(&mut self, edits: Edits) {
        if self.stage != Stage::Playing {
            self.start = edits.clone();
        }
        if self.stage != Stage::Restored {
            self.current = edits;
        }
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
        self.stage = match self.stage {
            Stage::Playing => Stage::Playing,
            _ if saved.is_none() => Stage::SettingUp,
            _ if is_arriving => Stage::Restored,
            _ => Stage::Playing,
        };
    }
}
