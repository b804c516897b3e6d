//! Conversations, and the game's one set of flags.

mod functions;
mod story;
mod talker;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use godot::classes::ResourceUid;
use godot::global::Error;
use godot::prelude::*;
use loam_core::gameplay::dialogue::ink::{
    InkLine, InkOption, InkScript, Player, is_compiled_ink, is_ink_source, tag_value,
};
use loam_core::gameplay::dialogue::{Choice, Flags, LAST_RESORTS, Line, MAX_DIALOGUE_BYTES, Script};
use loam_core::net::game::Component;
use loam_core::sim::Part;

use self::functions::BoundFunctions;
use self::story::Story;
use crate::support::convert::{alive, from_strings};
use crate::support::report::{ErrorLatch, name_of, warnings};
use crate::support::state::Stateful;
use crate::support::{Operation, read_file, runtime, sharing};

fn with_flags<R>(work: impl FnOnce(&mut Flags) -> R) -> R {
    runtime::simulation(|sim| work(&mut sim.flags))
}

#[derive(Clone)]
enum Source {
    Json(Rc<Script>),
    Ink(Rc<Story>),
}

/// A branching NPC conversation, loaded from an ink story or a JSON file. Show it with a `LoamDialogueBubble3D` or a
/// `LoamDialogueBox`.
///
/// Before a conversation starts, the node offers its opening line, and choosing an option there starts it. All text is
/// returned translated. Flags are global to the game, and are included in every save.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct LoamDialogue {
    /// The dialogue: `.ink` source, compiled ink JSON or Loam's JSON. An invalid file logs an error, and the previous dialogue
    /// stays in use.
    #[export(file = "*.ink,*.json")]
    #[var(set)]
    file: GString,

    /// The knot of an ink story, or the id of a JSON line, at which conversations open. If empty, it is the top of the file.
    #[export]
    opening_line: GString,
    source: Option<Source>,
    functions: Rc<BoundFunctions>,
    opening_errors: ErrorLatch,
    fault: Option<String>,
    /// While a conversation of a JSON dialogue is under way.
    line: Option<usize>,
    /// Whether `started` has come since `ended` last did.
    has_started: bool,
    /// Counts its moves, to tell whether a handler has made one.
    moves: u64,
    talker: Option<InstanceId>,
    base: Base<Node>,
}

#[godot_api]
impl INode for LoamDialogue {
    fn get_configuration_warnings(&self) -> PackedStringArray {
        warnings([
            (self.file.is_empty(), "No dialogue is loaded. Set File to an ink story or a JSON dialogue."),
            (self.fault.is_some(), self.fault.as_deref().unwrap_or_default()),
        ])
    }
}

#[godot_api]
impl LoamDialogue {
    /// Emitted when a conversation starts.
    #[signal]
    fn started();
    /// Emitted when the conversation reaches a line.
    #[signal]
    fn line_changed();
    /// Emitted when an option with an `"event"` is chosen. The option's flags are already set, and flags that a handler
    /// sets affect the next line. In ink, the tag `# event: name` emits it, on a choice or a line.
    #[signal]
    fn event(name: GString);
    /// Emitted when the conversation ends.
    #[signal]
    fn ended();

    /// Returns a flag's value. True is 1, and a flag that was never set is 0.
    #[func]
    fn get_flag(name: String) -> i64 {
        with_flags(|flags| flags.get(&name).copied().unwrap_or(0))
    }

    /// Sets a flag to a `bool` or an `int`.
    #[func]
    fn set_flag(name: String, value: Variant) {
        match value.try_to::<i64>().or_else(|_| value.try_to::<bool>().map(i64::from)) {
            Ok(number) => _ = with_flags(|flags| flags.insert(name, number)),
            Err(_) => godot_error!("LoamDialogue.set_flag: '{name}' takes a bool or an int, not {value:?}."),
        }
    }

    /// Loads a dialogue file, ends any conversation, and sets `file`. On failure it logs every error and changes
    /// nothing.
    #[func(gd_self)]
    fn load_file(this: Gd<Self>, path: GString) -> Error {
        let loaded = read(&path, &this.bind().functions);
        match loaded {
            Ok(script) => Self::replace(this, path, Some(script)),
            Err((error, fault)) => {
                godot_error!("LoamDialogue: {fault}");
                return error;
            }
        }
        Error::OK
    }

