//! Decides which chunks are on show as the viewers move. A new set is built out of sight and swapped
//! in whole, so the ground never has a hole or a double layer.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use glam::Vec2;
use rayon::ThreadPool;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Block, ChunkKey, select_blocks};
use crate::base::hash::derive;

/// What chunks are made from. It never changes; an edit is a new source.
pub trait Source: Send + Sync + 'static {
    /// Whether what is near a viewer is drawn in another way than the rest of its level.
    const HAS_NEAR_DETAIL: bool = false;

    type Built: Send;

    /// Differs between two sources wherever the chunk may, so that only those chunks are rebuilt.
    fn fingerprint_of(&self, key: ChunkKey) -> u64;

    fn build(&self, key: ChunkKey) -> Self::Built;
}

/// Metres that a viewer moves before the chunks are chosen again.
const RESELECT_DISTANCE: f32 = 8.0;

/// One place, in one state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Chunk {
    pub block: Block,
    fingerprint: u64,
}

#[derive(Debug, Default, PartialEq)]
pub struct Swap {
    pub show: Vec<Chunk>,
    pub remove: Vec<Chunk>,
}

struct Request<S> {
    source: Arc<S>,
    viewers: Vec<Vec2>,
    view_distance: f32,
}

struct Batch<T> {
    wanted: FxHashSet<Chunk>,
    /// Closes once every job has finished.
    built: Receiver<(Chunk, T)>,
    outstanding: usize,
    urgent: bool,
}

/// Makes what is drawn of a block from what was built for each of its chunks. It runs on a worker thread.
pub type Merge<S, T> = fn(&S, Block, Vec<<S as Source>::Built>) -> T;

pub struct ChunkStream<S: Source, T> {
    shown: FxHashSet<Chunk>,
    request: Option<Request<S>>,
    batch: Option<Batch<T>>,
    pub merge: Merge<S, T>,
}

impl<S: Source, T: Send + 'static> ChunkStream<S, T> {
    pub fn new(merge: Merge<S, T>) -> Self {
        Self { shown: FxHashSet::default(), request: None, batch: None, merge }
    }

    /// Starts building what these viewers lack, unless a set is still under way. Returns whether it has.
    pub fn aim(&mut self, pool: &ThreadPool, source: &Arc<S>, viewers: &[Vec2], view_distance: f32) -> bool {
        let current = self.request.as_ref().is_some_and(|last| {
            Arc::ptr_eq(&last.source, source)
                && last.view_distance == view_distance
                && last.viewers.len() == viewers.len()
                && last.viewers.iter().zip(viewers).all(|(was, &now)| was.distance(now) < RESELECT_DISTANCE)
        });
        if current || self.batch.is_some() {
            return false;
        }
        let last = self
            .request
            .replace(Request { source: source.clone(), viewers: viewers.to_vec(), view_distance })
            .map(|it| it.source);
        let unchanged = self.shown.iter().filter(|_| last.as_ref().is_some_and(|it| Arc::ptr_eq(it, source)));
        let known: FxHashMap<_, _> = unchanged.map(|it| (it.block, it.fingerprint)).collect();
        let fingerprint = |block: Block| block.chunks().map(|key| source.fingerprint_of(key)).fold(0, derive);
        let wanted: Vec<_> = select_blocks(viewers, view_distance, S::HAS_NEAR_DETAIL)
            .into_iter()
            .map(|block| Chunk {
                block,
                fingerprint: known.get(&block).copied().unwrap_or_else(|| fingerprint(block)),
            })
            .collect();
        let (sender, built) = channel();
        let mut outstanding = 0;
        for &chunk in wanted.iter().filter(|chunk| !self.shown.contains(chunk)) {
            let (sender, source, merge) = (sender.clone(), source.clone(), self.merge);
            let build = move || {
                merge(&source, chunk.block, chunk.block.chunks().map(|key| source.build(key)).collect())
            };
            // Sending fails only when the stream has gone, and then nobody wants the chunk.
            pool.spawn_fifo(move || drop(sender.send((chunk, build()))));
            outstanding += 1;
        }
        let is_right = |key: ChunkKey| {
            self.shown.iter().any(|chunk| chunk.block.chunks().any(|it| it == key))
                && last.as_ref().is_some_and(|it| it.fingerprint_of(key) == source.fingerprint_of(key))
        };
        let underfoot = |&viewer: &Vec2| {
            wanted.iter().flat_map(|it| it.block.chunks()).find(|key| key.distance(viewer) == 0.0)
        };
        let urgent = !viewers.iter().filter_map(underfoot).all(is_right);
        self.batch = Some(Batch { wanted: wanted.into_iter().collect(), built, outstanding, urgent });
        true
    }

    /// Whether the ground on show is wrong right under a viewer, as after a teleport or an edit.
    pub fn is_urgent(&self) -> bool {
        self.batch.as_ref().is_some_and(|batch| batch.urgent)
    }

    /// A finished chunk, to be kept hidden until a swap shows it. With `wait`, blocks for the next.
    pub fn take_built(&mut self, wait: bool) -> Option<(Chunk, T)> {
        let batch = self.batch.as_mut()?;
        let built =
            if wait { batch.built.recv().map_err(TryRecvError::from) } else { batch.built.try_recv() };
        // A job that panicked sends nothing, and must not hold up the rest.
        batch.outstanding = match built {
            Ok(_) => batch.outstanding - 1,
            Err(TryRecvError::Empty) => batch.outstanding,
            Err(TryRecvError::Disconnected) => 0,
        };
        built.ok()
    }

    /// What to show and remove, once every chunk of the set has been taken.
    pub fn take_swap(&mut self) -> Option<Swap> {
        let wanted = self.batch.take_if(|batch| batch.outstanding == 0)?.wanted;
        let swap = Swap {
            show: wanted.difference(&self.shown).copied().collect(),
            remove: self.shown.difference(&wanted).copied().collect(),
        };
        self.shown = wanted;
        Some(swap)
    }
}
