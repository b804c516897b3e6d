//! The place that a body of water fills: level, and rectangular or round from above.

use glam::{Affine3A, IVec2, Mat3A, Quat, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};

use crate::geometry::mesh::Mesh;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pool {
    /// The middle of the surface.
    pub top: Vec3,
    /// About y.
    pub turn: Quat,
    pub half: Vec2,
    pub depth: f32,
    pub is_round: bool,
}

impl Pool {
    /// The least one that holds a box.
    pub fn around(place: Affine3A, half: Vec3, is_round: bool) -> Option<Self> {
        let side = Vec3::from(place.matrix3.x_axis).with_y(0.0).normalize_or(Vec3::X);
        let turn = Quat::from_rotation_y(libm::atan2f(-side.z, side.x));
        let half = (Mat3A::from_quat(turn.inverse()) * place.matrix3).abs() * half;
        let top = Vec3::from(place.translation) + Vec3::Y * half.y;
        (top.is_finite() && half.is_finite() && half.min_element() > 0.0).then_some(Self {
            top,
            turn,
            half: half.xz(),
            depth: 2.0 * half.y,
            is_round,
        })
    }

    /// Its surface, about its own middle and unturned, fine enough for ripples to move. Its UV goes from 0 to 1 across it.
    pub fn mesh(&self) -> Mesh {
        let (mut mesh, cells) =
            (Mesh::default(), (self.half * 12.0).clamp(Vec2::splat(8.0), Vec2::splat(128.0)).as_ivec2());
        for (x, z) in (0..=cells.y).flat_map(|z| (0..=cells.x).map(move |x| (x, z))) {
            let square = IVec2::new(x, z).as_vec2() / cells.as_vec2() * 2.0 - 1.0;
            let across = if self.is_round {
                square * (1.0 - square.yx() * square.yx() / 2.0).powf(0.5)
            } else {
                square
            };
            mesh.positions.push((across * self.half).extend(0.0).xzy());
            mesh.normals.push(Vec3::Y);
            mesh.tangents.push(Vec3::X);
            mesh.uvs.push((across + 1.0) / 2.0);
            if x > 0 && z > 0 {
                let (here, before) = (z * (cells.x + 1) + x, (z - 1) * (cells.x + 1) + x);
                mesh.indices.extend([before - 1, before, here, before - 1, here, here - 1]);
            }
        }
        mesh
    }

    /// From -1 to 1 across it.
    pub fn across(&self, point: Vec3) -> Vec2 {
        (self.turn.inverse() * (point - self.top)).xz() / self.half
    }

    /// Whether a ball is in it, going by its centre from above.
    pub fn wets(&self, centre: Vec3, radius: f32) -> bool {
        (-radius..self.depth + radius).contains(&(self.top.y - centre.y)) && {
            let across = self.across(centre);
            (if self.is_round { across.length() } else { across.abs().max_element() }) <= 1.0
        }
    }
}
