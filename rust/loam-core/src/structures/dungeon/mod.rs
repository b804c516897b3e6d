//! Dungeons from floor plans, in stages with plain data between them: the plan is checked and put on
//! its grid, areas claim cells, each cell gets a column of solids, and the columns are merged into
//! boxes to collide with and faces to draw.

mod claims;
mod columns;
mod error;
mod faces;
mod greedy;
mod layout;
mod level;
mod plan;

pub use error::PlanError;
pub use level::{Level, Section};
pub use plan::{MAX_PLAN_BYTES, Plan, STARTER_PLAN};

/// Builds a plan, or lists what is wrong with it. Runs on the current rayon pool.
pub fn build(plan: &Plan) -> Result<Level, Vec<PlanError>> {
    let layout = layout::lay_out(plan)?;
    let claims = claims::claim_cells(&layout)?;
    let raster = columns::rasterize(&layout, &claims).map_err(|error| vec![error])?;
    Ok(level::assemble(layout, &raster))
}
