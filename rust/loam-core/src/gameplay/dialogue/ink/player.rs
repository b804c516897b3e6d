//! Plays one story as conversations: a line at a time, each with the options that follow it.
//!
//! The story runs one instruction at a time. So it can stop for an action of the host's, and be stopped in an endless loop.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::time::Duration;

use bladeink::story::Story;
use bladeink::story::error::{ErrorHandler, ErrorType, StoryError};
use bladeink::story::external_functions::ExternalFunctionError;
use bladeink::value_type::ValueType;
use serde::{Deserialize, Serialize};

use super::outline::Usage;
use super::{InkError, InkScript, InkValue, division, is_ink_source, tag_value};
use crate::base::spelling::suggestion;
use crate::gameplay::dialogue::{Flags, GO_ON, LEAVE};

/// The most instructions from one line to the next.
const MAX_STEPS: u32 = 250_000;
/// The id of a line that is in no knot.
const TOP: &str = "start";

/// The host's functions, which are all that a story can call.
pub trait Functions {
    fn has(&self, name: &str) -> bool;

    /// For a function whose result the story uses. It is called in the middle of a line, while the player is borrowed.
    fn ask(&self, name: &str, arguments: &[InkValue]) -> Result<Option<InkValue>, String>;
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct InkLine {
    /// Its knot, or `knot.stitch`.
    pub id: String,
    pub speaker: String,
    pub text: String,
    pub tags: Vec<String>,
    /// Never none, so that nobody is trapped.
    pub options: Vec<InkOption>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct InkOption {
    pub text: String,
    pub tags: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    /// The host calls this function, with nothing borrowed, and then runs the story on.
    Action(String, Vec<InkValue>),
    /// It has reached a line, whose tags name these events.
    Line(Vec<String>),
    Ended,
}

/// What the story's callbacks leave for the player.
#[derive(Default)]
struct Inbox {
    action: Option<Progress>,
    error: Option<String>,
    is_preview: bool,
    /// Whether the story is only looking past a line, and calls nothing.
    is_peek: bool,
    has_asked: bool,
}

/// The way to the next line.
#[derive(Default)]
pub(super) struct Run {
    steps: u32,
    /// Those that the chosen option has already named.
    events: Vec<String>,
    /// Of the line, which waits for the calls that stand between it and its choices.
    text: String,
    tags: Vec<String>,
}

pub struct Player {
    pub(super) script: Rc<InkScript>,
    pub(super) story: Story,
    /// The story's state when it last came to rest. `None` until it has been played or set.
    pub(super) state: Option<String>,
    pub(super) fresh_state: String,
    /// While a conversation is under way.
    pub(super) line: Option<InkLine>,
    pub(super) run: Option<Run>,
    /// The opening that was last looked at, with the flags and the bound functions then, and its line.
    pub(super) preview: Option<(String, Vec<Option<i64>>, Option<InkLine>)>,
    functions: Rc<dyn Functions>,
    bound: BTreeSet<String>,
    inbox: Rc<RefCell<Inbox>>,
    /// Where the story last was.
    path: String,
}

impl Inbox {
    fn take_outcome(&mut self) -> Option<Result<Progress, String>> {
        self.error.take().map(Err).or(self.action.take().map(Ok))
    }
}

impl ErrorHandler for Inbox {
    /// A conversation whose choices have all been used simply ends.
    fn error(&mut self, message: &str, kind: ErrorType) {
        if kind == ErrorType::Error && !message.contains("ran out of content") {
            self.error = Some(message.into());
        }
    }
}

/// The library panics on some stories, such as one whose numbers overflow.
pub(super) fn guarded<T>(work: impl FnOnce() -> Result<T, StoryError>) -> Result<T, String> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(StoryError::InvalidStoryState(message) | StoryError::BadArgument(message))) => Err(message),
        Ok(Err(StoryError::ExternalFunctionFailed { error, .. })) => Err(error.to_string()),
        Ok(Err(error)) => Err(error.to_string()),
        Err(panic) => {
            let text =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(format!("the story cannot go on: {}", text.unwrap_or_default()))
        }
    }
}

