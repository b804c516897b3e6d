//! Which frames one body shows: its gait by its speed, or the clip that it has been given, with a short fade between them.

use super::atlas::Clip;
use crate::base::hash::{derive, units};

/// How long one clip takes to give way to the next, in seconds.
const FADE_SECONDS: f32 = 0.2;

/// It starts to walk at the first of these speeds and stops at the second, in metres a second.
const MOVING: [f32; 2] = [0.3, 0.15];

/// How long a change of speed takes to show, in seconds. A body in a queue would flicker otherwise.
const SPEED_SECONDS: f32 = 0.15;

/// A gait is played faster or slower so that its feet do not slide, within these rates.
const RATES: [f32; 2] = [0.5, 2.0];

/// The speeds that a walk and a run are taken to have if their feet do not show it, in metres a second.
const USUAL_SPEEDS: [f32; 2] = [1.4, 4.0];

/// The clips that go by speed.
#[derive(Clone, Copy, Default)]
pub struct Gaits {
    pub idle: Clip,
    pub walk: Option<Clip>,
    pub run: Option<Clip>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Playback {
    clip: Clip,
    /// From 0 to 1.
    pub phase: f32,
    /// Whether the clip is played once. Nothing else is chosen until it ends.
    is_once: bool,
    speed: f32,
    /// The row that it is fading from, and how much of that still shows.
    fade: (f32, f32),
}

impl Gaits {
    fn speed_of(clip: Clip, usual: f32) -> f32 {
        Some(clip.velocity.length()).filter(|&it| it > 0.0).unwrap_or(usual)
    }

    /// The clip for a speed, and the rate to play it at. `now` is favoured, so that a speed on the border does not flicker.
    fn choose(&self, speed: f32, now: Clip) -> (Clip, f32) {
        let [walk, run] = [(self.walk, USUAL_SPEEDS[0]), (self.run, USUAL_SPEEDS[1])]
            .map(|(clip, usual)| clip.map(|it| (it, Self::speed_of(it, usual))));
        let gait = match walk.zip(run) {
            _ if speed < MOVING[usize::from(now != self.idle)] => None,
            Some((walk, run)) => {
                let border = walk.1.midpoint(run.1.max(1.5 * walk.1)) * if now == run.0 { 0.9 } else { 1.1 };
                Some(if speed > border { run } else { walk })
            }
            None => walk.or(run),
        };
        gait.map_or((self.idle, 1.0), |(clip, own)| (clip, (speed / own).clamp(RATES[0], RATES[1])))
    }
}

impl Playback {
    /// Its number decides where in the clip it begins, so that no two neighbours are in step.
    pub fn new(clip: Clip, number: i64) -> Self {
        Self { clip, phase: units(derive(number as u64, 0))[0], ..Self::default() }
    }

    pub fn play_once(&mut self, clip: Clip) {
        self.switch(clip);
        (self.phase, self.is_once) = (0.0, true);
    }

    fn switch(&mut self, clip: Clip) {
        // In the middle of a fade, the pose that shows more is the one to leave.
        if self.fade.1 < 0.5 {
            self.fade = (self.row().round(), 1.0);
        }
        self.clip = clip;
    }

    fn row(&self) -> f32 {
        f32::from(self.clip.first) + self.phase * f32::from(self.clip.steps)
    }

    /// Goes on by `delta` seconds. `looped` takes the place of the gaits.
    #[inline]
    pub fn advance(&mut self, gaits: &Gaits, looped: Option<Clip>, speed: f32, delta: f32) {
        self.speed += (speed - self.speed) * (delta / SPEED_SECONDS).min(1.0);
        if self.is_once && self.phase < 1.0 {
            return self.finish(delta);
        }
        let (clip, rate) = looped.map_or_else(|| gaits.choose(self.speed, self.clip), |it| (it, 1.0));
        if std::mem::take(&mut self.is_once) || clip != self.clip {
            self.switch(clip);
        }
        self.phase += delta * rate / clip.seconds.max(1e-3);
        self.phase -= (self.phase as u32) as f32;
        self.fade.1 = (self.fade.1 - delta / FADE_SECONDS).max(0.0);
    }

    /// Goes on to the end of its clip, and stays there.
    pub fn finish(&mut self, delta: f32) {
        self.phase = (self.phase + delta / self.clip.seconds.max(1e-3)).min(1.0);
        self.fade.1 = (self.fade.1 - delta / FADE_SECONDS).max(0.0);
    }

    /// For the shader: its row, how far it is on to the next, the row that it is fading from, and how much of that shows.
    #[inline]
    pub fn rows(&self) -> [f32; 4] {
        let row = self.row();
        let whole = (row as u32) as f32;
        [whole, row - whole, self.fade.0, self.fade.1]
    }
}
