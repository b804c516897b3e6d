//! Carries out the rules' commands.

use std::f32::consts::TAU;

use glam::{Affine3A, Vec3, Vec3Swizzles};

use super::values::to_argument;
use super::{FIRST_NODE, GameCommand, GameHost};
use crate::base::curves::heading;
use crate::base::require;
use crate::clock::Cooldown;
use crate::gameplay::combat::Shot;
use crate::gameplay::inventory::LootTable;
use crate::gameplay::props::Pickup;
use crate::movement::PRECISE_RANGE;
use crate::net::{Happening, Id, Report};
use crate::sim::{Command, Override, Scene};

/// Between the pickups of one roll of loot, in metres.
const SPREAD: f32 = 0.4;

/// A node has room for this many values of the rules'.
const MAX_VALUES: usize = 1024;

fn check_place(point: Vec3) -> Result<Vec3, String> {
    (point.length() < 2.0 * PRECISE_RANGE)
        .then_some(point)
        .ok_or_else(|| format!("{point} is outside the world"))
}

fn lacks(node: Id, what: &str) -> String {
    format!("a command needs the node {node} to be {what}")
}

impl GameHost {
    /// The error is for the log.
    pub(super) fn carry_out(&mut self, command: GameCommand) -> Result<(), String> {
        let sim = &mut self.state.world.sim;
        match command {
            GameCommand::Simulation(Command::SetDoor { door, .. }) if !sim.entities.doors.contains(door) => {
                return Err(lacks(door, "a door"));
            }
            GameCommand::Simulation(command) => self.execute(command),
            GameCommand::Give { bag, item, count } => {
                let add = self.edit_bag(bag, |it| {
                    it.rules.admits(&item).then(|| it.inventory.add(&it.rules, &item, count))
                });
                let added = add
                    .ok_or_else(|| lacks(bag, "a bag"))?
                    .ok_or_else(|| format!("the catalog has no item '{item}'"))?;
                if added < count {
                    let contents = Pickup { item, count: count - added, ..Pickup::default() };
                    self.drop_pickup(
                        contents,
                        self.state.position(bag).unwrap_or(self.state.spawn()),
                        false,
                    )?;
                }
            }
            GameCommand::Take { bag, item, count } => {
                let taken = self
                    .edit_bag(bag, |it| it.inventory.remove(&item, count))
                    .ok_or_else(|| lacks(bag, "a bag"))?;
                taken.map_err(|_| format!("the bag {bag} has fewer than {count} of '{item}'"))?
            }
            GameCommand::Drop { contents, at, auto_collect } => {
                self.drop_pickup(contents, check_place(at)?, auto_collect)?
            }
            GameCommand::DropLoot { table, at, auto_collect } => {
                self.drop_loot(&table, check_place(at)?, auto_collect)?
            }
            GameCommand::Spawn { path, at } => self.spawn_like(&path, at.map(check_place).transpose()?)?,
            GameCommand::Remove { node } => {
                let is_removable = node != FIRST_NODE && !self.state.is_player(node);
                is_removable
                    .then(|| self.remove(node))
                    .flatten()
                    .ok_or_else(|| lacks(node, "a body or a prop, and no player"))?
            }
            GameCommand::Teleport { node, to } => {
                self.teleport(node, check_place(to)?).ok_or_else(|| lacks(node, "a body"))?
            }
            GameCommand::Push { node, impulse } => {
                let point = self.state.position(node).filter(|_| impulse.is_finite());
                point
                    .and_then(|it| self.rigid_bodies.throw(node, it, |_| impulse))
                    .ok_or_else(|| lacks(node, "a rigid body"))?
            }
            GameCommand::Fire { launcher, shot, shooter, target } => {
                self.fire(launcher, shot, [shooter, target], None)?
            }
            GameCommand::ApplyEffect { sheet, effect, caster } => {
                require(sim.entities.sheets.contains(sheet), &lacks(sheet, "a sheet"))?;
                sim.apply_effect(sheet, effect.into(), caster)?;
            }
            GameCommand::SetStat { sheet, stat, value } => {
                let index = sim.entities.sheets.get(sheet).and_then(|it| it.rules().index_of(&stat));
                sim.store_stat(
                    sheet,
                    index.ok_or_else(|| lacks(sheet, &format!("a sheet with '{stat}'")))?,
                    value,
                );
            }
            GameCommand::SetFlag { name, value } => _ = sim.flags.insert(name, value),
            GameCommand::SetValue { node, name, value } => {
                let values = &mut self.state.nodes.get_mut(&node).ok_or_else(|| lacks(node, "there"))?.values;
                match values.iter().position(|it| it.0 == name) {
                    Some(index) => values[index].1 = value,
                    None if values.len() < MAX_VALUES => values.push((name, value)),
                    None => return Err(format!("the node {node} has its limit of {MAX_VALUES} values")),
                }
                self.state.note_change(node);
            }
            GameCommand::StartTimer { node, name, seconds } => {
                let timer = Cooldown::start(sim.clock.now(), sim.clock.real_seconds(seconds))
                    .map_err(|it| it.to_string())?;
                self.state.start_timer(node, timer.span()[1], name).ok_or_else(|| lacks(node, "there"))?
            }
            GameCommand::Intercept { node } => [Override::TakeDamage, Override::Heal]
                .into_iter()
                .for_each(|it| sim.graph.add_override(node, it)),
            GameCommand::Notify { player, text } => {
                self.output.reports.push((player, Report::Notice(text).encode()))
            }
            GameCommand::Send { player, name, arguments } => {
                let arguments = arguments.iter().map(to_argument).collect();
                self.output.reports.push((player, Report::Message { name, arguments }.encode()));
            }
        }
        Ok(())
    }

