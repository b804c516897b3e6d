//! Dungeons from floor plans, in stages with plain data between them: the plan is checked and put on its grid, areas claim cells,
//! the claims are dealt out to square sites, each cell gets a column of solids, and the columns are merged into boxes to collide
//! with and faces to draw. A [`RoomGraph`] answers a game's questions about the same claims.

mod assembly;
mod border;
mod builder;
mod claims;
mod columns;
mod contacts;
mod error;
mod faces;
mod floor_space;
mod furnishing;
mod generation;
mod graph;
mod greedy;
mod items;
mod kit;
mod layout;
mod map;
mod plan;
mod rect;
mod seams;
mod site;
mod slopes;
mod state;
mod walls;

use super::Level;
pub use builder::DungeonBuilder;
pub use error::PlanError;
pub use floor_space::{FloorSpace, Footprint, MAX_POINTS};
pub use furnishing::{Furnishing, FurnishingRule, Placement, furnish};
pub use generation::{Settings, SettingsError, generate, generate_floors};
pub use graph::{Opening, RoomGraph};
pub use items::{Doorway, Pillar, Pit, Ramp, Room, Side};
pub use kit::{Kit, MAX_MODULES, Module, ModuleKind, lay_modules};
pub use map::RoomMap;
pub use plan::{CELL_SIZES, MAX_PLAN_BYTES, Plan, STARTER_PLAN};
pub use site::{Cover, Cutaway, Look};
pub use state::SavedDungeon;

/// Builds a plan, or lists what is wrong with it. Runs on the current rayon pool.
pub fn build(plan: &Plan) -> Result<Level, Vec<PlanError>> {
    draft(plan).and_then(|(level, strays)| if strays.is_empty() { Ok(level) } else { Err(strays) })
}

/// The same for a plan that is being drawn. It is built even if some of it is not joined up yet, and that is listed.
pub fn draft(plan: &Plan) -> Result<(Level, Vec<PlanError>), Vec<PlanError>> {
    DungeonBuilder::default().draft(plan, &Look::default())
}
