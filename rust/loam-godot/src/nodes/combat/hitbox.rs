use glam::{Affine3A, Vec3};
use godot::classes::notify::Node3DNotification;
use godot::classes::{Area3D, Engine, IArea3D, PhysicsBody3D, PhysicsShapeQueryParameters3D, Shape3D};
use godot::prelude::*;
use loam_core::gameplay::combat::{Impact, Swing};
use loam_core::save::Part;
use rustc_hash::FxHashMap;

use super::{HITBOXES, damage, is_dead};
use crate::nodes::collision::collider_sync::{shapes_of, to_solid};
use crate::nodes::dynamics::ragdoll_of;
use crate::persistence;
use crate::support::Space;
use crate::support::convert::{OptionalNode, ToCore, ToEngine, node_of};
use crate::support::report::{setters, warnings};

/// A rigid body stops just short of what it strikes, so a hitbox of the same shape feels this far, in metres.
const FEEL: f32 = 0.04;

/// The most shapes that one pose can touch.
const MAX_TOUCHED: i32 = 256;

/// A part of a body that takes damage, and deals it to whatever it strikes.
///
/// Give it a `CollisionShape3D`. What it takes goes to its holder: the nearest node above it, up to the first body, that has
/// `take_damage(amount)`, a `LoamHealth` or a brain. It strikes the bodies and hitboxes on its `collision_mask`, but never
/// its holder or anything else that carries it. Turn `monitoring` off to sheathe it.
#[derive(GodotClass)]
#[class(init, tool, base = Area3D)]
pub struct LoamHitbox3D {
    /// Scales what it takes: 2 for a head, 0 for a shield.
    #[export(range = (0.0, 10.0, 0.05, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    damage_taken_multiplier: f64,
    /// What it deals to each thing that it strikes, once until they part. With this and the next at 0 it only takes damage.
    #[export_group(name = "Impact")]
    #[export(range = (0.0, 200.0, 0.5, or_greater))]
    #[var(set)]
    #[init(val = Impact::default().damage)]
    impact_damage: f64,
    /// What it adds to that for each metre a second of its own speed.
    #[export(range = (0.0, 20.0, 0.1, or_greater))]
    #[var(set)]
    #[init(val = Impact::default().damage_per_speed)]
    impact_damage_per_speed: f64,
    /// It strikes only while some part of it moves this fast, in metres a second. At 0 it harms by touch, as spikes do.
    #[export(range = (0.0, 30.0, 0.1, or_greater, suffix = "m/s"))]
    #[var(set)]
    #[init(val = Impact::default().min_speed)]
    min_impact_speed: f32,

    /// By shape owner and shape.
    trails: FxHashMap<(u32, InstanceId), Trail>,
    /// The holders that it has struck, and still touches.
    struck: Vec<InstanceId>,
    era: u64,
    base: Base<Area3D>,
}

/// One shape on the last tick.
#[derive(Clone, Copy)]
struct Trail {
    pose: Affine3A,
    speed: f32,
}

#[godot_api]
impl IArea3D for LoamHitbox3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        let has_entered = HITBOXES.with(|all| all.follow(what, || self.to_gd())).is_some();
        if has_entered || what == Node3DNotification::RESET_PHYSICS_INTERPOLATION {
            self.trails.clear();
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        warnings([(
            self.damage_taken_multiplier > 0.0
                && self.impact().is_harmless()
                && holder_of(&self.base()).is_none(),
            "It deals no damage, and nothing above it takes any. Add a LoamHealth to its body, or set Impact Damage.",
        )])
    }
}

setters! {
    LoamHitbox3D,
    set_damage_taken_multiplier(damage_taken_multiplier: f64, 0.0..=1.0e9),
    set_impact_damage(impact_damage: f64, 0.0..=1.0e15),
    set_impact_damage_per_speed(impact_damage_per_speed: f64, 0.0..=1.0e9),
    set_min_impact_speed(min_impact_speed: f32, 0.0..=f32::INFINITY);

    /// It has taken this much, after `damage_taken_multiplier`. `source` may be null.
    #[signal]
    fn damaged(amount: f64, source: Option<Gd<Node3D>>);
    /// It has struck a body or a hitbox that takes damage, which is about to take this much.
    #[signal]
    fn struck(target: Gd<Node3D>, amount: f64);

    /// Scales `amount`, and passes it to its holder.
    #[func(gd_self)]
    fn take_damage(this: Gd<Self>, amount: f64) {
        if damage::check("LoamHitbox3D.take_damage", amount) {
 let _operation = persistence::Operation::begin();
            let amount = (amount * this.bind().damage_taken_multiplier).min(f64::MAX);
            let (holder, source) = (holder_of(&this), damage::source());
            this.clone().emit_signal("damaged", vslice![amount, source]);
            holder.filter(Gd::is_instance_valid).map(|holder| damage::deal(&holder, amount, source));
        }
    }
}

