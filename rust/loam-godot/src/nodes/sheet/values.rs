//! Reading, setting and explaining a sheet's values.

use godot::prelude::*;
use loam_core::gameplay::sheet::Sheet;
use loam_core::stats::Operation;

use super::LoamStatSheet;
use crate::support::report::name_of;
use crate::support::{events, runtime};

/// A term of an explanation: its source, its operation, its amount and the seconds that it has left.
type Row = (String, Option<Operation>, f64, f64);

#[godot_api(secondary)]
impl LoamStatSheet {
    /// Returns a stat's value, with every modifier. For a pool, it is what the pool holds.
    #[func(gd_self)]
    fn get_value(this: Gd<Self>, stat: StringName) -> f64 {
        Self::read_stat(&this, &stat.to_string(), Sheet::value).unwrap_or(0.0)
    }

    /// Returns the bonus that `curve` gives for a stat's value.
    #[func(gd_self)]
    fn get_bonus(this: Gd<Self>, stat: StringName) -> i64 {
        let bonus = |sheet: &Sheet, index| sheet.rules().curve().bonus(sheet.value(index).floor() as i64);
        Self::read_stat(&this, &stat.to_string(), bonus).unwrap_or(0)
    }

    /// Returns the most that a pool can hold.
    #[func(gd_self)]
    fn get_maximum(this: Gd<Self>, pool: StringName) -> f64 {
        Self::read_stat(&this, &pool.to_string(), Sheet::maximum).unwrap_or(0.0)
    }

    /// Returns a stat's value without its own modifiers. For a pool, it is what the pool holds.
    #[func(gd_self)]
    fn get_base(this: Gd<Self>, stat: StringName) -> f64 {
        Self::read_stat(&this, &stat.to_string(), Sheet::held).unwrap_or(0.0)
    }

    /// Sets a stat's base value, or what a pool holds. A formula cannot be set.
    #[func(gd_self)]
    fn set_base(this: Gd<Self>, stat: StringName, value: f64) {
        Self::store(&this, &stat, value, |_| Some(value));
    }

    /// Adds to a stat's base value, as on gaining a level, or to what a pool holds.
    #[func(gd_self)]
    fn add_to_base(this: Gd<Self>, stat: StringName, amount: f64) {
        Self::store(&this, &stat, amount, |held| Some(held + amount));
    }

    /// Takes `amount` from a pool or a base value, and returns true. If there is too little, it takes nothing and returns false.
    #[func(gd_self)]
    fn spend(this: Gd<Self>, stat: StringName, amount: f64) -> bool {
        if amount < 0.0 {
            godot_error!(
                "LoamStatSheet {}: cannot spend {amount} of '{stat}'. To give some, call add_to_base().",
                name_of(&this)
            );
            return false;
        }
        Self::store(&this, &stat, amount, |held| (held >= amount).then_some(held - amount)).is_some()
    }

    /// Returns true if the sheet has a stat, a formula or a pool with this name.
    #[func(gd_self)]
    fn has_stat(this: Gd<Self>, stat: StringName) -> bool {
        Self::read(&this, |it| it.rules().index_of(&stat.to_string())).flatten().is_some()
    }

    /// Returns the names of the stats, the formulas and the pools, in that order.
    #[func(gd_self)]
    fn get_stat_names(this: Gd<Self>) -> PackedStringArray {
        Self::read(&this, |it| it.rules().names().map(GString::from).collect()).unwrap_or_default()
    }

    /// Returns how a value comes about, for tooltips. Each dictionary has `operation` (`base`, `add` or `multiply`), `amount`,
    /// `source` and `time_left`, which is `INF` for what does not end. The base comes first, with its formula as its source.
    #[func(gd_self)]
    fn explain(this: Gd<Self>, stat: StringName) -> Array<VarDictionary> {
        let entry = |(source, operation, amount, left): Row| {
            let operation =
                operation.map_or("base", |it| if it == Operation::Add { "add" } else { "multiply" });
            vdict! { "operation" => operation, "amount" => amount, "source" => source, "time_left" => left }
        };
        Self::rows(&this, &stat).into_iter().flat_map(|(rows, _)| rows).map(entry).collect()
    }

    /// Returns the same as lines of plain text, such as "Strength 15", "10 base" and "+5 Rage (8 s)". Names are translated.
    #[func(gd_self)]
    fn describe(this: Gd<Self>, stat: StringName) -> GString {
        let Some((rows, total)) = Self::rows(&this, &stat) else { return GString::new() };
        let title = |name: &str| this.atr(&GString::from(name).capitalize());
        let line = |(source, operation, amount, left): Row| {
            let time = if left.is_finite() { format!(" ({} s)", left.ceil()) } else { String::new() };
            match operation {
                None => format!("{} {}", rounded(amount), this.atr("base")),
                Some(Operation::Add) => format!("{:+} {}{time}", rounded(amount), title(&source)),
                Some(Operation::Multiply) => format!("×{} {}{time}", rounded(amount), title(&source)),
            }
        };
        let lines = [format!("{} {}", title(&stat.to_string()), rounded(total))]
            .into_iter()
            .chain(rows.into_iter().map(line));
        GString::from(&lines.collect::<Vec<_>>().join("\n"))
    }
}

fn rounded(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

impl LoamStatSheet {
    /// With what they come to.
    fn rows(this: &Gd<Self>, stat: &StringName) -> Option<(Vec<Row>, f64)> {
        let clock = runtime::clock();
        Self::read_stat(this, &stat.to_string(), |sheet, index| {
            let left = |ends: Option<_>| ends.map_or(f64::INFINITY, |it| sheet.seconds_until(it, &clock));
            let rows = sheet
                .explain(index)
                .into_iter()
                .map(|it| (it.source.into(), it.operation, it.amount, left(it.ends)));
            (rows.collect(), sheet.maximum(index))
        })
    }

    /// `given` is the script's number, and `change` gives the new value from the old.
    fn store(
        this: &Gd<Self>,
        stat: &StringName,
        given: f64,
        change: impl FnOnce(f64) -> Option<f64>,
    ) -> Option<()> {
        let read = |sheet: &Sheet, index| (index, sheet.rules().is_stored(index), sheet.held(index));
        let (index, is_stored, held) = Self::read_stat(this, &stat.to_string(), read)?;
        if is_stored && given.is_finite() {
            let (sheet, value) = (Self::compile(this), change(held)?);
            events::run(|sim, _| sim.store_stat(sheet, index, value));
            return Some(());
        }
        let fault = if is_stored {
            format!("needs a finite number, not {given}")
        } else {
            "is a formula, so it cannot be set".into()
        };
        godot_error!("LoamStatSheet {}: '{stat}' {fault}.", name_of(this));
        None
    }
}
