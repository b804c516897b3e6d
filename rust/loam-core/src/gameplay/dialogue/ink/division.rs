//! Whole-number division by 0 panics in `bladeink`, so a story's `/` and `%` become calls of these functions.

use bladeink::value_type::ValueType;
use serde_json::json;

use super::repair::{parse, visit};

/// No function of a story's can have these names.
pub(super) const OPERATORS: [&str; 2] = ["/", "%"];

/// Each call takes its operator's place, so every path stays as it was.
pub(super) fn guard(json: String) -> String {
    let may_divide = OPERATORS.iter().any(|it| json.contains(&format!("\"{it}\"")));
    let Some(mut story) = may_divide.then(|| parse(&json)).flatten() else { return json };
    visit(&mut story["root"], "", &mut |items, path| {
        // The declarations run before anything can be bound.
        for item in items.iter_mut().filter(|_| path != "global decl") {
            if OPERATORS.iter().any(|it| item == it) {
                *item = json!({ "x()": item.take(), "exArgs": 2 });
            }
        }
    });
    story.to_string()
}

pub(super) fn apply(operator: &str, operands: &[ValueType]) -> Result<ValueType, String> {
    let whole = |value: &ValueType| match *value {
        ValueType::Int(it) => Some(it),
        ValueType::Bool(it) => Some(it.into()),
        _ => None,
    };
    let real = |value: &ValueType| match *value {
        ValueType::Float(it) => Some(it),
        _ => whole(value).map(|it| it as f32),
    };
    let refuse = || format!("'{operator}' needs two numbers");
    let ([left, right], is_quotient) =
        (<&[_; 2]>::try_from(operands).map_err(|_| refuse())?, operator == "/");
    match (whole(left).zip(whole(right)), real(left).zip(real(right))) {
        (Some((_, 0)), _) => Err("the story divides by 0".into()),
        (Some((a, b)), _) => {
            Ok(ValueType::Int(if is_quotient { a.wrapping_div(b) } else { a.wrapping_rem(b) }))
        }
        (_, Some((a, b))) => Ok(ValueType::Float(if is_quotient { a / b } else { a % b })),
        _ => Err(refuse()),
    }
}
