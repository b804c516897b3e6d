//! Tells the user about bad input, in the name of the class that refused it.

use std::fmt::Display;
use std::ops::RangeInclusive;

use godot::global::type_string;
use godot::prelude::*;
use loam_core::gameplay::combat::DamageType;

/// The value, or `None` after printing the error.
pub fn or_report<T>(class: &str, result: Result<T, impl Display>) -> Option<T> {
    result.inspect_err(|error| godot_error!("{class}: {error}.")).ok()
}

/// Stores `value` if it is in `range`; otherwise says so and leaves the property as it was.
pub fn assign<T: PartialOrd + Display>(property: &str, slot: &mut T, value: T, range: RangeInclusive<T>) {
    if range.contains(&value) {
        *slot = value;
    } else {
        godot_error!("{property} must be from {} to {}, not {value}.", range.start(), range.end());
    }
}

/// The configuration warnings whose conditions hold.
pub fn warnings<const N: usize>(checks: [(bool, &str); N]) -> PackedStringArray {
    checks.into_iter().filter(|(holds, _)| *holds).map(|(_, text)| GString::from(text)).collect()
}

/// For input that is looked at again and again. It prints an error only when that changes.
#[derive(Default)]
pub struct ErrorLatch(String);

impl ErrorLatch {
    pub fn or_report<T>(&mut self, class: &str, result: Result<T, impl Display>) -> Option<T> {
        let text = result.as_ref().err().map(ToString::to_string).unwrap_or_default();
        let is_news = std::mem::replace(&mut self.0, text) != self.0;
        if is_news { or_report(class, result) } else { result.ok() }
    }
}

/// The choice with this number, or `None` after printing the error.
pub fn choose<T: Copy>(property: &str, choices: &[T], number: i64) -> Option<T> {
    let choice = usize::try_from(number).ok().and_then(|index| choices.get(index));
    if choice.is_none() {
        godot_error!("{property} must be from 0 to {}, not {number}.", choices.len() as i64 - 1);
    }
    choice.copied()
}

/// Declares a class's methods: setters that refuse what is out of range or no `damage_type`, and then call its `changed()`, and the rest.
macro_rules! setters {
    ($class:ident, $($setter:ident($field:ident: $kind:ident $(, $($check:tt)+)?)),*; $($rest:tt)*) => {
        #[godot_api]
        impl $class {
            $($rest)*
            $(
                #[func]
                fn $setter(&mut self, value: $kind) {
                    $crate::support::report::setters!(@store concat!(stringify!($class), ".", stringify!($field)), self.$field, value $(, $($check)+)?);
                    self.changed();
                }
            )*
        }
    };
    (@store $name:expr, $slot:expr, $value:ident) => { $slot = $value };
    (@store $name:expr, $slot:expr, $value:ident, damage_type) => {
        if $crate::support::report::damage_type($name, &$value).is_some() {
            $slot = $value
        }
    };
    (@store $name:expr, $slot:expr, $value:ident, $range:expr) => { $crate::support::report::assign($name, &mut $slot, $value, $range) };
}
pub(crate) use setters;

/// Calls a method of a user's script. One with other parameters is reported, and gives null.
pub fn call_script(mut node: Gd<Node>, method: &str, arguments: &[Variant]) -> Variant {
    node.try_call(method, arguments).unwrap_or_else(|_| {
        let types: Vec<_> =
            arguments.iter().map(|it| type_string(it.get_type().ord().into()).to_string()).collect();
        godot_error!(
            "{}: Loam calls its {method}({}), which takes other arguments.",
            name_of(&node),
            types.join(", ")
        );
        Variant::nil()
    })
}

/// For messages.
pub fn name_of(node: &Node) -> String {
    if node.is_inside_tree() { node.get_path().to_string() } else { node.get_name().to_string() }
}

/// A damage type that a script or the inspector gave. `None` after printing the error.
pub fn damage_type(property: &str, name: &impl Display) -> Option<DamageType> {
    or_report(property, DamageType::new(&name.to_string()))
}