    /// Starts a conversation, or jumps within one, at the line with this id, or at this knot. The default is the opening line.
    #[func(gd_self)]
    pub fn start(this: Gd<Self>, #[opt(default = "")] line: GString) {
        if sharing::ask(this.instance_id(), "@start", vslice![line]) {
            return;
        }
        Self::note_talker(&this, sharing::with(|it| it.requester));
        let line = if line.is_empty() { this.bind().opening_line.clone() } else { line }.to_string();
        let (story, index) =
            (this.bind().story(), this.bind().script().and_then(|script| find(script, &line)));
        match (story, index) {
            (Some(story), _) => _ = Self::start_story(&this, &story, &line),
            (_, Some(_)) => Self::go(this, index),
            _ => godot_error!("LoamDialogue {}: there is no line '{line}' in its file.", name_of(&this)),
        }
    }

    /// Chooses the option at `index` in `get_options()`, counting from 0.
    #[func(gd_self)]
    fn choose(mut this: Gd<Self>, index: i64) {
        let (name, options) = (name_of(&this), Self::shown(&this).options);
        let count = options.len();
        let Some(index) = usize::try_from(index).ok().filter(|&it| it < count && this.is_instance_valid())
        else {
            return godot_error!(
                "LoamDialogue {name}: the current line has {count} options, so the index {index} is out of range."
            );
        };
        if sharing::ask(this.instance_id(), "@choose", vslice![index as i64, options[index].text.as_str()]) {
            return;
        }
        Self::note_talker(&this, sharing::requester().map(|it| it.instance_id()));
        let (story, choices) = (this.bind().story(), this.bind().choices());
        let Some(choice) = choices.get(index) else {
            story.map(|story| Self::choose_in_story(&this, &story, index, &options[index]));
            return;
        };
        let _operation = Operation::begin();
        with_flags(|flags| choice.apply(flags));
        // It has moved on already, so that a save which a handler makes does not offer this option again.
        let next = this.bind().arrive(choice.goto);
        this.bind_mut().line = next;
        let moves = this.bind_mut().count_move();
        if !std::mem::replace(&mut this.bind_mut().has_started, true) {
            this.emit_signal("started", &[]);
        }
        if let Some(event) = choice.event.as_ref().filter(|_| this.is_instance_valid()) {
            sharing::relay(this.instance_id(), "event", vslice![event.as_str()]);
            this.emit_signal("event", vslice![event.as_str()]);
        }
        if Self::is_still(&this, moves) {
            Self::go(this, choice.goto);
        }
    }

    /// Ends the current conversation, if there is one.
    #[func(gd_self)]
    pub fn stop(this: Gd<Self>) {
        if sharing::ask(this.instance_id(), "@stop", &[]) {
            return;
        }
        let story = this.bind().story();
        if story.is_none_or(|it| it.edit(Player::stop).is_some()) {
            Self::go(this, None);
        }
    }

    /// Returns true if a conversation has started and not ended.
    #[func]
    fn is_under_way(&self) -> bool {
        self.has_started
    }

    /// Returns the id of the current line, or of the opening line if no conversation has started. In ink it is the knot.
    #[func(gd_self)]
    fn get_line_id(this: Gd<Self>) -> GString {
        GString::from(&Self::shown(&this).id)
    }

    /// Returns the speaker of the current line. It may be empty.
    #[func(gd_self)]
    fn get_speaker(this: Gd<Self>) -> GString {
        Self::translate(&this, &Self::shown(&this).speaker)
    }

    /// Returns the name of the current line's portrait: its ink tag `portrait`, or else its untranslated speaker.
    #[func(gd_self)]
    fn get_portrait(this: Gd<Self>) -> GString {
        let line = Self::shown(&this);
        line.tags.iter().rev().find_map(|it| tag_value(it, "portrait")).unwrap_or(&line.speaker).into()
    }

    /// Returns the text of the current line.
    #[func(gd_self)]
    fn get_text(this: Gd<Self>) -> GString {
        Self::translate(&this, &Self::shown(&this).text)
    }

    /// Returns the options whose conditions are true. If there are none, it returns "Continue" or "Goodbye".
    #[func(gd_self)]
    fn get_options(this: Gd<Self>) -> PackedStringArray {
        Self::shown(&this).options.iter().map(|it| Self::translate(&this, &it.text)).collect()
    }

