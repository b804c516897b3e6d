//! Rewrites ink into a form that `bladeink-compiler` 2.1 compiles as ink's own compiler does.
//!
//! It guesses at the spaces in choices and alternatives, and goes by indentation. Letters that it would mistake get stand-ins.

/// The stand-ins are Unicode's noncharacters, which no text holds. This one is a space that is never trimmed.
const SPACE: &str = "\u{fdd0}";
/// Nothing. It starts with punctuation, before which the compiler adds no space.
const NOTHING: &str = "%\u{fdd1}";
/// It takes away the line break after it.
const RUN_ON: &str = "\u{fddb}";
/// The letters that it mistakes even when they are escaped, each with its stand-in.
const ESCAPED: [(&str, &str); 9] = [
    ("#", "\u{fdd2}"),
    ("[", "\u{fdd3}"),
    ("]", "\u{fdd4}"),
    ("{", "\u{fdd5}"),
    ("}", "\u{fdd6}"),
    ("|", "\u{fdd7}"),
    (":", "\u{fdd8}"),
    ("(", "\u{fdd9}"),
    (")", "\u{fdda}"),
];
const SEQUENCES: [(&str, &str); 4] = [("stopping", ""), ("cycle", "&"), ("once", "!"), ("shuffle", "~")];

/// The lines to compile, each with the number of the line that it came from.
pub(super) fn rewrite(source: &str) -> Vec<(usize, String)> {
    let mut joined = Vec::<(usize, String)>::new();
    for (line, number) in source.lines().map(str::trim).zip(1..) {
        match joined.last_mut() {
            _ if line.is_empty() || line.starts_with("TODO:") || line.starts_with("TODO ") => {}
            Some((_, last)) if continues(last, line) => last.extend([" ", line]),
            _ => joined.push((number, line.into())),
        }
    }
    let mut lines = Vec::new();
    for (number, line) in joined {
        // It finds labels best on gathers that are indented. An empty line keeps those out of a list.
        let indent = if line.starts_with('-') { " " } else { "" };
        lines.extend(rewrite_line(&line).iter().map(|it| (number, format!("{indent}{it}"))));
        lines.extend(line.starts_with("LIST ").then(|| (number, String::new())));
    }
    lines
}

