use glam::{Affine3A, Vec3};
use godot::classes::Mesh;
use godot::prelude::*;
use loam_core::structures::dungeon::{Kit, ModuleKind};

use crate::nodes::structures::plan::note_edit;
use crate::support::convert::{ToCore, retyped, to_strings};
use crate::support::report::setters;
use crate::support::scene_model::{ModelMesh, SceneModel};

/// Modular meshes that a dungeon draws its walls, floors and doorways with. Collision does not change.
///
/// Each is a `Mesh`, or a scene such as an imported glTF file. Modules are repeated and stretched to fill each surface, and drawn
/// in batches. Add the kit to the `kits` of a `LoamDungeon3D`.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamDungeonKit {
    /// The kit is for rooms with one of these tags, and their doorways. If empty, it is for every room.
    #[export]
    #[var(set)]
    tags: PackedStringArray,
    /// Pieces of wall that face +Z, chosen at random. The first sets the size. List one twice to see more of it.
    #[export]
    walls: Array<Option<Gd<Resource>>>,
    /// Floor tiles, chosen at random. The first sets the size, and its top is the level of the floor.
    #[export]
    floors: Array<Option<Gd<Resource>>>,
    /// A frame or an arch for each doorway. Its origin is on the floor in the middle of the opening, and its width runs along X.
    #[export]
    #[var(set, hint = RESOURCE_TYPE, hint_string = "Mesh,PackedScene")]
    doorway: Option<Gd<Resource>>,
    /// The width and the height of the opening in `doorway`, in metres. It is scaled so that this matches each doorway.
    #[export]
    #[var(set, hint = RANGE, hint_string = "0.1,10,0.05,or_greater,suffix:m")]
    #[init(val = Vector2::new(2.0, 2.5))]
    doorway_size: Vector2,
    base: Base<Resource>,
}

#[godot_api]
impl IResource for LoamDungeonKit {
    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        match property.to_string().as_str() {
            "walls" => retyped(&value).map(|it| self.walls = it).is_some(),
            "floors" => retyped(&value).map(|it| self.floors = it).is_some(),
            _ => false,
        }
    }
}

setters! {
    LoamDungeonKit, set_tags(tags: PackedStringArray);

    #[func]
    fn set_doorway(&mut self, doorway: Option<Gd<Resource>>) {
        self.doorway = doorway;
        self.changed();
    }

    #[func]
    fn set_doorway_size(&mut self, size: Vector2) {
        if !(size.is_finite() && size.x >= 0.1 && size.y >= 0.1) {
            return godot_error!("LoamDungeonKit.doorway_size must be at least 0.1 m each way, not {size}.");
        }
        self.doorway_size = size;
        self.changed();
    }
}

/// A kit's properties, to tell when they change.
#[derive(Clone, PartialEq)]
pub(super) struct KitSource {
    tags: PackedStringArray,
    lists: [Vec<Gd<Resource>>; 3],
    doorway_size: Vector2,
}

/// A kit's sizes, and the meshes of each of its walls, floors and doorways.
pub(super) struct KitModels {
    pub sizes: Kit,
    models: [Vec<Vec<ModelMesh>>; 3],
}

impl LoamDungeonKit {
    fn changed(&mut self) {
        note_edit(&mut self.base_mut());
    }

    pub(super) fn source(&self) -> KitSource {
        let [walls, floors] = [&self.walls, &self.floors].map(|it| it.iter_shared().flatten().collect());
        KitSource {
            tags: self.tags.clone(),
            lists: [walls, floors, Vec::from_iter(self.doorway.clone())],
            doorway_size: self.doorway_size,
        }
    }
}

fn meshes_of(resource: &Gd<Resource>) -> Result<Vec<ModelMesh>, String> {
    match_class! { resource.clone(),
        mesh @ Mesh => {
            let materials = (0..mesh.get_surface_count()).map(|it| mesh.surface_get_material(it)).collect();
            Ok(vec![ModelMesh { mesh, materials, place: Affine3A::IDENTITY, details: 0..1, has_shadow: true }])
        },
        scene @ PackedScene => Ok(SceneModel::read(&scene)?.meshes.into_iter().filter(|it| it.details.start == 0).collect()),
        other => Err(format!("a {} is neither a Mesh nor a scene", other.get_class())),
    }
}

fn bounds_of(meshes: &[ModelMesh]) -> [Vec3; 2] {
    let corners = meshes.iter().flat_map(|it| {
        let bounds = it.mesh.get_aabb();
        (0..8).map(move |corner| it.place.transform_point3(bounds.get_corner(corner).to_core()))
    });
    corners.fold([Vec3::MAX, Vec3::MIN], |[low, high], it| [low.min(it), high.max(it)])
}

impl KitSource {
    pub fn read(&self) -> Result<KitModels, String> {
        let [walls, floors, doorways] =
            self.lists.each_ref().map(|it| it.iter().map(meshes_of).collect::<Result<Vec<_>, _>>());
        let models = [walls?, floors?, doorways?];
        let [walls, floors] = [0, 1].map(|list| models[list].iter().map(|it| bounds_of(it)).collect());
        let doorway = (!models[2].is_empty()).then(|| self.doorway_size.to_core());
        Ok(KitModels { sizes: Kit { tags: to_strings(&self.tags), walls, floors, doorway }, models })
    }
}

impl KitModels {
    pub fn meshes(&self, kind: ModuleKind) -> &[ModelMesh] {
        match kind {
            ModuleKind::Wall(variant) => &self.models[0][variant],
            ModuleKind::Floor(variant) => &self.models[1][variant],
            ModuleKind::Doorway => &self.models[2][0],
        }
    }
}
