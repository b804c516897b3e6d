//! Finds the corners that lie along another face's edge. A renderer can leave a pixel's gap at such a place, unless the
//! edge has a vertex there too.

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::faces::Face;

/// Its lower end, and its higher.
pub(super) type Edge = [IVec3; 2];

pub(super) struct Seams {
    /// Where the edges end, by line and then in order along that.
    ends: Vec<i32>,
    /// Where in those each line's begin, and one more.
    starts: Vec<u32>,
    /// The line of each of the faces' [`edges`].
    lines: Vec<u32>,
}

/// The two ways round from its lowest corner to its highest.
pub(super) fn edges(face: &Face) -> [Edge; 4] {
    let [a, b, c, d] = face.corners();
    [[a, b], [b, c], [a, d], [d, c]]
}

/// The axis of an edge, and one number for the line that it is on. A cell takes 24 bits, and a height 32.
fn line_of([from, to]: Edge) -> (usize, u64) {
    let [x, z] = [from.x, from.z].map(|it| u64::from(it as u32 & 0xFF_FFFF));
    let y = u64::from(from.y as u32) << 24;
    if from.x != to.x {
        (0, y | z)
    } else if from.y != to.y {
        (1, 1 << 60 | x << 24 | z)
    } else {
        (2, 2 << 60 | y | x)
    }
}

impl Seams {
    /// `beyond` are the edges that lie along the site's border, with those of other sites.
    pub fn new(faces: &[Face], beyond: &[Edge]) -> Self {
        let count = 4 * faces.len() + beyond.len();
        let mut known = FxHashMap::with_capacity_and_hasher(count / 2, Default::default());
        let (mut lines, mut spans, mut starts) =
            (Vec::with_capacity(count), Vec::with_capacity(count), vec![0; count + 1]);
        let mut add = |edge: Edge| {
            let ((axis, key), next) = (line_of(edge), known.len() as u32);
            let line = *known.entry(key).or_insert(next);
            starts[line as usize] += 2;
            lines.push(line);
            spans.push(edge.map(|it| it[axis]));
        };
        faces.iter().for_each(|face| edges(face).into_iter().for_each(&mut add));
        beyond.iter().copied().for_each(add);
        starts.truncate(known.len() + 1);
        for line in 1..starts.len() {
            starts[line] += starts[line - 1];
        }
        let mut ends = vec![0; 2 * count];
        for (&line, span) in lines.iter().zip(spans) {
            starts[line as usize] -= 2;
            ends[starts[line as usize] as usize..][..2].copy_from_slice(&span);
        }
        starts.windows(2).for_each(|it| ends[it[0] as usize..it[1] as usize].sort_unstable());
        Self { ends, starts, lines }
    }

    /// Visits the vertices of the two ways round the face with this index, without their ends.
    #[inline]
    pub fn follow_rails(&self, index: usize, face: &Face, mut visit: impl FnMut(usize, IVec3)) {
        for (number, edge @ [from, to]) in edges(face).into_iter().enumerate() {
            let (axis, line) = (line_of(edge).0, self.lines[4 * index + number] as usize);
            let (ends, mut last) =
                (&self.ends[self.starts[line] as usize..self.starts[line + 1] as usize], from);
            for &end in ends[ends.partition_point(|&end| end <= from[axis])..]
                .iter()
                .take_while(|&&end| end < to[axis])
            {
                if std::mem::replace(&mut last[axis], end) != end {
                    visit(number / 2, last);
                }
            }
            if number % 2 == 0 {
                visit(number / 2, to);
            }
        }
    }
}
