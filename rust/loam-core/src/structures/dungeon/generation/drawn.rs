//! Rooms that the user drew. Each is a small plan, whose entrances are where corridors may join it.

use glam::IVec2;

use super::CELL;
use super::maze::Maze;
use crate::base::hash::Rng;
use crate::structures::dungeon::layout::lay_out;
use crate::structures::dungeon::rect::Rect;
use crate::structures::dungeon::{Plan, RoomGraph, Side, claims};

/// The most that one measures along any axis, in metres.
const MAX_SIZE: f64 = 100.0;

pub(super) struct DrawnRoom {
    pub plan: Plan,
    pub is_goal: bool,
    /// The lowest and the highest of its air, in metres.
    pub heights: [f64; 2],
    /// For each side, the index and the cells of its first entrance.
    entrances: [Option<(usize, Rect)>; 4],
    /// Round all but its entrances.
    bounds: Rect,
}

/// A drawn room as it lies on its plot.
pub(super) struct Fit {
    pub turns: usize,
    /// From its own cells, once turned, to cells from the middle of the plot.
    pub shift: IVec2,
    pub bounds: Rect,
    /// The indices of the entrances that are used.
    pub entrances: Vec<usize>,
}

pub(super) fn turn(cell: IVec2, turns: usize) -> IVec2 {
    (0..turns).fold(cell, |it, _| it.perp())
}

impl DrawnRoom {
    /// The error ends a sentence that begins with the room's name.
    pub fn new(plan: &Plan) -> Result<Self, String> {
        let broken = |errors: Vec<_>| {
            format!("cannot be built: {}", ToString::to_string(&errors[0]).trim_end_matches('.'))
        };
        if plan.cell_size != CELL {
            return Err(format!("has a cell_size of {}. Draw it on the {CELL} m grid", plan.cell_size));
        }
        if let Some(index) = plan.doorways.iter().position(|it| !it.lock.is_empty()) {
            return Err(format!(
                "has a lock on doorway {}, which could shut the only way. List locks in keys",
                index + 1
            ));
        }
        let mut layout = lay_out(plan, &[]).map_err(broken)?;
        let inner = layout.areas.iter().filter(|it| it.opens.is_none()).map(|it| it.rect);
        let bounds =
            inner.chain(layout.ramps.iter().map(|it| it.rect)).reduce(Rect::union).unwrap_or_default();
        let whole = layout.areas.iter().map(|it| it.rect).fold(bounds, Rect::union);
        let mut entrances = [None; 4];
        for (index, area) in layout.areas[plan.rooms.len()..].iter_mut().enumerate() {
            let Some(side) = area.opens.take() else { continue };
            let outside = area.rect.beside(side.direction());
            let is_at_edge = whole.beside(side.direction()).overlap(outside).is_some();
            if area.floor != 0 || !is_at_edge {
                return Err(format!(
                    "has an entrance, doorway {}, that a corridor could not reach. Put it on the plan's outer edge, at floor 0",
                    index + 1
                ));
            }
            entrances[side as usize].get_or_insert((index, area.rect));
        }
        // With its entrances shut, so that no part is joined to the rest only from outside.
        let strays = claims::claim_cells(&layout, &Default::default()).map_err(broken)?.strays;
        let levels = layout
            .areas
            .iter()
            .flat_map(|it| [it.floor, it.ceiling])
            .chain(layout.pits.iter().map(|it| it.bottom));
        let heights = [levels.clone().min(), levels.max()].map(|it| f64::from(it.unwrap_or(0)) / 1000.0);

        if !strays.is_empty() {
            Err(broken(strays))
        } else if entrances == [None; 4] {
            Err("has no entrance. Add a doorway with \"opens\" set, where a corridor may join it".into())
        } else if (f64::from(whole.size().max_element()) * CELL).max(heights[1] - heights[0]) > MAX_SIZE {
            Err(format!("is larger than {MAX_SIZE} m"))
        } else {
            let is_goal = plan.rooms.iter().flat_map(|it| &it.tags).any(|it| it == "goal");
            Ok(Self { plan: plan.clone(), is_goal, heights, entrances, bounds })
        }
    }

