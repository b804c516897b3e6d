//! Loam's own models.

use glam::Vec3;
use loam_core::terrain::fish;
use loam_core::terrain::flora::{DETAILS, Model, VARIANTS};
use loam_core::terrain::scatter::Rule;

const TREES: [Model; 3] = [Model::Broadleaf, Model::Conifer, Model::Shrub];

#[test]
fn every_fork_keeps_murrays_law() {
    for (model, seed) in TREES.into_iter().flat_map(|model| (0..20).map(move |seed| (model, seed))) {
        let branches = model.species().unwrap().grow(seed);
        assert!((6..200).contains(&branches.len()));
        for (index, branch) in branches.iter().enumerate().filter(|(_, branch)| branch.end_radius > 0.0) {
            let children = branches.iter().filter(|child| child.parent == Some(index));
            let cubes: f32 = children
                .inspect(|child| assert_eq!(child.start, branch.end))
                .map(|child| child.radius.powi(3))
                .sum();
            assert!((cubes / branch.radius.powi(3) - 1.0).abs() < 1e-4);
        }
    }
}

#[test]
fn leaf_cards_have_the_proportions_of_their_texture() {
    for (model, aspect) in TREES.into_iter().zip([0.5, 1.0, 2.0]) {
        let leaves = model.build(0, 0, aspect).leaves;
        assert!(leaves.positions.len() > 100);
        for [a, b, c, _] in leaves.positions.as_chunks::<4>().0 {
            assert!((a.distance(*b) / b.distance(*c) - aspect).abs() < 1e-3);
        }
    }
}

#[test]
fn each_level_of_detail_is_cheaper_and_about_as_tall() {
    for (model, variant) in
        TREES.into_iter().flat_map(|model| (0..VARIANTS).map(move |variant| (model, variant)))
    {
        let details: [(usize, f32); DETAILS] = std::array::from_fn(|detail| {
            let parts = model.build(variant, detail, 1.0);
            let tops = parts
                .leaves
                .positions
                .iter()
                .zip(&parts.leaves.second_uvs)
                .map(|(point, offset)| point.y + offset.y);
            (parts.solid.triangle_count() + parts.leaves.triangle_count(), tops.fold(0.0, f32::max))
        });
        assert!(
            details.is_sorted_by(|a, b| a.0 > b.0) && details[DETAILS - 1].0 < 60,
            "{model:?} {details:?}"
        );
        assert!(
            details.iter().all(|(_, top)| (top / details[0].1 - 1.0).abs() < 0.3),
            "{model:?} {details:?}"
        );
    }
}

#[test]
fn wood_stone_and_fish_face_outward() {
    for mesh in
        Rule::presets().map(|rule| rule.model.build(0, 0, 1.0).solid).into_iter().chain([fish::mesh()])
    {
        for ([a, b, c], indices) in mesh.triangles().zip(mesh.indices.chunks(3)) {
            let normal: Vec3 = indices.iter().map(|&i| mesh.normals[i as usize]).sum();
            assert!((b - a).cross(c - a).dot(normal) <= 1e-7);
        }
    }
}
