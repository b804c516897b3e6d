//! A character's shape, as the character controller sees it: a convex core with a rounded shell. An upright capsule's
//! core is a line, which most pieces answer by arithmetic. Any other shape is shrunk by a thin shell,
//! so that the cores never touch and their normals stay steady.

use super::piece::is_upright;
use std::sync::Arc;

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3Swizzles};
use rapier3d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d::parry::math::Pose;
use rapier3d::parry::query::details::local_ray_intersection_with_support_map_with_params;
use rapier3d::parry::query::gjk::VoronoiSimplex;
use rapier3d::parry::query::{self, Ray, ShapeCastOptions};
use rapier3d::parry::shape::{self, SharedShape, SupportMap};
use serde::{Deserialize, Serialize};

use crate::geometry::{Solid, split};

/// The shell of a shape that is not round, in metres.
const SHELL: f32 = 0.04;

/// Anything thinner would be lost in the character controller's tolerances.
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
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct CharacterShape {
    /// Of the shell.
    pub(crate) radius: f32,
    /// The height of the core.
    pub(crate) length: f32,
    /// `None` for an upright line. The pose is measured from the bottom of the core.
    #[serde(skip)]
    pub(crate) core: Option<(Pose, SharedShape)>,
    /// How far it reaches sideways from its centre.
    pub(crate) reach: f32,
    /// The body's other shapes, each with where its feet are from this one's. None is lower than this one.
    #[serde(skip)]
    extras: Option<Arc<[(Vec3, CharacterShape)]>>,
    /// How far those rise above this one.
    pub(crate) overhang: f32,
    /// Whether it may stand on other characters, and they on it. Otherwise they meet only side to side.
    pub is_stackable: bool,
}

impl From<Capsule> for CharacterShape {
    fn from(Capsule { radius, height }: Capsule) -> Self {
        Self {
            radius,
            length: (height - 2.0 * radius).max(0.0),
            core: None,
            reach: radius,
            extras: None,
            overhang: 0.0,
            is_stackable: false,
        }
    }
}

impl CharacterShape {
    /// The radius of an upright cylinder that holds it.
    pub fn girth(&self) -> f32 {
        self.reach
    }

    /// With a shell that is thicker by this many metres.
    pub(super) fn thickened(&self, margin: f32) -> Self {
        Self { radius: self.radius + margin, reach: self.reach + margin, ..self.clone() }
    }

    pub fn height(&self) -> f32 {
        self.length + 2.0 * self.radius + self.overhang
    }

    /// Joins shapes into one body. Each comes with where its feet are, and so does the result.
    pub fn join(mut shapes: Vec<(Self, Vec3)>) -> Option<(Self, Vec3)> {
        let lowest = (0..shapes.len()).min_by(|&a, &b| shapes[a].1.y.total_cmp(&shapes[b].1.y))?;
        let (first, feet) = shapes.remove(lowest);
        Some((
            first.with_extras(shapes.into_iter().map(|(shape, place)| (place - feet, shape)).collect()),
            feet,
        ))
    }

    fn with_extras(mut self, extras: Vec<(Vec3, Self)>) -> Self {
        for (offset, extra) in &extras {
            self.reach = self.reach.max(offset.xz().length() + extra.reach);
            self.overhang += (offset.y + extra.height() - self.height()).max(0.0);
        }
        Self { extras: (!extras.is_empty()).then(|| extras.into()), ..self }
    }

    /// Its other shapes, each with where the bottom of its core is from that of this one's.
    pub(crate) fn extras(&self) -> impl Iterator<Item = (Vec3, &Self)> {
        let extras = self.extras.as_deref().unwrap_or_default();
        extras.iter().map(|(offset, extra)| (offset + Vec3::Y * (extra.radius - self.radius), extra))
    }

    /// Whether it is one upright capsule or sphere.
    pub(crate) fn is_line(&self) -> bool {
        self.core.is_none() && self.extras.is_none()
    }

