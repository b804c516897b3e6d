use std::collections::HashMap;

use glam::{IVec3, Vec3};
use loam_core::geometry::Solid;
use loam_core::structures::dungeon::{self, Plan, STARTER_PLAN, generate};
use loam_core::structures::{Level, lay_out_light_map, project_uvs};
use proptest::prelude::*;
use serde_json::json;

use crate::support::{GRID_1000, MEAT_PLANT, Probe, seeded, try_build, world_of};
use crate::surfaces::{
    check_closed, check_drawn_is_solid, check_no_overlap, check_no_ray_escapes, holds, triangles,
};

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
/// the outside, and each border between solid and air is drawn once, facing the air. The faces that
/// are seen from inside meet corner to corner.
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

    let (mut drawn, mut inner) = (Vec::new(), Vec::new());
    for (corners @ [a, b, c], normal) in triangles(level) {
        let (side, behind) = (normal.as_ivec3(), normal.as_ivec3().max(IVec3::ZERO));
        let (low, high) = (halves(a.min(b).min(c)), halves(a.max(b).max(c)));
        // A point of each voxel's side that lies on no triangle's edge.
        let spot = |voxel: &IVec3| {
            ((voxel + behind).as_vec3() + Vec3::new(0.3271, 0.4142, 0.5772) * (1.0 - normal.abs())) / 2.0
        };
        let covered =
            voxels(low - behind, high - behind + side.abs()).filter(|voxel| holds(corners, spot(voxel), 0.0));
        drawn.extend(covered.map(|voxel| (voxel.to_array(), side.to_array())));
        if seen.contains(&(((a + b + c) / 3.0 + normal / 4.0) * 2.0).floor().as_ivec3()) {
            inner.push(corners);
        }
    }
    check_closed(&inner);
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
fn the_reference_plans_take_no_more_boxes_than_the_baseline_and_under_60_percent_of_its_triangles() {
    assert_eq!(try_build(MEAT_PLANT).unwrap().box_count(), 118);
    let large = try_build(GRID_1000).unwrap();
    assert!(large.box_count() <= 12_581, "{}", large.box_count());
    assert!(large.triangle_count() * 100 <= 60 * 12 * 12_581, "{}", large.triangle_count());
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
    let height = |from: Vec3, direction| world.probe(from, direction, 50.0, 1).unwrap().point.y;
    let tops = [(-0.25, -0.25), (2.0, 2.0), (4.25, 0.5), (4.25, 2.0), (8.25, 4.25)];
    assert_eq!(tops.map(|(x, z)| height(Vec3::new(x, 20.0, z), Vec3::NEG_Y)), [3.5, 3.5, 6.5, 6.5, 6.5]);
    assert_eq!(height(Vec3::new(4.25, 1.0, 2.0), Vec3::Y), 2.0);
}

#[test]
fn each_side_of_a_shared_wall_has_its_own_rooms_material() {
    let level = try_build(
        r#"{"rooms": [{"x": [0, 4], "z": [0, 4], "wall_material": "a"}, {"x": [4.5, 8], "z": [0, 4], "height": 6, "wall_material": "b"}],
            "doorways": [{"x": [4, 4.5], "z": [1, 3]}]}"#,
    ).unwrap();
    let at = |x| {
        let shows = |(_, mesh): &(_, &loam_core::geometry::mesh::Mesh)| {
            mesh.triangles().any(|it| holds(it, Vec3::new(x, 1.1, 0.5), 0.0))
        };
        &level.materials[*level.sections[0].surfaces.iter().find(shows).unwrap().0 as usize]
    };
    assert_eq!([at(4.0), at(4.5)], ["a", "b"]);
}

#[test]
fn a_ramp_rises_the_way_that_it_says_and_is_drawn_where_it_is_solid() {
    for (rises, high) in [("+x", Vec3::X), ("-x", Vec3::NEG_X), ("+z", Vec3::Z), ("-z", Vec3::NEG_Z)] {
        let plan = json!({"rooms": [{"x": [-4, 4], "z": [-4, 4]}], "ramps": [{"x": [-2, 2], "z": [-2, 2], "to": 1, "rises": rises}]});
        let level = try_build(&plan.to_string()).unwrap();
        let world = world_of(&level);
        let hit = world.probe(high + Vec3::Y * 2.0, Vec3::NEG_Y, 5.0, 1).unwrap();
        assert!((hit.point.y - 0.75).abs() < 1e-3, "{rises}");
        let mesh = level.meshes().last().unwrap();
        for ([a, b, c], corner) in mesh.triangles().zip(mesh.indices.iter().step_by(3)) {
            let normal = (c - a).cross(b - a).normalize();
            assert!(normal.distance(mesh.normals[*corner as usize]) < 1e-4);
            let hit = world.probe((a + b + c) / 3.0 + normal * 0.1, -normal, 1.0, 1).unwrap();
            assert!((hit.distance - 0.1).abs() < 1e-3, "{rises}");
        }
    }
}

