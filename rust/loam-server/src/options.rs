//! The command line.

use std::fs::File;
use std::io::Read;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args, Parser, value_parser};
use hyper::Uri;
use ipnet::IpNet;
use loam_core::net::{Limits, MAX_WORLD_BYTES, World};
use tracing::level_filters::LevelFilter;

/// Serves one Loam world at ws://ADDRESS/ws, with /healthz beside it.
#[derive(Parser)]
#[command(name = "loam-server", version, group = ArgGroup::new("keys").multiple(true))]
pub struct Options {
    /// Where to listen. 0.0.0.0:7777 lets other machines in, and port 0 takes any that is free
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:7777", value_parser = address)]
    pub bind: SocketAddr,
    /// Where to serve /metrics and /healthz. Keep it from the public
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    pub metrics_bind: Option<SocketAddr>,
    /// The most players from one public IP address
    #[arg(long, value_name = "N", default_value_t = 32, value_parser = value_parser!(u32).range(1..))]
    pub max_per_address: u32,
    /// A proxy, or a network of them, whose X-Forwarded-For header gives the player's address. It can be repeated
    #[arg(long, value_name = "IP[/BITS]", value_parser = network)]
    pub trusted_proxy: Vec<IpNet>,
    #[command(flatten)]
    pub world: Source,
    /// An SQLite file that keeps the world and each account's character between runs. It is made if there is none
    #[arg(long, value_name = "FILE")]
    pub state: Option<PathBuf>,
    /// The most players at once
    #[arg(long, value_name = "N", default_value_t = Limits::default().players as u32, value_parser = value_parser!(u32).range(1..=20_000))]
    pub max_players: u32,
    /// With more players than this, packets go 10 times a second each way, and not 20 [default: 1250 for each core]
    #[arg(long, value_name = "N")]
    pub batch_above: Option<usize>,
    /// The most pets that one player may have out
    #[arg(long, value_name = "N", default_value_t = Limits::default().pets_each as u32, value_parser = value_parser!(u32).range(0..=16))]
    pub max_pets: u32,
    /// A file that holds the HS256 secret of sign-in tokens
    #[arg(long, value_name = "FILE", group = "keys")]
    pub jwt_key_file: Option<PathBuf>,
    /// Where a sign-in service publishes its RS256 or ES256 keys
    #[arg(long, value_name = "URL", group = "keys", requires_all = ["jwt_issuer", "jwt_audience"], value_parser = secure_url)]
    pub jwks_url: Option<String>,
    /// How often those keys are fetched
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = value_parser!(u32).range(1..))]
    pub jwks_seconds: u32,
    /// The issuer that tokens must name
    #[arg(long, value_name = "NAME", requires = "keys")]
    pub jwt_issuer: Option<String>,
    /// The audience that tokens must name
    #[arg(long, value_name = "NAME", requires = "keys")]
    pub jwt_audience: Option<String>,
    /// Refuse players who have no token
    #[arg(long, requires = "keys")]
    pub no_guests: bool,
    /// How long players may stay after SIGTERM
    #[arg(long, value_name = "N", default_value_t = 5)]
    pub drain_seconds: u32,
    /// Report to the Agones sidecar on this local port, which is $(AGONES_SDK_HTTP_PORT)
    #[arg(long, value_name = "PORT")]
    pub agones: Option<u16>,
    /// How long a server that Agones has allocated may be empty before it shuts down
    #[arg(long, value_name = "N", default_value_t = 120, requires = "agones")]
    pub idle_seconds: u32,
    /// off, error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    pub log: LevelFilter,
}

#[derive(Args, Clone)]
pub struct Source {
    /// The terrain's seed, in place of the world file's [default: 0]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub seed: Option<i64>,
    /// A world that a LoamClient has exported. Without it the world is bare terrain
    #[arg(long, value_name = "FILE")]
    pub world: Option<PathBuf>,
}

pub fn address(text: &str) -> Result<SocketAddr, String> {
    let found = text
        .to_socket_addrs()
        .map_err(|error| format!("{error}. Give a host and a port, such as 127.0.0.1:7777"))?;
    found.min_by_key(SocketAddr::is_ipv6).ok_or_else(|| "it has no address".into())
}

fn network(text: &str) -> Result<IpNet, &'static str> {
    let network = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
    network.map_err(|_| "give an IP address or a network, such as 127.0.0.1 or 10.0.0.0/8")
}

/// Whoever can change the keys on their way can sign in as anybody.
fn secure_url(text: &str) -> Result<String, String> {
    let url: Uri = text.parse().map_err(|error| format!("{error}"))?;
    match (url.scheme_str(), url.host()) {
        (Some("https"), Some(_)) | (Some("http"), Some("127.0.0.1" | "localhost" | "[::1]")) => {
            Ok(text.into())
        }
        _ => Err("it must begin with https://, unless it is on this machine".into()),
    }
}

/// Stops one byte past `limit`. `noun` names it in the message.
pub(crate) fn read_file(path: &Path, noun: &str, limit: usize) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| format!("cannot read the {noun} {}: {error}", path.display()))
}

impl Source {
    pub fn load(&self) -> Result<World, String> {
        let parse = |path: &Path| {
            let world = World::from_bytes(&read_file(path, "world", MAX_WORLD_BYTES)?);
            world.map_err(|error| format!("cannot load {}: {error}", path.display()))
        };
        let world = self.world.as_deref().map(parse).transpose()?.unwrap_or_default();
        Ok(World { seed: self.seed.unwrap_or(world.seed), ..world })
    }
}

impl Options {
    pub(crate) fn limits(&self) -> Limits {
        Limits { players: self.max_players as usize, pets_each: self.max_pets as usize, ..Limits::default() }
    }
}
