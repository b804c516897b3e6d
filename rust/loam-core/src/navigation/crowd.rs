//! Many agents of one kind, by id, and the questions that can be asked of them.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::{Agent, AgentParams, SavedAgent, SteeringState, Tuning};
use crate::base::Vector;
use crate::base::spatial_hash::SpatialHash;
use crate::collision::{Capsule, CharacterShape};
use crate::movement::{Character, CharacterSettings};
use crate::save::Part;

pub const MAX_AGENTS: usize = 1_000_000;

pub const DEFAULT_AGENT: Capsule = Capsule { radius: 0.5, height: 1.8 };

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("a crowd holds {MAX_AGENTS} agents at most")]
pub struct CrowdFull;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AgentHit {
    pub id: i64,
    pub point: Vec3,
    pub normal: Vec3,
}

fn first_hit(
    shape: &CharacterShape,
    agents: impl Iterator<Item = (Vec3, i64)>,
    from: Vec3,
    to: Vec3,
) -> Option<AgentHit> {
    let line = to - from;
    let width = shape.girth() * line.xz().length();
    let near = agents.filter(|(feet, _)| (*feet - from).xz().perp_dot(line.xz()).abs() <= width);
    let hits = near.filter_map(|(feet, id)| Some((shape.cast_ray(from - feet, line)?, id)));
    let ((share, normal), id) = hits.min_by(|a, b| a.0.0.total_cmp(&b.0.0))?;
    Some(AgentHit { id, point: from + line * share, normal })
}

/// A crowd's agents, sorted by place.
pub struct Targets {
    shape: CharacterShape,
    grid: SpatialHash,
    agents: Vec<(Vec3, i64)>,
}

impl Targets {
    /// As [`Crowd::intersect_ray`], but that an agent which has walked onto the line's start is met there.
    pub fn intersect_ray(&self, from: Vec3, to: Vec3) -> Option<AgentHit> {
        let range = (to - from).xz().length() / 2.0 + self.shape.girth();
        let near =
            || self.grid.near(from.midpoint(to).xz(), range).flat_map(|run| &self.agents[run]).copied();
        let around = near().find(|(feet, _)| self.shape.holds(from - *feet));
        around
            .map(|(_, id)| AgentHit { id, point: from, normal: (from - to).normalize_or(Vec3::Y) })
            .or_else(|| first_hit(&self.shape, near(), from, to))
    }
}

/// Agents stay in the order in which they were added, but that the last takes the place of one removed.
pub struct Crowd {
    pub params: AgentParams,
    agents: Vec<Agent>,
    ids: Vec<i64>,
    indices: FxHashMap<i64, u32>,
    issued: i64,
}

impl Default for Crowd {
    fn default() -> Self {
        let body = CharacterSettings { shape: DEFAULT_AGENT.into(), ..CharacterSettings::default() };
        Self {
            params: AgentParams { body, tuning: Some(Tuning::default()), ..AgentParams::default() },
            agents: Vec::new(),
            ids: Vec::new(),
            indices: FxHashMap::default(),
            issued: 0,
        }
    }
}

impl Crowd {
    /// Adds all of them or none. Ids count from 0, and are never used again.
    pub fn add(&mut self, feet: &[Vec3]) -> Result<std::ops::Range<i64>, CrowdFull> {
        if self.agents.len() + feet.len() > MAX_AGENTS {
            return Err(CrowdFull);
        }
        let ids = self.issued..self.issued + feet.len() as i64;
        self.issued = ids.end;
        self.indices.extend(ids.clone().zip(self.agents.len() as u32..));
        self.ids.extend(ids.clone());
        let agent = |(&feet, id)| Agent {
            body: Character::at(feet),
            steering: SteeringState::new(id as u64),
            before: (feet, Vec2::NEG_Y),
            ..Agent::default()
        };
        self.agents.extend(feet.iter().zip(ids.clone()).map(agent));
        Ok(ids)
    }

    pub fn remove(&mut self, id: i64) -> Option<Agent> {
        let index = self.indices.remove(&id)?;
        self.ids.swap_remove(index as usize);
        if let Some(&moved) = self.ids.get(index as usize) {
            self.indices.insert(moved, index);
        }
        Some(self.agents.swap_remove(index as usize))
    }

    pub fn clear(&mut self) {
        *self = Self { params: self.params.clone(), issued: self.issued, ..Self::default() };
    }

    pub fn save(&self, mut path_of: impl FnMut(u64) -> Option<String>) -> Part {
        let save = |(agent, &id): (&Agent, _)| SavedAgent {
            id,
            feet: Vector::new(agent.body.feet),
            velocity: Vector::new(agent.velocity),
            momentum: agent.body.momentum().map(Vector::new),
            heading: Vector::new(agent.steering.heading().extend(0.0).xzy()),
            steering: agent.steering.save(&mut path_of),
        };
        Part::Crowd { agents: self.agents.iter().zip(&self.ids).map(save).collect(), issued: self.issued }
    }

