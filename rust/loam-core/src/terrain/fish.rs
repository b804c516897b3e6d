//! Pods of fish in the water near the cameras. A pod wanders, and its fish keep loose places in it until something
//! scares them. No move is made that would end in the shallows, so none ever leaves the water.
//!
//! A pod lives while any viewer is in range of it, and none appears in range of a viewer who has enough already. So
//! viewers who are together share their fish.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::GroundWindow;
use crate::base::curves::heading;
use crate::base::hash::{Rng, derive, units};
use crate::geometry::mesh::Mesh;

/// The least water that a fish swims in and that a pod makes for, and a fish's room above and below, in metres.
const FISH_DEPTH: f32 = 0.5;
const POD_DEPTH: f32 = 0.9;
const HEADROOM: f32 = 0.22;

/// In metres a second.
const CRUISE: f32 = 0.55;
const DART: f32 = 4.0;

/// Metres between a new pod and any other, so that a puddle gets only a few.
const POD_SPACING: f32 = 4.0;

/// A longer step is cut short, in seconds.
const MAX_STEP: f32 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FishSettings {
    pub fish_count: usize,
    pub pod_count: usize,
    /// How far from the camera they live, and how near a character scares them, in metres.
    pub view_distance: f32,
    pub flee_distance: f32,
}

impl Default for FishSettings {
    fn default() -> Self {
        Self { fish_count: 560, pod_count: 52, view_distance: 64.0, flee_distance: 4.0 }
    }
}

impl FishSettings {
    pub const MAX_FISH: usize = 20_000;
    pub const MAX_PODS: usize = 1000;
    pub const MAX_VIEW_DISTANCE: f32 = 256.0;
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Fish {
    pub position: Vec3,
    pub heading: Vec2,
    pub pod: usize,
    /// From 0 to 1. It grows when it appears, and shrinks at the edge of the range.
    pub size: f32,
    /// Of its tail, in radians.
    pub stroke: f32,
    velocity: Vec3,
    /// In the pod.
    place: Vec3,
    age: f32,
}

#[derive(Clone, Copy, Debug)]
struct Pod {
    centre: Vec2,
    heading: Vec2,
    turn: f32,
}

/// Where a camera is, and the ground round it.
#[derive(Clone, Copy)]
pub struct Viewer<'a> {
    pub position: Vec2,
    pub water: &'a GroundWindow,
}

/// How many pods each viewer has in range.
struct PodCounts<'a> {
    counts: Vec<(Viewer<'a>, usize)>,
    settings: &'a FishSettings,
}

impl<'a> PodCounts<'a> {
    fn new(settings: &'a FishSettings, viewers: &[Viewer<'a>], pods: &[Option<Pod>]) -> Self {
        let mut pod_counts = Self { counts: viewers.iter().map(|&viewer| (viewer, 0)).collect(), settings };
        pods.iter().flatten().for_each(|pod| pod_counts.count(pod, 1));
        pod_counts
    }

    fn count(&mut self, pod: &Pod, change: isize) {
        for (viewer, count) in &mut self.counts {
            if viewer.position.distance(pod.centre) < self.settings.view_distance {
                *count = count.saturating_add_signed(change);
            }
        }
    }

    /// The nearest viewer who has a point in range, and how far away that is.
    fn nearest(&self, point: Vec2) -> Option<(Viewer<'a>, f32)> {
        let distances = self.counts.iter().map(|&(viewer, _)| (viewer, viewer.position.distance(point)));
        distances.filter(|it| it.1 < self.settings.view_distance).min_by(|a, b| a.1.total_cmp(&b.1))
    }

    fn shortfall(&self) -> usize {
        self.counts.iter().map(|(_, count)| self.settings.pod_count.saturating_sub(*count)).sum()
    }

    /// Those who are short of pods, and have water that is deep enough for one.
    fn wanting(&self) -> impl Iterator<Item = Viewer<'a>> {
        let is_wanting = |(Viewer { water, .. }, count): &&(Viewer, usize)| {
            *count < self.settings.pod_count && water.deepest > POD_DEPTH
        };
        self.counts.iter().filter(is_wanting).map(|&(viewer, _)| viewer)
    }

    fn has_room_at(&self, point: Vec2) -> bool {
        self.counts.iter().all(|(viewer, count)| {
            *count < self.settings.pod_count || viewer.position.distance(point) >= self.settings.view_distance
        })
    }
}

