//! A tree's branches, grown by recursion and tapered by Murray's law: the cube of a branch's radius is the sum of the
//! cubes of its children's.

use std::f32::consts::TAU;

use glam::Vec3;

use crate::base::curves::heading;
use crate::base::hash::Rng;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Branch {
    pub start: Vec3,
    pub end: Vec3,
    pub radius: f32,
    /// That of its thickest child. A twig has none, and comes to a point.
    pub end_radius: f32,
    pub parent: Option<usize>,
}

/// Lengths are in metres, and angles in radians.
#[derive(Clone, Copy, Debug)]
pub struct Species {
    trunk_radius: f32,
    /// A branch thinner than this is a twig, and bears leaves.
    twig_radius: f32,
    /// At each fork, the share of the cubed radius that carries straight on, and how many boughs share the rest.
    leader_share: f32,
    boughs: u32,
    /// The length of a leader and of a bough on the trunk, and the power of the radius by which each shortens.
    leader: (f32, f32),
    bough: (f32, f32),
    /// How far a bough turns from its parent, and a leader wanders.
    spread: f32,
    wander: f32,
    /// How far each branch turns to the sky.
    lift: f32,
    /// The radii of a twig's ellipsoid of leaves, in twig lengths: along it, to its side, and up.
    pub(super) tuft: Vec3,
    pub(super) cards_a_twig: usize,
    pub(super) card_height: f32,
    /// Whether cards point along their twig, and not just anywhere.
    pub(super) is_combed: bool,
}

impl Species {
    pub(super) const BROADLEAF: Self = Self {
        trunk_radius: 0.33,
        twig_radius: 0.135,
        leader_share: 0.42,
        boughs: 2,
        leader: (3.0, 0.65),
        bough: (2.5, 0.45),
        spread: 0.95,
        wander: 0.25,
        lift: 0.16,
        tuft: Vec3::new(0.85, 0.85, 0.62),
        cards_a_twig: 20,
        card_height: 1.5,
        is_combed: false,
    };
    pub(super) const CONIFER: Self = Self {
        trunk_radius: 0.26,
        twig_radius: 0.1,
        leader_share: 0.74,
        boughs: 5,
        leader: (2.2, 0.9),
        bough: (3.3, 1.7),
        spread: 1.85,
        wander: 0.02,
        lift: 0.05,
        tuft: Vec3::new(0.42, 0.3, 0.1),
        cards_a_twig: 8,
        card_height: 1.75,
        is_combed: true,
    };
    pub(super) const SHRUB: Self = Self {
        trunk_radius: 0.05,
        twig_radius: 0.036,
        leader_share: 0.2,
        boughs: 5,
        leader: (0.35, -1.3),
        bough: (0.75, 0.0),
        spread: 1.2,
        wander: 0.2,
        lift: 0.1,
        tuft: Vec3::new(0.7, 0.7, 0.6),
        cards_a_twig: 14,
        card_height: 0.8,
        is_combed: false,
    };

    /// The trunk comes first, and each branch before its children.
    pub fn grow(&self, seed: u64) -> Vec<Branch> {
        let end = Vec3::Y * self.leader.0;
        // It starts underground, so that it meets a slope all round.
        let trunk = Branch {
            start: Vec3::NEG_Y * 0.5,
            end,
            radius: self.trunk_radius,
            end_radius: 0.0,
            parent: None,
        };
        let mut branches = vec![trunk];
        self.fork(&mut branches, &mut Rng(seed));
        branches
    }

    /// Grows all that springs from the last branch.
    fn fork(&self, branches: &mut Vec<Branch>, rng: &mut Rng) {
        let index = branches.len() - 1;
        let Branch { start, end, radius, .. } = branches[index];
        if radius < self.twig_radius {
            return;
        }
        let along = (end - start).normalize();
        let (first, second) = along.any_orthonormal_pair();
        let leader_share = self.leader_share * rng.between(0.96, 1.04);
        let turn = rng.between(0.0, TAU);
        for child in 0..=self.boughs {
            let is_leader = child == 0;
            let share = if is_leader { leader_share } else { (1.0 - leader_share) / self.boughs as f32 };
            let child_radius = radius * libm::cbrtf(share);
            let ((length, power), angle, girth) = if is_leader {
                (self.leader, self.wander, child_radius)
            } else {
                (self.bough, self.spread, radius)
            };
            let length = length * libm::powf(girth / self.trunk_radius, power) * rng.between(0.85, 1.15);
            let around = heading(turn + TAU * (child as f32 + rng.between(-0.15, 0.15)) / self.boughs as f32);
            let tilt = heading(angle * rng.between(0.85, 1.15));
            let way = along * tilt.x + (first * around.x + second * around.y) * tilt.y + Vec3::Y * self.lift;
            branches[index].end_radius = branches[index].end_radius.max(child_radius);
            let tip = end + way.normalize() * length;
            branches.push(Branch {
                start: end,
                end: tip,
                radius: child_radius,
                end_radius: 0.0,
                parent: Some(index),
            });
            self.fork(branches, rng);
        }
    }
}
