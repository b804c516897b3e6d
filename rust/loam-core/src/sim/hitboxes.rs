//! The hitboxes' stage: each sweeps its shapes along their last move, and strikes each thing once until they part.

use glam::Vec3;
use rustc_hash::FxHashSet;

use super::{AgentId, Area, Command, Damage, Event, Scene, Simulation};
use crate::base::EntityId;
use crate::collision::{Kinds, QueryFilter};
use crate::gameplay::combat::{Hitbox, Swing};

/// A rigid body stops just short of what it strikes, so a hitbox of the same shape feels this far, in metres.
const FEEL: f32 = 0.04;

/// What was touched, each with the blow that the shape which touched it would deal.
type Touched<T> = Vec<(T, Option<Damage>)>;

impl Simulation {
    pub(super) fn run_hitboxes(&mut self, scene: &dyn Scene, delta: f32) {
        for id in self.entities.hitboxes.ids().collect::<Vec<_>>() {
            let hitbox = self.entities.hitboxes.get_or_default(id);
            let Some(area) = (!hitbox.impact.is_harmless()).then(|| scene.area(id)).flatten() else {
                hitbox.trails.clear();
                hitbox.struck.clear();
                hitbox.struck_agents.clear();
                continue;
            };
            // Its entry stays, since the rules ask what is a hitbox.
            let mut hitbox = std::mem::take(hitbox);
            let (touched, agents) = self.sweep_hitbox(scene, id, &mut hitbox, &area, delta);
            self.strike(scene, id, &mut hitbox, touched);
            self.strike_agents(scene, id, &mut hitbox, agents);
            *self.entities.hitboxes.get_or_default(id) = hitbox;
        }
    }

    /// All that its shapes touched on this tick's move, and what each shape would deal.
    fn sweep_hitbox(
        &mut self,
        scene: &dyn Scene,
        id: EntityId,
        hitbox: &mut Hitbox,
        area: &Area,
        delta: f32,
    ) -> (Touched<EntityId>, Touched<AgentId>) {
        let (before, mut touched, mut agents) = (std::mem::take(&mut hitbox.trails), Vec::new(), Vec::new());
        for (index, (offset, solid)) in area.shapes.iter().enumerate() {
            let pose = area.transform * *offset;
            let (last_pose, last_speed) = before
                .get(index)
                .filter(|_| before.len() == area.shapes.len())
                .copied()
                .unwrap_or((pose, 0.0));
            let swing =
                Swing::new(last_pose, pose, solid.solid().extent().map_or(Vec3::ONE, |[half, _]| 2.0 * half));
            let speed = swing.travel / delta;
            hitbox.trails.push((pose, speed));
            // A body that is stopped by what it strikes has already lost its speed.
            let amount = hitbox.impact.at(speed.max(last_speed));
            let (point, way) =
                (Vec3::from(pose.translation), Vec3::from(pose.translation - last_pose.translation));
            let blow = amount.map(|amount| {
                Damage { amount, kind: hitbox.damage_type, ..Damage::default() }.at(point, way)
            });
            if (amount.is_none() && hitbox.struck.is_empty() && hitbox.struck_agents.is_empty())
                || !pose.matrix3.determinant().is_normal()
            {
                continue;
            }
            self.prepare_land_to_strike(scene, area, pose.translation.into());
            let mut met = self.met_by(scene, (id, area, index), &swing);
            for body in
                met.clone().into_iter().filter(|body| amount.is_some() && !hitbox.struck.contains(body))
            {
                met.extend(self.parts_ahead(scene, (id, area, index), &swing, body));
            }
            touched.extend(met.into_iter().map(|target| (target, blow)));
            for pose in swing.poses().filter(|_| !self.entities.crowds.is_empty()) {
                agents.extend(self.agents_at(area, index, pose, FEEL).into_iter().map(|agent| (agent, blow)));
            }
        }
        (touched, agents)
    }

    /// Shapes meet only the land's prepared patches.
    fn prepare_land_to_strike(&mut self, scene: &dyn Scene, area: &Area, point: Vec3) {
        let owners = self
            .collision(area.space)
            .map(|world| world.land().owners().collect::<Vec<_>>())
            .unwrap_or_default();
        if owners.into_iter().any(|owner| self.takes_damage(scene, owner)) {
            self.collision_mut(area.space).prepare_ground(point);
        }
    }

