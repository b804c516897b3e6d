//! A scatter as it stands in a world.

use std::sync::Arc;

use glam::Vec2;
use godot::classes::RenderingServer;
use godot::classes::rendering_server::VisibilityRangeFadeMode;
use godot::prelude::*;
use loam_core::collision::{ItemShapes, ScatterCostError};
use loam_core::terrain::scatter::{Batch, Rule, Scatter};

use super::look::{Look, RuleMaterials};
use super::solids::Solids;
use crate::nodes::terrain::streamed::Streamed;
use crate::support::{Instance, MultiMesh, World};

/// What is shorter than this many metres casts no shadow.
const SHADOW_SIZE: f32 = 1.5;

/// Fields drop in order, users before what they use.
pub(super) struct Planting {
    drawn: Streamed<Scatter, MultiMesh>,
    pub solids: Solids,
    pub looks: Vec<Look>,
    pub shapes: Arc<ItemShapes>,
    pub world: World,
}

impl Planting {
    pub fn new(world: World, owner: InstanceId) -> Self {
        let solids = Solids::new(world.clone(), owner);
        Self { drawn: Streamed::new(true), solids, looks: Vec::new(), shapes: Arc::default(), world }
    }

    /// Starts afresh if any rule needs other meshes or shapes. Rules that are refused change nothing.
    pub fn apply_rules(&mut self, rules: &[(Rule, RuleMaterials)]) -> Result<(), ScatterCostError> {
        let suits = |(look, (rule, rule_materials)): (&Look, &(Rule, RuleMaterials))| {
            look.suits(rule, rule_materials)
        };
        let is_suited = self.looks.len() == rules.len() && self.looks.iter().zip(rules).all(suits);
        let new: Option<Vec<_>> = (!is_suited).then(|| {
            rules.iter().map(|(rule, rule_materials)| Look::new(rule, rule_materials.clone())).collect()
        });
        let solids = new.as_ref().unwrap_or(&self.looks).iter().map(Look::solids);
        self.shapes = ItemShapes::new(rules.iter().map(|(rule, _)| rule).zip(solids))?.into();
        if let Some(looks) = new {
            self.solids.clear();
            (self.drawn, self.looks) = (Streamed::new(true), looks);
        }
        Ok(())
    }

    pub fn tint(&mut self, rules: &[Rule], range: f32) {
        self.looks.iter_mut().zip(rules).for_each(|(look, rule)| look.tint(rule, rule.range(range)));
    }

    pub fn draw(&mut self, scatter: &Arc<Scatter>, viewers: &[Vec2], is_visible: bool, finish: bool) {
        self.drawn.set_visible(is_visible);
        self.drawn.update(scatter, (viewers, scatter.view_distance()), finish, |key, batches| {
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
