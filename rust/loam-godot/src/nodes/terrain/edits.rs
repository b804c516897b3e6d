use godot::prelude::*;
use loam_core::terrain::{Edits, EditsError};

use super::stamps::note_edit;
use crate::support::report::or_report;

/// What a `LoamTerrain3D`'s brushes have done in the editor: heights, holes, biomes, layers, grass and scatter.
///
/// It holds differences from the generated ground, in tiles of 32 by 32 m, and only where there are any.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamTerrainEdits {
    /// The edits as they are stored.
    #[var(get, set, usage_flags = [STORAGE])]
    data: PhantomVar<PackedByteArray>,
    pub(super) edits: Edits,
    /// Data that could not be read is stored again as it came.
    refused: Option<(PackedByteArray, EditsError)>,
    base: Base<Resource>,
}

#[godot_api]
impl LoamTerrainEdits {
    /// Returns how many tiles it has. Each takes 4 KiB of memory.
    #[func]
    fn get_tile_count(&self) -> i64 {
        self.edits.tile_count() as i64
    }

    /// Makes it the same as `other`. The two share their tiles until one changes, so this is quick enough for undo.
    #[func(gd_self)]
    fn copy_from(mut this: Gd<Self>, other: Gd<Self>) {
        let (edits, refused) = (other.bind().edits.clone(), other.bind().refused.clone());
        this.bind_mut().refused = refused;
        Self::replace(this, edits);
    }

    #[func]
    fn get_data(&self) -> PackedByteArray {
        self.refused.as_ref().map_or_else(|| self.edits.to_bytes().into(), |(data, _)| data.clone())
    }

    #[func]
    fn set_data(&mut self, data: PackedByteArray) {
        let read = Edits::from_bytes(data.as_slice());
        self.refused = read.clone().err().filter(|_| self.edits.is_empty()).map(|error| (data, error));
        if let Some(edits) = or_report("LoamTerrainEdits", read) {
            self.edits = edits;
            note_edit();
        }
    }
}

impl LoamTerrainEdits {
    pub(super) fn check(&self) -> Result<(), EditsError> {
        self.refused.as_ref().map_or(Ok(()), |(_, error)| Err(error.clone()))
    }

    pub(super) fn replace(mut this: Gd<Self>, edits: Edits) {
        this.bind_mut().edits = edits;
        note_edit();
        this.emit_changed();
    }
}
