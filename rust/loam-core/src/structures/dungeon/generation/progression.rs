//! The way through a maze: its locks, its keys, and the tags that mark it.
//!
//! Locks are on links of the tree, and cut it into zones. Each key lies in the zone before its lock. So by induction every zone can
//! be reached, in whichever order the keys are used.

use std::collections::VecDeque;

use super::maze::Maze;
use crate::base::hash::Rng;

/// The locks are spread along the way to the goal. Any that it has no room for go on side branches.
pub(super) fn add_locks(maze: &mut Maze, count: usize, rng: &mut Rng) {
    let way = std::iter::successors(Some(maze.goal), |&it| maze.parent(it));
    let mut main: Vec<usize> =
        way.filter_map(|it| it.checked_sub(1)).filter(|&it| !maze.is_stair(it)).collect();
    main.reverse();
    let on_main = count.min(main.len());
    // The last is just before the goal.
    let mut locks: Vec<usize> = (1..=on_main).map(|it| main[it * main.len() / on_main - 1]).collect();
    let mut others: Vec<usize> =
        (0..maze.links.len()).filter(|it| !maze.is_stair(*it) && main.binary_search(it).is_err()).collect();
    locks.extend((on_main..count).map(|_| others.swap_remove(rng.below(others.len()))));
    locks.sort_by_key(|&link| maze.plots[link + 1].depth);
    locks.iter().enumerate().for_each(|(key, &link)| maze.links[link].lock = Some(key));

    let mut zones = vec![Vec::new(); count + 1];
    // How far each plot is from the way to the goal.
    let mut detours = vec![0; maze.plots.len()];
    zones[0].push(0);
    for plot in 1..maze.plots.len() {
        let (link, parent) = (&maze.links[plot - 1], maze.links[plot - 1].ends[0]);
        let is_main = main.binary_search(&(plot - 1)).is_ok() || maze.is_stair(plot - 1);
        detours[plot] = if is_main { 0 } else { detours[parent] + 1 };
        maze.plots[plot].zone = link.lock.map_or(maze.plots[parent].zone, |key| key + 1);
        zones[maze.plots[plot].zone].push(plot);
    }
    for (key, link) in locks.into_iter().enumerate() {
        let zone = &zones[maze.plots[maze.links[link].ends[0]].zone];
        let best = zone
            .iter()
            .copied()
            .max_by_key(|&it| (maze.plots[it].keys.is_empty(), detours[it], it))
            .unwrap_or(0);
        maze.plots[best].keys.push(key);
    }
}

pub(super) fn mark(maze: &mut Maze) {
    let (mut entered_by, mut open) = (vec![None; maze.plots.len()], VecDeque::from([0]));
    while let Some(plot) = open.pop_front() {
        for &link in &maze.plots[plot].links {
            let next = maze.beyond(link, plot);
            if next != 0 && entered_by[next].is_none() {
                entered_by[next] = Some(link);
                open.push_back(next);
            }
        }
    }
    let mut plot = maze.goal;
    while let Some(link) = entered_by[plot] {
        (maze.links[link].is_on_main_path, plot) = (true, maze.beyond(link, plot));
    }
    for index in 0..maze.plots.len() {
        let (links, is_end) = (&maze.plots[index].links, index == 0 || index == maze.goal);
        let marks = [
            ("start", index == 0),
            ("goal", index == maze.goal),
            ("main_path", is_end || links.iter().any(|&it| maze.links[it].is_on_main_path)),
            ("dead_end", !is_end && links.len() == 1),
            ("stairs", links.iter().any(|&it| maze.is_stair(it))),
            ("key", !maze.plots[index].keys.is_empty()),
        ];
        maze.plots[index].tags = marks.into_iter().filter(|it| it.1).map(|it| it.0).collect();
    }
}
