//! What stops a shot though Godot's physics does not hold it: crowds, and the land where no patch has been built.

use glam::Vec3;
use godot::prelude::*;
use loam_core::collision::Land;
use loam_core::navigation::Targets;

use super::sweep::Hit;
use crate::nodes::navigation::{CROWDS, LoamCrowd3D};
use crate::nodes::terrain::land_in;
use crate::support::World;
use crate::support::convert::ToCore;

pub struct Unseen {
    crowds: Vec<(u64, Targets)>,
    pub land: Land,
    mask: u32,
}

impl Unseen {
    pub fn new(world: &World, mask: u32) -> Self {
        let targets =
            |crowd: &Gd<LoamCrowd3D>| Some((crowd.instance_id().to_core(), crowd.bind().targets_on(mask)?));
        Self { crowds: CROWDS.with(|all| all.read(world, targets)), land: land_in(world), mask }
    }

    /// `shooter` is an instance id.
    pub fn agent(&self, from: Vec3, to: Vec3, shooter: Option<u64>) -> Option<Hit> {
        let others = self.crowds.iter().filter(|(id, _)| Some(*id) != shooter);
        let hits = others.filter_map(|(id, crowd)| {
            let hit = crowd.intersect_ray(from, to)?;
            Some(Hit { point: hit.point, normal: hit.normal, target: *id, agent: Some(hit.id) })
        });
        hits.min_by(|a, b| a.point.distance_squared(from).total_cmp(&b.point.distance_squared(from)))
    }

    pub fn ground(&self, from: Vec3, to: Vec3) -> Option<Hit> {
        self.land.intersect_ray(from, to, self.mask, true).map(Hit::from)
    }
}
