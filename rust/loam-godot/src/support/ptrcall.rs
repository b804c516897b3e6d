//! Direct calls into the engine, for what is asked of every body on every tick. With the library's entry point, this is all of
//! Loam's `unsafe` code.
//!
//! gdext takes two locks round each call to check that its object is alive, which costs more than the call. Each public function
//! here takes an instance id, checks the object's life and class once, and makes any call that can run a script last. No pointer
//! leaves this module.

use loam_core::movement::{MAX_SNAP, PlatformOnLeave, SlideSettings};
use std::ffi::c_void;
use std::marker::PhantomData;
use std::sync::OnceLock;

use godot::classes::{
    Area3D, CharacterBody3D, CollisionObject3D, PhysicsBody3D, PhysicsServer3D, RigidBody3D, StaticBody3D,
    World3D,
};
use godot::meta::GodotImmutable;
use godot::prelude::*;
use godot::sys::{self, interface_fn};
use loam_core::base::EntityId;
use loam_core::sim::BodyKind;
use smallvec::SmallVec;

use super::convert::{Optional, OptionalArray, OptionalDictionary, ToCore};

// SAFETY: it is `Copy`, and holds no reference.
unsafe impl<T: GodotClass> GodotImmutable for Optional<T> {}
// SAFETY: the only default is `EMPTY`, which holds nothing and becomes a read-only dictionary.
unsafe impl GodotImmutable for OptionalDictionary {}
// SAFETY: the same, with a read-only array.
unsafe impl GodotImmutable for OptionalArray {}

/// An object that is alive, and of the class `T`.
struct Raw<T>(sys::GDExtensionObjectPtr, PhantomData<T>);

trait Class: GodotClass {
    fn tag() -> usize;
}

macro_rules! classes {
    ($($class:ident),*) => {$(
        impl Class for $class {
            fn tag() -> usize {
                static TAG: OnceLock<usize> = OnceLock::new();
                // SAFETY: the name outlives the call.
                *TAG.get_or_init(|| unsafe { interface_fn!(classdb_get_class_tag)(StringName::from(stringify!($class)).string_sys()) as usize })
            }
        }
    )*};
}

classes!(
    Node,
    Node3D,
    CollisionObject3D,
    Area3D,
    PhysicsBody3D,
    RigidBody3D,
    CharacterBody3D,
    PhysicsServer3D,
    StaticBody3D,
    World3D
);

impl<T: Class> Raw<T> {
    fn of(entity: EntityId) -> Option<Self> {
        // SAFETY: the engine returns null for any id that names no object.
        Self::checked(unsafe { interface_fn!(object_get_instance_from_id)(entity) })
    }

    /// `object` is null or alive.
    fn checked(object: sys::GDExtensionObjectPtr) -> Option<Self> {
        // SAFETY: the object is alive, and the tag is the engine's.
        let is_of_class =
            !object.is_null() && !unsafe { interface_fn!(object_cast_to)(object, T::tag() as _) }.is_null();
        is_of_class.then_some(Self(object, PhantomData))
    }

    fn is<U: Class>(&self) -> bool {
        Raw::<U>::checked(self.0).is_some()
    }
}

/// Declares methods by their names and hashes in Godot's `extension_api.json`, which later versions keep. Each type must be
/// the one that the engine passes by pointer: `i64` for any integer, `f64` for any float and `u64` for a RID.
macro_rules! methods {
    ($class:ident { $($hash:literal fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)* }) => {
        impl<T: Inherits<$class>> Raw<T> {$(
            fn $name(&self, $($argument: $type),*) $(-> $result)? {
                static BIND: OnceLock<usize> = OnceLock::new();
                let bind = *BIND.get_or_init(|| find(stringify!($class), stringify!($name), $hash));
                let arguments: &[*const c_void] = &[$((&raw const $argument).cast()),*];
                // SAFETY: the object is alive and of this class. The types match the hash's signature, and are plain data for
                // which all zeros is a value.
                unsafe {
                    let mut result = std::mem::MaybeUninit::zeroed();
                    interface_fn!(object_method_bind_ptrcall)(bind as _, self.0, arguments.as_ptr().cast(), result.as_mut_ptr() as _);
                    result.assume_init()
                }
            }
        )*}
    };
}

