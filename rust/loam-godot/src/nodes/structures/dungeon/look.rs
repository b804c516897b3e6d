//! What is drawn of a dungeon, where that differs from what is solid: its cutaway, and its kits' modules.

use std::sync::Arc;

use godot::classes::{Engine, RenderingServer, VisualInstance3D};
use godot::prelude::*;
use loam_core::structures::Level;
use loam_core::structures::dungeon::{Cutaway, DungeonBuilder, Look, MAX_MODULES, Module, lay_modules};
use rustc_hash::FxHashSet;

use super::LoamDungeon3D;
use super::kit::{KitModels, KitSource};
use super::modules::DrawnModules;
use crate::support::convert::ToCore;
use crate::support::{jobs, ptrcall};

/// Fields drop in order.
#[derive(Default)]
pub(super) struct Appearance {
    drawn: Option<DrawnModules>,
    modules: Vec<Module>,
    sources: Vec<Option<KitSource>>,
    kits: Vec<KitModels>,
    faults: Vec<String>,
    /// What the modules' variants were chosen by.
    seed: i64,
    cutaway: Option<Cutaway>,
    builder: DungeonBuilder,
    /// The furnishings that the cutaway has hidden.
    hidden: FxHashSet<InstanceId>,
}

impl Appearance {
    pub fn faults(&self) -> &[String] {
        &self.faults
    }
}

/// Takes what a node draws out of its world, or puts it back. Its `visible` belongs to the game, and is left alone. Clearing its
/// layers would not do, since Godot then fails to unpair it from its lights.
fn set_drawn(node: Gd<Node>, is_drawn: bool) {
    if let Ok(it) = node.clone().try_cast::<VisualInstance3D>() {
        let world = (is_drawn && it.is_inside_tree()).then(|| it.get_world_3d()).flatten();
        let scenario = world.map_or(Rid::Invalid, |it| it.get_scenario());
        RenderingServer::singleton().instance_set_scenario(it.get_instance(), scenario);
    }
    node.get_children_ex().include_internal(true).done().iter_shared().for_each(|it| set_drawn(it, is_drawn));
}

#[godot_api(secondary)]
impl LoamDungeon3D {
    /// Returns true if a global position is on a floor that the cutaway hides. Use it to hide nodes that are not
    /// furnishings.
    #[func]
    fn is_cut_away(&self, position: Vector3) -> bool {
        let shown = self.appearance.cutaway.zip(self.built.as_ref());
        shown.is_some_and(|(cutaway, built)| built.graph().is_cut_away(cutaway, self.to_plan(position)))
    }
}

impl LoamDungeon3D {
    pub(super) fn follow_look(&mut self) {
        let (has_new_kits, cutaway) = (self.read_kits(), self.find_cutaway());
        let own = &mut self.appearance;
        let has_new_seed =
            std::mem::replace(&mut own.seed, self.furnishing_seed) != own.seed && !own.kits.is_empty();
        if std::mem::replace(&mut own.cutaway, cutaway) != cutaway || has_new_kits || has_new_seed {
            self.show(self.building.level().clone());
        }
        let hidden = self.find_cut_furnishings().unwrap_or_default();
        for &id in hidden.symmetric_difference(&self.appearance.hidden) {
            Gd::try_from_instance_id(id).into_iter().for_each(|it| set_drawn(it, !hidden.contains(&id)));
        }
        self.appearance.hidden = hidden;
    }

    fn find_cut_furnishings(&self) -> Option<FxHashSet<InstanceId>> {
        let (cutaway, holder) = (self.appearance.cutaway?, self.furnished.holder()?);
        let (graph, to_plan) = (self.built.as_ref()?.graph(), self.place().inverse());
        let is_cut = |it: &Gd<Node3D>| {
            graph.is_cut_away(cutaway, to_plan.transform_point3(it.get_global_position().to_core()))
        };
        let all = holder.get_children();
        Some(
            all.iter_shared()
                .filter_map(|it| it.try_cast().ok())
                .filter(is_cut)
                .map(|it| it.instance_id())
                .collect(),
        )
    }

    fn find_cutaway(&self) -> Option<Cutaway> {
        (self.cutaway_enabled && !Engine::singleton().is_editor_hint()).then_some(())?;
        let target = self.target.entity().and_then(ptrcall::transform);
        let target = target.or_else(|| self.players().into_iter().find_map(ptrcall::transform))?;
        self.built.as_ref()?.graph().cutaway(self.to_plan(target.origin), self.cutaway_height)
    }

    /// Returns whether they have changed.
    fn read_kits(&mut self) -> bool {
        let (own, sources) = (
            &mut self.appearance,
            Vec::from_iter(self.kits.iter_shared().map(|it| Some(it?.bind().source()))),
        );
        if sources == own.sources {
            return false;
        }
        // A scene's `_init` may ask the dungeon.
        let lent = self.base_mut();
        let read = Vec::from_iter(
            sources.iter().enumerate().filter_map(|(index, it)| Some((index, it.as_ref()?.read()))),
        );
        drop(lent);
        let own = &mut self.appearance;
        (own.drawn, own.kits, own.faults) = Default::default();
        for (index, kit) in read {
            match kit {
                Ok(kit) => own.kits.push(kit),
                Err(reason) => own.faults.push(format!("kits[{index}] draws nothing: {reason}.")),
            }
        }
        own.sources = sources;
        let faults = own.faults.clone();
        self.report_faults(&faults);
        true
    }

    /// Puts up the level of the plan that is built, as it is to look.
    pub(super) fn show(&mut self, level: Arc<Level>) {
        let (own, mut look) = (&mut self.appearance, Look::default());
        (own.drawn, own.modules, look.cutaway) = (None, Vec::new(), own.cutaway);
        if let Some(built) = self.built.as_ref().filter(|_| !own.kits.is_empty()) {
            let sizes = Vec::from_iter(own.kits.iter().map(|it| it.sizes.clone()));
            match lay_modules(built.graph(), &sizes, built.seed(self.furnishing_seed), own.cutaway) {
                Some(laid) => (own.modules, look.covers) = laid,
                None => godot_error!(
                    "LoamDungeon3D: the kits would need more than {MAX_MODULES} modules. Use larger ones."
                ),
            }
        }
        let (plan, builder) =
            (self.built.as_ref().map(|it| &it.plan).filter(|_| look != Look::default()), &mut own.builder);
        let shown = plan.and_then(|plan| jobs::pool().install(|| builder.draft(plan, &look)).ok());
        let shown = shown.map_or(level.clone(), |it| it.0.into());
        self.building.show(&mut self.to_gd().upcast(), level, shown);
        self.follow_modules();
    }

    /// After the node has moved, or has entered or left a world.
    pub(super) fn follow_modules(&mut self) {
        let own = &mut self.appearance;
        let Some(world) = self.building.world().filter(|_| !own.modules.is_empty()) else {
            return own.drawn = None;
        };
        own.drawn.get_or_insert_with(|| DrawnModules::new(&own.modules, &own.kits, world));
        let (transform, visible) = (self.base().get_global_transform(), self.base().is_visible_in_tree());
        self.appearance.drawn.iter().for_each(|it| it.place(transform, visible));
    }
}
