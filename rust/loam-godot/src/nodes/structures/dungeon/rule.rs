use glam::{Affine3A, Vec3};
use godot::classes::{Area3D, CharacterBody3D, CollisionShape3D, CsgShape3D, GeometryInstance3D};
use godot::prelude::*;
use loam_core::structures::dungeon::{Footprint, FurnishingRule, MAX_POINTS, Placement};

use crate::nodes::structures::plan::note_edit;
use crate::support::convert::{ToCore, to_strings};
use crate::support::packed_scene::instantiate;
use crate::support::report::setters;
use crate::support::shapes::to_solid;

/// In the order of the constants.
const PLACEMENTS: [Placement; 6] = [
    Placement::Floor,
    Placement::Wall,
    Placement::Middle,
    Placement::Doorway,
    Placement::Lock,
    Placement::Key,
];

/// The least that a scene takes to each side of its origin, in metres.
const LEAST_RADIUS: f32 = 0.2;

/// The same for one on a wall, which takes nothing behind its origin.
const FLAT: Footprint = Footprint {
    bounds: [Vec3::new(-LEAST_RADIUS, 0.0, 0.0), Vec3::new(LEAST_RADIUS, 0.0, LEAST_RADIUS)],
    is_solid: false,
};

/// A rule that puts one of your scenes in a dungeon's rooms or doorways, by their tags and from the seed.
///
/// The scene's size is taken from its meshes and collision shapes. One that is solid gets a passage round it, so that it never
/// blocks a way. Add the rule to the `furnishing_rules` of a `LoamDungeon3D`.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct LoamDungeonFurnishing {
    /// The scene to place. Its root must be a `Node3D`, and its front is +Z.
    #[export]
    #[var(set)]
    pub(super) scene: Option<Gd<PackedScene>>,
    /// Where the scene goes. It is one of the `PLACE_` constants.
    #[export(enum = (Floor, Wall, Center, Doorway, Lock, Key))]
    #[var(set)]
    placement: i64,
    /// A room or a doorway needs one of these tags. If empty, any will do.
    #[export]
    #[var(set)]
    tags: PackedStringArray,
    /// A room or a doorway with any of these tags is left out.
    #[export]
    #[var(set)]
    excluded_tags: PackedStringArray,
    /// The chance that a room or a doorway gets any. Locks and keys ignore it.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 1.0)]
    chance: f32,
    /// The fewest in a room. A room gets fewer if no more fit.
    #[export(range = (0.0, 20.0, 1.0, or_greater))]
    #[var(set)]
    #[init(val = 1)]
    min_count: u32,
    /// The most in a room. If it is below `min_count`, that is the count.
    #[export(range = (0.0, 20.0, 1.0, or_greater))]
    #[var(set)]
    #[init(val = 1)]
    max_count: u32,
    /// The height of the scene's origin above the floor, in metres. A body whose shape would be in the floor is lifted out.
    #[export(range = (0.0, 10.0, 0.05, or_greater, suffix = "m"))]
    #[var(set)]
    height: f32,
    base: Base<Resource>,
}

setters! {
    LoamDungeonFurnishing,
    set_placement(placement: i64, 0..=PLACEMENTS.len() as i64 - 1),
    set_tags(tags: PackedStringArray),
    set_excluded_tags(excluded_tags: PackedStringArray),
    set_chance(chance: f32, 0.0..=1.0),
    set_min_count(min_count: u32, 0..=MAX_POINTS as u32),
    set_max_count(max_count: u32, 0..=MAX_POINTS as u32),
    set_height(height: f32, 0.0..=1000.0);

    /// At random places on the floor.
    #[constant]
    const PLACE_FLOOR: i32 = 0;
    /// At random places with its back to a wall, such as a torch or a bookcase.
    #[constant]
    const PLACE_WALL: i32 = 1;
    /// As near to the middle of the room as it fits.
    #[constant]
    const PLACE_CENTER: i32 = 2;
    /// In doorways that are not locked. A `LoamDoor3D` is sized to fit, and opens for whoever comes to it.
    #[constant]
    const PLACE_DOORWAY: i32 = 3;
    /// In locked doorways, in place of the default door. The root's `key` property is set to the lock's item.
    #[constant]
    const PLACE_LOCK: i32 = 4;
    /// Once for each of a room's keys, in place of the default pickup. The root's `item` property is set to the key.
    #[constant]
    const PLACE_KEY: i32 = 5;

    #[func]
    fn set_scene(&mut self, scene: Option<Gd<PackedScene>>) {
        self.scene = scene;
        self.changed();
    }
}

