//! A routine's part of the tick.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use glam::Vec3;
use godot::prelude::*;
use loam_core::clock::Micros;
use loam_core::gameplay::ai::{Goal, MoveCommand, Priority, gap};
use loam_core::gameplay::routine::{Follower, Sighting, Stop, Timetable, TimetableError, TimetablePosition};
use loam_core::terrain::Landscape;

use super::placing::{self, Place};
use super::stop::{LoamRoutineStop, edits};
use crate::nodes::ai::{AiTickContext, Body};
use crate::nodes::clock::LoamClock;
use crate::nodes::terrain::landscape_in;
use crate::support::convert::{ToCore, alive};
use crate::support::{GodotScene, Scheduled, World, ptrcall, runtime};

#[derive(Clone, Copy)]
pub struct Time {
    pub now: Micros,
    /// Game seconds in a real one, at normal speed.
    scale: f32,
    is_automatic: bool,
    times_set: u64,
}

impl Time {
    pub fn now() -> Self {
        let (clock, times_set) = (runtime::clock(), LoamClock::singleton().bind().times_set());
        let scale = clock.real_seconds(1.0) as f32;
        Self { now: clock.now(), scale, is_automatic: clock.auto_advance, times_set }
    }
}

/// Each world's terrain, asked for once a tick.
#[derive(Default)]
pub struct Lands(Vec<(World, Option<Arc<Landscape>>)>);

impl Lands {
    fn of(&mut self, world: &World) -> Option<Arc<Landscape>> {
        let known = self.0.iter().find(|(known, _)| known == world).map(|(_, land)| land.clone());
        known.unwrap_or_else(|| {
            self.0.push((world.clone(), landscape_in(world)));
            self.of(world)
        })
    }
}

/// All that a timetable is made from, but for the node's own settings. An array does not tell of an append, so it is
/// hashed.
#[derive(PartialEq)]
struct Source {
    edits: u64,
    stops: u32,
    home: Vec3,
    land: Option<*const Landscape>,
}

#[derive(Default)]
pub struct RoutineState {
    pub stops: Array<Option<Gd<LoamRoutineStop>>>,
    /// Those of the file, which count instead.
    pub filed: Option<Vec<Stop>>,
    pub pace: f32,
    pub follow_terrain: bool,
    pub talk_distance: f32,
    pub speaker: Option<InstanceId>,
    home: Option<Vec3>,
    /// While it is in the scene tree.
    node: Option<Gd<Node>>,
    world: Option<World>,
    body: Option<Rc<Body>>,
    timetable: Option<Rc<Timetable>>,
    source: Option<Source>,
    fault: Option<TimetableError>,
    follower: Follower,
    goal: Goal,
    task: String,
    /// How often the clock had been set when the body was last put in its place.
    placed: Option<u64>,
    was_just_placed: bool,
}

pub fn task_of<'a>(now: &TimetablePosition<'a>) -> &'a str {
    if now.is_walking() { "" } else { &now.stop.task }
}

fn parent_of(node: &Gd<Node>) -> Option<Gd<Node3D>> {
    alive(node)?.get_parent()?.try_cast().ok()
}

impl RoutineState {
    pub fn enter(&mut self, node: &Gd<Node>) {
        self.node = Some(node.clone());
        self.world = self.node.as_ref().and_then(parent_of).and_then(|parent| World::of(&parent));
    }

    /// Gives the body, to be released.
    pub fn exit(&mut self) -> Option<Rc<Body>> {
        (self.node, self.world, self.placed) = (None, None, None);
        self.body.take()
    }

    pub fn note_edit(&mut self) {
        self.source = None;
    }

    pub fn home(&self) -> Vec3 {
        let here = || Some(parent_of(self.node.as_ref()?)?.get_global_position().to_core());
        self.home.or_else(here).filter(|home| home.is_finite()).unwrap_or_default()
    }

    pub fn set_home(&mut self, home: Vec3) {
        self.home = Some(home);
    }

    /// Its home, if it has one yet, and whom it talks to.
    pub fn save(&self) -> (Option<Vec3>, Option<InstanceId>) {
        (self.home, self.speaker)
    }

    pub fn restore(&mut self, home: Option<Vec3>, speaker: Option<InstanceId>, is_placed: bool) {
        (self.home, self.speaker, self.follower) = (home.or(self.home), speaker, Follower::default());
        // A save from before its first tick has no home, and its body had yet to be placed.
        self.placed = (is_placed && home.is_some()).then(|| Time::now().times_set);
    }

    fn land(&self, lands: &mut Lands) -> Option<Arc<Landscape>> {
        lands.of(self.world.as_ref().filter(|_| self.follow_terrain)?)
    }

    pub fn draft(&self, lands: &mut Lands) -> Result<Timetable, TimetableError> {
        let listed = || self.stops.iter_shared().flatten().map(|stop| stop.bind().to_core()).collect();
        Timetable::new(&self.filed.clone().unwrap_or_else(listed), self.home(), self.pace, self.land(lands))
    }

    /// Up to date. Stops that make no timetable are reported once, and the last one stands.
    pub fn timetable(&mut self, lands: &mut Lands) -> Option<Rc<Timetable>> {
        let land = self.land(lands).map(|land| Arc::as_ptr(&land));
        let source = Some(Source { edits: edits(), stops: self.stops.hash_u32(), home: self.home(), land });
        if self.source != source {
            self.source = source;
            self.follower.close_work_log();
            match self.draft(lands) {
                Ok(timetable) => (self.timetable, self.fault) = (Some(timetable.into()), None),
                Err(TimetableError::NoStops) => self.timetable = None,
                Err(fault)
                    if self.fault.as_ref().is_some_and(|known| known.to_string() == fault.to_string()) => {}
                Err(fault) => godot_error!("LoamRoutine: {}", self.fault.insert(fault)),
            }
        }
        self.timetable.clone()
    }