fn is<T: Inherits<Node>>(node: &Gd<Node>) -> bool {
    node.clone().try_cast::<T>().is_ok()
}

fn holder_of(hitbox: &Node) -> Option<Gd<Node>> {
    let next = |node: &Gd<Node>| node.get_parent().filter(|_| !is::<PhysicsBody3D>(node));
    std::iter::successors(hitbox.get_parent(), next)
        .find(|node| !is::<LoamHitbox3D>(node) && damage::is_taken_by(node))
}

/// The holder of a hitbox or of a ragdoll's limb. `None` for anything else.
pub(super) fn whole_of(part: &Gd<Node>) -> Option<Gd<Node>> {
    match ragdoll_of(part.instance_id()) {
        Some(ragdoll) => holder_of(&ragdoll),
        None => is::<LoamHitbox3D>(part).then(|| holder_of(part))?,
    }
}

/// Who is hurt when this is, counting all the parts of one body as one.
pub fn victim_of(node: Gd<Node>) -> Option<Gd<Node>> {
    whole_of(&node).or_else(|| damage::is_taken_by(&node).then_some(node))
}

fn size_of(shape: &Gd<Shape3D>) -> Vec3 {
    shape.clone().get_debug_mesh().map_or(Vec3::ONE, |mesh| mesh.get_aabb().size.to_core())
}

impl LoamHitbox3D {
    fn changed(&mut self) {
        self.base_mut().update_configuration_warnings();
    }

    pub fn save(&self) -> Part {
        let path =
            |id: &InstanceId| persistence::path_between(&self.to_gd().upcast(), &node_of(id.to_core())?);
        Part::Hitbox { struck: self.struck.iter().filter_map(path).collect() }
    }

    pub fn restore(&mut self, struck: &[String]) {
        let node = self.to_gd().upcast();
        self.struck =
            struck.iter().filter_map(|path| Some(persistence::follow(&node, path)?.instance_id())).collect();
    }

    pub(super) fn is_shield(&self) -> bool {
        self.damage_taken_multiplier < 1.0
    }

    fn impact(&self) -> Impact {
        let (damage, damage_per_speed) = (self.impact_damage, self.impact_damage_per_speed);
        Impact { damage, damage_per_speed, min_speed: self.min_impact_speed }
    }

    pub(super) fn tick(mut this: Gd<Self>, delta: f32) {
        let blows = this.bind_mut().find_blows(delta);
        let carrier = (!blows.is_empty()).then(|| holder_of(&this)?.try_cast().ok()).flatten();
        let source = OptionalNode::of(&carrier.unwrap_or_else(|| this.clone().upcast()));
        // A handler may load a save.
        let era = persistence::era();
        for (target, amount) in blows {
            if persistence::era() == era && this.is_instance_valid() && target.is_instance_valid() {
                this.emit_signal("struck", vslice![target, amount]);
            }
            if persistence::era() == era && target.is_instance_valid() {
                damage::deal(&target, amount, source);
            }
        }
    }

    fn find_blows(&mut self, delta: f32) -> Vec<(Gd<Node>, f64)> {
        let (node, era) = (self.to_gd(), persistence::era());
        let is_armed = !self.impact().is_harmless()
            && node.is_inside_tree()
            && node.is_monitoring()
            && node.can_process()
            && !Engine::singleton().is_editor_hint();
        // A load moves things without speed.
        if std::mem::replace(&mut self.era, era) != era || !is_armed {
            self.trails.clear();
        }
        let mut touched = if is_armed { self.sweep(delta) } else { Vec::new() };
        // A hitbox counts before the body that it is part of.
        touched.sort_by_key(|(target, _)| !is::<Self>(target));
        let (own, before) =
            (touched.first().and_then(|_| holder_of(&node)), std::mem::take(&mut self.struck));
        let (mut blows, is_dead) = (Vec::new(), own.as_ref().is_some_and(|own| is_dead(own.instance_id())));
        for (target, amount) in touched {
            let holder = whole_of(&target).unwrap_or(target.clone());
            let id = holder.instance_id();
            let is_own = own.as_ref() == Some(&holder) || holder.is_ancestor_of(&node);
            if is_own || self.struck.contains(&id) {
                continue;
            }
            if before.contains(&id) {
                self.struck.push(id);
            } else if let Some(amount) = amount.filter(|_| !is_dead && damage::is_taken_by(&target)) {
                self.struck.push(id);
                blows.push((target, amount));
            }
        }
        blows
    }

