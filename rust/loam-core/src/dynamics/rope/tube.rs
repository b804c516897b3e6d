//! A rope's mesh: a closed tube with a ring at each point and one between. Only its vertices change as the rope moves, so they
//! are written straight in the form that Godot's renderer keeps.

use std::array::from_fn;
use std::f32::consts::FRAC_1_SQRT_2 as HALF;

use glam::{Vec2, Vec3, Vec3A, Vec4};

use crate::mesh::Mesh;

/// A ring has one more vertex, for the seam of its UVs.
const SIDES: usize = 8;
const RING: usize = SIDES + 1;

/// The first half of a ring. The rest is opposite.
const COSINES: Vec4 = Vec4::new(1.0, HALF, 0.0, -HALF);
const SINES: Vec4 = Vec4::new(0.0, HALF, 1.0, HALF);

#[derive(Default)]
pub struct Tube {
    /// From the rope's start.
    pub positions: Vec<[[f32; 3]; RING]>,
    /// Each one's normal and then its tangent, folded onto an octahedron, in 16 bits a number.
    pub frames: Vec<[[u32; 2]; RING]>,
    pub bounds: [Vec3; 2],
    path: Vec<Vec3A>,
}

/// Four directions by their coordinates. It gives the two numbers of each, from -1 to 1, and those of its opposite.
fn fold([x, y, z]: [Vec4; 3]) -> [[Vec4; 2]; 2] {
    let scale = (x.abs() + y.abs() + z.abs()).recip();
    let front = [x * scale, y * scale];
    let back = [(1.0 - front[1].abs()).copysign(x), (1.0 - front[0].abs()).copysign(y)];
    let is_front = z.cmpge(Vec4::ZERO);
    [
        from_fn(|i| Vec4::select(is_front, front[i], back[i])),
        from_fn(|i| -Vec4::select(is_front, back[i], front[i])),
    ]
}

/// Each number is from 0 to 1. Adding 2^23 leaves its whole part in the low bits, which is quicker than a cast.
fn pack(low: Vec4, high: Vec4) -> [u32; 4] {
    let [low, high] = [low, high].map(|it| (it * 65_534.0 + 8_388_608.0).to_array());
    from_fn(|i| low[i].to_bits() & 0xFFFF | high[i].to_bits() << 16)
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

    pub fn shape(&mut self, points: &[Vec3], radius: f32) {
        self.smooth(points);
        self.positions.clear();
        self.frames.clear();
        let (last, mut side, mut bounds) = (self.path.len() - 1, Vec3A::ZERO, [Vec3A::ZERO; 2]);
        for index in 0..=last {
            let point = self.path[index];
            let way = (self.path[(index + 1).min(last)] - self.path[index.saturating_sub(1)])
                .normalize_or(Vec3A::Y);
            // Carried from ring to ring, so that it never twists.
            side = side
                .reject_from_normalized(way)
                .try_normalize()
                .unwrap_or_else(|| way.any_orthonormal_vector());
            let other = way.cross(side);
            let normals = from_fn(|axis| COSINES * side[axis] + SINES * other[axis]);
            if index == 0 {
                self.add_ring(point - way * radius * 0.6, 0.0, normals);
            }
            self.add_ring(point, radius, normals);
            if index == last {
                self.add_ring(point + way * radius * 0.6, 0.0, normals);
            }
            bounds = [bounds[0].min(point), bounds[1].max(point)];
        }
        self.bounds = [(bounds[0] - radius).into(), (bounds[1] + radius).into()];
    }

    #[inline(always)]
    fn add_ring(&mut self, centre: Vec3A, radius: f32, normals: [Vec4; 3]) {
        let arms = normals.map(|it| it * radius);
        let halves =
            [1.0, -1.0].map(|sign| from_fn::<_, 3, _>(|axis| (arms[axis] * sign + centre[axis]).to_array()));
        self.positions.push(from_fn(|i| from_fn(|axis| halves[i / 4 % 2][axis][i % 4])));
        // A tangent is the normal of a quarter turn on. It has half the range, and the other half is for a mirrored one.
        let folded = fold(normals);
        let normals = folded.map(|[u, v]| pack(u * 0.5 + 0.5, v * 0.5 + 0.5));
        let tangents = folded.map(|[u, v]| pack(u * 0.5 + 0.5, v * 0.2499 + 0.75));
        self.frames.push(from_fn(|i| [normals[i / 4 % 2][i % 4], tangents[(i + 2) / 4 % 2][(i + 2) % 4]]));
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
