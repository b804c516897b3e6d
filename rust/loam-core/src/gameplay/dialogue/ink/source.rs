//! Reads a story's files and compiles them, with errors that name the file and the line.

use std::collections::BTreeMap;

use bladeink_compiler::{Compiler, CompilerError};
use serde::Deserialize;

use super::division;
use super::outline::Outline;
use super::repair::repair;
use super::rewrite::{restore_letters, rewrite};
use crate::gameplay::dialogue::MAX_DIALOGUE_BYTES;

const MAX_FILES: usize = 256;
/// Of brackets, and of choices.
const MAX_NESTING: usize = 50;
const MAX_LINE_BYTES: usize = 1 << 16;
/// The compiler recurses. Within the limits above it needs far less than this, which is only reserved.
const COMPILER_STACK_BYTES: usize = 256 << 20;

/// Where something is: a file, and a line of it if that is known.
pub(super) type Place = (String, Option<usize>);

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}{}: {message}{}", .place.0, .place.1.map(|it| format!(":{it}")).unwrap_or_default(), if .message.ends_with(['.', '?']) { "" } else { "." })]
pub struct InkError {
    pub(super) place: Place,
    pub(super) message: String,
}

/// A compiled story.
#[derive(Debug)]
pub struct InkScript {
    pub(super) path: String,
    pub(super) json: String,
    pub(super) outline: Outline,
    /// Where each knot and each `knot.stitch` begins.
    headers: BTreeMap<String, Place>,
}

/// A run of a file's lines that holds no `INCLUDE`. Comments are blanked, and empty lines stand for all that comes before it.
struct Segment {
    file: String,
    text: String,
}

struct Reader<'a> {
    /// That of the main file, which every `INCLUDE` starts from.
    folder: &'a str,
    read: &'a dyn Fn(&str) -> Result<Vec<u8>, String>,
    files: Vec<String>,
    bytes: usize,
    segments: Vec<Segment>,
}

pub fn is_ink_source(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("ink"))
}

pub fn is_compiled_ink(bytes: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Header {
        #[serde(rename = "inkVersion")]
        _version: u32,
    }
    serde_json::from_slice::<Header>(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)).is_ok()
}

fn fault(file: &str, line: impl Into<Option<usize>>, message: impl ToString) -> InkError {
    InkError { place: (file.into(), line.into()), message: message.to_string() }
}

fn decode<'a>(file: &str, bytes: &'a [u8]) -> Result<&'a str, InkError> {
    let refuse = |error: std::str::Utf8Error| {
        let line = bytes[..error.valid_up_to()].split(|&it| it == b'\n').count();
        fault(file, line, "this is not UTF-8 text. Save the story as UTF-8")
    };
    Ok(std::str::from_utf8(bytes).map_err(refuse)?.trim_start_matches('\u{feff}'))
}

impl InkScript {
    /// `read` gives the bytes of an included file, or says why it cannot.
    pub fn read(
        path: &str,
        bytes: &[u8],
        read: &dyn Fn(&str) -> Result<Vec<u8>, String>,
    ) -> Result<Self, InkError> {
        let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
        let mut reader = Reader { folder, read, files: Vec::new(), bytes: 0, segments: Vec::new() };
        let json = match is_ink_source(path) {
            true => reader.add(path, bytes).and_then(|()| compile(path, &reader.segments))?,
            false => reader.count(path, bytes).and_then(|()| decode(path, bytes))?.to_owned(),
        };
        let outline = Outline::of(&json).map_err(|message| fault(path, None, message))?;
        outline.check_names().map_err(|message| InkError {
            place: find_culprit(&reader.segments, &message).unwrap_or((path.into(), None)),
            message,
        })?;
        Ok(Self {
            path: path.into(),
            json: division::guard(json),
            outline,
            headers: headers_in(&reader.segments)?,
        })
    }

    /// All that a player may read, for translators.
    pub fn messages(&self) -> impl Iterator<Item = &str> {
        self.outline.messages.iter().map(String::as_str)
    }

    /// Those that it declares as `EXTERNAL`.
    pub fn functions(&self) -> impl Iterator<Item = &str> {
        self.outline.externals.keys().map(String::as_str)
    }

    /// A running story knows its knot and its stitch, and not its line. So the error is at the header of those.
    pub(super) fn error_in(&self, section: &str, message: impl ToString) -> InkError {
        let knot = section.split('.').next().unwrap_or_default();
        let place = [section, knot].into_iter().find_map(|it| self.headers.get(it)).cloned();
        let top = (self.path.clone(), is_ink_source(&self.path).then_some(1));
        let within = if section.is_empty() { String::new() } else { format!("in '{section}', ") };
        InkError { place: place.unwrap_or(top), message: within + &message.to_string() }
    }
}

