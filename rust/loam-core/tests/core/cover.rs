//! Added biomes and ground layers: where their rules put them, and what painting does.

use glam::{IVec2, Vec3};
use loam_core::terrain::{
    Brush, ChunkKey, Cover, EditSet, Grid, Habitat, Landscape, LayerRule, Source, Stroke,
};

use crate::support::landscape;

fn covered(habitats: Vec<Habitat>, layers: Vec<LayerRule>) -> Landscape {
    Landscape { cover: Cover::new(habitats, &[], layers).into(), ..landscape(2) }
}

fn places() -> impl Iterator<Item = (f64, f64)> {
    (0..3600).map(|i| (f64::from(i % 60 * 37), f64::from(i / 60 * 41)))
}

#[test]
fn an_added_biome_takes_about_its_coverage_of_the_ground_that_suits_it_and_moves_no_height() {
    for coverage in [0.0, 0.1, 0.3, 0.5, 0.8, 1.0] {
        let land = covered(vec![Habitat { coverage, ..Habitat::default() }], Vec::new());
        let climates: Vec<_> = places().map(|(x, z)| land.climate_at(x, z).unwrap()).collect();
        let share = climates.iter().filter(|it| it.main_biome() == 5).count() as f32 / 3600.0;
        assert!((share - coverage).abs() < 0.07, "{share} for {coverage}");
        assert!(
            climates.iter().all(|it| (it.shares.iter().chain(&it.added).sum::<f32>() - 1.0).abs() < 1e-4)
        );
    }
    let land = covered(vec![Habitat { min_height: 70.0, ..Habitat::default() }], Vec::new());
    for (x, z) in places() {
        let height = land.height_at(x, z).unwrap();
        assert!(
            (height - 70.0).abs() < 5.0
                || (land.climate_at(x, z).unwrap().main_biome() == 5) == (height > 70.0)
        );
    }
    let grid = Grid::square(IVec2::ZERO, 64, 3);
    assert_eq!(land.sample(grid), landscape(2).sample(grid));
}

#[test]
fn a_later_layer_covers_an_earlier_one_and_the_query_agrees_with_the_mesh() {
    let (steep, in_forest) = (
        LayerRule { min_slope: 0.5, ..LayerRule::default() },
        LayerRule { biomes: 0b10, ..LayerRule::default() },
    );
    let land = covered(Vec::new(), vec![in_forest, steep]);
    let mut seen = [0; 3];
    for (x, z) in places() {
        let (layer, slope) = (land.layer_at(x, z).unwrap(), land.normal_at(x, z).unwrap().y.acos());
        let is_forest = land.climate_at(x, z).unwrap().shares[1];
        assert!(slope < 0.7 || layer == Some(1));
        assert!(slope > 0.3 || (0.45..0.55).contains(&is_forest) || layer == (is_forest > 0.5).then_some(0));
        seen[layer.unwrap_or(2)] += 1;
    }
    assert!(seen.iter().all(|&count| count > 50), "{seen:?}");
    for key in (0..20).map(|x| ChunkKey { level: 0, x, z: 3 }) {
        let chunk = land.build(key);
        assert_eq!(chunk.weights.len(), chunk.ground.positions.len());
        for (at, weights) in chunk.ground.uvs.iter().zip(&chunk.weights).step_by(7) {
            let main = weights.layers.iter().position(|&it| it > 140);
            assert!(main.is_none() || main == land.layer_at(at.x.into(), at.y.into()).unwrap());
        }
    }
}

#[test]
fn paint_lies_over_the_rules_and_can_be_erased() {
    let nowhere =
        LayerRule { habitat: Habitat { coverage: 0.0, ..Habitat::default() }, ..LayerRule::default() };
    let mut land =
        covered(vec![nowhere.habitat; 8], [vec![LayerRule::default()], vec![nowhere; 15]].concat());
    let natural = land.climate_at(0.0, 0.0).unwrap().main_biome();
    for (layer, biome) in [(Some(15), Some(12)), (Some(3), Some(1)), (None, None)] {
        for brush in [Brush::Layer(layer), Brush::Biome(biome)] {
            land.played = land.edited(EditSet::Played, Stroke::dab(brush, Vec3::ZERO, 6.0, 1.0)).unwrap();
        }
        assert_eq!([0.0, 7.0].map(|x| land.layer_at(x, 0.0).unwrap()), [layer.or(Some(0)), Some(0)]);
        assert_eq!(land.climate_at(0.0, 0.0).unwrap().main_biome(), biome.unwrap_or(natural));
    }
}
