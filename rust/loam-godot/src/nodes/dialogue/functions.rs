//! The game's functions that an ink story may call.

use std::cell::RefCell;

use godot::prelude::*;
use loam_core::gameplay::dialogue::ink::{Functions, InkValue};
use rustc_hash::FxHashMap;

use crate::support::convert::from_strings;
use crate::support::runtime;

/// One dialogue's. The runtime's own value of this type has those of every dialogue.
#[derive(Default)]
pub struct BoundFunctions(RefCell<FxHashMap<String, Callable>>);

impl BoundFunctions {
    pub fn bind(&self, name: String, function: Callable) {
        let _old = self.0.borrow_mut().insert(name, function);
    }

    fn own(&self, name: &str) -> Option<Callable> {
        self.0.borrow().get(name).filter(|it| it.is_valid()).cloned()
    }

    fn find(&self, name: &str) -> Option<Callable> {
        self.own(name).or_else(|| runtime::get::<Self>().own(name))
    }

    /// It runs a script. Godot reports a call that does not fit.
    pub fn call(&self, name: &str, arguments: &[InkValue]) -> Variant {
        self.find(name)
            .map(|it| it.callv(&arguments.iter().map(to_variant).collect::<VarArray>()))
            .unwrap_or_default()
    }
}

impl Functions for BoundFunctions {
    fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    fn ask(&self, name: &str, arguments: &[InkValue]) -> Result<Option<InkValue>, String> {
        let result = Some(self.call(name, arguments)).filter(|it| !it.is_nil());
        result
            .map(|it| from_variant(&it).map_err(|fault| format!("{name}() gave {it:?}, but {fault}")))
            .transpose()
    }
}

pub fn to_variant(value: &InkValue) -> Variant {
    match value {
        InkValue::Bool(it) => it.to_variant(),
        InkValue::Int(it) => it.to_variant(),
        InkValue::Float(it) => it.to_variant(),
        InkValue::Text(it) => it.to_variant(),
        InkValue::List(it) => from_strings(it).to_variant(),
    }
}

pub fn from_variant(value: &Variant) -> Result<InkValue, String> {
    let known = match value.get_type() {
        VariantType::BOOL => Some(InkValue::Bool(value.to())),
        VariantType::INT => value.try_to().ok().map(InkValue::Int),
        VariantType::FLOAT => Some(InkValue::Float(value.to())),
        VariantType::STRING | VariantType::STRING_NAME => Some(InkValue::Text(value.to_string())),
        _ => None,
    };
    known.ok_or_else(|| "a story takes only a bool, a string, a 32-bit integer or a float".into())
}
