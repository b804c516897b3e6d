//! Between Godot's types and the core's.

use std::marker::PhantomData;

use glam::{Affine3A, IVec2, Mat3, Vec2, Vec3};
use godot::classes::ClassDb;
use godot::meta::conv::ByValue;
use godot::meta::shape::GodotShape;
use godot::meta::{Element, PackedElement};
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;
use loam_core::base::EntityId;
use loam_core::gameplay::combat::DamageType;
use loam_core::stats::Amounts;

pub trait ToCore {
    type Core;
    fn to_core(&self) -> Self::Core;
}

pub trait ToEngine {
    type Engine;
    fn to_engine(&self) -> Self::Engine;
}

impl ToCore for Vector2 {
    type Core = Vec2;
    fn to_core(&self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }
}

impl ToCore for Vector2i {
    type Core = IVec2;
    fn to_core(&self) -> IVec2 {
        IVec2::new(self.x, self.y)
    }
}

impl ToCore for Vector3 {
    type Core = Vec3;
    fn to_core(&self) -> Vec3 {
        Vec3::new(self.x, self.y, self.z)
    }
}

impl ToCore for Transform3D {
    type Core = Affine3A;
    fn to_core(&self) -> Affine3A {
        let [x, y, z] = self.basis.to_cols().map(|column| column.to_core());
        Affine3A::from_mat3_translation(Mat3::from_cols(x, y, z), self.origin.to_core())
    }
}

impl ToCore for PackedVector3Array {
    type Core = Vec<Vec3>;
    fn to_core(&self) -> Vec<Vec3> {
        self.as_slice().iter().map(ToCore::to_core).collect()
    }
}

impl ToCore for PackedVector2Array {
    type Core = Vec<Vec2>;
    fn to_core(&self) -> Vec<Vec2> {
        self.as_slice().iter().map(ToCore::to_core).collect()
    }
}

impl ToEngine for [Vec2] {
    type Engine = PackedVector2Array;
    fn to_engine(&self) -> PackedVector2Array {
        packed(self, Vec2::to_engine)
    }
}

impl ToEngine for Vec2 {
    type Engine = Vector2;
    fn to_engine(&self) -> Vector2 {
        Vector2::new(self.x, self.y)
    }
}

impl ToEngine for IVec2 {
    type Engine = Vector2i;
    fn to_engine(&self) -> Vector2i {
        Vector2i::new(self.x, self.y)
    }
}

impl ToEngine for Vec3 {
    type Engine = Vector3;
    fn to_engine(&self) -> Vector3 {
        Vector3::new(self.x, self.y, self.z)
    }
}

impl ToEngine for [Vec3] {
    type Engine = PackedVector3Array;
    fn to_engine(&self) -> PackedVector3Array {
        packed(self, Vec3::to_engine)
    }
}

impl ToEngine for Affine3A {
    type Engine = Transform3D;
    fn to_engine(&self) -> Transform3D {
        let [x, y, z, origin] = self.to_cols_array_2d().map(Vector3::from_array);
        Transform3D::from_cols(x, y, z, origin)
    }
}

/// Quicker than collecting, which calls the engine for each value.
pub fn packed<T, P: PackedElement>(values: &[T], convert: impl Fn(&T) -> P) -> PackedArray<P> {
    let mut array = PackedArray::new();
    array.resize(values.len());
    array.as_mut_slice().iter_mut().zip(values).for_each(|(slot, value)| *slot = convert(value));
    array
}

/// Declares the conversions between a resource and the core's settings, for the fields that both have.
macro_rules! shared_fields {
    ($resource:ident, $settings:ident: $($field:ident),*) => {
        impl $resource {
            fn read_fields(&self) -> $settings {
                let mut settings = $settings::default();
                $(settings.$field = self.$field;)*
                settings
            }

            fn write_fields(&mut self, settings: &$settings) {
                $(self.$field = settings.$field;)*
            }
        }
    };
}
pub(crate) use shared_fields;

