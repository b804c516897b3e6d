use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, SphereShape3D};
use godot::prelude::*;
use loam_core::dynamics::Blast;
use loam_core::gameplay::combat::Explosive;
use loam_core::sim::Command;

use crate::support::convert::{ToCore, node_of};
use crate::support::report::setters;
use crate::support::state::Stateful;
use crate::support::{Component, EditorPreview, GodotScene, NodeList, World, events, runtime};

/// An explosion that pushes and damages everything in its radius that is not behind a wall.
///
/// It pushes rigid bodies, ragdolls, ropes, characters and crowd agents, with less force at a distance. It ignores its
/// nearest ancestor body, such as the bomb that carries it. It draws nothing, so start your particles and sound from
/// `detonated`.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamBlast3D {
    /// The explosion's radius, in metres. Impulse and damage fall linearly to 0 at this distance.
    #[export(range = (0.1, 50.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = Blast::default().radius)]
    radius: f32,
    /// The impulse at the centre, in newton seconds. An object's change in speed is the impulse divided by its mass.
    #[export(range = (0.0, 20_000.0, 1.0, or_greater, suffix = "N·s"))]
    #[var(set)]
    #[init(val = Blast::default().impulse)]
    impulse: f32,
    /// The most speed that the explosion adds at its centre, or pushes an object up to, in metres per second. This
    /// keeps light objects in the level.
    #[export(range = (0.0, 100.0, 0.1, suffix = "m/s"))]
    #[var(set)]
    #[init(val = Blast::default().max_speed)]
    max_speed: f32,
    /// The damage at the centre. It is dealt once to each node that can take damage.
    #[export(range = (0.0, 500.0, 0.5, or_greater))]
    #[var(set)]
    damage: f64,
    /// The type of the damage that it deals, such as `fire`, for `LoamHealth.resistances`.
    #[export]
    #[var(set)]
    damage_type: StringName,
    /// The node that its damage comes from, such as whoever threw the grenade. The explosion spares that node's team, and AI turns
    /// on that node. If empty, it is the nearest ancestor body.
    #[var(get, set)]
    attacker: PhantomVar<Option<Gd<Node3D>>>,
    /// The physics layers that the explosion pushes and damages.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = Explosive::default().mask)]
    collision_mask: u32,
    /// The physics layers that block the explosion. Objects that it can push never block it.
    #[export(flags_3d_physics)]
    #[var(set)]
    #[init(val = Explosive::default().shield_mask)]
    shield_mask: u32,

    #[init(val = Component::new(&base, |it| &mut it.explosives))]
    component: Component<Explosive>,
    preview: Option<EditorPreview>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for LoamBlast3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        NodeList::follow(what, || self.to_gd()).inspect(|_| self.component.move_to_end());
        self.preview.take_if(|_| what == Node3DNotification::EXIT_WORLD);
    }
}

setters! {
    LoamBlast3D,
    set_radius(radius: f32, 0.01..=1000.0),
    set_impulse(impulse: f32, 0.0..=1.0e9),
    set_max_speed(max_speed: f32, 0.0..=100.0),
    set_damage(damage: f64, 0.0..=1.0e15),
    set_damage_type(damage_type: StringName, damage_type),
    set_collision_mask(collision_mask: u32),
    set_shield_mask(shield_mask: u32);

    /// Emitted when the explosion goes off. The node can be detonated again.
    #[signal]
    fn detonated();

    /// Explodes at once, or after `delay` seconds at the clock's normal speed. The delay replaces any pending one, and
    /// is included in saves.
    #[func(gd_self)]
    fn detonate(this: Gd<Self>, #[opt(default = 0.0)] delay: f64) {
        if !(0.0..f64::INFINITY).contains(&delay) {
            godot_error!("LoamBlast3D.detonate needs a finite delay of 0 or more, not {delay}.");
        } else if delay > 0.0 {
            this.bind().component.with(|it| it.fuse = Some(delay));
        } else if this.is_inside_tree() {
            super::team::read_setting();
            events::apply(Command::Detonate { explosive: this.instance_id().to_core() });
        } else {
            godot_error!("LoamBlast3D.detonate: the node is not in the scene tree.");
        }
    }

    /// Returns the seconds left until a delayed detonation, or 0 if none is pending.
    #[func]
    fn get_time_left(&self) -> f64 {
        self.component.with(|it| it.fuse).unwrap_or(0.0)
    }

    /// Cancels a delayed detonation.
    #[func]
    fn defuse(&mut self) {
        self.component.with(|it| it.fuse = None);
    }

    #[func]
    fn get_attacker(&self) -> Option<Gd<Node3D>> {
        node_of(self.component.with(|it| it.attacker)?)
    }

    #[func]
    fn set_attacker(&mut self, attacker: Option<Gd<Node3D>>) {
        let attacker = attacker.map(|it| it.instance_id().to_core());
        let team = attacker.map(|it| runtime::simulation(|sim| sim.team_of(&GodotScene, it))).unwrap_or_default();
        self.component.with(|it| (it.attacker, it.team) = (attacker, team));
    }
}

impl Stateful for LoamBlast3D {}

impl LoamBlast3D {
    fn changed(&self) {
        let Self { radius, impulse, max_speed, damage, collision_mask: mask, shield_mask, .. } = *self;
        self.component.with(|it| {
            *it = Explosive {
                blast: Blast { radius, impulse, max_speed },
                damage,
                damage_type: self.damage_type.to_core(),
                mask,
                shield_mask,
                ..*it
            }
        });
    }

    pub(super) fn draw(&mut self) {
        let node = self.to_gd();
        let is_shown = Engine::singleton().is_editor_hint() && node.is_visible_in_tree();
        let Some(world) = is_shown.then(|| World::of(&node)).flatten() else { return self.preview = None };
        let preview = self.preview.get_or_insert_with(|| {
            EditorPreview::new(&world, [SphereShape3D::new_gd().upcast()].into_iter())
        });
        let size = Basis::from_scale(Vector3::ONE * 2.0 * self.radius);
        preview.place([Transform3D::new(size, node.get_global_position())].into_iter());
    }
}
