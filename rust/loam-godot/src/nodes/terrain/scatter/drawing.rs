//! A scatter in the renderer: a MultiMesh for each of a rule's meshes in each block.

use std::sync::Arc;

use glam::{Affine3A, Vec2};
use godot::classes::RenderingServer;
use godot::classes::rendering_server::{ShadowCastingSetting, VisibilityRangeFadeMode};
use godot::prelude::*;
use loam_core::terrain::Block;
use loam_core::terrain::flora::DETAILS;
use loam_core::terrain::scatter::{Batch, Scatter};

use super::look::{Look, Part};
use super::shading::Shading;
use crate::nodes::terrain::streamed::{Fade, Piece, Streamed};
use crate::support::{Instance, MultiMesh, World};

/// What is shorter than the first of these, in metres, casts no shadow. For Loam's own models beyond the close blocks,
/// that is the second.
const SHADOW_SIZES: [f32; 2] = [1.5, 6.0];

/// For each of the nearer levels of detail of Loam's own plants, the one whose shadow they cast.
const SHADOW_DETAILS: [usize; 4] = [1, 3, 4, 4];

const FADE_SECONDS: f32 = 0.3;

struct Drawn {
    _multimesh: MultiMesh,
    shading: Option<Shading>,
    is_only_a_shadow: bool,
}

/// A block's batches: each variant by itself, and then all of a rule's together. Only a near block has the first.
type Batches = [Vec<Batch>; 2];

pub(super) struct Drawing {
    blocks: Streamed<Scatter, Batches, Drawn>,
    /// What the materials have been told of the wind, and of the players whom foliage must not hide.
    shown: Option<(Vec2, Vec<Vector3>)>,
}

/// Shadows change at once, so that they never flicker.
impl Piece for Drawn {
    const FADES: bool = true;

    fn set_fade(&self, instance: &Instance, fade: Fade) {
        if fade == Fade::Out {
            instance.set_shadow(ShadowCastingSetting::OFF);
        }
        if self.is_only_a_shadow {
            (fade == Fade::Out).then(|| instance.set_visible(false));
        } else if let Some(shading) = &self.shading {
            let material = if fade == Fade::None { Rid::Invalid } else { shading.rid(fade) };
            RenderingServer::singleton().instance_geometry_set_material_override(instance.rid(), material);
        }
    }
}

fn merge(_: &Scatter, block: Block, chunks: Vec<Vec<Batch>>) -> Batches {
    let shown =
        |(key, batches): (_, Vec<Batch>)| batches.into_iter().filter(move |it| block.may_show(key, it.range));
    let all: Vec<_> = block.chunks().zip(chunks).flat_map(shown).collect();
    let apart = if block.is_near { Batch::join(all.clone(), |it| it.variant) } else { Vec::new() };
    [apart, Batch::join(all, |_| 0)]
}

fn upload(
    world: &World,
    look: &Look,
    part: &Part,
    batch: &Batch,
    shadow: ShadowCastingSetting,
) -> (Instance, Drawn) {
    let (reach, low, high) = (look.reach * batch.largest, batch.low, batch.high);
    let moved = (part.offset != Affine3A::IDENTITY).then(|| batch.instances_at(part.offset));
    let multimesh =
        MultiMesh::filled(part.mesh, moved.as_ref().unwrap_or(&batch.instances), low - reach, high + reach);
    let instance = Instance::new(world, multimesh.rid(), Transform3D::IDENTITY, false);
    // Godot measures to the middle of the box.
    let (end, fade) = (batch.range + low.distance(high) / 2.0 + reach, VisibilityRangeFadeMode::DISABLED);
    RenderingServer::singleton().instance_geometry_set_visibility_range(
        instance.rid(),
        0.0,
        end,
        0.0,
        0.0,
        fade,
    );
    instance.set_shadow(shadow);
    let is_only_a_shadow = shadow == ShadowCastingSetting::SHADOWS_ONLY;
    (instance, Drawn { _multimesh: multimesh, shading: part.shading.clone(), is_only_a_shadow })
}

