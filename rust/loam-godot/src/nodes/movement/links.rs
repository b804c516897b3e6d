//! The link from each character's node to its component: what is read before the movement stage, and written after it.

use glam::Vec3;
use godot::classes::character_body_3d::MotionMode;
use godot::classes::{CharacterBody3D, Engine, RigidBody3D};
use godot::prelude::*;
use loam_core::base::{EntityId, Store};
use loam_core::gameplay::character::{CharacterBody, CharacterMotion};
use loam_core::movement::{PRECISE_RANGE, SlideCollision};
use loam_core::navigation::{Actor, Tuning};
use loam_core::sim::Simulation;
use rustc_hash::FxHashMap;

use super::backend::Backend;
use super::shape_cache::CharacterShapeCache;
use crate::nodes::collision::{ActiveRegions, collider_sync};
use crate::nodes::navigation::LoamSteering;
use crate::support::convert::{ToCore, ToEngine, node_of};
use crate::support::scene::KnownBody;
use crate::support::{World, ptrcall, runtime};

#[derive(Default)]
struct Links {
    all: Store<Link>,
    /// Those that have never been read.
    newcomers: Vec<EntityId>,
}

struct Link {
    node: Gd<CharacterBody3D>,
    shape_cache: CharacterShapeCache,
    has_strayed: bool,
    _world: World,
    _known: KnownBody,
}

pub(super) fn add(node: Gd<CharacterBody3D>, shape_cache: CharacterShapeCache) {
    let (Some(world), entity) = (World::of(&node), node.instance_id().to_core()) else { return };
    let _known = KnownBody::new(node.get_rid());
    if shape_cache.has_other_shapes() {
        collider_sync::add_character_shapes(entity);
    }
    runtime::with(|links: &mut Links| {
        if !Engine::singleton().is_editor_hint() {
            runtime::simulation(|sim| sim.set_character_space(entity, Some(world.id())));
            links.newcomers.push(entity);
        }
        links.all.insert(entity, Link { node, shape_cache, has_strayed: false, _world: world, _known });
    });
}

pub(super) fn remove(entity: EntityId) -> Option<CharacterShapeCache> {
    runtime::simulation(|sim| sim.set_character_space(entity, None));
    Some(runtime::with(|links: &mut Links| links.all.remove(entity))?.shape_cache)
}

fn with<R>(work: impl FnOnce(&mut Links, &mut Simulation) -> R) -> R {
    runtime::with(|links| runtime::simulation(|sim| work(links, sim)))
}

impl Links {
    fn show(&mut self, sim: &mut Simulation, entity: EntityId) -> Option<()> {
        self.all.get_mut(entity)?.read(entity, sim.entities.characters.get_mut(entity)?);
        sim.show_character(entity)
    }
}

/// Reads the characters that have just come, so that AI knows their sizes before their first move.
pub fn show_new_characters() {
    with(|links, sim| {
        std::mem::take(&mut links.newcomers).into_iter().for_each(|entity| _ = links.show(sim, entity))
    });
}

/// Reads them all, for a query between two movement stages.
pub fn show_characters() {
    with(|links, sim| {
        links.all.ids().collect::<Vec<_>>().into_iter().for_each(|entity| _ = links.show(sim, entity))
    });
}

/// From the origin of a character in a world. It is right before its first tick too.
pub fn offset_to_feet(entity: EntityId) -> Option<Vec3> {
    with(|links, sim| {
        links.show(sim, entity);
        Some(sim.entities.characters.get(entity)?.to_feet)
    })
}

pub(super) fn read_all(regions: &mut ActiveRegions) {
    let (is_godot, mut tunings) =
        (Backend::is_godot_by_default(), FxHashMap::<EntityId, Option<Tuning>>::default());
    with(|links, sim| {
        links.newcomers.clear();
        for (entity, link) in links.all.iter_mut() {
            let Some(character) = sim.entities.characters.get_mut(entity) else { continue };
            link.read(entity, character);
            let steering = character.actor.params.flock;
            let look_up = || node_of(steering).as_mut().map(LoamSteering::tuning);
            character.tuning =
                (steering != 0).then(|| *tunings.entry(steering).or_insert_with(look_up)).flatten();
            character.actor.is_moved_elsewhere = character.uses_host_controller.unwrap_or(is_godot);
            regions.extend(character.is_placed().then_some(character.actor.agent.body.feet));
        }
    });
}

