mod drawing;
mod tie;

use glam::Vec3;
use godot::classes::Material;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use loam_core::base::Vector;
use loam_core::dynamics::{MAX_ROPE_LENGTH, MIN_ROPE_LENGTH, Rope, RopeSettings, RopeWorkspace};
use loam_core::sim::Part;

use self::drawing::Look;
pub use self::drawing::Scratch;
use self::tie::{Anchor, Tie};
use super::ragdoll::Limbs;
use super::{Bodies, share_of_tick};
use crate::nodes::collision::collider_sync::ActiveRegions;
use crate::support::convert::{OptionalNode, ToCore, ToEngine, to_place};
use crate::support::report::{assign, or_report, setters, warnings};
use crate::support::state::Stateful;
use crate::support::{NodeList, Tick, World, is_headless};

/// A simulated rope that hangs, drapes over the level, pulls on what it is tied to, and reels in and out.
///
/// The rope starts at this node's position, tied to the nearest ancestor body. It ends at `end_node`, or hangs free. It
/// can pull a `RigidBody3D`, a ragdoll's limb or a `LoamCharacter3D`. Anything else is a fixed anchor.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamRope3D {
    /// The node that the rope's end is tied to: a body, a node on a body, or any other node as a fixed point. If empty,
    /// the end hangs free.
    #[export]
    #[var(get, set)]
    end_node: PhantomVar<Option<Gd<Node3D>>>,
    /// The attachment point, in the local space of `end_node`.
    #[export(range = (-10.0, 10.0, 0.01, or_greater, or_less, suffix = "m"))]
    #[var(set)]
    end_offset: Vector3,
    /// The unstretched length, in metres. Setting it cancels `reel()`.
    #[export(range = (0.05, 50.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 4.0)]
    length: f32,
    /// The mass that the rope holds with less than 2% stretch, and the most that `reel()` lifts, in kilograms. The rope
    /// never breaks.
    #[export(range = (1.0, 100_000.0, 1.0, exp, suffix = "kg"))]
    #[var(set)]
    #[init(val = RopeSettings::default().rated_load)]
    rated_load: f32,
    /// The rope's own mass, in kilograms per metre.
    #[export(range = (0.01, 50.0, 0.01, exp, suffix = "kg/m"))]
    #[var(set)]
    #[init(val = RopeSettings::default().mass_per_meter)]
    mass_per_meter: f32,
    /// Half the rope's thickness, in metres.
    #[export(range = (0.002, 0.5, 0.001, suffix = "m"))]
    #[var(set)]
    #[init(val = RopeSettings::default().radius)]
    radius: f32,
    /// The distance between simulated points, in metres. Shorter segments bend more smoothly, and cost more.
    #[export(range = (0.05, 5.0, 0.01, suffix = "m"))]
    #[var(set)]
    #[init(val = RopeSettings::default().segment_length)]
    segment_length: f32,
    /// The physics layers that the rope collides with and wraps around.
    #[export(flags_3d_physics)]
    #[init(val = RopeSettings::default().mask)]
    collision_mask: u32,
    /// Replaces the default twisted fibre material. `UV.x` goes around the rope, and `UV.y` is the distance from its
    /// end, in metres.
    #[export]
    material: Option<Gd<Material>>,

    #[init(val = OptionalNode::NULL)]
    end: OptionalNode,
    /// Its own node and `end_node`, as they were last found.
    anchors: [Option<Anchor>; 2],
    rope: Rope,
    /// The length that `rope` has.
    laid: f32,
    /// The length that it is going to, and how fast.
    reel: Option<[f32; 2]>,
    /// Its points on the last tick, and on this one.
    shown: [Vec<Vec3>; 2],
    tube: Option<Look>,
    world: Option<World>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for LoamRope3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if let Some(world) = NodeList::follow(what, || self.to_gd()) {
            self.world = Some(world);
        } else if what == Node3DNotification::EXIT_WORLD {
            (self.tube, self.world, self.anchors) = Default::default();
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let span = self.base().is_inside_tree().then(|| self.span()).flatten();
        warnings([(
            span.is_some_and(|span| span > 1.05 * self.length),
            "The rope's ends are farther apart than its Length. Increase Length, or move the ends closer.",
        )])
    }
}

