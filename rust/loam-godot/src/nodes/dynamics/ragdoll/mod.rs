mod frame;
mod limb;
mod skin_vertices;

use crate::nodes::movement::offset_to_feet;
use crate::support::teleport::put_at;

use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, ISkeletonModifier3D, RigidBody3D, Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;
use loam_core::dynamics::{RagdollComponent, RagdollSprings, plan_limbs};
use loam_core::sim::Part;

use self::frame::{Build, Frame};
use self::limb::{Limb, shape_of, space_of};
pub use self::limb::{Limbs, ragdoll_of};
use self::skin_vertices::{bones_of, rests_of};
use super::{Bodies, carrier_of, share_of_tick};
use crate::support::Component;
use crate::support::convert::{ToCore, ToEngine, alive};
use crate::support::report::{name_of, setters, warnings};
use crate::support::state::{Stateful, restore_component};
use crate::support::{EditorPreview, NodeList, World};

const NO_LIMBS: &str =
    "The skeleton has no bone that is big enough for a limb. Move the bones' rest poses farther apart.";

/// An active ragdoll: gives a skeleton rigid-body limbs and joints, with springs that pull them to the animation.
///
/// Add it as a child of a `Skeleton3D`, after any other modifier. The limbs' shapes come from the meshes that the bones
/// move. Limbs do not collide with each other, or with the nearest ancestor body. Turn `active` off to return to plain
/// animation.
#[derive(GodotClass)]
#[class(init, tool, base = SkeletonModifier3D)]
pub struct LoamRagdoll3D {
    /// The mass of each limb, in kilograms.
    #[export(range = (0.1, 100.0, 0.1, exp, suffix = "kg"))]
    #[var(set)]
    #[init(val = RagdollSprings::default().limb_mass)]
    limb_mass: f32,
    /// The stiffness of the spring that pulls each limb to its animated pose, in newtons per metre. It also applies to
    /// rotation.
    #[export(range = (0.0, 100_000.0, 1.0, exp, suffix = "N/m"))]
    #[var(set)]
    #[init(val = RagdollSprings::default().stiffness)]
    stiffness: f32,
    /// How strongly each limb is held to its animated velocity, in newtons per metre per second of difference. Lower
    /// values wobble more.
    #[export(range = (0.0, 10_000.0, 1.0, exp, suffix = "N·s/m"))]
    #[var(set)]
    #[init(val = RagdollSprings::default().damping)]
    damping: f32,
    /// The strength of the springs, from 0 (limp) to 1. Setting it cancels `go_limp()` and `recover()`.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(get, set)]
    strength: PhantomVar<f32>,
    /// The physics layers that the limbs are on.
    #[export_group(name = "Collision", prefix = "collision_")]
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = 1)]
    collision_layer: u32,
    /// The physics layers that the limbs collide with.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = 1)]
    collision_mask: u32,

    #[init(val = Component::new(&base, |entities| &mut entities.ragdolls))]
    component: Component<RagdollComponent>,
    frame: Option<Frame>,
    /// Its limbs' outlines in the editor, and their bones.
    preview: Option<(Build, EditorPreview, Vec<i32>)>,
    base: Base<SkeletonModifier3D>,
}

#[godot_api]
impl ISkeletonModifier3D for LoamRagdoll3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        NodeList::follow(what, || self.to_gd());
        if what == Node3DNotification::EXIT_WORLD {
            self.preview = None;
            self.frame.iter_mut().for_each(Frame::leave_carrier);
        }
    }

    fn process_modification_with_delta(&mut self, delta: f64) {
        let (skeleton, share) = (self.base().get_skeleton(), share_of_tick(&self.base()));
        if let Some((frame, skeleton)) =
            self.frame.as_mut().zip(skeleton).filter(|(it, skeleton)| it.build.fits(Build::of(skeleton)))
        {
            frame.exchange(skeleton, share, delta as f32);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let is_bare = |skeleton| plan_limbs(&bones_of(&skeleton, &rests_of(&skeleton))).is_empty();
        warnings([(self.skeleton().is_some_and(is_bare), NO_LIMBS)])
    }
}

