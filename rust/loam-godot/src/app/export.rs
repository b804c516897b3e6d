//! Adds to an exported game what Godot would leave out: the short names that its scripts declare, and its ink stories.
//! It leaves out the addon's examples, unless the game uses one.

use godot::classes::{
    DirAccess, EditorExportPlugin, FileAccess, IEditorExportPlugin, ResourceLoader, ResourceUid,
};
use godot::prelude::*;
use loam_core::gameplay::dialogue::ink::is_ink_source;

use super::short_names::taken;

const EXAMPLES: &str = "res://addons/loam/examples/";

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorExportPlugin)]
pub struct LoamExportPlugin {
    uses_examples: bool,
    base: Base<EditorExportPlugin>,
}

#[godot_api]
impl IEditorExportPlugin for LoamExportPlugin {
    fn get_name(&self) -> GString {
        // Plugins see a file in the order of their names, and "GDScript" would add a script before this one could skip it.
        "Addon: Loam".into()
    }

    fn export_begin(&mut self, _features: PackedStringArray, _is_debug: bool, _path: GString, _flags: u32) {
        let list = taken::by_scripts().join("\n") + "\n";
        self.base_mut().add_file(taken::EXPORTED_LIST, &PackedByteArray::from(list.as_bytes()), false);
        let filter =
            self.base().get_export_preset().map(|it| it.get_exclude_filter().to_string()).unwrap_or_default();
        let is_excluded = |path: &GString| {
            filter
                .split(',')
                .any(|it| path.matchn_glob(it.trim()) || path.trim_prefix("res://").matchn_glob(it.trim()))
        };
        let (examples, mut files): (Vec<_>, _) = files_in(&"res://".into())
            .into_iter()
            .filter(|it| !is_excluded(it))
            .partition(|it| it.begins_with(EXAMPLES));
        let names = names_of(&examples);
        self.uses_examples =
            files.iter().flat_map(references_in).any(|text| names.iter().any(|it| text.contains(it)));
        files.extend(examples.into_iter().filter(|_| self.uses_examples));
        for path in files.iter().filter(|it| is_ink_source(&it.to_string())) {
            self.base_mut().add_file(path, &FileAccess::get_file_as_bytes(path), false);
        }
    }

    fn export_file(&mut self, path: GString, _type: GString, _features: PackedStringArray) {
        if path.begins_with(EXAMPLES) && !self.uses_examples {
            self.base_mut().skip();
        }
    }

    // gdext requires the rest. Godot calls them only for a plugin that customises resources or scenes.

    fn customize_resource(&mut self, _resource: Gd<Resource>, _path: GString) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _scene: Gd<Node>, _path: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }
}

/// A reference to one of the examples' files holds one of these, whether it is a whole path, a relative one or a uid.
fn names_of(examples: &[GString]) -> Vec<String> {
    let uids = examples.iter().map(|it| ResourceUid::path_to_uid(it).to_string());
    uids.chain(["loam/examples".into()]).collect()
}

/// The text in which a file may refer to others.
fn references_in(path: &GString) -> Vec<String> {
    match path.get_extension().to_string().as_str() {
        "gd" | "cs" | "godot" | "tscn" | "tres" => vec![FileAccess::get_file_as_string(path).to_string()],
        "scn" | "res" => ResourceLoader::singleton()
            .get_dependencies(path)
            .as_slice()
            .iter()
            .map(GString::to_string)
            .collect(),
        _ => Vec::new(),
    }
}

/// Godot does not take `.ink` files for resources, so its own list lacks them.
fn files_in(folder: &GString) -> Vec<GString> {
    if FileAccess::file_exists(&folder.path_join(".gdignore")) {
        return Vec::new();
    }
    let paths = |names: PackedStringArray| {
        names.to_vec().into_iter().filter(|it| !it.begins_with(".")).map(|it| folder.path_join(&it))
    };
    let own = paths(DirAccess::get_files_at(folder));
    own.chain(paths(DirAccess::get_directories_at(folder)).flat_map(|it| files_in(&it))).collect()
}
