//! Behaviour trees agree with a plain recursive reading of their rules, whatever the tree and whatever its leaves say.

use loam_core::gameplay::ai::tree::{Kind, Status, Step, Tree};
use proptest::prelude::*;

use crate::support::seeded;

#[derive(Clone, Debug)]
struct Model {
    kind: Kind,
    children: Vec<Model>,
    index: usize,
    is_running: bool,
    finished: Vec<bool>,
    count: u32,
    began: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Event {
    Tick(usize, bool),
    Interrupt(usize),
}

fn model(kind: Kind, children: Vec<Model>) -> Model {
    Model { kind, children, index: 0, is_running: false, finished: Vec::new(), count: 0, began: None }
}

fn models() -> impl Strategy<Value = Model> {
    let leaves = prop_oneof![4 => Just(Kind::Leaf), 1 => Just(Kind::Wait { seconds: 2.0 })];
    leaves.prop_map(|kind| model(kind, Vec::new())).prop_recursive(4, 30, 4, |child| {
        (0..6, any::<bool>(), prop::collection::vec(child, 1..4)).prop_map(|(choice, flag, mut children)| {
            let kind = [
                Kind::Sequence { reactive: flag },
                Kind::Selector { reactive: flag },
                Kind::Parallel { needs_one: flag },
                Kind::Inverter,
                Kind::Repeat { times: 2 * u32::from(flag) },
                Kind::Cooldown { seconds: 3.0 },
            ][choice as usize];
            children.truncate(kind.max_children());
            model(kind, children)
        })
    })
}

impl Model {
    fn add_to(&mut self, tree: &mut Tree, parent: Option<usize>) {
        self.index = tree.push(self.kind, parent);
        self.children.iter_mut().for_each(|child| child.add_to(tree, Some(self.index)));
    }

    fn halt(&mut self, events: &mut Vec<Event>) {
        if std::mem::take(&mut self.is_running) && self.kind == Kind::Leaf {
            events.push(Event::Interrupt(self.index));
        }
        self.children.iter_mut().for_each(|child| child.halt(events));
    }

    fn tick(&mut self, now: f64, say: &dyn Fn(usize) -> Status, events: &mut Vec<Event>) -> Status {
        let is_fresh = !self.is_running;
        let status = match self.kind {
            Kind::Leaf => {
                events.push(Event::Tick(self.index, is_fresh));
                say(self.index)
            }
            Kind::Wait { seconds } => {
                self.began = self.began.filter(|_| !is_fresh).or(Some(now));
                if now - self.began.unwrap() >= seconds.into() { Status::Success } else { Status::Running }
            }
            Kind::Sequence { reactive } | Kind::Selector { reactive } => {
                let goes_on = Status::from(matches!(self.kind, Kind::Sequence { .. }));
                let first = self.children.iter().position(|child| !reactive && child.is_running);
                let mut rest = self.children.iter_mut().skip(first.unwrap_or(0));
                let status =
                    rest.by_ref().map(|child| child.tick(now, say, events)).find(|&it| it != goes_on);
                rest.for_each(|child| child.halt(events));
                status.unwrap_or(goes_on)
            }
            Kind::Parallel { needs_one } => {
                if is_fresh {
                    self.finished = vec![false; self.children.len()];
                }
                let mut open = self.children.iter_mut().zip(&mut self.finished).filter(|(_, done)| !**done);
                let is_decided = open.any(|(child, done)| {
                    let status = child.tick(now, say, events);
                    *done = status != Status::Running;
                    status == needs_one.into()
                });
                if is_decided {
                    self.halt(events);
                    needs_one.into()
                } else if self.finished.contains(&false) {
                    Status::Running
                } else {
                    (!needs_one).into()
                }
            }
            Kind::Cooldown { seconds }
                if is_fresh && self.began.is_some_and(|it| now - it < seconds.into()) =>
            {
                Status::Failure
            }
            kind => {
                self.count *= u32::from(!is_fresh);
                match (kind, self.children[0].tick(now, say, events)) {
                    (Kind::Inverter, Status::Success) => Status::Failure,
                    (Kind::Inverter, Status::Failure) => Status::Success,
                    (Kind::Repeat { times }, Status::Success) => {
                        self.count += 1;
                        if self.count == times { Status::Success } else { Status::Running }
                    }
                    (_, status) => {
                        self.began = (status == Status::Success).then_some(now).or(self.began);
                        status
                    }
                }
            }
        };
        self.is_running = status == Status::Running;
        status
    }
}

fn tick(tree: &mut Tree, now: f64, say: &dyn Fn(usize) -> Status) -> (Status, Vec<Event>) {
    let (mut step, mut events) = (tree.start(now), Vec::new());
    loop {
        events.extend(std::iter::from_fn(|| tree.take_abandoned()).map(Event::Interrupt));
        match step {
            Step::Done(status) => return (status, events),
            Step::Ask(..) => unreachable!("these trees have no scripted branch"),
            Step::Leaf { index, is_fresh } => {
                events.push(Event::Tick(index, is_fresh));
                step = tree.answer(index, say(index));
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_tree_follows_its_rules_even_if_it_is_saved_or_recompiled_between_ticks(
        mut model in models(),
        answers in prop::collection::vec(0..4_usize, 97),
    ) {
        let mut blank = Tree::default();
        model.add_to(&mut blank, None);
        let sources: Vec<_> = (0..200).map(Some).collect();
        let mut tree = blank.clone();
        for turn in 0..40 {
            let statuses = [Status::Success, Status::Failure, Status::Running, Status::Running];
            let say = |index: usize| statuses[answers[(index * 13 + turn * 7) % answers.len()]];
            let mut events = Vec::new();
            let status = model.tick(turn as f64, &say, &mut events);
            prop_assert_eq!(tick(&mut tree, turn as f64, &say), (status, events));
            let mut next = blank.clone();
            match turn % 3 {
                0 => continue,
                1 => next.restore(&tree.save()).unwrap(),
                _ => next.inherit(&mut tree, &sources),
            }
            tree = next;
        }
    }
}

#[test]
fn a_format_1_state_is_restored() {
    const SAVED: &str = r#"{"format":1,"nodes":[["repeat",0,{"status":"running","count":1,"began":null}],
        ["sequence",0,{"status":"running","count":0,"began":null}],["leaf",1,{"status":"success","count":0,"began":null}],
        ["wait",1,{"status":"running","count":0,"began":10.0}]]}"#;
    let mut tree = Tree::default();
    tree.push(Kind::Repeat { times: 2 }, None);
    tree.push(Kind::Sequence { reactive: false }, Some(0));
    tree.push(Kind::Leaf, Some(1));
    tree.push(Kind::Wait { seconds: 2.0 }, Some(1));
    tree.restore(SAVED).unwrap();
    assert_eq!(tree.save(), SAVED.split_whitespace().collect::<String>());
    assert_eq!([11.9, 12.0].map(|now| tree.start(now)), [Status::Running, Status::Success].map(Step::Done));
}
