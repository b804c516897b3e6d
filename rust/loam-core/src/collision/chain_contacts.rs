//! What a chain of points may run into on its next move.
//!
//! Each piece of the world is convex, so it lies wholly behind the plane through its nearest point. A chain that stays in front
//! of those planes passes through nothing, at any speed.

use glam::{Vec3, Vec3Swizzles};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use smallvec::SmallVec;

use super::QueryFilter;
use super::piece::{Gap, Piece};
use super::world::CollisionWorld;

/// Links that share one search of the world.
const RUN: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct Touch {
    /// It is this share of the way from the point `link` to the next.
    pub link: usize,
    pub share: f32,
    pub normal: Vec3,
    /// Negative inside.
    pub distance: f32,
}

impl CollisionWorld {
    /// Adds what is within `reach` of the chain, among colliders on `mask` whose owners are not `exceptions`.
    pub fn touch_chain(
        &mut self,
        points: &[Vec3],
        reach: f32,
        mask: u32,
        exceptions: &[u64],
        touches: &mut Vec<Touch>,
    ) {
        let filter = QueryFilter::solid(mask, exceptions);
        for first in (0..points.len() - 1).step_by(RUN) {
            let run = &points[first..points.len().min(first + RUN + 1)];
            self.prepare_ground(run[0]);
            let bounds = Aabb::from_points(run.iter().map(|point| point - run[0])).loosened(reach);
            let mut pieces = SmallVec::<[Piece; 16]>::new();
            self.parts_in(run[0], bounds, filter, |found| {
                Piece::collect(found, bounds, |piece| pieces.push(piece))
            });
            if pieces.is_empty() {
                continue;
            }
            let mut gaps = SmallVec::<[Gap; 16]>::new();
            gaps.extend(pieces.iter().map(|piece| piece.gap_to_point(Vec3::ZERO)));
            let mut near = SmallVec::new();
            for (link, ends) in (first..).zip(run.windows(2)) {
                let (from, to) = (ends[0] - run[0], ends[1] - run[0]);
                near.clear();
                for (piece, gap) in pieces.iter().zip(&mut gaps) {
                    let before = std::mem::replace(gap, piece.gap_to_point(to));
                    if let Some(dip) = dip(piece, [from, to], [before, *gap], reach)
                        && dip.1.distance < reach
                    {
                        near.push(dip);
                    }
                    if gap.distance < reach {
                        near.push((1.0, *gap));
                    }
                }
                if let Some(depth) = self.burial(&pieces, to, run[0], filter) {
                    near.clear();
                    near.push((1.0, Gap { distance: -depth, normal: Vec3::Y }));
                }
                keep_unhidden(&mut near, to - from);
                for &(share, Gap { distance, normal }) in &near {
                    touches.push(Touch { link, share, normal, distance });
                }
            }
        }
    }

    /// How far a point is under the terrain, unless it is in a cellar.
    fn burial(&self, pieces: &[Piece], point: Vec3, origin: Vec3, filter: QueryFilter) -> Option<f32> {
        let depth = pieces.iter().find_map(|piece| piece.ground_height(point.xz()))? - point.y;
        (depth > 0.0 && !self.has_collider_below(origin + point, filter)).then_some(depth)
    }
}

/// Where a link passes nearer to a piece than its ends do. Distance is convex along it, so its slope changes sign once.
fn dip(piece: &Piece, [from, to]: [Vec3; 2], [a, b]: [Gap; 2], reach: f32) -> Option<(f32, Gap)> {
    let line = to - from;
    let (falls, rises) = (a.normal.dot(line), b.normal.dot(line));
    if falls > -1e-4 || rises < 1e-4 || (a.distance + falls).max(b.distance - rises) > reach {
        return None;
    }
    let (mut share, mut gap) = (0.5, a);
    for stride in [0.25, 0.125, 0.0625, 0.03125, 0.015625, 0.0] {
        gap = piece.gap_to_point(from + line * share);
        share -= stride * gap.normal.dot(line).signum();
    }
    let normal = gap.normal.reject_from(line).try_normalize()?;
    Some((share, Gap { normal, distance: gap.distance * normal.dot(gap.normal) }))
}

/// Drops each whose nearest point is on or behind a nearer one's plane, or the seams of a flat floor would trip the chain.
fn keep_unhidden(near: &mut SmallVec<[(f32, Gap); 8]>, line: Vec3) {
    let spot = |&(share, gap): &(f32, Gap)| line * share - gap.normal * gap.distance;
    let is_end = |it: &(f32, Gap)| it.0 == 1.0;
    near.sort_unstable_by(|a, b| is_end(b).cmp(&is_end(a)).then(a.1.distance.total_cmp(&b.1.distance)));
    let mut index = 1;
    while index < near.len() {
        let it = near[index];
        let hides = |other: &(f32, Gap)| {
            let is_alike = is_end(other) == is_end(&it) || other.1.normal.dot(it.1.normal) > 0.99;
            is_alike && other.1.normal.dot(spot(&it) - spot(other)) < 0.002
        };
        if near[..index].iter().any(hides) { _ = near.remove(index) } else { index += 1 }
    }
}
