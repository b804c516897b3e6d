//! A character's shape, as the mover sees it: a convex core with a rounded shell. An upright capsule's
//! core is a line, which most pieces answer by arithmetic. Any other shape is shrunk by a thin shell,
//! so that the cores never touch and their normals stay steady.

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3Swizzles};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::math::Pose;
use rapier3d::parry::query::{self, Ray, RayCast, ShapeCastOptions};
use rapier3d::parry::shape::{self, SharedShape};

use crate::geometry::{Solid, split};

/// The shell of a shape that is not round, in metres.
const SHELL: f32 = 0.04;

/// Anything thinner would be lost in the mover's tolerances.
const MIN_RADIUS: f32 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capsule {
    pub radius: f32,
    /// From bottom to top, caps included.
    pub height: f32,
}

impl Default for Capsule {
    fn default() -> Self {
        Self { radius: 0.4, height: 1.8 }
    }
}

/// A character's shape before it is turned, which is the costly part to make.
#[derive(Clone)]
pub struct UnrotatedShape {
    core: SharedShape,
    radius: f32,
    /// Of the core, from the shape's own origin.
    centre: Vec3,
}

/// A form as it is turned now. Its feet are under its centre, level with its lowest point.
#[derive(Clone, Debug)]
pub struct CharacterShape {
    /// Of the shell.
    pub(crate) radius: f32,
    /// The height of the core.
    pub(crate) length: f32,
    /// `None` for an upright line. The pose is measured from the bottom of the core.
    pub(crate) core: Option<(Pose, SharedShape)>,
    /// How far it reaches sideways from its centre.
    pub(crate) reach: f32,
}

impl From<Capsule> for CharacterShape {
    fn from(Capsule { radius, height }: Capsule) -> Self {
        Self { radius, length: (height - 2.0 * radius).max(0.0), core: None, reach: radius }
    }
}

impl CharacterShape {
    /// The radius of an upright cylinder that holds it.
    pub fn girth(&self) -> f32 {
        self.reach
    }

    pub fn height(&self) -> f32 {
        self.length + 2.0 * self.radius
    }

    pub(crate) fn bounds(&self, feet: Vec3) -> Aabb {
        let half = Vec3::new(self.reach, self.height() / 2.0, self.reach);
        Aabb::from_half_extents(feet + Vec3::Y * half.y, half)
    }

    /// Whether it touches a box anywhere on the way from one place of its feet to another.
    pub fn sweeps_box(&self, [from, to]: [Vec3; 2], place: Affine3A, size: Vec3) -> bool {
        let Some((pose, stretch)) = split(place) else { return false };
        let block = shape::Cuboid::new((stretch * size).abs() / 2.0);
        if !self.bounds(from).merged(&self.bounds(to)).intersects(&block.aabb(&pose)) {
            return false;
        }
        let line = shape::Segment::new(Vec3::ZERO, Vec3::Y * self.length);
        let (offset, core) = self
            .core
            .as_ref()
            .map_or((Pose::IDENTITY, &line as &dyn shape::Shape), |(pose, core)| (*pose, &**core));
        let start = Pose::from_translation(from + Vec3::Y * self.radius) * offset;
        let touches =
            query::distance(&start, core, &pose, &block).is_ok_and(|gap| gap.distance <= self.radius);
        let options = ShapeCastOptions {
            target_distance: self.radius,
            ..ShapeCastOptions::with_max_time_of_impact(1.0)
        };
        touches
            || query::cast_shapes(&start, to - from, core, &pose, Vec3::ZERO, &block, options)
                .is_ok_and(|hit| hit.is_some())
    }

    /// Whether a point, measured from the feet, is in a capsule of this size.
    pub(crate) fn holds(&self, point: Vec3) -> bool {
        let axis = Vec3::Y * point.y.clamp(self.radius, self.radius + self.length);
        point.distance_squared(axis) < self.radius * self.radius
    }

    /// The share of `line` at which it enters a capsule of this size, and the normal there. `from` is
    /// measured from the feet.
    pub(crate) fn cast_ray(&self, from: Vec3, line: Vec3) -> Option<(f32, Vec3)> {
        let (length, base) = (line.length(), Vec3::Y * self.radius);
        let capsule = shape::Capsule::new(base, base + Vec3::Y * self.length, self.radius);
        let hit =
            capsule.cast_local_ray_and_get_normal(&Ray::new(from, line.try_normalize()?), length, true)?;
        (hit.time_of_impact > 0.0).then_some((hit.time_of_impact / length, hit.normal))
    }
}

impl UnrotatedShape {
    /// `None` unless the solid is convex and has a volume. Only the stretch of `transform` counts.
    pub fn new(transform: Affine3A, solid: &Solid) -> Option<Self> {
        let whole = solid.stretched(split(transform)?.1)?;
        whole.as_support_map()?;
        let round =
            |core, radius: f32| Some(Self { core, radius: radius.max(MIN_RADIUS), centre: Vec3::ZERO });
        if let Some(ball) = whole.as_ball() {
            return round(SharedShape::segment(Vec3::ZERO, Vec3::ZERO), ball.radius);
        }
        if let Some(capsule) = whole.as_capsule() {
            return round(SharedShape::new(capsule.segment), capsule.radius);
        }
        let bounds = whole.compute_local_aabb();
        let (centre, half) = (bounds.center(), bounds.half_extents());
        let radius = SHELL.min(half.min_element() / 2.0);
        let shrink = Mat3A::from_diagonal((half - radius) / half);
        let core = match (whole.as_convex_polyhedron(), whole.as_cylinder()) {
            (Some(hull), _) => Solid::Hull(hull.points().iter().map(|&point| point - centre).collect()),
            (_, Some(_)) => Solid::Cylinder { radius: half.x, height: 2.0 * half.y },
            _ => Solid::Box { half_extents: half },
        };
        Some(Self { core: core.stretched(shrink)?, radius: radius.max(MIN_RADIUS), centre })
    }

    /// The character shape under the rotation of `transform`, and where its feet then are.
    pub fn placed(&self, transform: Affine3A) -> (CharacterShape, Vec3) {
        let rotation = split(transform).map_or(Quat::IDENTITY, |(pose, _)| pose.rotation);
        let bounds = self.core.compute_aabb(&Pose::from_parts(Vec3::ZERO, rotation));
        let widest = bounds.mins.abs().max(bounds.maxs.abs()).xz();
        let is_upright = (rotation * Vec3::Y).xz().length() < 1e-4;
        let reach = match (self.core.as_cylinder(), is_upright) {
            (Some(cylinder), true) => cylinder.radius,
            (_, true) => self.core.compute_local_aabb().maxs.xz().length(),
            _ => widest.length(),
        };
        let is_line = self.core.as_segment().is_some() && reach < 1e-4;
        let pose = Pose::from_parts(Vec3::Y * -bounds.mins.y, rotation);
        let shape = CharacterShape {
            radius: self.radius,
            length: bounds.extents().y,
            core: (!is_line).then(|| (pose, self.core.clone())),
            reach: reach + self.radius,
        };
        let centre = Vec3::from(transform.translation) + rotation * self.centre;
        (shape, centre + Vec3::Y * (bounds.mins.y - self.radius))
    }
}
