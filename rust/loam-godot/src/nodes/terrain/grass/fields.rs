//! One node's grass for all its cameras. Each has a field of its own, which no other draws, so a player sees the same
//! blades whoever else is near.

use std::sync::Arc;

use godot::classes::{Camera3D, RenderingServer};
use godot::prelude::*;
use loam_core::terrain::Landscape;

use super::field::{Field, Look};
use super::placer::Placer;
use crate::support::{MAX_CAMERAS, World, projection_of};

/// Fields drop in order.
pub(super) struct Fields {
    fields: Vec<Field>,
    /// `None` on the Compatibility renderer, and when another thread renders.
    placer: Option<Placer>,
    is_toon: bool,
    world: World,
}

impl Fields {
    pub fn new(world: World) -> Self {
        let server = RenderingServer::singleton();
        let placer =
            server.get_rendering_device().filter(|_| server.is_on_render_thread()).and_then(Placer::new);
        Self { fields: Vec::new(), placer, is_toon: true, world }
    }

    pub fn drawn_triangles(&self) -> Option<i64> {
        self.fields.iter().map(Field::drawn_triangles).sum()
    }

    /// For a new shape of blade.
    pub fn clear(&mut self) {
        self.fields.clear();
    }

    pub fn hide(&self) {
        self.fields.iter().for_each(Field::hide);
    }

    pub fn place(&mut self, look: &Look, landscape: &Arc<Landscape>, cameras: &[Gd<Camera3D>]) {
        if std::mem::replace(&mut self.is_toon, look.palette.is_toon) != self.is_toon {
            self.clear();
        }
        self.fields.resize_with(cameras.len(), || {
            Field::new(self.world.clone(), look.shape.material(self.placer.is_some(), self.is_toon))
        });
        let signatures = (cameras.len() > 1).then(|| signatures_of(cameras));
        for (index, (field, camera)) in self.fields.iter_mut().zip(cameras).enumerate() {
            field.place(look, landscape, camera, self.placer.as_mut());
            match &signatures {
                Some(signatures) => field.show_only_to(camera, index, cameras.len(), signatures),
                None => field.show_to_all(),
            }
        }
    }
}

/// `cameras` in `grass.gdshaderinc`, which has two rows for each of [`MAX_CAMERAS`].
fn signatures_of(cameras: &[Gd<Camera3D>]) -> PackedVector4Array {
    let signature = |camera: &Gd<Camera3D>| {
        let (transform, [x, y, ..]) = (camera.get_camera_transform(), projection_of(camera).cols);
        [(transform.origin, x.x), (transform.basis.col_c(), y.y)]
            .map(|(vector, zoom)| Vector4::new(vector.x, vector.y, vector.z, zoom.abs()))
    };
    cameras.iter().flat_map(signature).chain(std::iter::repeat(Vector4::ZERO)).take(2 * MAX_CAMERAS).collect()
}
