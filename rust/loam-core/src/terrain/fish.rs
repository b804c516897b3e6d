//! Pods of fish in the water near the camera. A pod wanders, and its fish keep loose places in it until something
//! scares them. No move is made that would end in the shallows, so none ever leaves the water.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::GroundWindow;
use crate::curves::heading;
use crate::hash::{Dice, derive, units};
use crate::mesh::Mesh;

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

#[derive(Default)]
pub struct Shoal {
    /// `None` for one that has found no water.
    pods: Vec<Option<Pod>>,
    fish: Vec<Fish>,
    dice: Dice,
}

impl Shoal {
    /// Those that are in the water.
    pub fn fish(&self) -> impl Iterator<Item = &Fish> + Clone {
        self.fish.iter().filter(|fish| self.pods[fish.pod].is_some())
    }

    pub fn step(
        &mut self,
        settings: &FishSettings,
        water: &GroundWindow,
        viewer: Vec2,
        threats: &[Vec3],
        delta: f32,
    ) {
        let is_new = (self.pods.len(), self.fish.len()) != (settings.pod_count, settings.fish_count);
        if is_new {
            self.stock(settings);
        }
        let delta = delta.min(MAX_STEP);
        for index in 0..self.pods.len() {
            let lives = |pod: &Pod| {
                pod.centre.distance(viewer) < settings.view_distance && water.depth(pod.centre).0 > FISH_DEPTH
            };
            self.pods[index].take_if(|pod| !lives(pod));
            if self.pods[index].is_none() && water.lowest < water.water_level - POD_DEPTH {
                let tries = if is_new { 400 } else { 4 };
                self.pods[index] =
                    (0..tries).find_map(|_| self.find_water(water, viewer, settings.view_distance));
            }
            let Some(pod) = &mut self.pods[index] else { continue };
            pod.swim(water, &mut self.dice, delta);
            let is_near =
                |threat: &&Vec3| threat.xz().distance(pod.centre) < settings.flee_distance + Fish::LOST;
            let near: Vec<Vec3> = threats.iter().filter(is_near).copied().collect();
            let fade = ((settings.view_distance - pod.centre.distance(viewer)) / 4.0).clamp(0.0, 1.0);
            for fish in self.fish.iter_mut().skip(index).step_by(settings.pod_count) {
                fish.keep_up(pod, water, f32::from(is_new || delta == 0.0));
                fish.swim(pod, water, fish.fright(&near, settings.flee_distance), delta);
                fish.size = fish.age.min(fade);
            }
        }
    }

    fn stock(&mut self, settings: &FishSettings) {
        let reach = 0.4 * (settings.fish_count as f32 / settings.pod_count as f32).sqrt().min(8.0);
        let fish = |index: usize| {
            let [angle, distance, depth, stroke] = units(derive(0, index as u64));
            let place = (heading(angle * TAU) * distance.sqrt() * reach).extend(-0.25 - 0.5 * depth).xzy();
            Fish {
                pod: index % settings.pod_count,
                place,
                stroke: stroke * TAU,
                position: Vec3::MAX,
                ..Fish::default()
            }
        };
        (self.pods, self.fish) =
            (vec![None; settings.pod_count], (0..settings.fish_count).map(fish).collect());
    }

    fn find_water(&mut self, water: &GroundWindow, viewer: Vec2, range: f32) -> Option<Pod> {
        let way = heading(self.dice.between(0.0, TAU));
        let centre = viewer + way * range * self.dice.between(0.0, 0.9).sqrt();
        let is_free = || self.pods.iter().flatten().all(|pod| pod.centre.distance(centre) > POD_SPACING);
        (water.depth(centre).0 > POD_DEPTH && is_free()).then(|| Pod {
            centre,
            heading: way.perp(),
            turn: 0.0,
        })
    }
}

impl Pod {
    fn swim(&mut self, water: &GroundWindow, dice: &mut Dice, delta: f32) {
        self.turn = (self.turn + dice.between(-2.0, 2.0) * delta.sqrt()).clamp(-0.5, 0.5);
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
                (at.extend(water.water_level + self.place.y).xzy(), pod.heading, age);
        }
    }

    /// Away from what is near, from 0 to 1 long.
    fn fright(&self, threats: &[Vec3], range: f32) -> Vec2 {
        let away = |threat: &Vec3| {
            // A character's position is near its feet, and it may be wading on the bed.
            let distance =
                self.position.distance(threat.with_y(self.position.y.clamp(threat.y, threat.y + 1.8)));
            (self.position - *threat).xz().normalize_or(self.heading)
                * (2.0 - 2.0 * distance / range).max(0.0)
        };
        threats.iter().map(away).sum::<Vec2>().clamp_length_max(1.0)
    }

    fn swim(&mut self, pod: &Pod, water: &GroundWindow, fright: Vec2, delta: f32) {
        let home = pod.centre.extend(water.water_level).xzy() + self.place;
        let calm = ((home - self.position) * 0.7 + pod.heading.extend(0.0).xzy() * CRUISE)
            .clamp_length_max(2.5 * CRUISE);
        let wanted = calm * (1.0 - fright.length()) + fright.extend(0.0).xzy() * DART;
        self.velocity = self.velocity.lerp(wanted, ((2.0 + 8.0 * fright.length()) * delta).min(1.0));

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
        self.position =
            next.with_y(next.y.max(water.water_level - depth + HEADROOM).min(water.water_level - HEADROOM));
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