/// A clock that moves by `step` seconds each time that the story reads it, which it does after every instruction.
fn counter(step: i64) -> impl Fn() -> Duration {
    let seconds = Cell::new(1_000_u64);
    move || Duration::from_secs(seconds.replace(seconds.get().saturating_add_signed(step)))
}

fn events_in(tags: &[String]) -> impl Iterator<Item = String> {
    tags.iter().filter_map(|it| tag_value(it, "event")).map(Into::into)
}

impl Player {
    /// `seed` decides the story's shuffles and random numbers.
    pub fn new(script: Rc<InkScript>, seed: u64, functions: Rc<dyn Functions>) -> Result<Self, InkError> {
        // The library adds small numbers to its seed, unchecked.
        let opened = guarded(|| {
            Story::new_with_seed(&script.json, (seed % 1_000_000) as i32)
                .and_then(|it| Ok((it.save_state()?, it)))
        });
        let advice = if is_ink_source(&script.path) {
            ". If Inky plays this story, use the JSON that Inky exports"
        } else {
            ""
        };
        let (fresh_state, mut story) = opened.map_err(|message| script.error_in("", message + advice))?;
        let is_flag =
            |name: &str| story.get_variable(name).is_some_and(|it| InkValue::of(&it).as_flag().is_some());
        if let Some(name) = script.outline.flags.iter().find(|it| !is_flag(it)) {
            return Err(script.error_in(
                "",
                format!("the tag 'flags' names '{name}', which is no VAR with a whole number, true or false"),
            ));
        }
        let inbox = Rc::new(RefCell::new(Inbox::default()));
        story.set_error_handler(inbox.clone());
        story.set_allow_external_function_fallbacks(true);
        story.set_time_source(counter(1));
        for operator in division::OPERATORS {
            let divide = |name: &str, operands: &[ValueType]| {
                division::apply(name, operands).map(Some).map_err(ExternalFunctionError::new)
            };
            guarded(|| story.bind_external_function(operator, divide, true))
                .map_err(|it| script.error_in("", it))?;
        }
        let (state, line, run, preview, bound, path) = Default::default();
        Ok(Self { script, story, state, fresh_state, line, run, preview, functions, bound, inbox, path })
    }

    /// `None` unless a conversation is under way.
    pub fn line(&self) -> Option<&InkLine> {
        self.line.as_ref()
    }

    /// Whether it is on its way to a line.
    pub fn is_running(&self) -> bool {
        self.run.is_some()
    }

    /// The line that a conversation would open with. It calls no action, and changes nothing.
    pub fn opening(&mut self, knot: &str, flags: &Flags) -> Result<Option<InkLine>, InkError> {
        let outline = &self.script.outline;
        let bindings = outline.externals.keys().map(|it| self.functions.has(it).then_some(1));
        let values: Vec<_> = outline.flags.iter().map(|it| flags.get(it).copied()).chain(bindings).collect();
        if let Some((.., line)) = self.preview.as_ref().filter(|it| (it.0.as_str(), &it.1) == (knot, &values))
        {
            return Ok(line.clone());
        }
        *self.inbox.borrow_mut() = Inbox { is_preview: true, ..Inbox::default() };
        let before = self.state.clone();
        let outcome = self.start(knot).and_then(|()| self.run(&mut flags.clone()));
        let (line, Inbox { has_asked, .. }) = (self.line.take(), self.inbox.take());
        self.state = before;
        self.roll_back();
        self.preview = (!has_asked).then(|| (knot.into(), values, line.clone()));
        outcome.map(|_| line)
    }

    /// Or a stitch, as `knot.stitch`.
    pub fn has_knot(&self, name: &str) -> bool {
        guarded(|| self.story.get_visit_count_at_path_string(name)).is_ok()
    }

