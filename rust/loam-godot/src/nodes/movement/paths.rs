//! What a script can ask a character about routes.

use godot::classes::Engine;
use godot::prelude::*;
use loam_core::navigation::FoundPath;

use super::{LoamCharacter3D, links, zones};
use crate::nodes::collision::collider_sync;
use crate::nodes::navigation::LoamSteering;
use crate::nodes::{structures, terrain};
use crate::support::convert::{ToCore, ToEngine, to_place};
use crate::support::report::or_report;
use crate::support::{hooks, jobs};

#[godot_api(secondary)]
impl LoamCharacter3D {
    /// Returns the points of the route that the character would take to a global position, from where it stands, without walking
    /// it. If no route leads there it returns none, or with `allow_partial` the route to the nearest place.
    ///
    /// It answers at once, so a first call for a long way through a new part of the level can take longer than a frame. `steer()`
    /// spreads the same work over ticks.
    #[func(gd_self)]
    fn find_path(
        this: Gd<Self>,
        to: Vector3,
        #[opt(default = false)] allow_partial: bool,
    ) -> PackedVector3Array {
        let path = or_report("LoamCharacter3D.find_path", find(this, to));
        path.filter(|it| it.is_reachable || allow_partial).unwrap_or_default().points.to_engine()
    }

    /// Returns true if a route leads to a global position. It costs the same as `find_path()`.
    #[func(gd_self)]
    fn is_reachable(this: Gd<Self>, to: Vector3) -> bool {
        or_report("LoamCharacter3D.is_reachable", find(this, to)).is_some_and(|it| it.is_reachable)
    }

    /// Returns how far the character has to go to its behaviour's goal, in metres. That is along its route, or in a straight line
    /// until it has one. It is 0 if it has no goal, or has stopped.
    #[func]
    fn get_remaining_distance(&self) -> f32 {
        self.component.with(|it| it.actor.agent.steering.distance_left())
    }

    /// Returns the points ahead on the route that the character is following. A very long route is given to it in parts.
    #[func]
    fn get_current_path(&self) -> PackedVector3Array {
        self.component.with(|it| it.actor.agent.steering.route_points()).to_engine()
    }
}

/// Brings the simulation's copy of the level up to date first.
fn find(mut character: Gd<LoamCharacter3D>, to: Vector3) -> Result<FoundPath, String> {
    let (goal, entity) = (to_place(to)?, character.instance_id().to_core());
    if !godot::init::is_main_thread() || Engine::singleton().is_editor_hint() || !character.is_inside_tree() {
        return Err(
            "the character must be in the scene tree of a running game, and on the main thread".into()
        );
    }
    let tuning = character.bind_mut().steering.as_mut().map(LoamSteering::tuning);
    structures::refresh();
    terrain::publish_land();
    collider_sync::refresh(false);
    zones::publish(&character.get_tree());
    (hooks::get().publish_water)();
    let pool = jobs::pool();
    let path = links::with(|links, sim| {
        links.show(sim, entity);
        sim.entities.characters.get_mut(entity)?.tuning = tuning;
        sim.find_path(entity, goal, &pool)
    });
    path.ok_or_else(|| "the character's transform is not finite".into())
}
