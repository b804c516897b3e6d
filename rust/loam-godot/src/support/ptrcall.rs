//! The engine calls that are made for every body on every tick.
//!
//! gdext takes two locks round each call to check that its object is alive, which costs more than the call.
//! [`Live`] checks once, and then calls the engine's methods directly.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::sync::OnceLock;

use godot::classes::{
    CharacterBody3D, CollisionObject3D, PhysicsDirectSpaceState3D, PhysicsRayQueryParameters3D,
    PhysicsServer3D,
};
use godot::obj::Bounds;
use godot::obj::bounds::DeclUser;
use godot::prelude::*;
use godot::sys::{self, GodotFfi};

/// An object that was alive when this was made. Never keep one in a field that outlasts a script's call, and do not use it after
/// any script has run, as one can when a transform is set.
pub struct Live<T: GodotClass>(sys::GDExtensionObjectPtr, InstanceId, PhantomData<Gd<T>>);

pub type Server = Live<PhysicsServer3D>;

impl<T: GodotClass> Live<T> {
    pub fn new(object: &Gd<T>) -> Option<Self> {
        object.is_instance_valid().then(|| Self::of(object))
    }

    /// Binding is itself a check.
    pub fn bind_mut(object: &mut Gd<T>) -> (Self, GdMut<'_, T>)
    where
        T: Bounds<Declarer = DeclUser>,
    {
        (Self::of(object), object.bind_mut())
    }

    fn of(object: &Gd<T>) -> Self {
        Self(object.obj_sys(), object.instance_id_unchecked(), PhantomData)
    }

    /// The same object, as the class of another handle to it.
    pub fn as_same<U: GodotClass>(&self, object: &Gd<U>) -> Live<U> {
        assert_eq!(object.instance_id_unchecked(), self.1);
        Live::of(object)
    }

    pub fn id(&self) -> InstanceId {
        self.1
    }

    /// For the calls that are not here.
    pub fn to_gd(&self) -> Gd<T> {
        Gd::from_instance_id(self.1)
    }
}

/// Declares methods by their names and hashes in Godot's `extension_api.json`, which later versions keep. Each
/// type must be the one that the engine passes by pointer: `i64` for any integer and `f64` for any float.
macro_rules! methods {
    ($class:ident { $($hash:literal fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)* }) => {
        impl<T: Inherits<$class>> Live<T> {$(
            pub fn $name(&self, $($argument: $type),*) $(-> $result)? {
                static BIND: OnceLock<usize> = OnceLock::new();
                let bind = *BIND.get_or_init(|| find(stringify!($class), stringify!($name), $hash));
                let arguments: &[*const c_void] = &[$((&raw const $argument).cast()),*];
                // SAFETY: the object is alive and of this class. The types match the hash's signature, and are
                // plain data for which all zeros is a value.
                unsafe {
                    let mut result = std::mem::MaybeUninit::zeroed();
                    let call = sys::interface_fn!(object_method_bind_ptrcall);
                    call(bind as _, self.0, arguments.as_ptr().cast(), result.as_mut_ptr() as _);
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
        sys::interface_fn!(classdb_get_method_bind)(class_name.string_sys(), method_name.string_sys(), hash)
    };
    assert!(!bind.is_null(), "this Godot lacks {class}.{method}");
    bind as usize
}

methods!(Object {
    36873697 fn is_queued_for_deletion() -> bool;
});

methods!(Node {
    36873697 fn is_inside_tree() -> bool;
    36873697 fn can_process() -> bool;
});

methods!(Node3D {
    3229777777 fn get_global_transform() -> Transform3D;
    2952846383 fn set_global_transform(transform: Transform3D);
    3460891852 fn set_global_position(position: Vector3);
});

methods!(CollisionObject3D {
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
});

methods!(PhysicsRayQueryParameters3D {
    3460891852 fn set_from(from: Vector3);
    3460891852 fn set_to(to: Vector3);
});

impl Live<PhysicsDirectSpaceState3D> {
    /// Whether `intersect_ray` found anything, which it leaves in `found`.
    pub fn intersects_ray(
        &self,
        query: &Live<PhysicsRayQueryParameters3D>,
        found: &mut VarDictionary,
    ) -> bool {
        static BIND: OnceLock<usize> = OnceLock::new();
        let bind = *BIND.get_or_init(|| find("PhysicsDirectSpaceState3D", "intersect_ray", 3957970750));
        let arguments: [*const c_void; 1] = [(&raw const query.0).cast()];
        // SAFETY: both objects are alive and of these classes, and the engine assigns to a dictionary that exists.
        unsafe {
            sys::interface_fn!(object_method_bind_ptrcall)(
                bind as _,
                self.0,
                arguments.as_ptr().cast(),
                found.sys_mut(),
            )
        };
        !found.is_empty()
    }
}

// A RID is a `u64` here.
methods!(PhysicsServer3D {
    2198884583 fn body_get_shape_count(body: u64) -> i64;
    1066463050 fn body_get_shape(body: u64, index: i64) -> u64;
    3814569979 fn body_get_space(body: u64) -> u64;
});
