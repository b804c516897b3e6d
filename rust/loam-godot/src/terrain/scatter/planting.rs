//! A scatter as it stands in a world.

use std::sync::Arc;

use glam::{Vec3, Vec3Swizzles};
use godot::classes::RenderingServer;
use godot::classes::rendering_server::VisibilityRangeFadeMode;
use godot::prelude::*;
use loam_core::terrain::scatter::{Batch, Rule, Scatter};

use super::look::{Look, Outfit};
use super::solids::Solids;
use crate::runtime::{Instance, MultiMesh, World};
use crate::terrain::streamed::Streamed;

/// What is shorter than this many metres casts no shadow.
const SHADOW_SIZE: f32 = 1.5;

/// Fields drop in order, users before what they use.
pub(super) struct Planting {
    drawn: Streamed<Scatter, MultiMesh>,
    pub solids: Solids,
    pub looks: Vec<Look>,
    pub world: World,
}

impl Planting {
    pub fn new(world: World) -> Self {
        Self { drawn: Streamed::new(true), solids: Solids::default(), looks: Vec::new(), world }
    }

    /// Starts afresh if any rule needs other meshes or shapes.
    pub fn dress(&mut self, rules: &[(Rule, Outfit)], range: f32) {
        let suits = |(look, (rule, outfit)): (&Look, &(Rule, Outfit))| look.suits(rule, outfit);
        if self.looks.len() != rules.len() || !self.looks.iter().zip(rules).all(suits) {
            *self = Self::new(self.world.clone());
            self.looks = rules.iter().map(|(rule, outfit)| Look::new(rule, outfit.clone())).collect();
        }
        self.looks.iter_mut().zip(rules).for_each(|(look, (rule, _))| look.tint(rule, rule.range(range)));
    }

    pub fn draw(&mut self, scatter: &Arc<Scatter>, eye: Vec3, is_visible: bool, finish: bool) {
        self.drawn.set_visible(is_visible);
        self.looks.iter_mut().for_each(|look| look.set_eye(eye));
        self.drawn.update(scatter, (eye.xz(), scatter.view_distance()), finish, |key, batches| {
            let upload = |Batch { rule, variant, instances, low, high, largest, range }| {
                let look: &Look = &self.looks[rule];
                let reach = look.reach * largest;
                let multimesh =
                    MultiMesh::filled(look.mesh(variant, key.level), &instances, low - reach, high + reach);
                let instance = Instance::new(&self.world, multimesh.rid(), Transform3D::IDENTITY, false);
                // Godot measures to the middle of the box.
                let (end, fade) =
                    (range + low.distance(high) / 2.0 + reach, VisibilityRangeFadeMode::DISABLED);
                RenderingServer::singleton().instance_geometry_set_visibility_range(
                    instance.rid(),
                    0.0,
                    end,
                    0.0,
                    0.0,
                    fade,
                );
                (if reach < SHADOW_SIZE { instance.without_shadow() } else { instance }, multimesh)
            };
            batches.into_iter().map(upload).collect()
        });
    }
}
