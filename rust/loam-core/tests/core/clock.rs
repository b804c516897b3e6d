use loam_core::clock::{Alarm, Calendar, Changes, Clock, ClockSettings, Cooldown, cycle_is_on};

const DAY: f64 = 86_400.0;
const YEAR: f64 = 336.0 * DAY;
const SECOND: i64 = 1_000_000;

#[test]
fn the_last_microsecond_of_a_year_rolls_every_unit_over() {
    let mut clock = Clock::default();
    clock.set_total_seconds(YEAR - 1e-6).unwrap();
    let date = clock.date();
    assert_eq!((date.minute, date.hour, date.day, date.month, date.year), (59, 23, 28, 12, 1));
    let all = Changes { minute: true, hour: true, day: true, month: true, year: true };
    assert_eq!(clock.advance(1e-6), Ok(Some(all)));
    let date = clock.date();
    assert_eq!((date.minute, date.hour, date.day, date.month, date.year), (0, 0, 1, 1, 2));
}

#[test]
fn a_century_of_uneven_steps_does_not_drift() {
    // A seventh of an hour is no whole number of microseconds.
    let mut clock = Clock::default();
    for _ in 0..100 * 336 * 24 * 7 {
        clock.advance(3600.0 / 7.0).unwrap();
    }
    assert_eq!(clock.now(), 100 * YEAR as i64 * SECOND);
}

#[test]
fn ticks_are_as_exact_after_a_century_as_on_day_one() {
    for rate in [30, 60, 120, 144, 165] {
        let mut clock = Clock::default();
        clock.set_total_seconds(100.0 * YEAR).unwrap();
        for _ in 0..rate * 2880 {
            clock.advance(clock.tick_seconds(1.0 / f64::from(rate))).unwrap();
        }
        assert_eq!(clock.total_seconds(), 100.0 * YEAR + DAY, "at {rate} Hz");
    }
}

#[test]
fn steps_below_a_microsecond_add_up_and_never_go_back() {
    let mut clock = Clock::default();
    for step in [5e-7, 1e-30].into_iter().chain([1e-7; 1000]) {
        let before = clock.now();
        clock.advance(step).unwrap();
        assert!(clock.now() >= before);
    }
    assert!((100..=101).contains(&clock.now()));
}

#[test]
fn bad_numbers_change_nothing() {
    let mut clock = Clock::default();
    clock.advance(5.0).unwrap();
    for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 1e300] {
        assert!(clock.advance(bad).is_err());
        assert!(clock.set_total_seconds(bad).is_err());
        assert!(clock.set_time_scale(bad).is_err());
    }
    assert_eq!(clock.advance(-1.0), Ok(None));
    assert_eq!((clock.total_seconds(), clock.time_scale()), (5.0, 30.0));
}

#[test]
fn a_calendar_without_days_is_refused() {
    let calendar = Calendar { days_per_month: 0, ..Calendar::default() };
    let error = Clock::new(ClockSettings { calendar, ..ClockSettings::default() }).unwrap_err();
    assert_eq!(error.to_string(), "days_per_month must be from 1 to 1000, not 0");
}

#[test]
fn a_cooldown_is_ready_outside_its_span() {
    let cooldown = Cooldown::start(10 * SECOND, 4.0).unwrap();
    assert_eq!([9, 10, 13, 14].map(|s| cooldown.is_ready(s * SECOND)), [true, false, false, true]);
    assert_eq!((cooldown.remaining(11 * SECOND), cooldown.progress(11 * SECOND)), (3.0, 0.25));
}

#[test]
fn a_repeating_alarm_keeps_its_phase_over_a_jump() {
    let (missed, next) = Alarm::new(0, 5.0, 10.0).unwrap().ring(38 * SECOND);
    assert_eq!((missed, next.unwrap().due()), (3, 45 * SECOND));
    assert_eq!(Alarm::new(0, 5.0, 0.0).unwrap().ring(38 * SECOND), (0, None));
}

#[test]
fn a_cycle_switches_exactly_even_after_a_century() {
    let century = 100 * YEAR as i64 * SECOND;
    let on = |micros, phase| cycle_is_on(century + micros, 2.2, 1.8, phase).unwrap();
    assert_eq!(
        [0, 2_199_999, 2_200_000, 3_999_999, 4_000_000].map(|t| on(t, 0.0)),
        [true, true, false, false, true]
    );
    assert_eq!([on(0, 2.2), on(0, -1.0), on(SECOND, -1.0)], [false, false, true]);
    assert!(cycle_is_on(0, 0.0, 0.0, 0.0).is_err());
}
