use glam::{Vec2, Vec3};
use godot::classes::notify::Node3DNotification;
use godot::classes::{CapsuleMesh, Engine, Material, Mesh};
use godot::prelude::*;
use loam_core::collision::Capsule;
use loam_core::collision::CharacterShape;
use loam_core::gameplay::crowd::CrowdBody;
use loam_core::movement::CharacterSettings;
use loam_core::navigation::{Agent, Crowd, DEFAULT_AGENT, Order, Target, Tuning};

use super::{LoamSteering, to_order};
use crate::nodes::collision::ActiveRegions;
use crate::support::convert::{ToCore, ToEngine, packed, to_place};
use crate::support::report::{or_report, setters};
use crate::support::state::Stateful;
use crate::support::{Component, InstanceBatch, NodeList, Pose, World, runtime, share_of_tick};

const CLASS: &str = "LoamCrowd3D";

/// A crowd of thousands of walking agents. They are not nodes, and one MultiMesh draws them all.
///
/// Agents stand on the ground, use pathfinding to get around walls, and avoid each other and characters. Their
/// positions are global, and measured at the feet. Godot's physics queries do not detect them, so use `intersect_ray()`
/// and `get_agents_in_radius()`.
#[derive(GodotClass)]
#[class(tool, base = Node3D)]
pub struct LoamCrowd3D {
    /// The radius of each agent's capsule, in metres.
    #[export(range = (0.1, 4.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    agent_radius: f32,
    /// The height of each agent's capsule, in metres. It is never less than twice the radius.
    #[export(range = (0.2, 8.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    agent_height: f32,
    /// The agents' top speed, in metres per second.
    #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m/s"))]
    #[var(set)]
    max_speed: f32,
    /// The agents' other steering settings. If empty, the defaults of `LoamSteering` are used.
    #[export]
    steering: Option<Gd<LoamSteering>>,
    /// If true, the agents speed up, slow down and stop with `LoamClock.rate()`.
    #[export]
    #[var(set)]
    follow_clock: bool,
    /// The mesh drawn for each agent, standing on its lowest point and facing -Z. If empty, agents are capsules.
    #[export_group(name = "Drawing")]
    #[export]
    #[var(set)]
    mesh: Option<Gd<Mesh>>,
    /// Replaces the mesh's materials. In a shader, `INSTANCE_CUSTOM.x` is the agent's speed and `.y` is its id.
    #[export]
    material: Option<Gd<Material>>,
    /// The agents' physics layers. Agents block a character that does not steer if its mask includes one of these.
    #[export_group(name = "Collision", prefix = "collision_")]
    #[export(flags_3d_physics)]
    #[var(set)]
    collision_layer: u32,
    /// The physics layers that agents walk on and find paths around.
    #[export(flags_3d_physics)]
    #[var(set)]
    collision_mask: u32,

