use godot::classes::ProjectSettings;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use godot::register::info::PropertyHint;
use loam_core::gameplay::combat::Team;

use crate::support::convert::ToCore;
use crate::support::report::assign;
use crate::support::state::Stateful;
use crate::support::{Component, GodotScene, add_setting, parent_after, runtime};

const FRIENDLY_FIRE: &str = "loam/combat/friendly_fire";

pub fn register_setting() {
    add_setting(FRIENDLY_FIRE, &false.to_variant(), PropertyHint::NONE, "");
}

/// Before anything that deals damage, since a script may change the setting at any time.
pub fn read_setting() {
    let is_on = ProjectSettings::singleton().get_setting_with_override(FRIENDLY_FIRE).booleanize();
    runtime::simulation(|sim| sim.settings.friendly_fire = is_on);
}

/// Puts its parent, and everything below that, on a team.
///
/// AI attacks the members of other teams, and never its own. Members of one team do not hurt each other, unless the project
/// setting `loam/combat/friendly_fire` is on. The nearest team above a node counts.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct LoamTeam {
    /// The team's number, from 1. 0 is no team. A crowd's `team` uses the same numbers.
    #[export(range = (0.0, 16.0, 1.0, or_greater))]
    #[var(get, set)]
    team: PhantomVar<i64>,
    #[init(val = Component::new(&base, |it| &mut it.teams).starting_as(Team(1)))]
    component: Component<Team>,
    base: Base<Node>,
}

#[godot_api]
impl INode for LoamTeam {
    fn on_notification(&mut self, what: NodeNotification) {
        if let Some(body) = parent_after(what.into(), || self.base().get_parent()) {
            runtime::simulation(|sim| sim.entities.team_links.attach(self.component.entity(), body));
        }
    }
}

#[godot_api]
impl LoamTeam {
    /// Returns the team of any node, or 0 if it has none.
    #[func]
    fn team_of(node: Option<Gd<Node>>) -> i64 {
        team_of(node).0.into()
    }

    /// Returns true if two nodes are on the same team.
    #[func]
    fn are_friends(first: Option<Gd<Node>>, second: Option<Gd<Node>>) -> bool {
        team_of(first).is_friend_of(team_of(second))
    }

    /// Returns true if two nodes are on different teams. A node with no team is nobody's enemy.
    #[func]
    fn are_enemies(first: Option<Gd<Node>>, second: Option<Gd<Node>>) -> bool {
        team_of(first).is_enemy_of(team_of(second))
    }

    #[func]
    fn get_team(&self) -> i64 {
        self.component.with(|it| it.0.into())
    }

    #[func]
    fn set_team(&mut self, team: i64) {
        let mut number = self.get_team();
        assign("LoamTeam.team", &mut number, team, 0..=u16::MAX.into());
        self.component.with(|it| it.0 = number as u16);
    }
}

impl Stateful for LoamTeam {}

fn team_of(node: Option<Gd<Node>>) -> Team {
    node.map_or(Team::NONE, |it| {
        runtime::simulation(|sim| sim.team_of(&GodotScene, it.instance_id().to_core()))
    })
}
