//! A scatter with the shapes of its solid items: what both physics worlds, and rays at any distance, are made from.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{Affine3A, IVec2, Vec3, Vec3Swizzles};
use rapier3d::parry::query::Ray;

use super::shape::{Part, Shape};
use crate::geometry::Solid;
use crate::terrain::flora::VARIANTS;
use crate::terrain::scatter::{Item, Rule, Scatter};
use crate::terrain::{CHUNK_CELLS, ChunkKey, SurfaceHit};

/// The most solid items that a patch may hold, of all rules together.
const MAX_PER_PATCH: f32 = 4096.0;

/// The most items of one rule that may cover one point.
const MAX_OVERLAP: f32 = 32.0;

/// The farthest that an item may reach sideways, in metres.
const MAX_GIRTH: f32 = 256.0;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ScatterCostError {
    #[error(
        "in rule {0}, about {1:.0} solid items would cover each point, and {MAX_OVERLAP} may. \
        Raise spacing, or lower trunk_radius, max_scale or the shares of the biomes"
    )]
    Overlap(usize, f32),
    #[error(
        "the rules would put about {0:.0} solid items on {CHUNK_CELLS} m by {CHUNK_CELLS} m, and {MAX_PER_PATCH} may stand there. \
        Raise spacing, or turn collision off"
    )]
    Crowded(f32),
    #[error(
        "in rule {0}, a solid item would reach {1:.0} m sideways, and it may reach {MAX_GIRTH} m. Lower max_scale or trunk_radius"
    )]
    Wide(usize, f32),
}

/// For each variant of a rule: its solids, each with its place in the item.
pub type ItemSolids = [Vec<(Affine3A, Solid)>; VARIANTS];

/// The solids of one rule.
struct RuleShapes {
    solids: ItemSolids,
    parts: [Vec<Part>; VARIANTS],
    /// How far the largest item reaches from its origin, sideways and in all, in metres.
    girth: f32,
    reach: f32,
}

/// The solids of each rule of a scatter.
#[derive(Default)]
pub struct ItemShapes(Vec<RuleShapes>);

impl ItemShapes {
    /// Refuses rules whose collision would take more time or memory than a game has.
    pub fn new<'a>(
        rules: impl IntoIterator<Item = (&'a Rule, ItemSolids)>,
    ) -> Result<Self, ScatterCostError> {
        let (mut all, mut per_patch) = (Vec::new(), 0.0);
        for (index, (rule, solids)) in rules.into_iter().enumerate() {
            let parts = solids.each_ref().map(|it| {
                it.iter().filter_map(|(place, solid)| Part::new(*place, solid)).collect::<Vec<_>>()
            });
            let corners = parts.iter().flatten().map(Part::bounds).flat_map(|it| [it.mins, it.maxs]);
            let far = corners.fold(Vec3::ZERO, |far, corner| far.max(corner.abs()))
                * rule.max_scale.max(rule.min_scale);
            let girth = if rule.lean > 0.0 { far.length() } else { far.xz().length() };
            let overlap = rule.thickest() * PI * far.x * far.z;
            if overlap > MAX_OVERLAP {
                return Err(ScatterCostError::Overlap(index, overlap));
            } else if girth > MAX_GIRTH {
                return Err(ScatterCostError::Wide(index, girth));
            } else if far != Vec3::ZERO {
                per_patch +=
                    parts[0].len().max(1) as f32 * rule.thickest() * (CHUNK_CELLS * CHUNK_CELLS) as f32;
            }
            all.push(RuleShapes { solids, parts, girth, reach: far.length() });
        }
        if per_patch > MAX_PER_PATCH { Err(ScatterCostError::Crowded(per_patch)) } else { Ok(Self(all)) }
    }
}

#[derive(Clone)]
pub struct SolidScatter {
    pub scatter: Arc<Scatter>,
    pub shapes: Arc<ItemShapes>,
}

impl PartialEq for SolidScatter {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.scatter, &other.scatter) && Arc::ptr_eq(&self.shapes, &other.shapes)
    }
}

impl SolidScatter {
    /// How far any item reaches beyond the patch that it stands in, in metres.
    pub fn overhang(&self) -> f32 {
        self.shapes.0.iter().map(|rule| rule.girth).fold(0.0, f32::max)
    }

    /// Where a patch goes, and each solid that stands in it, with its item and its place in the patch.
    pub fn patch(&self, key: ChunkKey) -> (Affine3A, Vec<(Item, Affine3A, &Solid)>) {
        let place = Affine3A::from_translation(key.centre().extend(0.0).xzy());
        let solids = |item: Item| {
            let solids = self.shapes.0[item.rule].solids[item.variant].iter();
            solids.map(move |(offset, solid)| (item, place.inverse() * item.transform * *offset, solid))
        };
        (place, self.scatter.solids_in(key.origin(), key.size()).into_iter().flat_map(solids).collect())
    }

    /// The parts of the items that stand in a square, each with its item's place.
    pub(super) fn parts_in(&self, origin: IVec2, side: i32) -> impl Iterator<Item = (&Part, Affine3A)> {
        let parts = |item: Item| {
            self.shapes.0[item.rule].parts[item.variant].iter().map(move |part| (part, item.transform))
        };
        self.scatter.solids_in(origin, side).into_iter().flat_map(parts)
    }

    /// `None` if nothing solid stands there.
    pub(crate) fn patch_shape(&self, key: ChunkKey) -> Option<(Affine3A, Shape)> {
        let (place, items) = self.patch(key);
        let shape = Shape::new(items.into_iter().map(|(_, place, solid)| (place, solid)));
        (shape.solid_count() > 0).then_some((place, shape))
    }

    /// The first item that a line meets. One that it starts in counts only with `from_inside`.
    pub fn intersect_ray(&self, from: Vec3, to: Vec3, from_inside: bool) -> Option<SurfaceHit> {
        let (way, mut nearest) = (to - from).try_normalize().map(|way| (way, from.distance(to)))?;
        let mut normal = None;
        for (index, rule) in self.shapes.0.iter().enumerate().filter(|(_, rule)| rule.reach > 0.0) {
            self.scatter.along(index, [from, to], [rule.girth, rule.reach], |item| {
                // From beside the item, since the search for a convex shape loses precision over a long way.
                let origin = Vec3::from(item.transform.translation);
                let skipped = ((origin - from).dot(way) - 2.0 * rule.reach).max(0.0);
                let inward = item.transform.matrix3.inverse();
                let ray = Ray::new(inward * (from - origin + way * skipped), inward * way);
                let parts = rule.parts[item.variant].iter().filter(|_| skipped < nearest);
                let hits = parts
                    .filter_map(|part| part.cast_ray(&ray, nearest - skipped))
                    .filter(|(distance, _)| from_inside || *distance > 0.0);
                if let Some((distance, outward)) = hits.min_by(|a, b| a.0.total_cmp(&b.0)) {
                    (nearest, normal) =
                        (skipped + distance, Some((item.transform.matrix3 * outward).normalize_or(-way)));
                }
                nearest
            });
        }
        normal.map(|normal| SurfaceHit { point: from + way * nearest, normal })
    }
}
