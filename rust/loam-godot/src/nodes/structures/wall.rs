use godot::classes::Material;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use loam_core::structures::{MAX_STOREY, Segment, Wall};

use super::building::Building;
use crate::support::convert::{ToCore, ToEngine};
use crate::support::report::{assign, choose};

/// A wall along a path of points, with doorways, windows, a mesh and collision.
///
/// The path is split into segments one tile long, numbered from 0. A diagonal step is one segment. To close the path,
/// end it on its first point. In the editor, drag the points, and click a segment's handle to make it a doorway or a
/// window.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamWall3D {
    /// The corners of the path, as X and Z in tiles of 1 m. The wall is centred on the lines between them.
    #[export]
    #[var(set)]
    #[init(val = Wall::default().points.to_engine())]
    points: PackedVector2Array,
    /// The indices of the segments that are doorways. Adjacent ones form one wide doorway.
    #[export]
    #[var(set)]
    doorways: PackedInt32Array,
    /// The indices of the segments that are windows.
    #[export]
    #[var(set)]
    windows: PackedInt32Array,
    /// Sets `height` to 1, 1.5, 2 or 2.5 m. It is not saved.
    #[var(get = _get_height_preset, set = _set_height_preset, hint = ENUM, hint_string = "Custom,1 m,1.5 m,2 m,2.5 m", usage_flags = [EDITOR])]
    height_preset: PhantomVar<i64>,
    /// The wall's height, in metres. A storey is 2.5 m.
    #[export(range = (0.05, 10.0, 0.005, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = Wall::default().height)]
    height: f32,
    /// Sets `thickness` to thin (0.0625 m), normal (0.125 m) or wide (0.25 m). It is not saved.
    #[var(get = _get_thickness_preset, set = _set_thickness_preset, hint = ENUM, hint_string = "Custom,Thin,Normal,Wide", usage_flags = [EDITOR])]
    thickness_preset: PhantomVar<i64>,
    /// The wall's thickness, in metres.
    #[export(range = (0.01, 2.0, 0.0025, suffix = "m"))]
    #[var(set)]
    #[init(val = Wall::default().thickness)]
    thickness: f32,
    /// The storey, from 0 to 3. Each storey raises the wall by 2.5 m.
    #[export(range = (0.0, 3.0))]
    #[var(set)]
    storey: i32,
    /// The material of the inner side, which the path bends around, whichever direction it runs in. One UV unit is a
    /// metre.
    #[export_group(name = "Materials")]
    #[export]
    #[var(set)]
    inside_material: Option<Gd<Material>>,
    /// The material of the outer side.
    #[export]
    #[var(set)]
    outside_material: Option<Gd<Material>>,
    /// The material of the top, the ends, and the inner faces of openings.
    #[export]
    #[var(set)]
    trim_material: Option<Gd<Material>>,
    /// The physics layers that the wall is on.
    #[export_group(name = "Collision", prefix = "collision_")]
    #[export(flags_3d_physics)]
    #[var(get, set)]
    collision_layer: PhantomVar<u32>,

    segments: Option<Vec<Segment>>,
    pub(super) building: Building,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for LoamWall3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if what == Node3DNotification::ENTER_WORLD {
            self.build();
        }
        if Building::follows(what) {
            self.building.follow(&mut self.to_gd().upcast(), what);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.building.warnings("Wall")
    }
}

fn preset_of(presets: &[f32], value: f32) -> i64 {
    presets.iter().position(|&preset| preset == value).map_or(0, |index| index as i64 + 1)
}

#[godot_api]
impl LoamWall3D {
    /// Returns the number of segments in the path.
    #[func]
    fn get_segment_count(&mut self) -> i64 {
        self.segments().len() as i64
    }

    /// Returns the local transform at the bottom centre of a segment, with +Z pointing outside. Use it to place a door.
    #[func]
    fn get_segment_transform(&mut self, segment: i64) -> Transform3D {
        let found = choose("LoamWall3D's segment", self.segments(), segment);
        found.map_or(Transform3D::IDENTITY, |Segment { middle, outward }| {
            Transform3D::new(Basis::looking_at(-outward.to_engine()), middle.to_engine())
        })
    }

