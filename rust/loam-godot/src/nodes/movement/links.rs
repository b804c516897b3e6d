//! The link from each character's node to its component: what is read before the movement stage, and written after it.

use super::crouch::CrouchShapes;
use super::root_motion::RootMotion;
use super::{LoamMotionProfile, engine_moves};
use glam::Vec3;
use godot::classes::character_body_3d::MotionMode;
use godot::classes::{AnimationMixer, CharacterBody3D, Engine, RigidBody3D};
use godot::prelude::*;
use loam_core::base::{EntityId, Store};
use loam_core::gameplay::character::{CharacterBody, CharacterMotion};
use loam_core::movement::MotionProfile;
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
pub(super) struct Links {
    pub(super) all: Store<Link>,
    /// Those that have never been read.
    newcomers: Vec<EntityId>,
    /// Whether any has come since the last movement stage.
    pub(super) has_newcomers: bool,
    /// Once a script has moved a character on this tick: whether Godot is the default backend, and the seconds of a move.
    pub(super) scripted: Option<(bool, f32)>,
}

pub(super) struct Link {
    pub node: Gd<CharacterBody3D>,
    pub(super) shape_cache: CharacterShapeCache,
    has_strayed: bool,
    /// False in the editor.
    pub(super) is_in_play: bool,
    profile: Option<Gd<LoamMotionProfile>>,
    root_motion: Option<RootMotion>,
    crouch: Option<CrouchShapes>,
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
        let is_in_play = !Engine::singleton().is_editor_hint();
        if is_in_play {
            runtime::simulation(|sim| sim.set_character_space(entity, Some(world.id())));
            links.newcomers.push(entity);
            links.has_newcomers = true;
        }
        links.all.insert(
            entity,
            Link {
                node,
                shape_cache,
                has_strayed: false,
                is_in_play,
                profile: None,
                root_motion: None,
                crouch: None,
                _world: world,
                _known,
            },
        );
    });
}

/// For one that is in a world.
pub(super) fn configure(
    entity: EntityId,
    profile: Option<Gd<LoamMotionProfile>>,
    mixer: Option<Gd<AnimationMixer>>,
) {
    runtime::with(|links: &mut Links| {
        let link = links.all.get_mut(entity)?;
        (link.profile, link.root_motion) = (profile, mixer.map(RootMotion::new));
        Some(())
    });
}

pub(super) fn remove(entity: EntityId) -> Option<CharacterShapeCache> {
    runtime::simulation(|sim| sim.set_character_space(entity, None));
    Some(runtime::with(|links: &mut Links| links.all.remove(entity))?.shape_cache)
}

pub(super) fn with<R>(work: impl FnOnce(&mut Links, &mut Simulation) -> R) -> R {
    runtime::with(|links| runtime::simulation(|sim| work(links, sim)))
}

impl Links {
    pub(super) fn show(&mut self, sim: &mut Simulation, entity: EntityId) -> Option<()> {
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

/// Whether any character can move, though the tree may be paused.
pub fn is_any_active() -> bool {
    runtime::read(|links: &Links| links.all.ids().any(ptrcall::can_process))
}

pub fn has_characters() -> bool {
    runtime::read(|links: &Links| !links.all.is_empty())
}

pub fn take_newcomers() -> bool {
    runtime::with(|links: &mut Links| std::mem::take(&mut links.has_newcomers))
}

/// The next scripted move reads the scene again.
pub fn forget_scene() {
    runtime::with(|links: &mut Links| links.scripted = None);
}

pub(super) fn read_all(regions: &mut ActiveRegions, delta: f32) {
    let (is_godot, mut tunings) =
        (Backend::is_godot_by_default(), FxHashMap::<EntityId, Option<Tuning>>::default());
    with(|links, sim| {
        links.newcomers.clear();
        links.scripted = None;
        let mut profiles = FxHashMap::<InstanceId, MotionProfile>::default();
        for (entity, link) in links.all.iter_mut() {
            let Some(character) = sim.entities.characters.get_mut(entity) else { continue };
            if !character.has_slid() {
                link.read(entity, character);
            }
            if let Some(profile) = &link.profile {
                character.actor.profile = *profiles
                    .entry(profile.instance_id_unchecked())
                    .or_insert_with(|| profile.bind().to_core());
            }
            character.root_motion = link.root_motion.as_ref().and_then(|it| it.take(delta));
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
    /// Returns its velocity. A character sits the tick out if its transform is not finite.
    pub(super) fn read(&mut self, entity: EntityId, character: &mut CharacterBody) -> Option<Vector3> {
        let Some(node) = ptrcall::poll_character(entity).filter(|it| it.transform.is_finite()) else {
            character.forget_place();
            return None;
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
        character.observe_velocity(node.velocity.to_core());
        (character.is_active, character.layer) =
            (node.can_process, if cache.is_ghost() { 0 } else { node.layer });
        let Actor { params, agent, .. } = &mut character.actor;
        params.body.floating = node.motion_mode == i64::from(MotionMode::FLOATING.ord());
        (params.body.floor_max_angle, params.body.mask) = (node.floor_max_angle, node.mask);
        if agent.body.feet.abs().max_element() > PRECISE_RANGE
            && !std::mem::replace(&mut self.has_strayed, true)
        {
            godot_warn!(
                "LoamCharacter3D {}: it is more than {PRECISE_RANGE} m from the origin, where positions are too coarse for it to move smoothly.",
                self.node.get_path()
            );
        }
        Some(node.velocity)
    }

    pub(super) fn show_crouch(&mut self, Actor { standing, profile, .. }: &Actor) {
        if standing.is_some() != self.crouch.is_some() {
            self.crouch =
                standing.is_some().then(|| CrouchShapes::new(&self.node, profile.crouch_height_scale));
        }
    }
}

/// Pushes what each character ran into, and moves its node. A script that hears of one's move may free another.
pub(super) fn write_all(delta: f32) {
    let moves: Vec<_> = with(|links, sim| {
        let plan = |(entity, character): (EntityId, &CharacterBody)| {
            let Actor { params, outcome, is_moved_elsewhere, .. } = &character.actor;
            let scaled =
                outcome.collisions.iter().map(|it| SlideCollision { speed: it.speed * params.rate, ..*it });
            scaled.for_each(|collision| push(collision, character.push_force, delta));
            links.all.get_mut(entity).into_iter().for_each(|link| link.show_crouch(&character.actor));
            (entity, character.motion, *is_moved_elsewhere && params.rate > 0.0)
        };
        sim.entities.characters.iter().filter(|(_, it)| it.is_placed() && it.has_motion()).map(plan).collect()
    });
    for (entity, CharacterMotion { velocity, origin, turn }, is_for_godot) in moves {
        ptrcall::move_character(entity, velocity.to_engine(), origin.map(|it| it.to_engine()), turn);
        is_for_godot.then(|| engine_moves::move_and_slide(entity, delta));
    }
}

pub(super) fn push(collision: SlideCollision, force: f32, delta: f32) {
    let Some(mut body) = node_of::<RigidBody3D>(collision.owner) else { return };
    let impulse = collision.impulse(body.get_mass(), body.get_linear_velocity().to_core(), force, delta);
    if impulse != Vec3::ZERO {
        body.apply_central_impulse(impulse.to_engine());
    }
}
