//! The routine component: a timetable that is kept up to date with its settings, and how far its body has followed it.

use std::sync::Arc;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{DEFAULT_PACE, Follower, Stop, Timetable, TimetableError};
use crate::base::{EntityId, References, State, Vector};
use crate::gameplay::ai::{Controller, Goal};
use crate::terrain::Landscape;

pub struct RoutineComponent {
    /// A conversation ends when the speaker is farther than this, in metres.
    pub talk_distance: f32,
    pub speaker: Option<EntityId>,
    /// What the stops' offsets are from. Until it is set, that is where the body stands on its first tick.
    pub home: Option<Vec3>,
    pub(crate) is_enabled: bool,
    pub(crate) controller: Option<Controller>,
    pub(crate) progress: Progress,
    /// How often the clock had been set when the body was last put in its place.
    pub(crate) placed: Option<u64>,
    stops: Vec<Stop>,
    pace: f32,
    land: Option<Arc<Landscape>>,
    timetable: Option<Arc<Timetable>>,
    /// The home that the timetable was made for. `None` after any other change.
    made_for: Option<Vec3>,
    fault: Option<String>,
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Progress {
    pub(crate) follower: Follower,
    pub(crate) goal: Goal,
    /// The task that was last announced.
    pub(crate) task: String,
    pub(crate) was_just_placed: bool,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SavedRoutine {
    pub home: Option<Vector>,
    pub talks_to: Option<String>,
}

impl Default for RoutineComponent {
    fn default() -> Self {
        let (
            speaker,
            home,
            is_enabled,
            controller,
            progress,
            placed,
            stops,
            land,
            timetable,
            made_for,
            fault,
        ) = Default::default();
        Self {
            talk_distance: 5.0,
            pace: DEFAULT_PACE,
            speaker,
            home,
            is_enabled,
            controller,
            progress,
            placed,
            stops,
            land,
            timetable,
            made_for,
            fault,
        }
    }
}

impl RoutineComponent {
    /// In metres a game minute.
    pub fn pace(&self) -> f32 {
        self.pace
    }

    pub fn set_pace(&mut self, pace: f32) {
        (self.pace, self.made_for) = (pace, None);
    }

    pub fn stops(&self) -> &[Stop] {
        &self.stops
    }

    pub fn set_stops(&mut self, stops: Vec<Stop>) {
        (self.stops, self.made_for) = (stops, None);
    }

    /// The terrain that its stops are placed on.
    pub fn set_land(&mut self, land: Option<&Arc<Landscape>>) {
        if self.land.as_ref().map(Arc::as_ptr) != land.map(Arc::as_ptr) {
            (self.land, self.made_for) = (land.cloned(), None);
        }
    }

    /// Has its body put at its scheduled point on the next tick.
    pub fn forget_placement(&mut self) {
        self.placed = None;
    }

    pub fn draft(&self, home: Vec3) -> Result<Timetable, TimetableError> {
        Timetable::new(&self.stops, home, self.pace, self.land.clone())
    }

    /// Brings the timetable up to date. While its stops make none, the last one stands, and their fault is returned once.
    pub(crate) fn refresh(&mut self, home: Vec3) -> Option<TimetableError> {
        if self.made_for.replace(home) == Some(home) {
            return None;
        }
        self.progress.follower.close_work_log();
        match self.draft(home) {
            Ok(timetable) => (self.timetable, self.fault) = (Some(timetable.into()), None),
            Err(TimetableError::NoStops) => self.timetable = None,
            // As text, since a fault that holds NaN equals no other.
            Err(fault) => return (self.fault.replace(fault.to_string()) != self.fault).then_some(fault),
        }
        None
    }

    pub(crate) fn timetable(&self) -> Option<Arc<Timetable>> {
        self.timetable.clone()
    }
}

impl State for RoutineComponent {
    type Saved = SavedRoutine;
    type Working = (Option<Controller>, Progress, bool);

    fn save(&self, references: &mut dyn References) -> SavedRoutine {
        SavedRoutine {
            home: self.home.map(Vector::new),
            talks_to: self.speaker.and_then(|it| references.name_of(it)),
        }
    }

    fn restore(&mut self, saved: &SavedRoutine, references: &mut dyn References) {
        self.home = saved.home.map(Vector::get).or(self.home);
        self.speaker = saved.talks_to.as_ref().and_then(|name| references.entity_named(name));
        self.progress.follower = Follower::default();
    }

    fn working(&self) -> Self::Working {
        (self.controller.clone(), self.progress.clone(), self.placed.is_some())
    }

    fn resume(&mut self, (controller, progress, is_placed): Self::Working) {
        // First, since a new timetable closes the work log.
        self.home.and_then(|home| self.refresh(home));
        (self.controller, self.progress, self.placed) =
            (controller, progress, self.placed.filter(|_| is_placed));
    }
}
