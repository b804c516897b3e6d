use std::collections::HashMap;

use glam::{IVec3, Vec3};
use loam_core::physics::Solid;
use loam_core::structures::dungeon::{Level, STARTER_PLAN};
use proptest::prelude::*;
use serde_json::json;

use crate::support::{GRID_1000, MEAT_PLANT, seeded, try_build, world_of};

fn halves(point: Vec3) -> IVec3 {
    (point * 2.0).round().as_ivec3()
}

fn voxels(low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
    (low.x..high.x).flat_map(move |x| {
        (low.y..high.y).flat_map(move |y| (low.z..high.z).map(move |z| IVec3::new(x, y, z)))
    })
}

/// How many boxes hold each half-metre voxel.
fn solid_voxels(level: &Level) -> HashMap<IVec3, u32> {
    let mut counts = HashMap::new();
    for (transform, solid) in level.solids() {
        if let Solid::Box { half_extents } = *solid {
            let centre = Vec3::from(transform.translation);
            for voxel in voxels(halves(centre - half_extents), halves(centre + half_extents)) {
                *counts.entry(voxel).or_default() += 1;
            }
        }
    }
    counts
}

/// Checks a level without ramps voxel by voxel: boxes never overlap, the air of `areas` never meets
/// the outside, and each border between solid and air is drawn once, facing the air.
fn check_sealed(level: &Level, areas: &[(IVec3, IVec3)]) {
    let solid = solid_voxels(level);
    assert!(solid.values().all(|&count| count == 1), "boxes overlap");
    let sides = [IVec3::X, IVec3::NEG_X, IVec3::Y, IVec3::NEG_Y, IVec3::Z, IVec3::NEG_Z];
    let planned =
        |voxel: IVec3| areas.iter().any(|(low, high)| voxel.cmpge(*low).all() && voxel.cmplt(*high).all());
    let mut open: Vec<IVec3> = level_air_seeds(&solid, areas);
    let mut seen: std::collections::HashSet<IVec3> = open.iter().copied().collect();
    while let Some(voxel) = open.pop() {
        assert!(planned(voxel), "air leaks out at {voxel}");
        open.extend(
            sides
                .map(|side| voxel + side)
                .into_iter()
                .filter(|next| !solid.contains_key(next) && seen.insert(*next)),
        );
    }

    let mut drawn = Vec::new();
    for mesh in level.meshes() {
        for (i, quad) in mesh.positions.chunks(4).enumerate() {
            let (normal, low, high) = (mesh.normals[4 * i].as_ivec3(), halves(quad[0]), halves(quad[2]));
            let behind = normal.max(IVec3::ZERO);
            drawn.extend(
                voxels(low - behind, high - behind + normal.abs())
                    .map(|voxel| (voxel.to_array(), normal.to_array())),
            );
        }
        for ([a, b, c], corner) in mesh.triangles().zip(mesh.indices.iter().step_by(3)) {
            assert!(
                (c - a).cross(b - a).dot(mesh.normals[*corner as usize]) > 0.0,
                "a triangle faces inward"
            );
        }
    }
    let borders = solid.keys().flat_map(|&voxel| sides.map(|side| (voxel, side)));
    let mut expected: Vec<_> = borders
        .filter(|(voxel, side)| !solid.contains_key(&(voxel + side)))
        .map(|(v, s)| (v.to_array(), s.to_array()))
        .collect();
    expected.sort_unstable();
    drawn.sort_unstable();
    assert!(drawn == expected, "what is drawn is not the surface of what is solid");
}

/// The free voxels along the floor of the first area, which nothing can take from it.
fn level_air_seeds(solid: &HashMap<IVec3, u32>, areas: &[(IVec3, IVec3)]) -> Vec<IVec3> {
    let (low, high) = areas[0];
    let seeds: Vec<IVec3> = voxels(low, high.with_y(low.y + 1)).collect();
    assert!(seeds.iter().all(|voxel| !solid.contains_key(voxel) && solid.contains_key(&(voxel - IVec3::Y))));
    seeds
}

#[test]
fn the_reference_plans_take_as_many_boxes_as_the_baseline() {
    assert_eq!(try_build(MEAT_PLANT).unwrap().box_count(), 118);
    assert_eq!(try_build(GRID_1000).unwrap().box_count(), 12_581);
}

#[test]
fn the_meat_plant_has_no_gap_and_no_overlap() {
    let mut plan: serde_json::Value = serde_json::from_str(MEAT_PLANT).unwrap();
    plan["ramps"] = json!([]);
    let areas = ["rooms", "doorways"].into_iter().flat_map(|key| plan[key].as_array().unwrap()).map(|area| {
        let number = |value: &serde_json::Value| value.as_f64().unwrap() as f32;
        let corner =
            |i: usize| Vec3::new(number(&area["x"][i]), number(&area["floor"]), number(&area["z"][i]));
        (halves(corner(0)), halves(corner(1) + Vec3::Y * number(&area["height"])))
    });
    check_sealed(&try_build(&plan.to_string()).unwrap(), &areas.collect::<Vec<_>>());
}