/// A node's entity.
impl ToCore for InstanceId {
    type Core = EntityId;
    fn to_core(&self) -> EntityId {
        self.to_i64() as u64
    }
}

/// The node that an entity stands for.
pub fn node_of<T: GodotClass>(entity: EntityId) -> Option<Gd<T>> {
    Gd::try_from_instance_id(InstanceId::try_from_i64(entity as i64)?).ok()
}

/// Another handle to an object that a script may have freed. Cloning a freed one panics.
pub fn alive<T: GodotClass>(object: &Gd<T>) -> Option<Gd<T>> {
    object.is_instance_valid().then(|| object.clone())
}

/// A node, and then each one above it.
pub fn lineage(node: Option<Gd<Node>>) -> impl Iterator<Item = Gd<Node>> {
    std::iter::successors(node, |node| node.get_parent())
}

/// `None` unless the two are in one tree of nodes, which need not be the scene tree.
pub fn path_between(from: &Gd<Node>, to: &Gd<Node>) -> Option<String> {
    let root = |node: &Gd<Node>| lineage(Some(node.clone())).last();
    (root(from) == root(to)).then(|| from.get_path_to(to).to_string())
}

/// For `on_set`. Godot's own classes take a plain array for a typed one, and gdext refuses it. `None` unless `value` is
/// such an array, and all in it fits.
pub fn retyped<T: Element + FromGodot>(value: &Variant) -> Option<Array<T>> {
    value.try_to::<VarArray>().ok()?.iter_shared().map(|item| item.try_to_relaxed().ok()).collect()
}

/// The same for a dictionary.
pub fn retyped_entries<V: Element + FromGodot + ToGodot>(value: &Variant) -> Option<Dictionary<GString, V>> {
    let mut typed = Dictionary::new();
    for (key, value) in value.try_to::<VarDictionary>().ok()?.iter_shared() {
        typed.set(
            &key.try_to_relaxed::<GString>().ok()?,
            godot::meta::owned_into_arg(value.try_to_relaxed::<V>().ok()?),
        );
    }
    Some(typed)
}

pub fn to_strings(names: &PackedStringArray) -> Vec<String> {
    names.as_slice().iter().map(GString::to_string).collect()
}

pub fn from_strings(names: &[String]) -> PackedStringArray {
    names.iter().map(GString::from).collect()
}

pub fn to_linear(colour: Color) -> Vec3 {
    let Color { r, g, b, .. } = colour.srgb_to_linear();
    Vec3::new(r, g, b)
}

pub fn from_linear(linear: Vec3) -> Color {
    Color::from_rgb(linear.x, linear.y, linear.z).linear_to_srgb()
}

pub fn translation(offset: Vec3) -> Transform3D {
    Transform3D::new(Basis::IDENTITY, offset.to_engine())
}

/// A position that a script gave.
pub fn to_place(point: Vector3) -> Result<Vec3, String> {
    const LIMIT: f32 = 1.0e6;
    let is_inside = point.to_core().abs().cmple(Vec3::splat(LIMIT)).all();
    if is_inside {
        Ok(point.to_core())
    } else {
        Err(format!("the position {point} must be finite and within {LIMIT} m of the origin"))
    }
}

/// Those of a property list that a scene file holds.
pub fn stored_names(list: &Array<VarDictionary>) -> impl Iterator<Item = GString> {
    let is_stored =
        |info: &VarDictionary| info.at("usage").to::<i64>() as u64 & PropertyUsageFlags::STORAGE.ord() != 0;
    list.iter_shared().filter(is_stored).map(|info| info.at("name").stringify())
}

/// The names of the variables that a node's script exports.
pub fn exports_of(node: &Gd<Object>) -> Vec<String> {
    let wanted = (PropertyUsageFlags::SCRIPT_VARIABLE | PropertyUsageFlags::STORAGE).ord();
    let list = node.get_script().map(|it| it.get_script_property_list()).unwrap_or_default();
    list.iter_shared()
        .filter(|it| it.at("usage").to::<i64>() as u64 & wanted == wanted)
        .map(|it| it.at("name").to_string())
        .collect()
}

