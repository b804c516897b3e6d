//! The places in a space that change how characters move, and where their routes lead: gravity areas, ladders, water, costs and links.

use crate::terrain::WaterSurface;
use std::sync::Arc;

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::partitioning::{Bvh, BvhBuildStrategy};
use smallvec::SmallVec;

use crate::base::EntityId;
use crate::collision::{CharacterShape, Shape};
use crate::dynamics::Pool;
use crate::geometry::Solid;
use crate::movement::Ladder;
use crate::navigation::{AreaEffect, LinkKind, PathArea, PathLink, PathMarkup};
use crate::terrain::Landscape;

/// A character this near to a ladder is at it, in metres.
const LADDER_REACH: f32 = 0.15;

/// How far past the middle of a ladder the floor at its top is taken to begin, in metres.
const LADDER_LANDING: f32 = 0.4;

#[derive(Clone, Copy, Debug)]
pub enum Pull {
    Uniform(Vec3),
    /// It has this strength at `unit_distance`, and falls off with the square. At 0 it does not fall off.
    Point {
        centre: Vec3,
        strength: f32,
        unit_distance: f32,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Gravity {
    pub pull: Pull,
    /// The highest counts first.
    pub priority: i32,
    /// Whether it replaces what has counted so far, and whether it ends the sum.
    pub replaces: bool,
    pub is_last: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Effect {
    Gravity(Gravity),
    /// With the way that a climber faces.
    Ladder(Vec2),
    /// What a metre in it costs a route.
    PathCost(f32),
}

pub struct Zone {
    pub owner: EntityId,
    /// In global space.
    pub shape: Arc<Shape>,
    /// The layers of the characters that it acts on.
    pub mask: u32,
    pub effect: Effect,
}

#[derive(Default)]
pub struct Zones {
    zones: Vec<(Zone, Aabb)>,
    tree: Bvh,
    /// Each with its mask.
    pub pools: Vec<(Pool, u32)>,
    /// Those besides the ladders'.
    pub links: Vec<PathLink>,
    /// The terrain, for its rivers and lakes.
    pub land: Option<Arc<Landscape>>,
}

impl Pull {
    fn at(self, point: Vec3) -> Vec3 {
        match self {
            Self::Uniform(gravity) => gravity,
            Self::Point { centre, strength, unit_distance } => {
                let (way, distance) = (centre - point).normalize_and_length();
                let falloff = if unit_distance > 0.0 { unit_distance / distance } else { 1.0 };
                if distance > 1e-3 { way * strength * falloff * falloff } else { Vec3::ZERO }
            }
        }
    }
}

impl Zones {
    pub fn set(&mut self, zones: Vec<Zone>) {
        self.zones =
            zones.into_iter().filter_map(|zone| zone.shape.bounds().map(|bounds| (zone, bounds))).collect();
        self.tree = Bvh::from_iter(
            BvhBuildStrategy::Binned,
            self.zones.iter().map(|(_, bounds)| *bounds).enumerate(),
        );
    }

    /// What pathfinding needs of them.
    pub fn markup(&self) -> PathMarkup {
        let mut markup = PathMarkup { areas: Vec::new(), links: self.links.clone() };
        for (Zone { owner, shape, mask, effect }, bounds) in &self.zones {
            match *effect {
                Effect::PathCost(cost) => markup.areas.push(PathArea {
                    shape: shape.clone(),
                    effect: AreaEffect::Cost(cost),
                    mask: *mask,
                }),
                Effect::Ladder(facing) => {
                    let (middle, landing) = (bounds.center(), (facing * LADDER_LANDING).extend(0.0).xzy());
                    markup.links.push(PathLink {
                        owner: *owner,
                        kind: LinkKind::Ladder,
                        ends: [middle.with_y(bounds.mins.y), middle.with_y(bounds.maxs.y) + landing],
                        through: facing,
                        opening: Vec2::INFINITY,
                        cost: 1.0,
                        is_two_way: true,
                        mask: *mask,
                    });
                }
                Effect::Gravity(_) => {}
            }
        }
        markup.areas.extend(self.pools.iter().map(|&(Pool { top, turn, half, depth, is_round }, mask)| {
            let (solid, scale) = match is_round {
                true => (Solid::Cylinder { radius: 1.0, height: 2.0 }, Vec2::splat(half.element_sum() / 2.0)),
                false => (Solid::Box { half_extents: Vec3::ONE }, half),
            };
            let place = Affine3A::from_scale_rotation_translation(
                scale.extend(depth / 2.0).xzy(),
                turn,
                top - Vec3::Y * depth / 2.0,
            );
            PathArea {
                shape: Arc::new(Shape::new([(place, &solid)])),
                effect: AreaEffect::Water(top.y),
                mask,
            }
        }));
        markup
    }

    /// The gravity at a body, given that of the space, and the ladder that it is at.
    pub(crate) fn around(
        &self,
        feet: Vec3,
        shape: &CharacterShape,
        layer: u32,
        default: Vec3,
    ) -> (Vec3, Option<Ladder>) {
        if self.zones.is_empty() {
            return (default, None);
        }
        let mut near: SmallVec<[u32; 4]> =
            self.tree.intersect_aabb(&shape.bounds(feet).loosened(LADDER_REACH)).collect();
        near.sort_unstable();
        let (radius, height) = (shape.girth().min(shape.height() / 2.0), shape.height());
        let touches = |zone: &Zone, margin: f32| {
            zone.mask & layer != 0
                && [0.0, radius, height / 2.0, height - radius]
                    .iter()
                    .any(|&y| zone.shape.holds(feet + Vec3::Y * y, radius + margin))
        };
        let (mut pulls, mut ladder) = (SmallVec::<[Gravity; 4]>::new(), None);
        for (zone, bounds) in near.into_iter().map(|index| &self.zones[index as usize]) {
            match zone.effect {
                Effect::Gravity(gravity) if touches(zone, 0.0) => pulls.push(gravity),
                Effect::Ladder(facing)
                    if touches(zone, LADDER_REACH)
                        && ladder.is_none_or(|it: Ladder| it.top < bounds.maxs.y) =>
                {
                    ladder = Some(Ladder { facing, top: bounds.maxs.y });
                }
                _ => {}
            }
        }
        pulls.sort_by_key(|it| std::cmp::Reverse(it.priority));
        let mut sum = Vec3::ZERO;
        for Gravity { pull, replaces, is_last, .. } in pulls {
            sum = pull.at(feet) + if replaces { Vec3::ZERO } else { sum };
            if is_last {
                return (sum, ladder);
            }
        }
        (sum + default, ladder)
    }

    /// The highest water that a body is in.
    pub(crate) fn water_at(&self, feet: Vec3, height: f32, layer: u32) -> Option<WaterSurface> {
        let (middle, radius) = (feet + Vec3::Y * height / 2.0, height / 2.0);
        let pools = self.pools.iter().filter(|(pool, mask)| mask & layer != 0 && pool.wets(middle, radius));
        let lake = self.land.as_ref().and_then(|land| land.water_around(middle, radius));
        pools
            .map(|(pool, _)| WaterSurface { level: pool.top.y, flow: glam::Vec2::ZERO })
            .chain(lake)
            .max_by(|a, b| a.level.total_cmp(&b.level))
    }
}
