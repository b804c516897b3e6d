//! Dialogues on a server. Each player has a conversation and a story of their own with each speaker, and flags are the world's.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde_json::json;

use super::requests::{MALFORMED, Refusal};
use super::spec::{Component, GameSpec, component};
use super::values::to_argument;
use super::{Call, Game, GameCommand, GameEvent, GameHost, GameRequest, GameState};
use crate::gameplay::dialogue::ink::{
    Functions, InkScript, InkValue, Player, Progress, SavedStory, is_compiled_ink, is_ink_source,
};
use crate::gameplay::dialogue::{Flags, Script};
use crate::net::shared_world::blame;
use crate::net::{Happening, Id, WorldError, slot, to_record};
use crate::sim::Part;

const GONE: Refusal = "That option is no longer there.";
const BROKEN: Refusal = "The server cannot go on with that conversation.";

/// The game's rules. A story asks them questions in the middle of a line, so they are lent the state meanwhile.
pub(super) struct Rulebook {
    game: RefCell<Box<dyn Game>>,
    lent: RefCell<GameState>,
    talker: Cell<Id>,
}

enum Source {
    Json(Rc<Script>),
    /// It takes on each talker's story in turn.
    Ink(Rc<RefCell<Player>>),
}

#[derive(Default)]
pub(super) struct Talker {
    /// By the dialogue's path, or by its file if it is not the level's.
    pub stories: BTreeMap<String, SavedStory>,
    /// The dialogue that is under way, with the index of its line if it is JSON.
    current: Option<(Id, usize)>,
}

pub(super) struct Conversations {
    sources: BTreeMap<String, Source>,
    pub talkers: FxHashMap<Id, Talker>,
}

impl Rulebook {
    pub fn new(game: Box<dyn Game>) -> Self {
        Self { game: game.into(), lent: RefCell::default(), talker: Cell::new(0) }
    }

    pub fn handle(&self, event: &GameEvent, state: &GameState) -> Vec<GameCommand> {
        self.game.borrow_mut().handle(event, state)
    }

    fn lend<T>(&self, state: &mut GameState, talker: Id, work: impl FnOnce(&mut Flags) -> T) -> T {
        let mut flags = state.world.sim.flags.clone();
        self.talker.set(talker);
        std::mem::swap(state, &mut self.lent.borrow_mut());
        let result = work(&mut flags);
        std::mem::swap(state, &mut self.lent.borrow_mut());
        state.world.sim.flags = flags;
        result
    }
}

impl Functions for Rulebook {
    fn has(&self, name: &str) -> bool {
        self.game.borrow().functions().contains(&name)
    }

    fn ask(&self, name: &str, arguments: &[InkValue]) -> Result<Option<InkValue>, String> {
        let call = Call { player: self.talker.get(), function: name.into(), arguments: arguments.into() };
        Ok(self.game.borrow_mut().answer(&call, &self.lent.borrow()))
    }
}

impl Conversations {
    pub fn new(spec: &GameSpec, rulebook: &Rc<Rulebook>) -> Result<Self, WorldError> {
        let read = |path: &str| {
            spec.files
                .get(path)
                .map(|it| it.clone().into_bytes())
                .ok_or_else(|| format!("the world has no file '{path}'"))
        };
        let open = |path: &str| {
            let bytes = read(path)?;
            if !(is_ink_source(path) || is_compiled_ink(&bytes)) {
                return Script::read(&bytes).map(|it| Source::Json(it.into())).map_err(|it| it.to_string());
            }
            let player = InkScript::read(path, &bytes, &read)
                .and_then(|it| Player::new(it.into(), 0, rulebook.clone()));
            player.map(|it| Source::Ink(Rc::new(it.into()))).map_err(|it| it.to_string())
        };
        let mut sources = BTreeMap::new();
        for file in
            spec.nodes.iter().filter_map(|it| component!(it, Component::Dialogue { file, .. } => file))
        {
            if !sources.contains_key(file) {
                sources.insert(file.clone(), blame(format_args!("the dialogue '{file}'"), open(file))?);
            }
        }
        Ok(Self { sources, talkers: FxHashMap::default() })
    }

