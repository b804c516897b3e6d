//! The layers' textures as two arrays: albedo with height, and normal with roughness.

use godot::classes::image::{Format, Interpolation};
use godot::classes::{Image, ShaderMaterial, Texture2D, Texture2DArray};
use godot::prelude::*;

use super::LoamGroundLayer;
use crate::support::shapes::Edits;

type Sources = [Option<Gd<Texture2D>>; 4];

struct Slot {
    sources: Sources,
    /// A generated texture has no pixels at first.
    edits: Edits,
}

#[derive(Default)]
pub(in crate::nodes::terrain) struct LayerTextures {
    slots: Vec<Slot>,
    side: i32,
    arrays: Option<[Gd<Texture2DArray>; 2]>,
}

fn pixels_of(texture: &Gd<Texture2D>, side: i32) -> Option<PackedByteArray> {
    let mut image = texture.get_image().filter(|image| !image.is_empty())?.duplicate_resource();
    if image.is_compressed() {
        image.decompress();
    }
    image.clear_mipmaps();
    image.convert(Format::RGBA8);
    image.resize_ex(side, side).interpolation(Interpolation::TRILINEAR).done();
    (image.get_format() == Format::RGBA8).then(|| image.get_data())
}

fn images_of(sources: &Sources, side: i32) -> [Gd<Image>; 2] {
    let pixels = sources.each_ref().map(|texture| pixels_of(texture.as_ref()?, side));
    let [albedo, height, normal, roughness] =
        pixels.each_ref().map(|it| it.as_ref().map_or(&[][..], |it| it.as_slice().as_chunks::<4>().0));
    let colour = |i: usize| {
        let [r, g, b, _] = albedo.get(i).copied().unwrap_or([255; 4]);
        let brightness = if albedo.is_empty() { 128 } else { r / 4 + g / 2 + b / 4 };
        [r, g, b, height.get(i).map_or(brightness, |it| it[0])]
    };
    let surface = |i: usize| {
        let [x, y, ..] = normal.get(i).copied().unwrap_or([128; 4]);
        [x, y, roughness.get(i).map_or(255, |it| it[1]), 255]
    };
    let count = (side * side) as usize;
    [(0..count).map(colour).collect::<Vec<_>>(), (0..count).map(surface).collect()].map(|pixels| {
        let mut image =
            Image::create_from_data(side, side, false, Format::RGBA8, &pixels.as_flattened().into())
                .unwrap_or_default();
        image.generate_mipmaps();
        image
    })
}

impl Slot {
    fn new(sources: &Sources) -> Self {
        let mut edits = Edits::default();
        sources.iter().flatten().for_each(|texture| edits.watch(texture));
        Self { sources: sources.clone(), edits }
    }
}

impl LayerTextures {
    /// Makes again only what has changed, and returns whether there are new arrays. None is wider than `most` pixels.
    pub fn update(&mut self, layers: &[Option<Gd<LoamGroundLayer>>], most: i32) -> bool {
        let sources: Vec<Sources> =
            layers.iter().map(|it| it.as_ref().map(|it| it.bind().textures()).unwrap_or_default()).collect();
        let widest = sources
            .iter()
            .flatten()
            .flatten()
            .map(|it| it.get_width().max(it.get_height()))
            .fold(4, i32::max);
        let side = widest.min(most);
        let Some(arrays) =
            self.arrays.as_mut().filter(|_| (side, sources.len()) == (self.side, self.slots.len()))
        else {
            let images: Vec<_> = sources.iter().map(|it| images_of(it, side)).collect();
            let array = |index: usize| {
                let mut array = Texture2DArray::new_gd();
                array.create_from_images(&images.iter().map(|it| it[index].clone()).collect::<Array<_>>());
                array
            };
            let arrays = (!images.is_empty()).then(|| [0, 1].map(array));
            *self = Self { slots: sources.iter().map(Slot::new).collect(), side, arrays };
            return self.arrays.is_some();
        };
        for ((slot, sources), layer) in self.slots.iter_mut().zip(&sources).zip(0..) {
            if slot.edits.take() || slot.sources != *sources {
                *slot = Slot::new(sources);
                arrays
                    .iter_mut()
                    .zip(images_of(sources, side))
                    .for_each(|(array, image)| array.update_layer(&image, layer));
            }
        }
        false
    }

    pub fn apply(&self, material: &mut ShaderMaterial) {
        for (name, array) in ["layer_colours", "layer_surfaces"].into_iter().zip(self.arrays.iter().flatten())
        {
            material.set_shader_parameter(name, &array.to_variant());
        }
    }
}
