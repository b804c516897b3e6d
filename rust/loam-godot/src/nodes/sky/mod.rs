//! The sky, with its weather and its wind.

mod environment;
mod parts;
mod precipitation;

use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification;
use godot::classes::{DirectionalLight3D, Engine, Environment, Gradient};
use godot::prelude::*;
use loam_core::sim::Part;
use loam_core::sky::{
    CloudDrift, DEFAULT_CLOUD_COVER, DEFAULT_HOUR, Daylight, SHADOW_DISTANCE, Weather, WeatherKind, Wind,
};
use loam_core::terrain::DEFAULT_VIEW_DISTANCE;

use self::parts::{Conditions, Parts};
use self::precipitation::Precipitation;
use crate::nodes::quality;
use crate::support::convert::{ToCore, ToEngine, to_linear};
use crate::support::report::{assign, choose, warnings};
use crate::support::state::Stateful;
use crate::support::{Cameras, NodeList, World, is_headless, runtime};

/// A day and night cycle driven by `LoamClock`, with a sun, a moon, clouds, stars, ambient light, fog, weather and wind.
///
/// The sun rises in the east (+X) at 6:00, passes 25° south (+Z) of overhead, and sets at 18:00. This node replaces a
/// `WorldEnvironment` and a `DirectionalLight3D`.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamSky3D {
    /// If true, the sky shows the clock's time, which starts at midnight unless you set it. If false, and always in the
    /// editor, it shows `hour`.
    #[export]
    #[init(val = true)]
    follow_clock: bool,
    /// The time of day to show when the sky is not following the clock.
    #[export(range = (0.0, 24.0, 0.01))]
    #[var(set)]
    #[init(val = DEFAULT_HOUR)]
    hour: f32,
    /// The cloud cover, from 0 (clear) to 1 (overcast).
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = DEFAULT_CLOUD_COVER)]
    cloud_cover: f32,
    /// The distance at which fog hides everything, in metres. Match it to the terrain's `view_distance`. 0 turns fog
    /// off.
    #[export(range = (0.0, 16_384.0, 1.0, suffix = "m"))]
    #[var(set)]
    #[init(val = DEFAULT_VIEW_DISTANCE)]
    fog_distance: f32,
    /// Your own settings for tone mapping, glow and so on. Changes apply by the next frame. The sky uses a copy, in
    /// which it overrides the background, the ambient light and the fog.
    #[export]
    #[var(set)]
    environment: Option<Gd<Environment>>,
    /// The weather, as one of the `WEATHER_` constants. It changes over `weather_change_seconds`, or at once in the editor and
    /// while a level is being set up. `LoamSave` saves it.
    #[export_group(name = "Weather")]
    #[export(enum = (Clear, Overcast, Rain, Snow))]
    #[var(get, set)]
    weather: PhantomVar<i64>,
    /// How long a change of weather takes, in seconds at the clock's normal speed.
    #[export(range = (0.0, 120.0, 0.5, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = 20.0)]
    weather_change_seconds: f32,
    /// The strength of the wind that moves the grass, the trees, the clouds and the rain: 0 is still air, and 1 is a gale.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = Wind::default().strength)]
    wind_strength: f32,
    /// The direction that the wind blows in, along global X and Z. Its length is ignored.
    #[export]
    #[var(hint = RANGE, hint_string = "-1,1,0.01,or_less,or_greater")]
    #[init(val = Wind::default().direction.to_engine())]
    wind_direction: Vector2,
    /// The colour overhead through the day, from midnight at 0 through noon at 0.5. In each of these gradients, the alpha is how
    /// much of the built-in colour is replaced.
    #[export_group(name = "Colors")]
    #[export]
    zenith_colors: Option<Gd<Gradient>>,
    /// The colour of the horizon and the fog through the day.
    #[export]
    horizon_colors: Option<Gd<Gradient>>,
    /// The colour of the horizon on the sun's side through the day. If empty, `horizon_colors` applies there too.
    #[export]
    glow_colors: Option<Gd<Gradient>>,
    /// The colour of the ambient light through the day.
    #[export]
    ambient_colors: Option<Gd<Gradient>>,
    /// The colour of the sunlight through the day. White is as bright as the built-in light, and there is none at night.
    #[export]
    sun_colors: Option<Gd<Gradient>>,

    conditions: Weather,
    /// Whether it has been drawn in play, so that a change of weather would be seen.
    has_been_shown: bool,
    drift: CloudDrift,
    /// The world's, when it was last drawn.
    wind: Wind,
    /// One for each camera, while any falls.
    precipitation: Vec<Precipitation>,
    parts: Option<Parts>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for LoamSky3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        NodeList::follow(what, || self.to_gd());
        // Children can be added safely only once those that it has are in the tree.
        if what == Node3DNotification::POST_ENTER_TREE {
            self.draw();
        } else if what == Node3DNotification::EXIT_WORLD {
            self.precipitation.clear();
            self.has_been_shown = false;
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let in_use = self.base().is_inside_tree().then(|| self.base().get_world_3d()?.get_environment());
        let is_hidden = self
            .parts
            .as_ref()
            .zip(in_use)
            .is_some_and(|(parts, in_use)| parts.holder.get_environment() != in_use);
        warnings([(is_hidden, "Another sky or a WorldEnvironment hides this sky. Remove one of them.")])
    }
}