impl Reader<'_> {
    fn count(&mut self, file: &str, bytes: &[u8]) -> Result<(), InkError> {
        self.files.push(file.into());
        self.bytes += bytes.len();
        let message = format!(
            "the story is larger than {} MiB, or has more than {MAX_FILES} files",
            MAX_DIALOGUE_BYTES >> 20
        );
        if self.bytes > MAX_DIALOGUE_BYTES || self.files.len() > MAX_FILES {
            Err(fault(file, None, message))
        } else {
            Ok(())
        }
    }

    /// A file is included once, however many others ask for it.
    fn add(&mut self, file: &str, bytes: &[u8]) -> Result<(), InkError> {
        self.count(file, bytes)?;
        let (mut text, mut comment, mut braces) = (String::new(), None, 0);
        for (line, number) in
            decode(file, bytes)?.replace("\r\n", "\n").split_terminator(['\n', '\r']).zip(1..)
        {
            let line = with_plain_spaces(without_comments(line, number, &mut comment));
            check_nesting(&line, &mut braces).map_err(|message| fault(file, number, message))?;
            let Some(name) = line.trim().strip_prefix("INCLUDE").filter(|it| it.starts_with([' ', '\t']))
            else {
                text.extend([&line, "\n"]);
                continue;
            };
            let path = self.path_of(name.trim());
            if !self.files.contains(&path) {
                self.segments.push(Segment {
                    file: file.into(),
                    text: std::mem::replace(&mut text, "\n".repeat(number - 1)),
                });
                self.add(&path, &(self.read)(&path).map_err(|message| fault(file, number, message))?)?;
            }
            text.push('\n');
        }
        self.segments.push(Segment { file: file.into(), text });
        comment.map_or(Ok(()), |line| Err(fault(file, line, "this comment has no */")))
    }

    fn path_of(&self, name: &str) -> String {
        let joined = if name.contains("://") {
            name.into()
        } else {
            format!("{}{}", self.folder, name.replace('\\', "/"))
        };
        let mut steps = Vec::new();
        for step in joined.split('/').filter(|&it| it != ".") {
            if step != ".." || steps.pop_if(|last: &mut &str| !["", ".."].contains(last)).is_none() {
                steps.push(step);
            }
        }
        steps.join("/")
    }
}

/// `open` is the line on which a block comment began, while that lasts.
fn without_comments(mut line: &str, number: usize, open: &mut Option<usize>) -> String {
    let mut kept = String::new();
    loop {
        if open.is_some() {
            let Some((_, rest)) = line.split_once("*/") else { return kept };
            (line, *open) = (rest, None);
        }
        let code = line
            .match_indices("//")
            .find(|(at, _)| !line[..*at].ends_with('\\'))
            .map_or(line, |(at, _)| &line[..at]);
        let Some((before, _)) = code.split_once("/*") else { return kept + code };
        kept += before;
        (line, *open) = (&line[before.len() + 2..], Some(number));
    }
}

/// Code that was pasted from a page has non-breaking spaces. Those in a line of text, or between quotes, stay.
fn with_plain_spaces(line: String) -> String {
    let word = line.split_whitespace().next().unwrap_or_default();
    if !["VAR", "CONST", "LIST", "EXTERNAL", "INCLUDE"].contains(&word)
        && !word.starts_with(['~', '='])
        && !word.starts_with("->")
    {
        return line;
    }
    let plain = |(index, run): (usize, &str)| {
        if index % 2 == 0 { run.replace(char::is_whitespace, " ") } else { run.into() }
    };
    line.split('"').enumerate().map(plain).collect::<Vec<_>>().join("\"")
}

