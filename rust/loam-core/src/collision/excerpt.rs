//! A copy of the level within a rectangle, at every height. The land is worked out from its seed, so the copy is the same
//! wherever anyone has been, and any thread can take one.

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};
use rapier3d::parry::bounding_volume::Aabb;
use rapier3d::parry::math::Pose;
use rapier3d::parry::shape::{Triangle, TypedShape};

use super::obstacle::{Form, Obstacle};
use super::piece::{Piece, is_upright};
use super::shape::{ENDLESS, Part};
use super::world::Found;
use super::{CollisionWorld, Kinds, QueryFilter};
use crate::geometry::Solid;
use crate::terrain::{Grid, Landscape, WORLD_LIMIT};

/// The sides of the prism that stands in for a round shape that lies on its side.
const FACETS: u32 = 12;

/// A cylinder whose axis leans by less than this sine counts as upright.
const UPRIGHT: f32 = 0.02;

pub(crate) struct Excerpt {
    pub obstacles: Vec<Obstacle>,
    /// Each terrain, with only the stamps that touch the rectangle.
    pub lands: Vec<Landscape>,
    /// The square metres of land that were generated, counted once for the ground and once for each scatter.
    pub generated: [u32; 2],
    bounds: Aabb,
    floor_cos: f32,
}

impl CollisionWorld {
    /// What is still, and on a layer of `mask`. A surface is a floor if its normal's y is at least `floor_cos`.
    pub(crate) fn excerpt(&self, [low, high]: [Vec2; 2], mask: u32, floor_cos: f32) -> Excerpt {
        let bounds = Aabb::new(low.extend(-ENDLESS).xzy(), high.extend(ENDLESS).xzy());
        let mut excerpt =
            Excerpt { obstacles: Vec::new(), lands: Vec::new(), generated: [0; 2], bounds, floor_cos };
        let limit = Vec2::splat(WORLD_LIMIT as f32 / 2.0);
        let corner = |point: Vec2| point.clamp(-limit, limit).floor().as_ivec2();
        let square = |margin: f32| {
            let origin = corner(low - margin);
            (origin, (corner(high + margin) - origin).max_element() + 1)
        };
        for (.., landscape) in self.land.terrains.iter().filter(|it| it.1 & mask != 0) {
            let (origin, side) = square(0.0);
            excerpt.add_terrain(landscape, Grid::square(origin, side as usize + 1, 1));
        }
        for (.., scatter) in self.land.scatters.iter().filter(|it| it.1 & mask != 0) {
            let (origin, side) = square(scatter.overhang());
            excerpt.generated[1] += (side * side) as u32;
            for (part, place) in scatter.parts_in(origin, side) {
                excerpt.add_convex(part, place * affine(part.pose));
            }
        }
        let filter =
            QueryFilter { level_only: true, ..QueryFilter::new(mask, Kinds::STATIC | Kinds::DYNAMIC) };
        self.parts_in_column([low, high], filter, |found, bounds| excerpt.add(found, bounds));
        excerpt
    }
}

fn affine(pose: Pose) -> Affine3A {
    Affine3A::from_rotation_translation(pose.rotation, pose.translation)
}

impl Excerpt {
    /// A floor for bodies that keep their height because they have none.
    pub fn add_floor(&mut self, height: f32) {
        let (low, high) = (self.bounds.mins.with_y(height), self.bounds.maxs.with_y(height));
        self.push(low, high, true, Form::Plane { point: Vec3::Y * height, normal: Vec3::Y });
    }

    fn push(&mut self, low: Vec3, high: Vec3, has_floor: bool, form: Form) {
        if low.cmple(self.bounds.maxs).all() && high.cmpge(self.bounds.mins).all() {
            self.obstacles.push(Obstacle { low, high, has_floor, form });
        }
    }

    fn add_terrain(&mut self, landscape: &Landscape, grid: Grid) {
        let land = landscape.within(grid);
        let solid = Solid::HeightField { width: grid.width, heights: land.sample_with_holes(grid) };
        let centre = grid.origin.as_vec2() + (grid.width - 1) as f32 / 2.0;
        if let Some(part) = Part::new(Affine3A::from_translation(centre.extend(0.0).xzy()), &solid) {
            self.add_field(&part, part.pose, true);
        }
        self.generated[0] += grid.sample_count() as u32;
        self.lands.push(land);
    }