setters! {
    LoamRagdoll3D,
    set_limb_mass(limb_mass: f32, 0.1..=100.0),
    set_stiffness(stiffness: f32, 0.0..=100_000.0),
    set_damping(damping: f32, 0.0..=10_000.0),
    set_collision_layer(collision_layer: u32),
    set_collision_mask(collision_mask: u32);

    /// Lowers `strength` to 0 over `seconds`.
    #[func]
    fn go_limp(&mut self, #[opt(default = 0.2)] seconds: f32) {
        self.blend("go_limp", 0.0, seconds);
    }

    /// Raises `strength` to 1 over `seconds`. The limbs return to where the skeleton is. `get_up()` brings the skeleton to them.
#[func]
    fn recover(&mut self, #[opt(default = 1.0)] seconds: f32) {
        self.blend("recover", 1.0, seconds);
    }

    /// Gets up where it fell. It moves the character that the ragdoll is on, or else the skeleton, to the ground under the hips,
    /// and then calls `recover(seconds)`.
    #[func(gd_self)]
    fn get_up(mut this: Gd<Self>, #[opt(default = 1.0)] seconds: f32) {
        let goal = this.bind_mut().place_to_get_up().filter(|_| (0.0..f32::INFINITY).contains(&seconds));
        this.bind_mut().blend("get_up", 1.0, seconds);
        if let Some((node, position)) = goal {
            put_at(node, position);
        }
    }

    /// Returns the rigid body that moves a bone, so that you can push it, tie a rope to it or read its position. A
    /// small bone shares the limb above it. With no name, it returns the topmost limb, such as the hips. Returns `null`
    /// while the ragdoll is not `active`.
    #[func(gd_self)]
    fn get_limb(this: Gd<Self>, #[opt(default = "")] bone: GString) -> Option<Gd<RigidBody3D>> {
        let skeleton = this.bind().skeleton()?;
        if !bone.is_empty() && skeleton.find_bone(&bone) < 0 {
            godot_error!("LoamRagdoll3D.get_limb: {} has no bone named '{bone}'.", name_of(&skeleton));
            return None;
        }
        Self::limb_for(this, &bone)
    }

    #[func]
    fn get_strength(&self) -> f32 { self.component.with(|it| it.poise.strength) }

    #[func]
    fn set_strength(&mut self, strength: f32) {
        if (0.0..=1.0).contains(&strength) {
            self.component.with(|it| it.poise.blend_to(strength, 0.0));
        } else {
            godot_error!("LoamRagdoll3D.strength must be from 0 to 1, not {strength}.");
        }
    }
}

impl LoamRagdoll3D {
    fn changed(&mut self) {
        let (mass, layers) = (self.limb_mass, [self.collision_layer, self.collision_mask]);
        self.limbs_mut().for_each(|limb| limb.configure(mass, layers));
    }

    fn blend(&mut self, method: &str, goal: f32, seconds: f32) {
        if !(0.0..f32::INFINITY).contains(&seconds) {
            return godot_error!("LoamRagdoll3D.{method} needs a finite time of 0 or more, not {seconds}.");
        }
        self.component.with(|it| it.poise.blend_to(goal, seconds));
    }

    /// The node to move, and where to.
    fn place_to_get_up(&mut self) -> Option<(Gd<Node3D>, Vector3)> {
        let (skeleton, frame) = (self.skeleton()?, self.frame.as_mut()?);
        let (offset, ground) = frame.find_fall(skeleton.get_global_transform().to_core())?;
        frame.reference.forget_place();
        let character =
            carrier_of(&skeleton).filter(|it| it.is_class("CharacterBody3D")).map(Gd::upcast::<Node3D>);
        let node = character.unwrap_or(skeleton.clone().upcast());
        let feet = offset_to_feet(node.instance_id().to_core())
            .map_or(skeleton.get_global_position().y, |it| node.get_global_position().y + it.y);
        let position = node.get_global_position()
            + offset.with_y(ground.map_or(offset.y, |height| height - feet)).to_engine();
        position.is_finite().then_some((node, position))
    }

