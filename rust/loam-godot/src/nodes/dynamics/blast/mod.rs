mod burst;

use std::cell::RefCell;

use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, SphereShape3D};
use godot::prelude::*;
use loam_core::dynamics::Blast;

use self::burst::Explosion;
use super::BLASTS;
use super::preview::EditorPreview;
use crate::nodes::movement::Tick;
use crate::persistence;
use crate::support::report::setters;
use crate::support::{Space, World};

thread_local! {
    /// The blast that is going off, and those that it has set off. Each goes once, after the one before.
    static CHAIN: RefCell<Vec<InstanceId>> = const { RefCell::new(Vec::new()) };
}

/// An explosion, which throws and hurts what no wall shields.
///
/// It throws rigid bodies, ragdolls, ropes, characters and crowd agents, less the farther they are. It spares the nearest body
/// above it, such as the bomb that carries it. It draws nothing: start particles and sound from `detonated`.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct LoamBlast3D {
    /// How far it reaches, in metres. Its push and its damage fall evenly to nothing there.
    #[export(range = (0.1, 50.0, 0.1, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = Blast::default().radius)]
    radius: f32,
    /// What it gives each thing at its centre, in newton seconds. That over a mass is a speed.
    #[export(range = (0.0, 20_000.0, 1.0, or_greater, suffix = "N·s"))]
    #[var(set)]
    #[init(val = Blast::default().impulse)]
    impulse: f32,
    /// The most speed that it gives anything at its centre, or brings it to, in metres a second. It keeps light things in the level.
    #[export(range = (0.0, 100.0, 0.1, suffix = "m/s"))]
    #[var(set)]
    #[init(val = Blast::default().max_speed)]
    max_speed: f32,
    /// What it deals at its centre, once to each thing that takes damage.
    #[export(range = (0.0, 500.0, 0.5, or_greater))]
    #[var(set)]
    damage: f64,
    /// The layers that it throws and hurts.
    #[export(flags_3d_physics)]
    #[init(val = u32::MAX)]
    collision_mask: u32,
    /// The layers that shield from it. Nothing that can be thrown is a shield.
    #[export(flags_3d_physics)]
    #[init(val = u32::MAX)]
    shield_mask: u32,

    /// The seconds that are left, at the clock's normal speed.
    pub fuse: Option<f64>,
    preview: Option<EditorPreview>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for LoamBlast3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        BLASTS.with(|all| all.follow(what, || self.to_gd()));
        self.preview.take_if(|_| what == Node3DNotification::EXIT_WORLD);
    }
}

setters! {
    LoamBlast3D,
    set_radius(radius: f32, 0.01..=1000.0),
    set_impulse(impulse: f32, 0.0..=1.0e9),
    set_max_speed(max_speed: f32, 0.0..=100.0),
    set_damage(damage: f64, 0.0..=1.0e15);

    /// It has gone off. It can do so again.
    #[signal]
    fn detonated();

    /// Goes off at once, or after `delay` seconds at the clock's normal speed. That fuse replaces any other, and is saved.
    #[func(gd_self)]
    fn detonate(mut this: Gd<Self>, #[opt(default = 0.0)] delay: f64) {
        if !(0.0..f64::INFINITY).contains(&delay) {
            godot_error!("LoamBlast3D.detonate needs a finite delay of 0 or more, not {delay}.");
        } else if delay > 0.0 {
            this.bind_mut().fuse = Some(delay);
        } else if this.is_inside_tree() {
            Self::go_off(this);
        } else {
            godot_error!("LoamBlast3D.detonate: it is not in the scene tree.");
        }
    }

    /// The seconds that its fuse has left, or 0 if none burns.
    #[func]
    fn get_time_left(&self) -> f64 {
        self.fuse.unwrap_or(0.0)
    }

    /// Puts out its fuse.
    #[func]
    fn defuse(&mut self) {
        self.fuse = None;
    }
}

impl LoamBlast3D {
    fn changed(&mut self) {}

    pub(super) fn burn(mut this: Gd<Self>, tick: &Tick) {
        let Some(left) = this.bind().fuse.filter(|_| this.is_inside_tree() && this.can_process()) else {
            return;
        };
        let left = left - f64::from(tick.delta * tick.rate);
        this.bind_mut().fuse = Some(left);
        if left < 1e-6 {
            Self::go_off(this);
        }
    }

    fn go_off(this: Gd<Self>) {
        /// Ends the chain, however that comes about.
        struct End;
        impl Drop for End {
            fn drop(&mut self) {
                CHAIN.take();
            }
        }

        let is_first = CHAIN.with_borrow_mut(|chain| {
            let is_first = chain.is_empty();
            chain.extend(Some(this.instance_id()).filter(|id| !chain.contains(id)));
            is_first
        });
        if !is_first {
            return;
        }
        // A handler may load a save, or free a blast that waits.
        let _operation = persistence::Operation::begin();
        let (era, _end) = (persistence::era(), End);
        let chain = (0..).map_while(|index| CHAIN.with_borrow(|chain| chain.get(index).copied()));
        let blasts = chain
            .take_while(|_| persistence::era() == era)
            .filter_map(|id| Gd::<Self>::try_from_instance_id(id).ok());
        for mut blast in blasts.filter(|blast| blast.is_inside_tree()) {
            let Some((world, space)) =
                World::of(&blast).and_then(|it| Some((it.clone(), Space::of(it.space())?)))
            else {
                // The physics thread has yet to run.
                blast.bind_mut().fuse = Some(0.0);
                continue;
            };
            blast.bind_mut().fuse = None;
            Explosion::of(&blast, world, space).into_iter().for_each(Explosion::strike);
            if blast.is_instance_valid() && persistence::era() == era {
                blast.emit_signal("detonated", &[]);
            }
        }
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
