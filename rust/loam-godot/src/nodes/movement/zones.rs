//! Shows the scene's ladders, gravity areas, path areas and links to the simulation, for as long as anything walks.

use glam::Vec3Swizzles;
use godot::classes::Area3D;
use godot::classes::area_3d::SpaceOverride;
use godot::prelude::*;
use loam_core::base::{EntityId, SpaceId, Store};
use loam_core::collision::Shape;
use loam_core::gameplay::zones::{Effect, Gravity, Pull, Zone};

use super::{LoamLadder3D, links};
use crate::nodes::navigation::{LoamPathArea3D, LoamPathLink3D, doors};
use crate::support::convert::{ToCore, node_of};
use crate::support::scene::{forget_area, shapes_of_area};
use crate::support::{Arrivals, NodeList, ptrcall, runtime};

/// Any area may be given a gravity at any time, with no signal.
struct WatchedAreas {
    arrivals: Arrivals<Area3D>,
    areas: Store<()>,
}

impl Drop for WatchedAreas {
    fn drop(&mut self) {
        self.areas.ids().for_each(forget_area);
    }
}

fn zone_of(entity: EntityId, effect: Effect) -> Option<(SpaceId, Zone)> {
    let area = shapes_of_area(entity).filter(|_| ptrcall::can_process(entity))?;
    let shape = Shape::sharing(area.shapes.iter().map(|(place, solid)| (area.transform * *place, solid)));
    Some((area.space, Zone { owner: entity, shape: shape.into(), mask: area.mask, effect }))
}

fn gravity_of(area: &Gd<Area3D>) -> Option<Effect> {
    let (mode, strength) = (area.get_gravity_space_override_mode(), area.get_gravity());
    let direction = area.get_gravity_direction();
    let pull = if area.is_gravity_a_point() {
        let centre = area.to_global(area.get_gravity_point_center()).to_core();
        Pull::Point { centre, strength, unit_distance: area.get_gravity_point_unit_distance() }
    } else {
        Pull::Uniform(direction.to_core() * strength)
    };
    (direction * strength).length().is_finite().then_some(Effect::Gravity(Gravity {
        pull,
        priority: area.get_priority(),
        replaces: [SpaceOverride::REPLACE, SpaceOverride::REPLACE_COMBINE].contains(&mode),
        is_last: [SpaceOverride::REPLACE, SpaceOverride::COMBINE_REPLACE].contains(&mode),
    }))
}

pub fn publish(tree: &Gd<SceneTree>) {
    let has_walkers = links::has_characters()
        || runtime::simulation(|sim| sim.entities.crowds.values().any(|it| it.space().is_some()));
    let new = || WatchedAreas { arrivals: Arrivals::watch(tree), areas: Store::default() };
    let Some(mut watched) = has_walkers.then(|| runtime::take::<Option<WatchedAreas>>().unwrap_or_else(new))
    else {
        return drop(runtime::take::<Option<WatchedAreas>>());
    };
    watched.arrivals.take().for_each(|area| *watched.areas.get_or_default(area.instance_id().to_core()));
    let (mut zones, mut gone) = (Vec::new(), Vec::new());
    for entity in watched.areas.ids() {
        match ptrcall::overrides_gravity(entity) {
            Some(true) => zones.extend(node_of(entity).and_then(|area| zone_of(entity, gravity_of(&area)?))),
            Some(false) => {}
            None => gone.push(entity),
        }
    }
    for entity in gone {
        watched.areas.remove(entity);
        forget_area(entity);
    }
    runtime::replace(Some(watched));
    zones.extend(NodeList::<LoamLadder3D>::all().filter_map(|ladder| {
        let facing = (-ladder.get_global_basis().col_c()).to_core().xz().try_normalize()?;
        zone_of(ladder.instance_id().to_core(), Effect::Ladder(facing))
    }));
    zones.extend(
        NodeList::<LoamPathArea3D>::all()
            .filter_map(|area| zone_of(area.instance_id().to_core(), Effect::PathCost(area.bind().cost))),
    );
    let mut links = doors::links();
    links.extend(NodeList::<LoamPathLink3D>::all().filter_map(|link| link.bind().to_core()));
    runtime::simulation(|sim| {
        for (id, space) in sim.spaces.iter_mut() {
            space.zones.set(zones.extract_if(.., |(home, _)| *home == id).map(|(_, zone)| zone).collect());
            space.zones.links = links.iter().filter(|it| it.0 == id).map(|it| it.1).collect();
        }
    });
}
