use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, Material, Mesh};
use godot::prelude::*;
use loam_core::gameplay::combat::{Ballistics, Flight, MAX_PIERCE, Projectiles, Shot};

use super::shot_batch::ShotBatch;
use crate::support::convert::{OptionalNode, ToCore, ToEngine, packed};
use crate::support::events::argument;
use crate::support::report::{or_report, setters};
use crate::support::state::Stateful;
use crate::support::{Component, GodotScene, NodeList, World, is_headless, runtime, share_of_tick, sharing};

/// Fires thousands of bullets or other projectiles. They are not nodes, and one MultiMesh draws them all.
///
/// Projectiles are timed by `LoamClock`. By default each flies straight, stops at the first body, crowd agent or damageable
/// area in its path, and deals damage as `LoamHealth.deal_damage()` does. They pass through their shooter's team. Positions are
/// global.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamProjectiles3D {
    /// The physics layers that stop projectiles.
    #[export(flags_3d_physics)]
    #[var(get, set)]
    collision_mask: PhantomVar<u32>,
    /// The mesh drawn for each projectile, with -Z as the direction of flight. If empty, they are glowing bolts.
    #[export]
    #[var(set)]
    mesh: Option<Gd<Mesh>>,
    /// Replaces the mesh's materials. In a shader, `INSTANCE_CUSTOM.x` is the projectile's damage and `.y` is its
    /// speed.
    #[export]
    material: Option<Gd<Material>>,
    /// The type of the damage that it deals, such as `fire`, for `LoamHealth.resistances`.
    #[export]
    #[var(set)]
    damage_type: StringName,
    /// Brains within this many metres hear each projectile being fired. 0 is silent.
    #[export(range = (0.0, 100.0, 0.5, or_greater, suffix = "m"))]
    #[var(set)]
    noise_radius: f32,
    /// The share of the project's gravity that pulls on projectiles. 0 flies straight.
    #[export_group(name = "Flight")]
    #[export(range = (0.0, 2.0, 0.01, or_greater, or_less))]
    #[var(set)]
    gravity_scale: f32,
    /// The radius of each projectile, in metres. At 0 it is a point, which is fastest.
    #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    radius: f32,
    /// How fast a projectile turns towards the `target` given to `fire()`, in degrees per second. 0 turns homing off.
    #[export(range = (0.0, 720.0, 1.0, or_greater, suffix = "°/s"))]
    #[var(set)]
    homing_degrees_per_second: f32,
    /// How many targets a projectile passes through. It damages each once, and stops at the next.
    #[export(range = (0.0, 10.0, 1.0, or_greater))]
    #[var(set)]
    pierce_count: u32,
    /// How many times a projectile bounces off things that take no damage.
    #[export(range = (0.0, 10.0, 1.0, or_greater))]
    #[var(set)]
    bounce_count: u32,
    /// The share of its speed that a projectile keeps at each bounce.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = Ballistics::default().bounciness)]
    bounciness: f32,

    #[init(val = Component::new(&base, |it| &mut it.projectiles))]
    component: Component<Projectiles>,
    batch: Option<ShotBatch>,
    world: Option<World>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for LoamProjectiles3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if let Node3DNotification::ENTER_WORLD | Node3DNotification::EXIT_WORLD = what {
            (self.batch, self.world) = (None, NodeList::follow(what, || self.to_gd()));
            runtime::simulation(|sim| {
                sim.entities.projectiles.move_to_end(self.component.entity()).hold(sim.clock.elapsed())
            });
        }
    }
}

