//! What the JSON files that people write have in common: UTF-8, an optional `"format": 1`, and messages that name
//! the line.

use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum DocumentError {
    #[error("line {line} is not UTF-8 text. Save the {noun} as UTF-8.")]
    NotUtf8 { noun: &'static str, line: usize },
    #[error("the {noun} is not valid JSON: {reason}. JSON has no comments, trailing commas or NaN.")]
    Syntax { noun: &'static str, reason: String },
    #[error("in {item}: {reason}.")]
    Content { item: String, reason: String },
    #[error("the {noun} is format {format}, and this release of Loam reads format 1. Update Loam.")]
    Format { noun: &'static str, format: f64 },
}

pub(crate) trait Document: DeserializeOwned {
    /// What messages call it.
    const NOUN: &'static str;

    fn format(&self) -> Option<f64>;

    /// The item of `document` that fails with this message.
    fn culprit(document: &serde_json::Value, message: &str) -> Option<String>;
}

#[derive(Deserialize)]
struct Header {
    format: Option<f64>,
}

pub(crate) fn decode<T: Document>(bytes: &[u8]) -> Result<&str, DocumentError> {
    std::str::from_utf8(bytes).map_err(|error| DocumentError::NotUtf8 {
        noun: T::NOUN,
        line: 1 + bytes[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count(),
    })
}

pub(crate) fn parse<T: Document>(text: &str) -> Result<T, DocumentError> {
    let text = text.trim_start_matches('\u{feff}');
    let read = serde_json::from_str::<T>(text);
    // A newer file is not blamed for keys that are new.
    let format = read.as_ref().map_or_else(|_| serde_json::from_str::<Header>(text).ok()?.format, T::format);
    match (format, read) {
        (Some(format), _) if format != 1.0 => Err(DocumentError::Format { noun: T::NOUN, format }),
        (_, Ok(document)) => Ok(document),
        (_, Err(error)) if error.is_data() => {
            let message = error.to_string();
            let culprit =
                serde_json::from_str(text).ok().and_then(|document| T::culprit(&document, &message));
            Err(DocumentError::Content {
                item: culprit.unwrap_or_else(|| format!("the {}", T::NOUN)),
                reason: message.replace("expected f64", "expected a number"),
            })
        }
        (_, Err(error)) => Err(DocumentError::Syntax { noun: T::NOUN, reason: error.to_string() }),
    }
}

/// The index of the first item of a list that fails with this message by itself.
pub(crate) fn find_failing<T: DeserializeOwned>(list: &serde_json::Value, message: &str) -> Option<usize> {
    let fails = |item: &serde_json::Value| {
        T::deserialize(item).is_err_and(|error| message.starts_with(&error.to_string()))
    };
    list.as_array()?.iter().position(fails)
}
