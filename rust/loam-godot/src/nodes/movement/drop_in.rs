//! The methods of `CharacterBody3D` that a controller script calls, answered from Loam's own moves.

use glam::Vec3;
use godot::classes::{CharacterBody3D, KinematicCollision3D};
use godot::prelude::*;
use loam_core::gameplay::character::CharacterBody;
use loam_core::movement::{Contact, Surface};

use super::{LoamCharacter3D, scripted};
use crate::support::convert::{ToCore, ToEngine};

/// Godot's physics has a moving body where it was on the last tick. So a contact is looked for from this far before it to this
/// far beyond it, in metres.
const SEARCH: [f32; 2] = [0.02, 0.25];

/// The collisions that were last made for a script, and the contacts that they stand for.
#[derive(Default)]
pub(super) struct SlideCollisions(Vec<Contact>, Vec<Gd<KinematicCollision3D>>);

#[godot_api(secondary)]
impl LoamCharacter3D {
    /// Moves at once by `velocity`, as a `CharacterBody3D` does, and also climbs steps. Returns true if it collided.
    /// From then on Loam adds no gravity and does not move it, until you set `desired_velocity` or call `jump()` or `steer()`.
    #[func(gd_self, rename = move_and_slide)]
    fn slide(this: Gd<Self>) -> bool {
        scripted::move_and_slide(this.instance_id().to_core()).unwrap_or(false)
    }

    /// Godot's own. Unless you have set `desired_velocity` or called `jump()` or `steer()`, only your script moves it from then on.
    #[func(gd_self, rename = move_and_collide)]
    fn collide(
        this: Gd<Self>,
        motion: Vector3,
        #[opt(default = false)] test_only: bool,
        #[opt(default = 0.001)] safe_margin: f32,
        #[opt(default = false)] recovery_as_collision: bool,
        #[opt(default = 1)] max_collisions: i32,
    ) -> Option<Gd<KinematicCollision3D>> {
        if !test_only {
            this.bind().component.with(CharacterBody::begin_own_move);
        }
        this.upcast::<CharacterBody3D>()
            .move_and_collide_ex(motion)
            .test_only(test_only)
            .safe_margin(safe_margin)
            .recovery_as_collision(recovery_as_collision)
            .max_collisions(max_collisions)
            .done()
    }

    /// Puts it on the floor, if there is one within `floor_snap_length` below.
    #[func(gd_self, rename = apply_floor_snap)]
    fn snap(this: Gd<Self>) {
        scripted::apply_floor_snap(this.instance_id().to_core());
    }

    /// Returns true if its latest move ended on a floor.
    #[func(rename = is_on_floor)]
    fn on_floor(&self) -> bool {
        self.touches()[0]
    }

    /// Returns true if its latest move ran into a wall. A step that it climbed is not a wall.
    #[func(rename = is_on_wall)]
    fn on_wall(&self) -> bool {
        self.touches()[1]
    }

    /// Returns true if its latest move ran into a ceiling.
    #[func(rename = is_on_ceiling)]
    fn on_ceiling(&self) -> bool {
        self.touches()[2]
    }

    /// Returns true if its latest move touched a floor and nothing else.
    #[func(rename = is_on_floor_only)]
    fn on_floor_only(&self) -> bool {
        self.touches() == [true, false, false]
    }

    /// Returns true if its latest move touched a wall and nothing else.
    #[func(rename = is_on_wall_only)]
    fn on_wall_only(&self) -> bool {
        self.touches() == [false, true, false]
    }

    /// Returns true if its latest move touched a ceiling and nothing else.
    #[func(rename = is_on_ceiling_only)]
    fn on_ceiling_only(&self) -> bool {
        self.touches() == [false, false, true]
    }

    /// Returns the normal of the floor that it stands on, or zero in the air.
    #[func(rename = get_floor_normal)]
    fn floor_normal(&self) -> Vector3 {
        let own = |it: &CharacterBody| {
            normal_of(it, Surface::Floor).unwrap_or(Vec3::Y) * f32::from(it.actor.agent.body.is_grounded())
        };
        self.vector(own, CharacterBody3D::get_floor_normal)
    }

    /// Returns the angle between the floor's normal and `up_direction`, in radians.
    #[func(rename = get_floor_angle)]
    fn floor_angle(&self, #[opt(default = Vector3::UP)] up_direction: Vector3) -> f32 {
        self.floor_normal().dot(up_direction).clamp(-1.0, 1.0).acos()
    }

    /// Returns the normal of the wall that its latest move ran into, or zero.
    #[func(rename = get_wall_normal)]
    fn wall_normal(&self) -> Vector3 {
        self.vector(|it| normal_of(it, Surface::Wall).unwrap_or_default(), CharacterBody3D::get_wall_normal)
    }

    /// Returns the velocity of its latest move, with any slope, step and platform.
    #[func(rename = get_real_velocity)]
    fn real_velocity(&self) -> Vector3 {
        self.vector(|it| it.real_velocity, CharacterBody3D::get_real_velocity)
    }

    /// Returns how far its latest move took it.
    #[func(rename = get_position_delta)]
    fn position_delta(&self) -> Vector3 {
        self.vector(|it| it.travel, CharacterBody3D::get_position_delta)
    }

