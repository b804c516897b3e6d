//! Explosions: what each reaches, what gives cover from it, and chain reactions.

use glam::{Affine3A, Vec3};

use super::{BodyKind, Command, Damage, Event, Request, Scene, Simulation};
use crate::base::{EntityId, SpaceId, Store};
use crate::collision::{Kinds, QueryFilter, Role, SharedSolid};
use crate::dynamics::{Blast, OrientedBox};
use crate::gameplay::combat::Explosive;
use crate::geometry::Solid;
use crate::movement::{Character, DEFAULT_MASS};

/// Cover nearer to the centre than this does not count, so that an explosive may lie on a floor or a wall. In metres.
const CLEARANCE: f32 = 0.05;

/// The share of an explosion that something felt, and its middle.
type Felt = (f32, Vec3);

/// One detonation.
#[derive(Clone, Copy, Debug)]
pub struct Explosion {
    pub blast: Blast,
    pub space: SpaceId,
    pub centre: Vec3,
    /// The body that carries the explosive, or else the explosive itself. It is spared.
    pub source: EntityId,
    shield_mask: u32,
}

impl Explosion {
    fn throw(&self, body: &mut Character, mass: f32, bounds: OrientedBox, share: f32) {
        body.knock_back(self.blast.throw(
            bounds.middle() - self.centre,
            (mass, body.momentum().iter().sum()),
            share,
        ));
    }
}

/// The nearest body at or above an entity.
fn carrier_of(scene: &dyn Scene, entity: EntityId) -> Option<EntityId> {
    std::iter::successors(Some(entity), |&it| scene.parent(it)).find(|&it| scene.kind(it).is_body())
}

impl Simulation {
    /// The share of an explosion that a box feels, after distance and cover. Nothing that can be thrown gives cover, and nor
    /// does the box's `owner`.
    pub fn exposure(
        &self,
        scene: &dyn Scene,
        explosion: &Explosion,
        bounds: OrientedBox,
        owner: Option<EntityId>,
    ) -> f32 {
        let Explosion { blast, space, centre, source, shield_mask } = *explosion;
        let (falloff, exceptions) =
            (blast.falloff(bounds.nearest(centre).distance(centre)), [source, owner.unwrap_or(source)]);
        let cover = QueryFilter {
            exceptions: &exceptions,
            ..QueryFilter::new(shield_mask, Kinds::LAND | Kinds::STATIC)
        };
        // Rays go towards the centre, since one that starts inside a wall meets nothing.
        let is_open = |&spot: &Vec3| {
            spot.distance(centre) <= CLEARANCE
                || self.cast_ray(scene, space, [spot, centre.move_towards(spot, CLEARANCE)], cover).is_none()
        };
        if falloff > 0.0 {
            falloff * bounds.spots().filter(is_open).count() as f32 / bounds.spots().len() as f32
        } else {
            0.0
        }
    }

    pub(super) fn burn_fuses(&mut self, scene: &dyn Scene, delta: f64) {
        let burnt = delta * self.clock.rate();
        for (explosive, Explosive { fuse, .. }) in self.entities.explosives.iter_mut() {
            if let Some(left) = fuse.as_mut().filter(|_| scene.active_transform(explosive).is_some()) {
                *left = (*left - burnt).max(0.0);
                self.events.extend((*left < 1e-6).then_some(Command::BurnOut { explosive }.into()));
            }
        }
    }

    /// An earlier explosion of the tick may have set it off or defused it.
    pub(super) fn burn_out(&mut self, explosive: EntityId) {
        if self.entities.explosives.get(explosive).and_then(|it| it.fuse).is_some_and(|left| left < 1e-6) {
            self.detonate(explosive);
        }
    }

    /// Each explosive goes off once in a chain reaction, after the one before.
    pub(super) fn detonate(&mut self, explosive: EntityId) {
        self.events.extend(self.chain.is_empty().then_some(Command::ContinueChain { index: 0 }.into()));
        self.chain.extend((!self.chain.contains(&explosive)).then_some(explosive));
    }

    pub(super) fn continue_chain(&mut self, scene: &dyn Scene, index: usize) {
        let Some(&explosive) = self.chain.get(index) else { return self.chain.clear() };
        if self.explode(scene, explosive).is_some() {
            self.events.push(Event::Detonated { explosive });
        }
        self.events.push(Command::ContinueChain { index: index + 1 }.into());
    }

