use glam::{Vec2, Vec3};
use godot::classes::notify::Node3DNotification;
use godot::classes::{CapsuleMesh, Engine, Material, Mesh};
use godot::prelude::*;
use loam_core::collision::Capsule;
use loam_core::movement::CharacterSettings;
use loam_core::navigation::{Agent, Crowd, DEFAULT_AGENT, Order, SavedAgent, Target, Targets, Tuning};
use loam_core::save::Part;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{CROWDS, LoamSteering, to_order};
use crate::nodes::movement::Tick;
use crate::persistence;
use crate::support::convert::{ToCore, ToEngine, node_of, to_place};
use crate::support::report::{assign, or_report};
use crate::support::{InstanceBatch, Pose, World};

const CLASS: &str = "LoamCrowd3D";

/// Thousands of walkers that are not nodes, drawn by one MultiMesh.
///
/// Agents stand on the ground, find their way round walls, and keep clear of each other and of characters. Their
/// positions are global, and are those of their feet. Godot's physics does not see them: use `intersect_ray()` and
/// `get_agents_in_radius()`.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamCrowd3D {
    /// Of each agent's capsule, in metres.
    #[export(range = (0.1, 4.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = DEFAULT_AGENT.radius)]
    agent_radius: f32,
    /// Of each agent's capsule, in metres. It is never less than twice the radius.
    #[export(range = (0.2, 8.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = DEFAULT_AGENT.height)]
    agent_height: f32,
    /// The agents' top speed, in metres a second.
    #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m/s"))]
    #[var(set)]
    #[init(val = Tuning::default().max_speed)]
    max_speed: f32,
    /// The rest of how they steer. Without one they steer as a new `LoamSteering` does.
    #[export]
    steering: Option<Gd<LoamSteering>>,
    /// Whether they speed up, slow and stop with `LoamClock.rate()`.
    #[export]
    #[init(val = true)]
    follow_clock: bool,
    /// Drawn for each agent, standing on its lowest point and facing -Z. Without one they are capsules.
    #[export_group(name = "Drawing")]
    #[export]
    #[var(set)]
    mesh: Option<Gd<Mesh>>,
    /// Replaces the mesh's materials. In a shader, `INSTANCE_CUSTOM.x` is the agent's speed and `.y` is its id.
    #[export]
    material: Option<Gd<Material>>,
    /// Agents stop a character that does not steer if its mask has one of these layers.
    #[export_group(name = "Collision", prefix = "collision_")]
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    collision_layer: u32,
    /// The layers that agents walk on and round.
    #[export(flags_3d_physics)]
    #[init(val = CharacterSettings::default().mask)]
    collision_mask: u32,

    crowd: Crowd,
    /// The nodes that any agent has been told to steer by.
    targets: FxHashSet<u64>,
    batch: Option<InstanceBatch>,
    world: Option<World>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for LoamCrowd3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_WORLD => {
                self.world = World::of(&self.base());
                self.world
                    .iter()
                    .for_each(|world| CROWDS.with(|crowds| crowds.add(self.to_gd(), world.clone())));
            }
            Node3DNotification::EXIT_WORLD => {
                CROWDS.with(|crowds| crowds.remove(self.base().instance_id()));
                (self.batch, self.world) = (None, None);
            }
            _ => {}
        }
    }
}

#[godot_api]
impl LoamCrowd3D {
    /// These agents have just arrived. Each is named once for each goal that it is given.
    #[signal]
    fn agents_arrived(ids: PackedInt64Array);
    /// A shot from a `LoamProjectiles3D` has ended on this agent.
    #[signal]
    fn agent_hit(id: i64, damage: f64);

    /// Adds an agent that stands at `position`, and gives its id, or -1 if it is refused. Ids count from 0, and are
    /// never used again.
    #[func]
    fn add_agent(&mut self, position: Vector3) -> i64 {
        self.add_agents([position].into()).get(0).unwrap_or(-1)
    }

    /// Adds an agent at each position, and gives their ids. If one is refused, none is added.
    #[func]
    fn add_agents(&mut self, positions: PackedVector3Array) -> PackedInt64Array {
        let ids = places(&positions).and_then(|feet| self.crowd.add(&feet).map_err(|full| full.to_string()));
        or_report(CLASS, ids).unwrap_or_default().collect()
    }

