//! All that decides where a body can go, and what that costs it. Bodies that agree in it share their tiles.

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles};
use serde::{Deserialize, Serialize};

use crate::base::hash::fold;
use crate::collision::surroundings::SKIN;
use crate::navigation::AgentParams;

/// A cell's width, in radii. Any wider, and a thin wall could stand between two cells' middles and touch neither.
const CELL_RADII: f32 = 1.25;

/// A tile is this many cells wide, or fewer if that would be more than this many metres.
pub(super) const MAX_TILE_CELLS: i32 = 32;
const MAX_TILE_WIDTH: f32 = 40.0;

/// The farthest that a jump is looked for, in cells.
const MAX_LEAP_CELLS: f32 = 16.0;

/// The share of a perfect jump's length that it counts on.
const LEAP_MARGIN: f32 = 0.9;

/// What a character can do besides walk. The agents of a crowd have the default, which is nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Abilities {
    /// In metres.
    pub jump_height: f32,
    /// The gravity that its jumps are planned for.
    pub gravity: f32,
    /// Its speed along the ground during a jump.
    pub jump_speed: f32,
    pub can_climb: bool,
}

/// Lengths are rounded, so that a shape keeps its tiles as it turns.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct Traveller {
    /// With the room that the character controller keeps round it.
    pub radius: f32,
    pub height: f32,
    pub step: f32,
    pub floor_cos: f32,
    pub floor_tan: f32,
    pub is_flying: bool,
    /// The height that it keeps, if it has no ground beneath it.
    pub hover: Option<f32>,
    /// The layers that block it, and those that it is on.
    pub mask: u32,
    pub layer: u32,
    pub jump_height: f32,
    pub jump_speed: f32,
    pub gravity: f32,
    pub drop_height: f32,
    pub can_climb: bool,
    pub can_open_doors: bool,
    pub road_cost: f32,
    /// In shallow water, and in deep.
    pub water_costs: [f32; 2],
    /// In metres.
    pub cell: f32,
    pub tile_cells: i32,
}

impl Traveller {
    pub fn of(params: &AgentParams) -> Self {
        let (body, tuning, abilities) = (&params.body, params.tuning.unwrap_or_default(), params.abilities);
        let [radius, height] = [body.shape.girth(), body.shape.height()]
            .map(|it| ((it * 200.0 + 0.5) as u32).max(4) as f32 / 200.0);
        let (sin, cos) = libm::sincosf(body.floor_max_angle.clamp(0.0, 1.48) + 0.002);
        let (walks, cell) = (!body.floating, radius * CELL_RADII);
        let jumps =
            f32::from(walks && tuning.can_jump && abilities.gravity > 0.0 && abilities.jump_height > 0.0);
        let on_foot = |cost: f32| if walks { cost } else { 1.0 };
        Self {
            radius: radius + SKIN,
            height,
            step: body.max_step_height * f32::from(walks),
            floor_cos: cos,
            floor_tan: sin / cos,
            is_flying: body.floating,
            hover: None,
            mask: body.mask,
            layer: params.layer,
            jump_height: abilities.jump_height * jumps,
            jump_speed: (abilities.jump_speed * 2.0) as u32 as f32 / 2.0 * jumps,
            gravity: abilities.gravity * jumps,
            drop_height: tuning.max_drop_height * f32::from(walks),
            can_climb: walks && abilities.can_climb,
            can_open_doors: tuning.can_open_doors,
            road_cost: on_foot(tuning.road_cost),
            water_costs: [tuning.shallow_water_cost, tuning.deep_water_cost].map(on_foot),
            cell,
            tile_cells: ((MAX_TILE_WIDTH / cell) as i32).clamp(4, MAX_TILE_CELLS),
        }
    }

    pub fn fingerprint(&self) -> u64 {
        let flags = [self.is_flying, self.can_climb, self.can_open_doors].map(f32::from);
        let size = [self.radius, self.height, self.step, self.floor_cos, self.hover.unwrap_or(f32::MAX)];
        let leaps = [self.jump_height, self.jump_speed, self.gravity, self.drop_height];
        let numbers =
            size.into_iter().chain(leaps).chain(flags).chain(self.water_costs).chain([self.road_cost]);
        fold(u64::from(self.mask) << 32 | u64::from(self.layer), numbers)
    }

    /// That of its core.
    pub fn length(&self) -> f32 {
        (self.height - 2.0 * self.radius).max(0.0)
    }

    pub fn tile_width(&self) -> f32 {
        self.cell * self.tile_cells as f32
    }

    pub fn cell_of(&self, point: Vec3) -> IVec2 {
        (point.xz() / self.cell).clamp(Vec2::splat(-1e9), Vec2::splat(1e9)).floor().as_ivec2()
    }

    pub fn tile_of(&self, point: Vec3) -> IVec2 {
        self.cell_of(point).div_euclid(IVec2::splat(self.tile_cells))
    }

    pub fn middle_of(&self, cell: IVec2) -> Vec2 {
        (cell.as_vec2() + 0.5) * self.cell
    }

    /// How far it goes in a jump that rises `apex` metres, and lands `rise` metres higher than it began.
    pub fn leap_length(&self, apex: f32, rise: f32) -> f32 {
        let seconds = |height: f32| (2.0 * height.max(0.0) / self.gravity).sqrt();
        if apex > 0.0 { LEAP_MARGIN * self.jump_speed * (seconds(apex) + seconds(apex - rise)) } else { 0.0 }
    }

    /// How far from a takeoff a landing is looked for, in metres.
    pub fn leap_reach(&self) -> f32 {
        self.leap_length(self.jump_height, -self.jump_height)
            .clamp(2.0 * self.cell, MAX_LEAP_CELLS * self.cell)
    }

    /// How far beyond a tile the level bears on it, in metres.
    pub fn tile_margin(&self) -> f32 {
        4.0 * self.cell + if self.is_flying { 0.0 } else { self.leap_reach() }
    }
}