    /// Returns how far its latest move took it, apart from any platform.
    #[func(rename = get_last_motion)]
    fn last_motion(&self) -> Vector3 {
        let seconds = |it: &CharacterBody| it.travel.length() / it.real_velocity.length().max(1e-6);
        self.vector(
            |it| it.travel - it.scripted.platform_velocity * seconds(it),
            CharacterBody3D::get_last_motion,
        )
    }

    /// Returns the velocity of the platform or the conveyor belt that it stands on, at its feet.
    #[func(rename = get_platform_velocity)]
    fn platform_velocity(&self) -> Vector3 {
        self.vector(|it| it.scripted.platform_velocity, CharacterBody3D::get_platform_velocity)
    }

    /// Returns the spin of the platform that it stands on, in radians per second.
    #[func(rename = get_platform_angular_velocity)]
    fn platform_spin(&self) -> Vector3 {
        self.vector(|it| it.scripted.platform_spin, CharacterBody3D::get_platform_angular_velocity)
    }

    /// Returns how many collisions `get_slide_collision()` has.
    #[func(rename = get_slide_collision_count)]
    fn collision_count(&mut self) -> i32 {
        self.collisions().len() as i32
    }

    /// Returns one of its latest move's collisions. Each costs a query of Godot's physics, so `get_contacts()` is faster.
    #[func(rename = get_slide_collision)]
    fn collision(&mut self, slide_idx: i32) -> Option<Gd<KinematicCollision3D>> {
        let found = self.collisions().get(slide_idx as usize).cloned();
        if found.is_none() {
            godot_error!(
                "LoamCharacter3D.get_slide_collision: there is no collision {slide_idx}. Check get_slide_collision_count()."
            );
        }
        found
    }

    /// Returns the last of those collisions with anything but the floor, or else that with the floor, or `null`.
    #[func(rename = get_last_slide_collision)]
    fn last_collision(&mut self) -> Option<Gd<KinematicCollision3D>> {
        let floor_cos = self.base().get_floor_max_angle().cos();
        let all = self.collisions();
        all.iter().rfind(|it| it.get_normal().y < floor_cos).or(all.last()).cloned()
    }

    /// Makes it pass through a body, from its next move on.
    #[func(gd_self, rename = add_collision_exception_with)]
    fn add_exception(this: Gd<Self>, body: Gd<Node>) {
        this.bind().component.with(|it| it.actor.params.body.exceptions.push(body.instance_id().to_core()));
        this.upcast::<CharacterBody3D>().add_collision_exception_with(&body);
    }
}

fn normal_of(character: &CharacterBody, surface: Surface) -> Option<Vec3> {
    Some(character.actor.outcome.contacts.last(surface)?.normal)
}

impl LoamCharacter3D {
    /// Asks whichever controller made its latest move.
    fn ask<R>(&self, own: impl FnOnce(&CharacterBody) -> R, engine: impl FnOnce(&CharacterBody3D) -> R) -> R {
        self.component
            .with(|it| (!it.was_moved_by_host).then(|| own(it)))
            .unwrap_or_else(|| engine(&self.base()))
    }

    fn vector(
        &self,
        own: impl FnOnce(&CharacterBody) -> Vec3,
        engine: fn(&CharacterBody3D) -> Vector3,
    ) -> Vector3 {
        self.ask(|it| own(it).to_engine(), engine)
    }

    /// Whether it is on a floor, on a wall and on a ceiling.
    fn touches(&self) -> [bool; 3] {
        let own = |CharacterBody { actor, .. }: &CharacterBody| {
            [
                actor.agent.body.is_grounded(),
                actor.outcome.contacts.has(Surface::Wall),
                actor.outcome.contacts.has(Surface::Ceiling),
            ]
        };
        self.ask(own, |it| [it.is_on_floor(), it.is_on_wall(), it.is_on_ceiling()])
    }

    /// Only the engine can fill a `KinematicCollision3D`, so each contact is found again by a test move.
    fn collisions(&mut self) -> Vec<Gd<KinematicCollision3D>> {
        let mut node = self.to_gd().upcast::<CharacterBody3D>();
        let own = self.ask(|it| Some((it.collisions().copied().collect::<Vec<_>>(), it.to_feet)), |_| None);
        let Some((contacts, to_feet)) = own.filter(|_| node.is_inside_tree()) else {
            return (0..node.get_slide_collision_count())
                .filter_map(|index| node.get_slide_collision(index))
                .collect();
        };
        if self.slide_collisions.0 != contacts {
            let basis = node.get_global_basis();
            let find = |&Contact { owner, normal, feet, .. }: &Contact| {
                let (collision, from) = (
                    KinematicCollision3D::new_gd(),
                    Transform3D::new(basis, (feet - to_feet + normal * SEARCH[0]).to_engine()),
                );
                let is_hit = node
                    .test_move_ex(from, (-normal * SEARCH[1]).to_engine())
                    .collision(&collision)
                    .recovery_as_collision(true)
                    .done();
                (is_hit && collision.get_collider_id() == owner).then_some(collision)
            };
            let found = contacts.iter().filter_map(find).collect();
            self.slide_collisions = SlideCollisions(contacts, found);
        }
        self.slide_collisions.1.clone()
    }
}