setters! {
    LoamRope3D,
    set_rated_load(rated_load: f32, 1.0..=100_000.0),
    set_mass_per_meter(mass_per_meter: f32, 0.01..=50.0),
    set_radius(radius: f32, 0.002..=0.5);

    /// Ties the rope's end to a node at a global point, such as a raycast's `collider` and `position`. The rope is laid
    /// straight to the point, and `length` is set to just reach it.
    #[func]
    fn tie(&mut self, node: Option<Gd<Node3D>>, point: Vector3) {
        let Some(node) = node.filter(|node| node.is_inside_tree() && self.world.is_some()) else {
            return godot_error!("LoamRope3D.tie needs a node, and both it and the rope must be in the scene tree.");
        };
        let reach = to_place(point).map(|_| self.base().get_global_position().distance_to(point)).and_then(|reach| {
            (reach <= MAX_ROPE_LENGTH).then_some(reach).ok_or_else(|| format!("{point} is more than {MAX_ROPE_LENGTH} m away"))
        });
        let Some(reach) = or_report("LoamRope3D.tie", reach) else { return };
        self.set_end_offset(node.to_local(point));
        self.set_end_node(Some(node));
        self.set_length(reach.max(MIN_ROPE_LENGTH));
        self.lay_afresh();
    }

    /// Changes `length` to `to_length` at `speed` metres per second. Reeling pauses while the load exceeds
    /// `rated_load`, and pulls the attached body by at most 0.4 of a segment per tick.
    #[func]
    fn reel(&mut self, to_length: f32, speed: f32) {
        if !(0.0..=MAX_ROPE_LENGTH).contains(&to_length) || !(0.0..=100.0).contains(&speed) {
            return godot_error!(
                "LoamRope3D.reel needs a length from 0 to {MAX_ROPE_LENGTH} and a speed from 0 to 100, not {to_length} and {speed}."
            );
        }
        self.reel = Some([to_length.max(MIN_ROPE_LENGTH), speed]);
    }

    /// Returns the rope's global points, from start to end. The array is empty before the first tick.
    #[func]
    fn get_points(&self) -> PackedVector3Array {
        self.shown[1].to_engine()
    }

    /// Returns the tension at the rope's start, in newtons.
    #[func]
    fn get_tension(&self) -> f32 {
        self.rope.tension()
    }

    #[func]
    fn get_end_node(&self) -> Option<Gd<Node3D>> {
        self.end.to_godot()
    }

    #[func]
    fn set_end_node(&mut self, node: Option<Gd<Node3D>>) {
        let end = node.as_ref().map_or(OptionalNode::NULL, OptionalNode::of);
        self.anchors[1] = None;
        if std::mem::replace(&mut self.end, end).entity() != end.entity() && node.is_some() {
            self.lay_afresh();
        }
        self.changed();
    }

    #[func]
    fn set_end_offset(&mut self, offset: Vector3) {
        self.end_offset = or_report("LoamRope3D.end_offset", to_place(offset)).map_or(self.end_offset, |_| offset);
    }

    #[func]
    fn set_length(&mut self, metres: f32) {
        assign("LoamRope3D.length", &mut self.length, metres, MIN_ROPE_LENGTH..=MAX_ROPE_LENGTH);
        self.reel = None;
        self.changed();
    }

    #[func]
    fn set_segment_length(&mut self, metres: f32) {
        assign("LoamRope3D.segment_length", &mut self.segment_length, metres, 0.05..=5.0);
        self.lay_afresh();
    }
}

impl LoamRope3D {
    fn changed(&mut self) {
        self.base_mut().update_configuration_warnings();
    }

    fn lay_afresh(&mut self) {
        self.rope.clear();
        self.shown = Default::default();
    }

    fn settings(&self) -> RopeSettings {
        let Self { radius, segment_length, mass_per_meter, rated_load, collision_mask: mask, .. } = *self;
        RopeSettings { radius, segment_length, mass_per_meter, rated_load, mask }
    }

    fn span(&self) -> Option<f32> {
        Some(self.end.inside()?.to_global(self.end_offset).distance_to(self.base().get_global_position()))
    }

    fn find_anchors(&mut self) {
        self.anchors.iter_mut().for_each(|slot| _ = slot.take_if(|anchor| anchor.is_stale()));
        if self.anchors[0].is_none() {
            self.anchors[0] = Some(Anchor::new(self.to_gd().upcast()));
        }
        if self.anchors[1].is_none() {
            self.anchors[1] = self.end.inside().map(Anchor::new);
        }
    }

    /// Each end, and the place on it.
    fn ends(&self) -> [Option<(&Anchor, Vector3)>; 2] {
        [(&self.anchors[0], Vector3::ZERO), (&self.anchors[1], self.end_offset)]
            .map(|(it, offset)| Some((it.as_ref()?, offset)))
    }