    pub fn declare_flags(&self, flags: &mut Flags) {
        for source in self.sources.values() {
            if let Source::Ink(player) = source {
                player.borrow().declare_flags(flags);
            }
        }
    }
}

impl GameHost {
    pub(super) fn talk(&mut self, request: &GameRequest) -> Result<(), Refusal> {
        let &GameRequest { player, node: dialogue, .. } = request;
        let spec = self.state.spec_of(dialogue).ok_or(MALFORMED)?;
        let (file, opening) =
            component!(spec, Component::Dialogue { file, opening_line } => (file, opening_line))
                .ok_or(MALFORMED)?;
        let current = self.conversations.talkers.get(&player).and_then(|it| it.current);
        let choice: Option<(usize, String)> = match request.action.as_str() {
            "@stop" => {
                return Ok(_ = current.filter(|it| it.0 == dialogue).map(|_| self.end_conversation(player)));
            }
            "@start" if request.get::<String>(0)?.is_empty() => None,
            "@start" => return Err("A client can start a conversation only at its opening line."),
            _ => Some((request.get(0)?, request.get(1)?)),
        };
        self.check_reach(player, dialogue)?;
        let line = current.filter(|it| it.0 == dialogue && choice.is_some()).map(|it| it.1);
        line.is_none().then(|| self.end_conversation(player));
        let key = self.state.path_in_level(dialogue).unwrap_or(file).to_owned();
        let (line, part, outcome) = match &self.conversations.sources[file] {
            Source::Json(script) => {
                let script = script.clone();
                let line = self.follow_script((player, dialogue), &script, line.ok_or(opening), choice)?;
                (
                    line,
                    Part::Dialogue { line: line.map(|it| script.line(it).id.clone()), story: None },
                    Ok(()),
                )
            }
            Source::Ink(story) => {
                let story = story.clone();
                let (mut story, stories) =
                    (story.borrow_mut(), &self.conversations.talkers.entry(player).or_default().stories);
                // A story that has been edited keeps what it can.
                _ = story.restore(stories.get(&key));
                let outcome = self.follow_story(
                    (player, dialogue),
                    &mut story,
                    line.is_none().then_some(opening),
                    choice,
                );
                let saved = story.save();
                self.conversations
                    .talkers
                    .entry(player)
                    .or_default()
                    .stories
                    .extend(saved.clone().map(|it| (key, it)));
                (story.line().map(|_| 0), Part::Dialogue { line: None, story: saved.map(Box::new) }, outcome)
            }
        };
        self.show_conversation(player, dialogue, line, &part);
        outcome
    }

    fn announce_event(&mut self, (player, dialogue): (Id, Id), name: String) {
        let arguments = vec![to_argument(&json!(name))];
        self.state.relay_privately(
            player,
            Happening::Signal { node: dialogue, name: "event".into(), arguments, hit: None, is_minor: false },
        );
        self.tell(GameEvent::DialogueEvent { player, dialogue, name });
    }

    /// `line` is the one that is under way, or else the id of the opening. Returns the next.
    fn follow_script(
        &mut self,
        ids: (Id, Id),
        script: &Script,
        line: Result<usize, &String>,
        choice: Option<(usize, String)>,
    ) -> Result<Option<usize>, Refusal> {
        let flags = &mut self.state.world.sim.flags;
        let opening = |id: &String| {
            if id.is_empty() { Some(0) } else { script.find(id) }
                .map(|it| script.arrive(it, flags))
                .ok_or(BROKEN)
        };
        let line = line.or_else(opening)?;
        let Some((index, text)) = choice else { return Ok(Some(line)) };
        let choice = *script.line(line).choices(flags).get(index).filter(|it| it.text == text).ok_or(GONE)?;
        choice.apply(flags);
        choice.event.clone().into_iter().for_each(|name| self.announce_event(ids, name));
        Ok(choice.goto.map(|it| script.arrive(it, &self.state.world.sim.flags)))
    }