/// For the compiler's output, or its error.
pub(super) fn restore_letters(text: &str) -> String {
    let text = text.replace(&format!(r#"{RUN_ON}","\n""#), "\"");
    let text = text.replace(SPACE, " ").replace(NOTHING, "").replace(RUN_ON, "");
    ESCAPED.iter().fold(text, |text, (letter, stand_in)| text.replace(stand_in, letter))
}

/// A list may span lines, and so may a choice until its text begins.
fn continues(last: &str, line: &str) -> bool {
    let is_open_list = last.starts_with("LIST ") && (last.ends_with([',', '=']) || line.starts_with(','));
    let is_bare = |(start, text): (&str, &str)| text.is_empty() && start.ends_with(['}', ')']);
    is_open_list
        || (split_choice(last).is_some_and(is_bare) && !line.starts_with(['-', '*', '+', '~', '=', '}']))
}

fn rewrite_line(line: &str) -> Vec<String> {
    if ["~", "=", "VAR ", "CONST ", "LIST ", "EXTERNAL ", "#"].iter().any(|it| line.starts_with(it)) {
        return vec![line.into()];
    }
    let escape =
        |text: String, (letter, stand_in): &(&str, &str)| text.replace(&format!("\\{letter}"), stand_in);
    let line = ESCAPED.iter().fold(line.to_owned(), escape);
    let after_else =
        || line.strip_prefix('-')?.trim_start().strip_prefix("else")?.trim_start().strip_prefix(':');
    if let Some(rest) = after_else() {
        return ["- else:".into()].into_iter().chain(rewrite_line(rest.trim_start())).collect();
    } else if let Some((start, text)) = split_choice(&line) {
        return rewrite_choice(start, text);
    } else if line.replace([' ', '\t'], "") == "{shufflestopping:" {
        return vec!["{stopping shuffle:".into()];
    }
    match split_before(&line, "->") {
        (text, divert)
            if divert.matches("->").count() > 1
                && !divert.ends_with("->")
                && text.contains(|it| !"- \t".contains(it)) =>
        {
            vec![running_on(&rewrite_text(text)), rewrite_divert(divert)]
        }
        _ => vec![rewrite_text(&line)],
    }
}

/// A choice's marks, label and conditions, and the rest.
fn split_choice(line: &str) -> Option<(&str, &str)> {
    let marked = line.trim_start_matches(['-', ' ', '\t']).strip_prefix(['*', '+'])?;
    let mut rest = marked.trim_start_matches(['*', '+', ' ', '\t']);
    rest = rest.strip_prefix('(').and_then(|it| it.split_once(')')).map_or(rest, |it| it.1.trim_start());
    while let Some((_, after)) = rest.strip_prefix('{').and_then(|it| it.split_once('}')) {
        rest = after.trim_start();
    }
    Some((line[..line.len() - rest.len()].trim_end(), rest))
}

/// Every choice with words becomes `both[offered]printed`, with its divert on the next line.
fn rewrite_choice(start: &str, text: &str) -> Vec<String> {
    let (words, divert) =
        split_before(text.strip_prefix("\\").filter(|it| it.starts_with([' ', '\t'])).unwrap_or(text), "->");
    let (both, bracketed) = split_before(words.trim(), "[");
    let (offered, printed) = match bracketed.strip_prefix('[').map(|it| it.split_once(']')) {
        Some(Some(parts)) => parts,
        None if !both.is_empty() => ("", if both.ends_with("<>") { "<>" } else { "" }),
        _ => return vec![format!("{start} {}", rewrite_divert(text))],
    };
    let [both, offered, printed] =
        [both.trim_end_matches("<>"), offered, printed].map(|it| keep_edges(&rewrite_text(it)));
    let choice = match both.is_empty() && printed.is_empty() {
        true => format!("{start} [{offered}]"),
        false if divert.is_empty() => {
            format!("{start} {NOTHING}{both}[{NOTHING}{offered}]{NOTHING}{printed}")
        }
        false => format!("{start} {NOTHING}{both}[{NOTHING}{offered}]{NOTHING}{}", running_on(&printed)),
    };
    [choice].into_iter().chain((divert.len() > 2).then(|| rewrite_divert(divert))).collect()
}

/// Text that runs on into whatever comes next.
fn running_on(text: &str) -> String {
    let (words, tags) = split_before(text, "#");
    format!("{}{SPACE}{RUN_ON}{tags}", words.trim_end())
}

/// It ends a tunnel at another place only if that has brackets.
fn rewrite_divert(divert: &str) -> String {
    match divert.strip_prefix("->->").map(str::trim) {
        Some(target) if !target.is_empty() && !target.contains(['(', '>']) => format!("->-> {target}()"),
        _ => divert.into(),
    }
}

fn rewrite_text(text: &str) -> String {
    let (text, tags) = split_before(text, "#");
    let ((mut rest, divert), mut result) = (split_before(text, "->"), String::new());
    while let Some((before, opened)) = rest.split_once('{')
        && let (inner, closed) = split_before(opened, "}")
        && let Some(after) = closed.strip_prefix('}')
    {
        result += &format!("{before}{{{}}}", rewrite_alternatives(inner));
        rest = after;
    }
    let is_tight =
        !divert.is_empty() && rest.ends_with(|it: char| !it.is_whitespace() && !">-):".contains(it));
    format!("{result}{rest}{}{}{tags}", if is_tight { " " } else { "" }, rewrite_divert(divert))
}

/// What is between a pair of braces: a condition with its branches, a sequence or an expression.
fn rewrite_alternatives(inner: &str) -> String {
    let (head, tail) = split_before(inner, ":");
    let (start, mut rest) = match (tail.strip_prefix(':'), inner.trim_start()) {
        (Some(branches), _) => {
            let mark = SEQUENCES.iter().find(|it| it.0 == head.trim()).map(|it| it.1);
            (mark.unwrap_or(&inner[..=head.len()]), branches)
        }
        (None, _) if split_before(inner, "|").1.is_empty() => return inner.into(),
        (None, marked) if marked.starts_with(['&', '!', '~']) => marked.split_at(1),
        (None, marked) => ("", marked),
    };
    let mut result = start.to_owned();
    loop {
        let (branch, others) = split_before(rest, "|");
        result += &keep_edges(&rewrite_text(branch));
        let Some(others) = others.strip_prefix('|') else { return result };
        (result, rest) = (result + "|", others);
    }
}

fn keep_edges(text: &str) -> String {
    let (words, rest) = [split_before(text, "#"), split_before(text, "->")]
        .into_iter()
        .min_by_key(|it| it.0.len())
        .unwrap_or_default();
    let edge = |is_space: bool| if is_space { SPACE } else { "" };
    let ends_in_space = words.ends_with([' ', '\t']) && !words.trim().is_empty();
    format!("{}{}{}{rest}", edge(words.starts_with([' ', '\t'])), words.trim(), edge(ends_in_space))
}

/// Splits before the first `mark` that is outside braces and the brackets of calls, or else at the end.
fn split_before<'a>(text: &'a str, mark: &str) -> (&'a str, &'a str) {
    let (mut braces, mut calls) = (0_usize, 0_usize);
    for (at, letter) in text.char_indices() {
        if braces == 0 && (calls == 0 || mark == "}") && text[at..].starts_with(mark) {
            return text.split_at(at);
        }
        match letter {
            '{' => braces += 1,
            '}' => braces = braces.saturating_sub(1),
            '(' if calls > 0 || text[..at].ends_with(char::is_alphanumeric) => calls += 1,
            ')' => calls = calls.saturating_sub(1),
            _ => {}
        }
    }
    (text, "")
}