#[godot_api]
impl LoamSky3D {
    /// The sky that `cloud_cover` gives.
    #[constant]
    const WEATHER_CLEAR: i32 = WeatherKind::Clear as i32;
    /// A grey sky, with weak shadows.
    #[constant]
    const WEATHER_OVERCAST: i32 = WeatherKind::Overcast as i32;
    /// A dark sky, haze and rain.
    #[constant]
    const WEATHER_RAIN: i32 = WeatherKind::Rain as i32;
    /// A pale sky, thick haze and snow.
    #[constant]
    const WEATHER_SNOW: i32 = WeatherKind::Snow as i32;

    /// Returns how hard it is raining now, from 0 to 1, as for the volume of a sound.
    #[func]
    fn get_rain(&self) -> f32 {
        self.conditions.falling()[0]
    }

    /// Returns how hard it is snowing now, from 0 to 1.
    #[func]
    fn get_snow(&self) -> f32 {
        self.conditions.falling()[1]
    }

    #[func]
    fn get_weather(&self) -> i64 {
        self.conditions.kind as i64
    }

    #[func]
    fn set_weather(&mut self, weather: i64) {
        self.conditions.kind =
            choose("LoamSky3D.weather", &WeatherKind::ALL, weather).unwrap_or(self.conditions.kind);
        if !self.has_been_shown || self.weather_change_seconds == 0.0 {
            self.conditions.advance(1.0);
        }
    }

    #[func]
    fn set_weather_change_seconds(&mut self, seconds: f32) {
        assign("LoamSky3D.weather_change_seconds", &mut self.weather_change_seconds, seconds, 0.0..=1.0e6);
    }

    #[func]
    fn set_wind_strength(&mut self, strength: f32) {
        assign("LoamSky3D.wind_strength", &mut self.wind_strength, strength, 0.0..=1.0);
    }

    /// Returns the sun's light, for settings such as shadows. Returns `null` until the sky has entered the tree.
    #[func]
    fn get_sun(&mut self) -> Option<Gd<DirectionalLight3D>> {
        self.draw();
        self.parts.as_ref().map(|parts| parts.sun.clone())
    }

    /// Returns the moon's light, which is opposite the sun.
    #[func]
    fn get_moon(&mut self) -> Option<Gd<DirectionalLight3D>> {
        self.draw();
        self.parts.as_ref().map(|parts| parts.moon.clone())
    }

    #[func]
    fn set_hour(&mut self, hour: f32) {
        assign("LoamSky3D.hour", &mut self.hour, hour, 0.0..=24.0);
    }

    #[func]
    fn set_cloud_cover(&mut self, cover: f32) {
        assign("LoamSky3D.cloud_cover", &mut self.cloud_cover, cover, 0.0..=1.0);
    }

    #[func]
    fn set_fog_distance(&mut self, metres: f32) {
        assign("LoamSky3D.fog_distance", &mut self.fog_distance, metres, 0.0..=1.0e6);
    }

    #[func]
    fn set_environment(&mut self, environment: Option<Gd<Environment>>) {
        self.environment = environment;
        if let Some(parts) = self.parts.as_mut().filter(|parts| parts.is_whole()) {
            parts.set_environment(self.environment.as_ref());
        }
    }
}

