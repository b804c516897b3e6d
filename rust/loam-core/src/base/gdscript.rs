//! Finds the declarations in GDScript source that a native class of the same name would make into parse errors.

/// Whether `source` has a class, an enum or a member called `name`. Local variables, comments and strings do not count.
pub fn declares(source: &str, name: &str) -> bool {
    if !source.contains(name) {
        return false;
    }
    // The indentation of each block that is open, and whether it is an inner class's.
    let mut blocks: Vec<(usize, bool)> = Vec::new();
    for line in code_of(source).lines().filter(|line| !line.trim().is_empty()) {
        let indentation = line.len() - line.trim_start().len();
        blocks.retain(|&(outer, _)| outer < indentation);
        let words: Vec<_> =
            line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
        let is_declaration = |pair: &[&str]| {
            pair[1] == name && matches!(pair[0], "class_name" | "class" | "enum" | "const" | "var" | "signal")
        };
        if blocks.iter().all(|&(_, is_class)| is_class) && words.windows(2).any(is_declaration) {
            return true;
        }
        blocks.push((indentation, words.contains(&"class")));
    }
    false
}

/// The source without its comments and strings.
fn code_of(source: &str) -> String {
    let (mut code, mut rest) = (String::new(), source.trim_start_matches('\u{feff}'));
    while let Some(start) = rest.find(['#', '"', '\'']) {
        code.push_str(&rest[..start]);
        rest = &rest[start..];
        rest = match ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote)) {
            Some(quote) => after_string(&rest[quote.len()..], quote),
            None => rest.find('\n').map_or("", |end| &rest[end..]),
        };
    }
    code + rest
}

fn after_string<'a>(text: &'a str, quote: &str) -> &'a str {
    let mut characters = text.chars();
    loop {
        if let Some(rest) = characters.as_str().strip_prefix(quote) {
            return rest;
        }
        match characters.next() {
            Some('\\') => _ = characters.next(),
            Some(_) => {}
            None => return "",
        }
    }
}