fn find(class: &str, method: &str, hash: i64) -> usize {
    let (class_name, method_name) = (StringName::from(class), StringName::from(method));
    // SAFETY: both names outlive the call.
    let bind = unsafe {
        interface_fn!(classdb_get_method_bind)(class_name.string_sys(), method_name.string_sys(), hash)
    };
    assert!(!bind.is_null(), "this Godot lacks {class}.{method}");
    bind as usize
}

methods!(Object {
    36873697 fn is_queued_for_deletion() -> bool;
    2619796661 fn has_connections(signal: usize) -> bool;
});

methods!(Node {
    36873697 fn is_inside_tree() -> bool;
    36873697 fn can_process() -> bool;
    1740695150 fn get_physics_process_delta_time() -> f64;

    3160264692 fn get_parent() -> sys::GDExtensionObjectPtr;
});

methods!(RefCounted {
    2240911060 fn unreference() -> bool;
});

methods!(World3D {
    2944877500 fn get_space() -> u64;
});

methods!(Node3D {
    317588385 fn get_world_3d() -> sys::GDExtensionObjectPtr;
    3229777777 fn get_global_transform() -> Transform3D;
    2952846383 fn set_global_transform(transform: Transform3D);
    3460891852 fn set_global_position(position: Vector3);
});

methods!(CollisionObject3D {
    2944877500 fn get_rid() -> u64;
    3905245786 fn get_collision_layer() -> i64;
    3905245786 fn get_collision_mask() -> i64;
    923996154 fn shape_find_owner(index: i64) -> i64;
    1965739696 fn shape_owner_get_transform(owner: i64) -> Transform3D;
    1116898809 fn is_shape_owner_disabled(owner: i64) -> bool;
});

methods!(CharacterBody3D {
    3529553604 fn get_motion_mode() -> i64;
    1740695150 fn get_floor_max_angle() -> f64;
    3460891852 fn set_velocity(velocity: Vector3);
    3360562783 fn get_velocity() -> Vector3;
    3360562783 fn get_up_direction() -> Vector3;
    36873697 fn is_floor_stop_on_slope_enabled() -> bool;
    36873697 fn is_floor_constant_speed_enabled() -> bool;
    36873697 fn is_floor_block_on_wall_enabled() -> bool;
    36873697 fn is_slide_on_ceiling_enabled() -> bool;
    191475506 fn get_floor_snap_length() -> f64;
    1740695150 fn get_wall_min_slide_angle() -> f64;
    3905245786 fn get_platform_floor_layers() -> i64;
    3905245786 fn get_platform_wall_layers() -> i64;
    996491171 fn get_platform_on_leave() -> i64;
});

methods!(PhysicsBody3D {
    2264617709 fn get_axis_lock(axis: i64) -> bool;
});

methods!(StaticBody3D {
    3360562783 fn get_constant_linear_velocity() -> Vector3;
    3360562783 fn get_constant_angular_velocity() -> Vector3;
});

methods!(Area3D {
    958191869 fn get_gravity_space_override_mode() -> i64;
});

methods!(PhysicsServer3D {
    2198884583 fn body_get_shape_count(body: u64) -> i64;
    1066463050 fn body_get_shape(body: u64, index: i64) -> u64;
    3814569979 fn body_get_space(body: u64) -> u64;
    2198884583 fn area_get_shape_count(area: u64) -> i64;
    1066463050 fn area_get_shape(area: u64, index: i64) -> u64;
    3814569979 fn area_get_space(area: u64) -> u64;
});

