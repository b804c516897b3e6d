//! Makes a plan of one floor from a seed, with no settings. A seed's plan never changes.
//!
//! Rooms take plots on an uneven lattice, spreading from the entrance. Each is joined to the room that it spread from,
//! and to some of its other neighbours, which makes the loops. All lengths here are in cells.

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::{MAX_ROOMS, STYLES};
use crate::base::hash::{Rng, derive, of_cell};
use crate::base::limits::{OutOfRange, check};
use crate::structures::dungeon::{Doorway, Plan, Room, Side};

/// From the middle of one plot to that of the next. Their borders wander by up to `WANDER`.
const PITCH: i32 = 22;
const WANDER: i32 = 4;

/// A room reaches at least this far from its plot's middle, and a doorway is as wide.
const CORE: i32 = 4;

const HEIGHTS: [f64; 5] = [3.0, 3.0, 3.5, 4.0, 6.0];
/// The first four plots, which make a ring.
const RING: [IVec2; 4] = [IVec2::ZERO, IVec2::NEG_Y, IVec2::new(1, -1), IVec2::X];

/// The two edges of a room on one axis. Half of all edges reach the plot's border, and so share a wall.
fn edges(seed: u64, plot: i32, axis: i32, draws: &mut Rng) -> [i32; 2] {
    let border = |before: i32| {
        before * PITCH + PITCH / 2 - WANDER + (of_cell(seed, before, axis) % (2 * WANDER as u64 + 1)) as i32
    };
    [(border(plot - 1) + 1, 1), (border(plot), -1)].map(|(border, inward)| {
        let spare = (border - plot * PITCH).abs() - CORE;
        border + inward * (draws.below(2) * draws.below(spare as usize + 1)) as i32
    })
}

/// `loops` is the share of the other neighbours that are joined too. With any, four rooms or more have a loop. The way in
/// is at the origin, from +z.
pub fn generate(seed: i64, room_count: i64, loops: f32) -> Result<Plan, OutOfRange> {
    check(&[("room_count", room_count as f32, 1.0, MAX_ROOMS), ("loops", loops, 0.0, 1.0)])?;
    let (seed, mut plan) = (seed as u64, Plan::default());
    let mut draws = Rng(derive(seed, 1));
    let mut taken: FxHashMap<IVec2, [[i32; 2]; 2]> = FxHashMap::default();
    let mut frontier: Vec<(IVec2, IVec2)> = Vec::new();
    let mut front = 0;
    while plan.rooms.len() < room_count as usize {
        let index = plan.rooms.len();
        let (plot, parent) = match RING.get(index) {
            Some(&plot) => (plot, RING[index.saturating_sub(1)]),
            None => frontier.swap_remove(draws.below(frontier.len())),
        };
        if taken.contains_key(&plot) {
            continue;
        }
        let room = [0, 1].map(|axis| edges(seed, plot[axis], axis as i32, &mut draws));
        if index == 0 {
            // The way in stands clear of the whole first row.
            front = PITCH / 2 + WANDER + 1;
            let [x, z] = metres([[-CORE / 2, CORE / 2], [room[1][1], front]], front);
            plan.doorways.push(Doorway { x, z, opens: Some(Side::PlusZ), ..Doorway::default() });
        }
        for step in [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y] {
            let Some(&other) = taken.get(&(plot + step)) else {
                frontier.extend((plot.y + step.y <= 0).then_some((plot + step, plot)));
                continue;
            };
            let chance = if index < RING.len() { loops.ceil() } else { loops };
            if plot + step == parent || (draws.below(1000) as f32) < chance * 1000.0 {
                let axis = step.abs().max_position();
                let middle = plot[1 - axis] * PITCH + draws.below(3) as i32 - 1;
                let mut doorway = [[middle - CORE / 2, middle + CORE / 2]; 2];
                doorway[axis] = [room[axis][1].min(other[axis][1]), room[axis][0].max(other[axis][0])];
                let [x, z] = metres(doorway, front);
                plan.doorways.push(Doorway { x, z, ..Doorway::default() });
            }
        }
        let ([x, z], (walls, floor)) = (metres(room, front), STYLES[draws.below(STYLES.len())]);
        let (name, height) = (format!("room_{index}"), HEIGHTS[draws.below(HEIGHTS.len())]);
        plan.rooms.push(Room {
            name,
            x,
            z,
            floor: 0.0,
            height,
            wall_material: walls.into(),
            floor_material: floor.into(),
            ..Room::default()
        });
        taken.insert(plot, room);
    }
    Ok(plan)
}

fn metres([x, z]: [[i32; 2]; 2], front: i32) -> [[f64; 2]; 2] {
    [x, z.map(|edge| edge - front)].map(|edges| edges.map(|edge| f64::from(edge) * Plan::default().cell_size))
}
