//! The command line.

use std::fs::File;
use std::io::Read;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};

use clap::{Args, Parser, value_parser};
use loam_core::net::{Limits, MAX_WORLD_BYTES, World};
use tracing::level_filters::LevelFilter;

/// Serves one Loam world at ws://ADDRESS/ws, with /healthz and /metrics beside it.
#[derive(Parser)]
#[command(name = "loam-server", version)]
pub struct Options {
    /// Where to listen. 0.0.0.0:7777 lets other machines in, and port 0 takes any that is free
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:7777", value_parser = address)]
    pub bind: SocketAddr,
    #[command(flatten)]
    pub world: Source,
    /// The most players at once
    #[arg(long, value_name = "N", default_value_t = Limits::default().players as u32, value_parser = value_parser!(u32).range(1..=20_000))]
    pub max_players: u32,
    /// The most pets that one player may have out
    #[arg(long, value_name = "N", default_value_t = Limits::default().pets_each as u32, value_parser = value_parser!(u32).range(0..=16))]
    pub max_pets: u32,
    /// A file that holds the HS256 secret of sign-in tokens. Without it everybody is a guest
    #[arg(long, value_name = "FILE")]
    pub jwt_key_file: Option<PathBuf>,
    /// The audience that tokens must name
    #[arg(long, value_name = "NAME", requires = "jwt_key_file")]
    pub jwt_audience: Option<String>,
    /// Refuse players who have no token
    #[arg(long, requires = "jwt_key_file")]
    pub no_guests: bool,
    /// How long players may stay after SIGTERM
    #[arg(long, value_name = "N", default_value_t = 5)]
    pub drain_seconds: u32,
    /// Report to the Agones sidecar on this local port, which is $(AGONES_SDK_HTTP_PORT)
    #[arg(long, value_name = "PORT")]
    pub agones: Option<u16>,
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
