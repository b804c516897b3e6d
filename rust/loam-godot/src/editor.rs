//! Starts the viewport tools, which are GDScript, so that there is no plugin to enable.

use godot::classes::{EditorPlugin, IEditorPlugin, Script};
use godot::prelude::*;

use crate::report::or_report;

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct LoamEditor {
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for LoamEditor {
    fn enter_tree(&mut self) {
        if let Some(script) = or_report("Loam", try_load::<Script>("res://addons/loam/editor/plugin.gd")) {
            self.base_mut().call_deferred("set_script", vslice![script]);
            self.base_mut().call_deferred("_start", &[]);
        }
    }
}
