//! The projectiles component: any number of shots in flight.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Ballistics, MAX_SHOTS, Shot, ShotError, Team};
use crate::base::{EntityId, References, SpaceId, State, Vector, require};
use crate::clock::Micros;
use crate::collision::Land;

#[derive(Clone)]
pub struct Projectiles {
    /// The layers that stop its shots.
    pub mask: u32,
    pub ballistics: Ballistics,
    pub(crate) flights: Vec<Flight>,
    /// Sensors that shots have lately passed through, because they take no damage. Latest first.
    pub(crate) harmless: Vec<EntityId>,
    /// The land, the mask and the space that the flights have looked ahead in.
    pub(crate) searched: (Land, u32, SpaceId),
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Flight {
    pub shot: Shot,
    pub shooter: Option<EntityId>,
    /// Where it was before its last move.
    pub before: Vec3,
    /// The clock's elapsed time when it last moved.
    pub(crate) moved_at: Micros,
    /// The metres ahead that are known to be free of land.
    pub(crate) free: f32,
    /// The same for solid colliders, and the count of the world's changes when that was measured.
    pub(crate) clearance: Option<(f32, u64)>,
    /// Until its first tick: its shooter's middle when it was fired, if it has a shooter.
    pub(crate) launch: Option<Option<Vec3>>,
    /// Its shooter's when it was fired.
    pub(crate) team: Team,
    pub(crate) course: Option<Box<Course>>,
    /// It meets bodies where they were this many seconds ago.
    pub(crate) lag: f32,
}

/// What only a shot that homes, pierces or bounces keeps.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Course {
    pub target: Option<EntityId>,
    /// Where that is on this tick.
    pub(crate) aim: Option<Vec3>,
    /// Whom it has passed through: each a body, or a crowd and one of its agents.
    pub(crate) pierced: Vec<(EntityId, Option<i64>)>,
    pub(crate) bounces: u32,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SavedCourse {
    pub target: Option<String>,
    /// One that has gone has no name, and still counts.
    pierced: Vec<(Option<String>, Option<i64>)>,
    bounces: u32,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct SavedShot {
    pub position: Vector,
    pub velocity: Vector,
    pub range: f32,
    pub damage: f64,
    pub shooter: Option<String>,
    #[serde(default, skip_serializing_if = "Team::is_none")]
    pub team: Team,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub course: Option<SavedCourse>,
}

impl Default for Projectiles {
    fn default() -> Self {
        Self {
            mask: u32::MAX,
            ballistics: Ballistics::default(),
            flights: Vec::new(),
            harmless: Vec::new(),
            searched: Default::default(),
        }
    }
}

impl Flight {
    pub(crate) fn new(shot: Shot, shooter: Option<EntityId>, moved_at: Micros) -> Self {
        Self {
            shot,
            shooter,
            before: shot.position,
            moved_at,
            free: 0.0,
            clearance: None,
            launch: None,
            team: Team::NONE,
            course: None,
            lag: 0.0,
        }
    }

    /// Whether it has yet to move.
    pub fn is_new(&self) -> bool {
        self.launch.is_some()
    }

    pub fn target(&self) -> Option<EntityId> {
        self.course.as_ref()?.target
    }
}

impl Course {
    fn save(&self, references: &mut dyn References) -> SavedCourse {
        SavedCourse {
            target: self.target.and_then(|it| references.name_of(it)),
            pierced: self
                .pierced
                .iter()
                .map(|&(entity, agent)| (references.name_of(entity), agent))
                .collect(),
            bounces: self.bounces,
        }
    }

    fn restored(saved: &SavedCourse, references: &mut dyn References) -> Box<Self> {
        let mut find = |name: &Option<String>| references.entity_named(name.as_ref()?);
        let pierced =
            saved.pierced.iter().map(|(name, agent)| (find(name).unwrap_or_default(), *agent)).collect();
        Box::new(Self { target: find(&saved.target), aim: None, pierced, bounces: saved.bounces })
    }
}

impl Projectiles {
    /// Oldest first.
    pub fn flights(&self) -> &[Flight] {
        &self.flights
    }

    pub fn clear(&mut self) {
        self.flights.clear();
    }

    /// Lets time pass without moving its shots. `elapsed` is the clock's.
    pub fn hold(&mut self, elapsed: Micros) {
        self.flights.iter_mut().for_each(|it| (it.moved_at, it.before) = (elapsed, it.shot.position));
    }
}

impl SavedShot {
    fn to_shot(&self) -> Result<Shot, ShotError> {
        Shot::new(self.position.get(), self.velocity.get(), self.range, self.damage)
    }
}

impl State for Projectiles {
    type Saved = Vec<SavedShot>;
    type Working = Vec<Flight>;

    fn save(&self, references: &mut dyn References) -> Vec<SavedShot> {
        let save = |Flight { shot, shooter, team, course, .. }: &Flight| SavedShot {
            position: Vector::new(shot.position),
            velocity: Vector::new(shot.velocity),
            range: shot.range,
            damage: shot.damage,
            shooter: shooter.and_then(|shooter| references.name_of(shooter)),
            team: *team,
            course: course.as_ref().map(|it| it.save(references)),
        };
        let is_in_bounds = |it: &&Flight| Shot::new(it.shot.position, it.shot.velocity, 1.0, 0.0).is_ok();
        self.flights.iter().filter(is_in_bounds).map(save).collect()
    }

    fn restore(&mut self, saved: &Vec<SavedShot>, references: &mut dyn References) {
        let restore = |saved: &SavedShot| {
            let shooter = saved.shooter.as_ref().and_then(|name| references.entity_named(name));
            let course = saved.course.as_ref().map(|it| Course::restored(it, references));
            Some(Flight { team: saved.team, course, ..Flight::new(saved.to_shot().ok()?, shooter, 0) })
        };
        self.flights = saved.iter().filter_map(restore).collect();
    }

    fn working(&self) -> Vec<Flight> {
        self.flights.iter().map(|flight| Flight { free: 0.0, clearance: None, ..flight.clone() }).collect()
    }

    fn resume(&mut self, flights: Vec<Flight>) {
        self.flights = flights;
    }

    fn check(saved: &Vec<SavedShot>) -> Result<(), String> {
        require(saved.len() <= MAX_SHOTS, "there are too many projectiles")?;
        saved.iter().try_for_each(|shot| shot.to_shot().map(drop).map_err(|error| error.to_string()))
    }
}