setters! {
    LoamProjectiles3D,
    set_damage_type(damage_type: StringName, damage_type),
    set_noise_radius(noise_radius: f32, 0.0..=1.0e6),
    set_gravity_scale(gravity_scale: f32, -100.0..=100.0),
    set_radius(radius: f32, 0.0..=100.0),
    set_homing_degrees_per_second(homing_degrees_per_second: f32, 0.0..=1.0e6),
    set_pierce_count(pierce_count: u32, 0..=MAX_PIERCE),
    set_bounce_count(bounce_count: u32, 0..=MAX_PIERCE),
    set_bounciness(bounciness: f32, 0.0..=1.0);

    /// Emitted when a projectile bounces off `target`, which may be `null`.
    #[signal]
    fn bounced(target: Option<Gd<Node>>, position: Vector3, normal: Vector3);

    /// Emitted when a projectile hits something, just before the damage is dealt. `target` and `shooter` may be `null`.
    #[signal]
    fn hit(
        target: Option<Gd<Node>>,
        position: Vector3,
        normal: Vector3,
        damage: f64,
        shooter: Option<Gd<Node3D>>,
    );

    /// Fires a projectile, which disappears after `max_distance` metres. `velocity` is in metres per second at the
    /// clock's normal speed. The projectile ignores `shooter` and its descendants, and hits anything between `shooter`
    /// and `from`. It homes on `target`, if `homing_degrees_per_second` is set.
    #[func]
    fn fire(
        &mut self,
        from: Vector3,
        velocity: Vector3,
        max_distance: f32,
        damage: f64,
        #[opt(default = OptionalNode::NULL)] shooter: OptionalNode,
        #[opt(default = OptionalNode::NULL)] target: OptionalNode,
    ) {
        let this = self.to_gd().upcast::<Node>();
        if sharing::is_client() {
            // The host's own shots are on their way here.
            if !sharing::is_own(&shooter.get().map_or(this.clone(), Gd::upcast)) || sharing::with(|it| it.is_echoing) {
                return;
            }
            sharing::ask(this.instance_id(), "@fire", vslice![from, velocity, max_distance, damage, argument(target.entity())]);
        }
        let fire = |shot| {
            runtime::simulation(|sim| sim.fire(&GodotScene, self.component.entity(), shot, [shooter.entity(), target.entity()]))
        };
        or_report(
            "LoamProjectiles3D.fire",
            Shot::new(from.to_core(), velocity.to_core(), max_distance, damage).and_then(fire),
        );
    }

    /// Removes every projectile, without any hits.
    #[func]
    fn clear(&mut self) {
        sharing::relay(self.base().instance_id(), sharing::CLEAR_SHOTS, &[]);
        self.component.with(Projectiles::clear);
    }

    /// Returns the number of projectiles in flight.
    #[func]
    fn get_shot_count(&self) -> i64 {
        self.component.with(|it| it.flights().len()) as i64
    }

    /// Returns the position of each projectile, oldest first.
    #[func]
    fn get_positions(&self) -> PackedVector3Array {
        self.component.with(|it| packed(it.flights(), |flight| flight.shot.position.to_engine()))
    }

    #[func]
    fn get_collision_mask(&self) -> u32 {
        self.component.with(|it| it.mask)
    }

    #[func]
    fn set_collision_mask(&mut self, collision_mask: u32) {
        self.component.with(|it| it.mask = collision_mask);
    }

    #[func]
    fn set_mesh(&mut self, mesh: Option<Gd<Mesh>>) {
        (self.batch, self.mesh) = (None, mesh);
    }
}

impl Stateful for LoamProjectiles3D {}

impl LoamProjectiles3D {
    fn changed(&self) {
        let Self {
            gravity_scale,
            radius,
            pierce_count: pierce,
            bounce_count: bounces,
            bounciness,
            noise_radius,
            ..
        } = *self;
        let (damage_type, homing_speed) =
            (self.damage_type.to_core(), self.homing_degrees_per_second.to_radians());
        let ballistics = Ballistics {
            damage_type,
            gravity_scale,
            radius,
            pierce,
            bounces,
            bounciness,
            homing_speed,
            noise_radius,
        };
        self.component.with(|it| it.ballistics = ballistics);
    }

    pub(super) fn draw(&mut self) {
        let node = self.to_gd();
        let is_sample = Engine::singleton().is_editor_hint();
        let is_shown = node.is_visible_in_tree() && !is_headless();
        let Some(world) = self.world.as_ref().filter(|_| is_shown) else { return self.batch = None };
        let batch = self.batch.get_or_insert_with(|| ShotBatch::new(world, self.mesh.clone()));
        let material = self.material.as_ref().map_or(Rid::Invalid, |material| material.get_rid());
        if is_sample {
            let Transform3D { basis, origin } = node.get_global_transform();
            let sample = Shot::new(origin.to_core(), -basis.col_c().to_core(), 1.0, 0.0).ok();
            return batch.show(sample.into_iter(), material);
        }
        let share = share_of_tick(&node);
        let shown = |it: &Flight| Shot { position: it.before.lerp(it.shot.position, share), ..it.shot };
        self.component.with(|it| batch.show(it.flights().iter().map(shown), material));
    }
}