    /// `None` unless each open side gets an entrance, on the line through the middle of the plot.
    pub fn fit(&self, open_sides: [bool; 4], turns: usize) -> Option<Fit> {
        let turned = |rect: Rect| Rect::between(turn(rect.low, turns), turn(rect.high, turns));
        let (mut bounds, mut entrances, mut lines) = (turned(self.bounds), Vec::new(), [None; 2]);
        let centre = |rect: Rect| (rect.low + rect.high).div_euclid(IVec2::splat(2));
        let middle = centre(bounds);
        for side in Side::ALL.into_iter().filter(|&it| open_sides[it as usize]) {
            let (index, rect) = self.entrances[Side::towards(turn(side.direction(), 4 - turns)) as usize]?;
            let (rect, across) = (turned(rect), 1 - side.axis());
            (*lines[across].get_or_insert(centre(rect)[across]) == centre(rect)[across]).then_some(())?;
            bounds = bounds.union(rect);
            entrances.push(index);
        }
        let shift = -IVec2::new(lines[0].unwrap_or(middle.x), lines[1].unwrap_or(middle.y));
        Some(Fit { turns, shift, bounds: bounds.shifted(shift), entrances })
    }
}

/// Each goes where the most of its entrances are used. The maze has a dead end for each, and any fits in that.
pub(super) fn assign(maze: &mut Maze, rooms: &[DrawnRoom], rng: &mut Rng) {
    let mut free: [Vec<usize>; 16] = Default::default();
    let sides_of = |bits: usize| [0, 1, 2, 3].map(|side| bits >> side & 1 != 0);
    let bits_of = |sides: [bool; 4]| (0..4).map(|side| usize::from(sides[side]) << side).sum::<usize>();
    let is_plain = |&it: &usize| it != 0 && it != maze.goal && !maze.plots[it].tags.contains(&"stairs");
    (0..maze.plots.len()).filter(is_plain).for_each(|it| free[bits_of(maze.open_sides(it))].push(it));
    let goal = rooms.iter().position(|it| it.is_goal);
    for (index, room) in rooms.iter().enumerate() {
        let kinds: Vec<_> = if goal == Some(index) {
            vec![bits_of(maze.open_sides(maze.goal))]
        } else {
            (1..16).filter(|&it| !free[it].is_empty()).collect()
        };
        let fits = kinds.into_iter().flat_map(|bits| (0..4).map(move |turns| (bits, turns)));
        let fits = fits.filter(|&(bits, turns)| room.fit(sides_of(bits), turns).is_some());
        let (bits, turns) = fits
            .max_by_key(|it| (it.0.count_ones(), rng.below(1 << 16)))
            .expect("a dead end is kept for each");
        let plots = &mut free[bits];
        let plot = if goal == Some(index) { maze.goal } else { plots.swap_remove(rng.below(plots.len())) };
        maze.plots[plot].drawn = Some((index, turns));
    }
}

/// Marks the main path and the dead ends again, room by room, since the maze takes a drawn plan for one room.
pub(super) fn mark_ways(plan: &mut Plan) -> Option<()> {
    let graph = RoomGraph::new(plan.clone().into()).ok()?;
    let goal = plan.rooms.iter().position(|it| it.tags.iter().any(|it| it == "goal"))?;
    let mut steps = vec![None; plan.rooms.len()];
    graph.path(0, goal).into_iter().enumerate().for_each(|(step, room)| steps[room] = Some(step));
    let set = |tags: &mut Vec<String>, tag: &str, is_set: bool| {
        tags.retain(|it| it != tag);
        tags.extend(is_set.then(|| tag.into()));
    };
    for (index, room) in plan.rooms.iter_mut().enumerate() {
        set(&mut room.tags, "main_path", steps[index].is_some());
        set(&mut room.tags, "dead_end", steps[index].is_none() && graph.neighbours(index).len() == 1);
    }
    for (index, doorway) in plan.doorways.iter_mut().enumerate() {
        let on_path = graph.rooms_of(index).into_iter().filter_map(|it| steps[it]);
        set(&mut doorway.tags, "main_path", on_path.count() > 1);
    }
    Some(())
}
