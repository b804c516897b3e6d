//! Shots without nodes. All of a tick's are swept before any script hears of a hit.

mod bedrock;
mod drawing;
mod screening;
mod sweep;
mod unseen;

use glam::Vec3;
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, Material, Mesh};
use godot::prelude::*;
use loam_core::base::Vector;
use loam_core::clock::{Micros, to_seconds};
use loam_core::gameplay::combat::{MAX_SHOTS, Shot};
use loam_core::save::{Part, SavedShot};

use self::drawing::ShotBatch;
use self::screening::Step;
use self::sweep::{Hit, Memory, Sweeper};
use super::{VOLLEYS, damage};
use crate::nodes::ai::{LoamBrain3D, middle_of};
use crate::nodes::clock::{LoamClock, elapsed};
use crate::nodes::navigation::LoamCrowd3D;
use crate::persistence::{self, find_path, path_between};
use crate::support::convert::{OptionalNode, ToCore, ToEngine, node_of, packed};
use crate::support::report::or_report;
use crate::support::{World, is_headless};

const FIRE: &str = "LoamProjectiles3D.fire";

/// Thousands of shots that are not nodes, drawn by one MultiMesh.
///
/// They fly straight, on `LoamClock`. Each ends at the first body, crowd agent or area that takes damage on its way, and
/// deals its damage there as `LoamHealth.deal_damage()` does. Positions are global.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamProjectiles3D {
    /// The layers that stop its shots.
    #[export(flags_3d_physics)]
    #[init(val = u32::MAX)]
    collision_mask: u32,
    /// Drawn for each shot, with its -Z the way that it flies. Without one they are glowing bolts.
    #[export]
    #[var(set)]
    mesh: Option<Gd<Mesh>>,
    /// Replaces the mesh's materials. In a shader, `INSTANCE_CUSTOM.x` is the shot's damage and `.y` is its speed.
    #[export]
    material: Option<Gd<Material>>,

    flights: Vec<Flight>,
    memory: Memory,
    tracers: Option<ShotBatch>,
    world: Option<World>,
    base: Base<Node3D>,
}

struct Flight {
    shot: Shot,
    shooter: OptionalNode,
    /// The clock's elapsed time when it last moved.
    moved_at: Micros,
    /// Where it was before that.
    before: Vec3,
    /// The metres ahead that are known to be free of bedrock.
    free: f32,
    launch: Option<Launch>,
}

/// For a shot that has had no tick yet.
#[derive(Clone, Copy)]
struct Launch {
    /// Its shooter's middle when it was fired.
    middle: Option<Vec3>,
}

impl Flight {
    fn new(shot: Shot, shooter: OptionalNode, launch: Option<Launch>) -> Self {
        let moved_at = elapsed();
        Self { shot, shooter, moved_at, before: shot.position, free: 0.0, launch }
    }
}

#[godot_api]
impl INode3D for LoamProjectiles3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if let Some(world) = VOLLEYS.with(|all| all.follow(what, || self.to_gd())) {
            self.world = Some(world);
            self.skip_time();
        } else if what == Node3DNotification::EXIT_WORLD {
            (self.tracers, self.world, self.memory) = (None, None, Memory::default());
        }
    }
}

#[godot_api]
impl LoamProjectiles3D {
    /// A shot has ended on something, which is about to take its damage. `target` and `shooter` may be null.
    #[signal]
    fn hit(
        target: Option<Gd<Node>>,
        position: Vector3,
        normal: Vector3,
        damage: f64,
        shooter: Option<Gd<Node3D>>,
    );

    /// Starts a shot, which is gone after `max_distance` metres. `velocity` is in metres a second at the clock's normal
    /// speed. It passes through `shooter` and all below that, and hits whatever lies between `shooter` and `from`.
    #[func]
    fn fire(
        &mut self,
        from: Vector3,
        velocity: Vector3,
        max_distance: f32,
        damage: f64,
        #[opt(default = OptionalNode::NULL)] shooter: OptionalNode,
    ) {
        let Some(shot) = or_report(FIRE, Shot::new(from.to_core(), velocity.to_core(), max_distance, damage))
        else {
            return;
        };
        if self.flights.len() >= MAX_SHOTS {
            return godot_error!(
                "{FIRE}: {MAX_SHOTS} shots are in flight already, so this one was not fired."
            );
        }
        let middle =
            |node: Gd<Node3D>| node.get_global_transform() * middle_of(node.try_cast().ok().as_ref());
        let middle = shooter.inside().map(|node| middle(node).to_core());
        self.flights.push(Flight::new(shot, shooter, Some(Launch { middle })));
    }

    /// Ends every shot, with no hit.
    #[func]
    fn clear(&mut self) {
        self.flights.clear();
    }

    /// How many are in flight.
    #[func]
    fn get_shot_count(&self) -> i64 {
        self.flights.len() as i64
    }

    /// Where each is, oldest first.
    #[func]
    fn get_positions(&self) -> PackedVector3Array {
        packed(&self.flights, |flight| flight.shot.position.to_engine())
    }

    #[func]
    fn set_mesh(&mut self, mesh: Option<Gd<Mesh>>) {
        (self.tracers, self.mesh) = (None, mesh);
    }
}

