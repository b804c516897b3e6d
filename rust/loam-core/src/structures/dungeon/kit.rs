//! Covers a plan's walls, floors and doorways with modular meshes. Each surface takes the whole number of modules that fits best, and
//! they are stretched to fill it.

use glam::{Affine3A, DVec2, Mat3, Vec2, Vec3, Vec3Swizzles};

use super::graph::{facing, metres};
use super::rect::subtract;
use super::walls::Panel;
use super::{Cover, Cutaway, RoomGraph, Side};
use crate::base::hash::{Rng, derive};

pub const MAX_MODULES: usize = 1_000_000;

/// A wall's module is sunk into the wall to its middle, and made no thicker than this many metres. The plain wall stays behind it,
/// and closes any gap.
const MAX_THICKNESS: f32 = 0.2;

/// How far a flat one stands off the wall, in metres.
const STAND_OFF: f32 = 0.005;

/// The sizes of a set of meshes. Each is the corners of a box round one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Kit {
    /// The rooms that it is for. With none it is for all.
    pub tags: Vec<String>,
    pub walls: Vec<[Vec3; 2]>,
    pub floors: Vec<[Vec3; 2]>,
    /// The width and the height of the opening that its doorway was modelled for.
    pub doorway: Option<Vec2>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ModuleKind {
    /// Each with the index of its variant.
    Wall(usize),
    Floor(usize),
    Doorway,
}

#[derive(Clone, Copy, Debug)]
pub struct Module {
    pub kit: usize,
    pub kind: ModuleKind,
    pub transform: Affine3A,
}

struct Layer<'a> {
    graph: &'a RoomGraph,
    /// Nothing is laid above this.
    top: f32,
    modules: Vec<Module>,
    rng: Rng,
}

/// The modules, and for each room and then each doorway what they cover. `None` if they would be too many.
pub fn lay_modules(
    graph: &RoomGraph,
    kits: &[Kit],
    seed: u64,
    cutaway: Option<Cutaway>,
) -> Option<(Vec<Module>, Vec<Cover>)> {
    let of_room = |room: usize| {
        kits.iter().position(|it| {
            it.tags.is_empty() || it.tags.iter().any(|tag| graph.plan.rooms[room].tags.contains(tag))
        })
    };
    let mut layer =
        Layer { graph, top: cutaway.map_or(f32::INFINITY, Cutaway::top), modules: Vec::new(), rng: Rng(0) };
    let mut covers = vec![Cover::default(); graph.areas.len()];
    for (area, cover) in covers.iter_mut().enumerate() {
        // A doorway goes with its first room.
        let room = if area < graph.room_count() {
            Some(area)
        } else {
            graph.joined(area).filter(|&it| it < graph.room_count()).min()
        };
        let Some(index) = room.map_or_else(|| kits.iter().position(|it| it.tags.is_empty()), of_room) else {
            continue;
        };
        let is_shown =
            cutaway.is_none_or(|it| graph.areas[area].floor < it.top && !it.is_over(&graph.areas[area]));
        if is_shown {
            *cover = Cover { floor: !kits[index].floors.is_empty(), walls: !kits[index].walls.is_empty() };
            layer.rng = Rng(derive(seed, area as u64));
            layer.add_area(area, (index, &kits[index]), room.is_some())?;
        }
    }
    Some((layer.modules, covers))
}

/// How many of a size fill a space.
fn counts(space: Vec2, size: Vec2) -> Vec2 {
    (space / size.max(Vec2::splat(0.05))).round().max(Vec2::ONE)
}

impl Layer<'_> {
    fn add_area(&mut self, area: usize, (index, kit): (usize, &Kit), is_at_a_room: bool) -> Option<()> {
        let (graph, features) = (self.graph, &self.graph.features[area]);
        if !kit.floors.is_empty() {
            for rect in features.holes().copied().fold(graph.claims.owned[area].rects.clone(), subtract) {
                self.add_floor(graph.corners(rect), metres(graph.areas[area].floor), (index, &kit.floors))?;
            }
        }
        if !kit.walls.is_empty() {
            let pillars = features
                .pillars
                .iter()
                .flat_map(|it| Side::ALL.map(|side| graph.panel(it.rect, side, [it.bottom, it.top])));
            graph
                .walls_of(area)
                .into_iter()
                .chain(pillars)
                .try_for_each(|it| self.add_wall(it, (index, &kit.walls)))?;
        }
        if let Some((size, doorway)) =
            kit.doorway.zip(area.checked_sub(graph.room_count())).filter(|_| is_at_a_room)
        {
            let opening = graph.opening(doorway);
            let transform = opening.transform * Affine3A::from_scale((opening.size / size).extend(1.0));
            self.modules.push(Module { kit: index, kind: ModuleKind::Doorway, transform });
        }
        Some(())
    }

    /// The middle of each cell of a grid, as shares of its sides. `None` if there are too many.
    fn grid(&self, counts: Vec2) -> Option<impl Iterator<Item = Vec2> + use<>> {
        (counts.element_product() <= (MAX_MODULES - self.modules.len().min(MAX_MODULES)) as f32)
            .then_some(())?;
        let cells = (0..counts.y as u32)
            .flat_map(move |y| (0..counts.x as u32).map(move |x| Vec2::new(x as f32, y as f32)));
        Some(cells.map(move |it| (it + 0.5) / counts))
    }

    fn add_floor(
        &mut self,
        [low, high]: [DVec2; 2],
        level: f32,
        (kit, variants): (usize, &[[Vec3; 2]]),
    ) -> Option<()> {
        let space = (high - low).as_vec2();
        let counts = counts(space, (variants[0][1] - variants[0][0]).xz());
        for share in self.grid(counts)? {
            let variant = self.rng.below(variants.len());
            let [first, last] = variants[variant];
            let scale = (space / counts / (last - first).xz().max(Vec2::splat(0.05))).extend(1.0).xzy();
            let middle = (low + (space * share).as_dvec2()).as_vec2().extend(level).xzy();
            // What stands on a variant, such as rubble, does not lower it.
            let origin = middle - first.midpoint(last).with_y(variants[0][1].y) * scale;
            let transform = Affine3A::from_mat3_translation(Mat3::from_diagonal(scale), origin);
            self.modules.push(Module { kit, kind: ModuleKind::Floor(variant), transform });
        }
        Some(())
    }

    fn add_wall(&mut self, panel: Panel, (kit, variants): (usize, &[[Vec3; 2]])) -> Option<()> {
        let (bottom, turn) = (metres(panel.bottom), facing(panel.faces));
        let space = Vec2::new(panel.length as f32, metres(panel.top).min(self.top) - bottom);
        let counts = counts(space, (variants[0][1] - variants[0][0]).xy());
        for share in self.grid(counts)?.filter(|_| space.y > 0.0) {
            let variant = self.rng.below(variants.len());
            let [first, last] = variants[variant];
            let size = (last - first).max(Vec3::splat(0.05));
            let basis = turn
                * Mat3::from_diagonal((space / counts / size.xy()).extend((MAX_THICKNESS / size.z).min(1.0)));
            let foot = panel.middle + panel.along() * f64::from((share.x - 0.5) * space.x);
            let middle = foot.as_vec2().extend(bottom + share.y * space.y).xzy() + turn.z_axis * STAND_OFF;
            let transform = Affine3A::from_mat3_translation(basis, middle - basis * first.midpoint(last));
            self.modules.push(Module { kit, kind: ModuleKind::Wall(variant), transform });
        }
        Some(())
    }
}
