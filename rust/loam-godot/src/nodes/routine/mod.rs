//! People on a timetable.

mod placing;
mod state;
mod stop;

use std::cell::RefCell;

use godot::classes::Engine;
use godot::classes::notify::NodeNotification;
use godot::global::Error;
use godot::prelude::*;
use loam_core::base::Vector;
use loam_core::gameplay::routine::{
    DEFAULT_PACE, MAX_TIMETABLE_BYTES, TimetableError, TimetablePosition, read_stops,
};
use loam_core::sim::Part;

use self::state::{Lands, RoutineState, Time};
use self::stop::LoamRoutineStop;
use crate::nodes::ai::AiTickContext;
use crate::support::convert::{ToEngine, retyped, to_place};
use crate::support::labels::{find_path, path_between};
use crate::support::report::{name_of, or_report, setters, warnings};
use crate::support::state::Stateful;
use crate::support::{ScheduledHandle, Subscription, TickScheduler, read_file};

const FILE_WINS: &str = "Stops are ignored while Timetable File is set. Clear one of the two.";

/// Returns how many there are.
pub fn tick(delta: f64) -> usize {
    let (time, context, mut lands) = (Time::now(), AiTickContext::new(delta), Lands::default());
    TickScheduler::take_turns(
        |_| {},
        |routine| _ = state::take_turn(routine, time, delta, &mut lands, &context),
    )
}

/// A daily schedule for an NPC. It moves its parent between the stops of a timetable.
///
/// The scheduled position depends only on `LoamClock`. A `LoamCharacter3D` parent walks there, avoiding obstacles and
/// other characters, and any other `Node3D` glides there. A brain or a behaviour tree on the same body takes priority
/// while it needs to move the body.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct LoamRoutine {
    /// The stops of the timetable, in any order.
    #[export]
    #[var(get, set)]
    stops: PhantomVar<Array<Option<Gd<LoamRoutineStop>>>>,
    /// A JSON timetable to use instead of `stops`. An invalid file logs an error, and the previous timetable stays in
    /// use.
    #[export(file = "*.json")]
    #[var(set)]
    timetable_file: GString,
    /// The walking speed, in metres per game minute. The default is 1.4 m/s on the default clock.
    #[export(range = (0.1, 20.0, 0.1, or_greater, suffix = "m/min"))]
    #[var(set)]
    #[init(val = DEFAULT_PACE)]
    pace: f32,
    /// If true, the stops are placed on the world's `LoamTerrain3D`, if there is one. Turn it off for NPCs that live
    /// above or below the terrain.
    #[export]
    #[var(set)]
    #[init(val = true)]
    follow_terrain: bool,
    /// A conversation ends when the speaker is more than this many metres away.
    #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 5.0)]
    talk_distance: f32,
    /// The global position that the stops' offsets are relative to. Until you set it, it is where the body stood on its
    /// first tick.
    #[var(get, set)]
    home: PhantomVar<Vector3>,

    /// What was wrong with the file when it was last read.
    file_fault: Option<String>,
    edits: Vec<Subscription>,
    state: ScheduledHandle<RefCell<RoutineState>>,
    base: Base<Node>,
}

#[godot_api]
impl INode for LoamRoutine {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE => {
                self.copy_settings();
                TickScheduler::join(&self.state);
                self.state.borrow_mut().enter(&self.to_gd().upcast());
            }
            NodeNotification::EXIT_TREE => {
                self.state.leave();
                let body = self.state.borrow_mut().exit();
                let _released = self.base_mut();
                body.inspect(|body| body.release());
            }
            _ => {}
        }
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        property == "stops" && retyped(&value).map(|stops| self.set_stops(stops)).is_some()
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.copy_settings();
        let fault = self.file_fault.clone().or_else(|| match self.state.borrow().draft(&mut Lands::default()) {
            Ok(timetable) => timetable.first_stop_too_far().map(|stop| {
                format!("The stop at hour {} is too far to walk to before the next, so the NPC will run. Raise Pace, or allow more time.", stop.hour)
            }),
            Err(TimetableError::NoStops) => Some("This routine has no timetable. Add to Stops, or set Timetable File.".into()),
            Err(error) => Some(format!("In Stops, {error}")),
        });
        let has_body = self.base().get_parent().is_some_and(|parent| parent.try_cast::<Node3D>().is_ok());
        warnings([
            (
                !has_body,
                "This routine has no body to move. Make it a child of a LoamCharacter3D or another Node3D.",
            ),
            (!self.timetable_file.is_empty() && !self.get_stops().is_empty(), FILE_WINS),
            (fault.is_some(), &fault.unwrap_or_default()),
        ])
    }
}

