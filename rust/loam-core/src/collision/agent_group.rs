//! A crowd's agents as queries meet them: many capsules of one size, in a spatial hash.

use glam::{Vec2, Vec3, Vec3Swizzles};
use rapier3d::parry::query::Ray;

use super::{CharacterShape, Hit, QueryFilter};
use crate::base::EntityId;
use crate::base::spatial_hash::SpatialHash;

/// A ray is followed this many radii at a time.
const STRIDE: f32 = 16.0;

pub struct AgentGroup {
    owner: EntityId,
    layer: u32,
    shape: CharacterShape,
    cells: SpatialHash,
    /// Each one's feet and id, in the order of the cells.
    agents: Vec<(Vec3, i64)>,
    /// The corners of a rectangle round them.
    bounds: [Vec2; 2],
}

impl AgentGroup {
    pub fn new(owner: EntityId, layer: u32, shape: CharacterShape, unsorted: &[(Vec3, i64)]) -> Self {
        let (mut cells, mut agents) = (SpatialHash::default(), unsorted.to_vec());
        let points: Vec<_> = unsorted.iter().map(|(feet, _)| feet.xz()).collect();
        for (&place, &agent) in cells.sort(&points, 4.0 * shape.girth()).iter().zip(unsorted) {
            agents[place as usize] = agent;
        }
        let bounds =
            points.iter().fold([Vec2::MAX, Vec2::MIN], |[low, high], &it| [low.min(it), high.max(it)]);
        Self { owner, layer, shape, cells, agents, bounds }
    }

    /// Every agent within `range` of a point along x and z, and some others.
    pub(crate) fn near(&self, point: Vec2, range: f32) -> impl Iterator<Item = (Vec3, i64)> {
        self.cells.near(point, range).flat_map(|run| &self.agents[run]).copied()
    }

    pub(super) fn cast_ray(&self, from: Vec3, to: Vec3, filter: QueryFilter) -> Option<Hit> {
        (self.layer & filter.mask != 0).then_some(())?;
        let counts = |id| filter.agent_predicate.is_none_or(|counts| counts(self.owner, id));
        if filter.agent_margin == 0.0 {
            return self.first_hit([from, to], filter.from_inside, counts);
        }
        // A thicker agent's feet are lower, which is the same as a higher line.
        let (margin, lift) = (filter.agent_margin, Vec3::Y * filter.agent_margin);
        let hit = self.first_hit_as(
            &self.shape.thickened(margin),
            [from + lift, to + lift],
            filter.from_inside,
            counts,
        )?;
        Some(Hit { point: hit.point - lift - hit.normal * margin, ..hit })
    }

    /// The first that a line meets, of those whose ids count.
    pub(crate) fn first_hit(
        &self,
        line: [Vec3; 2],
        from_inside: bool,
        counts: impl Fn(i64) -> bool,
    ) -> Option<Hit> {
        self.first_hit_as(&self.shape, line, from_inside, counts)
    }

    fn first_hit_as(
        &self,
        shape: &CharacterShape,
        line @ [from, to]: [Vec3; 2],
        from_inside: bool,
        counts: impl Fn(i64) -> bool,
    ) -> Option<Hit> {
        let (girth, way) = (shape.girth(), (to - from).xz());
        let [low, high] = [self.bounds[0] - girth, self.bounds[1] + girth].map(|it| (it - from.xz()) / way);
        // A line along an axis gives infinities there, or a NaN that these pass over.
        let (first, last) = (
            0.0_f32.max(low.x.min(high.x)).max(low.y.min(high.y)),
            1.0_f32.min(low.x.max(high.x)).min(low.y.max(high.y)),
        );
        (first <= last && !self.agents.is_empty()).then_some(())?;
        let pieces = (way.length() * (last - first) / (STRIDE * girth)) as usize + 1;
        // Among a few agents that are far apart, one look at them all is quicker.
        let pieces = if pieces > self.agents.len() { 1 } else { pieces };
        let share = (last - first) / pieces as f32;
        (0..pieces).find_map(|piece| {
            let start = first + share * piece as f32;
            let near = self.near(from.xz() + way * (start + share / 2.0), way.length() * share / 2.0 + girth);
            let hit = first_agent(self.owner, shape, near.filter(|it| counts(it.1)), line, from_inside)?;
            (piece + 1 == pieces || hit.distance <= (start + share) * from.distance(to)).then_some(hit)
        })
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