    /// Returns a copy made of ordinary nodes, with lightmap UVs. The copy has no parent, so add it to the tree or free
    /// it.
    #[func]
    fn bake_to_nodes(&mut self) -> Gd<Node3D> {
        self.build();
        self.building.bake(&self.base())
    }

    #[func]
    fn set_points(&mut self, points: PackedVector2Array) {
        self.edit(|wall| wall.points = points);
    }

    #[func]
    fn set_doorways(&mut self, segments: PackedInt32Array) {
        self.edit(|wall| wall.doorways = segments);
    }

    #[func]
    fn set_windows(&mut self, segments: PackedInt32Array) {
        self.edit(|wall| wall.windows = segments);
    }

    #[func]
    fn set_height(&mut self, metres: f32) {
        self.edit(|wall| assign("LoamWall3D.height", &mut wall.height, metres, 0.05..=100.0));
    }

    #[func]
    fn set_thickness(&mut self, metres: f32) {
        self.edit(|wall| assign("LoamWall3D.thickness", &mut wall.thickness, metres, 0.01..=2.0));
    }

    #[func]
    fn set_storey(&mut self, storey: i32) {
        self.edit(|wall| assign("LoamWall3D.storey", &mut wall.storey, storey, 0..=MAX_STOREY));
    }

    #[func]
    fn set_inside_material(&mut self, material: Option<Gd<Material>>) {
        self.edit(|wall| wall.inside_material = material);
    }

    #[func]
    fn set_outside_material(&mut self, material: Option<Gd<Material>>) {
        self.edit(|wall| wall.outside_material = material);
    }

    #[func]
    fn set_trim_material(&mut self, material: Option<Gd<Material>>) {
        self.edit(|wall| wall.trim_material = material);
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
    fn _get_height_preset(&self) -> i64 {
        preset_of(&Wall::HEIGHTS, self.height)
    }

    #[func]
    fn _set_height_preset(&mut self, preset: i64) {
        let choices = [&[self.height][..], &Wall::HEIGHTS].concat();
        choose("LoamWall3D.height_preset", &choices, preset).inspect(|&metres| self.set_height(metres));
    }

    #[func]
    fn _get_thickness_preset(&self) -> i64 {
        preset_of(&Wall::THICKNESSES, self.thickness)
    }

    #[func]
    fn _set_thickness_preset(&mut self, preset: i64) {
        let choices = [&[self.thickness][..], &Wall::THICKNESSES].concat();
        choose("LoamWall3D.thickness_preset", &choices, preset).inspect(|&metres| self.set_thickness(metres));
    }

    /// Internal: called by the inspector, so that undoing a preset restores the value.
    #[func]
    fn _get_linked_undo_properties(&self, property: GString, _value: Variant) -> PackedStringArray {
        property.to_string().strip_suffix("_preset").map(GString::from).into_iter().collect()
    }

    #[func]
    fn _warn(&mut self) {
        let node = self.to_gd();
        self.building.warn(&node);
    }
}

impl LoamWall3D {
    pub(super) fn to_core(&self) -> Wall {
        let Self { height, thickness, storey, .. } = *self;
        Wall {
            points: self.points.to_core(),
            doorways: self.doorways.to_vec(),
            windows: self.windows.to_vec(),
            height,
            thickness,
            storey,
        }
    }

    fn segments(&mut self) -> &[Segment] {
        if self.segments.is_none() {
            self.segments = Some(self.to_core().segments());
        }
        self.segments.as_deref().unwrap_or_default()
    }

    fn edit(&mut self, change: impl FnOnce(&mut Self)) {
        change(self);
        self.segments = None;
        if self.base().is_inside_tree() {
            self.build();
        }
    }

    fn build(&mut self) {
        let ((level, flaws), mut node) = (self.to_core().build(), self.to_gd().upcast());
        let materials =
            [&self.inside_material, &self.outside_material, &self.trim_material].map(Clone::clone);
        self.building.set_flaws(&mut node, flaws);
        self.building.set(&mut node, level.into(), materials.into());
    }
}
