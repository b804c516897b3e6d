use godot::classes::Material;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use loam_core::structures::{Floor, MAX_STOREY};

use super::building::Building;
use crate::support::convert::{ToCore, ToEngine, retyped};
use crate::support::report::assign;

/// A floor, ceiling, flat roof or veranda: a slab with any outline and holes, with a mesh and collision.
///
/// Its top is level with the bottom of a `LoamWall3D` on the same storey. Drag its points in the editor.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamFloor3D {
    /// The corners of the outline, as X and Z in tiles of 1 m, clockwise or anticlockwise.
    #[export]
    #[var(set)]
    #[init(val = Floor::default().points.to_engine())]
    points: PackedVector2Array,
    /// The outlines of the holes, which may overlap each other and the edge. Assign the array again after changing it.
    #[export]
    #[var(set)]
    holes: Array<PackedVector2Array>,
    /// The slab's thickness below its top surface, in metres.
    #[export(range = (0.01, 2.5, 0.005, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = Floor::default().thickness)]
    thickness: f32,
    /// The storey, from 0 to 3. Each storey raises the floor by 2.5 m.
    #[export(range = (0.0, 3.0))]
    #[var(set)]
    storey: i32,
    /// The material of the top surface. One UV unit is a metre.
    #[export_group(name = "Materials")]
    #[export]
    #[var(set)]
    top_material: Option<Gd<Material>>,
    /// The material of the underside and the edges.
    #[export]
    #[var(set)]
    underside_material: Option<Gd<Material>>,
    /// The physics layers that the floor is on.
    #[export_group(name = "Collision", prefix = "collision_")]
    #[export(flags_3d_physics)]
    #[var(get, set)]
    collision_layer: PhantomVar<u32>,

    pub(super) building: Building,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for LoamFloor3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if what == Node3DNotification::ENTER_WORLD {
            self.build();
        }
        if Building::follows(what) {
            self.building.follow(&mut self.to_gd().upcast(), what);
        }
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        property == "holes" && retyped(&value).map(|holes| self.set_holes(holes)).is_some()
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.building.warnings("Floor")
    }
}

#[godot_api]
impl LoamFloor3D {
    /// Returns a copy made of ordinary nodes, with lightmap UVs. The copy has no parent, so add it to the tree or free
    /// it.
    #[func]
    fn bake_to_nodes(&mut self) -> Gd<Node3D> {
        self.build();
        self.building.bake(&self.base())
    }

    #[func]
    fn set_points(&mut self, points: PackedVector2Array) {
        self.edit(|floor| floor.points = points);
    }

    #[func]
    fn set_holes(&mut self, holes: Array<PackedVector2Array>) {
        self.edit(|floor| floor.holes = holes);
    }

    #[func]
    fn set_thickness(&mut self, metres: f32) {
        self.edit(|floor| assign("LoamFloor3D.thickness", &mut floor.thickness, metres, 0.01..=100.0));
    }

    #[func]
    fn set_storey(&mut self, storey: i32) {
        self.edit(|floor| assign("LoamFloor3D.storey", &mut floor.storey, storey, 0..=MAX_STOREY));
    }

    #[func]
    fn set_top_material(&mut self, material: Option<Gd<Material>>) {
        self.edit(|floor| floor.top_material = material);
    }

    #[func]
    fn set_underside_material(&mut self, material: Option<Gd<Material>>) {
        self.edit(|floor| floor.underside_material = material);
    }

    #[func]
    fn get_collision_layer(&self) -> u32 {
        self.building.layer()
    }

    #[func]
    fn set_collision_layer(&mut self, layer: u32) {
        let node = self.to_gd();
        self.building.set_layer(&node, layer);
    }

    #[func]
    fn _warn(&mut self) {
        let node = self.to_gd();
        self.building.warn(&node);
    }
}

impl LoamFloor3D {
    fn edit(&mut self, change: impl FnOnce(&mut Self)) {
        change(self);
        if self.base().is_inside_tree() {
            self.build();
        }
    }

    pub(super) fn to_core(&self) -> Floor {
        let holes = self.holes.iter_shared().map(|hole| hole.to_core()).collect();
        Floor { points: self.points.to_core(), holes, thickness: self.thickness, storey: self.storey }
    }

    fn build(&mut self) {
        let ((level, flaws), mut node) = (self.to_core().build(), self.to_gd().upcast());
        self.building.set_flaws(&mut node, flaws);
        self.building.set(
            &mut node,
            level.into(),
            vec![self.top_material.clone(), self.underside_material.clone()],
        );
    }
}
