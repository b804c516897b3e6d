//! What a dungeon, a wall and a floor have in common: a level that stands wherever its node is.

use std::sync::Arc;

use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, Material};
use godot::prelude::*;
use loam_core::geometry::mesh::Mesh;
use loam_core::structures::{Flaw, Level};

use super::baking;
use super::materials::Finish;
use super::standing::{Placement, Standing};
use crate::support::convert::ToCore;
use crate::support::navigation::Bake;
use crate::support::{Cameras, World};

pub(super) struct Building {
    level: Arc<Level>,
    /// The user's, by index into the level's names.
    materials: Vec<Option<Gd<Material>>>,
    /// A material whose faces are not drawn, so that the editor can see in.
    pub cut_away: Option<&'static str>,
    layer: u32,
    flaws: Vec<Flaw>,
    has_warned: bool,
    standing: Option<Standing>,
    world: Option<World>,
}

impl Default for Building {
    fn default() -> Self {
        let (level, materials, flaws, standing, world) = Default::default();
        Self { level, materials, cut_away: None, layer: 1, flaws, has_warned: false, standing, world }
    }
}

impl Building {
    pub fn level(&self) -> &Arc<Level> {
        &self.level
    }

    pub fn layer(&self) -> u32 {
        self.layer
    }

    /// A node hears of other things while it is being made or freed, when it has no handle to give.
    pub fn follows(what: Node3DNotification) -> bool {
        use Node3DNotification as N;
        matches!(what, N::ENTER_WORLD | N::EXIT_WORLD | N::TRANSFORM_CHANGED | N::VISIBILITY_CHANGED)
    }

    pub fn follow(&mut self, node: &mut Gd<Node3D>, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_WORLD => {
                node.set_notify_transform(true);
                self.world = World::of(node);
                self.raise(node);
            }
            Node3DNotification::EXIT_WORLD => (self.standing, self.world) = (None, None),
            _ => self.place(node),
        }
    }

    /// Godot does not tell of occlusion culling being turned on.
    pub fn follow_occlusion(&mut self, node: &Node3D, cameras: &Cameras) {
        if self
            .standing
            .as_ref()
            .is_some_and(|standing| standing.is_occluding() != cameras.any_uses_occlusion(node))
        {
            self.place(node);
        }
    }

    pub fn set_layer(&mut self, node: &Node3D, layer: u32) {
        self.layer = layer;
        self.place(node);
    }

    pub fn set(&mut self, node: &mut Gd<Node3D>, level: Arc<Level>, materials: Vec<Option<Gd<Material>>>) {
        (self.level, self.materials) = (level, materials);
        self.raise(node);
        node.update_configuration_warnings();
        node.update_gizmos();
    }

    /// For a node with a `_warn` method. That is called later, since a script may set the rest of the properties first.
    pub fn set_flaws(&mut self, node: &mut Gd<Node3D>, flaws: Vec<Flaw>) {
        self.has_warned &= flaws == self.flaws;
        self.flaws = flaws;
        if !self.flaws.is_empty() && node.is_inside_tree() && !Engine::singleton().is_editor_hint() {
            node.call_deferred("_warn", &[]);
        }
    }

    pub fn warnings(&self, kind: &str) -> PackedStringArray {
        self.flaws.iter().map(|flaw| GString::from(&format!("{kind}: {flaw}"))).collect()
    }

    pub fn warn(&mut self, node: &Node3D) {
        if !self.flaws.is_empty() && node.is_inside_tree() && !std::mem::replace(&mut self.has_warned, true) {
            let lines: Vec<_> = self.flaws.iter().map(Flaw::to_string).collect();
            godot_warn!("{} {}: {}", node.get_class(), node.get_path(), lines.join("\n"));
        }
    }

    pub fn bake(&self, node: &Node3D) -> Gd<Node3D> {
        let mut baked = baking::bake(&self.level, &self.finishes(), self.layer);
        baked.set_name(&format!("{}Baked", node.get_name()));
        baked.set_transform(node.get_transform());
        baked
    }

    pub fn add_to_navigation(&self, bake: &Bake) {
        if bake.wants(self.layer) && self.world.is_some() {
            let place = bake.node.clone().cast::<Node3D>().get_global_transform().to_core();
            let is_mirrored = place.matrix3.determinant() < 0.0;
            let corners = self
                .level
                .meshes()
                .flat_map(Mesh::triangles)
                .flat_map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] });
            bake.add_faces(&corners.map(|corner| place.transform_point3(corner)).collect::<Vec<_>>());
        }
    }

    fn finishes(&self) -> Vec<Finish> {
        self.level
            .materials
            .iter()
            .zip(&self.materials)
            .map(|(name, own)| Finish::new(name, own.clone()))
            .collect()
    }

    fn raise(&mut self, node: &Gd<Node3D>) {
        let stand = |world| {
            let mut finishes = self.finishes();
            for (finish, name) in finishes.iter_mut().zip(&self.level.materials) {
                finish.is_drawn = self.cut_away != Some(name);
            }
            Standing::new(&self.level, finishes, world, node.instance_id(), Placement::of(node, self.layer))
        };
        self.standing = self.world.as_ref().map(stand);
    }

    fn place(&mut self, node: &Node3D) {
        if let Some((standing, world)) = self.standing.as_mut().zip(self.world.as_ref()) {
            standing.place(&self.level, world, Placement::of(node, self.layer));
        }
    }
}