impl LoamDungeonFurnishing {
    fn changed(&mut self) {
        note_edit(&mut self.base_mut());
    }

    /// With no id and no footprint yet.
    pub(super) fn to_core(&self) -> FurnishingRule {
        FurnishingRule {
            id: 0,
            placement: PLACEMENTS[self.placement as usize],
            tags: to_strings(&self.tags),
            excluded_tags: to_strings(&self.excluded_tags),
            count: [self.min_count, self.max_count],
            chance: self.chance,
            height: self.height,
            footprint: if self.placement == i64::from(Self::PLACE_WALL) {
                FLAT
            } else {
                Footprint::round(LEAST_RADIUS)
            },
        }
    }
}

/// The room that a scene takes.
struct Measure {
    footprint: Footprint,
    /// The lowest point of its collision shapes, from its origin.
    sole: f32,
}

/// Gives a rule its scene's footprint. The error says why the scene cannot be used.
pub(super) fn fit(rule: &mut FurnishingRule, scene: &Gd<PackedScene>) -> Result<(), String> {
    let (root, mut measure) = (instantiate(scene)?, Measure { footprint: rule.footprint, sole: 0.0 });
    let place =
        root.clone().try_cast::<Node3D>().map(|it| Affine3A::from_translation(-it.get_position().to_core()));
    place.iter().for_each(|&place| measure.add(&root, place));
    let needed = match rule.placement {
        Placement::Lock => Some("key"),
        Placement::Key => Some("item"),
        _ => None,
    };
    let missing = needed.filter(|&it| root.get(it).is_nil());
    root.free();
    place.map_err(|_| "the scene's root is not a Node3D")?;
    missing.map_or(Ok(()), |it| Err(format!("the scene's root has no '{it}' property to set")))?;
    if !matches!(rule.placement, Placement::Doorway | Placement::Lock) {
        rule.height = rule.height.max(-measure.sole);
    }
    rule.footprint = measure.footprint;
    Ok(())
}

impl Measure {
    fn add(&mut self, node: &Gd<Node>, mut place: Affine3A) {
        place *=
            node.clone().try_cast::<Node3D>().map_or(Affine3A::IDENTITY, |it| it.get_transform().to_core());
        let parent = node.get_parent();
        match_class! { node.clone(),
            it @ CollisionShape3D => {
                let is_sensor = parent.clone().is_some_and(|it| it.try_cast::<Area3D>().is_ok());
                let solid = it.get_shape().filter(|_| !it.is_disabled() && !is_sensor).and_then(to_solid);
                if let Some((offset, [half, middle])) = solid.and_then(|(offset, solid)| Some((offset, solid.extent()?))) {
                    self.sole = self.sole.min(self.cover(place * offset, half, middle));
                    self.footprint.is_solid |= parent.is_some_and(|it| it.try_cast::<CharacterBody3D>().is_err());
                }
            },
            mut it @ CsgShape3D => {
                // It has no size until it is in the tree, or is told to work that out.
                it.call("_update_shape", &[]);
                self.cover(place, it.get_aabb().size.to_core() / 2.0, it.get_aabb().center().to_core());
                self.footprint.is_solid |= it.is_using_collision();
                return;
            },
            it @ GeometryInstance3D => {
                let is_mesh = it.is_class("MeshInstance3D") && it.is_visible();
                is_mesh.then(|| self.cover(place, it.get_aabb().size.to_core() / 2.0, it.get_aabb().center().to_core()));
            },
            _ => {},
        }
        node.get_children_ex()
            .include_internal(true)
            .done()
            .iter_shared()
            .for_each(|child| self.add(&child, place));
    }

    /// Takes in a box, and gives its lowest height.
    fn cover(&mut self, place: Affine3A, half: Vec3, middle: Vec3) -> f32 {
        let (middle, half, [low, high]) =
            (place.transform_point3(middle), place.matrix3.abs() * half, self.footprint.bounds);
        if middle.is_finite() && half.is_finite() {
            self.footprint.bounds = [low.min(middle - half), high.max(middle + half)];
        }
        middle.y - half.y
    }
}