/// It outlives every node, and this is called only once a live node has been found.
fn server() -> Raw<PhysicsServer3D> {
    static SERVER: OnceLock<usize> = OnceLock::new();
    let find = || {
        Raw::<PhysicsServer3D>::of(PhysicsServer3D::singleton().instance_id().to_core())
            .expect("Godot has a physics server")
    };
    Raw(*SERVER.get_or_init(|| find().0 as usize) as _, PhantomData)
}

fn inside<T: Class + Inherits<Node>>(entity: EntityId) -> Option<Raw<T>> {
    Raw::of(entity).filter(Raw::is_inside_tree)
}

/// False for a node that is freed or outside the tree, too.
pub fn can_process(entity: EntityId) -> bool {
    inside::<Node>(entity).is_some_and(|node| node.can_process())
}

pub fn is_queued_for_deletion(entity: EntityId) -> bool {
    Raw::<Node>::of(entity).is_some_and(|node| node.is_queued_for_deletion())
}

/// The items whose nodes have anything connected to a signal.
pub fn with_connections<T>(mut items: Vec<T>, signal: &str, node: impl Fn(&T) -> EntityId) -> Vec<T> {
    let signal = StringName::from(signal);
    // SAFETY: a `StringName` is one pointer, and this one outlives the calls, which only read it.
    let name = unsafe { *signal.string_sys().cast::<usize>() };
    items.retain(|it| Raw::<Node>::of(node(it)).is_some_and(|node| node.has_connections(name)));
    items
}

pub fn parent(entity: EntityId) -> Option<EntityId> {
    let parent = Raw::<Node>::checked(Raw::<Node>::of(entity)?.get_parent())?;
    // SAFETY: the object is alive.
    Some(unsafe { interface_fn!(object_get_instance_id)(parent.0) })
}

/// The physics space of a `Node3D` in the tree.
pub fn space(entity: EntityId) -> Option<u64> {
    let world = Raw::<World3D>::checked(inside::<Node3D>(entity)?.get_world_3d())?;
    // The call gave a reference. It is never the last, since the viewport has one.
    world.unreference();
    Some(world.get_space())
}

pub fn kind(entity: EntityId) -> BodyKind {
    match Raw::<CollisionObject3D>::of(entity) {
        Some(it) if it.is::<CharacterBody3D>() => BodyKind::Character,
        Some(it) if it.is::<RigidBody3D>() => BodyKind::Rigid,
        Some(it) if it.is::<PhysicsBody3D>() => BodyKind::Static,
        Some(_) => BodyKind::Area,
        None => BodyKind::None,
    }
}

/// The global transform of a `Node3D` in the tree.
pub fn transform(entity: EntityId) -> Option<Transform3D> {
    Some(inside::<Node3D>(entity)?.get_global_transform())
}

/// The same, unless it is paused.
pub fn active_transform(entity: EntityId) -> Option<Transform3D> {
    Some(inside::<Node3D>(entity).filter(Raw::can_process)?.get_global_transform())
}

/// One of a body's or an area's shapes: its RID, its owner, its place, and whether it is switched off.
pub type ShapeSlot = (u64, i64, Transform3D, bool);

/// Brings a list of a body's or an area's shapes up to date, and returns whether it has changed.
pub fn poll_shapes(entity: EntityId, slots: &mut SmallVec<[ShapeSlot; 1]>) -> Option<bool> {
    let (object, server) = (Raw::<CollisionObject3D>::of(entity)?, server());
    let (rid, is_area) = (object.get_rid(), object.is::<Area3D>());
    let count = if is_area { server.area_get_shape_count(rid) } else { server.body_get_shape_count(rid) };
    let mut has_changed = slots.len() != count as usize;
    slots.resize(count as usize, Default::default());
    for (index, slot) in (0..).zip(slots) {
        let shape =
            if is_area { server.area_get_shape(rid, index) } else { server.body_get_shape(rid, index) };
        let owner = object.shape_find_owner(index);
        let found =
            (shape, owner, object.shape_owner_get_transform(owner), object.is_shape_owner_disabled(owner));
        if found != *slot {
            (*slot, has_changed) = (found, true);
        }
    }
    Some(has_changed)
}

