//! Trees, shrubs, flowers, rocks and the user's own meshes, placed by seed.

mod look;
mod planting;
mod rule;
mod solids;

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
use loam_core::terrain::scatter::{Item, MAX_RULES, Rule, Scatter};

use self::look::{Body, RuleMaterials};
use self::planting::Planting;
use self::rule::LoamScatterRule;
use super::collision::Demand;
use super::terrain_above;
use crate::nodes::quality;
use crate::support::convert::{ToEngine, retyped, to_place};
use crate::support::navigation::Obstruction;
use crate::support::report::{ErrorLatch, or_report, warnings};
use crate::support::state::Stateful;
use crate::support::{Cameras, NodeList, is_headless};

const CLASS: &str = "LoamScatter3D";
const NO_TERRAIN: &str = "Scatter needs a terrain. Make this node a child of a LoamTerrain3D";

/// Scatters trees, shrubs, flowers, rocks or your own meshes over an ancestor `LoamTerrain3D`.
///
/// The seed and the rules decide each item's position, and give it an id that is the same in every run. Items have
/// collision wherever the terrain has. Nothing is placed on pads, holes or roads.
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
    /// The ids of the items that have been removed. `LoamSave` saves them.
    #[var(get, set, usage_flags = [STORAGE])]
    removed_items: PhantomVar<PackedInt64Array>,

    removed: Arc<BTreeSet<i64>>,
    /// The last rules that were tried, and the last that were taken.
    tried: Vec<(Rule, RuleMaterials)>,
    chosen: Vec<Rule>,
    scatter: Option<Arc<Scatter>>,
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
    /// flowers and rocks.
    #[func]
    fn get_item_rule(&mut self, id: i64) -> i64 {
        self.item(id).map_or(-1, |item| item.rule as i64)
    }

    /// Removes an item, such as a felled tree, until `restore_item()` is called.
    #[func]
    fn remove_item(&mut self, id: i64) {
        if self.item(id).is_some() {
            Arc::make_mut(&mut self.removed).insert(id);
        }
    }

    /// Restores an item that was removed.
    #[func]
    fn restore_item(&mut self, id: i64) {
        Arc::make_mut(&mut self.removed).remove(&id);
    }

    #[func]
    pub fn get_removed_items(&self) -> PackedInt64Array {
        self.removed.iter().copied().collect()
    }

    #[func]
    pub fn set_removed_items(&mut self, ids: PackedInt64Array) {
        self.removed = Arc::new(ids.as_slice().iter().copied().collect());
    }

    #[func]
    fn set_collision_layer(&mut self, layer: u32) {
        self.collision_layer = layer;
        self.planting.iter_mut().for_each(|planting| planting.solids.clear());
    }
}

impl LoamScatter3D {
    /// An empty slot, which the inspector makes before it is filled, places nothing but keeps its index.
    fn read_rules(&self) -> Result<Vec<(Rule, RuleMaterials)>, String> {
        if self.rules.is_empty() {
            return Ok(Rule::presets().map(|rule| (rule, RuleMaterials::default())).into());
        } else if self.rules.len() > MAX_RULES {
            return Err(format!("there are {} rules, and the limit is {MAX_RULES}", self.rules.len()));
        }
        let read = |(index, slot): (usize, Option<Gd<LoamScatterRule>>)| {
            let (rule, rule_materials) = slot.map_or((Rule::nothing(), RuleMaterials::default()), |rule| {
                (rule.bind().to_core(), rule.bind().rule_materials())
            });
            rule.check().map(|()| (rule, rule_materials)).map_err(|error| format!("in rule {index}, {error}"))
        };
        self.rules.iter_shared().enumerate().map(read).collect()
    }

    /// The scatter as it is now. It stays the same `Arc` until something changes.
    fn scatter(&mut self) -> Option<Arc<Scatter>> {
        let (landscape, range) =
            (terrain_above(&self.base())?.bind_mut().landscape(), quality::current().range());
        let rules = self.read_rules();
        if let Some(rules) = self.error_latch.or_report(CLASS, rules).filter(|rules| *rules != self.tried) {
            if or_report(CLASS, self.planting.as_mut().map_or(Ok(()), |it| it.apply_rules(&rules))).is_some()
            {
                (self.chosen, self.scatter) = (rules.iter().map(|(rule, _)| *rule).collect(), None);
            }
            self.tried = rules;
        }
        let is_current = |known: &Arc<Scatter>| {
            Arc::ptr_eq(&known.landscape, &landscape)
                && Arc::ptr_eq(&known.removed, &self.removed)
                && known.range == range
        };
        if !self.scatter.as_ref().is_some_and(is_current) {
            self.planting.iter_mut().for_each(|planting| planting.tint(&self.chosen, range));
            self.scatter = Some(Arc::new(Scatter::new(landscape, &self.chosen, self.removed.clone(), range)));
        }
        self.scatter.clone()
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
        or_report(CLASS, self.scatter().ok_or(NO_TERRAIN.to_owned()).and_then(|scatter| question(&scatter)))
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
            planting.draw(&scatter, &cameras.viewers_of(&node), node.is_visible_in_tree(), finish);
        }
    }

    /// For a server, if any of it is solid on `mask`.
    pub(super) fn export(&mut self, mask: u32) -> Option<SolidScatterLayer> {
        let scatter = self.scatter().filter(|_| self.collision_layer & mask != 0)?;
        let place = |body: &Body| Placed { transform: body.offset, shape: body.solid.clone() };
        let species = scatter.rules().iter().zip(&self.planting.as_ref()?.looks).map(|(&rule, look)| {
            Species { rule, bodies: look.bodies.each_ref().map(|body| body.as_ref().map(place)) }
        });
        let species: Vec<_> = species.filter(|it| it.bodies.iter().any(Option::is_some)).collect();
        (!species.is_empty()).then(|| SolidScatterLayer { species, removed: BTreeSet::clone(&self.removed) })
    }

    /// The solid items on a grid, for the navigation baker.
    pub(super) fn obstructions(&mut self, grid: Grid) -> Vec<Obstruction> {
        const SUNK: f32 = 2.0;
        let Some((scatter, planting)) = self.scatter().zip(self.planting.as_ref()) else { return Vec::new() };
        let obstruction = |Item { rule, variant, transform, .. }| {
            let body = planting.looks[rule].bodies[variant].as_ref()?;
            let (base, scale) =
                (Vec3::from(transform.translation) - Vec3::Y * SUNK, transform.y_axis.length());
            let corner = |i: usize| {
                base + (Vec2::from_angle(i as f32 * FRAC_PI_4) * body.girth * scale).extend(0.0).xzy()
            };
            Some(Obstruction { outline: std::array::from_fn(corner), height: body.top * scale + SUNK })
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
        this.bind_mut().set_removed_items(removed.as_slice().into());
        Some(())
    }
}
