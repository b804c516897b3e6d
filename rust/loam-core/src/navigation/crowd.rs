//! Many agents of one kind, by id, and the questions that can be asked of them.

use std::collections::BTreeSet;
use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::{Agent, AgentParams, SavedAgent, SavedCrowd, SteeringState, Tuning};
use crate::base::{EntityId, References, State, Vector, require};
use crate::collision::{AgentGroup, Capsule, Hit, first_agent};
use crate::movement::{Character, CharacterSettings};

pub const MAX_AGENTS: usize = 1_000_000;

pub const DEFAULT_AGENT: Capsule = Capsule { radius: 0.5, height: 1.8 };

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("a crowd can hold at most {MAX_AGENTS} agents")]
pub struct CrowdFull;

/// Agents stay in the order in which they were added, but that the last takes the place of one removed.
pub struct Crowd {
    pub params: AgentParams,
    agents: Vec<Agent>,
    ids: Vec<i64>,
    indices: FxHashMap<i64, u32>,
    issued: i64,
    /// With each agent's id, it decides where that agent wanders.
    seed: u64,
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
            seed: 0,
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
            steering: SteeringState::new(id as u64 ^ self.seed),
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
        *self = Self { params: self.params.clone(), issued: self.issued, seed: self.seed, ..Self::default() };
    }

    pub fn reseed(&mut self, seed: u64) {
        self.seed = seed;
        self.agents
            .iter_mut()
            .zip(&self.ids)
            .for_each(|(agent, &id)| agent.steering.reseed(id as u64 ^ seed));
    }

    pub fn forget_routes(&mut self) {
        self.agents.iter_mut().for_each(|agent| agent.steering.forget_route());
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
    pub fn intersect_ray(&self, from: Vec3, to: Vec3) -> Option<Hit> {
        first_agent(0, &self.params.body.shape, self.places(), [from, to], false)
    }

    fn places(&self) -> impl Iterator<Item = (Vec3, i64)> {
        self.agents.iter().zip(&self.ids).map(|(agent, &id)| (agent.body.feet, id))
    }

    /// The agents as they stand now, for a collision world's rays.
    pub fn group(&self, owner: EntityId) -> AgentGroup {
        AgentGroup::new(
            owner,
            self.params.layer,
            self.params.body.shape.clone(),
            &self.places().collect::<Vec<_>>(),
        )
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

impl State for Crowd {
    type Saved = SavedCrowd;
    type Working = (Vec<Agent>, u64);

    fn save(&self, references: &mut dyn References) -> SavedCrowd {
        let save = |(agent, &id): (&Agent, _)| SavedAgent {
            id,
            feet: Vector::new(agent.body.feet),
            velocity: Vector::new(agent.velocity),
            momentum: agent.body.momentum().map(Vector::new),
            heading: Vector::new(agent.steering.heading().extend(0.0).xzy()),
            steering: agent.steering.save(references),
        };
        SavedCrowd { agents: self.agents.iter().zip(&self.ids).map(save).collect(), issued: self.issued }
    }

    fn restore(&mut self, SavedCrowd { agents, issued }: &SavedCrowd, references: &mut dyn References) {
        let restore = |saved: &SavedAgent| {
            let (mut body, mut steering) =
                (Character::at(saved.feet.get()), SteeringState::new(saved.id as u64 ^ self.seed));
            body.set_momentum(saved.momentum.map(Vector::get));
            steering.face(saved.heading.get().xz());
            steering.restore(saved.steering.as_ref(), references);
            Agent {
                before: (body.feet, steering.heading()),
                velocity: saved.velocity.get(),
                body,
                steering,
                ..Agent::default()
            }
        };
        self.agents = agents.iter().map(restore).collect();
        self.ids = agents.iter().map(|agent| agent.id).collect();
        (self.indices, self.issued) = (self.ids.iter().copied().zip(0..).collect(), *issued);
    }

    fn working(&self) -> Self::Working {
        (self.agents.clone(), self.seed)
    }

    fn resume(&mut self, working: Self::Working) {
        (self.agents, self.seed) = working;
    }

    fn check(SavedCrowd { agents, issued }: &SavedCrowd) -> Result<(), String> {
        let ids: BTreeSet<_> =
            agents.iter().map(|agent| agent.id).filter(|id| (0..*issued).contains(id)).collect();
        require(agents.len() <= MAX_AGENTS, "a crowd has too many agents")?;
        require(
            ids.len() == agents.len() && (0..i64::MAX / 2).contains(issued),
            "a crowd's ids are out of range",
        )
    }
}
