//! Streamed chunks in the renderer: each is uploaded hidden, shown with the rest of its set, and freed later.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::Vec2;
use loam_core::terrain::{Chunk, ChunkKey, ChunkStream, Source};
use rustc_hash::FxHashMap;

use crate::support::{Instance, jobs, runtime};

/// No more chunks are uploaded or freed once a frame has spent this long on all the streams and on collision. It is
/// longer while the view is wrong under a camera.
const BUDGET: Duration = Duration::from_micros(250);
const URGENT_BUDGET: Duration = Duration::from_millis(8);

/// After this many frames with no time left for it, a stream takes a turn anyway.
const PATIENCE: u8 = 2;

/// Of this frame's budget.
#[derive(Default)]
struct Spent(Duration);

/// Counts the time since `start` against this frame's budget.
pub(super) fn charge(start: Instant) {
    runtime::with(|Spent(spent)| *spent += start.elapsed());
}

pub(super) fn end_frame() {
    runtime::take::<Spent>();
}

/// What is kept alive for an instance comes after it, so that it is dropped after it.
pub(super) type Pieces<K> = Vec<(Instance, K)>;

pub(super) struct Streamed<S: Source, K> {
    stream: ChunkStream<S>,
    shown: FxHashMap<Chunk, Pieces<K>>,
    waiting: FxHashMap<Chunk, Pieces<K>>,
    retired: Vec<Pieces<K>>,
    frames_waited: u8,
    is_visible: bool,
}

impl<S: Source, K> Streamed<S, K> {
    pub fn new(is_visible: bool) -> Self {
        let (stream, shown, waiting, retired) = Default::default();
        Self { stream, shown, waiting, retired, frames_waited: 0, is_visible }
    }

    pub fn is_empty(&self) -> bool {
        self.shown.is_empty()
    }

    pub fn pieces(&self) -> impl Iterator<Item = &(Instance, K)> {
        self.shown.values().chain(self.waiting.values()).flatten()
    }

    pub fn set_visible(&mut self, is_visible: bool) {
        if std::mem::replace(&mut self.is_visible, is_visible) != is_visible {
            self.shown.values().flatten().for_each(|(instance, _)| instance.set_visible(is_visible));
        }
    }

    /// `upload` makes hidden instances. With `finish`, this returns only when the view is whole.
    pub fn update(
        &mut self,
        source: &Arc<S>,
        (viewers, view_distance): (&[Vec2], f32),
        finish: bool,
        mut upload: impl FnMut(ChunkKey, S::Built) -> Pieces<K>,
    ) {
        let start = Instant::now();
        // To finish, the first round completes whatever was under way for an earlier view.
        for _ in 0..=u8::from(finish) {
            let pool = if finish { jobs::pool() } else { jobs::background() };
            self.stream.aim(&pool, source, viewers, view_distance);
            let budget = if self.stream.is_urgent() { URGENT_BUDGET } else { BUDGET };
            let has_time = || finish || runtime::read(|Spent(spent)| *spent) + start.elapsed() < budget;
            if !has_time() && self.frames_waited < PATIENCE {
                self.frames_waited += 1;
                break;
            }
            self.frames_waited = 0;
            // Freeing comes first, so that it keeps up.
            self.retired.pop();
            while let Some((chunk, built)) = self.stream.take_built(finish) {
                self.waiting.insert(chunk, upload(chunk.key, built));
                if !has_time() {
                    break;
                }
            }
            self.swap();
            while has_time() && self.retired.pop().is_some() {}
        }
        charge(start);
    }

    fn swap(&mut self) {
        let Some(swap) = self.stream.take_swap() else { return };
        for pieces in swap.remove.iter().filter_map(|chunk| self.shown.remove(chunk)) {
            pieces.iter().for_each(|(instance, _)| instance.set_visible(false));
            self.retired.push(pieces);
        }
        self.waiting.values().flatten().for_each(|(instance, _)| instance.set_visible(self.is_visible));
        self.shown.extend(self.waiting.drain());
    }
}