    component: Component<CrowdBody>,
    batch: Option<InstanceBatch>,
    world: Option<World>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for LoamCrowd3D {
    fn init(base: Base<Node3D>) -> Self {
        let mut this = Self {
            agent_radius: DEFAULT_AGENT.radius,
            agent_height: DEFAULT_AGENT.height,
            max_speed: Tuning::default().max_speed,
            steering: None,
            follow_clock: true,
            mesh: None,
            material: None,
            collision_layer: 1,
            collision_mask: CharacterSettings::default().mask,
            component: Component::new(&base, |it| &mut it.crowds),
            batch: None,
            world: None,
            base,
        };
        this.changed();
        this
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        if let Node3DNotification::ENTER_WORLD | Node3DNotification::EXIT_WORLD = what {
            let world = NodeList::follow(what, || self.to_gd());
            let space = world.as_ref().filter(|_| !Engine::singleton().is_editor_hint()).map(World::id);
            runtime::simulation(|sim| sim.set_crowd_space(self.component.entity(), space));
            (self.batch, self.world) = (None, world);
        }
    }
}

impl Stateful for LoamCrowd3D {}

setters! {
    LoamCrowd3D,
    set_agent_radius(agent_radius: f32, 0.02..=16.0),
    set_agent_height(agent_height: f32, 0.04..=100.0),
    set_max_speed(max_speed: f32, 0.0..=Tuning::MAX_SPEED),
    set_follow_clock(follow_clock: bool),
    set_collision_layer(collision_layer: u32),
    set_collision_mask(collision_mask: u32);

    /// Emitted with the agents that have just arrived. An agent is listed once for each goal that it is given.
    #[signal]
    fn agents_arrived(ids: PackedInt64Array);
    /// Emitted when a projectile from a `LoamProjectiles3D` hits an agent.
    #[signal]
    fn agent_hit(id: i64, damage: f64);

    /// Adds an agent at `position`, and returns its id, or -1 on failure. Ids count from 0, and are never reused.
    #[func]
    fn add_agent(&mut self, position: Vector3) -> i64 {
        self.add_agents([position].into()).get(0).unwrap_or(-1)
    }

    /// Adds an agent at each position, and returns their ids. If any cannot be added, none is.
    #[func]
    fn add_agents(&mut self, positions: PackedVector3Array) -> PackedInt64Array {
        let ids = places(&positions).and_then(|feet| self.crowd(|it| it.add(&feet)).map_err(|full| full.to_string()));
        or_report(CLASS, ids).unwrap_or_default().collect()
    }

    /// Removes an agent. The last agent takes its index in the arrays that the crowd returns.
    #[func]
    fn remove_agent(&mut self, id: i64) {
        or_report(CLASS, self.crowd(|it| it.remove(id)).ok_or_else(|| no_agent(id)));
    }

    /// Removes every agent.
    #[func]
    fn clear(&mut self) {
        self.crowd(Crowd::clear);
    }

    /// Sends an agent to a position, where it stops.
    #[func]
    fn set_agent_goal(&mut self, id: i64, position: Vector3) {
        self.set_agent_goals([id].into(), [position].into());
    }

    /// Sends each agent in `ids` to the position with the same index.
    #[func]
    fn set_agent_goals(&mut self, ids: PackedInt64Array, positions: PackedVector3Array) {
        if ids.len() != positions.len() {
            return godot_error!(
                "{CLASS}: there are {} ids and {} goals. Give one goal for each id.",
                ids.len(),
                positions.len()
            );
        }
        let Some(goals) = or_report(CLASS, places(&positions)) else { return };
        self.give(&ids, |index, _| Order::Arrive(Target::Point(goals[index])));
    }

    /// Sets one of the `LoamSteering` behaviours, and its target, for these agents.
    #[func]
    fn steer_agents(&mut self, ids: PackedInt64Array, behavior: i32, target: Variant) {
        let Some(order) =
            or_report(CLASS, to_order(behavior, &target, self.base().instance_id(), Vec3::ZERO))
        else {
            return;
        };
        self.component.with(|it| it.targets.extend(order.tracked()));
        let stays_put = matches!(order, Order::Wander(_)) && target.is_nil();
        self.give(&ids, |_, agent| {
            if stays_put { Order::Wander(Target::Point(agent.body.feet)) } else { order.clone() }
        });
    }

    /// Returns true if an agent has this id.
    #[func]
    fn has_agent(&self, id: i64) -> bool {
        self.crowd(|it| it.agent(id).is_some())
    }

    /// Returns the number of agents.
    #[func]
    fn get_agent_count(&self) -> i64 {
        self.crowd(|it| it.ids().len() as i64)
    }

    /// Returns the global position of an agent's feet.
    #[func]
    fn get_agent_position(&self, id: i64) -> Vector3 {
        let feet = self.crowd(|it| Some(it.agent(id)?.body.feet));
        or_report(CLASS, feet.ok_or_else(|| no_agent(id))).unwrap_or_default().to_engine()
    }

    /// Returns every agent's id, in the order of `get_positions()`.
    #[func]
    fn get_agent_ids(&self) -> PackedInt64Array {
        self.crowd(|it| it.ids().into())
    }

    /// Returns the global position of every agent's feet. They are in the order added, until an agent is removed.
    #[func]
    fn get_positions(&self) -> PackedVector3Array {
        self.crowd(|it| packed(it.agents(), |agent| agent.body.feet.to_engine()))
    }

    /// Returns every agent's velocity on the last tick, in the order of `get_positions()`.
    #[func]
    fn get_velocities(&self) -> PackedVector3Array {
        self.crowd(|it| packed(it.agents(), |agent| (agent.velocity * it.params.rate).to_engine()))
    }

    /// Returns the ids of the agents whose feet are within `radius` of `center`.
    #[func]
    fn get_agents_in_radius(&self, center: Vector3, radius: f32) -> PackedInt64Array {
        self.crowd(|it| it.within(center.to_core(), radius).collect())
    }

    /// Raycasts against the agents. Returns a dictionary with the `id`, `position` and `normal` of the first hit, or an
    /// empty one for a miss. The ray ignores walls, and any agent that it starts inside.
    #[func]
    fn intersect_ray(&self, from: Vector3, to: Vector3) -> VarDictionary {
        let hit = self.crowd(|it| it.intersect_ray(from.to_core(), to.to_core()));
        hit.map(|hit| vdict! { "id" => hit.agent.unwrap_or(-1), "position" => hit.point.to_engine(), "normal" => hit.normal.to_engine() })
            .unwrap_or_default()
    }

    /// Internal, for teleport arcs: returns the crowds in a node's world that are on a layer in `mask`.
    #[func]
    fn _around(node: Gd<Node3D>, mask: u32) -> Array<Gd<Self>> {
        let on_mask = |crowd: &Gd<Self>| (crowd.bind().collision_layer & mask != 0).then(|| crowd.clone());
        World::of(&node).into_iter().flat_map(|world| NodeList::<LoamCrowd3D>::read(&world, on_mask)).collect()
    }







    #[func]
    fn set_mesh(&mut self, mesh: Option<Gd<Mesh>>) {
        (self.mesh, self.batch) = (mesh, None);
    }
}

fn no_agent(id: i64) -> String {
    format!("there is no agent with the id {id}")
}

fn places(positions: &PackedVector3Array) -> Result<Vec<Vec3>, String> {
    positions.as_slice().iter().copied().map(to_place).collect()
}

impl LoamCrowd3D {
    /// Gives orders to all of these agents, or to none if one is missing.
    fn give(&mut self, ids: &PackedInt64Array, order: impl Fn(usize, &Agent) -> Order) {
        if let Some(&id) = ids.as_slice().iter().find(|&&id| !self.has_agent(id)) {
            return godot_error!("{CLASS}: {}.", no_agent(id));
        }
        self.crowd(|crowd| {
            for (index, &id) in ids.as_slice().iter().enumerate() {
                crowd.agent_mut(id).into_iter().for_each(|agent| agent.steering.give(order(index, agent)));
            }
        });
    }

