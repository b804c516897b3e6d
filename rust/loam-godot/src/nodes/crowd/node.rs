use glam::Vec3;
use godot::classes::notify::Node3DNotification;
use godot::classes::{Area3D, Engine, Material, Mesh};
use godot::prelude::*;
use loam_core::collision::Capsule;

use loam_core::gameplay::crowd::CrowdBody;
use loam_core::movement::CharacterSettings;
use loam_core::navigation::{Agent, Crowd, DEFAULT_AGENT, Order, Target, Tuning};

use loam_core::sim::Part;

use super::CLASS;
use super::figures::Figures;
use super::near_nodes::NearNodes;
use crate::nodes::collision::ActiveRegions;
use crate::nodes::navigation::{LoamSteering, to_order};
use crate::support::convert::{ToCore, ToEngine, packed, to_place};
use crate::support::report::{or_report, setters};
use crate::support::state::{Stateful, restore_component};
use crate::support::{Component, InstanceBatch, NodeList, World, runtime};

/// A crowd of thousands of walking agents. They are not nodes. Give it a rigged `scene`, and it draws them all animated, in a few
/// draw calls.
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
    pub(super) agent_radius: f32,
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
    /// The health of a new agent. One that loses it all dies, and is removed. At 0, agents have none and cannot die.
    #[export_group(name = "Combat")]
    #[export(range = (0.0, 1000.0, 1.0, or_greater))]
    #[var(set)]
    max_health: f64,
    /// The team of each agent that has not been given its own, as for `LoamTeam`. 0 is no team.
    #[export(range = (0.0, 16.0, 1.0, or_greater))]
    #[var(set)]
    team: u32,
    /// A rigged model, such as an imported glTF file, that is drawn and animated for each agent. Its origin is at its feet.
    #[export_group(name = "Drawing")]
    #[export]
    #[var(set)]
    scene: Option<Gd<PackedScene>>,
    /// With no `scene`, the mesh drawn for each agent, standing on its lowest point and facing -Z. If empty, agents are capsules.
    #[export]
    #[var(set)]
    pub(super) mesh: Option<Gd<Mesh>>,
    /// Replaces the materials. For a `mesh`, a shader's `INSTANCE_CUSTOM.x` is the agent's speed and `.y` is its id. For a `scene`,
    /// a shader must include `crowd.gdshaderinc`.
    #[export]
    #[var(set)]
    pub(super) material: Option<Gd<Material>>,
    /// The animation for standing. If empty, one with "idle" in its name is used.
    #[export_group(name = "Animation")]
    #[export]
    #[var(set)]
    idle_animation: StringName,
    /// The animation for walking, which is played at the rate that fits each agent's speed. If empty, one with "walk" in its name.
    #[export]
    #[var(set)]
    walk_animation: StringName,
    /// The same for running. If empty, one with "run" in its name.
    #[export]
    #[var(set)]
    run_animation: StringName,
    /// The animation of an agent that has died. If empty, one with "death" in its name. With none, the dead vanish at once.
    #[export]
    #[var(set)]
    death_animation: StringName,
    /// How long the dead lie before they sink into the ground, in seconds.
    #[export(range = (0.0, 60.0, 0.1, or_greater, suffix = "s"))]
    #[var(set)]
    pub(super) corpse_time: f32,
    /// A scene that stands in for each agent that is near a node of the `player` group. A `LoamCharacter3D` at its root carries on
    /// with the agent's behaviour, and a `LoamHealth` under that has its health.
    #[export_group(name = "Near Nodes")]
    #[export]
    #[var(set)]
    pub(super) near_scene: Option<Gd<PackedScene>>,
    /// How near to a player an agent gets a node, in metres.
    #[export(range = (1.0, 50.0, 0.5, or_greater, suffix = "m"))]
    #[var(set)]
    pub(super) near_distance: f32,
    /// The most nodes at once.
    #[export(range = (0.0, 128.0, 1.0, or_greater))]
    #[var(set)]
    pub(super) max_near_nodes: u32,
    /// The agents' physics layers. Agents block a character that does not steer if its mask includes one of these.
    #[export_group(name = "Collision", prefix = "collision_")]
    #[export(flags_3d_physics)]
    #[var(set)]
    collision_layer: u32,
    /// The physics layers that agents walk on and find paths around.
    #[export(flags_3d_physics)]
    #[var(set)]
    collision_mask: u32,

    pub(super) component: Component<CrowdBody>,
    pub(super) near_nodes: NearNodes,
    pub(super) batch: Option<InstanceBatch>,
    /// `None` until the scene has been read. A scene that is refused leaves the mesh to be drawn.
    pub(super) figures: Option<Option<Figures>>,
    pub(super) world: Option<World>,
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
            max_health: 0.0,
            team: 0,
            scene: None,
            idle_animation: StringName::default(),
            walk_animation: StringName::default(),
            run_animation: StringName::default(),
            death_animation: StringName::default(),
            corpse_time: 5.0,
            near_scene: None,
            near_distance: 8.0,
            max_near_nodes: 16,
            near_nodes: NearNodes::default(),
            figures: None,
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
            self.hide();
            self.world = world;
        }
    }
}

impl Stateful for LoamCrowd3D {
    fn restore(mut this: Gd<Self>, part: &Part, _is_placed: bool) -> Option<()> {
        matches!(part, Part::Crowd(_)).then(|| this.bind_mut().forget_agents())?;
        restore_component(this.upcast(), part)
    }
}