    /// Goes to a knot, or with an empty name to the top. [`run`](Self::run) follows. A name that is wrong changes nothing.
    pub fn start(&mut self, knot: &str) -> Result<(), InkError> {
        let path = if knot.is_empty() || (knot == TOP && !self.has_knot(knot)) { "0" } else { knot };
        if path != "0" && !self.has_knot(path) {
            return Err(self.script.error_in("", format!("there is no knot or stitch '{knot}'")));
        }
        self.interrupt();
        guarded(|| self.story.choose_path_string(path, true, None))
            .map_err(|it| self.script.error_in("", it))?;
        self.run = Some(Default::default());
        Ok(())
    }

    /// Returns the events that the option names. [`run`](Self::run) follows. `None` if there is no such option.
    pub fn choose(&mut self, index: usize) -> Option<Vec<String>> {
        let events: Vec<_> =
            events_in(&self.line.as_ref().filter(|_| self.run.is_none())?.options.get(index)?.tags).collect();
        if !self.story.get_current_choice_infos().is_empty() {
            guarded(|| self.story.choose_choice_index(index)).ok()?;
        }
        self.run = Some(Run { events: events.clone(), ..Run::default() });
        Some(events)
    }

    /// Ends the conversation. What the story has done so far stays done.
    pub fn stop(&mut self) {
        self.interrupt();
        (self.line, self.preview) = (None, None);
        if self.run.take().is_some() {
            self.note_state();
        }
    }

    /// Runs the story to its next line, action or end. After an error the conversation is over, and the story is as it last was.
    pub fn run(&mut self, flags: &mut Flags) -> Result<Progress, InkError> {
        self.preview = None;
        let outcome = self.read_flags(flags).and_then(|read| Ok((self.step_on()?, read)));
        let (progress, read) = outcome.map_err(|message| {
            self.roll_back();
            self.script.error_in(&self.section(), message)
        })?;
        for (name, before) in self.script.outline.flags.iter().zip(read) {
            let value = self.variable(name).and_then(|it| it.as_flag());
            flags.extend(
                value.filter(|_| value != before || !flags.contains_key(name)).map(|it| (name.clone(), it)),
            );
        }
        if !matches!(progress, Progress::Action(..)) {
            self.run = None;
            self.note_state();
        }
        Ok(progress)
    }

    /// Gives each of its flags that the game lacks the value that its `VAR` starts with.
    pub fn declare_flags(&self, flags: &mut Flags) {
        for name in &self.script.outline.flags {
            if let Some(value) = self.variable(name).and_then(|it| it.as_flag()).filter(|&it| it != 0) {
                flags.entry(name.clone()).or_insert(value);
            }
        }
    }

    pub fn variable(&self, name: &str) -> Option<InkValue> {
        self.story.get_variable(name).as_ref().map(InkValue::of)
    }

    /// The same, with the flag's value for a variable that is one.
    pub fn current_variable(&self, name: &str, flags: &Flags) -> Result<InkValue, String> {
        let names = || self.story.get_global_variables();
        let lacks = || {
            format!("the story has no VAR '{name}'.{}", suggestion(name, names().iter().map(String::as_str)))
        };
        let own = self.variable(name).ok_or_else(lacks)?;
        Ok(match (flags.get(name).filter(|_| self.script.outline.flags.contains(name)), own) {
            (Some(&flag), InkValue::Bool(_)) => InkValue::Bool(flag != 0),
            (Some(&flag), _) => InkValue::Int(flag.clamp(i32::MIN.into(), i32::MAX.into()) as i32),
            (None, own) => own,
        })
    }

    pub fn set_variable(&mut self, name: &str, value: &InkValue, flags: &mut Flags) -> Result<(), String> {
        let value_in_ink = self.current_variable(name, flags).and(value.to_ink())?;
        if self.script.outline.flags.contains(name) {
            flags.insert(
                name.into(),
                value.as_flag().ok_or("a VAR that is a flag takes only a bool or an integer")?,
            );
        }
        guarded(|| self.story.set_variable(name, &value_in_ink))?;
        self.preview = None;
        if self.run.is_none() {
            self.note_state();
        }
        Ok(())
    }

