//! The terrain's methods that ask about the ground. They work where it is not loaded too.

use glam::{Vec2, Vec3Swizzles};
use godot::classes::{Engine, PhysicsDirectSpaceState3D};
use godot::prelude::*;
use loam_core::terrain::{BiomePreset, Grid, Landscape, MAX_SEARCH, RegionError, Request};

use super::cover::LoamGroundLayer;
use super::node::CLASS;
use super::{LoamTerrain3D, solidify};
use crate::support::convert::{ToCore, ToEngine};
use crate::support::report::or_report;
use crate::support::{Space, World, jobs};

#[godot_api(secondary)]
impl LoamTerrain3D {
    /// Returns the height of the ground at a global position, even where the terrain is not loaded.
    #[func]
    fn height_at(&mut self, x: f64, z: f64) -> f32 {
        self.ask(|landscape| landscape.height_at(x, z)).unwrap_or(f32::NAN)
    }

    /// Returns the normal of the ground's triangle at a global position.
    #[func]
    fn normal_at(&mut self, x: f64, z: f64) -> Vector3 {
        self.ask(|landscape| landscape.normal_at(x, z)).map_or(Vector3::UP, |normal| normal.to_engine())
    }

    /// Raycasts against the ground at any distance, even where it is not loaded. Returns a dictionary with the
    /// `position` and `normal` of the first hit, from above or below, or an empty one for a miss. The ray passes
    /// through holes, water and scatter.
    #[func]
    fn intersect_ray(&mut self, from: Vector3, to: Vector3) -> VarDictionary {
        let hit = self.ask(|landscape| landscape.intersect_ray(from.to_core(), to.to_core())).flatten();
        hit.map(|hit| vdict! { "position" => hit.point.to_engine(), "normal" => hit.normal.to_engine() })
            .unwrap_or_default()
    }

    /// Internal, for the addon's scripts: returns the state of a node's physics space, with terrain and scatter
    /// collision loaded within `radius` of a line. It is `null` only with a physics thread, before the first tick.
    #[func]
    fn _space_along(
        node: Gd<Node3D>,
        from: Vector3,
        to: Vector3,
        radius: f32,
    ) -> Option<Gd<PhysicsDirectSpaceState3D>> {
        let world = World::of(&node)?;
        if (from + to).is_finite() && !Engine::singleton().is_editor_hint() {
            solidify(&world, &[Request { from: from.to_core().xz(), to: to.to_core().xz(), radius }]);
        }
        Some(Space::of(world.space())?.state().clone())
    }

    /// Returns `size.x` by `size.y` heights, one per metre, starting at the global position `origin`, in rows along X.
    #[func]
    fn sample_heights(&mut self, origin: Vector2i, size: Vector2i) -> PackedFloat32Array {
        let sample = |landscape: &Landscape| {
            let grid = Grid::try_new(origin.to_core(), size.to_core())?;
            let mut heights = PackedFloat32Array::new();
            heights.resize(grid.sample_count());
            landscape.fill_parallel(&jobs::pool(), grid, heights.as_mut_slice());
            Ok(heights)
        };
        self.ask(sample).unwrap_or_default()
    }

    /// Returns the surface height that all generated rivers and lakes share.
    #[func]
    fn get_water_level(&mut self) -> f32 {
        self.ask(|landscape| Ok(landscape.water_level())).unwrap_or(f32::NAN)
    }

    /// Returns the depth of the water at a global position, in metres, or 0 on land.
    #[func]
    fn water_depth_at(&mut self, x: f64, z: f64) -> f32 {
        self.ask(|landscape| landscape.water_depth_at(x, z)).unwrap_or(f32::NAN)
    }

    /// Returns the main biome at a global position, as one of the `BIOME_` constants, or from 5 up for those that `biomes`
    /// adds. Under water, it is the biome of the bed.
    #[func]
    fn biome_at(&mut self, x: f64, z: f64) -> i32 {
        self.ask(|landscape| landscape.climate_at(x, z)).map_or(-1, |climate| climate.main_biome() as i32)
    }

