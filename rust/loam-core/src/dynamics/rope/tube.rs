//! A rope's mesh: a closed tube with a ring at each point and one between. Only its vertices change as the rope moves, so they
//! are written straight in the form that Godot's renderer keeps.

use std::f32::consts::FRAC_1_SQRT_2 as HALF;

use glam::{UVec4, Vec2, Vec3, Vec3A, Vec4};

use crate::mesh::Mesh;

/// A ring has one more vertex, for the seam of its UVs.
const SIDES: usize = 8;
const RING: usize = SIDES + 1;

/// The first half of a ring. The rest is opposite.
const COSINES: Vec4 = Vec4::new(1.0, HALF, 0.0, -HALF);
const SINES: Vec4 = Vec4::new(0.0, HALF, 1.0, HALF);

#[derive(Default)]
pub struct Tube {
    path: Vec<Vec3A>,
}

/// Four directions by their coordinates. It gives the two numbers of each, from -1 to 1, and then those of its opposite.
#[inline(always)]
fn fold([x, y, z]: [Vec4; 3]) -> [(Vec4, Vec4); 2] {
    let scale = (x.abs() + y.abs() + z.abs()).recip();
    let (u, v, is_front) = (x * scale, y * scale, z.cmpge(Vec4::ZERO));
    let (back_u, back_v) = ((1.0 - v.abs()).copysign(x), (1.0 - u.abs()).copysign(y));
    [
        (Vec4::select(is_front, u, back_u), Vec4::select(is_front, v, back_v)),
        (-Vec4::select(is_front, back_u, u), -Vec4::select(is_front, back_v, v)),
    ]
}

/// Each number is from 0 to 1. Adding 2^23 leaves its whole part in the low bits, which is quicker than a cast.
#[inline(always)]
fn pack(low: Vec4, high: Vec4) -> UVec4 {
    let bits = |it: Vec4| bytemuck::cast::<_, [u32; 4]>((it * 65_534.0 + 8_388_608.0).to_array());
    UVec4::from(bits(low)) & 0xFFFF | UVec4::from(bits(high)) << 16
}

/// One ring's positions, and its normals and tangents, from the first half of its normals.
#[inline(always)]
fn write_ring(
    positions: &mut [[f32; 3]; RING],
    frames: &mut [[u32; 2]; RING],
    centre: Vec3A,
    radius: f32,
    normals: [Vec4; 3],
) {
    let ([x, y, z], folded) = (normals, fold(normals));
    for side in 0..SIDES / 2 {
        let arm = Vec3A::new(x[side], y[side], z[side]) * radius;
        (positions[side], positions[side + SIDES / 2]) = ((centre + arm).into(), (centre - arm).into());
    }
    for (half, (u, v)) in folded.into_iter().enumerate() {
        // A tangent is the normal of a quarter turn on. It has half the range, and the other half is for a mirrored one.
        let (normals, tangents) =
            (pack(u * 0.5 + 0.5, v * 0.5 + 0.5), pack(u * 0.5 + 0.5, v * 0.2499 + 0.75));
        for lane in 0..SIDES / 2 {
            let side = half * SIDES / 2 + lane;
            (frames[side][0], frames[(side + SIDES * 3 / 4) % SIDES][1]) = (normals[lane], tangents[lane]);
        }
    }
    (positions[SIDES], frames[SIDES]) = (positions[0], frames[0]);
}

/// The unit vector nearest to `side` that is square to `way`. Each ring waits for the last one's, so a slight bend is spared a root.
#[inline(always)]
fn square_to(side: Vec3A, way: Vec3A) -> Vec3A {
    let along = side.dot(way);
    let (across, squared) = (side - way * along, side.length_squared() - along * along);
    if squared > 0.95 {
        return across * (1.5 - 0.5 * squared);
    }
    across.try_normalize().unwrap_or_else(|| way.any_orthonormal_vector())
}

impl Tube {
    /// What stays the same for a rope of this many points. UV's x goes round from 0 to 1, and its y is metres from the last
    /// point, so that a texture stays put on a rope that is reeled.
    pub fn layout(points: usize, spacing: f32) -> Mesh {
        let rings = 2 * points + 1;
        let uv = |index: usize| {
            let ring = (index / RING).clamp(1, rings - 2) - 1;
            Vec2::new((index % RING) as f32 / SIDES as f32, ring as f32 * spacing / 2.0)
        };
        let [positions, normals, tangents] = [Vec3::ZERO, Vec3::Y, Vec3::X].map(|it| vec![it; rings * RING]);
        let mut mesh = Mesh {
            positions,
            normals,
            tangents,
            uvs: (0..rings * RING).map(uv).collect(),
            ..Mesh::default()
        };
        mesh.join_rings(RING as i32, rings as i32);
        mesh
    }

    /// The bytes that [`write`](Self::write) needs for this many points.
    pub fn size(points: usize) -> usize {
        (2 * points + 1) * RING * 20
    }

    /// Every position, measured from the rope's start, and then every normal and tangent, folded onto an octahedron in 16 bits a
    /// number. Gives the corners of the box round them.
    pub fn write(&mut self, points: &[Vec3], radius: f32, bytes: &mut [u8]) -> [Vec3; 2] {
        self.smooth(points);
        let (positions, frames) = bytes.split_at_mut(Self::size(points.len()) / 20 * 12);
        let (positions, frames) = (bytemuck::cast_slice_mut(positions), bytemuck::cast_slice_mut(frames));
        let (last, mut side, mut bounds) = (self.path.len() - 1, Vec3A::ZERO, [Vec3A::ZERO; 2]);
        for (index, &point) in self.path.iter().enumerate() {
            let way = (self.path[(index + 1).min(last)] - self.path[index.saturating_sub(1)])
                .normalize_or(Vec3A::Y);
            // Carried from ring to ring, so that it never twists.
            side = square_to(side, way);
            let other = way.cross(side);
            let along = |axis: usize| COSINES * side[axis] + SINES * other[axis];
            let normals = [along(0), along(1), along(2)];
            write_ring(&mut positions[index + 1], &mut frames[index + 1], point, radius, normals);
            if index == 0 || index == last {
                let (tip, outward) = if index == 0 { (0, -0.6) } else { (last + 2, 0.6) };
                write_ring(
                    &mut positions[tip],
                    &mut frames[tip],
                    point + way * radius * outward,
                    0.0,
                    normals,
                );
            }
            bounds = [bounds[0].min(point), bounds[1].max(point)];
        }
        [(bounds[0] - radius).into(), (bounds[1] + radius).into()]
    }

    /// From the last point to the first, with one more between each two.
    fn smooth(&mut self, points: &[Vec3]) {
        let at = |index: usize| Vec3A::from(points[index.min(points.len() - 1)] - points[0]);
        self.path.clear();
        for index in (1..points.len()).rev() {
            let (from, to) = (at(index), at(index - 1));
            let (line, bulge) = (to - from, (from + to - at(index + 1) - at(index.saturating_sub(2))) / 16.0);
            let along = line * (bulge.dot(line) / line.length_squared().max(1e-12));
            self.path.extend([from, from.midpoint(to) + bulge - along]);
        }
        self.path.push(Vec3A::ZERO);
    }
}
