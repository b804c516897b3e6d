//! An enemy's six states. Each thought settles the state first, and then says what the body does in it.

mod component;
mod saved;

use glam::{Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

pub use self::component::{BrainComponent, PLAYERS, SavedBrainComponent};
pub use self::saved::SavedBrain;
use super::fighting::Positioning;
use super::threat_response::{Reaction, Stimulus, ThreatResponse};
use super::{CombatState, Goal, MoveCommand, Style, Timestamp, gap, roam};
use crate::base::EntityId;
use crate::base::curves::heading;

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
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct BrainSettings {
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
impl Default for BrainSettings {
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

impl BrainSettings {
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
pub struct BrainInput {
    pub now: f64,
    /// The body's origin, and the way that it faces.
    pub position: Vec3,
    pub forward: Vec3,
    /// The key of the target that it saw on its last look, and where that is now.
    pub target: Option<(EntityId, Vec3)>,
    /// Whether that look was on this tick. Only then does it know where the target is.
    pub has_looked: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Decision {
    /// `None` leaves the body to whatever else moves it.
    pub command: Option<MoveCommand>,
    /// Where to put the body at once.
    pub put_at: Option<Vec3>,
}

#[derive(Clone, Debug, Default)]
pub struct Brain {
    pub settings: BrainSettings,
    pub fighter: CombatState,
    /// Decides where it roams. It is 0 until it has been given one.
    pub seed: u64,
    state: State,
    since: Timestamp,
    home: Option<Vec3>,
    is_home_fixed: bool,
    /// The way that it faced at home.
    post: Vec3,
    /// Whether it has come home, and has still to face that way.
    is_turning_back: bool,
    is_leashed: bool,
    last_seen: Vec3,
    /// When it got to the end of its search, and the way that it faced then.
    scan: Option<(Timestamp, Vec2)>,
    threat_response: ThreatResponse,
    /// What it runs from while it evades.
    threat: Vec3,
    evaded: Timestamp,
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
        let share = (self.since.age(now) / self.settings.attention_span).min(1.0);
        if self.state == State::Searching { share } else { 0.0 }
    }

    /// For how many seconds a thought between two looks would change nothing. `is_mobile` is whether it has a body to move.
    pub fn rest_seconds(&self, now: f64, is_mobile: bool) -> f32 {
        match self.state {
            _ if self.home.is_none() || self.threat_response.stimulus.is_some() => 0.0,
            State::Idle if !self.is_turning_back && self.settings.roam_radius == 0.0 => f32::INFINITY,
            State::Searching if !is_mobile => self.settings.attention_span - self.since.age(now),
            _ => 0.0,
        }
    }

    pub fn hurt(&mut self, amount: f32, source: Option<Vec3>, now: f64) {
        self.threat_response.hurt(amount, source, self.settings.pain_tolerance, now);
    }

    /// Unless it sees a target, it searches there.
    pub fn notice(&mut self, point: Vec3) {
        self.threat_response.startle(Some(point), Reaction::Look);
    }

    /// Whether it has a target before it.
    pub fn is_fighting(&self) -> bool {
        matches!(self.state, State::Chasing | State::Attacking | State::Evading)
    }

    /// For when its target has died, which leaves nothing to search for.
    pub fn end_chase(&mut self, now: f64) {
        if matches!(self.state, State::Chasing | State::Attacking | State::Searching) {
            self.enter(State::Returning, now);
        }
    }

    /// For when its own body has died.
    pub fn fall_idle(&mut self, now: f64) {
        self.enter(State::Idle, now);
        (self.threat_response, self.is_turning_back, self.fighter.wind_up) =
            (ThreatResponse::default(), false, None);
    }

    /// `middle` is the body's.
    pub fn notice_shot(&mut self, middle: Vec3, from: Vec3, velocity: Vec3, max_distance: f32) {
        self.threat_response.notice_shot(middle, from, velocity, max_distance);
    }

    pub fn think(&mut self, input: &BrainInput, style: &Style) -> Decision {
        let home = self.settle(input);
        if let Some((_, place)) = input.target.filter(|_| input.has_looked) {
            self.last_seen = place;
        }
        if let Some(stimulus) = self.threat_response.stimulus.take() {
            self.react(stimulus, input);
        }
        self.follow_target(input, style, home);
        let put_at = self.give_up(input, home);
        Decision { command: self.command(input, style, home), put_at }
    }

    fn enter(&mut self, state: State, since: f64) {
        if state != self.state {
            self.is_turning_back = state == State::Idle;
            (self.state, self.since, self.scan) = (state, Timestamp::at(since), None);
        }
    }

    /// Home is where it idles, unless it has been given one or roams round one.
    fn settle(&mut self, input: &BrainInput) -> Vec3 {
        let home = self.home.get_or_insert(input.position);
        if self.post == Vec3::ZERO {
            self.post = input.forward;
        }
        if self.state == State::Idle && !self.is_turning_back && self.settings.roam_radius == 0.0 {
            self.post = input.forward;
            if gap(input.position, *home) > SETTLING {
                if !self.is_home_fixed {
                    *home = input.position;
                } else {
                    (self.state, self.since) = (State::Returning, Timestamp::at(input.now));
                }
            }
        }
        *home
    }

    fn react(&mut self, Stimulus { source, reaction }: Stimulus, input: &BrainInput) {
        if self.state == State::Returning && self.is_leashed {
            return;
        }
        let (position, seconds) = (input.position, self.settings.evade_seconds);
        if input.target.is_none() && self.state != State::Evading {
            self.last_seen = source.unwrap_or(position);
            (self.state, self.since, self.scan) = (State::Searching, Timestamp::at(input.now), None);
        }
        let away = (position - source.unwrap_or(self.last_seen)).with_y(0.0).normalize_or(-input.forward);
        let way = match reaction {
            Reaction::Look => return,
            Reaction::Recoil => {
                away + away.cross(Vec3::Y) * if self.seed.is_multiple_of(2) { 0.7 } else { -0.7 }
            }
            Reaction::Dodge(side) => side,
        };
        // It fights for as long as it has evaded, or steady fire would keep it from ever fighting back.
        if seconds > 0.0 && self.evaded.age(input.now) >= 2.0 * seconds {
            (self.threat, self.evaded) = (position - way, Timestamp::at(input.now));
            self.enter(State::Evading, input.now);
        }
    }

    fn follow_target(&mut self, input: &BrainInput, style: &Style, home: Vec3) {
        let BrainSettings { leash_distance, evade_seconds, .. } = self.settings;
        let leash = if leash_distance > 0.0 { leash_distance } else { f32::INFINITY };
        let is_hunting = !matches!(self.state, State::Idle | State::Returning);
        let from_home = gap(input.position, home);
        let is_tempting = |place| !self.is_leashed || gap(place, home).max(from_home) < LEASH_SLACK * leash;
        if is_hunting && from_home > leash {
            self.is_leashed = true;
            return self.enter(State::Returning, input.now);
        }
        if self.state == State::Evading && self.since.age(input.now) < evade_seconds {
            return;
        }
        match input.target {
            Some((_, place)) if from_home <= leash && (is_hunting || is_tempting(place)) => {
                // Only a look can tell a target that has stepped back from one that has gone.
                let is_in_reach = gap(input.position, place) <= style.reach()
                    || (self.state == State::Attacking && !input.has_looked);
                self.is_leashed = false;
                self.enter(if is_in_reach { State::Attacking } else { State::Chasing }, input.now);
            }
            None if is_hunting => self.enter(State::Searching, input.now),
            _ => {}
        }
    }

    /// One wait starts when the other was due to end, so a jump of the clock may end both.
    fn give_up(&mut self, input: &BrainInput, home: Vec3) -> Option<Vec3> {
        let BrainSettings { attention_span, return_seconds, roam_radius, .. } = self.settings;
        let overdue = self.since.age(input.now) - attention_span;
        if self.state == State::Searching && overdue >= 0.0 {
            self.enter(State::Returning, input.now - f64::from(overdue));
        }
        if self.state != State::Returning {
            return None;
        }
        let is_home = gap(input.position, home) <= THERE.max(roam_radius / 2.0);
        let is_lost = !is_home && return_seconds > 0.0 && self.since.age(input.now) >= return_seconds;
        if is_home || is_lost {
            self.enter(State::Idle, input.now);
        }
        is_lost.then_some(home)
    }

    fn command(&mut self, input: &BrainInput, style: &Style, home: Vec3) -> Option<MoveCommand> {
        Some(match (self.state, input.target) {
            (State::Idle, _) => return self.idle(input, home),
            (State::Returning, _) => MoveCommand::to(Goal::Point(home)),
            (State::Evading, _) => MoveCommand::to(Goal::AwayFrom(self.threat)).facing(self.last_seen),
            (State::Chasing | State::Attacking, Some((key, place))) => {
                let goal = match self.fighter.step(style, gap(input.position, place)) {
                    // It stands to wind up, so that a blow can be stepped away from.
                    _ if self.fighter.wind_up.is_some() => Goal::Stand,
                    Positioning::Close => Goal::Entity(key, place),
                    Positioning::Hold => Goal::Stand,
                    Positioning::BackOff => Goal::AwayFrom(place),
                };
                MoveCommand::to(goal).facing(place)
            }
            _ => self.search(input),
        })
    }

    fn idle(&mut self, input: &BrainInput, home: Vec3) -> Option<MoveCommand> {
        let BrainSettings { roam_radius, flies, .. } = self.settings;
        self.is_turning_back &= self.since.age(input.now) < 1.5;
        if roam_radius > 0.0 {
            let goal = Goal::Point(roam(home, roam_radius, flies, self.seed, input.now));
            return Some(MoveCommand { speed: Some(ROAM_SPEED), ..MoveCommand::to(goal) });
        }
        self.is_turning_back.then(|| MoveCommand::to(Goal::Point(home)).facing(home + self.post * 100.0))
    }

    /// Goes to where it last saw the target, and looks all round.
    fn search(&mut self, input: &BrainInput) -> MoveCommand {
        if self.scan.is_none() && gap(input.position, self.last_seen) > THERE {
            let command = MoveCommand::to(Goal::Point(self.last_seen));
            return if self.settings.flies { command.facing(self.last_seen) } else { command };
        }
        let (start, first) = *self
            .scan
            .get_or_insert((Timestamp::at(input.now), input.forward.xz().normalize_or(Vec2::NEG_Y)));
        let way = first.rotate(heading(start.age(input.now).min(1.0e4) * SCAN_SPEED));
        MoveCommand::default().facing(input.position + way.extend(0.0).xzy() * 10.0)
    }
}
