//! Finds the first thing on a shot's line: in Godot's physics, in a crowd, or on terrain too far off to be solid.

use std::sync::Arc;

use glam::{Vec3, Vec3Swizzles};
use godot::classes::{Area3D, PhysicsDirectSpaceState3D, PhysicsRayQueryParameters3D, PhysicsServer3D};
use godot::prelude::*;
use loam_core::combat::arm_paths;
use loam_core::sim::Targets;
use loam_core::terrain::Landscape;

use crate::combat::damage;
use crate::convert::{OptionalNode, ToCore, ToEngine, node_of};
use crate::runtime::{Live, World, viewer_for};
use crate::steering::CROWDS;
use crate::terrain::ground_in;

/// Within this many metres of the camera, Godot's physics is sure to have the terrain.
const SOLID_RADIUS: f32 = 16.0;

/// The most areas and parts of its shooter that one line passes through.
const MAX_PASSES: usize = 256;

#[derive(Clone, Copy)]
pub struct Hit {
    pub point: Vec3,
    pub normal: Vec3,
    /// The instance id of what was hit.
    pub target: u64,
    pub agent: Option<i64>,
}

/// For one tick, during which no script runs.
pub struct Sweeper {
    space: Gd<PhysicsDirectSpaceState3D>,
    query: Gd<PhysicsRayQueryParameters3D>,
    live: Live<PhysicsRayQueryParameters3D>,
    /// The areas met so far that take no damage.
    ignored: Array<Rid>,
    crowds: Vec<(u64, Targets)>,
    ground: Option<(u64, Arc<Landscape>)>,
    viewer: Vec3,
}

impl Sweeper {
    pub fn new(world: &World, node: &Node3D, mask: u32) -> Option<Self> {
        let mut query = PhysicsRayQueryParameters3D::new_gd();
        query.set_collision_mask(mask);
        query.set_collide_with_areas(true);
        query.set_hit_from_inside(true);
        let crowds = CROWDS.with(|all| {
            all.read(world, |crowd| Some((crowd.instance_id().to_core(), crowd.bind().targets_on(mask)?)))
        });
        Some(Self {
            space: PhysicsServer3D::singleton().space_get_direct_state(world.space())?,
            live: Live::new(&query)?,
            query,
            ignored: Array::new(),
            crowds,
            ground: ground_in(world, mask),
            viewer: viewer_for(node),
        })
    }

    /// What a muzzle has been poked through, if anything.
    pub fn reach(&mut self, middle: Vec3, muzzle: Vec3, shooter: OptionalNode) -> Option<Hit> {
        let ([from, to], [_, shoulder, _]) = arm_paths(middle, muzzle)?;
        // The middle of a shooter with no shape may be in the floor.
        self.query.set_hit_from_inside(false);
        self.query.set_hit_back_faces(false);
        let straight = self.solid(from, to, shooter);
        let bent = straight
            .and_then(|_| self.solid(from, shoulder, shooter).or_else(|| self.solid(shoulder, to, shooter)));
        self.query.set_hit_from_inside(true);
        self.query.set_hit_back_faces(true);
        self.agent(shoulder, bent.map_or(to, |hit| hit.point), shooter).or(bent)
    }

    pub fn sweep(&mut self, from: Vec3, to: Vec3, shooter: OptionalNode) -> Option<Hit> {
        if from == to {
            return None;
        }
        let solid = self.solid(from, to, shooter);
        let solid = self.far_ground(from, solid.map_or(to, |hit| hit.point), solid).or(solid);
        self.agent(from, solid.map_or(to, |hit| hit.point), shooter).or(solid)
    }

    fn agent(&self, from: Vec3, to: Vec3, shooter: OptionalNode) -> Option<Hit> {
        let others = self.crowds.iter().filter(|(id, _)| Some(*id) != shooter.key());
        let hits = others.filter_map(|(id, crowd)| {
            let hit = crowd.intersect_ray(from, to)?;
            Some(Hit { point: hit.point, normal: hit.normal, target: *id, agent: Some(hit.id) })
        });
        hits.min_by(|a, b| a.point.distance_squared(from).total_cmp(&b.point.distance_squared(from)))
    }

    fn far_ground(&self, from: Vec3, to: Vec3, found: Option<Hit>) -> Option<Hit> {
        let (id, landscape) =
            self.ground.as_ref().filter(|(id, _)| found.is_none_or(|hit| hit.target != *id))?;
        let is_far = |point: Vec3| point.xz().distance(self.viewer.xz()) > SOLID_RADIUS;
        let (point, normal) = (is_far(from) || is_far(to)).then(|| landscape.intersect_ray(from, to))??;
        Some(Hit { point, normal, target: *id, agent: None })
    }

    fn solid(&mut self, from: Vec3, to: Vec3, shooter: OptionalNode) -> Option<Hit> {
        self.live.set_from(from.to_engine());
        self.live.set_to(to.to_engine());
        let mut own = Vec::new();
        let hit = (0..MAX_PASSES).filter(|_| from != to).find_map(|_| {
            let found = self.space.intersect_ray(&self.query);
            if found.is_empty() {
                return Some(None);
            }
            let target = found.at("collider_id").to::<i64>() as u64;
            match node_of::<Node>(target) {
                Some(node) if is_part_of(&node, shooter) => own.push(found.at("rid").to()),
                Some(node) if node.clone().try_cast::<Area3D>().is_ok() && !damage::is_taken_by(&node) => {
                    self.ignored.push(found.at("rid").to::<Rid>());
                }
                _ => {
                    let vector = |key| found.at(key).to::<Vector3>().to_core();
                    // A line that starts inside a shape has no normal.
                    let normal = vector("normal").normalize_or((from - to).normalize_or(Vec3::Y));
                    return Some(Some(Hit { point: vector("position"), normal, target, agent: None }));
                }
            }
            self.exclude(&own);
            None
        });
        if !own.is_empty() {
            self.exclude(&[]);
        }
        hit.flatten()
    }

    fn exclude(&mut self, also: &[Rid]) {
        self.query.set_exclude(&self.ignored.iter_shared().chain(also.iter().copied()).collect());
    }
}

/// A gun may be given as the shooter, and whoever holds it is then spared too. A level that holds a turret is not.
fn is_part_of(node: &Gd<Node>, shooter: OptionalNode) -> bool {
    let carries = |shooter: &Gd<Node>| {
        node.is_ancestor_of(shooter) && (node.is_class("CharacterBody3D") || node.is_class("RigidBody3D"))
    };
    shooter
        .to_godot()
        .map(Gd::upcast)
        .is_some_and(|it| it == *node || it.is_ancestor_of(node) || carries(&it))
}
