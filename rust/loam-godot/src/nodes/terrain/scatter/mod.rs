//! Trees, shrubs, flowers, rocks and the user's own meshes, placed by seed.

mod area;
mod drawing;
mod entries;
mod look;

mod near_nodes;
mod path;
mod planting;
mod players;
mod region;
mod rule;
mod shading;
mod solids;

use godot::classes::Engine;
use std::collections::BTreeSet;
use std::f32::consts::FRAC_PI_4;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use loam_core::collision::SolidScatter;
use loam_core::net::{Placed, SolidScatterLayer, Species};
use loam_core::sim::Part;
use loam_core::terrain::Grid;
use loam_core::terrain::scatter::{Item, Rule, Scatter};

use self::drawing::Frame;
use self::entries::Entry;
use self::look::Body;
use self::near_nodes::NearNodes;
use self::planting::Planting;
pub(super) use self::rule::LoamScatterRule;
use super::collision::Demand;
use super::{LoamTerrain3D, terrain_above, wind_in};
use crate::nodes::quality;
use crate::support::convert::{ToEngine, alive, retyped, to_place};
use crate::support::navigation::Obstruction;
use crate::support::report::{ErrorLatch, or_report, warnings};
use crate::support::state::Stateful;
use crate::support::{Cameras, NodeList, is_headless};

const CLASS: &str = "LoamScatter3D";
const NO_TERRAIN: &str = "Scatter needs a terrain. Make this node a child of a LoamTerrain3D";

/// Scatters trees, shrubs, flowers, rocks or your own scenes over an ancestor `LoamTerrain3D`.
///
/// The seed and the rules decide each item's position, and give it an id that is the same in every run. Items have
/// collision wherever the terrain has. Nothing is placed on pads, holes or roads. Add `LoamScatterPath3D` and
/// `LoamScatterArea3D` children to place rows and fields.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamScatter3D {
    /// Up to 64 rules for what to place. If empty, all the presets of `LoamScatterRule` are used.
    #[export]
    rules: Array<Option<Gd<LoamScatterRule>>>,
    /// The physics layers of the items that have collision.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = 1)]
    collision_layer: u32,
    /// If true, what stands between a third-person camera and its player fades. The player is the character that the camera is
    /// under, or a node in the `player` group.
    #[export]
    #[init(val = true)]
    fade_before_player: bool,
    /// The ids of the items that have been removed. `LoamSave` saves them.
    #[var(get, set, usage_flags = [STORAGE])]
    removed_items: PhantomVar<PackedInt64Array>,

    removed: Arc<BTreeSet<i64>>,
    /// Those, and the items that nodes stand for.
    absent: Option<Arc<BTreeSet<i64>>>,
    /// The last rules that were tried, with whether the lighting was toon; and the last that were taken.
    tried: (Vec<Entry>, bool),
    chosen: Vec<Entry>,
    /// Without what is absent.
    scatter: Option<Arc<Scatter>>,
    near_nodes: NearNodes,
    error_latch: ErrorLatch,
    planting: Option<Planting>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for LoamScatter3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if let Some(world) = NodeList::follow(what, || self.to_gd()) {
            self.planting = Some(Planting::new(world, self.base().instance_id()));
            (self.scatter, self.tried, self.chosen) = Default::default();
        } else if what == Node3DNotification::EXIT_WORLD {
            self.planting = None;
            self.forget_nodes();
        }
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        property == "rules" && retyped(&value).map(|rules| self.rules = rules).is_some()
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        warnings([(terrain_above(&self.base()).is_none(), &format!("{NO_TERRAIN}."))])
    }
}

#[godot_api]
impl LoamScatter3D {
    /// Returns the ids of the items within a horizontal `radius` of a global position, nearest first, even where they
    /// are not loaded. `rule` limits the search to the rule with that index. `radius` can be up to 500 times each
    /// rule's spacing.
    #[func]
    fn find_items(
        &mut self,
        position: Vector3,
        radius: f32,
        #[opt(default = -1)] rule: i64,
    ) -> PackedInt64Array {
        let found = self.ask(|scatter| {
            let rule = (rule != -1).then_some(rule as usize);
            scatter.items_near(to_place(position)?.xz(), radius, rule).map_err(|error| error.to_string())
        });
        found.iter().flatten().map(|item| item.id).collect()
    }

