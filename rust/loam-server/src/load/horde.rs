//! A world's land, with a game of enemies in place of its own.

use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};
use loam_core::gameplay::character::CharacterBody;
use loam_core::gameplay::combat::Team;
use loam_core::net::World;
use loam_core::net::game::{BodySpec, CharacterSpec, Component, GameSpec, HealthSpec, NodeSpec};
use loam_core::sim::BodyKind;

/// They are spread evenly within this many metres of the spawn, which is as far as a bot walks in a minute.
const RADIUS: f32 = 270.0;

fn add_character(nodes: &mut Vec<NodeSpec>, name: String, feet: Vec3, team: u16, max_health: f64) -> usize {
    let (parent, transform) = (nodes.len(), Some(Affine3A::from_translation(feet)));
    let child = |name: &str, component| NodeSpec {
        name: name.into(),
        parent,
        components: vec![component],
        ..NodeSpec::default()
    };
    let body = Some(BodySpec { kind: BodyKind::Character, layer: 1, mask: 1, solids: Vec::new() });
    let components = vec![Component::Character(CharacterSpec::of(&CharacterBody::default()).into())];
    nodes.push(NodeSpec { name, transform, body, components, ..NodeSpec::default() });
    nodes.push(child("Health", Component::Health(HealthSpec { max: max_health, ..HealthSpec::default() })));
    nodes.push(child("Team", Component::Team(Team(team))));
    parent
}

/// Each has a brain with the default settings, so it roams, and chases and strikes the players that it sees. Players have
/// the health to walk on.
pub fn populate(world: World, count: u32) -> World {
    let (spawn, mut nodes) = (world.spawn.unwrap_or_default(), vec![NodeSpec::default()]);
    for number in 0..count {
        let offset = Vec2::from_angle(number as f32 * 2.399_963)
            * RADIUS
            * ((number + 1) as f32 / count as f32).sqrt();
        // One that begins under the land is lifted out.
        let parent =
            add_character(&mut nodes, format!("Enemy{number}"), spawn + offset.extend(0.0).xzy(), 2, 100.0);
        let (transform, components) = (nodes[parent].transform, vec![Component::Brain(Box::default())]);
        nodes.push(NodeSpec { name: "Brain".into(), parent, transform, components, ..NodeSpec::default() });
    }
    let player = add_character(&mut nodes, "@player".into(), spawn, 1, 1.0e9);
    nodes[player].groups.push("player".into());
    World {
        game: (count > 0).then(|| GameSpec { nodes, player: Some(player), ..GameSpec::default() }),
        ..world
    }
}