    fn drop_loot(&mut self, table: &LootTable, at: Vec3, auto_collect: bool) -> Result<(), String> {
        let drops = table
            .roll(self.state.world.sim.draw_seed())
            .map_err(|it| format!("a loot table cannot be rolled: {it}"))?;
        let count = drops.len() as f32;
        drops.into_iter().enumerate().try_for_each(|(index, it)| {
            let offset =
                (heading(TAU * index as f32 / count) * SPREAD * (count - 1.0).sqrt()).extend(0.0).xzy();
            let contents = Pickup { item: it.item, count: it.count.into(), healing: 0.0, data: it.data };
            self.drop_pickup(contents, at + offset, auto_collect)
        })
    }

    /// `to` is for the feet of a player, and the origin of anything else.
    fn teleport(&mut self, node: Id, to: Vec3) -> Option<()> {
        if self.state.is_player(node) {
            self.output.teleports.push((node, to));
        }
        let Some(old) = self.state.world.sim.graph.transform(node) else {
            return self.state.is_player(node).then_some(());
        };
        self.state.objects.get(node).filter(|it| it.body.is_some() || self.state.is_player(node))?;
        self.put(node, Affine3A { translation: to.into(), ..old });
        Some(())
    }

    /// With no speed.
    pub(super) fn put(&mut self, node: Id, transform: Affine3A) {
        self.state.world.sim.set_transform(node, transform);
        self.state.world.sim.entities.characters.get_mut(node).into_iter().for_each(|it| it.forget_motion());
        self.rigid_bodies.put(node, transform);
    }

    /// `shown_by` is the player whose client shows the shot already.
    pub(super) fn fire(
        &mut self,
        launcher: Id,
        shot: Shot,
        bodies: [Option<Id>; 2],
        shown_by: Option<Id>,
    ) -> Result<(), String> {
        let sim = &mut self.state.world.sim;
        require(sim.entities.projectiles.contains(launcher), &lacks(launcher, "a launcher"))?;
        let shot =
            Shot::new(shot.position, shot.velocity, shot.range, shot.damage).map_err(|it| it.to_string())?;
        sim.in_graph(|sim, graph| sim.fire(graph, launcher, shot, bodies)).map_err(|it| it.to_string())?;
        // It has been relayed here, with whom to leave out.
        sim.launches.as_mut().map(Vec::pop);
        let [shooter, target] = bodies;
        self.state.relay(
            shooter.unwrap_or(launcher),
            Happening::Launch { node: launcher, shot, shooter, target },
            shown_by,
        );
        Ok(())
    }
}