impl LoamSky3D {
    fn draw(&mut self) {
        if !self.base().is_inside_tree() {
            return;
        }
        if let Some(broken) = self.parts.take_if(|parts| !parts.is_whole()) {
            broken.nodes().for_each(|mut node| node.queue_free());
        }
        if self.parts.is_none() {
            let parts = Parts::new(self.environment.as_ref());
            for child in parts.nodes() {
                self.base_mut().add_child_ex(&child).internal(InternalMode::FRONT).done();
            }
            self.parts = Some(parts);
        }
        let days = self.days();
        let conditions = Conditions {
            light: self.daylight(days.fract()),
            cloud_cover: self.conditions.cloud_cover(self.cloud_cover),
            overcast: self.conditions.overcast,
            drift: if self.has_been_shown {
                self.drift.at(days, self.wind)
            } else {
                CloudDrift::default().at(days, self.wind)
            },
            fog_distance: self.fog_distance * self.conditions.visibility(),
            shadow_distance: SHADOW_DISTANCE * quality::current().range(),
        };
        if let Some(parts) = &mut self.parts {
            parts.environment.follow_template();
            parts.show(conditions);
        }
    }

    /// Since the clock began.
    fn days(&self) -> f64 {
        match self.follow_clock && !Engine::singleton().is_editor_hint() {
            true => runtime::clock().total_seconds() / 86_400.0,
            false => f64::from(self.hour) / 24.0,
        }
    }

    fn daylight(&self, day_fraction: f64) -> Daylight {
        let mut light = Daylight::at(day_fraction);
        let brightness = light.sunlight.max_element();
        for (colour, gradient, gain) in [
            (&mut light.zenith, &self.zenith_colors, 1.0),
            (&mut light.horizon, &self.horizon_colors, 1.0),
            (&mut light.glow, &self.glow_colors.clone().or(self.horizon_colors.clone()), 1.0),
            (&mut light.ambient, &self.ambient_colors, 1.0),
            (&mut light.sunlight, &self.sun_colors, brightness),
        ] {
            let own = gradient
                .clone()
                .map(|mut it| it.sample(day_fraction as f32))
                .filter(|it| (it.r + it.g + it.b + it.a).is_finite());
            own.inspect(|own| *colour = colour.lerp(to_linear(*own) * gain, own.a.clamp(0.0, 1.0)));
        }
        light.under(&self.conditions)
    }

    /// One frame of `delta` real seconds.
    fn update(&mut self, world: &World, wind: Wind, cameras: &Cameras, delta: f32) {
        let delta = if self.base().can_process() { delta * runtime::clock().rate() as f32 } else { 0.0 };
        self.conditions.advance(if self.weather_change_seconds > 0.0 {
            delta / self.weather_change_seconds
        } else {
            1.0
        });
        self.wind = wind;
        self.has_been_shown = !Engine::singleton().is_editor_hint();
        self.draw();
        let amounts = self.conditions.falling();
        let is_falling = amounts != [0.0; 2] && self.base().is_visible_in_tree() && !is_headless();
        let cameras = if is_falling { cameras.of(&self.base()) } else { Vec::new() };
        self.precipitation.resize_with(cameras.len(), || Precipitation::new(world));
        let light = if is_falling { self.daylight(self.days().fract()).ambient } else { Default::default() };
        for (falling, camera) in self.precipitation.iter_mut().zip(cameras) {
            falling.update(
                world,
                camera.get_global_position().to_core(),
                amounts,
                (wind.velocity(), light),
                delta,
            );
        }
    }
}

impl Stateful for LoamSky3D {
    const IS_LEVEL: bool = true;

    fn save(this: &Gd<Self>) -> Result<Option<Part>, String> {
        Ok(Some(Part::Weather(this.bind().conditions)))
    }

    fn restore(mut this: Gd<Self>, part: &Part, _: bool) -> Option<()> {
        let (&Part::Weather(mut weather), mut this) = (part, this.bind_mut()) else { return None };
        weather.advance(0.0);
        this.conditions = weather;
        Some(())
    }
}

/// That of a world's first sky that does not have the default.
pub fn wind_in(world: &World) -> Option<Wind> {
    let own = |sky: &Gd<LoamSky3D>| {
        let wind =
            Wind { strength: sky.bind().wind_strength, direction: sky.bind().wind_direction.to_core() };
        Some(wind).filter(|wind| *wind != Wind::default())
    };
    NodeList::read(world, own).first().copied()
}

/// `other_wind` gives the wind of a world whose sky has the default.
pub fn draw(delta: f32, other_wind: fn(&World) -> Option<Wind>) {
    let cameras = Cameras::default();
    for mut sky in NodeList::<LoamSky3D>::all() {
        let Some(world) = World::of(&sky) else { continue };
        let wind = wind_in(&world).or_else(|| other_wind(&world)).unwrap_or_default();
        sky.bind_mut().update(&world, wind, &cameras, delta);
    }
}