setters! {
    LoamCrowd3D,
    set_agent_radius(agent_radius: f32, 0.02..=16.0),
    set_agent_height(agent_height: f32, 0.04..=100.0),
    set_max_speed(max_speed: f32, 0.0..=Tuning::MAX_SPEED),
    set_follow_clock(follow_clock: bool),
    set_max_health(max_health: f64, 0.0..=1.0e12),
    set_team(team: u32, 0..=u16::MAX.into()),
    set_corpse_time(corpse_time: f32, 0.0..=f32::INFINITY),
    set_near_distance(near_distance: f32, 0.0..=1000.0),
    set_max_near_nodes(max_near_nodes: u32, 0..=4096),
    set_collision_layer(collision_layer: u32),
    set_collision_mask(collision_mask: u32);

    /// Emitted with the agents that have just arrived. An agent is listed once for each goal that it is given.
    #[signal]
    fn agents_arrived(ids: PackedInt64Array);
    /// Emitted with the agents for which no route has just been found. They go as near as they can.
    #[signal]
    fn agent_goals_unreachable(ids: PackedInt64Array);
    /// Emitted when an agent starts on a drop, a door or a `LoamPathLink3D`. See `LoamCharacter3D.link_entered`.
    #[signal]
    fn agent_link_entered(id: i64, kind: i32, from: Vector3, to: Vector3, node: Option<Gd<Node3D>>);
    /// Emitted when it has crossed that, or has given up.
    #[signal]
    fn agent_link_exited(id: i64, kind: i32, from: Vector3, to: Vector3, node: Option<Gd<Node3D>>);
    /// Emitted when a projectile, an explosion, a hitbox or a trap hurts an agent. Its health has already fallen.
    #[signal]
    fn agent_hit(id: i64, damage: f64);
    /// Emitted when an agent has died and been removed. `position` is where its feet were.
    #[signal]
    fn agent_died(id: i64, position: Vector3);
    /// Emitted when an agent enters an `Area3D` that is monitoring, and whose mask includes the crowd's layer.
    #[signal]
    fn agent_entered_area(id: i64, area: Option<Gd<Area3D>>);
    /// Emitted when it leaves that. `area` is null if it has been freed.
    #[signal]
    fn agent_exited_area(id: i64, area: Option<Gd<Area3D>>);
    /// Emitted when an instance of `near_scene` has taken an agent's place.
    #[signal]
    fn agent_node_added(id: i64, node: Gd<Node3D>);
    /// Emitted when the agent has taken over again, just before the node is freed.
    #[signal]
    fn agent_node_removed(id: i64, node: Gd<Node3D>);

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
        self.near_nodes.free(|it| it == id);
    }

    /// Removes every agent.
    #[func]
    fn clear(&mut self) {
        self.crowd(Crowd::clear);
        self.forget_agents();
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

    #[func]
    fn set_scene(&mut self, scene: Option<Gd<PackedScene>>) {
        (self.scene, self.figures) = (scene, None);
    }

    #[func]
    fn set_material(&mut self, material: Option<Gd<Material>>) {
        (self.material, self.figures) = (material, None);
    }

    #[func]
    fn set_idle_animation(&mut self, name: StringName) {
        (self.idle_animation, self.figures) = (name, None);
    }

    #[func]
    fn set_walk_animation(&mut self, name: StringName) {
        (self.walk_animation, self.figures) = (name, None);
    }

    #[func]
    fn set_run_animation(&mut self, name: StringName) {
        (self.run_animation, self.figures) = (name, None);
    }

    #[func]
    fn set_death_animation(&mut self, name: StringName) {
        (self.death_animation, self.figures) = (name, None);
    }

    #[func]
    fn set_near_scene(&mut self, near_scene: Option<Gd<PackedScene>>) {
        (self.near_scene, self.near_nodes.is_refused) = (near_scene, false);
    }
}

pub(super) fn no_agent(id: i64) -> String {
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
            let order = self.crowd(|it| Some(order(index, it.agent(id)?)));
            order.and_then(|order| {
                runtime::simulation(|sim| sim.steer_agent((self.component.entity(), id), order))
            });
        }
    }

    fn forget_agents(&mut self) {
        self.near_nodes.free(|_| true);
        self.figures.iter_mut().flatten().for_each(Figures::forget_agents);
    }

    pub(super) fn hide(&mut self) {
        self.batch = None;
        self.figures.iter_mut().flatten().for_each(Figures::hide);
    }

    pub(super) fn figures(&mut self) -> Option<&mut Figures> {
        let names = [&self.idle_animation, &self.walk_animation, &self.run_animation, &self.death_animation];
        let read = || or_report(CLASS, Figures::new(self.scene.as_ref()?, self.material.as_ref(), names));
        self.figures.get_or_insert_with(read).as_mut()
    }

    fn crowd<R>(&self, work: impl FnOnce(&mut Crowd) -> R) -> R {
        self.component.with(|it| work(&mut it.crowd))
    }

    fn changed(&mut self) {
        let shape = Capsule { radius: self.agent_radius, height: self.agent_height };
        let is_resized =
            self.component.with(|CrowdBody { crowd, ignores_clock, max_health, team, .. }| {
                (crowd.params.layer, crowd.params.body.mask, *ignores_clock) =
                    (self.collision_layer, self.collision_mask, !self.follow_clock);
                (*max_health, *team) = (self.max_health, self.team as u16);
                let size =
                    |crowd: &Crowd| (crowd.params.body.shape.girth(), crowd.params.body.shape.height());
                let old = size(crowd);
                crowd.set_shape(shape);
                old != size(crowd)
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
}
