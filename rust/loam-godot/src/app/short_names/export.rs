//! Tells an exported game which short names its scripts declare.

use godot::classes::{EditorExportPlugin, IEditorExportPlugin};
use godot::prelude::*;

use super::taken;

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorExportPlugin)]
pub struct LoamExportPlugin {
    base: Base<EditorExportPlugin>,
}

#[godot_api]
impl IEditorExportPlugin for LoamExportPlugin {
    fn get_name(&self) -> GString {
        "Loam".into()
    }

    fn export_begin(&mut self, _features: PackedStringArray, _is_debug: bool, _path: GString, _flags: u32) {
        let list = taken::by_scripts().join("\n") + "\n";
        self.base_mut().add_file(taken::EXPORTED_LIST, &PackedByteArray::from(list.as_bytes()), false);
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
