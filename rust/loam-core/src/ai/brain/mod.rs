//! An enemy's six states. Each thought settles the state first, and then says what the body does in it.

mod saved;

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

pub use self::saved::SavedBrain;
use super::fighting::Footwork;
use super::nerves::{Fright, Nerves, Urge};
use super::{Errand, Fighter, Goal, Moment, Style, gap, roam};
use crate::curves::heading;

/// This near a place is at it, in metres. Others may be standing on the place itself.
const THERE: f32 = 1.0;

/// An idle body that is carried this many metres from its home takes the home along.
const SETTLING: f32 = 2.0;

/// One that has run out of leash is tempted again only inside this share of it.
const LEASH_SLACK: f32 = 0.8;

/// How fast a searcher looks about, in radians a second.
const SCAN_SPEED: f32 = 1.6;

/// In metres a second.
const ROAM_SPEED: f32 = 1.5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    #[default]
    Idle,
    Chasing,
    Searching,
    Attacking,
    Evading,
    Returning,
}

/// In metres and seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Temperament {
    pub sight_distance: f32,
    pub field_of_view_degrees: f32,
    pub attention_span: f32,
    /// From home. 0 is no leash.
    pub leash_distance: f32,
    /// How long it tries to get home before it is put there. 0 is for ever.
    pub return_seconds: f32,
    pub roam_radius: f32,
    pub pain_tolerance: f32,
    /// 0 never evades.
    pub evade_seconds: f32,
    pub flies: bool,
}

/// The monster.
impl Default for Temperament {
    fn default() -> Self {
        Self {
            sight_distance: 18.0,
            field_of_view_degrees: 140.0,
            attention_span: 8.0,
            leash_distance: 32.0,
            return_seconds: 45.0,
            roam_radius: 0.0,
            pain_tolerance: 30.0,
            evade_seconds: 0.8,
            flies: false,
        }
    }
}

