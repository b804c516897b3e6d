use loam_core::stats::{CurveSettings, StatCurve};
use proptest::prelude::*;

use crate::support::seeded;

#[test]
fn the_default_curve_computes_the_reference_table() {
    let table: Vec<i32> =
        serde_json::from_str(include_str!("../../../../godot/tests/fixtures/breakpoints.json")).unwrap();
    assert_eq!(StatCurve::default().breakpoints(), table);
}

#[test]
fn equal_shares_give_a_straight_line() {
    let settings =
        CurveSettings { max_value: 20, max_bonus: 5, range_share: 0.8, ..CurveSettings::default() };
    assert_eq!(StatCurve::new(settings).unwrap().breakpoints(), [10, 12, 14, 16, 18, 20]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn the_next_breakpoint_is_the_first_value_with_a_higher_bonus(
        baseline in -20..20, max_bonus in 1..40, spare in 0..300, bonus_share in 0.01..0.99, range_share in 0.01..0.99,
    ) {
        let (min_value, max_value) = (baseline - 5, baseline + max_bonus + spare);
        let curve = StatCurve::new(CurveSettings { min_value, baseline, max_value, max_bonus, bonus_share, range_share }).unwrap();
        prop_assert_eq!(curve.breakpoints().last(), Some(&max_value));
        for value in i64::from(min_value) - 2..i64::from(max_value) {
            let next = curve.next_breakpoint(value).unwrap();
            prop_assert_eq!(curve.bonus(next), curve.bonus(value) + 1);
            prop_assert_eq!(curve.bonus(next - 1), curve.bonus(value));
        }
        prop_assert_eq!(curve.next_breakpoint(i64::MAX), None);
    }
}