fn upload_block(
    world: &World,
    looks: &[Look],
    block: Block,
    [apart, together]: Batches,
) -> Vec<(Instance, Drawn)> {
    let detail = if block.is_near { 0 } else { usize::from(block.level()) + 1 };
    let mut pieces = Vec::new();
    for whole in &together {
        let look = &looks[whole.rule];
        let size = look.reach * whole.largest;
        let (has_shadow, is_small) = (
            size >= SHADOW_SIZES[usize::from(look.is_built_in() && !block.is_close())],
            size < SHADOW_SIZES[1],
        );
        let is_coarser = look.is_built_in() && !block.is_close() && (is_small || block.level() == 0);
        let detail = (detail + usize::from(is_coarser)).min(DETAILS - 1);
        let proxy = SHADOW_DETAILS.get(detail).filter(|_| has_shadow && look.is_built_in());
        // Variants are told apart only on what is near, and either large or solid.
        let has_variants = look.is_built_in() && block.is_near && !(is_small && look.bodies[0].is_empty());
        for batch in
            if has_variants { apart.iter().filter(|it| it.rule == whole.rule).collect() } else { vec![whole] }
        {
            let proxies = proxy.into_iter().flat_map(|&detail| look.parts_of(detail, batch.variant));
            pieces.extend(
                proxies.map(|part| upload(world, look, part, batch, ShadowCastingSetting::SHADOWS_ONLY)),
            );
            for part in look.parts_of(detail, batch.variant) {
                let is_cast = has_shadow && part.has_shadow && proxy.is_none();
                pieces.push(upload(
                    world,
                    look,
                    part,
                    batch,
                    if is_cast { ShadowCastingSetting::ON } else { ShadowCastingSetting::OFF },
                ));
            }
        }
    }
    pieces
}

impl Look {
    fn parts_of(&self, detail: usize, variant: usize) -> impl Iterator<Item = &Part> {
        self.parts
            .iter()
            .filter(move |it| it.details.contains(&detail) && it.variant.is_none_or(|own| own == variant))
    }
}

/// What a scatter is drawn for, in one frame.
pub(super) struct Frame {
    pub viewers: Vec<Vec2>,
    pub wind: Vec2,
    /// Pairs of a camera and the player that it looks at.
    pub sight_lines: Vec<Vector3>,
    pub is_visible: bool,
    /// In seconds.
    pub delta: f32,
}

impl Drawing {
    /// The size of `sight_lines` in `scatter.gdshaderinc`.
    const SIGHT_POINTS: usize = 10;

    pub fn new() -> Self {
        Self { blocks: Streamed::new(true, merge), shown: None }
    }

    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    pub fn update(
        &mut self,
        world: &World,
        looks: &mut [Look],
        scatter: &Arc<Scatter>,
        frame: Frame,
        finish: bool,
    ) {
        self.blocks.set_visible(frame.is_visible);
        let view = (frame.viewers.as_slice(), scatter.view_distance());
        self.blocks
            .update(scatter, view, finish, |block, batches| upload_block(world, looks, block, batches));
        // It ends even while the game is stopped.
        if let Some((progress, going)) = self.blocks.advance_fade(frame.delta.max(1.0 / 240.0) / FADE_SECONDS)
        {
            looks
                .iter_mut()
                .flat_map(|look| &mut look.shadings)
                .for_each(|shading| shading.set_progress(progress));
            for (instance, _) in going.filter(|(_, drawn)| drawn.shading.is_none()) {
                RenderingServer::singleton().instance_geometry_set_transparency(instance.rid(), progress);
            }
        }
        let wanted = (frame.wind, frame.sight_lines);
        let before = self.shown.replace(wanted.clone());
        if before.as_ref().is_none_or(|it| it.0 != wanted.0) {
            looks
                .iter_mut()
                .for_each(|look| look.set("wind", &Vector2::new(wanted.0.x, wanted.0.y).to_variant()));
        }
        if before.is_none_or(|it| it.1 != wanted.1) {
            let mut points = wanted.1;
            points.resize(Self::SIGHT_POINTS, Vector3::splat(1.0e9));
            let points = PackedVector3Array::from(points).to_variant();
            looks.iter_mut().for_each(|look| look.set("sight_lines", &points));
        }
    }
}
