use loam_server::loam_core::sim::Event;
use loam_server::{Game, GameCommand, GameEvent, GameState, StandardGame};

struct Bounty;

impl Game for Bounty {
    fn handle(&mut self, event: &GameEvent, state: &GameState) -> Vec<GameCommand> {
        let mut commands = StandardGame.handle(event, state);
        if let GameEvent::Simulation(Event::Died { health }) = *event
            && let Some(wolf) = state.parent(health).filter(|&it| state.is_in_group(it, "wolves"))
        {
            let bags = state.players().filter_map(|player| state.bag_of(player));
            commands.extend(bags.map(|bag| GameCommand::Give { bag, item: "coin".into(), count: 5 }));
            commands.push(GameCommand::Remove { node: wolf });
        }
        commands
    }
}

fn main() -> std::process::ExitCode {
    loam_server::run(Bounty)
}
