//! What a save holds of a dungeon.

use std::sync::Arc;

use godot::prelude::*;
use loam_core::sim::Part;
use loam_core::structures::dungeon::{Plan, SavedDungeon};

use super::LoamDungeon3D;
use crate::nodes::structures::plan::{LoamDungeonPlan, Origin};
use crate::support::state::Stateful;

impl Stateful for LoamDungeon3D {
    const IS_LEVEL: bool = true;

    fn save(this: &Gd<Self>) -> Result<Option<Part>, String> {
        let mut this = this.clone();
        let mut this = this.bind_mut();
        let built = this.built();
        let (identity, plan) = (
            built.map_or(0, |it| it.origin.identity),
            built.filter(|it| it.origin.is_generated).map(|it| it.plan.to_json()),
        );
        let explored = this.occupants.explored.iter().copied().collect();
        Ok(Some(Part::Dungeon(SavedDungeon {
            identity,
            plan,
            furnishing_seed: this.furnishing_seed,
            explored,
        })))
    }

    fn restore(mut this: Gd<Self>, part: &Part, _: bool) -> Option<()> {
        let (Part::Dungeon(saved), mut this) = (part, this.bind_mut()) else { return None };
        if let Some(plan) = saved.plan.as_ref().and_then(|it| Plan::parse(it).ok()) {
            let origin = Origin { identity: saved.identity, is_generated: true };
            if !this.built().is_some_and(|it| it.origin == origin && *it.plan == plan) {
                this.set_plan(Some(LoamDungeonPlan::of(Arc::new(plan), origin)));
            }
        }
        this.refresh();
        let this = &mut *this;
        this.furnishing_seed = saved.furnishing_seed;
        this.occupants.explored.clear();
        this.occupants.waiting = Some((saved.identity, saved.explored.iter().copied().collect()));
        this.occupants.follow_plan(this.built.as_ref());
        Some(())
    }
}