    /// Removes an agent. The last agent takes its place in the arrays that the crowd gives.
    #[func]
    fn remove_agent(&mut self, id: i64) {
        or_report(CLASS, self.crowd.remove(id).ok_or_else(|| no_agent(id)));
    }

    /// Removes every agent.
    #[func]
    fn clear(&mut self) {
        self.crowd.clear();
    }

    /// Sends an agent to arrive at a position.
    #[func]
    fn set_agent_goal(&mut self, id: i64, position: Vector3) {
        self.set_agent_goals([id].into(), [position].into());
    }

    /// Sends each of these agents to arrive at the position with the same index.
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

    /// Gives these agents one of `LoamSteering`'s behaviours, with its target.
    #[func]
    fn steer_agents(&mut self, ids: PackedInt64Array, behavior: i32, target: Variant) {
        let Some(order) =
            or_report(CLASS, to_order(behavior, &target, self.base().instance_id(), Vec3::ZERO))
        else {
            return;
        };
        self.targets.extend(order.tracked());
        let stays_put = matches!(order, Order::Wander(_)) && target.is_nil();
        self.give(&ids, |_, agent| {
            if stays_put { Order::Wander(Target::Point(agent.body.feet)) } else { order.clone() }
        });
    }

    /// Whether there is an agent with this id.
    #[func]
    fn has_agent(&self, id: i64) -> bool {
        self.crowd.agent(id).is_some()
    }

    /// How many agents there are.
    #[func]
    fn get_agent_count(&self) -> i64 {
        self.crowd.ids().len() as i64
    }

    /// Where an agent's feet are.
    #[func]
    fn get_agent_position(&self, id: i64) -> Vector3 {
        or_report(CLASS, self.crowd.agent(id).ok_or_else(|| no_agent(id)))
            .map_or(Vector3::ZERO, |agent| agent.body.feet.to_engine())
    }

    /// Every agent's id, in the order of `get_positions()`.
    #[func]
    fn get_agent_ids(&self) -> PackedInt64Array {
        self.crowd.ids().into()
    }

    /// Where every agent's feet are. They are in the order of adding while none has been removed.
    #[func]
    fn get_positions(&self) -> PackedVector3Array {
        self.crowd.agents().iter().map(|agent| agent.body.feet).collect::<Vec<_>>().to_engine()
    }

    /// Every agent's velocity on the last tick, in the order of `get_positions()`.
    #[func]
    fn get_velocities(&self) -> PackedVector3Array {
        self.crowd
            .agents()
            .iter()
            .map(|agent| agent.velocity * self.crowd.params.rate)
            .collect::<Vec<_>>()
            .to_engine()
    }

    /// The ids of the agents whose feet are within `radius` of `center`.
    #[func]
    fn get_agents_in_radius(&self, center: Vector3, radius: f32) -> PackedInt64Array {
        self.crowd.within(center.to_core(), radius).collect()
    }

    /// The first agent that a line meets, as a dictionary with its `id`, and the `position` and `normal` of the hit. It
    /// is empty if the line meets none. Walls do not stop the line, and an agent that it starts in is not met.
    #[func]
    fn intersect_ray(&self, from: Vector3, to: Vector3) -> VarDictionary {
        let hit = self.crowd.intersect_ray(from.to_core(), to.to_core());
        hit.map(|hit| vdict! { "id" => hit.id, "position" => hit.point.to_engine(), "normal" => hit.normal.to_engine() })
            .unwrap_or_default()
    }

    /// For teleport arcs: the crowds in a node's world that are on a layer of `mask`.
    #[func]
    fn _around(node: Gd<Node3D>, mask: u32) -> Array<Gd<Self>> {
        let on_mask = |crowd: &Gd<Self>| (crowd.bind().collision_layer & mask != 0).then(|| crowd.clone());
        World::of(&node).into_iter().flat_map(|world| CROWDS.with(|all| all.read(&world, on_mask))).collect()
    }

    #[func]
    fn set_agent_radius(&mut self, metres: f32) {
        assign("LoamCrowd3D.agent_radius", &mut self.agent_radius, metres, 0.02..=16.0);
        self.resize();
    }

    #[func]
    fn set_agent_height(&mut self, metres: f32) {
        assign("LoamCrowd3D.agent_height", &mut self.agent_height, metres, 0.04..=100.0);
        self.resize();
    }

