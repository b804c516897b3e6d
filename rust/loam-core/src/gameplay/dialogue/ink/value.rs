//! The values that pass between a story and its host.

use bladeink::value_type::ValueType;

#[derive(Clone, Debug, PartialEq)]
pub enum InkValue {
    Bool(bool),
    Int(i32),
    Float(f32),
    Text(String),
    /// The names of its items, in order.
    List(Vec<String>),
}

impl InkValue {
    pub(super) fn of(value: &ValueType) -> Self {
        match value {
            ValueType::Bool(it) => Self::Bool(*it),
            ValueType::Int(it) => Self::Int(*it),
            ValueType::Float(it) => Self::Float(*it),
            ValueType::String(it) => Self::Text(it.string.clone()),
            ValueType::List(it) => {
                Self::List(it.to_string().split(", ").filter(|it| !it.is_empty()).map(Into::into).collect())
            }
            ValueType::DivertTarget(path) => Self::Text(path.to_string()),
            ValueType::VariablePointer(_) => Self::Bool(false),
        }
    }

    pub(super) fn to_ink(&self) -> Result<ValueType, String> {
        Ok(match self {
            Self::Bool(it) => ValueType::Bool(*it),
            Self::Int(it) => ValueType::Int(*it),
            Self::Float(it) if it.is_finite() => ValueType::Float(*it),
            Self::Text(it) => it.as_str().into(),
            _ => return Err("a story takes only a bool, a string, a 32-bit integer or a finite float".into()),
        })
    }

    /// What a flag would hold.
    pub(super) fn as_flag(&self) -> Option<i64> {
        match *self {
            Self::Bool(it) => Some(it.into()),
            Self::Int(it) => Some(it.into()),
            _ => None,
        }
    }
}
