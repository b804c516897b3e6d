//! Gives Godot's navigation baker the geometry that is not made of nodes.
//!
//! Godot marks its navigation classes as experimental and gdext leaves them out, so they are called by name.

use glam::Vec3;
use godot::classes::{Engine, Window};
use godot::prelude::*;

use super::convert::ToEngine;

const SERVER: &str = "NavigationServer3D";

/// `NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS`.
const STATIC_COLLIDERS: i64 = 1;

/// Loam's place among the baker's parsers, for as long as this lives.
pub struct Parser {
    server: Gd<Object>,
    rid: Variant,
}

/// One bake, as it reaches one node.
pub struct Bake {
    pub node: Gd<Node>,
    geometry: Variant,
    mesh: Gd<Resource>,
}

/// An upright prism that nothing walks through.
pub struct Obstruction {
    /// Round its base.
    pub outline: [Vec3; 8],
    pub height: f32,
}

impl Bake {
    /// Whether it takes something that is drawn, and is solid on these layers.
    pub fn wants(&self, layer: u32) -> bool {
        self.mesh.get("geometry_parsed_geometry_type").to::<i64>() != STATIC_COLLIDERS
            || self.mesh.get("geometry_collision_mask").to::<u32>() & layer != 0
    }

    /// The world's box that is baked: the mesh's own, or else a cube of this size round its region.
    pub fn bounds(&self, size: f32) -> Aabb {
        let mut bounds: Aabb = self.mesh.get("filter_baking_aabb").to();
        bounds.position += self.mesh.get("filter_baking_aabb_offset").to::<Vector3>();
        self.frame() * if bounds.has_volume() { bounds } else { Aabb::default().grow(size / 2.0) }
    }

    /// Three corners a triangle, in the world.
    pub fn add_faces(&self, corners: &[Vec3]) {
        if !corners.is_empty() {
            self.geometry.call("add_faces", vslice![corners.to_engine(), Transform3D::IDENTITY]);
        }
    }

    /// Godot takes faces out of the world's space by itself, but not these.
    pub fn add_obstructions(&self, obstructions: &[Obstruction]) {
        let to_local = self.frame().affine_inverse();
        for Obstruction { outline, height } in obstructions {
            let outline = outline.map(|corner| to_local * corner.to_engine());
            let arguments = vslice![PackedVector3Array::from(outline), outline[0].y, *height, false];
            self.geometry.call("add_projected_obstruction", arguments);
        }
    }

    /// From the navigation mesh to the world.
    fn frame(&self) -> Transform3D {
        let regions =
            |root: Gd<Window>| root.find_children_ex("*").type_("NavigationRegion3D").owned(false).done();
        let regions = self.node.get_tree().get_root().map(regions).unwrap_or_default();
        let region = regions
            .iter_shared()
            .find(|region| region.get("navigation_mesh").object_id() == Some(self.mesh.instance_id()));
        region.map_or(Transform3D::IDENTITY, |region| region.cast::<Node3D>().get_global_transform())
    }
}

impl Parser {
    /// `None` in an engine that was built without navigation.
    pub fn new(parse: fn(&Bake)) -> Option<Self> {
        let engine = Engine::singleton();
        let mut server = engine.has_singleton(SERVER).then(|| engine.get_singleton(SERVER))??;
        let rid = server.call("source_geometry_parser_create", &[]);
        let callback = Callable::from_fn("loam", move |arguments| {
            parse(&Bake { mesh: arguments[0].to(), geometry: arguments[1].clone(), node: arguments[2].to() })
        });
        server.call("source_geometry_parser_set_callback", vslice![rid, callback]);
        Some(Self { server, rid })
    }
}

impl Drop for Parser {
    fn drop(&mut self) {
        self.server.call("free_rid", vslice![self.rid]);
    }
}
