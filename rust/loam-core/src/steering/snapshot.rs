//! Every body as the others see it for one tick, and the search for neighbours among them.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::grid::Grid;

/// The width of the grid's cells, in mean radii.
const CELL_RADII: f32 = 4.0;

/// A search gives up at this many neighbours, which only bodies put down inside each other can have.
const MAX_FOUND: usize = 96;

/// The space that a body takes: an upright cylinder.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spot {
    pub centre: Vec3,
    pub radius: f32,
    pub half_height: f32,
}

/// What else a neighbour shows. Velocities are in metres a real second.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bearing {
    pub velocity: Vec3,
    /// The unit direction that it wants to go in.
    pub course: Vec2,
    /// The way that it wants to go and cannot.
    pub shove: Vec2,
    /// The lower goes first.
    pub rank: f32,
    pub berth: Option<Vec2>,
    pub flock: u64,
    /// Those of a crowd, which stop a character that does not steer. None for a character.
    pub layers: u32,
    /// Whether it does its half of the avoiding.
    pub yields: bool,
    pub resting: bool,
}

#[derive(Default)]
pub(crate) struct Snapshot {
    grid: Grid,
    points: Vec<Vec2>,
    /// Both in the grid's order.
    pub(super) spots: Vec<Spot>,
    pub(super) bearings: Vec<Bearing>,
    pub(super) max_radius: f32,
}

impl Spot {
    /// How far the other is clear above or below. It is negative where they are level.
    pub fn headroom(self, other: Self) -> f32 {
        (other.centre.y - self.centre.y).abs() - (self.half_height + other.half_height)
    }
}

impl Snapshot {
    pub fn take<T>(&mut self, bodies: &[T], spot: impl Fn(&T) -> Spot, bearing: impl Fn(&T) -> Bearing) {
        let mut radii = 0.0;
        self.max_radius = 0.0;
        self.points.clear();
        self.points.extend(bodies.iter().map(&spot).map(|spot| {
            (radii, self.max_radius) = (radii + spot.radius, self.max_radius.max(spot.radius));
            spot.centre.xz()
        }));
        self.spots.resize(bodies.len(), Spot::default());
        self.bearings.resize(bodies.len(), Bearing::default());
        let places = self.grid.sort(&self.points, CELL_RADII * radii / bodies.len() as f32);
        for (body, &place) in bodies.iter().zip(places) {
            (self.spots[place as usize], self.bearings[place as usize]) = (spot(body), bearing(body));
        }
    }

    /// Of the body that had this index when the snapshot was taken.
    pub fn place_of(&self, body: usize) -> usize {
        self.grid.place_of(body)
    }

    /// The places of those whose squared distance from `spot`, less the square of their radii's sum, is
    /// under `sight`. One that is exactly there is among them.
    pub(super) fn near<'a>(&self, spot: Spot, sight: f32, found: &'a mut Vec<u32>) -> &'a [u32] {
        let widest = spot.radius + self.max_radius;
        let mut count = 0;
        found.resize(2 * MAX_FOUND, 0);
        self.grid.near(spot.centre.xz(), (sight + widest * widest).sqrt(), |run| {
            for (first, others) in run.clone().step_by(MAX_FOUND).zip(self.spots[run].chunks(MAX_FOUND)) {
                if count >= MAX_FOUND {
                    return;
                }
                for (place, &other) in (first as u32..).zip(others) {
                    let (reach, above) = (spot.radius + other.radius, spot.headroom(other));
                    let above = if above > 0.0 { above } else { 0.0 };
                    let squared = (other.centre.xz() - spot.centre.xz()).length_squared() + above * above;
                    found[count] = place;
                    count += usize::from(squared - reach * reach < sight);
                }
            }
        });
        &found[..count]
    }
}