/// Braces span lines. Round brackets and the marks of choices do not.
fn check_nesting(line: &str, braces: &mut usize) -> Result<(), String> {
    let marks = line.chars().filter(|it| !it.is_whitespace()).take_while(|it| "*+".contains(*it)).count();
    let (mut brackets, mut deepest) = (0_usize, marks);
    for letter in line.chars() {
        match letter {
            '{' => *braces += 1,
            '}' => *braces = braces.saturating_sub(1),
            '(' => brackets += 1,
            ')' => brackets = brackets.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(brackets).max(*braces);
    }
    match line.len() > MAX_LINE_BYTES {
        true => Err(format!("this line is longer than {} KiB", MAX_LINE_BYTES >> 10)),
        false if deepest > MAX_NESTING => {
            Err(format!("brackets or choices nest more than {MAX_NESTING} deep"))
        }
        false => Ok(()),
    }
}

/// The compiler sees each segment as an included file, named by its index.
fn compile(path: &str, segments: &[Segment]) -> Result<String, InkError> {
    let rewritten: Vec<_> = segments.iter().map(|it| (&it.file, rewrite(&it.text))).collect();
    let segment = |name: &str| name.parse().ok().and_then(|index: usize| rewritten.get(index));
    let filled = rewritten.iter().enumerate().filter(|(_, it)| !it.1.is_empty());
    let root: String = filled.map(|(index, _)| format!("INCLUDE {index}\n")).collect();
    if root.is_empty() {
        return Err(fault(path, None, "the story is empty"));
    }
    let run = || {
        let text_of =
            |name: &str| Ok(segment(name).iter().flat_map(|it| &it.1).flat_map(|it| [&it.1, "\n"]).collect());
        Compiler::new()
            .compile_with_file_handler(&root, text_of)
            .map(|json| repair(&restore_letters(&json)))
            .transpose()
    };
    let outcome = std::thread::scope(|scope| {
        std::thread::Builder::new()
            .stack_size(COMPILER_STACK_BYTES)
            .spawn_scoped(scope, run)
            .ok()?
            .join()
            .ok()?
    });
    outcome.ok_or_else(|| fault(path, None, "the ink compiler failed on this story"))?.map_err(|error| {
        let (CompilerError::InvalidSource { message, file, line }
        | CompilerError::UnsupportedFeature { message, file, line }) = error;
        let file = file.as_deref().and_then(segment);
        let message = restore_letters(&message);
        let known = file.zip(line).map(|((file, lines), line)| {
            (file.to_string(), lines.get(line.saturating_sub(1)).map(|it| it.0))
        });
        let place = known.or_else(|| find_culprit(segments, &message));
        InkError { place: place.unwrap_or_else(|| (file.map_or(path, |it| it.0).into(), None)), message }
    })
}

fn lines_of(segments: &[Segment]) -> impl DoubleEndedIterator<Item = (Place, &str)> {
    let numbered =
        segments.iter().flat_map(|it| it.text.lines().zip(1..).map(move |(line, number)| (it, number, line)));
    let filled: Vec<_> = numbered.filter(|it| !it.2.trim().is_empty()).collect();
    filled.into_iter().map(|(it, number, line)| ((it.file.clone(), Some(number)), line.trim()))
}

/// The compiler's later checks give no line, but quote a name. This finds where code uses that name.
fn find_culprit(segments: &[Segment], message: &str) -> Option<Place> {
    let name = message
        .split(['\'', '"', '`'])
        .nth(1)
        .or_else(|| message.rsplit([' ', ':']).next())?
        .trim_start_matches(['-', '>', ' ']);
    let is_part = |it: char| it.is_alphanumeric() || it == '_';
    let uses = |line: &str| {
        line.match_indices(name).any(|(at, _)| {
            let (before, after) = (&line[..at], &line[at + name.len()..]);
            let is_code = before.starts_with(['~', '='])
                || before.contains('{')
                || before.trim_end().ends_with(['>', '-', '(']);
            let is_declaration =
                ["VAR ", "CONST ", "LIST ", "EXTERNAL "].iter().any(|it| before.starts_with(it));
            (is_code || is_declaration) && !before.ends_with(is_part) && !after.starts_with(is_part)
        })
    };
    let mut found = lines_of(segments).filter(|(_, line)| !name.is_empty() && uses(line));
    let is_repeat = ["already", "uplicate"].iter().any(|it| message.contains(it));
    Some(if is_repeat { found.next_back() } else { found.next() }?.0)
}

/// The compiler would let the later of two with one name replace the earlier.
fn headers_in(segments: &[Segment]) -> Result<BTreeMap<String, Place>, InkError> {
    let (mut headers, mut knot) = (BTreeMap::new(), "");
    for (place, line) in lines_of(segments).filter(|(_, line)| line.starts_with('=')) {
        let name = line
            .trim_start_matches(['=', ' ', '\t'])
            .trim_start_matches("function ")
            .trim_start()
            .split([' ', '\t', '(', '='])
            .next();
        let name = name.unwrap_or_default();
        knot = if line.starts_with("==") { name } else { knot };
        let name = if line.starts_with("==") { name.into() } else { format!("{knot}.{name}") };
        if headers.insert(name.clone(), place.clone()).is_some() {
            return Err(InkError { place, message: format!("the story has a '{name}' already") });
        }
    }
    Ok(headers)
}
