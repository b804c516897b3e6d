//! One rule's meshes, materials and collision shapes.

use crate::support::standard_material;
use std::ops::Range;

use glam::{Affine3A, Vec3};
use godot::classes::image::Format;
use godot::classes::{Image, ImageTexture, Material, Mesh, Texture2D};
use godot::prelude::*;
use loam_core::collision::ItemSolids;
use loam_core::geometry::Solid;
use loam_core::terrain::flora::{DETAILS, Model, Picture, VARIANTS};
use loam_core::terrain::scatter::{Rule, Solidity};

use crate::support::scene_model::{ModelMesh, SceneModel};

use super::shading::Shading;
use crate::nodes::terrain::streamed::Fade;
use crate::support::convert::{ToCore, ToEngine, to_linear};
use crate::support::{ServerMesh, ServerShape, addon_variant, is_headless};

/// An item's footprint is that of the lowest part of it, up to this share of its height.
const FOOT: f32 = 0.2;

/// What a user may bring to a rule.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Art {
    pub scene: Option<Gd<PackedScene>>,
    pub sway: f32,
    pub mesh: Option<Gd<Mesh>>,
    pub far_mesh: Option<Gd<Mesh>>,
    pub leaf_texture: Option<Gd<Texture2D>>,
}

/// One of a variant's solids, and its place in the item.
pub(super) struct Body {
    pub solid: Solid,
    pub shape: ServerShape,
    pub offset: Affine3A,
}

/// One mesh of an item.
pub(super) struct Part {
    pub mesh: Rid,
    /// Its place in the item.
    pub offset: Affine3A,
    pub details: Range<usize>,
    /// `None` if it is in every variant.
    pub variant: Option<usize>,
    pub has_shadow: bool,
    /// `None` for a material that is the user's own.
    pub shading: Option<Shading>,
}

/// Fields drop in order, users before what they use.
pub(super) struct Look {
    pub parts: Vec<Part>,
    meshes: Vec<ServerMesh>,
    pub shadings: Vec<Shading>,
    kept: Vec<Gd<Material>>,
    pub bodies: [Vec<Body>; VARIANTS],
    /// At a scale of 1, in metres: no part is farther than the first from the origin, and it stands on a disc of the second.
    pub reach: f32,
    pub footprint: f32,
    art: Art,
    made_for: (Model, Solidity, f32, bool),
}

fn painted(model: Model) -> Option<Gd<Texture2D>> {
    let Picture { size, pixels } = Picture::of(model);
    let bytes = PackedByteArray::from(pixels.as_flattened());
    let mut image = Image::create_from_data(size.x as i32, size.y as i32, false, Format::RGBA8, &bytes)?;
    image.generate_mipmaps();
    ImageTexture::create_from_image(&image).map(Gd::upcast)
}

fn top_of(points: &[Vec3]) -> Option<f32> {
    Some(points.iter().map(|point| point.y).reduce(f32::max)?.max(0.1))
}

impl Body {
    fn new((offset, solid): (Affine3A, Solid)) -> Option<Self> {
        Some(Self { shape: ServerShape::new(&solid)?, solid, offset })
    }

    fn around(rule: &Rule, points: &[Vec3]) -> Option<Self> {
        let top = top_of(points)?;
        Self::new(match rule.solidity {
            Solidity::None => return None,
            // It runs on underground, so that it meets a slope all round.
            Solidity::Trunk => (
                Affine3A::from_translation(Vec3::Y * (top - 1.0) / 2.0),
                Solid::Cylinder { radius: rule.trunk_radius, height: top + 1.0 },
            ),
            Solidity::Hull => (Affine3A::IDENTITY, Solid::hull_of(points)?),
        })
    }

    /// How far it reaches sideways, and its top.
    pub fn extent(&self) -> [f32; 2] {
        let sideways = |point: Vec3| point.with_y(0.0).length();
        let [half, middle] = self.solid.extent().unwrap_or_default();
        let (half, middle) = (self.offset.matrix3.abs() * half, self.offset.transform_point3(middle));
        let girth = match &self.solid {
            Solid::Hull(points) | Solid::Triangles(points) => {
                points.iter().map(|&it| sideways(self.offset.transform_point3(it))).fold(0.0, f32::max)
            }
            Solid::Box { .. } => sideways(middle) + sideways(half),
            _ => sideways(middle) + half.x.max(half.z),
        };
        [girth, middle.y + half.y]
    }
}