    #[func]
    fn set_max_speed(&mut self, speed: f32) {
        assign("LoamCrowd3D.max_speed", &mut self.max_speed, speed, 0.0..=Tuning::MAX_SPEED);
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
        for (index, &id) in ids.as_slice().iter().enumerate() {
            self.crowd.agent_mut(id).into_iter().for_each(|agent| agent.steering.give(order(index, agent)));
        }
    }

    fn resize(&mut self) {
        self.crowd.params.body.shape =
            Capsule { radius: self.agent_radius, height: self.agent_height }.into();
        self.batch = None;
    }

    pub fn save(&self) -> Part {
        let (node, mut paths) = (self.to_gd().upcast(), FxHashMap::default());
        self.crowd.save(|key| {
            paths.entry(key).or_insert_with(|| persistence::path_between(&node, &node_of(key)?)).clone()
        })
    }

    pub fn restore(&mut self, agents: &[SavedAgent], issued: i64) {
        let node = self.to_gd().upcast();
        self.crowd
            .restore(agents, issued, |path| Some(persistence::follow(&node, path)?.instance_id().to_core()));
        self.targets =
            self.crowd.agents().iter().filter_map(|agent| agent.steering.order().tracked()).collect();
    }

    pub fn core(&self) -> &Crowd {
        &self.crowd
    }

    /// `None` if it has no agent on these layers.
    pub fn targets_on(&self, mask: u32) -> Option<Targets> {
        (self.collision_layer & mask != 0 && !self.crowd.ids().is_empty()).then(|| self.crowd.targets())
    }

    /// An earlier hit of the same tick may have had the agent removed.
    pub fn report_hit(mut this: Gd<Self>, id: i64, damage: f64) {
        if this.bind().has_agent(id) {
            this.emit_signal("agent_hit", vslice![id, damage]);
        }
    }

    pub fn crowd_on(&mut self, mask: u32) -> Option<&mut Crowd> {
        (self.collision_layer & mask != 0).then_some(&mut self.crowd)
    }

    pub fn crowd_in(&mut self, world: &World) -> Option<&mut Crowd> {
        (self.world.as_ref() == Some(world)).then_some(&mut self.crowd)
    }

    pub fn read(&mut self, tick: &mut Tick) {
        let is_active = self.base().can_process();
        let id = self.steering.as_ref().map_or(self.base().instance_id(), Gd::instance_id);
        let tuning = self.steering.as_mut().map(LoamSteering::tuning).unwrap_or_default();
        let params = &mut self.crowd.params;
        (params.tuning, params.flock) = (Some(Tuning { max_speed: self.max_speed, ..tuning }), id.to_core());
        (params.layer, params.body.mask, params.body.gravity) =
            (self.collision_layer, self.collision_mask, tick.gravity);
        params.rate = f32::from(is_active) * if self.follow_clock { tick.rate } else { 1.0 };
        self.targets.retain(|&key| node_of::<Node3D>(key).is_some());
        tick.targets.extend(&self.targets);
        tick.regions.extend_by_turns(self.crowd.agents().iter().map(|agent| agent.body.feet));
    }

    pub fn announce(mut this: Gd<Self>) {
        let ids: PackedInt64Array = this.bind_mut().crowd.take_arrivals().collect();
        if !ids.is_empty() {
            this.signals().agents_arrived().emit(&ids);
        }
    }

    pub fn draw(&mut self) {
        let node = self.to_gd();
        let is_sample = self.crowd.ids().is_empty();
        let is_shown = node.is_visible_in_tree() && (!is_sample || Engine::singleton().is_editor_hint());
        let Some(world) = self.world.as_ref().filter(|_| is_shown) else { return self.batch = None };
        let batch = self.batch.get_or_insert_with(|| {
            let shape = &self.crowd.params.body.shape;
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
        let is_gliding = node.is_physics_interpolated_and_enabled() && node.can_process();
        let share =
            if is_gliding { Engine::singleton().get_physics_interpolation_fraction() as f32 } else { 1.0 };
        let poses = self.crowd.poses(share).zip(self.crowd.agents()).zip(self.crowd.ids());
        let poses = poses.map(|(((feet, heading), agent), &id)| Pose {
            feet,
            heading,
            size: 1.0,
            custom: Vec2::new(agent.velocity.length(), id as f32),
        });
        batch.show(self.crowd.ids().len(), poses, material);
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
