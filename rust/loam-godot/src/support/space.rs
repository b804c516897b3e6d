//! Access to Godot's physics queries that also works with `physics/3d/run_on_separate_thread`.
//!
//! With that setting, changes wait in a queue, and Godot hands out a space's state only during a physics tick. Any call that
//! returns a value first empties the queue, and so waits for a step that is under way. The physics thread is then idle
//! until the next change, and a state that was kept from a tick is safe to ask.

use std::sync::LazyLock;

use godot::classes::{
    Engine, PhysicsDirectBodyState3D, PhysicsDirectSpaceState3D, PhysicsServer3D, ProjectSettings,
};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::{World, runtime};

/// With a physics thread: the state of each space, kept from the last tick.
#[derive(Default)]
struct KeptStates(FxHashMap<Rid, InstanceId>);

static IS_THREADED: LazyLock<bool> = LazyLock::new(|| {
    ProjectSettings::singleton().get_setting_with_override("physics/3d/run_on_separate_thread").booleanize()
});

pub fn has_physics_thread() -> bool {
    *IS_THREADED
}

/// With a physics thread, Godot hands out a body's state only during a physics tick.
pub fn can_read_bodies() -> bool {
    !*IS_THREADED || Engine::singleton().is_in_physics_frame()
}

/// A body's state as it will step, with every change made so far.
pub fn body_state(body: Rid) -> Option<Gd<PhysicsDirectBodyState3D>> {
    let mut server = PhysicsServer3D::singleton();
    if *IS_THREADED {
        // Any call that returns a value would do, but this one is quiet about a body that has been freed.
        server.space_is_active(World::all().first()?.space());
    }
    server.body_get_direct_state(body)
}

pub struct Space {
    rid: Rid,
    state: Gd<PhysicsDirectSpaceState3D>,
    is_threaded: bool,
}

impl Space {
    /// `None` only with a physics thread, before the space's first tick.
    pub fn of(rid: Rid) -> Option<Self> {
        let is_threaded = *IS_THREADED;
        let ask = || PhysicsServer3D::singleton().space_get_direct_state(rid);
        let kept =
            || Gd::try_from_instance_id(runtime::read(|KeptStates(kept)| kept.get(&rid).copied())?).ok();
        let state = match is_threaded {
            false => ask(),
            true => kept().or_else(|| Engine::singleton().is_in_physics_frame().then(ask)?),
        };
        Some(Self { rid, state: state?, is_threaded })
    }

    /// Call it during a physics tick, with the spaces that may be asked before the next.
    pub fn keep<I: Iterator<Item = Rid>>(spaces: impl FnOnce() -> I) {
        if *IS_THREADED {
            runtime::replace(KeptStates(
                spaces().filter_map(|rid| Some((rid, Self::of(rid)?.state.instance_id()))).collect(),
            ));
        }
    }

    /// With every change made so far. Ask for it again after any other, even one to the shape of a query.
    pub fn state(&mut self) -> &mut Gd<PhysicsDirectSpaceState3D> {
        if self.is_threaded {
            PhysicsServer3D::singleton().space_is_active(self.rid);
        }
        &mut self.state
    }
}