    pub(super) fn note_state(&mut self) {
        self.state = guarded(|| self.story.save_state()).ok().or(self.state.take());
    }

    pub(super) fn roll_back(&mut self) {
        self.interrupt();
        (self.line, self.run) = (None, None);
        let state = self.state.as_ref().unwrap_or(&self.fresh_state);
        _ = guarded(|| self.story.reset_state().and_then(|()| self.story.load_state(state)));
    }

    /// The library leaves a line unfinished only if its clock runs backwards.
    pub(super) fn interrupt(&mut self) {
        if self.story.is_async_continue_active() {
            self.story.set_time_source(counter(-1));
            _ = guarded(|| self.story.continue_async(1.0));
            self.story.set_time_source(counter(1));
        }
        let inbox = &mut *self.inbox.borrow_mut();
        (inbox.action, inbox.error) = (None, None);
    }

    /// Returns what each of those variables then holds.
    fn read_flags(&mut self, flags: &Flags) -> Result<Vec<Option<i64>>, String> {
        let script = self.script.clone();
        let read = |name: &String| {
            let value = self.current_variable(name, flags)?;
            let value_in_ink = value.to_ink()?;
            guarded(|| self.story.set_variable(name, &value_in_ink)).map(|()| value.as_flag())
        };
        script.outline.flags.iter().map(read).collect()
    }

    fn step_on(&mut self) -> Result<Progress, String> {
        while self.story.can_continue() || self.story.is_async_continue_active() {
            let steps = &mut self.run.get_or_insert_default().steps;
            *steps += 1;
            if *steps > MAX_STEPS {
                return Err(format!(
                    "the story ran {MAX_STEPS} steps and reached no line. Check for an endless loop"
                ));
            }
            self.bind_functions()?;
            self.path = self.story.get_current_path().unwrap_or_else(|| std::mem::take(&mut self.path));
            guarded(|| self.story.continue_async(1.0))?;
            let outcome = self.inbox.borrow_mut().take_outcome();
            if let Some(outcome) = outcome {
                return outcome;
            } else if let Ok((text, tags)) =
                self.story.get_current_text().and_then(|it| Ok((it, self.story.get_current_tags()?)))
            {
                let run = self.run.get_or_insert_default();
                run.tags.extend(tags);
                run.text += &text;
                if !text.trim().is_empty() && !self.do_choices_follow() {
                    break;
                }
            }
        }
        let run = self.run.get_or_insert_default();
        let (text, tags) = (run.text.trim().to_owned(), run.tags.clone());
        let has_line = !text.is_empty() || !self.story.get_current_choice_infos().is_empty();
        // Choices that follow no new text belong to the last line.
        let text = self.line.as_ref().filter(|_| text.is_empty()).map_or(text, |it| it.text.clone());
        self.line = has_line.then(|| self.line_of(&text, tags.clone()));
        Ok(if self.line.is_some() || events_in(&tags).next().is_some() {
            self.arrival(&tags)
        } else {
            Progress::Ended
        })
    }

    /// The library ends a line at a call of the host's. This looks past such calls, for choices with no more text before them.
    fn do_choices_follow(&mut self) -> bool {
        let may_have_stopped = self.story.can_continue() && !self.script.outline.externals.is_empty();
        let Some(state) = may_have_stopped.then(|| guarded(|| self.story.save_state()).ok()).flatten() else {
            return false;
        };
        self.inbox.borrow_mut().is_peek = true;
        let is_silent = (0..MAX_STEPS).find_map(|_| {
            if !self.story.can_continue() && !self.story.is_async_continue_active() {
                return Some(true);
            }
            let has_failed = guarded(|| self.story.continue_async(1.0)).is_err();
            (has_failed || self.story.get_current_text().is_ok_and(|it| !it.trim().is_empty()))
                .then_some(false)
        });
        let follow = is_silent == Some(true) && !self.story.get_current_choice_infos().is_empty();
        self.interrupt();
        self.inbox.borrow_mut().is_peek = false;
        _ = guarded(|| self.story.reset_state().and_then(|()| self.story.load_state(&state)));
        follow
    }

