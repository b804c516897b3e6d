//! Leaves and petals, as textured cards.

use glam::{Vec2, Vec3};

use super::{Branch, DETAILS, Species};
use crate::base::curves::smoothstep;
use crate::base::hash::Rng;
use crate::geometry::mesh::Mesh;

/// At each level of detail: one card in so many is kept, and grows so many times.
const DETAIL: [(usize, f32); DETAILS] = [(1, 1.0), (2, 1.2), (5, 1.55), (19, 2.55), (53, 3.5), (101, 4.3)];

/// Seen from the front, with y up.
const CORNERS: [Vec2; 4] = [Vec2::new(-1.0, 1.0), Vec2::ONE, Vec2::new(1.0, -1.0), Vec2::NEG_ONE];

struct Card {
    centre: Vec3,
    /// Of unit length. Without them it faces the camera.
    axes: Option<(Vec3, Vec3)>,
    size: Vec2,
}

impl Card {
    /// `shade` gives the normal and the colour at a point.
    fn add_to(&self, mesh: &mut Mesh, shade: impl Fn(Vec3) -> (Vec3, [f32; 4])) {
        let first = mesh.positions.len() as i32;
        for corner in CORNERS {
            let offset = corner * self.size / 2.0;
            let position =
                self.centre + self.axes.map_or(Vec3::ZERO, |(right, up)| right * offset.x + up * offset.y);
            let (normal, colour) = shade(position);
            mesh.positions.push(position);
            mesh.normals.push(normal);
            mesh.colours.push(colour);
            mesh.uvs.push(Vec2::new(0.5, -0.5) * corner + 0.5);
            mesh.second_uvs.push(if self.axes.is_some() { Vec2::ZERO } else { offset });
        }
        mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|i| first + i));
    }
}

/// Cards on an ellipsoid along each twig. They are lit as that ellipsoid and the whole crown are, and not as flat cards.
pub(super) fn crown(
    species: &Species,
    branches: &[Branch],
    detail: usize,
    aspect: f32,
    rng: &mut Rng,
) -> Mesh {
    let twigs: Vec<&Branch> = branches.iter().filter(|branch| branch.end_radius == 0.0).collect();
    let (low, high) = twigs
        .iter()
        .fold((Vec3::MAX, Vec3::MIN), |(low, high), twig| (low.min(twig.end), high.max(twig.end)));
    let (heart, half) = (low.midpoint(high), (high - low + species.card_height) / 2.0);
    let longest = twigs.iter().map(|twig| twig.start.distance(twig.end)).fold(0.0, f32::max);
    let ((one_in, growth), mut mesh) = (DETAIL[detail], Mesh::default());
    // Counted from the top, so that every level of detail has the tip.
    let mut twigs = twigs;
    twigs.sort_by(|a, b| b.end.y.total_cmp(&a.end.y));
    for index in (0..twigs.len() * species.cards_a_twig).step_by(one_in) {
        let twig = twigs[index / species.cards_a_twig];
        let (along, length) = (twig.end - twig.start).normalize_and_length();
        let side = along.cross(Vec3::Y).normalize_or(Vec3::X);
        let middle = twig.start.lerp(twig.end, if species.is_combed { 0.55 } else { 0.8 });
        let out = rng.direction() * species.tuft * length / growth.sqrt();
        let centre = middle + along * out.x + side * out.y + side.cross(along) * out.z;
        let (facing, up) = match species.is_combed {
            true => (
                Vec3::Y * 0.6 + rng.direction(),
                (along + (centre - middle) / length + Vec3::NEG_Y * 0.15).normalize(),
            ),
            false => ((centre - middle).normalize() + rng.direction() * 0.7, rng.direction()),
        };
        let right = up.cross(facing).normalize_or(side);
        let up = if species.is_combed { up } else { facing.cross(right).normalize_or(Vec3::Y) };
        // Distant cards are few and large, so a conifer keeps its point only if they taper faster.
        let (least, gain) = if species.is_combed && detail > 1 { (0.1, 1.25) } else { (0.35, 0.65) };
        let height = species.card_height * growth * (least + gain * length / longest) * rng.between(0.9, 1.3);
        let random = rng.between(0.0, 1.0);
        // The few cards of a far crown would stand out above it.
        let highest = if detail > 2 { heart.y + 1.3 * half.y - height / 2.0 } else { f32::MAX };
        let card = Card {
            centre: centre.with_y(centre.y.min(highest)),
            axes: (detail <= 1).then_some((right, up)),
            size: Vec2::new(aspect, 1.0) * height,
        };
        card.add_to(&mut mesh, |point| {
            let outward = (point - heart) / half;
            let (outward, depth) = match species.is_combed {
                true => (outward.with_y(0.25), point.distance(twig.start) / length + 0.2 * outward.y),
                false => (outward, outward.length() + 0.35 * outward.y),
            };
            let normal =
                outward.normalize_or(Vec3::Y) + (point - middle).normalize_or_zero() * 0.55 + Vec3::Y * 0.25;
            (normal.normalize_or(Vec3::Y), [0.3 + 0.7 * smoothstep(0.2, 1.15, depth), 1.0, random, 1.0])
        });
    }
    mesh
}

/// A few heads, each on a stalk that takes its colour from the middle of the texture. Far away, a stalk is too thin to see.
pub(super) fn flowers(detail: usize, aspect: f32, rng: &mut Rng) -> Mesh {
    let mut mesh = Mesh::default();
    for _ in 0..3 {
        let head = (rng.direction() * 0.2).with_y(rng.between(0.42, 0.68));
        let (right, up) = (Vec3::Y * 1.3 + rng.direction()).normalize().any_orthonormal_pair();
        let (size, random) = (Vec2::new(aspect, 1.0) * rng.between(0.09, 0.13), rng.between(0.0, 1.0));
        let shade = |tinted: f32| {
            move |point: Vec3| (Vec3::Y, [0.4 + 0.6 * point.y / head.y, point.y, random, tinted])
        };
        Card { centre: head, axes: Some((right, up)), size }.add_to(&mut mesh, shade(1.0));
        if detail > 0 {
            continue;
        }
        let stalk = (head.normalize().any_orthonormal_vector(), head.normalize());
        Card { centre: head / 2.0, axes: Some(stalk), size: Vec2::new(0.01, head.length() - 0.01) }
            .add_to(&mut mesh, shade(0.0));
        mesh.uvs.iter_mut().rev().take(4).for_each(|uv| *uv = Vec2::splat(0.5));
    }
    mesh
}