    /// Returns the moisture at a global position, from 0 (dry) to 1 (wet).
    #[func]
    fn moisture_at(&mut self, x: f64, z: f64) -> f32 {
        self.ask(|landscape| landscape.climate_at(x, z)).map_or(f32::NAN, |climate| climate.moisture)
    }

    /// Returns the nearest point on the ground that is at least 0.25 m above the water and not in a hole. Returns
    /// `Vector3.INF` if there is none within `max_distance`, which can be up to 1,024 m.
    #[func]
    fn nearest_dry_ground(&mut self, x: f64, z: f64, #[opt(default = 256.0)] max_distance: f32) -> Vector3 {
        if !(0.0..=MAX_SEARCH).contains(&max_distance) {
            godot_error!("{CLASS}: max_distance must be from 0 to {MAX_SEARCH}, not {max_distance}.");
            return Vector3::INF;
        }
        let found = self.ask(|landscape| landscape.nearest_dry_ground(x, z, max_distance)).flatten();
        found.map_or(Vector3::INF, |point| point.to_engine())
    }

    /// Returns the height of the water's surface at a global position: that of a `LoamTerrainLake3D` or a
    /// `LoamTerrainRiver3D` there, or else `get_water_level()`.
    #[func]
    fn water_level_at(&mut self, x: f64, z: f64) -> f32 {
        self.ask(|landscape| {
            landscape.height_at(x, z).map(|_| landscape.water_at(Vec2::new(x as f32, z as f32)).level)
        })
        .unwrap_or(f32::NAN)
    }

    /// Returns the velocity of the water at a global position. It is zero outside each `LoamTerrainRiver3D`.
    #[func]
    fn current_at(&mut self, x: f64, z: f64) -> Vector3 {
        let water = self.ask(|landscape| {
            landscape.height_at(x, z).map(|_| landscape.water_at(Vec2::new(x as f32, z as f32)))
        });
        water.map_or(Vector3::ZERO, |it| it.flow.extend(0.0).xzy().to_engine())
    }

    /// Returns the number of the ground layer that shows most at a global position, or -1 where none does.
    #[func]
    fn layer_at(&mut self, x: f64, z: f64) -> i64 {
        self.ask(|landscape| landscape.layer_at(x, z)).flatten().map_or(-1, |layer| layer as i64)
    }

    /// Returns the ground layer with this number, or `null`. Those in `layers` come first, and then any others that the
    /// biomes list.
    #[func]
    fn get_layer(&mut self, layer: i64) -> Option<Gd<LoamGroundLayer>> {
        self.current_landscape()?;
        self.covering.layers.get(usize::try_from(layer).ok()?)?.clone()
    }

    /// Returns how many ground layers there are, with those that the biomes list.
    #[func]
    fn get_layer_count(&mut self) -> i64 {
        self.current_landscape().map_or(0, |land| land.cover.layer_count() as i64)
    }

    /// Returns each biome's `resource_name`, by its number. The generator's five come first, and then those that are added.
    #[func]
    fn get_biome_names(&mut self) -> PackedStringArray {
        self.current_landscape();
        let name = |number: usize| {
            let own = self.covering.biomes.get(number).and_then(Option::as_ref).map(|it| it.get_name());
            let usual =
                BiomePreset::ALL.get(number).filter(|it| it.habitat.is_none()).map(|it| it.name.into());
            own.filter(|it| !it.is_empty())
                .or(usual)
                .unwrap_or_else(|| GString::from(&format!("Biome {number}")))
        };
        (0..self.covering.biome_count()).map(name).collect()
    }
}

impl LoamTerrain3D {
    fn ask<T>(&mut self, question: impl FnOnce(&Landscape) -> Result<T, RegionError>) -> Option<T> {
        or_report(CLASS, question(&*self.current_landscape()?))
    }
}
