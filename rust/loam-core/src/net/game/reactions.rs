//! What the simulation's events mean on a server: the work of the props' scripts, and the signals that clients emit.

use serde_json::{Value, json};

use super::spec::{Component, DOOR_SENSOR, DoorSpec, component};
use super::values::{to_argument, vector_value};
use super::{GameEvent, GameHost, GameState};
use crate::clock::cycle_is_on;
use crate::navigation::PathLink;
use crate::net::{Happening, Id, SharedDamage};
use crate::sim::{Command, Damage, Event, Request, Scene};

/// One who stands at a locked door is asked for its key once in this many ticks.
const GREETING_TICKS: u64 = 5;

fn node(id: impl Into<Option<Id>>) -> Value {
    id.into().map_or(Value::Null, |id| json!({ "node": id }))
}

impl GameState {
    fn door(&self, id: Id) -> Option<&DoorSpec> {
        component!(self.nodes.get(&id)?.spec, Component::Door(it) => it)
    }

    pub(super) fn is_locked(&self, door: Id) -> bool {
        self.door(door).is_some_and(|it| !it.key.is_empty() && !self.nodes[&door].is_set)
    }

    /// Lets routes lead through a shut door, if it opens for NPCs.
    pub(super) fn refresh_door_link(&mut self, id: Id) -> Option<()> {
        let size = self.door(id).filter(|it| it.opens_for_npcs && !self.is_locked(id))?.size;
        let link = PathLink::through_door(id, self.world.sim.graph.transform(id)?, size)?;
        let links = &mut self.world.zones_mut().links;
        links.retain(|it| it.owner != id);
        links.push(link);
        Some(())
    }

    /// For all who see the object that `near` is in.
    fn signal_near(&mut self, near: Id, (node, name): (Id, &str), arguments: &[Value], hit: Option<&Damage>) {
        let hit = hit.map(|&Damage { amount, kind, source, point, direction, is_periodic, .. }| {
            SharedDamage { amount, kind: kind.as_str().into(), source, point, direction, is_periodic }
        });
        let arguments = arguments.iter().map(to_argument).collect();
        self.relay(
            near,
            Happening::Signal { node, name: name.into(), arguments, hit, is_minor: false },
            None,
        );
    }

    fn signal(&mut self, node: Id, name: &str, arguments: &[Value]) {
        self.signal_near(node, (node, name), arguments, None);
    }

    fn relay_signal(&mut self, event: &Event) {
        match *event {
            Event::Acted { brain, action, target } => {
                self.signal(brain, "acted", &[json!(action as i64), node(target)])
            }
            Event::WindingUp { brain, action, target, seconds } => {
                self.signal(brain, "winding_up", &[json!(action as i64), node(target), json!(seconds)])
            }
            Event::AttackMissed { brain, action } => {
                self.signal(brain, "attack_missed", &[json!(action as i64)])
            }
            Event::Alerted { brain, point, ally } => {
                self.signal(brain, "alerted", &[vector_value(point), node(ally)])
            }
            Event::Arrived { character } => self.signal(character, "arrived", &[]),
            Event::GoalUnreachable { character } => self.signal(character, "goal_unreachable", &[]),
            Event::Yielded { routine, ref item } => self.signal(routine, "yielded", &[json!(item)]),
            Event::TalkEnded { routine } => self.signal(routine, "talk_ended", &[]),
            Event::ShotHit { projectiles, hit, damage, shooter } => {
                let arguments = [
                    node(hit.entity),
                    vector_value(hit.point),
                    vector_value(hit.normal),
                    json!(damage),
                    node(shooter),
                ];
                self.signal_near(shooter.unwrap_or(projectiles), (projectiles, "hit"), &arguments, None)
            }
            Event::Struck { hitbox, target, amount } => {
                self.signal(hitbox, "struck", &[node(target), json!(amount)])
            }
            Event::Damaged(ref it) => self.signal_near(
                it.target,
                (it.target, "damaged"),
                &[json!(it.amount), node(it.source)],
                Some(it),
            ),
            Event::Died { health } => self.signal(health, "died", &[]),
            Event::Revived { health } => self.signal(health, "revived", &[]),
            Event::Detonated { explosive } => self.signal(explosive, "detonated", &[]),
            Event::Collected { pickup, collector } => self.signal(pickup, "collected", &[node(collector)]),
            _ => {}
        }
    }

    fn note_event(&mut self, event: &Event) {
        match *event {
            Event::InventoryChanged { bag: node }
            | Event::PickupChanged { pickup: node, .. }
            | Event::DoorMoved { door: node, .. }
            | Event::Died { health: node }
            | Event::Revived { health: node } => self.note_change(node),
            Event::HealthChanged { health: node }
            | Event::EffectAdded { sheet: node, .. }
            | Event::Detonated { explosive: node } => _ = self.note_drift(node),
            Event::SheetsChanged(ref sheets) => sheets.iter().for_each(|&it| _ = self.note_drift(it)),
            Event::EffectsEnded(ref effects) => effects.iter().for_each(|it| _ = self.note_drift(it.0)),
            Event::BrainStateChanged { brain: node, .. }
            | Event::Acted { brain: node, .. }
            | Event::TalkEnded { routine: node }
            | Event::TriggerChanged { trigger: node } => _ = self.publisher.changed.insert(node),
            _ => {}
        }
    }
}