    /// Returns the ink tags of the current line, without their `#`. With an `option` index, it returns that option's.
    #[func(gd_self)]
    fn get_tags(this: Gd<Self>, #[opt(default = -1)] option: i64) -> PackedStringArray {
        let line = Self::shown(&this);
        let tags = usize::try_from(option)
            .map_or(Some(&line.tags), |index| line.options.get(index).map(|it| &it.tags));
        tags.map(|it| from_strings(it)).unwrap_or_default()
    }

    /// Internal: returns a dialogue file's text for translation templates. Other JSON files have none.
    #[func]
    fn _messages_in(path: GString) -> PackedStringArray {
        match parse(&path) {
            Ok(Parsed::Json(script)) => script.messages().map(GString::from).collect(),
            Ok(Parsed::Ink(script)) => script.messages().chain(LAST_RESORTS).map(GString::from).collect(),
            Err(_) => PackedStringArray::new(),
        }
    }

    #[func]
    fn set_file(&mut self, path: GString) {
        let (mut this, functions, _released) = (self.to_gd(), self.functions.clone(), self.base_mut());
        match (!path.is_empty()).then(|| read(&path, &functions)).transpose() {
            Ok(script) => Self::replace(this, path, script),
            Err((_, fault)) => {
                godot_error!("LoamDialogue: {fault}");
                this.bind_mut().fault = Some(fault);
                this.bind_mut().file = path;
                this.update_configuration_warnings();
            }
        }
    }
}

enum Parsed {
    Json(Script),
    Ink(InkScript),
}

fn parse(path: &GString) -> Result<Parsed, (Error, String)> {
    parse_noting(path, &|_, _| {})
}

/// `note` is given each file that is read.
fn parse_noting(path: &GString, note: &dyn Fn(&GString, &[u8])) -> Result<Parsed, (Error, String)> {
    let read = |path: &GString| {
        read_file(path, "dialogue", MAX_DIALOGUE_BYTES).inspect(|it| note(path, it.as_slice()))
    };
    let (bytes, file) = (read(path)?, ResourceUid::ensure_path(path).to_string());
    let parsed = if is_ink_source(&file) || is_compiled_ink(bytes.as_slice()) {
        let include = |path: &str| read(&path.into()).map(|it| it.to_vec()).map_err(|(_, fault)| fault);
        InkScript::read(&file, bytes.as_slice(), &include).map(Parsed::Ink).map_err(|error| error.to_string())
    } else {
        Script::read(bytes.as_slice()).map(Parsed::Json).map_err(|error| format!("{path}: {error}"))
    };
    parsed.map_err(|fault| (Error::ERR_PARSE_ERROR, fault))
}

fn read(path: &GString, functions: &Rc<BoundFunctions>) -> Result<Source, (Error, String)> {
    match parse(path)? {
        Parsed::Json(script) => Ok(Source::Json(script.into())),
        Parsed::Ink(script) => {
            Player::new(script.into(), runtime::simulation(|sim| sim.draw_seed()), functions.clone())
                .inspect(|player| with_flags(|flags| player.declare_flags(flags)))
                .map(|player| Source::Ink(Story::new(player)))
                .map_err(|error| (Error::ERR_PARSE_ERROR, error.to_string()))
        }
    }
}

fn find(script: &Script, id: &str) -> Option<usize> {
    if id.is_empty() { Some(0) } else { script.find(id) }
}

impl LoamDialogue {
    /// For a world file: its file's path, and the text of that and of all that it includes. Also gives the functions that it calls.
    pub fn describe(&self, files: &mut BTreeMap<String, String>) -> Result<(Component, Vec<String>), String> {
        let (file, texts) = (ResourceUid::ensure_path(&self.file).to_string(), RefCell::new(Vec::new()));
        let note = |path: &GString, bytes: &[u8]| {
            texts
                .borrow_mut()
                .push((ResourceUid::ensure_path(path).to_string(), String::from_utf8_lossy(bytes).into()))
        };
        let functions = match parse_noting(&self.file, &note).map_err(|it| it.1)? {
            Parsed::Ink(script) => script.functions().map(String::from).collect(),
            Parsed::Json(_) => Vec::new(),
        };
        files.extend(texts.into_inner());
        Ok((Component::Dialogue { file, opening_line: self.opening_line.to_string() }, functions))
    }

