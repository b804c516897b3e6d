//! What can be wrong with a plan. Each message names the item and the fix.

use super::columns::MAX_STACK;
use super::contacts::MAX_CONTACTS;
use super::layout::{MAX_ITEMS, MAX_METRES, MAX_ROWS, MAX_STEPS};
use super::plan::MAX_PLAN_BYTES;
use crate::base::DocumentError;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PlanError {
    #[error(transparent)]
    Document(#[from] DocumentError),
    #[error("the plan has no rooms. Draw one, or add one to \"rooms\".")]
    NoRooms,
    #[error("cell_size is {0}. Make it from 0.05 to 10 metres.")]
    CellSize(f64),
    #[error("{0} has no area. Give it two different numbers in both \"x\" and \"z\".")]
    NoArea(String),
    #[error("{item} has an edge at {axis} = {edge}, off the {cell_size} m grid. Move it to {nearest}.")]
    OffGrid { item: String, axis: &'static str, edge: f64, cell_size: f64, nearest: f64 },
    #[error("{item} has {key} = {value}. Keep it within {MAX_METRES} m of the origin.")]
    TooFar { item: String, key: &'static str, value: f64 },
    #[error("{item} has a height of {height}. Make it more than 0.")]
    NoHeight { item: String, height: f64 },
    #[error("{item} has a depth of {depth}. Make it more than 0.")]
    NoDepth { item: String, depth: f64 },
    #[error("{0} is on no room's floor. Move it into a room, and give it that room's \"floor\".")]
    OffTheFloor(String),
    #[error("the plan's stairs have more than {MAX_STEPS} steps between them. Use ramps, or split the plan.")]
    TooManySteps,
    #[error(
        "{item} goes from {from} to {to}. Make \"to\" higher than \"from\", and use \"rises\" to set the uphill direction."
    )]
    RampFalls { item: String, from: f64, to: f64 },
    #[error("{item} rises at {degrees:.1}°, and the limit is 45°. Make it at least {length} m long.")]
    RampTooSteep { item: String, degrees: f64, length: f64 },
    #[error("{0} lies wholly inside rooms listed before it. Move it, or list it first.")]
    Covered(String),
    #[error("{0} touches no room. Put it against a room's edge, at that room's floor height.")]
    LoneDoorway(String),
    #[error("{0} has no doorway to the rest of the plan. Add a doorway that touches it.")]
    Unreachable(String),
    #[error("the plan is larger than {} MiB. Split it among several dungeons.", MAX_PLAN_BYTES >> 20)]
    FileTooLarge,
    #[error(
        "the plan has {0} rooms, doorways and other items, and the limit is {MAX_ITEMS}. Split it among several dungeons."
    )]
    TooManyItems(usize),
    #[error(
        "the plan's items span more than {MAX_ROWS} rows of cells between them. Raise cell_size, or split the plan."
    )]
    TooManyRows,
    #[error(
        "rooms and doorways meet or overlap more than {MAX_CONTACTS} times. Overlap fewer, or split the plan."
    )]
    TooManyContacts,
    #[error("more than {MAX_STACK} rooms and doorways meet above x = {x}, z = {z}. Stack fewer there.")]
    TooManyStoreys { x: f64, z: f64 },
    #[error("{0} more problems are not listed.")]
    More(usize),
}

/// Passes if `errors` is empty, and otherwise cuts it to as many as a person would read.
pub(super) fn report(mut errors: Vec<PlanError>) -> Result<(), Vec<PlanError>> {
    const SHOWN: usize = 20;
    if errors.len() > SHOWN + 1 {
        let more = errors.split_off(SHOWN).len();
        errors.push(PlanError::More(more));
    }
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}
