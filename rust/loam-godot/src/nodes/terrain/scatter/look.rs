//! One rule's meshes, materials and collision shapes.

use glam::{Affine3A, Vec3};
use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture, Mesh, ShaderMaterial, Texture2D};
use godot::prelude::*;
use loam_core::collision::ItemSolids;
use loam_core::geometry::Solid;
use loam_core::terrain::flora::{DETAILS, Model, Parts, Picture, VARIANTS};
use loam_core::terrain::scatter::{Rule, Solidity};

use crate::support::convert::ToCore;
use crate::support::{ServerMesh, ServerShape, addon_material};

/// What a user may bring to a rule.
#[derive(Clone, Default, PartialEq)]
pub(super) struct RuleMaterials {
    pub mesh: Option<Gd<Mesh>>,
    pub far_mesh: Option<Gd<Mesh>>,
    pub leaf_texture: Option<Gd<Texture2D>>,
}

/// A variant's collision, and its place in the item.
pub(super) struct Body {
    pub solid: Solid,
    pub shape: ServerShape,
    pub offset: Affine3A,
    /// How far it reaches sideways, and its top.
    pub girth: f32,
    pub top: f32,
}

pub(super) struct Look {
    /// Loam's own, by variant and then by detail. There are none if the user has brought a mesh.
    meshes: Vec<ServerMesh>,
    /// For what is solid, and for leaves.
    materials: [Gd<ShaderMaterial>; 2],
    pub bodies: [Option<Body>; VARIANTS],
    /// No part is farther than this from the origin, at a scale of 1.
    pub reach: f32,
    rule_materials: RuleMaterials,
    made_for: (Model, Solidity, f32),
}

fn painted(model: Model) -> Option<Gd<Texture2D>> {
    let Picture { size, pixels } = Picture::of(model);
    let bytes = PackedByteArray::from(pixels.as_flattened());
    let mut image = Image::create_from_data(size.x as i32, size.y as i32, false, Format::RGBA8, &bytes)?;
    image.generate_mipmaps();
    ImageTexture::create_from_image(&image).map(Gd::upcast)
}

impl Body {
    fn new(rule: &Rule, points: Vec<Vec3>) -> Option<Self> {
        let top = points.iter().map(|point| point.y).reduce(f32::max)?.max(0.1);
        let (solid, offset, girth) = match rule.solidity {
            Solidity::None => return None,
            // It runs on underground, so that it meets a slope all round.
            Solidity::Trunk => (
                Solid::Cylinder { radius: rule.trunk_radius, height: top + 1.0 },
                (top - 1.0) / 2.0,
                rule.trunk_radius,
            ),
            Solidity::Hull => {
                let girth = points.iter().map(|point| point.with_y(0.0).length()).fold(0.0, f32::max);
                (Solid::hull_of(&points)?, 0.0, girth)
            }
        };
        Some(Self {
            shape: ServerShape::new(&solid)?,
            solid,
            offset: Affine3A::from_translation(Vec3::Y * offset),
            girth,
            top,
        })
    }
}

impl Look {
    pub fn new(rule: &Rule, rule_materials: RuleMaterials) -> Self {
        let mut materials = ["scatter", "foliage"].map(addon_material);
        let (mut meshes, mut foliage) = (Vec::new(), Vec::<Vec3>::new());
        let points: [Vec<Vec3>; VARIANTS] = if let Some(mesh) = &rule_materials.mesh {
            std::array::from_fn(|_| mesh.get_faces().to_core())
        } else {
            let texture = rule_materials.leaf_texture.clone().or_else(|| painted(rule.model));
            let aspect = texture
                .as_ref()
                .map_or(1.0, |it| it.get_width().max(1) as f32 / it.get_height().max(1) as f32);
            materials[1].set_shader_parameter("picture", &texture.to_variant());
            materials[1].set_shader_parameter("is_blended", &(rule.model != Model::Flower).to_variant());
            std::array::from_fn(|variant| {
                let details: [_; DETAILS] =
                    std::array::from_fn(|detail| rule.model.build(variant, detail, aspect));
                let [solid, leaves] = materials.each_ref().map(|material| material.get_rid());
                meshes.extend(
                    details
                        .iter()
                        .map(|parts| ServerMesh::new([(&parts.solid, solid), (&parts.leaves, leaves)])),
                );
                let [Parts { solid, leaves }, ..] = details;
                foliage.extend(&leaves.positions);
                if solid.positions.is_empty() { leaves.positions } else { solid.positions }
            })
        };
        // The extra covers sway, and distant cards, which are larger.
        let reach =
            1.3 * points.iter().flatten().chain(&foliage).map(|point| point.length()).fold(0.0, f32::max);
        let bodies = points.map(|points| Body::new(rule, points));
        Self {
            meshes,
            materials,
            bodies,
            reach,
            rule_materials,
            made_for: (rule.model, rule.solidity, rule.trunk_radius),
        }
    }

    pub fn suits(&self, rule: &Rule, rule_materials: &RuleMaterials) -> bool {
        self.made_for == (rule.model, rule.solidity, rule.trunk_radius)
            && self.rule_materials == *rule_materials
    }

    pub fn solids(&self) -> ItemSolids {
        self.bodies.each_ref().map(|body| body.as_ref().map(|body| (body.offset, body.solid.clone())))
    }

    /// For a chunk of this level.
    pub fn mesh(&self, variant: usize, level: u8) -> Rid {
        match &self.rule_materials.mesh {
            Some(mesh) => {
                self.rule_materials.far_mesh.as_ref().filter(|_| level > 0).unwrap_or(mesh).get_rid()
            }
            None => self.meshes[variant * DETAILS + usize::from(level).min(DETAILS - 1)].rid(),
        }
    }

    pub fn tint(&mut self, rule: &Rule, range: f32) {
        let colours = rule.colours.map(|rgb| Color::from_rgb(rgb.x, rgb.y, rgb.z).srgb_to_linear());
        for material in &mut self.materials {
            for (name, Color { r, g, b, .. }) in ["first_colour", "second_colour"].into_iter().zip(colours) {
                material.set_shader_parameter(name, &Vector3::new(r, g, b).to_variant());
            }
            material.set_shader_parameter("range", &range.to_variant());
        }
    }
}
