//! Finds which of the short names the project uses for something of its own.

use std::fs;
use std::path::PathBuf;

use godot::classes::{FileAccess, Os, ProjectSettings};
use godot::prelude::*;
use loam_core::base::gdscript::declares;
use rustc_hash::FxHashSet;

use super::ALL;

/// Only an export has this file. It lists the names that scripts declare, since an export's scripts are not text.
pub const EXPORTED_LIST: &str = "res://addons/loam/declared_names.txt";

pub(super) fn by_project() -> Vec<&'static str> {
    let settings = ProjectSettings::singleton();
    // The star marks an autoload that is a global variable.
    let is_autoload = |name: &str| {
        let setting = format!("autoload/{name}");
        settings.has_setting(&setting) && settings.get_setting(&setting).to_string().starts_with('*')
    };
    let classes: Vec<_> = ProjectSettings::singleton()
        .get_global_class_list()
        .iter_shared()
        .filter_map(|class| Some(class.get("class")?.to_string()))
        .collect();
    let is_global = |name: &&str| is_autoload(name) || classes.iter().any(|class| class == name);
    names().filter(is_global).chain(by_scripts()).collect()
}

/// Godot's list of global classes is missing before the first import, is stale after a checkout, and has no enum or
/// constant, so the scripts are read too.
pub fn by_scripts() -> Vec<&'static str> {
    if FileAccess::file_exists(EXPORTED_LIST) {
        let list = FileAccess::get_file_as_string(EXPORTED_LIST).to_string();
        return names().filter(|name| list.lines().any(|line| line == *name)).collect();
    }
    let root = PathBuf::from(ProjectSettings::singleton().globalize_path("res://").to_string());
    if !Os::singleton().has_feature("editor") || !root.join("project.godot").exists() {
        return Vec::new();
    }
    let mut declared = Vec::new();
    for source in scripts_under(root).iter().filter_map(|path| fs::read_to_string(path).ok()) {
        declared.extend(names().filter(|name| declares(&source, name)));
    }
    declared
}

fn names() -> impl Iterator<Item = &'static str> {
    ALL.into_iter().map(|short| short.name)
}

/// Leaves out what the editor does: hidden files, ignored folders and other projects.
fn scripts_under(root: PathBuf) -> Vec<PathBuf> {
    let (mut scripts, mut folders, mut seen) = (Vec::new(), vec![root], FxHashSet::default());
    while let Some(folder) = folders.pop() {
        // A link may lead back to a folder above it.
        if !folder.canonicalize().is_ok_and(|real| seen.insert(real)) {
            continue;
        }
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            }
            if entry.file_type().is_ok_and(|kind| !kind.is_file()) && path.is_dir() {
                if !path.join(".gdignore").exists() && !path.join("project.godot").exists() {
                    folders.push(path);
                }
            } else if path.extension().is_some_and(|extension| extension == "gd") {
                scripts.push(path);
            }
        }
    }
    scripts
}
