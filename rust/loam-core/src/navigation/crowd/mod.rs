//! Many agents of one kind, by id.

mod queries;
mod traits;

use std::collections::BTreeSet;
use std::f32::consts::TAU;
use std::sync::OnceLock;

use glam::{Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use self::queries::MAX_NEWCOMERS;
pub use self::traits::Traits;
use super::{Agent, AgentParams, SavedAgent, SavedCrowd, SteeringState, Tuning};
use crate::base::{References, State, Vector, require};
use crate::collision::{AgentGroup, Capsule};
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
    traits: Vec<Traits>,
    ids: Vec<i64>,
    indices: FxHashMap<i64, u32>,
    issued: i64,
    /// With each agent's id, it decides where that agent wanders.
    seed: u64,
    grid: OnceLock<AgentGroup>,
    /// The feet and the id of each that has been added since that was made.
    newcomers: Vec<(Vec3, i64)>,
}

impl Default for Crowd {
    fn default() -> Self {
        let body = CharacterSettings { shape: DEFAULT_AGENT.into(), ..CharacterSettings::default() };
        Self {
            params: AgentParams { body, tuning: Some(Tuning::default()), ..AgentParams::default() },
            agents: Vec::new(),
            traits: Vec::new(),
            grid: OnceLock::new(),
            newcomers: Vec::new(),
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
        self.traits.resize(self.agents.len(), Traits::default());
        self.newcomers.extend(feet.iter().copied().zip(ids.clone()).take(MAX_NEWCOMERS + 1));
        if self.grid.get().is_none() || self.newcomers.len() > MAX_NEWCOMERS {
            self.forget_grid();
        }
        Ok(ids)
    }

    pub fn remove(&mut self, id: i64) -> Option<Agent> {
        let index = self.indices.remove(&id)?;
        self.ids.swap_remove(index as usize);
        self.traits.swap_remove(index as usize);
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

    /// For a change that may move it.
    pub fn agent_mut(&mut self, id: i64) -> Option<&mut Agent> {
        self.forget_grid();
        self.agents.get_mut(*self.indices.get(&id)? as usize)
    }

    pub fn steering_mut(&mut self, id: i64) -> Option<&mut SteeringState> {
        Some(&mut self.agents.get_mut(*self.indices.get(&id)? as usize)?.steering)
    }

    pub fn index_of(&self, id: i64) -> Option<usize> {
        self.indices.get(&id).map(|&it| it as usize)
    }

    /// In the order of the agents.
    pub fn traits(&self) -> &[Traits] {
        &self.traits
    }

    pub fn traits_of(&self, id: i64) -> Option<&Traits> {
        self.traits.get(self.index_of(id)?)
    }

    pub fn traits_mut(&mut self, id: i64) -> Option<&mut Traits> {
        self.traits.get_mut(*self.indices.get(&id)? as usize)
    }

    pub fn set_shape(&mut self, shape: Capsule) {
        self.params.body.shape = shape.into();
        self.forget_grid();
    }

    /// Puts an agent where the body that stands in for it is.
    pub fn place(&mut self, id: i64, feet: Vec3, heading: Vec2, velocity: Vec3) -> Option<()> {
        let agent = self.agent_mut(id)?;
        agent.steering.face(heading);
        agent.steering.travel = velocity.with_y(0.0);
        agent.steering.forget_route();
        (agent.body, agent.velocity, agent.before) =
            (Character::at(feet), velocity, (feet, agent.steering.heading()));
        Some(())
    }

    /// Moves an agent to where a host has it, and adds it if need be.
    pub fn show(&mut self, id: i64, feet: Vec3, heading: Vec2, velocity: Vec3) -> Option<()> {
        if self.index_of(id).is_none() {
            let issued = std::mem::replace(&mut self.issued, i64::from(u32::try_from(id).ok()?));
            let added = self.add(&[feet]);
            self.issued = self.issued.max(issued);
            added.ok()?;
        }
        let before = self.agent(id).map(|it| (it.body.feet, it.steering.heading()))?;
        self.place(id, feet, heading, velocity)?;
        self.agent_mut(id).map(|it| it.before = before)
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

    /// The steering of each that has something to tell, with its id.
    pub fn with_news(&mut self) -> impl Iterator<Item = (i64, &mut SteeringState)> {
        self.ids
            .iter()
            .copied()
            .zip(self.agents.iter_mut().map(|it| &mut it.steering))
            .filter(|it| it.1.has_news())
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

    /// With the agents that move themselves.
    pub(super) fn split(&mut self) -> (&AgentParams, impl Iterator<Item = &mut Agent>) {
        self.forget_grid();
        (
            &self.params,
            self.agents.iter_mut().zip(&self.traits).filter(|it| it.1.stand_in.is_none()).map(|it| it.0),
        )
    }
}

impl State for Crowd {
    type Saved = SavedCrowd;
    type Working = (Vec<Agent>, u64);

    fn save(&self, references: &mut dyn References) -> SavedCrowd {
        let save = |((agent, &id), traits): ((&Agent, _), &Traits)| SavedAgent {
            id,
            traits: traits.worth_saving(),
            feet: Vector::new(agent.body.feet),
            velocity: Vector::new(agent.velocity),
            momentum: agent.body.momentum().map(Vector::new),
            heading: Vector::new(agent.steering.heading().extend(0.0).xzy()),
            steering: agent.steering.save(references),
        };
        SavedCrowd {
            agents: self.agents.iter().zip(&self.ids).zip(&self.traits).map(save).collect(),
            issued: self.issued,
        }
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
        self.traits = agents.iter().map(|agent| agent.traits.clone().unwrap_or_default()).collect();
        self.forget_grid();
        self.ids = agents.iter().map(|agent| agent.id).collect();
        (self.indices, self.issued) = (self.ids.iter().copied().zip(0..).collect(), *issued);
    }

    fn working(&self) -> Self::Working {
        (self.agents.clone(), self.seed)
    }

    fn resume(&mut self, working: Self::Working) {
        (self.agents, self.seed) = working;
        self.forget_grid();
    }

    fn check(SavedCrowd { agents, issued }: &SavedCrowd) -> Result<(), String> {
        let ids: BTreeSet<_> =
            agents.iter().map(|agent| agent.id).filter(|id| (0..*issued).contains(id)).collect();
        require(
            agents.iter().flat_map(|it| &it.traits).all(Traits::is_sound),
            "an agent's health or tint is out of range",
        )?;
        require(agents.len() <= MAX_AGENTS, "a crowd has too many agents")?;
        require(
            ids.len() == agents.len() && (0..i64::MAX / 2).contains(issued),
            "a crowd's ids are out of range",
        )
    }
}
