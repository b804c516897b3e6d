//! Dungeons from floor plans, in stages with plain data between them: the plan is checked and put on
//! its grid, areas claim cells, each cell gets a column of solids, and the columns are merged into
//! boxes to collide with and faces to draw.

mod assembly;
mod claims;
mod columns;
mod error;
mod faces;
mod generator;
mod greedy;
mod layout;
mod plan;
mod seams;

use super::Level;
pub use error::PlanError;
pub use generator::generate;
pub use plan::{CELL_SIZES, Doorway, MAX_PLAN_BYTES, Plan, Ramp, Room, STARTER_PLAN, Side};

/// Builds a plan, or lists what is wrong with it. Runs on the current rayon pool.
pub fn build(plan: &Plan) -> Result<Level, Vec<PlanError>> {
    draft(plan).and_then(|(level, strays)| if strays.is_empty() { Ok(level) } else { Err(strays) })
}

/// The same for a plan that is being drawn. It is built even if some of it is not joined up yet, and that is listed.
pub fn draft(plan: &Plan) -> Result<(Level, Vec<PlanError>), Vec<PlanError>> {
    let layout = layout::lay_out(plan)?;
    let claims = claims::claim_cells(&layout)?;
    let raster =
        columns::rasterize(&layout, &claims.owned, &claims.stairwells).map_err(|error| vec![error])?;
    Ok((assembly::assemble(layout, &raster), claims.strays))
}
