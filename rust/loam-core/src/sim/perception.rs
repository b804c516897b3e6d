//! What all AI shares on a tick: the ray budget, and where its targets are, read once each.

use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{BodyKind, Scene, Simulation};
use crate::base::EntityId;
use crate::clock::Micros;
use crate::collision::{Hit, Kinds, QueryFilter};
use crate::gameplay::ai::{Controller, RayBudget, SightCheck, TargetInfo, TargetSearch, View, Wanted};
use crate::gameplay::combat::Team;

/// A ray ends this far short of what it looks at, in metres.
const MARGIN: f32 = 0.02;

#[derive(Default)]
pub(super) struct PerceptionCache {
    pub budget: RayBudget,
    /// The clock's time on the last tick, and whether AI runs on this one.
    pub last_time: Option<Micros>,
    pub is_running: bool,
    targets: FxHashMap<EntityId, Option<TargetInfo>>,
    groups: Vec<(String, Vec<TargetInfo>)>,
    /// What the members of a team attack, with a group's name.
    enemies: Vec<(Team, String, Vec<TargetInfo>)>,
}

impl PerceptionCache {
    fn find(&mut self, scene: &dyn Scene, id: EntityId) -> Option<TargetInfo> {
        let read = || {
            scene.locate(id).filter(|it| !it.is_leaving).map(|it| TargetInfo {
                id,
                origin: it.origin(),
                middle: it.global_middle(),
                space: it.space,
            })
        };
        *self.targets.entry(id).or_insert_with(read)
    }

    /// Returns the group's index, for [`members`](Self::members).
    pub fn read_group(&mut self, scene: &dyn Scene, name: &str) -> usize {
        self.groups.iter().position(|(known, _)| known == name).unwrap_or_else(|| {
            let members = scene.group(name).into_iter().filter_map(|id| self.find(scene, id)).collect();
            self.groups.push((name.into(), members));
            self.groups.len() - 1
        })
    }

    pub fn members(&self, group: usize) -> &[TargetInfo] {
        &self.groups[group].1
    }
}

impl Simulation {
    pub(super) fn begin_perception(&mut self, delta: f64) {
        let length = delta.max(self.settings.usual_delta) as f32;
        self.perception.budget.begin_tick(
            self.settings.sight_rays_per_tick,
            length,
            self.clock.rate() as f32,
        );
        let now = Some(self.clock.now());
        self.perception.is_running =
            std::mem::replace(&mut self.perception.last_time, now) != now || self.clock.rate() > 0.0;
        self.forget_targets();
    }

    /// For when anything may have moved.
    pub fn forget_targets(&mut self) {
        self.perception.targets.clear();
        self.perception.groups.clear();
        self.perception.enemies.clear();
    }

    /// `None` for an entity that has gone, or is going.
    pub fn find_target(&mut self, scene: &dyn Scene, id: EntityId) -> Option<TargetInfo> {
        self.perception.find(scene, id)
    }

    /// Lists the members of a group who are not on a team, and whoever on another team can be hurt. Returns the list's index.
    fn read_enemies(&mut self, scene: &dyn Scene, team: Team, group: &str) -> usize {
        if let Some(index) =
            self.perception.enemies.iter().position(|it| (it.0, it.1.as_str()) == (team, group))
        {
            return index;
        }
        let (entities, mut seen) = (&self.entities, FxHashSet::default());
        let with_health = entities.healths.ids().filter_map(|it| entities.health_links.body_of(it));
        let with_team = entities.teams.ids().filter_map(|it| entities.team_links.body_of(it));
        let others = with_health.chain(with_team.filter(|&it| self.takes_damage(scene, it)));
        let mut all = scene.group(group);
        all.retain(|&it| seen.insert(it) && !team.is_friend_of(self.team_of(scene, it)));
        all.extend(others.filter(|&it| seen.insert(it) && team.is_enemy_of(self.team_of(scene, it))));
        let all = all.into_iter().filter_map(|it| self.perception.find(scene, it)).collect();
        self.perception.enemies.push((team, group.into(), all));
        self.perception.enemies.len() - 1
    }

    /// Chooses whom a viewer tests. Unless that is for later, [`TargetSearch::settle`] must follow.
    pub fn plan_sight_check(
        &mut self,
        scene: &dyn Scene,
        search: &mut TargetSearch,
        viewer: &Controller,
        (view, wanted): (View, Wanted),
        is_budgeted: bool,
    ) -> SightCheck {
        let (single, perception);
        let candidates = match wanted {
            Wanted::Entity(id) => {
                (single, perception) = (self.perception.find(scene, id), &self.perception);
                single.as_slice()
            }
            Wanted::Group(name) => match self.team_of(scene, viewer.body) {
                Team::NONE => {
                    let group = self.perception.read_group(scene, name);
                    perception = &self.perception;
                    perception.members(group)
                }
                team => {
                    let index = self.read_enemies(scene, team, name);
                    perception = &self.perception;
                    &perception.enemies[index].2
                }
            },
        };
        let is_fair = |it: &&TargetInfo| {
            it.space == viewer.space && it.id != viewer.body && !self.entities.is_dead(it.id)
        };
        match search.choose(view, candidates, is_fair, &perception.budget) {
            None => SightCheck::Nobody,
            Some(target) if !is_budgeted || search.schedule.claim_ray(&mut self.perception.budget) => {
                SightCheck::At(target)
            }
            Some(_) => SightCheck::Later,
        }
    }

    /// The first geometry on a line. Characters and ragdolls are none, or the back of a pack would be blind.
    pub fn first_wall(
        &self,
        scene: &dyn Scene,
        viewer: &Controller,
        line: [Vec3; 2],
        mask: u32,
    ) -> Option<Hit> {
        let is_geometry = |entity| entity != viewer.body && !self.entities.limbs.contains_key(&entity);
        self.cast_ray(scene, viewer.space, line, QueryFilter::new(mask, Kinds::GEOMETRY).only(&is_geometry))
    }

    /// A target is not hidden by what is below it in the scene, or by a rigid body that carries it.
    pub fn has_line_of_sight(
        &self,
        scene: &dyn Scene,
        viewer: &Controller,
        eye: Vec3,
        target: &TargetInfo,
        mask: u32,
    ) -> bool {
        self.first_wall(scene, viewer, [eye, target.middle.move_towards(eye, MARGIN)], mask).is_none_or(
            |Hit { entity, .. }| {
                entity == target.id
                    || scene.is_ancestor(target.id, entity)
                    || (scene.kind(entity) == BodyKind::Rigid && scene.is_ancestor(entity, target.id))
            },
        )
    }
}
