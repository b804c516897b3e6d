//! From a world file's descriptions to colliders. Each is checked on the way, since people may edit the file.

use std::fmt::Display;
use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::Rules;
use crate::base::limits::{OutOfRange, check};
use crate::collision::{CollisionWorld, ItemShapes, Role, Shape, SolidScatter};
use crate::geometry::Solid;
use crate::movement::PRECISE_RANGE;
use crate::net::world::{Land, Placed, Species, World, WorldError};
use crate::structures::{Level, MAX_STOREY, dungeon};
use crate::terrain::scatter::{MAX_RULES, Placement, Scatter};
use crate::terrain::{Cover, Generator, Lake, Landscape, MAX_ADDED_BIOMES, Pad, River, Road, Water};

/// No length or coordinate is more than this many metres.
const FAR: f32 = 1.0e6;

pub(in crate::net) fn blame<T>(item: impl Display, result: Result<T, impl Display>) -> Result<T, WorldError> {
    let reason = |error: &dyn Display| error.to_string().trim_end_matches('.').into();
    result.map_err(|error| WorldError::Item { item: item.to_string(), reason: reason(&error) })
}

/// Runs `read` on each item of a list. People count them from 1.
pub(super) fn each<'a, T, R, E: Display>(
    noun: &str,
    items: &'a [T],
    mut read: impl FnMut(&'a T) -> Result<R, E>,
) -> Result<Vec<R>, WorldError> {
    (1..).zip(items).map(|(number, item)| blame(format_args!("{noun} {number}"), read(item))).collect()
}

fn largest(points: &[Vec3]) -> f32 {
    points.iter().map(|point| point.abs().max_element()).fold(0.0, f32::max)
}

pub(in crate::net) fn check_transform(transform: &Affine3A) -> Result<(), OutOfRange> {
    check(&[("each number of a transform", largest(&transform.to_cols_array_2d().map(Vec3::from)), 0.0, FAR)])
}

pub(in crate::net) fn check_solid(solid: &Placed<Solid>) -> Result<(), OutOfRange> {
    let (least, most) = match &solid.shape {
        Solid::Box { half_extents } => (half_extents.min_element(), half_extents.max_element()),
        Solid::Ball { radius } => (*radius, *radius),
        Solid::Capsule { radius, height } | Solid::Cylinder { radius, height } => {
            (radius.min(*height), radius.max(*height))
        }
        Solid::Hull(points) | Solid::Triangles(points) => (0.0, largest(points)),
        Solid::HeightField { heights, .. } => (0.0, heights.iter().map(|it| it.abs()).fold(0.0, f32::max)),
        Solid::HalfSpace { normal } => (0.0, largest(&[*normal])),
    };
    check(&[("a shape's size", least, 0.0, FAR), ("a shape's size", most, 0.0, FAR)])?;
    check_transform(&solid.transform)
}

fn check_pad(pad: &Pad) -> Result<(), OutOfRange> {
    check(&[
        ("each coordinate of its centre", largest(&[pad.centre]), 0.0, FAR),
        ("its axis's length", pad.axis.length(), 0.99, 1.01),
        ("its size", pad.size.min_element(), 0.0, FAR),
        ("its size", pad.size.max_element(), 0.0, FAR),
        ("falloff", pad.falloff, 0.0, FAR),
    ])
}

pub(super) fn check_settings(world: &World, rules: &Rules) -> Result<(), WorldError> {
    blame("the world's \"player\"", rules.check())?;
    blame("the world's \"clock\"", world.clock.check())?;
    blame(
        "the world's \"spawn\"",
        check(&[("each coordinate", largest(world.spawn.as_slice()), 0.0, PRECISE_RANGE)]),
    )
}

pub(super) fn landscape(land: &Land, seed: i64) -> Result<Arc<Landscape>, WorldError> {
    let generator = blame("the terrain", Generator::new(seed, land.generator_version, land.settings))?;
    let heightmaps = each("heightmap", &land.heightmaps, |it| {
        check_pad(&it.area).and(check(&[("height", it.height, -FAR, FAR)])).map(|()| it.clone())
    })?;
    let authored = land.authored_edits.clone();
    let lakes = each("lake", &land.lakes, |it| {
        check_pad(&it.area)
            .and(check(&[("depth", it.depth, 0.0, Lake::MAX_DEPTH)]))
            .map(|()| Water::Lake(*it))
    })?;
    blame(
        "the terrain",
        check(&[("the number of habitats", land.habitats.len() as f32, 0.0, MAX_ADDED_BIOMES as f32)]),
    )?;
    let cover =
        Cover::new(each("habitat", &land.habitats, |it| it.check().map(|()| *it))?, &[], Vec::new()).into();
    let mut ground = Landscape {
        generator,
        heightmaps: heightmaps.into(),
        authored,
        waters: lakes.into(),
        cover,
        ..Landscape::default()
    };
    let rivers = each("river", &land.rivers, |line| {
        River::new(line.points.clone(), line.settings, &ground).map(Arc::new)
    })?;
    ground.waters = ground.waters.iter().cloned().chain(rivers.into_iter().map(Water::River)).collect();
    let roads = each("road", &land.roads, |line| {
        Road::new(line.points.clone(), line.settings, &ground).map(Arc::new)
    })?;
    let pads = each("pad", &land.pads, |pad| check_pad(pad).map(|()| *pad))?;
    let holes = each("hole", &land.holes, |hole| check_pad(&hole.0).map(|()| *hole))?;
    Ok(Arc::new(Landscape {
        roads: roads.into(),
        pads: pads.into(),
        holes: holes.into(),
        played: land.played_edits.clone(),
        ..ground
    }))
}

