//! What scripts ask a dungeon about its rooms. Every position is global.

use glam::{Affine3A, Vec2, Vec3};
use godot::prelude::*;
use loam_core::structures::dungeon::{FloorSpace, Footprint, MAX_POINTS};

use super::LoamDungeon3D;
use super::built::{Built, Indices};
use crate::support::convert::{ToCore, ToEngine, from_strings};

/// The radius that is kept free round a room's centre, and the width that is round a point on a wall, in metres.
const CLEARANCE: f32 = 0.5;

fn listed(indices: &Indices, items: impl IntoIterator<Item = usize>) -> PackedInt32Array {
    items.into_iter().map(|it| indices.outer(it) as i32).collect()
}

#[godot_api(secondary)]
impl LoamDungeon3D {
    /// Returns the number of rooms. Rooms are known by their indices in `plan.rooms`.
    #[func]
    fn get_room_count(&mut self) -> i64 {
        self.built().map_or(0, |it| it.rooms.end() as i64)
    }

    /// Returns the index in `plan.rooms` of the room at a global position, or -1. A doorway is in no room.
    #[func]
    fn get_room_at(&mut self, position: Vector3) -> i64 {
        let point = self.to_plan(position);
        self.built().and_then(|it| Some(it.rooms.outer(it.graph().room_at(point)?) as i64)).unwrap_or(-1)
    }

    /// Returns the index in `plan.doorways` of the doorway or corridor at a global position, or -1.
    #[func]
    fn get_doorway_at(&mut self, position: Vector3) -> i64 {
        let point = self.to_plan(position);
        self.built()
            .and_then(|it| Some(it.doorways.outer(it.graph().doorway_at(point)?) as i64))
            .unwrap_or(-1)
    }

    /// Returns the rooms that a doorway, a corridor, a ramp or a stair joins to a room, and those that it touches with
    /// no wall between.
    #[func]
    fn get_room_neighbors(&mut self, room: i64) -> PackedInt32Array {
        self.room(room).map(|(it, room)| listed(&it.rooms, it.graph().neighbours(room))).unwrap_or_default()
    }

    /// Returns the doorways that lead out of a room, with any further corridors that those lead to.
    #[func]
    fn get_room_doorways(&mut self, room: i64) -> PackedInt32Array {
        self.room(room)
            .map(|(it, room)| listed(&it.doorways, it.graph().doorways_of(room)))
            .unwrap_or_default()
    }

    /// Returns the rooms that a doorway joins.
    #[func]
    fn get_doorway_rooms(&mut self, doorway: i64) -> PackedInt32Array {
        self.doorway(doorway)
            .map(|(it, doorway)| listed(&it.rooms, it.graph().rooms_of(doorway)))
            .unwrap_or_default()
    }

    /// Returns the global transform of a door in a doorway: on the floor in its middle, with X along its width. +Z
    /// faces the outside, or else the earlier room.
    #[func]
    fn get_doorway_transform(&mut self, doorway: i64) -> Transform3D {
        let place = self.place();
        self.doorway(doorway)
            .map(|(it, doorway)| (place * it.graph().opening(doorway).transform).to_engine())
            .unwrap_or_default()
    }

    /// Returns a doorway's width and height, in the dungeon's own units.
    #[func]
    fn get_doorway_size(&mut self, doorway: i64) -> Vector2 {
        self.doorway(doorway)
            .map(|(it, doorway)| it.graph().opening(doorway).size.to_engine())
            .unwrap_or_default()
    }

    /// Returns a global box round a room's air.
    #[func]
    fn get_room_bounds(&mut self, room: i64) -> Aabb {
        let place = self.place().to_engine();
        let bounds = self.room(room).map(|(it, room)| it.graph().bounds(room));
        bounds
            .map(|[low, high]| place * Aabb::new(low.to_engine(), (high - low).to_engine()))
            .unwrap_or_default()
    }

