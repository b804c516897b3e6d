//! People on a timetable.

mod stop;

use std::cell::Cell;
use std::sync::Arc;

use godot::classes::Engine;
use godot::classes::notify::NodeNotification;
use godot::global::Error;
use godot::prelude::*;
use loam_core::gameplay::routine::{
    DEFAULT_PACE, MAX_TIMETABLE_BYTES, RoutineComponent, Stop, TimetableError, TimetablePosition, read_stops,
};
use loam_core::sim::Part;
use loam_core::terrain::Landscape;

use self::stop::{LoamRoutineStop, edits};
use crate::nodes::ai::prepare_rays;
use crate::nodes::terrain::landscape_in;
use crate::support::Component;
use crate::support::convert::{ToCore, ToEngine, retyped, to_place};
use crate::support::report::{name_of, or_report, setters, warnings};
use crate::support::state::{Stateful, restore_component};
use crate::support::{GodotScene, NodeList, Subscription, World, events, read_file, runtime};

const FILE_WINS: &str = "Stops are ignored while Timetable File is set. Clear one of the two.";

/// Gives each routine its stops and its terrain as they are now. Returns how many there are.
pub fn prepare() -> usize {
    let mut lands: Vec<(World, Option<Arc<Landscape>>)> = Vec::new();
    NodeList::<LoamRoutine>::visit_all(|routine| {
        let world = routine.terrain_world();
        if let Some(world) = world.filter(|&world| lands.iter().all(|(known, _)| known != world)) {
            lands.push((world.clone(), landscape_in(world)));
        }
        routine.copy_sources(
            lands.iter().find(|(known, _)| Some(known) == world).and_then(|(_, land)| land.as_ref()),
        );
    });
    if runtime::simulation(|sim| sim.routines_need_rays()) {
        prepare_rays();
    }
    NodeList::<LoamRoutine>::len()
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
    stops: Array<Option<Gd<LoamRoutineStop>>>,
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
    #[init(val = RoutineComponent::default().talk_distance)]
    talk_distance: f32,
    /// The global position that the stops' offsets are relative to. Until you set it, it is where the body stood on its
    /// first tick.
    #[var(get, set)]
    home: PhantomVar<Vector3>,

    /// What was wrong with the file when it was last read.
    file_fault: Option<String>,
    edits: Vec<Subscription>,
    /// The file's stops, which count instead of `stops`.
    filed: Option<Vec<Stop>>,
    /// The count of edits to all stops and the hash of `stops`, when they were last copied. An array does not tell of an append.
    copied: Cell<Option<(u64, u32)>>,
    /// Its parent's.
    world: Option<World>,
    #[init(val = Component::new(&base, |entities| &mut entities.routines))]
    component: Component<RoutineComponent>,
    base: Base<Node>,
}

