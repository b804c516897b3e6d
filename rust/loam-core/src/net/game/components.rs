//! From a world file's components to the simulation's.

use std::sync::Arc;

use super::GameHost;
use super::spawning::Resolve;
use super::spec::{BrainSpec, CharacterSpec, Component, DOOR_SENSOR, HealthSpec, NodeSpec, TreeNode};
use super::state::GameState;
use crate::collision::Capsule;
use crate::gameplay::ai::tree::{TreeComponent, TreeLayout};
use crate::gameplay::ai::{BrainComponent, Weapon};
use crate::gameplay::character::{CharacterBody, Control};
use crate::gameplay::combat::{Explosive, Health};
use crate::gameplay::inventory::Bag;
use crate::net::Id;
use crate::net::shared_world::BLOCKS_PLAYERS;
use crate::sim::Command;

fn configure_character(character: &mut CharacterBody, it: &CharacterSpec, node: &NodeSpec) {
    let (body, [layer, mask]) =
        (&mut character.actor.params.body, node.body.as_ref().map_or([1; 2], |it| [it.layer, it.mask]));
    (body.shape, body.floating, body.mask) =
        (Capsule { radius: it.radius, height: it.height }.into(), it.floating, mask);
    (body.max_step_height, body.floor_max_angle, body.jump_height) =
        (it.max_step_height, it.floor_max_angle, it.jump_height);
    (character.to_feet, character.layer, character.face_travel) =
        (it.to_feet, layer & !BLOCKS_PLAYERS, it.face_travel);
    (character.mass, character.push_force, character.actor.profile) = (it.mass, it.push_force, it.profile);
    character.tuning = it.steering.map(|mut it| (it.repair(), it).1);
}

fn configure_health(health: &mut Health, it: &HealthSpec) {
    health.set_max(it.max);
    it.points.inspect(|&points| health.set_points(points));
    (health.armor, health.resistances) = (it.armor, it.resistances.clone());
    (health.is_invulnerable, health.invulnerability_seconds) =
        (it.is_invulnerable, it.invulnerability_seconds);
}

fn resolved(weapon: Weapon, resolve: Resolve) -> Weapon {
    Weapon { projectiles: weapon.projectiles.and_then(|it| resolve(it as usize)), ..weapon }
}

fn configure_brain(brain: &mut BrainComponent, it: &BrainSpec, resolve: Resolve) {
    brain.configure(it.settings);
    (brain.style, brain.weapon) = (it.style, resolved(it.weapon, resolve));
    (brain.target, brain.group, brain.mask) = (it.target.and_then(resolve), it.group.clone(), it.mask);
    (brain.controls_body, brain.follows_threat) = (it.controls_body, it.follows_threat);
    (brain.hearing, brain.alert_radius) = (it.hearing, it.alert_radius);
}

/// Its nodes go by their indices, since no entity stands for them.
fn configure_tree(tree: &mut TreeComponent, nodes: &[TreeNode], resolve: Resolve) {
    let mut layout = TreeLayout::default();
    for (index, node) in nodes.iter().enumerate() {
        let parent = (index > 0).then_some(node.parent);
        match node.leaf.clone() {
            Some(mut leaf) => {
                leaf.weapon_mut().into_iter().for_each(|it| *it = resolved(*it, resolve));
                layout.leaf(u64::MAX - index as u64, leaf, parent)
            }
            None => layout.branch(u64::MAX - index as u64, node.kind, parent),
        };
        layout.set_weight(index, node.weight);
        tree.blackboard.rules.extend(node.rule.clone().map(|it| (index, it)));
    }
    tree.set_layout(layout);
}

impl GameHost {
    /// Once all the nodes that it may refer to are there.
    pub(super) fn add_components(&mut self, id: Id, resolve: Resolve) {
        let spec = self.state.nodes[&id].spec.clone();
        for component in &spec.components {
            match component {
                Component::Rigid(it) if self.state.objects.contains(id) => {
                    self.rigid_bodies.add(id, it, &self.state.world.sim)
                }
                _ => self.state.add_component(id, &spec, component, resolve),
            }
        }
    }
}