    /// Returns the id of the item that a raycast or a contact hit, given the RID and shape index that it reports, or
    /// -1.
    #[func]
    fn get_hit_item(&self, body: Rid, shape: i64) -> i64 {
        self.planting.as_ref().and_then(|planting| planting.solids.id_of(body, shape as usize)).unwrap_or(-1)
    }

    /// Returns an item's global transform, even if the item has been removed.
    #[func]
    fn get_item_transform(&mut self, id: i64) -> Transform3D {
        self.item(id).map_or(Transform3D::IDENTITY, |item| item.transform.to_engine())
    }

    /// Returns the index of the rule that placed an item. If `rules` is empty, 0 to 4 are trees, conifers, shrubs,
    /// flowers and rocks. The biomes' rules come after those, and then those of the paths and areas.
    #[func]
    fn get_item_rule(&mut self, id: i64) -> i64 {
        self.item(id).map_or(-1, |item| item.rule as i64)
    }

    /// Returns the `near_scene` that stands for an item now, or `null`.
    #[func]
    fn get_item_node(&self, id: i64) -> Option<Gd<Node>> {
        self.near_nodes.node_of(id)
    }

    /// Removes an item, such as a felled tree, until `restore_item()` is called.
    #[func]
    fn remove_item(&mut self, id: i64) {
        if self.item(id).is_some() {
            self.removed_mut().insert(id);
        }
    }

    /// Restores an item that was removed.
    #[func]
    fn restore_item(&mut self, id: i64) {
        self.note_harvest();
        self.removed_mut().remove(&id);
    }

    #[func]
    pub fn get_removed_items(&self) -> PackedInt64Array {
        self.removed.iter().copied().chain(self.near_nodes.harvested()).collect()
    }

    #[func]
    pub fn set_removed_items(&mut self, ids: PackedInt64Array) {
        self.note_harvest();
        *self.removed_mut() = ids.as_slice().iter().copied().collect();
    }

    #[func]
    fn set_collision_layer(&mut self, layer: u32) {
        self.collision_layer = layer;
        self.planting.iter_mut().for_each(|planting| planting.solids.clear());
    }
}

impl LoamScatter3D {
    fn removed_mut(&mut self) -> &mut BTreeSet<i64> {
        self.absent = None;
        self.near_nodes.search_again();
        Arc::make_mut(&mut self.removed)
    }

    /// Removes the items whose nodes the game has freed.
    fn note_harvest(&mut self) {
        let ids = self.near_nodes.take_harvested();
        if !ids.is_empty() {
            self.removed_mut().extend(ids);
        }
    }

    fn forget_nodes(&mut self) {
        self.note_harvest();
        self.near_nodes.clear().into_iter().for_each(|mut holder| holder.queue_free());
        self.absent = None;
    }

    /// Takes on its rules as they are now. What is refused is reported once, and changes nothing.
    fn read_rules(&mut self, terrain: &Gd<LoamTerrain3D>) {
        let is_first = || {
            let mut own = NodeList::<Self>::all().filter(|it| terrain.is_ancestor_of(it));
            own.next().is_none_or(|it| it.instance_id() == self.base().instance_id())
        };
        let local =
            Some(terrain.bind().covering.scatter_rules()).filter(|rules| !rules.is_empty() && is_first());
        let children: Vec<_> = if self.base().get_child_count() > 0 {
            self.base().get_children().iter_shared().collect()
        } else {
            Vec::new()
        };
        let entries = entries::gather(&self.rules, &children, &local.unwrap_or_default());
        let wanted =
            self.error_latch.or_report(CLASS, entries).map(|entries| (entries, terrain.bind().toon_lighting));
        let Some(wanted) = wanted.filter(|wanted| *wanted != self.tried) else { return };
        let plain = || Ok(wanted.0.iter().map(|entry| entry.rule).collect());
        if let Some(rules) = or_report(
            CLASS,
            self.planting.as_mut().map_or_else(plain, |it| it.apply_rules(&wanted.0, wanted.1)),
        ) {
            self.chosen =
                wanted.0.iter().zip(rules).map(|(entry, rule)| Entry { rule, ..entry.clone() }).collect();
            self.scatter = None;
        }
        self.tried = wanted;
    }

