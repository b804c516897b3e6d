mod floating;
mod surface;

use glam::{Affine3A, Vec3};
use godot::classes::notify::Node3DNotification;
use godot::classes::{Area3D, IArea3D, Material};
use godot::prelude::*;
use loam_core::dynamics::{Liquid, Pool};
use loam_core::geometry::Solid;

pub use self::floating::{publish, tick};
use self::surface::Surface;
use super::bodies::hull_of;
use crate::support::convert::{ToCore, to_place};
use crate::support::report::{or_report, setters, warnings};
use crate::support::shapes::{shapes_of, to_solid};
use crate::support::{NodeList, World, is_headless};

/// Of the pool that it is until it has a shape, in metres.
const BARE_HALF_SIZE: Vec3 = Vec3::new(4.0, 1.0, 4.0);

/// A pool of water with buoyancy. Rigid bodies float or sink by the weight of the water that their shapes displace.
///
/// Give it a `CollisionShape3D` with a box or a cylinder, whose top face is the surface. It affects each `RigidBody3D`
/// in its `collision_mask`. Ripples are only visual.
#[derive(GodotClass)]
#[class(init, tool, base = Area3D)]
pub struct LoamWater3D {
    /// The water's density, in kilograms per cubic metre. A body floats if its mass divided by the volume of its shapes
    /// is lower.
    #[export(range = (0.0, 20_000.0, 1.0, or_greater, suffix = "kg/m³"))]
    #[var(set)]
    #[init(val = Liquid::default().density)]
    density: f32,
    /// Scales how much the water slows bodies: 1 is water, and 10 is like mud.
    #[export(range = (0.0, 20.0, 0.05, or_greater))]
    #[var(set)]
    #[init(val = Liquid::default().drag)]
    drag: f32,
    /// Scales the torque that helps a box to float flat. At 0 a cube floats on a corner, as a real one does.
    #[export(range = (0.0, 10.0, 0.05))]
    #[var(set)]
    #[init(val = Liquid::default().righting)]
    righting: f32,
    /// Replaces the surface's material. A shader material is copied, and its `sampler2D ripples` receives the ripple
    /// heights in metres, by `UV`.
    #[export]
    #[var(set)]
    material: Option<Gd<Material>>,

    /// One for each shape, while it is drawn.
    surfaces: Vec<Surface>,
    world: Option<World>,
    base: Base<Area3D>,
}

#[godot_api]
impl IArea3D for LoamWater3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if let Some(world) = NodeList::follow(what, || self.to_gd()) {
            self.world = Some(world);
        } else if what == Node3DNotification::EXIT_WORLD {
            (self.surfaces, self.world) = (Vec::new(), None);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let shapes = shapes_of(&self.to_gd().upcast());
        let is_odd =
            shapes.iter().any(|(_, it)| !it.is_class("BoxShape3D") && !it.is_class("CylinderShape3D"));
        warnings([(
            is_odd,
            "Only box and cylinder shapes are filled exactly. For any other shape, the water fills its bounding box.",
        )])
    }
}

setters! {
    LoamWater3D,
    set_density(density: f32, 0.0..=1.0e6),
    set_drag(drag: f32, 0.0..=1000.0),
    set_righting(righting: f32, 0.0..=10.0);

    /// Starts a ripple by pushing the surface down `depth` metres at a global position. Bodies, characters and
    /// explosions make ripples automatically.
    #[func]
    fn add_ripple(&mut self, position: Vector3, #[opt(default = 0.25)] radius: f32, #[opt(default = 0.05)] depth: f32) {
        let Some(point) = or_report("LoamWater3D.add_ripple", to_place(position)) else { return };
        if !(radius + depth).is_finite() {
            return godot_error!("LoamWater3D.add_ripple needs a finite radius and depth, not {radius} and {depth}.");
        }
        self.surfaces.iter_mut().for_each(|surface| surface.disturb(point, radius, depth));
    }

    #[func]
    fn set_material(&mut self, material: Option<Gd<Material>>) {
        (self.surfaces, self.material) = (Vec::new(), material);
    }
}

impl LoamWater3D {
    fn changed(&mut self) {}

    fn liquid(&self) -> Liquid {
        Liquid { density: self.density, drag: self.drag, righting: self.righting, ..Liquid::default() }
    }

    fn pools(&self) -> Vec<Pool> {
        let (node, place) = (self.to_gd(), self.base().get_global_transform().to_core());
        if node.get_shape_owners().is_empty() {
            let place = place * Affine3A::from_translation(Vec3::NEG_Y * BARE_HALF_SIZE.y);
            return Pool::around(place, BARE_HALF_SIZE, false).into_iter().collect();
        }
        let pool = |(offset, shape): (Transform3D, _)| {
            let place = place * offset.to_core();
            match to_solid(Gd::clone(&shape))?.1 {
                Solid::Box { half_extents } => Pool::around(place, half_extents, false),
                Solid::Cylinder { radius, height } => {
                    Pool::around(place, Vec3::new(radius, height / 2.0, radius), true)
                }
                _ => {
                    let hull = hull_of(&[(Transform3D::IDENTITY, shape)], Affine3A::IDENTITY);
                    Pool::around(place * Affine3A::from_translation(hull.middle()), hull.half_size(), false)
                }
            }
        };
        shapes_of(&node.upcast()).into_iter().filter_map(pool).collect()
    }

    /// If it comes within `reach` metres of a surface.
    pub(super) fn splash(&mut self, point: Vec3, reach: f32, radius: f32, depth: f32) {
        let near = self.surfaces.iter_mut().filter(|surface| (surface.pool.top.y - point.y).abs() < reach);
        near.for_each(|surface| surface.disturb(point, radius, depth));
    }

    pub(super) fn draw(&mut self, delta: f32) {
        let is_shown = self.base().is_visible_in_tree() && !is_headless();
        let Some(world) = self.world.as_ref().filter(|_| is_shown) else { return self.surfaces.clear() };
        let (pools, delta) = (self.pools(), if self.base().can_process() { delta } else { 0.0 });
        if !self
            .surfaces
            .iter()
            .map(|it| (it.pool.half, it.pool.is_round))
            .eq(pools.iter().map(|it| (it.half, it.is_round)))
        {
            self.surfaces =
                pools.iter().map(|&pool| Surface::new(world, pool, self.material.as_ref())).collect();
        }
        self.surfaces.iter_mut().zip(pools).for_each(|(surface, pool)| surface.draw(pool, delta));
    }
}
