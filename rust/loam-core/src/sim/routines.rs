//! The routines' stage. First each body that is new, or whose clock was set, is put in its place. When the host has moved those,
//! each follows its timetable.

use std::sync::Arc;

use glam::Vec3;

use super::{Command, Event, Request, Scene, Simulation};
use crate::base::EntityId;
use crate::gameplay::ai::{Controller, Goal, MoveCommand, Priority, gap};
use crate::gameplay::routine::{
    Follower, Place, RoutineComponent, Sighting, Timetable, TimetablePosition, find_place,
};

impl Simulation {
    /// Routines take their turns in the order in which they were enabled. Each moves its parent in the scene.
    pub fn set_routine_enabled(&mut self, entity: EntityId, is_enabled: bool) {
        if is_enabled {
            self.entities.routines.move_to_end(entity).is_enabled = true;
        } else if let Some(routine) = self.entities.routines.get_mut(entity) {
            (routine.is_enabled, routine.placed) = (false, None);
            routine.controller.take().into_iter().for_each(|mut it| self.drop_controller(&mut it));
        }
    }

    pub fn routine_home(&self, scene: &dyn Scene, entity: EntityId) -> Vec3 {
        self.entities.routines.get(entity).map_or(Vec3::ZERO, |routine| home_of(scene, entity, routine))
    }

    /// Up to date. It may leave an event.
    pub fn timetable(&mut self, scene: &dyn Scene, entity: EntityId) -> Option<Arc<Timetable>> {
        let routine = self.entities.routines.get_mut(entity)?;
        self.events.extend(routine.refresh(home_of(scene, entity, routine)).map(Event::TimetableRefused));
        routine.timetable()
    }

    /// Whether the next routines' stage may cast rays.
    pub fn routines_need_rays(&self) -> bool {
        self.entities.routines.values().filter(|it| it.is_enabled).any(|it| {
            let is_due = it.placed != Some(self.clock.times_set()) || it.progress.was_just_placed;
            is_due || it.controller.as_ref().is_some_and(|it| self.floats(it))
        })
    }

    pub(super) fn run_routines(&mut self, scene: &dyn Scene, delta: f64) {
        let mut is_any = false;
        self.each_routine(|sim, id, routine| {
            is_any = true;
            sim.connect_routine(scene, id, routine);
            sim.events.extend(routine.refresh(home_of(scene, id, routine)).map(Event::TimetableRefused));
            let timetable = routine.timetable().filter(|_| sim.is_routine_active(scene, id, routine))?;
            sim.place(scene, routine, &timetable)
        });
        self.events.extend(is_any.then_some(Command::FollowRoutines { delta }.into()));
    }

    /// `delta` is the tick's real seconds, whatever the clock does.
    pub(super) fn follow_routines(&mut self, scene: &dyn Scene, delta: f64) {
        self.each_routine(|sim, id, routine| sim.follow(scene, id, routine, delta));
    }

    fn each_routine(
        &mut self,
        mut visit: impl FnMut(&mut Self, EntityId, &mut RoutineComponent) -> Option<()>,
    ) {
        let mut routines = std::mem::take(&mut self.entities.routines);
        routines.iter_mut().filter(|(_, it)| it.is_enabled).for_each(|(id, it)| _ = visit(self, id, it));
        self.entities.routines = routines;
    }

    fn connect_routine(
        &mut self,
        scene: &dyn Scene,
        id: EntityId,
        routine: &mut RoutineComponent,
    ) -> Option<()> {
        if routine.controller.is_none() {
            let controller = self.new_controller(scene, id, scene.parent(id)?, Priority::Routine)?;
            routine.home.get_or_insert(self.feet_of(scene, &controller).unwrap_or_default());
            routine.controller = Some(controller);
        }
        Some(())
    }

    fn is_routine_active(&self, scene: &dyn Scene, id: EntityId, routine: &RoutineComponent) -> bool {
        scene.is_active(id) && !routine.controller.as_ref().is_some_and(|it| self.entities.is_dead(it.body))
    }

    fn offset_to_feet(&self, controller: &Controller) -> Vec3 {
        self.character_of(controller).map_or(Vec3::ZERO, |character| character.to_feet)
    }

    fn feet_of(&self, scene: &dyn Scene, controller: &Controller) -> Option<Vec3> {
        Some(Vec3::from(scene.transform(controller.body)?.translation) + self.offset_to_feet(controller))
    }