/// The properties of an object that change along with this one.
pub fn linked_to_preset(object: &Object, property: &GString) -> PackedStringArray {
    let own = ClassDb::singleton()
        .class_get_property_list_ex(&StringName::from(&object.get_class()))
        .no_inheritance(true)
        .done();
    stored_names(&own).filter(|_| *property == "preset").collect()
}

/// A parameter that is an object or null, and may be left out. gdext gives defaults only to types that are plain data.
#[derive(Debug)]
pub struct Optional<T>(Option<InstanceId>, PhantomData<fn() -> T>);

pub type OptionalNode = Optional<Node3D>;

impl<T: GodotClass> Optional<T> {
    pub const NULL: Self = Self(None, PhantomData);

    pub fn of(object: &Gd<T>) -> Self {
        Self(Some(object.instance_id()), PhantomData)
    }

    pub fn entity(self) -> Option<EntityId> {
        self.0.map(|id| id.to_core())
    }

    pub fn get(self) -> Option<Gd<T>> {
        Gd::try_from_instance_id(self.0?).ok()
    }
}

impl<T> Clone for Optional<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Optional<T> {}

impl<T: GodotClass> GodotConvert for Optional<T> {
    type Via = Option<Gd<T>>;

    fn godot_shape() -> GodotShape {
        Self::Via::godot_shape()
    }
}

impl<T: GodotClass> ToGodot for Optional<T> {
    type Pass = ByValue;

    fn to_godot(&self) -> Self::Via {
        self.get()
    }
}

impl<T: GodotClass> FromGodot for Optional<T> {
    fn try_from_godot(object: Self::Via) -> Result<Self, ConvertError> {
        Ok(object.as_ref().map_or(Self::NULL, Self::of))
    }
}

/// One that its setter has checked.
impl ToCore for StringName {
    type Core = DamageType;

    fn to_core(&self) -> DamageType {
        DamageType::new(&self.to_string()).unwrap_or_default()
    }
}

/// Numbers by name, as the inspector edits them.
pub type Numbers = Dictionary<GString, f64>;

impl ToCore for Numbers {
    type Core = Amounts;

    fn to_core(&self) -> Amounts {
        if self.is_empty() {
            Amounts::new()
        } else {
            self.iter_shared().map(|(name, amount)| (name.to_string(), amount)).collect()
        }
    }
}

/// For `on_set`: gives a plain dictionary to the one of some properties that is named.
pub fn set_numbers<const N: usize>(
    properties: [(&str, &mut Numbers); N],
    property: &StringName,
    value: &Variant,
) -> bool {
    let slot = properties.into_iter().find(|(name, _)| *property == *name);
    slot.and_then(|(_, slot)| retyped_entries(value).map(|it| *slot = it)).is_some()
}

/// Declares a parameter that is a container, and may be left out.
macro_rules! optional_container {
    ($name:ident, $container:ty, $empty:expr) => {
        #[derive(Clone, Debug)]
        pub struct $name(Option<$container>);

        impl $name {
            pub const EMPTY: Self = Self(None);

            pub fn get(&self) -> $container {
                self.0.clone().unwrap_or_else(|| $empty)
            }
        }

        impl GodotConvert for $name {
            type Via = $container;

            fn godot_shape() -> GodotShape {
                Self::Via::godot_shape()
            }
        }

        impl ToGodot for $name {
            type Pass = ByValue;

            fn to_godot(&self) -> Self::Via {
                self.get()
            }
        }

        impl FromGodot for $name {
            fn try_from_godot(entries: Self::Via) -> Result<Self, ConvertError> {
                Ok(Self(Some(entries)))
            }
        }
    };
}

optional_container!(
    OptionalDictionary,
    AnyDictionary,
    VarDictionary::new().into_read_only().upcast_any_dictionary()
);
optional_container!(OptionalArray, AnyArray, VarArray::new().into_read_only().upcast_any_array());
