//! A rope's mesh: a closed tube with a ring at each point and one between. Only its vertices change as the rope moves, so they
//! are written straight in the form that Godot's renderer keeps.

use std::f32::consts::FRAC_1_SQRT_2 as HALF;

use fearless_simd::{Level, dispatch};
use glam::{UVec4, Vec2, Vec3, Vec3A, Vec4};

use crate::geometry::mesh::Mesh;

/// A ring has one more vertex, for the seam of its UVs.
const SIDES: usize = 8;
const RING: usize = SIDES + 1;

/// The first half of a ring. The rest is opposite.
const COSINES: Vec4 = Vec4::new(1.0, HALF, 0.0, -HALF);
const SINES: Vec4 = Vec4::new(0.0, HALF, 1.0, HALF);

#[derive(Default)]
pub struct Tube {
    path: Vec<Vec3A>,
    /// At each point of the path, two directions that are square to it and to each other.
    axes: Vec<[Vec3A; 2]>,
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

/// Numbers from -1 to 1, in 16 bits over the range that has this middle and this half width. Adding 2^23 leaves the whole part in
/// the low bits, which is quicker than a cast.
#[inline(always)]
fn quantise(numbers: Vec4, middle: f32, half: f32) -> [u32; 4] {
    bytemuck::cast((numbers * (half * 65_534.0) + (middle * 65_534.0 + 8_388_608.0)).to_array())
}

/// One ring's normals and tangents, from two of its normals that are a quarter turn apart.
#[inline(always)]
fn write_frames(frames: &mut [[u32; 2]; RING], [side, other]: [Vec3A; 2]) {
    let along = |axis: usize| COSINES * side[axis] + SINES * other[axis];
    let pack = |(u, v): (Vec4, Vec4), middle: f32, half: f32| -> [u32; 4] {
        let (low, high) = (quantise(u, 0.5, 0.5), quantise(v, middle, half));
        (UVec4::from(low) & 0xFFFF | UVec4::from(high) << 16_u32).into()
    };
    let [near, far] = fold([along(0), along(1), along(2)]);
    // A tangent is the normal of a quarter turn on. It has half the range, and the other half is for a mirrored one.
    let normals: [u32; SIDES] = bytemuck::cast([pack(near, 0.5, 0.5), pack(far, 0.5, 0.5)]);
    let tangents: [u32; SIDES] = bytemuck::cast([pack(near, 0.75, 0.2499), pack(far, 0.75, 0.2499)]);
    for (index, frame) in frames.iter_mut().enumerate() {
        *frame = [normals[index % SIDES], tangents[(index + SIDES / 4) % SIDES]];
    }
}

/// One ring's positions, from two of its radii that are a quarter turn apart.
#[inline(always)]
fn write_positions(positions: &mut [f32; 3 * RING], centre: Vec3A, [side, other]: [Vec3A; 2]) {
    let arms = [side, (other + side) * HALF, other, (other - side) * HALF];
    // Four numbers are written as quickly as one, and the next position covers the spare.
    let mut put = |index: usize, at: Vec3A| at.extend(0.0).write_to_slice(&mut positions[3 * index..]);
    (0..SIDES / 2).for_each(|index| put(index, centre + arms[index]));
    (0..SIDES / 2).for_each(|index| put(index + SIDES / 2, centre - arms[index]));
    (centre + side).write_to_slice(&mut positions[3 * SIDES..]);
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
        // Compiled for each of the processors' sets of instructions, which saves a fifth.
        dispatch!(Level::new(), _ => self.write_rings(points, radius, bytes))
    }

    #[inline(always)]
    fn write_rings(&mut self, points: &[Vec3], radius: f32, bytes: &mut [u8]) -> [Vec3; 2] {
        self.smooth(points);
        let (positions, frames) = bytes.split_at_mut(Self::size(points.len()) / 20 * 12);
        let (positions, frames): (&mut [_], &mut [_]) =
            (bytemuck::cast_slice_mut(positions), bytemuck::cast_slice_mut(frames));
        self.find_axes();
        let (last, mut bounds) = (self.path.len() - 1, [Vec3A::ZERO; 2]);
        let rings = positions[1..].iter_mut().zip(&mut frames[1..]);
        for ((positions, frames), (&point, &[side, other])) in rings.zip(self.path.iter().zip(&self.axes)) {
            write_positions(positions, point, [side * radius, other * radius]);
            write_frames(frames, [side, other]);
            bounds = [bounds[0].min(point), bounds[1].max(point)];
        }
        for (tip, index, outward) in [(0, 0, -0.6), (last + 2, last, 0.6)] {
            let [side, other] = self.axes[index];
            let point = self.path[index] + side.cross(other) * radius * outward;
            write_positions(&mut positions[tip], point, [Vec3A::ZERO; 2]);
            frames[tip] = frames[index + 1];
        }
        [(bounds[0] - radius).into(), (bounds[1] + radius).into()]
    }

    #[inline(always)]
    fn find_axes(&mut self) {
        let (path, last, mut side) = (&self.path, self.path.len() - 1, Vec3A::ZERO);
        self.axes.resize(path.len(), [side; 2]);
        for (index, axes) in self.axes.iter_mut().enumerate() {
            let way = (path[(index + 1).min(last)] - path[index.saturating_sub(1)]).normalize_or(Vec3A::Y);
            // Carried from ring to ring, so that it never twists.
            side = square_to(side, way);
            *axes = [side, way.cross(side)];
        }
    }

    /// From the last point to the first, with one more between each two.
    #[inline(always)]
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
