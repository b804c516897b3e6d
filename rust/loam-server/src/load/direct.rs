//! Players on a host in this process, as fast as it will go. A tick is timed from decoding their requests to encoding its messages.

use std::time::Instant;

use loam_core::net::{Host, Identity, Limits, Report, Request, TICK};
use loam_server::Fallible;

use crate::{Bot, Measurements, Options, load_world, percentile};

pub fn measure(options: &Options) -> Fallible<Measurements> {
    let limits = Limits { players: options.bots as usize, ..Limits::default() };
    let (mut host, pool) = (
        Host::new(&load_world(options)?, limits, Box::new(loam_server::StandardGame))?,
        loam_core::base::pool::builder().build()?,
    );
    let join = |bot: Bot| Ok((host.join(Identity::Guest(bot.key()), "", None)?.id, bot));
    let mut bots =
        (0..options.bots).map(|number| Bot::new(number, options)).map(join).collect::<Fallible<Vec<_>>>()?;
    let (seconds, mut bytes, mut packets) = (f64::from(options.seconds), [0; 2], 0);
    let (mut times, mut walks) = (Vec::new(), vec![0.0; bots.len()]);
    let began = cpu_time::ProcessTime::try_now()?;
    let memory = || {
        memory_stats::memory_stats()
            .map(|it| it.physical_mem as f64)
            .ok_or("cannot read this process's memory")
    };
    let (ticks, mut early_memory_bytes) = ((seconds / TICK).round() as u32, 0.0);
    for tick in 0..ticks {
        if tick == ticks / 4 {
            early_memory_bytes = memory()?;
        }
        let said: Vec<_> =
            bots.iter_mut().flat_map(|(id, bot)| bot.requests(1).map(|it| (*id, it.encode()))).collect();
        let start = Instant::now();
        for (id, message) in &said {
            // A refused pet is no fault.
            _ = host.hear(*id, &Request::decode(message)?);
        }
        let post = host.tick(&pool);
        times.push(start.elapsed().as_secs_f64());
        bytes[1] += said.iter().map(|(_, message)| message.len()).sum::<usize>();
        for packet in &post.packets {
            let index =
                bots.binary_search_by_key(&packet.to, |it| it.0).map_err(|_| "a packet is for nobody")?;
            let Some((tick, own)) = Report::peek_snapshot(&packet.snapshot) else { continue };
            walks[index] += bots[index].1.take_snapshot(tick, own.feet);
            (bytes[0], packets) =
                (bytes[0] + packet.snapshot.len() + packet.news.as_ref().map_or(0, Vec::len), packets + 1);
        }
    }
    let share = seconds * f64::from(options.bots);
    Ok(Measurements {
        ticks: [0.5, 0.99].map(|share| percentile(&mut times, share)),
        bytes: bytes.map(|count| count as f64 / share),
        memory_bytes: memory()?,
        early_memory_bytes,
        cpu_seconds: began.try_elapsed()?.as_secs_f64() / share,
        pets: host.pet_count(),
        is_batching: false,
        snapshots_a_second: f64::from(packets) / share,
        metres_a_second: percentile(&mut walks, 0.5) / seconds,
    })
}