    /// The scatter as it is drawn and is solid now. It stays the same `Arc` until something changes.
    fn scatter(&mut self) -> Option<Arc<Scatter>> {
        let mut terrain = terrain_above(&self.base())?;
        let (landscape, range) = (terrain.bind_mut().landscape(), quality::current().range());
        let horizon = terrain.bind().view_distance;
        self.read_rules(&terrain);
        let absent = self.absent.get_or_insert_with(|| match self.near_nodes.replaced() {
            replaced if replaced.is_empty() => self.removed.clone(),
            replaced => (&replaced | &self.removed).into(),
        });
        let is_in_range = self.scatter.as_ref().is_some_and(|it| (it.range, it.horizon) == (range, horizon));
        let is_on_land = self.scatter.as_ref().is_some_and(|it| Arc::ptr_eq(&it.landscape, &landscape));
        if !(is_in_range
            && is_on_land
            && self.scatter.as_ref().is_some_and(|it| Arc::ptr_eq(&it.removed, absent)))
        {
            let (rules, placements): (Vec<Rule>, _) =
                self.chosen.iter().map(|it| (it.rule, it.placement.clone())).unzip();
            let mut scatter =
                Scatter::new(landscape, &rules, absent.clone(), range).with_placements(placements);
            scatter.horizon = horizon;
            self.planting.iter_mut().filter(|_| !is_in_range).for_each(|planting| planting.tint(&scatter));
            (!is_on_land).then(|| self.near_nodes.search_again());
            self.scatter = Some(scatter.into());
        }
        self.scatter.clone()
    }

    /// The same, with the items that nodes stand for.
    fn whole_scatter(&mut self) -> Option<Scatter> {
        self.note_harvest();
        let mut scatter = Scatter::clone(&*self.scatter()?);
        scatter.removed = self.removed.clone();
        Some(scatter)
    }

    /// It runs scripts, which may free the scatter.
    pub(super) fn update_near_nodes(mut this: Gd<Self>) {
        let Some(changes) = this.bind_mut().plan_near_nodes() else { return };
        changes.old.iter().filter_map(alive).for_each(|mut node| node.queue_free());
        for (node, shift) in &changes.moved {
            if let Some(mut node) = alive(node).and_then(|it| it.try_cast::<Node3D>().ok()) {
                let place = node.get_position() + shift.to_engine();
                node.set_position(place);
            }
        }
        for (item, scene) in &changes.new {
            alive(&this)
                .filter(|it| it.is_inside_tree())
                .and_then(|this| near_nodes::spawn(this, item, scene));
        }
        if let Some(mut this) = alive(&this).filter(|_| !changes.new.is_empty()) {
            this.bind_mut().absent = None;
        }
    }

    fn plan_near_nodes(&mut self) -> Option<near_nodes::Changes> {
        (!self.near_nodes.is_idle(&self.chosen)
            && !Engine::singleton().is_editor_hint()
            && self.base().can_process())
        .then_some(())?;
        let (scatter, before) = (self.whole_scatter()?, self.near_nodes.replaced());
        let players =
            players::places(&self.planting.as_ref()?.world, || Cameras::default().viewers_of(&self.base()));
        let delta = self.base().get_process_delta_time() as f32;
        let changes = self.near_nodes.plan(&scatter, &self.chosen, players, delta);
        self.absent.take_if(|_| self.near_nodes.replaced() != before);
        Some(changes)
    }

    /// With its layers.
    pub(super) fn solid(&mut self) -> Option<(u32, SolidScatter)> {
        let scatter = self.scatter()?;
        Some((self.collision_layer, SolidScatter { scatter, shapes: self.planting.as_ref()?.shapes.clone() }))
    }