    /// All that its shapes touched on this tick's move, and what each shape would deal.
    fn sweep(&mut self, delta: f32) -> Vec<(Gd<Node>, Option<f64>)> {
        let (node, before, mut touched) = (self.to_gd(), std::mem::take(&mut self.trails), Vec::new());
        for owner in node.get_shape_owners().as_slice().iter().map(|&owner| owner as u32) {
            let pose = (node.get_global_transform() * node.shape_owner_get_transform(owner)).to_core();
            let is_usable = !node.is_shape_owner_disabled(owner) && pose.matrix3.determinant().is_normal();
            let count =
                if is_usable && pose.is_finite() { node.shape_owner_get_shape_count(owner) } else { 0 };
            for shape in (0..count).filter_map(|index| node.shape_owner_get_shape(owner, index)) {
                let key = (owner, shape.instance_id());
                let last = before.get(&key).copied().unwrap_or(Trail { pose, speed: 0.0 });
                let swing = Swing::new(last.pose, pose, size_of(&shape));
                let speed = swing.travel / delta;
                self.trails.insert(key, Trail { pose, speed });
                // A body that is stopped by what it strikes has already lost its speed.
                let amount = self.impact().at(speed.max(last.speed));
                if amount.is_some() || !self.struck.is_empty() {
                    let mut met = overlaps(&node, &shape, swing.poses());
                    let is_new =
                        |body: &&Gd<Node>| amount.is_some() && !self.struck.contains(&body.instance_id());
                    let inner: Vec<_> = met
                        .iter()
                        .filter(is_new)
                        .flat_map(|body| parts_ahead(&node, &shape, &swing, body))
                        .collect();
                    met.extend(inner);
                    touched.extend(met.into_iter().map(|target| (target, amount)));
                }
            }
        }
        touched
    }
}

/// The hitboxes inside a body that a swing has just met, which it would touch on its way to that body's middle.
fn parts_ahead(hitbox: &Area3D, shape: &Gd<Shape3D>, swing: &Swing, body: &Gd<Node>) -> Vec<Gd<Node>> {
    let girth = body.clone().try_cast::<PhysicsBody3D>().ok().filter(|_| damage::is_taken_by(body)).and_then(
        |body| {
            let (_, shape) = shapes_of(&body.clone().upcast()).into_iter().next()?;
            let [half, _] = to_solid(shape)?.1.extent()?;
            Some((half * body.get_global_basis().get_scale().to_core().abs()).min_element())
        },
    );
    let ahead = girth.map(|girth| overlaps(hitbox, shape, swing.onward(girth).poses())).unwrap_or_default();
    ahead
        .into_iter()
        .filter(|part| is::<LoamHitbox3D>(part) && holder_of(part).as_ref() == Some(body))
        .collect()
}

fn overlaps(hitbox: &Area3D, shape: &Gd<Shape3D>, poses: impl Iterator<Item = Affine3A>) -> Vec<Gd<Node>> {
    let Some(mut space) = hitbox.get_world_3d().and_then(|world| Space::of(world.get_space())) else {
        return Vec::new();
    };
    let mut query = PhysicsShapeQueryParameters3D::new_gd();
    query.set_shape(shape);
    query.set_margin(FEEL);
    query.set_collide_with_areas(true);
    query.set_collision_mask(hitbox.get_collision_mask());
    query.set_exclude(&Array::from(&[hitbox.get_rid()]));
    let mut ids = Vec::new();
    for pose in poses {
        query.set_transform(pose.to_engine());
        let hits = space.state().intersect_shape_ex(&query).max_results(MAX_TOUCHED).done();
        ids.extend(hits.iter_shared().map(|hit| hit.at("collider_id").to::<i64>() as u64));
    }
    ids.sort_unstable();
    ids.dedup();
    ids.into_iter().filter_map(node_of).collect()
}
