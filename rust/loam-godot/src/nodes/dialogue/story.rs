//! The ink side of `LoamDialogue`. A story's functions and the node's signals run scripts, which may do anything to the node.

use std::cell::RefCell;
use std::rc::Rc;

use godot::prelude::*;
use loam_core::gameplay::dialogue::ink::{InkLine, InkOption, Player, Progress, SavedStory};

use super::functions::{BoundFunctions, from_variant, to_variant};
use super::{LoamDialogue, Source, with_flags};
use crate::support::convert::{ToCore, alive};
use crate::support::report::name_of;
use crate::support::{Operation, events, runtime};

/// The save is what the story was when a script last had it, for a script that saves while the story is borrowed.
pub struct Story {
    player: RefCell<Player>,
    saved: RefCell<Option<SavedStory>>,
}

impl Story {
    pub fn new(player: Player) -> Rc<Self> {
        Rc::new(Self { player: player.into(), saved: RefCell::default() })
    }

    pub fn saved(&self) -> Option<SavedStory> {
        self.saved.borrow().clone()
    }

    /// `None` after printing an error, if this is a call from a function whose result the story is waiting for.
    pub fn with<R>(&self, work: impl FnOnce(&mut Player) -> R) -> Option<R> {
        let refuse = |_: &_| {
            godot_error!(
                "LoamDialogue: a function whose result a story uses cannot use that story. Pass it arguments."
            )
        };
        Some(work(&mut *self.player.try_borrow_mut().inspect_err(refuse).ok()?))
    }

    /// The same, for what a save would hold.
    pub fn edit<R>(&self, work: impl FnOnce(&mut Player) -> R) -> Option<R> {
        self.with(|player| (work(player), self.saved.replace(player.save())).0)
    }
}

#[godot_api(secondary)]
impl LoamDialogue {
    /// Lets this node's ink story call `function` as its `EXTERNAL` function `name`.
    #[func]
    fn bind_function(&self, name: String, function: Callable) {
        self.functions.bind(name, function);
    }

    /// Lets every ink story call `function` as `name`, unless its own node has bound that name.
    #[func]
    fn bind_global_function(name: String, function: Callable) {
        runtime::get::<BoundFunctions>().bind(name, function);
    }

    /// Returns a `VAR` of the ink story. A `LIST` gives the names of its items.
    #[func(gd_self)]
    fn get_variable(this: Gd<Self>, name: String) -> Variant {
        let flags = with_flags(|flags| flags.clone());
        Self::use_variable(&this, |player| player.current_variable(&name, &flags))
            .as_ref()
            .map(to_variant)
            .unwrap_or_default()
    }

    /// Sets a `VAR` of the ink story to a bool, an int, a float or a string. The change shows from the next line on.
    #[func(gd_self)]
    fn set_variable(this: Gd<Self>, name: String, value: Variant) {
        Self::use_variable(&this, |player| {
            from_variant(&value).and_then(|it| with_flags(|flags| player.set_variable(&name, &it, flags)))
        });
    }
}

impl LoamDialogue {
    pub(super) fn story(&self) -> Option<Rc<Story>> {
        if let Some(Source::Ink(story)) = &self.source { Some(story.clone()) } else { None }
    }

    fn use_variable<R>(this: &Gd<Self>, work: impl FnOnce(&mut Player) -> Result<R, String>) -> Option<R> {
        let story = this.bind().story();
        let outcome = story.map_or(Some(Err("its file is not an ink story.".into())), |it| it.edit(work))?;
        outcome.inspect_err(|fault| godot_error!("LoamDialogue {}: {fault}", name_of(this))).ok()
    }

    /// The current line, or else the opening one. An error in that is reported once.
    pub(super) fn ink_line(this: &Gd<Self>, story: &Story) -> Option<InkLine> {
        let (opening, flags) = (this.bind().opening_line.to_string(), with_flags(|flags| flags.clone()));
        let line = story.with(|player| match player.line() {
            None if !player.is_running() => player.opening(&opening, &flags),
            line => Ok(line.cloned()),
        })?;
        let line = line.map_err(|it| it.to_string().trim_end_matches('.').to_owned());
        alive(this)?.bind_mut().opening_errors.or_report("LoamDialogue", line)?
    }

    pub(super) fn start_story(this: &Gd<Self>, story: &Story, knot: &str) -> Option<()> {
        let _operation = Operation::begin();
        Self::open_story(this, story, knot).map(|()| _ = this.clone().emit_signal("line_changed", &[]))
    }

    pub(super) fn choose_in_story(
        this: &Gd<Self>,
        story: &Story,
        mut index: usize,
        option: &InkOption,
    ) -> Option<()> {
        let _operation = Operation::begin();
        if !story.with(|it| it.line().is_some() || it.is_running())? {
            let opening = this.bind().opening_line.to_string();
            Self::open_story(this, story, &opening)?;
            // The opening was shown without its actions, which may have changed the options.
            let options = story.with(|it| Some(it.line()?.options.clone()))??;
            if options.get(index) != Some(option) {
                let Some(moved) = options.iter().position(|it| it == option) else {
                    this.clone().emit_signal("line_changed", &[]);
                    return None;
                };
                index = moved;
            }
        }
        let events = story.with(|it| it.choose(index))??;
        Self::run_story(this, story, events).map(|()| _ = this.clone().emit_signal("line_changed", &[]))
    }

    fn open_story(this: &Gd<Self>, story: &Story, knot: &str) -> Option<()> {
        story.with(|it| it.start(knot))?.inspect_err(|error| godot_error!("LoamDialogue: {error}")).ok()?;
        Self::run_story(this, story, Vec::new())
    }

    /// `None` if the conversation is not then at the line that this led to. The caller announces that line.
    fn run_story(this: &Gd<Self>, story: &Story, events: Vec<String>) -> Option<()> {
        let moves = this.clone().bind_mut().count_move();
        let functions = this.bind().functions.clone();
        let is_still = || Self::is_still(this, moves).then_some(());
        let emit = |signal: &str, arguments: &[Variant]| {
            is_still()
                .map(|()| events::emit(this.instance_id().to_core(), signal, arguments))
                .and_then(|_| is_still())
        };
        let emit_events =
            |names: Vec<String>| names.into_iter().try_for_each(|name| emit("event", vslice![name]));
        if !std::mem::replace(&mut this.clone().bind_mut().has_started, true) {
            emit("started", &[])?;
        }
        emit_events(events)?;
        loop {
            let before = with_flags(|flags| flags.clone());
            let mut after = before.clone();
            let progress = story.edit(|it| it.run(&mut after))?;
            is_still()?;
            with_flags(|flags| {
                flags.extend(after.into_iter().filter(|(name, value)| before.get(name) != Some(value)))
            });
            match progress {
                Ok(Progress::Action(name, arguments)) => (functions.call(&name, &arguments), is_still()).1?,
                Ok(Progress::Line(events)) => break emit_events(events)?,
                Ok(Progress::Ended) => break,
                Err(error) => break godot_error!("LoamDialogue: {error}"),
            }
        }
        let has_line = story.with(|it| it.line().is_some())?;
        this.clone().bind_mut().has_started = has_line;
        has_line.then_some(()).or_else(|| emit("ended", &[]).and(None))
    }
}
