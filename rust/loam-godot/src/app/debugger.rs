//! Answers the editor's Behaviour Trees and Entities tabs. The game does nothing for one unless it is open and asks.

use godot::classes::EngineDebugger;
use godot::prelude::*;

use crate::nodes::ai::LoamBehaviorTree;
use crate::nodes::ecs::LoamEntities;

const CAPTURE: &str = "loam";

/// Listens until it is dropped.
pub struct Debugger(());

impl Debugger {
    /// `None` unless the game runs under a debugger.
    pub fn attach() -> Option<Self> {
        let mut debugger = Some(EngineDebugger::singleton()).filter(|it| it.is_active())?;
        let answer = |arguments: &[&Variant]| {
            let data = arguments[1].try_to::<VarArray>().unwrap_or_default();
            let number = |index| data.get(index).and_then(|it| it.try_to().ok()).unwrap_or(0);
            let (name, report) = match arguments[0].to_string().as_str() {
                "entities" => (
                    "loam:entities",
                    LoamEntities::report(number(0), &data.get(1).unwrap_or_default().to_string(), number(2)),
                ),
                _ => ("loam:trees", LoamBehaviorTree::report(number(0))),
            };
            EngineDebugger::singleton().send_message(name, &report);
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