/// The layers of a body or an area. They are none while it is in no space, as when its processing is disabled.
pub fn live_layer(entity: EntityId) -> Option<u32> {
    let (object, server) = (Raw::<CollisionObject3D>::of(entity)?, server());
    let space = || {
        if object.is::<Area3D>() {
            server.area_get_space(object.get_rid())
        } else {
            server.body_get_space(object.get_rid())
        }
    };
    // Only a node that does not process can have been taken out, and the server may be a thread away.
    Some(if !(object.is_inside_tree() && object.can_process()) && space() == 0 {
        0
    } else {
        object.get_collision_layer() as u32
    })
}

/// A static body's constant velocity and spin.
pub fn surface_velocity(entity: EntityId) -> Option<[Vector3; 2]> {
    Raw::<StaticBody3D>::of(entity)
        .map(|body| [body.get_constant_linear_velocity(), body.get_constant_angular_velocity()])
}

/// `None` unless it is an area in the tree.
pub fn overrides_gravity(entity: EntityId) -> Option<bool> {
    Some(inside::<Area3D>(entity)?.get_gravity_space_override_mode() != 0)
}

/// The bodies that a body has been told to pass through.
pub fn collision_exceptions(entity: EntityId) -> Vec<EntityId> {
    static BIND: OnceLock<usize> = OnceLock::new();
    let Some(body) = Raw::<PhysicsBody3D>::of(entity) else { return Vec::new() };
    let (bind, mut bodies) = (
        *BIND.get_or_init(|| find("PhysicsBody3D", "get_collision_exceptions", 2915620761)),
        VarArray::new(),
    );
    // SAFETY: the body is alive, and the method assigns an array to one that exists. Its elements are read only as variants.
    unsafe {
        interface_fn!(object_method_bind_ptrcall)(
            bind as _,
            body.0,
            std::ptr::null(),
            sys::GodotFfi::sys_mut(&mut bodies),
        )
    };
    bodies.iter_shared().filter_map(|body| Some(body.object_id()?.to_core())).collect()
}

/// The properties that `move_and_slide()` obeys. `None` if they ask for something that only Godot's own can do.
pub fn poll_slide_settings(entity: EntityId) -> Option<SlideSettings> {
    let node = inside::<CharacterBody3D>(entity)?;
    let is_usual = node.get_up_direction().y > 0.99999
        && node.is_floor_block_on_wall_enabled()
        && node.get_platform_wall_layers() == 0;
    is_usual.then(|| SlideSettings {
        floor_stop_on_slope: node.is_floor_stop_on_slope_enabled(),
        floor_constant_speed: node.is_floor_constant_speed_enabled(),
        floor_snap_length: (node.get_floor_snap_length() as f32).min(MAX_SNAP),
        tick_seconds: inside::<Node>(entity).map_or(0.0, |it| it.get_physics_process_delta_time() as f32),
        slide_on_ceiling: node.is_slide_on_ceiling_enabled(),
        wall_min_slide_angle: node.get_wall_min_slide_angle() as f32,
        platform_floor_layers: node.get_platform_floor_layers() as u32,
        platform_on_leave: match node.get_platform_on_leave() {
            0 => PlatformOnLeave::AddVelocity,
            1 => PlatformOnLeave::AddUpwardVelocity,
            _ => PlatformOnLeave::DoNothing,
        },
        free_axes: [1, 2, 4].map(|axis| f32::from(!node.get_axis_lock(axis))).into(),
    })
}

/// What a character inherits, and may change with no signal.
pub struct CharacterProperties {
    pub transform: Transform3D,
    pub velocity: Vector3,
    pub can_process: bool,
    pub motion_mode: i64,
    pub floor_max_angle: f32,
    pub layer: u32,
    pub mask: u32,
}