    fn skeleton(&self) -> Option<Gd<Skeleton3D>> {
        self.base().get_skeleton().filter(|_| self.base().is_inside_tree())
    }

    fn limbs(&self) -> impl Iterator<Item = &Limb> {
        self.frame.iter().flat_map(|frame| &frame.limbs).filter(|limb| limb.node.is_instance_valid())
    }

    fn limbs_mut(&mut self) -> impl Iterator<Item = &mut Limb> {
        self.frame.iter_mut().flat_map(|frame| &mut frame.limbs).filter(|limb| limb.node.is_instance_valid())
    }

    pub(super) fn limb_for(this: Gd<Self>, bone: &GString) -> Option<Gd<RigidBody3D>> {
        Self::prepare(this.clone());
        let this = this.is_instance_valid().then(|| this.bind())?;
        let skeleton = this.skeleton()?;
        let above = |&bone: &i32| (bone >= 0).then(|| skeleton.get_bone_parent(bone));
        let mut line = std::iter::successors(Some(skeleton.find_bone(bone)), above);
        let limb = line.find_map(|bone| this.limbs().find(|limb| limb.bone == bone));
        limb.or(this.limbs().next()).map(|limb| limb.node.clone())
    }

    pub(super) fn bone_of(&self, limb: InstanceId) -> Option<String> {
        self.limbs().find(|it| it.node.instance_id() == limb).map(|it| it.name.clone())
    }

    /// Gives the mass that its limbs are thrown as. On a character it goes with that, and otherwise a hard one leaves it limp for a while.
    pub(super) fn take_blast(&mut self, is_hard: bool) -> f32 {
        let carrier = self.frame.as_ref().and_then(Frame::character).filter(|_| self.get_strength() > 0.5);
        if is_hard && carrier.is_none() {
            self.component.with(|it| it.poise.daze());
        }
        carrier.map_or(self.limb_mass * self.limbs().count() as f32, |it| it.bind().mass())
    }

    /// Builds, rebuilds or removes its limbs. Scripts hear of nodes that are added, so it is not borrowed then.
    pub(super) fn prepare(mut this: Gd<Self>) {
        let skeleton =
            this.bind().skeleton().filter(|_| this.is_active() && !Engine::singleton().is_editor_hint());
        let fits = |frame: &Frame| {
            skeleton.as_ref().is_some_and(|it| frame.build.fits(Build::of(it)) && frame.is_whole())
        };
        let stale = this.bind_mut().frame.take_if(|frame| !fits(frame));
        for limb in stale.iter().flat_map(|frame| &frame.limbs).filter(|limb| limb.node.is_instance_valid()) {
            let mut node = limb.node.clone();
            // Its name is for its successor.
            node.set_name("Spent");
            node.set_collision_layer(0);
            node.set_collision_mask(0);
            node.queue_free();
        }
        drop(stale);
        let Some(skeleton) = skeleton.filter(|it| it.get_global_basis().determinant().is_normal()) else {
            return;
        };
        if this.bind().frame.is_none() {
            let frame = Frame::new(&skeleton, this.instance_id());
            let nodes: Vec<_> = frame.limbs.iter().map(|limb| limb.node.clone()).collect();
            if nodes.is_empty() {
                godot_warn!("LoamRagdoll3D {}: {NO_LIMBS}", name_of(&this));
            }
            this.bind_mut().frame = Some(frame);
            this.bind_mut().changed();
            for node in nodes {
                match alive(&this) {
                    Some(mut this) => this.add_child_ex(&node).internal(InternalMode::BACK).done(),
                    None => node.free(),
                }
            }
            if !this.is_instance_valid()
                || !skeleton.is_instance_valid()
                || !this.bind().frame.as_ref().is_some_and(Frame::is_whole)
            {
                return;
            }
        }
        let carrier = || carrier_of(&skeleton);
        let Self { frame: Some(frame), component, .. } = &mut *this.bind_mut() else { return };
        if !frame.is_joined() && frame.limbs.iter().all(|limb| limb.node.is_inside_tree()) {
            frame.join(carrier());
        }
        let waiting = component
            .with(|it| if frame.is_joined() { std::mem::take(&mut it.limbs) } else { Default::default() });
        if !waiting.is_empty() {
            frame
                .limbs
                .iter_mut()
                .for_each(|limb| _ = waiting.get(&limb.name).map(|motion| limb.restore(motion)));
            frame.reference.forget_place();
        }
    }

