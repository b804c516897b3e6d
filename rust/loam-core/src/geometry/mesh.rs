//! Triangles ready for a renderer.

use glam::{Vec2, Vec3};

/// One instance of a mesh is a transform in three rows, then four numbers for its shader.
pub const INSTANCE_FLOATS: usize = 16;

/// An indexed triangle list with one normal a vertex. Each other attribute has one value a vertex, or none at all.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    /// The way that the first UV's x grows.
    pub tangents: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub second_uvs: Vec<Vec2>,
    pub colours: Vec<[f32; 4]>,
    pub indices: Vec<i32>,
}

impl Mesh {
    pub fn triangle_count(&self) -> usize {
        self.indices.len() / 3
    }

    pub fn triangles(&self) -> impl Iterator<Item = [Vec3; 3]> + '_ {
        self.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|i| self.positions[i as usize]))
    }

    /// Adds another mesh that has the same attributes, moved by `offset`.
    pub fn append(&mut self, other: Self, offset: Vec3) {
        let first = self.positions.len() as i32;
        self.indices.extend(other.indices.iter().map(|index| first + index));
        self.positions.extend(other.positions.iter().map(|position| position + offset));
        self.normals.extend(other.normals);
        self.tangents.extend(other.tangents);
        self.uvs.extend(other.uvs);
        self.second_uvs.extend(other.second_uvs);
        self.colours.extend(other.colours);
    }

    /// Adds a copy of a vertex, with all its attributes, at another position.
    pub(crate) fn copy_vertex(&mut self, index: usize, position: Vec3) {
        self.positions.push(position);
        self.normals.push(self.normals[index]);
        self.tangents.extend(self.tangents.get(index).copied());
        self.uvs.extend(self.uvs.get(index).copied());
        self.second_uvs.extend(self.second_uvs.get(index).copied());
        self.colours.extend(self.colours.get(index).copied());
    }

    /// Makes a tube of the last vertices. Each ring runs anticlockwise, seen from the next.
    pub(crate) fn join_rings(&mut self, sides: i32, rings: i32) {
        let first = self.positions.len() as i32 - sides * rings;
        for i in 0..(rings - 1) * sides {
            let (here, next) = (first + i, first + i - i % sides + (i + 1) % sides);
            self.indices.extend([here, here + sides, next, next, here + sides, next + sides]);
        }
    }

    /// Adds a flat convex polygon that faces along `normal`, whichever way `corners` winds.
    pub fn add_polygon(&mut self, corners: &[Vec3], normal: Vec3) {
        let first = self.positions.len() as i32;
        self.positions.extend_from_slice(corners);
        self.normals.extend(corners.iter().map(|_| normal));
        let clockwise = (corners[1] - corners[0]).cross(corners[2] - corners[0]).dot(normal) < 0.0;
        for next in first + 1..first + corners.len() as i32 - 1 {
            self.indices.extend(if clockwise { [first, next, next + 1] } else { [first, next + 1, next] });
        }
    }

    /// The same for one with vertices along its sides, which a fan would make into triangles with no area. It is given as
    /// two opposite corners, and the two ways round from the one to the other.
    pub(crate) fn add_ladder(&mut self, [start, end]: [Vec3; 2], rails: [&[Vec3]; 2], normal: Vec3) {
        let clockwise = (rails[0][0] - start).cross(rails[1][0] - start).dot(normal) < 0.0;
        let [left, right] = if clockwise { rails } else { [rails[1], rails[0]] };
        let first = self.positions.len();
        self.positions.extend([start].iter().chain(left).chain(right).chain([&end]));
        self.normals.resize(self.positions.len(), normal);
        let (last_left, last) = (first + left.len(), self.positions.len() - 1);
        let (mut on_left, mut on_right) = (first + 1, last_left + 1);
        self.indices.extend([first, on_left, on_right].map(|index| index as i32));
        while on_left < last_left || on_right < last - 1 {
            let progress = |index: usize| self.positions[index].dot(end - start);
            let is_left =
                on_right == last - 1 || on_left < last_left && progress(on_left + 1) < progress(on_right + 1);
            let next = if is_left { on_left + 1 } else { on_right + 1 };
            self.indices.extend([on_left, next, on_right].map(|index| index as i32));
            *(if is_left { &mut on_left } else { &mut on_right }) = next;
        }
        self.indices.extend([on_left, last, on_right].map(|index| index as i32));
    }
}
