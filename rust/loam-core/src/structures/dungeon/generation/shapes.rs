//! Gives a maze its measurements. Every room lies across the two lines through the middle of its plot, and corridors run along
//! those. Lengths are in cells unless they are floats.

use std::collections::BTreeMap;

use glam::IVec2;

use super::drawn::{DrawnRoom, Fit, mark_ways, turn};
use super::maze::Maze;
use super::settings::cells;
use super::{CELL, STYLES, Settings};
use crate::base::hash::Rng;
use crate::structures::dungeon::rect::Rect;
use crate::structures::dungeon::{Doorway, Pillar, Pit, Plan, Ramp, Room, Side};

/// The space that is left to walk round a stair, a pillar or a pit, and at each end of a stair.
const PASSAGE: i32 = 3;
const LANDING: i32 = 4;
const STAIR_WIDTH: i32 = 4;

/// A stair's run for each metre that it rises, in metres.
const STAIR_RUN: f64 = 1.4;

/// Later rooms get none, so that the largest plan stays within the limit on its items.
const MAX_PILLARS: usize = 80_000;

/// A floor and the roof under it, in metres.
const SLABS: f64 = 1.0;

/// One plot's room, from the middle of the plot.
struct Shape {
    rect: Rect,
    fit: Option<Fit>,
}

struct Drafter<'a> {
    maze: &'a Maze,
    settings: &'a Settings,
    /// From one floor to the next, in metres. It is negative for one that descends.
    rise: f64,
    /// The corridors' crossing, in the middle of a plot.
    core: Rect,
    rng: &'a mut Rng,
    plan: Plan,
    /// The rooms that are not drawn, each with its index in `STYLES`.
    styles: Vec<(usize, usize)>,
}

/// `None` if its drawn rooms make it too large to build.
pub(super) fn plan_of(maze: &Maze, settings: &Settings, drawn: &[DrawnRoom], rng: &mut Rng) -> Option<Plan> {
    let [low, high] = drawn.iter().fold([0.0, settings.room_height[1].into()], |[low, high], it| {
        [it.heights[0].min(low), it.heights[1].max(high)]
    });
    let rise = ((high - low + SLABS) / CELL).ceil() * CELL * if settings.descends { -1.0 } else { 1.0 };
    let width = cells(settings.corridor_width);
    let core = Rect { low: IVec2::splat(-width / 2), high: IVec2::splat(width - width / 2) };
    let mut drafter = Drafter { maze, settings, rise, core, rng, plan: Plan::default(), styles: Vec::new() };
    let stairs = drafter.place_stairs();
    let shapes: Vec<_> = (0..maze.plots.len()).map(|plot| drafter.shape(plot, &stairs, drawn)).collect();
    let middles = drafter.middles(&shapes);
    let rects: Vec<_> =
        shapes.iter().zip(&middles).map(|(shape, &middle)| shape.rect.shifted(middle)).collect();
    let mut annexes = Vec::new();
    drafter.add_corridors(&rects, &middles);
    for (plot, shape) in shapes.iter().enumerate() {
        match shape.fit.as_ref().zip(maze.plots[plot].drawn) {
            Some((fit, (index, _))) => {
                annexes.extend(drafter.add_drawn(plot, &drawn[index].plan, fit, middles[plot]))
            }
            None => drafter.add_room(plot, rects[plot]),
        }
    }
    stairs.iter().for_each(|(&link, &sides)| drafter.add_stair(link, sides, &middles));
    drafter.plan.rooms.extend(annexes);
    if !drawn.is_empty() {
        mark_ways(&mut drafter.plan)?;
    }
    drafter.choose_materials();
    Some(drafter.plan)
}

fn edges(rect: Rect) -> [[f64; 2]; 2] {
    [0, 1].map(|axis| [rect.low[axis], rect.high[axis]].map(|it| f64::from(it) * CELL))
}

