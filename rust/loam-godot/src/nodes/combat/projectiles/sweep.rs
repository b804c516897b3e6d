//! Finds the first thing on a shot's line: in Godot's physics, in a crowd, or on the land.

use glam::Vec3;
use godot::classes::{Area3D, PhysicsDirectSpaceState3D, PhysicsRayQueryParameters3D};
use godot::prelude::*;
use loam_core::collision::LandHit;
use loam_core::gameplay::combat::arm_paths;

use super::bedrock::Bedrock;
use super::screening::{MIN_STEPS, Step, screen};
use super::unseen::Unseen;
use crate::nodes::combat::damage;
use crate::nodes::combat::inner::hitbox_within;
use crate::support::convert::{OptionalNode, ToCore, ToEngine, node_of};
use crate::support::{Live, Space, World};

/// The most areas and parts of its shooter that one line passes through.
const MAX_PASSES: usize = 256;

/// The most areas that are ignored from one tick to the next.
const MAX_REMEMBERED: usize = 64;

#[derive(Clone, Copy)]
pub struct Hit {
    pub point: Vec3,
    pub normal: Vec3,
    /// The instance id of what was hit.
    pub target: u64,
    pub agent: Option<i64>,
}

impl From<LandHit> for Hit {
    fn from(LandHit { point, normal, owner }: LandHit) -> Self {
        Self { point, normal, target: owner, agent: None }
    }
}

/// What is kept from one tick to the next.
#[derive(Default)]
pub struct Memory {
    /// The areas that have been met and take no damage, latest first.
    ignored: Vec<Gd<Area3D>>,
    bedrock: Bedrock,
}

impl Memory {
    fn ignored(&self) -> impl Iterator<Item = Rid> {
        self.ignored.iter().map(|area| area.get_rid())
    }
}

/// For one tick, during which no script runs.
pub struct Sweeper<'a> {
    space: Space,
    query: Gd<PhysicsRayQueryParameters3D>,
    live: Live<PhysicsRayQueryParameters3D>,
    live_space: Live<PhysicsDirectSpaceState3D>,
    /// The last ray's result, the keys that are read from it, and the name of `Area3D`.
    found: VarDictionary,
    keys: [Variant; 4],
    area: GString,
    mask: u32,
    memory: &'a mut Memory,
    unseen: Unseen,
    is_screening: bool,
}

fn new_query(mask: u32, excluded: impl Iterator<Item = Rid>) -> Gd<PhysicsRayQueryParameters3D> {
    let mut query = PhysicsRayQueryParameters3D::new_gd();
    query.set_collision_mask(mask);
    query.set_collide_with_areas(true);
    query.set_hit_from_inside(true);
    query.set_exclude(&excluded.collect());
    query
}

impl<'a> Sweeper<'a> {
    pub fn new(world: &World, mask: u32, memory: &'a mut Memory) -> Option<Self> {
        memory.ignored.truncate(MAX_REMEMBERED);
        memory
            .ignored
            .retain(|area| area.is_instance_valid() && !damage::is_taken_by(&area.clone().upcast()));
        let query = new_query(mask, memory.ignored());
        let mut space = Space::of(world.space())?;
        Some(Self {
            live_space: Live::new(space.state())?,
            found: VarDictionary::new(),
            keys: ["collider_id", "rid", "position", "normal"].map(|key| key.to_variant()),
            area: "Area3D".into(),
            space,
            live: Live::new(&query)?,
            query,
            mask,
            memory,
            unseen: Unseen::new(world, mask),
            is_screening: false,
        })
    }

    /// Marks those that need no [sweep](Self::sweep), if there are enough to make that worth while.
    pub fn screen(&mut self, steps: &mut [Step]) {
        if steps.len() < MIN_STEPS {
            return;
        }
        let (mask, memory) = (self.mask, &mut *self.memory);
        if !memory.bedrock.refresh(mask, &self.unseen.land) {
            steps.iter_mut().for_each(|step| step.free = 0.0);
        }
        let queries = || {
            [
                new_query(mask, memory.ignored()),
                new_query(mask, memory.ignored().chain(memory.bedrock.rids())),
            ]
        };
        self.is_screening = screen(self.space.state(), queries, &self.unseen, steps).is_some();
    }

