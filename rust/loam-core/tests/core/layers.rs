//! The structure that `docs/architecture.md` describes, checked against the source of both crates.

use std::collections::BTreeSet;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use walkdir::WalkDir;

/// Each list gives the modules of one folder in order. A module may use only those before it.
const LAYERS: [(&str, &str); 4] = [
    (
        "loam-core",
        "base geometry animation clock stats sky terrain structures collision movement navigation dynamics gameplay sim save net",
    ),
    ("loam-core/gameplay", "ecs inventory dialogue combat sheet props ai zones character crowd routine"),
    ("loam-godot", "support nodes persistence net app"),
    (
        "loam-godot/nodes",
        "quality clock stats sky collision terrain structures navigation movement dynamics combat crowd ai routine dialogue inventory sheet props ecs",
    ),
];

/// A module's path, from its crate's name down.
type Module = Vec<String>;

struct Source {
    module: Module,
    tokens: TokenStream,
}

impl Source {
    fn new(module: &str, text: &str) -> Self {
        Self { module: module.split('/').map(str::to_owned).collect(), tokens: text.parse().unwrap() }
    }

    /// Every path that it names from `crate` or `super`, in `use` lists and macros too.
    fn imports(&self) -> Vec<Module> {
        let mut found = Vec::new();
        self.scan(self.tokens.clone(), None, &mut found);
        found
    }

    /// `prefix` is the path before a `use` list, when the tokens are one.
    fn scan(&self, tokens: TokenStream, prefix: Option<&Module>, found: &mut Vec<Module>) {
        let (mut path, mut is_continued) = (prefix.cloned(), prefix.is_some());
        for token in tokens {
            match &token {
                TokenTree::Punct(it) if it.as_char() == ':' => {}
                TokenTree::Ident(it) if it == "crate" => path = Some(self.module[..1].to_vec()),
                TokenTree::Ident(it) if it == "super" => {
                    _ = path.get_or_insert_with(|| self.module.clone()).pop()
                }
                TokenTree::Ident(it) if is_continued => {
                    path.iter_mut().for_each(|path| path.push(it.to_string()))
                }
                TokenTree::Group(it) if is_continued => self.scan(it.stream(), path.take().as_ref(), found),
                TokenTree::Group(it) => self.scan(it.stream(), None, found),
                _ => found.extend(std::mem::replace(&mut path, prefix.cloned())),
            }
            is_continued = matches!(token, TokenTree::Punct(_));
        }
        found.extend(path);
    }

    fn count(&self, word: &str) -> usize {
        fn count(tokens: TokenStream, word: &str) -> usize {
            let count_one = |token| match token {
                TokenTree::Group(group) => count(group.stream(), word),
                other => usize::from(other.to_string() == word),
            };
            tokens.into_iter().map(count_one).sum()
        }
        count(self.tokens.clone(), word)
    }

    /// The layers that it uses and may not.
    fn violations(&self) -> BTreeSet<String> {
        let mut found = BTreeSet::new();
        for (folder, order) in LAYERS {
            let folder: Vec<_> = folder.split('/').map(str::to_owned).collect();
            let child = |module: &Module| module.strip_prefix(&folder[..])?.first().cloned();
            let rank = |name: &str| order.split(' ').position(|it| it == name);
            let Some(own) = child(&self.module) else { continue };
            let own = rank(&own).unwrap_or_else(|| panic!("add {own} to LAYERS and to docs/architecture.md"));
            let later =
                self.imports().into_iter().filter_map(|it| child(&it)).filter(|it| rank(it) > Some(own));
            found.extend(later.map(|it| format!("{} uses {it}", self.module.join("/"))));
        }
        found
    }
}

fn sources() -> Vec<Source> {
    let mut sources = Vec::new();
    for name in ["loam-core", "loam-godot", "loam-server"] {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(name).join("src");
        for file in WalkDir::new(&root).into_iter().map(Result::unwrap).filter(|it| it.file_type().is_file())
        {
            let path = file.path().strip_prefix(&root).unwrap().with_extension("");
            let steps = path.iter().map(|it| it.to_str().unwrap()).filter(|it| !["mod", "lib"].contains(it));
            let module: Vec<_> = std::iter::once(name).chain(steps).collect();
            sources.push(Source::new(&module.join("/"), &std::fs::read_to_string(file.path()).unwrap()));
        }
    }
    sources
}

fn modules_with(word: &str) -> BTreeSet<String> {
    sources().iter().filter(|it| it.count(word) > 0).map(|it| it.module.join("/")).collect()
}

#[test]
fn no_module_uses_a_later_layer() {
    assert_eq!(sources().iter().flat_map(Source::violations).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_later_layer_is_noticed_however_it_is_named() {
    let count = |text| Source::new("loam-godot/nodes/clock/alarm", text).violations().len();
    assert_eq!(
        count("use crate::support::{ai, runtime}; use super::ai; pub(crate) fn app() {} // crate::app"),
        0
    );
    for text in [
        "use crate::app::driver;",
        "use crate::{support::runtime, net};",
        "use crate::nodes::{quality, ai::{self, LoamBrain3D}};",
        "use super::super::terrain;",
        "fn tick() { report!(crate::persistence::age()); }",
    ] {
        assert_eq!(count(text), 1, "{text}");
    }
}

#[test]
fn unsafe_code_is_in_one_module_and_the_entry_point() {
    assert_eq!(
        modules_with("unsafe"),
        ["loam-godot", "loam-godot/support/ptrcall"].map(str::to_owned).into()
    );
}

#[test]
fn only_the_runtime_has_thread_local_state() {
    assert_eq!(modules_with("thread_local"), ["loam-godot/support/runtime".to_owned()].into());
}