impl Temperament {
    pub fn flyer() -> Self {
        Self {
            sight_distance: 24.0,
            field_of_view_degrees: 90.0,
            leash_distance: 60.0,
            roam_radius: 6.0,
            pain_tolerance: 15.0,
            flies: true,
            ..Self::default()
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Senses {
    pub now: f64,
    /// The body's origin, and the way that it faces.
    pub position: Vec3,
    pub forward: Vec3,
    /// The key of the target that it saw on its last look, and where that is now.
    pub target: Option<(u64, Vec3)>,
    /// Whether that look was on this tick. Only then does it know where the target is.
    pub has_looked: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Decision {
    /// `None` leaves the body to whatever else moves it.
    pub errand: Option<Errand>,
    /// Where to put the body at once.
    pub put_at: Option<Vec3>,
}

#[derive(Clone, Debug, Default)]
pub struct Brain {
    pub temperament: Temperament,
    pub fighter: Fighter,
    /// Decides where it roams.
    pub seed: u64,
    state: State,
    since: Moment,
    home: Option<Vec3>,
    is_home_fixed: bool,
    /// The way that it faced at home.
    post: Vec3,
    /// Whether it has come home, and has still to face that way.
    is_turning_back: bool,
    is_leashed: bool,
    last_seen: Vec3,
    /// When it got to the end of its search, and the way that it faced then.
    scan: Option<(Moment, Vec2)>,
    nerves: Nerves,
    /// What it runs from while it evades.
    threat: Vec3,
    evaded: Moment,
}

impl Brain {
    pub fn state(&self) -> State {
        self.state
    }

    /// `None` until it is set, or has had a thought.
    pub fn home(&self) -> Option<Vec3> {
        self.home
    }

    pub fn set_home(&mut self, home: Vec3) {
        (self.home, self.is_home_fixed) = (Some(home), true);
    }

    pub fn last_seen(&self) -> Vec3 {
        self.last_seen
    }

    /// From 0 to 1 over a search, and otherwise 0.
    pub fn boredom(&self, now: f64) -> f32 {
        let share = (self.since.age(now) / self.temperament.attention_span).min(1.0);
        if self.state == State::Searching { share } else { 0.0 }
    }

    /// Whether a thought before its next look would change nothing.
    pub fn is_at_rest(&self) -> bool {
        self.state == State::Idle
            && self.home.is_some()
            && self.nerves.fright.is_none()
            && !self.is_turning_back
            && self.temperament.roam_radius == 0.0
    }

    pub fn hurt(&mut self, amount: f32, source: Option<Vec3>, now: f64) {
        self.nerves.hurt(amount, source, self.temperament.pain_tolerance, now);
    }

    /// For when its target has died, which leaves nothing to search for.
    pub fn end_hunt(&mut self, now: f64) {
        if matches!(self.state, State::Chasing | State::Attacking | State::Searching) {
            self.enter(State::Returning, now);
        }
    }

    /// For when its own body has died.
    pub fn fall_idle(&mut self, now: f64) {
        self.enter(State::Idle, now);
        (self.nerves, self.is_turning_back) = (Nerves::default(), false);
    }

    /// `middle` is the body's.
    pub fn notice_shot(&mut self, middle: Vec3, from: Vec3, velocity: Vec3, max_distance: f32) {
        self.nerves.notice_shot(middle, from, velocity, max_distance);
    }

    pub fn think(&mut self, senses: &Senses, style: &Style) -> Decision {
        let home = self.settle(senses);
        if let Some((_, place)) = senses.target.filter(|_| senses.has_looked) {
            self.last_seen = place;
        }
        if let Some(fright) = self.nerves.fright.take() {
            self.react(fright, senses);
        }
        self.follow_target(senses, style, home);
        let put_at = self.give_up(senses, home);
        Decision { errand: self.errand(senses, style, home), put_at }
    }

    fn enter(&mut self, state: State, since: f64) {
        if state != self.state {
            self.is_turning_back = state == State::Idle;
            (self.state, self.since, self.scan) = (state, Moment::at(since), None);
        }
    }

    /// Home is where it idles, unless it has been given one or roams round one.
    fn settle(&mut self, senses: &Senses) -> Vec3 {
        let home = self.home.get_or_insert(senses.position);
        if self.post == Vec3::ZERO {
            self.post = senses.forward;
        }
        if self.state == State::Idle && !self.is_turning_back && self.temperament.roam_radius == 0.0 {
            self.post = senses.forward;
            if gap(senses.position, *home) > SETTLING {
                if !self.is_home_fixed {
                    *home = senses.position;
                } else {
                    (self.state, self.since) = (State::Returning, Moment::at(senses.now));
                }
            }
        }
        *home
    }

    fn react(&mut self, Fright { source, urge }: Fright, senses: &Senses) {
        if self.state == State::Returning && self.is_leashed {
            return;
        }
        let (position, seconds) = (senses.position, self.temperament.evade_seconds);
        if senses.target.is_none() && self.state != State::Evading {
            self.last_seen = source.unwrap_or(position);
            (self.state, self.since, self.scan) = (State::Searching, Moment::at(senses.now), None);
        }
        let away = (position - source.unwrap_or(self.last_seen)).with_y(0.0).normalize_or(-senses.forward);
        let way = match urge {
            Urge::Look => return,
            Urge::Recoil => away + away.cross(Vec3::Y) * if self.seed.is_multiple_of(2) { 0.7 } else { -0.7 },
            Urge::Dodge(side) => side,
        };
        // It fights for as long as it has evaded, or steady fire would keep it from ever fighting back.
        if seconds > 0.0 && self.evaded.age(senses.now) >= 2.0 * seconds {
            (self.threat, self.evaded) = (position - way, Moment::at(senses.now));
            self.enter(State::Evading, senses.now);
        }
    }

    fn follow_target(&mut self, senses: &Senses, style: &Style, home: Vec3) {
        let Temperament { leash_distance, evade_seconds, .. } = self.temperament;
        let leash = if leash_distance > 0.0 { leash_distance } else { f32::INFINITY };
        let is_hunting = !matches!(self.state, State::Idle | State::Returning);
        let from_home = gap(senses.position, home);
        let is_tempting = |place| !self.is_leashed || gap(place, home).max(from_home) < LEASH_SLACK * leash;
        if is_hunting && from_home > leash {
            self.is_leashed = true;
            return self.enter(State::Returning, senses.now);
        }
        if self.state == State::Evading && self.since.age(senses.now) < evade_seconds {
            return;
        }
        match senses.target {
            Some((_, place)) if from_home <= leash && (is_hunting || is_tempting(place)) => {
                // Only a look can tell a target that has stepped back from one that has gone.
                let is_in_reach = gap(senses.position, place) <= style.reach()
                    || (self.state == State::Attacking && !senses.has_looked);
                self.is_leashed = false;
                self.enter(if is_in_reach { State::Attacking } else { State::Chasing }, senses.now);
            }
            None if is_hunting => self.enter(State::Searching, senses.now),
            _ => {}
        }
    }

    /// One wait starts when the other was due to end, so a jump of the clock may end both.
    fn give_up(&mut self, senses: &Senses, home: Vec3) -> Option<Vec3> {
        let Temperament { attention_span, return_seconds, roam_radius, .. } = self.temperament;
        let overdue = self.since.age(senses.now) - attention_span;
        if self.state == State::Searching && overdue >= 0.0 {
            self.enter(State::Returning, senses.now - f64::from(overdue));
        }
        if self.state != State::Returning {
            return None;
        }
        let is_home = gap(senses.position, home) <= THERE.max(roam_radius / 2.0);
        let is_lost = !is_home && return_seconds > 0.0 && self.since.age(senses.now) >= return_seconds;
        if is_home || is_lost {
            self.enter(State::Idle, senses.now);
        }
        is_lost.then_some(home)
    }

    fn errand(&mut self, senses: &Senses, style: &Style, home: Vec3) -> Option<Errand> {
        Some(match (self.state, senses.target) {
            (State::Idle, _) => return self.idle(senses, home),
            (State::Returning, _) => Errand::to(Goal::Point(home)),
            (State::Evading, _) => Errand::to(Goal::AwayFrom(self.threat)).facing(self.last_seen),
            (State::Chasing | State::Attacking, Some((key, place))) => {
                let goal = match self.fighter.step(style, gap(senses.position, place)) {
                    Footwork::Close => Goal::Mark(key, place),
                    Footwork::Hold => Goal::Stand,
                    Footwork::BackOff => Goal::AwayFrom(place),
                };
                Errand::to(goal).facing(place)
            }
            _ => self.search(senses),
        })
    }

    fn idle(&mut self, senses: &Senses, home: Vec3) -> Option<Errand> {
        let Temperament { roam_radius, flies, .. } = self.temperament;
        self.is_turning_back &= self.since.age(senses.now) < 1.5;
        if roam_radius > 0.0 {
            let goal = Goal::Point(roam(home, roam_radius, flies, self.seed, senses.now));
            return Some(Errand { speed: Some(ROAM_SPEED), ..Errand::to(goal) });
        }
        self.is_turning_back.then(|| Errand::to(Goal::Point(home)).facing(home + self.post * 100.0))
    }

    /// Goes to where it last saw the target, and looks all round.
    fn search(&mut self, senses: &Senses) -> Errand {
        if self.scan.is_none() && gap(senses.position, self.last_seen) > THERE {
            let errand = Errand::to(Goal::Point(self.last_seen));
            return if self.temperament.flies { errand.facing(self.last_seen) } else { errand };
        }
        let (start, first) =
            *self.scan.get_or_insert((Moment::at(senses.now), senses.forward.xz().normalize_or(Vec2::NEG_Y)));
        let way = first.rotate(heading(start.age(senses.now).min(1.0e4) * SCAN_SPEED));
        Errand::default().facing(senses.position + way.extend(0.0).xzy() * 10.0)
    }
}