    /// What one of a hitbox's shapes touches on a swing, of all that takes damage.
    fn met_by(
        &self,
        scene: &dyn Scene,
        (id, area, index): (EntityId, &Area, usize),
        swing: &Swing,
    ) -> Vec<EntityId> {
        let counts = |entity| entity != id && self.takes_damage(scene, entity);
        let (filter, mut met) = (QueryFilter::new(area.mask, Kinds::all()).only(&counts), Vec::new());
        for pose in swing.poses() {
            let own = self
                .collision(area.space)
                .map(|world| world.overlap(&area.shapes[index].1, pose, FEEL, filter));
            let others = scene.has_other_bodies(area.space).then(|| scene.overlap(id, index, pose, FEEL));
            for entity in
                own.into_iter().flatten().chain(others.into_iter().flatten().filter(|&it| counts(it)))
            {
                met.extend((!met.contains(&entity)).then_some(entity));
            }
        }
        met
    }

    /// The hitboxes inside a body that a swing has just met, which it would touch on its way to that body's middle.
    fn parts_ahead(
        &self,
        scene: &dyn Scene,
        shape: (EntityId, &Area, usize),
        swing: &Swing,
        body: EntityId,
    ) -> Vec<EntityId> {
        let bounds =
            scene.kind(body).is_body().then(|| self.collision(shape.1.space)?.box_of(body)).flatten();
        let mut ahead = bounds
            .map(|(_, half)| self.met_by(scene, shape, &swing.onward(half.min_element())))
            .unwrap_or_default();
        ahead.retain(|&part| {
            self.entities.hitboxes.contains(part) && self.holder_of(scene, part) == Some(body)
        });
        ahead
    }

    /// Whether a hitbox's holder is dead, and whom its blows come from.
    fn striker(&self, scene: &dyn Scene, id: EntityId, holder: Option<EntityId>) -> (bool, Option<EntityId>) {
        let is_dead = holder.is_some_and(|it| self.entities.is_dead(it));
        (is_dead, holder.filter(|&it| scene.transform(it).is_some()).or(Some(id)))
    }

    fn strike_agents(
        &mut self,
        scene: &dyn Scene,
        id: EntityId,
        hitbox: &mut Hitbox,
        touched: Touched<AgentId>,
    ) {
        let own = touched.first().and_then(|_| self.holder_of(scene, id));
        let (is_dead, source) = self.striker(scene, id, own);
        let before = std::mem::take(&mut hitbox.struck_agents);
        let (before, mut seen) = (FxHashSet::from_iter(before), FxHashSet::default());
        for (agent @ (target, number), blow) in touched {
            let blow = blow.map(|it| Damage { target, source, ..it });
            let blow = blow.filter(|it| {
                !is_dead && !before.contains(&agent) && !self.is_friendly(scene, it, Some(number))
            });
            if (blow.is_some() || before.contains(&agent)) && seen.insert(agent) {
                hitbox.struck_agents.push(agent);
                self.events.extend(blow.map(|it| Event::Struck { hitbox: id, target, amount: it.amount }));
                self.events.extend(blow.map(|damage| Command::DamageAgent { agent: number, damage }.into()));
            }
        }
    }

    fn strike(
        &mut self,
        scene: &dyn Scene,
        id: EntityId,
        hitbox: &mut Hitbox,
        mut touched: Touched<EntityId>,
    ) {
        // A hitbox counts before the body that it is part of.
        touched.sort_by_key(|(target, _)| !self.entities.hitboxes.contains(*target));
        let (own, before) =
            (touched.first().and_then(|_| self.holder_of(scene, id)), std::mem::take(&mut hitbox.struck));
        let (is_dead, source) = self.striker(scene, id, own);
        for (target, blow) in touched {
            let blow = blow.map(|it| Damage { target, source, ..it });
            let holder = self.whole_of(scene, target).unwrap_or(target);
            if own == Some(holder) || scene.is_ancestor(holder, id) || hitbox.struck.contains(&holder) {
                continue;
            }
            if before.contains(&holder) {
                hitbox.struck.push(holder);
            } else if let Some(blow) = blow.filter(|it| !is_dead && !self.is_friendly(scene, it, None)) {
                hitbox.struck.push(holder);
                self.events.push(Event::Struck { hitbox: id, target, amount: blow.amount });
                self.events.push(Command::Damage(blow).into());
            }
        }
    }
}
