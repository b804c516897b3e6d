//! The solids and the faces of ramps and stairs.

use glam::{Vec3, Vec3Swizzles};

use super::columns::Raster;
use super::layout::{Material, Ramp};
use crate::geometry::Solid;
use crate::structures::Section;

/// The box that a ramp fills, in metres.
struct Slope {
    centre: Vec3,
    /// Uphill, and to its right.
    forward: Vec3,
    right: Vec3,
    /// From the centre to the high end, the top and the right side.
    run: Vec3,
    rise: Vec3,
    width: Vec3,
}

/// `low` and `high` are the ramp's corners in metres.
pub(super) fn add(
    section: &mut Section,
    ramp: &Ramp,
    [low, high]: [Vec3; 2],
    material: Material,
    raster: &Raster,
) {
    let (centre, half) = (low.midpoint(high), (high - low) / 2.0);
    let forward = ramp.rises.direction().extend(0).xzy().as_vec3();
    let right = forward.cross(Vec3::Y);
    let slope =
        Slope { centre, forward, right, run: forward * half, rise: Vec3::Y * half, width: right * half };
    let shows = |normal: Vec3| match normal.y {
        0.0 => !raster.is_solid(ramp.rect.beside(normal.xz().as_ivec2()), ramp.from, ramp.to),
        _ => !raster.is_solid(ramp.rect, ramp.from - 1, ramp.from),
    };
    let shown = [forward, -right, right, Vec3::NEG_Y].map(shows);
    match ramp.steps {
        0 => slope.add_wedge(section, material, shown),
        steps => slope.add_steps(section, material, shown, steps),
    }
}

impl Slope {
    /// `shown` is for its back, its left, its right and its underside.
    fn add_wedge(&self, section: &mut Section, material: Material, shown: [bool; 4]) {
        let &Self { centre, forward, right, run, rise, width } = self;
        let profile = [-run - rise, run - rise, run + rise];
        let [left_side, right_side] = [-width, width].map(|side| profile.map(|corner| corner + side));
        section.solids.push((centre, Solid::Hull([left_side, right_side].concat())));
        let mesh = section.surface(material);
        let [l, r] = [left_side, right_side].map(|side| side.map(|corner| corner + centre));
        mesh.add_polygon(&[l[0], r[0], r[2], l[2]], right.cross(run + rise).normalize());
        let others = [
            (&[l[1], r[1], r[2], l[2]][..], forward),
            (&l, -right),
            (&r, right),
            (&[l[0], r[0], r[1], l[1]], Vec3::NEG_Y),
        ];
        for ((corners, normal), _) in others.into_iter().zip(shown).filter(|it| it.1) {
            mesh.add_polygon(corners, normal);
        }
    }

    fn add_steps(
        &self,
        section: &mut Section,
        material: Material,
        [back, left, right, underside]: [bool; 4],
        steps: i32,
    ) {
        let share = |count: i32| 2.0 * count as f32 / steps as f32 - 1.0;
        let at = |(along, up): (i32, i32), side: f32| {
            self.centre + self.run * share(along) + self.rise * share(up) + self.width * side
        };
        let across = |a, b| [at(a, -1.0), at(a, 1.0), at(b, 1.0), at(b, -1.0)];
        for step in 0..steps {
            let (foot, top) = (at((step, 0), -1.0), at((step + 1, step + 1), 1.0));
            section.solids.push((foot.midpoint(top), Solid::Box { half_extents: (top - foot).abs() / 2.0 }));
            let mesh = section.surface(material);
            mesh.add_polygon(&across((step, step), (step, step + 1)), -self.forward);
            mesh.add_polygon(&across((step, step + 1), (step + 1, step + 1)), Vec3::Y);
            for (side, _) in [(-1.0, left), (1.0, right)].into_iter().filter(|it| it.1) {
                let corners = [(step, 0), (step + 1, 0), (step + 1, step + 1), (step, step + 1)];
                mesh.add_polygon(&corners.map(|it| at(it, side)), self.right * side);
            }
        }
        for (is_shown, end, normal) in
            [(back, (steps, steps), self.forward), (underside, (0, 0), Vec3::NEG_Y)]
        {
            if is_shown {
                section.surface(material).add_polygon(&across((steps, 0), end), normal);
            }
        }
    }
}