    fn crowd<R>(&self, work: impl FnOnce(&mut Crowd) -> R) -> R {
        self.component.with(|it| work(&mut it.crowd))
    }

    fn changed(&mut self) {
        let shape = CharacterShape::from(Capsule { radius: self.agent_radius, height: self.agent_height });
        let is_resized = self.component.with(|CrowdBody { crowd, ignores_clock, .. }| {
            (crowd.params.layer, crowd.params.body.mask, *ignores_clock) =
                (self.collision_layer, self.collision_mask, !self.follow_clock);
            let old = std::mem::replace(&mut crowd.params.body.shape, shape.clone());
            (old.girth(), old.height()) != (shape.girth(), shape.height())
        });
        self.batch.take_if(|_| is_resized);
    }

    /// Before the movement stage. A steering resource does not say when it changes.
    pub fn read(&mut self, regions: &mut ActiveRegions) {
        let flock = self.steering.as_ref().map_or(self.component.entity(), |it| it.instance_id().to_core());
        let tuning = Tuning {
            max_speed: self.max_speed,
            ..self.steering.as_mut().map(LoamSteering::tuning).unwrap_or_default()
        };
        self.crowd(|crowd| {
            (crowd.params.tuning, crowd.params.flock) = (Some(tuning), flock);
            regions.extend_by_turns(crowd.agents().iter().map(|agent| agent.body.feet));
        });
    }

    pub fn draw(&mut self) {
        let node = self.to_gd();
        let is_sample = self.crowd(|it| it.ids().is_empty());
        let is_shown = node.is_visible_in_tree() && (!is_sample || Engine::singleton().is_editor_hint());
        let Some(world) = self.world.as_ref().filter(|_| is_shown) else { return self.batch = None };
        let batch = self.batch.get_or_insert_with(|| {
            let shape = self.component.with(|it| it.crowd.params.body.shape.clone());
            InstanceBatch::new(
                world,
                self.mesh.clone().unwrap_or_else(|| capsule_mesh(shape.girth(), shape.height())),
            )
        });
        let material = self.material.as_ref().map_or(Rid::Invalid, |material| material.get_rid());
        if is_sample {
            let squad = Tuning { spawn_spacing: 3.0 * self.agent_radius, ..Tuning::default() };
            let offsets = [Vec3::ZERO].into_iter().chain((0..5).map(|index| squad.spawn_offset(index)));
            let feet = offsets.map(|offset| node.get_global_position().to_core() + offset);
            return batch.show(
                6,
                feet.zip(0..).map(|(feet, id)| Pose {
                    feet,
                    heading: Vec2::NEG_Y,
                    size: 1.0,
                    custom: Vec2::new(0.0, id as f32),
                }),
                material,
            );
        }
        let share = share_of_tick(&node);
        self.component.with(|CrowdBody { crowd, .. }| {
            let poses = crowd.poses(share).zip(crowd.agents()).zip(crowd.ids());
            let pose = |(((feet, heading), agent), &id): ((_, &Agent), &i64)| Pose {
                feet,
                heading,
                size: 1.0,
                custom: Vec2::new(agent.velocity.length(), id as f32),
            };
            batch.show(crowd.ids().len(), poses.map(pose), material);
        });
    }
}

fn capsule_mesh(radius: f32, height: f32) -> Gd<Mesh> {
    let mut mesh = CapsuleMesh::new_gd();
    mesh.set_radius(radius);
    mesh.set_height(height);
    mesh.set_radial_segments(10);
    mesh.set_rings(2);
    mesh.upcast()
}