#[godot_api]
impl INode for LoamRoutine {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE => {
                self.world = self
                    .base()
                    .get_parent()
                    .and_then(|parent| World::of(&*parent.try_cast::<Node3D>().ok()?));
                NodeList::add(self.to_gd(), self.world.clone());
                runtime::simulation(|sim| sim.set_routine_enabled(self.component.entity(), true));
            }
            NodeNotification::EXIT_TREE => {
                NodeList::remove(&self.to_gd());
                let (entity, _world, _released) =
                    (self.component.entity(), self.world.take(), self.base_mut());
                events::run(|sim, _| sim.set_routine_enabled(entity, false));
            }
            _ => {}
        }
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        property == "stops" && retyped(&value).map(|stops| self.set_stops(stops)).is_some()
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.refresh();
        let home = self.get_home().to_core();
        let fault = self.file_fault.clone().or_else(|| match self.component.with(|it| it.draft(home)) {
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
        self.ask(|now| now.task().into()).unwrap_or_default()
    }

    /// Stops the NPC and turns it to face `speaker`, until `end_talk()` is called or the speaker is beyond
    /// `talk_distance`. The NPC then catches up with its schedule.
    #[func]
    fn begin_talk(&mut self, speaker: Option<Gd<Node3D>>) {
        let Some(speaker) = speaker else { return godot_error!("LoamRoutine.begin_talk needs a speaker, not null.") };
        self.component.with(|it| it.speaker = Some(speaker.instance_id().to_core()));
    }

    /// Ends the conversation, so that the NPC resumes its schedule.
    #[func]
    fn end_talk(&mut self) {
        if self.component.with(|it| it.speaker.take()).is_some() {
            // A handler may free this node, which must not happen while it is borrowed.
            let entity = self.component.entity();
Callable::from_fn("loam", move |_| crate::support::events::emit(entity, "talk_ended", &[])).call_deferred(&[]);
        }
    }

    /// Returns true while the NPC is stopped for a conversation.
    #[func]
    fn is_talking(&self) -> bool {
        self.component.with(|it| it.speaker.is_some())
    }

    #[func]
    fn get_stops(&self) -> Array<Option<Gd<LoamRoutineStop>>> {
        self.stops.clone()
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
        self.stops = stops;
        self.changed();
    }

    #[func]
    fn set_timetable_file(&mut self, path: GString) {
        self.file_fault = None;
        if path.is_empty() {
            self.filed = None;
        } else if let Err((_, fault)) = self.read(&path) {
            godot_error!("LoamRoutine: {fault}");
            self.file_fault = Some(fault);
        }
        self.timetable_file = path;
        self.changed();
    }

    #[func]
    fn get_home(&self) -> Vector3 {
        runtime::simulation(|sim| sim.routine_home(&GodotScene, self.component.entity())).to_engine()
    }

    #[func]
    fn set_home(&mut self, home: Vector3) {
        or_report("LoamRoutine.home", to_place(home)).inspect(|&home| self.component.with(|it| it.home = Some(home)));
    }
}

impl Stateful for LoamRoutine {
    fn restore(this: Gd<Self>, part: &Part, is_placed: bool) -> Option<()> {
        restore_component(this.clone().upcast(), part)?;
        if !is_placed {
            this.bind().component.with(RoutineComponent::forget_placement);
        }
        Some(())
    }
}

impl LoamRoutine {
    fn changed(&mut self) {
        self.copied.take();
        self.component.with(|it| {
            it.set_pace(self.pace);
            it.talk_distance = self.talk_distance;
        });
        self.base_mut().update_configuration_warnings();
    }

    /// The world whose terrain it follows.
    fn terrain_world(&self) -> Option<&World> {
        self.world.as_ref().filter(|_| self.follow_terrain)
    }

    /// Brings its component up to date.
    pub fn refresh(&self) {
        self.copy_sources(self.terrain_world().and_then(landscape_in).as_ref());
    }

    fn copy_sources(&self, land: Option<&Arc<Landscape>>) {
        let listed = || self.stops.iter_shared().flatten().map(|stop| stop.bind().to_core()).collect();
        let source = Some((edits(), self.stops.hash_u32()));
        let stops =
            (self.copied.replace(source) != source).then(|| self.filed.clone().unwrap_or_else(listed));
        self.component.with(|it| {
            stops.into_iter().for_each(|stops| it.set_stops(stops));
            it.set_land(land);
        });
    }

    fn read(&mut self, path: &GString) -> Result<(), (Error, String)> {
        let bytes = read_file(path, "timetable", MAX_TIMETABLE_BYTES)?;
        let stops = read_stops(bytes.as_slice())
            .map_err(|error| (Error::ERR_PARSE_ERROR, format!("{path}: {error}")))?;
        self.filed = Some(stops);
        Ok(())
    }

    fn ask<T>(&self, question: impl FnOnce(&TimetablePosition) -> T) -> Option<T> {
        self.refresh();
        let timetable = events::run(|sim, scene| sim.timetable(scene, self.component.entity()))?;
        Some(question(&timetable.at(runtime::clock().now())))
    }
}