impl GameHost {
    pub(super) fn execute(&mut self, command: Command) {
        let events = self.state.world.sim.execute(command);
        self.react_to_all(events);
    }

    pub(super) fn react_to_all(&mut self, events: Vec<Event>) {
        for event in events {
            self.state.note_event(&event);
            self.state.relay_signal(&event);
            self.events.push_back(GameEvent::Simulation(event.clone()));
            self.react(event);
        }
    }

    fn react(&mut self, event: Event) -> Option<()> {
        match event {
            Event::TriggerEntered { trigger, body } => self.enter(trigger, body)?,
            Event::TriggerChanged { trigger } => self.weigh(trigger)?,
            Event::PickupChanged { pickup, is_spent: true } => self.remove(pickup)?,
            Event::DoorMoved { .. } => self.rigid_bodies.note_level_change(),
            Event::Request(Request::Throw { body, blast, way, share, point }) => {
                self.rigid_bodies.throw(body, point, |motion| motion.0 * blast.throw(way, motion, share))?
            }
            Event::TimetableRefused(fault) => {
                self.output.faults.push(format!("a routine has no timetable: {fault}"))
            }
            _ => {}
        }
        Some(())
    }

    /// Before the simulation's tick.
    pub(super) fn tick_props(&mut self) {
        for id in self.state.ticking.ids().collect::<Vec<_>>() {
            let (spec, sim) = (&self.state.nodes[&id].spec, &mut self.state.world.sim);
            let (clock, trigger) = (&sim.clock, sim.entities.triggers.get_or_default(id));
            let times = component!(spec, &Component::Laser { on_seconds, off_seconds, phase, .. } => [on_seconds, off_seconds, phase]);
            if let Some([on, off, phase]) = times.map(|it| it.map(|it| clock.real_seconds(it))) {
                trigger.is_disarmed = cycle_is_on(clock.now(), on, off, phase) != Ok(true);
            } else if self.state.tick.is_multiple_of(GREETING_TICKS) {
                trigger
                    .touching
                    .clone()
                    .into_iter()
                    .for_each(|body| _ = self.state.parent(id).map(|door| self.unlock(door, body)));
            }
        }
    }

    fn enter(&mut self, trigger: Id, body: Id) -> Option<()> {
        let spec = self.state.spec_of(trigger)?;
        match spec.components.first()? {
            Component::Pickup { auto_collect: true, .. } => self.collect(trigger, body),
            Component::Laser { .. } => self.state.signal(trigger, "tripped", &[node(body)]),
            _ if spec.name == DOOR_SENSOR && !self.state.world.sim.entities.is_dead(body) => {
                let door = self.state.parent(trigger)?;
                self.unlock(door, body);
                if self.state.is_locked(door) {
                    self.state.signal(door, "refused", &[node(body)]);
                } else if self.state.door(door)?.opens_on_approach {
                    self.move_door(door, true);
                }
            }
            _ => {}
        }
        Some(())
    }

    pub(super) fn collect(&mut self, pickup: Id, collector: Id) {
        // As in a scene, a bag takes only the items of its catalog.
        let (entities, bag) = (&self.state.world.sim.entities, self.state.bag_of(collector));
        let item = entities.pickups.get(pickup).map_or("", |it| &it.item);
        let bag = bag.filter(|&it| entities.bags.get(it).is_some_and(|it| it.rules.admits(item)));
        self.execute(Command::Collect { pickup, collector, bag });
    }

    /// A locked one stays shut.
    pub(super) fn move_door(&mut self, door: Id, is_open: bool) {
        if self.state.is_there(door) && !(is_open && self.state.is_locked(door)) {
            self.execute(Command::SetDoor { door, is_open });
        }
    }

    /// If the body is alive, and has its key.
    pub(super) fn unlock(&mut self, door: Id, body: Id) -> Option<()> {
        let is_able = self.state.is_locked(door) && !self.state.world.sim.entities.is_dead(body);
        let DoorSpec { key, consumes_key, .. } = self.state.door(door).filter(|_| is_able)?.clone();
        let bag = self.state.bag_of(body).filter(|&it| self.state.count(it, &key) > 0)?;
        consumes_key.then(|| self.edit_bag(bag, |it| it.inventory.remove(&key, 1)));
        self.state.nodes.get_mut(&door)?.is_set = true;
        self.state.note_change(door);
        self.state.refresh_door_link(door);
        self.move_door(door, true);
        self.state.signal(door, "unlocked", &[node(body)]);
        Some(())
    }

    fn weigh(&mut self, plate: Id) -> Option<()> {
        let is_pressed = !self.state.world.sim.entities.triggers.get(plate)?.touching().is_empty();
        let doors = self.state.plates.get(&plate)?[usize::from(is_pressed)].clone();
        (std::mem::replace(&mut self.state.nodes.get_mut(&plate)?.is_set, is_pressed) != is_pressed)
            .then(|| doors.into_iter().for_each(|(door, is_open)| self.move_door(door, is_open)))
    }
}