    /// What a muzzle has been poked through, if anything.
    pub fn reach(&mut self, middle: Vec3, muzzle: Vec3, shooter: OptionalNode) -> Option<Hit> {
        let ([from, to], [_, shoulder, _]) = arm_paths(middle, muzzle)?;
        // The middle of a shooter with no shape may be in the floor.
        self.query.set_hit_from_inside(false);
        self.query.set_hit_back_faces(false);
        let mut meet = |from: Vec3, to: Vec3| {
            let solid = self.solid(from, to, shooter);
            let land =
                self.unseen.land.intersect_ray(from, solid.map_or(to, |hit| hit.point), self.mask, false);
            let is_from_below = |hit: &LandHit| hit.normal.y < 0.0;
            land.filter(|hit| !is_from_below(hit)).map(Hit::from).or(solid)
        };
        let bent = meet(from, to).and_then(|_| meet(from, shoulder).or_else(|| meet(shoulder, to)));
        self.query.set_hit_from_inside(true);
        self.query.set_hit_back_faces(true);
        self.unseen.agent(shoulder, bent.map_or(to, |hit| hit.point), shooter.key()).or(bent)
    }

    pub fn sweep(&mut self, from: Vec3, to: Vec3, shooter: OptionalNode) -> Option<Hit> {
        if from == to {
            return None;
        }
        let solid = self.solid(from, to, shooter);
        // A patch that it ends on may lie beyond land that has none.
        let solid = self.unseen.ground(from, solid.map_or(to, |hit| hit.point)).or(solid);
        let agent = self.unseen.agent(from, solid.map_or(to, |hit| hit.point), shooter.key());
        agent.or_else(|| solid.map(|hit| self.go_in(hit, (to - from).normalize()).unwrap_or(hit)))
    }

    /// The hitbox inside the body that was hit, if the line meets one.
    fn go_in(&mut self, hit: Hit, way: Vec3) -> Option<Hit> {
        let (hitbox, [point, normal]) =
            hitbox_within(&mut self.space, hit.target, [hit.point, way], self.mask)?;
        Some(Hit { point, normal, target: hitbox.instance_id().to_core(), agent: None })
    }

    fn solid(&mut self, from: Vec3, to: Vec3, shooter: OptionalNode) -> Option<Hit> {
        self.live.set_from(from.to_engine());
        self.live.set_to(to.to_engine());
        let (mut own, mut hit) = (Vec::new(), None);
        for _ in 0..MAX_PASSES {
            if from == to || !self.live_space.intersects_ray(&self.live, &mut self.found) {
                break;
            }
            let [collider, rid, position, normal] = self.keys.each_ref().map(|key| self.found.at(key));
            let target = collider.to::<i64>() as u64;
            match node_of::<Node>(target) {
                Some(node) if is_part_of(&node, shooter) => own.push(rid.to()),
                Some(node) if node.is_class(&self.area) && !damage::is_taken_by(&node) => {
                    self.memory.ignored.insert(0, node.cast())
                }
                node => {
                    if self.unseen.land.has_owner(target) {
                        self.memory.bedrock.add_patch(rid.to());
                    } else if let Some(node) = node.filter(|_| self.is_screening) {
                        self.memory.bedrock.consider(node.instance_id_unchecked());
                    }
                    // A line that starts inside a shape has no normal.
                    let normal =
                        normal.to::<Vector3>().to_core().normalize_or((from - to).normalize_or(Vec3::Y));
                    hit =
                        Some(Hit { point: position.to::<Vector3>().to_core(), normal, target, agent: None });
                    break;
                }
            }
            self.exclude(&own);
        }
        if !own.is_empty() {
            self.exclude(&[]);
        }
        hit
    }

    fn exclude(&mut self, also: &[Rid]) {
        self.query.set_exclude(&self.memory.ignored().chain(also.iter().copied()).collect());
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