impl GameState {
    fn add_component(&mut self, id: Id, spec: &NodeSpec, component: &Component, resolve: Resolve) {
        let (parent, is_player, land) = (self.parent(id), self.is_player(id), self.world.landscape.clone());
        let sim = &mut self.world.sim;
        match component {
            Component::Character(it) => {
                let character = sim.entities.characters.get_or_default(id);
                configure_character(character, it, spec);
                if is_player {
                    (character.control, character.tuning) = (Control::Shown, None);
                }
            }
            Component::Health(it) => {
                configure_health(sim.entities.healths.get_or_default(id), it);
                sim.entities.health_links.attach(id, parent);
                parent.inspect(|&body| sim.join_sheet_and_health(body));
            }
            Component::Team(team) => {
                sim.entities.teams.insert(id, *team);
                sim.entities.team_links.attach(id, parent);
            }
            Component::Sheet(it) => {
                // Both were checked with the world file.
                _ = sim.configure_sheet(id, it.rules.clone(), &it.bases);
                it.effects.iter().for_each(|effect| _ = sim.apply_effect(id, Arc::new(effect.clone()), None));
                sim.entities.sheet_links.attach(id, parent);
                sim.link_sheet(id, it.equipment.and_then(resolve), it.wearer.clone());
                parent.inspect(|&body| sim.join_sheet_and_health(body));
            }
            Component::Bag(it) => {
                let mut bag = Bag { inventory: it.contents.clone(), rules: it.rules.clone() };
                for drop in it.loot.iter().flat_map(|it| it.roll(sim.draw_seed())).flatten() {
                    bag.inventory.add_with(&bag.rules, &drop.item, drop.count.into(), &drop.data);
                }
                sim.entities.bags.insert(id, bag);
                sim.attach_bag(id, parent);
                sim.report_bag(id);
            }
            Component::Brain(it) => {
                configure_brain(sim.entities.brains.get_or_default(id), it, resolve);
                sim.entities.brain_links.attach(id, parent);
                sim.set_brain_enabled(id, true);
            }
            Component::Tree { nodes, blackboard } => {
                let tree = sim.entities.trees.get_or_default(id);
                configure_tree(tree, nodes, resolve);
                for (key, value) in blackboard {
                    let entity = value["node"].as_u64().and_then(|it| resolve(it as usize));
                    tree.blackboard.set_or_refer(key, value, entity);
                }
                sim.set_tree_enabled(id, true);
            }
            Component::Routine { stops, pace, talk_distance, home } => {
                let routine = sim.entities.routines.get_or_default(id);
                routine.set_stops(stops.clone());
                routine.set_pace(*pace);
                routine.set_land(land.as_ref());
                (routine.talk_distance, routine.home) = (*talk_distance, *home);
                sim.set_routine_enabled(id, true);
            }
            &Component::Launcher { mask, ballistics } => {
                let launcher = sim.entities.projectiles.get_or_default(id);
                (launcher.mask, launcher.ballistics) = (mask, ballistics);
            }
            &Component::Explosive { blast, damage, damage_type, mask, shield_mask } => {
                sim.entities.explosives.insert(
                    id,
                    Explosive { blast, damage, damage_type, mask, shield_mask, ..Explosive::default() },
                );
            }
            &Component::Hitbox { multiplier, impact, damage_type } => {
                let hitbox = sim.entities.hitboxes.get_or_default(id);
                (hitbox.multiplier, hitbox.impact, hitbox.damage_type) = (multiplier, impact, damage_type);
            }
            Component::Door(it) => {
                sim.entities.doors.get_or_default(id);
                sim.execute(Command::SetDoor { door: id, is_open: it.is_open });
                self.refresh_door_link(id);
            }
            Component::Trigger { group } => {
                sim.entities.triggers.get_or_default(id).group.clone_from(group);
                (spec.name == DOOR_SENSOR).then(|| self.ticking.insert(id, ()));
            }
            Component::Plate { pressed, released } => {
                sim.entities.triggers.get_or_default(id);
                let doors = |all: &Vec<(usize, bool)>| {
                    all.iter().filter_map(|it| Some((resolve(it.0)?, it.1))).collect()
                };
                self.plates.insert(id, [released, pressed].map(doors));
            }
            &Component::Laser { damage, damage_type, .. } => {
                let trigger = sim.entities.triggers.get_or_default(id);
                (trigger.damage, trigger.damage_type) = (damage, damage_type);
                self.ticking.insert(id, ());
            }
            Component::Pickup { contents, group, .. } => {
                sim.entities.pickups.insert(id, contents.clone());
                let trigger = sim.entities.triggers.get_or_default(id);
                (trigger.group, trigger.only_senses) = (Some(group.clone()), true);
            }
            Component::Rigid(_) | Component::Dialogue { .. } => {}
        }
    }
}
