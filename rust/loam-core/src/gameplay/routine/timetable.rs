//! Stops put on the ground and in the order of the day. At each stop's hour the person sets out for it from the one
//! before, in a straight line, and stays until the next hour.

use std::sync::Arc;

use glam::{Vec3, Vec3Swizzles};

use super::stop::order;
use super::{Stop, TimetableError};
use crate::clock::{DAY, MINUTE, Micros};
use crate::terrain::Landscape;

/// In metres a game minute. It is 1.4 m/s on the default clock.
pub const DEFAULT_PACE: f32 = 2.8;

/// How far a stop under water looks for dry ground, in metres.
const SHORE_SEARCH: f32 = 256.0;

/// In metres, unless a walk would have more than so many.
const STRIDE: f32 = 1.5;
const MAX_STRIDES: f32 = 200.0;

#[derive(Clone, Debug)]
struct Leg {
    stop: Stop,
    place: Vec3,
    /// Above the terrain.
    height: f32,
    /// After midnight.
    departure: Micros,
    walk: Micros,
    /// From this departure to the next.
    span: Micros,
}

#[derive(Clone)]
pub struct Timetable {
    legs: Vec<Leg>,
    land: Option<Arc<Landscape>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimetablePosition<'a> {
    /// The one that they are at or are walking to, and its place.
    pub stop: &'a Stop,
    pub destination: Vec3,
    pub point: Vec3,
    /// Counts the departures since the clock began.
    pub visit: i64,
    /// Until they arrive. It is 0 at a stop.
    pub walk_left: Micros,
    /// In metres a game second, while they walk.
    pub speed: f32,
    /// The work periods that they have finished on this visit, and those that they will have when they leave.
    pub periods: i64,
    pub all_periods: i64,
}

impl<'a> TimetablePosition<'a> {
    /// Empty between stops.
    pub fn task(&self) -> &'a str {
        if self.is_walking() { "" } else { &self.stop.task }
    }

    pub fn is_walking(&self) -> bool {
        self.walk_left > 0
    }
}

fn height_of(land: &Landscape, point: Vec3) -> Option<f32> {
    land.height_at(point.x.into(), point.z.into()).ok()
}

/// A stop's place, and how far that is above the terrain.
fn locate(home: Vec3, offset: Vec3, land: Option<&Landscape>) -> (Vec3, f32) {
    let place = home + offset;
    let Some((land, ground)) = land.and_then(|land| Some((land, height_of(land, place)?))) else {
        return (place, 0.0);
    };
    let place = place.with_y(ground + offset.y);
    let is_drowned = ground.max(place.y) < land.water_at(place.xz()).level;
    let shore = is_drowned.then(|| land.nearest_dry_ground(place.x.into(), place.z.into(), SHORE_SEARCH));
    shore.and_then(|shore| shore.ok()?).map_or((place, offset.y), |shore| (shore, 0.0))
}

impl Timetable {
    /// `pace` is in metres a game minute. On a `land`, an offset's y is its height above the ground.
    pub fn new(
        stops: &[Stop],
        home: Vec3,
        pace: f32,
        land: Option<Arc<Landscape>>,
    ) -> Result<Self, TimetableError> {
        let leg = |index: usize| {
            let stop = stops[index].clone();
            let (place, height) = locate(home, stop.offset, land.as_deref());
            Leg { place, height, departure: stop.departure(), walk: 0, span: DAY, stop }
        };
        let mut legs: Vec<Leg> = order(stops)?.into_iter().map(leg).collect();
        let count = legs.len();
        for index in 0..count {
            let (from, next) = (legs[(index + count - 1) % count].place, legs[(index + 1) % count].departure);
            let leg = &mut legs[index];
            leg.span = (next - leg.departure - 1).rem_euclid(DAY) + 1;
            leg.walk = (f64::from(from.distance(leg.place) / pace) * MINUTE as f64) as Micros;
        }
        Ok(Self { legs, land })
    }

    /// The first stop that is too far to reach before the next one's hour. They hurry to it.
    pub fn first_stop_too_far(&self) -> Option<&Stop> {
        self.legs.iter().find(|leg| leg.walk > leg.span).map(|leg| &leg.stop)
    }

    /// Whether there is water under this point.
    pub fn is_over_water(&self, point: Vec3) -> bool {
        self.land
            .as_ref()
            .is_some_and(|land| height_of(land, point).is_some_and(|it| it < land.water_at(point.xz()).level))
    }

    pub fn at(&self, time: Micros) -> TimetablePosition<'_> {
        let count = self.legs.len() as i64;
        let departed = self.legs.partition_point(|leg| leg.departure <= time % DAY) as i64;
        let visit = time / DAY * count + departed - 1;
        let [from, leg] = self.legs_of(visit);
        let (elapsed, walk) = ((time - leg.departure).rem_euclid(DAY), leg.walk.min(leg.span));
        let periods_in =
            |span: Micros| leg.stop.work_period().map_or(0, |period| (span - walk).max(0) / period);
        let is_walking = elapsed < walk;
        TimetablePosition {
            stop: &leg.stop,
            destination: leg.place,
            point: if is_walking {
                self.between(from, leg, (elapsed as f64 / walk as f64) as f32)
            } else {
                leg.place
            },
            visit,
            walk_left: (walk - elapsed).max(0),
            speed: if is_walking {
                from.place.xz().distance(leg.place.xz()) / (walk as f32 / 1e6)
            } else {
                0.0
            },
            periods: periods_in(elapsed),
            all_periods: periods_in(leg.span),
        }
    }

    /// The points of the walk that is under way, a stride or so apart, and the index of the one where they are. At a
    /// stop there is only that one.
    pub fn trail(&self, now: &TimetablePosition) -> (Vec<Vec3>, usize) {
        let [from, leg] = self.legs_of(now.visit);
        let share = 1.0 - now.walk_left as f32 / leg.walk.min(leg.span).max(1) as f32;
        let [behind, ahead] = [0.0, 1.0].map(|end: f32| {
            let strides = (from.place.distance(leg.place) * (share - end).abs() / STRIDE)
                .clamp(1.0, MAX_STRIDES) as u32;
            let point =
                move |stride| self.between(from, leg, end + (share - end) * stride as f32 / strides as f32);
            (0..if now.is_walking() { strides } else { 0 }).map(point)
        });
        let here = behind.len();
        (behind.chain([now.point]).chain(ahead.rev()).collect(), here)
    }

    /// The leg before a visit, and its own.
    fn legs_of(&self, visit: i64) -> [&Leg; 2] {
        [visit - 1, visit].map(|visit| &self.legs[visit.rem_euclid(self.legs.len() as i64) as usize])
    }

    /// It follows the ground, and keeps above the water.
    fn between(&self, from: &Leg, to: &Leg, share: f32) -> Vec3 {
        let point = from.place.lerp(to.place, share);
        let ground = self
            .land
            .as_ref()
            .and_then(|land| Some((height_of(land, point)?, land.water_at(point.xz()).level)));
        let height = from.height + (to.height - from.height) * share;
        ground.map_or(point, |(ground, water)| point.with_y((ground + height).max(water.min(point.y))))
    }
}
