mod drawing;
mod tie;

use glam::Vec3;
use godot::classes::Material;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

use loam_core::dynamics::{
    MAX_REEL_SPEED, MAX_ROPE_LENGTH, MIN_ROPE_LENGTH, RopeComponent, RopeSettings, RopeWorkspace,
};
use loam_core::sim::Part;

use self::drawing::Look;
pub use self::drawing::Scratch;
use self::tie::{Anchor, Tie};
use super::ragdoll::Limbs;
use super::{Bodies, share_of_tick};
use crate::nodes::collision::collider_sync::ActiveRegions;
use crate::support::Component;
use crate::support::convert::{ToCore, ToEngine, node_of, to_place};
use crate::support::report::{assign, or_report, setters, warnings};
use crate::support::state::{Stateful, restore_component, save_component};
use crate::support::{NodeList, Tick, World, is_headless, runtime};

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
    #[var(get, set)]
    end_offset: PhantomVar<Vector3>,
    /// The unstretched length, in metres. Setting it cancels `reel()`.
    #[export(range = (0.05, 50.0, 0.01, or_greater, suffix = "m"))]
    #[var(get, set)]
    length: PhantomVar<f32>,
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

    #[init(val = Component::new(&base, |entities| &mut entities.ropes))]
    component: Component<RopeComponent>,
    /// Its own node and `end_node`, as they were last found.
    anchors: [Option<Anchor>; 2],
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
            span.is_some_and(|span| span > 1.05 * self.get_length()),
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
        if !(0.0..=MAX_ROPE_LENGTH).contains(&to_length) || !(0.0..=MAX_REEL_SPEED).contains(&speed) {
            return godot_error!(
                "LoamRope3D.reel needs a length from 0 to {MAX_ROPE_LENGTH} and a speed from 0 to {MAX_REEL_SPEED}, not {to_length} and {speed}."
            );
        }
        self.component.with(|it| it.reel(to_length, speed));
    }

    /// Returns the rope's global points, from start to end. The array is empty before the first tick.
    #[func]
    fn get_points(&self) -> PackedVector3Array {
        self.component.with(|it| it.shown()[1].to_engine())
    }

    /// Returns the tension at the rope's start, in newtons.
    #[func]
    fn get_tension(&self) -> f32 {
        self.component.with(|it| it.rope.tension())
    }

    #[func]
    fn get_end_node(&self) -> Option<Gd<Node3D>> {
        node_of(self.component.with(|it| it.end)?)
    }

    #[func]
    fn get_end_offset(&self) -> Vector3 {
        self.component.with(|it| it.end_offset).to_engine()
    }

    #[func]
    fn get_length(&self) -> f32 {
        self.component.with(|it| it.length())
    }

    #[func]
    fn set_end_node(&mut self, node: Option<Gd<Node3D>>) {
        let end = node.map(|node| node.instance_id().to_core());
        self.anchors[1] = None;
        if self.component.with(|it| std::mem::replace(&mut it.end, end)) != end && end.is_some() {
            self.lay_afresh();
        }
        self.changed();
    }

    #[func]
    fn set_end_offset(&mut self, offset: Vector3) {
        or_report("LoamRope3D.end_offset", to_place(offset)).inspect(|&offset| self.component.with(|it| it.end_offset = offset));
    }

    #[func]
    fn set_length(&mut self, metres: f32) {
        let mut length = self.get_length();
        assign("LoamRope3D.length", &mut length, metres, MIN_ROPE_LENGTH..=MAX_ROPE_LENGTH);
        self.component.with(|it| it.set_length(length));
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

    fn lay_afresh(&self) {
        self.component.with(RopeComponent::lay_afresh);
    }

    fn end_inside(&self) -> Option<Gd<Node3D>> {
        self.get_end_node().filter(|node| node.is_inside_tree())
    }

    fn settings(&self) -> RopeSettings {
        let Self { radius, segment_length, mass_per_meter, rated_load, collision_mask: mask, .. } = *self;
        RopeSettings { radius, segment_length, mass_per_meter, rated_load, mask }
    }

    fn span(&self) -> Option<f32> {
        Some(
            self.end_inside()?
                .to_global(self.get_end_offset())
                .distance_to(self.base().get_global_position()),
        )
    }

    fn find_anchors(&mut self) {
        self.anchors.iter_mut().for_each(|slot| _ = slot.take_if(|anchor| anchor.is_stale()));
        if self.anchors[0].is_none() {
            self.anchors[0] = Some(Anchor::new(self.to_gd().upcast()));
        }
        if self.anchors[1].is_none() {
            self.anchors[1] = self.end_inside().map(Anchor::new);
        }
    }

    /// Each end, and the place on it.
    fn ends(&self) -> [Option<(&Anchor, Vector3)>; 2] {
        [(&self.anchors[0], Vector3::ZERO), (&self.anchors[1], self.get_end_offset())]
            .map(|(it, offset)| Some((it.as_ref()?, offset)))
    }

    pub(super) fn locate(&self, regions: &mut ActiveRegions) {
        let stride = (4.0 / self.segment_length).ceil() as usize;
        let start = self.base().get_global_position().to_core();
        if self.collision_mask != 0 {
            self.component.with(|it| regions.extend(it.rope.points().step_by(stride).chain([start])));
        }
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
        let exceptions = [Some(start), end].into_iter().flatten().flat_map(|end| limbs.beside(end.owner));
        let forces = runtime::simulation(|sim| {
            let (rope, world) = (
                sim.entities.ropes.get_or_default(self.component.entity()),
                &mut sim.spaces.get_or_default(world.id()).collision,
            );
            rope.step(
                (world, space),
                &settings,
                (start, end),
                exceptions,
                (Vec3::NEG_Y * tick.gravity, tick.delta),
            )
        });
        for (tie, force) in ties.into_iter().zip(forces) {
            tie.inspect(|tie| tie.pull(force, bodies, tick.delta));
        }
    }

    /// Adds to each point's velocity what a blast gives that place, the rope's mass and that velocity.
    pub(super) fn throw(&mut self, mut kick: impl FnMut(Vec3, (f32, Vec3)) -> Vec3) {
        let mass = self.mass_per_meter * self.get_length();
        let motions: Vec<_> = self.component.with(|it| it.rope.points().zip(it.rope.velocities()).collect());
        let kicks: Vec<_> = motions.into_iter().map(|(point, had)| kick(point, (mass, had))).collect();
        self.component.with(|it| it.rope.kick(kicks.into_iter()));
    }

    pub(super) fn draw(&mut self, scratch: &mut Scratch) {
        let is_shown = self.base().is_visible_in_tree()
            && self.component.with(|it| !it.shown()[1].is_empty())
            && !is_headless();
        let Some(world) = self.world.as_ref().filter(|_| is_shown) else { return self.tube = None };
        let ends = self.ends().map(|end| {
            let (anchor, offset) = end.filter(|(anchor, _)| !anchor.is_stale())?;
            Some((anchor.node.clone().get_global_transform_interpolated() * offset).to_core())
        });
        let (share, tube) = (share_of_tick(&self.base()), self.tube.get_or_insert_with(|| Look::new(world)));
        self.component.with(|it| {
            tube.show(
                drawing::between(it.shown(), share, ends),
                [self.radius, self.segment_length],
                self.material.as_ref(),
                scratch,
            )
        });
    }
}

impl Stateful for LoamRope3D {
    fn save(this: &Gd<Self>) -> Result<Option<Part>, String> {
        let Some(Part::Rope(mut saved)) = save_component(this.clone().upcast()) else { return Ok(None) };
        let (end, offset) = this.bind().component.with(|it| (it.end, it.end_offset));
        saved.end =
            end.and_then(|end| tie::save_limb(&this.clone().upcast(), node_of(end)?, offset)).or(saved.end);
        Ok(Some(Part::Rope(saved)))
    }

    fn restore(mut this: Gd<Self>, part: &Part, _: bool) -> Option<()> {
        let Part::Rope(saved) = part else { return None };
        let end = saved.end.as_ref().and_then(|end| tie::find(&this.clone().upcast(), end));
        let entity = end.as_ref().map(|node| node.instance_id().to_core());
        this.bind_mut().set_end_node(end);
        // These report what is out of range.
        this.bind_mut().set_length(saved.length);
        saved.reel.inspect(|&[goal, speed]| this.bind_mut().reel(goal, speed));
        restore_component(this.clone().upcast(), part)?;
        this.bind().component.with(|it| it.end = entity);
        Some(())
    }
}