    /// The same on its feet, with this share of its height. Rounded ends keep their size, and a tilted core keeps its length.
    pub fn shortened(&self, share: f32) -> Self {
        let wanted = ((self.length + 2.0 * self.radius) * share - 2.0 * self.radius).max(0.0);
        let (core, length) = match &self.core {
            None => (None, wanted),
            Some((pose, core)) => {
                let scale = Vec3::new(1.0, (wanted / self.length).clamp(0.01, 1.0), 1.0);
                let squashed =
                    (is_upright(*pose) && scale.is_finite()).then(|| core.scale_dyn(scale, 8)).flatten();
                match squashed {
                    Some(core) => {
                        let pose = Pose::from_parts(pose.translation * scale, pose.rotation);
                        (Some((pose, SharedShape(core.into()))), self.length * scale.y)
                    }
                    None => (self.core.clone(), self.length),
                }
            }
        };
        let extras = self.extras.as_deref().unwrap_or_default().iter();
        Self { core, length, overhang: 0.0, ..self.clone() }.with_extras(
            extras.map(|(offset, it)| (offset.with_y(offset.y * share), it.shortened(share))).collect(),
        )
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
        let options = ShapeCastOptions {
            target_distance: self.radius,
            ..ShapeCastOptions::with_max_time_of_impact(1.0)
        };
        self.with_core(from, |start, core| {
            query::distance(&start, core, &pose, &block).is_ok_and(|gap| gap.distance <= self.radius)
                || query::cast_shapes(&start, to - from, core, &pose, Vec3::ZERO, &block, options)
                    .is_ok_and(|hit| hit.is_some())
        })
    }

    /// Calls `visit` with its core and the pose of that, for feet at a point.
    pub(crate) fn with_core<T>(&self, feet: Vec3, visit: impl FnOnce(Pose, &dyn shape::Shape) -> T) -> T {
        let base = Pose::from_translation(feet + Vec3::Y * self.radius);
        match &self.core {
            Some((pose, core)) => visit(base * *pose, &**core),
            None => visit(base, &shape::Segment::new(Vec3::ZERO, Vec3::Y * self.length)),
        }
    }

    /// The distance along a ray at which it enters, and the normal there. A ray that starts inside enters at 0.
    pub(crate) fn cast_ray(&self, feet: Vec3, ray: &Ray, limit: f32) -> Option<(f32, Vec3)> {
        if self.core.is_none() {
            return self
                .cast_ray_upright(ray.origin - feet, ray.dir)
                .filter(|(distance, _)| *distance <= limit);
        }
        // From beside the shape, since the search loses precision over a long way.
        let skipped = ((feet - ray.origin).dot(ray.dir) - 2.0 * (self.reach + self.height())).max(0.0);
        let near = Ray::new(ray.origin - feet + ray.dir * skipped, ray.dir);
        let (distance, normal) = self.with_core(Vec3::ZERO, |pose, core| {
            let shell = Shell(core.as_support_map()?, self.radius);
            let (local, simplex) = (near.inverse_transform_by(&pose), &mut VoronoiSimplex::new());
            let hit = local_ray_intersection_with_support_map_with_params(
                &shell,
                simplex,
                &local,
                limit - skipped,
                true,
            )?;
            Some((hit.time_of_impact, pose.rotation * hit.normal))
        })?;
        Some((skipped + distance, if distance > 0.0 { normal } else { -ray.dir }))
    }

    /// The same for an upright capsule, from a point that is measured from its feet.
    fn cast_ray_upright(&self, from: Vec3, direction: Vec3) -> Option<(f32, Vec3)> {
        let (low, high) = (self.radius, self.radius + self.length);
        let from_axis = |point: Vec3| point - Vec3::Y * point.y.clamp(low, high);
        if from_axis(from).length_squared() <= self.radius * self.radius {
            return Some((0.0, -direction));
        }
        // Measured back from the closest approach, which stays precise over a long way.
        let entry = |offset: Vec3, direction: Vec3| {
            let closest = -offset.dot(direction) / direction.length_squared();
            let depth = self.radius * self.radius - (offset + direction * closest).length_squared();
            Some(closest - (depth / direction.length_squared()).sqrt()).filter(|distance| *distance >= 0.0)
        };
        let side = entry(from.with_y(0.0), direction.with_y(0.0))
            .filter(|it| (low..=high).contains(&(from.y + direction.y * it)));
        let caps =
            || [low, high].into_iter().filter_map(|y| entry(from - Vec3::Y * y, direction)).reduce(f32::min);
        let distance = side.or_else(caps)?;
        Some((distance, from_axis(from + direction * distance).normalize_or(-direction)))
    }
}

/// A convex core, grown by a radius.
struct Shell<'a>(&'a dyn SupportMap, f32);

impl SupportMap for Shell<'_> {
    fn local_support_point(&self, direction: Vec3) -> Vec3 {
        self.0.local_support_point(direction) + direction.normalize_or_zero() * self.1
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

    /// The shape under the rotation of `transform`, and where its feet then are.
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
            ..Capsule::default().into()
        };
        let centre = Vec3::from(transform.translation) + rotation * self.centre;
        (shape, centre + Vec3::Y * (bounds.mins.y - self.radius))
    }
}
