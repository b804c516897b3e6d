//! Where one size of body can stand, and between which of those places it can walk. Nothing is baked: a link is tried
//! with the character controller when a search first wants it, and forgotten when the level changes there.

use glam::{IVec2, IVec3, Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::collision::CollisionWorld;
use crate::movement::{Character, CharacterSettings, WalkProbe};

/// A cell's width, in radii. Any wider, and one cell could reach both sides of a thin wall.
const CELL_RADII: f32 = 1.25;

/// The height of a storey, in radii. It is low enough to tell a step from the floor beside it.
const STOREY_RADII: f32 = 0.45;

/// Each is opposite the one two on.
pub(super) const SIDES: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y];

/// A cell's x, its storey, and its z.
pub(super) type Key = IVec3;

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize)]
enum Link {
    Untried,
    Blocked,
    /// To this many storeys up.
    Open(i8),
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) struct Node {
    pub state: Character,
    /// Whether a wall keeps it off the middle of its cell, or one of its sides is blocked.
    pub is_cramped: bool,
    links: [Link; 4],
}

#[derive(Deserialize, Serialize)]
pub(super) struct Graph {
    pub body: CharacterSettings,
    pub cell: f32,
    storey: f32,
    nodes: FxHashMap<Key, Node>,
}

impl Graph {
    pub fn new(body: CharacterSettings) -> Self {
        let (cell, storey) = (body.shape.girth() * CELL_RADII, body.shape.girth() * STOREY_RADII);
        Self { body, cell, storey, nodes: FxHashMap::default() }
    }

    pub fn key_of(&self, feet: Vec3) -> Key {
        let scaled = feet / Vec3::new(self.cell, self.storey, self.cell) + Vec3::Y * 0.5;
        scaled.clamp(Vec3::splat(-1e9), Vec3::splat(1e9)).floor().as_ivec3()
    }

    fn middle_of(&self, cell: IVec2) -> Vec2 {
        (cell.as_vec2() + 0.5) * self.cell
    }

    pub fn node(&self, key: Key) -> Option<&Node> {
        self.nodes.get(&key)
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The node for a place where a body stands.
    pub fn add(&mut self, state: Character) -> Key {
        let key = self.key_of(state.feet);
        let is_cramped = state.feet.xz().distance(self.middle_of(key.xz())) > 0.02;
        self.nodes.entry(key).or_insert(Node { state, is_cramped, links: [Link::Untried; 4] });
        key
    }

    /// The node on one side, if the link to it is known to be open.
    pub fn known_neighbour(&self, key: Key, side: usize) -> Option<Key> {
        let Link::Open(up) = self.nodes.get(&key)?.links[side] else { return None };
        Some(key + IVec3::new(SIDES[side].x, up.into(), SIDES[side].y))
    }

    /// The node on one side, if a body can walk there and back. Each walk tried takes from `effort`.
    pub fn neighbour(
        &mut self,
        world: &mut CollisionWorld,
        key: Key,
        side: usize,
        effort: &mut i32,
    ) -> Option<Key> {
        let node = self.nodes.get(&key)?;
        if node.links[side] == Link::Blocked {
            return None;
        }
        let from = node.state;
        if let Some(known) = self.known_neighbour(key, side).filter(|known| self.nodes.contains_key(known)) {
            return Some(known);
        }
        world.prepare_ground(from.feet);
        let (probe, cell) = (WalkProbe::new(world, &self.body), key.xz() + SIDES[side]);
        let lands_in = |state: &Character, cell: IVec2| self.key_of(state.feet).xz() == cell;
        let end =
            probe.hop(from, self.middle_of(cell), effort).filter(|end| lands_in(end, cell)).filter(|&end| {
                // A ledge can be easier to leave than to climb.
                (end.feet.y - from.feet.y).abs() < 0.01
                    || probe
                        .hop(end, from.feet.xz(), effort)
                        .is_some_and(|back| back.feet.distance(from.feet) < self.cell / 4.0)
            });
        let found = end.map(|end| self.add(end));
        self.nodes.get_mut(&key)?.is_cramped |= found.is_none();
        self.nodes.get_mut(&key)?.links[side] =
            found.map_or(Link::Blocked, |found| Link::Open((found.y - key.y) as i8));
        self.nodes.get_mut(&found?)?.links[(side + 2) % 4] = Link::Open((key.y - found?.y) as i8);
        found
    }

    /// The lowest and the highest key whose links a change within a box can affect.
    pub fn keys_near(&self, low: Vec3, high: Vec3) -> (Key, Key) {
        let margin = Vec3::splat(self.body.shape.girth() + 2.0 * self.cell);
        (self.key_of(low - margin - Vec3::Y * self.body.shape.height()), self.key_of(high + margin))
    }

    pub fn clear(&mut self) {
        self.nodes = FxHashMap::default();
    }

    pub fn forget(&mut self, (low, high): (Key, Key)) {
        if (high.as_vec3() - low.as_vec3() + 1.0).element_product() > self.nodes.len() as f32 {
            self.nodes.retain(|key, _| key.cmplt(low).any() || key.cmpgt(high).any());
            return;
        }
        for (x, z) in (low.x..=high.x).flat_map(|x| (low.z..=high.z).map(move |z| (x, z))) {
            (low.y..=high.y).for_each(|y| _ = self.nodes.remove(&IVec3::new(x, y, z)));
        }
    }
}