    /// The place is checked again on the next tick, since CSG has no collision on a scene's first.
    fn place(
        &mut self,
        scene: &dyn Scene,
        routine: &mut RoutineComponent,
        timetable: &Timetable,
    ) -> Option<()> {
        let (times_set, progress) = (self.clock.times_set(), &mut routine.progress);
        let is_new = routine.placed.replace(times_set) != Some(times_set);
        if is_new {
            progress.follower = Follower::default();
        }
        let controller = routine.controller.as_ref()?;
        if !std::mem::replace(&mut progress.was_just_placed, is_new) && !is_new {
            return None;
        }
        let now = timetable.at(self.clock.now());
        let wall =
            |from, to| Some(self.first_wall(scene, controller, [from, to], self.mask_of(controller))?.point);
        let feet = match find_place(timetable, &now, controller.is_mobile(), wall) {
            Place::AtPoint => is_new.then_some(now.point)?,
            Place::OnBridge(surface) => surface,
            Place::ShortOfWall(feet) => {
                progress.follower.fall_in(&now);
                feet
            }
        };
        let origin = feet - self.offset_to_feet(controller);
        self.events.push(Request::Teleport { body: controller.body, origin }.into());
        Some(())
    }

    fn follow(
        &mut self,
        scene: &dyn Scene,
        id: EntityId,
        routine: &mut RoutineComponent,
        delta: f64,
    ) -> Option<()> {
        let is_active = self.is_routine_active(scene, id, routine);
        let timetable = routine.timetable().filter(|_| is_active);
        let now = timetable.as_ref().map(|timetable| timetable.at(self.clock.now()));
        let feet = routine.controller.as_ref().and_then(|it| self.feet_of(scene, it));
        let feet = feet.or(now.map(|now| now.point)).unwrap_or_else(|| home_of(scene, id, routine));
        let speaker = routine.speaker.and_then(|speaker| self.find_target(scene, speaker));
        let speaker = speaker.map(|it| it.origin).filter(|&it| gap(feet, it) <= routine.talk_distance);
        let has_talk_ended = speaker.is_none() && routine.speaker.take().is_some();
        let speaker = speaker.filter(|_| is_active);
        let command = match speaker {
            Some(speaker) => Some(MoveCommand::default().facing(speaker)),
            None => now.and_then(|now| self.walk(routine, &now, feet)),
        };
        self.move_body(scene, routine, command, speaker, delta);

        self.events.extend(has_talk_ended.then_some(Event::TalkEnded { routine: id }));
        let (now, progress) = (now?, &mut routine.progress);
        if let Some((item, count)) = progress.follower.collect(&now, feet) {
            self.events.extend((0..count).map(|_| Event::Yielded { routine: id, item: item.clone() }));
        }
        (progress.task != now.task()).then(|| {
            progress.task = now.task().into();
            self.events.push(Event::TaskChanged { routine: id, task: progress.task.clone() });
        })
    }

    fn walk(
        &self,
        routine: &mut RoutineComponent,
        now: &TimetablePosition,
        feet: Vec3,
    ) -> Option<MoveCommand> {
        let (pace, controller, progress) =
            (routine.pace(), routine.controller.as_ref()?, &mut routine.progress);
        let route_left = self.character_of(controller).and_then(|it| it.progress(progress.goal)?.route_left);
        let sighting = Sighting { feet, route_left, pace, time_scale: self.clock.real_seconds(1.0) as f32 };
        let command = if controller.is_steered() && self.clock.auto_advance {
            progress.follower.command(now, &sighting)
        } else {
            progress.follower.lose_step();
            MoveCommand {
                speed: Some(sighting.top_speed(now.speed)),
                ..MoveCommand::to(Goal::Point(now.point))
            }
        };
        progress.goal = command.goal;
        Some(command)
    }

    fn move_body(
        &mut self,
        scene: &dyn Scene,
        routine: &mut RoutineComponent,
        command: Option<MoveCommand>,
        speaker: Option<Vec3>,
        real_delta: f64,
    ) {
        let (Some(controller), delta) = (&mut routine.controller, real_delta * self.clock.rate()) else {
            return;
        };
        if !command.is_some_and(|command| self.control(scene, controller, command, delta))
            || speaker.is_some()
        {
            routine.progress.follower.lose_step();
        }
        if command.is_none() {
            self.release(controller);
        }
        // A dialogue often pauses the clock.
        if let Some(speaker) = speaker.filter(|_| delta == 0.0) {
            self.face(controller, speaker, real_delta);
        }
    }
}

fn home_of(scene: &dyn Scene, entity: EntityId, routine: &RoutineComponent) -> Vec3 {
    routine
        .home
        .or_else(|| Some(scene.transform(scene.parent(entity)?)?.translation.into()))
        .unwrap_or_default()
}
