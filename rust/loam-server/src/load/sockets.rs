//! Bots on real sockets. The server's own figures come from its `/metrics`, before and after.

use std::net::SocketAddr;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use glam::{Vec3, Vec3Swizzles};
use loam_core::net::{Hello, Report, TICK};
use loam_server::Fallible;
use loam_server::fetch;
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio::time::{Instant, interval, sleep_until};
use tokio_tungstenite::client_async_with_config;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use crate::{Bot, Measurements, Options, percentile};

/// Between one bot's joining and the next's, and from the last to the start of measuring.
const STAGGER: Duration = Duration::from_millis(2);
const SETTLING: Duration = Duration::from_secs(2);

/// Gives the snapshots that it got within the window, and the metres that they say it went.
async fn walk(server: SocketAddr, mut bot: Bot, [start, end]: [Instant; 2]) -> Fallible<[f64; 2]> {
    let stream = TcpStream::connect(server).await?;
    stream.set_nodelay(true)?;
    let config = WebSocketConfig::default().read_buffer_size(2048);
    let (mut socket, _) = client_async_with_config(format!("ws://{server}/ws"), stream, Some(config)).await?;
    socket.send(Message::binary(Hello { guest_key: bot.key(), token: String::new() }.encode())).await?;
    let (mut ticks, mut last, mut tally) = (interval(Duration::from_secs_f64(TICK)), None::<Vec3>, [0.0; 2]);
    // It stays past the end, so that the server's last figures are taken under load.
    while Instant::now() < end + Duration::from_millis(500) {
        tokio::select! {
            _ = ticks.tick() => for request in bot.requests() {
                socket.send(Message::binary(request.encode())).await?;
            },
            message = socket.next() => match message.ok_or("the server closed the connection")?? {
                Message::Close(frame) => return Err(frame.map_or("closed".into(), |it| it.reason.to_string()).into()),
                Message::Binary(bytes) => {
                    if let Report::Snapshot(snapshot) = Report::decode(&bytes).ok_or("a message cannot be read")? {
                        bot.acknowledged = snapshot.tick;
                        if (start..end).contains(&Instant::now()) {
                            let feet = snapshot.own.feet;
                            tally[0] += 1.0;
                            tally[1] += last.replace(feet).map_or(0.0, |last| f64::from((feet - last).xz().length()));
                        }
                    }
                }
                _ => {}
            },
        }
    }
    Ok(tally)
}

/// Each series of Prometheus's text, in order.
async fn read_metrics(server: SocketAddr, when: Instant) -> Fallible<Vec<(String, f64)>> {
    sleep_until(when).await;
    let text = fetch::get(format!("http://{server}/metrics"))
        .await
        .map_err(|error| format!("cannot read the metrics at {server}: {error}"))?;
    let series = text.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.rsplit_once(' '));
    series.map(|(name, value)| Ok((name.into(), value.parse()?))).collect()
}

pub async fn measure(server: SocketAddr, metrics: SocketAddr, options: &Options) -> Fallible<Measurements> {
    rlimit::increase_nofile_limit(u64::from(options.bots) + 64)?;
    read_metrics(metrics, Instant::now()).await?;
    let (began, seconds) = (Instant::now(), f64::from(options.seconds));
    let start = began + STAGGER * options.bots + SETTLING;
    let (window, mut bots) = ([start, start + Duration::from_secs_f64(seconds)], JoinSet::new());
    for number in 0..options.bots {
        let bot = Bot::new(number, options);
        bots.spawn(async move {
            sleep_until(began + STAGGER * number).await;
            walk(server, bot, window).await.map_err(|error| format!("bot {number} was lost: {error}"))
        });
    }
    let (before, after) = (read_metrics(metrics, window[0]).await?, read_metrics(metrics, window[1]).await?);
    let tallies = bots.join_all().await.into_iter().collect::<Result<Vec<_>, _>>()?;

    let value = |metrics: &[(String, f64)], name: &str| {
        metrics.iter().find(|it| it.0 == name).map_or(f64::NAN, |it| it.1)
    };
    let gain = |name: &str| value(&after, name) - value(&before, name);
    // The top of the bucket that it falls in, which is at most a fifth too high.
    let tick = |share: f64| {
        let bound = |name: &str| {
            name.strip_prefix("loam_tick_seconds_bucket{le=\"")?.strip_suffix("\"}")?.parse().ok()
        };
        let reaches = |name: &&String| gain(name) >= share * gain("loam_tick_seconds_count");
        after.iter().map(|it| &it.0).filter(reaches).find_map(|name| bound(name)).unwrap_or(f64::INFINITY)
    };
    let column = |index: usize| tallies.iter().map(|tally| tally[index] / seconds).collect::<Vec<_>>();
    Ok(Measurements {
        ticks: [0.5, 0.99].map(tick),
        bytes: ["loam_sent_bytes_total", "loam_received_bytes_total"]
            .map(|name| gain(name) / seconds / f64::from(options.bots)),
        memory_bytes: value(&after, "process_resident_memory_bytes"),
        cpu_seconds: gain("process_cpu_seconds_total") / seconds / f64::from(options.bots),
        pets: value(&after, "loam_pets") as usize,
        snapshots_a_second: percentile(&mut column(0), 0.0),
        metres_a_second: percentile(&mut column(1), 0.5),
    })
}
