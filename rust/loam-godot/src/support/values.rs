//! Plain Variants as JSON, bit for bit. `null`, `bool`, `int`, finite `float` and `String` are JSON's own, and an untyped
//! `Array` is a list. Anything else is an object with one key, which names its type.
//!
//! Vectors, packed arrays and typed containers are made from Godot's binary form, which can name no object here.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use godot::global::{bytes_to_var, type_string, var_to_bytes};
use godot::prelude::*;
use serde_json::{Value, json};

const MAX_DEPTH: usize = 32;

#[derive(Clone, Copy)]
enum Number {
    F32,
    F64,
    I32,
    I64,
}

/// The types that are runs of numbers, and how many make one value. From `PACKED_INT32_ARRAY` on they are lists of values.
const NUMERIC: [(VariantType, Number, usize); 24] = [
    (VariantType::VECTOR2, Number::F32, 2),
    (VariantType::VECTOR2I, Number::I32, 2),
    (VariantType::RECT2, Number::F32, 4),
    (VariantType::RECT2I, Number::I32, 4),
    (VariantType::VECTOR3, Number::F32, 3),
    (VariantType::VECTOR3I, Number::I32, 3),
    (VariantType::TRANSFORM2D, Number::F32, 6),
    (VariantType::VECTOR4, Number::F32, 4),
    (VariantType::VECTOR4I, Number::I32, 4),
    (VariantType::PLANE, Number::F32, 4),
    (VariantType::QUATERNION, Number::F32, 4),
    (VariantType::AABB, Number::F32, 6),
    (VariantType::BASIS, Number::F32, 9),
    (VariantType::TRANSFORM3D, Number::F32, 12),
    (VariantType::PROJECTION, Number::F32, 16),
    (VariantType::COLOR, Number::F32, 4),
    (VariantType::PACKED_INT32_ARRAY, Number::I32, 1),
    (VariantType::PACKED_INT64_ARRAY, Number::I64, 1),
    (VariantType::PACKED_FLOAT32_ARRAY, Number::F32, 1),
    (VariantType::PACKED_FLOAT64_ARRAY, Number::F64, 1),
    (VariantType::PACKED_VECTOR2_ARRAY, Number::F32, 2),
    (VariantType::PACKED_VECTOR3_ARRAY, Number::F32, 3),
    (VariantType::PACKED_COLOR_ARRAY, Number::F32, 4),
    (VariantType::PACKED_VECTOR4_ARRAY, Number::F32, 4),
];

/// By their types' numbers.
static NAMES: LazyLock<Vec<String>> =
    LazyLock::new(|| (0..VariantType::MAX.ord()).map(|it| type_string(it.into()).to_string()).collect());

fn name_of(kind: VariantType) -> String {
    NAMES.get(kind.ord() as usize).cloned().unwrap_or_default()
}

fn is_plain(kind: &VariantType) -> bool {
    ![VariantType::OBJECT, VariantType::CALLABLE, VariantType::SIGNAL, VariantType::RID].contains(kind)
}

fn type_named(name: &str) -> Option<VariantType> {
    let number = NAMES.iter().position(|known| known == name)?;
    VariantType::try_from_ord(number as i32).filter(is_plain)
}

fn is_list(kind: VariantType) -> bool {
    kind.ord() >= VariantType::PACKED_INT32_ARRAY.ord()
}

/// Infinities and NaN, which JSON lacks, are strings.
fn write_real(number: f64) -> Value {
    if number.is_finite() { number.into() } else { number.to_string().into() }
}

fn read_real(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok())
}

impl Number {
    fn write(self, bytes: &[u8]) -> Vec<Value> {
        match self {
            Self::F32 => {
                bytes.as_chunks().0.iter().map(|&it| write_real(f32::from_le_bytes(it).into())).collect()
            }
            Self::F64 => bytes.as_chunks().0.iter().map(|&it| write_real(f64::from_le_bytes(it))).collect(),
            Self::I32 => bytes.as_chunks().0.iter().map(|&it| i32::from_le_bytes(it).into()).collect(),
            Self::I64 => bytes.as_chunks().0.iter().map(|&it| i64::from_le_bytes(it).into()).collect(),
        }
    }

    fn read(self, value: &Value, bytes: &mut Vec<u8>) -> Option<()> {
        match self {
            Self::F32 => bytes.extend((read_real(value)? as f32).to_le_bytes()),
            Self::F64 => bytes.extend(read_real(value)?.to_le_bytes()),
            Self::I32 => bytes.extend(i32::try_from(value.as_i64()?).ok()?.to_le_bytes()),
            Self::I64 => bytes.extend(value.as_i64()?.to_le_bytes()),
        }
        Some(())
    }
}

/// The error completes "it holds".
pub fn encode(value: &Variant) -> Result<Value, String> {
    encode_within(value, 0)
}

