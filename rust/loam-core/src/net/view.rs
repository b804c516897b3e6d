//! Which bodies each player is told of: the nearest, within a distance.

use glam::Vec3;

use super::poses::Body;
use super::protocol::Id;

/// In metres.
pub const VIEW_DISTANCE: f32 = 96.0;
pub const MAX_IN_VIEW: usize = 48;

/// The depth of a strip, in metres.
const STRIP: f32 = 4.0;

/// A search stops at this many, so that thousands on one spot cost no more than a crowd. They are all near enough.
const MAX_FOUND: usize = 8 * MAX_IN_VIEW;

/// Every body, in strips along x, each in order.
#[derive(Default)]
pub(super) struct View {
    /// Each with its place in `by_id`.
    bodies: Vec<(i32, Vec3, u32)>,
    by_id: Vec<Body>,
    /// Each strip that has any, and the index of its first.
    strips: Vec<(i32, usize)>,
}

fn strip_of(z: f32) -> i32 {
    (z / STRIP).floor() as i32
}

impl View {
    pub fn index(&mut self, bodies: impl Iterator<Item = (Body, Vec3)>) {
        let mut bodies: Vec<_> = bodies.collect();
        bodies.sort_unstable_by_key(|it| it.0.id);
        self.bodies =
            bodies.iter().zip(0..).map(|((_, feet), index)| (strip_of(feet.z), *feet, index)).collect();
        self.by_id = bodies.into_iter().map(|it| it.0).collect();
        self.bodies.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.x.total_cmp(&b.1.x)).then(a.2.cmp(&b.2)));
        self.strips.clear();
        self.strips.extend((0..).zip(&self.bodies).map(|(index, body)| (body.0, index)));
        self.strips.dedup_by_key(|strip| strip.0);
    }

    /// In the order of their ids. `reach` is how far this viewer had to look last time, which is where it starts. `found` is room to work in.
    pub fn sightings(
        &self,
        (viewer, eye): (Id, Vec3),
        most: usize,
        reach: &mut f32,
        found: &mut Vec<(u32, u32)>,
    ) -> Vec<Body> {
        let viewer = self.by_id.binary_search_by_key(&viewer, |it| it.id).map_or(u32::MAX, |it| it as u32);
        self.gather(viewer, eye, *reach, found);
        while found.len() < most && *reach < VIEW_DISTANCE {
            *reach = VIEW_DISTANCE.min(1.4 * *reach + 0.1);
            self.gather(viewer, eye, *reach, found);
        }
        if found.len() >= most {
            let farthest = f32::from_bits(found.select_nth_unstable(most - 1).1.0).sqrt();
            *reach = VIEW_DISTANCE.min(1.12 * farthest + 0.05);
        }
        found.truncate(most);
        found.sort_unstable_by_key(|it| it.1);
        found.iter().map(|it| self.by_id[it.1 as usize]).collect()
    }

    /// The bits of each one's squared distance, which sort as it does, and its place in `by_id`.
    fn gather(&self, viewer: u32, eye: Vec3, reach: f32, found: &mut Vec<(u32, u32)>) {
        found.clear();
        let (low, high) = (strip_of(eye.z - reach), strip_of(eye.z + reach));
        let first = self.strips.partition_point(|strip| strip.0 < low);
        for (number, &(_, start)) in
            (first..).zip(&self.strips[first..]).take_while(|(_, strip)| strip.0 <= high)
        {
            let end = self.strips.get(number + 1).map_or(self.bodies.len(), |next| next.1);
            let start = start + self.bodies[start..end].partition_point(|body| body.1.x < eye.x - reach);
            for &(_, feet, index) in &self.bodies[start..end] {
                if feet.x > eye.x + reach || found.len() >= MAX_FOUND && reach < 1.0 {
                    break;
                }
                let squared = feet.distance_squared(eye);
                if squared <= reach * reach && index != viewer {
                    found.push((squared.to_bits(), index));
                }
            }
        }
    }
}
