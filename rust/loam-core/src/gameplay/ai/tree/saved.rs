//! A tree's running state as text, format 1. It fits only a tree of the same shape.

use serde::{Deserialize, Serialize};

use super::{Kind, Memory, Status, Tree};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum StateError {
    #[error("the value is not a running_state from a behaviour tree: {0}")]
    Unreadable(String),
    #[error("it is format {0}, and this release of Loam reads format 1")]
    Format(u64),
    #[error("it comes from a tree with different nodes, or with its nodes in a different order")]
    OtherShape,
}

#[derive(Deserialize)]
struct Header {
    format: u64,
}

#[derive(Deserialize, Serialize)]
struct Saved {
    format: u64,
    /// Each node's kind, its parent's index and its memory.
    nodes: Vec<(String, u32, Memory)>,
}

fn name(kind: Kind) -> &'static str {
    match kind {
        Kind::Sequence { .. } => "sequence",
        Kind::Selector { .. } => "selector",
        Kind::Parallel { .. } => "parallel",
        Kind::RandomSelector => "random_selector",
        Kind::Composite => "composite",
        Kind::Decorator => "decorator",
        Kind::Timeout { .. } => "timeout",
        Kind::Retry { .. } => "retry",
        Kind::Inverter => "inverter",
        Kind::Repeat { .. } => "repeat",
        Kind::Cooldown { .. } => "cooldown",
        Kind::Wait { .. } => "wait",
        Kind::Leaf => "leaf",
    }
}

impl Tree {
    pub fn save(&self) -> String {
        let nodes =
            self.nodes.iter().map(|node| (name(node.kind).into(), node.parent, node.memory)).collect();
        serde_json::to_string(&Saved { format: 1, nodes }).expect("a state is plain data")
    }

    /// Leaves that run now, and did not then, are abandoned. On failure nothing changes.
    pub fn restore(&mut self, text: &str) -> Result<(), StateError> {
        let unreadable = |error: serde_json::Error| StateError::Unreadable(error.to_string());
        match serde_json::from_str(text).map_err(unreadable)? {
            Header { format: 1 } => {}
            Header { format } => return Err(StateError::Format(format)),
        }
        let saved: Saved = serde_json::from_str(text).map_err(unreadable)?;
        let shape = saved.nodes.iter().map(|(kind, parent, _)| (kind.as_str(), *parent));
        if !shape.eq(self.nodes.iter().map(|node| (name(node.kind), node.parent))) {
            return Err(StateError::OtherShape);
        }
        let mut restored = Self { abandoned: Vec::new(), ..self.clone() };
        restored.nodes.iter_mut().zip(saved.nodes).for_each(|(node, (.., memory))| node.memory = memory);
        restored.halt_orphans();
        for (index, (node, then)) in self.nodes.iter_mut().zip(restored.nodes).enumerate() {
            let runs = |memory: Memory| memory.status == Some(Status::Running);
            if node.kind == Kind::Leaf && runs(node.memory) && !runs(then.memory) {
                self.abandoned.push(index);
            }
            node.memory = then.memory;
        }
        Ok(())
    }
}
