//! Streamed chunks in the renderer: each is uploaded hidden, shown with the rest of its set, and freed later.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::Vec2;
use loam_core::terrain::{Block, Chunk, ChunkStream, Merge, Source};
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

/// Which side of a cross-fade an instance is on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fade {
    None,
    In,
    Out,
}

/// What goes with an instance.
pub(super) trait Piece {
    /// Whether a new set fades in over the old one. Otherwise it takes its place at once.
    const FADES: bool = false;

    fn set_fade(&self, _instance: &Instance, _fade: Fade) {}
}

pub(super) struct Streamed<S: Source, T, K> {
    stream: ChunkStream<S, T>,
    /// During a cross-fade: how far it is, from 0 to 1, the chunks that are coming, and those that are going.
    fade: Option<(f32, Vec<Chunk>, Vec<Pieces<K>>)>,
    shown: FxHashMap<Chunk, Pieces<K>>,
    waiting: FxHashMap<Chunk, Pieces<K>>,
    retired: Vec<Pieces<K>>,
    frames_waited: u8,
    is_visible: bool,
}

impl<S: Source, T: Send + 'static, K: Piece> Streamed<S, T, K> {
    pub fn new(is_visible: bool, merge: Merge<S, T>) -> Self {
        let (fade, shown, waiting, retired) = Default::default();
        Self { stream: ChunkStream::new(merge), fade, shown, waiting, retired, frames_waited: 0, is_visible }
    }

    /// Drops all that it has.
    pub fn start_afresh(&mut self) {
        *self = Self::new(self.is_visible, self.stream.merge);
    }

    pub fn is_empty(&self) -> bool {
        self.shown.is_empty()
    }

    pub fn pieces(&self) -> impl Iterator<Item = &(Instance, K)> {
        self.shown.values().chain(self.waiting.values()).flatten()
    }

    pub fn set_visible(&mut self, is_visible: bool) {
        if std::mem::replace(&mut self.is_visible, is_visible) != is_visible {
            self.end_fade();
            self.shown.values().flatten().for_each(|(instance, _)| instance.set_visible(is_visible));
        }
    }

    /// `upload` makes hidden instances. With `finish`, this returns only when the view is whole.
    pub fn update(
        &mut self,
        source: &Arc<S>,
        (viewers, view_distance): (&[Vec2], f32),
        finish: bool,
        mut upload: impl FnMut(Block, T) -> Pieces<K>,
    ) {
        let start = Instant::now();
        // To finish, the first round completes whatever was under way for an earlier view.
        for _ in 0..=u8::from(finish) {
            let pool = if finish { jobs::pool() } else { jobs::background() };
            let has_aimed = self.stream.aim(&pool, source, viewers, view_distance);
            let budget = if self.stream.is_urgent() { URGENT_BUDGET } else { BUDGET };
            let has_time = || finish || runtime::read(|Spent(spent)| *spent) + start.elapsed() < budget;
            if !has_time() && (has_aimed || self.frames_waited < PATIENCE) {
                self.frames_waited += 1;
                break;
            }
            self.frames_waited = 0;
            // Freeing comes first, so that it keeps up.
            let mut has_worked = self.retired.pop().is_some();
            while (has_time() || !has_worked)
                && let Some((chunk, built)) = self.stream.take_built(finish)
            {
                self.waiting.insert(chunk, upload(chunk.block, built));
                has_worked = true;
            }
            if finish || self.is_empty() {
                self.end_fade();
            }
            if self.fade.is_none() && (has_time() || !has_worked) {
                self.swap();
            }
            if finish {
                self.end_fade();
            }
            while has_time() && self.retired.pop().is_some() {}
        }
        charge(start);
    }

    /// Takes a cross-fade this share further. Returns how far it is, and what is going, unless it is over.
    pub fn advance_fade(&mut self, share: f32) -> Option<(f32, impl Iterator<Item = &(Instance, K)>)> {
        let (progress, ..) = self.fade.as_mut()?;
        *progress += share;
        if *progress >= 1.0 {
            self.end_fade();
        }
        self.fade.as_ref().map(|(progress, _, going)| (*progress, going.iter().flatten()))
    }

    fn end_fade(&mut self) {
        let Some((_, coming, going)) = self.fade.take() else { return };
        coming
            .iter()
            .flat_map(|chunk| &self.shown[chunk])
            .for_each(|(instance, piece)| piece.set_fade(instance, Fade::None));
        going.iter().flatten().for_each(|(instance, _)| instance.set_visible(false));
        self.retired.extend(going);
    }

    fn swap(&mut self) {
        let Some(swap) = self.stream.take_swap() else { return };
        let fades = K::FADES && !(self.is_empty() || swap.show.is_empty() && swap.remove.is_empty());
        let going: Vec<_> = swap.remove.iter().filter_map(|chunk| self.shown.remove(chunk)).collect();
        let coming = if fades { self.waiting.keys().copied().collect() } else { Vec::new() };
        going
            .iter()
            .flatten()
            .filter(|_| fades)
            .for_each(|(instance, piece)| piece.set_fade(instance, Fade::Out));
        for (instance, piece) in self.waiting.values().flatten() {
            instance.set_visible(self.is_visible);
            if fades {
                piece.set_fade(instance, Fade::In);
            }
        }
        self.shown.extend(self.waiting.drain());
        self.fade = Some((0.0, coming, going));
        if !fades {
            self.end_fade();
        }
    }
}
