//! Between Variants and the values of fields.

use std::sync::Arc;

use glam::Affine3A;
use godot::global::type_string;
use godot::meta::PackedElement;
use godot::prelude::*;
use loam_core::gameplay::ecs::{Field, Given, Kind, Outcome, SavedSet, Values};

use crate::support::convert::{ToCore, ToEngine, packed};
use crate::support::values::{decode, encode};

pub fn type_name(value: &Variant) -> String {
    type_string(value.get_type().ord().into()).to_string()
}

/// The error completes "it is".
pub fn to_given(value: &Variant) -> Outcome<Given> {
    let floats = |kind, parts: &[f32]| Given::new(kind, Values::Floats(parts.to_vec()));
    let text = |kind, text: String| Given::new(kind, Values::Texts(vec![text.into()]));
    Ok(match value.get_type() {
        VariantType::BOOL => Given::new(Kind::Bool, Values::Ints(vec![value.to::<bool>().into()])),
        VariantType::INT => Given::new(Kind::Int, Values::Ints(vec![value.to()])),
        VariantType::FLOAT => Given::new(Kind::Float, Values::Reals(vec![value.to()])),
        VariantType::VECTOR2 => floats(Kind::Vector2, &value.to::<Vector2>().to_array()),
        VariantType::VECTOR3 => floats(Kind::Vector3, &value.to::<Vector3>().to_array()),
        VariantType::VECTOR4 => floats(Kind::Vector4, &value.to::<Vector4>().to_array()),
        VariantType::COLOR => floats(Kind::Color, &parts_of(&value.to())),
        VariantType::QUATERNION => {
            let Quaternion { x, y, z, w } = value.to();
            floats(Kind::Quaternion, &[x, y, z, w])
        }
        VariantType::TRANSFORM3D => {
            floats(Kind::Transform3D, &value.to::<Transform3D>().to_core().to_cols_array())
        }
        VariantType::STRING => text(Kind::String, value.to()),
        VariantType::STRING_NAME => text(Kind::StringName, value.to::<StringName>().to_string()),
        VariantType::NIL => return Err("null, which has no type".into()),
        VariantType::OBJECT => {
            return Err(
                "an object, and fields hold plain data. Keep a resource's path, or bind() a node".into()
            );
        }
        _ => text(
            Kind::Data(type_name(value)),
            encode(value).map_err(|fault| format!("a value that holds {fault}"))?.to_string(),
        ),
    })
}

fn parts_of(colour: &Color) -> [f32; 4] {
    [colour.r, colour.g, colour.b, colour.a]
}

fn flatten<T: PackedElement, const N: usize>(
    kind: Kind,
    list: PackedArray<T>,
    parts: impl Fn(&T) -> [f32; N],
) -> Given {
    Given::new(kind, Values::Floats(list.as_slice().iter().map(parts).collect::<Vec<_>>().into_flattened()))
}

/// `None` unless it is an array. The elements of a plain one are made to fit `kind`.
pub fn to_column(list: &Variant, kind: &Kind, spreads: bool) -> Option<Outcome<Given>> {
    let ints = |values| Given::new(Kind::Int, Values::Ints(values));
    let reals = |values| Given::new(Kind::Float, Values::Reals(values));
    Some(Ok(match list.get_type() {
        VariantType::PACKED_BYTE_ARRAY => {
            let bytes = list.to::<PackedByteArray>();
            match kind {
                Kind::Bool => Given::new(
                    Kind::Bool,
                    Values::Ints(bytes.as_slice().iter().map(|&it| (it != 0).into()).collect()),
                ),
                _ => ints(bytes.as_slice().iter().map(|&it| it.into()).collect()),
            }
        }
        VariantType::PACKED_INT32_ARRAY => {
            ints(list.to::<PackedInt32Array>().as_slice().iter().map(|&it| it.into()).collect())
        }
        VariantType::PACKED_INT64_ARRAY => ints(list.to::<PackedInt64Array>().as_slice().to_vec()),
        VariantType::PACKED_FLOAT32_ARRAY => {
            reals(list.to::<PackedFloat32Array>().as_slice().iter().map(|&it| it.into()).collect())
        }
        VariantType::PACKED_FLOAT64_ARRAY => reals(list.to::<PackedFloat64Array>().as_slice().to_vec()),
        VariantType::PACKED_VECTOR2_ARRAY => flatten(Kind::Vector2, list.to(), Vector2::to_array),
        VariantType::PACKED_VECTOR3_ARRAY => flatten(Kind::Vector3, list.to(), Vector3::to_array),
        VariantType::PACKED_VECTOR4_ARRAY => flatten(Kind::Vector4, list.to(), Vector4::to_array),
        VariantType::PACKED_COLOR_ARRAY => flatten(Kind::Color, list.to(), parts_of),
        VariantType::PACKED_STRING_ARRAY => {
            let texts = list
                .to::<PackedStringArray>()
                .as_slice()
                .iter()
                .map(|it| Arc::from(it.to_string()))
                .collect();
            Given::new(Kind::String, Values::Texts(texts))
        }
        VariantType::ARRAY => return Some(gather(&list.to(), kind, spreads)),
        _ => return None,
    }))
}

