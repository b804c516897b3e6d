//! Starts the viewport tools, which are GDScript, and the export plugin, so that there is no plugin to enable.

use godot::classes::notify::NodeNotification;
use godot::classes::{EditorPlugin, IEditorPlugin, Script};
use godot::prelude::*;

use super::export::LoamExportPlugin;
use crate::support::report::or_report;

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct LoamEditor {
    export_plugin: Option<Gd<LoamExportPlugin>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for LoamEditor {
    // The script's `_exit_tree` would replace this class's.
    fn on_notification(&mut self, what: NodeNotification) {
        if what == NodeNotification::EXIT_TREE
            && let Some(plugin) = self.export_plugin.take()
        {
            self.base_mut().remove_export_plugin(&plugin);
        }
    }

    fn enter_tree(&mut self) {
        let plugin = LoamExportPlugin::new_gd();
        self.base_mut().add_export_plugin(&plugin);
        self.export_plugin = Some(plugin);
        if let Some(script) = or_report("Loam", try_load::<Script>("res://addons/loam/editor/plugin.gd")) {
            self.base_mut().call_deferred("set_script", vslice![script]);
            self.base_mut().call_deferred("_start", &[]);
        }
    }
}