#[test]
fn a_doorway_that_opens_leads_outside() {
    let escapes = |text: &str| {
        world_of(&try_build(text).unwrap()).probe(Vec3::new(0.9, 1.0, -4.0), Vec3::Z, 99.0, 1).is_none()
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
    assert_eq!(world.probe(Vec3::new(2.0, 4.0, 2.0), Vec3::NEG_Y, 9.0, 1).unwrap().point.y, 3.0);
    assert_eq!(world.probe(Vec3::new(2.0, 1.0, 2.0), Vec3::Y, 9.0, 1).unwrap().point.y, 2.5);
}

#[test]
fn a_ramp_cuts_a_stairwell_to_the_room_above() {
    for upstairs in [3.0, 3.5, 6.0] {
        let rooms = json!([{"x": [0, 9], "z": [0, 4]}, {"x": [0, 9], "z": [0, 4], "floor": upstairs}]);
        assert!(
            try_build(&json!({"rooms": rooms}).to_string()).unwrap_err()[0].contains("room 2 has no doorway")
        );
        let ramps = json!([{"x": [1, 8], "z": [1, 3], "to": upstairs, "rises": "+x"}]);
        let level = try_build(&json!({"rooms": rooms, "ramps": ramps}).to_string()).unwrap();
        let floor_at = |x| {
            world_of(&level).probe(Vec3::new(x, upstairs + 1.0, 2.0), Vec3::NEG_Y, 9.0, 1).unwrap().point.y
        };
        assert!((floor_at(4.5) - upstairs / 2.0).abs() < 1e-3 && (floor_at(8.5) - upstairs).abs() < 1e-3);
        check_no_ray_escapes(&level, Vec3::new(2.0, upstairs - 0.6, 2.1));
        check_no_overlap(&level);
    }
}

#[test]
fn a_ramp_against_a_wall_draws_nothing_there_and_one_in_the_air_has_an_underside() {
    check_no_overlap(&try_build(MEAT_PLANT).unwrap());
    let triangles_of = |ramp| {
        let level = try_build(&json!({"rooms": [{"x": [0, 8], "z": [0, 2]}], "ramps": [ramp]}).to_string());
        level.unwrap().sections[0].surfaces[&3].triangle_count()
    };
    assert_eq!(triangles_of(json!({"x": [4, 8], "z": [0, 2], "to": 1, "rises": "+x"})), 2);
    assert_eq!(triangles_of(json!({"x": [4, 7], "z": [0, 1], "from": 1, "to": 2, "rises": "+x"})), 7);
}

#[test]
fn a_plan_of_several_sites_has_no_gap_and_no_overlap_at_their_borders() {
    for seed in 0..3 {
        let mut plan = generate(seed, 70, 0.5).unwrap();
        plan.doorways[0].opens = None;
        let rooms = plan.rooms.iter().map(|it| (it.x, it.z, it.height));
        let areas =
            rooms.chain(plan.doorways.iter().map(|it| (it.x, it.z, it.height))).map(|(x, z, height)| {
                let corner = |end: usize| halves(glam::dvec3(x[end], height * end as f64, z[end]).as_vec3());
                (corner(0), corner(1))
            });
        let level = dungeon::build(&plan).unwrap();
        assert!(plan.rooms.len() + plan.doorways.len() > 128 && level.sections.len() > 3);
        check_sealed(&level, &areas.collect::<Vec<_>>());
    }
}

#[test]
fn a_stair_has_level_steps_that_are_drawn_where_they_are_solid() {
    let rooms = json!([{"x": [0, 9], "z": [0, 4]}, {"x": [0, 9], "z": [0, 4], "floor": 4}]);
    let level = try_build(&json!({"rooms": rooms, "ramps": [{"x": [1, 7], "z": [1, 3], "to": 4, "rises": "+x", "steps": true}]}).to_string()).unwrap();
    let world = world_of(&level);
    for (step, x) in (0..20).flat_map(|step| [0.05, 0.25].map(|it| (step, 1.0 + step as f32 * 0.3 + it))) {
        let hit = world.probe(Vec3::new(x, 6.0, 2.0), Vec3::NEG_Y, 9.0, 1).unwrap();
        assert!((hit.point.y - 0.2 * (step + 1) as f32).abs() < 1e-3 && hit.normal.y > 0.999, "{x}");
    }
    for from in [Vec3::new(0.4, 2.1, 0.4), Vec3::new(8.3, 1.2, 3.6), Vec3::new(2.3, 5.0, 2.1)] {
        check_no_ray_escapes(&level, from);
        check_drawn_is_solid(&level, from);
    }
    check_no_overlap(&level);
}

#[test]
fn pillars_and_pits_are_sealed_and_a_deep_pit_opens_into_the_room_below() {
    let level = try_build(
        &json!({
            "rooms": [{"x": [0, 9], "z": [0, 9]}, {"x": [0, 4], "z": [0, 4], "floor": -4}],
            "ramps": [{"x": [0, 4], "z": [0, 1], "from": -4, "to": 0, "rises": "+x"}],
            "pillars": [{"x": [6, 7], "z": [1, 2]}, {"x": [6, 7], "z": [3, 4], "height": 1}],
            "pits": [{"x": [6, 9], "z": [6, 8], "depth": 2}, {"x": [1, 2], "z": [2, 3], "depth": 2}],
        })
        .to_string(),
    )
    .unwrap();
    let floor_at = |x, z| world_of(&level).probe(Vec3::new(x, 2.0, z), Vec3::NEG_Y, 9.0, 1).unwrap().point.y;
    assert_eq!([floor_at(6.5, 3.5), floor_at(8.7, 7.0), floor_at(1.5, 2.5)], [1.0, -2.0, -4.0]);
    assert_eq!(world_of(&level).probe(Vec3::new(5.0, 2.9, 1.5), Vec3::X, 9.0, 1).unwrap().point.x, 6.0);
    for from in [Vec3::new(8.6, -1.7, 7.1), Vec3::new(1.4, -0.7, 2.6), Vec3::new(5.1, 2.0, 2.4)] {
        check_no_ray_escapes(&level, from);
        check_drawn_is_solid(&level, from);
    }
    check_no_overlap(&level);
}

#[test]
fn a_room_without_a_roof_keeps_its_walls() {
    let world = world_of(&try_build(r#"{"rooms": [{"x": [0, 4], "z": [0, 4], "roof": false}]}"#).unwrap());
    let top = |x| world.probe(Vec3::new(x, 20.0, 2.0), Vec3::NEG_Y, 50.0, 1).unwrap().point.y;
    assert_eq!([top(2.0), top(4.25)], [0.0, 3.5]);
}

#[test]
fn a_draft_is_built_with_its_stray_room_and_names_it() {
    let plan = Plan::parse(&MEAT_PLANT.replacen("[-6,6]", "[60,66]", 1)).unwrap();
    let (level, strays) = dungeon::draft(&plan).unwrap();
    assert!(strays.len() == 1 && strays[0].to_string().contains("'intake'"));
    check_no_ray_escapes(&level, Vec3::new(63.0, 1.0, -12.0));
}

#[test]
fn no_two_faces_share_a_texel_of_the_light_map() {
    let mut meshes: Vec<_> = try_build(MEAT_PLANT).unwrap().meshes().map(project_uvs).collect();
    let side = lay_out_light_map(&mut meshes);
    let mut charts = Vec::new();
    for mesh in &meshes {
        assert!(mesh.second_uvs.iter().all(|uv| uv.min_element() > 0.0 && uv.max_element() < 1.0));
        for (corners, [a, b, c]) in mesh.indices.as_chunks::<3>().0.iter().zip(mesh.triangles()) {
            let chart = corners.map(|i| mesh.second_uvs[i as usize].extend(0.0) * side);
            assert!(
                (chart[0].distance(chart[1]) - a.distance(b)).abs()
                    + (chart[0].distance(chart[2]) - a.distance(c)).abs()
                    < 1e-3
            );
            charts.push(chart);
        }
    }
    for [a, b, c] in &charts {
        assert_eq!(charts.iter().filter(|chart| holds(**chart, (a + b + c) / 3.0, 0.0)).count(), 1);
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_generated_plan_is_connected_and_has_loops_only_when_asked(seed: i64, rooms in 1..120_i64, loops in 0.01..1.0_f32) {
        for loops in [0.0, loops] {
            let plan = generate(seed, rooms, loops).unwrap();
            let level = dungeon::build(&plan).unwrap();
            // A tree has a doorway for each room, counting the way in.
            prop_assert_eq!(plan.rooms.len() as i64, rooms);
            prop_assert_eq!(plan.doorways.len() > plan.rooms.len(), loops > 0.0 && rooms >= 4);
            prop_assert!(world_of(&level).probe(Vec3::new(0.0, 1.0, -6.0), Vec3::Z, 999.0, 1).is_none());
            prop_assert_eq!(Plan::parse(&plan.to_json()).unwrap(), plan);
        }
    }

    #[test]
    fn two_storeys_and_a_ramp_are_sealed_and_solid_as_drawn(
        [x, z] in [-4..3, -4..1], upstairs in 6..12, width in 1..4, rises in prop::sample::select(vec!["+x", "-x"]),
    ) {
        let upstairs = upstairs as f32 / 2.0;
        let level = try_build(&json!({
            "rooms": [{"x": [0, 9], "z": [0, 5]}, {"x": [x, x + 10], "z": [z, z + 6], "floor": upstairs}],
            "ramps": [{"x": [1, 8], "z": [1, 1 + width], "to": upstairs, "rises": rises}],
        }).to_string()).unwrap();
        for from in [Vec3::new(0.6, 2.1, 0.4), Vec3::new(x as f32 + 4.3, upstairs + 0.4, 1.6)] {
            check_no_ray_escapes(&level, from);
            check_drawn_is_solid(&level, from);
        }
        check_no_overlap(&level);
    }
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
