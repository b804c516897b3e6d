//! Steps a simulation in its own [scene](super::SceneGraph), and answers its requests.

use std::collections::VecDeque;

use glam::{Affine3A, Mat3A, Vec3};
use rayon::ThreadPool;

use super::{
    Command, Event, Request, Scene, SceneGraph, Simulation, Stage, TICK_ORDER, TreeRequest, TreeTick,
};
use crate::base::EntityId;
use crate::gameplay::ai::tree::{Answer, Status};
use crate::gameplay::ai::turn_to_face;

/// Turned about y, by `libm`, so that every platform gets the same bits.
fn turned(transform: Affine3A, angle: f32) -> Affine3A {
    let (sin, cos) = libm::sincosf(angle);
    let turn = Mat3A::from_cols_array(&[cos, 0.0, -sin, 0.0, 1.0, 0.0, sin, 0.0, cos]);
    Affine3A { matrix3: turn * transform.matrix3, ..transform }
}

impl Simulation {
    /// Runs one whole tick of `delta` real seconds, with the commands in place of the game's scripts. Returns what happened.
    ///
    /// The request for an override is among those events. The simulation goes on as if the body had seen, or had acted.
    pub fn step(&mut self, delta: f64, mut commands: Vec<Command>, pool: &ThreadPool) -> Vec<Event> {
        let mut happened = Vec::new();
        for stage in TICK_ORDER {
            if let Stage::Routines | Stage::Movement = stage {
                self.observe_characters();
            }
            let mut events = self.in_graph(|sim, graph| sim.run(stage, delta, graph, pool));
            match stage {
                Stage::Scripts => events.extend(commands.drain(..).map(Event::Then)),
                Stage::Trees if self.is_ai_running() => self.tick_trees(delta, &mut happened),
                Stage::Movement => self.move_characters(),
                _ => {}
            }
            self.handle_all(events, &mut happened);
        }
        happened
    }

    /// Carries out a command between two ticks, and returns what happened.
    pub fn execute(&mut self, command: Command) -> Vec<Event> {
        let mut happened = Vec::new();
        self.handle_all(vec![command.into()], &mut happened);
        happened
    }

    /// Lends the simulation its own scene.
    pub fn in_graph<T>(&mut self, work: impl FnOnce(&mut Self, &SceneGraph) -> T) -> T {
        let graph = std::mem::take(&mut self.graph);
        let result = work(self, &graph);
        self.graph = graph;
        result
    }

    /// With no scripts, a node that needs one fails.
    fn tick_trees(&mut self, delta: f64, happened: &mut Vec<Event>) {
        let (now, delta) = (self.clock.normal_seconds(), delta * self.clock.rate());
        let trees: Vec<_> =
            self.entities.trees.iter().filter(|(_, it)| it.is_enabled).map(|(id, _)| id).collect();
        for tree in trees {
            let Some(component) = self.entities.trees.get_mut(tree) else { continue };
            let mut entries = std::mem::take(&mut *component.blackboard);
            let mut answer = None;
            loop {
                let request = self.in_graph(|sim, scene| {
                    let tick = TreeTick { scene, tree, now, delta, is_budgeted: true };
                    match answer {
                        None => sim.start_tree(tick, &mut entries),
                        Some(answer) => Some(sim.resume_tree(tick, &mut entries, Answer::Status(answer))),
                    }
                });
                let events = self.take_events();
                self.handle_all(events, happened);
                answer = match request {
                    None | Some(TreeRequest::Done(_)) => break,
                    Some(
                        TreeRequest::Action { .. } | TreeRequest::Check { .. } | TreeRequest::Ask { .. },
                    ) => Some(Status::Failure),
                    Some(_) => Some(Status::Success),
                };
            }
            self.entities
                .trees
                .get_mut(tree)
                .into_iter()
                .for_each(|it| *it.blackboard = std::mem::take(&mut entries));
        }
    }

    fn observe_characters(&mut self) {
        for (entity, character) in self.entities.characters.iter_mut() {
            self.graph
                .transform(entity)
                .inspect(|it| character.observe(it.translation.into(), -Vec3::from(it.z_axis)));
        }
    }

    fn move_characters(&mut self) {
        for (entity, motion) in self
            .entities
            .characters
            .iter()
            .map(|(entity, it)| (entity, it.motion))
            .filter(|(_, it)| it.origin.is_some() || it.turn != 0.0)
            .collect::<Vec<_>>()
        {
            self.edit_transform(entity, |it| Affine3A {
                translation: motion.origin.map_or(it.translation, Into::into),
                ..turned(it, motion.turn)
            });
        }
    }

    fn edit_transform(&mut self, entity: EntityId, edit: impl FnOnce(Affine3A) -> Affine3A) {
        self.graph.transform(entity).map(edit).inspect(|&transform| self.set_transform(entity, transform));
    }

    fn handle_all(&mut self, events: Vec<Event>, happened: &mut Vec<Event>) {
        let mut queue = VecDeque::from(events);
        while let Some(event) = queue.pop_front() {
            let command = match event {
                Event::Then(command) => Some(command),
                event => (self.handle(&event), happened.push(event)).0,
            };
            let following = command.map(|command| self.in_graph(|sim, graph| sim.apply(command, graph)));
            following.into_iter().flatten().rev().for_each(|event| queue.push_front(event));
        }
    }

    /// Does what a host with no scripts does for an event, and returns its answer.
    fn handle(&mut self, event: &Event) -> Option<Command> {
        match *event {
            Event::Request(ref request) => return self.answer(request),
            Event::TriggerEntered { trigger, body }
                if self.entities.pickups.contains(trigger)
                    && !self.entities.triggers.get(trigger)?.only_senses =>
            {
                return Some(Command::Collect {
                    pickup: trigger,
                    collector: body,
                    bag: self.entities.bags.contains(body).then_some(body),
                });
            }
            Event::PickupChanged { pickup, is_spent: true }
                if !self.entities.triggers.get(pickup).is_some_and(|it| it.only_senses) =>
            {
                self.despawn(pickup)
            }
            _ => {}
        }
        None
    }

    fn answer(&mut self, request: &Request) -> Option<Command> {
        match *request {
            Request::CanSee { brain, target, delta, .. } => {
                return Some(Command::ReportSight { brain, seen: Some(target), delta });
            }
            Request::TryAction(ref plan) => {
                return Some(Command::FinishAction { plan: plan.clone(), is_done: true });
            }
            Request::Slide { body, origin } => {
                self.edit_transform(body, |it| Affine3A { translation: origin.into(), ..it })
            }
            Request::FilterDamage(damage) => return Some(Command::AcceptDamage(damage)),
            Request::OpenDoor { door } => return Some(Command::SetDoor { door, is_open: true }),
            Request::Teleport { body, origin } => {
                self.edit_transform(body, |it| Affine3A { translation: origin.into(), ..it });
                self.entities.characters.get_mut(body).into_iter().for_each(|it| it.forget_motion());
            }
            Request::Face { body, point, delta, is_overridden: false } => self.edit_transform(body, |it| {
                turned(
                    it,
                    turn_to_face(
                        -Vec3::from(it.z_axis),
                        point - Vec3::from(it.translation),
                        0.0,
                        delta as f32,
                    ),
                )
            }),
            _ => {}
        }
        None
    }
}