#[test]
fn walls_and_bands_are_as_tall_as_the_tallest_thing_that_they_touch() {
    let level = try_build(
        r#"{"rooms": [{"x": [0, 4], "z": [0, 4], "height": 3}, {"x": [4.5, 8], "z": [0, 4], "height": 6}],
            "doorways": [{"x": [4, 4.5], "z": [1, 3], "height": 2}]}"#,
    );
    let world = world_of(&level.unwrap());
    let height = |from: Vec3, direction| world.cast_ray(from, direction, 50.0, 1).unwrap().point.y;
    let tops = [(-0.25, -0.25), (2.0, 2.0), (4.25, 0.5), (4.25, 2.0), (8.25, 4.25)];
    assert_eq!(tops.map(|(x, z)| height(Vec3::new(x, 20.0, z), Vec3::NEG_Y)), [3.5, 3.5, 6.5, 6.5, 6.5]);
    assert_eq!(height(Vec3::new(4.25, 1.0, 2.0), Vec3::Y), 2.0);
}

#[test]
fn a_ramp_rises_the_way_that_it_says_and_is_drawn_where_it_is_solid() {
    for (rises, high) in [("+x", Vec3::X), ("-x", Vec3::NEG_X), ("+z", Vec3::Z), ("-z", Vec3::NEG_Z)] {
        let plan = json!({"rooms": [{"x": [-4, 4], "z": [-4, 4]}], "ramps": [{"x": [-2, 2], "z": [-2, 2], "to": 1, "rises": rises}]});
        let level = try_build(&plan.to_string()).unwrap();
        let world = world_of(&level);
        let hit = world.cast_ray(high + Vec3::Y * 2.0, Vec3::NEG_Y, 5.0, 1).unwrap();
        assert!((hit.point.y - 0.75).abs() < 1e-3, "{rises}");
        let mesh = level.meshes().last().unwrap();
        for ([a, b, c], corner) in mesh.triangles().zip(mesh.indices.iter().step_by(3)) {
            let normal = (c - a).cross(b - a).normalize();
            assert!(normal.distance(mesh.normals[*corner as usize]) < 1e-4);
            let hit = world.cast_ray((a + b + c) / 3.0 + normal * 0.1, -normal, 1.0, 1).unwrap();
            assert!((hit.distance - 0.1).abs() < 1e-3, "{rises}");
        }
    }
}

#[test]
fn a_doorway_that_opens_leads_outside() {
    let escapes = |text: &str| {
        world_of(&try_build(text).unwrap()).cast_ray(Vec3::new(0.9, 1.0, -4.0), Vec3::Z, 99.0, 1).is_none()
    };
    assert!(escapes(STARTER_PLAN));
    assert!(!escapes(&STARTER_PLAN.replace(r#", "opens": "+z""#, "")));
}

#[test]
fn a_storey_laid_right_on_another_has_a_floor() {
    let level = try_build(
        r#"{"rooms": [{"x": [0, 4], "z": [0, 4]}, {"x": [0, 4], "z": [0, 4], "floor": 3}, {"x": [4, 6], "z": [0, 4], "height": 6}]}"#,
    );
    let world = world_of(&level.unwrap());
    assert_eq!(world.cast_ray(Vec3::new(2.0, 4.0, 2.0), Vec3::NEG_Y, 9.0, 1).unwrap().point.y, 3.0);
    assert_eq!(world.cast_ray(Vec3::new(2.0, 1.0, 2.0), Vec3::Y, 9.0, 1).unwrap().point.y, 2.5);
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { max_global_rejects: 100_000, ..seeded(300) })]

    #[test]
    fn any_plan_that_builds_is_sealed(
        blocks in prop::collection::vec(([0..10, 0..8, 0..10], [1..9, 3..8, 1..9], 0..3_u8), 2..8), rooms in 1..7_usize,
    ) {
        let areas: Vec<_> = blocks.iter().map(|&(low, size, _)| (IVec3::from(low), IVec3::from(low) + IVec3::from(size))).collect();
        let mut items: Vec<_> = areas.iter().map(|(low, high)| {
            let (low, high) = (low.as_vec3() / 2.0, high.as_vec3() / 2.0);
            json!({"x": [low.x, high.x], "z": [low.z, high.z], "floor": low.y, "height": high.y - low.y})
        }).collect();
        let doorways = items.split_off(rooms.min(items.len()));
        for (room, block) in items.iter_mut().zip(&blocks) {
            room["wall_material"] = json!(block.2.to_string());
        }
        let level = try_build(&json!({"rooms": items, "doorways": doorways}).to_string());
        prop_assume!(level.is_ok());
        check_sealed(&level.unwrap(), &areas);
    }
}