/// Gives the first element that does not fit, if any, for the core to refuse.
fn gather(list: &AnyArray, kind: &Kind, spreads: bool) -> Outcome<Given> {
    let mut all = Given::new(kind.clone(), kind.no_values());
    for element in list.iter_shared() {
        let mut given = to_given(&element)?;
        match given.convert(kind, spreads) {
            Some(()) => all.values.append(given.values),
            None => return Ok(given),
        }
    }
    Ok(all)
}

fn read_data(text: &str) -> Option<Variant> {
    decode(&serde_json::from_str(text).ok()?)
}

/// Whether each of its arrays, dictionaries and the like is what its field says.
pub fn is_readable(saved: &SavedSet) -> bool {
    saved.data().into_iter().all(|(name, text)| read_data(text).is_some_and(|it| type_name(&it) == name))
}

pub fn to_variant(kind: &Kind, values: &Values, index: usize) -> Variant {
    match (values, kind) {
        (Values::Ints(all), Kind::Bool) => (all[index] != 0).to_variant(),
        (Values::Ints(all), _) => all[index].to_variant(),
        (Values::Reals(all), _) => all[index].to_variant(),
        (Values::Texts(all), Kind::String) => (&*all[index]).to_variant(),
        (Values::Texts(all), Kind::StringName) => StringName::from(&*all[index]).to_variant(),
        (Values::Texts(all), _) => read_data(&all[index]).unwrap_or_default(),
        (Values::Floats(all), _) => match (kind, &all[index * kind.width()..][..kind.width()]) {
            (_, &[x, y]) => Vector2::new(x, y).to_variant(),
            (_, &[x, y, z]) => Vector3::new(x, y, z).to_variant(),
            (Kind::Color, &[r, g, b, a]) => Color::from_rgba(r, g, b, a).to_variant(),
            (Kind::Quaternion, &[x, y, z, w]) => Quaternion::new(x, y, z, w).to_variant(),
            (_, &[x, y, z, w]) => Vector4::new(x, y, z, w).to_variant(),
            (_, parts) => Affine3A::from_cols_slice(parts).to_engine().to_variant(),
        },
    }
}

/// A packed array, if Godot has one for the type.
pub fn to_array(Given { kind, values }: &Given) -> Variant {
    match (values, kind) {
        (Values::Ints(all), Kind::Bool) => packed(all, |&it| it as u8).to_variant(),
        (Values::Ints(all), _) => packed(all, |&it| it).to_variant(),
        (Values::Reals(all), _) => packed(all, |&it| it).to_variant(),
        (Values::Floats(all), Kind::Vector2) => {
            packed(all.as_chunks().0, |&it| Vector2::from_array(it)).to_variant()
        }
        (Values::Floats(all), Kind::Vector3) => {
            packed(all.as_chunks().0, |&it| Vector3::from_array(it)).to_variant()
        }
        (Values::Floats(all), Kind::Vector4) => {
            packed(all.as_chunks().0, |&it| Vector4::from_array(it)).to_variant()
        }
        (Values::Floats(all), Kind::Color) => {
            packed(all.as_chunks().0, |&[r, g, b, a]| Color::from_rgba(r, g, b, a)).to_variant()
        }
        (Values::Texts(all), Kind::String | Kind::StringName) => {
            packed(all, |it| GString::from(&**it)).to_variant()
        }
        _ => (0..values.len() / kind.width())
            .map(|index| to_variant(kind, values, index))
            .collect::<VarArray>()
            .to_variant(),
    }
}

/// `values` has one for each field.
pub fn to_dictionary(fields: &[Field], values: &[Values]) -> VarDictionary {
    let mut all = VarDictionary::new();
    for (Field { name, default }, values) in fields.iter().zip(values) {
        all.set(&StringName::from(name), &to_variant(&default.kind, values, 0));
    }
    all
}
