//! A room as a map draws it.

use glam::Vec2;

use super::RoomGraph;
use super::rect::Rect;

/// Each is the corners of a rectangle in x and z.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RoomMap {
    pub floor: Vec<[Vec2; 2]>,
    /// With the corridors that those lead to.
    pub doorways: Vec<[Vec2; 2]>,
    /// Ramps too, and the stairwells in its floor.
    pub stairs: Vec<[Vec2; 2]>,
    /// Pits and pillars.
    pub obstacles: Vec<[Vec2; 2]>,
}

impl RoomGraph {
    pub fn map_of(&self, room: usize) -> RoomMap {
        let (features, draw) = (&self.features[room], |it: &Rect| self.corners(*it).map(|it| it.as_vec2()));
        let doorways = self
            .doorways_of(room)
            .into_iter()
            .flat_map(|it| &self.claims.owned[self.room_count() + it].rects);
        RoomMap {
            floor: self.claims.owned[room].rects.iter().map(draw).collect(),
            doorways: doorways.map(draw).collect(),
            stairs: features.ramps.iter().chain(&features.stairwells).map(draw).collect(),
            obstacles: features
                .pits
                .iter()
                .chain(features.pillars.iter().map(|it| &it.rect))
                .map(draw)
                .collect(),
        }
    }
}
