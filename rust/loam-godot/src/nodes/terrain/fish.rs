use glam::{Vec2, Vec3};
use godot::classes::mesh::PrimitiveType;
use godot::classes::notify::Node3DNotification;
use godot::classes::{ArrayMesh, Engine, Mesh};
use godot::prelude::*;
use loam_core::terrain::WindowStream;
use loam_core::terrain::fish::{self, FishSchool, FishSettings, Viewer};

use super::{LoamTerrain3D, terrain_above};
use crate::support::convert::ToEngine;
use crate::support::report::{assign, warnings};
use crate::support::{
    Cameras, InstanceBatch, NodeList, Pose, World, addon_material, arrays_of, jobs, runtime,
};

/// Schools of fish in the rivers and lakes of an ancestor `LoamTerrain3D`, around each camera.
///
/// Fish flee from each `LoamCharacter3D`, follow `LoamClock.rate()`, and are drawn by one MultiMesh. They are only
/// visual, and have no collision. A school (or pod) that the camera leaves behind reappears in other water.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamFish3D {
    /// The number of fish around a camera, where there is enough water.
    #[export(range = (0.0, 20_000.0))]
    #[var(set)]
    #[init(val = FishSettings::default().fish_count as i64)]
    fish_count: i64,
    /// The number of schools that the fish are divided into.
    #[export(range = (1.0, 1000.0))]
    #[var(set)]
    #[init(val = FishSettings::default().pod_count as i64)]
    pod_count: i64,
    /// How far from the camera fish exist, in metres.
    #[export(range = (8.0, 256.0, 1.0, suffix = "m"))]
    #[var(set)]
    #[init(val = FishSettings::default().view_distance)]
    view_distance: f32,
    /// Fish flee from a character within this distance, in metres. 0 turns fleeing off.
    #[export(range = (0.0, 32.0, 0.1, suffix = "m"))]
    #[var(set)]
    #[init(val = FishSettings::default().flee_distance)]
    flee_distance: f32,
    /// Replaces the default fish mesh. It must face -Z. In a shader, `INSTANCE_CUSTOM.x` is the phase of the tail
    /// stroke in radians, and `.y` is the fish's school.
    #[export]
    #[var(set)]
    mesh: Option<Gd<Mesh>>,

    school: FishSchool,
    /// One for each camera.
    water: Vec<WindowStream>,
    batch: Option<InstanceBatch>,
    home: Option<(Gd<LoamTerrain3D>, World)>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for LoamFish3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if let Some(world) = NodeList::follow(what, || self.to_gd()) {
            self.home = terrain_above(&self.to_gd()).zip(Some(world));
        } else if what == Node3DNotification::EXIT_WORLD {
            (self.school, self.water, self.batch, self.home) = Default::default();
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        warnings([(
            terrain_above(&self.base()).is_none(),
            "Fish need a terrain's water. Make this node a child of a LoamTerrain3D.",
        )])
    }
}

#[godot_api]
impl LoamFish3D {
    /// Returns the global positions of the fish that have been placed in water.
    #[func]
    fn get_positions(&self) -> PackedVector3Array {
        self.school.fish().map(|fish| fish.position.to_engine()).collect()
    }

    #[func]
    fn set_fish_count(&mut self, count: i64) {
        assign("LoamFish3D.fish_count", &mut self.fish_count, count, 0..=FishSettings::MAX_FISH as i64);
    }

    #[func]
    fn set_pod_count(&mut self, count: i64) {
        assign("LoamFish3D.pod_count", &mut self.pod_count, count, 1..=FishSettings::MAX_PODS as i64);
    }

    #[func]
    fn set_view_distance(&mut self, metres: f32) {
        assign(
            "LoamFish3D.view_distance",
            &mut self.view_distance,
            metres,
            8.0..=FishSettings::MAX_VIEW_DISTANCE,
        );
    }

    #[func]
    fn set_flee_distance(&mut self, metres: f32) {
        assign("LoamFish3D.flee_distance", &mut self.flee_distance, metres, 0.0..=32.0);
    }

    #[func]
    fn set_mesh(&mut self, mesh: Option<Gd<Mesh>>) {
        (self.mesh, self.batch) = (mesh, None);
    }
}

fn default_fish_mesh() -> Gd<Mesh> {
    let mut mesh = ArrayMesh::new_gd();
    mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays_of(&fish::mesh()));
    mesh.surface_set_material(0, &addon_material("fish"));
    mesh.upcast()
}

impl LoamFish3D {
    pub(super) fn swim(&mut self, cameras: &Cameras, delta: f32) {
        let node = self.to_gd();
        let Some((terrain, world)) = &mut self.home else { return };
        let settings = FishSettings {
            fish_count: self.fish_count as usize,
            pod_count: self.pod_count as usize,
            view_distance: self.view_distance,
            flee_distance: self.flee_distance,
        };
        let is_moving = node.can_process() && !Engine::singleton().is_editor_hint();
        let rate = if is_moving { runtime::clock().rate() as f32 } else { 0.0 };
        let (landscape, places) = (terrain.bind_mut().landscape(), cameras.viewers_of(&node));
        let (pool, reach) = (jobs::background(), self.view_distance as i32 + 1);
        self.water.resize_with(places.len(), WindowStream::default);
        let viewers: Vec<_> = (self.water.iter_mut().zip(places))
            .map(|(windows, position)| Viewer {
                position,
                water: windows.update(&pool, &landscape, position, reach).0,
            })
            .collect();
        self.school.step(&settings, &viewers, &world.characters(), delta * rate);

        let count = if node.is_visible_in_tree() { self.school.fish().count() } else { 0 };
        if count == 0 {
            return self.batch.iter().for_each(InstanceBatch::hide);
        }
        let batch = self.batch.get_or_insert_with(|| {
            InstanceBatch::new(world, self.mesh.clone().unwrap_or_else(default_fish_mesh))
        });
        let below = Vec3::Y * batch.lowest();
        let poses = self.school.fish().map(|fish| Pose {
            feet: fish.position + below,
            heading: fish.heading,
            size: fish.size,
            custom: Vec2::new(fish.stroke, fish.pod as f32),
        });
        batch.show(count, poses, Rid::Invalid);
    }
}