    fn body(&mut self) -> Option<Rc<Body>> {
        if self.body.is_none() {
            let body = Body::of(self.node.as_ref()?, Priority::Routine)?;
            self.home = Some(self.home.unwrap_or_else(|| self.home() + body.offset_to_feet()));
            self.body = Some(body);
        }
        self.body.clone()
    }

    /// Where the speaker is, while the talk holds.
    fn find_speaker(&self, feet: Vec3) -> Option<Vec3> {
        let speaker = self.speaker?.to_core();
        let speaker = runtime::simulation(|sim| sim.find_target(&GodotScene, speaker))?;
        (gap(feet, speaker.origin) <= self.talk_distance).then_some(speaker.origin)
    }

    fn walk(&mut self, now: &TimetablePosition, body: &Body, feet: Vec3, time: Time) -> MoveCommand {
        let route_left = body.progress(self.goal).and_then(|progress| progress.route_left);
        let sighting = Sighting { feet, route_left, pace: self.pace, time_scale: time.scale };
        let command = if body.is_steered() && time.is_automatic {
            self.follower.command(now, &sighting)
        } else {
            self.follower.lose_step();
            MoveCommand {
                speed: Some(sighting.top_speed(now.speed)),
                ..MoveCommand::to(Goal::Point(now.point))
            }
        };
        self.goal = command.goal;
        command
    }
}

/// `None` if the routine has left the scene tree, before or meanwhile.
fn emit(scheduled: &Scheduled<RefCell<RoutineState>>, signal: &str, arguments: &[Variant]) -> Option<()> {
    let mut node = alive(scheduled.borrow().node.as_ref()?)?;
    node.emit_signal(signal, arguments);
    scheduled.is_scheduled().then_some(())
}

/// Puts the body in its place when it is new or the clock has been set. The place is checked again on the next tick,
/// since CSG has no collision on a scene's first.
fn place(
    scheduled: &Scheduled<RefCell<RoutineState>>,
    body: Option<&Body>,
    timetable: &Timetable,
    time: Time,
    context: &AiTickContext,
) {
    let mut state = scheduled.borrow_mut();
    let is_new = state.placed.replace(time.times_set) != Some(time.times_set);
    if is_new {
        state.follower = Follower::default();
    }
    let Some(body) = body else { return };
    if !std::mem::replace(&mut state.was_just_placed, is_new) && !is_new {
        return;
    }
    let now = timetable.at(time.now);
    let feet = match placing::find(body, timetable, &now, context) {
        Place::AtPoint => is_new.then_some(now.point),
        Place::OnBridge(surface) => Some(surface),
        Place::ShortOfWall(feet) => {
            state.follower.fall_in(&now);
            Some(feet)
        }
    };
    drop(state);
    feet.inspect(|feet| body.put_at(feet - body.offset_to_feet()));
}

/// `real_delta` is the tick's seconds, whatever the clock does.
pub fn take_turn(
    scheduled: &Scheduled<RefCell<RoutineState>>,
    time: Time,
    real_delta: f64,
    lands: &mut Lands,
    context: &AiTickContext,
) -> Option<()> {
    let mut state = scheduled.borrow_mut();
    let body = state.body();
    let is_active = ptrcall::can_process(state.node.as_ref()?.instance_id_unchecked().to_core())
        && !body.as_ref().is_some_and(|body| body.is_dead());
    let timetable = state.timetable(lands).filter(|_| is_active);
    let now = timetable.as_ref().map(|timetable| timetable.at(time.now));
    if let Some(timetable) = &timetable {
        drop(state);
        place(scheduled, body.as_deref(), timetable, time, context);
        state = scheduled.is_scheduled().then(|| scheduled.borrow_mut())?;
    }

    let feet = body
        .as_ref()
        .and_then(|body| Some(Vec3::from(body.transform()?.translation) + body.offset_to_feet()));
    let feet = feet.or(now.map(|now| now.point)).unwrap_or(state.home());
    let speaker = state.find_speaker(feet);
    let has_talk_ended = speaker.is_none() && state.speaker.take().is_some();
    let command = match (speaker.filter(|_| is_active), now.zip(body.as_ref())) {
        (Some(speaker), _) => Some(MoveCommand::default().facing(speaker)),
        (None, Some((now, body))) => Some(state.walk(&now, body, feet, time)),
        (None, None) => None,
    };
    let finished = now.and_then(|now| state.follower.collect(&now, feet));
    let task = now.map(|now| task_of(&now)).filter(|task| *task != state.task);
    task.inspect(|task| state.task = (*task).into());
    drop(state);

    if let Some(body) = body {
        if !command.is_some_and(|command| body.control(command, context)) || speaker.is_some() {
            scheduled.borrow_mut().follower.lose_step();
        }
        if command.is_none() {
            body.release();
        }
        // A dialogue often pauses the clock.
        if let Some(speaker) =
            speaker.filter(|_| is_active && context.delta == 0.0 && scheduled.is_scheduled())
        {
            body.face(speaker, real_delta);
        }
    }
    if has_talk_ended {
        emit(scheduled, "talk_ended", &[])?;
    }
    if let Some((item, count)) = finished {
        (0..count).try_for_each(|_| emit(scheduled, "yielded", vslice![item]))?;
    }
    emit(scheduled, "task_changed", vslice![task?])
}