    /// A choice's tags come again with the line that it prints.
    fn arrival(&self, tags: &[String]) -> Progress {
        Progress::Line(
            events_in(tags)
                .filter(|it| self.run.as_ref().is_none_or(|run| !run.events.contains(it)))
                .collect(),
        )
    }

    fn line_of(&self, text: &str, tags: Vec<String>) -> InkLine {
        let choices = self.story.get_current_choice_infos().into_iter();
        let mut options: Vec<_> = choices.map(|it| InkOption { text: it.text, tags: it.tags }).collect();
        let last_resort = if self.story.can_continue() { GO_ON } else { LEAVE };
        options.extend(options.is_empty().then(|| InkOption { text: last_resort.into(), tags: Vec::new() }));
        let before = self.line.as_ref().map_or(&self.script.outline.speaker, |it| &it.speaker);
        let speaker = tags.iter().rev().find_map(|it| tag_value(it, "speaker")).unwrap_or(before).into();
        let section = self.story.get_current_path().map_or_else(|| self.section(), |it| section_of(&it));
        InkLine {
            id: if section.is_empty() { TOP.into() } else { section },
            speaker,
            text: text.into(),
            tags,
            options,
        }
    }

    fn section(&self) -> String {
        section_of(&self.path)
    }

    /// A function that the story can stand in for is bound only once the host has it. The library binds only between lines.
    fn bind_functions(&mut self) -> Result<(), String> {
        let externals =
            self.script.outline.externals.iter().take_while(|_| !self.story.is_async_continue_active());
        let is_due = |(name, usage): &(&String, &Usage)| {
            !self.bound.contains(*name) && (!usage.has_fallback || self.functions.has(name))
        };
        for (name, &usage) in externals.filter(is_due).collect::<Vec<_>>() {
            let (functions, inbox) = (self.functions.clone(), self.inbox.clone());
            let call = move |name: &str, arguments: &[ValueType]| {
                call(&*functions, &inbox, usage, name, arguments).map_err(ExternalFunctionError::new)
            };
            // The library looks past a line for its choices, and may run what it finds there twice.
            guarded(|| self.story.bind_external_function(name, call, !usage.is_action && !usage.is_in_flow))?;
            self.bound.insert(name.clone());
        }
        Ok(())
    }
}

fn call(
    functions: &dyn Functions,
    inbox: &RefCell<Inbox>,
    usage: Usage,
    name: &str,
    arguments: &[ValueType],
) -> Result<Option<ValueType>, String> {
    let (arguments, is_preview): (Vec<_>, _) =
        (arguments.iter().map(InkValue::of).collect(), inbox.borrow().is_preview);
    if inbox.borrow().is_peek {
        Ok(Some(ValueType::Bool(true)))
    } else if is_preview && usage.is_action {
        Ok(Some(ValueType::Bool(false)))
    } else if !functions.has(name) {
        Err(format!("the story calls {name}(), which the game has not bound"))
    } else if usage.is_query {
        inbox.borrow_mut().has_asked = true;
        functions
            .ask(name, &arguments)?
            .map(|it| it.to_ink().map_err(|fault| format!("{name}() gave a result, but {fault}")))
            .transpose()
    } else {
        inbox.borrow_mut().action = Some(Progress::Action(name.into(), arguments));
        Ok(None)
    }
}

/// The knot and the stitch at the start of a path. What follows those is numbered, or is a choice or a gather such as `c-0`.
fn section_of(path: &str) -> String {
    let is_named = |step: &&str| !step.contains('-') && step.parse::<usize>().is_err();
    path.split('.').take(2).take_while(is_named).collect::<Vec<_>>().join(".")
}
