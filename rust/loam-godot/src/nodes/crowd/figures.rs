//! Draws a crowd's agents as an animated model, with one MultiMesh for each level of detail.

use glam::{Vec2, Vec3, Vec4};
use godot::classes::camera_3d::ProjectionType;
use godot::classes::image::Format;
use godot::classes::{Camera3D, Image, ImageTexture, Material};
use godot::prelude::*;
use loam_core::animation::{Atlas, Clip, Gaits, Playback};
use loam_core::gameplay::crowd::Fallen;
use loam_core::navigation::Traits;
use rustc_hash::FxHashMap;

use super::CLASS;
use super::animations::Animations;
use super::model::Model;
use super::surfaces::{ERRORS, Surfaces};
use crate::support::convert::ToCore;
use crate::support::report::or_report;
use crate::support::{InstanceBatch, World, frustum_of, projection_of};

/// A level of detail is used from where it strays by this many pixels.
const PIXELS: f32 = 1.5;

/// An animation may take the model this many times as far from its origin as it reaches at rest.
const STRETCH: f32 = 2.0;

/// A body takes this many seconds to sink out of sight.
const SINK_SECONDS: f32 = 1.0;

const MAX_CORPSES: usize = 4096;

/// The words that mark the animations for standing, walking, running and dying.
const WORDS: [&[&str]; 4] = [&["idle", "stand"], &["walk"], &["run", "jog"], &["death", "die", "dying"]];

/// One agent, as it is drawn.
pub(super) struct Figure<'a> {
    pub id: i64,
    pub feet: Vec3,
    pub heading: Vec2,
    pub speed: f32,
    pub traits: &'a Traits,
}

/// What a camera shows.
pub(super) struct View {
    origin: Vec3,
    planes: [Vec4; 6],
    /// Across a metre: a metre away, or at any distance if it is orthogonal.
    pixels: f32,
    is_orthogonal: bool,
}

pub(super) struct Figures {
    /// These go before their meshes.
    batches: Vec<InstanceBatch>,
    surfaces: Surfaces,
    atlas: Atlas,
    animations: Animations,
    /// How many of the atlas's frames the materials have.
    uploaded: usize,
    gaits: Gaits,
    death: Option<Clip>,
    /// The way that the model faces, along x and z.
    forward: Vec2,
    playbacks: FxHashMap<i64, Playback>,
    /// Those that agents have been given to loop. `None` for a name that the model lacks.
    loops: FxHashMap<Box<str>, Option<Clip>>,
    /// Each with the seconds since it fell.
    corpses: Vec<(Fallen, Playback, f32)>,
    instances: [Vec<[[f32; 4]; 5]>; ERRORS.len()],
}

impl View {
    pub fn of(camera: &Gd<Camera3D>) -> Self {
        let height = camera.get_viewport().map_or(1080.0, |it| it.get_visible_rect().size.y);
        Self {
            origin: camera.get_global_position().to_core(),
            planes: frustum_of(camera).map(|it| it.normal.to_core().extend(-it.d)),
            pixels: projection_of(camera).cols[1].y.abs() * height / 2.0,
            is_orthogonal: camera.get_projection() == ProjectionType::ORTHOGONAL,
        }
    }

    /// How many metres a pixel is at a ball. It is infinite out of sight, where only its shadow shows.
    fn pixel_at(&self, centre: Vec3, radius: f32) -> f32 {
        let is_seen = self.planes.iter().all(|it| it.dot(centre.extend(1.0)) < radius);
        if is_seen {
            (if self.is_orthogonal { 1.0 } else { centre.distance(self.origin) }) / self.pixels
        } else {
            f32::INFINITY
        }
    }
}

