//! Which bodies each player is told of: the nearest, within a distance.

use glam::{IVec3, Vec3};

use super::protocol::{Id, Sighting, on_lattice};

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
    bodies: Vec<(i32, Vec3, Id)>,
    /// The same, on the protocol's lattice.
    rounded: Vec<IVec3>,
    /// Each strip that has any, and the index of its first.
    strips: Vec<(i32, usize)>,
}

fn strip_of(z: f32) -> i32 {
    (z / STRIP).floor() as i32
}

impl View {
    pub fn index(&mut self, bodies: impl Iterator<Item = (Id, Vec3)>) {
        self.bodies.clear();
        self.bodies.extend(bodies.map(|(id, feet)| (strip_of(feet.z), feet, id)));
        self.bodies.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.x.total_cmp(&b.1.x)).then(a.2.cmp(&b.2)));
        self.rounded.clear();
        self.rounded.extend(self.bodies.iter().map(|body| on_lattice(body.1)));
        self.strips.clear();
        self.strips.extend((0..).zip(&self.bodies).map(|(index, body)| (body.0, index)));
        self.strips.dedup_by_key(|strip| strip.0);
    }

    /// `reach` is how far this viewer had to look last time, which is where it starts. `found` is room to work in.
    pub fn sightings(
        &self,
        viewer: Id,
        eye: Vec3,
        reach: &mut f32,
        found: &mut Vec<(u32, u32)>,
    ) -> Vec<Sighting> {
        self.gather(viewer, eye, *reach, found);
        while found.len() < MAX_IN_VIEW && *reach < VIEW_DISTANCE {
            *reach = VIEW_DISTANCE.min(1.4 * *reach + 0.1);
            self.gather(viewer, eye, *reach, found);
        }
        if found.len() >= MAX_IN_VIEW {
            let farthest = f32::from_bits(found.select_nth_unstable(MAX_IN_VIEW - 1).1.0).sqrt();
            *reach = VIEW_DISTANCE.min(1.12 * farthest + 0.05);
        }
        let origin = on_lattice(eye);
        let sight = |&(_, index): &(u32, u32)| {
            Sighting::new(self.bodies[index as usize].2, self.rounded[index as usize], origin)
        };
        found.iter().take(MAX_IN_VIEW).map(sight).collect()
    }

    /// The bits of each one's squared distance, which sort as it does, and its index.
    fn gather(&self, viewer: Id, eye: Vec3, reach: f32, found: &mut Vec<(u32, u32)>) {
        found.clear();
        let (low, high) = (strip_of(eye.z - reach), strip_of(eye.z + reach));
        let first = self.strips.partition_point(|strip| strip.0 < low);
        for (number, &(_, start)) in
            (first..).zip(&self.strips[first..]).take_while(|(_, strip)| strip.0 <= high)
        {
            let end = self.strips.get(number + 1).map_or(self.bodies.len(), |next| next.1);
            let start = start + self.bodies[start..end].partition_point(|body| body.1.x < eye.x - reach);
            for (index, &(_, feet, id)) in (start as u32..).zip(&self.bodies[start..end]) {
                if feet.x > eye.x + reach || found.len() >= MAX_FOUND && reach < 1.0 {
                    break;
                }
                let squared = feet.distance_squared(eye);
                if squared <= reach * reach && id != viewer {
                    found.push((squared.to_bits(), index));
                }
            }
        }
    }
}
