//! A terrain's biomes and ground layers: the resources, and what they add up to.

mod biome;
mod layer;
mod textures;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use godot::classes::ShaderMaterial;
use godot::prelude::*;
use loam_core::terrain::{
    Biome, BiomePreset, Cover, Habitat, LayerRule, MAX_ADDED_BIOMES, MAX_BIOMES, MAX_LAYERS,
};

pub use self::biome::LoamBiome;
pub use self::layer::LoamGroundLayer;
pub(super) use self::textures::LayerTextures;
use super::scatter::LoamScatterRule;
use super::stamps;
use crate::support::convert::{ToEngine, to_linear};
use crate::support::report::ErrorLatch;

/// Counts the changes to any biome or layer.
static EDITS: AtomicU64 = AtomicU64::new(0);

fn note_edit() {
    EDITS.fetch_add(1, Ordering::Relaxed);
    stamps::note_edit();
}

pub type Slots<T> = Array<Option<Gd<T>>>;

/// How the ground and all that grows on it are coloured and lit.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Palette {
    pub is_toon: bool,
    /// Three for each biome.
    colours: Vec<Vector3>,
}

#[derive(Default)]
pub(super) struct Covering {
    pub cover: Arc<Cover>,
    /// Both go by their numbers. A generated biome that nothing replaces is `None`, and so is an empty slot.
    pub biomes: Vec<Option<Gd<LoamBiome>>>,
    pub layers: Vec<Option<Gd<LoamGroundLayer>>>,
    /// The count of edits, and the hashes of the two arrays, which do not tell of an append.
    source: Option<(u64, [u32; 2])>,
    error_latch: ErrorLatch,
}

impl Palette {
    /// For `land.gdshaderinc`.
    pub fn apply(&self, material: &mut ShaderMaterial) {
        let mut colours = PackedVector3Array::from(self.colours.as_slice());
        colours.resize(3 * MAX_BIOMES);
        material.set_shader_parameter("biome_colours", &colours.to_variant());
        material.set_shader_parameter("biome_count", &(self.colours.len() as i32 / 3).to_variant());
    }
}

/// Each thing that any biome lists, with a bit for each that does.
fn listed<T: GodotClass>(
    biomes: &[Option<Gd<LoamBiome>>],
    list: fn(&LoamBiome) -> &Slots<T>,
) -> Vec<(Gd<T>, u16)> {
    let mut all: Vec<(Gd<T>, u16)> = Vec::new();
    for (number, biome) in biomes.iter().enumerate().filter_map(|(number, it)| Some((number, it.as_ref()?))) {
        for item in list(&biome.bind()).iter_shared().flatten() {
            match all.iter_mut().find(|(known, _)| *known == item) {
                Some((_, bits)) => *bits |= 1 << number,
                None => all.push((item, 1 << number)),
            }
        }
    }
    all
}

impl Covering {
    /// Has it read again, since a biome's own arrays may have changed unheard.
    pub fn suspect(&mut self) {
        self.source = None;
    }

    /// What is invalid is reported once, and changes nothing. Returns whether the core's cover is a new one.
    pub fn refresh(&mut self, biomes: &Slots<LoamBiome>, layers: &Slots<LoamGroundLayer>) -> bool {
        let source = Some((EDITS.load(Ordering::Relaxed), [biomes.hash_u32(), layers.hash_u32()]));
        if std::mem::replace(&mut self.source, source) == source {
            return false;
        }
        let result = self.read(biomes, layers);
        let cover = self.error_latch.or_report("LoamTerrain3D", result).filter(|cover| *cover != *self.cover);
        cover.map(|cover| self.cover = cover.into()).is_some()
    }

    fn read(&mut self, slots: &Slots<LoamBiome>, layers: &Slots<LoamGroundLayer>) -> Result<Cover, String> {
        let mut biomes = vec![None; Biome::ALL.len()];
        for slot in slots.iter_shared() {
            match slot.as_ref().and_then(|biome| biome.bind().replaced()) {
                Some(number) => biomes[number] = slot,
                None => biomes.push(slot),
            }
        }
        if biomes.len() > MAX_BIOMES {
            return Err(format!(
                "{} biomes are added, and the limit is {MAX_ADDED_BIOMES}",
                biomes.len() - Biome::ALL.len()
            ));
        }
        let (local, mut layers) =
            (listed(&biomes, |it| &it.layers), layers.iter_shared().collect::<Vec<_>>());
        let others: Vec<_> =
            local.iter().map(|it| Some(it.0.clone())).filter(|it| !layers.contains(it)).collect();
        layers.extend(others);
        if layers.len() > MAX_LAYERS {
            return Err(format!("there are {} ground layers, and the limit is {MAX_LAYERS}", layers.len()));
        }
        let nowhere = Habitat { coverage: 0.0, ..Habitat::default() };
        let read_biome = |(number, slot): (usize, &Option<Gd<LoamBiome>>)| match slot {
            Some(biome) => biome.bind().to_core().map_err(|error| format!("in biome {number}, {error}")),
            None => Ok((nowhere, BiomePreset::ALL[number.min(4)].growth)),
        };
        let read_layer = |(number, slot): (usize, &Option<Gd<LoamGroundLayer>>)| {
            let Some(layer) = slot else { return Ok(LayerRule { habitat: nowhere, ..LayerRule::default() }) };
            let bits = local.iter().find(|it| it.0 == *layer).map_or(u16::MAX, |it| it.1);
            layer.bind().to_core(bits).map_err(|error| format!("in ground layer {number}, {error}"))
        };
        let (mut habitats, growth): (Vec<_>, Vec<_>) =
            biomes.iter().enumerate().map(read_biome).collect::<Result<_, _>>()?;
        let rules = layers.iter().enumerate().map(read_layer).collect::<Result<_, _>>()?;
        (self.biomes, self.layers) = (biomes, layers);
        Ok(Cover::new(habitats.split_off(Biome::ALL.len()), &growth, rules))
    }

    pub fn biome_count(&self) -> usize {
        self.biomes.len().max(Biome::ALL.len())
    }

    pub fn palette(&self, is_toon: bool) -> Palette {
        let colours = |number: usize| match self.biomes.get(number).and_then(Option::as_ref) {
            Some(biome) => biome.bind().colours().map(|it| to_linear(it).to_engine()),
            None => BiomePreset::ALL[number.min(4)].colours.map(Vector3::from_array),
        };
        Palette { is_toon, colours: (0..self.biome_count()).flat_map(colours).collect() }
    }

    /// `layer_looks` in `layers.gdshaderinc`.
    pub fn layer_looks(&self) -> Vec<Vector4> {
        let look = |number| {
            self.layers
                .get(number)
                .and_then(Option::as_ref)
                .map_or([Vector4::ONE; 2], |it: &Gd<LoamGroundLayer>| it.bind().look())
        };
        (0..MAX_LAYERS).flat_map(look).collect()
    }

    /// The rules that the biomes list, each with a bit for each biome that does.
    pub fn scatter_rules(&self) -> Vec<(Gd<LoamScatterRule>, u16)> {
        listed(&self.biomes, |it| &it.scatter)
    }
}