    fn add_field(&mut self, part: &Part, pose: Pose, is_terrain: bool) {
        let Aabb { mins, maxs } = part.shape.compute_aabb(&pose);
        self.push(
            mins,
            maxs,
            true,
            Form::Field { shape: part.shape.clone(), pose, lean: part.lean, is_terrain },
        );
    }

    fn add(&mut self, found @ Found { part, pose, .. }: Found, bounds: Aabb) {
        match part.shape.as_typed_shape() {
            TypedShape::HeightField(_) if is_upright(pose) => self.add_field(part, pose, false),
            TypedShape::HeightField(_) | TypedShape::TriMesh(_) => Piece::collect(found, bounds, |piece| {
                if let Piece::Triangle(Triangle { a, b, c }) = piece {
                    self.add_triangle([a, c, b], part.is_one_sided);
                }
            }),
            TypedShape::HalfSpace(plane) => {
                let (point, normal) = (pose.translation, pose.rotation * plane.normal);
                let top = if normal == Vec3::Y { point.y } else { ENDLESS };
                let Aabb { mins, maxs } = self.bounds;
                self.push(mins, maxs.with_y(top), normal.y >= self.floor_cos, Form::Plane { point, normal });
            }
            _ => self.add_convex(part, affine(pose)),
        }
    }

    /// Its corners run anticlockwise about its front.
    fn add_triangle(&mut self, [a, b, c]: [Vec3; 3], is_one_sided: bool) {
        let Some(front) = (b - a).cross(c - a).try_normalize() else { return };
        let (corners, normal) = if front.y < 0.0 { ([a, c, b], -front) } else { ([a, b, c], front) };
        let has_floor = if is_one_sided { front.y } else { normal.y } >= self.floor_cos;
        self.push(a.min(b).min(c), a.max(b).max(c), has_floor, Form::Triangle { corners, normal });
    }

    fn add_convex(&mut self, part: &Part, place: Affine3A) {
        let (centre, [x, y, z]) =
            (Vec3::from(place.translation), Vec3::AXES.map(|it| place.transform_vector3(it)));
        let (width, lean) = (x.length().max(z.length()), y.xz().length() / y.length());
        let mut prism = |half: Vec3, rounding: f32| {
            let (axis, half) = (x.xz().normalize(), half * Vec3::new(x.length(), y.length(), z.length()));
            let flat = axis.abs() * half.x + axis.perp().abs() * half.z + rounding;
            let extent = flat.extend(half.y).xzy();
            let form = Form::Prism { centre: centre.xz(), axis, half: half.xz(), rounding };
            self.push(centre - extent, centre + extent, true, form);
        };
        let (corners, faces) = match part.shape.as_typed_shape() {
            TypedShape::Cuboid(it) if lean < 1e-5 => return prism(it.half_extents, 0.0),
            TypedShape::Cylinder(it) if lean < UPRIGHT => {
                return prism(Vec3::Y * it.half_height, it.radius * width);
            }
            // Such as the trunk of a tree that leans.
            TypedShape::Cylinder(it) if it.half_height > 3.0 * it.radius && lean < 0.5 => {
                return self.add_capsule(
                    [centre - y * it.half_height, centre + y * it.half_height],
                    it.radius * width,
                );
            }
            TypedShape::Ball(it) => return self.add_capsule([centre; 2], it.radius * width),
            TypedShape::Capsule(it) => {
                let ends = [it.segment.a, it.segment.b].map(|end| place.transform_point3(end));
                return self.add_capsule(ends, it.radius * width);
            }
            TypedShape::Cuboid(it) => it.to_trimesh(),
            TypedShape::Cylinder(it) => it.to_trimesh(FACETS),
            TypedShape::ConvexPolyhedron(it) => it.to_trimesh(),
            TypedShape::TriMesh(it) => (it.vertices().to_vec(), it.indices().to_vec()),
            _ => return,
        };
        let is_closed = part.shape.is_convex() && place.matrix3.determinant() > 0.0;
        for face in faces {
            self.add_triangle(face.map(|index| place.transform_point3(corners[index as usize])), is_closed);
        }
    }

    fn add_capsule(&mut self, ends @ [a, b]: [Vec3; 2], radius: f32) {
        self.push(a.min(b) - radius, a.max(b) + radius, true, Form::Capsule { ends, radius });
    }
}
