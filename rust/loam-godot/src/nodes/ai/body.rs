//! A behaviour tree's or a routine's handle to its controller in the simulation.
//!
//! Whatever moves the body, looks or acts may run a script. So call it with nothing borrowed, and expect the body to be gone
//! afterwards.

use std::cell::RefCell;
use std::rc::Rc;

use glam::{Affine3A, Vec3};
use godot::prelude::*;
use loam_core::base::EntityId;
use loam_core::gameplay::ai::{
    Controller, Goal, MoveCommand, Priority, SightCheck, TargetInfo, TargetSearch, View, Wanted,
};
use loam_core::gameplay::character::Progress;
use loam_core::sim::{ActionStart, Attempt, Scene, Simulation};

use super::{AiTickContext, overrides};
use crate::support::convert::{ToCore, ToEngine, node_of};
use crate::support::teleport::put_at;
use crate::support::{GodotScene, events, runtime};

/// [Release](Self::release) it and drop it when its owner leaves the scene tree.
pub struct Body(RefCell<Controller>);

impl Body {
    /// For a tree or a routine whose parent is a `Node3D` in the scene tree.
    pub fn of(owner: &Gd<Node>, priority: Priority) -> Option<Rc<Self>> {
        let (owner, body) = (owner.instance_id().to_core(), owner.get_parent()?.instance_id().to_core());
        Some(Rc::new(Self(
            runtime::simulation(|sim| sim.new_controller(&GodotScene, owner, body, priority))?.into(),
        )))
    }

    /// For a question that leaves no events.
    pub fn ask<R>(&self, question: impl FnOnce(&mut Simulation, &Controller) -> R) -> R {
        runtime::simulation(|sim| question(sim, &self.0.borrow()))
    }

    fn run<R>(&self, work: impl FnOnce(&mut Simulation, &mut Controller) -> R) -> R {
        events::run(|sim, _| work(sim, &mut self.0.borrow_mut()))
    }

    fn id(&self) -> EntityId {
        self.0.borrow().body
    }

    pub fn is_dead(&self) -> bool {
        self.ask(|sim, it| sim.entities.is_dead(it.body))
    }

    pub fn is_mobile(&self) -> bool {
        self.0.borrow().is_mobile()
    }

    pub fn is_steered(&self) -> bool {
        self.0.borrow().is_steered()
    }

    pub fn floats(&self) -> bool {
        self.ask(|sim, it| sim.floats(it))
    }

    pub fn transform(&self) -> Option<Affine3A> {
        GodotScene.transform(self.id())
    }

    pub fn middle(&self, transform: Affine3A) -> Vec3 {
        transform.transform_point3(self.0.borrow().middle)
    }

    /// From its origin.
    pub fn offset_to_feet(&self) -> Vec3 {
        self.ask(|sim, it| sim.character_of(it).map_or(Vec3::ZERO, |character| character.to_feet))
    }

    /// `None` unless its steering has been given this goal.
    pub fn progress(&self, goal: Goal) -> Option<Progress> {
        self.ask(|sim, it| sim.character_of(it)?.progress(goal))
    }

    /// Where a line first meets something that is solid to the body.
    pub fn first_wall(&self, line: [Vec3; 2], context: &AiTickContext) -> Option<Vec3> {
        context.prepare_rays();
        self.ask(|sim, it| Some(sim.first_wall(&GodotScene, it, line, sim.mask_of(it))?.point))
    }

    /// Looks, if it is due to. Returns what it has seen on this look.
    pub fn look(
        &self,
        search: &mut TargetSearch,
        (view, wanted): (View, Wanted),
        mask: u32,
        context: &AiTickContext,
    ) -> Option<TargetInfo> {
        let plan_sight_check = self.ask(|sim, it| {
            let is_due = context.is_manual || search.schedule.is_due(sim.ray_budget());
            is_due.then(|| sim.plan_sight_check(&GodotScene, search, it, (view, wanted), !context.is_manual))
        });
        let seen = match plan_sight_check? {
            SightCheck::Later => return None,
            SightCheck::Nobody => None,
            SightCheck::At(target) => self.can_see(view.eye, &target, mask, context).then_some(target),
        };
        runtime::simulation(|sim| search.settle(seen.map(|it| it.id), sim.ray_budget()));
        seen
    }

    fn can_see(&self, eye: Vec3, target: &TargetInfo, mask: u32, context: &AiTickContext) -> bool {
        if self.0.borrow().sees_itself {
            return overrides::can_see(self.id(), target.id);
        }
        context.prepare_rays();
        self.ask(|sim, it| sim.has_line_of_sight(&GodotScene, it, eye, target, mask))
    }

    /// Returns whether it was done.
    pub fn try_action(&self, attempt: Attempt, eye: Vec3, context: &AiTickContext) -> bool {
        context.prepare_rays();
        match self.run(|sim, it| sim.start_action(&GodotScene, it, attempt, eye, u32::MAX)) {
            ActionStart::Refused => false,
            ActionStart::Overridden => overrides::try_action(self.id(), attempt),
            ActionStart::Done => true,
        }
    }

    pub fn put_at(&self, origin: Vec3) {
        node_of(self.id()).into_iter().for_each(|node| put_at(node, origin.to_engine()));
    }

    /// Returns false if a controller of higher priority has the body, or the body is dead.
    pub fn control(&self, command: MoveCommand, context: &AiTickContext) -> bool {
        if self.floats() {
            context.prepare_rays();
        }
        self.run(|sim, it| sim.control(&GodotScene, it, command, context.delta))
    }

    pub fn face(&self, point: Vec3, delta: f64) {
        self.run(|sim, it| sim.face(it, point, delta));
    }

    /// Lets go of the body, if this has it.
    pub fn release(&self) {
        self.run(Simulation::release);
    }
}

impl Drop for Body {
    fn drop(&mut self) {
        runtime::simulation(|sim| {
            sim.drop_controller(self.0.get_mut());
            sim.take_events();
        });
    }
}