#[derive(Default)]
pub struct FishSchool {
    /// `None` for one that has found no water. Pods and fish come in sets, each enough for one viewer.
    pods: Vec<Option<Pod>>,
    fish: Vec<Fish>,
    /// The pods and the fish in a set.
    set_size: (usize, usize),
    rng: Rng,
}

impl FishSchool {
    /// Those that are in the water.
    pub fn fish(&self) -> impl Iterator<Item = &Fish> + Clone {
        self.fish.iter().filter(|fish| self.pods[fish.pod].is_some())
    }

    pub fn step(&mut self, settings: &FishSettings, viewers: &[Viewer], threats: &[Vec3], delta: f32) {
        let FishSettings { pod_count, fish_count, .. } = *settings;
        let is_new = self.set_size != (pod_count, fish_count);
        if is_new {
            (self.pods, self.fish, self.set_size) = (Vec::new(), Vec::new(), (pod_count, fish_count));
        }
        let mut pod_counts = PodCounts::new(settings, viewers, &self.pods);
        let in_range =
            self.pods.iter().flatten().filter(|pod| pod_counts.nearest(pod.centre).is_some()).count();
        self.make_room(in_range + pod_counts.shortfall());
        let delta = delta.min(MAX_STEP);
        for index in 0..self.pods.len() {
            let lives = |pod: &Pod| {
                pod_counts
                    .nearest(pod.centre)
                    .is_some_and(|(viewer, _)| viewer.water.depth(pod.centre).0 > FISH_DEPTH)
            };
            if let Some(pod) = self.pods[index].take_if(|pod| !lives(pod)) {
                pod_counts.count(&pod, -1);
            }
            if self.pods[index].is_none() {
                let tries = if is_new { 400 } else { 4 };
                self.pods[index] = pod_counts
                    .wanting()
                    .find_map(|viewer| (0..tries).find_map(|_| self.find_water(viewer, &pod_counts)));
                self.pods[index].iter().for_each(|pod| pod_counts.count(pod, 1));
            }
            let Some(pod) = &mut self.pods[index] else { continue };
            let Some((Viewer { position, water }, _)) = pod_counts.nearest(pod.centre) else { continue };
            pod.swim(water, &mut self.rng, delta);
            let is_near =
                |threat: &&Vec3| threat.xz().distance(pod.centre) < settings.flee_distance + Fish::LOST;
            let near: Vec<Vec3> = threats.iter().filter(is_near).copied().collect();
            let fade = ((settings.view_distance - pod.centre.distance(position)) / 4.0).clamp(0.0, 1.0);
            let set = &mut self.fish[index / pod_count * fish_count..][..fish_count];
            for fish in set.iter_mut().skip(index % pod_count).step_by(pod_count) {
                fish.keep_up(pod, water, f32::from(is_new || delta == 0.0));
                fish.swim(pod, water, fish.stimulus(&near, settings.flee_distance), delta);
                fish.size = fish.age.min(fade);
            }
        }
    }

    /// Adds sets until there is room for this many pods, and drops the empty ones beyond that.
    fn make_room(&mut self, pods: usize) {
        let (pod_count, fish_count) = self.set_size;
        let in_use = self.pods.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        let sets = pods.max(in_use).div_ceil(pod_count);
        let reach = 0.4 * (fish_count as f32 / pod_count as f32).sqrt().min(8.0);
        let fish = |index: usize| {
            let [angle, distance, depth, stroke] = units(derive(0, index as u64));
            let place = (heading(angle * TAU) * distance.sqrt() * reach).extend(-0.25 - 0.5 * depth).xzy();
            Fish {
                pod: index / fish_count * pod_count + index % fish_count % pod_count,
                place,
                stroke: stroke * TAU,
                position: Vec3::MAX,
                ..Fish::default()
            }
        };
        self.pods.resize(sets * pod_count, None);
        self.fish.truncate(sets * fish_count);
        self.fish.extend((self.fish.len()..sets * fish_count).map(fish));
    }

    fn find_water(&mut self, viewer: Viewer, pod_counts: &PodCounts) -> Option<Pod> {
        let way = heading(self.rng.between(0.0, TAU));
        let centre =
            viewer.position + way * pod_counts.settings.view_distance * self.rng.between(0.0, 0.9).sqrt();
        let is_free = || self.pods.iter().flatten().all(|pod| pod.centre.distance(centre) > POD_SPACING);
        (viewer.water.depth(centre).0 > POD_DEPTH && pod_counts.has_room_at(centre) && is_free())
            .then(|| Pod { centre, heading: way.perp(), turn: 0.0 })
    }
}

