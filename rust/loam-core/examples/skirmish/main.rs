//! Plays a fight with no engine. It then restores a snapshot from the middle into a new simulation, and checks that the fight
//! ends on the same hash with 1, 2 and 8 threads.
//!
//! usage: cargo run -p loam-core --example skirmish [SEED]

mod fight;

use std::error::Error;

use loam_core::base::pool;
use loam_core::gameplay::ai::State;
use loam_core::sim::Event;

use self::fight::{Fight, TICK};

/// A fight that lasts this long is a draw.
const MAX_TICKS: usize = 7200;

fn describe(event: &Event) -> Option<String> {
    Some(match event {
        Event::Collected { collector, .. } => format!("{collector} takes the potion"),
        Event::DoorMoved { .. } => "the door opens".into(),
        Event::BrainStateChanged {
            brain,
            state: State::Chasing | State::Attacking,
            previous: State::Idle | State::Returning,
        } => format!("{brain} sees an enemy"),
        Event::ShotHit { hit, shooter: Some(shooter), .. } => {
            format!("an arrow from {shooter} hits {}", hit.entity)
        }
        Event::Died { health } => format!("{health} dies"),
        _ => return None,
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let seed = std::env::args()
        .nth(1)
        .map_or(Ok(1), |text| text.parse())
        .map_err(|error| format!("the seed must be a whole number: {error}"))?;
    let (mut fight, single) = (Fight::new(seed), pool::builder().num_threads(1).build()?);
    let mut ticks = 0;
    while fight.winner().is_none() && ticks < MAX_TICKS {
        ticks += 1;
        fight
            .tick(&single)
            .iter()
            .filter_map(describe)
            .for_each(|line| println!("{:5.1} s  {line}", ticks as f64 * TICK));
    }
    let hash = fight.sim.snapshot().hash();
    println!(
        "The winner is {}, after {ticks} ticks. The hash is {hash:016x}.",
        fight.winner().unwrap_or("nobody")
    );

    for threads in [1, 2, 8] {
        let (mut first, mut second, pool) =
            (Fight::new(seed), Fight::new(seed), pool::builder().num_threads(threads).build()?);
        (0..ticks / 2).for_each(|_| _ = first.tick(&pool));
        let saved = serde_json::to_vec(&first.sim.snapshot())?;
        second.sim.restore(&serde_json::from_slice(&saved)?)?;
        (ticks / 2..ticks).for_each(|_| _ = second.tick(&pool));
        let restored = second.sim.snapshot().hash();
        println!("Threads: {threads}. Saved at tick {} and restored, it ends on {restored:016x}.", ticks / 2);
        if restored != hash {
            return Err("the restored fight ended differently".into());
        }
    }
    Ok(())
}
