//! Finds a crowd's agents by place, through a grid that is made when it is first needed after they have moved.

use glam::{Affine3A, Vec3, Vec3Swizzles};

use super::Crowd;
use crate::base::EntityId;
use crate::collision::{AgentGroup, Hit, PlacedSolid, SharedSolid, first_agent};

/// The grid is made again once this many agents have been added to it.
pub(super) const MAX_NEWCOMERS: usize = 256;

impl Crowd {
    fn grid(&self) -> &AgentGroup {
        self.grid.get_or_init(|| {
            let places: Vec<_> =
                self.agents.iter().zip(&self.ids).map(|(agent, &id)| (agent.body.feet, id)).collect();
            AgentGroup::new(0, self.params.layer, self.params.body.shape.clone(), &places)
        })
    }

    pub(super) fn forget_grid(&mut self) {
        self.grid.take();
        self.newcomers.clear();
    }

    /// The index of each agent within `range` of a point along x and z, and of some others, with its feet.
    fn near(&self, centre: Vec3, range: f32) -> impl Iterator<Item = (usize, Vec3)> {
        let places = self.grid().near(centre.xz(), range).chain(self.newcomers.iter().copied());
        let is_near = move |(feet, _): &(Vec3, i64)| feet.xz().distance_squared(centre.xz()) <= range * range;
        places.filter(is_near).filter_map(|(feet, id)| Some((self.index_of(id)?, feet)))
    }

    /// Those whose feet are within `radius` of a point, in the crowd's order.
    pub fn within(&self, centre: Vec3, radius: f32) -> impl Iterator<Item = i64> {
        let near = self
            .near(centre, radius.max(0.0))
            .filter(|(_, feet)| feet.distance_squared(centre) <= radius * radius.abs());
        self.in_order(near.map(|it| it.0).collect())
    }

    fn in_order(&self, mut indices: Vec<usize>) -> impl Iterator<Item = i64> {
        indices.sort_unstable();
        indices.into_iter().map(|index| self.ids[index])
    }

    /// The nearest within `radius` of a point, of those whose index counts.
    pub fn nearest(&self, centre: Vec3, radius: f32, counts: impl Fn(usize) -> bool) -> Option<i64> {
        let first = radius.min(8.0 * self.params.radius());
        let mut ranges =
            std::iter::successors(Some(first), |&it| (it < radius.min(1.0e7)).then(|| radius.min(4.0 * it)));
        ranges.find_map(|range| {
            let near = self.near(centre, range.max(0.0)).map(|(index, feet)| (feet.distance(centre), index));
            let near = near.filter(|&(distance, index)| distance <= range && counts(index));
            near.min_by_key(|&(distance, index)| (distance.to_bits(), index)).map(|it| self.ids[it.1])
        })
    }

    /// Those within `margin` metres of a solid, in the crowd's order.
    pub fn overlap(
        &self,
        solid: &SharedSolid,
        transform: Affine3A,
        margin: f32,
    ) -> impl Iterator<Item = i64> {
        let shape = &self.params.body.shape;
        let touching = PlacedSolid::new(solid, transform).map(|solid| {
            let range = solid.bounds().half_extents().xz().length() + shape.girth() + margin;
            let near =
                self.near(solid.bounds().center(), range).filter(|it| self.traits[it.0].stand_in.is_none());
            near.filter(|it| solid.touches(shape, it.1, margin)).map(|it| it.0).collect()
        });
        self.in_order(touching.unwrap_or_default())
    }

    /// The first agent that a line meets. One that the line starts in is not met.
    pub fn intersect_ray(&self, from: Vec3, to: Vec3) -> Option<Hit> {
        let counts = |id: i64| self.index_of(id).is_some_and(|index| self.traits[index].stand_in.is_none());
        let newcomers = self.newcomers.iter().copied().filter(|it| counts(it.1));
        let hits = [
            self.grid().first_hit([from, to], false, counts),
            first_agent(0, &self.params.body.shape, newcomers, [from, to], false),
        ];
        hits.into_iter().flatten().min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// The agents as they stand now, for a collision world's rays.
    pub fn group(&self, owner: EntityId) -> AgentGroup {
        let present =
            self.agents.iter().zip(&self.ids).zip(&self.traits).filter(|it| it.1.stand_in.is_none());
        let places: Vec<_> = present.map(|((agent, &id), _)| (agent.body.feet, id)).collect();
        AgentGroup::new(owner, self.params.layer, self.params.body.shape.clone(), &places)
    }
}
