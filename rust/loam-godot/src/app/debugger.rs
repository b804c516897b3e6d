//! Answers the editor's Behaviour Trees tab. The game does nothing for it unless the tab is open and asks.

use godot::classes::EngineDebugger;
use godot::prelude::*;

use crate::nodes::ai::LoamBehaviorTree;

const CAPTURE: &str = "loam";

/// Listens until it is dropped.
pub struct Debugger(());

impl Debugger {
    /// `None` unless the game runs under a debugger.
    pub fn attach() -> Option<Self> {
        let mut debugger = Some(EngineDebugger::singleton()).filter(|it| it.is_active())?;
        let answer = |arguments: &[&Variant]| {
            let watched = arguments[1].try_to::<VarArray>().ok().and_then(|it| it.get(0)?.try_to().ok());
            EngineDebugger::singleton()
                .send_message("loam:trees", &LoamBehaviorTree::report(watched.unwrap_or(0)));
            true
        };
        debugger.register_message_capture(CAPTURE, &Callable::from_fn("loam", answer));
        Some(Self(()))
    }
}

impl Drop for Debugger {
    fn drop(&mut self) {
        EngineDebugger::singleton().unregister_message_capture(CAPTURE);
    }
}