    /// Everything is thrown before anything hears of its damage.
    fn explode(&mut self, scene: &dyn Scene, id: EntityId) -> Option<()> {
        let (location, explosive) = (scene.locate(id)?, self.entities.explosives.get_mut(id)?);
        explosive.fuse = None;
        let explosive @ Explosive { blast, damage, shield_mask, .. } = *explosive;
        let source = carrier_of(scene, id).unwrap_or(id);
        let explosion =
            Explosion { blast, space: location.space, centre: location.origin(), source, shield_mask };
        let victims = self.throw_bodies(scene, &explosion, &explosive);
        let agents = self.throw_agents(scene, &explosion, explosive.mask);
        self.events.push(Event::Exploded(explosion.into()));
        let team = if explosive.team.is_none() { self.team_of(scene, id) } else { explosive.team };
        let blow = |target, (share, point): Felt| {
            let plain = Damage::new(target, damage * f64::from(share), explosive.attacker.or(Some(source)));
            Damage { kind: explosive.damage_type, team, ..plain }.at(point, point - explosion.centre)
        };
        for (target, felt) in victims.into_iter().filter(|(_, (share, _))| *share > 0.0) {
            self.events.push(Command::Damage(blow(target, felt)).into());
        }
        for (crowd, agent, felt) in agents.into_iter().filter(|_| damage > 0.0) {
            self.events.push(Command::DamageAgent { agent, damage: blow(crowd, felt) }.into());
        }
        Some(())
    }

    /// Returns each entity that takes damage, with the greatest share that any of its parts felt.
    fn throw_bodies(
        &mut self,
        scene: &dyn Scene,
        explosion: &Explosion,
        &Explosive { blast, damage, mask, .. }: &Explosive,
    ) -> Vec<(EntityId, Felt)> {
        let Explosion { space, centre, source, .. } = *explosion;
        let is_reached = |entity| {
            let carrier = self.entities.limbs.get(&entity).and_then(|&ragdoll| carrier_of(scene, ragdoll));
            carrier.unwrap_or(entity) != source && scene.kind(entity) != BodyKind::None
        };
        let kinds = if damage > 0.0 { Kinds::MOVING | Kinds::STATIC | Kinds::SENSORS } else { Kinds::MOVING };
        let (ball, filter) = (
            SharedSolid::new(Solid::Ball { radius: blast.radius }),
            QueryFilter::new(mask, kinds).only(&is_reached),
        );
        let reached = self
            .collision(space)
            .map(|world| world.overlap(&ball, Affine3A::from_translation(centre), 0.0, filter));
        let mut victims = Store::<Felt>::default();
        for body in reached.into_iter().flatten() {
            let Some((world, (pose, half))) =
                self.collision(space).and_then(|it| Some((it, it.box_of(body)?)))
            else {
                continue;
            };
            let is_hosts = matches!(world.role_of(body), Some(Role::Dynamic | Role::Walker));
            let victim =
                (damage > 0.0).then(|| self.victim_of(scene, body)).flatten().filter(|&it| it != source);
            if victim.is_none() && !is_hosts && !self.entities.characters.contains(body) {
                continue;
            }
            let bounds = OrientedBox { pose, half };
            let share = self.exposure(scene, explosion, bounds, Some(body));
            if let Some(character) = self.entities.characters.get_mut(body) {
                explosion.throw(&mut character.actor.agent.body, character.mass, bounds, share);
            } else if is_hosts && share > 0.0 {
                // A little off centre, so that it tumbles.
                let point = bounds.middle().lerp(bounds.nearest(centre), 0.3);
                self.events
                    .push(Request::Throw { body, blast, way: bounds.middle() - centre, share, point }.into());
            }
            if let Some(most) = victim.map(|victim| victims.get_or_default(victim)) {
                *most = if share > most.0 { (share, bounds.middle()) } else { *most };
            }
        }
        victims.iter().map(|(victim, share)| (victim, *share)).collect()
    }

    /// Returns each that felt it: its crowd, its id and what it felt.
    fn throw_agents(
        &mut self,
        scene: &dyn Scene,
        explosion: &Explosion,
        mask: u32,
    ) -> Vec<(EntityId, i64, Felt)> {
        let (mut crowds, mut felt) = (std::mem::take(&mut self.entities.crowds), Vec::new());
        for (id, body) in crowds
            .iter_mut()
            .filter(|(_, it)| it.space == Some(explosion.space) && it.crowd.params.layer & mask != 0)
        {
            let (radius, crowd) = (body.crowd.params.radius(), &mut body.crowd);
            let half = Vec3::new(radius, crowd.params.body.shape.height() / 2.0, radius);
            for agent_id in crowd
                .within(explosion.centre, explosion.blast.radius + 2.0 * half.length())
                .collect::<Vec<_>>()
            {
                let is_present = crowd.traits_of(agent_id).is_some_and(|it| it.stand_in.is_none());
                let Some(agent) = crowd.agent_mut(agent_id).filter(|_| is_present) else { continue };
                let bounds = OrientedBox::upright(agent.body.feet + Vec3::Y * half.y, half);
                let share = self.exposure(scene, explosion, bounds, None);
                explosion.throw(&mut agent.body, DEFAULT_MASS, bounds, share);
                felt.extend((share > 0.0).then_some((id, agent_id, (share, bounds.middle()))));
            }
        }
        self.entities.crowds = crowds;
        felt
    }
}
