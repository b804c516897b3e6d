//! Finds the corners that lie along another face's edge. A renderer can leave a pixel's gap at such a place, unless the
//! edge has a vertex there too.

use glam::IVec3;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::faces::Face;

/// Its lower end, and its higher.
pub(super) type Edge = [IVec3; 2];

pub(super) struct Seams {
    /// For each line that has edges on it, where they end, in order.
    lines: Vec<SmallVec<[i32; 4]>>,
    /// The line of each of a face's [`edges`].
    of_faces: Vec<[u32; 4]>,
}

/// The two ways round from its lowest corner to its highest.
pub(super) fn edges(face: &Face) -> [Edge; 4] {
    let [a, b, c, d] = face.corners();
    [[a, b], [b, c], [a, d], [d, c]]
}

impl Seams {
    /// `beyond` are the edges that lie along the site's border, with those of other sites.
    pub fn new(faces: &[Face], beyond: &[Edge]) -> Self {
        let mut known = FxHashMap::with_capacity_and_hasher(2 * faces.len(), Default::default());
        let mut lines: Vec<SmallVec<_>> = Vec::with_capacity(2 * faces.len());
        let mut add = |[from, to]: [IVec3; 2]| {
            let axis = (to - from).max_position();
            let key = [axis as i32, from[(axis + 1) % 3], from[(axis + 2) % 3]];
            let line = *known.entry(key).or_insert_with(|| {
                lines.push(SmallVec::new());
                lines.len() as u32 - 1
            });
            lines[line as usize].extend([from[axis], to[axis]]);
            line
        };
        let of_faces = faces.iter().map(|face| edges(face).map(&mut add)).collect();
        beyond.iter().for_each(|&edge| _ = add(edge));
        for ends in &mut lines {
            ends.sort_unstable();
            ends.dedup();
        }
        Self { lines, of_faces }
    }

    /// The vertices of the two ways round the face with this index, without their ends.
    pub fn rails(&self, index: usize, face: &Face) -> [impl Iterator<Item = IVec3>; 2] {
        let edges = edges(face);
        let along = |edge: usize| {
            let ([from, to], ends) = (edges[edge], &self.lines[self.of_faces[index][edge] as usize]);
            let axis = (to - from).max_position();
            let between = ends[ends.partition_point(|&end| end <= from[axis])..]
                .iter()
                .take_while(move |&&end| end < to[axis]);
            between.map(move |&end| from + IVec3::AXES[axis] * (end - from[axis]))
        };
        [0, 2].map(|first| along(first).chain([edges[first][1]]).chain(along(first + 1)))
    }
}
