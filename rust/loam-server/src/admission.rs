//! Which connections may stay: a bounded lobby for those that are not players yet, and a limit on each address.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv6Addr};

use hyper::HeaderMap;
use ipnet::IpNet;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tokio::sync::oneshot;

pub const LOBBY_SIZE: usize = 1024;

/// A full lobby always takes a newcomer, in place of the oldest connection of the address that has the most.
#[derive(Default)]
pub struct Lobby(Mutex<Waiting>);

#[derive(Default)]
struct Waiting {
    by_address: FxHashMap<IpAddr, BTreeMap<u64, oneshot::Sender<()>>>,
    count: usize,
    arrivals: u64,
}

/// A place in the lobby.
pub struct Ticket<'a>(&'a Lobby, IpAddr, u64);

/// One household has a whole /64 of IPv6.
fn subscriber(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

impl Waiting {
    fn remove(&mut self, address: IpAddr, arrival: u64) -> Option<oneshot::Sender<()>> {
        let own = self.by_address.get_mut(&address)?;
        let eviction = own.remove(&arrival)?;
        if own.is_empty() {
            self.by_address.remove(&address);
        }
        self.count -= 1;
        Some(eviction)
    }

    fn evict(&mut self) -> Option<()> {
        let oldest = |(address, own): (&IpAddr, &BTreeMap<u64, _>)| {
            Some((usize::MAX - own.len(), *own.keys().next()?, *address))
        };
        let (_, arrival, address) = self.by_address.iter().filter_map(oldest).min()?;
        self.remove(address, arrival)?.send(()).ok()
    }
}

impl Lobby {
    /// The receiver hears if the connection must make room for another.
    pub fn enter(&self, address: IpAddr) -> (Ticket<'_>, oneshot::Receiver<()>) {
        let (mut waiting, address, (eviction, evicted)) =
            (self.0.lock(), subscriber(address), oneshot::channel());
        if waiting.count >= LOBBY_SIZE {
            waiting.evict();
        }
        let arrival = waiting.arrivals;
        (waiting.count, waiting.arrivals) = (waiting.count + 1, arrival + 1);
        waiting.by_address.entry(address).or_default().insert(arrival, eviction);
        (Ticket(self, address, arrival), evicted)
    }
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.0.0.lock().remove(self.1, self.2);
    }
}

/// Counts each address's WebSockets.
pub struct Addresses {
    limit: usize,
    trusted_proxies: Vec<IpNet>,
    counts: Mutex<FxHashMap<IpAddr, usize>>,
}

pub struct Claim<'a>(&'a Addresses, IpAddr);

/// Such an address may be a proxy's or a container's gateway, and stand for every player.
fn is_private(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => address.is_loopback() || address.is_private(),
        IpAddr::V6(address) => address.is_loopback() || address.is_unique_local(),
    }
}

impl Addresses {
    pub fn new(limit: usize, trusted_proxies: Vec<IpNet>) -> Self {
        Self { limit, trusted_proxies, counts: Mutex::default() }
    }

    /// Each proxy appends the address that it saw to `X-Forwarded-For`. The client can write whatever comes before.
    pub fn client(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let lists = headers.get_all("x-forwarded-for").into_iter().rev();
        let mut hops = lists.flat_map(|list| list.to_str().unwrap_or_default().rsplit(','));
        let mut client = peer;
        while self.trusted_proxies.iter().any(|it| it.contains(&client.to_canonical()))
            && let Some(Ok(hop)) = hops.next().map(|hop| hop.trim().parse())
        {
            client = hop;
        }
        client
    }

    pub fn claim(&self, client: IpAddr) -> Option<Claim<'_>> {
        let mut counts = self.counts.lock();
        let count = counts.entry(subscriber(client)).or_default();
        (*count < self.limit || is_private(client)).then(|| {
            *count += 1;
            Claim(self, subscriber(client))
        })
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        let mut counts = self.0.counts.lock();
        match counts.get_mut(&self.1) {
            Some(count @ 2..) => *count -= 1,
            _ => _ = counts.remove(&self.1),
        }
    }
}