    pub(super) fn pull(&mut self, bodies: &mut Bodies, delta: f32) {
        let springs =
            RagdollSprings { limb_mass: self.limb_mass, stiffness: self.stiffness, damping: self.damping };
        let place = self.skeleton().map(|skeleton| skeleton.get_global_transform().to_core());
        if let Some((frame, place)) = self.frame.as_mut().filter(|frame| frame.is_joined()).zip(place) {
            let mut poise = self.component.with(|it| it.poise);
            frame.pull(place, springs, &mut poise, bodies, delta);
            self.component.with(|it| it.poise = poise);
        }
    }

    pub(super) fn draw(&mut self) {
        let is_shown = Engine::singleton().is_editor_hint()
            && self.base().is_visible_in_tree()
            && self.base().is_active();
        let Some((skeleton, world)) =
            is_shown.then(|| self.skeleton().zip(World::of(&self.base()))).flatten()
        else {
            return self.preview = None;
        };
        self.preview.take_if(|(build, ..)| !build.fits(Build::of(&skeleton)));
        let (_, preview, bones) = self.preview.get_or_insert_with(|| {
            let rests = rests_of(&skeleton);
            let plans = plan_limbs(&bones_of(&skeleton, &rests));
            let shapes = plans.iter().map(|plan| shape_of(plan, &rests).upcast());
            (
                Build::of(&skeleton),
                EditorPreview::new(&world, shapes),
                plans.iter().map(|plan| plan.bone as i32).collect(),
            )
        });
        let place = |&bone: &i32| {
            space_of((skeleton.get_global_transform() * skeleton.get_bone_global_pose(bone)).to_core())
        };
        preview.place(bones.iter().map(|bone| place(bone).to_engine()));
    }
}

impl Stateful for LoamRagdoll3D {
    fn save(this: &Gd<Self>) -> Result<Option<Part>, String> {
        let this = this.bind();
        let mut saved = this.component.with(|it| it.clone());
        saved.limbs = this.limbs().filter_map(Limb::save).chain(saved.limbs).collect();
        Ok(Some(Part::Ragdoll(saved)))
    }

    /// One that was saved before it had limbs goes back to its pose.
    fn restore(mut this: Gd<Self>, part: &Part, _: bool) -> Option<()> {
        let Part::Ragdoll(RagdollComponent { limbs, .. }) = part else { return None };
        restore_component(this.clone().upcast(), part)?;
        let has_limbs = {
            let this = &mut *this.bind_mut();

            let place = this.skeleton().map(|skeleton| skeleton.get_global_transform().to_core());
            if let Some((frame, place)) =
                this.frame.as_mut().filter(|it| limbs.is_empty() && it.is_joined()).zip(place)
            {
                frame
                    .limbs
                    .iter_mut()
                    .zip(frame.reference.poses())
                    .for_each(|(limb, pose)| limb.put(space_of(place * *pose)));
            }
            this.frame.is_some()
        };
        if has_limbs {
            Self::prepare(this);
        }
        Some(())
    }
}
