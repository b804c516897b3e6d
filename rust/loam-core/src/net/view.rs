//! Which bodies each player is told of: the nearest, within a distance.

use glam::Vec3;
use rustc_hash::FxHashMap;
use slab::Slab;

use super::pose_stream::Track;
use super::poses::Body;
use super::protocol::Id;

/// In metres.
pub const VIEW_DISTANCE: f32 = 96.0;
pub const MAX_IN_VIEW: usize = 48;

/// The depth of a strip, in metres.
const STRIP: f32 = 4.0;

/// A search stops at this many, so that thousands on one spot cost no more than a crowd. They are all near enough.
const MAX_FOUND: usize = 8 * MAX_IN_VIEW;

/// Each of these many players adds a tick between one viewer's searches, up to the most. A viewer that leaps searches at once.
const PLAYERS_A_TICK: usize = 400;
const MAX_SEARCH_TICKS: u64 = 6;
const LEAP: f32 = 8.0;

/// Every body.
#[derive(Default)]
pub(super) struct View {
    /// Each with the last tick that it was there on.
    tracks: Slab<(Track, u64)>,
    slots: FxHashMap<Id, u32>,
    /// In strips along x, each in order. Each has its slot.
    bodies: Vec<(i32, Vec3, u32)>,
    /// Each strip that has any, and the index of its first.
    strips: Vec<(i32, usize)>,
    tick: u64,
    search_ticks: u64,
}

/// What one player sees of a [`View`].
pub(super) struct Viewer {
    /// In the order of their ids, each with its slot.
    seen: Vec<(Id, u32)>,
    /// Where it last searched from, and how far it had to look.
    eye: Vec3,
    reach: f32,
}

impl Default for Viewer {
    fn default() -> Self {
        Self { seen: Vec::new(), eye: Vec3::INFINITY, reach: VIEW_DISTANCE / 8.0 }
    }
}

fn strip_of(z: f32) -> i32 {
    (z / STRIP).floor() as i32
}

impl View {
    /// On every tick.
    pub fn index(&mut self, bodies: impl Iterator<Item = (Body, Vec3)>, tick: u64, players: usize) {
        (self.tick, self.search_ticks) = (tick, MAX_SEARCH_TICKS.min(1 + (players / PLAYERS_A_TICK) as u64));
        self.bodies.clear();
        for (body, feet) in bodies {
            let slot = *self
                .slots
                .entry(body.id)
                .or_insert_with(|| self.tracks.insert((Track::new(body.id), 0)) as u32);
            let (track, seen_at) = &mut self.tracks[slot as usize];
            track.update(body, tick);
            *seen_at = tick;
            self.bodies.push((strip_of(feet.z), feet, slot));
        }
        if self.bodies.len() < self.tracks.len() {
            self.tracks.retain(|_, it| it.1 == tick || self.slots.remove(&it.0.body.id).is_none());
        }
        self.bodies.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.x.total_cmp(&b.1.x)).then(a.2.cmp(&b.2)));
        self.strips.clear();
        self.strips.extend((0..).zip(&self.bodies).map(|(index, body)| (body.0, index)));
        self.strips.dedup_by_key(|strip| strip.0);
    }

    /// Brings a viewer up to date with the nearest `most`, apart from itself. `found` is room to work in.
    pub fn look(&self, viewer: &mut Viewer, (id, eye): (Id, Vec3), most: usize, found: &mut Vec<(u32, u32)>) {
        if !(self.tick + id).is_multiple_of(self.search_ticks) && viewer.eye.distance(eye) < LEAP {
            return;
        }
        let (own, reach) = (self.slots.get(&id).copied().unwrap_or(u32::MAX), &mut viewer.reach);
        self.gather(own, eye, *reach, found);
        while found.len() < most && *reach < VIEW_DISTANCE {
            *reach = VIEW_DISTANCE.min(1.4 * *reach + 0.1);
            self.gather(own, eye, *reach, found);
        }
        if found.len() >= most {
            let farthest = f32::from_bits(found.select_nth_unstable(most - 1).1.0).sqrt();
            *reach = VIEW_DISTANCE.min(1.12 * farthest + 0.05);
        }
        viewer.eye = eye;
        viewer.seen.clear();
        viewer.seen.extend(found.iter().take(most).map(|it| (self.tracks[it.1 as usize].0.body.id, it.1)));
        viewer.seen.sort_unstable_by_key(|it| it.0);
    }

    /// In the order of their ids.
    pub fn seen_by<'a>(&'a self, viewer: &'a Viewer) -> impl Iterator<Item = &'a Track> {
        viewer
            .seen
            .iter()
            .filter_map(|&(id, slot)| Some(&self.tracks.get(slot as usize)?.0).filter(|it| it.body.id == id))
    }

    /// The bits of each one's squared distance, which sort as it does, and its slot.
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