setters! {
    LoamRoutine,
    set_pace(pace: f32, 0.001..=1.0e4),
    set_follow_terrain(follow_terrain: bool),
    set_talk_distance(talk_distance: f32, 0.0..=f32::INFINITY);

    /// Emitted when the value of `get_task()` changes.
    #[signal]
    fn task_changed(task: GString);
    /// Emitted when the NPC finishes one work period at a stop that has a `yield_item`.
    #[signal]
    fn yielded(item: GString);
    /// Emitted when a conversation ends, through `end_talk()` or because the speaker has gone.
    #[signal]
    fn talk_ended();

    /// Loads a JSON timetable, and sets `timetable_file`. On failure it logs the reason and changes nothing.
    #[func]
    fn load_timetable(&mut self, path: GString) -> Error {
        let Err((error, fault)) = self.read(&path) else {
            (self.timetable_file, self.file_fault) = (path, None);
            self.changed();
            return Error::OK;
        };
        godot_error!("LoamRoutine: {fault}");
        error
    }

    /// Returns the NPC's scheduled global position for the current time. The body may lag behind it.
    #[func]
    fn get_point(&self) -> Vector3 {
        self.ask(|now| now.point.to_engine()).unwrap_or_else(|| self.get_home())
    }

    /// Returns true if the NPC is scheduled to be between two stops now.
    #[func]
    fn is_walking(&self) -> bool {
        self.ask(|now| now.is_walking()).unwrap_or(false)
    }

    /// Returns the `task` of the stop that the NPC is scheduled to be at, wherever the body is. It is empty between
    /// stops.
    #[func]
    fn get_task(&self) -> GString {
        self.ask(|now| state::task_of(now).into()).unwrap_or_default()
    }

    /// Stops the NPC and turns it to face `speaker`, until `end_talk()` is called or the speaker is beyond
    /// `talk_distance`. The NPC then catches up with its schedule.
    #[func]
    fn begin_talk(&mut self, speaker: Option<Gd<Node3D>>) {
        let Some(speaker) = speaker else { return godot_error!("LoamRoutine.begin_talk needs a speaker, not null.") };
        self.state.borrow_mut().speaker = Some(speaker.instance_id());
    }

    /// Ends the conversation, so that the NPC resumes its schedule.
    #[func]
    fn end_talk(&mut self) {
        let speaker = self.state.borrow_mut().speaker.take();
        if speaker.is_some() {
            // A handler may free this node, which must not happen while it is borrowed.
            self.base_mut().call_deferred("emit_signal", vslice!["talk_ended"]);
        }
    }

    /// Returns true while the NPC is stopped for a conversation.
    #[func]
    fn is_talking(&self) -> bool {
        self.state.borrow().speaker.is_some()
    }

    #[func]
    fn get_stops(&self) -> Array<Option<Gd<LoamRoutineStop>>> {
        self.state.borrow().stops.clone()
    }

    #[func]
    fn set_stops(&mut self, stops: Array<Option<Gd<LoamRoutineStop>>>) {
        // The inspector sets the whole array after any change to it, but not after a change to a stop.
        if Engine::singleton().is_editor_hint() {
            let handler = self.base().callable("update_configuration_warnings");
            let mut distinct: Vec<_> = stops.iter_shared().flatten().collect();
            distinct.sort_by_key(Gd::instance_id);
            distinct.dedup();
            self.edits.clear();
            self.edits.extend(distinct.iter().map(|stop| Subscription::to(stop, "changed", handler.clone())));
        } else if !self.timetable_file.is_empty() && !stops.is_empty() {
            godot_warn!("LoamRoutine {}: {FILE_WINS}", name_of(&self.base()));
        }
        self.state.borrow_mut().stops = stops;
        self.changed();
    }

    #[func]
    fn set_timetable_file(&mut self, path: GString) {
        self.file_fault = None;
        if path.is_empty() {
            self.state.borrow_mut().filed = None;
        } else if let Err((_, fault)) = self.read(&path) {
            godot_error!("LoamRoutine: {fault}");
            self.file_fault = Some(fault);
        }
        self.timetable_file = path;
        self.changed();
    }

    #[func]
    fn get_home(&self) -> Vector3 {
        self.state.borrow().home().to_engine()
    }

    #[func]
    fn set_home(&mut self, home: Vector3) {
        or_report("LoamRoutine.home", to_place(home)).inspect(|&home| self.state.borrow_mut().set_home(home));
    }
}

impl Stateful for LoamRoutine {
    fn save(this: &Gd<Self>) -> Result<Option<Part>, String> {
        let (home, speaker) = this.bind().state.borrow().save();
        let talks_to =
            speaker.and_then(|id| path_between(&this.clone().upcast(), &Gd::try_from_instance_id(id).ok()?));
        Ok(Some(Part::Routine { home: home.map(Vector::new), talks_to }))
    }

    fn restore(this: Gd<Self>, part: &Part, is_placed: bool) -> Option<()> {
        let Part::Routine { home, talks_to } = part else { return None };
        let speaker = find_path(&this.clone().upcast(), talks_to).map(|node| node.instance_id());
        this.bind().state.borrow_mut().restore(home.map(Vector::get), speaker, is_placed);
        Some(())
    }
}

impl LoamRoutine {
    fn changed(&mut self) {
        self.copy_settings();
        self.state.borrow_mut().note_edit();
        self.base_mut().update_configuration_warnings();
    }

    fn copy_settings(&self) {
        let state = &mut *self.state.borrow_mut();
        (state.pace, state.follow_terrain, state.talk_distance) =
            (self.pace, self.follow_terrain, self.talk_distance);
    }

    fn read(&mut self, path: &GString) -> Result<(), (Error, String)> {
        let bytes = read_file(path, "timetable", MAX_TIMETABLE_BYTES)?;
        let stops = read_stops(bytes.as_slice())
            .map_err(|error| (Error::ERR_PARSE_ERROR, format!("{path}: {error}")))?;
        self.state.borrow_mut().filed = Some(stops);
        Ok(())
    }

    fn ask<T>(&self, question: impl FnOnce(&TimetablePosition) -> T) -> Option<T> {
        self.copy_settings();
        let timetable = self.state.borrow_mut().timetable(&mut Lands::default())?;
        Some(question(&timetable.at(Time::now().now)))
    }
}
