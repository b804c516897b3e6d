//! The types that a field can have, and lists of values of one type.

use std::fmt;
use std::sync::Arc;

use bytemuck::cast_slice;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Kind {
    Bool,
    Int,
    Float,
    Vector2,
    Vector3,
    Vector4,
    Color,
    Quaternion,
    /// The columns of its basis, and then its origin.
    Transform3D,
    String,
    StringName,
    /// Any other type of the host's, by its name. Its values are JSON.
    Data(String),
}

/// Each value takes its kind's [width](Kind::width) in items. Numbers are equal only if their bits are.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Values {
    Ints(Vec<i64>),
    Reals(#[serde(with = "exact")] Vec<f64>),
    Floats(#[serde(with = "exact")] Vec<f32>),
    Texts(Vec<Arc<str>>),
}

/// Values with their kind.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Given {
    pub kind: Kind,
    pub values: Values,
}

/// Runs the same code for each type of item.
macro_rules! each_type {
    ($values:expr, $items:ident => Same($result:expr)) => {
        match $values {
            Values::Ints($items) => Values::Ints($result),
            Values::Reals($items) => Values::Reals($result),
            Values::Floats($items) => Values::Floats($result),
            Values::Texts($items) => Values::Texts($result),
        }
    };
    ($values:expr, $items:ident => $result:expr) => {
        match $values {
            Values::Ints($items) => $result,
            Values::Reals($items) => $result,
            Values::Floats($items) => $result,
            Values::Texts($items) => $result,
        }
    };
}
pub(super) use each_type;

impl Kind {
    pub fn width(&self) -> usize {
        match self {
            Self::Vector2 => 2,
            Self::Vector3 => 3,
            Self::Vector4 | Self::Color | Self::Quaternion => 4,
            Self::Transform3D => 12,
            _ => 1,
        }
    }

    pub fn is_vector(&self) -> bool {
        matches!(self, Self::Vector2 | Self::Vector3 | Self::Vector4 | Self::Color)
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int | Self::Float)
    }

    pub fn no_values(&self) -> Values {
        match self {
            Self::Bool | Self::Int => Values::Ints(Vec::new()),
            Self::Float => Values::Reals(Vec::new()),
            Self::String | Self::StringName | Self::Data(_) => Values::Texts(Vec::new()),
            _ => Values::Floats(Vec::new()),
        }
    }
}

/// As GDScript spells it.
impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Data(name) => out.write_str(name),
            Self::Bool | Self::Int | Self::Float => out.write_str(&format!("{self:?}").to_lowercase()),
            _ => write!(out, "{self:?}"),
        }
    }
}

impl Default for Values {
    fn default() -> Self {
        Self::Ints(Vec::new())
    }
}

impl PartialEq for Values {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.has_same(other, 0..self.len())
    }
}

impl Values {
    /// In items.
    pub fn len(&self) -> usize {
        each_type!(self, items => items.len())
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn slice(&self, range: std::ops::Range<usize>) -> Self {
        each_type!(self, items => Same(items[range].to_vec()))
    }

    /// It ignores items of another type.
    pub fn append(&mut self, more: Self) {
        match (self, more) {
            (Self::Ints(own), Self::Ints(more)) => own.extend(more),
            (Self::Reals(own), Self::Reals(more)) => own.extend(more),
            (Self::Floats(own), Self::Floats(more)) => own.extend(more),
            (Self::Texts(own), Self::Texts(more)) => own.extend(more),
            _ => {}
        }
    }

    pub(super) fn repeated(&self, times: usize) -> Self {
        each_type!(self, items => Same(items.iter().cycle().take(items.len() * times).cloned().collect()))
    }

    pub(super) fn has_same(&self, other: &Self, range: std::ops::Range<usize>) -> bool {
        match (self, other) {
            (Self::Ints(a), Self::Ints(b)) => a[range.clone()] == b[range],
            (Self::Reals(a), Self::Reals(b)) => {
                cast_slice::<_, u64>(&a[range.clone()]) == cast_slice::<_, u64>(&b[range])
            }
            (Self::Floats(a), Self::Floats(b)) => {
                cast_slice::<_, u32>(&a[range.clone()]) == cast_slice::<_, u32>(&b[range])
            }
            (Self::Texts(a), Self::Texts(b)) => a[range.clone()] == b[range],
            _ => false,
        }
    }
}

impl Given {
    pub fn new(kind: Kind, values: Values) -> Self {
        Self { kind, values }
    }

    /// Whether it has just this many values, of its kind.
    pub(super) fn has(&self, count: usize) -> bool {
        let is_alike = std::mem::discriminant(&self.values) == std::mem::discriminant(&self.kind.no_values());
        is_alike && self.values.len() == count * self.kind.width()
    }

    /// Changes it to another kind, if nothing is lost by that. With `spreads`, a number also becomes each part of a vector.
    pub fn convert(&mut self, to: &Kind, spreads: bool) -> Option<()> {
        let spread = |number: f64| std::iter::repeat_n(number as f32, to.width());
        let (spreads, is_whole) = (spreads && to.is_vector(), |it: &f64| (*it as i64) as f64 == *it);
        match (&self.kind, &self.values, to) {
            (from, _, to) if from == to => return Some(()),
            (Kind::String | Kind::StringName, _, Kind::String | Kind::StringName) => {}
            (Kind::Int, Values::Ints(all), Kind::Float) => {
                self.values = Values::Reals(all.iter().map(|&it| it as f64).collect())
            }
            (Kind::Float, Values::Reals(all), Kind::Int) if all.iter().all(is_whole) => {
                self.values = Values::Ints(all.iter().map(|&it| it as i64).collect())
            }
            (Kind::Int, Values::Ints(all), _) if spreads => {
                self.values = Values::Floats(all.iter().flat_map(|&it| spread(it as f64)).collect())
            }
            (Kind::Float, Values::Reals(all), _) if spreads => {
                self.values = Values::Floats(all.iter().flat_map(|&it| spread(it)).collect())
            }
            _ => return None,
        }
        self.kind = to.clone();
        Some(())
    }

    /// For the values that a field had before its kind was changed. Fractions are rounded.
    pub(super) fn migrated(mut self, to: &Kind) -> Option<Values> {
        if let (Values::Reals(all), Kind::Int) = (&self.values, to) {
            return Some(Values::Ints(all.iter().map(|it| it.round() as i64).collect()));
        }
        self.convert(to, true).map(|()| self.values)
    }
}

/// Numbers as their little-endian bytes, which are in base 64 in JSON.
mod exact {
    use base64::Engine;
    use base64::engine::general_purpose::STANDARD;
    use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<T: Pod, S: Serializer>(numbers: &[T], out: S) -> Result<S::Ok, S::Error> {
        let bytes = cast_slice(numbers);
        if out.is_human_readable() {
            out.serialize_str(&STANDARD.encode(bytes))
        } else {
            out.serialize_bytes(bytes)
        }
    }

    pub fn deserialize<'a, T: Pod, D: Deserializer<'a>>(input: D) -> Result<Vec<T>, D::Error> {
        let bytes: Vec<u8> = match input.is_human_readable() {
            true => STANDARD.decode(String::deserialize(input)?).map_err(Error::custom)?,
            false => Vec::deserialize(input)?,
        };
        let is_whole = bytes.len().is_multiple_of(size_of::<T>());
        is_whole
            .then(|| pod_collect_to_vec(&bytes))
            .ok_or_else(|| Error::custom("a list of numbers is cut short"))
    }
}
