//! The light through a day.

use loam_core::sky::{CloudDrift, Weather, WeatherKind, Wind};
use std::f32::consts::TAU;

use glam::Vec3;
use loam_core::sky::Daylight;

fn day() -> Vec<Daylight> {
    (0..=86_400).map(|second| Daylight::at(f64::from(second) / 86_400.0)).collect()
}

#[test]
fn the_sun_follows_an_arc_tilted_25_degrees() {
    for fraction in [0.0, 0.25, 0.4, 0.5, 0.75, 0.9] {
        let angle = (fraction - 0.25) * TAU;
        let expected = Vec3::new(angle.cos(), angle.sin(), 0.0).rotate_x(25.0_f32.to_radians());
        assert!(Daylight::at(fraction.into()).to_sun.abs_diff_eq(expected, 1e-5));
    }
}

#[test]
fn the_light_turns_in_steps_and_stays_with_the_sun() {
    let day = day();
    assert_eq!(day.windows(2).filter(|pair| pair[0].to_sunlight != pair[1].to_sunlight).count(), 1440);
    assert!(day.iter().all(|light| light.to_sun.distance(light.to_sunlight) < 0.003));
}

#[test]
fn no_colour_jumps_and_no_light_shines_from_below() {
    let colours = |it: &Daylight| [it.zenith, it.horizon, it.glow, it.ambient, it.sunlight, it.moonlight];
    for pair in day().windows(2) {
        assert!(colours(&pair[0]).into_iter().zip(colours(&pair[1])).all(|(a, b)| a.abs_diff_eq(b, 0.01)));
        assert_eq!(if pair[0].to_sun.y > 0.0 { pair[0].moonlight } else { pair[0].sunlight }, Vec3::ZERO);
    }
}

#[test]
fn weather_changes_without_a_jump_and_nothing_falls_from_a_clear_sky() {
    let mut weather = Weather::default();
    for kind in
        [WeatherKind::Rain, WeatherKind::Snow, WeatherKind::Overcast, WeatherKind::Snow, WeatherKind::Clear]
    {
        weather.kind = kind;
        for _ in 0..101 {
            let before = Daylight::at(0.5).under(&weather);
            weather.advance(0.01);
            assert!(Daylight::at(0.5).under(&weather).sunlight.distance(before.sunlight) < 0.04);
            assert!(weather.overcast > 0.5 || weather.falling() == [0.0; 2]);
        }
        assert_eq!(weather.falling(), [WeatherKind::Rain, WeatherKind::Snow].map(|it| f32::from(it == kind)));
    }
    assert_eq!(Daylight::at(0.5).under(&weather), Daylight::at(0.5));
}

#[test]
fn clouds_go_with_the_wind_and_do_not_jump_when_it_turns_after_years() {
    let (mut drift, south) = (CloudDrift::default(), Wind { strength: 1.0, direction: glam::Vec2::Y });
    let before = drift.at(2000.3, Wind::default());
    assert!(drift.at(2000.3, south).distance(before) < 1e-3);
    assert!((drift.at(2000.31, south) - before).distance(glam::Vec2::Y * 1.2) < 1e-3);
}