impl Pod {
    fn swim(&mut self, water: &GroundWindow, rng: &mut Rng, delta: f32) {
        self.turn = (self.turn + rng.between(-2.0, 2.0) * delta.sqrt()).clamp(-0.5, 0.5);
        let (ahead, deeper) = water.depth(self.centre + self.heading * 2.0);
        let turn =
            if ahead < POD_DEPTH { 1.5_f32.copysign(self.heading.perp_dot(deeper)) } else { self.turn };
        self.heading = self.heading.rotate(heading(turn * delta)).normalize();
        let next = self.centre + self.heading * CRUISE * delta;
        if water.depth(next).0 > POD_DEPTH.min(water.depth(self.centre).0) {
            self.centre = next;
        }
    }
}

impl Fish {
    /// Metres from its pod at which it is put back in it.
    const LOST: f32 = 14.0;

    fn keep_up(&mut self, pod: &Pod, water: &GroundWindow, age: f32) {
        let is_wet = |at: Vec2| water.depth(at).0 >= FISH_DEPTH;
        if self.position.xz().distance(pod.centre) > Self::LOST || !is_wet(self.position.xz()) {
            let at = Some(pod.centre + self.place.xz()).filter(|&at| is_wet(at)).unwrap_or(pod.centre);
            (self.position, self.heading, self.age) =
                (at.extend(water.level(at) + self.place.y).xzy(), pod.heading, age);
        }
    }

    /// Away from what is near, from 0 to 1 long.
    fn stimulus(&self, threats: &[Vec3], range: f32) -> Vec2 {
        let away = |threat: &Vec3| {
            // A character's position is near its feet, and it may be wading on the bed.
            let distance =
                self.position.distance(threat.with_y(self.position.y.clamp(threat.y, threat.y + 1.8)));
            (self.position - *threat).xz().normalize_or(self.heading)
                * (2.0 - 2.0 * distance / range).max(0.0)
        };
        threats.iter().map(away).sum::<Vec2>().clamp_length_max(1.0)
    }

    fn swim(&mut self, pod: &Pod, water: &GroundWindow, stimulus: Vec2, delta: f32) {
        let home = pod.centre.extend(water.level(pod.centre)).xzy() + self.place;
        let calm = ((home - self.position) * 0.7 + pod.heading.extend(0.0).xzy() * CRUISE)
            .clamp_length_max(2.5 * CRUISE);
        let wanted = calm * (1.0 - stimulus.length()) + stimulus.extend(0.0).xzy() * DART;
        self.velocity = self.velocity.lerp(wanted, ((2.0 + 8.0 * stimulus.length()) * delta).min(1.0));

        let (depth, deeper) = water.depth(self.position.xz());
        // At the shallows it turns along the shore.
        let shoreward = -deeper.normalize_or_zero().extend(0.0).xzy();
        if depth < FISH_DEPTH + 0.1 {
            self.velocity -= shoreward * self.velocity.dot(shoreward).max(0.0);
        }
        let next = self.position + self.velocity * delta;
        let (next, depth) = Some((next, water.depth(next.xz()).0))
            .filter(|&(_, depth)| depth >= FISH_DEPTH)
            .unwrap_or((self.position, depth));
        self.position = next.with_y(
            next.y.max(water.level(next.xz()) - depth + HEADROOM).min(water.level(next.xz()) - HEADROOM),
        );
        self.heading = (self.heading + self.velocity.xz() * 12.0 * delta).normalize_or(self.heading);
        self.stroke = (self.stroke + (5.0 + 7.0 * self.velocity.length()) * delta) % TAU;
        self.age = (self.age + delta).min(1.0);
    }
}

/// About 0.4 m long, facing -z, round its origin.
pub fn mesh() -> Mesh {
    // Along the body: z, half the width and half the height. The last two rings are the tail.
    const RINGS: [[f32; 3]; 6] = [
        [-0.18, 0.004, 0.004],
        [-0.14, 0.028, 0.034],
        [-0.04, 0.042, 0.056],
        [0.07, 0.026, 0.038],
        [0.15, 0.008, 0.012],
        [0.23, 0.012, 0.062],
    ];
    const SIDES: i32 = 6;
    let mut mesh = Mesh::default();
    for [z, width, height] in RINGS {
        for around in (0..SIDES).map(|i| heading(TAU * (i as f32 + 0.5) / SIDES as f32)) {
            mesh.positions.push((around * Vec2::new(width, height)).extend(z));
            mesh.normals.push(around.extend(0.0));
        }
    }
    mesh.join_rings(SIDES, RINGS.len() as i32);
    mesh
}
