//! Which plots of the lattice have rooms, and which of those are joined.

use glam::IVec2;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Settings;
use super::drawn::DrawnRoom;
use crate::base::hash::Rng;
use crate::structures::dungeon::Side;

/// Half of all rooms grow from the newest few, which makes long ways with side branches.
const NEWEST: usize = 4;

#[derive(Default)]
pub(super) struct Plot {
    pub floor: usize,
    pub place: IVec2,
    /// How many plots it is from the first, with no loops.
    pub depth: usize,
    /// Whether it is kept as a dead end, so that a drawn room will fit.
    pub is_reserved: bool,
    pub links: SmallVec<[usize; 4]>,
    /// The part of the maze that it is in, between the locks.
    pub zone: usize,
    /// The indices of the keys that lie in it.
    pub keys: Vec<usize>,
    pub tags: Vec<&'static str>,
    /// The index of its drawn room, and that room's quarter turns.
    pub drawn: Option<(usize, usize)>,
}

pub(super) struct Link {
    /// The earlier plot comes first.
    pub ends: [usize; 2],
    /// The index of its key.
    pub lock: Option<usize>,
    pub is_on_main_path: bool,
}

/// Each plot but the first grew from an earlier one, and plot `n` is joined to that by link `n - 1`. Later links make the loops.
#[derive(Default)]
pub(super) struct Maze {
    pub plots: Vec<Plot>,
    pub links: Vec<Link>,
    pub goal: usize,
    taken: FxHashMap<(usize, IVec2), usize>,
}

pub(super) fn grow(settings: &Settings, drawn: &[DrawnRoom], rng: &mut Rng) -> Maze {
    let (mut maze, floors) = (Maze::default(), settings.floors as usize);
    // The last floors get what does not divide.
    let share = |total: usize, floor: usize| (total + floor) / floors;
    for floor in 0..floors {
        let (first, mut frontier) = (maze.plots.len(), Vec::new());
        let arrival = maze.plots.get(maze.goal).map(|it| it.place);
        maze.add(floor, arrival.unwrap_or_default(), arrival.map(|_| maze.goal), &mut frontier);
        while maze.plots.len() < first + share(settings.room_count as usize - drawn.len(), floor) {
            let choices = if rng.below(2) == 0 { NEWEST.min(frontier.len()) } else { frontier.len() };
            let (place, parent) = frontier.swap_remove(frontier.len() - 1 - rng.below(choices));
            maze.add(floor, place, Some(parent), &mut frontier);
        }
        maze.goal = (first..maze.plots.len()).max_by_key(|&it| maze.plots[it].depth).unwrap_or(first);
        let needs_goal = floor == floors - 1 && drawn.iter().any(|it| it.is_goal);
        maze.reserve(floor, share(drawn.len(), floor), needs_goal, frontier, rng);
    }
    maze
}

impl Maze {
    /// Does nothing if the plot is taken.
    fn add(
        &mut self,
        floor: usize,
        place: IVec2,
        parent: Option<usize>,
        frontier: &mut Vec<(IVec2, usize)>,
    ) -> Option<usize> {
        let index = self.plots.len();
        (*self.taken.entry((floor, place)).or_insert(index) == index).then_some(())?;
        self.plots.push(Plot {
            floor,
            place,
            depth: parent.map_or(0, |it| self.plots[it].depth + 1),
            ..Plot::default()
        });
        parent.into_iter().for_each(|parent| self.join(parent, index));
        // The way in stays clear.
        let beside = Side::ALL.map(|it| place + it.direction()).into_iter().filter(|it| it.y <= 0);
        frontier.extend(beside.filter(|&it| !self.taken.contains_key(&(floor, it))).map(|it| (it, index)));
        Some(index)
    }

    /// Adds dead ends round a floor. If it `needs_goal`, the first is the goal, and is as deep as can be.
    fn reserve(
        &mut self,
        floor: usize,
        count: usize,
        mut needs_goal: bool,
        mut frontier: Vec<(IVec2, usize)>,
        rng: &mut Rng,
    ) {
        let end = self.plots.len() + count;
        frontier.sort_by_key(|it| self.plots[it.1].depth);
        while self.plots.len() < end {
            let (place, parent) =
                frontier.swap_remove(if needs_goal { frontier.len() - 1 } else { rng.below(frontier.len()) });
            if let Some(index) = self.add(floor, place, Some(parent), &mut Vec::new()) {
                self.plots[index].is_reserved = true;
                self.goal = if std::mem::take(&mut needs_goal) { index } else { self.goal };
            }
        }
    }

    fn join(&mut self, first: usize, second: usize) {
        [first, second].into_iter().for_each(|it| self.plots[it].links.push(self.links.len()));
        self.links.push(Link { ends: [first, second], lock: None, is_on_main_path: false });
    }

    /// No loop leads round a lock. With any share at all, the first pair that could be joined is.
    pub fn add_loops(&mut self, share: f32, rng: &mut Rng) {
        for index in 0..self.plots.len() {
            for side in Side::ALL {
                let plot = &self.plots[index];
                let Some(&other) = self.taken.get(&(plot.floor, plot.place + side.direction())) else {
                    continue;
                };
                let is_free = !plot.is_reserved
                    && !self.plots[other].is_reserved
                    && plot.zone == self.plots[other].zone;
                let chance = if self.links.len() < self.plots.len() { share.ceil() } else { share };
                if other < index
                    && is_free
                    && self.parent(index) != Some(other)
                    && rng.between(0.0, 1.0) < chance
                {
                    self.join(other, index);
                }
            }
        }
    }

    pub fn parent(&self, plot: usize) -> Option<usize> {
        Some(self.links[plot.checked_sub(1)?].ends[0])
    }

    pub fn is_stair(&self, link: usize) -> bool {
        let [first, second] = self.links[link].ends;
        self.plots[first].floor != self.plots[second].floor
    }

    pub fn beyond(&self, link: usize, plot: usize) -> usize {
        let [first, second] = self.links[link].ends;
        if first == plot { second } else { first }
    }

    /// Whether each side of a plot has a doorway.
    pub fn open_sides(&self, plot: usize) -> [bool; 4] {
        let own = &self.plots[plot];
        let leads = |side: Side| {
            own.links
                .iter()
                .any(|&it| self.plots[self.beyond(it, plot)].place == own.place + side.direction())
        };
        Side::ALL.map(|side| leads(side) || (plot == 0 && side == Side::PlusZ))
    }
}