    fn script(&self) -> Option<&Script> {
        if let Some(Source::Json(script)) = &self.source { Some(script) } else { None }
    }

    fn line(&self) -> Option<&Line> {
        let opening = || self.arrive(find(self.script()?, &self.opening_line.to_string()));
        Some(self.script()?.line(self.line.or_else(opening)?))
    }

    /// The current line of either format. It is empty if there is none.
    fn shown(this: &Gd<Self>) -> InkLine {
        let story = this.bind().story();
        let of_json = || {
            let own = this.bind();
            let options =
                own.choices().into_iter().map(|it| InkOption { text: it.text, tags: Vec::new() }).collect();
            let Line { id, speaker, text, .. } = own.line()?.clone();
            Some(InkLine { id, speaker, text, tags: Vec::new(), options })
        };
        story.map_or_else(of_json, |story| Self::ink_line(this, &story)).unwrap_or_default()
    }

    fn count_move(&mut self) -> u64 {
        self.moves += 1;
        self.moves
    }

    fn choices(&self) -> Vec<Choice> {
        let line = self.line();
        with_flags(|flags| line.iter().flat_map(|line| line.choices(flags)).cloned().collect())
    }

    fn translate(this: &Gd<Self>, text: &str) -> GString {
        alive(this).map(|it| it.atr(text)).unwrap_or_default()
    }

    fn is_still(this: &Gd<Self>, moves: u64) -> bool {
        this.is_instance_valid() && this.bind().moves == moves
    }

    fn replace(mut this: Gd<Self>, path: GString, source: Option<Source>) {
        let mut node = this.bind_mut();
        (node.file, node.source, node.fault) = (path, source, None);
        node.line = None;
        drop(node);
        this.update_configuration_warnings();
        Self::put(this, None);
    }

    fn arrive(&self, index: Option<usize>) -> Option<usize> {
        with_flags(|flags| Some(self.script()?.arrive(index?, flags)))
    }

    fn go(this: Gd<Self>, index: Option<usize>) {
        let line = this.bind().arrive(index);
        Self::put(this, line);
    }

    fn put(mut this: Gd<Self>, line: Option<usize>) {
        this.bind_mut().line = line;
        Self::announce(this, line.is_some());
    }

    fn announce(mut this: Gd<Self>, has_line: bool) {
        let (_operation, moves) = (Operation::begin(), this.bind_mut().count_move());
        if std::mem::replace(&mut this.bind_mut().has_started, has_line) != has_line {
            this.emit_signal(if has_line { "started" } else { "ended" }, &[]);
        }
        if has_line && Self::is_still(&this, moves) {
            this.emit_signal("line_changed", &[]);
        }
    }
}

impl Stateful for LoamDialogue {
    fn save(this: &Gd<Self>) -> Result<Option<Part>, String> {
        let this = this.bind();
        Ok(Some(Part::Dialogue {
            line: this.line.and(this.line()).map(|line| line.id.clone()),
            story: this.story().and_then(|it| it.saved()).map(Box::new),
        }))
    }

    fn restore(this: Gd<Self>, part: &Part, _: bool) -> Option<()> {
        let Part::Dialogue { line: id, story: saved } = part else { return None };
        let story = this.bind().story();
        if let Some(Err(loss)) = story.as_ref().and_then(|it| it.edit(|it| it.restore(saved.as_deref()))) {
            godot_warn!("LoamDialogue {}: {loss}.", name_of(&this));
        }
        story.as_ref().and_then(|it| it.with(|player| with_flags(|flags| player.declare_flags(flags))));
        if story.as_ref().is_some_and(|it| it.with(|it| it.line().is_some()) == Some(true)) {
            Self::announce(this, true);
            return Some(());
        }
        // The dialogue was JSON when the game was saved.
        if let Some((story, knot)) = story.zip(id.as_ref())
            && story.with(|it| it.has_knot(knot))?
        {
            Self::start_story(&this, &story, knot);
            return Some(());
        }
        let line = this.bind().script().zip(id.as_ref()).and_then(|(script, id)| script.find(id));
        if let Some(id) = id.as_ref().filter(|_| line.is_none()) {
            godot_warn!(
                "LoamDialogue {}: the save is at the line '{id}', which the dialogue file no longer has.",
                name_of(&this)
            );
        }
        Self::put(this, line);
        Some(())
    }
}