    /// With `opening`, the conversation has yet to begin.
    fn follow_story(
        &mut self,
        ids: (Id, Id),
        story: &mut Player,
        opening: Option<&String>,
        choice: Option<(usize, String)>,
    ) -> Result<(), Refusal> {
        if let Some(knot) = opening {
            story.start(knot).map_err(|it| (self.output.faults.push(it.to_string()), BROKEN).1)?;
            self.run_story(ids, story)?;
        }
        let Some((index, text)) = choice else { return Ok(()) };
        // The client was shown the opening without its actions, which may have changed the options.
        let options = &story.line().ok_or(GONE)?.options;
        let index = std::iter::once(index)
            .chain(0..options.len())
            .find(|&it| options.get(it).is_some_and(|it| it.text == text));
        index
            .and_then(|it| story.choose(it))
            .ok_or(GONE)?
            .into_iter()
            .for_each(|name| self.announce_event(ids, name));
        self.run_story(ids, story)
    }

    fn run_story(&mut self, ids @ (player, _): (Id, Id), story: &mut Player) -> Result<(), Refusal> {
        loop {
            match self.rulebook.lend(&mut self.state, player, |flags| story.run(flags)) {
                Ok(Progress::Action(function, arguments)) => {
                    self.tell(GameEvent::Called(Call { player, function, arguments }))
                }
                Ok(Progress::Line(events)) => {
                    events.into_iter().for_each(|name| self.announce_event(ids, name));
                    return Ok(());
                }
                Ok(Progress::Ended) => return Ok(()),
                Err(error) => return Err((self.output.faults.push(error.to_string()), BROKEN).1),
            }
        }
    }

    /// Tells its client, and has a villager stand still meanwhile.
    fn show_conversation(&mut self, player: Id, dialogue: Id, line: Option<usize>, part: &Part) {
        self.conversations.talkers.entry(player).or_default().current = line.map(|it| (dialogue, it));
        self.state.set_privately(player, (dialogue, slot::TALKER), to_record(&Some(player)));
        self.state.set_privately(player, (dialogue, slot::PART), part.to_record());
        self.state.note_change(player);
        for sibling in
            self.state.parent(dialogue).into_iter().flat_map(|it| self.state.children(it)).collect::<Vec<_>>()
        {
            if let Some(routine) = self.state.world.sim.entities.routines.get_mut(sibling) {
                routine.speaker = routine.speaker.filter(|&it| it != player).or(line.and(Some(player)));
                self.state.publisher.changed.insert(sibling);
            }
        }
    }

    pub(super) fn end_conversation(&mut self, player: Id) -> Option<()> {
        let talker = self.conversations.talkers.get_mut(&player)?;
        let dialogue = talker.current.take()?.0;
        let spec = self.state.spec_of(dialogue)?;
        let key = self
            .state
            .path_in_level(dialogue)
            .or(component!(spec, Component::Dialogue { file, .. } => file.as_str()))?;
        let story = talker.stories.get_mut(key).map(|it| (it.end_conversation(), Box::new(it.clone())).1);
        self.show_conversation(player, dialogue, None, &Part::Dialogue { line: None, story });
        Some(())
    }

    /// For a player who has come back, whose client shows each opening from the story as it stands.
    pub(super) fn restore_stories(&mut self, player: Id, mut stories: BTreeMap<String, SavedStory>) {
        for (path, story) in &mut stories {
            story.end_conversation();
            let part = Part::Dialogue { line: None, story: Some(story.clone().into()) };
            self.state.find(path).inspect(|&dialogue| {
                self.state.set_privately(player, (dialogue, slot::PART), part.to_record())
            });
        }
        self.conversations.talkers.insert(player, Talker { stories, current: None });
    }
}
