//! Paying a rope out and taking it in, at its start, where the first link's length varies.

use glam::DVec3;

use super::{Rope, RopeSettings, STANDARD_GRAVITY};

/// A winch gathers speed as its spare pull would give it to this many kilograms, within these metres a second squared.
const DRUM_MASS: f32 = 160.0;
const PICKUP: [f32; 2] = [2.0, 20.0];

/// In links a tick: the most that a tied rope is taken in by, and the most that an untied one is dragged in by.
const MAX_HAUL: f32 = 0.4;
const MAX_DRAG: f32 = 0.1;

/// The first link is kept between these shares of the others' length.
const FIRST_LINK: [f64; 2] = [0.4, 1.6];

impl Rope {
    /// The length after reeling towards `goal` for a tick. It stalls at its rated load.
    pub fn reel(
        &self,
        settings: &RopeSettings,
        length: f32,
        [goal, speed]: [f32; 2],
        is_tied: bool,
        delta: f32,
    ) -> f32 {
        let strength = settings.rated_load * STANDARD_GRAVITY as f32;
        let pickup = (strength / DRUM_MASS).clamp(PICKUP[0], PICKUP[1]) * (1.0 - self.tension() / strength);
        let haul = ((self.intake + pickup * delta) * delta).clamp(0.0, MAX_HAUL * settings.segment_length);
        let travel = speed * delta;
        length + (goal - length).clamp(-if is_tied { haul.min(travel) } else { travel }, travel)
    }

    pub(super) fn first_rest(&self, length: f64) -> f64 {
        length - (self.points.len() - 2) as f64 * self.spacing
    }

    /// Adds or removes points at the start, until the first link is about as long as the others.
    pub(super) fn wind(&mut self, length: f64) {
        while self.first_rest(length) > FIRST_LINK[1] * self.spacing {
            let share = 1.0 - self.spacing / self.first_rest(length);
            self.points.insert(1, self.points[0].lerp(self.points[1], share));
            self.velocities.insert(1, self.velocities[1]);
            self.tensions.insert(0, self.tensions[0]);
        }
        while self.first_rest(length) < FIRST_LINK[0] * self.spacing && self.points.len() > 2 {
            self.points.remove(1);
            self.velocities.remove(1);
            self.tensions.remove(0);
        }
    }

    /// An untied rope that is taken in fast slides along its own path, or it would crack like a whip. Gives its length.
    pub(super) fn slide(&mut self, length: f32, wanted: f32) -> f32 {
        if length - wanted <= MAX_DRAG * self.spacing as f32 {
            return length;
        }
        let (first, last, spacing) = (self.first_rest(length.into()), self.points.len() - 1, self.spacing);
        let links = ((f64::from(wanted) / spacing - FIRST_LINK[0]) as usize + 1).min(last);
        let resample = |old: &[DVec3]| {
            let at = |link: usize| {
                let metres = f64::from(wanted) - (links - link) as f64 * spacing;
                let place = if metres < first { metres / first } else { 1.0 + (metres - first) / spacing };
                let index = (place as usize).min(last - 1);
                old[index].lerp(old[index + 1], place - index as f64)
            };
            std::iter::once(old[0]).chain((1..=links).map(at)).collect()
        };
        (self.points, self.velocities) = (resample(&self.points), resample(&self.velocities));
        self.tensions.truncate(links);
        wanted
    }
}
