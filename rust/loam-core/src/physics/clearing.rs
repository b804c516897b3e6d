//! What a body remembers of the open ground round it, so that it need not ask the world on every tick.

use glam::{Vec2, Vec3, Vec3Swizzles};
use rapier3d::parry::bounding_volume::Aabb;

use super::character::{Character, CharacterSettings};
use super::mover::Mover;
use super::surroundings::SKIN;
use super::world::PhysicsWorld;

/// How far a body goes before it looks round again, along the ground and up or down, in metres.
const RANGE: Vec2 = Vec2::new(1.5, 0.25);

/// The farthest that a look may reach, in metres. It is also how far a change is felt.
const MAX_REACH: f32 = 4.0;

/// The map of changes has this many cells a side, each this many metres wide, and wraps round.
const CELLS: i32 = 64;
const CELL: f32 = 8.0;

/// When anything last changed near each place.
#[derive(Default)]
pub(super) struct ChangeMap {
    latest: u64,
    cells: Vec<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Openness {
    #[default]
    Cluttered,
    /// There is nothing but ground.
    NoWalls,
    /// The ground is one flat surface, or has not come yet, so a move is a sum.
    Level,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clearing {
    centre: Vec3,
    seen: u64,
    /// The reach, height and mask that it was seen for.
    body: (f32, f32, u32),
    openness: Openness,
}

fn cell_of(point: Vec3) -> glam::IVec2 {
    (point.xz() / CELL + 1.0e6).clamp(Vec2::ZERO, Vec2::splat(1.0e9)).as_ivec2()
}

fn index_of(x: i32, z: i32) -> usize {
    ((z % CELLS) * CELLS + x % CELLS) as usize
}

impl ChangeMap {
    pub fn note(&mut self, bounds: Aabb) {
        self.latest += 1;
        self.cells.resize((CELLS * CELLS) as usize, 0);
        let (low, high) = (cell_of(bounds.mins - MAX_REACH), cell_of(bounds.maxs + MAX_REACH));
        let high = high.min(low + CELLS - 1);
        for z in low.y..=high.y {
            (low.x..=high.x).for_each(|x| self.cells[index_of(x, z)] = self.latest);
        }
    }

    fn near(&self, point: Vec3) -> u64 {
        let cell = cell_of(point);
        self.cells.get(index_of(cell.x, cell.y)).copied().unwrap_or(0)
    }
}

impl Clearing {
    /// How open the world is for `margin` metres round a body.
    pub fn openness(
        &mut self,
        world: &PhysicsWorld,
        settings: &CharacterSettings,
        body: &Character,
        margin: f32,
    ) -> Openness {
        let reach = RANGE.x + margin;
        let kind = (reach + settings.figure.girth(), settings.figure.height(), settings.mask);
        if kind.0 >= MAX_REACH || !body.is_upheld() || settings.floating {
            return Openness::Cluttered;
        }
        let moved = (body.feet - self.centre).abs();
        let is_inside = moved.xz().max_element() < RANGE.x && moved.y < RANGE.y;
        if !is_inside || kind != self.body || world.changes.near(self.centre) > self.seen {
            let mover = Mover::new(world, None, settings);
            let around = mover.gather(body.feet, Vec3::new(reach, RANGE.y, reach));
            let is_still = body.deck.is_none_or(|deck| world.motion_of(deck).is_none());
            let is_level = if body.grounded {
                is_still
                    && around.is_one_floor()
                    && around.gaps(Vec3::ZERO).all(|gap| gap.distance < 2.0 * SKIN)
            } else {
                around.is_empty() && !mover.has_ground_below(body.feet)
            };
            let openness = match (around.is_all_ground(mover.floor_tan), is_level) {
                (false, _) => Openness::Cluttered,
                (true, false) => Openness::NoWalls,
                (true, true) => Openness::Level,
            };
            *self = Self { centre: body.feet, seen: world.changes.latest, body: kind, openness };
        }
        self.openness
    }
}