/// Places that are stretched alike share one shape.
fn add(
    (physics, layers): (&mut CollisionWorld, u32),
    solids: &[(Affine3A, &Solid)],
    places: &[Affine3A],
) -> Result<(), OutOfRange> {
    let mut last: Option<(Affine3A, Arc<Shape>)> = None;
    for place in places {
        check_transform(place)?;
        let stretch = Shape::stretch_of(*place);
        last.take_if(|(built, _)| !built.abs_diff_eq(stretch, 1e-4));
        let build = || Shape::new(solids.iter().map(|&(offset, solid)| (stretch * offset, solid)));
        let (_, shape) = last.get_or_insert_with(|| (stretch, Arc::new(build())));
        let id = physics.insert(shape.clone(), Role::Obstacle, 0);
        physics.place(&id, *place, layers);
    }
    Ok(())
}

pub(super) fn add_structures(
    physics: &mut CollisionWorld,
    world: &World,
    layers: u32,
) -> Result<(), WorldError> {
    let mut raise =
        |level: Level, place: Affine3A| add((physics, layers), &level.solids().collect::<Vec<_>>(), &[place]);
    let storey = |storey: i32| ("storey", storey as f32, 0.0, MAX_STOREY as f32);
    each("plan", &world.plans, |Placed { shape: plan, transform }| {
        let (level, _) = dungeon::draft(plan).map_err(|errors| errors[0].to_string())?;
        raise(level, *transform).map_err(|error| error.to_string())
    })?;
    each("wall", &world.walls, |Placed { shape: wall, transform }| {
        check(&[
            ("height", wall.height, 0.05, 100.0),
            ("thickness", wall.thickness, 0.01, 2.0),
            storey(wall.storey),
        ])?;
        raise(wall.build().0, *transform)
    })?;
    each("floor", &world.floors, |Placed { shape: floor, transform }| {
        check(&[("thickness", floor.thickness, 0.01, 100.0), storey(floor.storey)])?;
        raise(floor.build().0, *transform)
    })?;
    each("collider", &world.colliders, |baked| {
        baked.solids.iter().try_for_each(check_solid)?;
        let solids: Vec<_> = baked.solids.iter().map(|it| (it.transform, &it.shape)).collect();
        add((physics, layers), &solids, &baked.transforms)
    })
    .map(drop)
}

pub(super) fn add_scatter(
    physics: &mut CollisionWorld,
    land: &Land,
    landscape: &Arc<Landscape>,
    layers: u32,
) -> Result<(), WorldError> {
    let scatters = each("scatter", &land.scatter, |grove| {
        if grove.species.len() > MAX_RULES {
            return Err(format!("the limit is {MAX_RULES} species"));
        }
        let rules = each("species", &grove.species, |species| {
            species
                .bodies
                .iter()
                .flatten()
                .chain(&species.more_bodies)
                .try_for_each(check_solid)
                .and(species.rule.check())?;
            let placement = species
                .region
                .clone()
                .map(|region| Placement::new(region, species.rule.spacing).map(Arc::new));
            placement.transpose().map(|placement| (species.rule, placement))
        });
        let (rules, placements): (Vec<_>, _) = rules.map_err(|error| error.to_string())?.into_iter().unzip();
        let solids_of = |species: &Species| {
            species.bodies.each_ref().map(|first| {
                first.iter().chain(&species.more_bodies).map(|it| (it.transform, it.shape.clone())).collect()
            })
        };
        let solids = grove.species.iter().map(solids_of);
        let shapes = ItemShapes::new(rules.iter().zip(solids)).map_err(|error| error.to_string())?;
        let scatter = Scatter::new(landscape.clone(), &rules, Arc::new(grove.removed.clone()), 1.0)
            .with_placements(placements);
        Ok(SolidScatter { scatter: scatter.into(), shapes: shapes.into() })
    })?;
    // Clear of the ids that entities get.
    (1 << 62..)
        .zip(&scatters)
        .for_each(|(owner, scatter)| physics.set_scatter(owner, Some((scatter, layers))));
    Ok(())
}