impl Drafter<'_> {
    fn level(&self, plot: usize) -> f64 {
        // The sum turns a negative zero into a plain one.
        self.maze.plots[plot].floor as f64 * self.rise + 0.0
    }

    fn between(&mut self, least: i32, most: i32) -> i32 {
        least + self.rng.below((most - least + 1) as usize) as i32
    }

    /// By link: the side of the plot that each stair stands on, and the way that it rises.
    fn place_stairs(&mut self) -> BTreeMap<usize, [Side; 2]> {
        let (maze, mut stairs) = (self.maze, BTreeMap::<usize, [Side; 2]>::new());
        for link in (0..maze.links.len()).filter(|&it| maze.is_stair(it)) {
            let ends = maze.links[link].ends;
            let doorways = |side: Side| ends.iter().filter(|&&it| maze.open_sides(it)[side as usize]).count();
            let quietest = Side::ALL
                .into_iter()
                .min_by_key(|&it| (doorways(it), self.rng.below(64)))
                .unwrap_or(Side::PlusX);
            let arrival = ends[0].checked_sub(1).and_then(|it| stairs.get(&it));
            let side = arrival.map_or(quietest, |it| it[0].opposite());
            stairs.insert(link, [side, Side::ALL[2 * (1 - side.axis()) + self.rng.below(2)]]);
        }
        stairs
    }

    /// Beside the corridors' line, from the middle of its plot.
    fn stair_rect(&self, side: Side) -> Rect {
        let run = (self.rise.abs() * STAIR_RUN / CELL).ceil() as i32;
        let (way, near) = (side.direction(), self.core.high.x + 1);
        Rect::between(
            way * near - way.perp() * (run / 2),
            way * (near + STAIR_WIDTH) + way.perp() * (run - run / 2),
        )
    }

    fn shape(&mut self, plot: usize, stairs: &BTreeMap<usize, [Side; 2]>, drawn: &[DrawnRoom]) -> Shape {
        let open_sides = self.maze.open_sides(plot);
        if let Some(fit) =
            self.maze.plots[plot].drawn.and_then(|(index, turns)| drawn[index].fit(open_sides, turns))
        {
            return Shape { rect: fit.bounds, fit: Some(fit) };
        }
        let around = |&[side, rises]: &[Side; 2]| {
            let (stair, along) = (self.stair_rect(side), rises.direction().abs() * LANDING);
            let behind = stair.shifted(side.direction() * PASSAGE * i32::from(open_sides[side as usize]));
            let hall = self.core.grown().shifted(-side.direction() * 2);
            Rect { low: stair.low - along, high: stair.high + along }.union(behind).union(hall)
        };
        let hall = self.maze.plots[plot]
            .links
            .iter()
            .filter_map(|it| stairs.get(it))
            .map(around)
            .reduce(Rect::union);
        let rect = hall.map(|it| it.union(self.core.grown())).unwrap_or_else(|| {
            let ([least, most], core) = (self.settings.room_size.map(cells), self.core.grown());
            let [x, z] = [0, 1].map(|_| {
                let size = self.between(least, most);
                let low = self.between(
                    (core.high.x - size).max(-(most + 1) / 2),
                    core.low.x.min((most + 1) / 2 - size),
                );
                [low, low + size]
            });
            Rect { low: IVec2::new(x[0], z[0]), high: IVec2::new(x[1], z[1]) }
        });
        Shape { rect, fit: None }
    }

    /// Each row and each column of the lattice is as wide as its widest room.
    fn middles(&self, shapes: &[Shape]) -> Vec<IVec2> {
        let lines = [0, 1].map(|axis| {
            let mut reaches = BTreeMap::<i32, [i32; 2]>::new();
            for (plot, shape) in self.maze.plots.iter().zip(shapes) {
                let ([low, high], rect) =
                    (reaches.entry(plot.place[axis]).or_default(), shape.rect.union(self.core.grown()));
                (*low, *high) = (rect.low[axis].min(*low), rect.high[axis].max(*high));
            }
            let (mut end, gap) = (0, cells(self.settings.corridor_length));
            let mut lines: BTreeMap<i32, i32> = BTreeMap::new();
            for (&line, [low, high]) in &reaches {
                lines.insert(line, end - low);
                end += high - low + gap;
            }
            // The first room is on x = 0, and the outer wall of its row ends at z = 0.
            let origin = if axis == 0 { lines[&0] } else { end - gap + 1 };
            lines.values_mut().for_each(|it| *it -= origin);
            lines
        });
        self.maze.plots.iter().map(|it| IVec2::new(lines[0][&it.place.x], lines[1][&it.place.y])).collect()
    }

    fn add_corridors(&mut self, rects: &[Rect], middles: &[IVec2]) {
        let (maze, height) = (self.maze, decimal(self.settings.corridor_height));
        let [x, z] =
            edges(Rect { low: self.core.low.with_y(rects[0].high.y), high: self.core.high.with_y(0) });
        self.plan.doorways.push(Doorway {
            x,
            z,
            height,
            opens: Some(Side::PlusZ),
            tags: vec!["entrance".into()],
            ..Doorway::default()
        });
        for (_, link) in maze.links.iter().enumerate().filter(|it| !maze.is_stair(it.0)) {
            let [first, second] = link.ends;
            let axis = (maze.plots[first].place - maze.plots[second].place).abs().max_position();
            let (mut rect, gap) =
                (self.core.shifted(middles[first]), rects[first].intersection(rects[second]));
            (rect.low[axis], rect.high[axis]) = (gap.high[axis], gap.low[axis]);
            let tags = [("main_path", link.is_on_main_path), ("locked", link.lock.is_some())];
            let tags = tags.into_iter().filter(|it| it.1).map(|it| it.0.into()).collect();
            let ([x, z], lock) =
                (edges(rect), link.lock.map(|it| self.settings.keys[it].clone()).unwrap_or_default());
            self.plan.doorways.push(Doorway {
                x,
                z,
                floor: self.level(first),
                height,
                opens: None,
                tags,
                lock,
            });
        }
    }

    /// Adds its plot's tags and keys.
    fn mark(&self, plot: usize, room: &mut Room) {
        let own = &self.maze.plots[plot];
        let tags: Vec<_> = own
            .tags
            .iter()
            .filter(|tag| !room.tags.iter().any(|it| it == *tag))
            .map(ToString::to_string)
            .collect();
        room.tags.extend(tags);
        room.keys.extend(own.keys.iter().map(|&it| self.settings.keys[it].clone()));
        if room.name.is_empty() {
            room.name = format!("room_{plot}");
        }
    }

    fn add_room(&mut self, plot: usize, rect: Rect) {
        let (settings, [x, z], [least, most]) = (self.settings, edges(rect), self.settings.room_height);
        let height =
            decimal(least) + f64::from(self.between(0, (f64::from(most - least) / CELL) as i32)) * CELL;
        let mut room = Room { x, z, floor: self.level(plot), height, ..Room::default() };
        self.mark(plot, &mut room);
        room.tags.extend(
            settings.random_tags.iter().filter(|it| self.rng.between(0.0, 1.0) < it.1).map(|it| it.0.clone()),
        );
        self.styles.push((plot, self.rng.below(STYLES.len())));
        if !self.maze.plots[plot].tags.contains(&"stairs") {
            self.add_features(
                Rect { low: rect.low + PASSAGE, high: rect.high - PASSAGE },
                room.floor,
                plot == 0,
            );
        }
        self.plan.rooms.push(room);
    }

    fn choose_materials(&mut self) {
        for &(room, style) in &self.styles {
            let (room, (wall, floor)) = (&mut self.plan.rooms[room], STYLES[style]);
            let choose = |list: &[(String, String)], plain: &str| {
                let tagged = list.iter().find(|it| room.tags.contains(&it.0));
                tagged
                    .or_else(|| list.iter().find(|it| it.0.is_empty()))
                    .map_or(plain.into(), |it| it.1.clone())
            };
            (room.wall_material, room.floor_material) =
                (choose(&self.settings.wall_materials, wall), choose(&self.settings.floor_materials, floor));
        }
    }

    /// Four pillars, or a pit, within the passage round a room.
    fn add_features(&mut self, inner: Rect, floor: f64, is_start: bool) {
        let (size, [pit, pillars]) = (inner.size(), [0, 1].map(|_| self.rng.between(0.0, 1.0)));
        if size.min_element() >= 4 && !is_start && pit < self.settings.pit_chance {
            let own = IVec2::new(self.between(3, size.x), self.between(3, size.y));
            let low =
                inner.low + IVec2::new(self.between(0, size.x - own.x), self.between(0, size.y - own.y));
            let [x, z] = edges(Rect { low, high: low + own });
            self.plan.pits.push(Pit { x, z, floor, ..Pit::default() });
        } else if size.min_element() >= 8
            && pillars < self.settings.pillar_chance
            && self.plan.pillars.len() < MAX_PILLARS
        {
            let width = 1 + i32::from(size.min_element() >= 12);
            for corner in
                [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|it| inner.low + it * (size - width))
            {
                let [x, z] = edges(Rect { low: corner, high: corner + width });
                self.plan.pillars.push(Pillar { x, z, floor, height: 0.0 });
            }
        }
    }

    fn add_stair(&mut self, link: usize, [side, rises]: [Side; 2], middles: &[IVec2]) {
        let ends = self.maze.links[link].ends;
        let ([x, z], [a, b]) =
            (edges(self.stair_rect(side).shifted(middles[ends[0]])), ends.map(|it| self.level(it)));
        self.plan.ramps.push(Ramp {
            x,
            z,
            from: a.min(b),
            to: a.max(b),
            rises,
            steps: !self.settings.use_ramps,
        });
    }

    /// Its first room takes the plot's index. Gives the others.
    fn add_drawn(&mut self, plot: usize, drawn: &Plan, fit: &Fit, middle: IVec2) -> Vec<Room> {
        let (mut own, level) = (drawn.clone(), self.level(plot));
        let place = |x: &mut [f64; 2], z: &mut [f64; 2], floor: &mut f64| {
            let [a, b] = [0, 1]
                .map(|it| turn(IVec2::from([x[it], z[it]].map(|it| (it / CELL).round() as i32)), fit.turns));
            ([*x, *z], *floor) = (edges(Rect::between(a, b).shifted(fit.shift + middle)), *floor + level);
        };
        own.rooms.iter_mut().for_each(|it| place(&mut it.x, &mut it.z, &mut it.floor));
        own.doorways.iter_mut().for_each(|it| place(&mut it.x, &mut it.z, &mut it.floor));
        own.pillars.iter_mut().for_each(|it| place(&mut it.x, &mut it.z, &mut it.floor));
        own.pits.iter_mut().for_each(|it| place(&mut it.x, &mut it.z, &mut it.floor));
        for it in &mut own.ramps {
            place(&mut it.x, &mut it.z, &mut it.from);
            (it.to, it.rises) = (it.to + level, Side::towards(turn(it.rises.direction(), fit.turns)));
        }
        let kept = own
            .doorways
            .into_iter()
            .enumerate()
            .filter(|(index, it)| it.opens.is_none() || fit.entrances.contains(index));
        self.plan.doorways.extend(kept.map(|(_, it)| Doorway { opens: None, ..it }));
        self.plan.ramps.extend(own.ramps);

        self.plan.pillars.extend(own.pillars);
        self.plan.pits.extend(own.pits);
        // The generator says where these are.
        let goal = own.rooms.iter().position(|it| it.tags.iter().any(|it| it == "goal")).unwrap_or(0);
        own.rooms.iter_mut().for_each(|room| room.tags.retain(|it| it != "start" && it != "goal"));
        self.mark(plot, &mut own.rooms[0]);
        if plot == self.maze.goal {
            own.rooms[0].tags.retain(|it| it != "goal");
            own.rooms[goal].tags.push("goal".into());
        }
        self.plan.rooms.push(own.rooms.remove(0));
        own.rooms
    }
}

/// To the millimetre, so that 2.4 stays 2.4 in a file.
fn decimal(metres: f32) -> f64 {
    (f64::from(metres) * 1000.0).round() / 1000.0
}