impl Look {
    pub fn new(rule: &Rule, art: Art, is_toon: bool) -> Result<Self, String> {
        let (parts, meshes, shadings, kept, bodies) = Default::default();
        let made_for = (rule.model, rule.solidity, rule.trunk_radius, is_toon);
        let mut look = Self {
            parts,
            meshes,
            shadings,
            kept,
            bodies,
            reach: 0.0,
            footprint: 0.0,
            art: art.clone(),
            made_for,
        };
        let (mut solids, mut foliage) = (Vec::new(), Vec::new());
        let points: [Vec<Vec3>; VARIANTS] = if let Some(scene) = &art.scene {
            let model = SceneModel::read(scene)?;
            let points = model.points();
            let sway = art.sway / top_of(&points).unwrap_or(1.0);
            model.meshes.iter().filter(|_| !is_headless()).for_each(|mesh| look.add_imported(mesh, sway));
            solids = if rule.solidity == Solidity::None { Vec::new() } else { model.solids };
            std::array::from_fn(|_| points.clone())
        } else if let Some(mesh) = &art.mesh {
            // The far one is for chunks above level 0.
            let details = [(mesh, 0..2), (art.far_mesh.as_ref().unwrap_or(mesh), 2..DETAILS)];
            look.parts.extend(details.map(|(mesh, details)| Part::plain(mesh.get_rid(), details, None)));
            std::array::from_fn(|_| mesh.get_faces().to_core())
        } else {
            look.add_built_in(rule.model, is_toon, &mut foliage)
        };
        // The extra covers sway, and distant cards, which are larger.
        look.reach =
            1.3 * points.iter().flatten().chain(&foliage).map(|point| point.length()).fold(0.0, f32::max);
        let foot = FOOT * top_of(&points[0]).unwrap_or(0.0);
        let low = points.iter().flatten().filter(|point| point.y <= foot);
        look.footprint = low.map(|point| point.with_y(0.0).length()).fold(0.0, f32::max).min(100.0);
        look.bodies = points.map(|points| match solids.is_empty() {
            true => Body::around(rule, &points).into_iter().collect(),
            false => solids.iter().cloned().filter_map(Body::new).collect(),
        });
        Ok(look)
    }

    /// Returns the points of each variant's wood or stone, and adds those of its leaves to `foliage`.
    fn add_built_in(
        &mut self,
        model: Model,
        is_toon: bool,
        foliage: &mut Vec<Vec3>,
    ) -> [Vec<Vec3>; VARIANTS] {
        let mut material = addon_variant(
            if model == Model::Rock { "rock" } else { "foliage" },
            &[("STANDARD_LIGHTING", !is_toon)],
        );
        let texture = self.art.leaf_texture.clone().or_else(|| painted(model));
        let aspect =
            texture.as_ref().map_or(1.0, |it| it.get_width().max(1) as f32 / it.get_height().max(1) as f32);
        material.set_shader_parameter("picture", &texture.to_variant());
        material.set_shader_parameter("is_blended", &(model != Model::Flower).to_variant());
        let shading = Shading::new(material);
        self.shadings.push(shading.clone());
        std::array::from_fn(|variant| {
            let details: [_; DETAILS] = std::array::from_fn(|detail| model.build(variant, detail, aspect));
            let (solid, leaves) = (details[0].solid.positions.clone(), details[0].leaves.positions.clone());
            for (detail, parts) in details.into_iter().enumerate() {
                let mesh = ServerMesh::new([(&parts.joined(), shading.rid(Fade::None))]);
                self.parts.push(Part {
                    variant: Some(variant),
                    ..Part::plain(mesh.rid(), detail..detail + 1, Some(shading.clone()))
                });
                self.meshes.push(mesh);
            }
            foliage.extend(&leaves);
            if solid.is_empty() { leaves } else { solid }
        })
    }

    /// Each surface is a mesh of its own, since a cross-fade gives a whole mesh another material.
    fn add_imported(&mut self, source: &ModelMesh, sway: f32) {
        for (material, surface) in source.materials.iter().zip(0..) {
            let shading = standard_material::exact_copy("model", material.as_ref()).map(|mut copy| {
                copy.set_shader_parameter(
                    "item_origin",
                    &Vec3::from(source.place.inverse().translation).to_engine().to_variant(),
                );
                copy.set_shader_parameter("sway", &sway.to_variant());
                Shading::new(copy)
            });
            let rid =
                shading.as_ref().map(|it| it.rid(Fade::None)).or(material.as_ref().map(|it| it.get_rid()));
            let mesh = ServerMesh::copied(source.mesh.get_rid(), surface, rid.unwrap_or(Rid::Invalid));
            self.shadings.extend(shading.clone());
            self.kept.extend(material.clone());
            self.parts.push(Part {
                offset: source.place,
                has_shadow: source.has_shadow,
                ..Part::plain(mesh.rid(), source.details.clone(), shading)
            });
            self.meshes.push(mesh);
        }
    }

    pub fn suits(&self, rule: &Rule, art: &Art, is_toon: bool) -> bool {
        self.made_for == (rule.model, rule.solidity, rule.trunk_radius, is_toon) && self.art == *art
    }

    pub fn is_built_in(&self) -> bool {
        self.art.scene.is_none() && self.art.mesh.is_none()
    }

    pub fn solids(&self) -> ItemSolids {
        self.bodies
            .each_ref()
            .map(|bodies| bodies.iter().map(|body| (body.offset, body.solid.clone())).collect())
    }

    pub fn set(&mut self, name: &str, value: &Variant) {
        self.shadings.iter_mut().for_each(|shading| shading.set(name, value));
    }

    pub fn tint(&mut self, rule: &Rule, range: f32) {
        for (name, rgb) in ["first_colour", "second_colour"].into_iter().zip(rule.colours) {
            self.set(name, &to_linear(Color::from_rgb(rgb.x, rgb.y, rgb.z)).to_engine().to_variant());
        }
        self.set("range", &range.to_variant());
    }
}

impl Part {
    fn plain(mesh: Rid, details: Range<usize>, shading: Option<Shading>) -> Self {
        Self { mesh, offset: Affine3A::IDENTITY, details, variant: None, has_shadow: true, shading }
    }
}
