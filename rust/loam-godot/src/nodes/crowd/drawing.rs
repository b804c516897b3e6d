//! Draws a crowd on each frame: as the figures of its scene, or else as one mesh.

use glam::{Vec2, Vec3};
use godot::classes::{CapsuleMesh, Engine, Mesh};
use godot::prelude::*;
use loam_core::gameplay::crowd::CrowdBody;
use loam_core::navigation::{Traits, Tuning};

use super::figures::{Figure, View};
use super::node::LoamCrowd3D;
use crate::support::convert::ToCore;
use crate::support::{Cameras, InstanceBatch, Pose, share_of_tick};

impl LoamCrowd3D {
    pub fn draw(&mut self, delta: f32) {
        let (node, is_editor) = (self.to_gd(), Engine::singleton().is_editor_hint());
        let (fallen, is_empty, rate) = self
            .component
            .with(|it| (std::mem::take(&mut it.fallen), it.crowd.ids().is_empty(), it.crowd.params.rate));
        let Some(world) = self.world.clone().filter(|_| node.is_visible_in_tree()) else {
            return self.hide();
        };
        let (delta, share, corpse_time) =
            (delta * rate * f32::from(node.can_process()), share_of_tick(&node), self.corpse_time);
        // The editor shows a few, so that there is something to see.
        let squad = Tuning { spawn_spacing: 3.0 * self.agent_radius, ..Tuning::default() };
        let offsets = [Vec3::ZERO].into_iter().chain((0..5).map(|index| squad.spawn_offset(index)));
        let (origin, plain) = (node.get_global_position().to_core(), Traits::default());
        let samples = offsets.zip(0..).filter(|_| is_empty && is_editor);
        let views: Vec<_> =
            self.figures().map(|_| Cameras::default().of(&node)).iter().flatten().map(View::of).collect();
        self.component.with(|CrowdBody { crowd, .. }| {
            let agents = crowd.poses(share).zip(crowd.agents()).zip(crowd.ids().iter().zip(crowd.traits()));
            let agents = agents.filter(|(_, (_, traits))| traits.stand_in.is_none());
            let agents = agents.map(|(((feet, heading), agent), (&id, traits))| Figure {
                id,
                feet,
                heading,
                speed: agent.velocity.length(),
                traits,
            });
            let samples = samples.map(|(offset, id)| Figure {
                id,
                feet: origin + offset,
                heading: Vec2::NEG_Y,
                speed: 0.0,
                traits: &plain,
            });
            if let Some(Some(figures)) = &mut self.figures {
                self.batch = None;
                figures.update_corpses(fallen, corpse_time, delta);
                return figures
                    .draw(&world, &views, agents.chain(samples), delta, |id| crowd.agent(id).is_some());
            }
            let count = if is_empty {
                6 * usize::from(is_editor)
            } else {
                crowd.traits().iter().filter(|it| it.stand_in.is_none()).count()
            };
            let shape = &crowd.params.body.shape;
            let mesh = || self.mesh.clone().unwrap_or_else(|| capsule_mesh(shape.girth(), shape.height()));
            let pose = |it: Figure| Pose {
                feet: it.feet,
                heading: it.heading,
                size: 1.0,
                custom: Vec2::new(it.speed, it.id as f32),
            };
            let material = self.material.as_ref().map_or(Rid::Invalid, |material| material.get_rid());
            let batch = self.batch.get_or_insert_with(|| InstanceBatch::new(&world, mesh()));
            if is_empty {
                batch.show(count, samples.map(pose), material)
            } else {
                batch.show(count, agents.map(pose), material)
            }
        });
    }
}

fn capsule_mesh(radius: f32, height: f32) -> Gd<Mesh> {
    let mut mesh = CapsuleMesh::new_gd();
    mesh.set_radius(radius);
    mesh.set_height(height);
    mesh.set_radial_segments(10);
    mesh.set_rings(2);
    mesh.upcast()
}