impl LoamProjectiles3D {
    pub(super) fn tick(mut this: Gd<Self>) {
        let (hits, signal) = (this.bind_mut().fly(), StringName::from("hit"));
        let era = persistence::era();
        // A handler may load a save.
        let is_current = || persistence::era() == era;
        for (Hit { point, normal, target, agent }, amount, shooter) in
            hits.into_iter().take_while(|_| is_current())
        {
            if this.is_instance_valid() {
                let (point, normal, node) = (point.to_engine(), normal.to_engine(), node_of::<Node>(target));
                this.emit_signal(&signal, vslice![node, point, normal, amount, shooter]);
            }
            if let Some((id, crowd)) =
                agent.filter(|_| is_current()).and_then(|id| Some((id, node_of(target)?)))
            {
                LoamCrowd3D::report_hit(crowd, id, amount);
            }
            node_of(target).filter(|_| is_current()).map(|victim| damage::deal(&victim, amount, shooter));
        }
    }

    /// For time that has passed while its shots were held.
    fn skip_time(&mut self) {
        let now = elapsed();
        self.flights.iter_mut().for_each(|it| (it.moved_at, it.before) = (now, it.shot.position));
    }

    fn fly(&mut self) -> Vec<(Hit, f64, OptionalNode)> {
        let world = self.world.as_ref().filter(|_| !self.flights.is_empty() && self.base().can_process());
        let Some(mut sweeper) =
            world.and_then(|world| Sweeper::new(world, self.collision_mask, &mut self.memory))
        else {
            self.skip_time();
            return Vec::new();
        };
        let (now, scale) = (elapsed(), LoamClock::singleton().bind().core().real_seconds(1.0));
        let launched: Vec<_> =
            self.flights.iter().filter(|it| it.launch.is_some()).map(|it| (it.shot, it.shooter)).collect();
        let advance = |Flight { shot, moved_at, before, free, .. }: &mut Flight| {
            let range = shot.range;
            *before = shot.position;
            shot.fly((to_seconds(now.wrapping_sub(std::mem::replace(moved_at, now))) / scale) as f32);
            Step { from: *before, to: shot.position, free: *free, range, is_clear: false }
        };
        let mut steps: Vec<_> = self.flights.iter_mut().map(advance).collect();
        sweeper.screen(&mut steps);
        let (mut steps, mut hits) = (steps.into_iter(), Vec::new());
        self.flights.retain_mut(|Flight { shot, shooter, before, free, launch, .. }| {
            let step = steps.next().expect("each shot has a step");
            *free = step.free - (step.range - shot.range);
            let hit =
                launch.take().and_then(|launch| sweeper.reach(launch.middle?, *before, *shooter)).or_else(
                    || if step.is_clear { None } else { sweeper.sweep(*before, shot.position, *shooter) },
                );
            hits.extend(hit.map(|hit| (hit, shot.damage, *shooter)));
            hit.is_none() && !shot.is_spent()
        });
        self.world.iter().for_each(|world| LoamBrain3D::announce_shots(&launched, Some(world.space())));
        hits
    }

    pub(super) fn draw(&mut self) {
        let node = self.to_gd();
        let is_sample = Engine::singleton().is_editor_hint();
        let is_shown = node.is_visible_in_tree() && !is_headless();
        let Some(world) = self.world.as_ref().filter(|_| is_shown) else { return self.tracers = None };
        let tracers = self.tracers.get_or_insert_with(|| ShotBatch::new(world, self.mesh.clone()));
        let material = self.material.as_ref().map_or(Rid::Invalid, |material| material.get_rid());
        if is_sample {
            let Transform3D { basis, origin } = node.get_global_transform();
            let sample = Shot::new(origin.to_core(), -basis.col_c().to_core(), 1.0, 0.0).ok();
            return tracers.show(sample.into_iter(), material);
        }
        let is_gliding = node.is_physics_interpolated_and_enabled() && node.can_process();
        let share =
            if is_gliding { Engine::singleton().get_physics_interpolation_fraction() as f32 } else { 1.0 };
        let shots = self
            .flights
            .iter()
            .map(|it| Shot { position: it.before.lerp(it.shot.position, share), ..it.shot });
        tracers.show(shots, material);
    }

    pub fn save(&self) -> Part {
        let save = |Flight { shot, shooter, .. }: &Flight| SavedShot {
            position: Vector::new(shot.position),
            velocity: Vector::new(shot.velocity),
            range: shot.range,
            damage: shot.damage,
            shooter: shooter.to_godot().and_then(|node| path_between(&self.to_gd().upcast(), &node.upcast())),
        };
        let is_in_bounds = |it: &&Flight| Shot::new(it.shot.position, it.shot.velocity, 1.0, 0.0).is_ok();
        Part::Shots(self.flights.iter().filter(is_in_bounds).map(save).collect())
    }

    pub fn restore(&mut self, shots: &[SavedShot]) {
        let restore = |saved: &SavedShot| {
            let shot =
                Shot::new(saved.position.get(), saved.velocity.get(), saved.range, saved.damage).ok()?;
            let shooter = find_path(&self.to_gd().upcast(), &saved.shooter)
                .map_or(OptionalNode::NULL, |it| OptionalNode::of(&it));
            Some(Flight::new(shot, shooter, None))
        };
        self.flights = shots.iter().filter_map(restore).collect();
    }
}
