//! What a dungeon, a wall and a floor have in common: a level that stands wherever its node is.

use std::sync::Arc;

use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, Material};
use godot::prelude::*;
use loam_core::geometry::mesh::Mesh;
use loam_core::structures::{Flaw, Level};

use super::baking;
use super::materials::Palette;
use super::standing::{Placement, Standing};
use crate::support::convert::ToCore;
use crate::support::navigation::Bake;
use crate::support::{Cameras, World};

pub(super) struct Building {
    level: Arc<Level>,
    /// What is drawn of it.
    shown: Arc<Level>,
    pub palette: Palette,
    layer: u32,
    flaws: Vec<Flaw>,
    has_warned: bool,
    standing: Option<Standing>,
    world: Option<World>,
}

impl Default for Building {
    fn default() -> Self {
        let (level, shown, palette, flaws, standing, world) = Default::default();
        Self { level, shown, palette, layer: 1, flaws, has_warned: false, standing, world }
    }
}

impl Building {
    pub fn level(&self) -> &Arc<Level> {
        &self.level
    }

    pub fn world(&self) -> Option<&World> {
        self.world.as_ref()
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

    /// `materials` are the user's, by index into the level's names.
    pub fn set(&mut self, node: &mut Gd<Node3D>, level: Arc<Level>, materials: Vec<Option<Gd<Material>>>) {
        self.palette.own = level
            .materials
            .iter()
            .zip(materials)
            .filter_map(|(name, own)| Some((name.clone(), own?)))
            .collect();
        self.show(node, level.clone(), level);
    }

    /// Call it again after a change to the palette.
    pub fn show(&mut self, node: &mut Gd<Node3D>, level: Arc<Level>, shown: Arc<Level>) {
        (self.level, self.shown) = (level, shown);
        self.raise(node);
        node.update_configuration_warnings();
        node.update_gizmos();
    }

    pub fn show_again(&mut self, node: &mut Gd<Node3D>) {
        self.show(node, self.level.clone(), self.shown.clone());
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
        let finishes: Vec<_> = self.level.materials.iter().map(|it| self.palette.finish(it)).collect();
        let mut baked = baking::bake(&self.level, &finishes, self.layer);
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

    fn raise(&mut self, node: &Gd<Node3D>) {
        let Some(world) = &self.world else { return };
        let placement = Placement::of(node, self.layer);
        let standing =
            self.standing.get_or_insert_with(|| Standing::new(world.clone(), node.instance_id(), placement));
        standing.catch_up(placement);
        standing.update(&self.level, &self.shown, self.palette.shown(&self.shown.materials));
    }

    fn place(&mut self, node: &Node3D) {
        if let Some(standing) = &mut self.standing {
            standing.place(Placement::of(node, self.layer));
        }
    }
}
