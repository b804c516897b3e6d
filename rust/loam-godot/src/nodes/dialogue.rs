//! Conversations, and the game's one set of flags.

use std::rc::Rc;

use godot::global::Error;
use godot::prelude::*;
use loam_core::gameplay::dialogue::{Choice, Flags, Line, MAX_DIALOGUE_BYTES, Script};
use loam_core::sim::Part;

use crate::support::report::{name_of, warnings};
use crate::support::state::Stateful;
use crate::support::{Operation, read_file, runtime};

fn with_flags<R>(work: impl FnOnce(&mut Flags) -> R) -> R {
    runtime::simulation(|sim| work(&mut sim.flags))
}

/// A branching NPC conversation, loaded from a JSON file. Show it with a `LoamDialogueBubble3D`.
///
/// Before a conversation starts, the node offers its opening line, and choosing an option there starts it. All text is
/// returned translated. Flags are global to the game, and are included in every save.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct LoamDialogue {
    /// The JSON dialogue file. An invalid file logs an error, and the previous dialogue stays in use.
    #[export(file = "*.json")]
    #[var(set)]
    file: GString,

    script: Option<Rc<Script>>,
    fault: Option<String>,
    /// While a conversation is under way.
    line: Option<usize>,
    /// Whether `started` has come since `ended` last did.
    has_started: bool,
    /// Counts its moves, to tell whether a handler has made one.
    moves: u64,
    base: Base<Node>,
}