    fn ask<T>(&mut self, question: impl FnOnce(&Scatter) -> Result<T, String>) -> Option<T> {
        if self.planting.is_some() && !godot::init::is_main_thread() {
            return or_report(
                CLASS,
                Err("a scatter in the scene tree can be queried only on the main thread"),
            );
        }
        terrain_above(&self.base()).iter_mut().for_each(|terrain| terrain.bind_mut().look_for_moved_stamps());
        or_report(
            CLASS,
            self.whole_scatter().ok_or(NO_TERRAIN.to_owned()).and_then(|scatter| question(&scatter)),
        )
    }

    fn item(&mut self, id: i64) -> Option<Item> {
        self.ask(|scatter| {
            scatter.item(id).ok_or(format!("no item has the id {id} with this seed and these rules"))
        })
    }

    pub(super) fn update_collision(&mut self, demand: Demand) {
        if let Some(((layer, solid), planting)) = self.solid().zip(self.planting.as_mut()) {
            planting.solids.update(&solid, &planting.looks, layer, demand);
        }
    }

    pub(super) fn draw(&mut self, cameras: &Cameras, finish: bool) {
        let (node, scatter) = (self.to_gd(), self.scatter().filter(|_| !is_headless()));
        if let Some((scatter, planting)) = scatter.zip(self.planting.as_mut()) {
            let sight_lines = if self.fade_before_player {
                players::sight_lines(&planting.world, &cameras.of(&node))
            } else {
                Vec::new()
            };
            let frame = Frame {
                viewers: cameras.viewers_of(&node),
                wind: wind_in(&planting.world).velocity(),
                sight_lines,
                is_visible: node.is_visible_in_tree(),
                delta: node.get_process_delta_time() as f32,
            };
            planting.draw(&scatter, frame, finish);
        }
    }

    /// For a server, if any of it is solid on `mask`.
    pub(super) fn export(&mut self, mask: u32) -> Option<SolidScatterLayer> {
        let scatter = self.scatter().filter(|_| self.collision_layer & mask != 0)?;
        let place = |body: &Body| Placed { transform: body.offset, shape: body.solid.clone() };
        let species = scatter.rules().iter().zip(&self.planting.as_ref()?.looks).enumerate().map(
            |(index, (&rule, look))| Species {
                rule,
                bodies: look.bodies.each_ref().map(|bodies| bodies.first().map(place)),
                more_bodies: look.bodies[0].iter().skip(1).map(place).collect(),
                region: scatter.placement(index).map(|it| it.region.clone()),
            },
        );
        let species: Vec<_> = species.filter(|it| it.bodies.iter().any(Option::is_some)).collect();
        (!species.is_empty()).then(|| SolidScatterLayer { species, removed: BTreeSet::clone(&self.removed) })
    }

    /// The solid items on a grid, for the navigation baker.
    pub(super) fn obstructions(&mut self, grid: Grid) -> Vec<Obstruction> {
        const SUNK: f32 = 2.0;
        let Some((scatter, planting)) = self.scatter().zip(self.planting.as_ref()) else { return Vec::new() };
        let obstruction = |Item { rule, variant, transform, .. }| {
            let [girth, top] = planting.looks[rule].bodies[variant]
                .iter()
                .map(Body::extent)
                .reduce(|a, b| [a[0].max(b[0]), a[1].max(b[1])])?;
            let (base, scale) =
                (Vec3::from(transform.translation) - Vec3::Y * SUNK, transform.y_axis.length());
            let corner =
                |i: usize| base + (Vec2::from_angle(i as f32 * FRAC_PI_4) * girth * scale).extend(0.0).xzy();
            Some(Obstruction { outline: std::array::from_fn(corner), height: top * scale + SUNK })
        };
        scatter
            .solids_in(grid.origin, grid.width.max(grid.depth) as i32)
            .into_iter()
            .filter_map(obstruction)
            .collect()
    }
}

impl Stateful for LoamScatter3D {
    fn save(this: &Gd<Self>) -> Result<Option<Part>, String> {
        Ok(Some(Part::Scatter { removed: this.bind().get_removed_items().to_vec() }))
    }

    fn restore(mut this: Gd<Self>, part: &Part, _: bool) -> Option<()> {
        let Part::Scatter { removed } = part else { return None };
        this.bind_mut().forget_nodes();
        this.bind_mut().set_removed_items(removed.as_slice().into());
        Some(())
    }
}
