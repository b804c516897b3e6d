//! What a plan's items have in common.

use godot::prelude::*;
use loam_core::structures::dungeon::Side;

pub(super) trait Stamped {
    /// The count of all edits when it was last edited.
    fn edited_at(&self) -> u64;
}

pub(super) trait Item:
    GodotClass<Declarer = godot::obj::bounds::DeclUser> + Inherits<Resource> + Stamped
{
    type Core;
    fn from_core(core: &Self::Core) -> Gd<Self>;
    fn to_core(&self) -> Self::Core;
}

pub(super) fn narrow(edges: [f64; 2]) -> Vector2 {
    Vector2::new(edges[0] as f32, edges[1] as f32)
}

/// By way of the shortest decimal, so that 0.1 stays 0.1 in a file.
pub(super) fn widen(edges: Vector2) -> [f64; 2] {
    [edges.x, edges.y].map(|edge| edge.to_string().parse().unwrap_or(f64::NAN))
}

pub(super) fn side_named(property: &str, name: &GString) -> Option<Side> {
    let side = Side::ALL.into_iter().find(|side| *name == side.name());
    if side.is_none() {
        godot_error!("{property} must be \"+x\", \"-x\", \"+z\" or \"-z\", not \"{name}\".");
    }
    side
}

/// A file could not hold a number that is not finite.
pub(super) fn is_finite(value: &Variant) -> bool {
    value.try_to::<f64>().map_or(true, f64::is_finite)
        && value.try_to::<Vector2>().map_or(true, Vector2::is_finite)
}

/// Declares the plain setters of a class, and the rest of its methods.
macro_rules! methods {
    ($class:ident, $($setter:ident($field:ident: $kind:ident)),*; $($rest:tt)*) => {
        #[godot_api]
        impl $class {
            $(
                #[func]
                fn $setter(&mut self, value: $kind) {
                    if !$crate::nodes::structures::plan::item::is_finite(&value.to_variant()) {
                        return godot_error!("{}.{} must be finite, not {value}.", stringify!($class), stringify!($field));
                    }
                    self.$field = value;
                    self.changed();
                }
            )*
            $($rest)*
        }

        impl $class {
            fn changed(&mut self) {
                self.edited_at = $crate::nodes::structures::plan::count_edit();
                self.base_mut().emit_changed();
            }
        }

        impl $crate::nodes::structures::plan::item::Stamped for $class {
            fn edited_at(&self) -> u64 {
                self.edited_at
            }
        }
    };
}

pub(super) use methods;
