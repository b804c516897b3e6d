//! Finds the cameras that streamed content follows: one for each player of a split screen.

use std::cell::OnceCell;
use std::cmp::Reverse;

use glam::{Vec2, Vec3Swizzles};
use godot::builtin::ProjectionPlane::{BOTTOM, FAR, LEFT, NEAR, RIGHT, TOP};
use godot::classes::camera_3d::ProjectionType;
use godot::classes::sub_viewport::UpdateMode;
use godot::classes::{Camera3D, EditorInterface, Engine, SubViewport, Viewport, Window, XrServer};
use godot::prelude::*;

use super::convert::ToCore;

/// The most cameras that a node follows: four players', and one in its own viewport.
pub const MAX_CAMERAS: usize = 5;

/// Godot keeps every viewport that is in the tree in this group.
const VIEWPORTS: &str = "_viewports";

/// A viewport, and its current camera.
struct View {
    viewport: Gd<Viewport>,
    camera: Gd<Camera3D>,
}

/// The cameras at one moment. The tree is searched once, when first asked, so keep this only while no script runs.
#[derive(Default)]
pub struct Cameras {
    /// Empty if the root is the only viewport.
    drawn: OnceCell<Vec<View>>,
}

impl Cameras {
    /// That of the node's own viewport, and then those of the others that draw its world. In the editor, only that of
    /// the first 3D view.
    pub fn of(&self, node: &Node3D) -> Vec<Gd<Camera3D>> {
        let mut cameras = self.candidates(node);
        cameras.retain(|camera| camera.is_inside_tree() && camera.get_global_position().is_finite());
        cameras
    }

    /// Where they are in x and z, or the origin if there is none.
    pub fn viewers_of(&self, node: &Node3D) -> Vec<Vec2> {
        let cameras = self.candidates(node).into_iter().filter(|camera| camera.is_inside_tree());
        let places = cameras.map(|camera| camera.get_global_position().to_core());
        let mut viewers: Vec<_> = places.filter(|place| place.is_finite()).map(|place| place.xz()).collect();
        if viewers.is_empty() {
            viewers.push(Vec2::ZERO);
        }
        viewers
    }

    /// Whether the node's own viewport uses occlusion culling, or in a game any other that draws its world.
    pub fn any_uses_occlusion(&self, node: &Node3D) -> bool {
        node.get_viewport().is_some_and(|home| {
            home.is_using_occlusion_culling()
                || !Engine::singleton().is_editor_hint()
                    && self.sharing(&home).any(|view| view.viewport.is_using_occlusion_culling())
        })
    }

    /// The other views of a viewport's world.
    fn sharing(&self, home: &Gd<Viewport>) -> impl Iterator<Item = &View> {
        let drawn = self.drawn.get_or_init(|| find_drawn(&home.get_tree()));
        drawn.iter().filter(move |view| {
            view.viewport != *home && view.viewport.find_world_3d() == home.find_world_3d()
        })
    }

    fn candidates(&self, node: &Node3D) -> Vec<Gd<Camera3D>> {
        if Engine::singleton().is_editor_hint() {
            let viewport = EditorInterface::singleton().get_editor_viewport_3d();
            return viewport.and_then(|viewport| viewport.get_camera_3d()).into_iter().collect();
        }
        let Some(home) = node.get_viewport() else { return Vec::new() };
        let mut others: Vec<&View> = self.sharing(&home).collect();
        let own = home.get_camera_3d().filter(|_| others.is_empty() || !home.is_3d_disabled());
        // Beside any other camera, an orthogonal one is taken for a minimap.
        let has_perspective = |view: &&View| view.camera.get_projection() != ProjectionType::ORTHOGONAL;
        if own.is_some() || others.iter().any(has_perspective) {
            others.retain(has_perspective);
        }
        if others.len() >= MAX_CAMERAS {
            others.sort_by_cached_key(|view| Reverse(view.viewport.get_visible_rect().area() as u64));
            others.truncate(MAX_CAMERAS - 1);
        }
        own.into_iter().chain(others.into_iter().map(|view| view.camera.clone())).collect()
    }
}

/// The viewports that keep drawing the first render layer, which is Loam's, in the order of the tree.
fn find_drawn(tree: &SceneTree) -> Vec<View> {
    let group = StringName::from(VIEWPORTS);
    if tree.get_node_count_in_group(&group) <= 1 {
        return Vec::new();
    }
    let view = |node: Gd<Node>| {
        let viewport = node.try_cast::<Viewport>().ok()?;
        let camera = viewport.get_camera_3d().filter(|camera| camera.get_cull_mask() & 1 != 0)?;
        (!viewport.is_3d_disabled() && keeps_drawing(&viewport)).then_some(View { viewport, camera })
    };
    tree.get_nodes_in_group(&group).iter_shared().filter_map(view).collect()
}

fn keeps_drawing(viewport: &Gd<Viewport>) -> bool {
    match viewport.clone().try_cast::<SubViewport>() {
        // The node goes on saying `ONCE` after its one frame.
        Ok(viewport) => !matches!(viewport.get_update_mode(), UpdateMode::DISABLED | UpdateMode::ONCE),
        Err(viewport) => viewport.try_cast::<Window>().is_ok_and(|window| window.is_visible()),
    }
}

/// The left and right eyes' projections, if the camera is in a headset.
fn eyes_of(camera: &Camera3D) -> Option<[Projection; 2]> {
    let is_xr = camera.get_viewport().is_some_and(|viewport| viewport.is_using_xr());
    let headset = XrServer::singleton().get_primary_interface().filter(|_| is_xr)?;
    let aspect = headset.get_render_target_size().aspect().into();
    let (near, far) = (camera.get_near().into(), camera.get_far().into());
    Some(
        [0, headset.get_view_count().saturating_sub(1)]
            .map(|view| headset.get_projection_for_view(view, aspect, near, far)),
    )
}

/// The one that a camera draws with. In a headset that is not the node's own, and this gives the left eye's.
pub fn projection_of(camera: &Camera3D) -> Projection {
    eyes_of(camera).map_or_else(|| camera.get_camera_projection(), |[left, _]| left)
}

/// The six planes round what a camera shows, facing out. In a headset Godot's own are those of the left eye alone.
pub fn frustum_of(camera: &Camera3D) -> [Plane; 6] {
    let Some([left, right]) = eyes_of(camera) else {
        let planes = camera.get_frustum();
        return std::array::from_fn(|index| planes.get(index).unwrap_or(Plane::invalid()));
    };
    [(left, NEAR), (left, FAR), (left, LEFT), (left, TOP), (right, RIGHT), (left, BOTTOM)]
        .map(|(eye, side)| camera.get_camera_transform() * eye.get_projection_plane(side))
}
