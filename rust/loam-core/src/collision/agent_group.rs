//! A crowd's agents as rays meet them: many capsules of one size, in a spatial hash.

use glam::{Vec3, Vec3Swizzles};
use rapier3d::parry::query::Ray;

use super::{CharacterShape, Hit, QueryFilter};
use crate::base::EntityId;
use crate::base::spatial_hash::SpatialHash;

pub struct AgentGroup {
    owner: EntityId,
    layer: u32,
    shape: CharacterShape,
    cells: SpatialHash,
    /// Each one's feet and id, in the order of the cells.
    agents: Vec<(Vec3, i64)>,
}

impl AgentGroup {
    pub fn new(owner: EntityId, layer: u32, shape: CharacterShape, unsorted: &[(Vec3, i64)]) -> Self {
        let (mut cells, mut agents) = (SpatialHash::default(), unsorted.to_vec());
        let points: Vec<_> = unsorted.iter().map(|(feet, _)| feet.xz()).collect();
        for (&place, &agent) in cells.sort(&points, 4.0 * shape.girth()).iter().zip(unsorted) {
            agents[place as usize] = agent;
        }
        Self { owner, layer, shape, cells, agents }
    }

    pub(super) fn cast_ray(&self, from: Vec3, to: Vec3, filter: QueryFilter) -> Option<Hit> {
        let range = (to - from).xz().length() / 2.0 + self.shape.girth();
        let near = self.cells.near(from.midpoint(to).xz(), range).flat_map(|run| &self.agents[run]).copied();
        (self.layer & filter.mask != 0)
            .then(|| first_agent(self.owner, &self.shape, near, [from, to], filter.from_inside))?
    }
}

/// The first of some agents that a line meets.
pub(crate) fn first_agent(
    owner: EntityId,
    shape: &CharacterShape,
    agents: impl Iterator<Item = (Vec3, i64)>,
    [from, to]: [Vec3; 2],
    from_inside: bool,
) -> Option<Hit> {
    let (ray, length) = (Ray::new(from, (to - from).try_normalize()?), from.distance(to));
    let width = shape.girth() * ray.dir.xz().length();
    let near = agents.filter(|(feet, _)| (*feet - from).xz().perp_dot(ray.dir.xz()).abs() <= width);
    let hits = near.filter_map(|(feet, id)| Some((shape.cast_ray(feet, &ray, length)?, id)));
    let ((distance, normal), id) = hits
        .filter(|((distance, _), _)| from_inside || *distance > 0.0)
        .min_by(|a, b| a.0.0.total_cmp(&b.0.0))?;
    Some(Hit { entity: owner, agent: Some(id), point: ray.point_at(distance), normal, distance })
}
