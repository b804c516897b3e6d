//! Bodies that no node shows the simulation: soft bodies, and those made in the physics server.
//!
//! Godot cannot list them, so one query asks a space for anything but the bodies that Loam knows. The static and kinematic ones
//! are then copied into the collision world. While there is any other, the simulation's queries also go to Godot's physics.

use glam::{Affine3A, Vec3};
use godot::classes::physics_server_3d::BodyMode;
use godot::classes::{CollisionObject3D, PhysicsServer3D};
use godot::classes::{PhysicsRayQueryParameters3D, PhysicsShapeQueryParameters3D, Shape3D};
use godot::prelude::*;
use loam_core::base::{EntityId, SpaceId};
use loam_core::collision::{Hit, Kinds, QueryFilter};
use loam_core::sim::Area;
use rustc_hash::FxHashSet;

use crate::support::convert::node_of;
use crate::support::convert::{ToCore, ToEngine};
use crate::support::shapes::query_ball;
use crate::support::{Space, World, body_state, can_read_bodies, ptrcall, runtime};

/// How far from the origin they are looked for, in metres.
const RANGE: f32 = 50_000.0;

/// The most that one ray passes through.
const MAX_PASSES: usize = 32;

/// The most bodies of grid maps and CSG trees that are remembered. Nothing says when one of those goes.
const MAX_FOUND: usize = 16_384;

/// The most queries in one search of a space. What they have not reached counts as another body until the next.
const MAX_ROUNDS: usize = 64;

/// A static or kinematic body that was made in the physics server. Its entity is the object attached to it, or 0.
pub struct ServerBody {
    pub rid: Rid,
    pub entity: EntityId,
    pub world: World,
    pub _known: KnownBody,
}

struct OtherBodies {
    known: FxHashSet<Rid>,
    /// Those that a query found to belong to a node that Loam knows.
    found: Vec<Rid>,
    /// Those that stay Godot's, each with its entity if it is soft.
    others: Vec<(SpaceId, Rid, Option<EntityId>)>,
    /// Whether the queries lack some of those three.
    is_stale: bool,
    spaces: Vec<SpaceId>,
    queries: Option<Queries>,
}

/// Each leaves out what is known.
struct Queries {
    search: Gd<PhysicsShapeQueryParameters3D>,
    ray: Gd<PhysicsRayQueryParameters3D>,
    excluded: Array<Rid>,
}

impl Default for OtherBodies {
    fn default() -> Self {
        Self {
            known: FxHashSet::default(),
            found: Vec::new(),
            others: Vec::new(),
            is_stale: true,
            spaces: Vec::new(),
            queries: None,
        }
    }
}

/// Marks a body that the collision world holds too, for as long as this lives.
pub struct KnownBody(Rid);

impl KnownBody {
    pub fn new(body: Rid) -> Self {
        runtime::with(|it: &mut OtherBodies| it.is_stale |= it.known.insert(body));
        Self(body)
    }
}

impl Drop for KnownBody {
    fn drop(&mut self) {
        runtime::with(|it: &mut OtherBodies| it.is_stale |= it.known.remove(&self.0));
    }
}

impl OtherBodies {
    fn queries(&mut self) -> &mut Queries {
        let queries = self.queries.get_or_insert_with(|| {
            let (mut search, ball) = (PhysicsShapeQueryParameters3D::new_gd(), query_ball(RANGE));
            search.set_shape(&ball);
            Queries { search, ray: PhysicsRayQueryParameters3D::new_gd(), excluded: Array::new() }
        });
        if std::mem::take(&mut self.is_stale) {
            queries.excluded = self.known.iter().chain(&self.found).copied().collect();
            let mut skipped = queries.excluded.duplicate_shallow();
            skipped.extend(self.others.iter().map(|(_, rid, _)| *rid));
            queries.search.set_exclude(&skipped);
        }
        queries
    }