pub fn poll_character(entity: EntityId) -> Option<CharacterProperties> {
    let node = inside::<CharacterBody3D>(entity)?;
    let can_process = node.can_process();
    Some(CharacterProperties {
        transform: node.get_global_transform(),
        velocity: node.get_velocity(),
        can_process,
        motion_mode: node.get_motion_mode(),
        floor_max_angle: node.get_floor_max_angle() as f32,
        layer: if can_process { node.get_collision_layer() as u32 } else { live_layer(entity)? },
        mask: node.get_collision_mask() as u32,
    })
}

/// Moves a node to a global position and turns it about y, which may run a script.
pub fn move_node(entity: EntityId, origin: Option<Vector3>, turn: f32) {
    inside::<Node3D>(entity).into_iter().for_each(|node| place(node, origin, turn));
}

/// The same, after setting a character's velocity.
pub fn move_character(entity: EntityId, velocity: Vector3, origin: Option<Vector3>, turn: f32) {
    if let Some(node) = inside::<CharacterBody3D>(entity) {
        node.set_velocity(velocity);
        place(node, origin, turn);
    }
}

fn place(node: Raw<impl Inherits<Node3D>>, origin: Option<Vector3>, turn: f32) {
    if turn != 0.0 {
        let before = node.get_global_transform();
        node.set_global_transform(Transform3D::new(
            before.basis.rotated(Vector3::UP, turn),
            origin.unwrap_or(before.origin),
        ));
    } else if let Some(origin) = origin {
        node.set_global_position(origin);
    }
}

/// Asks the processor for the first of `count` values, and for an `Rc`'s counts before them.
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub fn prefetch<T>(start: *const T, count: usize) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..(count * size_of::<T>() + 16).min(1536)).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 has SSE, and a prefetch of any address is harmless.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(start.cast::<i8>().wrapping_add(offset).wrapping_sub(16)) }
    }
}

/// An abstract subclass with nothing of its own. gdext registers its classes unconditionally, so this goes through Godot's C
/// interface. No object can be of it.
pub struct ClassAlias(&'static str);

impl ClassAlias {
    pub fn register(name: &'static str, base: &str) -> Self {
        let (own, base) = (StringName::from(name), StringName::from(base));
        // SAFETY: all zeroes is a class with no callbacks, which is enough for an abstract one. Godot copies its arguments.
        unsafe {
            let info =
                sys::GDExtensionClassCreationInfo4 { is_abstract: 1, is_exposed: 1, ..std::mem::zeroed() };
            interface_fn!(classdb_register_extension_class4)(
                sys::get_library(),
                own.string_sys(),
                base.string_sys(),
                &info,
            );
        }
        Self(name)
    }

    pub fn unregister(self) {
        // SAFETY: this library registered the class, and the name outlives the call.
        unsafe {
            interface_fn!(classdb_unregister_extension_class)(
                sys::get_library(),
                StringName::from(self.0).string_sys(),
            )
        };
    }
}

/// Adds a page of XML to the F1 help. It does nothing outside the editor.
pub fn add_help(page: &str) {
    if sys::is_editor_binary() {
        // SAFETY: an editor build has this function, and it copies the text.
        unsafe {
            interface_fn!(editor_help_load_xml_from_utf8_chars_and_len)(
                page.as_ptr().cast(),
                page.len() as i64,
            )
        };
    }
}

/// Silences two of gdext's start-up warnings. One library serves the editor and exported games, so a game carries F1 help. And a
/// dev build warns of each method of `CharacterBody3D` that `LoamCharacter3D` replaces. It acts only during Godot's first stage.
pub fn silence_start_up_warnings() {
    const SUPPRESSED: &str = "GDRUST_SUPPRESSED_WARNINGS";
    let would_warn = !sys::is_editor_binary() || cfg!(debug_assertions);
    if would_warn && !godot::init::is_singleton_available::<godot::classes::RenderingServer>() {
        let others = std::env::var(SUPPRESSED).unwrap_or_default();
        // SAFETY: Godot loads its extensions before it starts any thread that reads the environment.
        unsafe { std::env::set_var(SUPPRESSED, format!("RegisterDocsInExport,shadowed_method,{others}")) };
    }
}
