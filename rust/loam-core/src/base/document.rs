//! What the JSON files that people write have in common: UTF-8, comments and trailing commas, an optional
//! `"format": 1`, and messages that name the line.

use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum DocumentError {
    #[error("line {line} is not UTF-8 text. Save the {noun} as UTF-8.")]
    NotUtf8 { noun: &'static str, line: usize },
    #[error("the {noun} is not valid JSON: {reason}.")]
    Syntax { noun: &'static str, reason: String },
    #[error("the {noun} nests lists and objects too deeply at line {line}. The limit is 127 levels.")]
    TooDeep { noun: &'static str, line: usize },
    #[error("in {item}: {reason}.")]
    Content { item: String, reason: String },
    #[error("the {noun} is format {format}, and this release of Loam reads format {newest}. Update Loam.")]
    Format { noun: &'static str, format: f64, newest: u8 },
}

pub(crate) trait Document: DeserializeOwned {
    /// What messages call it.
    const NOUN: &'static str;

    /// It reads this format and all before it.
    const FORMAT: u8 = 1;

    fn format(&self) -> Option<f64>;

    /// The item of `document` that fails with this message.
    fn culprit(document: &serde_json::Value, message: &str) -> Option<String>;
}

#[derive(Deserialize)]
struct Header {
    format: Option<f64>,
}

pub(crate) fn decode<T: Document>(bytes: &[u8]) -> Result<&str, DocumentError> {
    std::str::from_utf8(bytes)
        .map_err(|error| DocumentError::NotUtf8 { noun: T::NOUN, line: line_at(bytes, error.valid_up_to()) })
}

fn line_at(bytes: &[u8], offset: usize) -> usize {
    1 + bytes[..offset].iter().filter(|&&byte| byte == b'\n').count()
}

/// Plain JSON, with spaces in place of comments and trailing commas, so that all else keeps its line and column.
pub(crate) fn to_plain_json<T: Document>(text: &str) -> Result<Vec<u8>, DocumentError> {
    let written = text.trim_start_matches('\u{feff}').as_bytes();
    let mut json = written.to_vec();
    if json_strip_comments::strip_slice(&mut json).is_err() {
        // It stops at a stray slash, which is the last thing that it blanked.
        let slash = json.iter().zip(written).rposition(|(now, before)| now != before).unwrap_or_default();
        let reason = format!("the / at line {} starts no comment. Write // or /*", line_at(written, slash));
        return Err(DocumentError::Syntax { noun: T::NOUN, reason });
    }
    // It blanks the line breaks in a block comment too.
    for (now, &before) in json.iter_mut().zip(written) {
        *now = if before == b'\n' { before } else { *now };
    }
    Ok(json)
}

pub(crate) fn parse<T: Document>(text: &str) -> Result<T, DocumentError> {
    let json = &to_plain_json::<T>(text)?;
    let read = serde_json::from_slice::<T>(json);
    // A newer file is not blamed for keys that are new.
    let format =
        read.as_ref().map_or_else(|_| serde_json::from_slice::<Header>(json).ok()?.format, T::format);
    match (format, read) {
        (Some(format), _) if !(1..=T::FORMAT).any(|known| format == f64::from(known)) => {
            Err(DocumentError::Format { noun: T::NOUN, format, newest: T::FORMAT })
        }
        (_, Ok(document)) => Ok(document),
        (_, Err(error)) if error.is_data() => {
            let message = error.to_string();
            let culprit = match serde_json::from_slice(json) {
                Ok(document) => T::culprit(&document, &message),
                Err(error) if is_too_deep(&error) => return Err(syntax_error::<T>(text, json, &error)),
                Err(_) => None,
            };
            Err(DocumentError::Content {
                item: culprit.unwrap_or_else(|| format!("the {}", T::NOUN)),
                reason: message.replace("expected f64", "expected a number"),
            })
        }
        (_, Err(error)) => Err(syntax_error::<T>(text, json, &error)),
    }
}

/// serde_json has no other way to tell.
fn is_too_deep(error: &serde_json::Error) -> bool {
    error.to_string().starts_with("recursion limit")
}

fn syntax_error<T: Document>(text: &str, json: &[u8], error: &serde_json::Error) -> DocumentError {
    if is_too_deep(error) {
        return DocumentError::TooDeep { noun: T::NOUN, line: error.line() };
    }
    // A comment that is left open blanks the rest of the file.
    let blanked = text.len() - (json.len() - json.trim_ascii_end().len());
    let unclosed = text[blanked..].rfind("*/").map_or(blanked, |end| blanked + end + 2);
    let reason = match text[unclosed..].find("/*").filter(|_| error.is_eof()) {
        Some(start) => {
            format!("the comment at line {} has no */", line_at(text.as_bytes(), unclosed + start))
        }
        None => error.to_string(),
    };
    DocumentError::Syntax { noun: T::NOUN, reason }
}

/// The index of the first item of a list that fails with this message by itself.
pub(crate) fn find_failing<T: DeserializeOwned>(list: &serde_json::Value, message: &str) -> Option<usize> {
    let fails = |item: &serde_json::Value| {
        T::deserialize(item).is_err_and(|error| message.starts_with(&error.to_string()))
    };
    list.as_array()?.iter().position(fails)
}