fn encode_within(value: &Variant, depth: usize) -> Result<Value, String> {
    if depth > MAX_DEPTH {
        return Err(format!("itself, or arrays and dictionaries more than {MAX_DEPTH} deep"));
    }
    let inner = |part: Variant| encode_within(&part, depth + 1);
    let plain_name = |kind: VariantType| {
        let refusal = || format!("a value of the type {}, which is not plain data", name_of(kind));
        is_plain(&kind).then(|| name_of(kind)).ok_or_else(refusal)
    };
    let element = |method: &str| plain_name(VariantType::from_ord(value.call(method, &[]).to()));
    let kind = value.get_type();
    let body = match kind {
        VariantType::NIL => return Ok(Value::Null),
        VariantType::BOOL => return Ok(value.to::<bool>().into()),
        VariantType::INT => return Ok(value.to::<i64>().into()),
        VariantType::FLOAT if value.to::<f64>().is_finite() => return Ok(value.to::<f64>().into()),
        VariantType::STRING => return Ok(value.to::<String>().into()),
        VariantType::FLOAT => write_real(value.to()),
        VariantType::STRING_NAME | VariantType::NODE_PATH => value.stringify().to_string().into(),
        VariantType::PACKED_BYTE_ARRAY => STANDARD.encode(value.to::<PackedByteArray>().as_slice()).into(),
        VariantType::PACKED_STRING_ARRAY => {
            value.to::<PackedStringArray>().as_slice().iter().map(GString::to_string).collect()
        }
        VariantType::ARRAY => {
            let of = element("get_typed_builtin")?;
            let items = value.to::<AnyArray>().iter_shared().map(inner).collect::<Result<Value, _>>()?;
            if of == name_of(VariantType::NIL) {
                return Ok(items);
            }
            json!([of, items])
        }
        VariantType::DICTIONARY => {
            let types = [element("get_typed_key_builtin")?, element("get_typed_value_builtin")?];
            let entries = value.to::<AnyDictionary>();
            let flat = entries.iter_shared().flat_map(|(key, value)| [key, value]);
            json!([types[0], types[1], flat.map(inner).collect::<Result<Value, _>>()?])
        }
        _ => match NUMERIC.iter().find(|row| row.0 == kind) {
            Some((_, number, _)) => {
                number.write(&var_to_bytes(value).as_slice()[if is_list(kind) { 8 } else { 4 }..]).into()
            }
            None => Value::Null,
        },
    };
    Ok(Value::Object([(plain_name(kind)?, body)].into_iter().collect()))
}

/// `None` for anything that [`encode`] does not give.
pub fn decode(value: &Value) -> Option<Variant> {
    Some(match value {
        Value::Null => Variant::nil(),
        Value::Bool(truth) => truth.to_variant(),
        Value::Number(number) if number.is_f64() => number.as_f64()?.to_variant(),
        Value::Number(number) => number.as_i64()?.to_variant(),
        Value::String(text) => text.to_variant(),
        Value::Array(items) => items.iter().map(decode).collect::<Option<VarArray>>()?.to_variant(),
        Value::Object(fields) => {
            let (name, body) = fields.iter().next().filter(|_| fields.len() == 1)?;
            decode_as(type_named(name)?, body)?
        }
    })
}

fn decode_as(kind: VariantType, body: &Value) -> Option<Variant> {
    Some(match kind {
        VariantType::FLOAT => read_real(body)?.to_variant(),
        VariantType::STRING_NAME => StringName::from(body.as_str()?).to_variant(),
        VariantType::NODE_PATH => NodePath::from(body.as_str()?).to_variant(),
        VariantType::PACKED_BYTE_ARRAY => {
            PackedByteArray::from(STANDARD.decode(body.as_str()?).ok()?).to_variant()
        }
        VariantType::PACKED_STRING_ARRAY => {
            let texts = body.as_array()?.iter().map(|text| text.as_str().map(GString::from));
            texts.collect::<Option<PackedStringArray>>()?.to_variant()
        }
        VariantType::ARRAY => decode_container(kind, "push_back", 1, body)?,
        VariantType::DICTIONARY => decode_container(kind, "set", 2, body)?,
        _ => {
            let (&(_, number, width), numbers) =
                NUMERIC.iter().find(|row| row.0 == kind).zip(body.as_array())?;
            let count = Some(numbers.len() / width)
                .filter(|&it| it * width == numbers.len() && (is_list(kind) || it == 1))?;
            let mut bytes = to_bytes([kind.ord()].into_iter().chain(is_list(kind).then_some(count as i32)));
            numbers.iter().try_for_each(|value| number.read(value, &mut bytes))?;
            bytes_to_var(&bytes.into())
        }
    })
}

/// `body` is the names of `width` types, and then a list in which those types take turns.
fn decode_container(kind: VariantType, add: &str, width: usize, body: &Value) -> Option<Variant> {
    let (items, names) = body.as_array()?.split_last().filter(|(_, names)| names.len() == width)?;
    let types: Vec<_> = names.iter().map(|name| type_named(name.as_str()?)).collect::<Option<_>>()?;
    let typed = types.iter().enumerate().filter(|(_, of)| **of != VariantType::NIL);
    // From bit 16 of the header, two bits for each say that it has a built-in type.
    let header = typed.clone().fold(kind.ord(), |header, (place, _)| header | 1 << (16 + 2 * place));
    let container =
        bytes_to_var(&to_bytes([header].into_iter().chain(typed.map(|(_, of)| of.ord())).chain([0])).into());
    for entry in items.as_array().filter(|items| items.len() % width == 0)?.chunks(width) {
        let read = |(item, &of)| decode(item).filter(|it| of == VariantType::NIL || it.get_type() == of);
        container.call(add, &entry.iter().zip(&types).map(read).collect::<Option<Vec<_>>>()?);
    }
    Some(container)
}

fn to_bytes(words: impl Iterator<Item = i32>) -> Vec<u8> {
    words.flat_map(i32::to_le_bytes).collect()
}
