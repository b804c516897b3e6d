//! Works out where rules put their scenes. What a room gets depends only on the seed, the rules and that room.

use glam::{Affine3A, Vec2};

use super::{FloorSpace, Footprint, RoomGraph};
use crate::base::hash::{Rng, derive};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    Floor,
    Wall,
    Middle,
    Doorway,
    /// Each locked doorway.
    Lock,
    /// One for each of a room's keys.
    Key,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FurnishingRule {
    /// What its random numbers are drawn by, so that they do not depend on its place in the list.
    pub id: u64,
    pub placement: Placement,
    /// A room or a doorway needs one of the first, if there are any, and none of the second.
    pub tags: Vec<String>,
    pub excluded_tags: Vec<String>,
    /// The least and the most in a room.
    pub count: [u32; 2],
    /// That a room or a doorway gets any.
    pub chance: f32,
    /// Of its origin over the floor, in metres.
    pub height: f32,
    pub footprint: Footprint,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Furnishing {
    pub rule: usize,
    /// The index of its room or its doorway, and its number among the rule's there.
    pub site: usize,
    pub number: u32,
    pub transform: Affine3A,
    /// The item of a key or a lock.
    pub item: Option<String>,
    /// The width and the height of its doorway.
    pub size: Option<Vec2>,
}

impl FurnishingRule {
    fn suits(&self, tags: &[String]) -> bool {
        let has = |tag: &String| tags.contains(tag);
        (self.tags.is_empty() || self.tags.iter().any(has)) && !self.excluded_tags.iter().any(has)
    }
}

/// With the free space that is left in each room. A lock or a key takes the first rule that suits it, whatever its chance. It
/// stops soon after it has passed the `limit`.
pub fn furnish(
    graph: &RoomGraph,
    rules: &[FurnishingRule],
    seed: u64,
    limit: usize,
) -> (Vec<Furnishing>, Vec<FloorSpace>) {
    let mut all = Vec::new();
    let spaces = (0..graph.room_count())
        .map_while(|room| (all.len() <= limit).then(|| furnish_room(graph, rules, seed, room, &mut all)))
        .collect();
    all.extend(
        (0..graph.plan.doorways.len()).filter_map(|doorway| furnish_doorway(graph, rules, seed, doorway)),
    );
    (all, spaces)
}

fn furnish_room(
    graph: &RoomGraph,
    rules: &[FurnishingRule],
    seed: u64,
    site: usize,
    all: &mut Vec<Furnishing>,
) -> FloorSpace {
    let (room, mut space) = (&graph.plan.rooms[site], FloorSpace::of(graph, site));
    let suiting = |placement| {
        rules.iter().enumerate().filter(move |(_, it)| it.placement == placement && it.suits(&room.tags))
    };
    if let Some((rule, it)) = suiting(Placement::Key).next() {
        for (number, key) in (0..).zip(&room.keys) {
            // A key is never left out.
            let place = space
                .reseed(derive(seed, u64::MAX - u64::from(number)), site)
                .on_floor(&it.footprint, it.height);
            let place = place.or_else(|| space.in_middle(&Footprint::round(0.0), it.height));
            let [low, high] = graph.bounds(site);
            let transform =
                place.unwrap_or(Affine3A::from_translation(low.midpoint(high).with_y(low.y + it.height)));
            all.push(Furnishing { rule, site, number, transform, item: Some(key.clone()), size: None });
        }
    }
    for (rule, it) in
        suiting(Placement::Middle).chain(suiting(Placement::Wall)).chain(suiting(Placement::Floor))
    {
        let [least, most] = it.count;
        let is_chosen = space.reseed(derive(seed, it.id), site).share() < it.chance.into();
        let count =
            if is_chosen { least + space.below((most.saturating_sub(least) + 1) as usize) as u32 } else { 0 };
        all.extend((0..count).map_while(|number| {
            let transform = match it.placement {
                Placement::Wall => space.on_wall(&it.footprint, it.height),
                Placement::Middle => space.in_middle(&it.footprint, it.height),
                _ => space.on_floor(&it.footprint, it.height),
            }?;
            Some(Furnishing { rule, site, number, transform, item: None, size: None })
        }));
    }
    space
}

/// A doorway has one at most.
fn furnish_doorway(
    graph: &RoomGraph,
    rules: &[FurnishingRule],
    seed: u64,
    site: usize,
) -> Option<Furnishing> {
    let doorway = &graph.plan.doorways[site];
    let item = Some(doorway.lock.clone()).filter(|it| !it.is_empty());
    let is_at_a_room = graph.joined(graph.room_count() + site).any(|it| it < graph.room_count());
    let is_chosen = |it: &FurnishingRule| match it.placement {
        Placement::Lock => item.is_some(),
        Placement::Doorway => {
            item.is_none()
                && is_at_a_room
                && Rng(derive(derive(seed, it.id), site as u64)).between(0.0, 1.0) < it.chance
        }
        _ => false,
    };
    let (rule, it) = rules.iter().enumerate().find(|(_, it)| it.suits(&doorway.tags) && is_chosen(it))?;
    let mut opening = graph.opening(site);
    opening.transform.translation.y += it.height;
    Some(Furnishing { rule, site, number: 0, transform: opening.transform, item, size: Some(opening.size) })
}