    /// Returns the global point on a room's floor that is nearest to its middle, and clear of pillars, pits, stairs and
    /// furnishings.
    #[func]
    fn get_room_center(&mut self, room: i64) -> Vector3 {
        let Some((mut space, room)) = self.free_space(room, 0) else { return Vector3::ZERO };
        let free = [CLEARANCE, 0.0].into_iter().find_map(|it| space.in_middle(&Footprint::round(it), 0.0));
        let middle = || {
            self.built
                .as_ref()
                .map(|it| it.graph().bounds(room))
                .map(|[low, high]| low.midpoint(high).with_y(low.y))
        };
        self.place()
            .transform_point3(free.map(|it| it.translation.into()).or_else(middle).unwrap_or_default())
            .to_engine()
    }

    /// Returns the number of steps from one room to each room, by index. It is -1 where nothing leads. Locks are
    /// ignored.
    #[func]
    fn get_room_distances(&mut self, from: i64) -> PackedInt32Array {
        let Some((built, from)) = self.room(from) else { return PackedInt32Array::new() };
        let mut all = vec![-1; built.rooms.end()];
        for (room, distance) in built.graph().distances(from).into_iter().enumerate() {
            all[built.rooms.outer(room)] = distance.map_or(-1, |it| it as i32);
        }
        all.into()
    }

    /// Returns the fewest steps from one room to another, or -1 if nothing leads there. Neighbours are 1 apart.
    #[func]
    fn get_room_distance(&mut self, from: i64, to: i64) -> i64 {
        self.get_room_path(from, to).len() as i64 - 1
    }

    /// Returns the fewest rooms from one room to another, with both. It is empty if nothing leads there.
    #[func]
    fn get_room_path(&mut self, from: i64, to: i64) -> PackedInt32Array {
        let Some((_, from)) = self.room(from) else { return PackedInt32Array::new() };
        self.room(to).map(|(it, to)| listed(&it.rooms, it.graph().path(from, to))).unwrap_or_default()
    }

    /// Returns the room that is the most steps from a room.
    #[func]
    fn get_farthest_room(&mut self, #[opt(default = 0)] from: i64) -> i64 {
        self.room(from).map_or(-1, |(it, from)| it.rooms.outer(it.graph().farthest(from)) as i64)
    }

    /// Returns a room's tags.
    #[func]
    fn get_room_tags(&mut self, room: i64) -> PackedStringArray {
        self.room(room).map(|(it, room)| from_strings(&it.plan.rooms[room].tags)).unwrap_or_default()
    }

    /// Returns the rooms that have a tag.
    #[func]
    fn get_rooms_with_tag(&mut self, tag: String) -> PackedInt32Array {
        let find = |it: &Built| {
            listed(
                &it.rooms,
                (0..it.plan.rooms.len()).filter(|&room| it.plan.rooms[room].tags.contains(&tag)),
            )
        };
        self.built().map(find).unwrap_or_default()
    }

    /// Returns the doorways that have a tag.
    #[func]
    fn get_doorways_with_tag(&mut self, tag: String) -> PackedInt32Array {
        let find = |it: &Built| {
            listed(
                &it.doorways,
                (0..it.plan.doorways.len()).filter(|&door| it.plan.doorways[door].tags.contains(&tag)),
            )
        };
        self.built().map(find).unwrap_or_default()
    }

    /// Returns the number of floors. A room that is 2.5 m or more above the lowest of a floor begins the next.
    #[func]
    fn get_floor_count(&mut self) -> i64 {
        self.built().map_or(0, |it| it.graph().floor_count() as i64)
    }

    /// Returns the floor that a room is on, from 0 for the lowest.
    #[func]
    fn get_room_floor(&mut self, room: i64) -> i64 {
        self.room(room).map_or(-1, |(it, room)| it.graph().floor_of(room) as i64)
    }

    /// Returns up to `count` random global points on a room's floor, each with `radius` clear of walls, pillars, pits,
    /// stairs, furnishings and the other points. The same seed gives the same points.
    #[func]
    fn get_floor_points(
        &mut self,
        room: i64,
        count: i64,
        #[opt(default = 0)] seed: i64,
        #[opt(default = 0.5)] radius: f32,
    ) -> PackedVector3Array {
        let places = self.points((room, count, seed), ("radius", radius), |space| {
            space.on_floor(&Footprint::round(radius), 0.0)
        });
        places.into_iter().map(|it| it.origin).collect()
    }