    pub(super) fn locate(&self, regions: &mut ActiveRegions) {
        let stride = (4.0 / self.segment_length).ceil() as usize;
        let start = self.base().get_global_position().to_core();
        regions
            .extend(self.rope.points().step_by(stride).chain([start]).filter(|_| self.collision_mask != 0));
    }

    pub(super) fn step(
        &mut self,
        bodies: &mut Bodies,
        limbs: &Limbs,
        space: &mut RopeWorkspace,
        tick: &Tick,
    ) {
        let Some(world) = self.world.clone().filter(|_| self.base().can_process()) else { return };
        self.find_anchors();
        let ties =
            self.ends().map(|end| end.and_then(|(anchor, offset)| Tie::read(anchor, offset, bodies, tick)));
        let ([Some(start), end], settings) =
            (ties.each_ref().map(|tie| tie.as_ref().map(|tie| &tie.end)), self.settings())
        else {
            return;
        };
        let forces = world.collision(|physics| {
            self.laid = self.rope.settle(physics, &settings, [self.laid, self.length], start, end);
            self.rope.pass_through(
                [Some(start), end].into_iter().flatten().flat_map(|end| limbs.beside(end.owner)),
            );
            self.shown.swap(0, 1);
            self.shown[1].clear();
            self.shown[1].extend(self.rope.points());
            if let Some([goal, speed]) = self.reel {
                self.length =
                    self.rope.reel(&settings, self.length, [goal, speed], end.is_some(), tick.delta);
                self.reel.take_if(|_| self.length == goal);
            }
            let lengths = [std::mem::replace(&mut self.laid, self.length), self.length];
            self.rope.step(
                (physics, space),
                &settings,
                lengths,
                [Some(start), end],
                (Vec3::NEG_Y * tick.gravity, tick.delta),
            )
        });
        for (tie, force) in ties.into_iter().zip(forces) {
            tie.inspect(|tie| tie.pull(force, bodies, tick.delta));
        }
    }

    /// Adds to each point's velocity what a blast gives that place, the rope's mass and that velocity.
    pub(super) fn throw(&mut self, mut kick: impl FnMut(Vec3, (f32, Vec3)) -> Vec3) {
        let mass = self.mass_per_meter * self.length;
        let kicks: Vec<_> = self
            .rope
            .points()
            .zip(self.rope.velocities())
            .map(|(point, had)| kick(point, (mass, had)))
            .collect();
        self.rope.kick(kicks.into_iter());
    }

    pub(super) fn draw(&mut self, scratch: &mut Scratch) {
        let is_shown = self.base().is_visible_in_tree() && !self.shown[1].is_empty() && !is_headless();
        let Some(world) = self.world.as_ref().filter(|_| is_shown) else { return self.tube = None };
        let ends = self.ends().map(|end| {
            let (anchor, offset) = end.filter(|(anchor, _)| !anchor.is_stale())?;
            Some((anchor.node.clone().get_global_transform_interpolated() * offset).to_core())
        });
        let points = drawing::between(&self.shown, share_of_tick(&self.base()), ends);
        self.tube.get_or_insert_with(|| Look::new(world)).show(
            points,
            [self.radius, self.segment_length],
            self.material.as_ref(),
            scratch,
        );
    }
}

impl Stateful for LoamRope3D {
    fn save(this: &Gd<Self>) -> Result<Option<Part>, String> {
        let own = this.bind();
        let end = own
            .end
            .to_godot()
            .and_then(|node| tie::save(&this.clone().upcast(), node, Vector::new(own.end_offset.to_core())));
        Ok(Some(Part::Rope { rope: own.rope.save(), length: own.length, reel: own.reel, end }))
    }

    fn restore(mut this: Gd<Self>, part: &Part, _: bool) -> Option<()> {
        let Part::Rope { ref rope, length, reel, ref end } = *part else { return None };
        let end = end.as_ref();
        let node = end.and_then(|end| tie::find(&this.clone().upcast(), end));
        let mut this = this.bind_mut();
        this.set_end_node(node);
        this.end_offset = end.map_or(this.end_offset, |end| end.offset.get().to_engine());
        this.set_length(length);
        reel.inspect(|&[goal, speed]| this.reel(goal, speed));
        this.rope.restore(rope);
        (this.laid, this.shown) = (this.length, [Vec::new(), this.rope.points().collect()]);
        Some(())
    }
}
