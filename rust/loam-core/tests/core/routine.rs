//! A timetable is a continuous function of the clock that repeats each day, and pays for the work that is done.

use glam::Vec3;
use loam_core::gameplay::routine::{DEFAULT_PACE, Follower, Stop, Timetable, read_stops};
use proptest::prelude::*;

use crate::support::seeded;

const MINUTE: i64 = 60_000_000;
const DAY: i64 = 1440 * MINUTE;

fn days() -> impl Strategy<Value = Vec<Stop>> {
    let lines = prop::collection::btree_map(0..96, (-60.0..60.0_f32, -60.0..60.0_f32, 1..200), 1..8);
    let stop = |(quarter, (x, z, minutes))| Stop {
        hour: f64::from(quarter) / 4.0,
        offset: Vec3::new(x, 0.0, z),
        yield_item: "egg".into(),
        yield_minutes: f64::from(minutes),
        ..Stop::default()
    };
    lines.prop_map(move |lines| lines.into_iter().map(stop).collect::<Vec<_>>()).prop_shuffle()
}

fn timetable(stops: &[Stop]) -> Timetable {
    Timetable::new(stops, Vec3::ZERO, DEFAULT_PACE, None).unwrap()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_day_is_continuous_and_the_same_in_a_thousand_years(stops in days()) {
        let table = timetable(&stops);
        let limit = if table.first_stop_too_far().is_some() { 170.0 / 15.0 } else { DEFAULT_PACE + 0.001 };
        for time in (0..=DAY).step_by(MINUTE as usize) {
            let [now, next, later] = [0, MINUTE, 336_000 * DAY].map(|offset| table.at(time + offset));
            prop_assert!(now.point.distance(next.point) <= limit);
            prop_assert_eq!((now.point, now.walk_left, now.periods), (later.point, later.walk_left, later.periods));
            prop_assert!(now.is_walking() || now.point == now.stop.offset);
        }
    }

    #[test]
    fn a_day_of_work_pays_each_whole_period_once(mut stops in days()) {
        let (table, mut follower) = (timetable(&stops), Follower::default());
        stops.sort_by(|a, b| a.hour.total_cmp(&b.hour));
        let mut wanted = 0;
        for (index, stop) in stops.iter().enumerate() {
            let [before, after] = [stops.len() - 1, 1].map(|shift| &stops[(index + shift) % stops.len()]);
            let span = 1440.0 - (stop.hour - after.hour).rem_euclid(24.0) * 60.0;
            let walk = f64::from(before.offset.distance(stop.offset) / DEFAULT_PACE);
            wanted += ((span - walk).max(0.0) / stop.yield_minutes) as i64;
        }
        let start = (stops[0].hour * 60.0) as i64 * MINUTE;
        let collect = |time| {
            let now = table.at(time);
            follower.collect(&now, now.point).map_or(0, |(_, count)| count)
        };
        prop_assert_eq!((start..=start + DAY).step_by(MINUTE as usize / 2).map(collect).sum::<i64>(), wanted);
    }
}

#[test]
fn hours_are_read_as_numbers_or_from_a_clock_face_and_nothing_else() {
    let hour = |text: &str| {
        read_stops(format!(r#"{{"stops": [{{"hour": {text}}}]}}"#).as_bytes()).map(|it| it[0].hour)
    };
    assert_eq!(
        ["6.5", r#""06:30""#, r#"" 6:30""#, "24", r#""0:00""#].map(|it| hour(it).unwrap()),
        [6.5, 6.5, 6.5, 24.0, 0.0]
    );
    for text in [r#""6:3""#, r#""6:60""#, r#""6.30""#, r#""6:30 pm""#, r#""24:01""#, "-1", "null"] {
        assert!(hour(text).is_err_and(|error| error.to_string().contains("stop 1")), "{text}");
    }
}
