//! The brain component: a state machine, with what it needs to see and to control a body.

use glam::{Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use super::{Brain, BrainSettings, SavedBrain};
use crate::base::{self, EntityId, References};
use crate::gameplay::ai::threat_response::Stimulus;
use crate::gameplay::ai::{Cone, Controller, Style, TargetSearch, ThreatTable, Timestamp, View, Weapon};

/// The group that AI looks for unless it is told another.
pub const PLAYERS: &str = "player";

/// How fast a flyer tilts, in radians a second, and how far.
const TILT_SPEED: f32 = 4.0;
const MAX_TILT: f32 = 1.4;

pub struct BrainComponent {
    pub(crate) is_enabled: bool,
    /// While it is at rest, it needs no thought before this tick of the ray budget.
    pub(crate) wakes_at: u64,
    /// Nor before this time, in seconds at the clock's normal speed.
    pub(crate) wakes_by: f64,
    pub search: TargetSearch,
    pub brain: Brain,
    pub(crate) cone: Cone,
    /// What it looks for. With `None` it looks for the members of `group`.
    pub target: Option<EntityId>,
    pub group: String,
    /// The layers that block its sight and its attacks.
    pub mask: u32,
    pub controls_body: bool,
    /// The damage that it has taken, for healers to go by.
    pub wounds: f32,
    pub style: Style,
    pub weapon: Weapon,
    pub threat: ThreatTable,
    /// Whether it turns on whoever hurts it most. A taunt works either way.
    pub follows_threat: bool,
    /// Scales the radius of noises.
    pub hearing: f32,
    /// How far it alerts its allies when a fight begins, in metres.
    pub alert_radius: f32,
    /// Whether its last look was for a rival to its target, and when it last turned on one.
    pub(crate) rivalry: (bool, Timestamp),
    /// Made on its first tick, when its body's shapes are there.
    pub(crate) controller: Option<Controller>,
    /// A brain at its body's origin looks from the body's middle, since that origin may be on the floor.
    pub(crate) looks_from_middle: bool,
    /// What it has added to its own pitch.
    tilt: f32,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SavedBrainComponent {
    #[serde(rename = "mind")]
    pub brain: Box<SavedBrain>,
    pub wounds: f32,
    pub sees: Option<String>,
    pub target: Option<String>,
    #[serde(default, skip_serializing_if = "ThreatTable::is_empty")]
    pub threat: ThreatTable<String>,
}

impl Default for BrainComponent {
    fn default() -> Self {
        let settings = BrainSettings::default();
        Self {
            is_enabled: false,
            wakes_at: 0,
            wakes_by: 0.0,
            search: TargetSearch::default(),
            brain: Brain::default(),
            cone: Cone::new(settings.sight_distance, settings.field_of_view_degrees),
            target: None,
            group: PLAYERS.into(),
            mask: u32::MAX,
            controls_body: true,
            wounds: 0.0,
            style: Style::default(),
            weapon: Weapon::default(),
            threat: ThreatTable::default(),
            follows_threat: true,
            hearing: 1.0,
            alert_radius: 0.0,
            rivalry: Default::default(),
            controller: None,
            looks_from_middle: false,
            tilt: 0.0,
        }
    }
}

impl BrainComponent {
    pub fn is_enabled(&self) -> bool {
        self.is_enabled
    }

    pub fn configure(&mut self, settings: BrainSettings) {
        (self.brain.settings, self.wakes_at) = (settings, 0);
        self.cone = Cone::new(settings.sight_distance, settings.field_of_view_degrees);
    }

    /// `source` is where the damage came from.
    pub fn hurt(&mut self, amount: f32, source: Option<Vec3>, now: f64) {
        (self.wounds, self.wakes_at) = (self.wounds + amount, 0);
        self.brain.hurt(amount, source, now);
    }

    pub(crate) fn notice(&mut self, point: Vec3) {
        self.wakes_at = 0;
        self.brain.notice(point);
    }

    /// How far to pitch on this tick, to face a point or to come level again.
    pub(crate) fn tilt_towards(&mut self, point: Option<Vec3>, view: View, delta: f32) -> f32 {
        let pitch = |way: Vec3| libm::atan2f(way.y, way.xz().length()).clamp(-MAX_TILT, MAX_TILT);
        let wanted = point.map_or(-self.tilt, |point| pitch(point - view.eye) - pitch(view.forward));
        let step = wanted.clamp(-TILT_SPEED * delta, TILT_SPEED * delta);
        self.tilt += step;
        step
    }
}

impl base::State for BrainComponent {
    type Saved = SavedBrainComponent;
    type Working =
        (TargetSearch, Option<Controller>, Option<Stimulus>, bool, f32, (u64, f64), (bool, Timestamp));

    fn save(&self, references: &mut dyn References) -> SavedBrainComponent {
        let [sees, target] = [self.search.seen, self.target].map(|entity| references.name_of(entity?));
        SavedBrainComponent {
            brain: self.brain.save().into(),
            wounds: self.wounds.min(f32::MAX),
            sees,
            target,
            threat: self.threat.save(references),
        }
    }

    fn restore(&mut self, saved: &SavedBrainComponent, references: &mut dyn References) {
        let [sees, target] = [&saved.sees, &saved.target].map(|name| references.entity_named(name.as_ref()?));
        self.brain.restore(&saved.brain);
        (self.threat, self.rivalry) = (ThreatTable::restored(&saved.threat, references), Default::default());
        self.target = target.or(self.target.filter(|_| saved.target.is_some()));
        (self.wounds, self.search.seen, self.wakes_at) = (saved.wounds.max(0.0), sees, 0);
    }

    fn working(&self) -> Self::Working {
        (
            self.search,
            self.controller.clone(),
            self.brain.threat_response.stimulus,
            self.looks_from_middle,
            self.tilt,
            (self.wakes_at, self.wakes_by),
            self.rivalry,
        )
    }

    fn resume(&mut self, working: Self::Working) {
        (
            self.search,
            self.controller,
            self.brain.threat_response.stimulus,
            self.looks_from_middle,
            self.tilt,
            (self.wakes_at, self.wakes_by),
            self.rivalry,
        ) = working;
    }
}
