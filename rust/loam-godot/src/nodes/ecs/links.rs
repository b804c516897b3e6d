//! Relations between entities.

use godot::prelude::*;
use loam_core::gameplay::ecs::RelationRules;

use super::LoamEntities;

#[godot_api(secondary)]
impl LoamEntities {
    /// For `define_relation()`: despawning a target also despawns its sources.
    #[constant]
    const CASCADE: i64 = 1;

    /// For `define_relation()`: a source has one target at a time, so a new link replaces its last.
    #[constant]
    const EXCLUSIVE: i64 = 2;

    /// Declares a relation, with any of the flags `CASCADE` and `EXCLUSIVE`. `link()` does not need this.
    #[func]
    fn define_relation(&mut self, relation: StringName, #[opt(default = 0)] flags: i64) {
        let rules = RelationRules {
            cascades: flags & Self::CASCADE != 0,
            is_exclusive: flags & Self::EXCLUSIVE != 0,
        };
        self.read("define_relation", |call| match flags & !(Self::CASCADE | Self::EXCLUSIVE) {
            0 => call.set_mut().define_relation(&relation.to_string(), rules),
            _ => Err(format!("the flags are CASCADE and EXCLUSIVE, not {flags}")),
        });
    }

    /// Links one entity to another, as in `link(sword, &"owned_by", knight)`. The link ends when either is despawned.
    #[func(gd_self)]
    fn link(this: Gd<Self>, source: i64, relation: StringName, target: i64) {
        Self::edit(&this, "link", |call| call.set_mut().link(source, &relation.to_string(), target));
    }

    /// Removes a link, if there is one. With no `target`, it removes all of the source's links of that relation.
    #[func(gd_self)]
    fn unlink(this: Gd<Self>, source: i64, relation: StringName, #[opt(default = 0)] target: i64) {
        Self::edit(&this, "unlink", |call| {
            call.set_mut().unlink(source, &relation.to_string(), Some(target).filter(|&it| it != 0))
        });
    }

    /// Returns the entities that this one links to, oldest first.
    #[func]
    fn targets(&mut self, id: i64, relation: StringName) -> PackedInt64Array {
        self.read("targets", |call| call.set().targets(id, &relation.to_string())).unwrap_or_default().into()
    }

    /// Returns the entities that link to this one, oldest first.
    #[func]
    fn sources(&mut self, id: i64, relation: StringName) -> PackedInt64Array {
        self.read("sources", |call| call.set().sources(id, &relation.to_string())).unwrap_or_default().into()
    }

    /// Returns the first of `targets()` for each of these entities, or -1 for one that has none. Pass the result to `get_column()` to
    /// read a field of each one's target.
    #[func]
    fn get_target_column(&mut self, ids: PackedInt64Array, relation: StringName) -> PackedInt64Array {
        self.read("get_target_column", |call| {
            Ok(call.set().first_targets(&*call.select(&ids)?, &relation.to_string()))
        })
        .unwrap_or_default()
        .into()
    }
}
