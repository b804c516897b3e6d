//! A fight between two teams, as a game with no engine would set it up and run it.
//!
//! The red team marches round a wall to a pressure plate, which opens the door to the blue team's yard.

use glam::{Affine3A, Vec3};
use loam_core::base::EntityId;
use loam_core::gameplay::ai::{Action, BrainSettings, Style, StyleKind};
use loam_core::gameplay::combat::Shot;
use loam_core::gameplay::props::Pickup;
use loam_core::geometry::Solid;
use loam_core::sim::{BodyKind, Command, Event, Override, Request, Scene, SceneNode, Simulation};
use rayon::ThreadPool;

pub const TICK: f64 = 1.0 / 60.0;

const PLATE: Vec3 = Vec3::new(-2.0, 0.0, 0.0);

/// In metres a second, and metres.
const ARROW_SPEED: f32 = 25.0;
const ARROW_RANGE: f32 = 30.0;

pub struct Fight {
    pub sim: Simulation,
    door: EntityId,
    plate: EntityId,
    arrows: EntityId,
}

/// A box that stands on a point.
fn block(kind: BodyKind, foot: Vec3, size: Vec3) -> SceneNode {
    let solid = (Affine3A::from_translation(Vec3::Y * size.y / 2.0), Solid::Box { half_extents: size / 2.0 });
    SceneNode { kind, solids: vec![solid], ..SceneNode::at(foot) }
}

impl Fight {
    pub fn new(seed: u64) -> Self {
        let mut sim = Simulation::default();
        sim.set_seed(seed);
        for (foot, size) in [
            ([0.0, -1.0, 0.0], [60.0, 1.0, 40.0]),
            ([0.0, 0.0, -11.0], [0.4, 3.0, 18.0]),
            ([0.0, 0.0, 11.0], [0.4, 3.0, 18.0]),
            ([-9.0, 0.0, -2.0], [0.4, 3.0, 14.0]),
        ] {
            sim.spawn(block(BodyKind::Static, foot.into(), size.into()));
        }
        let door = sim.spawn(block(BodyKind::Static, Vec3::ZERO, Vec3::new(0.1, 3.0, 4.0)));
        sim.entities.doors.get_or_default(door);
        let plate = sim.spawn(block(BodyKind::Area, PLATE, Vec3::new(2.0, 0.1, 3.0)));
        sim.entities.triggers.get_or_default(plate);
        let potion = sim.spawn(block(BodyKind::Area, Vec3::new(-9.0, 0.0, 6.0), Vec3::new(1.0, 1.0, 2.0)));
        sim.entities.triggers.get_or_default(potion).group = Some("red".into());
        sim.entities.pickups.insert(potion, Pickup { item: "potion".into(), count: 1, ..Pickup::default() });
        let arrows = sim.spawn(SceneNode::default());
        sim.entities.projectiles.get_or_default(arrows);

        let mut fight = Self { sim, door, plate, arrows };
        for (z, kind) in [(-2.0, StyleKind::Melee), (0.0, StyleKind::Ranged), (2.0, StyleKind::Hybrid)] {
            let red = fight.add_fighter(["red", "blue"], Vec3::new(-14.0, 0.0, z), kind, 0.0);
            fight.sim.entities.brains.get_or_default(red).brain.set_home(PLATE + Vec3::Z * z / 2.0);
            fight.add_fighter(["blue", "red"], Vec3::new(7.0, 0.0, z), kind, 2.0);
        }
        fight
    }

    fn add_fighter(
        &mut self,
        [team, enemies]: [&str; 2],
        feet: Vec3,
        kind: StyleKind,
        roam_radius: f32,
    ) -> EntityId {
        let fighter = self.sim.spawn(SceneNode {
            kind: BodyKind::Character,
            middle: Vec3::Y * 0.9,
            groups: vec![team.into()],
            overrides: vec![Override::Try(Action::Ranged)],
            ..SceneNode::at(feet)
        });
        let entities = &mut self.sim.entities;
        entities.bags.get_or_default(fighter);
        entities.healths.get_or_default(fighter);
        entities.health_links.attach(fighter, Some(fighter));
        entities.brain_links.attach(fighter, Some(fighter));
        let brain = entities.brains.get_or_default(fighter);
        brain.configure(BrainSettings {
            field_of_view_degrees: 360.0,
            roam_radius,
            ..BrainSettings::default()
        });
        (brain.group, brain.style) =
            (enemies.into(), Style { kind, ranged_damage: 15.0, ..Style::default() });
        self.sim.set_brain_enabled(fighter, true);
        fighter
    }

    /// Runs one tick with the game's own two rules, and returns what happened.
    pub fn tick(&mut self, pool: &ThreadPool) -> Vec<Event> {
        let mut events = self.sim.step(TICK, Vec::new(), pool);
        for event in events.clone() {
            match event {
                Event::TriggerEntered { trigger, .. } if trigger == self.plate => {
                    events.extend(self.sim.execute(Command::SetDoor { door: self.door, is_open: true }));
                }
                Event::Request(Request::TryAction(plan)) => {
                    _ = self.shoot(plan.body, plan.attempt().target, plan.attempt().power)
                }
                _ => {}
            }
        }
        events
    }

    fn shoot(&mut self, shooter: EntityId, target: EntityId, damage: f32) -> Option<()> {
        self.sim.in_graph(|sim, scene| {
            let (from, to) = (scene.locate(shooter)?.global_middle(), scene.locate(target)?.global_middle());
            let shot =
                Shot::new(from, (to - from).try_normalize()? * ARROW_SPEED, ARROW_RANGE, damage.into())
                    .ok()?;
            sim.fire(scene, self.arrows, shot, [Some(shooter), None]).ok()
        })
    }

    /// The team that is left, once the other is dead.
    pub fn winner(&self) -> Option<&'static str> {
        let is_dead =
            |team| self.sim.graph.group(team).into_iter().all(|fighter| self.sim.entities.is_dead(fighter));
        [["red", "blue"], ["blue", "red"]].into_iter().find(|[_, other]| is_dead(other)).map(|[team, _]| team)
    }
}
