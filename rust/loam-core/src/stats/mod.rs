//! The arithmetic of stats: bonus curves, formulas, and the modifiers that effects and equipment apply.

mod curve;
mod formula;
mod modifiers;

pub use curve::{CurveError, CurveSettings, MAX_BONUS, StatCurve};
pub use formula::{Formula, FormulaError, MAX_FORMULA_BYTES};
pub use modifiers::{Amounts, MAX_STAT, Modifiers, Operation, check_amounts, tame};