impl Figures {
    /// `names` are those of the animations for standing, walking, running and dying. One that is empty is guessed.
    pub fn new(
        scene: &Gd<PackedScene>,
        material: Option<&Gd<Material>>,
        names: [&StringName; 4],
    ) -> Result<Self, String> {
        let model = Model::read(scene)?;
        let surfaces = Surfaces::new(&model, material);
        let (mut atlas, mut animations) = (Atlas::new(model.rig), model.animations);
        let [idle, walk, run, death] = [0, 1, 2, 3].map(|index| {
            let name = if names[index].is_empty() {
                animations.guess(WORDS[index])?
            } else {
                names[index].to_string()
            };
            or_report(CLASS, animations.clip(&mut atlas, &name, index < 3))
        });
        // Models face along an axis, and glTF's face +z.
        let way = [run, walk].into_iter().flatten().map(|it| it.velocity).sum::<Vec2>();
        let forward = if way.x.abs() > way.y.abs() {
            Vec2::X * way.x.signum()
        } else {
            Vec2::Y * if way.y < 0.0 { -1.0 } else { 1.0 }
        };
        Ok(Self {
            batches: Vec::new(),
            surfaces,
            atlas,
            animations,
            uploaded: 0,
            gaits: Gaits { idle: idle.unwrap_or_default(), walk, run },
            death,
            forward,
            playbacks: FxHashMap::default(),
            loops: FxHashMap::default(),
            corpses: Vec::new(),
            instances: Default::default(),
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.animations.names()
    }

    pub fn clip(&mut self, name: &str, is_looped: bool) -> Result<Clip, String> {
        self.animations.clip(&mut self.atlas, name, is_looped)
    }

    pub fn playback(&mut self, id: i64) -> &mut Playback {
        self.playbacks.entry(id).or_insert_with(|| Playback::new(self.gaits.idle, id))
    }

    /// Until it is next drawn.
    pub fn hide(&mut self) {
        self.batches.clear();
    }

    /// For a load.
    pub fn forget_agents(&mut self) {
        (self.corpses, self.playbacks) = Default::default();
    }

    /// Lays down those who have died, and takes away those who have lain for `seconds`.
    pub fn update_corpses(&mut self, fallen: Vec<Fallen>, seconds: f32, delta: f32) {
        for (fallen, death) in fallen.into_iter().zip(self.death.into_iter().cycle()) {
            let mut playback = *self.playback(fallen.id);
            playback.play_once(death);
            self.corpses.push((fallen, playback, -death.seconds));
        }
        self.corpses.drain(..self.corpses.len().saturating_sub(MAX_CORPSES));
        self.corpses.retain_mut(|(fallen, playback, age)| {
            playback.finish(delta);
            *age += delta;
            fallen.feet.y -= f32::from(*age > seconds) * self.surfaces.size / 2.0 * delta / SINK_SECONDS;
            *age < seconds + SINK_SECONDS
        });
    }

    /// Moves each animation on by `delta` seconds. `has` says whether an agent still exists.
    pub fn draw<'a>(
        &mut self,
        world: &World,
        views: &[View],
        figures: impl Iterator<Item = Figure<'a>>,
        delta: f32,
        has: impl Fn(i64) -> bool,
    ) {
        let (size, forward, mut instances) =
            (self.surfaces.size, self.forward, std::mem::take(&mut self.instances));
        instances.iter_mut().for_each(Vec::clear);
        let mut add = |feet: Vec3, heading: Vec2, tint: Option<[f32; 3]>, playback: &Playback| {
            let pixel =
                views.iter().map(|it| it.pixel_at(feet, STRETCH * size)).reduce(f32::min).unwrap_or(0.0);
            let level =
                ERRORS.iter().filter(|&&error| error * size <= PIXELS * pixel).count().saturating_sub(1);
            let ([cos, sin], [red, green, blue]) =
                ([forward.dot(heading), forward.perp_dot(heading)], tint.unwrap_or([1.0; 3]));
            let mut rows = playback.rows();
            // Nobody sees a far one go from frame to frame, and it halves the shader's work.
            rows[1] *= f32::from(level < 2);
            instances[level].push([
                [cos, 0.0, -sin, feet.x],
                [0.0, 1.0, 0.0, feet.y],
                [sin, 0.0, cos, feet.z],
                [red, green, blue, 1.0],
                rows,
            ]);
        };
        let mut count = 0;
        for Figure { id, feet, heading, speed, traits } in figures {
            let (looped, gaits) =
                (traits.animation.as_deref().and_then(|name| self.looped(name)), self.gaits);
            let playback = self.playback(id);
            playback.advance(&gaits, looped, speed, delta);
            add(feet, heading, traits.tint, playback);
            count += 1;
        }
        self.corpses
            .iter()
            .for_each(|(fallen, playback, _)| add(fallen.feet, fallen.heading, fallen.tint, playback));
        if self.playbacks.len() > 2 * count + 1024 {
            self.playbacks.retain(|&id, _| has(id));
        }
        self.upload();
        if self.batches.is_empty() {
            self.batches.extend(
                self.surfaces.levels.iter().map(|mesh| InstanceBatch::new(world, mesh.clone().upcast())),
            );
        }
        self.batches
            .iter_mut()
            .zip(&instances)
            .for_each(|(batch, instances)| batch.show_tinted(instances, STRETCH * size));
        self.instances = instances;
    }

    fn looped(&mut self, name: &str) -> Option<Clip> {
        self.loops.get(name).copied().unwrap_or_else(|| {
            let clip = or_report(CLASS, self.clip(name, true));
            *self.loops.entry(name.into()).or_insert(clip)
        })
    }

    /// Gives the materials the frames that have been baked since.
    fn upload(&mut self) -> Option<()> {
        let (width, height) = (self.atlas.width(), self.atlas.frame_count());
        (std::mem::replace(&mut self.uploaded, height) != height).then_some(())?;
        let bytes = PackedFloat32Array::from(self.atlas.texels.as_flattened()).to_byte_array();
        let texture = ImageTexture::create_from_image(&Image::create_from_data(
            width as i32,
            height as i32,
            false,
            Format::RGBAF,
            &bytes,
        )?)?;
        self.surfaces
            .materials
            .iter_mut()
            .for_each(|it| it.set_shader_parameter("loam_frames", &texture.to_variant()));
        Some(())
    }
}
