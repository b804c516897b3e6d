//! The rules of `loam-server`.

use glam::Vec3;

use super::{Game, GameCommand, GameEvent, GameState};
use crate::gameplay::combat::Health;
use crate::gameplay::props::Pickup;
use crate::sim::{Command, Event};

const RESPAWN: &str = "respawn";
const RESPAWN_SECONDS: f64 = 5.0;

/// From a villager to what it makes.
const BESIDE: Vec3 = Vec3::new(0.9, 0.0, 0.0);

/// A villager's yield is laid beside it, a player who dies starts again at the spawn, and any request of the game's own is
/// refused. Another game can pass it the events that it leaves alone.
pub struct StandardGame;

impl StandardGame {
    fn commands(event: &GameEvent, state: &GameState) -> Option<Vec<GameCommand>> {
        Some(match event {
            GameEvent::Simulation(Event::Yielded { routine, item }) => vec![GameCommand::Drop {
                contents: Pickup { item: item.clone(), count: 1, ..Pickup::default() },
                at: state.position(*routine)? + BESIDE,
                auto_collect: true,
            }],
            &GameEvent::Simulation(Event::Died { health }) if state.is_player(state.parent(health)?) => {
                vec![GameCommand::StartTimer { node: health, name: RESPAWN.into(), seconds: RESPAWN_SECONDS }]
            }
            GameEvent::Timer { node, name } if name == RESPAWN => vec![
                Command::Revive { health: *node, points: Health::LIMIT }.into(),
                GameCommand::Teleport { node: state.parent(*node)?, to: state.spawn() },
            ],
            GameEvent::Requested(request) => {
                vec![GameCommand::Notify {
                    player: request.player,
                    text: "This server has no such action.".into(),
                }]
            }
            _ => return None,
        })
    }
}

impl Game for StandardGame {
    fn handle(&mut self, event: &GameEvent, state: &GameState) -> Vec<GameCommand> {
        Self::commands(event, state).unwrap_or_default()
    }
}
