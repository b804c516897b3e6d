//! Bodies that no node shows the simulation: soft bodies, and those made in the physics server.
//!
//! Godot cannot list them. So one query asks a space for anything but the bodies that Loam knows, and while there is any, the
//! simulation's queries also go to Godot's physics.

use glam::{Affine3A, Vec3};
use godot::classes::{PhysicsRayQueryParameters3D, PhysicsShapeQueryParameters3D, Shape3D, SphereShape3D};
use godot::prelude::*;
use loam_core::base::{EntityId, SpaceId};
use loam_core::collision::{Hit, Kinds, QueryFilter};
use loam_core::sim::Area;
use rustc_hash::FxHashSet;

use crate::support::convert::{ToCore, ToEngine};
use crate::support::{Space, World, runtime};

/// How far from the origin they are looked for, in metres.
const RANGE: f32 = 50_000.0;

/// The most that one ray passes through.
const MAX_PASSES: usize = 32;

/// The most bodies of grid maps and CSG trees that are remembered. Nothing says when one of those goes.
const MAX_FOUND: usize = 16_384;

struct OtherBodies {
    known: FxHashSet<Rid>,
    /// Those that a query found to belong to a node that Loam knows.
    found: Vec<Rid>,
    /// Whether the queries lack some of either.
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
        runtime::with(|it: &mut OtherBodies| it.known.remove(&self.0));
    }
}

impl OtherBodies {
    fn queries(&mut self) -> &mut Queries {
        let queries = self.queries.get_or_insert_with(|| {
            let (mut search, mut ball) = (PhysicsShapeQueryParameters3D::new_gd(), SphereShape3D::new_gd());
            ball.set_radius(RANGE);
            search.set_shape(&ball);
            Queries { search, ray: PhysicsRayQueryParameters3D::new_gd(), excluded: Array::new() }
        });
        if std::mem::take(&mut self.is_stale) {
            queries.excluded = self.known.iter().chain(&self.found).copied().collect();
            queries.search.set_exclude(&queries.excluded);
        }
        queries
    }

    fn search(&mut self, world: &World) -> Option<()> {
        let mut space = Space::of(world.space())?;
        loop {
            let search = &self.queries().search;
            let hit = space.state().intersect_shape_ex(search).max_results(1).done().get(0)?;
            if !world.collision(|it| it.has_entity(entity_of(&hit))) {
                return Some(());
            }
            if self.found.len() == MAX_FOUND {
                self.found.clear();
                return Some(());
            }
            self.found.push(hit.at("rid").to());
            self.is_stale = true;
        }
    }
}

fn entity_of(hit: &VarDictionary) -> EntityId {
    hit.at("collider_id").to::<i64>() as EntityId
}

/// Call it once the collision worlds are up to date.
pub fn find_other_bodies() {
    let worlds = World::all();
    runtime::with(|it: &mut OtherBodies| {
        it.spaces = worlds.iter().filter(|world| it.search(world).is_some()).map(World::id).collect();
        if !it.spaces.is_empty() {
            let Queries { ray, excluded, .. } = it.queries();
            ray.set_exclude(excluded);
        }
    });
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