    /// For agents whose ids are distinct, and less than `issued`.
    pub fn restore(
        &mut self,
        saved: &[SavedAgent],
        issued: i64,
        mut key_of: impl FnMut(&str) -> Option<u64>,
    ) {
        let restore = |saved: &SavedAgent| {
            let (mut body, mut steering) =
                (Character::at(saved.feet.get()), SteeringState::new(saved.id as u64));
            body.set_momentum(saved.momentum.map(Vector::get));
            steering.face(saved.heading.get().xz());
            steering.restore(saved.steering.as_ref(), &mut key_of);
            Agent {
                before: (body.feet, steering.heading()),
                velocity: saved.velocity.get(),
                body,
                steering,
                ..Agent::default()
            }
        };
        self.agents = saved.iter().map(restore).collect();
        self.ids = saved.iter().map(|agent| agent.id).collect();
        (self.indices, self.issued) = (self.ids.iter().copied().zip(0..).collect(), issued);
    }

    pub fn ids(&self) -> &[i64] {
        &self.ids
    }

    pub fn agents(&self) -> &[Agent] {
        &self.agents
    }

    pub fn agent(&self, id: i64) -> Option<&Agent> {
        self.agents.get(*self.indices.get(&id)? as usize)
    }

    pub fn agent_mut(&mut self, id: i64) -> Option<&mut Agent> {
        self.agents.get_mut(*self.indices.get(&id)? as usize)
    }

    /// Each one's feet and heading, this share of the way through the last tick.
    pub fn poses(&self, share: f32) -> impl Iterator<Item = (Vec3, Vec2)> {
        self.agents.iter().map(move |agent @ Agent { before: (feet, heading), .. }| {
            (
                feet.lerp(agent.body.feet, share),
                heading.lerp(agent.steering.heading(), share).normalize_or(Vec2::NEG_Y),
            )
        })
    }

    /// Those whose feet are within `radius` of a point.
    pub fn within(&self, centre: Vec3, radius: f32) -> impl Iterator<Item = i64> {
        let is_within =
            move |agent: &Agent| agent.body.feet.distance_squared(centre) <= radius * radius.abs();
        self.agents.iter().zip(&self.ids).filter(move |(agent, _)| is_within(agent)).map(|(_, &id)| id)
    }

    /// The first agent that a line meets. One that the line starts in is not met.
    pub fn intersect_ray(&self, from: Vec3, to: Vec3) -> Option<AgentHit> {
        first_hit(&self.params.body.shape, self.places(), from, to)
    }

    fn places(&self) -> impl Iterator<Item = (Vec3, i64)> {
        self.agents.iter().zip(&self.ids).map(|(agent, &id)| (agent.body.feet, id))
    }

    /// The agents as they stand now, for many lines to be tested against.
    pub fn targets(&self) -> Targets {
        let (shape, mut grid) = (self.params.body.shape.clone(), SpatialHash::default());
        let points: Vec<_> = self.places().map(|(feet, _)| feet.xz()).collect();
        let mut agents = vec![Default::default(); points.len()];
        for (&place, agent) in grid.sort(&points, 4.0 * shape.girth()).iter().zip(self.places()) {
            agents[place as usize] = agent;
        }
        Targets { shape, grid, agents }
    }

    /// Those that have arrived since it was last asked.
    pub fn take_arrivals(&mut self) -> impl Iterator<Item = i64> {
        self.agents
            .iter_mut()
            .zip(&self.ids)
            .filter_map(|(agent, &id)| agent.steering.take_arrival().then_some(id))
    }

    /// Pairs of points: for each agent within `range`, a ring round its feet and a line along its wish.
    pub fn outline(&self, centre: Vec3, range: f32) -> Vec<Vec3> {
        const SIDES: u8 = 12;
        let rim = |corner: u8| {
            Vec2::from_angle(f32::from(corner) * TAU / f32::from(SIDES)).extend(0.0).xzy()
                * self.params.radius()
        };
        let ring: Vec<Vec3> = (0..SIDES).flat_map(|corner| [rim(corner), rim(corner + 1)]).collect();
        let near = self.agents.iter().filter(|agent| agent.body.feet.distance(centre) < range);
        near.flat_map(|agent| {
            let points = ring.iter().copied().chain([Vec3::ZERO, agent.steering.wish() / 2.0]);
            points.map(|point| point + agent.body.feet + Vec3::Y * 0.1)
        })
        .collect()
    }

    pub(super) fn split(&mut self) -> (&AgentParams, &mut [Agent]) {
        (&self.params, &mut self.agents)
    }
}
