//! What each kind of pathfinding work counts for. A unit is about 10 ns on one core of the machine that `docs/performance.md`
//! names. Only the counts decide what is done on a tick, so the result is the same on any machine.

/// All that is done on one tick, and the part of it that may go on answering bodies.
pub(super) const TICK: i64 = 160_000;
pub(super) const ANSWERS: i64 = 80_000;

/// The least that a search or a tile gets at a time, and the cost of sharing out one round of them.
pub(super) const SLICE: i64 = 6000;
pub(super) const ROUND: i64 = 1500;

/// Copying the level: once, for each obstacle, and for each square metre of terrain and of scatter.
pub(super) const SITE: u32 = 150;
pub(super) const OBSTACLE: u32 = 8;
pub(super) const GROUND: u32 = 2;
pub(super) const SCATTER: u32 = 2;

/// One question to one obstacle.
pub(super) const REST: u32 = 3;
pub(super) const TERRAIN_REST: u32 = 6;
pub(super) const GAP: u32 = 4;

/// Building a tile: a cell, a walk between two places, a look at an area, and merging one place into a polygon.
pub(super) const CELL: u32 = 8;
pub(super) const WALK: u32 = 2;
pub(super) const AREA: u32 = 8;
pub(super) const MERGE: u32 = 5;

/// Joining a tile to its neighbours: once, and for each crossing.
pub(super) const STITCH: u32 = 300;
pub(super) const CROSSING: u32 = 6;

/// Using tiles: an answer, finding a point's polygon, one polygon of a line, one of a search, and one edge of either.
pub(super) const ANSWER: u32 = 30;
pub(super) const LOCATE: u32 = 10;
pub(super) const RAY_STEP: u32 = 5;
pub(super) const EXPANSION: u32 = 12;
pub(super) const EDGE: u32 = 4;