    /// Returns up to `count` random global transforms on a room's walls, `height` above the floor, with +Z into the
    /// room. They are clear of doorways, furnishings and each other. The same seed gives the same places.
    #[func]
    fn get_wall_points(
        &mut self,
        room: i64,
        count: i64,
        #[opt(default = 0)] seed: i64,
        #[opt(default = 1.5)] height: f32,
    ) -> Array<Transform3D> {
        let footprint = Footprint {
            bounds: [Vec3::NEG_X * CLEARANCE / 2.0, Vec3::new(0.5, 0.0, 1.0) * CLEARANCE],
            is_solid: false,
        };
        self.points((room, count, seed), ("height", height), |space| space.on_wall(&footprint, height))
            .into_iter()
            .collect()
    }

    /// Internal: for the minimap, arrays of the rectangles of a room's doorways, floor, obstacles and stairs.
    #[func]
    fn _get_room_map(&mut self, room: i64) -> Array<Variant> {
        let Some(map) = self.room(room).map(|(it, room)| it.graph().map_of(room)) else {
            return Array::new();
        };
        let rect = |[low, high]: [Vec2; 2]| Rect2::from_position_end(low.to_engine(), high.to_engine());
        [map.doorways, map.floor, map.obstacles, map.stairs]
            .into_iter()
            .map(|it| it.into_iter().map(rect).collect::<Array<Rect2>>().to_variant())
            .collect()
    }
}

impl LoamDungeon3D {
    /// Up to date.
    pub(super) fn built(&mut self) -> Option<&Built> {
        self.refresh();
        self.built.as_ref()
    }

    pub(super) fn place(&self) -> Affine3A {
        let node = self.base();
        if node.is_inside_tree() { node.get_global_transform() } else { node.get_transform() }.to_core()
    }

    pub(super) fn to_plan(&self, position: Vector3) -> Vec3 {
        self.place().inverse().transform_point3(position.to_core())
    }

    /// With the core's index of a room. `None` after printing an error.
    pub(super) fn room(&mut self, room: i64) -> Option<(&Built, usize)> {
        self.item("room", room, |it| &it.rooms)
    }

    pub(super) fn doorway(&mut self, doorway: i64) -> Option<(&Built, usize)> {
        self.item("doorway", doorway, |it| &it.doorways)
    }

    fn item(&mut self, noun: &str, index: i64, indices: fn(&Built) -> &Indices) -> Option<(&Built, usize)> {
        let built = self.built();
        let found = built.and_then(|it| Some((it, indices(it).inner(index)?)));
        if found.is_none() {
            godot_error!(
                "LoamDungeon3D: there is no {noun} {index}. The plan has {}.",
                built.map_or(0, |it| indices(it).end())
            );
        }
        found
    }

    /// What its furnishings leave of a room.
    fn free_space(&mut self, room: i64, seed: i64) -> Option<(FloorSpace, usize)> {
        let (_, room) = self.room(room)?;
        self.plan_furnishings();
        let mut space = self
            .furnished
            .space_of(room)
            .or_else(|| Some(FloorSpace::of(self.built.as_ref()?.graph(), room)))?;
        space.reseed(seed as u64, room);
        Some((space, room))
    }

    fn points(
        &mut self,
        (room, count, seed): (i64, i64, i64),
        (name, metres): (&str, f32),
        take: impl Fn(&mut FloorSpace) -> Option<Affine3A>,
    ) -> Vec<Transform3D> {
        if !(0..=MAX_POINTS as i64).contains(&count) {
            godot_error!("LoamDungeon3D: count must be from 0 to {MAX_POINTS}, not {count}.");
        } else if !(0.0..=1.0e5).contains(&metres) {
            godot_error!("LoamDungeon3D: {name} must be from 0 to 100000, not {metres}.");
        } else if let Some((mut space, _)) = self.free_space(room, seed) {
            return (0..count).map_while(|_| Some((self.place() * take(&mut space)?).to_engine())).collect();
        }
        Vec::new()
    }
}