    /// Adds each new body that can be copied to `fixed`. Returns whether the space has any other.
    fn search(&mut self, world: &World, fixed: &mut Vec<(Rid, EntityId, World)>) -> bool {
        let Some(mut space) = Space::of(world.space()) else { return false };
        if self.found.len().max(self.others.len()) >= MAX_FOUND {
            (self.found, self.others, self.is_stale) = (Vec::new(), Vec::new(), true);
        }
        let is_done = (0..MAX_ROUNDS).any(|_| {
            let hits = space.state().intersect_shape_ex(&self.queries().search).max_results(32).done();
            let mut bodies: Vec<(Rid, EntityId)> =
                hits.iter_shared().map(|hit| (hit.at("rid").to(), entity_of(&hit))).collect();
            bodies.sort_unstable();
            bodies.dedup();
            for &(rid, entity) in &bodies {
                self.is_stale = true;
                let object = node_of::<Object>(entity);
                if object.as_ref().is_some_and(|it| it.is_class("SoftBody3D")) {
                    self.others.push((world.id(), rid, Some(entity)));
                } else if object.is_some_and(|it| is_copied(it, rid)) {
                    self.found.push(rid);
                } else if body_state(rid).is_some()
                    && [BodyMode::STATIC, BodyMode::KINEMATIC]
                        .contains(&PhysicsServer3D::singleton().body_get_mode(rid))
                {
                    self.known.insert(rid);
                    fixed.push((rid, entity, world.clone()));
                } else {
                    self.others.push((world.id(), rid, None));
                }
            }
            bodies.is_empty()
        });
        while let Some(index) = self.others.iter().rposition(|(space, ..)| *space == world.id()) {
            let (_, rid, soft) = self.others[index];
            if soft.map_or_else(|| body_state(rid).is_some(), |node| ptrcall::transform(node).is_some()) {
                return true;
            }
            self.others.remove(index);
            self.is_stale = true;
        }
        !is_done
    }
}

/// Whether a body is a node's, and so reaches the collision world through that node.
fn is_copied(object: Gd<Object>, rid: Rid) -> bool {
    match object.try_cast::<CollisionObject3D>() {
        Ok(body) => body.get_rid() == rid,
        Err(it) => it.is_class("GridMap") || it.is_class("CSGShape3D") || it.get_class().begins_with("Loam"),
    }
}

fn entity_of(hit: &VarDictionary) -> EntityId {
    hit.at("collider_id").to::<i64>() as EntityId
}

/// Call it once the collision worlds are up to date. Returns the bodies that are new, and can be copied.
pub fn find_other_bodies() -> Vec<ServerBody> {
    let (worlds, mut fixed) = (World::all(), Vec::new());
    runtime::with(|it: &mut OtherBodies| {
        if can_read_bodies() {
            it.spaces = worlds.iter().filter(|world| it.search(world, &mut fixed)).map(World::id).collect();
        }
        if !it.spaces.is_empty() {
            let Queries { ray, excluded, .. } = it.queries();
            ray.set_exclude(excluded);
        }
    });
    fixed
        .into_iter()
        .map(|(rid, entity, world)| ServerBody { rid, entity, world, _known: KnownBody(rid) })
        .collect()
}

pub fn are_in(space: SpaceId) -> bool {
    runtime::read(|it: &OtherBodies| it.spaces.contains(&space))
}

pub fn cast_ray(space: SpaceId, [mut from, to]: [Vec3; 2], filter: QueryFilter) -> Option<Hit> {
    let mut space = Space::of(Rid::new(space)).filter(|_| filter.kinds.contains(Kinds::STATIC))?;
    let (mut ray, start) = (runtime::with(|it: &mut OtherBodies| it.queries().ray.clone()), from);
    ray.set_collision_mask(filter.mask);
    ray.set_hit_from_inside(filter.from_inside);
    ray.set_to(to.to_engine());
    for _ in 0..MAX_PASSES {
        ray.set_from(from.to_engine());
        let hit = (from != to).then(|| space.state().intersect_ray(&ray)).filter(|hit| !hit.is_empty())?;
        let ([point, normal], entity) =
            (["position", "normal"].map(|key| hit.at(key).to::<Vector3>().to_core()), entity_of(&hit));
        if filter.accepts(entity) {
            let normal = normal.normalize_or((start - to).normalize());
            return Some(Hit { entity, agent: None, point, normal, distance: start.distance(point) });
        }
        from = point.move_towards(to, 0.01);
        ray.set_hit_from_inside(false);
    }
    None
}

pub fn overlap(area: &Area, shape: &Gd<Shape3D>, transform: Affine3A, margin: f32) -> Option<Vec<EntityId>> {
    let mut query = PhysicsShapeQueryParameters3D::new_gd();
    query.set_shape(shape);
    query.set_transform(transform.to_engine());
    query.set_margin(margin);
    query.set_collision_mask(area.mask);
    let hits = Space::of(Rid::new(area.space))?.state().intersect_shape_ex(&query).max_results(256).done();
    let is_other =
        |hit: &VarDictionary| !runtime::read(|it: &OtherBodies| it.known.contains(&hit.at("rid").to()));
    Some(hits.iter_shared().filter(is_other).map(|hit| entity_of(&hit)).collect())
}