impl Link {
    /// A character sits the tick out if its transform is not finite.
    fn read(&mut self, entity: EntityId, character: &mut CharacterBody) {
        let Some(node) = ptrcall::poll_character(entity).filter(|it| it.transform.is_finite()) else {
            return character.forget_place();
        };
        let (Transform3D { basis, origin }, cache) = (node.transform, &mut self.shape_cache);
        let is_reshaped = cache.shapes.refresh(entity);
        if let Some(shape) = cache.refresh(is_reshaped, basis) {
            character.reshape(shape, cache.to_feet);
        }
        if is_reshaped && cache.has_other_shapes() {
            collider_sync::add_character_shapes(entity);
        }
        character.observe(origin.to_core(), -basis.col_c().to_core());
        (character.is_active, character.layer) =
            (node.can_process, if cache.is_ghost() { 0 } else { node.layer });
        let Actor { params, agent, outcome, .. } = &mut character.actor;
        params.body.floating = node.motion_mode == i64::from(MotionMode::FLOATING.ord());
        (params.body.floor_max_angle, params.body.mask) = (node.floor_max_angle, node.mask);
        // The list is costly to get, and matters only to a body that has met something.
        if outcome.touched || !params.body.exceptions.is_empty() {
            let bodies = self.node.get_collision_exceptions().upcast_any_array();
            params.body.exceptions =
                bodies.iter_shared().filter_map(|body| Some(body.object_id()?.to_core())).collect();
        }
        if agent.body.feet.abs().max_element() > PRECISE_RANGE
            && !std::mem::replace(&mut self.has_strayed, true)
        {
            godot_warn!(
                "LoamCharacter3D {}: it is more than {PRECISE_RANGE} m from the origin, where positions are too coarse for it to move smoothly.",
                self.node.get_path()
            );
        }
    }
}

/// Pushes what each character ran into, and moves its node. A script that hears of one's move may free another.
pub(super) fn write_all(delta: f32) {
    let moves: Vec<_> = runtime::simulation(|sim| {
        let plan = |(entity, character): (EntityId, &CharacterBody)| {
            let Actor { params, outcome, is_moved_elsewhere, .. } = &character.actor;
            let scaled =
                outcome.collisions.iter().map(|it| SlideCollision { speed: it.speed * params.rate, ..*it });
            scaled.for_each(|collision| push(collision, character.push_force, delta));
            (entity, character.motion, *is_moved_elsewhere && params.rate > 0.0)
        };
        sim.entities.characters.iter().filter(|(_, it)| it.is_placed()).map(plan).collect()
    });
    for (entity, CharacterMotion { velocity, origin, turn }, is_for_godot) in moves {
        ptrcall::move_character(entity, velocity.to_engine(), origin.map(|it| it.to_engine()), turn);
        is_for_godot.then(|| move_and_slide(entity, delta));
    }
}

fn move_and_slide(entity: EntityId, delta: f32) -> Option<()> {
    let find = || node_of::<CharacterBody3D>(entity).filter(|node| node.is_inside_tree());
    let wanted = find()?.get_velocity().to_core();
    // Godot moves by the length of its own frame, which a step by hand need not have.
    let engine = Engine::singleton();
    let frame = if engine.is_in_physics_frame() {
        find()?.get_physics_process_delta_time()
    } else {
        find()?.get_process_delta_time()
    };
    let scale = Some(delta / frame as f32).filter(|it| it.is_normal())?;
    find()?.set_velocity((wanted * scale).to_engine());
    find()?.move_and_slide();
    let mut node = find()?;
    let velocity = node.get_velocity();
    node.set_velocity(velocity / scale);
    runtime::simulation(|sim| {
        let character = sim.entities.characters.get_mut(entity)?;
        for hit in
            (0..node.get_slide_collision_count()).filter_map(|index| node.clone().get_slide_collision(index))
        {
            let direction = -hit.get_normal().to_core().with_y(0.0).normalize_or_zero();
            push(
                SlideCollision { owner: hit.get_collider_id(), direction, speed: wanted.dot(direction) },
                character.push_force,
                delta,
            );
        }
        let feet = node.get_global_position().to_core() + character.to_feet;
        character.actor.agent.body.report_step(feet, node.is_on_floor(), node.is_on_ceiling());
        sim.show_character(entity)
    })
}

fn push(collision: SlideCollision, force: f32, delta: f32) {
    let Some(mut body) = node_of::<RigidBody3D>(collision.owner) else { return };
    let impulse = collision.impulse(body.get_mass(), body.get_linear_velocity().to_core(), force, delta);
    if impulse != Vec3::ZERO {
        body.apply_central_impulse(impulse.to_engine());
    }
}