#[godot_api]
impl INode for LoamDialogue {
    fn get_configuration_warnings(&self) -> PackedStringArray {
        warnings([
            (self.file.is_empty(), "No dialogue is loaded. Set File to a JSON dialogue."),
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
    /// sets affect the next line.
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

    /// Loads a JSON dialogue, ends any conversation, and sets `file`. On failure it logs every error and changes
    /// nothing.
    #[func(gd_self)]
    fn load_file(this: Gd<Self>, path: GString) -> Error {
        match read(&path) {
            Ok(script) => Self::replace(this, path, Some(script)),
            Err((error, fault)) => {
                godot_error!("LoamDialogue: {fault}");
                return error;
            }
        }
        Error::OK
    }

    /// Starts a conversation, or jumps within one, at the line with this id. The default is the opening line.
    #[func(gd_self)]
    fn start(this: Gd<Self>, #[opt(default = "")] line: GString) {
        let find =
            |script: &Rc<Script>| if line.is_empty() { Some(0) } else { script.find(&line.to_string()) };
        let index = this.bind().script.as_ref().and_then(find);
        match index {
            Some(_) => Self::go(this, index),
            None => godot_error!("LoamDialogue {}: there is no line '{line}' in its file.", name_of(&this)),
        }
    }

    /// Chooses the option at `index` in `get_options()`, counting from 0.
    #[func(gd_self)]
    fn choose(mut this: Gd<Self>, index: i64) {
        let choices = this.bind().choices();
        let Some(choice) = usize::try_from(index).ok().and_then(|index| choices.get(index)) else {
            return godot_error!(
                "LoamDialogue {}: the current line has {} options, so the index {index} is out of range.",
                name_of(&this),
                choices.len()
            );
        };
        let _operation = Operation::begin();
        with_flags(|flags| choice.apply(flags));
        // It has moved on already, so that a save which a handler makes does not offer this option again.
        let (next, moves) = (this.bind().arrive(choice.goto), this.bind().moves + 1);
        this.bind_mut().line = next;
        this.bind_mut().moves = moves;
        if !std::mem::replace(&mut this.bind_mut().has_started, true) {
            this.emit_signal("started", &[]);
        }
        if let Some(event) = choice.event.as_ref().filter(|_| this.is_instance_valid()) {
            this.emit_signal("event", vslice![event.as_str()]);
        }
        if Self::is_still(&this, moves) {
            Self::go(this, choice.goto);
        }
    }

    /// Ends the current conversation, if there is one.
    #[func(gd_self)]
    fn stop(this: Gd<Self>) {
        Self::go(this, None);
    }

    /// Returns true if a conversation has started and not ended.
    #[func]
    fn is_under_way(&self) -> bool {
        self.has_started
    }

    /// Returns the id of the current line, or of the opening line if no conversation has started.
    #[func]
    fn get_line_id(&self) -> GString {
        self.line().map(|line| GString::from(&line.id)).unwrap_or_default()
    }

    /// Returns the speaker of the current line. It may be empty.
    #[func]
    fn get_speaker(&self) -> GString {
        self.line().map(|line| self.translate(&line.speaker)).unwrap_or_default()
    }

    /// Returns the text of the current line.
    #[func]
    fn get_text(&self) -> GString {
        self.line().map(|line| self.translate(&line.text)).unwrap_or_default()
    }

    /// Returns the options whose conditions are true. If there are none, it returns "Continue" or "Goodbye".
    #[func]
    fn get_options(&self) -> PackedStringArray {
        self.choices().iter().map(|choice| self.translate(&choice.text)).collect()
    }

    /// Internal: returns a dialogue file's text for translation templates. Other JSON files have none.
    #[func]
    fn _messages_in(path: GString) -> PackedStringArray {
        read(&path).map(|script| script.messages().map(GString::from).collect()).unwrap_or_default()
    }

    #[func]
    fn set_file(&mut self, path: GString) {
        let (mut this, _released) = (self.to_gd(), self.base_mut());
        match (!path.is_empty()).then(|| read(&path)).transpose() {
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

fn read(path: &GString) -> Result<Script, (Error, String)> {
    let bytes = read_file(path, "dialogue", MAX_DIALOGUE_BYTES)?;
    Script::read(bytes.as_slice()).map_err(|error| (Error::ERR_PARSE_ERROR, format!("{path}: {error}")))
}

impl LoamDialogue {
    fn current(&self) -> Option<usize> {
        let script = self.script.as_ref()?;
        Some(self.line.unwrap_or_else(|| with_flags(|flags| script.arrive(0, flags))))
    }

    fn line(&self) -> Option<&Line> {
        Some(self.script.as_ref()?.line(self.current()?))
    }

    fn choices(&self) -> Vec<Choice> {
        let line = self.line();
        with_flags(|flags| line.iter().flat_map(|line| line.choices(flags)).cloned().collect())
    }

    fn translate(&self, text: &str) -> GString {
        self.base().atr(text)
    }

    fn is_still(this: &Gd<Self>, moves: u64) -> bool {
        this.is_instance_valid() && this.bind().moves == moves
    }

    fn replace(mut this: Gd<Self>, path: GString, script: Option<Script>) {
        let mut node = this.bind_mut();
        (node.file, node.script, node.fault) = (path, script.map(Rc::new), None);
        node.line = None;
        drop(node);
        this.update_configuration_warnings();
        Self::put(this, None);
    }

    fn arrive(&self, index: Option<usize>) -> Option<usize> {
        with_flags(|flags| Some(self.script.as_ref()?.arrive(index?, flags)))
    }

    fn go(this: Gd<Self>, index: Option<usize>) {
        let line = this.bind().arrive(index);
        Self::put(this, line);
    }

    fn put(mut this: Gd<Self>, line: Option<usize>) {
        let _operation = Operation::begin();
        let moves = this.bind().moves + 1;
        this.bind_mut().line = line;
        this.bind_mut().moves = moves;
        if std::mem::replace(&mut this.bind_mut().has_started, line.is_some()) != line.is_some() {
            this.emit_signal(if line.is_some() { "started" } else { "ended" }, &[]);
        }
        if line.is_some() && Self::is_still(&this, moves) {
            this.emit_signal("line_changed", &[]);
        }
    }
}

impl Stateful for LoamDialogue {
    fn save(this: &Gd<Self>) -> Result<Option<Part>, String> {
        let this = this.bind();
        Ok(Some(Part::Dialogue { line: this.line.and(this.line()).map(|line| line.id.clone()) }))
    }

    fn restore(this: Gd<Self>, part: &Part, _: bool) -> Option<()> {
        let Part::Dialogue { line: id } = part else { return None };
        let line = this.bind().script.as_ref().zip(id.as_ref()).and_then(|(script, id)| script.find(id));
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
